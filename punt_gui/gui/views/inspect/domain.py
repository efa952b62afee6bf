"""One domain: why it got its answer, and the curator's flag, note and correction."""

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QCheckBox, QLineEdit

from punt_gui.gui.controller import Controller
from punt_gui.gui.theme import colour_of
from punt_gui.gui.views.panel import Panel
from punt_gui.gui.widgets.buttons import tool_button
from punt_gui.gui.widgets.layout import column, row
from punt_gui.gui.widgets.listing_view import ListingView
from punt_gui.gui.widgets.text import Hint, plain_label
from punt_gui.inspection.explanation import explain
from punt_gui.plotting.figure import RIGHT
from punt_gui.session.session import Snapshot
from punt_gui.study.web_pages import web_page


class DomainPanel(Panel):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self._id = ""
        self._typing = object()
        self.title, self.description = plain_label(bold=True), Hint()
        self.link = tool_button("", self._open_page, "Open this domain's page in the browser")
        self.sentence = Hint(lines=3, faint=False)
        self.evidence = ListingView("Each scorer's best classes")
        self.evidence.tint = lambda row, column, text: colour_of(self, RIGHT, 0.25) if text.endswith("(true)") else None
        self.flag, self.note, self.label = QCheckBox("Flag"), QLineEdit(placeholderText="Note"), QLineEdit()
        self.note.setAccessibleName("Note on this domain")
        self.label.setAccessibleName("This domain's true class")
        self.label.setToolTip("Type another class to correct the label; empty the box to restore it")
        self.flag.clicked.connect(self._set_flag)
        self.note.textEdited.connect(self._set_note)
        self.note.editingFinished.connect(self._end_typing)
        self.label.editingFinished.connect(self._correct)
        marks = row(self.flag, self.note, plain_label("True class"), self.label)
        marks.setStretch(1, 4)
        marks.setStretch(3, 1)
        top = row(self.title, self.description, self.link, stretch=1)
        self.setLayout(column(top, self.sentence, self.evidence, marks, stretch=2, gap=2))

    def forget(self) -> None:
        super().forget()
        self._id = ""

    def draw(self, snapshot: Snapshot) -> None:
        self.setEnabled(snapshot.domain is not None)
        if snapshot.domain is None:
            return
        truth, curation = snapshot.outcome.truth, self.controller.session.curation
        name = truth.ids[snapshot.domain]
        if name != self._id:
            self._id = name
            self._end_typing()
            self.label.setModified(False)
            self.title.setText(name)
            page = web_page(name)
            self.link.setVisible(bool(page))
            self.link.setText(f"{page[0]} page" if page else "")
        self.description.setText(snapshot.view.descriptions.get(name, ""))
        explanation = explain(snapshot.surface, snapshot.settings, snapshot.outcome, snapshot.domain)
        self.sentence.setText(f"{explanation.sentence} {explanation.flips}")
        self.evidence.show_table(explanation.evidence)
        self.flag.setChecked(name in curation.flags)
        if self.note.text() != (note := curation.notes.get(name, "")):
            self.note.setText(note)
        if not self.label.isModified() and self.label.text() != (label := truth.names[truth.classes[snapshot.domain]]):
            self.label.setText(label)

    def _open_page(self) -> None:
        if page := web_page(self._id):
            QDesktopServices.openUrl(QUrl(page[1]))

    def _set_flag(self, on: bool) -> None:
        self.controller.session.flag(self._id, on)
        self.controller.refresh()

    def _set_note(self, text: str) -> None:
        self.controller.session.annotate("notes", self._id, text, self._typing)
        self.controller.refresh()

    def _end_typing(self) -> None:
        self._typing = object()

    def _correct(self) -> None:
        if self.label.isModified():
            self.label.setModified(False)
            self.controller.correct(self._id, self.label.text())
