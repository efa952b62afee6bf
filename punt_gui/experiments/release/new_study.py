"""The new-release test: a study whose references are an old study's, and whose test rows come from a later release."""

from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from punt_gui.compute.runner import Runner
from punt_gui.core.arrays import Ints, Strings, lookup, strings
from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Note, Progress, ignore, silent
from punt_gui.core.sparse import Cells, Matrix, Sparse, cells_of
from punt_gui.experiments.release.identity import likeness
from punt_gui.experiments.release.mapping import NOVEL, SHARED, UNSAMPLED, Mapped, map_release
from punt_gui.experiments.release.other_tools import read_predictions
from punt_gui.experiments.release.results import RELEASE, full_coverage_settings
from punt_gui.formats.ids import join_ids
from punt_gui.formats.labels.reader import LabelSet
from punt_gui.formats.options import GUESS_LABELS, LabelOptions
from punt_gui.formats.tables.cells import examples
from punt_gui.models.labelling import find_labels
from punt_gui.models.new_domains import score_new
from punt_gui.models.stored import from_model
from punt_gui.scorers.base import Domains
from punt_gui.scorers.inputs import check_parts, read_domains
from punt_gui.study.groups import find_groups
from punt_gui.study.labels import TEST, Labels, nearly_all_alone
from punt_gui.study.scores import QueryBatch, Scores, Source
from punt_gui.study.study import Study


def release_study(
    old: Study,
    sequences: str | Path | None = None,
    labels: Any = None,
    *,
    structures: str | Path | None = None,
    others: Iterable[str | Path] = (),
    identity: float = 40,
    sample: int | None = None,
    seed: int = 0,
    keep_automatic: bool = False,
    label_options: LabelOptions = GUESS_LABELS,
    profile_db: str | Path | None = None,
    runner: Runner | None = None,
    progress: Progress = silent,
    note: Note = ignore,
) -> Study:
    """Make the new-release test, as `punt release` does.

    It has the old study's references, and test rows from a later release.
    The new domains' classes are mapped to the old study's. Those of a new class are tested too.

    Parameters
    ----------
    old : Study
        One that `build_study` made, with its model.
    sequences : path, optional
        The later release, in FASTA.
    labels : path, data frame, dict of columns or Labels, optional
        By default, the SCOP codes in the FASTA headers.
    structures : path, optional
    others : iterable of path
        Tables of other tools' predictions, in the old study's classes.
    identity : float
        Test the domains that have under this percent identity to every old one. At 100, all but those in both.
    sample : int, optional
        Test only so many, drawn with `seed`.
    seed : int
    keep_automatic : bool
        Keep SCOPe's .0 families.
    label_options : LabelOptions
    profile_db : path, optional
        Where the old study's profile database now is, if it has moved.
    runner : Runner, optional
        The CPU cores and the cache to use. It has its own `progress`.
    progress : callable, optional
        Is given each step's name and its share done.
    note : callable, optional
        Is given each remark for the user.

    Returns
    -------
    Study
        `release_results` and `experiment(study, "release")` give its results.
    """
    if not 1 <= identity <= 100:
        raise PuntError(f"the identity is a percentage from 1 to 100, not {identity:g}")
    if seed < 0 or (sample is not None and sample < 1):
        raise PuntError("the seed must be at least 0, and the sample at least 1")
    (_, classifiers, known), path = from_model(old), Path(structures or sequences or "")
    with nullcontext(runner) if runner else Runner(progress=progress) as runner:
        domains: Domains = read_domains(sequences, structures, runner.progress, note)
        check_parts(domains, (each.scorer for each in classifiers.values()), path)
        if not all(domain.sequence for domain in (*known, *domains)):
            raise PuntError(f"{path}: identity is measured on amino acids, so both releases must have them")
        found = find_labels(labels, domains, path, label_options, runner.progress)
        domains, new = _labelled(domains, found, path, note)
        answers = {str(table): _answers(table, new.ids, old, runner.progress, note) for table in others}
        settings = full_coverage_settings(old, runner.progress)
        mapped = map_release(old.labels, new, likeness(domains, known, runner), identity / 100, keep_automatic)
        if set(mapped.fates[mapped.tested]) == {NOVEL} and SHARED not in mapped.fates:
            raise PuntError(
                f"{found.name}: none of its classes ({examples(sorted(set(new.classes)))}) is the study's "
                f"({examples(old.classes)}), and no domain is in both. Give labels of the study's database and level"
            )
        if sample:
            mapped.fates[np.random.default_rng(seed).permutation(mapped.tested)[sample:]] = UNSAMPLED
        if not len(rows := mapped.tested):
            fates = "; ".join(f"{count:,} {fate}" for fate, count, _ in mapped.counts())
            raise PuntError(f"{path}: none of its domains can be tested ({fates})")
        tested = [domains[row] for row in rows]
        with TemporaryDirectory(prefix="punt-") as folder:
            if structures is None:
                sequences = Path(folder, "new.fa")
                sequences.write_text("".join(f">{each.id}\n{each.sequence}\n" for each in tested), "utf-8")
            scored = score_new(old, sequences, structures, profile_db=profile_db, runner=runner, note=note)
            batches = {scorer: list(each) for scorer, each in scored.items()}
        joined = _joined_labels(old.labels, _test_labels(mapped, tested, runner.progress))
    kept = old.labels.reference_rows
    scores = {scorer: _stacked(old.scorers[scorer], kept, each, tested, joined.ids) for scorer, each in batches.items()}
    short = [Path(table).stem for table in answers]
    facts = {
        "settings": [each.to_json() for each in settings],
        "counts": mapped.counts(),
        "unmapped": mapped.unmapped(),
        "others": {
            name if short.count(name) == 1 else table: each[rows].tolist()
            for name, (table, each) in zip(short, answers.items(), strict=True)
        },
    }
    which = f"under {identity:g}% identity" if identity < 100 else "that the old release lacks"
    how = f"{len(rows):,} domains of {path.name} {which}, with classes mapped to the old release"
    if UNSAMPLED in mapped.fates:
        how += f"; a sample with seed {seed}"
    everyone = dict(zip(joined.ids, [*(known[row] for row in kept.tolist()), *tested], strict=True))
    descriptions = {name: each.description or old.descriptions.get(name, "") for name, each in everyone.items()}
    return Study(
        joined,
        scores,
        title=f"{path.name} against {old.title or 'an earlier release'}",
        sources={**old.sources, "test rows": Source(options=how)},
        sequences={name: each.sequence for name, each in everyone.items()},
        descriptions={name: text for name, text in descriptions.items() if text},
        coordinates={name: each.trace for name, each in everyone.items() if each.trace is not None},
        extras={RELEASE: facts},
    )


def _labelled(domains: Domains, found: LabelSet, path: Path, note: Note) -> tuple[Domains, LabelSet]:
    """The domains that have a label, in order of id, and a label for each."""
    rows = join_ids((domain.id for domain in domains), found.ids)
    owners = {row: domain for row, domain in zip(rows.tolist(), domains, strict=True) if row >= 0}
    if not owners:
        raise PuntError(f"{path}: none of its ids ({examples(each.id for each in domains)}) is in {found.name}")
    if len(owners) < len(domains):
        left = (domain.id for row, domain in zip(rows, domains, strict=True) if owners.get(row) is not domain)
        note(f"{len(domains) - len(owners):,} domains have no label of their own and are left out: {examples(left)}")
    order = sorted(owners, key=found.ids.__getitem__)
    return [owners[row] for row in order], replace(found.take(np.array(order)), splits=None)


def _answers(table: str | Path, ids: Strings, old: Study, progress: Progress, note: Note) -> Strings:
    """Another tool's class for each new domain, or ""."""
    found = read_predictions(table, progress=progress)
    rows = join_ids(ids, found.ids)
    if (rows < 0).all():
        raise PuntError(f"{table}: none of its ids ({examples(found.ids)}) is a new domain's ({examples(ids)})")
    depth, own = len(old.tree.level_names), set(old.classes)
    # A tool that answers with a family has answered with its superfamily too.
    given = [name if name in own else old.tree.lineage(name)[:depth][-1] for name in found.classes]
    places = join_ids(given, old.classes)
    if (places < 0).all():
        raise PuntError(f"{table}: none of its classes ({examples(given)}) is the study's ({examples(old.classes)})")
    if unknown := sorted({name for name, place in zip(given, places, strict=True) if place < 0}):
        note(f"{table}: {len(unknown):,} of its classes are not the study's, and count as wrong: {examples(unknown)}")
    return np.where(rows >= 0, np.where(places >= 0, old.classes[places], strings(given))[rows], "")


def _test_labels(mapped: Mapped, tested: Domains, progress: Progress) -> Labels:
    """Where the new release has no families, groups of relatives stand in, so that the intervals are not too narrow."""
    new, rows = mapped.new, mapped.tested
    labels = Labels(
        new.ids[rows], mapped.classes[rows], new.families[rows], np.full(len(rows), TEST, dtype=np.int8), new.tree
    )
    sequences = {name: domain.sequence for name, domain in zip(labels.ids, tested, strict=True)}
    if nearly_all_alone(new.families) and (groups := find_groups(labels, sequences, None, progress)):
        return replace(labels, families=groups.names)
    return labels


def _joined_labels(old: Labels, new: Labels) -> Labels:
    """Family names are such that the references set exactly the thresholds that they set in the old study: whether
    hits within a family count for them depends on whether any test row shares a family with one."""
    kept = old.is_reference
    families = old.families[kept] if old.families_held_out else strings([""] * int(kept.sum()))
    classes = np.concatenate([old.classes[kept], new.classes])
    # The old release's word holds for its own classes; the new one places and names the new classes.
    tree = replace(
        old.tree, parents={**new.tree.parents, **old.tree.parents}, names={**new.tree.names, **old.tree.names}
    )
    return Labels(
        np.concatenate([old.ids[kept], new.ids]),
        classes,
        np.concatenate([families, strings(name and f"{name} (new)" for name in new.families)]),
        np.concatenate([old.splits[kept], new.splits]),
        tree.of_only(classes),
    )


def _stacked(old: Scores, kept: Ints, batches: Sequence[QueryBatch], tested: Domains, ids: Strings) -> Scores:
    """The `kept` rows of the old scores, and under them those of the tested domains."""
    names = [domain.id for domain in tested]
    places = np.full(len(old.matrix), -1)
    places[kept] = np.arange(len(kept))
    parts = [(old, places)]
    for batch in batches:
        found = lookup(batch.ids, names)
        parts.append((batch.scores, np.where(found < 0, -1, len(kept) + found)))
    targets, pieces = ids if old.pairwise else old.targets, []
    for scores, rows in parts:
        cells = cells_of(scores.matrix, 0, len(rows))
        cells = Cells(rows[cells.row], lookup(scores.targets, targets)[cells.column], cells.value)
        pieces.append(cells.take((cells.row >= 0) & (cells.column >= 0)))
    cells = Cells(*map(np.concatenate, zip(*pieces, strict=True)))
    matrix: Matrix
    if isinstance(old.matrix, Sparse):
        values = cells.value.astype(old.matrix.values.dtype)
        matrix = Sparse.from_cells(cells._replace(value=values), len(ids), old.higher_is_better)
    else:
        matrix = np.full((len(ids), len(targets)), np.nan, dtype=old.matrix.dtype)
        matrix[cells.row, cells.column] = cells.value
    return replace(old.with_matrix(matrix), targets=targets)
