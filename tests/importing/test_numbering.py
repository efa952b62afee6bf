import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from punt_gui.formats.scores.reading import Reading
from punt_gui.importing import numbering, scores


@given(st.lists(st.lists(st.text("abé", min_size=1, max_size=3))), st.sampled_from([1, 3, 12]))
def test_names_keep_their_numbers_even_when_they_share_a_hash(parts, bits):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(numbering, "HASH_BITS", bits)
        number = numbering.Numbering(Reading("file", "", "", iter(())), "query")
        codes = [number.scattered(pl.Series(part, dtype=pl.String), None) for part in parts]
    names = number.names()
    assert [[names[code] for code in part] for part in codes] == parts
    assert len(set(names)) == len(names)


@pytest.mark.parametrize(("last", "kind"), [(0.25, np.float32), (0.1, np.float64)])
def test_no_digit_is_lost_when_only_a_late_batch_needs_double_precision(last, kind, monkeypatch):
    monkeypatch.setattr("punt_gui.importing.assemble.BATCH_ROWS", 1)
    hits = pl.DataFrame({"query": list("abc"), "target": list("bca"), "bits": [1.5, 2.0, last]})
    read = scores.read_scores(hits, {"id": list("abc"), "class": list("xxy")})
    assert list(read.pairs()) == hits.rows()
    assert read.scores.matrix.values.dtype == kind
