"""The Classify view."""

from functools import partial

from punt_gui.gui.controller import Controller
from punt_gui.gui.widgets.buttons import push_button
from punt_gui.gui.widgets.empty_state import EmptyState


class ClassifyView(EmptyState):
    def __init__(self, controller: Controller) -> None:
        apply = push_button("Apply…", partial(controller.action_wanted.emit, "Apply to new domains"), primary=True)
        super().__init__("tag", "No new domains yet", "Apply the present setting to the scores of new domains.", apply)
