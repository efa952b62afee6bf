"""A study from the user's own labels, scores and embeddings."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any
from warnings import warn

from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Progress, silent
from punt_gui.formats.embeddings import EmbeddingsLike, IdsLike
from punt_gui.formats.labels.reader import LabelsLike
from punt_gui.formats.options import LabelOptions, ScoreOptions
from punt_gui.formats.scores.registry import ScoresLike
from punt_gui.importing.importer import Imported, Plan, import_study
from punt_gui.study.costs import with_costs
from punt_gui.study.scorer_names import NN, SVM, named_inputs
from punt_gui.study.study import Study


def run_import(plan: Plan, progress: Progress = silent) -> Imported:
    if plan.embeddings is None:
        imported = import_study(plan, progress)
    else:
        from punt_gui.models.from_embeddings import import_embeddings

        imported = import_embeddings(plan, progress)
    return imported._replace(study=with_costs(imported.study, plan.costs))


def make_study(
    labels: LabelsLike,
    nn: ScoresLike | None = None,
    svm: ScoresLike | None = None,
    *,
    scorers: Mapping[str, ScoresLike] | None = None,
    embeddings: EmbeddingsLike | None = None,
    embedding_ids: IdsLike | None = None,
    costs: Mapping[str, float] | None = None,
    sequences: str | Path | None = None,
    seed: int = 0,
    open_set: bool = False,
    keep_automatic: bool = False,
    title: str = "",
    **options: str | float | Path | None,
) -> Study:
    """Make a study from paths or data, as `punt import` does. Its warnings become Python warnings.

    Parameters
    ----------
    labels : path, data frame, dict of columns or Labels
        Each domain's id and class, and perhaps its family and split.
    nn, svm : path, data frame or tuple, optional
        The scores of the scorers with these names. A data frame may be long or wide. A tuple is
        `(matrix, rows, columns)`, with an array or a SciPy sparse matrix.
    scorers : mapping, optional
        More scores in those forms, by the scorer's name. The data show whether they are hits or a class table.
    embeddings : path, dict by id or array, optional
        A vector for each domain, from which the scorers "nn", "svm" and "fused" are made.
    embedding_ids : path or list of str, optional
        The ids of a bare matrix's rows, if they are not the labels' in their order.
    costs : mapping of str to float, optional
        By scorer, the seconds that it takes for 1,000 domains. Tuning then prefers the cheaper setting.
    sequences : path, optional
        A FASTA file, to keep in the study and to check for leaks.
    seed : int
        Of the split, if the labels have none.
    open_set : bool
        Let that split hold whole classes out.
    keep_automatic : bool
        Keep SCOPe's .0 families, although they leak.
    title : str
    **options
        The fields of `LabelOptions`, such as `level="fold"`, and those of `ScoreOptions` after a scorer's name,
        such as `nn_better="lower"` or `forest_unknown="drop"`.

    Returns
    -------
    Study
    """

    def taken(kind: Any, start: str) -> Any:
        names = [option.name for option in kind.offered() if start + option.name in options]
        return kind(prefix=start, **{name: options.pop(start + name) for name in names})

    scores = named_inputs([(NN, nn), (SVM, svm), *(scorers or {}).items()])
    label_options = taken(LabelOptions, "")
    score_options = {name: taken(ScoreOptions, f"{name}_") for name in dict.fromkeys((NN, SVM, *scores))}
    if options:
        raise PuntError(f"make_study has no option {next(iter(options))}")
    plan = Plan(
        labels, scores, label_options, score_options, sequences, seed, open_set, keep_automatic, title,
        embeddings, embedding_ids, dict(costs or {}),
    )  # fmt: skip
    imported = run_import(plan)
    for text in imported.warnings:
        warn(text, stacklevel=2)
    return imported.study
