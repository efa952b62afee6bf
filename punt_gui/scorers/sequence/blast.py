"""BLAST, and what PSI-BLAST shares with it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from punt_gui.compute.programs import Program
from punt_gui.core.arrays import Arrays
from punt_gui.scorers.base import Domains, SearchScorer
from punt_gui.scorers.sequence.search_files import hit_arrays, search_folder
from punt_gui.study.scores import Source

BLASTP, PSIBLAST, MAKEBLASTDB = (
    Program(name, "ncbi-blast+", "blast") for name in ("blastp", "psiblast", "makeblastdb")
)
MAX_HITS = "2000"
LOWEST_BITS = 25


@contextmanager
def blast_folder(queries: Domains, database: Domains) -> Iterator[Path]:
    """A `search_folder` with the BLAST database "targets"."""
    with search_folder(queries, database) as folder:
        MAKEBLASTDB.run("-in", "targets.fa", "-dbtype", "prot", "-out", "targets", folder=folder)
        yield folder


def last_round(report: str) -> Iterable[list[str]]:
    """The hits in a commented table (-outfmt 7), of each query's last round only."""
    rounds: dict[str, list[list[str]]] = {}
    hits: list[list[str]] = []
    for line in report.splitlines():
        if line.startswith("# Query: "):
            hits = rounds[line] = []
        elif "\t" in line:
            hits.append(line.split("\t"))
    return (hit for hits in rounds.values() for hit in hits)


@dataclass(frozen=True)
class Blast(SearchScorer):
    measure = "bits"
    block = 128

    def source(self) -> Source:
        MAKEBLASTDB.path()
        return Source("BLAST", BLASTP.version("-version"), f"BLOSUM62, scores under {LOWEST_BITS:g} bits dropped")

    def search(self, queries: Domains, database: Domains) -> Arrays:
        with blast_folder(queries, database) as folder:
            # With the database's size fixed, this E-value reaches 25 bits for queries of up to 3,000 residues.
            report = BLASTP.run(
                *("-query", "queries.fa", "-db", "targets", "-dbsize", "1000000", "-evalue", "100"),
                *("-max_target_seqs", MAX_HITS, "-outfmt", "7 qseqid sseqid bitscore"),
                folder=folder,
            )
        hits = ((query, target, bits) for query, target, bits in last_round(report) if float(bits) >= LOWEST_BITS)
        return hit_arrays(hits, higher_is_better=True)
