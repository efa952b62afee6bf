"""One plot on a board: its title and buttons, its axes, its canvas and its legend."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import pyqtgraph as pg
from PySide6.QtCore import QPoint, QPointF, QRect, QRectF, QSizeF, Qt, Signal
from PySide6.QtWidgets import QGraphicsView, QMenu, QToolButton, QWidget

from punt_gui.compute.job_process import in_process
from punt_gui.gui.plots.axis import RulerAxis
from punt_gui.gui.plots.canvas import Canvas
from punt_gui.gui.plots.legend import Legend, LegendEntry, fitting_entries, legend_entries
from punt_gui.gui.theme import GAP, PAD, TIGHT
from punt_gui.gui.widgets.buttons import icon_button, literal
from punt_gui.gui.widgets.files import STAMP, Saver, ask_to_save
from punt_gui.gui.widgets.layout import row
from punt_gui.gui.widgets.text import as_tip, plain_label
from punt_gui.plotting.figure import Figure
from punt_gui.session.jobs import picture_job

_KINDS = "PNG picture (*.png);;SVG picture (*.svg);;PDF (*.pdf);;Its numbers (*.tsv)"
_REACH = 14  # Pixels within which the pointer is on a point.
_ZOOM_STEP = 2.0
_LEGEND_SHARE = 0.3  # The most of a plot's height that its legend may take.


class Plot(pg.GraphicsWidget):
    """While it is `draggable`, `dragged` gives the pointer's place in the figure's units, and one object for each
    whole gesture; Shift and a drag then pans. `clicked` is for a press of the button alone.
    """

    dragged = Signal(float, float, object)
    clicked = Signal(float, float)
    arranged = Signal()
    enlarging = Signal()

    def __init__(self, board: QGraphicsView, saver: Saver, tools: tuple[QWidget, ...]) -> None:
        super().__init__()
        self.board, self._saver = board, saver
        self.figure: Figure | None = None
        self.draggable = self.clickable = False
        self.has_legend = self.has_header = True
        self.cursor_shape = Qt.CursorShape.CrossCursor  # While it is draggable or clickable.
        self._chosen: dict[str, bool] = {}  # Whether the user has turned a series on or off, by its name.
        self._hidden: set[str] = set()
        self._entries: list[LegendEntry] = []
        self._legend_of: object = None
        self.legend: Legend | None = None
        self.canvas = Canvas(board, self)
        self.axes = RulerAxis("bottom", self.canvas, self), RulerAxis("left", self.canvas, self)
        self.title = plain_label(wrap=True, role="heading")
        self.reset = icon_button("frame-corners", self._reset, "Reset the zoom")
        self.enlarge = icon_button("arrows-out-simple", self.enlarging.emit, "Enlarge this plot, or go back")
        self.more = icon_button("dots-three", lambda: None, "Zoom, curves and saving")
        self.menu = QMenu(self.more)
        self.more.setMenu(self.menu)
        self.more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.header = QWidget(board.viewport())
        self.header.setLayout(row(self.title, *tools, self.reset, self.enlarge, self.more, stretch=0, gap=TIGHT // 2))
        self.reset.hide()
        self.menu.aboutToShow.connect(self._fill_menu)
        self.canvas.sigRangeChanged.connect(self._mark_axes)
        self.canvas.sigRangeChangedManually.connect(self.reset.show)
        self.setMinimumSize(1, 1)
        self.setPreferredSize(1, 1)
        self.setFlag(self.GraphicsItemFlag.ItemHasNoContents)
        self.geometryChanged.connect(self.arrange)
        self.restyle()

    def draw(self, figure: Figure) -> None:
        old, self.figure = self.figure, figure
        entries = legend_entries(figure) if self.has_legend else []
        hidden = {
            each.name for each in figure.series if not self._chosen.get(each.name, each.name not in figure.hidden)
        }
        same_frame = old and (old.x, old.y, self._entries, self._hidden) == (figure.x, figure.y, entries, hidden)
        if not old or (old.title, old.caption) != (figure.title, figure.caption):
            self.title.setText(figure.title)
            self.title.setToolTip(as_tip(figure.caption))
            self.header.setAccessibleName(figure.title)
            self.header.setAccessibleDescription(figure.caption)
            same_frame = same_frame and self._header_height(self.header.width()) == self.header.height()
        if self.legend and hidden != self._hidden:
            self.legend.dim(hidden)
        self._entries, self._hidden = entries, hidden
        self.canvas.draw(figure, hidden)
        if not same_frame:
            for axis, ruler in zip(self.axes, (figure.x, figure.y), strict=True):
                axis.take_ruler(ruler)
            self.reset.setVisible(self.canvas.zoomed)
            self.arrange()

    def toggle(self, name: str) -> None:
        """Show a hidden series, or hide a shown one."""
        if self.figure:
            self._chosen[name] = name in self._hidden
            self.draw(self.figure)

    def forget_choices(self) -> None:
        """Show the curves that the figure asks for, and all of its range."""
        self._chosen.clear()
        self._reset()

    def restyle(self) -> None:
        self._legend_of = None
        for axis in self.axes:
            axis.take_look(self.board)
        self.canvas.restyle()
        self.arrange()

    def arrange(self) -> None:
        room = self.rect().adjusted(PAD, GAP, -GAP, -GAP)
        self.header.setVisible(self.has_header and self.isVisible())
        if not (self.scene() and self.isVisible() and self.board.isVisible()) or room.isEmpty():
            return
        if self.has_header:
            height = self._header_height(int(room.width()))
            corner = self.mapToScene(room.topLeft()).toPoint()
            self.header.setGeometry(corner.x(), corner.y(), int(room.width()), height)
            room.setTop(room.top() + height + TIGHT)
        self._make_legend(QSizeF(room.width(), _LEGEND_SHARE * room.height()))
        if self.legend:
            room.setBottom(room.bottom() - self.legend.height())
            self.legend.setPos(round(room.center().x() - self.legend.width() / 2), round(room.bottom()))
            room.setBottom(room.bottom() - TIGHT)
        self._arrange_axes(room)
        self.arranged.emit()

    def _header_height(self, width: int) -> int:
        return max(self.header.heightForWidth(width), self.header.minimumSizeHint().height())

    def _arrange_axes(self, room: QRectF) -> None:
        below, beside = self.axes
        overhang = self.board.fontMetrics().height() if below.isVisible() else TIGHT  # Of the last tick's text.
        left = beside.thickness(room.height() - below.thickness(room.width())) or overhang - TIGHT
        bottom = below.thickness(room.width() - left - overhang)
        box = QRectF(room.adjusted(left + TIGHT * beside.isVisible(), 0, -overhang, -bottom - TIGHT).toRect())
        box.setSize(box.size().expandedTo(QRectF(0, 0, 1, 1).size()))
        self.canvas.setGeometry(box)
        below.setHeight(bottom)
        below.setGeometry(box.left(), box.bottom(), box.width(), bottom)
        beside.setWidth(left)
        beside.setGeometry(box.left() - left, box.top(), left, box.height())
        self.canvas.fit()
        self._mark_axes()

    def _make_legend(self, room: QSizeF) -> None:
        entries = fitting_entries(self.board, self._entries, self._hidden, room)
        if self._legend_of == (entries, room.width()):
            return
        self._legend_of = entries, room.width()
        if self.legend:
            self.scene().removeItem(self.legend)
            self.legend.deleteLater()
        self.legend = Legend(self.board, entries, room.width()) if entries else None
        if self.legend:
            self.legend.setParentItem(self)
            self.legend.dim(self._hidden)

    def _mark_axes(self) -> None:
        lengths = self.canvas.width(), self.canvas.height()
        for axis, (low, high), length in zip(self.axes, self.canvas.viewRange(), lengths, strict=True):
            axis.mark(low, high, length)

    def _reset(self) -> None:
        self.canvas.reset()
        self.reset.hide()

    def _fill_menu(self) -> None:
        self.menu.clear()
        if self.figure and self.figure.x.label:
            self.menu.addAction("Zoom in", partial(self.canvas.zoom, _ZOOM_STEP))
            self.menu.addAction("Zoom out", partial(self.canvas.zoom, 1 / _ZOOM_STEP))
            self.menu.addAction("Reset the zoom", self._reset).setEnabled(self.canvas.zoomed)
            self.menu.addSeparator()
        for entry in self._entries if self.figure and not self.figure.heat else ():
            action = self.menu.addAction(literal(entry.name), partial(self.toggle, entry.name))
            action.setCheckable(True)
            action.setChecked(entry.name not in self._hidden)
        self.menu.addSeparator()
        ask = partial(ask_to_save, self.board, "Save plot", _KINDS, "plot", self.save)
        self.menu.addAction("Save as PNG, SVG, PDF or numbers…", ask).setEnabled(self.figure is not None)

    def area(self) -> QRect:
        """Its card, on the board's viewport."""
        return self.sceneBoundingRect().toRect()

    def pixel_of(self, x: float, y: float) -> QPoint:
        """Where values lie on the board's viewport."""
        return self.canvas.mapToScene(self.canvas.point_of(x, y)).toPoint()

    def values_at(self, pixel: QPointF) -> tuple[float, float]:
        return self.canvas.values_at(self.canvas.mapFromScene(pixel))

    def describe(self, pixel: QPointF) -> str:
        across, up = self.canvas.pixel_size
        return self.canvas.figure_in_view().describe(*self.values_at(pixel), _REACH * across, _REACH * up)

    def save(self, path: Path) -> None:
        """What is shown, drawn for print."""
        owner: QWidget = self.board
        while owner.property(STAMP) is None and (parent := owner.parentWidget()):
            owner = parent
        figure = self.canvas.figure_in_view()
        stamped = replace(figure, title=figure.title + (owner.property(STAMP) or ""))
        self._saver(path, in_process(partial(picture_job, stamped, path)))
