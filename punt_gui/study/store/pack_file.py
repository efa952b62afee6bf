"""The `.pack` file. docs/file-formats.md describes it."""

from dataclasses import asdict
from pathlib import Path

from punt_gui.core.arguments import command
from punt_gui.core.arrays import strings
from punt_gui.core.errors import PuntError
from punt_gui.core.progress import silent
from punt_gui.core.version import __version__
from punt_gui.study.class_tree import ClassTree
from punt_gui.study.json_value import JsonValue
from punt_gui.study.model import LanguageModel
from punt_gui.study.pack import Pack
from punt_gui.study.store.archive import DAMAGE, ArchiveReader, write_archive
from punt_gui.study.store.bundled import RESOURCES
from punt_gui.study.store.calibration_file import read_calibration
from punt_gui.study.store.file_kinds import FileKind, head_of, kind_of
from punt_gui.study.store.guard import check_output
from punt_gui.study.store.output import atomic_write

FORMAT = "punt-pack"
VERSION = 1  # It also rises when the search changes so that an older pack's rankers would no longer fit.
BUNDLED_PACK = RESOURCES / "packs" / "scope40-2.08.pack"
_LISTS = "ids", "classes", "families"


def save_pack(pack: Pack, path: str | Path) -> None:
    """Write a pack. Whatever goes wrong, an earlier file at `path` stays whole.

    Parameters
    ----------
    pack : Pack
    path : path
        It may replace another pack, and no other kind of file.
    """
    check_output(path, FileKind.PACK)
    manifest = {
        "format": FORMAT,
        "version": VERSION,
        "written_by": f"Punt {__version__}",
        "title": pack.title,
        "language_model": pack.language_model._asdict(),
        "calibration": asdict(pack.calibration),
        "arrays": list(pack.arrays),
    }
    references = {name: getattr(pack, name).tolist() for name in _LISTS} | {"tree": pack.tree.to_json()}
    arrays = {f"arrays/{name}": array for name, array in pack.arrays.items()}
    with atomic_write(path) as file:
        write_archive(file, {"pack": manifest, "references": references, **arrays}, silent)


def load_pack(path: str | Path | None = None) -> Pack:
    """Read a pack.

    Parameters
    ----------
    path : path, optional
        By default the bundled one, of SCOPe 2.08.

    Returns
    -------
    Pack
    """
    path, making = path or BUNDLED_PACK, command("pack", "make_pack")
    try:
        kind = kind_of(head_of(Path(path)))
    except OSError as error:
        raise PuntError(f"{path}: cannot be read ({error.strerror})") from error
    if kind is not FileKind.PACK:
        what = f"{kind.value}, not a pack" if kind else "not a Punt pack"
        raise PuntError(f"{path}: this is {what}. {making} makes one from a study or from labelled sequences.")
    try:
        with Path(path).open("rb") as file:
            archive = ArchiveReader(file, Path(path).stat().st_size, silent)
            manifest = JsonValue(archive.json("pack"))
            if (version := manifest["version"].whole_number()) == VERSION:
                return _pack(archive, manifest)
    except DAMAGE as error:
        raise PuntError(f"{path}: the pack is cut short or corrupt ({error}). Copy it or make it again.") from error
    raise PuntError(f"{path}: the pack is in format {version}, and this Punt reads format {VERSION}. Upgrade Punt.")


def _pack(archive: ArchiveReader, manifest: JsonValue) -> Pack:
    references = JsonValue(archive.json("references"))
    ids, classes, families = (strings(references[name].texts()) for name in _LISTS)
    if not len(ids) == len(classes) == len(families):
        raise ValueError("its ids, classes and families differ in number")
    calibration = read_calibration(manifest["calibration"], n_stages=0)
    assert calibration
    return Pack(
        manifest["title"].text(),
        ids,
        classes,
        families,
        ClassTree.from_json(references["tree"]),
        LanguageModel(*(manifest["language_model"][name].text() for name in LanguageModel._fields)),
        {name: archive.array(f"arrays/{name}") for name in manifest["arrays"].texts()},
        calibration,
    )
