"""A chain's candidate domains: each is a class with a cut, and the evidence for it."""

from typing import NamedTuple

import numpy as np

from punt_gui.core.arrays import Bools, Floats, Ints
from punt_gui.predicting.annotating.cuts import CLASH, Cuts, best_apart
from punt_gui.predicting.annotating.library import Library
from punt_gui.predicting.annotating.search import ChainHits, ChainSearch

SAME_SITE = 0.6  # The likeness from which two hits of a class are one candidate.
MOST_AT_A_SITE = 8
BACKGROUND_PLACE = 8
SHORTEST = 5  # Vectors.
CLOSE_TO_THE_BEST = 0.85  # Hits this strong, against the best one of their candidate, have a say in its cut.


class DomainCandidates(NamedTuple):
    classes: Ints
    references: Ints  # The one that aligns best.
    cuts: Cuts
    cores: Cuts  # What that reference aligns to.
    features: Floats

    @classmethod
    def joined(cls, parts: list["DomainCandidates"]) -> "DomainCandidates":
        classes, references, cuts, cores, features = zip(*parts, strict=True)
        places = Cuts.joined(cuts), Cuts.joined(cores)
        return cls(np.concatenate(classes), np.concatenate(references), *places, np.vstack(features))

    def take(self, which: np.ndarray) -> "DomainCandidates":
        places = self.cuts.take(which), self.cores.take(which)
        return DomainCandidates(self.classes[which], self.references[which], *places, self.features[which])

    def clashes(self) -> Bools:
        """Two may share much of their extensions, but not of what they align to."""
        return (self.cores.overlap_with(self.cores) > CLASH) | (self.cuts.likeness_to(self.cuts) > 0.5)


def find_candidates(search: ChainSearch, probe: Floats) -> DomainCandidates | None:
    """`probe` tells domains from junk by their mean vector, and ends with its bias. None if nothing aligns."""
    library, hits = search.library, search.hits()
    classes, likeness = library.classes[hits.traces.reference], hits.cuts.likeness_to(hits.cuts)
    same_class, same_site = classes[:, None] == classes, likeness >= SAME_SITE
    leaders = best_apart(same_class & same_site, hits.strength)
    stronger_at_site = np.tril(same_site[np.ix_(leaders, leaders)], -1).sum(axis=1)
    is_expected = library.company(classes[leaders])[stronger_at_site == 0].any(axis=0)
    is_strong = stronger_at_site < MOST_AT_A_SITE * (1 + is_expected)
    leaders = leaders[is_strong & (hits.cuts.sizes[leaders] >= SHORTEST)]
    if not len(leaders):
        return None
    support = np.where((same_class & same_site)[leaders], hits.strength, 0)
    cuts = _agreed_cuts(hits, leaders, support)
    traces = hits.traces
    start, stop = np.maximum(traces.start[leaders], cuts.start), np.minimum(traces.stop[leaders], cuts.stop)
    cores = Cuts(start, np.minimum(cuts.gap_start, stop), np.minimum(cuts.gap_stop, stop), stop)
    columns = [
        *_alignment_evidence(search, hits, leaders, support),
        *_pooled_evidence(search, cuts, traces.reference[leaders]),
        np.arcsinh(cuts.means(search.running_sums) @ probe[:-1] + probe[-1]),
        *_class_evidence(library, classes[leaders], cuts),
        np.log(cuts.sizes),
        np.log(search.length / cuts.sizes),
        cuts.gap_stop > cuts.gap_start,
        np.arcsinh(np.minimum(cuts.start, search.length - cuts.stop) / 4),
    ]
    features = np.column_stack(columns).astype(np.float32)
    return DomainCandidates(classes[leaders], traces.reference[leaders], cuts, cores, features)


def _agreed_cuts(hits: ChainHits, leaders: Ints, support: Floats) -> Cuts:
    """The mean ends of a candidate's strongest hits. A split one keeps its best hit's cut."""
    own = hits.cuts.take(leaders)
    weights = (support / hits.strength[leaders, None] - CLOSE_TO_THE_BEST).clip(min=0)
    start, stop = (
        np.rint(weights @ ends / weights.sum(axis=1)).astype(int) for ends in (hits.cuts.start, hits.cuts.stop)
    )
    is_split = own.gap_stop > own.gap_start
    return Cuts(*(np.where(is_split, *ends) for ends in zip(own, Cuts.plain(start, stop), strict=True)))


def _alignment_evidence(search: ChainSearch, hits: ChainHits, leaders: Ints, support: Floats) -> list[Floats]:
    library, traces, cuts = search.library, hits.traces, hits.cuts.take(leaders)
    classes = library.classes[traces.reference]
    other_class = classes[leaders, None] != classes
    same_fold = library.folds[classes[leaders], None] == library.folds[classes]
    at_site, clashing = cuts.likeness_to(hits.cuts) >= 0.5, cuts.overlap_with(hits.cuts) > CLASH
    strength, score = hits.strength[leaders], traces.score[leaders]
    reference_length = library.lengths[traces.reference[leaders]]

    def strongest(among: Bools, by: Floats = hits.strength) -> Floats:
        return np.where(among, by, 0).max(axis=1)

    def against_own(other: Floats, own: Floats = strength) -> Floats:
        return np.log((other + 0.1) / (own + 0.1))

    density = traces.score / library.lengths[traces.reference]
    background = _in_place(np.where(other_class & at_site, hits.strength, 0), BACKGROUND_PLACE)
    return [
        np.log(strength + 0.1),
        score / traces.matched[leaders],
        density[leaders],
        traces.matched[leaders] / reference_length,
        (traces.reference_stop - traces.reference_start)[leaders] / reference_length,
        np.log(cuts.sizes / reference_length),
        against_own(_in_place(support, 1)),
        against_own(_in_place(support, 2)),
        against_own(strongest(other_class & at_site & same_fold)),
        against_own(strongest(other_class & at_site & ~same_fold)),
        against_own(background),
        against_own(strongest(other_class & clashing & ~at_site)),
        against_own(strongest(~other_class & clashing & ~at_site)),
        against_own(strongest(~other_class & ~clashing)),
        against_own(strongest(other_class & clashing, density), density[leaders]),
    ]


def _pooled_evidence(search: ChainSearch, cuts: Cuts, references: Ints) -> list[Floats]:
    """How near each cut's mean vector lies to its class, and to the others."""
    library, points, rows = search.library, search.points(cuts), np.arange(len(references))
    classes, cosines = library.classes[references], library.cosines(points)
    columns = [cosines[rows, references]]
    for by_class in (np.maximum.reduceat(cosines, library.class_starts, axis=1), library.centroid_cosines(points)):
        own = by_class[rows, classes]
        place = (by_class > own[:, None]).sum(axis=1)
        by_class[rows, classes] = -1
        others = by_class.clip(min=0)
        columns += [own, own - others.max(axis=1), own - _in_place(others, BACKGROUND_PLACE), np.log1p(place)]
    return columns


def _class_evidence(library: Library, classes: Ints, cuts: Cuts) -> list[Floats]:
    """The class's size, how crowded its fold is, and how the cut's size compares with its references'."""
    sizes = library.class_sizes()
    in_fold = np.bincount(library.folds, sizes > 0)[library.folds[classes]]
    usual_length = np.add.reduceat(library.lengths * library.visible, library.class_starts)[classes] / sizes[classes]
    return [np.log(sizes[classes]), np.log(in_fold), np.log(cuts.sizes / usual_length)]


def _in_place(values: Floats, place: int) -> Floats:
    """Each row's value at this place from the highest, counted from 0; 0 if the rows are too short."""
    return -np.partition(-values, place)[:, place] if place < values.shape[1] else np.zeros(len(values))
