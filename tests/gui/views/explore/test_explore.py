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
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QSlider, QToolTip

import punt_gui
from punt_gui.gui.widgets.text import Hint
from punt_gui.session import session as session_module
from punt_gui.study.store.bundled import bundled_studies
from tests.gui.gestures import LEFT, assert_headline_is_evaluate, click, drag, type_in
from tests.samples import read_rows, small_study


@pytest.mark.parametrize("name", bundled_studies())
def test_a_bundled_study_opens_where_each_main_control_changes_the_figures(drive, name):
    app = drive(name)
    opening, answered = app.session.settings, app.outcome.decisions.answered
    assert 0.15 < app.outcome.svm_share < 0.85
    assert app.outcome.error < (0.4 if name == "sequence" else 0.04)
    for control in ("rho1", "rho2", "beta", "lra_nn", "thresholds_single", "direction_nn-only"):
        widget = app.find(control)
        assert widget.visibleRegion().boundingRect() == widget.rect(), control
        if isinstance(widget, QSlider):
            QTest.keyClick(widget, Qt.Key.Key_PageUp)
            QTest.keyClick(widget, Qt.Key.Key_PageUp)
        else:
            click(widget)
        assert (app.outcome.decisions.answered != answered).any(), control
        assert_headline_is_evaluate(app)
        app.controller.adjust(**vars(opening))


def test_every_control_redraws(app):
    def picture():
        app.settle()
        assert_headline_is_evaluate(app)
        return app.explore.plots.board.grab().toImage()

    app.explore.sidebar.more.button.click()
    app.controller.adjust(lra="off", thresholds="class")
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
    app.controller.adjust(direction="nn-only", thresholds="single")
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


def test_what_does_not_apply_is_hidden(app):
    app.explore.sidebar.more.button.click()
    names = "rho2", "beta", "lra_nn", "neighbours_3", "beta_family_log", "share_plot"
    assert all(app.find(name).isVisible() for name in names)
    click(app.find("direction_svm-only"))
    assert not any(app.find(name).isVisible() for name in names)


def test_moving_beta_turns_the_lra_on(app):
    click(app.find("lra_nn"))
    assert not app.session.settings.uses_lra("nn")
    app.find("beta").setValue(800)
    assert (app.find("lra_nn").isChecked(), app.session.settings.beta) == (True, 0.8)


def shown(plot):
    return {series.name for series in plot.canvas.figure_in_view().series if series.in_legend}


def test_only_the_curves_that_matter_are_on(app):
    click(app.find("direction_nn-first"))
    assert shown(app.explore.plots.error) == {"NN → SVM", "NN alone", "SVM alone", "this setting"}
    click(app.find("direction_nn-only"))
    assert shown(app.explore.plots.error) == {"NN → SVM", "NN alone", "this setting"}


def test_dragging_in_plots_sets_the_sliders_and_hover_gives_figures(app):
    app.controller.adjust(thresholds="single", direction="nn-first")
    plots, curve = app.explore.plots, app.session.surface.curves["nn-first"]
    viewport, error, at = plots.board.viewport(), plots.error, len(curve.coverage) - 3
    drag(viewport, error.pixel_of(0.3, 0.02), error.pixel_of(curve.coverage[at], curve.error[at]))
    assert (app.outcome.coverage, app.outcome.error) == pytest.approx((curve.coverage[at], curve.error[at]), abs=0.01)
    QTest.mouseMove(viewport, error.pixel_of(app.outcome.coverage, app.outcome.error))
    assert "ρ₁" in QToolTip.text()
    app.find("side_plot_heat").click()
    drag(viewport, plots.heat.pixel_of(0.25, 0.75))
    assert (app.find("rho1").value(), app.find("rho2").value()) == pytest.approx((250, 750), abs=15)


@pytest.mark.parametrize("log", [False, True])
def test_dragging_the_target_line_tunes_and_shows_the_held_out_figures(drive, log):
    app = drive("structure")
    plots, tuned = app.explore.plots, app.explore.headline.tuned
    if log:
        click(plots.log)
        app.settle()
    drag(plots.board.viewport(), *(plots.error.pixel_of(0.9, y) for y in (0.05, 0.07, 0.1)), pause=20)
    target = app.explore.sidebar.target.value
    assert target == pytest.approx(0.1, abs=0.004)
    app.settle()
    measured = app.session.curation.tuned.measured
    assert measured["goal"]["error"] == target
    assert app.outcome.error <= target
    for label, key in zip(tuned.figures, ("{}", "{}_with_new_classes", "overall_{}"), strict=True):
        coverage, error = (measured[key.format(name)] for name in ("coverage", "error"))
        assert label.isVisible() and label.text().startswith(f"{coverage:.1%} answered · {error:.1%}")
    QTest.keyClick(app.find("rho1"), Qt.Key.Key_PageUp)
    assert not tuned.isVisible()


def test_the_fold_cutoff_changes_the_coverage_by_level_and_no_class(drive):
    app = drive("structure")
    classes, slider = app.outcome.answered, app.find("fold_cutoff")
    slider.setValue(slider.maximum())
    app.settle()
    assert (app.session.settings.fold_cutoff, app.outcome.answered) == (0.5, classes)
    assert f"superfamily + {app.outcome.coverage_by_level['fold']:.1%} fold" in app.explore.headline.details.text()
    slider.setValue(0)
    app.settle()
    assert app.outcome.overall_coverage == app.outcome.coverage and "fold" not in app.explore.headline.details.text()


def test_a_target_out_of_reach_says_so_beside_it(drive, small):
    classes, rows = small.labels.classes.copy(), small.labels.test_rows
    classes[rows] = np.random.default_rng(0).permutation(classes[rows])
    app = drive(replace(small, labels=replace(small.labels, classes=classes)))
    before, target = app.session.settings, app.explore.sidebar.target
    target.box.setValue(0.1)
    click(target.run)
    app.settle()
    assert target.problem.isVisible()
    assert (target.problem.text()[:20], app.session.settings) == ("No setting qualifies", before)


def test_a_count_in_the_flow_opens_its_domains_in_inspect(app):
    app.controller.adjust(direction="nn-first", rho2=1.0)
    flow, wrong = app.explore.plots.flow, app.outcome.decisions.flow[1].wrong
    count = [item for item in flow.canvas.texts if item.text().endswith(" wrong")][1]
    QTest.mouseClick(flow.board.viewport(), LEFT, pos=count.sceneBoundingRect().center().toPoint())
    assert app.find("view_inspect").isChecked()
    assert (app.session.selection.result, app.session.selection.scorer) == ("wrong", "svm")
    assert (count.text(), wrong > 0) == (f"{wrong} wrong", True)


def test_three_stages_with_a_users_names(drive, named):
    app = drive(named)
    app.controller.adjust(stages=("profile search", "random forest", "embedding"))
    before = app.outcome.answered
    QTest.keyClick(app.find("rho3"), Qt.Key.Key_End)
    assert app.outcome.answered > before
    assert_headline_is_evaluate(app)
    app.find("stage1").picked.emit("embedding")
    assert app.session.settings.stages == ("embedding", "random forest", "profile search")
    texts = [text.text for text in app.explore.plots.flow.figure.texts if " go to " in text.text]
    assert [text.split(" the ")[1] for text in texts] == list(app.session.settings.stages)
    QTest.keyClick(app.find("stage3"), Qt.Key.Key_Down)
    assert (app.session.settings.stages, app.find("rho3").isVisible()) == (("embedding", "random forest"), False)
    said = [
        each.text()
        for kind in (QLabel, QAbstractButton, Hint)
        for each in app.explore.findChildren(kind)
        if each.isVisible()
    ]
    assert not [text for text in said if "SVM" in text or "NN" in text]


def test_pins_overlays_and_bands(app, tmp_path):
    def names():
        return [series.name for series in app.explore.plots.error.figure.series]

    app.controller.adjust(direction="nn-first", thresholds="class", lra="off")
    click(app.explore.plots.pin)
    click(app.find("thresholds_single"))
    punt_gui.save_study(small_study(seed=1), tmp_path / "other.punt")
    app.window.menus.studies.overlay(tmp_path / "other.punt")
    app.qtbot.waitUntil(lambda: "NN → SVM, 95% band" in names(), timeout=60_000)
    app.settle()
    assert {"NN → SVM, class-specific", "other: SVM alone"} <= set(names())
    click(app.explore.plots.unpin)
    assert "other: SVM alone" not in names()


def test_saving_plots(app, tmp_path):
    plots = app.explore.plots
    app.find("side_plot_heat").click()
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
    assert (app.session.settings.direction, app.find("direction_nn-first")) == ("nn-only", None)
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
def test_every_view_opens_on_any_shape_of_study(drive, small, shape):
    splits = {"no test rows": np.minimum(small.labels.splits, 1), "no threshold rows": 0 * small.labels.splits + 2}
    lacking = {"nn": {"svm": None}, "svm": {"nn": None}}.get(shape, {})
    labels = replace(small.labels, splits=splits.get(shape, small.labels.splits))
    app = drive(replace(small.with_scorers(lacking), labels=labels))
    assert len(list(app.pages())) > 10
    assert app.problems == []


@pytest.mark.slow
def test_soak_with_1500_redraws(app):
    sliders, drawn = [app.find(name) for name in ("rho1", "rho2", "rho1", "rho2", "beta")], []
    app.controller.changed.connect(lambda: drawn.append(None))
    for step in range(1500):
        sliders[step % 5].setValue(step * 37 % 997 + 1)
        QApplication.processEvents()
    assert len(drawn) >= 1500
    assert_headline_is_evaluate(app)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can lack a display")
def test_no_display_is_one_line():
    env = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")}
    script = "from punt_gui.gui.launch import main; raise SystemExit(main([]))"
    done = subprocess.run([sys.executable, "-c", script], env=env, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "no display" in done.stderr
