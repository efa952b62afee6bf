"""What goes to a search program and what comes back. It sees only numbers for ids, so none can be mangled."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from punt_gui.core.arrays import Arrays, Floats
from punt_gui.core.sparse import Cells, Sparse, cells_of
from punt_gui.scorers.base import Domains


@contextmanager
def search_folder(queries: Domains, database: Domains) -> Iterator[Path]:
    """A temporary folder with queries.fa and targets.fa, whose ids are q0, q1, … and t0, t1, …"""
    with TemporaryDirectory(prefix="punt-") as name:
        for file, domains in (("queries.fa", queries), ("targets.fa", database)):
            records = (f">{file[0]}{number}\n{domain.sequence}\n" for number, domain in enumerate(domains))
            Path(name, file).write_text("".join(records))
        yield Path(name)


def hit_arrays(hits: Iterable[Sequence[str]], higher_is_better: bool) -> Arrays:
    """From (query, target, score) as printed, the best score of each pair."""
    table = np.array([(int(query[1:]), int(target[1:]), float(score)) for query, target, score in hits]).reshape(-1, 3)
    queries, targets, scores = table.T
    rows, columns = queries.astype(np.int32), targets.astype(np.int32)
    n_rows = int(rows.max(initial=0)) + 1
    best = Sparse.from_cells(Cells(rows, columns, scores), n_rows, higher_is_better)
    return cells_of(best, 0, n_rows)._asdict()


def evalue_similarity(evalues: Floats) -> Floats:
    """ln(1 + 1/E), which is 0 for no hit, and its logarithm again so that close relatives do not drown the rest."""
    return np.nan_to_num(np.log1p(np.log1p(1 / np.maximum(evalues, 1e-200))))
