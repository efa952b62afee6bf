import gzip

import pytest

from punt_gui.core.errors import PuntError
from punt_gui.experiments.lra.cast_matrix import CastNames, read_cast

CAST = "ID\tone\ttwo\na\t1\t2\nb\t2\t1\nc\t3\t4\nd\t4\t3\ne\t0\t0\n"


def read(tmp_path, text):
    (tmp_path / "t.cast").write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_cast(tmp_path / "t.cast")


@pytest.mark.parametrize(
    "text",
    [
        CAST,
        CAST.replace("\n", "\r\n"),
        CAST.replace("\t", ","),
        CAST.replace("\t", " "),
        CAST.removeprefix("ID"),
        CAST.removeprefix("ID\t"),
        CAST.replace("\n", "\t\n"),
        CAST.replace("b\t", "\t\t\n\nb\t"),
        f"My tasks\n\n{CAST}a\t1\t2\n",
        gzip.compress(CAST.encode(), mtime=0),
    ],
    ids=range(10),
)
def test_a_cast_matrix_reads_the_same_however_it_is_saved(tmp_path, text):
    tasks = read(tmp_path, text)
    assert (tasks.ids.tolist(), tasks.names.tolist()) == (list("abcde"), ["one", "two"])
    assert tasks.roles.tolist() == [[1, 2, 3, 4, 0], [2, 1, 4, 3, 0]]


def test_tasks_with_no_header_are_numbered(tmp_path):
    tasks = read(tmp_path, CAST.partition("\n")[2])
    assert (len(tasks.ids), tasks.names.tolist()) == (5, ["task 1", "task 2"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("a\nb\n", "a column for each task"),
        (CAST.replace("3\t4", "3\t7"), "line 4: c has the code 7 for two"),
        (CAST.replace("3\t4", "\t4"), "line 4: c has no code for one"),
        (CAST.replace("3\t4", "yes\t4"), "line 4"),
        (CAST.replace("c\t", "\t"), "line 4: the row has no id"),
        (f"{CAST}a\t2\t2\n", "line 7: a has other codes on line 2"),
        (CAST.replace("4\t3", "4\t4"), "the task two has no positive test row"),
    ],
    ids=range(8),
)
def test_a_bad_cast_matrix_is_refused_with_its_place(tmp_path, text, cause):
    with pytest.raises(PuntError, match=f"t.cast.*{cause}"):
        read(tmp_path, text)


def test_ids_join_across_an_underscore_unless_that_is_ambiguous():
    names = CastNames(["PGK_x_[y]", "ab_cd_ef", "abcd_e_f"])
    assert names.join(["PGK_x[y]", "abc_def", "other"]).tolist() == [0, -1, -1]
