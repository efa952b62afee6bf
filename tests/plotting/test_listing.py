from hypothesis import given
from hypothesis import strategies as st

from punt_gui.plotting.listing import Column, fitted_widths

COLUMNS = [
    Column("id", None),
    Column("class", None, flexible=True),
    Column("score", None, drop_order=1),
    Column("by", None, drop_order=2),
]


@given(wanted=st.lists(st.integers(30, 400), min_size=4, max_size=4), room=st.integers(100, 1500))
def test_columns_fit_their_table_and_only_a_flexible_one_is_cut_short(wanted, room):
    identifier, name, score, by = widths = fitted_widths(COLUMNS, wanted, room, 14)
    assert sum(widths) <= max(room, wanted[0] + min(wanted[1], 70))
    assert identifier >= wanted[0] and name >= min(wanted[1], 70)
    assert all(width >= full for width, full in zip((score, by), wanted[2:], strict=True) if width)
    assert score or not by
