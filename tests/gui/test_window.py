"""The frame around the views: the rail, the themes and the manual."""

import pytest
from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest

from punt_gui.gui.dialogs.manual import ManualDialog
from punt_gui.gui.theme import THEMES
from punt_gui.gui.views.registry import VIEWS
from punt_gui.plotting.figure import LOOKS, RIGHT, UNANSWERED, WRONG
from tests.gui.gestures import click


def test_the_rail_and_the_keys_lead_to_each_view(app):
    for place, entry in enumerate(VIEWS):
        click(app.find(f"view_{entry.title.lower()}"))
        assert (app.window.views.currentIndex(), app.window.header.purpose.text()) == (place, entry.purpose)
    QTest.keyClick(app.window, Qt.Key.Key_1, Qt.KeyboardModifier.ControlModifier)
    assert app.explore.isVisible()
    assert app.find("view_explore").isChecked()


def test_the_theme_reaches_the_plots_and_is_remembered(drive, small_file):
    def ground(app):
        app.settle()
        plot = app.explore.plots.error
        return plot.board.grab().toImage().pixelColor(plot.area().left() + 4, plot.area().center().y()).name()

    app = drive(small_file)
    assert ground(app) == THEMES["light"].surface
    app.window.menus.actions["Dark theme"].trigger()
    assert ground(app) == ground(drive(small_file)) == THEMES["dark"].surface


def contrast(first, second):
    """As WCAG 2 defines it."""

    def luminance(name):
        linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in QColor(name).getRgbF()[:3]]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05

    return max(luminance(first), luminance(second)) / min(luminance(first), luminance(second))


@pytest.mark.parametrize("theme", THEMES.values(), ids=THEMES)
def test_text_and_curves_stand_out_and_no_colour_has_two_meanings(theme):
    methods = [colour for colour, _ in LOOKS if colour.startswith("#")]
    assert not set(methods) & {RIGHT, WRONG, UNANSWERED, theme.accent}
    assert (
        min(contrast(ink, ground) for ink in (theme.text, theme.muted) for ground in (theme.surface, theme.window))
        > 4.5
    )
    assert contrast("white", theme.accent) > 4.5
    assert min(contrast(colour, theme.surface) for colour in (*methods, RIGHT, WRONG)) > 3


def test_the_manual_opens_and_follows_its_own_links(app):
    app.window.menus.actions["Manual"].trigger()
    app.settle()
    manual = app.window.findChild(ManualDialog)
    assert "walk-through" in manual.page.toPlainText()
    assert not manual.isModal()
    manual.page.anchorClicked.emit(QUrl("teaching.md#the-sandbox"))
    assert manual.contents.currentItem().text() == "Teaching with Punt"
    assert manual.page.verticalScrollBar().value() > 0
    manual.reject()
