"""Sweeps a slider from end to end, and can save the sweep as an animation."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from punt_gui.gui.controller import Controller
from punt_gui.gui.teaching.animation import FRAME_MS, frame_of, write_gif
from punt_gui.gui.views.shared_controls import SettingSlider
from punt_gui.gui.widgets.buttons import ComboBox, push_button
from punt_gui.gui.widgets.files import ask_to_save
from punt_gui.gui.widgets.layout import row
from punt_gui.study.store.file_kinds import FileKind

FRAMES = 50


class Player(QWidget):
    """A sweep only borrows its slider: the chosen setting is what is saved meanwhile, and comes back at the end."""

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._sliders: dict[str, SettingSlider] = {}
        self._at, self._frames = 0, list[QImage]()
        self._path: Path | None = None
        self._chosen = controller.session.chosen_settings
        self.play, self.which = push_button("Play", self._toggle), ComboBox("The slider to sweep", {})
        self.save = push_button(
            "Save as GIF…", lambda: ask_to_save(self, "Save the sweep", "Animation (*.gif)", "sweep", self.start)
        )
        self.setLayout(row(self.play, self.which, self.save))
        self._timer = QTimer(self, interval=FRAME_MS)
        self._timer.timeout.connect(self._advance)
        controller.opened.connect(self.stop)
        controller.view_wanted.connect(self.stop)
        controller.edited.connect(self._give_way)

    def offer(self, sliders: Sequence[SettingSlider]) -> None:
        self._sliders = {slider.symbol: slider for slider in sliders}
        self.which.offer({symbol: symbol for symbol in self._sliders})

    def _give_way(self) -> None:
        """The sweep ends when the user takes the controls."""
        if self._timer.isActive() and self._controller.session.chosen_settings != self._chosen:
            self.stop()

    def _toggle(self) -> None:
        (self.stop if self._timer.isActive() else self.start)()

    def start(self, path: Path | None = None) -> None:
        if path and not self._controller.may_write(path, FileKind.GIF):
            return
        self._at, self._frames, self._path = 0, [], path
        self._chosen = self._controller.session.chosen_settings
        self.play.setText("Stop")
        self._timer.start()

    def stop(self) -> None:
        self._timer.stop()
        self._frames = []
        self.play.setText("Play")
        if self._controller.session.swept:
            self._controller.session.swept = {}
            self._controller.refresh()

    def _advance(self) -> None:
        if self._controller.engine.busy:
            return
        if self._path and self._at:
            self._frames.append(frame_of(self.window()))
        if self._at > FRAMES:
            if path := self._path:
                frames = self._frames
                self._controller.write(path, lambda progress: write_gif(frames, path, progress))
            self.stop()
            return
        slider = self._sliders[self.which.value]
        self._controller.session.swept = slider.changes(slider.value_at(self._at / FRAMES))
        self._controller.refresh()
        self._at += 1
