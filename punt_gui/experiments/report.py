"""One self-contained web page about a policy on a study."""

import base64
import shlex
from pathlib import Path

import jinja2
import numpy as np

from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Progress, silent
from punt_gui.core.resampling import FamilyBootstrap
from punt_gui.core.version import __version__
from punt_gui.experiments.registry import EXPERIMENTS
from punt_gui.experiments.result import Result
from punt_gui.exploring.flow import flow_plot
from punt_gui.exploring.heat_map import heat_map
from punt_gui.exploring.opening import opening_settings
from punt_gui.exploring.plots import error_plot, share_plot
from punt_gui.exploring.summary import command_line, describe_settings, details, headline, study_facts
from punt_gui.exploring.surface import RiskCoverageSurface
from punt_gui.exploring.uncertainty import families_under_test, uncertainty
from punt_gui.inspection.confusions import Confusions, kinds_of_mistake
from punt_gui.inspection.selection import Inspection, Selection
from punt_gui.plotting.drawing import picture, save_figure
from punt_gui.plotting.figure import Figure
from punt_gui.plotting.table import Table, percent, shown
from punt_gui.predicting.on_test_rows import predict_test_rows
from punt_gui.predicting.predictions import Predictions
from punt_gui.study.class_tree import ClassTree
from punt_gui.study.curation import Curation
from punt_gui.study.json_value import naming_file
from punt_gui.study.methods import PAPER_DIRECTIONS, direction_of
from punt_gui.study.outcome import Truth
from punt_gui.study.policy import Policy, cutoffs_only
from punt_gui.study.scorer_names import SVM, scorer_tag
from punt_gui.study.store.bundled import RESOURCES
from punt_gui.study.store.file_kinds import FileKind
from punt_gui.study.store.guard import check_figure_folder, check_output
from punt_gui.study.store.output import make_folder, write_text
from punt_gui.study.study import Study
from punt_gui.tuning.intervals import Estimate
from punt_gui.tuning.search import NOT_SEARCHED
from punt_gui.tuning.tuned_figures import TunedFigures

_WORST = 25


def check_report_outputs(path: str | Path, figures: str | Path | None, *inputs: object) -> None:
    check_output(path, FileKind.REPORT, *inputs)
    check_figure_folder(figures, [f"{section}-[0-9]*" for section in ("plots", *EXPERIMENTS)], path)


def write_report(
    study: Study,
    path: str | Path,
    policy: Policy | None = None,
    curation: Curation | None = None,
    study_name: str = "STUDY.punt",
    policy_path: str | Path | None = None,
    figures: str | Path | None = None,
    progress: Progress = silent,
) -> None:
    """Write one self-contained web page about a policy on a study, as `punt report` does.

    Parameters
    ----------
    study : Study
    path : path
    policy : Policy, optional
        By default, that of the setting that the window opens on.
    curation : Curation, optional
        A curator's corrections, flags and notes.
    study_name, policy_path : str, optional
        They go in the command that reproduces the page.
    figures : path, optional
        A folder in which each plot is also saved, as SVG, PDF and TSV.
    progress : callable, optional
        Is given each step's name and its share done.
    """
    check_report_outputs(path, figures, policy_path)
    curation = curation or Curation()
    study = study.corrected(curation.corrections)
    policy = policy or cutoffs_only(study, opening_settings(study, progress))
    with naming_file(policy_path or "the policy", "policy"):
        tuned = TunedFigures.of(policy)
    settings, truth = policy.settings, Truth.of(study, curation.corrections)
    predictions = predict_test_rows(study, policy, progress)
    surface = RiskCoverageSurface(study, settings, truth, progress=progress)
    view = Inspection(surface, outcome := predictions.outcome(truth, study), curation)
    spread = uncertainty(surface, progress)
    plots = [
        error_plot(surface, settings, outcome, spread),
        heat_map(surface, settings),
        share_plot(surface, settings, outcome),
        flow_plot(outcome),
    ]
    mistakes = [
        _worst(view, predictions),
        kinds_of_mistake(view, Selection()),
        Confusions.of(view, Selection(), "class").commonest_table(view.outcome.truth.tree, 10),
    ]
    sections = {
        "figures": ("Figures", "", Result(tables=[*([tuned.table()] if tuned else []), _figures(view)])),
        "plots": ("Plots", "", Result(plots)),
        "mistakes": ("Mistakes", "", Result(tables=[*mistakes, *_remarks(curation, study.tree)])),
    }
    for name, entry in EXPERIMENTS.items():
        experiment = entry.worded_for(study)
        if experiment.applies(study) and not experiment.simulated:
            try:
                sections[name] = experiment.title, experiment.about, experiment.run(surface, settings, progress)
            except PuntError as error:
                sections[name] = experiment.title, f"Not possible on this study: {error}.", Result()
    ending = ("-o", Path(path).name) if curation.corrections else ("--original-labels", "-o", Path(path).name)
    if policy_path:
        command = shlex.join(["punt", "report", study_name, "--policy", str(policy_path), *ending])
    elif tuned:
        command = command_line("report", study_name, settings, *tuned.goal.flags(), *ending, fields=NOT_SEARCHED)
    else:
        command = command_line("report", study_name, settings, *ending)

    def embedded(figure: Figure) -> str:
        progress(f"Drawing “{figure.title}”", None)
        return f"data:image/svg+xml;base64,{base64.b64encode(picture(figure, 'svg')).decode()}"

    template = jinja2.Environment(autoescape=True).from_string((RESOURCES / "report.html").read_text("utf-8"))
    words = {
        "target": f"Target: {tuned.goal}" if tuned else "This setting was not tuned for a target",
        "headline": tuned.headline() if tuned else headline(outcome),
        "details": tuned.details() if tuned else details(outcome, settings),
        "unit": study.labels.unit,
        "setting": describe_settings(settings),
    }
    write_text(
        path,
        template.render(
            words,
            facts=study_facts(study),
            sections=sections,
            command=command,
            version=__version__,
            embedded=embedded,
            shown=shown,
        ),
    )
    if figures:
        _save_all({name: result for name, (_, _, result) in sections.items()}, Path(figures), progress)


def _save_all(results: dict[str, Result], folder: Path, progress: Progress) -> None:
    make_folder(folder)
    for name, result in results.items():
        for number, figure in enumerate(result.figures, 1):
            progress(f"Saving “{figure.title}”", None)
            for kind in ("svg", "pdf", "tsv"):
                save_figure(figure, folder / f"{name}-{number}.{kind}")


def _figures(view: Inspection) -> Table:
    outcome, decisions = view.outcome, view.outcome.decisions
    draws = FamilyBootstrap(families_under_test(view.surface.study))
    credited = [SVM] if direction_of(outcome.stages) in PAPER_DIRECTIONS and view.surface.study.svm else outcome.stages
    rows = [
        ("Coverage", str(Estimate.of(draws, decisions.answered))),
        ("Error", str(Estimate.of(draws, decisions.wrong, decisions.answered))),
        *(
            (f"{scorer_tag(name)} share", str(Estimate.of(draws, outcome.rows_answered_by(name), decisions.answered)))
            for name in credited
        ),
        ("Balanced error", percent(outcome.balanced_error)),
    ]
    if (fold_only := outcome.fold_only >= 0).any():
        answered, wrong = decisions.answered | fold_only, decisions.wrong | outcome.wrong_fold
        rows.append(("Coverage with folds", str(Estimate.of(draws, answered))))
        rows.append(("Error with folds", str(Estimate.of(draws, wrong, answered))))
    return Table(
        "On all test rows, which flatter a setting that was chosen on them", ("measure", "value (95% interval)"), rows
    )


def _worst(view: Inspection, predictions: Predictions) -> Table:
    """Mistakes of the first stage come first, and among them those that pass at the lowest ρ."""
    decisions, truth = view.outcome.decisions, view.outcome.truth
    wrong = np.flatnonzero(decisions.wrong)
    tests = [view.surface.scorers[scorer].test for scorer in view.outcome.stages]
    critical, confidence = (
        np.choose(decisions.stage[wrong], [getattr(t, name)[wrong] for t in tests])
        for name in ("critical", "confidence")
    )
    worst = wrong[np.lexsort((truth.id_ranks[wrong], -confidence, critical, decisions.stage[wrong]))[:_WORST]]
    some = predictions.take(worst)
    rows = [
        (row.id, truth.tree.label(name), truth.tree.label(row.predicted), row.reason)
        for row, name in zip(some.rows(), truth.names[truth.classes[worst]], strict=True)
    ]
    return Table("The most confident mistakes", ("domain", "class", "answer", "why"), rows)


def _remarks(curation: Curation, tree: ClassTree) -> list[Table]:
    rows = [
        (
            name,
            "yes" * (name in curation.flags),
            tree.label(curation.corrections.get(name, "")),
            curation.notes.get(name, ""),
        )
        for name in sorted(curation.marked)
    ]
    return [Table("The curator's remarks", ("domain", "flagged", "corrected to", "note"), rows)] if rows else []
