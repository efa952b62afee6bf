"""Two Cα traces, drawn with QPainter alone and turned with the mouse or the keyboard."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QSize, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QWheelEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from punt_gui.core.arrays import Ints
from punt_gui.formats.structures.pdb import Trace

HIT_COLOUR = "#e07020"  # The query has the colour of text.
LAYERS = 12  # Bonds are drawn from back to front in so many layers, each paler than the next.
PLAIN_BONDS = 1500  # With more than this, lines are one pixel wide, which draws many times faster.
_ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}
_ZOOMS = {Qt.Key.Key_Plus: 1, Qt.Key.Key_Equal: 1, Qt.Key.Key_Minus: -1}


class TraceCanvas(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(140, 100)
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        self.setAccessibleName("Superposed structures")
        self.setToolTip("Drag, or press the arrow keys, to turn. + and − zoom, and Home resets the view.")
        self.setAccessibleDescription(self.toolTip())
        self._grip = QPointF()
        self.show_note("")

    def sizeHint(self) -> QSize:
        return QSize(280, 220)

    def show_note(self, note: str) -> None:
        """Show words in place of traces."""
        self._note, self._names = note, ("", "")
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
        self._note, self._names = "", (query.name, hit.name)
        self._bonds, self._styles = np.concatenate(bonds) - centre, np.concatenate(styles)
        self._home = axes
        self._reach = np.maximum(np.abs((points - centre) @ axes[:2].T).max(axis=0), 1)
        self._reset()

    def _reset(self) -> None:
        self._view, self._zoom = self._home, 1.0
        self.update()

    def _turn(self, right: float, down: float) -> None:
        """Roll the near side to the right and down, by so many degrees."""
        (c, d), (s, t) = np.cos(np.radians((right, down))), np.sin(np.radians((right, down)))
        self._view = np.array([[1, 0, 0], [0, d, -t], [0, t, d]]) @ [[c, 0, s], [0, 1, 0], [-s, 0, c]] @ self._view
        self.update()

    def _magnify(self, steps: float) -> None:
        self._zoom = min(max(self._zoom * 1.15**steps, 0.5), 8)
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grip = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        moved, self._grip = event.position() - self._grip, event.position()
        self._turn(0.6 * moved.x(), 0.6 * moved.y())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._grip = event.position()
        self._reset()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.setAccepted(self.hasFocus())  # Until it is clicked, the wheel scrolls whatever holds it.
        if self.hasFocus():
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
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        palette = self.palette()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), palette.base())
            painter.setPen((palette.highlight() if self.hasFocus() else palette.mid()).color())
            painter.drawRect(self.rect().adjusted(0, 0, -1, -1))
            painter.setPen(palette.placeholderText().color())
            flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(self.rect().adjusted(8, 8, -8, -8), flags, self._note)
            if len(self._bonds):
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                self._draw_bonds(painter)
                self._draw_key(painter)

    def _pen(self, style: int, fading: float = 0) -> QPen:
        """`style` is 0 for the query and 1 for the hit, plus 2 where they match. The two differ in lightness too."""
        ground = self.palette().base().color()
        ink = QColor(HIT_COLOUR) if style % 2 else self.palette().text().color()
        mixed = np.array(ink.getRgb()) * (1 - fading) + np.array(ground.getRgb()) * fading
        width = 2.4 if style >= 2 and len(self._bonds) <= PLAIN_BONDS else 1
        return QPen(QColor(*mixed.astype(int).tolist()), width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap)

    def _draw_bonds(self, painter: QPainter) -> None:
        key = self.fontMetrics().height() + 4
        room = np.array((self.width(), self.height() - key)) / 2
        scale = self._zoom * ((room - 6) / self._reach).min()
        turned = self._bonds @ self._view.T
        lines = (turned[:, :, :2] * (scale, -scale) + room + (0, key)).reshape(-1, 4)
        depth = turned[:, :, 2].mean(axis=1)
        layers = np.rint((depth - depth.min()) / max(np.ptp(depth), 1) * (LAYERS - 1)).astype(int)
        batches = 4 * layers + self._styles
        for batch in np.unique(batches).tolist():
            layer, style = divmod(batch, 4)
            painter.setPen(self._pen(style, 0.65 * (1 - layer / (LAYERS - 1)) + 0.15 * (style < 2)))
            painter.drawLines([QLineF(*line) for line in lines[batches == batch].tolist()])

    def _draw_key(self, painter: QPainter) -> None:
        metrics, left = self.fontMetrics(), 8
        middle = 4 + metrics.height() / 2
        for side, name in enumerate(self._names):
            text = metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, self.width() // 2 - 32)
            painter.setPen(self._pen(2 + side))
            painter.drawLine(QLineF(left, middle, left + 12, middle))
            painter.setPen(self.palette().text().color())
            painter.drawText(left + 17, 4 + metrics.ascent(), text)
            left += 29 + metrics.horizontalAdvance(text)
