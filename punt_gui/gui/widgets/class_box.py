"""A box to type a class in, which completes its code or its name."""

from PySide6.QtCore import QStringListModel, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QCompleter, QLineEdit

from punt_gui.core.arrays import Strings
from punt_gui.study.class_tree import ClassTree


class ClassBox(QLineEdit):
    """On Enter, `entered` gives the code of the class that was typed or picked, or else the text as it is.

    `left` is for Enter and Esc alike.
    """

    entered = Signal(str)
    left = Signal()

    def __init__(self, name: str, hint: str) -> None:
        super().__init__(placeholderText=hint)
        self._offered: tuple[Strings, ClassTree] | None = None
        self._codes: dict[str, set[str]] = {}  # By what may be typed for them.
        self._names: dict[str, str] = {}
        self._shown = ""
        self.setAccessibleName(name)
        self._labels = QStringListModel(self)
        completer = QCompleter(self._labels, self)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        self.setCompleter(completer)
        completer.activated.connect(self._enter, Qt.ConnectionType.QueuedConnection)  # After it has filled the box.
        self.textEdited.connect(self._widen_list)

    def offer(self, classes: Strings, tree: ClassTree) -> None:
        if not self._offered or self._offered[0] is not classes or self._offered[1] is not tree:
            self._offered, self._codes = (classes, tree), {}
            self._names = {code: tree.name(code).casefold() for code in classes}
            self._labels.setStringList(tree.labels(classes).tolist())
            for code in classes:
                for spelling in filter(None, (code, tree.label(code), tree.name(code))):
                    self._codes.setdefault(spelling.casefold(), set()).add(code)

    def display(self, code: str, anew: bool = False) -> None:
        """What the user is typing stays, unless the box is now for another subject."""
        self._shown = code
        if anew or not self.isModified():
            self.setText(code)
            self.setCursorPosition(0)

    def _widen_list(self) -> None:
        if (completer := self.completer()) and (popup := completer.popup()):
            popup.setMinimumWidth(min(popup.sizeHintForColumn(0) + 20, 30 * self.fontMetrics().height()))

    def _enter(self, typed: str) -> None:
        """A part of a name will do, if no other name has it."""
        wanted = typed.strip().casefold()
        codes = self._codes.get(wanted) or {code for code, name in self._names.items() if wanted and wanted in name}
        self.display(self._shown, anew=True)
        self.entered.emit(next(iter(codes)) if len(codes) == 1 else typed.strip())
        self.left.emit()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        """What was typed and not entered must not look as if it held."""
        if event.reason() not in (Qt.FocusReason.PopupFocusReason, Qt.FocusReason.ActiveWindowFocusReason):
            self.display(self._shown, anew=True)
        super().focusOutEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        popup = completer.popup() if (completer := self.completer()) else None
        is_picking = popup is not None and popup.isVisible() and popup.currentIndex().isValid()
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and not is_picking:
            if popup:
                popup.hide()
            self._enter(self.text())
        elif event.key() == Qt.Key.Key_Escape:
            self.display(self._shown, anew=True)
            self.left.emit()
        else:
            super().keyPressEvent(event)
