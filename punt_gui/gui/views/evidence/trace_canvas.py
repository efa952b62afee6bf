"""Two Cα traces, turned with the mouse or the keyboard."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QSize, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPen, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QFrame, QSizePolicy

from punt_gui.core.arrays import Ints
from punt_gui.formats.structures.pdb import Trace
from punt_gui.gui.theme import GAP, colour_of
from punt_gui.plotting.figure import FAINT, INK

LAYERS = 8  # Bonds are drawn from back to front in so many layers, each paler than the next.
STYLES = 4  # 0 for the query and 1 for the hit, plus 2 where they match.
PLAIN_BONDS = 1500  # With more than this, lines are one pixel wide, which draws many times faster.
_ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}
_ZOOMS = {Qt.Key.Key_Plus: 1, Qt.Key.Key_Equal: 1, Qt.Key.Key_Minus: -1}


class TraceCanvas(pg.GraphicsView):
    """The query has the colour of text, and the hit `hit_colour`. The scene's units are pixels."""

    def __init__(self) -> None:
        super().__init__(background=None)
        self.hit_colour = FAINT
        self._curves = [pg.PlotCurveItem(antialias=True) for _ in range(LAYERS * STYLES)]
        for depth, curve in enumerate(self._curves):
            curve.setZValue(depth)
            curve.setSegmentedLineMode("on")
            self.addItem(curve)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(140, 60)
        self.viewport().setCursor(Qt.CursorShape.OpenHandCursor)
        self.setAccessibleName("Superposed structures")
        self.setToolTip("Drag, or press the arrow keys, to turn. + and − zoom, and Home resets the view.")
        self.setAccessibleDescription(self.toolTip())
        self._grip = QPointF()
        self.show_nothing()

    def sizeHint(self) -> QSize:
        return QSize(280, 220)

    def show_nothing(self) -> None:
        self._bonds, self._styles = np.empty((0, 2, 3)), np.empty(0, int)
        self._home, self._reach = np.eye(3), np.ones(2)
        self._reset()

    def show_traces(self, query: Trace, hit: Trace, pairs: Ints) -> None:
        """Both are in one frame. Bonds between the residues in `pairs` are drawn thick."""
        bonds, styles = [], []
        for side, trace in enumerate((query, hit)):
            matched = np.isin(np.arange(len(trace.xyz)), pairs[:, side])
            first = np.flatnonzero(trace.joined())
            bonds.append(np.stack((trace.xyz[first], trace.xyz[first + 1]), axis=1))
            styles.append(2 * (matched[first] & matched[first + 1]) + side)
        points = np.concatenate((query.xyz, hit.xyz))
        centre = points.mean(axis=0)
        axes = np.linalg.svd(points - centre, full_matrices=False)[2]
        axes[2] = np.cross(axes[0], axes[1])  # The widest side first, and never a mirror image.
        self._bonds, self._styles = np.concatenate(bonds) - centre, np.concatenate(styles)
        self._home = axes
        self._reach = np.maximum(np.abs((points - centre) @ axes[:2].T).max(axis=0), 1)
        self._reset()

    def _reset(self) -> None:
        self._turning, self._zoom = self._home, 1.0
        self._draw()

    def _turn(self, right: float, down: float) -> None:
        """Roll the near side to the right and down, by so many degrees."""
        (c, d), (s, t) = np.cos(np.radians((right, down))), np.sin(np.radians((right, down)))
        about_x, about_y = np.array([[1, 0, 0], [0, d, -t], [0, t, d]]), np.array([[c, 0, s], [0, 1, 0], [-s, 0, c]])
        self._turning = about_x @ about_y @ self._turning
        self._draw()

    def _magnify(self, steps: float) -> None:
        self._zoom = min(max(self._zoom * 1.15**steps, 0.5), 8)
        self._draw()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grip = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        moved, self._grip = event.position() - self._grip, event.position()
        if event.buttons():
            self._turn(0.6 * moved.x(), 0.6 * moved.y())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._grip = event.position()
        self._reset()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._magnify(event.angleDelta().y() / 120)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key in _ARROWS:
            self._turn(*(10 * step for step in _ARROWS[key]))
        elif key in _ZOOMS:
            self._magnify(_ZOOMS[key])
        elif key == Qt.Key.Key_Home:
            self._reset()
        else:
            event.ignore()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if "_bonds" in vars(self):
            self._draw()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and "_bonds" in vars(self):
            self._draw()

    def _pen(self, style: int, fading: float) -> QPen:
        ink, ground = colour_of(self, self.hit_colour if style % 2 else INK), QApplication.palette().base().color()
        mixed = np.array(ink.getRgb()) * (1 - fading) + np.array(ground.getRgb()) * fading
        pen = pg.mkPen(
            QColor(*mixed.astype(int).tolist()), width=2.4 if style >= 2 and len(self._bonds) <= PLAIN_BONDS else 1
        )
        pen.setCapStyle(Qt.PenCapStyle.RoundCap)
        return pen

    def _draw(self) -> None:
        self.setBackgroundBrush(QApplication.palette().base())
        middle = np.array((self.width(), self.height())) / 2
        scale = self._zoom * ((middle - GAP) / self._reach).min()
        turned = self._bonds @ self._turning.T
        ends, depths = turned[:, :, :2] * (scale, -scale) + middle, turned[:, :, 2].mean(axis=1)
        farthest, nearest = depths.min(initial=0), depths.max(initial=0)
        layers = np.rint((depths - farthest) / max(nearest - farthest, 1) * (LAYERS - 1))
        for place, curve in enumerate(self._curves):
            layer, style = divmod(place, STYLES)
            x, y = ends[(layers == layer) & (self._styles == style)].reshape(-1, 2).T
            fading = 0.65 * (1 - layer / (LAYERS - 1)) + 0.15 * (style < 2)
            curve.setData(x=x, y=y, connect="pairs", pen=self._pen(style, fading), antialias=True)
