"""The import dialog's account of what was read, or of what is wrong."""

from PySide6.QtGui import QFont, QTextBlockFormat, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QTextEdit

from punt_gui.importing.importer import Imported


class ReportView(QTextEdit):
    """Text goes in through a cursor, so that nothing from a file is ever read as markup."""

    def __init__(self) -> None:
        super().__init__(readOnly=True, tabChangesFocus=True)
        self.setAccessibleName("What was read")

    def show_problem(self, headline: str, detail: str = "") -> None:
        self._show([(headline, True, 0), (detail, False, 0)])

    def show_import(self, imported: Imported, alert: str = "") -> None:
        lines = [(alert, True, 0), *((f"⚠ {text[0].upper()}{text[1:]}.", False, 0) for text in imported.warnings)]
        for heading, facts in imported.facts.items():
            lines += [(heading, True, 0), *((fact, False, 16) for fact in facts)]
        self._show(lines)

    def _show(self, lines: list[tuple[str, bool, int]]) -> None:
        """Each line is its text, whether it is bold, and its indent."""
        self.clear()
        cursor = self.textCursor()
        for text, bold, indent in (line for line in lines if line[0]):
            block, letters = QTextBlockFormat(), QTextCharFormat()
            block.setLeftMargin(indent)
            block.setTopMargin(0 if indent else 4)
            letters.setFontWeight(QFont.Weight.Bold if bold else QFont.Weight.Normal)
            if cursor.position():
                cursor.insertBlock()
            cursor.setBlockFormat(block)
            cursor.insertText(text, letters)
        self.moveCursor(QTextCursor.MoveOperation.Start)
