"""The best recipe's cascade on a real release: its accuracy, and its speed against release 0.2.0.

The new domains are those of ASTRAL 2.08 whose PDB entries are in none of the earlier files, new superfamilies among
them. All others are the references. It needs the esm extra, and the speed needs git.
"""

import argparse
import json
import os
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

import punt_gui
from benchmarks.harness import DATA, ROOT, Row, calibration_error, released_checkout, write_fasta
from punt_gui.exploring.summary import describe_settings
from punt_gui.predicting.predictions import Predictions
from punt_gui.scorers.base import Domains
from punt_gui.scorers.embedding.checkpoint import DEFAULT_MODEL
from punt_gui.scorers.inputs import read_domains
from punt_gui.study.costs import Rounds
from punt_gui.study.policy import Policy
from punt_gui.study.scorer_names import FUSED, QUICK
from punt_gui.study.study import Study

EARLIER = "astral95-1.59.fa.gz", "scop40-2.01.aa.fa.gz", "astral40-2.06.fa.gz"
TARGET, SPEED_GOAL = 0.05, 4
# Both versions run these two. A cache serves one build and one timing, so it has the references but no query.
BUILD = """
import json, sys, punt_gui
fasta, study, cache, models = sys.argv[1:]
built = punt_gui.build_study(fasta, recipe="best", runner=punt_gui.Runner(cache=cache), **json.loads(models))
punt_gui.save_study(built, study)
"""
APPLY = """
import json, sys, time, punt_gui
study, policy, cache, *batches = sys.argv[1:]
study, runner = punt_gui.load_study(study), punt_gui.Runner(jobs=1, cache=cache)
is_saved = policy.endswith(".json")
policy = punt_gui.load_policy(policy) if is_saved else punt_gui.make_policy(study, punt_gui.Settings(policy, rho1=1))
clock = [0.0]
for batch in batches:
    punt_gui.apply_policy(policy, study=study, sequences=batch, runner=runner)
    clock.append(time.process_time())
print(json.dumps([end - start for start, end in zip(clock, clock[1:])]))
"""


class ReleaseTest(NamedTuple):
    references: Domains
    new: Domains

    @classmethod
    def read(cls) -> "ReleaseTest":
        entries = {domain.id[1:5] for name in EARLIER for domain in read_domains(DATA / name)}
        domains = read_domains(DATA / "astral40-2.08.fa.gz")
        return cls(*([each for each in domains if (each.id[1:5] in entries) == old] for old in (True, False)))


def tuned_policy(study: Study, any_cost: bool = False) -> Policy:
    tuning = punt_gui.tune(study, punt_gui.Goal(TARGET, any_cost=any_cost))
    return punt_gui.make_policy(study, tuning.settings, tuning.to_json())


def accuracy(test: ReleaseTest, saved: Path | None = None, **options: object) -> Iterator[Row]:
    """The study is read from `saved` if that exists, and is otherwise built with the `options` and written there."""
    with TemporaryDirectory() as folder, punt_gui.Runner() as runner:
        references, new = (write_fasta(Path(folder, f"{part}.fa"), getattr(test, part)) for part in test._fields)
        if saved and saved.exists():
            study = punt_gui.load_study(saved)
        else:
            study = punt_gui.build_study(references, recipe="best", runner=runner, **options)  # type: ignore[arg-type]
            if saved:
                punt_gui.save_study(study, saved)
        policies = {"no cascade": tuned_policy(study.with_scorers({QUICK: None}), True), "cascade": tuned_policy(study)}
        for name, policy in policies.items():
            measured = policy.measured
            yield Row(f"{name} ({describe_settings(policy.settings)}): tuned coverage", measured["coverage"], "")
            yield Row(f"{name}: tuned error", measured["error"], "")
            answers = punt_gui.apply_policy(policy, study=study, sequences=new, runner=runner)
            yield from _figures(name, answers, test.new, Rounds.of(study, policy.settings.stages))


def _figures(name: str, answers: Predictions, new: Domains, rounds: Rounds | None) -> Iterator[Row]:
    codes = [domain.description.split()[0].rpartition(".") for domain in new]
    classes, _, families = map(np.array, zip(*codes, strict=True))
    answered, wrong = answers.stage >= 0, answers.names[answers.proposed] != classes
    folds = np.array([code.rpartition(".")[0] for code in classes])
    either, either_wrong = answered | answers.gets_fold, np.where(answered, wrong, answers.fold_only != folds)
    lengths, asked = np.array([len(domain) for domain in new]), np.asarray(answers.asked)
    for which, rows in (("all", np.full(len(new), True)), ("outside .0 families", families != "0")):
        start = f"{name}, {which} ({rows.sum():,})"
        yield Row(f"{start}: coverage", answered[rows].mean(), "")
        yield Row(f"{start}: error", wrong[rows & answered].mean(), "")
        yield Row(f"{start}: coverage with folds", either[rows].mean(), "")
        yield Row(f"{start}: error with folds", either_wrong[rows & either].mean(), "")
        rated = rows & ~np.isnan(answers.probabilities)
        yield Row(f"{start}: calibration error", calibration_error(answers.probabilities[rated], ~wrong[rated]), "")
        reaching = np.array([np.average(asked[rows] > at, weights=lengths[rows]) for at in range(len(answers.rules))])
        for rule, share in zip(answers.rules, reaching, strict=True):
            yield Row(f"{start}: share of the residues that reach {rule.scorer}", share, "")
        if rounds:
            yield Row(f"{start}: 1,000 domains, by the study's costs", float(rounds.total(reaching)), "s")


def few_references(references: Domains, count: int) -> Domains:
    """The shortest domain of three families in each of some superfamilies, which is enough for a fused model."""
    shortest = {each.description.split()[0]: each for each in sorted(references, key=len, reverse=True)}
    chosen, members = [], Counter[str]()
    for code, domain in sorted(shortest.items(), key=lambda item: len(item[1])):
        superfamily, _, family = code.rpartition(".")
        if family != "0" and len(domain) >= 50 and members[superfamily] < 3:
            members[superfamily] += 1
            chosen.append((superfamily, domain))
    full = [superfamily for superfamily, size in members.items() if size == 3][: count // 3]
    return [domain for superfamily, domain in chosen if superfamily in full]


def _python(checkout: Path, program: str, *arguments: object) -> bytes:
    command = [sys.executable, "-c", program, *map(str, arguments)]
    return subprocess.check_output(command, cwd=checkout, env=os.environ | {"PYTHONPATH": str(checkout)})


def speed(
    test: ReleaseTest, queries: int, references: int, saved: Path | None, reaching: float | None, **models: object
) -> Iterator[Row]:
    """Processor time for 1,000 domains: that of starting up with one query, and that of some more, scaled up.

    0.2.0 gets few references, which favours it. Without a `saved` study so does this version, whose two stages are
    then timed apart, to be weighed by the share of the residues that are `reaching` the second.
    """
    first, *others = (test.new[at] for at in np.random.default_rng(0).permutation(len(test.new))[: queries + 1])
    scale = 999 * np.mean([len(domain) for domain in test.new]) / sum(map(len, others))
    with TemporaryDirectory() as name, released_checkout() as release:
        folder = Path(name)
        batches = write_fasta(folder / "first.fa", [first]), write_fasta(folder / "others.fa", others)
        fasta = write_fasta(folder / "few.fa", few_references(test.references, references))

        def built(checkout: Path, cache: str) -> Path:
            _python(checkout, BUILD, fasta, folder / f"{cache}.punt", folder / cache, json.dumps(models))
            return folder / f"{cache}.punt"

        def timed(checkout: Path, study: Path, policy: Path | str, cache: str) -> Sequence[float]:
            start_up, more = json.loads(_python(checkout, APPLY, study, policy, folder / cache, *batches))
            return start_up, scale * more

        then = sum(timed(release, built(release, "then"), FUSED, "then"))
        yield Row("0.2.0: 1,000 domains", then, "s")
        if saved:
            punt_gui.save_policy(tuned_policy(punt_gui.load_study(saved)), folder / "policy.json")
            now = sum(timed(ROOT, saved.absolute(), folder / "policy.json", "now"))
        else:
            study = built(ROOT, "now")
            (_, quick), (start_up, fused) = (timed(ROOT, study, stage, stage) for stage in (QUICK, FUSED))
            yield Row("starting up, with both models", start_up, "s")
            yield Row("the quick model: 1,000 domains", quick, "s")
            yield Row("the fused model: 1,000 domains", fused, "s")
            room = (then / SPEED_GOAL - start_up - quick) / fused
            yield Row(f"share of the residues that may reach it, for {SPEED_GOAL} times the speed", room, "")
            if reaching is None:
                return
            now = start_up + quick + reaching * fused
        yield Row(f"the cascade: 1,000 domains in {now:,.0f} s", then / now, "times as fast", at_least=SPEED_GOAL)


def run() -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        test, study = ReleaseTest.read(), Path(folder, "study.punt")
        yield from accuracy(test, study)
        yield from speed(test, 999, 60, study, None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("half", choices=["accuracy", "speed"])
    parser.add_argument("--study", type=Path, help="of the references; accuracy writes it if it does not exist")
    parser.add_argument("--esm-model", default=DEFAULT_MODEL)
    parser.add_argument("--second-model")
    parser.add_argument("--keep-automatic", action="store_true", help="accuracy: keep the references in .0 families")
    parser.add_argument("--queries", type=int, default=30, help="speed: how many to time")
    parser.add_argument("--references", type=int, default=60, help="speed: how many the studies built here have")
    parser.add_argument("--reaching", type=float, help="speed, without --study: the share that accuracy has measured")
    args, test = parser.parse_args(), ReleaseTest.read()
    models = {"esm_model": args.esm_model, "second_model": args.second_model}
    if args.half == "accuracy":
        rows = accuracy(test, args.study, keep_automatic=args.keep_automatic, **models)
    else:
        rows = speed(test, args.queries, args.references, args.study, args.reaching, **models)
    for row in rows:
        print(row, flush=True)


if __name__ == "__main__":
    main()
