"""A curator's verdicts laid over a batch's answers, and the release that comes of both."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from punt_gui.core.arrays import Bools, Floats, Ints, Strings, strings
from punt_gui.inspection.columns import class_column, id_column
from punt_gui.plotting.listing import Column, Listing
from punt_gui.plotting.table import percent
from punt_gui.predicting.batch import Batch
from punt_gui.predicting.probabilities import can_be_fitted
from punt_gui.study.curation import REJECTED
from punt_gui.study.store.tsv import write_tsv

DECISIONS = strings(["", "accepted", "relabelled", "rejected"])
UNDECIDED, ACCEPTED, RELABELLED, REFUSED = range(len(DECISIONS))


class ReleaseLine(NamedTuple):
    id: str
    class_code: str
    class_name: str
    status: str
    probability: float


@dataclass(frozen=True, eq=False)
class Review:
    """`verdicts` gives some domains, by id, a class or `REJECTED`. The others keep their automatic answer."""

    batch: Batch
    verdicts: Mapping[str, str]

    @cached_property
    def _by_row(self) -> dict[int, str]:
        row_of = self.batch.row_of
        return {row_of[name]: verdict for name, verdict in self.verdicts.items() if name in row_of}

    @cached_property
    def _names(self) -> Strings:
        return np.append(self.batch.predictions.names, "")

    @cached_property
    def decisions(self) -> Ints:
        """By row, a place in `DECISIONS`."""
        proposed, decisions = self.batch.predictions.proposed, np.zeros(len(self.batch.predictions.ids), np.int8)
        for row, verdict in self._by_row.items():
            is_proposed = verdict == self._names[proposed[row]]
            decisions[row] = REFUSED if verdict == REJECTED else ACCEPTED if is_proposed else RELABELLED
        return decisions

    @property
    def answered(self) -> Bools:
        return self.batch.predictions.stage >= 0

    @property
    def unchecked(self) -> Bools:
        """The automatic answers that stand because nobody has looked at them."""
        return self.answered & (self.decisions == UNDECIDED)

    @property
    def released(self) -> Bools:
        return self.unchecked | np.isin(self.decisions, (ACCEPTED, RELABELLED))

    @property
    def expected_mistakes(self) -> float | None:
        """Among the unchecked answers. None if the batch is too small for its probabilities to be fitted to it."""
        predictions = self.batch.predictions
        if not predictions.estimate or not can_be_fitted(predictions.estimate, ~predictions.withheld):
            return None
        return float((1 - predictions.probabilities[self.unchecked]).sum())

    def changed_since(self, before: "Review") -> list[int]:
        """The rows whose verdicts differ."""
        return sorted({row for row, _ in self._by_row.items() ^ before._by_row.items()})

    def classes(self, rows: Ints) -> Strings:
        """The curator's class, or else the answer or the best candidate."""
        proposed = self._names[self.batch.predictions.proposed[rows]]
        return strings(self._by_row.get(row) or name for row, name in zip(rows.tolist(), proposed, strict=True))

    def probabilities(self, rows: Ints) -> Floats:
        """Of `classes` being right. A relabelled domain has none."""
        return np.where(self.decisions[rows] == RELABELLED, np.nan, self.batch.predictions.probabilities[rows])

    def release(self) -> Iterator[ReleaseLine]:
        """Every domain that has a class."""
        predictions, rows = self.batch.predictions, np.flatnonzero(self.released)
        probabilities = self.probabilities(rows)
        columns = predictions.ids[rows], self.classes(rows), DECISIONS[self.decisions[rows]], probabilities.round(4)
        for domain, code, decision, probability in zip(*columns, strict=True):
            yield ReleaseLine(domain, code, predictions.tree.name(code), decision or "automatic", float(probability))

    def save_release(self, path: Path) -> None:
        write_tsv(path, ("id", "class", *ReleaseLine._fields[2:]), self.release())

    def listing(self, queue: str, rows: Ints) -> Listing:
        predictions = self.batch.predictions

        title, tip = QUEUES[queue].class_title, "Your class, or else the answer or the best candidate"
        columns = [
            id_column("Domain", predictions.ids),
            class_column(title, predictions.tree, self.classes, tip),
            Column("Sure", self.probabilities, percent, numeric=True, tip=SURE_TIP, widest="100.0%"),
            Column(
                "Decision", lambda rows: DECISIONS[self.decisions[rows]], key=self.decisions.take, widest="relabelled"
            ),
        ]
        if queue == "unanswered" and predictions.gets_fold.any():
            safe = "The fold that Punt answers, since no class is safe"
            columns.insert(3, class_column("Fold only", predictions.tree, predictions.fold_only.take, safe))
        return Listing([each for each in columns if predictions.estimate or each.title != "Sure"], rows)

    def rows(self, queue: str, text: str = "") -> Ints:
        """A queue's rows in the order to work through them; with `text`, those that have it in an id or a class."""
        chosen, predictions = QUEUES[queue], self.batch.predictions
        rows = np.flatnonzero(chosen.holds(self))
        if wanted := text.strip().casefold():
            domains = predictions.domains
            lines = (
                f"{name}\n{label}\n{domains[name].description if name in domains else ''}"
                for name, label in zip(predictions.ids[rows], predictions.tree.labels(self.classes(rows)), strict=True)
            )
            rows = rows[np.fromiter((wanted in line.casefold() for line in lines), dtype=bool, count=len(rows))]
        probabilities = predictions.probabilities[rows]
        order = -probabilities if chosen.surest_first else probabilities
        return rows[np.lexsort((order, predictions.proposed[rows] < 0))]


class Queue(NamedTuple):
    title: str
    class_title: str
    order: str
    holds: Callable[[Review], Bools]
    surest_first: bool


SURE_TIP = "The estimated probability that the answer or the best candidate is right"
QUEUES = {
    "answered": Queue("Answered", "Answer", "least sure first", lambda review: review.answered, surest_first=False),
    "unanswered": Queue(
        "Unanswered", "Best candidate", "surest first", lambda review: ~review.answered, surest_first=True
    ),
    "decided": Queue(
        "Decided", "Class", "least sure first", lambda review: review.decisions != UNDECIDED, surest_first=False
    ),
}
