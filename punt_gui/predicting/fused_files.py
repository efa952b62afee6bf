"""The fused model's probabilities for new queries, from their score files."""

from collections.abc import Iterable, Mapping
from functools import partial

import numpy as np

from punt_gui.core.progress import Progress
from punt_gui.core.sparse import Cells, Sparse, cells_of
from punt_gui.formats.ids import join_ids
from punt_gui.models.fusion.fused_study import Fused
from punt_gui.predicting.classify import classify
from punt_gui.predicting.score_checks import inspect_file
from punt_gui.study.policy import Policy
from punt_gui.study.scores import QueryBatch, Scores


def fused_batch(
    fused: Fused,
    inputs: Policy,
    batches: Mapping[str, Iterable[QueryBatch]],
    origins: Mapping[str, str],
    progress: Progress,
) -> QueryBatch:
    """`inputs` is any policy that asks all of the model's scorers: it checks the files, and joins their ids."""
    held = {slot: list(some) for slot, some in batches.items()}
    ids = classify(inputs, held, None, origins, progress, partial(inspect_file, for_fused=True)).predictions.ids
    scores: dict[str, Scores] = {}
    for slot, some in held.items():
        rows, parts = join_ids(np.concatenate([batch.ids for batch in some]), ids), []
        for batch in some:
            cells = cells_of(batch.scores.matrix, 0, len(batch.ids))
            parts.append(cells._replace(row=rows[cells.row]))
            rows = rows[len(batch.ids) :]
        like, cells = some[0].scores, Cells(*map(np.concatenate, zip(*parts, strict=True)))
        scores[slot] = like.with_matrix(Sparse.from_cells(cells, len(ids), like.higher_is_better))
    return QueryBatch(ids, fused.score(scores))
