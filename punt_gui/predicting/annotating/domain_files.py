"""Annotations as a table, as GFF3, and as chopping strings."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from punt_gui.core.arguments import argument
from punt_gui.core.errors import PuntError
from punt_gui.predicting.annotating.domains import AnnotatedProtein, Segment
from punt_gui.study.store.file_kinds import FileKind
from punt_gui.study.store.output import write_text
from punt_gui.study.store.tsv import write_tsv

COLUMNS = "id", "start", "end", "segments", "predicted", "name", "probability", "q_value", "best_reference"
CHOPPING_COLUMNS = "id", "length", "domains", "chopping", "cath_chopping", "predicted"
UNEXPLAINED = "unexplained"


def _rounded(share: float) -> float:
    return float(f"{share:.4g}")


def _write_table(path: str | Path, proteins: Sequence[AnnotatedProtein], target_error: float) -> None:
    """An unexplained stretch is a row with no class."""

    def place(protein: AnnotatedProtein, *segments: Segment) -> list[object]:
        ends = protein.number(segments[0].start), protein.number(segments[-1].end)
        numbers = [int(end) if end.removeprefix("-").isdecimal() else end for end in ends]
        return [protein.id, *numbers, protein.chopping(segments)]

    def rows(protein: AnnotatedProtein) -> list[list[object]]:
        by_start = {
            stretch.start: [*place(protein, stretch), "", UNEXPLAINED, "", "", ""]
            for stretch in protein.unexplained(target_error)
        }
        for domain in protein.domains(target_error):
            shares = map(_rounded, (domain.probability, domain.q_value))
            answer = domain.predicted, domain.name, *shares, domain.best_reference
            by_start[domain.start] = [*place(protein, *domain.segments), *answer]
        return [by_start[start] for start in sorted(by_start)]

    write_tsv(path, COLUMNS, (row for protein in proteins for row in rows(protein)))


def _write_choppings(path: str | Path, proteins: Sequence[AnnotatedProtein], target_error: float) -> None:
    """TED puts commas between domains and underscores between segments. CATH's tools use the comma within a domain."""

    def row(protein: AnnotatedProtein) -> tuple[object, ...]:
        domains = protein.domains(target_error)
        choppings = [protein.chopping(domain.segments) for domain in domains]
        as_cath = " ".join(chopping.replace("_", ",") for chopping in choppings)
        classes = ",".join(domain.predicted for domain in domains)
        return protein.id, protein.length, len(domains), ",".join(choppings), as_cath, classes

    write_tsv(path, CHOPPING_COLUMNS, map(row, proteins))


def _gff_lines(protein: AnnotatedProtein, target_error: float) -> Iterator[str]:
    """The lines of a split domain share an ID. GFF3 counts along the sequence, whatever a structure's numbers."""
    name = quote(protein.id, safe=".:^*$@!+_?-|")

    def line(kind: str, segment: Segment, score: object, **attributes: object) -> str:
        if protein.numbers:
            attributes["residue_numbers"] = protein.chopping([segment])
        pairs = (f"{key}={quote(str(value), safe=' ()/:|+')}" for key, value in attributes.items() if value != "")
        return "\t".join(map(str, (name, "Punt", kind, *segment, score, ".", ".", ";".join(pairs))))

    yield f"##sequence-region {name} 1 {protein.length}"
    for number, domain in enumerate(protein.domains(target_error), 1):
        for segment in domain.segments:
            yield line(
                "polypeptide_domain",
                segment,
                _rounded(domain.q_value),
                ID=f"{protein.id}_{number}",
                Name=domain.predicted,
                Note=domain.name,
                probability=_rounded(domain.probability),
                best_reference=domain.best_reference,
            )
    for stretch in protein.unexplained(target_error):
        yield line("polypeptide_region", stretch, ".", Note=UNEXPLAINED)


def _write_gff3(path: str | Path, proteins: Sequence[AnnotatedProtein], target_error: float) -> None:
    lines = (line for protein in proteins for line in _gff_lines(protein, target_error))
    write_text(path, "".join(f"{line}\n" for line in ("##gff-version 3", "#!processor Punt", *lines)))


class DomainFormat(NamedTuple):
    kind: FileKind
    endings: tuple[str, ...]
    write: Callable[[str | Path, Sequence[AnnotatedProtein], float], None]


FORMATS = {
    "tsv": DomainFormat(FileKind.DOMAINS, (".tsv",), _write_table),
    "gff3": DomainFormat(FileKind.GFF3, (".gff3", ".gff"), _write_gff3),
    "chopping": DomainFormat(FileKind.CHOPPINGS, (".chop",), _write_choppings),
}


def format_of(path: str | Path, name: str | None = None) -> DomainFormat:
    if name is None:
        return next((each for each in FORMATS.values() if Path(path).suffix.lower() in each.endings), FORMATS["tsv"])
    if name not in FORMATS:
        raise PuntError(f"{argument('format')} must be one of {', '.join(FORMATS)}, and not {name!r}")
    return FORMATS[name]
