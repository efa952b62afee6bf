"""Another tool's predictions: a table of ids and classes."""

from dataclasses import replace
from pathlib import Path

from punt_gui.core.progress import Progress, silent
from punt_gui.formats.labels.reader import LabelSet, read_labels
from punt_gui.formats.options import GUESS_LABELS, LabelOptions
from punt_gui.formats.scores.column_roles import is_prediction, is_truth
from punt_gui.formats.source import open_input
from punt_gui.formats.tables.cells import find_column
from punt_gui.formats.tables.opening import open_table
from punt_gui.formats.tables.table import ID_NAMES


def _names_classes(cells: list[str]) -> bool:
    """Whether a row is a header that names predicted or true classes."""
    has_ids = not cells[0] or find_column(cells, ID_NAMES) is not None
    return len(cells) > 1 and any(is_prediction(cell) or (has_ids and is_truth(cell)) for cell in cells)


def read_predictions(path: str | Path, options: LabelOptions = GUESS_LABELS, progress: Progress = silent) -> LabelSet:
    """Read as labels are, but a column of predictions comes before one of true classes. Empty is no answer."""
    if options.class_column is None:
        with open_input(path, progress) as source:
            table = open_table(source, options, lambda table: table.width > 1)
            layout = table.named(_names_classes) or table.untitled()
        predicted = [at for at, name in enumerate(layout.names) if is_prediction(name)]
        if layout.has_header and len(predicted) != 1:
            found = ", ".join(map(layout.describe, predicted)) or "none, only true classes"
            raise table.refusal(f"it must have one column of predicted classes, and has {found}")
        if predicted:
            options = replace(options, class_column=layout.names[predicted[0]])
    return read_labels(path, options, progress)
