"""The LRA's controls: a box for each scorer that can use it, and β."""

from functools import partial

from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from punt_gui.gui.controller import Controller
from punt_gui.gui.theme import TIGHT
from punt_gui.gui.views.shared_controls import BetaSlider
from punt_gui.gui.widgets.buttons import literal
from punt_gui.gui.widgets.side_card import section
from punt_gui.plotting.table import shortened
from punt_gui.session.availability import Availability
from punt_gui.study.scorer_names import scorer_tag
from punt_gui.study.settings import Settings

_ABOUT = "The likelihood ratio approximation: a scorer is sure when its best class stands well above the runner-up."
_HALF_A_LINE, _A_LINE = 8, 24  # Letters of a scorer's name.


class ActiveBetaSlider(BetaSlider):
    """Moving it while the LRA is off turns the LRA on, since β would otherwise do nothing."""

    def changes(self, value: float) -> dict[str, object]:
        session = self.controller.session
        settings = session.chosen_settings
        shaped = Availability.of(session.surface, settings).beta
        turned_on = () if any(map(settings.uses_lra, shaped)) else shaped
        return {"beta": value, "lra": (*settings.lra, *turned_on)}


class LraControls(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self.boxes: dict[str, QCheckBox] = {}
        self.beta, self._grid = ActiveBetaSlider(controller, "beta"), QGridLayout()
        self._grid.setSpacing(TIGHT)
        self.setLayout(section("Best against runner-up (LRA)", self._grid, self.beta))
        self.setObjectName("lra")
        self.setToolTip(_ABOUT)

    def offer(self, settings: Settings, available: Availability) -> None:
        if list(self.boxes) != (scorers := list(self._controller.session.study.unfused)):
            self._make_boxes(scorers)
        across = 2 if all(len(scorer_tag(name)) <= _HALF_A_LINE for name in scorers) else 1
        for at, name in enumerate(name for name in scorers if name in available.lra):
            self._grid.addWidget(self.boxes[name], *divmod(at, across))
        for name, box in self.boxes.items():
            box.setVisible(name in available.lra)
            box.setChecked(settings.uses_lra(name))
        self.beta.setVisible(bool(available.beta))
        self.setVisible(bool(available.lra))

    def _make_boxes(self, scorers: list[str]) -> None:
        for box in self.boxes.values():
            box.setParent(None)
            box.deleteLater()
        self.boxes = {}
        for name in scorers:
            box = self.boxes[name] = QCheckBox(literal(f"On the {shortened(scorer_tag(name), _A_LINE)}"), self)
            box.setObjectName(f"lra_{name}")
            box.toggled.connect(partial(self._set, name))

    def _set(self, scorer: str, on: bool) -> None:
        settings = self._controller.session.settings
        if settings.uses_lra(scorer) != on:
            self._controller.adjust(lra=settings.with_lra(scorer, on).lra)
