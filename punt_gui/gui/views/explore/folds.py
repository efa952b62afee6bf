"""The control for answers at the level of the fold."""

from punt_gui.gui.controller import Controller
from punt_gui.gui.views.shared_controls import SettingSlider
from punt_gui.study.settings import Settings

_LOWEST = 0.5  # At the slider's free end. A lower cutoff can be typed.


class FoldSlider(SettingSlider):
    """As with ρ, moving it to the right answers more."""

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller, "fold_cutoff", "P")

    def changes(self, value: float) -> dict[str, object]:
        return {"fold_cutoff": value}

    def value_at(self, position: float) -> float:
        return round(1 - (1 - _LOWEST) * position, 4)

    def follow(self, settings: Settings) -> None:
        level, cutoff = self.controller.session.study.tree.fold_level, settings.fold_cutoff
        meaning = f"Answer a {level} that is likelier than this." if cutoff < 1 else f"No {level} is answered."
        self.display(cutoff, min((1 - cutoff) / (1 - _LOWEST), 1), meaning)
