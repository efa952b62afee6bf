"""Reviewing new domains in the window."""

import shutil
from dataclasses import replace
from random import Random

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import punt_gui
from punt_gui.gui.dialogs.apply import ApplyDialog
from punt_gui.study.store.folders import user_folder
from tests.gui.clipping import clipped_texts
from tests.gui.gestures import click_cell
from tests.samples import read_rows, write_plain_files


def classify(app, **files):
    app.window.menus.actions["Apply to new domains"].trigger()
    app.settle()
    dialog = app.window.findChild(ApplyDialog)
    for key, path in files.items():
        (dialog.fields | dialog.score_fields)[key].set_path(path)
    dialog.classify()
    app.settle()
    app.window.activateWindow()
    app.settle()
    return app.window.views.bring_up("Classify")


def press(*keys):
    for key in keys:
        QTest.keyClick(QApplication.focusWidget(), key)


@pytest.fixture
def files(small, tmp_path):
    return dict(zip(("nn", "svm"), write_plain_files(small, tmp_path, only_test=True)[1:], strict=True))


@pytest.fixture
def view(app, files):
    app.controller.adjust(rho=(0.05, 0.05))
    return classify(app, **files)


def listed(view):
    return list(view.reviewing.table.listing.rows())


def test_the_answers_come_with_their_error_and_evidence_least_sure_first(app, view):
    predictions, rows = app.session.batch.predictions, listed(view)
    assert view.summary.values["answered"].text() == f"{app.outcome.answered} of 300"
    assert view.summary.values["estimated error"].text() == f"{predictions.estimated_error:.1%}"
    assert [row[2] for row in rows] == sorted(row[2] for row in rows)
    case = view.reviewing.pane.case
    assert (case.id, case.contenders[0].name) == rows[0][:2]
    app.controller.select(result="", text=case.id)
    as_test_row = app.inspect.bring_up("Test domains").evidence.pane.case
    assert case.hits[0] == as_test_row.hits[0]
    assert case.class_scores[0] == as_test_row.class_scores[0]


def test_accept_reject_and_relabel_from_the_keyboard_and_export(app, view, tmp_path):
    answers = listed(view)
    press("a", "r", "l", *"z.9.9", Qt.Key.Key_Return)
    second_candidate = view.reviewing.pane.case.contenders[1].name
    press("2")
    assert [row[3] for row in listed(view)[:5]] == ["accepted", "rejected", "relabelled", "relabelled", ""]
    view.reviewing.queues.buttons["unanswered"].click()
    waiting = listed(view)[0]
    press("a")
    view.export.click()
    app.choose_file(tmp_path / "release.tsv")
    release = {row["id"]: (row["class"], row["status"]) for row in read_rows(tmp_path / "release.tsv")}
    assert [release.get(row[0]) for row in (*answers[:5], waiting)] == [
        (answers[0][1], "accepted"),
        None,
        ("z.9.9", "relabelled"),
        (second_candidate, "relabelled"),
        (answers[4][1], "automatic"),
        (waiting[1], "accepted"),
    ]
    assert len(release) == len(answers) == int(view.summary.values["in the release"].text())


def test_undo_goes_back_to_the_domain_and_leaves_the_batch(app, view):
    first, second = (row[0] for row in listed(view)[:2])
    press("r", "a")
    view.reviewing.queues.buttons["unanswered"].click()
    for expected in (second, first):
        app.window.menus.actions["Undo"].trigger()
        assert (view.reviewing.pane.case.id, view.reviewing.bar.state.text()) == (expected, "")
    app.window.menus.actions["Redo"].trigger()
    assert view.reviewing.bar.state.text() == "Rejected"
    press("u")
    assert app.session.curation.verdicts == {}
    for _ in range(5):
        app.window.menus.actions["Undo"].trigger()
    assert list(app.session.curation.batches) == [app.session.batch.key]


def test_a_verdict_goes_to_all_selected_rows_as_one_step(app, view):
    click_cell(view.reviewing.table, 0)
    for _ in range(2):
        QTest.keyClick(view.reviewing.table, Qt.Key.Key_Down, Qt.KeyboardModifier.ShiftModifier)
    press("r")
    assert [row[3] for row in listed(view)[:4]] == ["rejected"] * 3 + [""]
    assert view.reviewing.pane.case.id == listed(view)[3][0]
    app.window.menus.actions["Undo"].trigger()
    assert app.session.curation.verdicts == {}


def test_a_class_is_picked_among_the_completions(app, view):
    first = listed(view)[0][0]
    press("l", *"2.1")
    popup = view.reviewing.bar.label.completer().popup()
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Return):
        QTest.keyClick(popup, key)
    app.settle()
    assert (view.review.verdicts, view.reviewing.bar.label.text()) == ({first: "a.2.11"}, "")


def test_random_keys_keep_the_verdicts_and_the_list_in_step(app, view):
    random, panel = Random(0), view.reviewing
    keys = [*"aaru23s", Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_End, Qt.Key.Key_Home]
    for _ in range(200):
        if (roll := random.random()) < 0.15:
            app.controller.step(back=roll < 0.1)
        elif roll < 0.25:
            random.choice(list(panel.queues.buttons.values())).click()
        else:
            QTest.keyClick(panel.table, random.choice(keys))
        assert view.review.verdicts == app.session.curation.verdicts.get(app.session.batch.key, {})
        assert panel.table.selected_items().tolist() == ([] if panel.row is None else [panel.row])
        assert panel.row is None or panel.pane.case.id == app.session.batch.predictions.ids[panel.row]


def test_typing_a_search_decides_nothing(app, view):
    view.reviewing.text.setFocus()
    press(*"a.1.1")
    assert ({row[1] for row in listed(view)}, app.session.curation.verdicts) == ({"a.1.1"}, {})


def test_the_work_comes_back_without_its_input_and_resumes(drive, app, view, files, small_file):
    press("a", "r")
    before = listed(view)
    app.window.close()
    files["nn"].unlink()
    app = drive(small_file)
    view = app.window.views.bring_up("Classify")
    app.settle()
    assert (listed(view), view.reviewing.pane.case.id) == (before, before[2][0])


def test_verdicts_outlive_the_saved_answers_and_hold_only_for_their_own_input(drive, app, view, files, small_file):
    press("r")
    rejected = listed(view)[0][0]
    app.window.close()
    shutil.rmtree(user_folder("data") / "batches")
    app = drive(small_file)
    view = app.window.views.bring_up("Classify")
    app.settle()
    assert "your decisions are kept" in view.empty.text.text()
    assert classify(app, **files).review.verdicts == {rejected: ""}
    files["nn"].write_text("".join(files["nn"].read_text().splitlines(keepends=True)[:-1]))
    assert classify(app, **files).review.verdicts == {}
    view.remove_batch()
    app.settle()
    assert view.review.verdicts == {rejected: ""}
    assert len(list((user_folder("data") / "batches").iterdir())) == 1


def test_a_release_replaces_no_other_kind_of_file(app, view, files):
    before = files["nn"].read_bytes()
    view.save_release(files["nn"])
    app.settle()
    assert ("is not replaced" in app.problems[0], files["nn"].read_bytes()) == (True, before)


@pytest.mark.parametrize("size", [(1024, 700), (1366, 700)], ids=str)
def test_a_fused_batch_with_sequences_shows_every_card_unclipped(drive, small, files, tmp_path, size):
    sequences = dict.fromkeys(small.labels.ids, "MKVLAAGIVGWHCKYFMPRW" * 4)
    (tmp_path / "new.fa").write_text("".join(f">{name} new\n{sequences[name]}\n" for name in small.labels.ids[:300]))
    tree = replace(small.tree, names=dict.fromkeys(small.classes, "P-loop containing nucleoside hydrolases"))
    app = drive(punt_gui.fuse(replace(small, sequences=sequences, labels=replace(small.labels, tree=tree))))
    app.controller.adjust(stages=("fused",), rho=(0.5,))
    view = classify(app, queries=tmp_path / "new.fa", **files)
    press("a", Qt.Key.Key_Up)
    app.window.resize(*size)
    app.settle()
    seen = set()
    for title in app.tabs_in(view.reviewing):
        app.settle()
        seen.add(title)
        assert (title, app.window.size().toTuple(), clipped_texts(app.window)) == (title, size, [])
    assert seen == {"Why", "Map", "Alignment", "Scores", "Hits"}
