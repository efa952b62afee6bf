"""The steps that make a pack: hold some references out, fit the encoder on the rest, and try it on those."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from punt_gui.compute.in_threads import each_in_threads
from punt_gui.compute.runner import Runner
from punt_gui.core.arrays import Bools, Floats, Ints, lookup
from punt_gui.core.errors import PuntError
from punt_gui.models.fusion.profiles import Profiles
from punt_gui.models.junk import junk_sequences
from punt_gui.models.junk_probe import fit_probe
from punt_gui.predicting.annotating.codebook import Codebook
from punt_gui.predicting.annotating.cuts import Cuts
from punt_gui.predicting.annotating.joined_chains import JoinedChain, join_chains
from punt_gui.predicting.annotating.library import Encoder, Library, StoredVectors
from punt_gui.predicting.annotating.siblings import sibling_groups
from punt_gui.predicting.annotating.spaces import PooledSpace, fit_residue_space, residue_vectors
from punt_gui.predicting.annotating.trials import Trial, calibrate, fit_judge, trials_of
from punt_gui.scorers.base import Domains
from punt_gui.scorers.domain import Domain
from punt_gui.scorers.embedding.checkpoint import find_checkpoint
from punt_gui.scorers.embedding.embeddings import Embeddings
from punt_gui.study.labels import Labels
from punt_gui.study.model import LanguageModel
from punt_gui.study.pack import Pack
from punt_gui.tuning.calibrating import good_turing_share

CODE_BYTES = 43  # Six dimensions to a byte, which keeps a pack of SCOPe under 40 MB.
FEWEST_REFERENCES, FEWEST_CLASSES = 80, 3
MOST_HELD_OUT, HELD_OUT_SHARE = 3000, 0.25
FEWEST_HELD_OUT = 300  # Or half of a small set.
SAMPLED_DOMAINS = 600  # Their vectors fix the basis and the codebook.
REFERENCES_TO_A_DRAW = 6000  # Of some hundred junk sequences.
PROBED_JUNK_SHARE = 0.3  # The rest of the junk is tried.
DOMAINS_AT_ONCE = 32
SEED = 0


def fit_pack(domains: Domains, labels: Labels, title: str, model: str, code_bytes: int, runner: Runner) -> Pack:
    """`labels` has a row for each domain. All are references, whatever their split."""
    if len(labels) < FEWEST_REFERENCES or len(set(labels.classes)) < FEWEST_CLASSES:
        raise PuntError(
            f"a pack needs {FEWEST_REFERENCES} domains in {FEWEST_CLASSES} classes to estimate its errors, "
            f"and there are {len(labels)} in {len(set(labels.classes))}. A few can be added to an existing pack."
        )
    model = str(Path(model).absolute()) if Path(model).is_dir() else model
    checkpoint, embeddings = find_checkpoint(model, runner.progress), Embeddings(model, runner)
    classes = lookup(labels.classes, sorted(set(labels.classes)))
    held_out = hold_out(labels)
    is_fitted = ~np.isin(np.arange(len(labels)), np.concatenate(held_out))
    means = mean_vectors(domains, embeddings)
    encoder = fit_encoder(domains, means, classes, labels.family_codes, is_fitted, code_bytes, embeddings)
    stored = store_vectors(domains, labels, is_fitted, encoder, embeddings)

    junk = [each for draw in range(1 + len(domains) // REFERENCES_TO_A_DRAW) for each in junk_sequences(domains, draw)]
    n_probed = int(PROBED_JUNK_SHARE * len(junk))
    probe = fit_probe(model, means, is_fitted, mean_vectors(junk[:n_probed], embeddings), SEED)
    weights = np.append(probe.weights, probe.bias)
    chains = join_chains(held_out, [domain.sequence for domain in domains], classes, SEED)
    trials = try_chains(Library.of(encoder, labels, stored), labels, weights, junk[n_probed:], chains, embeddings)
    judge, log_odds = fit_judge(trials, weights, runner)
    return Pack(
        title,
        labels.ids,
        labels.classes,
        labels.families,
        labels.tree.of_only(labels.classes),
        LanguageModel(checkpoint.pinned, checkpoint.version, embeddings.readout),
        encoder.arrays() | stored._asdict() | judge.arrays(),
        calibrate(trials, log_odds, good_turing_share(labels)),
    )


def hold_out(labels: Labels) -> list[list[int]]:
    """Groups of rows that nothing is fitted on but the rankers, so that they score as new domains will."""
    count = np.clip(HELD_OUT_SHARE * len(labels), min(FEWEST_HELD_OUT, len(labels) / 2), MOST_HELD_OUT)
    groups = sibling_groups(labels.ids)
    groups = [groups[at] for at in np.random.default_rng(SEED).permutation(len(groups))]
    return groups[: np.searchsorted(np.cumsum(list(map(len, groups))), count)]


def mean_vectors(domains: Domains, embeddings: Embeddings) -> Floats:
    return np.array([vectors.mean(axis=0) for vectors in residue_vectors(embeddings, domains, quietly=False)])


def fit_encoder(
    domains: Domains,
    means: Floats,
    classes: Ints,
    families: Ints,
    is_fitted: Bools,
    code_bytes: int,
    embeddings: Embeddings,
) -> Encoder:
    embeddings.runner.progress("Fitting the projections", None)
    rows = np.random.default_rng(SEED).permutation(np.flatnonzero(is_fitted))
    sample = np.vstack(list(residue_vectors(embeddings, [domains[row] for row in rows[:SAMPLED_DOMAINS]])))
    pooled, residues = PooledSpace.fit(means[rows], classes[rows], families[rows]), fit_residue_space(sample)
    return Encoder(pooled, residues, Codebook.fit(residues(sample), code_bytes))


def store_vectors(
    domains: Domains, labels: Labels, lends: Bools, encoder: Encoder, embeddings: Embeddings
) -> StoredVectors:
    """Only the domains that `lend` have a part in the others' profiles."""
    runner, vectors = embeddings.runner, residue_vectors(embeddings, domains)
    parts = np.array_split(np.arange(len(domains)), -(-len(domains) // DOMAINS_AT_ONCE))
    batches = (list(islice(vectors, len(rows))) for rows in parts)
    found = each_in_threads(runner, "Projecting the references", encoder.encoded, batches, len(parts))
    points, residues = np.vstack([points for points, _ in found]), [each for _, some in found for each in some]
    classes = lookup(labels.classes, sorted(set(labels.classes)))
    profiles = Profiles.fit(residues, points, classes, labels.family_codes, lends, runner)

    def codes_of(rows: Ints) -> np.ndarray:
        return encoder.codebook.codes_of(np.vstack([profiles.of(row) for row in rows.tolist()]))

    codes = each_in_threads(runner, "Compressing the references", codes_of, parts, len(parts))
    return StoredVectors(points, np.vstack(codes), np.array(list(map(len, residues))))


def try_chains(
    library: Library,
    labels: Labels,
    probe: Floats,
    junk: Domains,
    chains: Sequence[JoinedChain],
    embeddings: Embeddings,
) -> list[Trial]:
    places, nothing = lookup(labels.ids, library.ids), np.empty(0, int)
    tried = [JoinedChain(each.sequence, nothing, Cuts.plain(nothing, nothing)) for each in junk]
    tried += [chain._replace(rows=places[chain.rows]) for chain in chains]
    vectors = residue_vectors(embeddings, [Domain("", chain.sequence) for chain in tried])

    def search(numbered: tuple[int, Floats]) -> list[Trial]:
        number, own_vectors = numbered
        return trials_of(library, probe, number, tried[number], own_vectors)

    found = each_in_threads(
        embeddings.runner, "Trying chains with known domains", search, enumerate(vectors), len(tried)
    )
    return [trial for some in found for trial in some]
