import pytest

from punt_gui.core.errors import PuntError
from punt_gui.core.progress import ignore, silent
from punt_gui.predicting.annotating.proteins import read_proteins


def test_a_repeat_counts_once_and_a_clash_is_refused(tmp_path):
    texts = {"a.fa": ">one\nMKVLE\n", "b.fa": ">two\nMEEFW\n>one\nMKVLE\n", "c.fa": ">two\nMQQLP\n"}
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    paths = [tmp_path / name for name in texts]
    assert [each.id for each in read_proteins(paths[:2], silent, ignore)] == ["one", "two"]
    with pytest.raises(PuntError, match=r"b.fa and .*c.fa give the id two to two different proteins"):
        read_proteins(paths, silent, ignore)
    with pytest.raises(PuntError, match="no protein"):
        read_proteins([], silent, ignore)
