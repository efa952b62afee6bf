from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

import punt_gui
from punt_gui.core.arrays import strings
from punt_gui.gui.widgets.listing_view import ListingView
from punt_gui.study.class_tree import ClassTree
from tests.gui.clipping import clipped_texts
from tests.gui.gestures import LEFT, click_cell, type_in


def pane_of(app):
    return app.inspect.bring_up("Test domains").evidence.pane


def offered(pane):
    cards = pane.drivers, pane.map, pane.alignment, pane.structure, pane.scores, pane.hits
    return [each.title for each in cards if pane.deck.offers(each)]


def test_a_new_filter_starts_at_the_worst_mistake(app):
    app.controller.adjust(rho=(1, 1))
    table = app.inspect.domains.table
    worst = table.listing.items[0]
    app.controller.select(result="")
    click_cell(table, 250)
    QTest.keyClick(app.inspect.domains.result, Qt.Key.Key_Down)
    assert (table.rowAt(0), table.currentIndex().row(), app.session.domain) == (0, 0, worst)
    assert pane_of(app).case.id == app.outcome.truth.ids[worst]


def test_only_the_cards_that_apply_are_offered(drive, small):
    assert offered(pane_of(drive(small))) == ["Map", "Scores", "Hits"]
    app = drive(small.with_scorers({"nn": None}))
    app.controller.select(result="")
    assert offered(pane_of(app)) == ["Scores"]
    app = drive(punt_gui.fuse(small))
    app.controller.adjust(stages=("fused",), rho=(1,))
    pane = pane_of(app)
    assert offered(pane) == ["Why", "Map", "Scores", "Hits"]
    assert pane.drivers.caption.text().startswith(f"{pane.case.contenders[0].name} is about")


def test_a_click_on_the_map_chooses_that_hit(app):
    pane = pane_of(app)
    pane.deck.bring_up(pane.map)
    app.settle()
    members = next(each for each in pane.map.plot.figure.series if each.style == "points")
    QTest.mouseClick(pane.map.board.viewport(), LEFT, pos=pane.map.plot.pixel_of(members.x[0], members.y[0]))
    assert pane.chosen_hit == members.extra["reference"][0]


def test_no_row_leaves_words_that_say_what_to_do(app):
    evidence = app.inspect.bring_up("Test domains").evidence
    QTest.keyClicks(app.inspect.domains.text, "no such text")
    assert "Show all" in evidence.currentWidget().text.text()
    app.inspect.domains.clear.click()
    assert evidence.currentWidget() is evidence.pane


def test_a_cutoff_reads_whole_under_a_whole_title(drive, small):
    tree = replace(small.tree, names={"a.1.1": "P-loop containing nucleoside triphosphate hydrolases, and then some"})
    app = drive(replace(small, labels=replace(small.labels, tree=tree)))
    app.window.resize(1024, 700)
    app.controller.select(true_class="a.1.1", result="")
    panel = app.inspect.bring_up("Classes")
    type_in(panel.cutoff, "0.699322")
    for _ in range(3):
        app.settle()
    assert (panel.cutoff.text(), panel.view.title.text()) == ("0.6993", tree.label("a.1.1"))
    assert clipped_texts(app.window) == []


@pytest.mark.parametrize("typed", ["{code}", "its REAL class", "real"])
def test_a_suspect_is_corrected_by_code_or_by_name(drive, small, typed):
    scores, references = small.ranking("nn").top, small.labels.reference_rows
    row = references[scores.scores[references, 0].argmax()]
    name, own = small.labels.ids[row], small.labels.classes[row]
    labels = small.labels.corrected({name: next(each for each in small.classes if each != own)})
    app = drive(replace(small, labels=replace(labels, tree=replace(small.tree, names={own: "Its real class"}))))
    panel = app.inspect.bring_up("Suspect references")
    app.settle()
    click_cell(panel.table, [line[0] for line in panel.table.listing.rows()].index(name))
    assert panel.evidence.pane.case.contenders[0].name == own
    type_in(panel.evidence.label, typed.format(code=own))
    app.settle()
    assert app.session.curation.corrections == {name: own}
    assert next(line for line in panel.table.listing.rows() if line[0] == name)[-1] == "relabelled"


def test_a_card_can_take_the_whole_deck(app):
    app.window.resize(1366, 768)
    pane = pane_of(app)
    app.settle()
    before = pane.map.size()
    enlarge = pane.map.parentWidget().parentWidget().cornerWidget()
    enlarge.click()
    app.settle()
    assert (pane.map.height() > 2 * before.height(), pane.scores.isVisible()) == (True, False)
    pane.map.parentWidget().parentWidget().cornerWidget().click()
    app.settle()
    assert (pane.map.size(), pane.scores.isVisible()) == (before, True)


def test_long_ids_and_classes_without_a_tree_clip_nothing(drive, small):
    long = {code: f"Glycoside_hydrolase_family_{at}_catalytic" for at, code in enumerate(small.classes)}
    ids = strings(f"sp|P0{row:04}|LONGNAME_ECOLI/12-345" for row in range(600))
    labels = replace(small.labels, ids=ids, classes=strings(map(long.get, small.labels.classes)), tree=ClassTree())
    svm = replace(small.svm, targets=strings(map(long.get, small.svm.targets)))
    scorers, sequences = {"nn": replace(small.nn, targets=ids), "svm": svm}, dict.fromkeys(ids, "WHCKYFMPRW" * 16)
    app = drive(punt_gui.fuse(punt_gui.Study(labels, scorers, sequences=sequences)))
    app.controller.adjust(stages=("fused",), rho=(1,))
    app.window.resize(1024, 700)
    for title in app.tabs_in(app.inspect):
        app.settle()
        scrolling = [each for each in app.inspect.findChildren(ListingView) if each.horizontalScrollBar().isVisible()]
        assert (title, clipped_texts(app.window), scrolling) == (title, [], [])
