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


def choose_study(panel, qtbot):
    qtbot.keyClick(panel.source, Qt.Key.Key_Down)
    qtbot.waitUntil(lambda: not panel.worker.busy)


@pytest.mark.parametrize("quick", [roc.QUICK_TRIALS, 0], ids=["at once", "off the thread"])
def test_the_view_follows_beta_while_the_lra_is_off_for_punting(view, small, qtbot, monkeypatch, quick):
    monkeypatch.setattr(roc, "QUICK_TRIALS", quick)
    window, panel = view(small)
    window.controller.adjust(lra="off")
    choose_study(panel, qtbot)
    window.findChild(QSlider, "tasks_beta").setValue(700)
    qtbot.waitUntil(lambda: not panel.worker.busy)
    result = punt_gui.roc(small)
    assert panel.table.table == result.table(0.7) != result.table(0)
    assert panel.plots["sweep"].figure.series[-1].x.tolist() == [0.7]
    assert not window.controller.session.settings.lra


def test_it_opens_on_3pgk_and_clicks_choose_task_and_beta(view, small, qtbot):
    window, panel = view(small)
    window.controller.adjust(beta=0.0)
    assert [row[0] for row in panel.table.table.rows] == ["sw", "blast", "la", "lzw", "ppm"]
    plot, viewport, result = panel.plots["tasks"], panel.board.viewport(), punt_gui.roc("3pgk")
    worst = result.auc().argmin()
    place = plot.pixel_of(result.auc()[worst], result.auc_lra()[worst])
    qtbot.mouseClick(viewport, Qt.MouseButton.LeftButton, pos=place)
    assert panel.plots["scatter"].figure.caption.startswith(result.tasks.names[worst])
    plot = panel.plots["sweep"]
    qtbot.mouseClick(viewport, Qt.MouseButton.LeftButton, pos=plot.pixel_of(0.5, 0.9))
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


def test_a_study_with_no_task_says_so(view, small, qtbot):
    _, panel = view(replace(small, labels=replace(small.labels, splits=0 * small.labels.splits)))
    choose_study(panel, qtbot)
    assert panel.refusal.isVisible()
    assert panel.refusal.text.text().startswith("No task can be made")
