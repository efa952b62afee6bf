"""Many batches drawn from one pool of queries, answered as `punt apply` would with each query scored only once."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

import punt_gui
from punt_gui.core.arrays import Bools, Ints, strings
from punt_gui.core.progress import ignore, silent
from punt_gui.predicting.apply_to_domains import NewDomains, send_on_withheld
from punt_gui.predicting.estimating import with_estimate
from punt_gui.predicting.lazy_cascade import LazyCascade
from punt_gui.predicting.predictions import Predictions
from punt_gui.predicting.support import SupportKeeper
from punt_gui.study.calibration import LOWEST_FLOOR
from punt_gui.study.policy import Policy


class ReplayedCascade(LazyCascade):
    """Takes its scores from the `rows` of a cascade that has asked every stage."""

    def __init__(self, scored: LazyCascade, rows: Ints) -> None:
        self._scored, self._rows = scored, rows
        queries = {place: scored._queries[row] for place, row in enumerate(rows.tolist())}
        super().__init__(scored._policy, scored._scorer, scored._ids[rows], queries, scored._keeper, silent)

    def _ask(self, rows: Ints, start: int, stop: int) -> None:
        in_pool = self._rows[rows]
        for top, scored in zip(self._tops[start:stop], self._scored._tops[start:stop], strict=True):
            top.classes[rows], top.scores[rows] = scored.take(in_pool)
        self._likeness[stop][rows], self._asked[rows] = self._scored._likeness[stop][in_pool], stop


@dataclass(frozen=True)
class Pool:
    """`screened` has what the screen found, which does not depend on the batch. Score files have no `cascade`."""

    policy: Policy
    screened: Predictions
    cascade: LazyCascade | None = None

    @classmethod
    def of_sequences(cls, policy: Policy, study: punt_gui.Study, fasta: Path) -> "Pool":
        with punt_gui.Runner() as runner:
            new = NewDomains.read(policy, study, fasta, None, None, runner, ignore)
            screened = new.classify(policy, None, True, 1, silent)
            widened = replace(policy, references=new.scorer.labels.references(), ignored=())
            ids, keeper = strings(each.id for each in new.domains), SupportKeeper(widened.references, 1)
            cascade = LazyCascade(widened, new.scorer, ids, dict(enumerate(new.domains)), keeper, silent)
            cascade.advance(np.inf, np.ones(len(ids), dtype=bool))
        return cls(policy, screened, cascade)

    def __len__(self) -> int:
        return len(self.screened.ids)

    def answer(self, rows: Ints) -> Predictions:
        assert self.policy.calibration
        batch = self.screened.take(rows)
        if self.cascade:
            batch = self._through_the_rounds(ReplayedCascade(self.cascade, rows), batch)
        return with_estimate(batch, self.policy, self.policy.calibration, fixed=False)

    def _through_the_rounds(self, cascade: LazyCascade, screened: Predictions) -> Predictions:
        found = {part: getattr(screened, part) for part in ("refusals", "copies", "with_close_relative")}
        is_open: Bools = ~np.isin(np.arange(len(screened.ids)), [*screened.refusals, *screened.copies])
        apply_screen = partial(replace, **found)
        cascade.advance(LOWEST_FLOOR, is_open)
        return apply_screen(send_on_withheld(cascade, cascade._policy, apply_screen, is_open))
