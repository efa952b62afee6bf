"""The scores that a policy's stages need for new queries: read from the user's files, or made from those."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from punt_gui.core.arguments import argument, named_argument
from punt_gui.core.arrays import Strings, strings
from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Note, Progress
from punt_gui.core.sparse import Cells, Sparse, cells_of
from punt_gui.formats.ids import join_ids
from punt_gui.formats.options import FLAGGED_SCORERS, Expected, ScoreOptions
from punt_gui.importing.stream import stream_queries
from punt_gui.predicting.classify import classify
from punt_gui.predicting.score_checks import Reduced, inspect_file
from punt_gui.predicting.support import SupportKeeper
from punt_gui.study.model import OF_EMBEDDINGS
from punt_gui.study.policy import Policy, Rule, cutoffs_only
from punt_gui.study.scorer_names import scorer_title
from punt_gui.study.scores import QueryBatch, Scores
from punt_gui.study.settings import Settings
from punt_gui.study.study import Study
from punt_gui.tuning.calibrating import hit_lists_of

if TYPE_CHECKING:
    from punt_gui.models.fusion.fused_study import Fused
    from punt_gui.predicting.apply_to_domains import NewDomains


@dataclass(frozen=True)
class ScoreInputs:
    """`given` has the user's scores by scorer. A fused stage needs the `study` that the policy was tuned on."""

    policy: Policy
    study: Study | None
    given: Mapping[str, Any]
    options: Mapping[str, ScoreOptions]
    embedded: "NewDomains | None"
    keeper: SupportKeeper
    progress: Progress
    note: Note
    origins: dict[str, str] = field(default_factory=dict)  # What to call each input that has been opened.
    _held: dict[str, list[QueryBatch]] = field(default_factory=dict)  # A fused model needs its inputs whole.

    def stage_batches(self) -> dict[str, Iterable[QueryBatch]]:
        """Each stage's scores. Those that no fused model takes are read only as they are used."""
        rules = self.policy.rules
        batches: dict[str, Iterable[QueryBatch]] = {
            rule.scorer: self.keeper.watching(rule.scorer, [self._fused_batch(rule.scorer)])
            for rule in rules
            if rule.is_fused
        }
        for rule in rules:
            if not rule.is_fused:
                batches[rule.scorer] = self._held[rule.scorer] if rule.scorer in self._held else self._open(rule)
        return batches

    def inspect(self, rule: Rule, reduced: Reduced, where: str, strict: bool = True, for_fused: bool = False) -> bool:
        """As `inspect_file`. Scores that Punt has just made need no check."""
        is_from_file = not rule.is_fused and not self._is_embedded(rule.scorer)
        return is_from_file and inspect_file(rule, reduced, where, strict, for_fused)

    def _is_embedded(self, name: str) -> bool:
        return self.embedded is not None and name in self.embedded.scorer.names

    def _open(self, rule: Rule) -> Iterable[QueryBatch]:
        name, policy = rule.scorer, self.policy
        if self.embedded and self._is_embedded(name):
            return self.keeper.watching(name, self.embedded.scorer.batches(self.embedded.domains)[name])
        if name not in self.given:
            raise PuntError(f"the policy asks the {scorer_title(name)}, so give {_wanted(rule)}")
        scores = self.given[name]
        self.origins[name] = str(scores) if isinstance(scores, str | Path) else f"the {name} scores"
        stream = stream_queries(
            scores,
            [*policy.references, *policy.ignored],
            rule.cutoffs,
            self.options.get(name, ScoreOptions()),
            Expected(rule.confidence.measure, rule.confidence.scale.higher_is_better, rule.pairwise),
            self.progress,
            self.note,
            every_class=True,
            ranges_among=policy.references,
        )
        return self.keeper.watching(name, stream)

    def _fused_batch(self, name: str) -> QueryBatch:
        from punt_gui.models.fusion.fused_study import Fused

        assert self.study
        fused = Fused.of(self.study, name)
        embedded = self._embedded_for(fused)
        # Any policy that asks all of the model's inputs serves to check their files, and to join their ids.
        asking = cutoffs_only(self.study, Settings(stages=fused.inputs))
        rules = tuple(replace(rule, hit_lists=hit_lists_of(fused.study, rule)) for rule in asking.rules)
        streams = {rule.scorer: self._open(rule) for rule in rules if rule.scorer not in self._held}
        self._held.update((each, list(stream)) for each, stream in streams.items())
        only = strings(domain.id for domain in embedded.domains) if embedded else None
        asking, inspect = replace(asking, rules=rules), partial(self.inspect, for_fused=True)
        ids = classify(asking, self._held, only, self.origins, self.progress, inspect, "the embeddings").predictions.ids
        scores = {each: _in_order(self._held[each], ids) for each in fused.inputs}
        if not embedded:
            return QueryBatch(ids, fused.score(scores))
        return QueryBatch(ids, fused.score(scores, embedded.domains, embedded.scorer.database, embedded.runner))

    def _embedded_for(self, fused: "Fused") -> "NewDomains | None":
        """The queries' embeddings, if the model reads them itself."""
        if fused.needs_sequences:
            either = f"{argument('sequences')} or {argument('structures')}"
            raise PuntError(f"this study's fused model reads the domains themselves: give {either}")
        if not fused.stored.projects_embeddings:
            return None
        if not self.embedded:
            raise PuntError(f"this study's fused model reads the queries' embeddings: give {argument('embeddings')}")
        return self.embedded


def _wanted(rule: Rule) -> str:
    name = rule.scorer
    if OF_EMBEDDINGS in rule.source.options:
        return f"the queries' embeddings ({argument('embeddings')}) and the study ({argument('study')})"
    if name in FLAGGED_SCORERS:
        return f"its scores ({argument(name)})"
    return f"its scores ({named_argument('scorers', '--scorer', name)})"


def _in_order(batches: list[QueryBatch], ids: Strings) -> Scores:
    """One scorer's batches as one matrix, with a row for each of the `ids`."""
    rows, parts = join_ids(np.concatenate([batch.ids for batch in batches]), ids), []
    for batch in batches:
        cells = cells_of(batch.scores.matrix, 0, len(batch.ids))
        cells = cells._replace(row=rows[cells.row])
        parts.append(cells.take(cells.row >= 0))
        rows = rows[len(batch.ids) :]
    like, cells = batches[0].scores, Cells(*map(np.concatenate, zip(*parts, strict=True)))
    return like.with_matrix(Sparse.from_cells(cells, len(ids), like.higher_is_better))
