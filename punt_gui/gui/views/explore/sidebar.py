"""Explore's controls. The main ones are always in sight, the rest is folded away, and none is shown to no effect."""

from dataclasses import replace

from PySide6.QtWidgets import QCheckBox

from punt_gui.gui.controller import Controller
from punt_gui.gui.teaching.player import Player
from punt_gui.gui.theme import GAP, PAD, WIDE
from punt_gui.gui.views.explore.folds import FoldSlider
from punt_gui.gui.views.explore.lra import LraControls
from punt_gui.gui.views.explore.stages import OrderControl, RhoSliders
from punt_gui.gui.views.explore.target import TargetControl
from punt_gui.gui.views.shared_controls import SettingSlider, family_switch, neighbours_switch, setting_switch
from punt_gui.gui.widgets.fold import Fold
from punt_gui.gui.widgets.layout import column, group
from punt_gui.gui.widgets.side_card import SideCard, section
from punt_gui.gui.widgets.switch import Switch
from punt_gui.gui.widgets.text import Hint
from punt_gui.session.availability import Availability
from punt_gui.study.scorer_names import scorer_tag

_KINDS = {"class": "Per class", "single": "Single", "shrunk": "Shrunk"}
_KIND_MEANINGS = {
    "class": "Each class has its own cutoff, which a share ρ of other classes' domains pass.",
    "single": "All classes have one cutoff, which a share ρ of the known domains pass.",
    "shrunk": "Each class has its own cutoff, drawn towards that of all classes.",
}


class Sidebar(SideCard):
    def __init__(self, controller: Controller) -> None:
        self._controller = controller
        self._shown: object = None
        self.order, self.lra, self.target = OrderControl(controller), LraControls(controller), TargetControl(controller)
        self.rhos = RhoSliders(controller, column(gap=GAP))
        self.fold_cutoff = FoldSlider(controller)
        self.balanced = QCheckBox("Count every class the same")
        self.balanced.setToolTip("Balanced error: the mean over the classes, whatever their size")
        self.side_plot, self.player = Switch("side_plot", {}), Player(controller)
        kinds, self._kind_hint = setting_switch(controller, "thresholds", _KINDS), Hint(lines=2)
        self._order = group(section("Who answers first", self.order))
        self._tuning = group(section("Target", self.target))
        self._family = group(section("Form of the LRA", family_switch(controller)))
        self._neighbours = group(section("A class's score", neighbours_switch(controller)))
        self._side_plot = group(section("Second plot", self.side_plot))
        self._folds = group(section("Where no class is safe", self.fold_cutoff))
        lesser = self._folds, self._side_plot, self._family, self._neighbours, self.balanced
        self.more = Fold("More", column(*lesser, section("Sweep a slider", self.player), gap=PAD))
        thresholds = column(section("Thresholds", kinds, self._kind_hint), self.rhos, gap=GAP)
        parts = self._order, thresholds, self.lra, self._tuning, self.more
        super().__init__(column(*parts, stretch=len(parts), gap=WIDE))
        self.balanced.toggled.connect(self._set_balanced)
        self.more.opened.connect(lambda: self.area.ensureWidgetVisible(self.more, 0, 0))
        controller.edited.connect(self._follow)
        self._follow()

    @property
    def sliders(self) -> list[SettingSlider]:
        """Those that have an effect."""
        usable = [] if self.lra.isHidden() else [self.lra.beta]
        return [slider for slider in (*self.rhos.sliders, *usable) if not slider.isHidden()]

    def _set_balanced(self, on: bool) -> None:
        if on != self._controller.session.balanced:
            self._controller.session.balanced = on
            self._controller.refresh()

    def _follow(self) -> None:
        session = self._controller.session
        settings, study = session.settings, session.study
        self.rhos.follow(settings)
        self.lra.beta.follow(settings)
        self.fold_cutoff.follow(settings)
        if self._shown == (state := (study, replace(settings, rho=(), beta=0, fold_cutoff=1), session.balanced)):
            return
        self._shown, available = state, Availability.of(session.surface, settings)
        self.order.follow(settings)
        self.lra.offer(settings, available)
        self.player.offer(self.sliders)
        self.balanced.setChecked(session.balanced)
        self._kind_hint.setText(_KIND_MEANINGS[settings.thresholds])
        chosen, tag = self.side_plot.value or "share", scorer_tag(study.share_scorer)
        self.side_plot.offer({"share": f"{tag} share" if len(tag) < 8 else "Share", "heat": "Map of ρ"})
        self.side_plot.display(chosen)
        self._order.setVisible(len(study.scorers) > 1)
        self._tuning.setVisible(len(study.labels.test_rows) > 0)
        self._folds.setVisible(study.tree.has_folds)
        self._side_plot.setVisible(len(settings.stages) > 1)
        self._family.setVisible(any(map(settings.uses_lra, available.beta)))
        self._neighbours.setVisible(bool(available.neighbours))
