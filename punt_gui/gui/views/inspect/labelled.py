"""The evidence on one of the study's own domains, with the curator's flag, note and corrections."""

from PySide6.QtWidgets import QCheckBox, QLineEdit, QStackedWidget

from punt_gui.gui.controller import Controller
from punt_gui.gui.views.evidence.pane import Available, EvidencePane
from punt_gui.gui.widgets.class_box import ClassBox
from punt_gui.gui.widgets.empty_state import EmptyState
from punt_gui.gui.widgets.layout import row
from punt_gui.gui.widgets.text import plain_label
from punt_gui.inspection.case import Case, Hit
from punt_gui.inspection.explanation import pairwise_scorer

_CORRECTING = "Type another class or its name, and press Enter, to correct the label. An empty box restores it."


class LabelledEvidence(QStackedWidget):
    def __init__(self, controller: Controller, empty: EmptyState) -> None:
        super().__init__()
        self._controller, self._id = controller, ""
        self._typing = object()  # One step of undo for each spell of typing.
        self._reference: Hit | None = None
        self.flag, self.note = QCheckBox("Flag"), QLineEdit(placeholderText="Note")
        self.note.setAccessibleName("Note on this domain")
        self.label, self.reference_label = ClassBox("This domain's class", ""), ClassBox("The chosen hit's class", "")
        self._reference_caption = plain_label(role="caption")
        marks = row(self.flag, self.note, plain_label("Label", role="caption"), self.label)
        self.pane = EvidencePane(controller.write, marks)
        self.pane.hits.footer.addLayout(row(self._reference_caption, self.reference_label, stretch=1))
        marks.setStretch(1, 2)
        marks.setStretch(3, 1)
        self.addWidget(self.pane)
        self.addWidget(empty)
        self.flag.clicked.connect(self._set_flag)
        self.note.textEdited.connect(self._set_note)
        self.note.editingFinished.connect(self._end_typing)
        self.label.entered.connect(lambda typed: controller.correct(self._id, typed))
        self.reference_label.entered.connect(self._correct_reference)
        self.pane.hit_chosen.connect(self._offer_reference)
        for box in (self.label, self.reference_label):
            box.setToolTip(_CORRECTING)

    def show_nothing(self) -> None:
        self._id = ""
        self.pane.forget()
        self.setCurrentIndex(1)

    def show_case(self, case: Case, label: str) -> None:
        curation, study, is_new = self._controller.session.curation, case.study, case.id != self._id
        self._id = case.id
        if is_new:
            self._end_typing()
        for box in (self.label, self.reference_label):
            box.offer(study.classes, study.tree)
        self.label.display(label, is_new)
        self.flag.setChecked(case.id in curation.flags)
        if self.note.text() != (note := curation.notes.get(case.id, "")):
            self.note.setText(note)
        self.pane.show_case(
            case, Available(bool(pairwise_scorer(study)), bool(case.sequences), bool(study.coordinates))
        )
        self.setCurrentIndex(0)

    def _offer_reference(self, chosen: str) -> None:
        """The chosen hit's class can be corrected, or else the best one's."""
        hits = self.pane.case.hits if self.pane.case else ()
        before, self._reference = (
            self._reference,
            next((hit for hit in hits if hit.id == chosen), hits[0] if hits else None),
        )
        if self._reference:
            self._reference_caption.setText("Class of the chosen hit" if chosen else "Class of the best hit")
            self.reference_label.display(self._reference.name, before != self._reference)

    def _correct_reference(self, typed: str) -> None:
        if self._reference:
            self._controller.correct(self._reference.id, typed)

    def _set_flag(self, on: bool) -> None:
        self._controller.session.flag(self._id, on)
        self._controller.refresh()

    def _set_note(self, text: str) -> None:
        self._controller.session.annotate("notes", self._id, text, self._typing)
        self._controller.refresh()

    def _end_typing(self) -> None:
        self._typing = object()
