"""PSI-BLAST: E-values from its last round, and the profile that each query ends with."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from punt_gui.core.arrays import Arrays, Floats
from punt_gui.scorers.base import Domains, SearchScorer
from punt_gui.scorers.domain import AMINO_ACIDS
from punt_gui.scorers.sequence.blast import MAKEBLASTDB, MAX_HITS, PSIBLAST, blast_folder, last_round
from punt_gui.scorers.sequence.search_files import evalue_similarity, hit_arrays
from punt_gui.scorers.sequence.substitution import BLOSUM62, encode
from punt_gui.study.scores import Source

_REPORT = ("-max_target_seqs", MAX_HITS, "-outfmt", "7 qseqid sseqid evalue")


@dataclass(frozen=True)
class PsiBlast(SearchScorer):
    """Profiles are built on the database itself or, if there is one, on `profile_db`."""

    measure = "evalue"
    higher_is_better = False
    block = 128

    rounds: int = 3
    inclusion: float = 0.005
    profile_db: str = ""  # The absolute name of a BLAST database.
    profile_db_stamp: str = ""  # Changes with its content.

    def source(self) -> Source:
        MAKEBLASTDB.path()
        where = f"the database {Path(self.profile_db).name}" if self.profile_db else "the set itself"
        options = f"{self.rounds} rounds on {where}, inclusion {self.inclusion:g}, up to E = 10"
        return Source("PSI-BLAST", PSIBLAST.version("-version"), options)

    def block_size(self, n_queries: int) -> int:
        return 4 if self.profile_db else super().block_size(n_queries)

    def similarity(self, scores: Floats) -> Floats:
        return evalue_similarity(scores)

    def search(self, queries: Domains, database: Domains) -> Arrays:
        """Also gives "profiles": the queries' log-odds for `AMINO_ACIDS`, one row per residue."""
        # PSI-BLAST stops at a query of nothing but X. It finds nothing for one A either.
        asked = [query if query.sequence.strip("X") else replace(query, sequence="A") for query in queries]
        with blast_folder(asked, database) as folder:
            if self.profile_db:
                hits = [hit for row in range(len(asked)) for hit in self._with_outside_profile(asked, row, folder)]
            else:
                saving = ("-out_ascii_pssm", "profile", "-save_each_pssm")
                words = ("-query", "queries.fa", "-db", "targets", *self._iterating(), *saving, *_REPORT)
                hits = list(last_round(PSIBLAST.run(*words, folder=folder)))
            profiles = _read_profiles(folder)
        found = [profiles.get(query.sequence, _plain_profile(query.sequence)) for query in queries]
        return hit_arrays(hits, higher_is_better=False) | {"profiles": np.concatenate(found)}

    def _iterating(self) -> tuple[str, ...]:
        return (
            "-num_iterations",
            str(self.rounds),
            "-inclusion_ethresh",
            str(self.inclusion),
            "-save_pssm_after_last_round",
        )

    def _with_outside_profile(self, queries: Domains, row: int, folder: Path) -> list[list[str]]:
        query, checkpoint, outside = folder / "query.fa", folder / f"checkpoint.{row}", Path(self.profile_db)
        query.write_text(f">q{row}\n{queries[row].sequence}\n")
        PSIBLAST.run(
            *("-query", str(query), "-db", outside.name, *self._iterating(), *_REPORT),
            *("-out_pssm", str(checkpoint), "-out_ascii_pssm", str(folder / f"profile.{row}")),
            folder=outside.parent,  # BLAST would split a path at its spaces.
        )
        saved = checkpoint.exists() and checkpoint.stat().st_size  # Nothing is, for a query that found nothing.
        start = ("-in_pssm", checkpoint.name) if saved else ("-query", query.name)
        report = PSIBLAST.run(*start, "-db", "targets", *_REPORT, folder=folder)
        return [[f"q{row}", *hit[1:]] for hit in last_round(report)]


def _read_profiles(folder: Path) -> dict[str, np.ndarray]:
    """By sequence, the last profile written. The files are numbered through all queries and rounds."""
    tables = {}
    for path in sorted(folder.glob("profile.*"), key=lambda path: int(path.suffix[1:])):
        lines = path.read_text().strip().split("\n\n")[0].splitlines()[2:]
        tables["".join(line.split(None, 2)[1] for line in lines)] = lines
    return {
        sequence: np.array([line.split(None, 22)[2:22] for line in lines], dtype=np.int16).clip(-99, 99).astype(np.int8)
        for sequence, lines in tables.items()
        if lines
    }


def _plain_profile(sequence: str) -> np.ndarray:
    """BLOSUM62's rows, for a query that found nothing."""
    return BLOSUM62[encode(sequence), : len(AMINO_ACIDS)]
