import json

import pytest

from punt_gui import PuntError
from punt_gui.predicting.batch import Batch
from punt_gui.session.session import Session
from punt_gui.study.curation import REJECTED, read_curation


def test_two_windows_keep_each_others_verdicts(small_file):
    first, second = Session.open(small_file), Session.open(small_file)
    for session, verdicts in ((first, {"x": "a.1.1", "y": "a.1.1"}), (second, {"z": REJECTED})):
        session.batch = Batch("key", "new", None)
        session.decide(verdicts)
        session.save()
    first.decide({"y": None})
    first.save()
    assert Session.open(small_file).curation.verdicts == {"key": {"x": "a.1.1", "z": REJECTED}}


def test_notes_can_name_no_file_outside_the_folder_of_batches(tmp_path):
    batches = {"key": {"title": "new", "file": "../other"}}
    (tmp_path / "notes.json").write_text(json.dumps({"format": "punt-notes", "version": 2, "batches": batches}))
    with pytest.raises(PuntError, match="32 hexadecimal digits"):
        read_curation(tmp_path / "notes.json")
