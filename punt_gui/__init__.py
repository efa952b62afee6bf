"""Punt: the trade-off between coverage and accuracy in protein classification.

Each name is imported on first use, so that no program pays for the libraries behind the others.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "__version__": "core.version",
    "PuntError": "core.errors",
    "Labels": "study.labels",
    "Study": "study.study",
    "Settings": "study.settings",
    "Override": "study.settings",
    "evaluate": "study.outcome",
    "load_study": "study.store.bundled",
    "save_study": "study.store.study_file",
    "Goal": "tuning.goal",
    "tune": "tuning.search",
    "make_policy": "tuning.calibrating",
    "save_policy": "study.store.policy_file",
    "load_policy": "study.store.policy_file",
    "export_cutoffs": "study.store.policy_file",
    "evaluate_policy": "predicting.predictions",
    "compare_policies": "predicting.predictions",
    "apply_policy": "predicting.apply",
    "write_report": "experiments.report",
    "experiment": "experiments.registry",
    "roc": "experiments.lra.from_files",
    "release_study": "experiments.release.new_study",
    "release_results": "experiments.release.results",
    "save_figure": "plotting.drawing",
    "PuntingClassifier": "predicting.estimator",
    "show": "gui.launch",
    "read_scores": "importing.scores",
    "read_structures": "formats.structures.reader",
    "make_study": "importing.importer",
    "name_classes": "importing.class_names",
    "ClassTree": "study.class_tree",
    "ScoreArray": "formats.scores.matrix",
    "Runner": "compute.runner",
    "build_study": "models.build",
    "fuse": "models.fusion.fused_study",
    "score_all": "predicting.all_against_all",
    "score_new": "models.new_domains",
    "align": "scorers.sequence.alignment",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(_HOMES)
