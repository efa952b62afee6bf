"""Annotating a batch of proteins: embed, search, and estimate the batch's error."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from itertools import islice
from pathlib import Path

import numpy as np

from punt_gui.compute.cache import key_of
from punt_gui.compute.cache import pack as packed
from punt_gui.compute.in_threads import compute_in_threads
from punt_gui.compute.runner import Block, Runner
from punt_gui.core.arrays import Arrays, Floats
from punt_gui.core.logistic import sigmoid
from punt_gui.core.progress import Note, Progress, ignore, silent
from punt_gui.core.version import __version__
from punt_gui.formats.labels.class_names import with_names
from punt_gui.predicting.annotating.annotations import DEFAULT_TARGET, Annotations, check_target
from punt_gui.predicting.annotating.annotator import Annotator, ProteinDomains, check_language_model
from punt_gui.predicting.annotating.copies import parted
from punt_gui.predicting.annotating.domains import AnnotatedProtein, FoundDomain, Segment
from punt_gui.predicting.annotating.proteins import ProteinSource, QueryProtein, read_proteins
from punt_gui.predicting.annotating.spaces import residue_vectors
from punt_gui.scorers.domain import Domain
from punt_gui.scorers.embedding.embeddings import Embeddings
from punt_gui.study.pack import Pack
from punt_gui.study.store.pack_file import load_pack

PROTEINS_TO_A_BLOCK = 16


def annotate(
    proteins: ProteinSource,
    *,
    pack: str | Path | Pack | None = None,
    target_error: float = DEFAULT_TARGET,
    names: str | Path | None = None,
    runner: Runner | None = None,
    progress: Progress = silent,
    note: Note = ignore,
) -> Annotations:
    """Find and classify the domains of whole proteins. A run that is stopped goes on where it was.

    Parameters
    ----------
    proteins : path, list of paths, or mapping of id to sequence
        A FASTA file, or a PDB or mmCIF file, or a folder or archive of those.
    pack : path or Pack, optional
        The references; by default the bundled pack, of SCOPe 2.08.
    target_error : float, optional
        The share of the reported domains that may have a wrong class or a wrong cut.
    names : path, optional
        A file of class names, such as SCOPe's `dir.des`, for a pack that has only codes.
    runner : Runner, optional
        Chooses the cores, the cache and the device, and then reports the progress.
    progress : callable, optional
        Is given each step's name and its share done.
    note : callable, optional
        Is told of files that were skipped.

    Returns
    -------
    Annotations
    """
    check_target(target_error)
    with nullcontext(runner) if runner else Runner(progress=progress, note=note) as runner:
        queries = read_proteins(proteins, runner.progress, note)
        pack = pack if isinstance(pack, Pack) else load_pack(pack)
        tree = with_names(pack.tree, set(pack.classes), names, runner.progress) if names else pack.tree
        check_language_model(pack, runner.progress)
        runner.progress("Opening the pack", None)
        annotator = Annotator(pack)
        found = _search(queries, pack, annotator, runner)
    log_odds = np.concatenate([each.log_odds for each in found])
    is_offered = ~pack.calibration.like_junk(log_odds, None)
    estimate = pack.calibration.estimate(log_odds, is_offered, np.ones(len(log_odds), dtype=bool))
    q_values, library = iter(estimate.q_values.tolist()), annotator.library

    def candidates(domains: ProteinDomains) -> Iterator[FoundDomain]:
        for number, q_value in enumerate(islice(q_values, len(domains.references))):
            if not np.isnan(q_value):
                reference, own = domains.references[number], domains.segments[domains.segments[:, 0] == number]
                segments = tuple(Segment(start, end) for _, start, end in own.tolist())
                code, probability = library.class_codes[library.classes[reference]], sigmoid(domains.log_odds[number])
                yield FoundDomain(segments, code, tree.name(code), float(probability), q_value, library.ids[reference])

    annotated = []
    for query, domains in zip(queries, found, strict=True):
        in_order = tuple(sorted(candidates(domains), key=lambda domain: domain.start))
        annotated.append(AnnotatedProtein(query.id, len(query.sequence), in_order, query.numbers, query.left_out))
    return Annotations(tuple(annotated), target_error, tree, estimate.novel_share)


def _vectors_of(proteins: Sequence[QueryProtein], embeddings: Embeddings) -> Iterator[Floats]:
    pieces = [[Domain(each.id, piece) for piece in parted(each.sequence)] for each in proteins]
    vectors = residue_vectors(embeddings, [piece for own in pieces for piece in own])
    return (np.vstack(list(islice(vectors, len(own)))) for own in pieces)


def _search(queries: Sequence[QueryProtein], pack: Pack, annotator: Annotator, runner: Runner) -> list[ProteinDomains]:
    """Each block of proteins is kept in the cache as it is finished."""
    made_by = key_of("annotate", __version__, pack.language_model, pack.ids.tolist(), pack.classes.tolist())
    made_by = key_of(made_by, *(pack.arrays[name] for name in sorted(pack.arrays)))
    blocks = [queries[start : start + PROTEINS_TO_A_BLOCK] for start in range(0, len(queries), PROTEINS_TO_A_BLOCK)]
    keys = [key_of(made_by, [(each.sequence, each.left_out) for each in block]) for block in blocks]
    done = {key: arrays for key in keys if (arrays := runner.cache.load(key))}
    waiting = {key: block for key, block in zip(keys, blocks, strict=True) if key not in done}

    def search(block: Sequence[QueryProtein], vectors: list[Floats]) -> Arrays:
        found = enumerate(map(annotator.domains_of, block, vectors))
        return {f"{name}{at}": array for at, domains in found for name, array in domains._asdict().items()}

    def keep(block: Block, arrays: Arrays) -> None:
        runner.cache.store(block.key, packed(arrays))
        done[block.key] = arrays

    if waiting:
        embeddings = Embeddings(pack.language_model.name, runner, pack.language_model.readout)
        vectors = _vectors_of([each for block in waiting.values() for each in block], embeddings)
        work = (Block(key, 1, search, (block, list(islice(vectors, len(block))))) for key, block in waiting.items())
        compute_in_threads(runner, "Finding the domains", work, keep, len(waiting), len(done))
    return [
        ProteinDomains(*(done[key][f"{name}{at}"] for name in ProteinDomains._fields))
        for key, block in zip(keys, blocks, strict=True)
        for at in range(len(block))
    ]
