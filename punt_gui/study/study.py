"""A study: labelled domains, and any number of named scorers' scores for them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from punt_gui.core.arrays import Bools, Floats, Ints, Strings, lookup, strings
from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Progress, silent
from punt_gui.core.ranking import Ranking, Top, rank
from punt_gui.core.sparse import Cells, Matrix, blocks
from punt_gui.study.class_tree import ClassTree
from punt_gui.study.labels import THRESHOLD, Labels
from punt_gui.study.model import Model
from punt_gui.study.scorer_names import FUSED, NN, SVM, check_scorer_names, scorer_title
from punt_gui.study.scores import Scores, Source


@dataclass(frozen=True, eq=False)
class Study:
    """Labelled domains and their scores. `make_study`, `build_study` and `load_study` give one.

    Attributes
    ----------
    labels : Labels
    scorers : mapping of str to Scores
        By name. Each has a row for each row of the labels. `nn`, `svm` and `fused` are short for those names.
    classes : array of str
        Every class in the labels or in a class table, sorted.
    tree : ClassTree
    title : str
    sources : mapping of str to Source
        Where the "labels", and any of the next three, came from.
    sequences, descriptions, coordinates : mapping
        By id, and perhaps for only some. Coordinates are Cα traces, of shape (residues, 3).
    model : Model or None
        What it takes to score new domains.
    extras : mapping
        What an analysis keeps with the study, in JSON's types.
    original_classes : mapping of id to class
        In a study from `corrected(corrections)`, the classes that the corrected references had.
    """

    labels: Labels
    scorers: Mapping[str, Scores]
    title: str = ""
    sources: Mapping[str, Source] = field(default_factory=dict)
    sequences: Mapping[str, str] = field(default_factory=dict)
    descriptions: Mapping[str, str] = field(default_factory=dict)
    coordinates: Mapping[str, Floats] = field(default_factory=dict)
    model: Model | None = None
    extras: Mapping[str, Any] = field(default_factory=dict)
    original_classes: Mapping[str, str] = field(default_factory=dict)
    rankings: dict[tuple[str, int], Ranking] = field(default_factory=dict, init=False, repr=False)
    _last_corrected: dict[frozenset[tuple[str, str]], "Study"] = field(default_factory=dict, init=False, repr=False)

    def __post_init__(self) -> None:
        if not self.scorers:
            raise PuntError("a study needs the scores of at least one scorer")
        check_scorer_names(self.scorers)
        for scorer, scores in self.scorers.items():
            if not set(scores.fused_from) <= set(self.unfused):
                raise PuntError(f"the {scorer_title(scorer)} is fused from a scorer that the study lacks")
            if len(scores.matrix) != len(self.labels):
                raise PuntError(
                    f"the {scorer_title(scorer)} has {len(scores.matrix)} rows for {len(self.labels)} labels"
                )
            if scores.pairwise and not np.array_equal(scores.targets, self.labels.ids):
                raise PuntError(f"the {scorer_title(scorer)}'s targets are not the labels' ids")

    def correction_to(self, domain: str, typed: str, corrections: Mapping[str, str]) -> str:
        """The class that a curator means by `typed`, in any letter case; "" if that is empty or the domain's own.

        One of the present `corrections` may be taken back even if the study no longer has its domain.
        """
        name, row = typed.strip(), self.labels.row_of.get(domain)
        if row is None and (name or domain not in corrections):
            raise PuntError(f"the study has no domain {domain!r}")
        alike = {each for each in (*self.classes, *corrections.values()) if each.casefold() == name.casefold()}
        name = alike.pop() if len(alike) == 1 else name
        return "" if row is None or name == self.labels.classes[row] else name

    def corrected(self, corrections: Mapping[str, str] | None) -> "Study":
        """The study with its references' classes corrected; itself if that changes none.

        Test rows are corrected by `Truth`, which needs no new ranking. The scores stay as they are, so a class table
        stays fitted on the original classes. The last result is remembered, with its rankings.
        """
        if not (changes := self.labels.changed_references(corrections or {})):
            return self
        key = frozenset(changes.items())
        if not (study := self._last_corrected.get(key)):
            originals = {name: self.labels.classes[self.labels.row_of[name]] for name in changes}
            study = replace(
                self, labels=self.labels.corrected(changes), original_classes={**originals, **self.original_classes}
            )
            self._last_corrected.clear()
            self._last_corrected[key] = study
        return study

    def with_scorers(self, scorers: Mapping[str, Scores | None]) -> "Study":
        """The study with these scorers added or replaced, and without those that are None."""
        merged = {**self.scorers, **scorers}
        return replace(self, scorers={name: scores for name, scores in merged.items() if scores is not None})

    @property
    def nn(self) -> Scores | None:
        return self.scorers.get(NN)

    @property
    def svm(self) -> Scores | None:
        return self.scorers.get(SVM)

    @property
    def fused(self) -> Scores | None:
        return self.scorers.get(FUSED)

    @property
    def unfused(self) -> list[str]:
        """The names of the scorers that are no fused model."""
        return [name for name, scores in self.scorers.items() if not scores.is_fused]

    def inputs_of(self, names: Iterable[str]) -> list[str]:
        """The unfused scorers that it takes to ask these: themselves, or those that they are fused from."""
        names = list(names)
        if unknown := [name for name in names if name not in self.scorers]:
            raise PuntError(f"the study has no scorer {unknown[0]!r}; it has {', '.join(self.scorers)}")
        needed = {each for name in names for each in self.scorers[name].fused_from or [name]}
        return [name for name in self.unfused if name in needed]

    @property
    def specialist(self) -> str | None:
        """The scorer in the role of the papers' SVM, which may know only some classes: else the first class table."""
        tables = (name for name in self.unfused if not self.scorers[name].pairwise)
        return SVM if SVM in self.scorers else next(tables, None)

    @property
    def share_scorer(self) -> str:
        """The scorer whose share of the answers is plotted."""
        return self.specialist or (self.unfused or list(self.scorers))[-1]

    @property
    def scores_new_domains(self) -> bool:
        """Whether it was built from sequences or structures, and has kept its model."""
        return bool(self.model and self.model.classifiers and not self.model.takes_embeddings)

    @property
    def scores_new_embeddings(self) -> bool:
        """Whether it was imported from the user's own embeddings."""
        return bool(self.model and self.model.takes_embeddings)

    @cached_property
    def classes(self) -> Strings:
        """Every class in the labels or in a class table, sorted by code point. A class's number is its place here."""
        columns = (scores.targets for scores in self.scorers.values() if not scores.pairwise)
        return strings(sorted(set(self.labels.classes).union(*columns)))

    @property
    def tree(self) -> ClassTree:
        return self.labels.tree

    @cached_property
    def truth(self) -> Ints:
        """Each row's class number."""
        return lookup(self.labels.classes, self.classes)

    @cached_property
    def target_classes(self) -> dict[str, Ints]:
        """The class number of each of a scorer's targets; -1 for a domain that is no reference."""
        references = np.where(self.labels.is_reference, self.truth, -1)
        return {
            scorer: references if scores.pairwise else lookup(scores.targets, self.classes)
            for scorer, scores in self.scorers.items()
        }

    @cached_property
    def known_classes(self) -> dict[str, Ints]:
        """The classes that each scorer can predict."""
        return {scorer: np.setdiff1d(classes, [-1]) for scorer, classes in self.target_classes.items()}

    @cached_property
    def _class_sizes(self) -> Ints:
        return np.bincount(self.truth[self.labels.is_reference], minlength=len(self.classes))

    def references_by_class(self, n_classes: int) -> Ints:
        """How many references each class has; classes numbered beyond the study's own have none."""
        return np.append(self._class_sizes, np.zeros(n_classes - len(self.classes), dtype=int))

    @cached_property
    def groups(self) -> tuple[Ints, Ints]:
        """Groups within which hits do not count: families if those are held out, else each row with itself."""
        groups = self.labels.family_codes if self.labels.families_held_out else np.arange(len(self.labels))
        return groups, groups

    def threshold_rows(self, scorer: str) -> Bools:
        """The rows that set a scorer's thresholds. A class table's scores on its training rows are biased."""
        return self.labels.is_reference if self.scorers[scorer].pairwise else self.labels.splits == THRESHOLD

    def class_scores(self, scorer: str, neighbours: int, start: int, stop: int) -> Cells:
        """Oriented class scores of rows `start` to `stop`."""
        return self.scorers[scorer].by_class(start, stop, self.target_classes[scorer], self.groups, neighbours)

    def top_classes(self, scorer: str, matrix: Matrix, neighbours: int = 1) -> Top:
        """The best classes of other rows that a scorer has scored: its decoys or its junk."""
        return self.scorers[scorer].with_matrix(matrix).best_classes(self.target_classes[scorer], neighbours)

    def ranking(self, scorer: str, neighbours: int = 1, progress: Progress = silent) -> Ranking:
        """A scorer's matrix, reduced once and remembered."""
        scores = self.scorers[scorer]
        key = scorer, neighbours if scores.pairwise else 1

        def reduced() -> Iterator[Cells]:
            for start, stop in blocks(scores.matrix):
                progress(f"Ranking the {scorer_title(scorer)}'s scores", start / len(self.labels))
                yield self.class_scores(scorer, neighbours, start, stop)

        if key not in self.rankings:
            rows = self.threshold_rows(scorer)
            self.rankings[key] = rank(reduced(), self.truth, rows, len(self.classes), scores.higher_is_better)
        return self.rankings[key]
