"""Presentation mode: the error plot on the whole screen in large type, driven by a clicker's keys."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from punt_gui.gui.controller import Controller
from punt_gui.gui.teaching.tour import TourBar
from punt_gui.session.tour import can_tour

MAGNIFICATION = 1.4
_RHO_STEP = 0.05  # Of a slider's length.


class Presentation(QObject):
    """Left, Right and the page keys step through the tour. Up and Down step the last stage's ρ. Esc leaves."""

    turned = Signal(bool)

    def __init__(self, window: QWidget, controller: Controller, tour: TourBar, frame: Sequence[QWidget]) -> None:
        """`frame` is what gives way to the plot."""
        super().__init__(window)
        self._window, self._controller, self._tour, self._frame = window, controller, tour, frame
        self.on, self._state = False, window.windowState()
        keys: dict[Qt.Key, Callable[[], None]] = {
            Qt.Key.Key_Right: partial(self._step, 1),
            Qt.Key.Key_PageDown: partial(self._step, 1),
            Qt.Key.Key_Left: partial(self._step, -1),
            Qt.Key.Key_PageUp: partial(self._step, -1),
            Qt.Key.Key_Up: partial(self._step_rho, 1),
            Qt.Key.Key_Down: partial(self._step_rho, -1),
            Qt.Key.Key_Escape: partial(self.turn, False),
        }
        self._shortcuts = [QShortcut(QKeySequence(key), window, action) for key, action in keys.items()]
        for shortcut in self._shortcuts:
            shortcut.setEnabled(False)

    def turn(self, on: bool) -> None:
        if on == self.on:
            return
        self.on = on
        if on:
            self._state = self._window.windowState()
        for part in self._frame:
            part.setHidden(on)
        for shortcut in self._shortcuts:
            shortcut.setEnabled(on)
        self.turned.emit(on)
        self._window.setWindowState(Qt.WindowState.WindowFullScreen if on else self._state)

    def _step(self, by: int) -> None:
        if self._tour.isVisible():
            self._tour.step(by)
        elif not can_tour(self._controller.session.study):
            self._step_rho(by)
        elif by > 0:
            self._tour.start()

    def _step_rho(self, by: int) -> None:
        session = self._controller.session
        surface, settings = session.surface, session.chosen_settings
        place, scorer = len(settings.stages) - 1, settings.stages[-1]
        position = surface.position_of(scorer, settings.rho[place]) + by * _RHO_STEP
        self._controller.adjust(rho=settings.with_rho(place, surface.rho_at(scorer, position)).rho)
