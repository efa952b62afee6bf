"""A release's sequences, labels and names, in a folder."""

import os
import re
import shlex
import subprocess
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from punt_gui.core.arguments import argument
from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Progress, silent
from punt_gui.importing.fetching.download import NotPublished, download, is_downloaded, read_text
from punt_gui.importing.fetching.sites import PublicRelease, PublishedFile, public_release
from punt_gui.study.store.guard import Output, check_outputs
from punt_gui.study.store.output import make_folder

PARTS = ("sequences", "labels", "names")


@dataclass(frozen=True)
class FetchedRelease:
    """The files of a release on disk.

    Attributes
    ----------
    title : str
        Such as "SCOPe 2.08, 40% identity".
    credit : str
        Whom the domains and classes are owed to.
    sequences, labels, names : Path or None
        None if it was not asked for. One file may serve twice.
    """

    title: str
    credit: str
    sequences: Path | None
    labels: Path | None
    names: Path | None

    @property
    def files(self) -> list[Path]:
        return list(dict.fromkeys(filter(None, (self.sequences, self.labels, self.names))))

    @property
    def build_command(self) -> str:
        """The command that builds a study from these files, or "" without sequences and labels."""
        if not (self.sequences and self.labels):
            return ""
        options = {
            "--sequences": self.sequences,
            "--labels": self.labels != self.sequences and self.labels,
            "--names": self.names != self.labels and self.names,
            "--title": self.title,
            "--credit": self.credit,
            "-o": self.sequences.with_name(f"{re.sub(r'[^a-z0-9.]+', '-', self.title.lower())}.punt"),
        }
        words = ["punt", "build", *(str(word) for option in options.items() if option[1] for word in option)]
        return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def fetch(
    database: str,
    folder: str | Path | None = None,
    *,
    release: str | None = None,
    identity: int | None = None,
    only: str | Collection[str] = PARTS,
    mirror: str | Path | None = None,
    progress: Progress = silent,
) -> FetchedRelease:
    """Download a release of a public database from its makers' site.

    An interrupted download goes on where it stopped. A finished one is not asked for again, and no file is replaced.

    Parameters
    ----------
    database : {"scope", "cath", "ecod"}
    folder : path, optional
        It is made if need be. The default is one such as `scope-2.08` in the working folder.
    release : str, optional
        The default is SCOPe 2.08, CATH 4.4.0 or ECOD 295.2. SCOP's releases, such as "1.75", are on SCOPe's site.
    identity : int, optional
        The subset, by the percent identity that its domains stay under: 40 or 95 for SCOPe; 35, 60, 95 or 100 for
        CATH; 40, 70 or 99 for ECOD. The default is the lowest.
    only : str or collection of str, optional
        Some of "sequences", "labels" and "names".
    mirror : str or path, optional
        An address or a folder to use in place of the site, with the same layout. The default is `PUNT_MIRROR`.
    progress : callable, optional
        Is given each step's name and its share done.

    Returns
    -------
    FetchedRelease
    """
    chosen = public_release(database, release, identity)
    parts = [only] if isinstance(only, str) else list(only)
    if not parts or set(parts) - set(PARTS):
        raise PuntError(f"{argument('only')} takes some of {', '.join(PARTS)}, and not {only!r}")
    address = address_of(chosen, mirror)
    place = Path(chosen.stem if folder is None else folder)
    published: dict[str, PublishedFile] = {part: getattr(chosen.files, part) for part in PARTS if part in parts}
    if missing := [file for file in dict.fromkeys(published.values()) if not is_downloaded(place / file.name)]:
        make_folder(place)
        check_outputs(Output(place / file.name, None) for file in missing)
        progress(f"Asking for {chosen.title}", None)
        checksums = _checksums(address, chosen.files.checksums)
        for file in missing:
            try:
                _download_either(address, file, place, checksums, progress)
            except NotPublished as error:
                raise PuntError(f"{error}. Check that {chosen.title} exists, and has this subset.") from error
    paths = (place / published[part].name if part in published else None for part in PARTS)
    return FetchedRelease(f"{chosen.title}, {chosen.identity}% identity", chosen.site.credit, *paths)


def address_of(chosen: PublicRelease, mirror: str | Path | None = None) -> str:
    """Where the files will be asked for."""
    address = str(mirror or os.environ.get("PUNT_MIRROR") or chosen.site.address)
    if re.match(r"(https?://[^\s/]+|file://)\S*$", address) and address.isascii() and _is_well_formed(address):
        return address.rstrip("/")
    if not Path(address).is_dir():
        raise PuntError(f"{address}: a mirror is a folder, or an address that starts with https:// or http://")
    return Path(address).resolve().as_uri()


def _is_well_formed(address: str) -> bool:
    try:
        return urlsplit(address).port != 0
    except ValueError:
        return False


def _checksums(address: str, file: PublishedFile | None) -> dict[str, str]:
    """By file name, from a list as md5sum writes it. Older releases have none."""
    try:
        text = read_text(f"{address}/{file.path}") if file else ""
    except NotPublished:
        return {}
    return {name: md5 for md5, name in re.findall(r"^([0-9a-f]{32}) [ *]?(\S+)", text, re.MULTILINE)}


def _download_either(
    address: str, file: PublishedFile, folder: Path, checksums: dict[str, str], progress: Progress
) -> None:
    failures = []
    for path in filter(None, file):
        try:
            return download(f"{address}/{path}", folder / file.name, progress, checksums.get(path, ""))
        except NotPublished as error:
            failures.append(error)
    raise failures[0]
