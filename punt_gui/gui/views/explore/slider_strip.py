"""The main controls on one line, for presentation mode."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from punt_gui.gui.controller import Controller
from punt_gui.gui.theme import WIDE
from punt_gui.gui.views.explore.lra import ActiveBetaSlider
from punt_gui.gui.views.explore.stages import RhoSliders
from punt_gui.gui.widgets.buttons import ComboBox
from punt_gui.gui.widgets.layout import row
from punt_gui.session.availability import Availability
from punt_gui.study.methods import method_name


class SliderStrip(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self.method, self.rhos = ComboBox("Who answers first", {}), RhoSliders(controller, row(gap=WIDE), "strip_")
        self.beta = ActiveBetaSlider(controller, "strip_beta")
        self.method.picked.connect(lambda direction: controller.adjust(direction=direction))
        layout = row(self.method, self.rhos, self.beta, gap=WIDE)
        layout.setStretch(1, 2)
        layout.setStretch(2, 1)
        self.setLayout(layout)
        controller.edited.connect(self._follow)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def _follow(self) -> None:
        if not self.isVisible():
            return
        session, settings = self._controller.session, self._controller.session.settings
        self.method.offer({way: method_name(way) for way in (*session.surface.curves, settings.direction)})
        self.method.display(settings.direction)
        self.rhos.follow(settings)
        self.beta.follow(settings)
        self.beta.setVisible(bool(Availability.of(session.surface, settings).beta))
        for slider in (*self.rhos.sliders, self.beta):
            slider.hint.hide()
