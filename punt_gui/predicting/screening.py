"""Queries that no score should decide: copies of labelled domains, and sequences that are no whole domain."""

from collections import defaultdict
from functools import cache, cached_property

import numpy as np
import pyopal

from punt_gui.predicting.annotating.copies import parted
from punt_gui.predicting.predictions import Copy
from punt_gui.scorers.base import Domains
from punt_gui.scorers.domain import Domain
from punt_gui.scorers.sequence.alignment import align
from punt_gui.scorers.sequence.near_copies import CLOSE_SCORE, NEAR_COPY, WordIndex
from punt_gui.scorers.sequence.smith_waterman import SmithWaterman
from punt_gui.study.labels import Labels

SHORTEST_DOMAIN = 20
WINDOW, LOW_ENTROPY = 12, 2.2  # As in SEG (Wootton and Federhen 1993), in residues and bits.
LEAST_COMPLEX_SHARE = 0.3
CLOSE_HITS = 10
# A query against the length of a close relative, and against the extremes of a class that has none.
FRAGMENT_OF_RELATIVE, FRAGMENT_OF_CLASS = 0.6, 0.5
EXCESS_OVER_RELATIVE, EXCESS_OVER_CLASS = 0.5, 0.8
SHORTEST_EXCESS = 60


class Screen:
    """Compares queries with a built study's labelled `domains`, one for each row of `labels`.

    It looks for near copies if it is told how often their class is wrong.
    """

    def __init__(self, domains: Domains, labels: Labels, near_copy_error: float | None = None) -> None:
        self._domains, self._classes, self._near_copy_error = domains, labels.classes, near_copy_error
        self._members: dict[str, list[Domain]] = defaultdict(list)
        self._copies: dict[str, list[Copy]] = defaultdict(list)
        for domain, name in zip(domains, labels.classes, strict=True):
            self._members[name].append(domain)
            self._copies[domain.digest].append(Copy(domain.id, name))
        self._shortest = min(SHORTEST_DOMAIN, *map(len, domains))
        self._aligner = SmithWaterman().aligner()
        self._database = cache(self._database_of)

    def copy_of(self, query: Domain) -> Copy | None:
        """None too if identical domains have different classes."""
        copies = self._copies.get(query.digest, [])
        return min(copies) if len({copy.name for copy in copies}) == 1 else None

    def near_copy_of(self, query: Domain) -> Copy | None:
        """None too if such domains have different classes, or the query is much shorter or longer."""
        if self._near_copy_error is None:
            return None
        near = [each for each in self._index.closest(query.sequence) if each.identity >= NEAR_COPY]
        if len({self._classes[each.row] for each in near}) != 1:
            return None
        identity, row = near[0]
        if _against_relative(query, self._domains[row]):
            return None
        return Copy(self._domains[row].id, self._classes[row], identity, 1 - self._near_copy_error)

    @cached_property
    def _index(self) -> WordIndex:
        return WordIndex(self._domains)

    def why_no_domain(self, query: Domain) -> str:
        """The reason, or ""."""
        if len(query) < self._shortest:
            return f"it has only {len(query)} residues, too few for a domain"
        if query.sequence and query.trace is None:
            ordinary = len(query) - int(low_complexity(query.sequence).sum())
            if ordinary < max(LEAST_COMPLEX_SHARE * len(query), self._shortest / 2):
                return "its sequence is of low complexity, as a linker, a tag or a repeat is"
            if len(parted(query.sequence)) > 1:
                return "it is longer than one domain: it holds near-identical copies of a long stretch"
        return ""

    def why_not_whole(self, query: Domain, name: str, relatives: Domains, is_accepted: bool) -> str:
        """Why the query is less or much more than one domain of the class `name`, or "".

        Without close `relatives` in the class, only an accepted answer is taken to say which lengths to expect.
        """
        members = self._members.get(name, [])
        if relatives:
            reasons = [_against_relative(query, relative) for relative in relatives]
            return reasons[0] if all(reasons) else ""
        if not members or not is_accepted:
            return ""
        shortest, longest = min(map(len, members)), max(map(len, members))
        if len(query) < FRAGMENT_OF_CLASS * shortest:
            return f"it seems a fragment: it has {len(query)} residues, and domains of {name} have {shortest} or more"
        if len(query) - longest > max(SHORTEST_EXCESS, EXCESS_OVER_CLASS * longest):
            return (
                f"it is longer than one domain: it has {len(query)} residues, domains of {name} have at most "
                f"{longest}, and no alignment shows which part that would be"
            )
        return ""

    def close_relatives(self, query: Domain, name: str) -> list[Domain]:
        """In the class `name`, the best first."""
        members = self._members.get(name, [])
        if not query.sequence or not members or not members[0].sequence:
            return []
        scores = np.array([hit.score for hit in self._aligner.align(query.sequence, self._database(name))])
        return [members[at] for at in np.argsort(-scores, kind="stable")[:CLOSE_HITS] if scores[at] >= CLOSE_SCORE]

    def _database_of(self, name: str) -> pyopal.Database:
        return pyopal.Database([member.sequence for member in self._members[name]], self._aligner.alphabet)


def _against_relative(query: Domain, relative: Domain) -> str:
    is_fragment = len(query) < FRAGMENT_OF_RELATIVE * len(relative)
    is_longer = len(query) - len(relative) > max(SHORTEST_EXCESS, EXCESS_OVER_RELATIVE * len(relative))
    if not is_fragment and not is_longer:
        return ""
    hit = align(query.sequence, relative.sequence)
    if is_fragment:
        return (
            f"it seems a fragment: its residues {hit.query_start}-{hit.query_end} match only "
            f"{hit.target_start}-{hit.target_end} of the {len(relative)} of {relative.id}"
        )
    start = max(1, hit.query_start - hit.target_start + 1)
    end = min(len(query), hit.query_end + len(relative) - hit.target_end)
    return f"it is longer than one domain: {relative.id} explains only residues {start}-{end} of its {len(query)}"


def low_complexity(sequence: str) -> np.ndarray:
    """For each residue, whether it lies in a window of few kinds of amino acid. Unknown residues count as such."""
    letters = np.frombuffer(sequence.encode(), dtype=np.uint8)
    if len(letters) < WINDOW:
        return np.zeros(len(letters), dtype=bool)
    windows = np.lib.stride_tricks.sliding_window_view(letters, WINDOW)
    shares = (windows[:, :, None] == windows[:, None, :]).mean(axis=2)
    is_low = -np.log2(shares).mean(axis=1) <= LOW_ENTROPY
    return (np.convolve(is_low, np.ones(WINDOW)) > 0) | (letters == ord("X"))
