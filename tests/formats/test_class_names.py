import pytest

from punt_gui.core.errors import PuntError
from punt_gui.formats.labels.reader import read_labels
from punt_gui.formats.options import LabelOptions

DIR_DES = """# dir.des.scope.txt
1\tcl\ta\t-\tHelices
2\tcf\ta.1\t-\tSix helices
3\tsf\ta.1.1\t-\tOxygen carriers
4\tfa\ta.1.1.1\t-\tShort carriers
5\tdm\ta.1.1.1\t-\tSome protein
6\tpx\ta.1.1.1\td1aaaa_\t1aaa A:
7\tsf\ta.1.2\t-\tIron-sulphur pair
8\tpx\ta.1.2.1\td1bbba_\t1bbb A:
"""
SCOP2_ROW = "{} 1AAA A:1-9 P1 1-9 9{} 1AAA A:1-9 P1 1-9 TP=1,CL=1000000,CF={},SF={},FA=4000001\n"
SCOP2 = "".join(
    SCOP2_ROW.format(8000000 + at, at, *codes)
    for at, codes in enumerate([(2000001, 3000001), (2000001, 3000002), (2000001, 3000002), (2000009, 3000002)])
)
ECOD = """#uid\tecod_domain_id\tf_id\tarch_name\tx_name\th_name\tt_name\tf_name
1\te1aaaA1\t4.12.1.1\tbeta barrels\t"Small barrel"\t"Peptide binders"\t"Binder"\tBind_1
2\te1bbbA1\t4.13.1\tbeta barrels\t"Small barrel"\tNO_H_NAME\t"Lone topology"\tF_UNCLASSIFIED
"""


def tree_of(world, labels, names=None, **options):
    names = names and world.write("names.txt", names)
    return read_labels(world.write("given.txt", labels), LabelOptions(names=names, **options)).tree


def test_dir_des_as_labels_and_as_names(world):
    for tree in tree_of(world, DIR_DES), tree_of(world, "id\tclass\nx\ta.1.1\ny\ta.1.2\n", DIR_DES):
        assert tree.describe("a.1.1").splitlines() == [
            "SCOP class: a Helices",
            "fold: a.1 Six helices",
            "superfamily: a.1.1 Oxygen carriers",
        ]
        assert "a.1.1.1" not in tree.names
    assert tree_of(world, DIR_DES, level="fold").levels == {"top": "SCOP class", "class": "fold"}


def test_scop2_keeps_its_commonest_fold(world):
    tree = tree_of(world, SCOP2, "# NODE_ID NODE_NAME\n1 Globular proteins\n2000001 A fold\n3000002 A superfamily\n")
    assert tree.lineage("3000002") == ("1000000", "2000001", "3000002")
    assert tree.label(tree.ancestor("3000001", "fold")) == "2000001 A fold"


def test_ecod_is_not_taken_for_cath(world):
    tree = tree_of(world, ECOD)
    assert tree.levels == {"top": "architecture", "fold": "X-group", "class": "H-group"}
    assert tree.labels(tree.lineage("4.13")).tolist() == ["beta barrels", "4 Small barrel", "4.13 Lone topology"]
    assert tree_of(world, ECOD, level="family").ancestor("4.12.1.1", "fold") == "4"


def test_cath_s_names(world):
    names = '# CNF\n1    1oaiA00    :Mainly Alpha\n1.10.10.10    1i27A00    :"winged" one\n1.10.10.16    1pjr002    :\n'
    tree = tree_of(world, "id,class\nx,1.10.10.10\ny,1.10.10.16\n", names)
    assert tree.labels(["1.10.10.10", "1.10.10.16"]).tolist() == ['1.10.10.10 "winged" one', "1.10.10.16"]
    assert tree.levels == {"top": "CATH class", "fold": "topology", "class": "superfamily"}
    with pytest.raises(PuntError, match="describes CATH, but the classes are those of ECOD"):
        tree_of(world, ECOD, names)


@pytest.mark.parametrize(
    "names",
    [
        "PF1\tKinase\nPF2\tGlobin\nPF3\tUnused\n",
        "My families\n\nName;Accession;Size\r\nKinase;PF1;4\r\n;;\r\nGlobin;PF2;9\r\n",
        "# ID\tREPS\tNAME\nPF1\t3\tKinase\nPF2\t4\tGlobin\n",
        "id,class,name\nx,PF1,Kinase\ny,PF1,Kinase\nz,PF2,Globin\n",
    ],
)
def test_a_table_of_names(world, names):
    tree = tree_of(world, "id,class\nx,PF1\ny,PF2\n", names)
    assert tree.names == {"PF1": "Kinase", "PF2": "Globin"}
    assert tree.levels == {"class": "class"}


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        ("class,name\nPF8,Other\n", "names none of the classes, such as PF1"),
        ("class,name\nPF1,One\nPF1,Another\n", "line 3: the class PF1 has two names"),
        ("a,b,c\nPF1,x,y\n", "with the header `name`"),
    ],
)
def test_a_file_that_does_not_name_the_classes(world, names, cause):
    with pytest.raises(PuntError, match=cause):
        tree_of(world, "id,class\nx,PF1\ny,PF2\n", names)


def test_columns_of_names_and_folds_count_only_if_each_class_has_one(world):
    tree = tree_of(world, "id,class,fold,name\nw,1,1,Kinase\nx,1,1,Kinase\ny,2,1,Globin\nz,3,2,\n")
    assert [tree.lineage(code) for code in "123"] == [("fold 1", "1"), ("fold 1", "2"), ("fold 2", "3")]
    assert tree.labels("123").tolist() == ["1 Kinase", "2 Globin", "3"]
    assert tree.levels == {"fold": "fold", "class": "class"}
    tree = tree_of(world, "id,class,fold,name\nw,1,1,HBA_HUMAN\nx,1,2,HBB_HUMAN\ny,2,1,CDK2_HUMAN\n")
    assert not tree.parents and not tree.names
