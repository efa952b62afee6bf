"""A plot with its title, its key and a button that saves it."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QSizePolicy, QWidget

from punt_gui.core.progress import Progress
from punt_gui.gui.plots.canvas import Canvas
from punt_gui.gui.plots.legend import Legend
from punt_gui.gui.widgets.buttons import tool_button
from punt_gui.gui.widgets.files import ask_to_save
from punt_gui.gui.widgets.layout import column, row
from punt_gui.gui.widgets.text import as_tip, plain_label
from punt_gui.plotting.figure import Figure

KINDS = "PNG picture (*.png);;SVG picture (*.svg);;PDF (*.pdf);;Its numbers (*.tsv)"
STAMP = "stamp"  # A widget's property: words for the title of each plot saved from within it. The innermost counts.
Saver = Callable[[Path, Callable[[Progress], object]], None]


class FigureView(QWidget):
    """`saver` runs the writing of a file off the window's thread. `tools` stand in the title row."""

    def __init__(self, saver: Saver, *tools: QWidget) -> None:
        super().__init__()
        self._saver = saver
        self.canvas, self.legend, self._title = Canvas(), Legend(), plain_label(bold=True)
        self._title.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setBackgroundRole(QPalette.ColorRole.Base)
        self.setAutoFillBackground(True)
        save = tool_button("Save", self._ask_where, "Save this plot as PNG, SVG or PDF, or its numbers as TSV")
        self.setLayout(column(row(self._title, *tools, save, stretch=0), self.canvas, self.legend, stretch=1, gap=0))
        self.setContentsMargins(6, 2, 2, 2)

    def set_title(self, title: str) -> None:
        self._title.setText(title)

    def draw(self, figure: Figure) -> None:
        old = self.canvas.figure
        self.set_title(figure.title)
        if not old or (old.title, old.caption) != (figure.title, figure.caption):
            self._title.setToolTip(as_tip(figure.caption))
            self.canvas.setAccessibleName(figure.title)
            self.canvas.setAccessibleDescription(figure.caption)
        self.canvas.draw(figure)
        self.legend.describe(figure)

    def _ask_where(self) -> None:
        ask_to_save(self, "Save plot", KINDS, "plot", self.save)

    def save(self, path: Path) -> None:
        assert self.canvas.figure
        owner: QWidget = self
        while owner.property(STAMP) is None and (parent := owner.parentWidget()):
            owner = parent
        figure = replace(self.canvas.figure, title=self.canvas.figure.title + (owner.property(STAMP) or ""))

        def work(progress: Progress) -> None:
            from punt_gui.plotting.drawing import save_figure

            save_figure(figure, path)

        self._saver(path, work)
