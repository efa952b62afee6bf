"""Simulated domains as points, in classes and families, with hits that fall off with distance."""

import numpy as np
from scipy.spatial.distance import cdist

import punt_gui
from punt_gui.study.labels import Labels


class World:
    """`known` classes have references and test rows. Any number of further families can be drawn."""

    def __init__(self, known=500, seed=0):
        self.random = np.random.default_rng(seed)
        self.centres = self.random.normal(size=(known, 32))
        rows = [(code, family) for code in range(known) for family in range(1 if code % 5 == 0 else 6)]
        rows = np.array(rows)
        self.points = self._around(self.centres[rows[:, 0]], 0.75)
        self.ids = [f"d{number}" for number in range(len(rows))]
        classes, families = [f"c{code}" for code, _ in rows], [f"c{code}f{family}" for code, family in rows]
        self.labels = Labels.of(self.ids, classes, np.where(rows[:, 1] >= 3, "test", "threshold"), families)
        self.study = punt_gui.make_study(self.labels, nn=self.hits(self.ids, self.points))

    def _around(self, centres, spread):
        return centres + spread * self.random.normal(size=centres.shape)

    def hits(self, ids, points, depth=30, factor=1):
        scores = factor * 200 / (1 + cdist(points, self.points))
        scores[:, self.labels.test_rows] = 0
        best = np.argsort(-scores, axis=1)[:, :depth]
        values = np.take_along_axis(scores, best, 1)
        return {"query": np.repeat(ids, depth), "target": np.array(self.ids)[best.ravel()], "bits": values.ravel()}

    def batch(self, size, novel_share):
        """Ids, points and true classes of new families."""
        n_novel = round(size * novel_share)
        codes = self.random.choice([code for code in range(len(self.centres)) if code % 5], size - n_novel)
        centres = np.vstack([self.centres[codes], self.random.normal(size=(n_novel, 32))])
        classes = [f"c{code}" for code in codes] + ["novel"] * n_novel
        return [f"q{number}" for number in range(size)], self._around(centres, 0.75), np.array(classes)

    def policy(self, target=0.05):
        tuning = punt_gui.tune(self.study, punt_gui.Goal(target))
        return punt_gui.make_policy(self.study, tuning.settings, tuning.to_json())
