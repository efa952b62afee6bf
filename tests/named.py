"""A simulated study whose scorers have their user's names, and the files of a new batch for it."""

import numpy as np
import polars as pl

import punt_gui

N_CLASSES, N_FEATURES = 24, 16
PAIRWISE = {"blast": 1.0, "foldseek": 0.8, "svm": 1.2}  # By the noise of each. This "svm" is no class table.
TABLES = {"random forest": 0.8, "nn": 1.5}


class NamedWorld:
    """Families of points around class centres. Each scorer sees the points through noise of its own."""

    def __init__(self, seed=0):
        self.random = random = np.random.default_rng(seed)
        self.names = np.array([f"c{number:02}" for number in range(N_CLASSES)])
        self.centres = random.normal(size=(N_CLASSES, N_FEATURES))
        family = np.repeat(np.arange(N_CLASSES * 12), 2)
        self.truth = family % N_CLASSES
        self.ids = np.array([f"p{row:04}" for row in range(len(family))])
        self.points = self.centres[self.truth] + 0.6 * random.normal(size=(len(family), N_FEATURES))[family]
        self.points += 0.3 * random.normal(size=self.points.shape)
        split = np.array(["train", "threshold", "test"])[family // N_CLASSES % 3]
        self.is_reference = split != "test"
        self.labels = pl.DataFrame(
            {"id": self.ids, "class": self.names[self.truth], "family": family.astype(str), "split": split}
        )

    def batch(self, size, novel_share=0.0):
        """Ids, points and classes; "" for a class that no reference has."""
        truth, is_novel = self.random.integers(N_CLASSES, size=size), self.random.random(size) < novel_share
        centres = np.where(is_novel[:, None], self.random.normal(size=(size, N_FEATURES)), self.centres[truth])
        points = centres + 0.67 * self.random.normal(size=centres.shape)
        return np.array([f"q{row:04}" for row in range(size)]), points, np.where(is_novel, "", self.names[truth])

    def scores(self, scorer, ids=None, points=None):
        """A data frame for these queries, or for the study's own rows."""
        ids, points = (self.ids, self.points) if ids is None else (ids, points)
        seen = points + (PAIRWISE | TABLES)[scorer] * self.random.normal(size=points.shape)
        seen /= np.linalg.norm(seen, axis=1, keepdims=True)
        if scorer in TABLES:
            margins = seen @ (self.centres / np.linalg.norm(self.centres, axis=1, keepdims=True)).T
            return pl.DataFrame({"id": ids, **dict(zip(self.names, margins.T.round(4), strict=True))})
        targets = self.points[self.is_reference]
        bits = 50 * np.exp(seen @ (targets / np.linalg.norm(targets, axis=1, keepdims=True)).T)
        best = np.argsort(-bits, axis=1)[:, :60]
        values = np.take_along_axis(bits, best, 1).ravel().round(2)
        hits = self.ids[self.is_reference][best].ravel()
        return pl.DataFrame({"query": np.repeat(ids, best.shape[1]), "target": hits, "bits": values})

    def study(self, *scorers):
        return punt_gui.make_study(self.labels, scorers={name: self.scores(name) for name in scorers}, title="Named")

    def write(self, folder, *scorers, batch=()):
        """The words that give these scorers' files to a command."""
        words = []
        for name in scorers:
            path = folder / f"{name}{'-new' * bool(batch)}.tsv"
            self.scores(name, *batch[:2]).write_csv(path, separator="\t")
            words += ["--scorer", f"{name}={path}"]
        return words

    def write_labels(self, folder):
        self.labels.write_csv(folder / "labels.tsv", separator="\t")
        return folder / "labels.tsv"


def error_of(answers, ids, classes):
    """Among the answered."""
    truth = dict(zip(ids, classes, strict=True))
    return np.mean([row.predicted != truth[row.id] for row in answers.rows() if row.predicted])
