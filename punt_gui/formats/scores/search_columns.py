"""The columns that search programs write: their standard layouts, and what their E-value column really holds."""

from dataclasses import replace
from typing import Literal

import numpy as np

from punt_gui.core.arrays import Floats
from punt_gui.formats.scores.column_roles import measure_of
from punt_gui.formats.tables.cells import number
from punt_gui.formats.tables.table import Layout

BLAST_COLUMNS = (
    "qseqid", "sseqid", "pident", "length", "mismatch", "gapopen", "qstart", "qend", "sstart", "send", "evalue",
    "bitscore",
)  # fmt: skip
FOLDSEEK_SERVER_COLUMNS = (
    "query", "theader", "pident", "alnlen", "mismatch", "gapopen", "qstart", "qend", "tstart", "tend", "prob",
    "evalue", "bits", "qlen", "tlen", "qaln", "taln", "tca", "tseq", "taxid", "taxname",
)  # fmt: skip
USALIGN_COLUMNS = ("PDBchain1", "PDBchain2", "TM1", "TM2", "RMSD", "ID1", "ID2", "IDali", "L1", "L2", "Lali")
_BLAST = {name: at for at, name in enumerate(BLAST_COLUMNS)}
_SERVER = {name: at for at, name in enumerate(FOLDSEEK_SERVER_COLUMNS)}
_USALIGN = {name: at for at, name in enumerate(USALIGN_COLUMNS)}
UNDEFINED_BITS = -(2**31)  # Foldseek's bit score where it could not compute one.
_SAMPLE_HITS = 600
_FEW_HITS = 20
_CLEAR_AGREEMENT = 0.3

_PROGRAMS_KINDS = ("evalue", "tm-score", "lol-score")
EvalueKind = Literal["evalue", "tm-score", "lol-score", "similarity", ""]


class _Sample:
    """The first hits of a table."""

    def __init__(self, layout: Layout) -> None:
        rows = (row.cells for row in layout.body if len(row.cells) > 2 and row.cells[1] != "*")
        self._rows = [cells for cells, _ in zip(rows, range(_SAMPLE_HITS), strict=False)]
        query = next((at for at, name in enumerate(layout.names) if name.lower().startswith(("query", "qseq"))), 0)
        self.queries = np.unique([cells[min(query, len(cells) - 1)] for cells in self._rows], return_inverse=True)[1]

    def __getitem__(self, column: int) -> Floats:
        """NaN for what is no number."""
        values = np.array([number(cells[column]) if column < len(cells) else np.nan for cells in self._rows])
        return np.where(values == UNDEFINED_BITS, np.nan, values)


def _mostly(holds: np.ndarray) -> bool:
    """One damaged row does not hide a layout; it is refused later, with its line."""
    return 2 * int(np.count_nonzero(holds)) >= len(holds)


def _are_whole(values: Floats) -> np.ndarray:
    return values == np.floor(values)


def _agreement(first: Floats, second: Floats, queries: np.ndarray) -> float:
    """From -1, if `second` is lower wherever `first` is higher, to 1. The order of the rows has no effect.

    Hits are compared with those of the same query, if there are enough.
    """
    rises = first[:, None] > first
    within = rises & (queries[:, None] == queries)
    compared = within if within.sum() >= 10 else rises
    alike, unlike = (compared & (second[:, None] > second)).sum(), (compared & (second[:, None] < second)).sum()
    return float(alike - unlike) / max(int(compared.sum()), 1)


def _evalue_kind(sample: _Sample, evalue_column: int, bits_column: int) -> EvalueKind:
    """What stands in the E-value's place, or "" if the two columns do not behave as any program's do.

    Foldseek puts a TM-score there with --alignment-type 1, beside 100 times another. With --alignment-type 3 it puts
    a LoL-score there. Either way it ranks the hits by that column, highest first. "similarity" is any other number
    that rises with the bits.
    """
    evalues, bits = sample[evalue_column], sample[bits_column]
    given = np.isfinite(evalues) & np.isfinite(bits)
    evalues, bits, queries = evalues[given], bits[given], sample.queries[given]
    bits_look_like_evalues = ((bits > 0) & (bits < 0.05)).any()
    if not _mostly(evalues >= 0) or bits_look_like_evalues:
        return ""
    if not (evalues.any() and bits.any()):
        return "evalue"
    agreement = _agreement(evalues, bits, queries)
    has_tiny_evalues = ((evalues > 0) & (evalues < 1e-3)).any()
    if agreement >= 0 and _are_whole(bits).all() and not has_tiny_evalues:
        is_near = np.median(np.abs(bits - 100 * evalues)) < (15 if agreement == 0 else 30)
        if is_near and evalues.max() <= 1.001 and bits.max() <= 100:
            return "tm-score"
        steps_within_queries = np.diff(evalues)[np.diff(queries) == 0]
        is_ranked_by_it = len(steps_within_queries) and (steps_within_queries <= 0).all()
        if agreement > 0 and is_ranked_by_it:
            return "lol-score"
    if len(bits) <= _FEW_HITS:
        return "evalue" if agreement <= 0 else ""
    if agreement > _CLEAR_AGREEMENT:
        return "similarity"
    return "evalue" if agreement <= -_CLEAR_AGREEMENT else ""


def _has_alignment_columns(sample: _Sample) -> bool:
    """Whether columns 3 to 10 are the usual identity, counts and positions."""
    identity, length, mismatches = (sample[_BLAST[name]] for name in ("pident", "length", "mismatch"))
    others = [sample[_BLAST[name]] for name in ("gapopen", "qstart", "qend", "sstart", "send")]
    are_counts = _are_whole(np.array([length, mismatches, *others])).all(axis=0)
    return _mostly((identity >= 0) & (identity <= 100) & are_counts & (mismatches <= length))


def likely_scores(layout: Layout, columns: list[int]) -> list[int]:
    """Of a table with no header, those columns that are not plainly an alignment's identity, counts or positions."""
    later = [at for at in columns if at >= _BLAST["evalue"]]
    return later if later and _has_alignment_columns(_Sample(layout)) else columns


def _is_from_foldseek_s_server(sample: _Sample, width: int) -> bool:
    """Its table has a probability before the E-value, so that the bits are in column 13."""

    def column(name: str) -> Floats:
        return sample[_SERVER[name]]

    probability, evalues, bits = column("prob"), column("evalue"), column("bits")
    is_probability = ~(probability < 0) & ~(probability > 1)  # Or no number at all.
    if not _mostly(is_probability & (evalues >= 0) & (_are_whole(bits) | np.isnan(bits))):
        return False
    if width <= _SERVER["tseq"]:  # The long columns of alignments and coordinates may have been cut off.
        return bool(((evalues > 0) & (evalues < 0.05)).any() and np.isfinite(bits).any())
    has_lengths = (column("qlen") >= column("qend")) & (column("tlen") >= column("tend"))
    has_alignments = np.isnan(column("qaln")) & np.isnan(column("taln"))
    return _mostly(has_lengths & has_alignments)


def _has_blast_s_scores(sample: _Sample) -> bool:
    evalue, bits = _BLAST["evalue"], _BLAST["bitscore"]
    return _mostly(sample[evalue] >= 0) and _evalue_kind(sample, evalue, bits) in _PROGRAMS_KINDS


def with_standard_names(layout: Layout) -> Layout:
    """A layout with no header, under a program's column names if its numbers fit them."""
    width, sample = len(layout.names), _Sample(layout)
    names: tuple[str, ...] = ()
    if width >= len(BLAST_COLUMNS) and _has_alignment_columns(sample):
        is_from_server = width > len(BLAST_COLUMNS) and _is_from_foldseek_s_server(sample, width)
        if is_from_server and _evalue_kind(sample, _SERVER["evalue"], _SERVER["bits"]) in _PROGRAMS_KINDS:
            names = FOLDSEEK_SERVER_COLUMNS[:width]
        elif _has_blast_s_scores(sample):
            names = BLAST_COLUMNS
    elif width == len(USALIGN_COLUMNS):
        shares = np.array([sample[_USALIGN[name]] for name in ("TM1", "TM2", "ID1", "ID2", "IDali")])
        lengths = np.array([sample[_USALIGN[name]] for name in ("L1", "L2", "Lali")])
        if shares.size and ((shares >= 0) & (shares <= 1)).all() and _are_whole(lengths).all():
            names = USALIGN_COLUMNS
    return replace(layout, names=[*names, *layout.names[len(names) :]])


def measures(layout: Layout) -> list[str]:
    """By column, the measure that it holds, or ""."""
    found = [measure_of(name) for name in layout.names]
    if "evalue" in found and "bits" in found:
        evalue, bits = found.index("evalue"), found.index("bits")
        kind = _evalue_kind(_Sample(layout), evalue, bits)
        if kind not in ("evalue", ""):
            found[evalue], found[bits] = kind, ""
    return found
