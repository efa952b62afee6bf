"""The error of `punt apply` on batches of real domains of which a share belongs to superfamilies with no reference.

Each split of SCOPe 2.08 sets aside 15% of the superfamilies, and half of the usual test families. The study is made
and tuned without them, and batches are drawn from them. The method was chosen on ASTRAL 1.59 and SCOP40.
"""

import argparse
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np

import punt_gui
from benchmarks.cascade import TARGET, tuned_policy
from benchmarks.harness import DATA, Row
from benchmarks.replay import Pool
from punt_gui.core.arrays import Bools, Ints, Strings, lookup
from punt_gui.core.resampling import deal, evenly_by
from punt_gui.formats.fasta import read_fasta
from punt_gui.formats.labels.reader import read_labels
from punt_gui.scorers.embedding.checkpoint import DEFAULT_MODEL
from punt_gui.study.labels import TEST, Labels
from punt_gui.study.split import make_split
from punt_gui.tuning.result import Unreachable

DOMAINS = DATA / "astral40-2.08.fa.gz"
SPLITS, BATCHES, SIZE = 5, 40, 300
NOVEL_CLASSES = 0.15
NOVEL_SHARES = (0, 0.1, 0.3, 0.6, 0.9)
TAGS = [
    "HHHHHH",
    "MGSSHHHHHHSSGLVPRGSH",
    "MGSSHHHHHHSSGLVPRGSHMASMTGGQQMGRGS",
    "MSYYHHHHHHDYDIPTTENLYFQGA",
    "DYKDHDGDYKDHDIDYKDDDDK",
    "SAWSHPQFEKGGGSGGGSGGSAWSHPQFEK",
    "EQKLISEEDLNSAVDHHHHHH",
    "GKPIPNPLLGLDSTRTGHHHHHH",
    *(unit * count for unit in ("GGGGS", "EAAAK", "AP", "Q", "PEST", "YSPTSPS", "GPP") for count in (4, 8, 20)),
]


@dataclass(frozen=True)
class Division:
    """The study's labels, and those of the domains that batches are drawn from."""

    study: Labels
    pool: Labels
    is_novel: Bools  # By row of the pool.


def rows_of(labels: Labels, rows: Bools) -> Labels:
    return Labels(labels.ids[rows], labels.classes[rows], labels.families[rows], labels.splits[rows])


def divide(seed: int) -> Division:
    labels, random = read_labels(DOMAINS).split().labels, np.random.default_rng(seed)
    names = sorted(set(labels.classes))
    is_novel = lookup(labels.classes, random.choice(names, round(NOVEL_CLASSES * len(names)), replace=False)) >= 0
    known, splits = rows_of(labels, ~is_novel), np.full(len(labels), TEST, dtype=np.int8)
    splits[~is_novel] = make_split(known.ids, known.classes, known.families, seed).labels.splits
    labels = replace(labels, splits=splits)
    in_pool = is_novel | ((splits == TEST) & (deal(labels.family_codes, 2, seed) == 0))
    return Division(rows_of(labels, ~in_pool), rows_of(labels, in_pool), is_novel[in_pool])


def write_fasta(path: Path, sequences: dict[str, str]) -> Path:
    path.write_text("".join(f">{name}\n{sequence}\n" for name, sequence in sequences.items()))
    return path


Method = Callable[[Division, Path, str], Callable[[Path], Pool]]
"""Makes and tunes a study with some ESM-2 model, and gives a function that scores a FASTA file with it."""


def score_files(scorer: str) -> Method:
    def method(division: Division, folder: Path, esm_model: str) -> Callable[[Path], Pool]:
        from punt_gui.predicting.all_against_all import Comparison

        known = folder / "study.fa"

        def hits(queries: Path) -> Path:
            with punt_gui.Runner() as runner:
                options = {"esm_model": esm_model} if scorer == "esm" else {}
                comparison = Comparison(scorer, queries, known, runner, keep=200, **options)
                comparison.write(table := queries.with_suffix(".tsv"))
            return table

        policy = tuned_policy(punt_gui.make_study(division.study, nn=hits(known)))
        return lambda queries: Pool(policy, punt_gui.apply_policy(policy, hits(queries), queries=queries))

    return method


def built(recipe: str) -> Method:
    def method(division: Division, folder: Path, esm_model: str) -> Callable[[Path], Pool]:
        study = punt_gui.build_study(folder / "study.fa", division.study, recipe=recipe, esm_model=esm_model)
        policy = tuned_policy(study)
        return lambda queries: Pool.of_sequences(policy, study, queries)

    return method


METHODS = {
    "MMseqs2's hits": score_files("mmseqs"),
    "ESM-2's hits": score_files("esm"),
    "plain recipe": built("plain"),
    "best recipe": built("best"),
}


def batch_figures(pool: Pool, classes: Strings, rows: Ints) -> dict[str, float]:
    batch = pool.answer(rows)
    wrong = batch.names[batch.proposed] != classes[rows]
    answered, accepted = batch.stage >= 0, batch.offers.accepted.copy()
    accepted[list(batch.copies)] = True
    order = np.argsort(-batch.log_odds[accepted], kind="stable")
    meets = np.cumsum(wrong[accepted][order]) <= TARGET * np.arange(1, len(order) + 1)
    return {
        "error": wrong[answered].sum() / max(answered.sum(), 1),
        "fixed error": wrong[accepted].sum() / max(accepted.sum(), 1),
        "answers": answered.sum(),
        "hindsight": np.flatnonzero(meets).max(initial=-1) + 1,
        "lost": (accepted.sum() - answered.sum()) / len(rows),
        "novel": batch.novel_share or 0,
    }


def one_at_a_time(pool: Pool) -> float:
    return np.mean([pool.answer(np.array([row])).stage[0] >= 0 for row in range(len(pool))])


def other_queries(division: Division, sequences: dict[str, str], seed: int) -> dict[str, list[str]]:
    """Sequences that should get no answer, and close relatives of references, which should."""
    random = np.random.default_rng(seed)
    pool = [sequences[name] for name in random.permutation(division.pool.ids[~division.is_novel])[:200]]
    known = [sequences[name] for name in random.permutation(division.study.ids)[:200]]
    shuffled = ["".join(random.permutation(list(each))) for each in pool]
    others = ["".join(random.permutation(list(each))) for each in known]
    close = [
        "".join(np.where(random.random(len(a)) < 0.3, list(b), list(a))) for a, b in zip(known, others, strict=True)
    ]
    by_length = sorted(close, key=len)
    return {
        "shuffled sequences": shuffled,
        "tags, linkers and repeats": TAGS,
        "the first 40% of a domain": [each[: len(each) * 2 // 5] for each in close[:100]],
        "two domains of like length joined": [a + b for a, b in zip(by_length[::2], by_length[1::2], strict=True)],
        "references with 30% of residues changed": close[:100],
    }


@dataclass(frozen=True)
class SplitFigures:
    """`batches` is by way of drawing and novel share. `alone` has the share answered of each kind of other query."""

    batches: dict[tuple[str, float], list[dict[str, float]]]
    alone: dict[str, float]


def measure_split(name: str, seed: int, esm_model: str) -> SplitFigures | None:
    """None if no setting qualifies."""
    sequences = {record.id: record.sequence for record in read_fasta(DOMAINS)}
    division, random = divide(seed), np.random.default_rng(seed)
    alone = {}
    with tempfile.TemporaryDirectory() as place:
        folder = Path(place)
        write_fasta(folder / "study.fa", {each: sequences[each] for each in division.study.ids})
        try:
            score = METHODS[name](division, folder, esm_model)
        except Unreachable:
            return None
        pool = score(write_fasta(folder / "pool.fa", {each: sequences[each] for each in division.pool.ids}))
        for kind, texts in other_queries(division, sequences, seed).items() if "recipe" in name else ():
            others = write_fasta(folder / "others.fa", {f"q{at}": text for at, text in enumerate(texts)})
            alone[kind] = one_at_a_time(score(others))
    classes, batches = division.pool.classes, defaultdict(list)
    for way, weights in (("by row", np.ones(len(classes))), ("evenly by superfamily", evenly_by(classes))):
        known, novel = (weights * rows / (weights * rows).sum() for rows in (~division.is_novel, division.is_novel))
        for share in NOVEL_SHARES:
            for _ in range(BATCHES):
                count = round(share * SIZE)
                rows = [random.choice(len(classes), n, p=p) for n, p in ((SIZE - count, known), (count, novel))]
                batches[way, share].append(batch_figures(pool, classes, np.concatenate(rows)))
    return SplitFigures(dict(batches), alone)


def summary(name: str, splits: list[SplitFigures]) -> Iterator[Row]:
    batches = {key: [each for split in splits for each in split.batches[key]] for key in splits[0].batches}
    alone = {kind: [split.alone[kind] for split in splits] for kind in splits[0].alone}
    for (way, share), figures in batches.items():
        mean = {key: 100 * np.mean([each[key] for each in figures]) for key in figures[0]}
        what = f"{name}, {share:.0%} novel, {way}"
        yield Row(f"{what}: error ({mean['fixed error']:.1f}% at fixed cutoffs)", mean["error"], "%", at_most=6)
        answers = f"{what}: {mean['answers'] / 100:.1f} answers, as a share of hindsight's"
        yield Row(answers, 100 * mean["answers"] / mean["hindsight"], "%", at_least=80)
        yield Row(f"{what}: novel share as estimated", mean["novel"], "%")
        if (way, share) == ("by row", 0):
            yield Row(f"{what}: coverage lost", mean["lost"], "points", at_most=2)
    for kind, shares in alone.items():
        is_junk = kind.startswith(("shuffled", "tags"))
        yield Row(f"{name}: answered one at a time, {kind}", 100 * np.mean(shares), "%", 1 if is_junk else None)


def run(esm_model: str = DEFAULT_MODEL, splits: int = SPLITS) -> Iterator[Row]:
    for name in METHODS:
        tuned = filter(None, (measure_split(name, seed, esm_model) for seed in range(4 * SPLITS)))
        yield from summary(name, list(islice(tuned, splits)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--esm-model", default=DEFAULT_MODEL)
    parser.add_argument("--splits", type=int, default=SPLITS)
    for row in run(**vars(parser.parse_args())):
        print(row, flush=True)
