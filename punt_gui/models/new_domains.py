"""Scores for new sequences or structures, as a built study scored its own test rows."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from punt_gui.compute.runner import Runner
from punt_gui.core.arrays import strings
from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Note, Progress, ignore, silent
from punt_gui.models.classifiers import Machines, Neighbours, prepared
from punt_gui.models.fusion.fused_study import Fused
from punt_gui.models.recipe import with_profile_db
from punt_gui.models.stored import from_model
from punt_gui.scorers.base import Domains, Scorer
from punt_gui.scorers.embedding.cosine import Esm, check_weights
from punt_gui.scorers.inputs import check_parts, read_domains
from punt_gui.study.labels import Labels
from punt_gui.study.scores import QueryBatch, Scores
from punt_gui.study.study import Study

BATCH = 8192


class StudyScorer:
    """A built study's scorers, ready for new domains. `database` has a domain for each of its rows.

    `labels` may make more of the rows references than the study has. What was fitted stays as it is.
    """

    def __init__(
        self,
        study: Study,
        slots: Iterable[str],
        runner: Runner,
        profile_db: str | Path | None = None,
        note: Note = ignore,
        labels: Labels | None = None,
    ) -> None:
        self._study, self._runner, self.labels = study, runner, labels or study.labels
        self._recipe, classifiers, self.database = from_model(study)
        self.slots = list(slots)
        self._fused = Fused.of(study) if "fused" in self.slots else None
        wanted = {slot: classifiers[slot] for slot in (self._fused.slots if self._fused else self.slots)}
        scorers = {slot: classifier.scorer for slot, classifier in wanted.items()}
        if any(map(_stamp, scorers.values())):
            place = profile_db or self._recipe.profile_db
            scorers = with_profile_db(scorers, place, runner)
            if any(_stamp(scorers[slot]) != _stamp(wanted[slot].scorer) for slot in wanted):
                raise PuntError(
                    f"{place}: this is not the profile database that the study was built with, or it has changed"
                )
        for slot, scorer in scorers.items():
            now, built = scorer.make_ready(runner.progress), study.scorers[slot].source
            check_weights(scorer, built)
            if slot == "nn" and built.version != now.version:
                note(
                    f"the study was built with {built.program} {built.version}; "
                    f"scores from {now.version} may differ a little"
                )
        self._stored = {slot: replace(wanted[slot], scorer=scorer) for slot, scorer in scorers.items()}

    def read(self, sequences: str | Path | None, structures: str | Path | None, note: Note = ignore) -> Domains:
        queries = read_domains(sequences, structures, self._runner.progress, note)
        check_parts(queries, (each.scorer for each in self._stored.values()), structures or sequences)
        if self._fused and self._fused.needs_sequences:
            check_parts(queries, [Esm(self._recipe.esm_model)], structures or sequences)
        return queries

    def score(self, queries: Domains, slots: Iterable[str] | None = None) -> dict[str, Scores]:
        """Of these scorers, and of those that a fused one among them draws on."""
        slots = list(slots or self.slots)
        scores: dict[str, Scores] = {}
        for slot, classifier in self._classifiers.items():
            if slot in slots or "fused" in slots:
                ready = self._prepared(classifier.scorer, queries)
                scores[slot] = classifier.score(ready, self.database, self.labels, self._runner)
        if self._fused and "fused" in slots:
            scores["fused"] = self._fused.score(scores, queries, self.database, self._runner, self.labels)
        return scores

    def batches(
        self, queries: Domains, see: Callable[[str, QueryBatch], None] = lambda scorer, batch: None
    ) -> dict[str, Iterator[QueryBatch]]:
        """Each slot yields the same queries, in their order and in the same batches. `see` is shown every scorer's."""

        def batches_of(slot: str) -> Iterator[QueryBatch]:
            for start in range(0, len(queries), BATCH):
                some = queries[start : start + BATCH]
                ids, scores = strings(query.id for query in some), self.score(some, [slot])
                for name, each in scores.items():
                    see(name, QueryBatch(ids, each))
                yield QueryBatch(ids, scores[slot])

        return {slot: batches_of(slot) for slot in self.slots}

    def _prepared(self, scorer: Scorer, domains: Domains) -> Domains:
        return prepared(scorer, domains, self.database, self._study.labels, self._runner)

    @cached_property
    def _classifiers(self) -> dict[str, Neighbours | Machines]:
        """With the nearest neighbour's targets for all of the references."""
        neighbours, rows = self._stored.get("nn"), self.labels.reference_rows.tolist()
        if neighbours is None or len(neighbours.targets) == len(rows):
            return self._stored
        targets = dict(zip(self._study.labels.reference_rows.tolist(), neighbours.targets, strict=True))
        added = [row for row in rows if row not in targets]
        targets |= zip(added, self._prepared(neighbours.scorer, [self.database[row] for row in added]), strict=True)
        return self._stored | {"nn": replace(neighbours, targets=[targets[row] for row in rows])}


def score_new(
    study: Study,
    sequences: str | Path | None = None,
    structures: str | Path | None = None,
    *,
    slots: Iterable[str] | None = None,
    profile_db: str | Path | None = None,
    runner: Runner | None = None,
    progress: Progress = silent,
    note: Note = ignore,
) -> dict[str, Iterator[QueryBatch]]:
    """Each slot yields the same queries, in the input's order and in the same batches.

    `profile_db` says where the study's profile database now is, if it has moved. A `runner` has its own progress.
    """
    runner = runner or Runner(progress=progress)
    scorer = StudyScorer(study, study.scorers if slots is None else slots, runner, profile_db, note)
    return scorer.batches(scorer.read(sequences, structures, note))


def _stamp(scorer: Scorer) -> str:
    return getattr(scorer, "profile_db_stamp", "")
