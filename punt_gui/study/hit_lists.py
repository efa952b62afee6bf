"""What a scorer's output looked like in the study, so that other output can be told from it."""

from dataclasses import dataclass

import numpy as np

from punt_gui.core.arrays import Floats, Ints
from punt_gui.core.ranking import Top
from punt_gui.core.sparse import Matrix, Sparse

UNLIKELY = 0.005
FEWEST_CLASSES = 20  # Among a batch's predictions, for its typical runner-up to be held to the usual range.


def list_lengths(matrix: Matrix) -> Ints:
    return np.diff(matrix.starts) if isinstance(matrix, Sparse) else np.count_nonzero(~np.isnan(matrix), axis=1)


@dataclass(frozen=True)
class HitLists:
    """The defaults, for a policy that has no such record, notice only lists of one hit each.

    A query's best score depends on how close its relatives are. The runner-up class's is random, and so shows the
    scale. Its ranges are oriented: the middle 96%, and all.
    """

    usual_length: int = 2
    lone_share: float = 0.5  # Of the queries with a hit, those with a short list that names one class only.
    usual_runner_up: tuple[float, float] | None = None
    any_runner_up: tuple[float, float] | None = None

    @classmethod
    def of(cls, lengths: Ints, top: Top) -> "HitLists":
        has_hit = top.classes[:, 0] >= 0
        if not has_hit.any():
            return cls()
        lengths, top = lengths[has_hit], top.take(has_hit)
        usual_length = max(2, int(np.median(lengths)))
        lone = cls(usual_length).are_lone(lengths, top)
        # A batch may be of strong hits or of weak ones, so the half with more such lists counts.
        stronger = top.scores[:, 0] > np.median(top.scores[:, 0])
        lone_share = max((lone[half].sum() + 0.5) / (half.sum() + 1) for half in (stronger, ~stronger) if half.any())
        runners_up = top.scores[top.classes[:, 1] >= 0, 1]
        if len(runners_up) < FEWEST_CLASSES:
            return cls(usual_length, float(lone_share))
        lowest, low, high, highest = np.quantile(runners_up, [0, 0.02, 0.98, 1]).tolist()
        return cls(usual_length, float(lone_share), (low, high), (lowest, highest))

    def are_lone(self, lengths: Ints, top: Top) -> np.ndarray:
        return (top.classes[:, 0] >= 0) & (top.classes[:, 1] < 0) & (lengths < self.usual_length)

    def seem_cut(self, lengths: Ints, top: Top) -> bool:
        """Whether clearly more queries lack a runner-up class than did in the study."""
        from scipy.special import bdtrc

        lone, total = int(self.are_lone(lengths, top).sum()), int((top.classes[:, 0] >= 0).sum())
        tolerated = min(2 * self.lone_share, (1 + self.lone_share) / 2)
        return lone > tolerated * total and bdtrc(lone - 1, total, self.lone_share) < UNLIKELY

    def odd_runner_up(self, top: Top, strict: bool) -> float | None:
        """The batch's typical runner-up score, if that shows another scale. Each predicted class counts once."""
        top = top.take(top.classes[:, 1] >= 0)
        if not len(top.classes) or not self.usual_runner_up or not self.any_runner_up:
            return None
        runners_up: Floats = top.scores[np.unique(top.classes[:, 0], return_index=True)[1], 1]
        typical = float(np.median(runners_up))
        if strict and len(runners_up) >= FEWEST_CLASSES:
            low, high = self.usual_runner_up
        else:
            low, high = self.any_runner_up
            low, high = low - 4 * (high - low), high + 4 * (high - low)
        return None if low <= typical <= high else typical
