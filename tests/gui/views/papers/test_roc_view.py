from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSlider

import punt_gui
from punt_gui.gui.views.papers import roc
from tests.scorers.proteins import proteins, write_fasta


@pytest.fixture
def view(qtbot):
    def open_on(study):
        window = punt_gui.show(study)
        qtbot.addWidget(window)
        panel = window.views.bring_up("Papers").bring_up("LRA tasks")
        qtbot.waitUntil(lambda: not panel.worker.busy)
        return window, panel

    return open_on


@pytest.mark.parametrize("quick", [roc.QUICK_TRIALS, 0], ids=["at once", "off the thread"])
def test_the_view_follows_beta_while_the_lra_is_off_for_punting(view, small, qtbot, monkeypatch, quick):
    monkeypatch.setattr(roc, "QUICK_TRIALS", quick)
    window, panel = view(small)
    slider = window.findChild(QSlider, "beta")
    assert slider.isEnabled()
    slider.setValue(700)
    qtbot.waitUntil(lambda: not panel.worker.busy)
    result = punt_gui.roc(small)
    assert panel.table.table == result.table(0.7) != result.table(0)
    assert panel.plots["sweep"].figure.series[-1].x.tolist() == [0.7]
    window.views.bring_up("Explore")
    assert not slider.isEnabled()


def test_a_study_with_no_neighbours_shows_3pgk_and_clicks_choose_task_and_beta(view, small, qtbot):
    window, panel = view(small.with_scorers({"nn": None}))
    assert [row[0] for row in panel.table.table.rows] == ["sw", "blast", "la", "lzw", "ppm"]
    canvas, result = panel.plots["tasks"].canvas, punt_gui.roc("3pgk")
    worst = result.auc().argmin()
    place = canvas.pixel_of(result.auc()[worst], result.auc_lra()[worst]).toPoint()
    qtbot.mouseClick(canvas, Qt.MouseButton.LeftButton, pos=place)
    assert panel.plots["scatter"].figure.caption.startswith(result.tasks.names[worst])
    canvas = panel.plots["sweep"].canvas
    qtbot.mouseClick(canvas, Qt.MouseButton.LeftButton, pos=canvas.pixel_of(0.5, 0.9).toPoint())
    assert window.controller.session.settings.beta == pytest.approx(0.5, abs=0.01)
    panel.table.listing.chosen.emit(3, 0)
    qtbot.waitUntil(lambda: not panel.worker.busy)
    assert panel.plots["cumulative"].figure.title.startswith("Mean AUC 0.774")


def test_tasks_open_from_files_and_a_refusal_stays_in_the_dialog(view, small, qtbot, tmp_path):
    _, panel = view(small)
    dialog = panel.ask_for_tasks()
    dialog.fields["sequences"].set_path(tmp_path / "in.fa")
    dialog.read()
    qtbot.waitUntil(lambda: "cannot be read" in dialog.message.text(), timeout=30_000)
    write_fasta(tmp_path / "in.fa", proteins())
    dialog.read()
    qtbot.waitUntil(lambda: panel.about.text().startswith("18 tasks"), timeout=30_000)
    assert panel.source.currentText() == "Opened tasks"


def test_a_study_with_no_task_says_so(view, small):
    _, panel = view(replace(small, labels=replace(small.labels, splits=0 * small.labels.splits)))
    assert panel.about.text().startswith("Not possible on this study: no task can be made")
