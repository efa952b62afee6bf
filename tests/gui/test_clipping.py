"""No text is clipped, in any view, at the smallest size that Punt is laid out for and at a usual one."""

import pytest
from PySide6.QtWidgets import QDialog, QWidget

from punt_gui.gui.widgets.text import plain_label
from tests.gui.clipping import clipped_texts

SIZES = pytest.mark.parametrize("size", [(1024, 700), (1366, 700)], ids=str)  # Screens 768 high, less their bars.


def clipped(app, size, where):
    app.window.resize(*size)
    for _ in range(3):  # Wrapped text takes more than one pass of the layout.
        app.settle()
    found = clipped_texts(app.window) + [f"the window is {app.window.size()}"] * (app.window.size().toTuple() != size)
    return [f"{where}: {text}" for text in found]


def test_the_check_finds_a_clipped_label(qtbot):
    qtbot.addWidget(top := QWidget())
    label = plain_label("Too long for its room")
    label.setParent(top)
    label.resize(30, 30)
    top.show()
    assert clipped_texts(top) == ["QLabel: Too long for its room"]


@SIZES
@pytest.mark.parametrize("study", ["sequence-best", "structure"])
@pytest.mark.slow
def test_every_page_of_every_view(drive, study, size):
    app = drive(study)
    assert [text for page in app.pages() for text in clipped(app, size, page)] == []


@SIZES
@pytest.mark.slow
def test_explore_in_each_of_its_states(drive, size):
    app = drive("sequence-best")
    app.explore.sidebar.more.button.click()
    for button in ("side_plot_heat", "thresholds_class", "beta_family_log", "direction_svm-only", "direction_fused"):
        app.find(button).click()
        assert clipped(app, size, button) == []
    app.explore.sidebar.target.run.click()
    assert clipped(app, size, "tuned") == []
    app.window.tour.start()
    app.settle()
    while app.window.tour.isVisible():
        assert clipped(app, size, app.window.tour.title.text()) == []
        app.window.tour.next.click()
    app.window.menus.actions["Sandbox with simulated scores"].trigger()
    assert clipped(app, size, "sandbox") == []


@SIZES
@pytest.mark.slow
def test_three_stages_with_a_users_names(drive, named, size):
    app = drive(named)
    assert [text for page in app.pages() for text in clipped(app, size, page)] == []


@pytest.mark.parametrize(
    "action", ["Tune", "Apply to new domains", "Import scores", "Build from sequences or structures", "Manual"]
)
def test_the_dialogs(app, action):
    app.window.menus.actions[action].trigger()
    for _ in range(3):
        app.settle()
    dialog = app.window.findChild(QDialog)
    if action == "Tune":
        dialog.target.setValue(20)
        dialog.run.click()
        app.settle()
        app.settle()
    assert (clipped_texts(dialog), dialog.width() <= 1024, dialog.height() <= 700) == ([], True, True)
    dialog.reject()
