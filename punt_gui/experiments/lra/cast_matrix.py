"""Cast matrices, as the Protein Classification Benchmark publishes them: a row per domain and a column per task."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from punt_gui.core.arrays import Ints, strings
from punt_gui.core.progress import Progress, silent
from punt_gui.experiments.lra.tasks import ROLES, Tasks
from punt_gui.formats.ids import Names
from punt_gui.formats.options import GUESS_LABELS
from punt_gui.formats.source import name_fault, open_input
from punt_gui.formats.tables.cells import find_column, is_number, key
from punt_gui.formats.tables.opening import open_table
from punt_gui.formats.tables.table import ID_NAMES, InputTable, Layout

_CODES = ", ".join(f"{code} ({role})" for code, role in enumerate(ROLES))


class CastNames(Names):
    """Published cast matrices spell some ids with more underscores than their FASTA files do."""

    def join(self, names: Sequence[str]) -> Ints:
        found = super().join(names)
        left, free = np.flatnonzero(found < 0), np.setdiff1d(np.arange(len(self)), found)
        bare = [self.known[at].replace("_", "") for at in free]
        counts = Counter(bare)
        places = {name: at for name, at in zip(bare, free, strict=True) if counts[name] == 1}
        for at in left.tolist():
            found[at] = places.pop(names[at].replace("_", ""), -1)
        return found


def read_cast(path: str | Path, progress: Progress = silent) -> Tasks:
    with open_input(path, progress) as source:
        table = open_table(source, GUESS_LABELS, lambda table: table.width > 1)
        layout = _layout(table)
        first = find_column(layout.names, ID_NAMES[:3])
        first = min(layout.used, key=layout.numeric.__getitem__, default=0) if first is None else first
        columns = [at for at in layout.used if at != first and layout.numeric[at]]
        if not columns:
            raise table.refusal(f"a cast matrix has a column of ids and a column for each task, holding {_CODES}")
        pieces = list(table.pick(layout, [first], columns))
    if not sum(len(piece.lines) for piece in pieces):
        raise table.refusal("it has a header but no rows")
    names = strings(layout.names[at] or f"task {number}" for number, at in enumerate(columns, 1))
    lines, codes = (np.concatenate([getattr(piece, part) for piece in pieces]) for part in ("lines", "numbers"))
    rows: dict[str, int] = {}
    for row, name in enumerate(name for piece in pieces for name in piece.texts[0]):
        if not name and np.isnan(codes[row]).all():
            continue
        if fault := name_fault(name) if name else "the row has no id":
            raise table.refusal(fault, lines[row])
        if len(bad := np.flatnonzero(~np.isin(codes[row], range(len(ROLES))))):
            given = "no code" if np.isnan(code := codes[row, bad[0]]) else f"the code {code:g}"
            raise table.refusal(f"{name} has {given} for {names[bad[0]]}; the codes are {_CODES}", lines[row])
        if (codes[earlier := rows.setdefault(name, row)] != codes[row]).any():
            raise table.refusal(f"{name} has other codes on {table.unit} {lines[earlier]}", lines[row])
    roles = np.ascontiguousarray(codes[list(rows.values())].T, dtype=np.int8)
    tasks = Tasks(strings(rows), names, roles, f"from {Path(path).name}")
    for name, role in zip(names, tasks.lacking(), strict=True):
        if role:
            raise table.refusal(f"the task {name} has no {role} row (code {ROLES.index(role)})")
    return tasks


def _layout(table: InputTable) -> Layout:
    """The first row is a header, unless it is an id followed by numbers."""
    layout = table.untitled()
    first = layout.body[0]
    name, *rest = first.cells
    is_data = name and key(name) not in ID_NAMES and all(map(is_number, filter(None, rest)))
    return layout if is_data and not table.fixed_header else table.under(first)
