import gzip
from dataclasses import replace

import h5py
import numpy as np
import polars as pl
import pytest

import punt_gui
from punt_gui import PuntError, Settings
from punt_gui.formats.embeddings import open_embeddings
from punt_gui.models.from_embeddings import read_new_embeddings
from punt_gui.models.new_domains import StudyScorer
from tests.named import NamedWorld, error_of
from tests.samples import read_rows

IDS, VECTORS = ["P12345", "Q9/1-50", "d1abca_"], np.arange(12, dtype=np.float16).reshape(3, 4)


@pytest.fixture(scope="module")
def named():
    return NamedWorld()


@pytest.fixture(scope="module")
def study(named, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PUNT_HOME", str(tmp_path_factory.mktemp("home")))
        return punt_gui.make_study(named.labels, embeddings=named.points, embedding_ids=named.ids)


def write_hdf5(path, arrays, **attributes):
    with h5py.File(path, "w") as file:
        for name, array in arrays.items():
            file.create_dataset(name, data=array).attrs.update({key: each[name] for key, each in attributes.items()})
    return path


def read(path, ids=None):
    with open_embeddings(path, ids) as source:
        return dict(zip(source.ids, source.vectors(np.arange(len(source))).tolist(), strict=True))


def test_every_layout_reads_alike(tmp_path):
    keyed = dict(zip(IDS, VECTORS, strict=True))
    np.save(tmp_path / "bare.npy", VECTORS)
    (tmp_path / "bare.ids.txt").write_text("\n".join(IDS))
    np.savez(tmp_path / "keyed.npz", **keyed)
    np.savez_compressed(tmp_path / "matrix.npz", IDs=IDS, pooled=np.asfortranarray(VECTORS))
    paths = [
        *(tmp_path / name for name in ("bare.npy", "keyed.npz", "matrix.npz")),
        write_hdf5(tmp_path / "per-protein.h5", keyed),
        write_hdf5(tmp_path / "per-residue.h5", {name: [row - 1, row + 1] for name, row in keyed.items()}),
        write_hdf5(tmp_path / "matrix.h5", {"ids": IDS, "embeddings": VECTORS}),
        write_hdf5(
            tmp_path / "digests.h5",
            dict(zip("abc", VECTORS, strict=True)),
            original_id=dict(zip("abc", IDS, strict=True)),
        ),
    ]
    (tmp_path / "packed.h5.gz").write_bytes(gzip.compress(paths[3].read_bytes()))
    for each in (*paths, tmp_path / "packed.h5.gz", keyed):
        assert read(each) == {name: row.tolist() for name, row in keyed.items()}, each


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({}, "holds no embedding"),
        ({"a": [1.0, 2], "b": [1.0, 2, 3]}, "of b has 3 numbers, and those before it have 2"),
        ({"a": [1.0, 2], "b": [1.0, np.nan]}, "of b holds NaN"),
        ({"a": [1.0, 1e300]}, "of a holds NaN or an infinite"),
        ({"a": np.zeros((2, 2, 2))}, "of a is no vector"),
        ({"a": ["x", "y"]}, "of a is no vector"),
        ({"a": [1.0]}, "has 1 numbers"),
        ({"ids": ["a", "a"], "embeddings": np.eye(2)}, "more than one embedding has the id a"),
        ({"ids": ["a"], "embeddings": np.eye(2)}, "2 rows, and there are 1 ids"),
    ],
)
def test_bad_embeddings_are_refused(tmp_path, arrays, cause):
    with pytest.raises(PuntError, match=f"bad.h5: .*{cause}"):
        read(write_hdf5(tmp_path / "bad.h5", arrays))


def test_other_files_are_refused_and_none_is_read_through_hdf5(tmp_path):
    whole = write_hdf5(tmp_path / "whole.h5", {"a": [1.0, 2]})
    (tmp_path / "cut.h5").write_bytes(whole.read_bytes()[:900])
    (tmp_path / "text.tsv").write_text("a\t1\t2\n")
    np.savez(tmp_path / "pickled.npz", ids=np.array(["a"], dtype=object), embeddings=np.ones((1, 2)))
    with h5py.File(tmp_path / "link.h5", "w") as file:
        file["a"] = h5py.ExternalLink(whole, "a")
    with h5py.File(tmp_path / "outside.h5", "w") as file:
        file.create_dataset("a", (2,), "u1", external=[(tmp_path / "text.tsv", 0, 2)])
    causes = {
        "cut.h5": "cut short",
        "text.tsv": "none of those",
        "pickled.npz": "pickled",
        "link.h5": "no embedding",
        "outside.h5": "another file",
    }
    for name, cause in causes.items():
        with pytest.raises(PuntError, match=cause):
            read(tmp_path / name)


def test_it_makes_three_scorers_that_have_learnt_the_classes(study):
    assert list(study.scorers) == ["nn", "svm", "fused"]
    for name in study.scorers:
        assert punt_gui.evaluate(study, Settings(stages=[name], rho=[1])).error < 0.15


def test_no_test_label_shapes_the_scores(named, study):
    labels = named.labels.with_columns(
        pl.when(pl.col("split") == "test").then(pl.lit("c00")).otherwise("class").alias("class")
    )
    other = punt_gui.make_study(labels, embeddings=dict(zip(named.ids, named.points, strict=True)))
    for name in study.scorers:
        assert np.array_equal(study.ranking(name).top.scores, other.ranking(name).top.scores, equal_nan=True)


def test_a_saved_study_scores_new_vectors_as_it_scored_its_test_rows(named, study, tmp_path):
    punt_gui.save_study(study, tmp_path / "s.punt")
    saved, rows = punt_gui.load_study(tmp_path / "s.punt"), study.labels.test_rows
    domains = read_new_embeddings(saved, named.points[rows], named.ids[rows], None, lambda *_: None, print)
    for name, scores in StudyScorer(saved, saved.scorers, punt_gui.Runner()).score(domains).items():
        top, own = study.top_classes(name, scores.matrix), study.ranking(name).top.take(rows)
        assert np.array_equal(top.classes[:, 0], own.classes[:, 0])
        assert np.allclose(top.scores[:, 0], own.scores[:, 0], atol=1e-4)


def test_a_policy_applies_to_new_vectors_and_refuses_those_of_another_model(named, study):
    policy = punt_gui.make_policy(study, Settings("fused", "single", 0.9), {"goal": {"error": 0.05}})
    ids, points, classes = named.batch(600, 0.3)
    points[0], classes[0] = named.points[0], "c00"
    answers = punt_gui.apply_policy(policy, study=study, embeddings=points, queries=ids)
    assert error_of(answers, ids, classes) < 0.08 < 0.3 < (answers.stage >= 0).mean()
    assert "identical to p0000" in next(answers.rows()).reason
    for given, cause in (
        ({"embeddings": points[:, 1:], "queries": ids}, "15 numbers each, and the study's 16"),
        ({"embeddings": 10 * points + 5, "queries": ids}, "of another kind"),
        ({"embeddings": points}, "no ids; list its rows' ids with embedding_ids="),
        ({"nn": "hits.tsv"}, "reads the queries' embeddings"),
    ):
        with pytest.raises(PuntError, match=cause):
            punt_gui.apply_policy(policy, study=study, **given)
    with pytest.raises(PuntError, match="not made from embeddings"):
        punt_gui.apply_policy(policy, study=replace(study, model=None), embeddings=points, queries=ids)


def test_embeddings_and_score_files_go_together_on_the_command_line(named, punt, tmp_path):
    labels = named.labels.with_columns(pl.col("id").str.replace("p0001", "p0001.2/5-9"))
    labels.write_csv(tmp_path / "labels.csv")
    keyed = dict(zip(named.ids, named.points, strict=True)) | {"unlabelled": named.points[0]}
    keyed["p0001_2_5-9"] = keyed.pop("p0001")
    del keyed["p0002"]
    study, policy, answers = tmp_path / "s.punt", tmp_path / "p.json", tmp_path / "answers.tsv"
    inputs = "--labels", tmp_path / "labels.csv", "--embeddings", write_hdf5(tmp_path / "all.h5", keyed)
    status, out, error = punt("import", *inputs, *named.write(tmp_path, "blast"), "-o", study)
    assert (status, "575 of its 576 embeddings" in out, "1 labelled ids are not in" in error) == (0, True, True), error
    assert punt_gui.load_study(study).fused.fused_from == ("nn", "svm", "blast")
    assert "another name" in punt("import", *inputs, "--nn", tmp_path / "blast.tsv", "-o", study)[2]
    words = "--stages", "blast,svm,fused", "--thresholds", "single", "--rho", "0.1,0.3,1"
    assert punt("evaluate", study, *words, "--save-policy", policy)[0] == 0
    ids, points, classes = named.batch(100)
    np.savez(tmp_path / "new.npz", ids=ids, embeddings=points)
    named.scores("blast", ids, points).filter(~pl.col("target").is_in(["p0001", "p0002"])).write_csv(
        tmp_path / "new.csv"
    )
    words = "apply", policy, "--study", study, "--embeddings", tmp_path / "new.npz"
    status, _, error = punt(*words, "--scorer", f"blast={tmp_path / 'new.csv'}", "-o", answers)
    assert status == 0, error
    rows = {row["id"]: row for row in read_rows(answers)}
    assert {row["answered_by"] for row in rows.values()} == {"blast", "svm", "fused"}
    assert np.mean([rows[name]["predicted"] == truth for name, truth in zip(ids, classes, strict=True)]) > 0.8
    assert "--scorer blast=FILE" in punt(*words, "-o", answers)[2]


def test_a_bare_matrix_follows_the_labels_and_a_split_is_made_if_they_have_none(named):
    labels = named.labels.select("id", "class").reverse()
    with pytest.warns(UserWarning, match="in the order of the labels"):
        study = punt_gui.make_study(labels, embeddings=named.points[::-1])
    assert punt_gui.evaluate(study, Settings("nn-only", rho1=1)).error < 0.5
    with pytest.raises(PuntError, match="575 rows and no ids, but there are 576 in the labels"):
        punt_gui.make_study(labels, embeddings=named.points[1:])
