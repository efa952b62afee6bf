import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from punt_gui.gui.teaching import player
from punt_gui.session.session import Session
from tests.gui.clipping import clipped_texts
from tests.gui.gestures import assert_headline_is_evaluate, click


def test_the_tour_sets_the_controls_points_and_gives_them_back(app):
    own, tour, seen, curves = app.session.settings, app.window.tour, [], []
    QTest.keyClick(app.window, Qt.Key.Key_F1)
    app.settle()
    for _ in range(8):
        seen.append(app.session.settings)
        assert tour.pointer.isVisible()
        assert_headline_is_evaluate(app)
        curves.append([series.name for series in app.explore.plots.error.figure.series if series.in_legend][:-1])
        click(tour.next)
    assert len(set(seen)) == 8
    assert [len(names) for names in curves[:6]] == [1, 2, 2, 2, 3, 3]
    assert curves[6] == ["before: NN → SVM, shrunk", "NN → SVM"]
    assert (app.session.settings, tour.pointer.isVisible()) == (own, False)


def test_the_sandbox_is_marked_and_shows_when_punting_stops_paying(app, tmp_path):
    sandbox = app.explore.sandbox
    app.window.menus.actions["Sandbox with simulated scores"].trigger()
    app.settle()
    assert app.find("summary").text().startswith("Simulated")
    assert "Punting pays" in sandbox.verdict.text()
    QTest.keyClick(app.find("svm_skill"), Qt.Key.Key_Home)
    app.explore.plots.error.save(tmp_path / "plot.svg")
    app.settle()
    assert (sandbox.values["svm_skill"].text(), sandbox.values["likeness"].text()) == ("0%", "30%")
    assert "does not pay" in sandbox.verdict.text()
    assert "(simulated)" in (tmp_path / "plot.svg").read_text()
    tasks = app.paper("LRA tasks")
    app.settle()
    tasks.plots["sweep"].save(tmp_path / "real.svg")
    app.settle()
    assert "(simulated)" not in (tmp_path / "real.svg").read_text()


def test_presentation_mode_gives_the_plot_half_the_screen_and_takes_a_clickers_keys(drive):
    app = drive("sequence-best")
    window, plot, own = app.window, app.explore.plots.error, app.session.settings
    plain = plot.board.font().pointSizeF()

    def press(key):
        QTest.keyClick(window.focusWidget() or window, key)
        for _ in range(3):
            app.settle()

    press(Qt.Key.Key_F5)
    assert window.isFullScreen()
    window.showNormal()  # The screen that tests have is of another size.
    window.resize(1280, 720)
    press(Qt.Key.Key_Up)
    assert app.session.settings.rho2 > own.rho2
    assert plot.canvas.width() * plot.canvas.height() > 0.5 * 1280 * 720
    assert plot.board.font().pointSizeF() > 1.3 * plain
    titles = []
    for key in (Qt.Key.Key_PageDown, Qt.Key.Key_Right, Qt.Key.Key_Left, *[Qt.Key.Key_Right] * 7):
        press(key)
        titles.append(window.tour.title.text())
        assert clipped_texts(window) == []
    assert (titles[0], titles[2], titles[-1]) == ("Abstaining", "Abstaining", "The fused model")
    press(Qt.Key.Key_Escape)
    assert (plot.board.font().pointSizeF(), app.find("rho1").isVisible()) == (plain, True)
    assert not window.menus.actions["Presentation mode"].isChecked()


def test_a_sweep_is_saved_and_puts_the_setting_back(app, tmp_path, monkeypatch):
    monkeypatch.setattr(player, "FRAMES", 4)
    own, seen = app.session.settings, []
    app.controller.changed.connect(lambda: seen.append(app.controller.snapshot.settings.rho1))
    app.explore.sidebar.player.start(tmp_path / "sweep.gif")
    app.qtbot.waitUntil((tmp_path / "sweep.gif").exists, timeout=60_000)
    app.settle()
    with Image.open(tmp_path / "sweep.gif") as animation:
        assert (animation.n_frames, min(seen), max(seen)) == (5, 0, 1)
    assert (app.controller.snapshot.settings, list(app.session.history.past)) == (own, [])
    assert_headline_is_evaluate(app)


@pytest.mark.parametrize("ending", ["stop", "close", "open another", "move a slider"])
def test_however_a_sweep_ends_the_chosen_setting_is_kept(app, small_file, ending):
    app.controller.adjust(rho1=0.0123)
    app.explore.sidebar.more.button.click()
    play = app.explore.sidebar.player.play
    click(play)
    app.qtbot.waitUntil(lambda: app.session.settings.rho1 != 0.0123)
    app.session.flag("=1+1", True)
    app.controller.save()
    assert Session.open(small_file).settings.rho1 == 0.0123
    endings = {
        "stop": lambda: click(play),
        "close": app.window.close,
        "open another": lambda: app.window.open_study(small_file),
        "move a slider": lambda: QTest.keyClick(app.find("rho2"), Qt.Key.Key_End),
    }
    endings[ending]()
    app.settle()
    assert (play.text(), app.find("rho1_value").text(), app.session.curation.flags) == ("Play", "0.0123", {"=1+1"})
    assert Session.open(small_file).settings.rho1 == 0.0123
