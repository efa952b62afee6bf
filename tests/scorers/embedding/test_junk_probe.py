import numpy as np

import punt_gui
from punt_gui.models.junk_probe import fit_probe
from punt_gui.models.new_domains import StudyScorer
from tests.scorers.proteins import proteins, write_fasta


def test_the_junk_is_judged_by_fits_that_left_it_out():
    random = np.random.default_rng(0)
    rows, alike = random.normal(size=(600, 200)), random.normal(size=(50, 200))
    is_reference, new = np.arange(600) < 500, random.normal(size=(500, 200))
    probe = fit_probe("model", rows, is_reference, alike, seed=0)
    fitted, unseen = (vectors @ probe.weights + probe.bias for vectors in (alike, new))
    assert abs(probe.junk.mean() - unseen.mean()) < abs(fitted.mean() - unseen.mean()) / 3
    probe = fit_probe("model", rows, is_reference, alike + 0.7, seed=0)
    assert probe.junk.max() < probe.rows[~is_reference].min()


def test_a_saved_study_gives_new_sequences_the_likeness_of_its_own(model, tmp_path):
    runner, domains = punt_gui.Runner(cache=tmp_path / "cache"), proteins(large=6)
    fasta = write_fasta(tmp_path / "in.fa", domains)
    punt_gui.save_study(
        punt_gui.build_study(fasta, nn="esm", svm="sw", esm_model=model, runner=runner), tmp_path / "s.punt"
    )
    study = punt_gui.load_study(tmp_path / "s.punt")
    scorer = StudyScorer(study, ["nn"], runner)
    assert np.allclose(scorer.likeness(scorer.database), study.model.junk_probes[0].rows, atol=1e-3)
    assert StudyScorer(study, ["svm"], runner).likeness(scorer.database) is None
