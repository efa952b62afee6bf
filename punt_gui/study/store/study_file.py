"""The `.punt` file: which members a study is saved as. docs/file-formats.md describes it."""

import zipfile
from dataclasses import asdict
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from punt_gui.core.arguments import command
from punt_gui.core.arrays import Strings, offsets, strings
from punt_gui.core.errors import PuntError
from punt_gui.core.lra import Scale
from punt_gui.core.progress import Progress, silent
from punt_gui.core.ranking import PLACES, Ranking, Top
from punt_gui.core.sparse import Matrix, Sparse
from punt_gui.core.thresholds import Pools
from punt_gui.core.version import __version__
from punt_gui.study.class_tree import ClassTree
from punt_gui.study.databases import CATH, ECOD
from punt_gui.study.json_value import JsonValue
from punt_gui.study.labels import Labels
from punt_gui.study.row_details import Contributions
from punt_gui.study.scorer_names import FUSED
from punt_gui.study.scores import Scores, Source, current_measure
from punt_gui.study.store.archive import DAMAGE, ArchiveReader, write_archive
from punt_gui.study.store.file_kinds import FileKind
from punt_gui.study.store.guard import check_output
from punt_gui.study.store.model_members import model_members, read_model
from punt_gui.study.store.output import atomic_write
from punt_gui.study.store.whereabouts import record_sighting
from punt_gui.study.study import Study

FORMAT = "punt-study"
VERSION = 2
RANKED_CELLS = 5_000_000  # A matrix of more cells is saved with its ranking, which takes seconds to make.


def save_study(study: Study, path: str | Path, progress: Progress = silent) -> None:
    """Write a study. Whatever goes wrong, an earlier file at `path` stays whole.

    Parameters
    ----------
    study : Study
    path : path
        It may replace another study, and no other kind of file.
    progress : callable, optional
        Is given each step's name and its share done.
    """
    check_output(path, FileKind.STUDY)
    labels = study.labels
    manifest: dict[str, Any] = {
        "format": FORMAT,
        "version": VERSION,
        "written_by": f"Punt {__version__}",
        "title": study.title,
        "sources": {part: asdict(source) for part, source in study.sources.items()},
        "extras": dict(study.extras),
        "scorers": {},
        "model": None,
    }
    members: dict[str, Any] = {
        "manifest": manifest,
        "labels/ids": labels.ids.tolist(),
        "labels/classes": labels.classes.tolist(),
        "labels/families": labels.families.tolist(),
        "labels/splits": labels.splits.astype(np.int8),
        "labels/tree": labels.tree.to_json(),
        "sequences": dict(study.sequences),
        "descriptions": dict(study.descriptions),
        "coordinates/ids": list(study.coordinates),
        "coordinates/starts": offsets(np.array([len(xyz) for xyz in study.coordinates.values()], dtype=int)),
        "coordinates/xyz": np.concatenate([np.empty((0, 3)), *study.coordinates.values()], dtype=np.float32),
    }
    for number, scorer in enumerate(study.scorers, 1):
        entry, arrays = _scorer_members(study, scorer, progress)
        folder = f"scorers/{number}"
        manifest["scorers"][scorer] = {"folder": folder, **entry}
        members |= {f"{folder}/{name}": array for name, array in arrays.items()}
    if study.model:
        manifest["model"], arrays = model_members(study.model)
        members |= arrays
    with atomic_write(path) as file:
        write_archive(file, members, progress)
    record_sighting(Path(path))


def _scorer_members(study: Study, scorer: str, progress: Progress) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    scores = study.scorers[scorer]
    matrix = scores.matrix
    arrays = _matrix_members(matrix, "")
    for part, other in (("decoys", scores.decoys), ("junk", scores.junk)):
        if other is not None:
            arrays |= _matrix_members(other, f"{part}/")
    entry = {
        "classes": None if scores.pairwise else scores.targets.tolist(),
        "sparse": isinstance(matrix, Sparse),
        "higher_is_better": bool(scores.higher_is_better),
        "measure": scores.measure,
        "source": asdict(scores.source),
        "fused_from": list(scores.fused_from),
        "reads_domains": scores.reads_domains,
        "cost": dict(scores.cost),
    }
    if scores.contributions:
        entry["contributions"] = scores.contributions.sources
        arrays |= contribution_members(scores.contributions)
    if arrays["values"].size > RANKED_CELLS:
        ranking = study.ranking(scorer, 1, progress)
        entry["ranking"] = asdict(ranking.scale)
        arrays |= {f"top/{name}": array for name, array in ranking.top._asdict().items()}
        arrays |= {f"negatives/{name}": array for name, array in vars(ranking.negatives).items()}
    return entry, arrays


def contribution_members(contributions: Contributions) -> dict[str, np.ndarray]:
    return {"contributions/classes": contributions.classes, "contributions/steps": contributions.steps}


def read_contributions(archive: ArchiveReader, folder: str, entry: dict[str, Any]) -> Contributions | None:
    if "contributions" not in entry:
        return None
    classes, steps = (archive.array(f"{folder}/contributions/{name}", "i") for name in ("classes", "steps"))
    return Contributions(tuple(_texts(entry["contributions"])), classes, steps)


def _matrix_members(matrix: Matrix, folder: str) -> dict[str, np.ndarray]:
    arrays = vars(matrix) if isinstance(matrix, Sparse) else {"values": matrix}
    return {folder + name: array for name, array in arrays.items()}


def read_study(path: str | Path, progress: Progress = silent) -> Study:
    """Read a study file. A refusal says whether it is no study, cut short, corrupt or too new."""
    try:
        file = Path(path).open("rb")  # noqa: SIM115
    except OSError as error:
        raise PuntError(f"{path}: cannot be read ({error.strerror})") from error
    with file:
        _check_whole(file, path)
        try:
            archive = ArchiveReader(file, Path(path).stat().st_size, progress)
            manifest = archive.json("manifest")
            if manifest["format"] != FORMAT or manifest["version"] < 1:
                raise ValueError("its manifest is not a study's")
            if manifest["version"] <= VERSION:
                return _study(archive, manifest)
        except DAMAGE as error:
            raise PuntError(f"{path}: the study is corrupt ({error}). Restore a copy, or make it again.") from error
    raise PuntError(
        f"{path}: the study is in format {manifest['version']}, from a newer Punt; "
        f"this one reads up to format {VERSION}. Upgrade Punt to open it."
    )


def read_ids(path: Path) -> list[str]:
    """A study's ids alone; none if the file is not a readable study."""
    try:
        with path.open("rb") as file:
            return _texts(ArchiveReader(file, path.stat().st_size, silent).json("labels/ids")).tolist()
    except DAMAGE:
        return []


def _check_whole(file: BinaryIO, path: str | Path) -> None:
    head = file.read(43)
    if not head:
        raise PuntError(f"{path}: the file is empty")
    is_zip = zipfile.is_zipfile(file)
    # The manifest comes first, so even a cut file shows that it was a study.
    if not is_zip and b"PK\x03\x04".startswith(head[:4]) and b"manifest.json".startswith(head[30:]):
        raise PuntError(f"{path}: the study is cut short, as by a copy that did not finish. Copy it again.")
    if not is_zip or head[30:] != b"manifest.json":
        raise PuntError(
            f"{path}: this is not a Punt study. {command('import', 'make_study')} makes one from scores and labels."
        )


def _texts(values: Any) -> Strings:
    "".join(values).encode()  # Fails on anything but text.
    return strings(values)


def _text_map(values: dict[str, Any]) -> dict[str, str]:
    return dict(zip(values, _texts(values.values()), strict=True))


def _study(archive: ArchiveReader, manifest: dict[str, Any]) -> Study:
    ids, classes, families = (_texts(archive.json(f"labels/{name}")) for name in ("ids", "classes", "families"))
    entries = _scorer_entries(manifest["scorers"])
    scorers = {name: _scores(archive, entry, ids) for name, entry in entries.items()}
    starts, xyz = archive.array("coordinates/starts", "i", 1), archive.array("coordinates/xyz", "f", 2)
    model = manifest["model"]
    study = Study(
        Labels(ids, classes, families, archive.array("labels/splits", "i", 1), _tree(archive, manifest, classes)),
        scorers,
        extras=dict(manifest.get("extras", {})),
        title=str(manifest["title"]),
        sources={part: Source(**_text_map(source)) for part, source in manifest["sources"].items()},
        sequences=_text_map(archive.json("sequences")),
        descriptions=_text_map(archive.json("descriptions")),
        coordinates={name: xyz[starts[i] : starts[i + 1]] for i, name in enumerate(archive.json("coordinates/ids"))},
        model=model and read_model(archive, model),
    )
    for name, entry in entries.items():
        if "ranking" in entry:
            study.rankings[name, 1] = _ranking(archive, entry["folder"], Scale(**entry["ranking"]), study)
    return study


def _tree(archive: ArchiveReader, manifest: dict[str, Any], classes: Strings) -> ClassTree:
    """A study that was saved without one gets the tree that its codes spell."""
    if "labels/tree.json" in archive:
        return ClassTree.from_json(JsonValue(archive.json("labels/tree"), "labels/tree"))
    origin = manifest["sources"].get("labels", {}).get("options", "")
    database = next((each for each in (CATH, ECOD) if f"{each.name} domain list" in origin), None)
    return ClassTree.of_codes(classes, database)


def _scorer_entries(stored: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """In format 1 a scorer's folder has its name, and the one named "fused" is fused from all the others."""
    others = [name for name in stored if name != FUSED]
    return {
        name: {"folder": name, "fused_from": others if name == FUSED else [], **entry} for name, entry in stored.items()
    }


def _matrix(archive: ArchiveReader, folder: str) -> Matrix:
    if f"{folder}/starts.npy" not in archive:
        return archive.array(f"{folder}/values", "f", 2)
    starts, columns = (archive.array(f"{folder}/{name}", "i", 1) for name in ("starts", "columns"))
    return Sparse(starts, columns, archive.array(f"{folder}/values", "f", 1))


def _scores(archive: ArchiveReader, entry: dict[str, Any], ids: Strings) -> Scores:
    folder, fused_from = entry["folder"], tuple(_texts(entry["fused_from"]))
    decoys, junk = (
        _matrix(archive, f"{folder}/{part}") if f"{folder}/{part}/values.npy" in archive else None
        for part in ("decoys", "junk")
    )
    pairwise = entry["classes"] is None
    targets = ids if pairwise else _texts(entry["classes"])
    source = Source(**_text_map(entry["source"]))
    higher_is_better, measure = bool(entry["higher_is_better"]), current_measure(str(entry["measure"]))
    return Scores(
        _matrix(archive, folder),
        targets,
        pairwise,
        higher_is_better,
        measure,
        source,
        decoys,
        junk,
        fused_from=fused_from,
        reads_domains=bool(entry.get("reads_domains")),
        cost=_cost(entry.get("cost", {})),
        contributions=read_contributions(archive, folder, entry),
    )


def _cost(parts: dict[str, Any]) -> dict[str, float]:
    if not all(0 <= seconds < np.inf for seconds in parts.values()):
        raise ValueError("a scorer's cost is no number of seconds")
    return parts


def _ranking(archive: ArchiveReader, folder: str, scale: Scale, study: Study) -> Ranking:
    top = Top(archive.array(f"{folder}/top/classes", "i"), archive.array(f"{folder}/top/scores", "f"))
    pools = Pools(
        archive.array(f"{folder}/negatives/starts", "i", 1), archive.array(f"{folder}/negatives/values", "f", 1)
    )
    if not (
        top.classes.shape == top.scores.shape == (len(study.labels), PLACES)
        and -1 <= top.classes.min() <= top.classes.max() < len(study.classes) == len(pools.starts) - 1
        and pools.starts[0] == 0
        and pools.starts[-1] == len(pools.values)
        and (np.diff(pools.starts) >= 0).all()
    ):
        raise ValueError("its ranking does not fit its labels")
    return Ranking(top, pools, scale)
