"""The switches and sliders: one widget for each field of `Settings`."""

from functools import partial
from typing import Any

from PySide6.QtWidgets import QButtonGroup, QCheckBox, QGridLayout, QRadioButton, QWidget

from punt_gui.core.lra import LOG_BETAS
from punt_gui.gui.controller import Controller
from punt_gui.gui.widgets.layout import column, row
from punt_gui.gui.widgets.slider import ValueSlider
from punt_gui.gui.widgets.text import Hint, plain_label
from punt_gui.session.availability import idle_controls
from punt_gui.study.methods import PAPER_DIRECTIONS, method_name
from punt_gui.study.scorer_names import scorer_tag, scorer_title

_KINDS = {"class": "Per class", "single": "Single", "shrunk": "Shrunk"}
_KIND_MEANINGS = {
    "class": "ρ is the share of other classes' domains that a class's cutoff lets through.",
    "single": "One cutoff for all classes; ρ is the share of known domains that pass it.",
    "shrunk": "Each class's cutoff leans on the negatives of all classes.",
}


class SettingSwitch(QWidget):
    """Radio buttons for one field of the settings. Each is named `field_value`."""

    def __init__(self, controller: Controller, field: str, choices: dict[Any, str], across: int) -> None:
        super().__init__()
        self.field = field
        self.buttons = {value: QRadioButton(text) for value, text in choices.items()}
        group, grid = QButtonGroup(self), QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(0)
        for at, (value, button) in enumerate(self.buttons.items()):
            button.setObjectName(f"{field}_{value}")
            button.clicked.connect(lambda _=False, value=value: controller.adjust(**{field: value}))
            group.addButton(button)
            grid.addWidget(button, *divmod(at, across))


class Controls(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._shown: object = None
        self._followed: tuple[str, ...] = ()
        self.switches = [
            direction := SettingSwitch(controller, "direction", {way: method_name(way) for way in PAPER_DIRECTIONS}, 2),
            kind := SettingSwitch(controller, "thresholds", _KINDS, 3),
            family := SettingSwitch(controller, "beta_family", {"power": "Power family", "log": "Log family"}, 2),
            neighbours := SettingSwitch(controller, "neighbours", {1: "1NN", 3: "3NN"}, 2),
        ]
        self.sliders = {
            "rho1": ValueSlider("rho1", "ρ₁", partial(self._rho_at, 0)),
            "rho2": ValueSlider("rho2", "ρ₂", partial(self._rho_at, 1)),
            "beta": ValueSlider("beta", "β", self._beta_at),
        }
        for field, slider in self.sliders.items():
            slider.moved.connect(lambda value, gesture, field=field: controller.adjust(gesture, **{field: value}))
            slider.refused.connect(controller.told)
        self.lra = {slot: QCheckBox(f"On the {scorer_tag(slot)}") for slot in ("nn", "svm")}
        for slot, box in self.lra.items():
            box.setObjectName(f"lra_{slot}")
            box.toggled.connect(partial(self._set_lra, slot))
        self._kind_hint, self._neighbours_hint = Hint(lines=2), Hint()
        groups: dict[str, list[Any]] = {
            "Who answers first": [direction],
            "Thresholds": [kind, self._kind_hint, self.sliders["rho1"], self.sliders["rho2"]],
            "Best against runner-up (LRA)": [row(*self.lra.values()), self.sliders["beta"], family],
            "Neighbours": [neighbours, self._neighbours_hint],
        }
        self.setLayout(
            column(*(column(plain_label(title, bold=True), *parts, gap=3) for title, parts in groups.items()), gap=10)
        )
        controller.edited.connect(self._display)
        self._display()

    def keep_live(self, names: tuple[str, ...]) -> None:
        """Keep these controls usable, whatever the setting, because the view on screen follows them."""
        self._followed = names
        self._display()

    def _slot(self, place: int) -> str:
        stages = self._controller.session.settings.stages
        return stages[min(place, len(stages) - 1)]

    def _rho_at(self, place: int, position: float) -> float:
        return self._controller.session.surface.rho_at(self._slot(place), position)

    def _beta_at(self, position: float) -> float:
        low, high = LOG_BETAS if self._controller.session.settings.beta_family == "log" else (0, 1)
        return min(max(position, low), high)

    def _set_lra(self, slot: str, on: bool) -> None:
        settings = self._controller.session.settings
        if settings.uses_lra(slot) != on:
            self._controller.adjust(lra=settings.with_lra(slot, on).lra)

    def _display(self) -> None:
        session = self._controller.session
        settings, idle = session.settings, idle_controls(session.surface, session.settings)
        idle = {name: reason for name, reason in idle.items() if name not in self._followed}
        for place, (field, rho) in enumerate((("rho1", settings.rho1), ("rho2", settings.rho2))):
            slot = self._slot(place)
            meaning = f"How freely the {scorer_title(slot)} answers{' the rest' * place}."
            self.sliders[field].display(rho, session.surface.position_of(slot, rho), meaning)
        meaning = (
            "0 is their ratio, 1 their difference."
            if settings.beta_family == "power"
            else "The ratio of −ln(β·score ÷ highest)."
        )
        self.sliders["beta"].display(settings.beta, settings.beta, meaning)
        state = [getattr(settings, switch.field) for switch in self.switches], settings.lra, idle
        if state == self._shown:
            return
        self._shown = state
        for switch in self.switches:
            for value, button in switch.buttons.items():
                button.setChecked(getattr(settings, switch.field) == value)
                _explain(button, idle.get(value) or idle.get(switch.field.removesuffix("_family"), ""))
        self.switches[0].buttons["fused"].setVisible("fused" not in idle)
        for slot, box in self.lra.items():
            box.setChecked(settings.uses_lra(slot))
            _explain(box, idle.get(f"lra_{slot}", ""))
        self._kind_hint.setText(_KIND_MEANINGS[settings.thresholds])
        self._neighbours_hint.setText(idle.get("neighbours", "A class's best hit, or its best three."))


def _explain(control: QWidget, idle: str) -> None:
    control.setEnabled(not idle)
    control.setToolTip(idle)
