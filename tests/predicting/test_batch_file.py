from dataclasses import replace

import numpy as np
import pytest

import punt_gui
from punt_gui import PuntError, Settings
from punt_gui.predicting.batch import Batch
from punt_gui.predicting.batch_file import read_batch, save_batch
from punt_gui.predicting.predictions import Copy
from punt_gui.scorers.domain import Domain
from tests.samples import write_plain_files


@pytest.fixture
def saved(small, tmp_path):
    fused, (_, nn, svm) = punt_gui.fuse(small), write_plain_files(small, tmp_path, only_test=True)
    policy = replace(punt_gui.make_policy(fused, Settings("fused", rho1=0.9)), target_error=0.05)
    answers = punt_gui.apply_policy(policy, nn, svm, study=fused, hits_kept=8)
    domains = {"=1+1": Domain("=1+1", "MKV", trace=np.eye(3, dtype=np.float32)), "<b>x</b>": Domain("<b>x</b>", "WW")}
    answers = replace(answers, domains=domains, copies={3: Copy("d1400a_", "a.1.1")}, refusals={4: "it is too short"})
    save_batch(Batch("key", "new", answers, ["a remark"]), tmp_path / "batch.zip")
    return answers


def test_a_saved_batch_gives_the_same_table_and_evidence(saved, tmp_path):
    read = read_batch(tmp_path / "batch.zip").predictions
    assert saved.withheld.any()
    assert list(map(repr, read.rows())) == list(map(repr, saved.rows()))
    assert np.array_equal(read.contributions.steps, saved.contributions.steps)
    assert np.array_equal(read.hits.targets, saved.hits.targets)
    assert np.array_equal(read.domains["=1+1"].trace, np.eye(3))
    assert (read.domains["<b>x</b>"].sequence, read.domains["<b>x</b>"].trace) == ("WW", None)


def test_a_damaged_batch_is_refused_by_name(saved, tmp_path):
    path = tmp_path / "batch.zip"
    path.write_bytes(path.read_bytes()[:2000])
    with pytest.raises(PuntError, match=r"batch\.zip: the saved answers cannot be read"):
        read_batch(path)
