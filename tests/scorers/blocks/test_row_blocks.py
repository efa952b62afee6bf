import os
from dataclasses import dataclass
from tempfile import TemporaryDirectory

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from punt_gui.compute.runner import Runner
from punt_gui.core.errors import Cancelled, PuntError
from punt_gui.scorers.base import PairScorer, Reranker
from punt_gui.scorers.blocks.hits import best_columns
from punt_gui.scorers.blocks.row_blocks import matrix
from punt_gui.scorers.registry import make_scorer
from punt_gui.study.scores import Source
from tests.scorers.proteins import domains_of, proteins, sequences

PAIRS = []


@dataclass(frozen=True)
class Counted(PairScorer):
    block = 4

    def source(self):
        return Source("counted")

    def score(self, queries, targets):
        PAIRS.extend((query.id, target.id) for query in queries for target in targets)
        return make_scorer("sw" if self.symmetric else "lzw").score(queries, targets).astype(np.float32)


class Mirrored(Counted):
    symmetric = True


@dataclass(frozen=True)
class Slow(Reranker):
    def source(self):
        return Source("slow")

    def first(self):
        return make_scorer("sw")

    def rescore(self, query, targets):
        return Counted().score([query], targets)[0]


def run(scorer, domains, **options):
    PAIRS.clear()
    with Runner(**options) as runner:
        return matrix(scorer, domains, domains, domains, runner)


@pytest.mark.parametrize("scorer", [Counted(), Mirrored()])
@given(texts=st.lists(sequences, min_size=1, max_size=20), data=st.data())
def test_blocks_give_what_one_call_gives_whatever_is_cached(scorer, texts, data):
    domains = domains_of(texts)
    with TemporaryDirectory() as cache, Runner(cache=cache) as runner:
        for _ in range(2):
            queries, targets = (data.draw(st.lists(st.sampled_from(domains), min_size=1)) for _ in range(2))
            assert np.array_equal(matrix(scorer, queries, targets, domains, runner), scorer.score(queries, targets))


def test_adding_domains_computes_only_the_new_pairs():
    old, new = proteins()[::2], proteins()[1:12:2]
    run(Counted(), old)
    run(Counted(), new[:3] + old[::-1] + new[3:])
    everything, before = ({(a.id, b.id) for a in side for b in side} for side in (old + new, old))
    assert sorted(PAIRS) == sorted(everything - before)


def test_a_symmetric_scorer_does_about_half_the_work():
    run(Mirrored(), proteins())
    assert len(PAIRS) < 0.6 * len(proteins()) ** 2


def test_a_cancelled_run_keeps_its_blocks_and_tells_the_time_left(monkeypatch):
    clock, steps = iter(range(0, 10**9, 30)), []
    monkeypatch.setattr("punt_gui.compute.runner.monotonic", lambda: next(clock))

    def progress(step, done):
        steps.append(step)
        if done and done > 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        run(Counted(), proteins(), progress=progress, jobs=1)
    assert steps[-1].endswith("left)")
    scores = run(Counted(), proteins())
    assert 0 < len(PAIRS) < 0.7 * scores.size
    assert np.array_equal(scores, Counted().score(proteins(), proteins()))


def test_damaged_and_pruned_blocks_are_computed_again(tmp_path):
    expected = run(Counted(), proteins(), cache=tmp_path)
    first, second, *others = tmp_path.rglob("*.block")
    first.write_bytes(first.read_bytes()[:50])
    os.utime(second, (0, 0))
    Runner(cache=tmp_path).cache.prune(sum(path.stat().st_size for path in (first, *others)))
    assert set(tmp_path.rglob("*.block")) == {first, *others}
    assert np.array_equal(run(Counted(), proteins(), cache=tmp_path), expected)


def test_an_unusable_cache_is_refused(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(PuntError, match="cache="):
        run(Counted(), proteins(), cache=tmp_path / "file")


def test_a_reranker_scores_the_best_candidates_and_no_pair_twice():
    domains = proteins()
    run(Slow(3), domains[::2])
    before = set(PAIRS)
    scores = run(Slow(3), domains)
    assert PAIRS and not before & set(PAIRS)
    best = np.argsort(-make_scorer("sw").score(domains, domains), kind="stable")[:, :3]
    assert np.array_equal(np.nonzero(~np.isnan(scores))[1].reshape(-1, 3), np.sort(best))
    assert np.array_equal(scores[~np.isnan(scores)], Counted().score(domains, domains)[~np.isnan(scores)])


def test_blocks_in_processes_give_the_same():
    domains, ppm = proteins()[:33], make_scorer("ppm")
    assert np.array_equal(run(ppm, domains, jobs=2), ppm.score(domains, domains).astype(np.float32))


@given(st.lists(st.tuples(st.sampled_from([np.nan, 1, 2, 3, 4, 5]), st.integers(0, 3)), max_size=80), st.integers(1, 9))
def test_the_best_hits_are_at_most_three_of_a_class(hits, keep):
    scores, classes = np.array(hits, dtype=float).reshape(-1, 2).T
    expected = []
    for column in sorted(np.flatnonzero(~np.isnan(scores)), key=lambda column: -scores[column]):
        if sum(classes[expected] == classes[column]) < 3:
            expected.append(column)
    assert best_columns(scores, True, keep, classes).tolist() == expected[:keep]
    assert best_columns(-scores, False, keep, classes).tolist() == expected[:keep]
