import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from punt_gui.tuning.goal import MARGINS, Goal


@given(st.integers(0, 1000))
def test_each_margins_pick_is_the_cheapest_within_a_point_of_the_best(seed):
    random, goal = np.random.default_rng(seed), Goal(0.05)
    answered, seconds = random.uniform(900, 1000, 200).round(), random.uniform(1, 100, 200)
    wrong = (answered * random.uniform(0, 0.08, 200)).round()
    slack, merit = goal.slack(answered, wrong, 1000), answered - wrong / (answered + 1)
    for margin, pick in zip(MARGINS, goal.picks(answered, wrong, 1000, seconds), strict=True):
        if (able := slack >= margin).any():
            assert seconds[pick] == seconds[able & (merit >= merit[able].max() - 10)].min()
    for unknown_or_equal in (np.nan, 5.0):
        picks = goal.picks(answered, wrong, 1000, np.full(200, unknown_or_equal))
        assert picks.tolist() == goal.picks(answered, wrong, 1000).tolist()
