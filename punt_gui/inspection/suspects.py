"""References whose labels look wrong, going by what a scorer says of each while it is held out."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from punt_gui.core.arrays import Bools, Floats, Ints, strings
from punt_gui.core.lra import lra
from punt_gui.core.progress import Progress, silent
from punt_gui.inspection.columns import class_column, id_column, remarks_column
from punt_gui.plotting.listing import Column, Listing
from punt_gui.study.curation import Curation
from punt_gui.study.decoys import really_novel
from punt_gui.study.study import Study

# A prediction is sure where this share of its peers agree with their labels. In a study that hardly reaches that,
# as one with many wrong labels, nearly as many as at its best will do, though never under half.
SURE_AGREEMENT, NEARLY, LEAST_AGREEMENT = 0.8, 0.9, 0.5
PEERS = 100  # The references nearest in confidence, which show how often such a prediction agrees with its label.


@dataclass(frozen=True, eq=False)
class Suspects:
    """`study` has the references corrected, and `scorer` is the one that is right most often on them.

    A fused model's scores for a reference come from the fold that left its family out, a pairwise scorer never counts
    a reference's hit to itself, and a class table is asked only about rows that it was not trained on.
    """

    study: Study
    scorer: str

    @classmethod
    def of(cls, study: Study, progress: Progress = silent) -> "Suspects":
        def agreement(name: str) -> int:
            agrees = study.ranking(name, 1, progress).top.classes[:, 0] == study.truth
            return int(np.count_nonzero(agrees & _held_out(study, name)))

        return cls(study, max(study.scorers, key=agreement))

    def is_held_out(self, scorer: str) -> Bools:
        return _held_out(self.study, scorer)

    @cached_property
    def predicted(self) -> Ints:
        """By row of the study."""
        return self.study.ranking(self.scorer).top.classes[:, 0]

    @cached_property
    def checked(self) -> Ints:
        """The references whose own class could have been predicted, surest first."""
        study, ranking = self.study, self.study.ranking(self.scorer)
        could_agree = np.isin(study.truth, study.known_classes[self.scorer]) & ~really_novel(study)
        rows = np.flatnonzero(_held_out(study, self.scorer) & could_agree & (self.predicted >= 0))
        best, runner_up = ranking.top.scores[rows, :2].T
        sureness = best if study.scorers[self.scorer].is_fused else lra(best, runner_up, ranking.scale, 0, "power")
        return rows[np.argsort(-sureness, kind="stable")]

    @cached_property
    def agreement(self) -> Floats:
        """By row: of the references that are predicted about as surely, the share that agree with their labels."""
        rows, agreement = self.checked, np.full(len(self.predicted), np.nan)
        peers = min(PEERS, len(rows) // 4 + 1)
        agreeing = np.append(0, np.cumsum(self.predicted[rows] == self.study.truth[rows]))
        first = (np.arange(len(rows)) - peers // 2).clip(0, max(len(rows) - peers, 0))
        shares = (agreeing[first + peers] - agreeing[first]) / (peers + 1)  # No number of peers makes it certain.
        agreement[rows] = np.maximum.accumulate(shares[::-1])[::-1]
        return agreement

    @cached_property
    def rows(self) -> Ints:
        """Most suspect first. A reference that has been corrected stays, so that the list keeps still."""
        study, rows = self.study, self.checked
        least = np.clip(NEARLY * self.agreement[rows].max(initial=0), LEAST_AGREEMENT, SURE_AGREEMENT)
        disagrees = (self.predicted[rows] != study.truth[rows]) & (self.agreement[rows] >= least)
        corrected = np.array([study.labels.row_of[name] for name in study.original_classes], dtype=int)
        return np.append(rows[disagrees | np.isin(rows, corrected)], np.setdiff1d(corrected, rows))

    def listing(self, curation: Curation) -> Listing:
        study = self.study
        predicted = strings([*study.classes, ""])[self.predicted]
        tip = "Of the references that are predicted as surely, the share whose label agrees"
        columns = [
            id_column("Reference", study.labels.ids),
            class_column("Label", study.tree, study.labels.classes.take, "Its class in the study, or as corrected"),
            class_column("Looks like", study.tree, predicted.take, "Its class as predicted when held out"),
            Column("Sure", self.agreement.take, _whole_percent, numeric=True, tip=tip),
            remarks_column(study.labels.ids, curation),
        ]
        return Listing(columns, self.rows)


def _whole_percent(share: float) -> str:
    return "–" if np.isnan(share) else f"{share:.0%}"


def _held_out(study: Study, name: str) -> Bools:
    return study.labels.is_reference if study.scorers[name].is_fused else study.threshold_rows(name)
