"""Files with named scorers as format 2 first stored them, and the fused model's measure in format 1."""

import json
import shutil

import pytest

import punt_gui
from punt_gui import PuntError, Settings
from punt_gui.session.session import Session
from punt_gui.study.curation import read_curation
from punt_gui.study.settings import Override
from punt_gui.study.store.study_file import read_study
from tests.named import NamedWorld, error_of
from tests.samples import FIXTURES

STAGES = "random forest", "svm", "fused"
ANSWERED_BY = {"random forest": 28, "svm": 21, "fused": 39}


def test_a_study_and_its_notes_open_at_the_saved_stages(tmp_path):
    shutil.copy(FIXTURES / "named-2.punt", tmp_path / "s.punt")
    shutil.copy(FIXTURES / "named-notes-2.json", tmp_path / "s.punt.notes.json")
    session = Session.open(tmp_path / "s.punt")
    assert list(session.study.scorers) == ["nn", "svm", "random forest", "fused"]
    assert session.settings.rhos == dict(zip(STAGES, (0.2, 0.5, 0.9), strict=True))
    assert session.settings.overrides == (
        Override("random forest", "c01"),
        Override("fused", "c02", 0.5, "probability"),
    )
    assert session.snapshot().outcome.answered_by == ANSWERED_BY


def test_its_policy_decides_as_it_did_and_applies_to_new_domains():
    study, policy = read_study(FIXTURES / "named-2.punt"), punt_gui.load_policy(FIXTURES / "named-policy-2.json")
    assert punt_gui.evaluate_policy(study, policy).answered_by == ANSWERED_BY
    world = NamedWorld()
    ids, points, classes = world.batch(200)
    scorers = {"random forest": world.scores("random forest", ids, points)}
    answers = punt_gui.apply_policy(policy, queries=ids, scorers=scorers, embeddings=points, study=study)
    assert error_of(answers, ids, classes) < 0.15 < 0.6 < (answers.stage >= 0).mean()
    assert answers.estimated_error is not None


def test_a_fused_model_of_format_1_keeps_its_overrides_and_its_policies(tmp_path):
    study = read_study(FIXTURES / "best-1.punt")
    assert (study.fused.measure, study.fused.fused_from) == ("probability", ("nn", "svm"))
    overrides = [{"scorer": "fused", "name": name, "cutoff": 2.0, "units": "chance"} for name in study.classes]
    settings = {"direction": "fused", "rho1": 1, "overrides": overrides}
    (tmp_path / "n.json").write_text(json.dumps({"format": "punt-notes", "version": 1, "settings": settings}))
    assert punt_gui.evaluate(study, read_curation(tmp_path / "n.json").settings).answered == 0

    punt_gui.save_policy(punt_gui.make_policy(study, Settings("fused", rho1=1)), tmp_path / "p.json")
    stored = json.loads((tmp_path / "p.json").read_text())
    del stored["stages"][0]["fused"]
    stored["version"], stored["stages"][0]["confidence"]["measure"] = 1, "chance"
    (tmp_path / "p.json").write_text(json.dumps(stored))
    policy = punt_gui.load_policy(tmp_path / "p.json")
    assert (policy.rules[0].is_fused, punt_gui.evaluate_policy(study, policy).coverage) == (True, 1)


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        ({"rho": [0.1]}, "settings.rho must be 3 numbers"),
        ({"stages": ["a", "a", "b"]}, "settings.stages must be one or more names"),
        ({"stages": ["a", "b", "c,d"]}, r"settings.stages\[2\] must be a scorer's name"),
        ({"rho1": 0.5}, "settings.rho1 is not a known key"),
        ({"lra": "a;b"}, "settings.lra must be"),
        ({"stages": ["svm", "random forest", "fused"]}, "since settings.stages is"),
    ],
)
def test_a_wrong_hand_edit_of_the_stages_is_refused_by_its_key(tmp_path, edit, cause):
    stored = json.loads((FIXTURES / "named-policy-2.json").read_text())
    stored["settings"] |= edit
    (tmp_path / "p.json").write_text(json.dumps(stored))
    with pytest.raises(PuntError, match=cause):
        punt_gui.load_policy(tmp_path / "p.json")
