from dataclasses import replace

import numpy as np
import pytest

import punt_gui
from punt_gui.scorers.domain import Domain
from tests.scorers.proteins import mutated, proteins, random_sequence, write_fasta


@pytest.fixture(scope="module")
def runner(tmp_path_factory):
    return punt_gui.Runner(cache=tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="module")
def study(tmp_path_factory, runner):
    """Of domains of 100 to 180 residues, saved and read again."""
    folder = tmp_path_factory.mktemp("built")
    doubled = [replace(each, sequence=each.sequence + each.sequence[::-1]) for each in proteins(large=12, small=6)]
    punt_gui.save_study(punt_gui.build_study(write_fasta(folder / "in.fa", doubled), runner=runner), folder / "s.punt")
    return punt_gui.load_study(folder / "s.punt")


@pytest.fixture(scope="module")
def policy(study):
    tuning = punt_gui.tune(study, punt_gui.Goal(0.05))
    return punt_gui.make_policy(study, tuning.settings, tuning.to_json())


@pytest.fixture
def answers(study, policy, runner, tmp_path):
    def apply(sequences, policy=policy, **options):
        fasta = write_fasta(tmp_path / "new.fa", [Domain(name, text) for name, text in sequences.items()])
        found = punt_gui.apply_policy(policy, study=study, sequences=fasta, runner=runner, **options)
        return {row.id: row for row in found.rows()}

    return apply


def test_shuffled_sequences_tags_and_linkers_get_no_answer(study, answers):
    random = np.random.default_rng(1)
    junk = {f"s{at}": "".join(random.permutation(list(text))) for at, text in enumerate(study.sequences.values())}
    junk |= {"tag": "HHHHHH", "leader": "MGSSHHHHHHSSGLVPRGSH", "linker": "GGGGS" * 12, "unknown": "X" * 90}
    found = answers(junk)
    assert sum(bool(row.predicted) for row in found.values()) <= 0.01 * len(junk)
    assert "too few" in found["tag"].reason
    assert "low complexity" in found["linker"].reason
    assert not any(answers({name: junk[name]})[name].predicted for name in ("s0", "s1", "s2", "leader"))


def test_a_fragment_and_a_longer_protein_are_unanswered_with_the_range_explained(study, answers):
    random, name = np.random.default_rng(0), study.labels.ids[0]
    whole = mutated(random, study.sequences[name], 0.05)
    queries = {"whole": whole, "part": whole[10:55], "long": random_sequence(random, 200) + whole}
    found = answers(queries)
    assert [row.predicted for row in found.values()] == [study.labels.classes[0], "", ""]
    assert "fragment" in found["part"].reason
    assert f"residues 201-{200 + len(whole)} of its" in found["long"].reason
    assert "near-identical copies" in answers({"tandem": 3 * whole})["tandem"].reason
    assert all(row.predicted for row in answers(queries, fixed_cutoffs=True).values())


def test_test_rows_are_references_too_with_their_corrected_labels(study, policy, answers):
    name = study.labels.ids[study.labels.test_rows[0]]
    sequence, setting = study.sequences[name], punt_gui.Settings("nn-only", rho1=1)
    corrected = punt_gui.make_policy(study, setting, corrections={name: "z.1.1"})
    assert answers({"near": sequence[1:]}, corrected)["near"].predicted == "z.1.1"
    only_svm = punt_gui.make_policy(study, punt_gui.Settings("svm-only", rho1=1), corrections={name: "z.1.1"})
    copy = answers({"copy": sequence}, only_svm)["copy"]
    assert (copy.predicted, copy.answered_by, copy.q_value) == ("z.1.1", "identical", 0)


def test_a_new_sequence_under_a_references_id_keeps_its_best_hit(study, answers):
    name = study.labels.ids[study.labels.reference_rows[0]]
    sequence, policy = study.sequences[name][1:], punt_gui.make_policy(study, punt_gui.Settings("nn-only", rho1=1))
    found = answers({name: sequence, "other": sequence}, policy)
    assert found[name].confidence == found["other"].confidence


def test_a_new_sequence_s_best_hit_has_its_aligned_range(study, answers):
    name, policy = study.labels.ids[3], punt_gui.make_policy(study, punt_gui.Settings("nn-only", rho1=1))
    found = answers({"tagged": "HHHHHHHH" + study.sequences[name]}, policy)["tagged"]
    assert (found.best_hit, found.aligned_from, found.aligned_to) == (name, 9, 8 + len(study.sequences[name]))
