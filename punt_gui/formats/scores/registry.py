"""The table of score formats."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

from punt_gui.core.arguments import command
from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Progress
from punt_gui.formats.fasta import is_fasta
from punt_gui.formats.numpy_files import is_npy, is_npz
from punt_gui.formats.scores import blast_xml, hmmer, matrix, phylip
from punt_gui.formats.scores.matrix import ScoreArray, read_array
from punt_gui.formats.scores.reading import Reading, Request
from punt_gui.formats.scores.score_table import read_table, read_table_file
from punt_gui.formats.source import Input, open_input
from punt_gui.formats.tables.frames import FrameLike, frame_table, is_frame
from punt_gui.formats.tables.opening import is_binary

Reader = Callable[[Input, Request], Reading]


def _refuse(held: str) -> Reader:
    def read(source: Input, request: Request) -> Reading:
        raise source.refusal(f"it holds {held}, not scores; {command('build', 'build_study')} makes scores from {held}")

    return read


ScoresLike: TypeAlias = str | Path | FrameLike | ScoreArray | tuple[Any, ...]


def _is_structure(source: Input) -> bool:
    return any(line.startswith(("ATOM      1 ", "HEADER    ", "_atom_site.", "_entry.id ")) for line in source.head)


# (Whether a file is of the format, its reader). The first that fits reads it; any other file is taken for a table.
READERS: tuple[tuple[Callable[[Input], object], Reader], ...] = (
    (is_npy, matrix.read_npy),
    (is_npz, matrix.read_npz),
    (is_binary, read_table_file),
    (blast_xml.is_xml, blast_xml.read_blast_xml),
    (hmmer.column_names, hmmer.read_hmmer),
    (phylip.is_phylip, phylip.read_phylip),
    (is_fasta, _refuse("sequences")),
    (_is_structure, _refuse("structures")),
)


@contextmanager
def open_scores(scores: ScoresLike, name: str, request: Request, progress: Progress) -> Iterator[Reading]:
    """From a path, a data frame, a `ScoreArray`, or a tuple of its fields. `name` stands in messages for no path."""
    if isinstance(scores, str | Path):
        with open_input(scores, progress) as source:
            yield next((read for fits, read in READERS if fits(source)), read_table_file)(source, request)
    elif is_frame(scores):
        yield read_table(frame_table(scores, name, progress), request)
    elif isinstance(scores, tuple) and len(scores) in (2, 3):
        yield read_array(ScoreArray(*scores), name, request.options)
    else:
        raise PuntError(f"{name}: give a path, a data frame, or a matrix with its names as (matrix, rows, columns)")
