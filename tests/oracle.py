"""The method, written slowly and obviously over dictionaries, and a Hypothesis strategy for awkward studies."""

from dataclasses import dataclass

import numpy as np
from hypothesis import strategies as st

from punt_gui.core.arrays import strings
from punt_gui.core.sparse import Cells, Sparse
from punt_gui.study.labels import Labels
from punt_gui.study.scores import Scores
from punt_gui.study.settings import CHOICES, Settings
from punt_gui.study.study import Study

CLASSES = ["B", "a.1.1", "a.1.10", "a.1.2", "é"]


@dataclass
class Plain:
    rows: dict  # id: (class, family, split)
    scores: dict  # scorer: {(query, target): score}
    higher: dict  # scorer: whether higher is better

    def study(self, order=None):
        ids = order or list(self.rows)
        classes, families, splits = zip(*(self.rows[name] for name in ids), strict=True)
        labels = Labels.of(ids, classes, splits, families)
        pairs = np.array([(ids.index(q), ids.index(t)) for q, t in self.scores["nn"]], dtype=int).reshape(-1, 2)
        hits = Sparse.from_cells(Cells(*pairs.T, np.array([*self.scores["nn"].values()], float)), len(ids), True)
        columns = CLASSES[:3][:: -1 if order else 1]
        table = np.array([[self.scores["svm"].get((name, c), np.nan) for c in columns] for name in ids])
        nn = Scores(hits, labels.ids, True, self.higher["nn"], "bits" if self.higher["nn"] else "evalue")
        return Study(labels, {"nn": nn, "svm": Scores(table, strings(columns), False, self.higher["svm"], "raw-score")})

    def of_split(self, *splits):
        return [name for name, row in self.rows.items() if row[2] in splits]

    def class_scores(self, scorer, name, neighbours):
        if scorer == "svm":
            return {c: score for (query, c), score in self.scores[scorer].items() if query == name}
        references = self.of_split("train", "threshold")
        tested, known = ({self.rows[each][1] for each in part} - {""} for part in (self.of_split("test"), references))
        hits = {}
        for (query, target), score in self.scores[scorer].items():
            groups = self.rows[name][1] and self.rows[name][1] == self.rows[target][1] and not tested & known
            if query == name != target and target in references and not groups and (score or not self.higher[scorer]):
                hits.setdefault(self.rows[target][0], []).append(score)
        best = {c: sorted(scores, reverse=self.higher[scorer])[:neighbours] for c, scores in hits.items()}
        return {c: sum(scores) / len(scores) for c, scores in best.items()}

    def critical(self, scorer, settings):
        """Each test row's prediction and critical ρ; None for a row with no score."""
        sign = 1 if self.higher[scorer] else -1
        scores = {name: self.class_scores(scorer, name, settings.neighbours) for name in self.rows}
        setters = self.of_split("threshold") if scorer == "svm" else self.of_split("train", "threshold")
        seen = [score for name in setters for score in scores[name].values()] or [0.0 if sign > 0 else 1.0]
        worst, largest = sign * min(sign * v for v in seen), max(seen) if any(scores[n] for n in setters) else 1.0
        ranked = {name: sorted(each, key=lambda c: (-sign * each[c], c)) for name, each in scores.items()}

        def confidence(name, c):
            if not settings.uses_lra(scorer):
                return sign * scores[name][c] if c in scores[name] else None
            if ranked[name][:1] != [c]:
                return None
            v1, v2 = scores[name][c], scores[name][ranked[name][1]] if len(ranked[name]) > 1 else worst
            return sign * (v1 - v2 if min(seen) < 0 else _lra(max(v1, 1e-300), max(v2, 1e-300), largest, settings))

        def share(pairs, s):
            return sum(v is not None and v >= s for v in (confidence(*pair) for pair in pairs)) / len(pairs)

        def negatives(c):
            return [(name, c) for name in setters if self.rows[name][0] != c]

        def p(c, s):
            pairs = negatives(c)
            if settings.thresholds == "single":
                pairs = [(name, [*ranked[name], None][0]) for name in setters]
            if not pairs:
                return 1.0
            if settings.thresholds != "shrunk":
                return share(pairs, s)
            every = {row[0] for row in self.rows.values()} | set(CLASSES[:3])
            return (share(pairs, s) + share([pair for other in every for pair in negatives(other)], s)) / 2

        tests = {name: ranked[name][:1] for name in self.of_split("test")}
        return {
            name: (best[0], p(best[0], confidence(name, best[0]))) if best else None for name, best in tests.items()
        }

    def answers(self, settings):
        """Each test row's (predicted, answered_by)."""
        words = {scorer: self.critical(scorer, settings) for scorer in settings.stages}
        answers = {}
        for name in self.of_split("test"):
            sure = [s for s, rho in settings.rhos.items() if words[s][name] and words[s][name][1] <= rho]
            answers[name] = (words[sure[0]][name][0], sure[0]) if sure else ("", "")
        return answers


def _lra(v1, v2, largest, settings):
    """For similarities. NumPy's functions round as the engine's do, so that ties stay ties."""
    v, beta = np.array([v1, v2]), settings.beta
    if settings.beta_family == "log":
        largest = max(largest, 1e-300)
        d = np.log(np.log(largest) - np.log(np.minimum(v, largest)) - np.log(min(max(beta, 0.001), 0.999)))
        return d[1] - d[0]
    g = np.log(v) if beta == 0 else v**beta
    return (g[0] - g[1]) / (beta or 1)


@st.composite
def plain_studies(draw):
    """Full of ties, zeros, missing scores and classes of one member."""
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    size, families = draw(st.integers(1, 16)), draw(st.sampled_from(["none", "held out", "shared"]))
    rows = {}
    for number in range(size):
        name, split = (
            CLASSES[random.choice(5, p=[0.3, 0.3, 0.2, 0.1, 0.1])],
            random.choice(["train", *["threshold", "test"] * 2]),
        )
        family = f"{name}.{random.integers(3)}{'t' * (families == 'held out' and split == 'test')}"
        rows[f"d{number}"] = name, "" if families == "none" or random.random() < 0.1 else family, str(split)
    scores = {}
    for scorer, targets in (("nn", rows), ("svm", CLASSES[:3])):
        values = draw(st.sampled_from([[0, 1, 2, 4, 8], [-2, -1, 0, 1], [0, 1e-310, 1e-80, 1e-3, 10]]))
        density = draw(st.sampled_from([0.6, 1, 0.2, 0]))
        scores[scorer] = {
            (q, t): float(random.choice(values)) for q in rows for t in targets if random.random() < density
        }
    return Plain(rows, scores, {scorer: draw(st.booleans()) for scorer in scores})


rhos = st.sampled_from([0.0, 0.1, 0.2, 0.25, 1 / 3, 0.5, 0.75, 1.0])
any_settings = st.builds(
    Settings,
    direction=st.sampled_from(["nn-first", "svm-first", "nn-only", "svm-only"]),
    lra=st.sampled_from(["off", "nn", "svm", "both"]),
    rho1=rhos,
    rho2=rhos,
    beta=st.sampled_from([0.0, 0.3, 1.0]),
    **{name: st.sampled_from(CHOICES[name]) for name in ("thresholds", "beta_family", "neighbours")},
)


def answers_of(outcome):
    names, stages = [*outcome.truth.names, ""], [*outcome.stages, ""]
    decided = zip(outcome.truth.ids, outcome.decisions.predicted, outcome.decisions.stage, strict=True)
    return {name: (names[predicted], stages[stage]) for name, predicted, stage in decided}
