"""The window's long jobs, each of which runs in a process of its own: see `compute/job_process.py`.

Each imports what it needs when it runs, so that the window's process never loads it.
"""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from punt_gui.core.progress import Note, Progress
from punt_gui.plotting.figure import Figure
from punt_gui.study.curation import Curation
from punt_gui.study.policy import Policy
from punt_gui.study.store.policy_file import load_policy
from punt_gui.study.store.study_file import save_study
from punt_gui.study.study import Study

if TYPE_CHECKING:
    from punt_gui.experiments.lra.auc import Roc
    from punt_gui.formats.options import Question
    from punt_gui.importing.importer import Imported, Plan


def build_job(output: Path, scheduler: str, options: Mapping[str, Any], progress: Progress, note: Note) -> Path:
    from punt_gui.compute.runner import Runner
    from punt_gui.models.build import build_file

    with Runner(scheduler=scheduler, progress=progress, note=note) as runner:
        build_file(output, runner=runner, note=note, **options)
    return output


def import_job(plan: "Plan", progress: Progress) -> tuple["Imported | Question"]:
    """In a tuple, since a worker takes a bare exception for a failure."""
    from punt_gui.formats.options import Question
    from punt_gui.models.make_study import run_import

    try:
        return (run_import(plan, progress),)
    except Question as question:
        return (question,)


def release_job(study: Study, output: Path, options: Mapping[str, Any], progress: Progress, note: Note) -> None:
    from punt_gui.experiments.release.new_study import release_study

    save_study(release_study(study, progress=progress, note=note, **options), output, progress)


def roc_job(options: Mapping[str, Any], progress: Progress, note: Note) -> "Roc":
    from punt_gui.experiments.lra.from_files import roc

    return roc(progress=progress, note=note, **options)


def policy_from_file(path: Path, progress: Progress) -> Policy:
    return load_policy(path)


def report_job(
    study: Study, path: Path, policy: Callable[[Progress], Policy], curation: Curation, name: str, progress: Progress
) -> None:
    from punt_gui.experiments.report import write_report

    write_report(study, path, policy(progress), curation, name, progress=progress)


def picture_job(figure: Figure, path: Path, progress: Progress) -> None:
    from punt_gui.plotting.drawing import save_figure

    progress("Drawing the plot", None)
    save_figure(figure, path)
