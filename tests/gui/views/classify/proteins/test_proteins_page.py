import shutil
from dataclasses import replace

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtTest import QTest

from punt_gui.gui.dialogs.fetch import FetchDialog
from punt_gui.gui.views.classify.proteins.bar import class_colours
from punt_gui.inspection.proteome import Proteome
from punt_gui.predicting.annotating.domains import AnnotatedProtein
from punt_gui.session.annotating import AnnotationRequest, AnnotationRun
from tests import packs
from tests.annotated import CODES, found, made_up_annotations
from tests.gui.clipping import clipped_texts
from tests.mirror import DESCRIPTIONS, scop_descriptions

START = "punt_gui.gui.views.classify.proteins.start"
SPLIT = AnnotatedProtein(
    "a <b>long</b> name " * 9, 300, (found("a.1.1", 0.01, (1, 60), (201, 300)), found("b.1.1", 0.2, (70, 190)))
)


@pytest.fixture
def page(app):
    return app.window.views.bring_up("Classify").proteins


def show(app, page, size, paths=()):
    annotations = made_up_annotations(size)
    annotations = replace(annotations, proteins=(SPLIT, *annotations.proteins[1:]))
    run = AnnotationRun(AnnotationRequest(paths), annotations, "SCOPe 2.08")
    page.show_run((run, Proteome(annotations)), is_new=True)
    app.settle()
    return annotations


def drop(widget, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path) for path in paths])
    rest = Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    widget.dropEvent(QDropEvent(QPointF(9, 9), *rest))


def test_a_pasted_sequence_and_dropped_files_are_annotated(app, page, tiny_pack, mirror, tmp_path):
    first, second = packs.CODES[:2]
    drop(page, tiny_pack)
    page.form.text.setPlainText(f"  1 {packs.member(first).lower()}\n 61 {packs.member(second)}*\n")
    page.form.go.click()
    app.settle()
    page.results.target.box.setValue(50)
    assert [part.predicted for part in page.results.detail.parts] == [first, second]
    assert not page.results.list.isVisible() and not mirror.asked

    mirror.files[DESCRIPTIONS] = scop_descriptions(packs.CODES).encode()
    page.get_names.click()
    app.settle()
    page.findChild(FetchDialog).go.click()
    app.settle()
    assert page.results.detail.parts[0].name == f"Made-up {first}" and not page.get_names.isVisible()

    for name, code in (("one", first), ("two", second)):
        (tmp_path / f"{name}.fa").write_text(f">{name}\n{packs.member(code)}\n")
    drop(page, tmp_path / "one.fa", tmp_path / "two.fa", shutil.copy(tiny_pack, tmp_path / "copy.pack"))
    app.settle()
    named = [(each.id, each.candidates[0].name) for each in page.run.annotations.proteins]
    assert named == [("one", f"Made-up {first}"), ("two", f"Made-up {second}")]
    assert len(mirror.asked) == 1 and not app.problems


def test_a_refusal_or_a_cancel_keeps_the_text_and_the_earlier_results(app, page, tmp_path, monkeypatch):
    monkeypatch.setattr(f"{START}.installed", lambda: True)
    annotations = show(app, page, 5)
    page.new.click()
    page.form.use_pack(tmp_path / "absent.pack")
    page.form.text.setPlainText(">one\nACDE\n>two\nAC?DE")
    page.form.go.click()
    assert page.form.progress.isVisible() and not page.form.go.isEnabled()
    page.form.progress.cancel.click()
    page.form.go.click()
    app.settle()
    assert "the pasted text, line 3: the sequence of two holds '?'" in page.form.problem.text()
    page.form.back.click()
    assert page.results.isVisible() and page.run.annotations is annotations


def test_a_missing_extra_is_said_before_any_work(app, monkeypatch, tmp_path):
    monkeypatch.setattr(f"{START}.installed", lambda: False)
    page = app.window.views.bring_up("Classify").proteins
    page.form.text.setPlainText("ACDEFGHIKL")
    drop(page, tmp_path / "proteins.fa")
    assert "pip install '.[esm]'" in page.form.problem.text()
    assert not page.form.go.isEnabled() and not page.worker.busy


def test_the_target_adds_and_removes_domains_in_a_proteome(app, page):
    annotations, results = show(app, page, 20_000), page.results

    def middle_of_the_picture():
        picture = results.detail.picture
        box = picture.bar.box_of(SPLIT.candidates[1].segments[0])
        return picture.grab().toImage().pixelColor(int(box.left()) + 20, int(box.center().y()))

    assert middle_of_the_picture() != class_colours(SPLIT)["b.1.1"]
    assert results.headline.text().startswith(f"{annotations.n_domains:,} domains in {annotations.n_annotated:,} of")
    QTest.keyClick(results.target.slider, Qt.Key.Key_End)
    assert results.target.value == 0.5 and middle_of_the_picture() == class_colours(SPLIT)["b.1.1"]
    assert results.headline.text().startswith(f"{annotations.at(0.5).n_domains:,} domains")


def test_a_filtered_list_keeps_its_place_as_the_target_moves(app, page):
    annotations, results = show(app, page, 2000), page.results
    results.kind.display("annotated")
    results.draw()
    results.list.setCurrentIndex(results.list.rows.index(900))
    chosen, top = results.detail.protein, results.list.rows.items[results.list.rowAt(0)]
    results.target.box.setValue(30)
    app.settle()
    assert results.list.rows.rowCount() == annotations.at(0.3).n_annotated
    assert results.detail.protein is chosen and results.list.rows.items[results.list.rowAt(0)] == top > 0
    results.search.setText("no such thing")
    assert results.count.text() == "0 of 2,000" and not results.list.grab().isNull()


def test_a_click_on_a_domain_marks_its_row(app, page):
    show(app, page, 1)
    detail = page.results.detail
    place = detail.picture.bar.box_of(SPLIT.candidates[0].segments[1]).center().toPoint()
    QTest.mouseClick(detail.picture, Qt.MouseButton.LeftButton, pos=place)
    assert detail.table.selected_items().tolist() == [0]
    assert "residues 1–60, 201–300" in detail.picture.bar.describe(place.x(), page.run.annotations.tree)


@pytest.mark.parametrize(("place", "name"), [(0, "out.tsv"), (1, "out.gff3"), (2, "out.chop")])
def test_an_export_is_at_the_present_target(app, page, tmp_path, place, name):
    show(app, page, 30).at(0.3).save(expected := tmp_path / f"expected-{name}")
    page.results.target.box.setValue(30)
    page.export.menu().actions()[place].trigger()
    app.choose_file(tmp_path / name)
    assert (tmp_path / name).read_text() == expected.read_text()


def test_an_export_replaces_no_input(app, page, tmp_path):
    (proteins := tmp_path / "proteins.fa").write_text(">one\nACDE\n")
    show(app, page, 3, [proteins])
    page.save("tsv", proteins)
    app.settle()
    assert len(app.problems) == 1 and proteins.read_text() == ">one\nACDE\n"


def test_the_results_outlast_the_study_and_no_text_is_clipped(app, page, tmp_path):
    app.window.resize(1024, 768)
    show(app, page, 20_000)
    (tmp_path / "names.txt").write_text(scop_descriptions(CODES))
    assert not clipped_texts(app.window)
    page.name_classes(tmp_path / "names.txt")
    app.window.open_study("sequence")
    app.settle()
    assert next(page.results.detail.table.listing.rows())[1] == "a.1.1 Made-up a.1.1"
    page.new.click()
    app.settle()
    assert not clipped_texts(app.window)
