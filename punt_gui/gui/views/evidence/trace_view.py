"""A query's Cα trace, superposed on its best hit."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from punt_gui.core.arrays import Floats
from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Progress
from punt_gui.formats.structures.pdb import Trace, pdb_text
from punt_gui.gui.jobs.worker import Worker
from punt_gui.gui.theme import TIGHT
from punt_gui.gui.views.evidence.trace_canvas import TraceCanvas
from punt_gui.gui.widgets.buttons import icon_button
from punt_gui.gui.widgets.files import ask_to_save
from punt_gui.gui.widgets.layout import column, row
from punt_gui.gui.widgets.messages import show_problem
from punt_gui.gui.widgets.text import Hint
from punt_gui.study.store.output import write_text

if TYPE_CHECKING:
    from punt_gui.scorers.structure.superpose import Superposition


class TraceView(QWidget):
    """The picture, how well the two fit, and a button that saves them. The owner closes `worker` before it goes."""

    def __init__(self, *tools: QWidget) -> None:
        super().__init__()
        self.worker = Worker(self)
        self.canvas, self.caption = TraceCanvas(), Hint()
        self.save = icon_button("download-simple", self._ask_where, "Save the superposed pair as a PDB file")
        self.save.setToolTip("Save the pair for PyMOL or ChimeraX: the query is chain A, and its hit is chain B.")
        top = row(*tools, self.save, stretch=0)
        self.setLayout(column(top, self.canvas, self.caption, stretch=1, gap=TIGHT))
        self.worker.failed.connect(self._show_failure)
        self.clear()

    def clear(self, note: str = "") -> None:
        self.worker.cancel()
        self._given: tuple[Trace, Trace] | None = None
        self._shown: tuple[Trace, ...] = ()
        self.canvas.show_nothing()
        self.caption.setText(note)
        self.save.setEnabled(False)

    def show_pair(
        self, query_id: str, query_xyz: Floats, hit_id: str, hit_xyz: Floats, sequences: tuple[str, str] = ("", "")
    ) -> None:
        """`sequences` name the residues in a saved file. The pair that is already shown keeps its view."""
        query, hit = pair = Trace(query_id, query_xyz, sequences[0]), Trace(hit_id, hit_xyz, sequences[1])
        if self._given and all(a.name == b.name and a.xyz is b.xyz for a, b in zip(self._given, pair, strict=True)):
            return
        self.clear("Superposing…")
        self._given = pair

        def work(progress: Progress) -> "Superposition":
            from punt_gui.scorers.structure.superpose import superpose  # Numba takes long to load.

            return superpose(query_xyz, hit_xyz)

        self.worker.start(work, lambda fit: self._show_fit(query, hit._replace(xyz=fit.moved), fit))

    def _show_fit(self, query: Trace, hit: Trace, fit: "Superposition") -> None:
        self._shown = query, hit
        self.canvas.show_traces(query, hit, fit.pairs)
        self.caption.setText(
            f"{len(fit.pairs)} of {len(query.xyz)} residues match (thick), RMSD {fit.rmsd:.1f} Å. The hit is in colour."
        )
        self.save.setEnabled(True)

    def _show_failure(self, cause: str) -> None:
        self.caption.setText(f"Cannot be shown: {cause}")

    def _ask_where(self) -> None:
        pair = self._shown
        name = re.sub(r"[^\w.-]", "_", "_on_".join(trace.name[:60] for trace in pair)) + ".pdb"
        ask_to_save(self, "Save the superposed pair", "PDB files (*.pdb)", name, lambda path: self._write(pair, path))

    def _write(self, pair: tuple[Trace, ...], path: Path) -> None:
        try:
            write_text(path, pdb_text(pair))
        except PuntError as error:
            show_problem(self, str(error))
