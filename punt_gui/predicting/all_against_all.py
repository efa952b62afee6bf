"""Every query against every target, in memory or as a table on disk."""

from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np
import polars as pl

from punt_gui.compute.runner import Runner
from punt_gui.core.arguments import argument
from punt_gui.core.arrays import strings
from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Note, Progress, ignore, silent
from punt_gui.core.sparse import Matrix
from punt_gui.formats.scores.model_column import HEADING, stamp_of
from punt_gui.models.recipe import BEST, with_profile_db
from punt_gui.scorers.base import Domains, PairScorer, Scorer, SearchScorer
from punt_gui.scorers.blocks.hits import best_columns, best_hits
from punt_gui.scorers.blocks.row_blocks import RowBlock, row_blocks
from punt_gui.scorers.inputs import check_parts, read_domains
from punt_gui.scorers.registry import SCORERS, make_scorer
from punt_gui.study.pack import Pack
from punt_gui.study.scores import QueryBatch, Scores
from punt_gui.study.store.output import atomic_write
from punt_gui.study.store.tsv import tsv_text
from punt_gui.study.study import Study


class Comparison:
    """A scorer, and the queries and targets that it is to compare.

    An input is FASTA or, for a scorer of structures, whatever `read_structures` takes; `sequences` and
    `against_sequences` then give 3Di strings their amino acids.
    """

    def __init__(
        self,
        scorer: str,
        queries: str | Path,
        against: str | Path | None,
        runner: Runner,
        note: Note = ignore,
        keep: int | None = None,
        profile_db: str | Path | None = None,
        sequences: str | Path | None = None,
        against_sequences: str | Path | None = None,
        esm_model: str | None = None,
        fitted: Study | Pack | str | Path | None = None,
    ) -> None:
        if keep is not None and keep < 1:
            raise PuntError("the number of hits to keep must be at least 1")
        if esm_model and scorer != "esm":
            raise PuntError(f"{esm_model}: only the scorer esm uses a language model")
        if fitted and scorer != BEST:
            option = argument("fitted", flag="--with")
            raise PuntError(f"only the scorer {BEST} takes {option}")
        is_structural = scorer in SCORERS and SCORERS[scorer].structural
        self._best = None
        if scorer == BEST:
            from punt_gui.predicting.best_scorer import BestScorer  # Slow to import, and no other scorer needs it.

            self._best = BestScorer.of(fitted, runner)
        made = self._best or make_scorer(scorer, {"esm_model": esm_model} if esm_model else None)
        self.scorer: Scorer = with_profile_db({"nn": made}, profile_db, runner)["nn"]
        self.runner, self.keep, self.source = runner, keep, self.scorer.make_ready(runner.progress)

        def read(path: str | Path, letters: str | Path | None) -> Domains:
            if letters and not is_structural:
                raise PuntError(f"{letters}: a second file of amino acids goes only with 3Di strings")
            fasta, structures = (letters, path) if is_structural else (path, None)
            domains = read_domains(fasta, structures, runner.progress, note)
            check_parts(domains, [self.scorer], path)
            return domains

        self.queries = read(queries, sequences)
        self.targets = self.queries if against is None else read(against, against_sequences)

    def row_blocks(self) -> Iterator[RowBlock]:
        targets = self.scorer.prepare(self.targets, self.targets, self.runner)
        queries = (
            targets if self.queries is self.targets else self.scorer.prepare(self.queries, self.targets, self.runner)
        )
        found = row_blocks(self.scorer, queries, targets, self.targets, self.runner)
        return self._best.with_alignments(found, queries, targets, self.runner) if self._best else found

    def scores(self) -> QueryBatch:
        higher, n_targets = self.scorer.higher_is_better, len(self.targets)
        matrix: Matrix
        if self.keep is None and isinstance(self.scorer, PairScorer):
            matrix = np.empty((len(self.queries), n_targets), dtype=np.float32)
            for rows, scores in self.row_blocks():
                matrix[rows] = scores
        else:
            matrix = best_hits(self.row_blocks(), np.arange(n_targets), higher, self.keep)
        queries, targets = (strings(domain.id for domain in side) for side in (self.queries, self.targets))
        return QueryBatch(queries, Scores(matrix, targets, True, higher, self.scorer.measure, self.source))

    def write(self, path: str | Path) -> int:
        """Write a line per pair, in the queries' order and each one's best first. Gives the number of pairs."""
        queries, targets = (
            pl.Series([tsv_text([[one.id]])[:-1] for one in side]) for side in (self.queries, self.targets)
        )
        hit = np.dtype(
            [("target", np.int32), ("score", float if isinstance(self.scorer, SearchScorer) else np.float32)]
        )
        starts, sizes = np.zeros((2, len(queries)), dtype=np.int64)
        # Row blocks come in any order, so they wait on disk.
        with atomic_write(path) as file, TemporaryFile(dir=self.runner.cache.subfolder()) as waiting:
            for row_block in self.row_blocks():
                for row, scores in zip(row_block.rows, row_block.scores, strict=True):
                    best = best_columns(scores, self.scorer.higher_is_better, self.keep)
                    starts[row], sizes[row] = waiting.tell(), len(best)
                    waiting.write(np.rec.fromarrays((best, scores[best]), dtype=hit).tobytes())

            def hits_of(row: int) -> bytes:
                waiting.seek(starts[row])
                return waiting.read(sizes[row] * hit.itemsize)

            for number, rows in enumerate(np.array_split(np.arange(len(queries)), 1 + sizes.sum() // 500_000)):
                self.runner.progress("Writing the table", number / (1 + sizes.sum() // 500_000))
                hits = np.frombuffer(b"".join(map(hits_of, rows)), dtype=hit)
                columns = {
                    "query": queries.gather(np.repeat(rows, sizes[rows])),
                    "target": targets.gather(hits["target"].copy()),
                    self.scorer.measure or "score": hits["score"].copy(),
                }
                table = pl.DataFrame(columns)
                if stamp := stamp_of(self.source):
                    table = table.with_columns(pl.lit(stamp).alias(HEADING))
                file.write(table.write_csv(separator="\t", include_header=not number, quote_style="never").encode())
        return int(sizes.sum())


def score_all(
    scorer: str,
    queries: str | Path,
    against: str | Path | None = None,
    *,
    keep: int | None = None,
    profile_db: str | Path | None = None,
    sequences: str | Path | None = None,
    against_sequences: str | Path | None = None,
    esm_model: str | None = None,
    fitted: Study | Pack | str | Path | None = None,
    runner: Runner | None = None,
    progress: Progress = silent,
    note: Note = ignore,
) -> QueryBatch:
    """Score domains all against all, self hits included, as `punt score` does.

    Parameters
    ----------
    scorer : str
        Such as "sw", "psiblast", "esm" or "3di"; or "best", which ranks with the best recipe's evidence.
    queries : path
        FASTA or, for a scorer of structures, whatever `read_structures` takes.
    against : path, optional
        The targets; by default the queries.
    keep : int, optional
        Keep only so many of each query's best.
    profile_db : path, optional
    sequences, against_sequences : path, optional
        Give 3Di strings their amino acids.
    esm_model : str, optional
    fitted : Study, Pack or path, optional
        For "best": a study of the best recipe, or a pack. The default is the bundled pack.
    runner : Runner, optional
        The CPU cores and the cache to use. It has its own `progress`.
    progress : callable, optional
        Is given each step's name and its share done.
    note : callable, optional
        Is given each remark for the user.

    Returns
    -------
    QueryBatch
        The queries' `ids`, and their `scores`.
    """
    with nullcontext(runner) if runner else Runner(progress=progress) as runner:
        return Comparison(
            scorer, queries, against, runner, note, keep, profile_db, sequences, against_sequences, esm_model, fitted
        ).scores()
