"""A policy or notes file that a person has edited is read, or refused by its key."""

import json
from copy import deepcopy
from functools import reduce
from operator import getitem

import pytest

import punt_gui
from punt_gui.core.errors import PuntError
from punt_gui.predicting.on_test_rows import predict_test_rows
from punt_gui.session.session import Session
from punt_gui.study.curation import read_curation, write_curation
from tests.samples import FIXTURES

ABSENT = object()
VALUES = [ABSENT, None, True, -1, 0.5, 10**400, float("nan"), "", "0.5", "\ud800", [], [[]], {}, {"x": None}]


def edits(document):
    """Each value in turn, with each of `VALUES` in its place. Of many entries, the first two stand for all."""

    def paths(value, path):
        keys = list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else []
        for key in keys[:2] if len(keys) > 11 else keys:
            yield (*path, key)
            yield from paths(value[key], (*path, key))

    for path in paths(document, ()):
        for value in VALUES:
            edited = deepcopy(document)
            parent = reduce(getitem, path[:-1], edited)
            if value is ABSENT:
                del parent[path[-1]]
            else:
                parent[path[-1]] = value
            yield [key for key in path if isinstance(key, str)][-1], json.dumps(edited)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_any_edit_of_a_policy(small, tmp_path):
    path, document = tmp_path / "p.json", json.loads((FIXTURES / "policy-1.json").read_text())
    document |= {"references": {"d1300a_": "a.1.5"}, "ignored": ["=1+1"], "measured": {"error": 0.1}}
    for key, text in edits(document | {"original_classes": {"d1300a_": "a.1.1"}}):
        path.write_text(text)
        try:
            policy = punt_gui.load_policy(path)
        except PuntError as refusal:
            assert str(refusal).startswith(f"{path}: ") and (key in str(refusal) or "newer Punt" in str(refusal))
            continue
        try:
            assert len(list(predict_test_rows(small, policy).rows())) == 300
        except PuntError as refusal:
            assert "tuned on" in str(refusal)
        punt_gui.save_policy(policy, tmp_path / "again.json")


def test_any_edit_of_notes(small_file):
    path = small_file.with_name("small.punt.notes.json")
    for key, text in edits(json.loads((FIXTURES / "notes-2.json").read_text())):
        path.write_text(text)
        try:
            curation = read_curation(path)
        except PuntError as refusal:
            assert str(refusal).startswith(f"{path}: ") and (key in str(refusal) or "newer Punt" in str(refusal))
            continue
        write_curation(curation, path)
        assert read_curation(path) == curation
        if key != "measured" and "tuned" not in key:
            assert Session.open(small_file).snapshot().outcome.n_test == 300


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"rho1": 0.01', '"rho1": "0.01"', 'settings.rho1 must be a number, not "0.01"'),
        ('"rho1": 0.01', '"rho1": 5', "settings.rho1 must be from 0 to 1, not 5"),
        ('"rho1": 0.01', '"rho_1": 0.01', "settings.rho_1 is not a known key"),
        ('"rho1": 0.01', '"rho1": 0.01, "rho1": 0.5', 'the key "rho1" is given twice'),
        ('"rho1": 0.01', '"rho1": 0,01', "it is not JSON at line 9"),
        ('"rho1": 0.01', '"rho1": ' + "[" * 100_000, "nested too deeply"),
        ('"measure": "evalue"', '"measure": null', "stages[0].confidence.measure must be text in quotes, not null"),
        ('"b.1.2": "always punt"', '"b.1.2": "punt"', 'stages[1].cutoffs["b.1.2"] must be a number, "always answer"'),
        ('"pairwise": false', '"pairwise": "false"', "stages[1].pairwise must be true or false"),
        ('"nn-first"', '"svm-first"', "since settings.direction is svm-first"),
        ('"measured": {}', '"measured": {"error": 0.1, "error_interval": [0]}', "measured.error_interval must have"),
        ('"measured": {}', '"measured": {"error_interval": [0, 1]}', "measured.error is missing"),
    ],
    ids=lambda text: text[:30],
)
def test_messages(small_file, tmp_path, punt, old, new, cause):
    (tmp_path / "p.json").write_text((FIXTURES / "policy-1.json").read_text().replace(old, new))
    status, _, said = punt("report", small_file, "--policy", tmp_path / "p.json", "-o", tmp_path / "r.html")
    assert status == 1
    assert "p.json: this is not a usable policy file: " in said and cause in said


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_notes_as_a_windows_editor_saves_them(tmp_path, encoding):
    path, notes = tmp_path / "n.json", read_curation(FIXTURES / "notes-1.json")
    path.write_text((FIXTURES / "notes-1.json").read_text("utf-8"), encoding, newline="\r\n")
    assert read_curation(path) == notes
    write_curation(notes, path)
