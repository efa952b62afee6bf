"""Asking for files without blocking the event loop, and taking dropped ones."""

import os
import re
from collections.abc import Callable
from functools import partial
from itertools import chain, count
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QFileDialog, QLineEdit, QWidget

from punt_gui.core.progress import Progress
from punt_gui.gui.theme import WIDE
from punt_gui.gui.widgets.buttons import push_button
from punt_gui.gui.widgets.layout import row

STUDIES = "Punt studies (*.punt)"
STAMP = "stamp"  # A widget's property: words for the title of each plot saved from within it. The innermost counts.
Mode = QFileDialog.FileMode
Saver = Callable[[Path, Callable[[Progress], object]], None]  # Runs the writing of a file off the window's thread.


def file_dialog(parent: QWidget, title: str, kinds: str = "", mode: Mode = Mode.ExistingFile) -> QFileDialog:
    dialog = QFileDialog(parent, title, "", kinds)
    dialog.setFileMode(mode)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return dialog


def ask_to_open(
    parent: QWidget, title: str, kinds: str, then: Callable[[Path], object], mode: Mode = Mode.ExistingFile
) -> None:
    dialog = file_dialog(parent, title, kinds, mode)
    dialog.fileSelected.connect(lambda name: then(Path(name)))
    dialog.open()


def ask_to_save(parent: QWidget, title: str, kinds: str, name: str, then: Callable[[Path], object]) -> None:
    """A name with no ending gets that of the chosen kind."""
    dialog = file_dialog(parent, title, kinds, Mode.AnyFile)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)

    def follow(kind: str) -> None:
        dialog.setDefaultSuffix(re.findall(r"\*\.(\w+)", kind)[0])

    follow(kinds)
    dialog.selectFile(name)
    dialog.filterSelected.connect(follow)
    dialog.fileSelected.connect(lambda chosen: then(Path(chosen)))
    dialog.open()


def dropped_files(event: QDropEvent) -> list[Path]:
    """Accepts a drag that has files, always as a copy: after a move, their source may delete them."""
    paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
    event.setDropAction(Qt.DropAction.CopyAction)
    event.setAccepted(bool(paths))
    return paths


def unused_study_name(folder: Path, stem: str) -> Path:
    stem = stem or "study"
    names = chain([f"{stem}.punt"], (f"{stem}-{number}.punt" for number in count(2)))
    return next(folder / name for name in names if not os.path.lexists(folder / name))


class FileField(QWidget):
    """A path to type, or to choose: of a file, perhaps of a folder, or of a study to save."""

    def __init__(self, name: str, hint: str = "", folders: bool = False, saves: bool = False) -> None:
        super().__init__()
        self.confirmed: Path | None = None  # The user has agreed to replace this file.
        self.box = QLineEdit(placeholderText=hint)
        self.box.setAccessibleName(name)
        self.box.setMinimumWidth(self.fontMetrics().horizontalAdvance(hint) + WIDE)
        self.setFocusProxy(self.box)
        asks = {"Folder…": partial(ask_to_open, self, name, "", self.set_path, Mode.Directory)} if folders else {}
        asks["File…"] = (
            partial(self._ask_to_save, name) if saves else partial(ask_to_open, self, name, "", self.set_path)
        )
        buttons = [push_button(text, ask) for text, ask in asks.items()]
        for button in buttons:
            button.setAccessibleName(f"{name}: choose a {button.text()[:-1].lower()}")
        self.setLayout(row(self.box, *buttons))

    def _ask_to_save(self, name: str) -> None:
        def chosen(path: Path) -> None:
            self.confirmed = path
            self.set_path(path)

        ask_to_save(self, name, STUDIES, self.box.text(), chosen)

    def objection(self) -> str:
        """Why a study should not be saved here yet. Asking a second time counts as agreeing to replace the file."""
        if not self.path or not self.path.is_file() or self.path == self.confirmed:
            return ""
        self.confirmed = self.path
        return f"{self.path} exists already. Choose another name, or press the button again to replace it."

    def set_path(self, path: Path) -> None:
        self.box.setText(str(path))
        self.box.setModified(True)

    @property
    def path(self) -> Path | None:
        text = self.box.text().strip()
        return Path(os.path.expanduser(text)) if text else None  # noqa: PTH111  (pathlib's raises on "~nobody")
