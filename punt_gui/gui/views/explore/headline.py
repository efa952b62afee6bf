"""The present figures in plain words; once tuned, also those that were measured on held-out families."""

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QFontMetrics, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from punt_gui.exploring.simulation import is_simulated
from punt_gui.exploring.summary import details, headline
from punt_gui.gui.controller import Controller
from punt_gui.gui.theme import GAP, TIGHT, TYPE_SCALE, WIDE
from punt_gui.gui.widgets.layout import column, group, row
from punt_gui.gui.widgets.text import Hint, plain_label, set_role
from punt_gui.tuning.tuned_figures import TunedFigures


class Summary(QWidget):
    """Holds the headline, outside any layout: new figures then do not make the whole window lay itself out again."""

    def __init__(self) -> None:
        super().__init__()
        self.label = plain_label(wrap=True, role="display")
        self.label.setParent(self)
        self.label.setObjectName("summary")
        self.label.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.label.installEventFilter(self)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._longest = ""

    def say(self, text: str) -> None:
        self.label.setText(text)
        if not len(self._longest) - 8 < len(text) <= len(self._longest):  # Digits come and go without a new fit.
            self._longest = f"{text}00"
            self._fit()

    def _fit(self) -> None:
        """In the largest type in which it takes one line."""
        font = self.font()
        font.setBold(True)
        font.setPointSizeF(font.pointSizeF() * TYPE_SCALE["display"])
        set_role(
            self.label, "display" if QFontMetrics(font).horizontalAdvance(self._longest) < self.width() else "title"
        )
        metrics = self.label.fontMetrics()
        room = metrics.boundingRect(0, 0, self.width(), 0, Qt.TextFlag.TextWordWrap, self._longest)
        self.setFixedHeight(max(room.height(), metrics.height()) + TIGHT // 2)
        self.label.resize(self.width(), self.minimumHeight())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def eventFilter(self, watched: object, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FontChange:
            self._fit()
        return False


class TunedPanel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.captions = [Hint(), Hint(), Hint()]
        self.figures = [Hint(faint=False) for _ in self.captions]
        for figure in self.figures:
            figure.setProperty("role", "heading")
        self.about = Hint()
        parts = [group(column(*labels, stretch=2, gap=0)) for labels in zip(self.captions, self.figures, strict=True)]
        plain, self._with_new_classes, self._with_folds = parts
        across = row(plain, self._with_folds, self._with_new_classes, gap=WIDE)
        for place in range(len(parts)):
            across.setStretch(place, 1)
        self.setLayout(column(across, self.about, gap=TIGHT))
        self.setContentsMargins(0, GAP, 0, 0)

    def draw(self, tuned: TunedFigures | None) -> None:
        self.setVisible(tuned is not None)
        if tuned is None:
            return
        novel, expected = tuned.goal.novel_share, tuned.expected_novel_share
        self.captions[0].setText(
            f"To expect with {novel:.0%} from new classes" if novel else "To expect with no new classes"
        )
        self.figures[0].setText(tuned.headline())
        self.captions[1].setText(f"To expect with {expected or 0:.0%} from new classes")
        self.figures[1].setText(tuned.headline_with_new_classes())
        self._with_new_classes.setVisible(expected is not None)
        self.captions[2].setText("The same with folds counted in")
        self.figures[2].setText(tuned.headline_with_folds())
        self._with_folds.setVisible(bool(tuned.headline_with_folds()))
        self.about.setText(
            f"Tuned for {tuned.goal}. Trust these figures, from held-out {tuned.unit}, over the headline."
        )


class HeadlinePanel(QWidget):
    """It follows the setting even while it is hidden, since scripts read `summary`."""

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._tuned: TunedFigures | None = None
        self.summary, self.details, self.tuned = Summary(), Hint(), TunedPanel()
        self.tuned.hide()
        self.setLayout(column(self.summary, self.details, self.tuned, gap=0))
        controller.engine.busy_changed.connect(self.setDisabled)  # Grey while the figures lag behind the controls.
        controller.changed.connect(self._draw)
        self._draw()

    def _draw(self) -> None:
        snapshot = self._controller.snapshot
        self.summary.say("Simulated: " * is_simulated(snapshot.surface.study) + headline(snapshot.outcome))
        self.details.setText(details(snapshot.outcome, snapshot.settings))
        if (tuned := self._controller.session.tuned_figures()) != self._tuned:
            self._tuned = tuned
            self.tuned.draw(tuned)
