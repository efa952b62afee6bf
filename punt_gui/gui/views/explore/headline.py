"""The present figures, in plain words."""

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QSizePolicy

from punt_gui.exploring.simulation import is_simulated
from punt_gui.exploring.summary import details, headline
from punt_gui.gui.controller import Controller
from punt_gui.gui.views.panel import Panel
from punt_gui.gui.widgets.layout import column
from punt_gui.gui.widgets.text import Hint, plain_label
from punt_gui.session.session import Snapshot

_LONGEST = "Simulated: 100.0% answered · 100.0% of those wrong · 100.0% by the SVM"


class HeadlinePanel(Panel):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self.summary, self.details = plain_label(bold=True), Hint()
        self._enlarge()
        self.summary.setObjectName("summary")
        self.summary.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setLayout(column(self.summary, self.details, gap=0))
        controller.engine.busy_changed.connect(self.setDisabled)  # Grey while the figures lag behind the controls.
        controller.changed.connect(lambda: None if self.isVisible() else self.draw(controller.snapshot))
        self.draw(controller.snapshot)

    def _enlarge(self) -> None:
        font = self.summary.font()
        room = self.width() / self.fontMetrics().horizontalAdvance(_LONGEST) / 1.15  # Bold type is wider.
        font.setPointSizeF(min(1.6, max(room, 1)) * self.font().pointSizeF())
        self.summary.setFont(font)
        # At a fixed size, new figures do not make the whole window lay itself out again.
        self.summary.setFixedSize(self.width(), self.summary.fontMetrics().height())

    def resizeEvent(self, event: QEvent) -> None:
        self._enlarge()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self._enlarge()

    def draw(self, snapshot: Snapshot) -> None:
        self.summary.setText("Simulated: " * is_simulated(snapshot.surface.study) + headline(snapshot.outcome))
        self.details.setText(details(snapshot.outcome, snapshot.settings))
