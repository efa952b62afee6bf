"""`punt build --nn psiblast --svm profile` on ASTRAL 1.59 from an empty cache, and the study that it gives."""

import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import Row
from benchmarks.sequence_scorers import ASTRAL
from punt_gui.compute.runner import Runner
from punt_gui.experiments.punting.full_coverage import full_coverage
from punt_gui.models.build import build_file, build_study
from punt_gui.models.stored import from_model
from punt_gui.scorers.blocks.row_blocks import row_blocks
from punt_gui.scorers.registry import make_scorer
from punt_gui.study.methods import method_name
from punt_gui.study.study import Study

BASELINE = {"svm-only": 0.803, "nn-only": 0.792, "svm-first": 0.778, "nn-first": 0.751}
RECIPE = {"nn": "psiblast", "svm": "profile"}


def errors(study: Study, name: str, slack: float | None = None) -> list[Row]:
    table = {row[0]: row[3] for row in full_coverage(study).errors().rows}
    return [
        Row(
            f"{name}: full-coverage error, {method_name(method)}",
            table[method_name(method)],
            "",
            slack and base + slack,
        )
        for method, base in BASELINE.items()
    ]


def timed_build(folder: Path) -> tuple[Study, list[Row]]:
    """PSI-BLAST's share is taken within the run: the time during which it runs, and its processes' CPU time."""
    searching = []

    def watch(step: str, done: float | None) -> None:
        if step.startswith("Searching") and done is not None:
            searching.append(time.perf_counter())

    before, start = os.times(), time.perf_counter()
    study = build_file(folder / "study.punt", ASTRAL, "sequence", Runner(cache=folder, progress=watch), **RECIPE)
    wall, after = time.perf_counter() - start, os.times()
    ours, programs = (sum(after[at : at + 2]) - sum(before[at : at + 2]) for at in (0, 2))
    return study, [
        Row("build", wall, "s"),
        Row("build against its PSI-BLAST step", wall / (searching[-1] - searching[0]), "×", at_most=1.5),
        Row("build, CPU time", ours + programs, "s"),
        Row("build against BLAST's own CPU time", (ours + programs) / programs, "×", at_most=1.5),
    ]


def timed_kernel(study: Study, folder: Path, sigma: float) -> list[Row]:
    kernel, domains = make_scorer("profile", {"sigma": sigma}), from_model(study)[2]
    profiles = kernel.prepare(domains, domains, Runner(cache=folder))
    start, processor = time.perf_counter(), time.process_time()
    rows = sum(len(each.rows) for each in row_blocks(kernel, profiles, profiles, [], Runner(cache=folder / str(sigma))))
    what = f"profile kernel of {rows:,} profiles, k = 4, σ = {sigma:g}"
    return [
        Row(what, time.perf_counter() - start, "s", at_most=120),
        Row(f"{what}, CPU time", time.process_time() - processor, "s"),
    ]


def run() -> list[Row]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        study, rows = timed_build(folder)
        rows += timed_kernel(study, folder, 7.0) + timed_kernel(study, folder, 8.0) + errors(study, "plain", 0.02)
        for option in ("codes", "cv_thresholds"):
            other = build_study(ASTRAL, "sequence", runner=Runner(cache=folder), **RECIPE, **{option: True})
            rows += errors(other, option)
    return rows
