"""A protein, and the domains found in it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from punt_gui.core.arrays import Bools

SHORTEST_UNEXPLAINED = 50  # Residues. A shorter stretch is taken for a linker or a tail.


class Segment(NamedTuple):
    """A stretch of a sequence. Both ends count from 1 and belong to it."""

    start: int
    end: int

    @property
    def length(self) -> int:
        return self.end - self.start + 1


def segments_of(marked: Bools) -> list[Segment]:
    """The runs of marked residues."""
    edges = np.flatnonzero(np.diff(marked, prepend=False, append=False)).tolist()
    return [Segment(before + 1, end) for before, end in zip(edges[::2], edges[1::2], strict=True)]


def residues_in(segments: Iterable[Segment], length: int) -> Bools:
    marked = np.zeros(length, dtype=bool)
    for segment in segments:
        marked[segment.start - 1 : segment.end] = True
    return marked


@dataclass(frozen=True)
class FoundDomain:
    """One domain of a protein.

    Attributes
    ----------
    segments : tuple of (start, end)
        Places in the sequence, from 1 and inclusive. There are several if something is inserted in the domain.
    predicted, name : str
        Its class, and that class's name or "".
    probability : float
        That both the class and the cut are right, whatever the batch.
    q_value : float
        The lowest target error at which the domain is reported, in this batch.
    best_reference : str
        The id of the class's reference that aligns best.
    """

    segments: tuple[Segment, ...]
    predicted: str
    name: str
    probability: float
    q_value: float
    best_reference: str

    @property
    def start(self) -> int:
        return self.segments[0].start

    @property
    def end(self) -> int:
        return self.segments[-1].end

    @property
    def length(self) -> int:
        return sum(segment.length for segment in self.segments)


@dataclass(frozen=True)
class AnnotatedProtein:
    """A protein, with every domain that some target error would report.

    Attributes
    ----------
    id : str
    length : int
    candidates : tuple of FoundDomain
        In the order of their starts. No two share a residue.
    numbers : tuple of str
        A structure's own number for each residue, with any insertion code. A sequence has none.
    left_out : tuple of (start, end)
        The residues of a predicted structure that have low confidence.
    """

    id: str
    length: int
    candidates: tuple[FoundDomain, ...] = ()
    numbers: tuple[str, ...] = ()
    left_out: tuple[Segment, ...] = ()

    def domains(self, target_error: float) -> list[FoundDomain]:
        """The candidates that are reported at this target."""
        return [domain for domain in self.candidates if domain.q_value <= target_error]

    def unexplained(self, target_error: float) -> list[Segment]:
        """The stretches of 50 residues or more that are in no such domain, and were not left out."""
        explained = [segment for domain in self.domains(target_error) for segment in domain.segments]
        stretches = segments_of(~residues_in([*explained, *self.left_out], self.length))
        return [stretch for stretch in stretches if stretch.length >= SHORTEST_UNEXPLAINED]

    def number(self, position: int) -> str:
        """What the input calls the residue at this place."""
        return self.numbers[position - 1] if self.numbers else str(position)

    def chopping(self, segments: Sequence[Segment]) -> str:
        """Segments as TED writes them, such as "3-80_150-201", in the input's own numbers."""
        return "_".join(f"{self.number(start)}-{self.number(end)}" for start, end in segments)
