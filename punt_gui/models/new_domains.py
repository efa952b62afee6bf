"""Scores for new sequences or structures, as a built study scored its own test rows."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from punt_gui.compute.runner import Runner
from punt_gui.core.arrays import Floats, strings
from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Note, Progress, ignore, silent
from punt_gui.models.classifiers import Machines, Neighbours, prepared
from punt_gui.models.fusion.fused_study import Fused
from punt_gui.models.recipe import with_profile_db
from punt_gui.models.stored import from_model
from punt_gui.scorers.base import Domains, Scorer
from punt_gui.scorers.embedding.cosine import Esm, check_weights
from punt_gui.scorers.embedding.embeddings import Embeddings
from punt_gui.scorers.inputs import check_parts, read_domains
from punt_gui.study.labels import Labels
from punt_gui.study.scorer_names import NN, scorer_title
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
        names: Iterable[str],
        runner: Runner,
        profile_db: str | Path | None = None,
        note: Note = ignore,
        labels: Labels | None = None,
    ) -> None:
        self._study, self._runner, self.labels = study, runner, labels or study.labels
        self._recipe, classifiers, self.database = from_model(study)
        self.names, self._note = list(names), note
        self.near_copy_error = study.model.near_copy_error if study.model else None
        needed = study.inputs_of(self.names)
        self._fused = {name: Fused.of(study, name) for name in self.names if study.scorers[name].is_fused}
        if lacking := [name for name in needed if name not in classifiers]:
            raise PuntError(f"the study has only the scores of the {scorer_title(lacking[0])}, and no model of it")
        wanted = {name: classifiers[name] for name in needed}
        scorers = {name: classifier.scorer for name, classifier in wanted.items()}
        if any(map(_stamp, scorers.values())):
            place = profile_db or self._recipe.profile_db
            scorers = with_profile_db(scorers, place, runner)
            if any(_stamp(scorers[name]) != _stamp(wanted[name].scorer) for name in wanted):
                raise PuntError(
                    f"{place}: this is not the profile database that the study was built with, or it has changed"
                )
        self._stored = {name: replace(wanted[name], scorer=scorer) for name, scorer in scorers.items()}
        self._ready: dict[str, Neighbours | Machines] = {}

    def read(self, sequences: str | Path | None, structures: str | Path | None, note: Note = ignore) -> Domains:
        if self._study.scores_new_embeddings:
            raise PuntError("this study was made from embeddings, so give the new domains' embeddings too")
        queries = read_domains(sequences, structures, self._runner.progress, note)
        check_parts(queries, (each.scorer for each in self._stored.values()), structures or sequences)
        if any(fused.needs_sequences for fused in self._fused.values()):
            check_parts(queries, [Esm(self._recipe.esm_model)], structures or sequences)
        return queries

    def score(
        self, queries: Domains, names: Iterable[str] | None = None, see_hits: Callable[[Scores], None] | None = None
    ) -> dict[str, Scores]:
        """Of these scorers, and of those that a fused one among them draws on. `see_hits` is as in `Fused.score`."""
        names = list(names or self.names)
        scores: dict[str, Scores] = {}
        for name in self._study.inputs_of(names):
            classifier = self._classifier(name)
            ready = self._prepared(classifier.scorer, queries)
            scores[name] = classifier.score(ready, self.database, self.labels, self._runner)
        for name, fused in self._fused.items():
            if name in names:
                scores[name] = fused.score(scores, queries, self.database, self._runner, self.labels, see_hits)
        return scores

    def batches(
        self,
        queries: Domains,
        see: Callable[[str, QueryBatch], None] = lambda scorer, batch: None,
        names: Iterable[str] | None = None,
    ) -> dict[str, Iterator[QueryBatch]]:
        """Each scorer yields the same queries, in their order and in the same batches. `see` is shown all scores.

        A fused model's own hits are shown as the nearest neighbour's, for which they stand in.
        """
        names = list(names or self.names)
        for name in self._study.inputs_of(names):
            self._classifier(name)

        def batch_of(some: Domains, name: str) -> QueryBatch:
            ids = strings(query.id for query in some)
            scores = self.score(some, [name], lambda hits: see(NN, QueryBatch(ids, hits)))
            for scored_by, each in scores.items():
                see(scored_by, QueryBatch(ids, each))
            return QueryBatch(ids, scores[name])

        def batches_of(name: str) -> Iterator[QueryBatch]:
            return (batch_of(queries[start : start + BATCH], name) for start in range(0, len(queries), BATCH))

        return {name: batches_of(name) for name in names}

    def likeness(self, queries: Domains, names: Iterable[str] | None = None) -> Floats | None:
        """Each query's likeness to a domain, if the study has a junk probe for these scorers."""
        if not (probe := self._study.model and self._study.model.probe_for(names or self.names)):
            return None
        embeddings = Embeddings(probe.language_model, self._runner)
        parts = (embeddings.pooled(queries[start : start + BATCH]) for start in range(0, len(queries), BATCH))
        return np.concatenate([pooled @ probe.weights + probe.bias for pooled in parts])

    def _prepared(self, scorer: Scorer, domains: Domains) -> Domains:
        return prepared(scorer, domains, self.database, self._study.labels, self._runner)

    def _classifier(self, name: str) -> Neighbours | Machines:
        """Its program or language model is looked for and checked only now."""
        if name not in self._ready:
            classifier, scores = self._stored[name], self._study.scorers[name]
            now, built = classifier.scorer.make_ready(self._runner.progress), scores.source
            check_weights(classifier.scorer, built)
            if scores.pairwise and built.version != now.version:
                self._note(
                    f"the study was built with {built.program} {built.version}; "
                    f"scores from {now.version} may differ a little"
                )
            if isinstance(classifier, Neighbours):
                classifier = self._with_all_references(classifier)
            self._ready[name] = classifier
        return self._ready[name]

    def _with_all_references(self, neighbours: Neighbours) -> Neighbours:
        rows = self.labels.reference_rows.tolist()
        if len(neighbours.targets) == len(rows):
            return neighbours
        targets = dict(zip(self._study.labels.reference_rows.tolist(), neighbours.targets, strict=True))
        targets |= zip(self._study.labels.test_rows.tolist(), neighbours.test_rows, strict=False)
        if added := [row for row in rows if row not in targets]:
            domains = [self.database[row] for row in added]
            targets |= zip(added, self._prepared(neighbours.scorer, domains), strict=True)
        return replace(neighbours, targets=[targets[row] for row in rows])


def score_new(
    study: Study,
    sequences: str | Path | None = None,
    structures: str | Path | None = None,
    *,
    scorers: Iterable[str] | None = None,
    profile_db: str | Path | None = None,
    runner: Runner | None = None,
    progress: Progress = silent,
    note: Note = ignore,
) -> dict[str, Iterator[QueryBatch]]:
    """Score new domains as a built study's own were scored.

    Parameters
    ----------
    study : Study
        One with a model.
    sequences, structures : path, optional
        As for `build_study`.
    scorers : iterable of str, optional
        By default, all the study's.
    profile_db : path, optional
        Where the study's profile database now is, if it has moved.
    runner : Runner, optional
        The CPU cores and the cache to use. It has its own `progress`.
    progress : callable, optional
        Is given each step's name and its share done.
    note : callable, optional
        Is given each remark for the user.

    Returns
    -------
    dict of str to iterator of QueryBatch
        Each scorer yields the same queries, in the input's order and in the same batches.
    """
    runner = runner or Runner(progress=progress)
    scorer = StudyScorer(study, study.scorers if scorers is None else scorers, runner, profile_db, note)
    return scorer.batches(scorer.read(sequences, structures, note))


def _stamp(scorer: Scorer) -> str:
    return getattr(scorer, "profile_db_stamp", "")
