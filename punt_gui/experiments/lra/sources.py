"""ROC tasks with their scores, from a study or from the bundled set."""

from collections.abc import Iterator
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np

from punt_gui.core.arrays import Ints, strings
from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Progress, silent
from punt_gui.core.sparse import Cells, blocks
from punt_gui.experiments.lra.auc import Roc, Sides, Trials
from punt_gui.experiments.lra.tasks import Tasks, study_tasks
from punt_gui.study.outcome import Truth
from punt_gui.study.scorer_names import scorer_tag
from punt_gui.study.scores import Scores
from punt_gui.study.store.bundled import RESOURCES
from punt_gui.study.study import Study

BUNDLED = "3pgk"
BUNDLED_FILE = RESOURCES / f"{BUNDLED}.npz"
_OF_STUDIES: WeakKeyDictionary[Truth, Roc] = WeakKeyDictionary()


def sides_of(trials: Trials, scores: Scores, progress: Progress = silent, worst: float | None = None) -> Sides:
    """From pairwise scores with a row and a column for each of the tasks' ids."""
    tested = np.asarray(trials.tasks.tested.any(axis=0))
    counting: Ints = np.where(trials.tasks.trained.any(axis=0), 0, -1)

    def hits() -> Iterator[Cells]:
        for start, stop in blocks(scores.matrix):
            progress("Finding each task's nearest neighbours", start / len(tested))
            block = scores.hits(start, stop, counting)
            yield block.take(tested[block.row])

    return Sides.of(trials, hits(), scores.higher_is_better, scores.measure, worst)


def has_neighbours(study: Study) -> bool:
    return any(scores.pairwise for scores in study.scorers.values())


def study_roc(study: Study, truth: Truth | None = None, progress: Progress = silent) -> Roc:
    """Tasks from the study's labels, under its pairwise scorers. Remembered for as long as `truth` is in use."""
    if not has_neighbours(study):
        raise PuntError("the tasks need scores between domains, and the study has only scores for classes")
    truth = truth or Truth.of(study)
    if truth not in _OF_STUDIES:
        study = study.corrected(truth.corrections)
        trials = Trials.of(study_tasks(study, truth))
        pairwise = {scorer: scores for scorer, scores in study.scorers.items() if scores.pairwise}
        sides = {scorer_tag(scorer): sides_of(trials, scores, progress) for scorer, scores in pairwise.items()}
        _OF_STUDIES[truth] = Roc(trials, sides)
    return _OF_STUDIES[truth]


def bundled_roc(path: Path = BUNDLED_FILE) -> Roc:
    """The LRA paper's 3PGK tasks under its five scorers. packaging/bundle_roc.py writes the file."""
    with np.load(path, allow_pickle=False) as held:
        ids, names = (strings(held[part].tolist()) for part in ("ids", "tasks"))
        trials, sides = Trials.of(Tasks(ids, names, held["roles"], str(held["about"]))), {}
        for name, measure, higher, worst, matrix in zip(
            *(held[part].tolist() for part in ("scorers", "measures", "higher", "worst")), held["scores"], strict=True
        ):
            scores = Scores(matrix, ids, True, higher, measure)
            sides[name] = sides_of(trials, scores, worst=None if np.isnan(worst) else worst)
    return Roc(trials, sides)
