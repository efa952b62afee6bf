"""What an experiment gives."""

from collections.abc import Sequence
from dataclasses import dataclass

from punt_gui.plotting.figure import Figure
from punt_gui.plotting.table import Table


@dataclass(frozen=True)
class Result:
    figures: Sequence[Figure] = ()
    tables: Sequence[Table] = ()
