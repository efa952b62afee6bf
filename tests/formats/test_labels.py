import gzip

import pytest

from punt_gui.core.errors import PuntError
from punt_gui.formats.fasta import read_fasta
from punt_gui.formats.labels import read_labels
from punt_gui.formats.options import LEVELS, LabelOptions
from punt_gui.formats.queries import read_query_ids

SCOP = "c.47", "c.47.1", "c.47.1.10"
ECOD = '#uid\tecod_domain_id\tmanual_rep\t{}\tt_name\tf_name\n001\tx1\tAUTO\t{}\t"A name"\t{}\n'


@pytest.mark.parametrize(
    ("text", "levels"),
    [
        (">x1   c.47.1.10  (A:) A protein\nacdef\n", SCOP),
        (">x1/c.47.1.10\nACDEF\n", SCOP),
        ("# dir.cla\nx1\t1abc\tA:\tc.47.1.10\t9\tcl=1,cf=2,sf=3\n", SCOP),
        ("1\tcl\tc\t-\tAlpha and beta\n9\tpx\tc.47.1.10\tx1\t1abc A:\n", SCOP),
        ("x1\tc.47.1.10\n", SCOP),
        ("SID,SCCS\nx1,c.47.1.10\n", SCOP),
        ("Domain;Class;Fold;Superfamily;Family\nx1;alpha;F;S;M\n", ("F", "S", "M")),
        ("# FA-DOMID\nx1 1ABC A:1-9 P1 1-9 85 1ABC A:1-9 P1 1-9 TP=1,CL=1,CF=20,SF=30,FA=40\n", ("20", "30", "40")),
        ("# CLF\n1abcA00  1  10  760  10  2  1  1  1  1  89 1.100\n", ("1.10.760", "1.10.760.10", "1.10.760.10.2")),
        (ECOD.format("f_id", "107.1.1.10", "Cyt"), ("107", "107.1", "107.1.1.10")),
        (ECOD.format("t_id", "107.1.1", "Cyt"), ("107", "107.1", "107.1.1.Cyt")),
    ],
)
def test_each_level_can_be_the_class(world, text, levels):
    path = world.write("labels.gz", gzip.compress(text.encode()))
    for level, name in (*zip(LEVELS, levels, strict=True), (None, levels[1])):
        labels = read_labels(path, LabelOptions(level=level))
        assert (labels.classes.tolist(), labels.families.tolist(), labels.splits) == ([name], [levels[2]], None)
        assert labels.ids[0] in ("x1", "1abcA00")


def test_ecod_s_unclassified_have_no_family(world):
    for column in ("f_id", "t_id"):
        assert read_labels(world.write("e", ECOD.format(column, "107.1.1", "F_UNCLASSIFIED"))).families.tolist() == [""]


def test_a_scop2_domain_in_two_superfamilies_is_left_out(world):
    row = "{} 1ABC A P 1 {} 1ABC A P 1 TP=1,CL=1,CF=2,SF={},FA=4\n"
    path = world.write("scop-cla.txt", row.format(81, 91, 31) + row.format(81, 92, 32) + row.format(82, 93, 31))
    assert read_labels(path).ids.tolist() == ["82"]
    assert read_labels(path, LabelOptions(id_column="SF-DOMID")).ids.tolist() == ["91", "92", "93"]


def test_odd_names_are_asked_for(world):
    path = world.write("l.csv", "who,what,where\nx,kinase,Validation\ny,lyase,TEST\n")
    with pytest.raises(PuntError, match="no column is called class .*who, what, where"):  # noqa: RUF043
        read_labels(path)
    labels = read_labels(path, LabelOptions(class_column="What", split_column=3))
    assert (labels.ids.tolist(), labels.classes.tolist(), labels.splits.tolist()) == (
        ["x", "y"],
        ["kinase", "lyase"],
        [1, 2],
    )


def test_what_is_left_out_is_told(world):
    labels = read_labels(world.write("l.csv", 'id,class,description\nx,a,"two\nlines"\nx,a,\ny,NA,\n'))
    assert (labels.ids.tolist(), labels.descriptions) == (["x"], {"x": "two lines"})
    assert labels.notes == ["1 rows have no single class and are left out: y"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (b"id,class\nx,a\ny,a\nx,b\n", "lines 2 and 4 give the id x two classes, a and b"),
        (b"id,class,split\nx,a,train\nx,a,test\n", "two splits, train and test"),
        (b"id,class,split\nx,a,tarin\n", "line 2: the split 'tarin'"),
        (b"id,class\nx,a\ny,caf\xe9\n", "line 3: .* not UTF-8"),
        (b"id,class\nx,a\n,b\n", "line 3: the row has no id"),
        ("id,class\nx,a\n".encode("utf-16-le"), "line 1: it holds a NUL byte"),
        (b">x a.1.1.1\nAC\n>y kinase\nAC\n", "line 3: the header of y has no SCOP code"),
        (b"", "empty"),
    ],
)
def test_bad_labels(world, text, cause):
    with pytest.raises(PuntError, match=f"bad.*{cause}"):
        read_labels(world.write("bad", text))


def test_fasta_as_people_save_it(world):
    notes = []
    path = world.write("s.fa", b"\xef\xbb\xbf\r\n>x  caf\xe9  1\r\nac-d 10\r\nEF*\r\n\r\n>y\r\nK\r\n>x\r\nACDEF")
    assert [record[:3] for record in read_fasta(path, note=notes.append)] == [
        ("x", "caf\ufffd 1", "ACDEF"),
        ("y", "", "K"),
    ]
    assert "x on lines 2 and 8" in notes[0]


@pytest.mark.parametrize(
    "text",
    [
        ">x\nACD\n>y\nK-e\n\0",
        ">x\nACD\n\0>y\nKE\0",
        "#3\t1\n>ss_pred\nCHH\n>ss_conf\n987\n>x\nACD\n>y\nKE\n\0\n",
        ">x\nac d\n>y\nK E\n",
    ],
)
def test_a3m_as_search_programs_leave_it(world, text):
    assert [(one.id, one.sequence) for one in read_fasta(world.write("a", text))] == [("x", "ACD"), ("y", "KE")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (">x\nAC\n>x\nAD\n", "lines 1 and 3 give the id x two different sequences"),
        (">x\n>y\nAC\n", "line 1: the record x has no sequence"),
        (">x\nAC>y\n", "holds '>'"),
        (
            ">x\nAC\n>y\nSequence unavailable\n",
            "line 3: the record y has 'Sequence unavailable' in place of a sequence",
        ),
        (">y\nSEQUENCEUNAVAILABLE\n", "the record y has"),
        (">y\nNo UTR is annotated for this transcript\n", "the record y has 'No UTR"),
        (">y\nnan\n", "the record y has 'nan'"),
        (">y\nNA\n", "the record y has 'NA'"),
        (">x\nAC\nD\0E\n", "line 3: it holds a NUL byte"),
        ("ACDE\n", "line 1: this is not FASTA"),
        ("\n", "empty"),
    ],
)
def test_bad_fasta(world, text, cause):
    with pytest.raises(PuntError, match=cause):
        read_fasta(world.write("bad.fa", text))


@pytest.mark.parametrize(
    "text",
    [
        "x\ny\n",
        "id\nx\n\ny\nx",
        "x a title\ny\n",
        "n,ID\n1,x\n2,y\n",
        ">x t\nAC\n>y\nAC\n",
        ">x t\n>y\n",
        "x\t1\ny\t2\n",
    ],
)
def test_query_lists(world, text):
    assert read_query_ids(world.write("queries", text)) == ["x", "y"]
