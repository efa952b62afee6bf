"""The classes and their cutoffs. A cutoff can be dragged or typed, or the class made to punt always."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QFrame, QLineEdit, QStackedWidget

from punt_gui.gui.controller import Controller
from punt_gui.gui.plots.board import PlotBoard
from punt_gui.gui.views.panel import Panel
from punt_gui.gui.widgets.buttons import ComboBox, tool_button
from punt_gui.gui.widgets.layout import card, column, group, row
from punt_gui.gui.widgets.listing_view import ListingView
from punt_gui.gui.widgets.text import Hint, parse_number, plain_label
from punt_gui.inspection.classes import Warp, class_listing, class_picture, has_room_for, with_cutoff
from punt_gui.plotting.figure import Figure
from punt_gui.plotting.table import number
from punt_gui.session.session import Snapshot
from punt_gui.study.scorer_names import scorer_tag, scorer_title
from punt_gui.study.settings import Override
from punt_gui.study.thresholded import ThresholdedScorer


class ClassesPanel(Panel):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self._subject: tuple[ThresholdedScorer, int] | None = None
        self._picture: tuple[object, Figure, Warp] | None = None
        self.table = ListingView("Classes", sortable=True, framed=False)
        self.table.chosen.connect(self._choose)
        self.stage = ComboBox("Whose cutoff", {})
        self.stage.picked.connect(lambda _: controller.refresh())
        self.board = PlotBoard(controller.write, cards=False)
        self.board.setFrameShape(QFrame.Shape.NoFrame)
        self.view = self.board.add("class", 0, 0)
        self.view.draggable, self.view.cursor_shape = True, Qt.CursorShape.SizeHorCursor
        self.view.dragged.connect(self._dragged)
        self.cutoff, self.punts, self.state = QLineEdit(), QCheckBox("Always punt"), Hint()
        self.cutoff.setAccessibleName("This class's cutoff")
        self.cutoff.editingFinished.connect(self._typed)
        self.punts.clicked.connect(lambda on: self._override(None) if on else self._reset())
        self.reset = tool_button("Reset", self._reset, "Let this class's cutoff follow ρ again")
        self.cutoff.setMinimumWidth(self.fontMetrics().horizontalAdvance("-0.000000e-000"))
        self._editors = group(
            row(plain_label("Cutoff", role="caption"), self.cutoff, self.punts, self.reset, stretch=1)
        )
        edits = row(self.stage, self._editors, stretch=1)
        self._unknown = plain_label(wrap=True, role="caption")
        self._unknown.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._picture_or_note = QStackedWidget()
        for page in (self.board, self._unknown):
            self._picture_or_note.addWidget(page)
        layout = column(card(self.table), card(column(self._picture_or_note, edits, self.state, stretch=0)))
        layout.setStretch(0, 1)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def forget(self) -> None:
        super().forget()
        self._subject = self._picture = None

    def draw(self, snapshot: Snapshot) -> None:
        truth, settings = snapshot.outcome.truth, snapshot.settings
        chosen = np.flatnonzero(truth.names == snapshot.selection.true_class).tolist()
        code = chosen[0] if chosen else 0 if snapshot.domain is None else int(truth.classes[snapshot.domain])
        self.table.show_listing(class_listing(snapshot.view, snapshot.selection, settings), code)
        self.stage.offer(dict(enumerate(scorer_tag(scorer) for scorer in settings.stages)))
        scorer, rho = list(settings.rhos.items())[self.stage.value]
        thresholded = snapshot.surface.scorers[scorer]
        known = code in thresholded.study.known_classes[scorer]
        self._subject = (thresholded, code) if known else None
        self.stage.setVisible(len(settings.stages) > 1)
        self._picture_or_note.setCurrentIndex(not known)
        self._editors.setVisible(known)
        if not known:
            self._unknown.setText(f"The {scorer_title(scorer)} does not know {truth.tree.label(truth.names[code])}.")
            self.state.setText("")
            return
        self._draw_cutoff(thresholded, code, thresholded.cutoffs(rho)[code], snapshot)

    def _draw_cutoff(self, thresholded: ThresholdedScorer, code: int, cutoff: float, snapshot: Snapshot) -> None:
        subject, shown = (thresholded.ranking, thresholded.confidence, code), thresholded.confidence.sign * cutoff
        if not self._picture or self._picture[0] != subject or not has_room_for(*self._picture[1:], shown):
            self._picture = subject, *class_picture(thresholded, code, shown)
        self.view.draw(with_cutoff(*self._picture[1:], shown))
        if not self.cutoff.isModified():
            self.cutoff.setText(number(shown) if np.isfinite(cutoff) else "")
            self.cutoff.setCursorPosition(0)
            self.cutoff.setPlaceholderText("always punts" if cutoff > 0 else "any score")
        name = thresholded.study.classes[code]
        override = next(
            (o for o in snapshot.settings.overrides if (o.scorer, o.name) == (thresholded.name, name)), None
        )
        self.punts.setChecked(bool(override and override.cutoff is None))
        self.reset.setVisible(bool(override))
        state = "Drag the line, or type a cutoff."
        if override:
            state = (
                "Overridden."
                if override in thresholded.overrides
                else f"Its override rests: it is for {override.units}."
            )
        self.state.setText(state)

    def _choose(self, code: int) -> None:
        name = self.controller.snapshot.outcome.truth.names[code]
        self.cutoff.setModified(False)
        self.controller.select(true_class="" if name == self.controller.session.selection.true_class else name)

    def _dragged(self, x: float, y: float, gesture: object) -> None:
        """It stops short of the axis's ends, so that rounding cannot make the axis grow."""
        if self._picture:
            _, figure, warp = self._picture
            margin = (figure.x.high - figure.x.low) / 50
            self._override(
                float(number(warp.back(min(max(x, figure.x.low + margin), figure.x.high - margin)))), gesture
            )

    def _typed(self) -> None:
        if self.cutoff.isModified():
            self.cutoff.setModified(False)
            if (value := parse_number(self.cutoff.text())) is not None:
                self._override(value)
            elif self.cutoff.text().strip():
                self.controller.told.emit(f"A cutoff must be a number, not {self.cutoff.text()!r}")
                self.controller.refresh()
            else:
                self._reset()

    def _override(self, cutoff: float | None, gesture: object = None, remove: bool = False) -> None:
        if self._subject:
            thresholded, code = self._subject
            name, units = thresholded.study.classes[code], "" if cutoff is None else thresholded.confidence.units
            override = None if remove else Override(thresholded.name, name, cutoff, units)
            self.controller.session.override(thresholded.name, name, override, gesture)
            self.controller.refresh()

    def _reset(self) -> None:
        self._override(None, remove=True)
