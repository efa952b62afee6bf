"""Sequences that are no domains, which a build scores so that a policy can learn what such scores look like."""

from dataclasses import replace

import numpy as np

from punt_gui.compute.runner import Runner
from punt_gui.core.arrays import lookup
from punt_gui.core.sparse import Matrix, Sparse, cells_of
from punt_gui.models.junk_probe import fit_probe
from punt_gui.models.new_domains import StudyScorer
from punt_gui.scorers.base import Domains
from punt_gui.scorers.domain import AMINO_ACIDS, Domain
from punt_gui.scorers.embedding.embeddings import Embeddings
from punt_gui.study.study import Study

FEWEST, MOST = 250, 500  # In between, there is one for every ten references.
LONGEST = 500
BIASED_SHARE = 0.2  # These have a composition of their own, as linkers and disordered stretches have.


def junk_sequences(references: Domains, seed: int) -> list[Domain]:
    """Shuffled references, and random sequences of a biased composition."""
    random, junk = np.random.default_rng(seed), []
    for number in range(np.clip(len(references) // 10, FEWEST, MOST)):
        model = references[int(random.integers(len(references)))]
        order = random.permutation(len(model))[:LONGEST]
        sequence, states = (
            "".join(text[at] for at in order) if text else "" for text in (model.sequence, model.states)
        )
        if sequence and random.random() < BIASED_SHARE:
            composition = random.dirichlet(np.full(len(AMINO_ACIDS), 1.0))
            sequence = "".join(random.choice(list(AMINO_ACIDS), len(order), p=composition))
        junk.append(Domain(f"junk{number}", sequence, states))
    return junk


def with_junk(study: Study, runner: Runner, seed: int) -> Study:
    """The built study with each scorer's scores for junk, unless it is one of coordinates."""
    if study.coordinates:
        return study
    scorer = StudyScorer(study, study.scorers, runner)
    junk = junk_sequences([scorer.database[row] for row in study.labels.reference_rows], seed)
    scored = {name: each.matrix for name, each in scorer.score(junk, study.unfused).items()}
    scored |= _fused_against_every_row(study, junk, runner)
    assert study.model
    probes = []
    for language_model in dict.fromkeys(filter(None, map(study.model.language_model_of, study.scorers))):
        embeddings = Embeddings(language_model, runner)
        rows, fakes = embeddings.pooled(scorer.database), embeddings.pooled(junk)
        probes.append(fit_probe(language_model, rows, study.labels.is_reference, fakes, seed))
    study = replace(study, model=replace(study.model, junk_probes=tuple(probes)))
    return study.with_scorers({name: replace(study.scorers[name], junk=each) for name, each in scored.items()})


def _fused_against_every_row(study: Study, junk: Domains, runner: Runner) -> dict[str, Matrix]:
    """New sequences meet the test rows as references too, and a fused model is the surer of junk for that."""
    if not (names := [name for name in study.scorers if name not in study.unfused]):
        return {}
    scored, matrices = StudyScorer(study, names, runner, labels=study.labels.all_as_references()).score(junk), {}
    for name in names:
        cells = cells_of(scored[name].matrix, 0, len(junk))
        cells = cells._replace(column=lookup(scored[name].targets, study.scorers[name].targets)[cells.column])
        matrices[name] = Sparse.from_cells(cells.take(cells.column >= 0), len(junk), True)
    return dict(matrices)
