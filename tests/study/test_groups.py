"""Where the labels have no families, groups of close relatives are held out in their place."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import punt_gui
from punt_gui.exploring.summary import study_facts
from punt_gui.formats.labels.reader import read_labels
from punt_gui.study import links, sequence_links
from punt_gui.study.groups import find_groups, relative_groups
from punt_gui.study.labels import TEST, THRESHOLD, TRAIN, Labels
from punt_gui.study.scores import Scores
from tests.scorers.proteins import mutated, random_sequence, write_fasta
from tests.scorers.proteins import proteins as labelled_proteins


def relatives(n_classes, n_families, size, seed=0, change=0.15):
    """Ids, classes, families and sequences. A family's members are alike, and a class's families are not."""
    random, rows = np.random.default_rng(seed), []
    for number, family in np.ndindex(n_classes, n_families):
        root = random_sequence(random, 90)
        rows += [(f"c{number}", f"c{number}f{family}", mutated(random, root, change)) for _ in range(size)]
    classes, families, sequences = zip(*rows, strict=True)
    ids = [f"d{row}" for row in random.permutation(len(rows))]
    return ids, list(classes), list(families), dict(zip(ids, sequences, strict=True))


def unsplit(ids, classes, families=None):
    return Labels.of(ids, classes, ["threshold"] * len(ids), families)


def same_partition(first, second):
    return len(set(first)) == len(set(second)) == len(set(zip(first, second, strict=True)))


def distances(seed, n_rows=40):
    """Ids, classes, and whole-numbered distances, many of which tie."""
    random = np.random.default_rng(seed)
    classes = random.integers(4, size=n_rows)
    points = 2 * random.normal(size=(4, 3))[classes] + random.normal(size=(n_rows, 3))
    matrix = np.ceil(4 * np.linalg.norm(points[:, None] - points, axis=2))
    return np.array([f"d{row}" for row in range(n_rows)]), np.array([f"c{each}" for each in classes]), matrix


def groups_by(ids, classes, matrix, higher_is_better=False):
    labels = unsplit(ids.tolist(), classes.tolist())
    return find_groups(labels, {}, Scores(matrix, labels.ids, True, higher_is_better)).names


@given(st.integers(0, 1000))
def test_groups_stay_within_classes_whatever_the_units_and_the_row_order(seed):
    ids, classes, matrix = distances(seed)
    names, order = groups_by(ids, classes, matrix), np.random.default_rng(seed).permutation(len(ids))
    assert len(set(zip(names, classes, strict=True))) == len(set(names)) > len(set(classes))
    assert (groups_by(ids[order], classes[order], matrix[np.ix_(order, order)]) == names[order]).all()
    assert (groups_by(ids, classes, np.exp(-matrix), higher_is_better=True) == names).all()


def test_hits_that_are_thinned_as_they_come_give_the_same_groups(monkeypatch):
    expected = groups_by(*distances(0))
    monkeypatch.setattr(links, "_MOST_HELD", 0)
    monkeypatch.setattr("punt_gui.core.sparse.BLOCK_CELLS", 100)
    assert (groups_by(*distances(0)) == expected).all()


def test_sequences_give_the_families_back():
    ids, classes, families, sequences = relatives(5, 4, 4)
    assert same_partition(find_groups(unsplit(ids, classes), sequences, None).names, families)


def test_a_large_class_is_not_aligned_all_against_all(monkeypatch):
    ids, classes, families, sequences = relatives(1, 40, 5)
    pairs, align = [], sequence_links._Members._align
    monkeypatch.setattr(sequence_links._Members, "_align", lambda *each: pairs.append(len(each[2])) or align(*each))
    monkeypatch.setattr(sequence_links, "ALL_PAIRS", 20)
    monkeypatch.setattr(sequence_links, "CANDIDATES", 3)
    assert same_partition(find_groups(unsplit(ids, classes), sequences, None).names, families)
    assert sum(pairs) <= 2 * 3 * len(ids)


def test_short_and_odd_sequences_are_joined_to_their_copies():
    sequences = dict(zip("abcdef", ["MKV", "MKV", "wh*u-", "WH*U-", "PPGG", ""], strict=True))
    names = find_groups(unsplit(sequences, "x" * 6), sequences, None).names
    assert same_partition(names[[0, 1, 4, 5]], "aaef")


def test_the_few_families_that_are_given_stay_whole():
    ids, classes, _, sequences = relatives(2, 15, 1)
    names = find_groups(unsplit(ids, classes, [ids[1], *ids[1:]]), sequences, None).names
    assert names[0] == names[1] and len(set(names)) == len(ids) - 1


def test_classes_that_are_one_family_each_are_cut_at_their_weakest_links():
    ids, classes, _, sequences = relatives(4, 1, 20)
    sequences[ids[1]] = sequences[ids[0]]
    names = find_groups(unsplit(ids, classes, classes), sequences, None).names
    assert names[0] == names[1] and 10 < len(set(names)) < 25


@pytest.fixture
def files(tmp_path):
    """Labels with a class, a family and a family per row, as in CATH's S35; sequences; hits; and a class table."""
    ids, classes, families, sequences = relatives(6, 5, 3)
    (tmp_path / "in.fa").write_text("".join(f">{name}\n{letters}\n" for name, letters in sequences.items()))
    same = np.equal.outer(families, families)
    hits = np.random.default_rng(0).uniform(10, 20, same.shape) + 80 * same
    table = np.random.default_rng(0).random((len(ids), 6)) + np.equal.outer(classes, sorted(set(classes)))
    columns = {"none": [""] * len(ids), "class": classes, "row": ids, "real": families}
    labels = {kind: {"id": ids, "class": classes, "family": column} for kind, column in columns.items()}
    return labels, tmp_path / "in.fa", (hits, ids, ids), (table, ids, sorted(set(classes)))


@pytest.mark.parametrize("families", ["none", "class", "row"])
@pytest.mark.parametrize("evidence", ["hits", "sequences"])
def test_an_import_holds_out_whole_groups(files, families, evidence, tmp_path):
    labels, fasta, hits, _ = files
    made = punt_gui.make_study(labels[families], nn=hits, sequences=fasta if evidence == "sequences" else None)
    punt_gui.save_study(made, tmp_path / "s.punt")
    study = punt_gui.load_study(tmp_path / "s.punt")
    assert study.labels.unit == "groups of relatives" and study.labels.families_held_out
    assert f"groups, from the {evidence})" in str(study.sources["labels"])
    assert "groups of relatives stand in" in study_facts(study)["families"]
    assert set(study.labels.classes) == set(study.labels.classes[study.labels.is_reference])
    assert same_partition(relative_groups(study), study.labels.families)
    if evidence == "sequences":
        assert same_partition(study.labels.families, labels["real"]["family"])


def test_a_class_table_alone_has_only_rows_and_says_so(files):
    labels, _, _, table = files
    with pytest.warns(UserWarning) as warnings:
        study = punt_gui.make_study(labels["none"], svm=table)
    assert any("neither sequences nor hits" in str(each.message) for each in warnings)
    assert study.labels.unit == "rows" and relative_groups(study) is None


def test_labels_with_families_or_a_split_get_no_groups(files):
    labels, fasta, hits, _ = files
    assert punt_gui.make_study(labels["real"], nn=hits, sequences=fasta).labels.unit == "families"
    given_split = labels["none"] | {"split": ["train", "threshold", "test"] * 30}
    study = punt_gui.make_study(given_split, nn=hits, sequences=fasta)
    assert study.labels.unit == "rows" and same_partition(relative_groups(study), labels["real"]["family"])


def test_a_set_with_a_family_for_each_row_gets_svms(tmp_path):
    ids, classes, _, sequences = relatives(3, 12, 1)
    fasta = tmp_path / "in.fa"
    fasta.write_text("".join(f">{name}\n{letters}\n" for name, letters in sequences.items()))
    study = punt_gui.build_study(fasta, {"id": ids, "class": classes, "family": ids})
    assert study.svm.targets.tolist() == ["c0", "c1", "c2"]
    assert set(study.labels.splits) == {TRAIN, THRESHOLD, TEST}


def test_a_build_from_3di_strings_alone_takes_its_groups_from_the_hits(tmp_path):
    domains = labelled_proteins()
    states = write_fasta(tmp_path / "3di.fa", [replace(each, description="") for each in domains])
    labels = {"id": [each.id for each in domains], "class": [each.description.rpartition(".")[0] for each in domains]}
    study = punt_gui.build_study(labels=labels, structures=states)
    assert "groups, from the hits" in str(study.sources["labels"]) and study.labels.families_held_out


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("name", "fasta"), [("sequence", "astral95-1.59.fa.gz"), ("structure", "scop40-2.01.aa.fa.gz")]
)
@pytest.mark.parametrize("evidence", ["hits", "sequences"])
def test_scop_s_groups_are_about_as_hard_as_its_families(shared, name, fasta, evidence):
    def error(study):
        rows = study.labels.test_rows
        return np.mean(study.ranking("nn").top.classes[rows, 0] != study.truth[rows])

    table, hits = (shared / "reference" / name / file for file in ("labels.tsv", "nn.tsv.gz"))
    given_labels = read_labels(table)
    columns = {"id": given_labels.ids.tolist(), "class": given_labels.classes.tolist()}
    sequences = shared / "data" / fasta if evidence == "sequences" else None
    study = punt_gui.make_study(columns, nn=hits, sequences=sequences)
    assert -0.07 < error(study) - error(punt_gui.make_study(table, nn=hits)) < 0.15  # Rows give -0.25 to -0.65.
