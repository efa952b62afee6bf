"""Punt: the trade-off between coverage and accuracy in protein classification.

Each name is imported on first use, so that no program pays for the libraries behind the others.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from punt_gui.core.version import __version__ as __version__

# Each public name's module, under the headings of the API reference.
_HOMES_BY_TOPIC = {
    "Annotating": {
        "annotate": "predicting.annotating.annotate",
        "make_pack": "predicting.annotating.packing",
        "add_to_pack": "predicting.annotating.packing",
        "save_pack": "study.store.pack_file",
        "load_pack": "study.store.pack_file",
        "Annotations": "predicting.annotating.annotations",
        "AnnotatedProtein": "predicting.annotating.domains",
        "FoundDomain": "predicting.annotating.domains",
        "Pack": "study.pack",
    },
    "Studies": {
        "load_study": "study.store.bundled",
        "save_study": "study.store.study_file",
        "make_study": "models.make_study",
        "build_study": "models.build",
        "fuse": "models.fusion.fused_study",
        "name_classes": "importing.class_names",
        "fetch": "importing.fetching.fetch",
        "FetchedRelease": "importing.fetching.fetch",
        "Study": "study.study",
        "Labels": "study.labels",
        "ClassTree": "study.class_tree",
        "LabelOptions": "formats.options",
        "ScoreOptions": "formats.options",
        "ScoreArray": "formats.scores.matrix",
        "Runner": "compute.runner",
    },
    "Settings and tuning": {
        "evaluate": "study.outcome",
        "tune": "tuning.search",
        "Settings": "study.settings",
        "Override": "study.settings",
        "Outcome": "study.outcome",
        "Goal": "tuning.goal",
        "Tuning": "tuning.result",
    },
    "Policies": {
        "make_policy": "tuning.calibrating",
        "save_policy": "study.store.policy_file",
        "load_policy": "study.store.policy_file",
        "export_cutoffs": "study.store.policy_file",
        "evaluate_policy": "predicting.on_test_rows",
        "compare_policies": "predicting.on_test_rows",
        "apply_policy": "predicting.apply",
        "Policy": "study.policy",
        "Predictions": "predicting.predictions",
    },
    "Reports and experiments": {
        "write_report": "experiments.report",
        "experiment": "experiments.registry",
        "roc": "experiments.lra.from_files",
        "release_study": "experiments.release.new_study",
        "release_results": "experiments.release.results",
        "save_figure": "plotting.drawing",
    },
    "Scores, sequences and structures": {
        "read_scores": "importing.scores",
        "read_structures": "formats.structures.reader",
        "score_all": "predicting.all_against_all",
        "score_new": "models.new_domains",
        "align": "scorers.sequence.alignment",
    },
    "The window, scikit-learn and errors": {
        "show": "gui.launch",
        "PuntingClassifier": "predicting.estimator",
        "PuntError": "core.errors",
    },
}
_HOMES = {name: home for homes in _HOMES_BY_TOPIC.values() for name, home in homes.items()}

if TYPE_CHECKING:
    from punt_gui.compute.runner import Runner as Runner
    from punt_gui.core.errors import PuntError as PuntError
    from punt_gui.experiments.lra.from_files import roc as roc
    from punt_gui.experiments.registry import experiment as experiment
    from punt_gui.experiments.release.new_study import release_study as release_study
    from punt_gui.experiments.release.results import release_results as release_results
    from punt_gui.experiments.report import write_report as write_report
    from punt_gui.formats.options import LabelOptions as LabelOptions
    from punt_gui.formats.options import ScoreOptions as ScoreOptions
    from punt_gui.formats.scores.matrix import ScoreArray as ScoreArray
    from punt_gui.formats.structures.reader import read_structures as read_structures
    from punt_gui.gui.launch import show as show
    from punt_gui.importing.class_names import name_classes as name_classes
    from punt_gui.importing.fetching.fetch import FetchedRelease as FetchedRelease
    from punt_gui.importing.fetching.fetch import fetch as fetch
    from punt_gui.importing.scores import read_scores as read_scores
    from punt_gui.models.build import build_study as build_study
    from punt_gui.models.fusion.fused_study import fuse as fuse
    from punt_gui.models.make_study import make_study as make_study
    from punt_gui.models.new_domains import score_new as score_new
    from punt_gui.plotting.drawing import save_figure as save_figure
    from punt_gui.predicting.all_against_all import score_all as score_all
    from punt_gui.predicting.annotating.annotate import annotate as annotate
    from punt_gui.predicting.annotating.annotations import Annotations as Annotations
    from punt_gui.predicting.annotating.domains import AnnotatedProtein as AnnotatedProtein
    from punt_gui.predicting.annotating.domains import FoundDomain as FoundDomain
    from punt_gui.predicting.annotating.packing import add_to_pack as add_to_pack
    from punt_gui.predicting.annotating.packing import make_pack as make_pack
    from punt_gui.predicting.apply import apply_policy as apply_policy
    from punt_gui.predicting.estimator import PuntingClassifier as PuntingClassifier
    from punt_gui.predicting.on_test_rows import compare_policies as compare_policies
    from punt_gui.predicting.on_test_rows import evaluate_policy as evaluate_policy
    from punt_gui.predicting.predictions import Predictions as Predictions
    from punt_gui.scorers.sequence.alignment import align as align
    from punt_gui.study.class_tree import ClassTree as ClassTree
    from punt_gui.study.labels import Labels as Labels
    from punt_gui.study.outcome import Outcome as Outcome
    from punt_gui.study.outcome import evaluate as evaluate
    from punt_gui.study.pack import Pack as Pack
    from punt_gui.study.policy import Policy as Policy
    from punt_gui.study.settings import Override as Override
    from punt_gui.study.settings import Settings as Settings
    from punt_gui.study.store.bundled import load_study as load_study
    from punt_gui.study.store.pack_file import load_pack as load_pack
    from punt_gui.study.store.pack_file import save_pack as save_pack
    from punt_gui.study.store.policy_file import export_cutoffs as export_cutoffs
    from punt_gui.study.store.policy_file import load_policy as load_policy
    from punt_gui.study.store.policy_file import save_policy as save_policy
    from punt_gui.study.store.study_file import save_study as save_study
    from punt_gui.study.study import Study as Study
    from punt_gui.tuning.calibrating import make_policy as make_policy
    from punt_gui.tuning.goal import Goal as Goal
    from punt_gui.tuning.result import Tuning as Tuning
    from punt_gui.tuning.search import tune as tune
else:
    __all__ = ["__version__", *_HOMES]

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return sorted(__all__)
