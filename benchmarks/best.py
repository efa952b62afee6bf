"""The best recipe on the two bundled splits, and on the families of ASTRAL 2.06 that ASTRAL 1.59 lacks.

From an empty cache, embedding the three sets takes some four hours of one core. It needs the esm extra.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from benchmarks.harness import DATA, Row, calibration_error
from punt_gui.experiments.punting.full_coverage import full_coverage
from punt_gui.formats.fasta import read_fasta
from punt_gui.formats.labels.reader import read_labels
from punt_gui.models.build import build_study
from punt_gui.study.labels import TEST, Labels
from punt_gui.study.methods import method_name
from punt_gui.study.study import Study
from punt_gui.tuning.goal import Goal
from punt_gui.tuning.result import Unreachable
from punt_gui.tuning.search import tune

OLD, NEW = DATA / "astral95-1.59.fa.gz", DATA / "astral40-2.06.fa.gz"
# The full-coverage error, and the coverage at 5% with classes and with folds too.
GOALS = {"ASTRAL 1.59": (0.16, 0.8, 0.88), "SCOP40": (0.1, 0.89, 0.94)}


def new_family_labels() -> Labels:
    """Punt's usual split of 2.06, without the test families that 1.59 may have.

    Codes and ids changed between the releases, so a family is dropped for its code, or any member's PDB entry or
    sequence.
    """
    old = read_fasta(OLD)
    seen = {mark for each in old for mark in (each.description.split()[0], each.id[1:5], each.sequence)}
    labels, sequences = read_labels(NEW).split().labels, {each.id: each.sequence for each in read_fasta(NEW)}
    rows = zip(labels.ids, labels.families, strict=True)
    known = {family for name, family in rows if seen & {family, name[1:5], sequences[name]}}
    kept = (labels.splits != TEST) | np.array([family not in known for family in labels.families])
    return Labels(labels.ids[kept], labels.classes[kept], labels.families[kept], labels.splits[kept])


def inputs() -> Iterator[tuple[str, dict[str, Any]]]:
    yield "ASTRAL 1.59", {"sequences": OLD, "labels": "sequence"}
    states, letters = (DATA / f"scop40-2.01.{kind}.fa.gz" for kind in ("3di", "aa"))
    yield "SCOP40", {"structures": states, "sequences": letters, "labels": "structure"}
    yield "ASTRAL 2.06, new families", {"sequences": NEW, "labels": new_family_labels()}


def tuned(study: Study, name: str, goal: float | None = None, overall_goal: float | None = None) -> list[Row]:
    try:
        tuning = tune(study, Goal(0.05))
    except Unreachable:
        return [Row(f"{name}: coverage, tuned for 5% error (no setting qualifies)", 0, "", at_least=goal)]
    overall = tuning.overall or tuning
    return [
        Row(f"{name}: coverage, tuned for 5% error", tuning.coverage.value, "", at_least=goal),
        Row(f"{name}: error at that coverage", tuning.error.value, "", at_most=goal and 0.06),
        Row(f"{name}: coverage with folds", overall.coverage.value, "", at_least=overall_goal),
        Row(f"{name}: error with folds", overall.error.value, "", at_most=goal and 0.06),
    ]


def figures(study: Study, name: str) -> list[Row]:
    most, *least = GOALS.get(name, (None, None, None))
    table, tests = full_coverage(study), study.labels.test_rows
    rows = [Row(f"{name}: test rows", len(tests), "")]
    for method in table.missed:
        goal = most if method == "fused" else None
        rows.append(Row(f"{name}: full-coverage error, {method_name(method)}", table.error(method), "", goal))
    top = study.ranking("fused").top.take(tests)
    probability, right = np.nan_to_num(top.scores[:, 0]), top.classes[:, 0] == study.truth[tests]
    rows.append(Row(f"{name}: mean probability, where {right.mean():.3f} are right", probability.mean(), ""))
    rows.append(Row(f"{name}: calibration error", calibration_error(probability, right), "", at_most=0.03))
    return rows + tuned(study, name, *least)


def run() -> list[Row]:
    return [row for name, given in inputs() for row in figures(build_study(**given, recipe="best", keep=100), name)]
