import json
import zipfile
from dataclasses import replace

import numpy as np
import pytest

from punt_gui.core.errors import PuntError
from punt_gui.predicting.on_test_rows import evaluate_policy
from punt_gui.study.curation import read_curation
from punt_gui.study.model import Model
from punt_gui.study.outcome import evaluate
from punt_gui.study.scores import Source
from punt_gui.study.settings import Override, Settings
from punt_gui.study.store import study_file as file
from punt_gui.study.store.bundled import RESOURCES, bundled_studies, load_study
from punt_gui.study.store.policy_file import load_policy
from punt_gui.study.store.study_file import read_study, save_study
from tests.oracle import answers_of
from tests.samples import FIXTURES

SETTINGS = Settings(rho1=0.01, rho2=0.05)
EXTRAS = {
    "sequences": {"=1+1": "ACDE"},
    "descriptions": {"=1+1": "line one\nzwei ü"},
    "coordinates": {"=1+1": np.arange(6, dtype=np.float32).reshape(2, 3)},
    "sources": {"labels": Source("a", "1", "-x", "someone")},
    "model": Model(arrays={"weights": np.arange(6.0).reshape(2, 3).T}),
}


def assert_has_extras(study):
    assert (study.sequences, study.descriptions, study.sources) == tuple(
        EXTRAS[k] for k in ("sequences", "descriptions", "sources")
    )
    assert study.coordinates["=1+1"].tolist() == [[0, 1, 2], [3, 4, 5]]
    assert study.model.arrays["weights"].tolist() == [[0, 3], [1, 4], [2, 5]]
    assert study.nn.source == Source("blastp", "2.12", "-evalue 0.1")


@pytest.mark.parametrize("ranked_cells", [10, 10**9])
def test_everything_comes_back(small, tmp_path, monkeypatch, ranked_cells):
    monkeypatch.setattr(file, "RANKED_CELLS", ranked_cells)
    save_study(replace(small, **EXTRAS), tmp_path / "a.punt")
    study = read_study(tmp_path / "a.punt")
    assert len(study.rankings) == (2 if ranked_cells == 10 else 0)
    assert_has_extras(study)
    assert np.array_equal(study.nn.matrix.values, small.nn.matrix.values)
    assert answers_of(evaluate(study, SETTINGS)) == answers_of(evaluate(small, SETTINGS))
    save_study(study, tmp_path / "b.punt")
    assert (tmp_path / "a.punt").read_bytes() == (tmp_path / "b.punt").read_bytes()


def test_files_of_format_1_still_open():
    study, policy = read_study(FIXTURES / "study-1.punt"), load_policy(FIXTURES / "policy-1.json")
    assert_has_extras(study)
    for outcome in (evaluate(study, policy.settings), evaluate_policy(study, policy)):
        assert (outcome.answered, outcome.wrong, outcome.answered_by_svm) == (208, 60, 107)
    notes = read_curation(FIXTURES / "notes-1.json")
    assert (notes.flags, notes.notes, notes.corrections) == ({"=1+1"}, {"=1+1": "ü"}, {"=1+1": "b.1.2"})
    assert notes.settings.overrides == (Override("nn", "a.1.1", 1e-5, "E-value"), Override("svm", "b.1.2"))


def newer(data, path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("manifest.json", json.dumps({"format": "punt-study", "version": 99}))
    return path.read_bytes()


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda data, path: b"", "empty"),
        (lambda data, path: b"id\tclass\n", "not a Punt study"),
        (lambda data, path: data[: len(data) // 2], "cut short"),
        (lambda data, path: data[:-5], "cut short"),
        (lambda data, path: data[:20_000] + bytes(50) + data[20_050:], "corrupt"),
        (newer, "newer Punt"),
    ],
)
def test_a_spoilt_file_says_how(small_file, spoil, cause):
    small_file.write_bytes(spoil(small_file.read_bytes(), small_file))
    with pytest.raises(PuntError, match=f"small.punt: .*{cause}"):
        read_study(small_file)


def test_bundled_studies_are_small_credited_and_hold_only_scores():
    assert {"sequence", "structure"} <= set(bundled_studies())
    assert sum(path.stat().st_size for path in (RESOURCES / "studies").iterdir()) < 30e6
    for name in bundled_studies():
        study = load_study(name)
        assert not (study.sequences or study.descriptions or study.coordinates)
        assert "SCOP" in study.sources["labels"].credit
