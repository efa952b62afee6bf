"""The domains found in a batch of proteins."""

from dataclasses import dataclass, replace
from pathlib import Path

from punt_gui.core.arguments import argument
from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Progress, silent
from punt_gui.predicting.annotating.domain_files import format_of
from punt_gui.predicting.annotating.domains import AnnotatedProtein
from punt_gui.study.class_tree import ClassTree
from punt_gui.study.store.guard import check_output

DEFAULT_TARGET = 0.05


def check_target(target_error: float) -> None:
    if not 0 < target_error <= 1:
        raise PuntError(f"{argument('target_error')} must be a share above 0, such as 0.05, and not {target_error:g}")


@dataclass(frozen=True)
class Annotations:
    """A batch of annotated proteins, at one target error.

    Attributes
    ----------
    proteins : tuple of AnnotatedProtein
        In the order of the input.
    target_error : float
    tree : ClassTree
        What lies above the classes, and their names.
    novel_share : float
        The estimated share of the candidates that are of no class of the pack, too remote to place, or no domain.
    """

    proteins: tuple[AnnotatedProtein, ...]
    target_error: float
    tree: ClassTree
    novel_share: float

    def __post_init__(self) -> None:
        check_target(self.target_error)

    def at(self, target_error: float) -> "Annotations":
        """The same batch at another target. Nothing is computed again."""
        return replace(self, target_error=target_error)

    def named(self, names: str | Path, progress: Progress = silent) -> "Annotations":
        """The same batch with the class names in a file, such as SCOPe's `dir.des`."""
        from punt_gui.formats.labels.class_names import with_names  # The readers are slow to import.

        classes = {domain.predicted for protein in self.proteins for domain in protein.candidates}
        tree = with_names(self.tree, classes, names, progress) if classes else self.tree
        proteins = (
            replace(protein, candidates=tuple(replace(d, name=tree.name(d.predicted)) for d in protein.candidates))
            for protein in self.proteins
        )
        return replace(self, proteins=tuple(proteins), tree=tree)

    @property
    def n_domains(self) -> int:
        return sum(len(protein.domains(self.target_error)) for protein in self.proteins)

    @property
    def n_annotated(self) -> int:
        """The proteins that have a domain."""
        return sum(bool(protein.domains(self.target_error)) for protein in self.proteins)

    @property
    def residue_share(self) -> float:
        """The share of all residues that lie in a domain."""
        inside = sum(domain.length for protein in self.proteins for domain in protein.domains(self.target_error))
        return inside / max(1, sum(protein.length for protein in self.proteins))

    def save(self, path: str | Path, format: str | None = None) -> None:
        """Write "tsv", "gff3" or "chopping". By default the ending decides: .gff or .gff3, .chop, or any other."""
        chosen = format_of(path, format)
        check_output(path, chosen.kind)
        chosen.write(path, self.proteins, self.target_error)

    def __str__(self) -> str:
        return (
            f"{self.n_domains:,} domain{'s' * (self.n_domains != 1)} in {self.n_annotated:,} of "
            f"{len(self.proteins):,} proteins and {self.residue_share:.0%} of the residues, "
            f"at a target error of {100 * self.target_error:g}%"
        )
