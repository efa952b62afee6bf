"""A batch as a file, so that the window can show it again without scoring it again."""

from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import numpy as np

from punt_gui.core.arrays import offsets, strings
from punt_gui.core.errors import PuntError
from punt_gui.core.progress import silent
from punt_gui.core.ranking import Top
from punt_gui.predicting.batch import Batch
from punt_gui.predicting.fold_answers import FoldAnswers
from punt_gui.predicting.predictions import Copy, Predictions
from punt_gui.predicting.support import BestHits
from punt_gui.scorers.domain import Domain
from punt_gui.study.calibration import BatchEstimate
from punt_gui.study.class_tree import ClassTree
from punt_gui.study.json_value import BadValue, JsonValue
from punt_gui.study.store.archive import DAMAGE, ArchiveReader, write_archive
from punt_gui.study.store.output import atomic_write
from punt_gui.study.store.policy_file import read_rule, rule_to_json
from punt_gui.study.store.study_file import contribution_members, read_contributions

VERSION = 1


def save_batch(batch: Batch, path: Path) -> None:
    predictions, domains = batch.predictions, batch.predictions.domains
    traces = [np.empty((0, 3)) if each.trace is None else each.trace for each in domains.values()]
    head: dict[str, Any] = {
        "version": VERSION,
        "key": batch.key,
        "title": batch.title,
        "remarks": list(batch.remarks),
        "names": predictions.names.tolist(),
        "rules": [rule_to_json(rule) for rule in predictions.rules],
        "tree": predictions.tree.to_json(),
        "q_limit": predictions.q_limit,
        "refusals": list(predictions.refusals.items()),
        "copies": list(predictions.copies.items()),
    }
    members: dict[str, Any] = {
        "batch": head,
        "ids": predictions.ids.tolist(),
        "domains": [(name, each.sequence, each.description) for name, each in domains.items()],
        "traces/starts": offsets(np.array([len(trace) for trace in traces], dtype=int)),
        "traces/xyz": np.concatenate([np.empty((0, 3)), *traces], dtype=np.float32),
    }
    for place, top in enumerate(predictions.tops):
        members |= {f"tops/{place}/{name}": array for name, array in top._asdict().items()}
    if predictions.asked is not None:
        members["asked"] = predictions.asked
    if predictions.estimate:
        head["estimate"] = asdict(predictions.estimate)
        members |= {"q_values": head["estimate"].pop("q_values"), "log_odds": predictions.log_odds}
        members["novelty"] = head["estimate"].pop("novelty")
    if predictions.folds:
        members |= {f"folds/{name}": array for name, array in vars(predictions.folds).items()}
    if hits := predictions.hits:
        head["hits"] = {"references": hits.references.tolist(), "classes": hits.classes.tolist(), "units": hits.units}
        members |= {"hits/targets": hits.targets, "hits/scores": hits.scores, "hits/ranges": hits.ranges}
    if contributions := predictions.contributions:
        head["contributions"] = contributions.sources
        members |= {f"fused/{name}": array for name, array in contribution_members(contributions).items()}
    with atomic_write(path) as file:
        write_archive(file, members, silent)


def read_batch(path: Path) -> Batch:
    try:
        with path.open("rb") as file:
            archive = ArchiveReader(file, path.stat().st_size, silent)
            head = archive.json("batch")
            if head["version"] != VERSION:
                raise ValueError("it is from another version of Punt")
            predictions = _predictions(archive, head)
        return Batch(head["key"], head["title"], predictions, head["remarks"])
    except (*DAMAGE, BadValue) as error:
        cause = getattr(error, "strerror", None) or error
        raise PuntError(f"{path}: the saved answers cannot be read ({cause})") from error


def _predictions(archive: ArchiveReader, head: dict[str, Any]) -> Predictions:
    rules = tuple(map(read_rule, JsonValue(head["rules"], "rules").items()))
    tops = (Top(*(archive.array(f"tops/{place}/{name}") for name in Top._fields)) for place in range(len(rules)))
    estimate = None
    if is_estimated := "estimate" in head:
        estimate = BatchEstimate(archive.array("q_values"), **head["estimate"], novelty=archive.array("novelty"))
    folds = (archive.array(f"folds/{each.name}") for each in fields(FoldAnswers))
    return Predictions(
        strings(archive.json("ids")),
        strings(head["names"]),
        rules,
        tuple(tops),
        ClassTree.from_json(JsonValue(head["tree"], "tree")),
        estimate=estimate,
        q_limit=head["q_limit"],
        refusals=dict(head["refusals"]),
        copies={row: Copy(*copy) for row, copy in head["copies"]},
        log_odds=archive.array("log_odds") if is_estimated else None,
        hits=_hits(archive, head["hits"]) if "hits" in head else None,
        contributions=read_contributions(archive, "fused", head),
        domains=_domains(archive),
        asked=archive.array("asked") if "asked.npy" in archive else None,
        folds=FoldAnswers(*folds) if "folds/passing.npy" in archive else None,
    )


def _hits(archive: ArchiveReader, entry: dict[str, Any]) -> BestHits:
    arrays = (archive.array(f"hits/{name}") for name in ("targets", "scores", "ranges"))
    return BestHits(strings(entry["references"]), strings(entry["classes"]), entry["units"], *arrays)


def _domains(archive: ArchiveReader) -> dict[str, Domain]:
    traces = np.split(archive.array("traces/xyz"), archive.array("traces/starts")[1:-1])
    return {
        name: Domain(name, sequence, trace=trace if len(trace) else None, description=description)
        for (name, sequence, description), trace in zip(archive.json("domains"), traces, strict=False)
    }
