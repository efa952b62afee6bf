"""Whether a file of new scores is like those that a policy was tuned on: on their scale, and as deep."""

from typing import NamedTuple

import numpy as np

from punt_gui.core.arrays import Floats, Ints, Strings
from punt_gui.core.errors import PuntError
from punt_gui.core.ranking import Top
from punt_gui.core.sparse import Sparse
from punt_gui.study.policy import Rule
from punt_gui.study.scorer_names import scorer_title
from punt_gui.study.scores import Scores

MOST_CUT_SHARE = 0.1  # Of a batch, for a bound on the missing runners-up to do.
LEAST_DEPTH = 0.8  # Of the study's usual list, for the fused model.
_SAME_SEARCH = "Search again with the options that the study's scores had, or tune a policy on scores like these."


class Reduced(NamedTuple):
    """One input's queries: the best classes of each, the length of its list, and the last score in that."""

    ids: Strings
    top: Top
    lengths: Ints
    last_scores: Floats
    is_named: bool  # Both the policy and the file say what kind of score they have.


def last_scores(scores: Scores) -> Floats:
    """Each row's worst score, oriented; NaN if it has none."""
    matrix, sign = scores.matrix, 1 if scores.higher_is_better else -1
    if not isinstance(matrix, Sparse):
        return np.fmin.reduce(sign * matrix, axis=1, initial=np.nan)
    last, has_hit = np.full(len(matrix), np.nan), np.diff(matrix.starts) > 0
    last[has_hit] = np.minimum.reduceat(sign * matrix.values, matrix.starts[:-1][has_hit])
    return last


def inspect_file(rule: Rule, reduced: Reduced, where: str, strict: bool = True, for_fused: bool = False) -> bool:
    """Refuse scores on which the rule would be wrong. True if the lists are cut too short for more than a best hit.

    Where a few lists end before a runner-up class, that class is given their last score, which it cannot beat.
    """
    _check_scale(rule, reduced, where, strict)
    lists, scorer = rule.hit_lists, scorer_title(rule.scorer)
    longest, has_hit = reduced.lengths.max(initial=0), reduced.top.classes[:, 0] >= 0
    is_cut = lists.seem_cut(reduced.lengths, reduced.top)
    if for_fused and (is_cut or (has_hit.sum() >= 20 and longest < LEAST_DEPTH * lists.usual_length)):
        raise PuntError(
            f"{where}: its lists are cut short, to {longest:,} scores a query at most, where the study's {scorer} "
            f"has about {lists.usual_length:,}. The fused model weighs the whole list. {_SAME_SEARCH}"
        )
    if not is_cut:
        return False
    lone = lists.are_lone(reduced.lengths, reduced.top)
    if lone.sum() <= MOST_CUT_SHARE * has_hit.sum():
        reduced.top.scores[lone, 1] = reduced.last_scores[lone]
        return False
    if rule.needs_runner_up:
        raise PuntError(
            f"{where}: its lists are cut short: {lone.sum():,} of {has_hit.sum():,} queries have scores for one class "
            f"only, and the policy's {scorer} decides by {rule.confidence.units}, which takes more. {_SAME_SEARCH}"
        )
    return True


def _check_scale(rule: Rule, reduced: Reduced, where: str, strict: bool) -> None:
    rule.check_range(reduced.top.scores[:, 0], where, reduced.is_named)
    # A class table's runner-up is no random score: a sure classifier leaves the other classes nothing.
    typical = rule.hit_lists.odd_runner_up(reduced.top, strict and rule.pairwise)
    if typical is not None and rule.hit_lists.usual_runner_up:
        sign = rule.confidence.scale.sign
        low, high = sorted(sign * end for end in rule.hit_lists.usual_runner_up)
        raise PuntError(
            f"{where}: its second-best classes score around {sign * typical:.3g}, and those that the policy's "
            f"{scorer_title(rule.scorer)} was tuned on from {low:.3g} to {high:.3g}. So the scores are on another "
            f"scale, or the queries are not single domains. {_SAME_SEARCH}"
        )
