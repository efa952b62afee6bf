"""Making a pack from labelled domains, and adding to one."""

from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from punt_gui.compute.runner import Runner
from punt_gui.core.arguments import argument
from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Note, Progress, ignore, silent
from punt_gui.formats.labels.class_names import with_names
from punt_gui.formats.labels.reader import LabelsLike
from punt_gui.formats.options import GUESS_LABELS, LabelOptions
from punt_gui.formats.tables.cells import examples
from punt_gui.models.labelling import domains_by_row, find_labels, names_a_study
from punt_gui.predicting.annotating.annotator import Annotator, check_language_model, stored_vectors
from punt_gui.predicting.annotating.library import StoredVectors
from punt_gui.predicting.annotating.pack_steps import CODE_BYTES, fit_pack, store_vectors
from punt_gui.scorers.domain import Domain, standard_letters
from punt_gui.scorers.embedding.checkpoint import MEDIUM
from punt_gui.scorers.embedding.embeddings import Embeddings
from punt_gui.scorers.inputs import read_domains
from punt_gui.study.labels import Labels
from punt_gui.study.pack import Pack
from punt_gui.study.store.bundled import load_study
from punt_gui.study.store.pack_file import load_pack
from punt_gui.study.study import Study

PACK_MODEL = MEDIUM


class LabelledReferences(NamedTuple):
    domains: list[Domain]
    labels: Labels  # With a row for each domain.
    title: str
    language_model: str | None = None  # A study's.


def make_pack(
    references: Study | str | Path,
    labels: LabelsLike | None = None,
    *,
    esm_model: str | None = None,
    title: str = "",
    code_bytes: int = CODE_BYTES,
    corrections: Mapping[str, str] | None = None,
    label_options: LabelOptions = GUESS_LABELS,
    runner: Runner | None = None,
    progress: Progress = silent,
    note: Note = ignore,
) -> Pack:
    """Turn labelled domains into a ready reference for `annotate`.

    Parameters
    ----------
    references : Study or path
        A study with sequences, all of whose rows become references; or a FASTA file of domains.
    labels : path, data frame or Labels, optional
        For a FASTA file whose headers have no SCOP codes.
    esm_model : str, optional
        By default the study's own, or else ESM-2 150M.
    title : str, optional
    code_bytes : int, optional
        What is stored for every four residues, from 1 to 256. More is larger, and a little more accurate.
    corrections : mapping of id to class, optional
    label_options : LabelOptions, optional
        How to read the labels, and a file of class names.
    runner : Runner, optional
        Chooses the cores, the cache and the device, and then reports the progress.
    progress : callable, optional
        Is given each step's name and its share done.
    note : callable, optional
        Is told of domains that were left out.

    Returns
    -------
    Pack
        `save_pack` writes it.
    """
    if not 1 <= code_bytes <= 256:
        raise PuntError(f"{argument('code_bytes')} must be from 1 to 256, and not {code_bytes}")
    with nullcontext(runner) if runner else Runner(progress=progress, note=note) as runner:
        given = _read(references, labels, label_options, runner.progress, note)
        model = esm_model or given.language_model or PACK_MODEL
        corrected = given.labels.corrected(corrections or {})
        return fit_pack(given.domains, corrected, title or given.title, model, code_bytes, runner)


def add_to_pack(
    pack: Pack | str | Path | None,
    references: Study | str | Path,
    labels: LabelsLike | None = None,
    *,
    title: str = "",
    corrections: Mapping[str, str] | None = None,
    label_options: LabelOptions = GUESS_LABELS,
    runner: Runner | None = None,
    progress: Progress = silent,
    note: Note = ignore,
) -> Pack:
    """Add labelled domains, of old classes or new ones. Only they are embedded, and nothing is fitted again.

    Parameters
    ----------
    pack : Pack, path or None
        None is the bundled one.
    references, labels, title, corrections, label_options, runner, progress, note
        As for `make_pack`. A domain whose id and class the pack has already is passed over.

    Returns
    -------
    Pack
        A new one.
    """
    pack = pack if isinstance(pack, Pack) else load_pack(pack)
    with nullcontext(runner) if runner else Runner(progress=progress, note=note) as runner:
        given = _read(references, labels, label_options, runner.progress, note)
        added = given.labels.corrected(corrections or {})
        rows = _new_rows(pack, added, note)
        check_language_model(pack, runner.progress)
        embeddings = Embeddings(pack.language_model.name, runner, pack.language_model.readout)
        new = Labels(added.ids[rows], added.classes[rows], added.families[rows], added.splits[rows], added.tree)
        domains, encoder = [given.domains[row] for row in rows], Annotator(pack).library.encoder
        vectors = store_vectors(domains, new, np.full(len(rows), True), encoder, embeddings)
    if len(rows) > len(pack.ids) / 2:
        note("the pack has grown by over half, and its error estimates were fitted before that; consider packing anew")
    tree = replace(
        pack.tree, parents={**added.tree.parents, **pack.tree.parents}, names={**pack.tree.names, **added.tree.names}
    )
    return replace(
        pack,
        title=title or pack.title,
        ids=np.append(pack.ids, new.ids),
        classes=np.append(pack.classes, new.classes),
        families=np.append(pack.families, new.families),
        tree=tree,
        arrays=pack.arrays | StoredVectors.joined([stored_vectors(pack), vectors])._asdict(),
    )


def _new_rows(pack: Pack, added: Labels, note: Note) -> list[int]:
    held = dict(zip(pack.ids, pack.classes, strict=True))
    if moved := [name for name, code in zip(added.ids, added.classes, strict=True) if held.get(name, code) != code]:
        raise PuntError(f"the pack has these ids in other classes: {examples(moved)}. Rename them, or pack anew.")
    rows = [row for row, name in enumerate(added.ids) if name not in held]
    if not rows:
        raise PuntError("the pack has all of these domains already")
    if len(rows) < len(added):
        note(f"{len(added) - len(rows):,} of the {len(added):,} domains are in the pack already")
    return rows


def _read(
    references: Study | str | Path, labels: LabelsLike | None, options: LabelOptions, progress: Progress, note: Note
) -> LabelledReferences:
    if isinstance(references, Study) or names_a_study(references):
        if labels is not None:
            raise PuntError(f"a study has its own labels, so {argument('labels')} is only for a FASTA file")
        return _of_study(references if isinstance(references, Study) else load_study(references), options, progress)
    path = Path(references)
    domains = read_domains(path, None, progress, note)
    found = find_labels(labels, domains, path, options, progress)
    for remark in found.notes:
        note(remark)
    owners = domains_by_row(domains, found, path, note)
    rows = sorted(owners, key=found.ids.__getitem__)
    kept = Labels(found.ids[rows], found.classes[rows], found.families[rows], np.zeros(len(rows), np.int8), found.tree)
    return LabelledReferences([owners[row] for row in rows], kept, path.name)


def _of_study(study: Study, options: LabelOptions, progress: Progress) -> LabelledReferences:
    labels = study.labels
    if lacking := [name for name in labels.ids if not study.sequences.get(name)]:
        raise PuntError(
            f"a pack is made from sequences, and the study has none for {examples(lacking)}. "
            f"Give a FASTA file in its place, and the study as {argument('labels')}."
        )
    if options.names:
        labels = replace(labels, tree=with_names(labels.tree, set(labels.classes), options.names, progress))
    model = next(filter(None, map(study.model.language_model_of, study.scorers)), None) if study.model else None
    domains = [Domain(name, standard_letters(study.sequences[name])) for name in labels.ids]
    return LabelledReferences(domains, labels, study.title or "a study", model)
