"""From training rows to fitted SVMs: the choice of parameters, the fit, and code learning."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from punt_gui.compute.runner import Runner
from punt_gui.core.arrays import Floats, Ints, Strings, lookup, strings
from punt_gui.models.svm.codes import code_words, learn_code
from punt_gui.models.svm.folds import make_folds, reciprocal_rank
from punt_gui.models.svm.kernel_map import POWERS
from punt_gui.models.svm.machines import Svms, fit, held_out_margins
from punt_gui.scorers.base import Domains, Scorer
from punt_gui.scorers.blocks.row_blocks import matrix
from punt_gui.study.class_tree import ClassTree
from punt_gui.study.scores import Source

C_VALUES = (10.0, 1.0, 100.0)
CHOOSING_FOLDS = 3
SCORING_FOLDS = 5


class SvmParameters(NamedTuple):
    scorer: Scorer
    power: float | None  # None for a scorer that is a kernel as it is.
    c: float

    def source(self, codes: bool, cv_thresholds: bool) -> Source:
        kernel = self.scorer.source()
        parts = [
            f"C = {self.c:g}, balanced weights",
            str(kernel) if self.power is None else f"empirical kernel map, power {self.power:g}, of {kernel}",
            "parameters chosen by cross-validation over training families",
            "code learning" if codes else "",
            "thresholds from cross-validation" if cv_thresholds else "",
        ]
        return Source("One-versus-all SVMs", options="; ".join(filter(None, parts)))


class Trained(NamedTuple):
    choice: SvmParameters
    svms: Svms
    classes: Strings
    held_out: Floats | None  # The training rows' margins from SVMs that never saw them.


@dataclass(frozen=True, eq=False)
class Training:
    """The training rows, prepared for the scorer, with their class names and family numbers."""

    domains: Domains
    labels: Strings
    families: Ints
    database: Domains
    runner: Runner
    seed: int
    tree: ClassTree

    def train(self, scorer: Scorer, codes: bool, cross_validate: bool) -> Trained:
        names = strings(sorted(set(self.labels)))
        classes = lookup(self.labels, names)
        choice, scores = self._choose(scorer, classes)
        words = code_words(names, self.tree) if codes else np.eye(len(names), dtype=bool)
        members = words.T[classes]
        svms = fit(scores, members, choice.c, choice.power, self.runner, "Fitting the SVMs")
        if not codes and not cross_validate:
            return Trained(choice, svms, names, None)
        folds, weights = make_folds(classes, self.families, SCORING_FOLDS, self.seed)
        step = "Cross-validating the SVMs"
        held_out = held_out_margins(scores, members, folds, choice.c, choice.power, self.runner, step)
        if codes:
            code = learn_code(held_out, words, classes, weights, self.seed)
            svms, held_out = svms.combined(code), held_out @ code
        return Trained(choice, svms, names, held_out)

    def _choose(self, scorer: Scorer, classes: Ints) -> tuple[SvmParameters, Floats]:
        """The best kernel, then the best map, then the best C, each with the others held; and that kernel's scores."""
        folds, weights = make_folds(classes, self.families, CHOOSING_FOLDS, self.seed)
        members = classes[:, None] == np.arange(classes.max() + 1)
        options: dict[str, list] = {
            "scorer": list(scorer.variants()),
            "power": [None] if scorer.is_kernel else list(POWERS),
            "c": list(C_VALUES),
        }
        trials = 1 + sum(len(values) - 1 for values in options.values())
        merits: dict[SvmParameters, float] = {}

        @lru_cache(maxsize=1)
        def scores_of(variant: Scorer) -> Floats:
            return variant.similarity(matrix(variant, self.domains, self.domains, self.database, self.runner))

        def merit(choice: SvmParameters) -> float:
            if choice not in merits:
                step = f"Choosing the SVMs' parameters, trial {len(merits) + 1} of {trials}"
                scores = scores_of(choice.scorer)
                margins = held_out_margins(scores, members, folds, choice.c, choice.power, self.runner, step)
                merits[choice] = reciprocal_rank(margins, classes, weights)
            return merits[choice]

        best = SvmParameters(*(values[0] for values in options.values()))
        for name, values in options.items():
            best = max([best._replace(**{name: value}) for value in values], key=merit)
        return best, scores_of(best.scorer)
