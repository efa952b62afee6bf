from dataclasses import replace

import numpy as np
import pytest

import punt_gui
from punt_gui import Settings
from tests.clusters import World
from tests.samples import read_rows, write_plain_files, write_rows


def test_the_table_names_the_class_and_its_best_hit_with_the_aligned_range(small, punt, tmp_path):
    policy = punt_gui.make_policy(small, Settings("nn-only", rho1=1))
    policy = replace(policy, tree=replace(policy.tree, names={"a.1.1": "Globin-like"}))
    punt_gui.save_policy(policy, tmp_path / "p.json")
    best, second = (next(each for each, own in policy.references.items() if own == name) for name in ("a.1.1", "b.1.2"))
    hits = [
        ("qseqid", "sseqid", "qstart", "qend", "evalue"),
        ("new", policy.ignored[7], 1, 99, 1e-9),
        ("new", second, 2, 50, 1e-2),
        ("new", best, 70, 90, 5e-2),
        ("new", best, 12, 61, 1e-5),
    ]
    queries = write_rows(tmp_path / "ids.txt", [["lonely"], ["new"]])
    inputs = "--nn", write_rows(tmp_path / "hits.tsv", hits), "--queries", queries
    assert punt("apply", tmp_path / "p.json", *inputs, "-o", tmp_path / "out.tsv")[0] == 0
    lonely, new = read_rows(tmp_path / "out.tsv")
    assert list(new)[:8] == ["id", "predicted", "answered_by", "confidence", "units", "fold_only", "reason", "q_value"]
    assert list(new.values())[8:14] == ["Globin-like", best, "a.1.1", "1e-05", "12", "61"]
    assert (new["answer"], new["level"]) == ("a.1.1", "superfamily")
    assert 0.5 < float(new["probability"]) <= 1
    assert set(list(lonely.values())[7:]) == {""}


def test_kept_hits_are_the_best_with_room_for_other_classes(small, tmp_path):
    policy = punt_gui.make_policy(small, Settings("svm-first"))
    _, nn, svm = write_plain_files(small, tmp_path, only_test=True)
    answers = punt_gui.apply_policy(policy, nn, svm, hits_kept=12)
    for row in (0, 9, 40):
        own = small.labels.row_of[answers.ids[row]]
        found = small.nn.hits(own, own + 1, small.target_classes["nn"])
        ranked, expected = found.column[np.argsort(-found.value)], []
        for target in ranked:
            if sum(small.truth[each] == small.truth[target] for each in expected) < 5:
                expected.append(target)
        kept = answers.hits.targets[row]
        assert answers.hits.references[kept[kept >= 0]].tolist() == small.labels.ids[expected[:12]].tolist()
        assert answers.row(row).best_hit == small.labels.ids[ranked[0]]


@pytest.mark.parametrize("novel_share", [0.1, 0.6])
def test_probabilities_come_true_on_new_domains_and_add_up_to_the_estimated_error(novel_share):
    world = World()
    ids, points, classes = world.batch(3000, novel_share)
    answers = punt_gui.apply_policy(world.policy(), world.hits(ids, points))
    probabilities, right = answers.probabilities, answers.names[answers.proposed] == classes
    assert 1 - probabilities[answers.stage >= 0].mean() == pytest.approx(answers.estimated_error, abs=1e-4)
    for low, high in ((0.5, 0.8), (0.8, 0.95), (0.95, 1)):
        some = (probabilities > low) & (probabilities <= high)
        assert right[some].mean() == pytest.approx(probabilities[some].mean(), abs=(1 - low) / 4)
