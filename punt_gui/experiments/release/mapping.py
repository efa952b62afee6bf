"""Which domains of a new release can test a study of an old one, and their classes as the old release names them."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from punt_gui.core.arrays import Bools, Ints, Strings, strings
from punt_gui.experiments.lra.tasks import is_automatic
from punt_gui.experiments.release.identity import Likeness
from punt_gui.formats.ids import join_ids
from punt_gui.formats.labels.reader import LabelSet
from punt_gui.study.labels import Labels

SAME_DOMAIN = 0.9  # The identity from which two entries are one domain.
SAME_CLASS = 0.4  # Likewise, of one class.
MAJORITY = 0.9

SHARED, CLOSE, AUTOMATIC = "in both releases", "too close to an old domain", "in an automatic .0 family"
REUSED, MERGED = "not mapped: its code may have meant another class", "not mapped: class merges old classes"
UNSAMPLED = "left out of the sample"
SAME, RENAMED, SPLIT, JOINED = (
    f"tested: class {how}" for how in ("unchanged", "renumbered", "split from an old one", "merges old classes")
)
BY_CODE, NOVEL = "tested: class matched by its code", "tested: new class, with no right answer"
TESTED = (SAME, RENAMED, SPLIT, JOINED, BY_CODE, NOVEL)
FATES = (SHARED, CLOSE, AUTOMATIC, REUSED, MERGED, UNSAMPLED, *TESTED)


@dataclass(frozen=True, eq=False)
class Mapped:
    """For each new domain, one of `FATES`, and if it is tested its class: the old release's, unless it is new."""

    new: LabelSet
    fates: Strings
    classes: Strings

    @property
    def tested(self) -> Ints:
        return np.flatnonzero(np.isin(self.fates, TESTED))

    def counts(self) -> list[tuple[str, int, int]]:
        """Each fate that occurs, with its domains and their classes in the new release."""
        parts = ((fate, self.new.classes[self.fates == fate]) for fate in FATES)
        return [(fate, len(classes), len(set(classes))) for fate, classes in parts if len(classes)]

    def unmapped(self) -> list[tuple[str, int, str]]:
        """The new classes whose domains were left out for want of an old class, the largest first."""
        lost = np.isin(self.fates, (REUSED, MERGED))
        counts = Counter(zip(self.new.classes[lost], self.fates[lost], strict=True))
        return [(name, count, fate.partition(": ")[2]) for (name, fate), count in counts.most_common()]


def map_release(
    old: Labels, new: LabelSet, like: Likeness, identity: float = 0.4, keep_automatic: bool = False
) -> Mapped:
    """`identity` is of the shorter sequence. At 1, no domain is left out for being close, only for being shared."""
    namesake = join_ids(new.ids, old.ids)
    same = (like.of_longer >= SAME_DOMAIN) | ((namesake[like.new] == like.old) & (like.of_shorter >= SAME_DOMAIN))
    twins = _closest(like, same)
    guides = dict(twins)
    if twins:
        # A renumbered class whose domains were all replaced would otherwise pass for a new one.
        has_twin = np.isin(new.classes, new.classes[list(twins)])
        guides |= _closest(like, (like.of_longer >= SAME_CLASS) & ~has_twin[like.new])
    classes = _ClassMap(old, new, guides)
    close = namesake >= 0
    if identity < 1:
        close[like.new[like.of_shorter >= identity]] = True

    def fate(row: int, name: str, family: str) -> tuple[str, str]:
        if close[row] or row in twins:
            return SHARED if row in twins else CLOSE, ""
        if is_automatic(family) and not keep_automatic:
            return AUTOMATIC, ""
        return classes.fate(name, family)

    fates, names = zip(*map(fate, range(len(new.ids)), new.classes, new.families), strict=True)
    return Mapped(new, strings(fates), strings(names))


def _closest(like: Likeness, among: Bools) -> dict[int, int]:
    """Each new row's closest old row, among some of the aligned pairs."""
    order = np.flatnonzero(among)[np.lexsort((like.old[among], like.of_longer[among]))]
    return dict(zip(like.new[order].tolist(), like.old[order].tolist(), strict=True))  # The closest comes last.


class _ClassMap:
    """Maps a new class through those of its rows that have a guide, an old row of the same class; else by its code."""

    def __init__(self, old: Labels, new: LabelSet, guides: dict[int, int]) -> None:
        self._old_classes = set(old.classes)
        self._by_class: dict[str, Counter[str]] = defaultdict(Counter)
        self._by_family: dict[tuple[str, str], set[str]] = defaultdict(set)
        for row, guide in guides.items():
            name, family, was = new.classes[row], new.families[row], old.classes[guide]
            self._by_class[name][was] += 1
            if family and not is_automatic(family):
                self._by_family[name, family].add(was)
        self._heirs = Counter(was for votes in self._by_class.values() for was in votes)
        unchanged = sum(name in votes for name, votes in self._by_class.items())
        self._codes_are_stable = 2 * unchanged >= len(self._by_class)

    def fate(self, name: str, family: str) -> tuple[str, str]:
        if not (votes := self._by_class.get(name)):
            if name not in self._old_classes:
                return NOVEL, name
            return (BY_CODE, name) if self._codes_are_stable and not self._heirs[name] else (REUSED, "")
        ((commonest, count),) = votes.most_common(1)
        if len(votes) == 1:
            if self._heirs[commonest] > 1:
                return SPLIT, commonest
            return SAME if commonest == name else RENAMED, commonest
        if len(own := self._by_family[name, family]) == 1:
            return JOINED, min(own)
        return (JOINED, commonest) if not own and count >= MAJORITY * votes.total() else (MERGED, "")
