"""The test domain that is chosen in the list."""

from punt_gui.gui.controller import Controller
from punt_gui.gui.views.inspect.labelled import LabelledEvidence
from punt_gui.gui.views.panel import Panel
from punt_gui.gui.widgets.empty_state import EmptyState
from punt_gui.gui.widgets.layout import column
from punt_gui.inspection.explanation import explain
from punt_gui.session.session import Snapshot

_ADVICE = "No test domain passes the filters at this setting. Change them, or press Show all under the list."


class DomainPanel(Panel):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self.evidence = LabelledEvidence(controller, EmptyState("funnel", "Nothing to inspect", _ADVICE))
        self.setLayout(column(self.evidence))

    def forget(self) -> None:
        super().forget()
        self.evidence.show_nothing()

    def draw(self, snapshot: Snapshot) -> None:
        if snapshot.domain is None:
            self.evidence.show_nothing()
            return
        case = explain(snapshot.view, snapshot.settings, snapshot.domain, snapshot.sequences)
        truth = snapshot.outcome.truth
        self.evidence.show_case(case, truth.names[truth.classes[snapshot.domain]])
