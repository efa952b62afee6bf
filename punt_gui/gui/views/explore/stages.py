"""The controls that there is one of for each stage: its scorer and its ρ."""

from functools import partial

from PySide6.QtWidgets import QBoxLayout, QWidget

from punt_gui.gui.controller import Controller
from punt_gui.gui.theme import TIGHT
from punt_gui.gui.views.shared_controls import SettingSlider
from punt_gui.gui.widgets.buttons import ComboBox
from punt_gui.gui.widgets.layout import column
from punt_gui.gui.widgets.switch import Switch
from punt_gui.plotting.table import shortened
from punt_gui.study.methods import method_name, rho_name
from punt_gui.study.scorer_names import scorer_tag, scorer_title
from punt_gui.study.settings import Settings

_LONGEST_NAME = 24
_MOST_BUTTONS, _LONGEST_BUTTON = 8, 15  # Beyond these, the methods do not fit in a switch.


class OrderControl(QWidget):
    """A switch between the usual methods where those are few, and otherwise a list of scorers for each stage."""

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self.switch, self.lists = Switch("direction", {}, across=2), list[ComboBox]()
        self.switch.picked.connect(lambda direction: controller.adjust(direction=direction))
        self._column = column(self.switch, gap=TIGHT)
        self.setLayout(self._column)

    def follow(self, settings: Settings) -> None:
        surface = self._controller.session.surface
        usual = {direction: method_name(direction) for direction in surface.curves}
        fits = len(usual) <= _MOST_BUTTONS and max(map(len, usual.values())) <= _LONGEST_BUTTON
        by_switch = fits and settings.direction in usual
        self.switch.offer(usual if by_switch else {})
        self.switch.display(settings.direction)
        self.switch.setVisible(by_switch)
        self._offer_lists(list(surface.scorers), () if by_switch else settings.stages)

    def _offer_lists(self, scorers: list[str], stages: tuple[str, ...]) -> None:
        needed = min(len(stages) + 1, len(scorers)) if stages else 0
        while len(self.lists) < needed:
            choice = ComboBox(f"Stage {len(self.lists) + 1}", {}, fills=True)
            choice.setObjectName(f"stage{len(self.lists) + 1}")
            choice.picked.connect(partial(self._put, len(self.lists)))
            self._column.addWidget(choice)
            self.lists.append(choice)
        for place, choice in enumerate(self.lists):
            choice.setVisible(place < needed)
            if place < needed:
                word = "then" if place else "First"
                left = {
                    name: f"{word} {shortened(scorer_tag(name), _LONGEST_NAME)}"
                    for name in scorers
                    if name not in stages[:place]
                }
                choice.offer(left | ({"": "then nobody"} if place else {}))
                choice.display(stages[place] if place < len(stages) else "")

    def _put(self, place: int, scorer: str) -> None:
        """A scorer that comes from a later stage swaps places with the one that was here."""
        stages = list(self._controller.session.settings.stages)
        if not scorer:
            stages = stages[:place]
        elif scorer in stages:
            stages[stages.index(scorer)], stages[place] = stages[place], scorer
        else:
            stages[place : place + 1] = [scorer]
        self._controller.adjust(stages=tuple(stages))


class RhoSlider(SettingSlider):
    def __init__(self, controller: Controller, place: int, prefix: str) -> None:
        super().__init__(controller, f"{prefix}rho{place + 1}", rho_name(place))
        self._place = place

    def _scorer(self, settings: Settings) -> str:
        return settings.stages[min(self._place, len(settings.stages) - 1)]

    def value_at(self, position: float) -> float:
        session = self.controller.session
        return session.surface.rho_at(self._scorer(session.settings), position)

    def changes(self, value: float) -> dict[str, object]:
        return {"rho": self.controller.session.chosen_settings.with_rho(self._place, value).rho}

    def follow(self, settings: Settings) -> None:
        scorer, rho = self._scorer(settings), settings.rho[self._place]
        meaning = f"How freely the {scorer_title(scorer)} answers{' the rest' if self._place else ''}."
        self.display(rho, self.controller.session.surface.position_of(scorer, rho), meaning)


class RhoSliders(QWidget):
    """A slider for each stage, in `box`. Their object names are `prefix` and `rho1`, `rho2` and so on."""

    def __init__(self, controller: Controller, box: QBoxLayout, prefix: str = "") -> None:
        super().__init__()
        self._controller, self._box, self._prefix = controller, box, prefix
        self.sliders: list[RhoSlider] = []
        self.setLayout(box)

    def follow(self, settings: Settings) -> None:
        while len(self.sliders) < len(settings.rho):
            self.sliders.append(RhoSlider(self._controller, len(self.sliders), self._prefix))
            self._box.addWidget(self.sliders[-1])
        for place, slider in enumerate(self.sliders):
            slider.setVisible(place < len(settings.stages))
            if place < len(settings.rho):
                slider.follow(settings)
