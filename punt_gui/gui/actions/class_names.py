"""File ▸ Add class names: the open study is saved with the names, and opened again."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from punt_gui.core.progress import Progress
from punt_gui.gui.controller import Controller
from punt_gui.gui.widgets.files import STUDIES, ask_to_open, ask_to_save
from punt_gui.session.session import Session
from punt_gui.study.store.bundled import is_bundled

OpenSession = Callable[[Callable[[Progress], Session]], object]


def add_class_names(parent: QWidget, controller: Controller, open_session: OpenSession) -> None:
    use = partial(use_class_names, parent, controller, open_session)
    if _file_or_refusal(controller):
        ask_to_open(parent, "Class names: SCOPe's dir.des, CATH's names, ECOD's list or a table", "", use)


def use_class_names(parent: QWidget, controller: Controller, open_session: OpenSession, names: Path) -> None:
    """A study that cannot be changed, such as a bundled one, is saved as a copy."""
    if not (study_path := _file_or_refusal(controller)):
        return

    def save(output: Path) -> None:
        open_session(partial(_named_session, study_path, names, output))

    if is_bundled(study_path) or not os.access(study_path, os.W_OK):
        ask_to_save(parent, "Save a copy with the names", STUDIES, study_path.name, save)
    else:
        save(study_path)


def _file_or_refusal(controller: Controller) -> Path | None:
    if controller.session.path is None:
        controller.refused.emit("Class names are kept in a study's file, and this study has none. Save it first.")
    return controller.session.path


def _named_session(study: Path, names: Path, output: Path, progress: Progress) -> Session:
    from punt_gui.importing.class_names import name_study_file  # The readers are slow to import.

    name_study_file(study, names, output, progress)
    return Session.open(output, progress)
