"""The four live plots. Dragging in one sets the sliders."""

from functools import partial

from PySide6.QtWidgets import QCheckBox

from punt_gui.exploring.plots import error_plot, flow_plot, heat_map, pinned_curve, share_plot
from punt_gui.exploring.surface import Measure
from punt_gui.gui.controller import Controller
from punt_gui.gui.plots.board import PlotBoard
from punt_gui.gui.views.panel import Panel
from punt_gui.gui.widgets.buttons import tool_button
from punt_gui.gui.widgets.layout import column
from punt_gui.session.session import Snapshot


class PlotsPanel(Panel):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self.balanced = QCheckBox("Balanced")
        self.balanced.setToolTip("Count every class the same, whatever its size")
        self.balanced.toggled.connect(self._set_balanced)
        self.pin = tool_button("Pin", self._pin, "Keep this method's curve, to compare other settings with it")
        self.unpin = tool_button("Unpin", self._unpin, "Remove the pinned curves")
        self.board = board = PlotBoard(controller.write)
        self.error = board.add("error", 0, 0, self.balanced, self.pin, self.unpin, rows=2)
        self.share, self.heat = board.add("share", 0, 1), board.add("heat", 1, 1)
        self.flow = board.add("flow", 2, 0, columns=2)
        self.share.has_legend = self.flow.has_legend = False
        self.error.draggable = self.share.draggable = self.heat.draggable = True
        self.error.dragged.connect(partial(self._go_to, "error"))
        self.share.dragged.connect(partial(self._go_to, "share"))
        self.heat.dragged.connect(self._go_to_cell)
        self.setLayout(column(board))

    def draw(self, snapshot: Snapshot) -> None:
        surface, settings, outcome = snapshot.surface, snapshot.settings, snapshot.outcome
        self.error.draw(error_plot(surface, settings, outcome, snapshot.uncertainty, snapshot.pinned))
        self.share.draw(share_plot(surface, settings, outcome))
        self.heat.draw(heat_map(surface, settings))
        self.flow.draw(flow_plot(outcome))
        self.balanced.setChecked(surface.balanced)
        self.unpin.setVisible(bool(snapshot.pinned))

    def _set_balanced(self, on: bool) -> None:
        if on != self.controller.session.balanced:
            self.controller.session.balanced = on
            self.controller.refresh()

    def _pin(self) -> None:
        snapshot = self.controller.snapshot
        self.controller.session.pin([pinned_curve(snapshot.surface, snapshot.settings)], snapshot.surface.balanced)
        self.controller.refresh()

    def _unpin(self) -> None:
        self.controller.session.pins.clear()
        self.controller.refresh()

    def _go_to(self, measure: Measure, coverage: float, value: float, gesture: object) -> None:
        session = self.controller.session
        nearest = session.surface.nearest(session.settings, coverage, measure, value)
        self.controller.adjust(gesture, rho=nearest.rho)

    def _go_to_cell(self, x: float, y: float, gesture: object) -> None:
        session = self.controller.session
        places = zip(("rho1", "rho2"), session.settings.stages, (x, y), strict=False)
        self.controller.adjust(gesture, **{field: session.surface.rho_at(slot, at) for field, slot, at in places})
