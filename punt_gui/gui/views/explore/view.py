"""The Explore view: the controls, the present figures and the plots."""

from functools import partial

from PySide6.QtWidgets import QWidget

from punt_gui.gui.controller import Controller
from punt_gui.gui.teaching.sandbox import Sandbox
from punt_gui.gui.views.explore.headline import HeadlinePanel
from punt_gui.gui.views.explore.plots import PlotsPanel
from punt_gui.gui.views.explore.sidebar import Sidebar
from punt_gui.gui.views.explore.slider_strip import SliderStrip
from punt_gui.gui.widgets.buttons import push_button
from punt_gui.gui.widgets.empty_state import EmptyState
from punt_gui.gui.widgets.layout import card, column, row

_NO_TEST_ROWS = (
    "Error and coverage are measured on test domains. Import the scores again with a split that has some, or use "
    "the setting on the left to classify new domains."
)


class ExploreView(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self.sidebar, self.headline, self.plots = Sidebar(controller), HeadlinePanel(controller), PlotsPanel(controller)
        self.sandbox = Sandbox(controller, self)
        self.strip: SliderStrip | None = None
        importing = push_button("Import scores…", partial(controller.action_wanted.emit, "Import scores"), primary=True)
        self._empty = card(EmptyState("chart-line-up", "Nothing to measure on", _NO_TEST_ROWS, importing))
        self._stage = column(card(self.headline), self.sandbox, self.plots, self._empty, stretch=2)
        self._stage.setStretch(3, 1)
        self.setLayout(row(self.sidebar, self._stage, stretch=1))
        target, line = self.sidebar.target, self.plots.target
        line.display(target.value)
        target.changed.connect(line.display)
        line.moved.connect(target.set_value)
        line.dropped.connect(lambda: target.tune())
        self.sidebar.side_plot.picked.connect(self.plots.show_side_plot)
        controller.opened.connect(self._follow_study)
        self._follow_study()

    def _follow_study(self) -> None:
        measurable = len(self._controller.session.study.labels.test_rows) > 0
        self.plots.setVisible(measurable)
        self._empty.setVisible(not measurable)

    def present(self, on: bool) -> None:
        """The sliders make one line under the plot, which then has the whole width."""
        if self.strip is None:
            self.strip = SliderStrip(self._controller)
            self._stage.addWidget(self.strip)
        self.strip.setVisible(on)
        self.sidebar.setHidden(on)
        self.headline.details.setHidden(on)
        self.plots.present(on)
