"""A batch of annotated proteins as arrays, so that its figures and its list follow the target error at once."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from punt_gui.core.arrays import Bools, Ints
from punt_gui.plotting.listing import Column, Listing
from punt_gui.plotting.table import percent
from punt_gui.predicting.annotating.annotations import Annotations
from punt_gui.predicting.annotating.domain_files import UNEXPLAINED
from punt_gui.predicting.annotating.domains import AnnotatedProtein, FoundDomain, Segment

ProteinKind = Literal["all", "annotated", "several", "bare"]
PROTEIN_KINDS: dict[ProteinKind, str] = {
    "all": "All proteins",
    "annotated": "With a domain",
    "several": "With several domains",
    "bare": "With no domain",
}


class ProteomeFigures(NamedTuple):
    n_domains: int
    n_annotated: int
    residue_share: float


class Proteome:
    """Its arrays have a place for each candidate domain of each protein."""

    def __init__(self, annotations: Annotations) -> None:
        self.annotations, self.proteins = annotations, annotations.proteins
        candidates = [domain for protein in self.proteins for domain in protein.candidates]
        self._owners = np.repeat(np.arange(len(self.proteins)), [len(each.candidates) for each in self.proteins])
        self._q_values = np.array([domain.q_value for domain in candidates], dtype=float)
        self._lengths = np.array([domain.length for domain in candidates], dtype=int)
        self._n_residues = sum(protein.length for protein in self.proteins)
        numbers: dict[tuple[str, str], int] = {}
        self._classes = np.array([numbers.setdefault((d.predicted, d.name), len(numbers)) for d in candidates], int)
        self._class_words = [(code.casefold(), name.casefold()) for code, name in numbers]
        self._ids = [protein.id.casefold() for protein in self.proteins]
        self._last_search = "", np.ones(len(self.proteins), dtype=bool), np.ones(len(candidates), dtype=bool)

    @property
    def lacks_names(self) -> bool:
        return bool(self._class_words) and not any(name for _, name in self._class_words)

    def _counts(self, counted: Bools) -> Ints:
        return np.bincount(self._owners[counted], minlength=len(self.proteins))

    def figures(self, target_error: float) -> ProteomeFigures:
        reported = self._q_values <= target_error
        share = float(self._lengths[reported].sum() / max(1, self._n_residues))
        return ProteomeFigures(int(reported.sum()), int(np.count_nonzero(self._counts(reported))), share)

    def headline(self, target_error: float) -> str:
        n_domains, n_annotated, share = self.figures(target_error)
        proteins = f" in {n_annotated:,} of {len(self.proteins):,} proteins" if len(self.proteins) > 1 else ""
        return f"{n_domains:,} domain{'s' * (n_domains != 1)}{proteins} · {share:.0%} of residues"

    def listed(self, target_error: float, kind: ProteinKind = "all", search: str = "") -> Ints:
        """The proteins of this kind whose id, or a reported domain's name or code, fits the search."""
        reported = self._q_values <= target_error
        counts = self._counts(reported)
        of_kind = {"all": counts >= 0, "annotated": counts > 0, "several": counts > 1, "bare": counts == 0}[kind]
        by_id, by_class = self._matches(search.strip().casefold())
        return np.flatnonzero(of_kind & (by_id | (self._counts(reported & by_class) > 0)))

    def _matches(self, search: str) -> tuple[Bools, Bools]:
        """Of proteins and of candidates. A code fits itself and what lies under it: b.1 finds b.1.1, not b.18.1."""
        if search != self._last_search[0]:
            above = f"{search.removesuffix('.')}."
            classes = [f"{code}.".startswith(above) or search in name for code, name in self._class_words]
            by_id = np.array([search in name for name in self._ids], dtype=bool)
            self._last_search = search, by_id, np.array(classes, dtype=bool)[self._classes]
        return self._last_search[1:]


def parts_of(protein: AnnotatedProtein, target_error: float) -> list[FoundDomain | Segment]:
    """Its domains and unexplained stretches, along the chain."""
    parts: list[FoundDomain | Segment] = [*protein.domains(target_error), *protein.unexplained(target_error)]
    return sorted(parts, key=lambda part: part.start)


def residue_ranges(protein: AnnotatedProtein, part: FoundDomain | Segment) -> str:
    segments = part.segments if isinstance(part, FoundDomain) else (part,)
    return ", ".join(f"{protein.number(start)}–{protein.number(end)}" for start, end in segments)


def parts_listing(protein: AnnotatedProtein, parts: Sequence[FoundDomain | Segment]) -> Listing:
    def cells(part: FoundDomain | Segment) -> tuple[str, ...]:
        place = residue_ranges(protein, part)
        if isinstance(part, Segment):
            return place, UNEXPLAINED, "", "", ""
        label = f"{part.predicted} {part.name}".strip()
        return place, label, part.best_reference, percent(part.probability), percent(part.q_value)

    texts = np.array([cells(part) for part in parts], dtype=object).reshape(len(parts), 5).T
    columns = [
        Column("residues", texts[0].take),
        Column("class", texts[1].take, flexible=True),
        Column("best reference", texts[2].take, tip="The reference of this class that aligns best"),
        Column("probability", texts[3].take, numeric=True, tip="That both its class and its ends are right"),
        Column("q-value", texts[4].take, numeric=True, tip="The lowest target error at which it is reported"),
    ]
    return Listing(columns, np.arange(len(parts)))


def next_domain_note(protein: AnnotatedProtein, target_error: float) -> str:
    """What a looser target would add."""
    later = [domain for domain in protein.candidates if domain.q_value > target_error]
    if not later:
        return "" if protein.candidates else "Nothing in it aligns well enough to a reference."
    first = min(later, key=lambda domain: domain.q_value)
    enough = np.ceil(1000 * first.q_value) / 10
    return f"A target of {enough:g}% would add {first.name or first.predicted} at {residue_ranges(protein, first)}."
