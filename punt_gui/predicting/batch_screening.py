"""What the screen finds in a batch of queries: first by their sequences alone, and then by their offered classes."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from punt_gui.core.arrays import Bools
from punt_gui.core.progress import Progress
from punt_gui.predicting.predictions import Copy, Predictions
from punt_gui.predicting.screening import Screen
from punt_gui.scorers.domain import Domain


class BatchScreening:
    """`queries` are by row. Unless it `refuses`, it finds only copies."""

    def __init__(self, screen: Screen, queries: Mapping[int, Domain], refuses: bool, progress: Progress) -> None:
        self._screen, self._queries, self._progress = screen, queries, progress
        self._copies: dict[int, Copy] = {}
        self._refusals: dict[int, str] = {}
        self._with_close_relative: set[int] = set()
        for done, (row, query) in enumerate(queries.items()):
            progress("Looking for copies of labelled domains", done / len(queries))
            copy = screen.copy_of(query)
            if not copy and refuses and (reason := screen.why_no_domain(query)):
                self._refusals[row] = reason
            elif copy := copy or screen.near_copy_of(query):
                self._copies[row] = copy

    def is_open(self, n_rows: int) -> Bools:
        """The rows that are left for the scores to decide."""
        return np.isin(np.arange(n_rows), list(self._queries.keys() - self._copies.keys() - self._refusals.keys()))

    def check_lengths(self, predictions: Predictions) -> None:
        offers, folds = predictions.offers, predictions.folds
        is_accepted = offers.accepted | (folds.passing >= 0 if folds else False)
        rows = np.flatnonzero(self.is_open(len(predictions.ids)) & (offers.offered >= 0)).tolist()
        for done, row in enumerate(rows):
            self._progress("Checking that each query is one domain", done / len(rows))
            query, name = self._queries[row], predictions.names[offers.offered[row]]
            if relatives := self._screen.close_relatives(query, name):
                self._with_close_relative.add(row)
            if reason := self._screen.why_not_whole(query, name, relatives, is_accepted[row]):
                self._refusals[row] = reason

    def applied_to(self, predictions: Predictions) -> Predictions:
        related = frozenset(self._with_close_relative)
        return replace(predictions, refusals=self._refusals, copies=self._copies, with_close_relative=related)
