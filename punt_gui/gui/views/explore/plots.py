"""The four live plots. Dragging in one sets the sliders."""

from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QCheckBox, QGridLayout

from punt_gui.exploring.plots import error_plot, flow_plot, heat_map, pinned_curve, share_plot
from punt_gui.exploring.surface import Measure
from punt_gui.gui.controller import Controller
from punt_gui.gui.plots.figure_view import FigureView
from punt_gui.gui.views.panel import Panel
from punt_gui.gui.widgets.buttons import tool_button
from punt_gui.session.session import Snapshot


class _Plan(NamedTuple):
    places: dict[str, tuple[int, int, int, int]]  # Row, column, and how many of each.
    columns: tuple[int, int, int]
    rows: tuple[int, int, int]


_WIDE = _Plan(
    {"error": (0, 0, 2, 1), "heat": (0, 1, 1, 1), "share": (0, 2, 1, 1), "flow": (1, 1, 1, 2)}, (20, 11, 10), (11, 5, 0)
)
_TALL = _Plan(
    {"error": (0, 0, 2, 1), "heat": (0, 1, 1, 1), "share": (1, 1, 1, 1), "flow": (2, 0, 1, 2)}, (5, 3, 0), (7, 5, 4)
)


class PlotsPanel(Panel):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self.balanced = QCheckBox("Balanced")
        self.balanced.setToolTip("Count every class the same, whatever its size")
        self.balanced.toggled.connect(self._set_balanced)
        self.pin = tool_button("Pin", self._pin, "Keep this method's curve, to compare other settings with it")
        self.unpin = tool_button("Unpin", self._unpin, "Remove the pinned curves")
        self.error = FigureView(controller.write, self.balanced, self.pin, self.unpin)
        self.share, self.heat, self.flow = (FigureView(controller.write) for _ in range(3))
        self.share.legend.hide()  # It has the error plot's colours and lines.
        self.flow.legend.hide()  # Its texts name the parts of each bar, in order.
        self.error.canvas.dragged.connect(partial(self._go_to, "error"))
        self.share.canvas.dragged.connect(partial(self._go_to, "share"))
        self.heat.canvas.dragged.connect(self._go_to_cell)
        for name in _WIDE.places:
            getattr(self, name).setObjectName(f"{name}_plot")
        for view in (self.error, self.share, self.heat):
            view.canvas.setCursor(Qt.CursorShape.CrossCursor)
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(4)
        self._arrange(_WIDE)

    def _arrange(self, plan: _Plan) -> None:
        self._plan = plan
        for name, place in plan.places.items():
            self._grid.addWidget(getattr(self, name), *place)
        for at, (across, down) in enumerate(zip(plan.columns, plan.rows, strict=True)):
            self._grid.setColumnStretch(at, across)
            self._grid.setRowStretch(at, down)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if (plan := _WIDE if self.width() > 2 * self.height() else _TALL) is not self._plan:
            self._arrange(plan)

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
