"""The controls and plots, under real mouse and key events."""

import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QLineEdit, QSlider, QTableView, QToolTip

import punt_gui
from punt_gui.experiments.registry import EXPERIMENTS
from punt_gui.gui.views.inspect.view import INSPECTORS
from punt_gui.gui.views.registry import VIEWS
from punt_gui.session import session as session_module
from punt_gui.study.store.bundled import bundled_studies
from tests.gui.gestures import LEFT, assert_headline_is_evaluate, click, drag, type_in
from tests.samples import read_rows, small_study


@pytest.mark.parametrize("name", bundled_studies())
def test_a_bundled_study_opens_with_both_scorers_taking_part(drive, name):
    app = drive(name)
    assert 0.15 < app.outcome.svm_share < 0.85
    assert app.outcome.coverage < 1
    assert app.window.minimumSizeHint().height() < 700
    assert_headline_is_evaluate(app)


def test_every_control_redraws(app):
    def picture():
        app.settle()
        assert_headline_is_evaluate(app)
        return app.explore.plots.error.canvas.grab().toImage()

    seen = picture()
    switches = (
        "lra_nn",
        "lra_svm",
        "beta_family_log",
        "thresholds_single",
        "thresholds_shrunk",
        "neighbours_3",
        "direction_svm-first",
    )
    for name in (*switches, "rho1", "rho2", "beta"):
        if isinstance(widget := app.find(name), QSlider):
            QTest.keyClick(widget, Qt.Key.Key_PageUp)
            QTest.keyClick(widget, Qt.Key.Key_PageUp)
        else:
            click(widget)
        assert seen != (seen := picture()), name


def test_a_drag_redraws_as_it_goes_and_is_one_step_of_undo(app):
    slider, start, texts = app.find("rho1"), app.session.settings, set()
    QTest.keyClick(slider, Qt.Key.Key_Home)
    home = app.session.settings
    app.controller.changed.connect(lambda: texts.add(app.find("summary").text()))
    drag(slider, *(QPoint(x, slider.height() // 2) for x in range(6, slider.width(), 12)))
    assert len(texts) > 5
    for expected in (home, start):
        QTest.keySequence(app.window, "Ctrl+Z")
        assert app.session.settings == expected


def test_coverage_grows_about_evenly_along_a_slider(drive):
    app = drive("structure")
    click(app.find("direction_nn-only"))
    coverages = []
    for position in range(0, 1001, 100):
        app.find("rho1").setValue(position)
        coverages.append(app.outcome.coverage)
    assert np.diff(coverages).max() < 2 * np.diff(coverages).min()


def test_exact_values(app):
    type_in(app.find("rho1_value"), "1,25e-3")
    assert app.session.settings.rho1 == 0.00125
    type_in(app.find("rho1_value"), "7")
    assert (app.session.settings.rho1, app.find("rho1_value").text()) == (0.00125, "0.00125")
    assert "from 0 to 1" in app.window.statusBar().currentMessage()
    QTest.keyClick(app.find("rho1_value"), Qt.Key.Key_Up)
    assert app.session.settings.rho1 > 0.00125


def test_an_idle_control_is_disabled_and_says_why(app):
    click(app.find("direction_svm-only"))
    for name in ("rho2", "beta", "lra_nn", "neighbours_3"):
        assert not app.find(name).isEnabled()
        assert app.find(name).toolTip()


def test_dragging_in_plots_sets_the_sliders_and_hover_gives_figures(app):
    click(app.find("thresholds_single"))
    plots, curve = app.explore.plots, app.session.surface.curves["nn-first"]
    canvas, at = plots.error.canvas, len(curve.coverage) * 3 // 4
    drag(canvas, canvas.pixel_of(0.3, 0.1).toPoint(), canvas.pixel_of(curve.coverage[at], curve.error[at]).toPoint())
    assert (app.outcome.coverage, app.outcome.error) == pytest.approx((curve.coverage[at], curve.error[at]), abs=0.01)
    QTest.mouseMove(canvas, canvas.pixel_of(app.outcome.coverage, app.outcome.error).toPoint())
    assert "ρ₁" in QToolTip.text()
    drag(plots.heat.canvas, plots.heat.canvas.pixel_of(0.25, 0.75).toPoint())
    assert (app.find("rho1").value(), app.find("rho2").value()) == pytest.approx((250, 750), abs=15)


def test_pins_overlays_and_bands(app, tmp_path):
    def names():
        return [series.name for series in app.explore.plots.error.figure.series]

    click(app.explore.plots.pin)
    click(app.find("thresholds_single"))
    punt_gui.save_study(small_study(seed=1), tmp_path / "other.punt")
    app.window.menus.studies.overlay(tmp_path / "other.punt")
    app.qtbot.waitUntil(lambda: "NN alone, 95% band" in names(), timeout=60_000)
    app.settle()
    assert {"NN → SVM, class-specific", "other: SVM alone"} <= set(names())
    click(app.explore.plots.unpin)
    assert "other: SVM alone" not in names()


def test_saving_plots(app, tmp_path):
    plots = app.explore.plots
    for view, name in (
        (plots.error, "a.png"),
        (plots.heat, "b.svg"),
        (plots.flow, "c.tsv"),
        (plots.share, "d.pdf"),
        (plots.error, "e.tsv"),
    ):
        view.save(tmp_path / name)
    app.settle()
    assert QImage(str(tmp_path / "a.png")).width() > 1000
    assert "<svg" in (tmp_path / "b.svg").read_text()
    assert (tmp_path / "d.pdf").read_bytes().startswith(b"%PDF")
    assert sum(int(row["wrong"]) for row in read_rows(tmp_path / "c.tsv")) == app.outcome.wrong
    assert float(read_rows(tmp_path / "e.tsv")[-1]["Coverage (share answered)"]) == app.outcome.coverage


def test_dropping_opening_and_recent_files(app, small, tmp_path):
    punt_gui.save_study(small.with_scorers({"svm": None}), tmp_path / "alone.punt")
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(tmp_path / "alone.punt")])
    app.window.dropEvent(
        QDropEvent(QPointF(9, 9), Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier)
    )
    app.settle()
    assert (app.session.settings.direction, app.find("direction_nn-first").isEnabled()) == ("nn-only", False)
    assert_headline_is_evaluate(app)
    app.window.menus.recent.aboutToShow.emit()
    app.window.menus.recent.actions()[1].trigger()
    app.settle()
    assert app.session.name == "small"
    (tmp_path / "cut.punt").write_bytes((tmp_path / "alone.punt").read_bytes()[:999])
    app.window.menus.actions["Open"].trigger()
    app.choose_file(tmp_path / "cut.punt")
    assert "cut short" in app.problems[0]
    assert app.session.name == "small"


def test_slow_work_drops_stale_results_and_can_be_cancelled(app, monkeypatch):
    monkeypatch.setattr(session_module, "QUICK_ROWS", 0)
    click(app.find("lra_nn"))
    for position in range(100, 900, 100):
        app.find("beta").setValue(position)
    assert app.controller.engine.busy
    assert not app.find("summary").isEnabled()
    app.settle()
    assert app.controller.snapshot.settings.beta == 0.8
    assert_headline_is_evaluate(app)
    app.find("beta").setValue(0)
    next(each for each in app.window.statusBar().findChildren(QAbstractButton) if each.isVisible()).click()
    app.settle()
    assert (app.session.settings.beta, app.find("beta").value()) == (0.8, 800)


@pytest.mark.parametrize("shape", ["whole", "nn", "svm", "no test rows", "no threshold rows"])
def test_every_view_opens_and_everything_has_a_name(drive, small, shape):
    splits = {"no test rows": np.minimum(small.labels.splits, 1), "no threshold rows": 0 * small.labels.splits + 2}
    lacking = {"nn": {"svm": None}, "svm": {"nn": None}}.get(shape, {})
    labels = replace(small.labels, splits=splits.get(shape, small.labels.splits))
    app = drive(replace(small.with_scorers(lacking), labels=labels))
    for entry in INSPECTORS:
        assert app.inspect.inspectors.bring_up(entry.title)
    for entry in VIEWS:
        assert app.window.views.bring_up(entry.title)
        app.settle()
    experiments = app.paper("Punting experiments")
    for _ in EXPERIMENTS:
        QTest.keyClick(experiments.choice, Qt.Key.Key_Down)
        app.settle()
    assert app.problems == []
    for widget in (w for kind in (QSlider, QComboBox, QLineEdit, QTableView) for w in app.window.findChildren(kind)):
        assert widget.accessibleName()
        assert widget.focusPolicy() & Qt.FocusPolicy.TabFocus


def test_soak_with_5000_redraws(app):
    click(app.find("lra_nn"))
    sliders, drawn = [app.find(name) for name in ("rho1", "rho2", "rho1", "rho2", "beta")], []
    app.controller.changed.connect(lambda: drawn.append(None))
    for step in range(5000):
        sliders[step % 5].setValue(step * 37 % 997 + 1)
        QApplication.processEvents()
    assert len(drawn) >= 5000
    assert_headline_is_evaluate(app)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can lack a display")
def test_no_display_is_one_line():
    env = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")}
    script = "from punt_gui.gui.launch import main; raise SystemExit(main([]))"
    done = subprocess.run([sys.executable, "-c", script], env=env, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "no display" in done.stderr
