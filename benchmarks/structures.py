"""The structure scorers beside the real TM-align, on one core and on real domains.

TM-align would need half a day for all pairs, so it gets all pairs of a seeded sample, which takes some 15 minutes.
Those answers are kept in Punt's cache folder, and a second run takes about four minutes.
An error is that of the nearest neighbour's superfamily, with each query's own family left out.
"""

import os
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np
from scipy.spatial.transform import Rotation
from scipy.stats import spearmanr

from benchmarks.harness import DATA, Row
from punt_gui.compute.runner import Runner
from punt_gui.scorers.blocks.row_blocks import matrix
from punt_gui.scorers.domain import Domain
from punt_gui.scorers.inputs import read_domains
from punt_gui.scorers.registry import make_scorer
from punt_gui.scorers.structure.mammoth import Mammoth
from punt_gui.scorers.structure.tmalign import tm_scores
from punt_gui.study.store.folders import user_folder

SAMPLE = 200
RIVALS = 8
T = TypeVar("T")


def processor_time(work: Callable[[], T]) -> tuple[T, float]:
    """What `work` gives, and the seconds that this thread and the programs that it ran spent on a core."""
    start = time.thread_time() + sum(os.times()[2:4])
    return work(), time.thread_time() + sum(os.times()[2:4]) - start


def tm_align_all(domains: list[Domain]) -> np.ndarray:
    """TM-scores over the row's length."""
    kept = user_folder("cache") / f"benchmark-tmalign-{len(domains)}.npz"
    ids = [domain.id for domain in domains]
    if not kept.exists() or np.load(kept)["ids"].tolist() != ids:
        scores = np.eye(len(domains))
        for row, domain in enumerate(domains):
            scores[row, :row], scores[:row, row] = tm_scores(domain, domains[:row]).T
        kept.parent.mkdir(parents=True, exist_ok=True)
        np.savez(kept, ids=ids, scores=scores)
    return np.load(kept)["scores"]


def superfamilies(families: np.ndarray) -> np.ndarray:
    return np.array([family.rpartition(".")[0] for family in families])


def mistakes(scores: np.ndarray, families: np.ndarray) -> np.ndarray:
    """Whether each row's best hit outside its own family is in another superfamily."""
    classes = superfamilies(families)
    return classes[np.where(families[:, None] == families, -np.inf, scores).argmax(axis=1)] != classes


def tm_align_errs(row: int, domains: list[Domain], families: np.ndarray, hints: list[np.ndarray]) -> bool:
    """True if, by TM-align, one of the `hints`' best wrong answers beats every right one. False proves nothing."""
    classes = superfamilies(families)
    orders = [np.argsort(-scores[row]) for scores in hints]
    rivals = {column for order in orders for column in order[classes[order] != classes[row]][:RIVALS]}
    rights = [column for column in orders[0] if classes[column] == classes[row] and families[column] != families[row]]

    def score(column: int) -> float:
        return tm_scores(domains[row], [domains[column]]).mean()

    best = max(map(score, rivals))
    return all(score(column) < best for column in rights)


def whole_set(domains: list[Domain], families: np.ndarray, sample: np.ndarray) -> list[Row]:
    """Every domain as a reference. TM-align is tried only where a fast scorer errs, and counts as right wherever it is
    not shown to be wrong. So its true error is no lower than this one, and the gap to it no wider."""
    with Runner(jobs=1) as runner:
        hints = [matrix(make_scorer(name), domains, domains, domains, runner) for name in ("mammoth", "3di")]
    mammoth, three_di = (mistakes(scores, families) for scores in hints)
    shown = np.zeros(len(domains), dtype=bool)
    for row in np.flatnonzero(mammoth | three_di):
        shown[row] = tm_align_errs(row, domains, families, hints)
    rows = []
    for queries in np.arange(len(domains)), sample:
        what, floor = f"error of {len(queries):,} queries against all", shown[queries].mean()
        rows += [
            Row(f"TM-align by the mean of both: {what}, at least", floor, ""),
            Row(f"mammoth: {what}", mammoth[queries].mean(), "", at_most=floor + 0.05),
            Row(f"3di: {what}", three_di[queries].mean(), ""),
        ]
    return rows


def motions(domains: list[Domain]) -> list[Row]:
    """What turning, moving and reflecting real domains does to MAMMOTH's scores."""
    random = np.random.default_rng(0)

    def changed(domain: Domain, matrix: np.ndarray) -> Domain:
        return replace(domain, trace=(domain.trace @ matrix + random.uniform(-50, 50, 3)).astype(np.float32))

    turned = [changed(domain, Rotation.from_quat(random.normal(size=4)).as_matrix()) for domain in domains]
    before, after = Mammoth().score(domains, domains), Mammoth().score(turned, turned)
    mirrored = [Mammoth().score([domain], [changed(domain, -np.eye(3))])[0, 0] for domain in domains]
    return [
        Row(f"mammoth: scores of {len(domains)} domains that a motion changes", 100 * np.mean(before != after), "%"),
        Row(
            "mammoth: a mirror image's median score, of the self score",
            100 * np.median(mirrored / before.diagonal()),
            "%",
        ),
    ]


def run() -> list[Row]:
    read, reading = processor_time(lambda: read_domains(None, DATA / "scop40mini-1.69" / "backbones.tar.xz"))
    random = np.random.default_rng(0)
    sample = np.sort(random.choice(len(read), SAMPLE, replace=False))
    all_families = np.array([one.description for one in read])
    domains, families = [read[i] for i in sample], all_families[sample]
    pairs = np.tril_indices(SAMPLE, -1)

    by_query = tm_align_all(domains)
    forms = {
        "the query's length": by_query,
        "the mean of both": (by_query + by_query.T) / 2,
        "the shorter length": np.maximum(by_query, by_query.T),
    }
    errors = {name: mistakes(scores, families).mean() for name, scores in forms.items()}
    ring = [domains[i] for i in random.permutation(SAMPLE)]
    tm_rate = SAMPLE / processor_time(lambda: [tm_scores(ring[i - 1], [ring[i]]) for i in range(SAMPLE)])[1]
    rows = [
        Row(f"read {len(read):,} domains, with their 3Di states", reading, "s"),
        Row(f"TM-align, on {SAMPLE} of the sample's pairs", tm_rate, "pairs/s"),
        *(Row(f"TM-align by {name}: error within the sample", error, "") for name, error in errors.items()),
    ]
    goals = {"mammoth": (50, min(errors.values()) + 0.05), "3di": (None, None)}
    for name, (times, bound) in goals.items():
        scorer = make_scorer(name)
        scorer.score(domains[:2], domains[:2])  # Compiles.
        scores, seconds = processor_time(partial(scorer.score, domains, domains))
        rate = len(pairs[0]) / seconds
        rows += [
            Row(f"{name}, on all pairs of the sample", rate, "pairs/s"),
            Row(f"{name}: speed over TM-align's", rate / tm_rate, "times", at_least=times),
            Row(f"{name}: error within the sample", mistakes(scores, families).mean(), "", at_most=bound),
            *(
                Row(f"{name}: rank correlation with TM-align by {form}", spearmanr(scores[pairs], tm[pairs])[0], "")
                for form, tm in list(forms.items())[1:]
            ),
        ]
    return rows + motions(domains[::2]) + whole_set(read, all_families, sample)
