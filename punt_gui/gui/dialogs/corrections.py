"""Correcting any domain's label by its id, and the list of all corrections."""

from PySide6.QtWidgets import QDialog, QLineEdit, QWidget

from punt_gui.core.errors import PuntError
from punt_gui.gui.controller import Controller
from punt_gui.gui.widgets.buttons import push_button
from punt_gui.gui.widgets.layout import column, row
from punt_gui.gui.widgets.listing_view import ListingView
from punt_gui.gui.widgets.text import Hint, plain_label
from punt_gui.inspection.corrections import corrections_table

PURPOSE = (
    "A test domain's label decides whether its answer is right. A reference's label also changes the answers and the "
    "thresholds, so tune again after correcting one."
)


class CorrectionsDialog(QDialog):
    """Each change takes effect at once, and is one step of undo."""

    def __init__(self, controller: Controller, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Correct labels")
        self._controller = controller
        self.table, self.message = ListingView("Corrected labels"), Hint(lines=2, faint=False)
        self.domain, self.label = QLineEdit(placeholderText="Domain's id"), QLineEdit(placeholderText="Its class")
        for box in (self.domain, self.label):
            box.setAccessibleName(box.placeholderText())
        self.correct = push_button("Correct", lambda: self._apply(self.label.text()))
        self.restore = push_button("Restore", lambda: self._apply(""))
        self.correct.setDefault(True)
        self.table.chosen.connect(self._choose)
        entry = row(self.domain, self.label, self.correct, self.restore)
        footer = row(self.message, push_button("Close", self.reject), stretch=0)
        self.setLayout(column(plain_label(PURPOSE, wrap=True), entry, self.table, footer, stretch=2, gap=10))
        self.setContentsMargins(12, 12, 12, 12)
        self.resize(600, 400)
        self._list()

    def _list(self) -> None:
        session = self._controller.session
        self._listed = corrections_table(session.study, session.curation.corrections)
        self.table.show_table(self._listed)

    def _choose(self, place: int) -> None:
        domain = self._listed.rows[place][0]
        self.domain.setText(domain)
        self.label.setText(self._controller.session.curation.corrections[domain])

    def _apply(self, typed: str) -> None:
        try:
            self.message.setText(self._controller.correct(self.domain.text().strip(), typed))
        except PuntError as error:
            self.message.setText(f"Not changed: {error}.")
        self._list()
