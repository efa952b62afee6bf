"""Finds text that is cut off, or that lies over other text."""

from itertools import combinations

from PySide6.QtCore import QPoint, QRect
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QComboBox,
    QHeaderView,
    QLabel,
    QLineEdit,
    QScrollArea,
    QStyle,
    QStyleOptionComboBox,
    QTabBar,
    QWidget,
)

from punt_gui.gui.plots.board import PlotBoard
from punt_gui.gui.widgets.text import Hint


def clipped_texts(top):
    found = []
    for widget in top.findChildren(QWidget):
        if widget.isVisible() and widget.window() is top:
            found += [f"{type(widget).__name__}: {text}" for text in _clipped(widget)]
    return found


def _clipped(widget):
    if isinstance(widget, PlotBoard):
        return [text for plot in widget.plots.values() if plot.isVisible() and plot.figure for text in _in_plot(plot)]
    if isinstance(widget, QHeaderView):
        shown = (at for at in range(widget.count()) if not widget.isSectionHidden(at))
        titles = {at: str(widget.model().headerData(at, widget.orientation())) for at in shown}
        return [title for at, title in titles.items() if _width(widget, title) > widget.sectionSize(at)]
    text, fits = _text_and_fit(widget)
    return [text] if text and not (fits and _is_inside_parents(widget)) else []


def _width(widget, text):
    return max(map(widget.fontMetrics().horizontalAdvance, text.splitlines()), default=0)


def _text_and_fit(widget):
    if isinstance(widget, Hint):
        room = widget.text_rect()
        return widget.text(), room.width() <= widget.width() and room.height() <= widget.height()
    if isinstance(widget, QLabel) and widget.wordWrap():
        wide_enough = widget.minimumSizeHint().width() <= widget.width()
        return widget.text(), wide_enough and widget.heightForWidth(widget.width()) <= widget.height()
    if isinstance(widget, QLabel | QAbstractButton):
        needed = widget.sizeHint()
        return widget.text(), needed.width() <= widget.width() and needed.height() <= widget.height()
    if isinstance(widget, QComboBox):
        widget.initStyleOption(option := QStyleOptionComboBox())
        parts = QStyle.ComplexControl.CC_ComboBox, option, QStyle.SubControl.SC_ComboBoxEditField, widget
        field = widget.style().subControlRect(*parts)
        return widget.currentText(), _width(widget, widget.currentText()) <= field.width()
    if isinstance(widget, QLineEdit):  # What a user types may scroll; a number or a prompt may not.
        text = widget.text() if widget.text()[:1].isdigit() else "" if widget.text() else widget.placeholderText()
        return text, _width(widget, text) + 4 <= widget.width()
    if isinstance(widget, QTabBar):
        return "tabs", widget.sizeHint().width() <= widget.width()
    return "", True


def _is_inside_parents(widget):
    """What can be scrolled to, up or down, counts as inside."""
    parent, scrolls = widget.parentWidget(), False
    while parent:
        scrolls = scrolls or isinstance(parent.parentWidget(), QScrollArea)
        place = QRect(widget.mapTo(parent, QPoint()), widget.size())
        across = place.left() >= 0 and place.right() < parent.width()
        down = scrolls or (place.top() >= 0 and place.bottom() < parent.height())
        if not (across and down):
            return False
        parent = None if parent.isWindow() or isinstance(parent, QAbstractScrollArea) else parent.parentWidget()
    return True


def _in_plot(plot):
    card = plot.sceneBoundingRect()
    texts = {item: item.text() for item in plot.canvas.texts if item.isVisible()}
    lost = [text for item, text in texts.items() if not _within(item, plot.canvas.sceneBoundingRect())]
    texts |= {axis.label: axis.labelText for axis in plot.axes if axis.isVisible()}
    texts |= {label.item: label.text for _, label in (plot.legend.items if plot.legend else ())}
    lost += [text for item, text in texts.items() if not _within(item, card)]
    if not plot.figure.heat:  # Its contours' labels follow the data.
        lost += [f"{texts[a]} over {texts[b]}" for a, b in combinations(texts, 2) if _overlap(a, b)]
    if min(plot.canvas.width(), plot.canvas.height()) < 2 * plot.board.fontMetrics().height():
        lost.append(f"no room for {plot.figure.title}")
    return lost


def _within(item, area):
    return area.adjusted(-1, -1, 1, 1).contains(item.sceneBoundingRect())


def _overlap(first, second):
    return first.sceneBoundingRect().adjusted(1, 1, -1, -1).intersects(second.sceneBoundingRect())
