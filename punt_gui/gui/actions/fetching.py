"""The actions that download a public database, or what the open study lacks of it."""

from functools import partial
from typing import TYPE_CHECKING

from punt_gui.gui.actions.class_names import use_class_names
from punt_gui.gui.actions.opening import Opener
from punt_gui.importing.fetching.sites import public_release
from punt_gui.session.fetching import missing_parts, release_of_study

if TYPE_CHECKING:
    from punt_gui.importing.fetching.fetch import FetchedRelease


def fetch_database(opener: Opener) -> None:
    suggested = public_release("scope")
    opener.open_dialog("fetch", lambda module: module.FetchDialog(opener.parent, suggested, ("names", "sequences")))


def fetch_for_study(opener: Opener) -> None:
    session = opener.controller.session
    if suggested := release_of_study(session):
        parts, use = missing_parts(session) or ("names", "sequences"), partial(_use_in_study, opener)
        opener.open_dialog("fetch", lambda module: module.FetchDialog(opener.parent, suggested, parts, use))


def _use_in_study(opener: Opener, fetched: "FetchedRelease") -> None:
    """The sequences come first: naming opens the study anew, and its notes then bring them along."""

    def name_classes() -> None:
        if fetched.names:
            use_class_names(opener.parent, opener.controller, opener.open_session, fetched.names)

    if fetched.sequences:
        opener.controller.attach(fetched.sequences, then=name_classes)
    else:
        name_classes()
