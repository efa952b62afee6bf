"""The line over every view: what the view is for, and which study is open."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QWidget

from punt_gui.gui.controller import Controller
from punt_gui.gui.widgets.buttons import ComboBox, icon_button
from punt_gui.gui.widgets.layout import row
from punt_gui.gui.widgets.text import as_tip, plain_label
from punt_gui.plotting.table import shortened
from punt_gui.study.store.bundled import bundled_studies

_LONGEST_NAME = 28


class Header(QWidget):
    def __init__(self, controller: Controller, open_study: Callable[[Path], None]) -> None:
        super().__init__()
        self._controller = controller
        self.purpose, self.study = plain_label(wrap=True, role="title"), ComboBox("Study", {})
        self.study.picked.connect(lambda path: None if path == controller.session.path else open_study(path))
        about = icon_button("info", lambda: controller.action_wanted.emit("About this study"), "About this study")
        self.setLayout(row(self.purpose, plain_label("Study", role="caption"), self.study, about, stretch=0))
        controller.opened.connect(self._display)
        controller.moved.connect(self._display)
        controller.loader.busy_changed.connect(lambda busy: None if busy else self._display())
        self._display()

    def _display(self) -> None:
        session, study = self._controller.session, self._controller.session.study
        studies: dict[Path | None, str] = {path: name for name, path in bundled_studies().items()}
        self.study.offer(studies | {session.path: shortened(session.name, _LONGEST_NAME)})
        self.study.display(session.path)
        size = f"{len(study.labels):,} domains in {len(study.classes):,} classes"
        self.study.setToolTip(as_tip(f"{study.title or session.name}\n{size}"))
