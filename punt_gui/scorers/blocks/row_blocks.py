"""Any scorer's scores of queries against targets, a few whole rows at a time."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from punt_gui.compute.cache import key_of, pack
from punt_gui.compute.runner import Block, Place, Runner
from punt_gui.core.arrays import Arrays, Bools, Floats, Ints, lookup
from punt_gui.core.errors import PuntError
from punt_gui.scorers.base import Domains, PairScorer, Reranker, Scorer, SearchScorer
from punt_gui.scorers.blocks.groups import Group, cover
from punt_gui.scorers.domain import Domain
from punt_gui.scorers.vectors import CosineScorer, features_of
from punt_gui.study.scores import Source

VECTORS_AT_ONCE = 256
Allowed = Callable[[Ints], Bools]
"""From query numbers to the pairs that may count, shape (those queries, targets)."""


class RowBlock(NamedTuple):
    rows: Ints  # Query numbers.
    scores: Floats  # Shape (rows, targets), NaN for no score.


def row_blocks(
    scorer: Scorer,
    queries: Domains,
    targets: Domains,
    database: Domains,
    runner: Runner,
    allowed: Allowed | None = None,
) -> Iterator[RowBlock]:
    """Every query once, in no set order. The targets are among `database`, which is what a search runs on."""
    if isinstance(scorer, Reranker):
        found = _reranked(scorer, queries, targets, database, runner, allowed)
    elif isinstance(scorer, SearchScorer):
        found = _searched(scorer, queries, targets, database, runner)
    elif isinstance(scorer, CosineScorer):
        found = _multiplied(queries, targets)
    else:
        assert isinstance(scorer, PairScorer)
        found = _paired(scorer, queries, targets, database, runner)
    done = 0
    for row_block in found:
        runner.progress("Gathering the scores", done / len(queries))
        done += len(row_block.rows)
        if allowed:
            row_block.scores[~allowed(row_block.rows)] = np.nan
        yield row_block


def matrix(scorer: Scorer, queries: Domains, targets: Domains, database: Domains, runner: Runner) -> Floats:
    """All the scores at once."""
    scores = np.empty((len(queries), len(targets)))
    for row_block in row_blocks(scorer, queries, targets, database, runner):
        scores[row_block.rows] = row_block.scores
    return scores


def searches(
    scorer: SearchScorer, queries: Domains, database: Domains, runner: Runner
) -> Iterator[tuple[Ints, Arrays]]:
    """Each block's query numbers, and what the search gave for them."""
    source = scorer.source()
    key = key_of(_key(scorer, source), [domain.digest for domain in database])
    size = scorer.block_size(len(queries))
    parts = [np.arange(start, min(start + size, len(queries))) for start in range(0, len(queries), size)]
    blocks = []
    for rows in parts:
        some = [queries[row] for row in rows.tolist()]
        name = key_of(key, [domain.digest for domain in some])
        blocks.append(Block(name, sum(map(len, some)), _search, (scorer, source, some, database)))
    runner.run(f"Searching with {source.program}", lambda: blocks, _place(scorer))
    for rows, block in zip(parts, blocks, strict=True):
        yield rows, runner.result(block)


def _searched(
    scorer: SearchScorer, queries: Domains, targets: Domains, database: Domains, runner: Runner
) -> Iterator[RowBlock]:
    target_of = lookup((domain.id for domain in database), (domain.id for domain in targets))
    for rows, hits in searches(scorer, queries, database, runner):
        scores = np.full((len(rows), len(targets)), np.nan)
        columns = target_of[hits["column"]]
        wanted = columns >= 0
        scores[hits["row"][wanted], columns[wanted]] = hits["value"][wanted]
        yield RowBlock(rows, scores)


def _multiplied(queries: Domains, targets: Domains) -> Iterator[RowBlock]:
    columns = features_of(targets).T
    for start in range(0, len(queries), VECTORS_AT_ONCE):
        some = queries[start : start + VECTORS_AT_ONCE]
        yield RowBlock(start + np.arange(len(some)), features_of(some) @ columns)


def _paired(
    scorer: PairScorer, queries: Domains, targets: Domains, database: Domains, runner: Runner
) -> Iterator[RowBlock]:
    source = scorer.source()
    key = _key(scorer, source)
    down, across = cover(queries, targets, database, scorer.block, runner.cache, key)
    down_keys, across_keys = {group.key for group in down}, {group.key for group in across}

    def mirrored(a: Group, b: Group) -> bool:
        return scorer.symmetric and a.key > b.key

    def block(a: Group, b: Group) -> Block:
        a, b = (b, a) if mirrored(a, b) else (a, b)
        return Block(key_of(key, a.key, b.key), a.cost * b.cost, _score, (scorer, source, a.domains, b.domains))

    def blocks() -> Iterator[Block]:
        for a in down:
            for b in across:
                if not (mirrored(a, b) and b.key in down_keys and a.key in across_keys):
                    yield block(a, b)

    runner.run(f"Scoring with {source.program}", blocks, _place(scorer))
    for a in down:
        scores = np.empty((len(a.numbers), len(targets)))
        for b in across:
            tile = runner.result(block(a, b))["scores"]
            scores[:, b.numbers] = (tile.T if mirrored(a, b) else tile)[np.ix_(a.places, b.places)]
        yield RowBlock(a.numbers, scores)


def _reranked(
    scorer: Reranker, queries: Domains, targets: Domains, database: Domains, runner: Runner, allowed: Allowed | None
) -> Iterator[RowBlock]:
    source, first = scorer.source(), scorer.first()
    key = _key(scorer, source)
    chosen: dict[int, Ints] = {}
    for row_block in row_blocks(first, queries, targets, database, runner, allowed):
        for row, scores in zip(row_block.rows, row_block.scores, strict=True):
            best = np.argsort(-scores if first.higher_is_better else scores, kind="stable")[: scorer.candidates]
            chosen[row] = best[~np.isnan(scores[best])]

    def known(query: Domain) -> dict[bytes, float]:
        """Every score that this query has had so far, by its target's digest."""
        arrays = runner.cache.load(key_of(key, query.digest))
        return dict(zip(arrays["digests"].tolist(), arrays["scores"].tolist(), strict=True)) if arrays else {}

    blocks = {}
    for row, query in enumerate(queries):
        have = known(query)
        if new := [targets[column] for column in chosen[row] if targets[column].digest.encode() not in have]:
            name = key_of(key, query.digest, [domain.digest for domain in new])
            blocks[row] = Block(name, len(query) * sum(map(len, new)), _rescore, (scorer, source, query, new))
    runner.run(f"Scoring with {source.program}", blocks.values, _place(scorer))
    for start in range(0, len(queries), 256):
        rows = np.arange(start, min(start + 256, len(queries)))
        scores = np.full((len(rows), len(targets)), np.nan)
        for row in rows.tolist():
            have = known(queries[row])
            if row in blocks:
                fresh = runner.result(blocks[row])
                have |= zip(fresh["digests"].tolist(), fresh["scores"].tolist(), strict=True)
                merged = {"digests": np.array(list(have)), "scores": np.array(list(have.values()))}
                runner.cache.store(key_of(key, queries[row].digest), pack(merged))
            scores[row - start, chosen[row]] = [have[targets[column].digest.encode()] for column in chosen[row]]
        yield RowBlock(rows, scores)


def _key(scorer: Scorer, source: Source) -> str:
    return key_of(scorer, scorer.revision, source.program, source.version)


def _place(scorer: Scorer) -> Place:
    return "processes" if scorer.holds_gil else "threads"


def _same_program(scorer: Scorer, source: Source) -> None:
    if (here := scorer.source()).version != source.version:
        raise PuntError(f"a worker has {here.program} {here.version}, but this machine has {source.version}")


def _score(scorer: PairScorer, source: Source, queries: Domains, targets: Domains) -> Arrays:
    _same_program(scorer, source)
    return {"scores": np.asarray(scorer.score(queries, targets), dtype=np.float32)}


def _search(scorer: SearchScorer, source: Source, queries: Domains, database: Domains) -> Arrays:
    _same_program(scorer, source)
    return scorer.search(queries, database)


def _rescore(scorer: Reranker, source: Source, query: Domain, targets: Domains) -> Arrays:
    _same_program(scorer, source)
    digests = np.array([domain.digest.encode() for domain in targets])
    return {"digests": digests, "scores": np.asarray(scorer.rescore(query, targets), dtype=np.float32)}
