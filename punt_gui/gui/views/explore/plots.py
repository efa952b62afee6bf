"""Explore's plots. Dragging in one sets the sliders, and a count in the flow opens its domains in Inspect."""

from dataclasses import asdict
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent

from punt_gui.exploring.flow import flow_part_at, flow_plot
from punt_gui.exploring.focus import focused, methods_that_matter, on_log_scale, without_hidden
from punt_gui.exploring.heat_map import heat_map
from punt_gui.exploring.plots import error_plot, pinned_curve, share_plot
from punt_gui.exploring.surface import Measure
from punt_gui.gui.controller import Controller
from punt_gui.gui.plots.board import Cell, PlotBoard
from punt_gui.gui.plots.level_line import LevelLine
from punt_gui.gui.views.panel import Panel
from punt_gui.gui.widgets.buttons import icon_button, tool_button
from punt_gui.gui.widgets.layout import column
from punt_gui.inspection.selection import Selection
from punt_gui.plotting.figure import Figure
from punt_gui.session.session import Snapshot

_LINES_A_STAGE, _LINES_A_HEADER = 4.6, 2.8  # The flow's height, in lines of text.
_LEAST_ERROR_LINES, _LEAST_SIDE_LINES = 18, 12  # With less height, the plots are laid out another way.
_WIDE_LETTERS = 112  # From this width, the lesser plots stand beside the error plot.


class PlotsPanel(Panel):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self._side_plot, self._presenting = "share", False
        self.log = tool_button("Log", self.redraw, "A logarithmic error axis, which spreads out the low errors")
        self.log.setCheckable(True)
        self.pin = icon_button("push-pin", self._pin, "Keep this method's curve, to compare other settings with it")
        self.unpin = icon_button("push-pin-slash", self._unpin, "Remove the pinned curves")
        self.board = board = PlotBoard(controller.write)
        self.error = board.add("error", 0, 0, self.log, self.pin, self.unpin)
        self.share, self.heat, self.flow = (board.add(name, 0, 1) for name in ("share", "heat", "flow"))
        self.error.draggable = self.share.draggable = self.heat.draggable = True
        self.flow.clickable, self.flow.cursor_shape = True, Qt.CursorShape.PointingHandCursor
        self.error.dragged.connect(partial(self._go_to, "error"))
        self.share.dragged.connect(partial(self._go_to, "share"))
        self.heat.dragged.connect(self._go_to_cell)
        self.flow.clicked.connect(self._inspect)
        self.target = LevelLine(self.error, 0.05, lambda share: f"Target {100 * share:.3g}%: drag to tune")
        self.setLayout(column(board))
        self.setMinimumHeight(280)

    def show_side_plot(self, name: str) -> None:
        self._side_plot = name
        self.redraw()

    def present(self, on: bool) -> None:
        """The error plot alone, unless the tour speaks of the flow."""
        self._presenting, self.error.has_header = on, not on
        self.redraw()
        self.error.arrange()

    def redraw(self) -> None:
        if self.isVisible():
            self.draw(self.controller.snapshot)

    def forget(self) -> None:
        super().forget()
        self.error.forget_choices()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.redraw()

    def draw(self, snapshot: Snapshot) -> None:
        surface, settings, outcome = snapshot.surface, snapshot.settings, snapshot.outcome
        step, side = self.controller.session.tour_step, self._side(snapshot)
        with_flow = step.points_at == "flow_plot" if step else not self._presenting
        self._arrange(side, len(settings.stages) * with_flow)
        self.error.draw(self._error_figure(snapshot))
        if side == "share":
            self.share.draw(share_plot(surface, settings, outcome, present_only=True))
        if side == "heat":
            self.heat.draw(heat_map(surface, settings))
        if with_flow:
            self.flow.draw(flow_plot(outcome))
        self.target.set_shown(step is None and not surface.balanced)
        self.unpin.setVisible(bool(snapshot.pinned))

    def _side(self, snapshot: Snapshot) -> str:
        """The second plot's name, if one has anything to show."""
        stages = snapshot.settings.stages
        if self._presenting or self.controller.session.tour_step or len(stages) == 1:
            return ""
        return self._side_plot if snapshot.surface.study.share_scorer in stages else "heat"

    def _error_figure(self, snapshot: Snapshot) -> Figure:
        surface, settings, step = snapshot.surface, snapshot.settings, self.controller.session.tour_step
        if step:
            figure = error_plot(surface, settings, snapshot.outcome, None, step.before)
            figure = without_hidden(focused(figure, surface, settings, step.curves))
        else:
            figure = error_plot(surface, settings, snapshot.outcome, snapshot.uncertainty, snapshot.pinned)
            figure = focused(figure, surface, settings, methods_that_matter(surface, settings), self.target.value)
        return on_log_scale(figure, snapshot.outcome.n_test) if self.log.isChecked() else figure

    def _arrange(self, side: str, flow_stages: int) -> None:
        line = self.fontMetrics().height()
        flow_height = line * (_LINES_A_HEADER + _LINES_A_STAGE * flow_stages)
        lower_height = max(flow_height, 0.4 * self.height()) if side else flow_height
        wide = self.width() >= _WIDE_LETTERS * self.fontMetrics().horizontalAdvance("n")
        if not flow_stages:
            self.board.place({"error": Cell(0, 0)})
        elif side and wide and self.height() - flow_height >= _LEAST_SIDE_LINES * line:
            cells = {"error": Cell(0, 0, rows=2), side: Cell(0, 1), "flow": Cell(1, 1)}
            self.board.place(cells, columns=(13, 7), heights={1: max(flow_height, 0.3 * self.height())})
        elif self.height() - lower_height < _LEAST_ERROR_LINES * line:
            self.board.place({"error": Cell(0, 0), "flow": Cell(0, 1)}, columns=(3, 2) if wide else (11, 10))
        elif side:
            cells = {"error": Cell(0, 0, columns=2), side: Cell(1, 0), "flow": Cell(1, 1)}
            self.board.place(cells, heights={1: lower_height})
        else:
            self.board.place({"error": Cell(0, 0), "flow": Cell(1, 0)}, heights={1: flow_height})

    def _pin(self) -> None:
        snapshot = self.controller.snapshot
        self.controller.session.pin([pinned_curve(snapshot.surface, snapshot.settings)], snapshot.surface.balanced)
        self.controller.refresh()

    def _unpin(self) -> None:
        self.controller.session.pins.clear()
        self.controller.refresh()

    def _go_to(self, measure: Measure, coverage: float, value: float, gesture: object) -> None:
        session = self.controller.session
        self.controller.adjust(gesture, rho=session.surface.nearest(session.settings, coverage, measure, value).rho)

    def _go_to_cell(self, x: float, y: float, gesture: object) -> None:
        session = self.controller.session
        places = zip(("rho1", "rho2"), session.settings.stages, (x, y), strict=False)
        changes = {field: session.surface.rho_at(scorer, position) for field, scorer, position in places}
        self.controller.adjust(gesture, **changes)

    def _inspect(self, x: float, y: float) -> None:
        part = flow_part_at(self.controller.snapshot.outcome, x, y)
        if part and part.word != "punted" and not self._presenting:
            selection = Selection(result=part.word, scorer="" if part.word == "unanswered" else part.scorer)
            self.controller.view_wanted.emit("Inspect")
            self.controller.select(**asdict(selection))
