from dataclasses import replace

import pytest

from punt_gui.core.errors import PuntError
from punt_gui.session.availability import Availability
from punt_gui.session.session import Session
from punt_gui.session.tour import plan_tour
from punt_gui.study.curation import Curation
from punt_gui.study.outcome import Truth, evaluate
from punt_gui.study.settings import Override, Settings


def test_a_gesture_is_one_step_of_undo(small):
    session = Session(small)
    opening = session.settings
    for rho in (0.1, 0.2, 0.3):
        session.adjust("drag", rho1=rho)
    session.flag("=1+1", True)
    session.step(back=True)
    assert (session.settings.rho1, session.curation.flags) == (0.3, frozenset())
    session.step(back=True)
    assert session.settings == opening
    session.step(back=False)
    assert session.settings.rho1 == 0.3


def test_two_windows_on_one_study_keep_each_others_work(small_file):
    first, second = Session.open(small_file), Session.open(small_file)
    first.annotate("notes", "d1002a_", "mine")
    first.override("nn", "a.1.1", Override("nn", "a.1.1"))
    first.save()
    second.annotate("notes", "d1003a_", "yours")
    second.save()
    second.flag("d1003a_", True)
    second.save()
    again = Session.open(small_file)
    assert again.curation.notes == {"d1002a_": "mine", "d1003a_": "yours"}
    assert again.settings.overrides == (Override("nn", "a.1.1"),)


def test_a_notes_file_that_cannot_be_read_is_never_written_over(small_file):
    notes = small_file.with_name("small.punt.notes.json")
    notes.write_text('{"format": "punt-notes", "version": 1, "notes": {"a": "hours of wo')
    session = Session.open(small_file)
    assert "small.punt.notes.json" in session.problem
    session.flag("=1+1", True)
    with pytest.raises(PuntError):
        session.save()
    assert notes.read_text().endswith("hours of wo")


def test_a_corrected_label_moves_the_figures_and_can_be_taken_back(small):
    session = Session(small)
    before = session.snapshot().outcome
    row = before.decisions.wrong.argmax()
    name = before.truth.ids[row]
    assert session.correct(name, f" {before.truth.names[before.decisions.predicted[row]].upper()} ")
    after = session.snapshot()
    assert (after.outcome.wrong, after.view.changes) == (before.wrong - 1, (1, 0))
    assert not session.correct(name, "z.9.9")
    assert session.snapshot().outcome.wrong == before.wrong
    session.correct(name, small.labels.classes[row])
    assert not session.curation.corrections


def test_imported_notes_add_to_ours(small):
    session = Session(small)
    session.annotate("notes", "a", "ours")
    session.take_in(Curation(notes={"a": "theirs", "b": "new"}, flags=frozenset("c")))
    assert (session.curation.notes, session.curation.flags) == ({"a": "ours | theirs", "b": "new"}, {"c"})


def test_an_override_rests_in_other_units(small):
    session = Session(small, start=Settings())
    session.adjust(direction="nn-only", rho1=1.0)
    everything = session.snapshot().outcome.answered
    session.override("nn", "a.1.1", Override("nn", "a.1.1", 1e-300, "E-value"))
    assert session.snapshot().outcome.answered < everything
    session.adjust(lra="nn")
    assert session.snapshot().outcome.answered == everything


@pytest.mark.parametrize(
    ("direction", "available"),
    [("svm-first", (("svm", "nn"), ("nn",), ("nn",))), ("svm-only", (("svm",), (), ()))],
)
def test_which_controls_have_an_effect(small, direction, available):
    assert Availability.of(Session(small).surface, Settings(direction)) == available


def test_no_test_label_has_a_say_in_the_opening_setting(small):
    classes, rows = small.labels.classes.copy(), small.labels.test_rows
    classes[rows] = classes[rows[::-1]]
    assert Session(replace(small, labels=replace(small.labels, classes=classes))).settings == Session(small).settings


def test_the_tour_quotes_the_open_studys_figures_and_leaves_the_saved_setting(small_file):
    session = Session.open(small_file)
    steps = plan_tour(session.study, Truth.of(session.study))
    assert len(steps) == 8
    for step in steps[:7]:
        assert f"{evaluate(session.study, step.settings).error:.1%}" in step.text
    session.adjust(rho1=0.123)
    session.start_detour()
    session.edit(settings=steps[2].settings)
    session.override("nn", "a.1.1", Override("nn", "a.1.1"))
    session.save()
    saved = Session.open(small_file).settings
    assert (saved.rho1, saved.overrides) == (0.123, (Override("nn", "a.1.1"),))
