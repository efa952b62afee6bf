"""The guided tour: a bar with each step's text, and a frame around what the step changed."""

from functools import partial

from PySide6.QtCore import QPoint, QRect, Qt, QTimer
from PySide6.QtWidgets import QFrame, QWidget

from punt_gui.gui.controller import Controller
from punt_gui.gui.plots.board import PlotBoard
from punt_gui.gui.theme import GAP, PAD, TIGHT, WIDE
from punt_gui.gui.widgets.buttons import icon_button, push_button
from punt_gui.gui.widgets.layout import column, row
from punt_gui.gui.widgets.text import Hint, plain_label
from punt_gui.session.tour import Step, plan_tour


class TourBar(QFrame):
    """The tour's settings are a detour: the user's own come back at its end, and are the ones that are saved."""

    def __init__(self, controller: Controller, window: QWidget) -> None:
        super().__init__()
        self._window, self._controller = window, controller
        self._steps: list[Step] = []
        self._at = 0
        self.title, self.place = plain_label(wrap=True, role="title"), plain_label(role="caption")
        self.text = Hint(lines=2, faint=False)
        self.back = push_button("Back", partial(self.step, -1))
        self.next = push_button("Next", partial(self.step, 1), primary=True)
        self.end = icon_button("x", self.stop, "End the tour")
        buttons = row(self.place, self.back, self.next, self.end)
        layout = column(row(self.title, buttons, stretch=0, gap=WIDE), self.text, gap=TIGHT)
        layout.setContentsMargins(PAD, GAP, PAD, GAP)
        self.setLayout(layout)
        self.setProperty("role", "card")
        self.pointer = QFrame(window)
        self.pointer.setProperty("role", "pointer")
        self.pointer.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._following = QTimer(self, interval=100)  # The target moves whenever the window is laid out anew.
        self._following.timeout.connect(self._point)
        controller.opened.connect(self._put_away)
        self._put_away()

    def start(self) -> None:
        surface = self._controller.session.surface
        self._controller.fetch(lambda progress: plan_tour(surface.study, surface.truth, progress), self._begin)

    def _begin(self, steps: list[Step]) -> None:
        self._steps = steps
        self._controller.session.start_detour()
        self._controller.view_wanted.emit("Explore")
        self.show()
        self._following.start()
        self._go(0)
        self.next.setFocus()

    def step(self, by: int) -> None:
        """A step past the last ends the tour."""
        if self._at + by == len(self._steps):
            self.stop()
        elif self._at + by >= 0:
            self._go(self._at + by)

    def _go(self, at: int) -> None:
        self._at, step, session = at, self._steps[at], self._controller.session
        self.title.setText(step.title)
        self.place.setText(f"{at + 1} of {len(self._steps)}")
        self.text.setText(step.text)
        self.back.setEnabled(at > 0)
        self.next.setText("Next" if at < len(self._steps) - 1 else "Finish")
        session.balanced, session.tour_step = False, step
        self._controller.adjust(**vars(step.settings))
        self._point()

    def _point(self) -> None:
        area = self._area_of(self._steps[self._at].points_at)
        self.pointer.setVisible(area is not None)
        if area is not None and area != self.pointer.geometry():
            self.pointer.setGeometry(area)
            self.pointer.raise_()

    def _area_of(self, name: str) -> QRect | None:
        """In the window. A plot's object name is that of its header, and the frame goes around all of the plot."""
        for board in self._window.findChildren(PlotBoard):
            for plot in board.plots.values():
                if plot.header.objectName() == name and plot.header.isVisible():
                    return plot.area().translated(board.viewport().mapTo(self._window, QPoint()))
        target = self._window.findChild(QWidget, name)
        if target is None or not target.isVisible():
            return None
        return QRect(target.mapTo(self._window, QPoint()), target.size()).adjusted(-TIGHT, -TIGHT, TIGHT, TIGHT)

    def stop(self) -> None:
        self._put_away()
        self._controller.session.end_detour()
        self._controller.refresh()

    def _put_away(self) -> None:
        self._following.stop()
        self.pointer.hide()
        self.hide()
