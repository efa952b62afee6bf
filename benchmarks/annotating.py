"""Annotating whole proteins: accuracy on real chains, what compression costs, speed against phmmer, and shuffles.

    python -m benchmarks.annotating accuracy --model 35M [--chains test]
    python -m benchmarks.annotating compression --model 35M
    python -m benchmarks.annotating proteome [--pack FILE] [--count 300]
    python -m benchmarks.annotating shuffled [--pack FILE] [--count 300]

The chains' references are SCOP40 without the test chains' domains, and without those of the chains that are annotated.
The method was chosen on the first 800 development chains; `--skip 800 --count 726` takes others.
`--output` keeps the answers, and `--save-pack` the pack.
"""

import argparse
import csv
import resource
import runpy
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

import punt_gui
from benchmarks.harness import DATA, PUNT, Row, measure_process, write_fasta
from punt_gui.formats.fasta import Record, read_fasta
from punt_gui.predicting.annotating.annotations import Annotations
from punt_gui.predicting.annotating.pack_steps import CODE_BYTES
from punt_gui.predicting.annotating.packing import PACK_MODEL
from punt_gui.scorers.embedding.checkpoint import REVISIONS
from punt_gui.study.pack import Pack

CHAINS = DATA.parent / "chains"
SCOP40, PROTEOME, BUNDLED = DATA / "scop40-2.01.aa.fa.gz", DATA / "ecoli-k12.fa.gz", DATA / "astral40-2.08.fa.gz"
MODELS = {name.split("_")[2]: name for name in REVISIONS}
TARGETS = 0.05, 0.02, 0.1
UNCOMPRESSED = 256  # A byte for each dimension.
PHMMER_E_VALUE = 1e-3  # For the whole set of references.
WELL_KNOWN = {
    "P00722": "β-galactosidase: b.18.1, b.1.4, c.1.8, b.1.4, b.30.5",
    "P0CE47": "elongation factor Tu: c.37.1, b.43.3, b.44.1",
    "P0ACJ8": "catabolite activator protein: b.82.3, a.4.5",
    "P03023": "lac repressor: a.35.1, c.93.1",
    "P0AD61": "pyruvate kinase: b.58.1 within c.1.12, then c.49.1",
    "P0AEG4": "DsbA: c.47.1",
}


def read_table(path: Path) -> list[dict[str, str]]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def chains_and_truth(chains: str, count: int, skip: int) -> tuple[dict[str, str], list[dict[str, str]]]:
    """All test chains, or `count` development chains of which half have one domain, as the test chains do."""
    records, truth = read_fasta(CHAINS / f"{chains}.fa"), read_table(CHAINS / f"{chains}.tsv")
    if chains == "development":
        sizes = Counter(domain["chain"] for domain in truth)
        records = [records[at] for at in np.random.default_rng(0).permutation(len(records))]
        halves = ([each for each in records if (sizes[each.id] > 1) == several] for several in (False, True))
        records = [each for half in halves for each in half[skip // 2 : (skip + count) // 2]]
    sequences = {each.id: each.sequence for each in records}
    return sequences, [domain for domain in truth if domain["chain"] in sequences]


def pack_without(truth: list[dict[str, str]], model: str, code_bytes: int, runner: punt_gui.Runner) -> Pack:
    hidden = {domain["domain"] for domain in [*truth, *read_table(CHAINS / "test.tsv")]}
    with tempfile.TemporaryDirectory() as folder:
        references = write_fasta(
            Path(folder, "scop40.fa"), (each for each in read_fasta(SCOP40) if each.id not in hidden)
        )
        return punt_gui.make_pack(references, esm_model=MODELS.get(model, model), code_bytes=code_bytes, runner=runner)


def judged(annotations: Annotations, truth: list[dict[str, str]]) -> tuple[np.ndarray, np.ndarray]:
    """Each candidate's q-value and whether the chains' own rule counts it as right, the likeliest first."""
    answers = [
        {
            "id": protein.id,
            **{name: getattr(each, name) for name in ("start", "end", "predicted", "probability", "q_value")},
        }
        for protein in annotations.proteins
        for each in protein.candidates
    ]
    answers.sort(key=lambda answer: -answer["probability"])
    right = runpy.run_path(str(CHAINS / "score.py"))["judge"](truth, answers)
    return np.array([answer["q_value"] for answer in answers]), np.array(list(right))


def accuracy(
    model: str = PACK_MODEL,
    chains: str = "development",
    count: int = 800,
    skip: int = 0,
    code_bytes: int = CODE_BYTES,
    jobs: int | None = None,
    output: Path | None = None,
    save_pack: Path | None = None,
) -> Iterator[Row]:
    sequences, truth = chains_and_truth(chains, count, skip)
    with punt_gui.Runner(jobs) as runner:
        pack = pack_without(truth, model, code_bytes, runner)
        annotations = punt_gui.annotate(sequences, pack=pack, runner=runner)
    if save_pack:
        punt_gui.save_pack(pack, save_pack)
    if output:
        annotations.save(output)
    (q_values, right), what = (
        judged(annotations, truth),
        f"{model}, {code_bytes} bytes, {len(sequences)} {chains} chains",
    )
    for target in TARGETS:
        given, goal = right[q_values <= target], 80 if target == TARGETS[0] else None
        yield Row(f"{what}: domains found at a target of {target:.0%}", 100 * given.sum() / len(truth), "%", None, goal)
        yield Row("the error there", 100 * (1 - given.mean()), "%", 100 * target)
    errors = 1 - right.cumsum() / np.arange(1, len(right) + 1)
    in_hindsight = right.cumsum()[errors <= TARGETS[0]].max(initial=0)
    yield Row("found at 5% error, with the cutoff chosen on these chains", 100 * in_hindsight / len(truth), "%")
    yield Row("found at any target", 100 * right.sum() / len(truth), "%")


def compression(model: str = PACK_MODEL, count: int = 800, skip: int = 0, jobs: int | None = None) -> Iterator[Row]:
    for code_bytes in (CODE_BYTES, UNCOMPRESSED):
        yield from accuracy(model, "development", count, skip, code_bytes, jobs)


def proteome_sample(count: int) -> list[Record]:
    """All of E. coli if `count` is 0."""
    records = read_fasta(PROTEOME)
    return [records[at] for at in np.sort(np.random.default_rng(0).permutation(len(records))[: count or None])]


def processor_seconds(*command: object) -> tuple[float, float]:
    """Those of a command and its children, and its peak memory in MB."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    megabytes = measure_process(list(map(str, command))).megabytes
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, megabytes


def shares_covered(tool: str, records: list[Record], stretches: Iterable[tuple[str, int, int]]) -> Iterator[Row]:
    covered = {each.id: np.zeros(len(each.sequence), dtype=bool) for each in records}
    for name, start, end in stretches:
        covered[name][start - 1 : end] = True
    yield Row(f"{tool}: proteins with a domain", 100 * np.mean([each.any() for each in covered.values()]), "%")
    yield Row(f"{tool}: residues in a domain", 100 * np.concatenate(list(covered.values())).mean(), "%")


def proteome(
    pack: Path | None = None, references: Path = BUNDLED, count: int = 0, jobs: int | None = None
) -> Iterator[Row]:
    """On the CPU, from an empty cache. `references` has the pack's sequences, for phmmer."""
    records, packed = proteome_sample(count), set(punt_gui.load_pack(pack).ids)
    with tempfile.TemporaryDirectory() as name:
        proteins, table = write_fasta(Path(name, "proteins.fa"), records), Path(name, "domains.tsv")
        options = [*(["--with", pack] if pack else []), *(["--jobs", jobs] if jobs else []), "--device", "cpu"]
        own, megabytes = processor_seconds(
            PUNT, "annotate", proteins, "-o", table, "--cache", Path(name, "c"), *options
        )
        yield Row(f"Punt on {len(records):,} proteins of E. coli: processor time", own, "s")
        yield Row("Punt: memory", megabytes, "MB", at_most=4000)
        segments = [
            (row["id"], part) for row in read_table(table) if row["predicted"] for part in row["segments"].split("_")
        ]
        yield from shares_covered("Punt", records, ((id, *map(int, part.split("-"))) for id, part in segments))
        if not shutil.which("phmmer"):
            return
        database = write_fasta(
            Path(name, "references.fa"), (each for each in read_fasta(references) if each.id in packed)
        )
        hits = Path(name, "hits.txt")
        peer, _ = processor_seconds(
            "phmmer", "--cpu", 0, "--noali", "-o", "/dev/null", "--domtblout", hits, proteins, database
        )
        yield Row("phmmer: processor time", peer, "s")
        yield Row("Punt against phmmer", own / peer, "times", at_most=5)
        rows = [line.split() for line in hits.read_text().splitlines() if not line.startswith("#")]
        stretches = ((row[3], int(row[15]), int(row[16])) for row in rows if float(row[12]) <= PHMMER_E_VALUE)
        yield from shares_covered(f"phmmer at E ≤ {PHMMER_E_VALUE:g}", records, stretches)


def shuffled(pack: Path | None = None, count: int = 0, jobs: int | None = None) -> Iterator[Row]:
    """Alone, and among the real proteins, whose many right answers loosen the cutoff. Also prints the spot checks."""
    random = np.random.default_rng(0)
    real = {each.id: each.sequence for each in proteome_sample(count)}
    fake = {f"shuffled{at}": "".join(random.permutation(list(each))) for at, each in enumerate(real.values())}
    known = {each.id: each for each in read_fasta(PROTEOME) if any(code in each.id for code in WELL_KNOWN)}
    real |= {name: each.sequence for name, each in known.items()}
    with punt_gui.Runner(jobs) as runner:
        batches = {"alone": fake, "among the real ones": fake | real}
        found = {how: punt_gui.annotate(batch, pack=pack, runner=runner) for how, batch in batches.items()}
    for how, annotations in found.items():
        share = np.mean([bool(each.domains(TARGETS[0])) for each in annotations.proteins[: len(fake)]])
        yield Row(f"{len(fake):,} shuffled proteins that get a domain, {how}", 100 * share, "%", at_most=1)
    share = np.mean([bool(each.candidates) for each in found["alone"].proteins])
    yield Row("those that get one at any target", 100 * share, "%")
    for protein in (each for each in found["among the real ones"].proteins if each.id in known):
        expected = next(text for code, text in WELL_KNOWN.items() if code in protein.id)
        domains = [f"{each.predicted} {protein.chopping(each.segments)}" for each in protein.domains(TARGETS[0])]
        yield Row(f"{expected}. Found: {', '.join(domains)}", len(domains), "domains")


def run() -> Iterator[Row]:
    """All but the test chains, which are for a method that is frozen."""
    yield from compression()
    yield from proteome()
    yield from shuffled()


if __name__ == "__main__":
    parts = {part.__name__: part for part in (accuracy, compression, proteome, shuffled)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter, argument_default=argparse.SUPPRESS
    )
    parser.add_argument("part", choices=parts)
    parser.add_argument("--model", help=f"one of {', '.join(MODELS)}, a name on the hub, or a folder")
    parser.add_argument("--chains", choices=("development", "test"))
    for number in ("--count", "--skip", "--code-bytes", "--jobs"):
        parser.add_argument(number, type=int)
    for file in ("--pack", "--references", "--output", "--save-pack"):
        parser.add_argument(file, type=lambda name: Path(name).absolute())
    arguments = vars(parser.parse_args())
    for row in parts[arguments.pop("part")](**arguments):
        print(row, flush=True)
