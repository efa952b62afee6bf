"""The guided tour: a bar with each step's text, and a frame around what the step changed."""

from PySide6.QtCore import QPoint, QRect, Qt, QTimer
from PySide6.QtWidgets import QFrame, QWidget

from punt_gui.gui.controller import Controller
from punt_gui.gui.widgets.buttons import push_button
from punt_gui.gui.widgets.layout import column, row
from punt_gui.gui.widgets.text import plain_label
from punt_gui.session.tour import Step, plan_tour


class TourBar(QFrame):
    """The tour's settings are a detour: the user's own come back at its end, and are the ones that are saved."""

    def __init__(self, controller: Controller, window: QWidget) -> None:
        super().__init__()
        self._window, self._controller = window, controller
        self._steps: list[Step] = []
        self._at = 0
        self.title, self.text = plain_label(bold=True), plain_label(wrap=True)
        self.back, self.next = (
            push_button("Back", lambda: self._go(self._at - 1)),
            push_button("Next", lambda: self._go(self._at + 1)),
        )
        self.end = push_button("End tour", self.stop)
        layout = row(column(self.title, self.text, gap=0), self.back, self.next, self.end, stretch=0)
        layout.setContentsMargins(8, 4, 8, 4)
        self.setLayout(layout)
        self.setFrameShape(QFrame.Shape.StyledPanel)
        self.pointer = QFrame(window)
        self.pointer.setProperty("role", "pointer")
        self.pointer.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._following = QTimer(self, interval=100)  # The target moves whenever the window is laid out anew.
        self._following.timeout.connect(self._point)
        self._controller.opened.connect(self._put_away)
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

    def _go(self, at: int) -> None:
        self._at, step = at, self._steps[at]
        self.title.setText(f"{at + 1} of {len(self._steps)}: {step.title}")
        self.text.setText(step.text)
        self.back.setEnabled(at > 0)
        self.next.setEnabled(at < len(self._steps) - 1)
        self._controller.session.balanced = False
        self._controller.adjust(**vars(step.settings))
        self._point()

    def _point(self) -> None:
        target = self._window.findChild(QWidget, self._steps[self._at].points_at)
        self.pointer.setVisible(bool(target and target.isVisible()))
        if target:
            self.pointer.setGeometry(QRect(target.mapTo(self._window, QPoint()), target.size()).adjusted(-4, -4, 4, 4))
            self.pointer.raise_()

    def stop(self) -> None:
        self._put_away()
        self._controller.session.end_detour()
        self._controller.refresh()

    def _put_away(self) -> None:
        self._following.stop()
        self.pointer.hide()
        self.hide()
