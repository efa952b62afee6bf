import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from punt_gui.gui.teaching import player
from punt_gui.session.session import Session
from tests.gui.gestures import assert_headline_is_evaluate, click


def test_the_tour_sets_the_controls_points_and_gives_them_back(app):
    own, tour, seen = app.session.settings, app.window.tour, []
    QTest.keyClick(app.window, Qt.Key.Key_F1)
    app.settle()
    for _ in range(8):
        seen.append(app.session.settings)
        assert tour.pointer.isVisible()
        assert_headline_is_evaluate(app)
        click(tour.next)
    assert len(set(seen)) == 8
    click(tour.end)
    assert (app.session.settings, tour.pointer.isVisible()) == (own, False)


def test_the_sandbox_is_marked_and_shows_when_punting_stops_paying(app, tmp_path):
    sandbox = app.explore.sidebar.sandbox
    app.window.menus.actions["Sandbox with simulated scores"].trigger()
    app.settle()
    assert app.find("summary").text().startswith("Simulated")
    assert "Punting pays" in sandbox.verdict.text()
    QTest.keyClick(app.find("svm_skill"), Qt.Key.Key_Home)
    app.explore.plots.error.save(tmp_path / "plot.svg")
    app.settle()
    assert "does not pay" in sandbox.verdict.text()
    assert "(simulated)" in (tmp_path / "plot.svg").read_text()
    tasks = app.paper("LRA tasks")
    tasks.source.display("3pgk")
    tasks.source.picked.emit("3pgk")
    app.settle()
    tasks.plots["sweep"].save(tmp_path / "real.svg")
    app.settle()
    assert "(simulated)" not in (tmp_path / "real.svg").read_text()


def test_presentation_mode_enlarges_and_returns(app):
    plain = app.find("rho1_value").font().pointSizeF()
    QTest.keyClick(app.window, Qt.Key.Key_F5)
    assert (app.find("rho1_value").font().pointSizeF(), app.inspect.domains.isVisible()) == (1.5 * plain, False)
    QTest.keyClick(app.window, Qt.Key.Key_F5)
    assert (app.find("rho1_value").font().pointSizeF(), app.inspect.domains.isVisible()) == (plain, True)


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
