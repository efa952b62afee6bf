"""The column on the left: the study, the controls, and the way in to tuning."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QComboBox, QFrame, QScrollArea, QSizePolicy, QWidget

from punt_gui.exploring.simulation import is_simulated
from punt_gui.gui.controller import Controller
from punt_gui.gui.teaching.player import Player
from punt_gui.gui.teaching.sandbox import Sandbox
from punt_gui.gui.views.explore.controls import Controls
from punt_gui.gui.widgets.buttons import ComboBox, push_button
from punt_gui.gui.widgets.layout import column
from punt_gui.gui.widgets.text import Hint
from punt_gui.study.store.bundled import bundled_studies


class Sidebar(QScrollArea):
    def __init__(self, controller: Controller, open_study: Callable[[Path], None], tune: Callable[[], None]) -> None:
        super().__init__(widgetResizable=True)
        self._controller = controller
        self.study, self.about = ComboBox("Study", {}), Hint(lines=2)
        self.study.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.study.picked.connect(lambda path: None if path == controller.session.path else open_study(path))
        self.controls = Controls(controller)
        self.tune = push_button("Tune for a target error…", tune)
        self.sandbox, self.player = Sandbox(controller), Player(controller, self.controls)
        parts = column(
            column(self.study, self.about, gap=2), self.sandbox, self.controls, self.tune, self.player, gap=8
        )
        parts.addStretch()
        inner = QWidget()
        inner.setLayout(parts)
        self.setWidget(inner)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Expanding)
        controller.opened.connect(self._display)
        controller.moved.connect(self._display)
        controller.loader.busy_changed.connect(lambda busy: None if busy else self._display())
        self._display()

    def sizeHint(self) -> QSize:
        return QSize(max(self.controls.minimumSizeHint().width() + 14, 42 * self.fontMetrics().averageCharWidth()), 100)

    def _display(self) -> None:
        session = self._controller.session
        studies: dict[Path | None, str] = {path: name for name, path in bundled_studies().items()}
        self.study.offer(studies | {session.path: session.name})
        self.study.display(session.path)
        study = session.study
        size = f"{len(study.labels):,} domains in {len(study.classes):,} classes"
        self.about.setText(f"{study.title}\n{size}".strip())
        self.about.setHidden(is_simulated(study))
