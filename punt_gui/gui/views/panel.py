"""What all panels share."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from punt_gui.gui.controller import Controller
from punt_gui.gui.widgets.listing_view import ListingView
from punt_gui.session.session import Snapshot


class Panel(QWidget):
    """Draws each snapshot while it is visible, and catches up when it is shown."""

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self.controller = controller
        self._drawn: Snapshot | None = None
        self.shown: object = None  # What a panel that follows only a part of the snapshot has last drawn.
        controller.changed.connect(self.follow)
        controller.opened.connect(self.forget)

    def draw(self, snapshot: Snapshot) -> None:
        raise NotImplementedError

    def forget(self) -> None:
        """Another study has been opened: hold on to nothing of the one before, even while hidden."""
        self._drawn = self.shown = None
        for table in self.findChildren(ListingView):
            table.show_listing(table.listing.emptied())

    def follow(self) -> None:
        if self.isVisible() and self._drawn is not self.controller.snapshot:
            self._drawn = self.controller.snapshot
            self.draw(self._drawn)

    def showEvent(self, event: QShowEvent) -> None:
        self.follow()
