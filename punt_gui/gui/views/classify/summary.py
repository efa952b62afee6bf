"""A batch in a few figures."""

from PySide6.QtWidgets import QWidget

from punt_gui.gui.theme import GAP, PAD, TIGHT, WIDE
from punt_gui.gui.widgets.layout import card, column, group, row
from punt_gui.gui.widgets.text import Hint, as_tip, plain_label
from punt_gui.inspection.review import Review
from punt_gui.inspection.review_summary import FIGURES, batch_caption, batch_figures


class BatchSummary(QWidget):
    def __init__(self, *buttons: QWidget) -> None:
        super().__init__()
        self.values = {name: plain_label(role="title") for name in FIGURES}
        self._tiles = {
            name: group(column(value, plain_label(name, role="caption"), gap=0)) for name, value in self.values.items()
        }
        for name, tile in self._tiles.items():
            tile.setToolTip(as_tip(FIGURES[name]))
        self.caption = Hint()
        tiles = row(*self._tiles.values(), stretch=len(FIGURES), gap=WIDE + GAP)
        content = column(row(tiles, *buttons, stretch=0), self.caption, gap=TIGHT)
        self.setLayout(column(frame := card(content)))
        frame.layout().setContentsMargins(PAD, GAP, PAD, GAP)  # type: ignore[union-attr]

    def show_review(self, review: Review) -> None:
        figures = batch_figures(review)
        for name, value in self.values.items():
            value.setText(figures.get(name, ""))
            self._tiles[name].setVisible(name in figures)
        self.caption.setText(batch_caption(review))
        self.caption.setToolTip(as_tip("\n".join(review.batch.remarks)))
