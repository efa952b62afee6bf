import json
import shlex
from dataclasses import replace

import numpy as np
import pytest

import punt_gui
from punt_gui import Goal, Settings
from punt_gui.exploring.summary import command_line
from punt_gui.study.labels import TEST
from punt_gui.study.settings import Override
from punt_gui.tuning.orders import settings_to_search
from tests.named import NamedWorld, error_of
from tests.samples import read_rows

SCORERS = "blast", "random forest", "foldseek"
STAGES = "--stages", "random forest,foldseek,blast"


@pytest.fixture
def named():
    return NamedWorld()


@pytest.fixture
def study_file(named, punt, tmp_path):
    files = named.write(tmp_path, *SCORERS)
    status, out, _ = punt("import", "--labels", named.write_labels(tmp_path), *files, "-o", tmp_path / "s.punt")
    assert (status, "Scorer random forest" in out, "SVM" in out) == (0, True, False)
    return tmp_path / "s.punt"


def test_the_answers_name_the_stage_that_gave_them(study_file, punt, tmp_path):
    words = *STAGES, "--rho", "0,0.001,0.01", "--override", "foldseek:c01=punt", "--predictions", tmp_path / "rows.tsv"
    figures = json.loads(punt("evaluate", study_file, *words, "--json")[1])
    rows = read_rows(tmp_path / "rows.tsv")
    assert figures["answered_by"] == {name: sum(row["answered_by"] == name for row in rows) for name in SCORERS}
    assert all(figures["answered_by"].values())
    assert not any(row["answered_by"] == "foldseek" and row["predicted"] == "c01" for row in rows)
    assert "random forest → foldseek → blast" in punt("evaluate", study_file, *words, "--areas")[1]


def test_a_copied_command_gives_the_same_setting(study_file, punt):
    settings = Settings(
        stages=SCORERS[::-1], rho=[0.1, 0.2, 0.3], lra=SCORERS[:2], overrides=[Override(SCORERS[1], "c01")]
    )
    words = shlex.split(command_line("evaluate", str(study_file), settings, "--json"))
    assert json.loads(punt(*words[1:])[1])["settings"] == settings.to_json()


def test_a_policy_of_three_stages_holds_its_target_on_a_batch_with_new_classes(named):
    study = named.study(*SCORERS)
    settings = Settings(stages=SCORERS, thresholds="shrunk", rho=[0.002] * 3)
    policy = punt_gui.make_policy(study, settings, {"goal": {"error": 0.1}})
    ids, points, classes = named.batch(2000, 0.5)
    scores = {name: named.scores(name, ids, points) for name in SCORERS}
    held, fixed = (punt_gui.apply_policy(policy, scorers=scores, fixed_cutoffs=fixed) for fixed in (False, True))
    assert {row.answered_by for row in held.rows()} == {"", *SCORERS}
    assert error_of(held, ids, classes) < 0.12 < error_of(fixed, ids, classes)
    assert held.novel_share == pytest.approx(0.5, abs=0.15)


def test_tune_apply_and_report(named, study_file, punt, tmp_path):
    policy, answers = tmp_path / "p.json", tmp_path / "answers.tsv"
    tuned = json.loads(punt("tune", study_file, "--target-error", 0.1, "--json", "-o", policy)[1])
    assert tuned["error"] < 0.15 < 0.5 < tuned["coverage"]
    files = named.write(tmp_path, *SCORERS, batch=named.batch(200))
    assert punt("apply", policy, *files, "-o", answers)[0] == 0
    assert {row["answered_by"] for row in read_rows(answers)} == {"", *tuned["settings"]["stages"]}
    assert punt("report", study_file, *STAGES, "-o", tmp_path / "r.html")[0] == 0
    page = (tmp_path / "r.html").read_text()
    assert "random forest share" in page
    assert "SVM" not in page


def test_tuning_finds_the_order_that_pays_without_a_look_at_the_test_rows(named):
    study = named.study("nn", "svm", *SCORERS)
    searched = settings_to_search(study, Settings(), lambda *_: None)
    assert {len(each.stages) for each in searched} == {1, 2, 3, 4, 5}
    classes = study.labels.classes.copy()
    classes[study.labels.splits == TEST] = "c00"
    relabelled = replace(study, labels=replace(study.labels, classes=classes))
    assert settings_to_search(relabelled, Settings(), lambda *_: None) == searched
    best_pair = next(each.stages for each in searched if len(each.stages) == 2)
    assert "nn" not in best_pair  # It is the noisiest.
    alone = punt_gui.tune(replace(study, scorers={"blast": study.scorers["blast"]}), Goal(error=0.1))
    assert punt_gui.tune(study, Goal(error=0.1)).coverage.value > alone.coverage.value + 0.1


def test_several_fused_models_may_be_stages_beside_other_scorers(named, study_file, punt, tmp_path):
    one, both, policy = tmp_path / "one.punt", tmp_path / "both.punt", tmp_path / "p.json"
    assert punt("fuse", study_file, "--scorers", "blast,random forest", "--name", "quick", "-o", one)[0] == 0
    assert punt("fuse", one, "--name", "thorough", "-o", both)[0] == 0
    study = punt_gui.load_study(both)
    assert study.scorers["thorough"].fused_from == SCORERS
    errors = {name: punt_gui.evaluate(study, Settings(stages=[name], rho=[1])).error for name in study.scorers}
    assert errors["thorough"] < min(errors[name] for name in SCORERS)
    words = "--stages", "blast,quick,thorough", "--thresholds", "single", "--rho", "0.1,0.5,1"
    assert punt("evaluate", both, *words, "--save-policy", policy, "--predictions", tmp_path / "own.tsv")[0] == 0
    files = [word for name in SCORERS for word in ("--scorer", f"{name}={tmp_path / name}.tsv")]
    own = {row["id"]: (row["predicted"], row["answered_by"]) for row in read_rows(tmp_path / "own.tsv")}
    (tmp_path / "ids.txt").write_text("\n".join(own))
    words = "--study", both, "--queries", tmp_path / "ids.txt", "-o", tmp_path / "new.tsv"
    assert punt("apply", policy, *files, *words)[0] == 0
    assert {row["id"]: (row["predicted"], row["answered_by"]) for row in read_rows(tmp_path / "new.tsv")} == own
    assert {by for _, by in own.values()} == {"blast", "quick", "thorough"}
    assert "--scorer foldseek=FILE" in punt("apply", policy, *files[:4], *words)[2]


def test_class_tables_alone_can_be_fused(named):
    study = punt_gui.fuse(named.study("nn", "random forest"))
    errors = {name: punt_gui.evaluate(study, Settings(stages=[name], rho=[1])).error for name in study.scorers}
    assert errors["fused"] < errors["random forest"] + 0.02 < errors["nn"]


def test_a_named_scorers_file_takes_options(named, punt, tmp_path):
    table = named.scores("nn")
    table.with_columns(-table[name] for name in table.columns[1:]).write_csv(tmp_path / "loss.csv")
    words = "--labels", named.write_labels(tmp_path), "--scorer", f"my loss={tmp_path / 'loss.csv'}"
    assert punt("import", *words, "--scorer-option", "my loss:better=lower", "-o", tmp_path / "s.punt")[0] == 0
    scores = punt_gui.load_study(tmp_path / "s.punt").scorers["my loss"]
    assert not scores.higher_is_better
    assert np.allclose(scores.matrix, -table[:, 1:].to_numpy())


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--scorer", "votes.csv"], "write NAME=FILE"),
        (["--scorer", "a,b=x"], "cannot be named 'a,b'"),
        (["--scorer", "identical=x"], "another meaning"),
        (["--scorer", "NN=x", "--nn", "y"], "given twice"),
        (["--scorer", "a=x", "--scorer-option", "b:better=lower"], "with a scorer of a"),
        (["--scorer", "a=x", "--scorer-option", "a:better=up"], "a:better= must be one of higher, lower"),
        ([word for number in range(13) for word in ("--scorer", f"s{number}=x")], "at most 12"),
    ],
)
def test_bad_names_are_refused(punt, tmp_path, words, cause):
    status, _, error = punt("import", "--labels", "labels.tsv", *words, "-o", tmp_path / "s.punt")
    assert (status, cause in error) == (1, True), error


def test_a_setting_that_does_not_add_up_is_refused(study_file, punt):
    for words, cause in (
        (["--rho", "0.1,1"], "one value for each stage"),
        (["--stages", "blast", "--direction", "nn-only"], "either --stages or --direction"),
        (["--rho", "0,0,1", "--rho1", "0"], "either --rho or --rho1"),
        (["--lra", "blats"], "some of blast"),
        (["--lra", "nn"], "some of blast"),
        (["--direction", "nn-first"], "among its scorers"),
    ):
        status, _, error = punt("evaluate", study_file, *words)
        assert (status, cause in error) == (1, True), error
