"""The buttons and the box that give a new domain its verdict."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from punt_gui.gui.theme import TIGHT
from punt_gui.gui.widgets.buttons import icon_button, literal, push_button, tool_button
from punt_gui.gui.widgets.class_box import ClassBox
from punt_gui.gui.widgets.layout import column, row
from punt_gui.gui.widgets.text import as_tip, plain_label
from punt_gui.inspection.new_domain import MOST_CANDIDATES
from punt_gui.predicting.predictions import Predictions
from punt_gui.study.curation import REJECTED

KEYS = {"accept": "A", "reject": "R", "relabel": "L", "clear": "U"}
_LONGEST_CODE = 16


class VerdictBar(QWidget):
    candidate_chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        accept = push_button(f"Accept ({KEYS['accept']})", lambda: None, "check")
        reject = push_button(f"Reject ({KEYS['reject']})", lambda: None, "x")
        clear = icon_button("arrow-counter-clockwise", lambda: None, f"Take back this decision ({KEYS['clear']})")
        self.buttons = {"accept": accept, "reject": reject, "clear": clear}
        self.label = ClassBox("Another class for this domain", f"Relabel ({KEYS['relabel']})")
        self.label.setToolTip("Type a class or its name, and press Enter")
        self._others_caption = plain_label("Or else", role="caption")
        self.others = {
            place: tool_button("", partial(self.candidate_chosen.emit, place), f"Give it candidate {place + 1}")
            for place in range(1, MOST_CANDIDATES)
        }
        self.state = plain_label(role="heading")
        others = row(self._others_caption, *self.others.values(), stretch=len(self.others) + 1)
        below = row(others, self.state, clear, stretch=0, gap=TIGHT)
        policy = clear.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        clear.setSizePolicy(policy)
        self.setLayout(column(row(accept, reject, self.label, stretch=2), below, gap=TIGHT))

    def show_choices(self, predictions: Predictions, candidates: list[str], verdict: str | None) -> None:
        self.label.offer(predictions.names, predictions.tree)
        self.buttons["accept"].setEnabled(bool(candidates))
        self.buttons["clear"].setVisible(verdict is not None)
        self._others_caption.setVisible(len(candidates) > 1)
        for place, button in self.others.items():
            button.setVisible(place < len(candidates))
            if place < len(candidates):
                code = candidates[place]
                short = code if len(code) <= _LONGEST_CODE else f"{code[: _LONGEST_CODE - 1]}…"
                button.setText(literal(f"{short} ({place + 1})"))
                button.setToolTip(as_tip(predictions.tree.describe(code)))
        words = {REJECTED: "Rejected", **dict.fromkeys(candidates[:1], "Accepted")}
        self.state.setText("" if verdict is None else words.get(verdict, "Relabelled"))
