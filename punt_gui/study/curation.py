"""A curator's work on a study, and how two people's is joined. The study file itself is never changed."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from punt_gui.core.progress import Progress, silent
from punt_gui.study.json_value import JsonValue
from punt_gui.study.settings import Settings
from punt_gui.study.store.documents import read_document, write_document
from punt_gui.study.study import Study
from punt_gui.study.tuned import Tuned

VERSION = 2
BETWEEN_TEXTS = " | "  # Parts two people's notes on one domain.
REJECTED = ""  # The verdict on a new domain that gets no class.
T = TypeVar("T")


class SavedBatch(NamedTuple):
    """`file` names its answers among the user's own files."""

    title: str
    file: str


@dataclass(frozen=True)
class Curation:
    """Flags, notes and corrected classes are by domain id. `fasta` is the path of an attached file.

    `batches` of new domains are by the key of their input, oldest first. Under the same keys,
    `verdicts` has the class that the curator has given some of their domains, or `REJECTED`.
    """

    settings: Settings | None = None
    flags: frozenset[str] = frozenset()
    notes: Mapping[str, str] = field(default_factory=dict)
    corrections: Mapping[str, str] = field(default_factory=dict)
    fasta: str = ""
    tuned: Tuned | None = None  # The last tuning, whether or not its setting is still the present one.
    batches: Mapping[str, SavedBatch] = field(default_factory=dict)
    verdicts: Mapping[str, Mapping[str, str]] = field(default_factory=dict)

    @property
    def marked(self) -> set[str]:
        """The domains with a flag, a note or a correction."""
        return {*self.flags, *self.notes, *self.corrections}

    @property
    def marks(self) -> "Curation":
        """The flags, notes, corrections and verdicts alone."""
        return Curation(flags=self.flags, notes=self.notes, corrections=self.corrections, verdicts=self.verdicts)

    def tuned_figures(self, study: Study, settings: Settings, progress: Progress = silent) -> Mapping[str, Any] | None:
        """What tuning measured, if it chose this setting on this study."""
        return self.tuned.figures_for(study.corrected(self.corrections), settings, progress) if self.tuned else None

    def merged(self, before: "Curation", theirs: "Curation") -> "Curation":
        """The changes from `before` to this, laid over what someone else has made of `before` meanwhile.

        Where both wrote on one domain, both texts are kept. Where both corrected one, ours holds, and its note
        names their class.
        """
        notes = _merged(self.notes, before.notes, theirs.notes)
        for domain in _disputed(self.notes, before.notes, theirs.notes):
            notes[domain] = _both_texts(*(each.notes.get(domain, "") for each in (self, before, theirs)))
        for domain in _disputed(self.corrections, before.corrections, theirs.corrections):
            if other := theirs.corrections.get(domain):
                notes[domain] = _both_texts(notes.get(domain, ""), "", f"also corrected to {other}")
        verdicts = {
            key: _merged(*(each.verdicts.get(key, {}) for each in (self, before, theirs)))
            for key in {**theirs.verdicts, **self.verdicts}
        }
        return Curation(
            _merged_settings(self.settings, before.settings, theirs.settings),
            (theirs.flags - (before.flags - self.flags)) | (self.flags - before.flags),
            {domain: text for domain, text in notes.items() if text},
            _merged(self.corrections, before.corrections, theirs.corrections),
            _latest(self.fasta, before.fasta, theirs.fasta),
            _latest(self.tuned, before.tuned, theirs.tuned),
            _merged(self.batches, before.batches, theirs.batches),
            {key: by_domain for key, by_domain in verdicts.items() if by_domain},
        )

    def joined(self, other: "Curation") -> "Curation":
        """This and another's work with no common start. Where only one of the two can hold, this does."""
        return self.merged(Curation(), other)


def _latest(ours: T, before: T, theirs: T) -> T:
    return theirs if ours == before else ours


def _merged(ours: Mapping[Any, T], before: Mapping[Any, T], theirs: Mapping[Any, T]) -> dict[Any, T]:
    kept = {key: value for key, value in theirs.items() if key in ours or key not in before}
    return kept | {key: value for key, value in ours.items() if before.get(key) != value}


def _disputed(ours: Mapping[str, str], before: Mapping[str, str], theirs: Mapping[str, str]) -> list[str]:
    """The keys that both have changed, each in their own way."""
    return [key for key in {**ours, **theirs} if len({ours.get(key), before.get(key), theirs.get(key)}) == 3]


def _both_texts(ours: str, before: str, theirs: str) -> str:
    """Ours, and then the parts that they have added. So a note that is saved as it is typed leaves no drafts."""
    known = {*ours.split(BETWEEN_TEXTS), *before.split(BETWEEN_TEXTS)}
    added = [part for part in theirs.split(BETWEEN_TEXTS) if part not in known]
    return BETWEEN_TEXTS.join(filter(None, [ours, *added]))


def _merged_settings(ours: Settings | None, before: Settings | None, theirs: Settings | None) -> Settings | None:
    if not ours or not theirs:
        return ours or theirs
    sides = ours, before, theirs
    by_class = ({(each.scorer, each.name): each for each in side.overrides} if side else {} for side in sides)
    controls = _latest(*(side and replace(side, overrides=()) for side in sides)) or ours
    return replace(controls, overrides=tuple(_merged(*by_class).values()))


def read_curation(path: str | Path) -> Curation:
    return read_document(path, "notes", VERSION, _curation)


def _curation(data: JsonValue) -> Curation:
    data.allow_only(["format", "version", *(each.name for each in fields(Curation))])
    settings, tuned, corrections = data.optional("settings"), data.optional("tuned"), data.get("corrections", {})
    for domain, name in corrections.texts_by_key().items():
        if not name.strip():
            corrections[domain].refuse("a class")
    return Curation(
        Settings.from_json(settings) if settings else None,
        frozenset(data.get("flags", []).texts()),
        data.get("notes", {}).texts_by_key(),
        corrections.texts_by_key(),
        data.get("fasta", "").text(),
        Tuned.from_json(tuned) if tuned else None,
        {key: _saved_batch(entry) for key, entry in data.get("batches", {}).entries().items()},
        {key: entry.texts_by_key() for key, entry in data.get("verdicts", {}).entries().items()},
    )


def _saved_batch(entry: JsonValue) -> SavedBatch:
    if not re.fullmatch("[0-9a-f]{32}", entry["file"].text()):
        entry["file"].refuse("32 hexadecimal digits")
    return SavedBatch(entry["title"].text(), entry["file"].text())


def write_curation(curation: Curation, path: str | Path) -> None:
    body = {
        "settings": curation.settings and curation.settings.to_json(),
        "tuned": curation.tuned and curation.tuned.to_json(),
        "flags": sorted(curation.flags),
        "notes": dict(curation.notes),
        "corrections": dict(curation.corrections),
        "fasta": curation.fasta,
        "batches": {key: saved._asdict() for key, saved in curation.batches.items()},
        "verdicts": {key: dict(by_domain) for key, by_domain in curation.verdicts.items()},
    }
    write_document(path, "notes", VERSION, body)
