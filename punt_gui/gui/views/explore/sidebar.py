"""The column on the left: the study, the controls, and the way in to tuning."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QFrame, QScrollArea, QSizePolicy, QWidget

from punt_gui.gui.controller import Controller
from punt_gui.gui.teaching.player import Player
from punt_gui.gui.teaching.sandbox import Sandbox
from punt_gui.gui.views.explore.controls import Controls
from punt_gui.gui.widgets.buttons import push_button
from punt_gui.gui.widgets.layout import column


class Sidebar(QScrollArea):
    def __init__(self, controller: Controller) -> None:
        super().__init__(widgetResizable=True)
        self._controller = controller
        self.controls = Controls(controller)
        self.tune = push_button("Tune for a target error…", lambda: controller.action_wanted.emit("Tune"))
        self.sandbox, self.player = Sandbox(controller), Player(controller, self.controls)
        parts = column(self.sandbox, self.controls, self.tune, self.player, gap=8)
        parts.addStretch()
        inner = QWidget()
        inner.setLayout(parts)
        self.setWidget(inner)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Expanding)

    def sizeHint(self) -> QSize:
        return QSize(max(self.controls.minimumSizeHint().width() + 14, 42 * self.fontMetrics().averageCharWidth()), 100)
