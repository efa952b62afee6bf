"""A button that is there only while the study lacks names or sequences that its database has."""

from functools import partial

from PySide6.QtWidgets import QWidget

from punt_gui.gui.controller import Controller
from punt_gui.gui.widgets.buttons import tool_button
from punt_gui.gui.widgets.layout import row
from punt_gui.session.fetching import missing_parts

_WORDS = {"names": "class names", "sequences": "alignments"}


class FetchOffer(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        ask = partial(controller.action_wanted.emit, "Download names and sequences")
        tip = "Download what this study lacks from its database's site"
        self.button = tool_button("Get class names…", ask, tip, "cloud-arrow-down")
        self.setLayout(row(self.button))
        controller.edited.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        missing = missing_parts(self._controller.session)
        self.button.setText(f"Get {' and '.join(_WORDS[part] for part in missing)}…")
        self.button.setVisible(bool(missing))
