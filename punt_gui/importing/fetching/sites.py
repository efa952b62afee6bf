"""Where the makers of SCOPe, CATH and ECOD publish each release's files."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import NamedTuple

from punt_gui.core.arguments import argument
from punt_gui.core.errors import PuntError
from punt_gui.study.databases import CATH, ECOD, SCOP, Database


class PublishedFile(NamedTuple):
    """`path` lies below the site's address. Where the makers changed a name, `other_path` is tried second."""

    path: str
    other_path: str = ""

    @property
    def name(self) -> str:
        return PurePosixPath(self.path).name


class ReleaseFiles(NamedTuple):
    """One file may serve twice: ASTRAL's headers have the labels, and ECOD's list has the names."""

    sequences: PublishedFile
    labels: PublishedFile
    names: PublishedFile
    checksums: PublishedFile | None = None


@dataclass(frozen=True)
class Site:
    """`identities` are the percentages of sequence identity at which it publishes a subset, the default first.

    `ample_identity` is the subset that is suggested for a study that does not say which one it was made from.
    """

    key: str
    title: str
    database: Database
    address: str
    default_release: str
    release_pattern: str
    identities: tuple[int, ...]
    ample_identity: int
    files: Callable[[str, int], ReleaseFiles]
    credit: str


def _scope_files(release: str, identity: int) -> ReleaseFiles:
    is_extended = release.startswith("2")
    scop = "scope" if is_extended else "scop"
    astral = PublishedFile(f"{scop}seq-{release}/astral-{scop}dom-seqres-gd-sel-gs-bib-{identity}-{release}.fa")
    plain, stable = (f"parse/dir.des.{scop}.{release}{ending}.txt" for ending in ("", "-stable"))
    return ReleaseFiles(astral, astral, PublishedFile(stable, plain) if is_extended else PublishedFile(plain))


def _cath_files(release: str, identity: int) -> ReleaseFiles:
    version = f"v{release.replace('.', '_')}"
    return ReleaseFiles(
        PublishedFile(f"{version}/sequence-data/cath-domain-seqs-S{identity}-{version}.fa"),
        PublishedFile(f"{version}/cath-classification-data/cath-domain-list-S{identity}-{version}.txt"),
        PublishedFile(f"{version}/cath-classification-data/cath-names-{version}.txt"),
    )


_LAST_ECOD_DEVELOP = 292  # Later releases are named v293 and so on.


def _ecod_files(release: str, identity: int) -> ReleaseFiles:
    is_older = float(release) <= _LAST_ECOD_DEVELOP
    stem = f"ecod.{'develop' if is_older else 'v'}{release}"
    endings = ("fasta.txt", "fa") if is_older else ("fa", "fasta.txt")
    sequences = PublishedFile(*(f"{stem}.F{identity}.{ending}" for ending in endings))
    domains = PublishedFile(f"{stem}.F{identity}.domains.txt")
    return ReleaseFiles(sequences, domains, domains, PublishedFile(f"{stem}.md5"))


SITES = {
    site.key: site
    for site in (
        Site(
            key="scope",
            title="SCOPe",
            database=SCOP,
            address="https://scop.berkeley.edu/downloads",
            default_release="2.08",
            release_pattern=r"[12]\.\d\d",
            identities=(40, 95),
            ample_identity=95,
            files=_scope_files,
            credit="SCOP, SCOPe and ASTRAL (Murzin, Brenner, Chandonia, Fox and colleagues)",
        ),
        Site(
            key="cath",
            title="CATH",
            database=CATH,
            address="https://download.cathdb.info/cath/releases/all-releases",
            default_release="4.4.0",
            release_pattern=r"\d\.\d+\.\d+",
            identities=(35, 60, 95, 100),
            ample_identity=100,
            files=_cath_files,
            credit="CATH (Orengo and colleagues)",
        ),
        Site(
            key="ecod",
            title="ECOD",
            database=ECOD,
            address="http://prodata.swmed.edu/ecod/distributions",
            default_release="295.2",
            release_pattern=r"\d{2,3}(\.\d+)?",
            identities=(40, 70, 99),
            ample_identity=40,  # The others are very large.
            files=_ecod_files,
            credit="ECOD (Cheng, Schaeffer, Grishin and colleagues)",
        ),
    )
}


class PublicRelease(NamedTuple):
    """One release of a database, cut to the domains that have less than `identity` percent in common."""

    site: Site
    release: str
    identity: int

    @property
    def files(self) -> ReleaseFiles:
        return self.site.files(self.release, self.identity)

    @property
    def title(self) -> str:
        is_before_scope = self.site.database is SCOP and self.release.startswith("1")
        return f"{'SCOP' if is_before_scope else self.site.title} {self.release}"

    @property
    def stem(self) -> str:
        """A name for its folder."""
        return f"{self.site.key}-{self.release}"


def public_release(database: str, release: str | None = None, identity: int | None = None) -> PublicRelease:
    """A release may be spelt as its makers do: 2.08, v4_4_0 or 4.4, develop292."""
    site = SITES.get({"scop": "scope"}.get(key := database.lower(), key))
    if site is None:
        raise PuntError(f"the database must be one of {', '.join(SITES)}, and not {database!r}")
    number = re.sub("^(v|develop)", "", str(release or site.default_release).strip().lower()).replace("_", ".")
    if site.database is CATH and number.count(".") == 1:
        number += ".0"
    if not re.fullmatch(site.release_pattern, number, re.ASCII):
        raise PuntError(f"{release!r} is no release of {site.title}; name one such as {site.default_release}")
    if identity is not None and identity not in site.identities:
        offered = ", ".join(map(str, site.identities))
        raise PuntError(f"{argument('identity')} must be one of {offered} for {site.title}, and not {identity}")
    return PublicRelease(site, number, identity or site.identities[0])


def site_of(database: str) -> Site | None:
    """`database` is a class tree's name for it."""
    return next((site for site in SITES.values() if site.database.name == database), None)


def likely_release(site: Site, description: str) -> PublicRelease:
    """The release and subset that words such as a study's title speak of, as far as they do."""
    words = re.sub(r"(?<=\d)_(?=\d)", ".", description.lower())
    release = re.search(rf"(?:{site.key}?|astral)\D{{0,40}}?(?:\d+[%-]\D*)?({site.release_pattern})(?!\.?\d|%)", words)
    subsets = (
        each for each in site.identities if re.search(rf"(?<![\d.]){each}%|(astral|scop|bib-|\b[sf]){each}\b", words)
    )
    return public_release(site.key, release[1] if release else None, next(subsets, site.ample_identity))
