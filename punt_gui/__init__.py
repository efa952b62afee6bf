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
    "load_study": "study.bundled",
    "save_study": "study.file",
    "Goal": "analysis.goal",
    "tune": "analysis.tuning",
    "make_policy": "analysis.calibrating",
    "save_policy": "study.policy_file",
    "load_policy": "study.policy_file",
    "export_cutoffs": "study.policy_file",
    "evaluate_policy": "analysis.predictions",
    "compare_policies": "analysis.predictions",
    "apply_policy": "analysis.apply",
    "write_report": "analysis.report",
    "experiment": "analysis.experiments",
    "roc": "analysis.roc_files",
    "release_study": "analysis.release",
    "release_results": "analysis.release_table",
    "save_figure": "analysis.drawing",
    "PuntingClassifier": "analysis.estimator",
    "show": "gui.launch",
    "read_scores": "formats.scores",
    "read_structures": "formats.structures",
    "make_study": "formats.importer",
    "ScoreArray": "formats.matrix",
    "Runner": "scorers.runner",
    "build_study": "scorers.build",
    "fuse": "scorers.fusion.fused_study",
    "score_all": "scorers.all_against_all",
    "score_new": "scorers.new_domains",
    "align": "scorers.sequence.alignment",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(_HOMES)
