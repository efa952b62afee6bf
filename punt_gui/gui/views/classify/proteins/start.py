"""Where proteins are pasted or chosen, with the pack to annotate them against."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFontDatabase, QKeySequence, QShortcut
from PySide6.QtWidgets import QPlainTextEdit, QSizePolicy, QWidget

from punt_gui.gui.jobs.worker import Worker
from punt_gui.gui.theme import GAP, PAD, TIGHT, WIDE
from punt_gui.gui.widgets.buttons import ComboBox, push_button, tool_button
from punt_gui.gui.widgets.files import Mode, ask_to_open
from punt_gui.gui.widgets.layout import card, column, group, row
from punt_gui.gui.widgets.progress import ProgressStrip
from punt_gui.gui.widgets.text import Hint, plain_label
from punt_gui.plotting.table import shortened
from punt_gui.scorers.embedding.checkpoint import installed
from punt_gui.session.annotating import AnnotationRequest

_PURPOSE = (
    "Punt cuts each protein into domains, names their classes, and says how sure it is. "
    "It uses a pack of references, and not the open study."
)
_PROMPT = "Paste a sequence or FASTA text.\nOr drop a proteome's FASTA file, structures, or a folder of them."
_READY = "All the work is done on this computer. The first run downloads the pack's language model."
_NO_EXTRA = (
    "Annotating needs the ESM-2 language model, which comes with the esm extra. "
    "Run this in Punt's folder, and start Punt again:\n\npip install '.[esm]'"
)
_RESUMES = "Annotating {}. If you cancel, the next run on the same proteins goes on from there."
_WIDTH_IN_LETTERS, _LINES, _LONGEST_NAME = 92, 8, 32
_OTHER = "another"


class StartForm(QWidget):
    requested = Signal(object)  # An AnnotationRequest.

    def __init__(self, worker: Worker) -> None:
        super().__init__()
        self._worker, self._subject = worker, ""
        self.pack: Path | None = None
        self._packs: dict[Path | None, str] = {None: "SCOPe 2.08 (bundled)"}
        self.text = QPlainTextEdit(placeholderText=_PROMPT, tabChangesFocus=True)
        self.text.setAccessibleName("Sequences to annotate")
        self.text.setAcceptDrops(False)  # A dropped file goes to the page, and is not pasted as its address.
        self.text.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.text.document().setDocumentMargin(GAP)
        self.go = push_button("Annotate", self._request_pasted, primary=True)
        self.go.setToolTip("Annotate the pasted text (Ctrl+Enter)")
        self.file = push_button("Open a file…", partial(self._ask, Mode.ExistingFile), "file-text")
        self.folder = push_button("Open a folder…", partial(self._ask, Mode.Directory), "folder-open")
        self.back = tool_button("Back to the results", lambda: None, "Back to the results", "arrow-left")
        self.packs, self.message, self.progress = (
            ComboBox("Pack of references", {}),
            Hint(),
            ProgressStrip(worker, True),
        )
        self.problem = plain_label(wrap=True, role="heading")
        self.problem.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._lay_out()
        QShortcut(QKeySequence("Ctrl+Return"), self.text, self.go.click, context=Qt.ShortcutContext.WidgetShortcut)
        self.packs.picked.connect(self._pick)
        self.text.textChanged.connect(self._refresh)
        worker.busy_changed.connect(lambda: self.show_problem(""))
        self.back.hide()
        self.use_pack(None)

    def _lay_out(self) -> None:
        heading = row(plain_label("Find the domains of whole proteins", role="title"), self.back, stretch=0)
        references = row(plain_label("References", role="caption"), self.packs, stretch=2)
        actions = row(self.file, self.folder, references, self.go, stretch=2)
        references.insertSpacing(0, GAP)
        words = column(heading, plain_label(_PURPOSE, wrap=True), gap=TIGHT)
        frame = card(column(words, self.text, actions, self.problem, self.progress, self.message, gap=PAD), WIDE)
        frame.setMaximumWidth(_WIDTH_IN_LETTERS * self.fontMetrics().horizontalAdvance("n"))
        self.text.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.text.setFixedHeight(_LINES * self.text.fontMetrics().lineSpacing() + 2 * PAD)
        across = row(frame, stretch=1)
        across.insertStretch(0, 1)
        across.setStretch(1, 100)
        down = column(group(across), stretch=1)
        down.insertStretch(0, 1)
        down.setStretch(2, 2)
        self.setLayout(down)

    @property
    def obstacle(self) -> str:
        """Why nothing can be annotated yet."""
        return "" if installed() else _NO_EXTRA

    def use_pack(self, path: Path | None) -> None:
        self.pack = path
        if path:
            self._packs[path] = shortened(path.name, _LONGEST_NAME)
        self.packs.offer({**self._packs, _OTHER: "Another pack…"})
        self.packs.display(path)
        self.show_problem("")

    def _pick(self, choice: Path | str | None) -> None:
        if isinstance(choice, str):
            self.packs.display(self.pack)
            ask_to_open(self, "Choose a pack", "Punt packs (*.pack);;All files (*)", self.use_pack)
        else:
            self.use_pack(choice)

    def show_problem(self, problem: str) -> None:
        problem = problem or self.obstacle
        self.problem.setText(problem)
        self.problem.setVisible(bool(problem))
        self._refresh()

    def _refresh(self) -> None:
        is_busy, is_ready = self._worker.busy, not (self._worker.busy or self.obstacle)
        self.go.setEnabled(is_ready and not self.text.document().isEmpty())
        self.file.setEnabled(is_ready)
        self.folder.setEnabled(is_ready)
        self.packs.setEnabled(not is_busy)
        self.text.setReadOnly(is_busy)
        self.message.setText(_RESUMES.format(self._subject) if is_busy else _READY)
        self.message.setVisible(not self.obstacle)

    def _ask(self, mode: Mode) -> None:
        ask_to_open(self, "Proteins: FASTA, PDB or mmCIF", "", lambda path: self.request_files([path]), mode)

    def request_files(self, paths: list[Path]) -> None:
        if not self.obstacle:
            self._request(AnnotationRequest(paths, pack=self.pack))

    def _request_pasted(self) -> None:
        self._request(AnnotationRequest(text=self.text.toPlainText(), pack=self.pack))

    def _request(self, request: AnnotationRequest) -> None:
        self._subject = request.title
        self.requested.emit(request)
