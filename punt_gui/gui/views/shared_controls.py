"""The controls that both Explore and the LRA tasks have."""

from typing import Any

from punt_gui.core.lra import LOG_BETAS
from punt_gui.gui.controller import Controller
from punt_gui.gui.widgets.slider import ValueSlider
from punt_gui.gui.widgets.switch import Switch
from punt_gui.study.settings import Settings

_BETA_MEANINGS = {
    "power": "0 takes their ratio, 1 their difference.",
    "log": "The ratio of −ln(β × score ÷ highest).",
}


class SettingSlider(ValueSlider):
    """A slider for one number of the settings."""

    def __init__(self, controller: Controller, name: str, symbol: str) -> None:
        super().__init__(name, symbol)
        self.controller = controller
        self.moved.connect(lambda value, gesture: controller.adjust(gesture, **self.changes(value)))
        self.refused.connect(controller.told)

    def changes(self, value: float) -> dict[str, object]:
        """The fields of the settings that give the slider this value."""
        raise NotImplementedError


class BetaSlider(SettingSlider):
    def __init__(self, controller: Controller, name: str) -> None:
        super().__init__(controller, name, "β")

    def changes(self, value: float) -> dict[str, object]:
        return {"beta": value}

    def value_at(self, position: float) -> float:
        low, high = LOG_BETAS if self.controller.session.settings.beta_family == "log" else (0, 1)
        return min(max(position, low), high)

    def follow(self, settings: Settings) -> None:
        self.display(settings.beta, settings.beta, _BETA_MEANINGS[settings.beta_family])


def setting_switch(controller: Controller, field: str, choices: dict[Any, str], prefix: str = "") -> Switch:
    """A switch that sets one field of the settings, and follows it."""
    switch = Switch(prefix + field, choices)
    switch.picked.connect(lambda value: controller.adjust(**{field: value}))

    def follow() -> None:
        switch.display(getattr(controller.session.settings, field))

    controller.edited.connect(follow)
    follow()
    return switch


def family_switch(controller: Controller, prefix: str = "") -> Switch:
    return setting_switch(controller, "beta_family", {"power": "Power family", "log": "Log family"}, prefix)


def neighbours_switch(controller: Controller, prefix: str = "") -> Switch:
    return setting_switch(controller, "neighbours", {1: "Best hit", 3: "Best three"}, prefix)
