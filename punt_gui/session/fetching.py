"""What a public database could add to the open study, and where the window keeps its downloads."""

from pathlib import Path

from punt_gui.importing.fetching.sites import PublicRelease, likely_release, site_of
from punt_gui.session.session import Session
from punt_gui.study.store.folders import user_folder


def downloads_folder() -> Path:
    """Each release has a folder in it."""
    return user_folder("data") / "databases"


def release_of_study(session: Session) -> PublicRelease | None:
    """A guess from the study's title, credits and name, or None if its classes are of none of the databases."""
    study = session.study
    words = study.title, *(source.credit for source in study.sources.values()), session.name
    return likely_release(site, "; ".join(words)) if (site := site_of(study.tree.database)) else None


def missing_parts(session: Session) -> list[str]:
    """Of "names" and "sequences", those that the study lacks and that its database has."""
    if not site_of(session.study.tree.database):
        return []
    has_sequences = session.study.sequences or session.curation.fasta
    return ["names"] * (not session.study.tree.has_names and bool(session.path)) + ["sequences"] * (not has_sequences)
