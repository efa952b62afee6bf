"""One domain's Cα trace, superposed on its best hit."""

from punt_gui.gui.controller import Controller
from punt_gui.gui.views.inspect.trace_view import TraceView
from punt_gui.gui.views.panel import Panel
from punt_gui.gui.widgets.layout import column
from punt_gui.inspection.explanation import nearest_references
from punt_gui.session.session import Snapshot


class StructurePanel(Panel):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self.view = TraceView()
        self.setLayout(column(self.view))

    def draw(self, snapshot: Snapshot) -> None:
        study, index = snapshot.surface.study, snapshot.domain
        if index is None or self.shown == (study, index):
            return
        self.shown = study, index
        name, traces, letters = snapshot.outcome.truth.ids[index], study.coordinates, study.sequences
        hit = next((hit for hit in nearest_references(study, index) if hit.id in traces), None)
        if name in traces and hit:
            self.view.show_pair(
                name, traces[name], hit.id, traces[hit.id], (letters.get(name, ""), letters.get(hit.id, ""))
            )
        else:
            self.view.clear(f"The study has no coordinates for {name if name not in traces else 'any of its hits'}.")
