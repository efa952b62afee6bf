"""MMseqs2, at its highest usual sensitivity."""

from dataclasses import dataclass

from punt_gui.compute.programs import Program
from punt_gui.core.arrays import Arrays, Floats
from punt_gui.scorers.base import Domains, SearchScorer
from punt_gui.scorers.sequence.search_files import evalue_similarity, hit_arrays, search_folder
from punt_gui.study.scores import Source

MMSEQS = Program("mmseqs", "mmseqs2", "mmseqs2")


@dataclass(frozen=True)
class MMseqs(SearchScorer):
    measure = "evalue"
    higher_is_better = False
    block = 1024

    sensitivity: float = 7.5

    def source(self) -> Source:
        return Source("MMseqs2", MMSEQS.version("version"), f"sensitivity {self.sensitivity:g}, up to E = 10")

    def block_size(self, n_queries: int) -> int:
        return self.block  # Each start takes seconds, so small blocks do not pay.

    def similarity(self, scores: Floats) -> Floats:
        return evalue_similarity(scores)

    def search(self, queries: Domains, database: Domains) -> Arrays:
        options = "-s", str(self.sensitivity), "--max-seqs", "2000"
        return easy_search(queries, database, "evalue", self.higher_is_better, *options)


def easy_search(queries: Domains, database: Domains, column: str, higher_is_better: bool, *options: str) -> Arrays:
    """The hits up to E = 10, on one core, with one of MMseqs2's output columns as their score."""
    with search_folder(queries, database) as folder:
        MMSEQS.run(
            *("easy-search", "queries.fa", "targets.fa", "hits.tsv", "work", "--dbtype", "1", "--threads", "1"),
            *("-e", "10", "-v", "1", *options, "--format-output", f"query,target,{column}"),
            folder=folder,
        )
        lines = (folder / "hits.tsv").read_text().splitlines()
    return hit_arrays((line.split("\t") for line in lines), higher_is_better=higher_is_better)
