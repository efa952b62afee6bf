"""All that is known of one domain's answer, be it a test row, a reference or a new domain."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from punt_gui.core.arrays import Floats
from punt_gui.plotting.table import Table, number
from punt_gui.study.class_tree import ClassTree
from punt_gui.study.confidence import Confidence
from punt_gui.study.scorer_names import scorer_tag
from punt_gui.study.study import Study

LISTED_CLASSES = 3


class Hit(NamedTuple):
    id: str
    name: str  # Its class.
    score: float


class Contender(NamedTuple):
    """One of the two classes that a domain's evidence is weighed between."""

    name: str
    role: str  # Such as "Answer" or "True class".
    colour: str


class ClassScore(NamedTuple):
    """A line of the table of each scorer's best classes."""

    scorer: str
    rank: str
    name: str
    score: str
    cutoff: str


@dataclass(frozen=True, eq=False)
class Case:
    """The first of the `contenders` is the answer or the best candidate, if there is one.

    `contributions` has, by class, what each of the `sources` adds to its log-odds in a fused model. `sequences` has
    the references', by id.
    """

    id: str
    study: Study
    tree: ClassTree
    contenders: tuple[Contender, ...]
    sentence: str
    class_scores: Sequence[ClassScore]
    hits: Sequence[Hit] = ()
    hit_units: str = "score"
    sources: tuple[str, ...] = ()
    contributions: Mapping[str, Floats] = field(default_factory=dict)
    description: str = ""
    sequence: str = ""
    trace: Floats | None = None
    sequences: Mapping[str, str] = field(default_factory=dict)

    def contender(self, name: str) -> Contender | None:
        return next((each for each in self.contenders if each.name == name), None)

    def best_hit(self, name: str) -> Hit | None:
        """In that class."""
        return next((hit for hit in self.hits if hit.name == name), None)

    def compared_hits(self, chosen: str = "") -> list[Hit]:
        """The hit with the `chosen` id, and each contender's best. If they have none, the best of all."""
        found = [
            next((hit for hit in self.hits if hit.id == chosen), None),
            *(self.best_hit(each.name) for each in self.contenders),
        ]
        return list(dict.fromkeys(hit for hit in found if hit)) or list(self.hits[:1])

    def scores_table(self) -> Table:
        end = None if any(line.cutoff for line in self.class_scores) else -1
        rows = [line._replace(name=self.tree.label(line.name))[:end] for line in self.class_scores]
        return Table("Best classes", ("Scorer", "Rank", "Class", "Score", "Cutoff")[:end], rows)

    def hits_table(self) -> Table:
        rows = [(hit.id, number(hit.score), self.tree.label(hit.name)) for hit in self.hits]
        return Table("Nearest references", ("Reference", self.hit_units[0].upper() + self.hit_units[1:], "Class"), rows)


def as_sentence(clauses: str) -> str:
    return f"{clauses[0].upper()}{clauses[1:]}."


def class_score_lines(
    scorer: str,
    rule: Confidence,
    ranked: Sequence[tuple[str, float]],
    confidence: float,
    cutoffs: Mapping[str, float],
    wanted: Iterable[str],
) -> list[ClassScore]:
    """A scorer's best classes, and the `wanted` ones wherever they rank. Scores and cutoffs are oriented."""
    tag, wanted, lines = scorer_tag(scorer), list(wanted), []
    for rank, (name, score) in enumerate(ranked):
        if rank < LISTED_CLASSES or name in wanted:
            shown = number(rule.scale.sign * score) + f" (LRA {number(confidence)})" * (rule.lra and rank == 0)
            has_cutoff = name in cutoffs and (rank == 0 or not rule.lra)  # Only the best class has an LRA.
            lines.append(
                ClassScore(tag, str(rank + 1), name, shown, _cutoff(rule, cutoffs[name]) if has_cutoff else "")
            )
    listed = {line.name for line in lines}
    return lines + [ClassScore(tag, "–", name, "no score", "") for name in wanted if name not in listed]


def _cutoff(rule: Confidence, cutoff: float) -> str:
    words = {np.inf: "punts", -np.inf: "any"}
    return words.get(cutoff) or f"{'LRA ' * rule.lra}{rule.passes} {number(rule.sign * cutoff)}"
