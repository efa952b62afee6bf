"""A curator's whole job in the window."""

import json
import shlex
from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QMessageBox

from punt_gui.gui.dialogs.apply import ApplyDialog
from punt_gui.gui.dialogs.corrections import CorrectionsDialog
from punt_gui.gui.dialogs.tune import TuneDialog
from punt_gui.session.session import Session
from punt_gui.study.store.policy_file import save_policy
from tests.gui.gestures import LEFT, assert_headline_is_evaluate, click, click_cell, drag, type_in
from tests.samples import read_rows, write_plain_files


def evidence(app):
    return app.inspect.bring_up("Test domains").evidence


def listed(app):
    return list(app.inspect.domains.table.listing.rows())


def test_filter_sort_copy_and_export(app, tmp_path):
    panel = app.inspect.domains
    table = panel.table
    assert len(listed(app)) == app.outcome.wrong > 0
    click(panel.clear)
    header = table.horizontalHeader()
    QTest.mouseClick(header.viewport(), LEFT, pos=QPoint(header.sectionViewportPosition(1) + 20, 5))
    assert [row[1] for row in listed(app)] == sorted(row[1] for row in listed(app))
    QTest.keyClicks(panel.text, "=1+")
    click_cell(table, 0)
    QTest.keySequence(table, "Ctrl+C")
    assert QApplication.clipboard().text().splitlines()[1].startswith("'=1+1\t")
    panel.export(tmp_path / "rows.tsv")
    app.settle()
    assert [row["Domain"] for row in read_rows(tmp_path / "rows.tsv")] == ["'=1+1"]


def test_the_last_change_shows_what_it_fixed_and_broke(app):
    before = app.outcome
    app.controller.select(result="")
    QTest.keyClick(app.find("rho2"), Qt.Key.Key_End)
    broken = app.outcome.wrong - before.wrong
    assert (
        f"{app.outcome.answered - before.answered - broken} fixed, {broken} broken" in app.inspect.domains.status.text()
    )
    assert sum(row[4] == "wrong, broken" for row in listed(app)) == broken > 0


def test_a_selection_in_one_panel_filters_the_others(app):
    QTest.keyClick(app.find("rho1"), Qt.Key.Key_End)
    tabs = app.inspect
    confusions = tabs.bring_up("Confusions")
    confusions.tabs.setCurrentWidget(mistakes := confusions.kinds)
    click_cell(mistakes, 1)
    assert len(listed(app)) == list(mistakes.listing.rows())[1][1] > 0
    confusions.tabs.setCurrentWidget(pairs := confusions.pairs)
    true, predicted, count = next(pairs.listing.rows())
    click_cell(pairs, 0)
    assert [row[1:3] for row in listed(app)] == [(true, predicted)] * count
    assert [row[0] for row in tabs.bring_up("Classes").table.listing.rows()] == [true]


def test_overriding_a_cutoff(app):
    app.controller.adjust(lra="off", thresholds="class")
    app.controller.select(result="")
    panel = app.inspect.bring_up("Classes")
    click_cell(panel.table, 0)
    type_in(panel.cutoff, "1e-300")
    assert not any(row[2:4] == ("a.1.1", "NN") for row in listed(app))
    x = panel.view.figure.x
    drag(panel.board.viewport(), panel.view.pixel_of((x.low + x.high) / 2, 0), panel.view.pixel_of(x.high, 0))
    assert app.session.settings.overrides[0].cutoff > 0.1
    assert any(row[2:4] == ("a.1.1", "NN") for row in listed(app))
    click(panel.punts)
    assert app.session.settings.overrides[0].cutoff is None
    assert_headline_is_evaluate(app)
    click(panel.reset)
    assert app.session.settings.overrides == ()


def test_notes_are_on_disk_without_closing_and_stay_text(app, small_file):
    app.controller.select(result="", text="<b>")
    panel = evidence(app)
    click(panel.flag)
    type_in(panel.note, "<i>odd</i>")
    type_in(panel.label, "b.1.2")
    assert (panel.pane.heading.title.text(), listed(app)[0][1], listed(app)[0][-1]) == (
        "<b>x</b>",
        "b.1.2",
        "flagged; relabelled; <i>odd</i>",
    )
    assert all(
        label.textFormat() == Qt.TextFormat.PlainText
        for label in app.window.findChildren(QLabel)
        if "<" in label.text()
    )
    assert_headline_is_evaluate(app)
    app.qtbot.waitUntil(lambda: Session.open(small_file).curation == app.session.curation, timeout=30_000)
    for _ in range(2):
        app.window.menus.actions["Undo"].trigger()
    assert (panel.note.text(), panel.label.text(), panel.flag.isChecked()) == ("", "a.1.1", True)


def test_a_reference_is_corrected_among_the_neighbours_and_restored_in_the_list(app, tmp_path):
    QTest.keyClick(app.find("rho1"), Qt.Key.Key_End)
    app.window.menus.policies.write(save_policy, tmp_path / "p.json")
    app.settle()
    app.window.menus.policies.compare(tmp_path / "p.json")
    app.settle()
    app.controller.select(result="", text="<b>")
    before, panel = app.outcome.to_json(), evidence(app)
    panel.pane.deck.bring_up(panel.pane.hits)
    click_cell(hits := panel.pane.hits.table, 0)
    reference, _, own = next(hits.listing.rows())
    type_in(panel.reference_label, "a.0.1")
    app.settle()
    assert (next(hits.listing.rows())[::2], listed(app)[0][2]) == ((reference, "a.0.1"), "a.0.1")
    assert "old class stays in the scores of the SVM" in app.window.statusBar().currentMessage()
    assert f"0 fixed, {app.outcome.wrong - before['wrong']} broken" in app.inspect.domains.status.text()
    assert_headline_is_evaluate(app)

    app.window.menus.actions["Correct labels"].trigger()
    app.settle()
    dialog = app.window.findChild(CorrectionsDialog)
    assert list(dialog.table.listing.rows()) == [(reference, "reference", own, "a.0.1")]
    type_in(dialog.domain, "nobody")
    assert "no domain 'nobody'" in dialog.message.text()
    click_cell(dialog.table, 0)
    click(dialog.restore)
    dialog.reject()
    app.settle()
    assert app.outcome.to_json() == before


def test_the_window_follows_its_study_and_saves_over_none_of_its_files(app, small, small_file, tmp_path):
    moved = small_file.rename(tmp_path / "moved.punt")
    click(evidence(app).flag)
    app.qtbot.waitUntil(lambda: app.window.windowTitle() == "moved — Punt", timeout=30_000)
    labels, notes = write_plain_files(small, tmp_path)[0], tmp_path / "moved.punt.notes.json"
    writers = (
        app.window.menus.studies.export_notes,
        app.window.menus.policies.report,
        app.inspect.domains.export,
        app.explore.plots.error.save,
        app.explore.sidebar.player.start,
        partial(app.window.menus.policies.write, save_policy),
    )
    for path in (moved, notes, labels):
        before = path.read_bytes()
        for write in writers:
            write(path)
            app.settle()
            assert app.problems.pop().startswith(f"{path}: ")
            app.window.findChild(QMessageBox).reject()
        assert path.read_bytes() == before


def test_work_that_cannot_be_saved_is_not_dropped_without_asking(app, small_file):
    notes = small_file.with_name("small.punt.notes.json")
    notes.mkdir()
    click(evidence(app).flag)
    assert not app.window.close()
    box = app.window.findChild(QMessageBox)
    assert "not saved" in box.text()
    box.button(QMessageBox.StandardButton.Cancel).click()
    assert app.window.isVisible()
    notes.rmdir()


def test_attached_sequences_give_alignments_and_come_back(drive, small, small_file, tmp_path):
    (tmp_path / "a.fa").write_text("".join(f">{name} Some globin\nmkvlaagivgWHCKY\n" for name in small.labels.ids))
    app = drive(small_file)
    app.window.menus.actions["Attach a FASTA file"].trigger()
    app.choose_file(tmp_path / "a.fa")
    app.window.close()
    app = drive(small_file)
    pane = evidence(app).pane
    app.qtbot.waitUntil(lambda: pane.deck.offers(pane.alignment), timeout=60_000)
    pane.deck.bring_up(pane.alignment)
    app.settle()
    pane.alignment.views[0].copy()
    assert "MKVLAAGIVG" in QApplication.clipboard().text()
    assert pane.heading.description.text() == "Some globin"


def test_tune_save_apply_compare_and_report(app, small, punt, tmp_path):
    app.window.menus.actions["Tune"].trigger()
    app.settle()
    dialog = app.window.findChild(TuneDialog)
    dialog.target.setValue(10)
    QTest.keyClick(dialog, Qt.Key.Key_Return)
    app.settle()
    assert "took no part in the choice" in dialog.message.text()
    dialog.save.click()
    app.choose_file(tmp_path / "p.json")
    tuned = json.loads(punt("tune", tmp_path / "small.punt", "--target-error", 0.1, "--json")[1])
    assert json.loads((tmp_path / "p.json").read_text())["measured"]["coverage"] == tuned["coverage"]

    _, nn, svm = write_plain_files(small, tmp_path, only_test=True)
    app.window.menus.actions["Apply to new domains"].trigger()
    app.settle()
    dialog = app.window.findChild(ApplyDialog)
    for key, path in (("policy", tmp_path / "p.json"), ("nn", nn), ("svm", svm)):
        (dialog.fields | dialog.score_fields)[key].set_path(path)
    dialog.classify()
    app.settle()
    app.window.views.bring_up("Classify").save_answers(tmp_path / "out.tsv")
    app.settle()
    assert sum(bool(row["predicted"]) for row in read_rows(tmp_path / "out.tsv")) == app.outcome.answered

    app.session.edit(tuned=None)
    app.window.menus.policies.take_up(tmp_path / "p.json")
    app.settle()
    app.window.menus.policies.compare(tmp_path / "p.json")
    app.settle()
    assert "against the policy: 0 fixed, 0 broken" in app.inspect.domains.status.text()
    app.window.menus.policies.report(tmp_path / "r.html")
    app.settle()
    assert "took no part in the choice" in (tmp_path / "r.html").read_text()
    app.window.menus.actions["Copy this setting as a command"].trigger()
    assert app.find("summary").text() in punt(*shlex.split(QApplication.clipboard().text())[1:])[1]
