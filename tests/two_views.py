"""The simulated domains of `clusters`, seen by a cheap scorer through noise and by a costly one as they are."""

from scipy.spatial.distance import cdist

import punt_gui
from punt_gui.core.arrays import strings
from punt_gui.predicting.apply_to_domains import classify_domains
from punt_gui.predicting.estimating import with_estimate
from punt_gui.scorers.domain import Domain
from punt_gui.study.scores import QueryBatch, Scores
from tests.clusters import World

SEQUENCE = "ACDEFGHIKLMNPQRSTVWY" * 2


class TwoViews(World):
    """It also stands in for a study's scorer of new domains, and notes in `seen` what each scorer is shown."""

    near_copy_error = None

    def __init__(self, seed=0):
        super().__init__(seed=seed)
        views = self._views(self.points)
        scorers = {name: self.hits(self.ids, points) for name, points in views.items()}
        self.study = punt_gui.make_study(self.labels, scorers=scorers, costs={"cheap": 10, "costly": 200})
        self.database = [Domain(name, SEQUENCE) for name in self.ids]

    def _views(self, points):
        return {"cheap": self._around(points, 0.45), "costly": points}

    def apply(self, policy, ids, points, fixed=False):
        self._queries = {name: dict(zip(ids, view, strict=True)) for name, view in self._views(points).items()}
        self.seen = {name: [] for name in self._queries}
        queries = [Domain(name, SEQUENCE[::-1]) for name in ids]
        predictions = classify_domains(policy, self, queries, None, not fixed, 1, lambda *_: None)
        return with_estimate(predictions, policy, policy.calibration, fixed)

    def batches(self, queries, see, names):
        ids, rows, found = strings(query.id for query in queries), self.labels.reference_rows, {}
        for name in names:
            self.seen[name] += ids.tolist()
            scores = 200 / (1 + cdist([self._queries[name][each] for each in ids], self.points[rows]))
            found[name] = [QueryBatch(ids, Scores(scores, self.labels.ids[rows], True))]
        return found

    def likeness(self, queries, names):
        return None
