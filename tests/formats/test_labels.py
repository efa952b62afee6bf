import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from punt_gui.core.errors import PuntError
from punt_gui.formats.fasta import read_fasta
from punt_gui.formats.labels.reader import read_labels
from punt_gui.formats.options import LEVELS, LabelOptions
from punt_gui.formats.queries import read_names, read_query_ids
from punt_gui.study.store.tsv import write_tsv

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
        (ECOD.format("f_id", "107.1.1.10", "Cyt").replace("\t", ","), ("107", "107.1", "107.1.1.10")),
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


def test_nor_have_those_whose_family_ends_in_0(world):
    listed = world.write("e", ECOD.format("f_id", "107.1.1.0", "") + "002\tx2\tAUTO\t107.1.1.10\tt\tf\n")
    table = world.write("t", "id,class,family\nx1,107.1,107.1.1.0\nx2,107.1,107.1.1.10\n")
    for path in (listed, table):
        assert read_labels(path).families.tolist() == ["", "107.1.1.10"]
        assert read_labels(path, LabelOptions(level="family")).ids.tolist() == ["x2"]
    assert read_labels(listed, LabelOptions(id_column="uid")).ids.tolist() == ["001", "002"]


@pytest.mark.parametrize(
    "rows",
    [
        "p0,1.10.8.10 p1,2.60.40.10 p2,2.60.40.10",
        "p0,kinase p1,globin p2,globin",
        "p0,kinase p1,globin",
        "p0,Y p1,N p2,Y",
        "p0,fold p1,globin p2,globin",
        "p0,unclassified p1,2.60.40.10 p2,2.60.40.10",
        "trypsin,protease myoglobin,globin leghemoglobin,globin",
        "0,1 1,0 2,0",
        "V1,kinase V2,globin V3,globin",
        "p0,kinase,test p1,globin,TRAIN p2,globin,TRAIN",
    ],
)
def test_a_rare_value_makes_no_header(world, rows):
    labels = read_labels(world.write("l.csv", rows.replace(" ", "\n")))
    assert [*map(list, zip(labels.ids, labels.classes, strict=True))] == [row.split(",")[:2] for row in rows.split()]
    assert not labels.notes
    assert (labels.splits is not None) == ("test" in rows)


@pytest.mark.parametrize(
    "header", ["V1,V2", "0,1", "Column1,Column2", "pdb,cath", "Protein ID,CATH v4.3", ",x", "Domains,Homology"]
)
def test_a_row_that_looks_like_a_header_is_one(world, header):
    labels = read_labels(world.write("l.csv", f"{header}\np1,2.60.40.10\np2,1.10.8.10\n"))
    assert labels.ids.tolist() == ["p1", "p2"]


def test_a_first_row_that_could_be_either_is_kept_and_told(world):
    labels = read_labels(world.write("l.csv", "trypsin,protease\np1,globin\np2,globin\n"))
    assert labels.ids.tolist() == ["trypsin", "p1", "p2"]
    assert "trypsin, protease" in labels.notes[0]


@pytest.mark.parametrize(
    "text",
    [
        "101mA00 v4_2_0 1.10.490.10 0-153:A\n102lA00 putative 1.10.530.40 1-162:A\n",
        '"","V1","V2"\n"1","101mA00","1.10.490.10"\n"2","102lA00","1.10.530.40"\n',
        '"V1" "V2"\n"1" "101mA00" "1.10.490.10"\n"2" "102lA00" "1.10.530.40"\n',
        "index,pdb,class\n0,101mA00,1.10.490.10\n1,102lA00,1.10.530.40\n",
    ],
)
def test_cath_codes_among_other_columns(world, text):
    labels = read_labels(world.write("l", text))
    assert (labels.ids.tolist(), labels.classes.tolist()) == (["101mA00", "102lA00"], ["1.10.490.10", "1.10.530.40"])


@given(
    st.permutations(
        ["9\tpx\tc.47.1.10\tx1\t1abc A:", "1\tcl\tc\t-\tAlpha", "2\tcf\tc.47\t-\tA fold", "5\tsp\tc.47.1.10\t-\tCow"]
    )
)
def test_scop_s_descriptions_in_any_order(world, rows):
    labels = read_labels(world.write("des", "\n".join(rows)))
    assert (labels.ids.tolist(), labels.classes.tolist()) == (["x1"], ["c.47.1"])


def test_a_scop2_domain_in_two_superfamilies_is_left_out(world):
    row = "{} 1ABC A P 1 {} 1ABC A P 1 TP=1,CL=1,CF=2,SF={},FA=4\n"
    path = world.write("scop-cla.txt", row.format(81, 91, 31) + row.format(81, 92, 32) + row.format(82, 93, 31))
    assert read_labels(path).ids.tolist() == ["82"]
    assert read_labels(path, LabelOptions(id_column="SF-DOMID")).ids.tolist() == ["91", "92", "93"]


def test_odd_names_are_asked_for(world):
    path = world.write("l.csv", "who,what,where,why\nx,kinase,Validation,a\ny,lyase,TEST,b\n")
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


ID_LISTS = {
    "write.csv": '"","x"\n"1","p7"\n"2","q8"\n',
    "write.csv with no row names": '"x"\n"p7"\n"q8"\n',
    "write.csv2": '"";"x"\n"1";"p7"\n"2";"q8"\n',
    "write.table": '"x"\n"1" "p7"\n"2" "q8"\n',
    "write.table of a frame": '"V1"\n"5" "p7"\n"9" "q8"\n',
    "write.table with no header": "1 p7\n2 q8\n",
    "to_csv": ",0\n0,p7\n1,q8\n",
    "to_csv of some rows": ",wanted\n4,p7\n9,q8\n",
    "to_csv with no index": "0\np7\nq8\n",
    "to_csv with no header": "0,p7\n1,q8\n",
    "to_csv twice": ",Unnamed: 0,0\n0,0,p7\n1,1,q8\n",
    "reset_index": "index,wanted\n0,p7\n1,q8\n",
    "ids as the index": ",length\np7,90\nq8,70\n",
    "nl": "     1\tp7\n     2\tq8\n",
    "MMseqs2's lookup": "0\tp7\t0\n1\tq8\t0\n",
    "another title": "Domain IDs\np7\nq8\n",
    "a title above the header": "My list\n\nid\np7\nq8\n",
    "one line with commas": "p7, q8",
    "one line with spaces": "p7 q8\n",
    "a comma after each": "p7,\nq8\n",
    "titles": "p7 a kinase, putative\nq8 a globin, too\n",
    "JSON": '[\n  "p7",\n  "q8"\n]',
    "Python": "['p7', 'q8']\n",
    "R's console": '[1] "p7" "q8"\n',
    "FASTA with a stand-in": ">p7\nSequence unavailable\n>q8\nAC\n",
}


@pytest.mark.parametrize("layout", ID_LISTS)
def test_id_lists_as_people_save_them(world, layout):
    assert read_query_ids(world.write("queries", ID_LISTS[layout])) == ["p7", "q8"]


@pytest.mark.parametrize(
    "text", ["101\n7\n", '"","x"\n"1",101\n"2",7\n', "101,kinase\n7,globin\n", "id,n\n101,1\n7,2\n"]
)
def test_ids_that_are_numbers_are_no_row_numbers(world, text):
    assert read_query_ids(world.write("queries", text)) == ["101", "7"]


def test_a_list_with_two_columns_that_could_be_ids(world):
    with pytest.raises(PuntError, match=r"queries: the ids could be in column 1 \(101, 7\) or 2 \(p7, q8\)"):
        read_query_ids(world.write("queries", "101,p7\n7,q8\n"))


def test_class_names_keep_their_spaces(world):
    for text in ("class\nP-loop NTPase\nglobin\n", '"","x"\n"1","P-loop NTPase"\n"2","globin"\n'):
        assert read_names(world.write("classes", text)) == ["P-loop NTPase", "globin"]


@given(st.lists(st.from_regex(r"[-=+@#'\"a1]{0,3}q", fullmatch=True), min_size=1, max_size=4, unique=True))
def test_names_come_back_from_punt_s_own_tables(world, names):
    (path := world.folder / "own.tsv").unlink(missing_ok=True)
    write_tsv(path, ("id", "class"), [(name, name) for name in names])
    labels = read_labels(path)
    assert labels.ids.tolist() == labels.classes.tolist() == read_query_ids(path) == names
