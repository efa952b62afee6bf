"""Which side of a score file holds the queries, whether its targets are domains or classes, and which names join."""

import re
from dataclasses import dataclass

import numpy as np

from punt_gui.core.arrays import Ints
from punt_gui.core.errors import PuntError
from punt_gui.formats.ids import Names, without_heading
from punt_gui.formats.scores.column_roles import names_a_score
from punt_gui.formats.scores.reading import Reading, Request
from punt_gui.formats.tables.cells import examples
from punt_gui.importing.gather import Gathered
from punt_gui.study.labels import TEST


@dataclass(frozen=True)
class Side:
    """One side's names in the file, and each one's position among the `known` ones, or -1."""

    names: list[str]
    known: Names
    places: Ints
    are_ids: bool

    @property
    def matched(self) -> int:
        return int(np.count_nonzero(self.places >= 0))

    @property
    def share(self) -> float:
        return self.matched / max(len(self.names), 1)

    @property
    def unknown(self) -> list[str]:
        return [self.names[at] for at in np.flatnonzero(self.places < 0)]

    def describe(self, what: str, dropped: frozenset[str]) -> str:
        text = f"{self.matched:,} of {len(self.names):,} {what} matched"
        pairs = zip(self.names, self.places.tolist(), strict=True)
        respelt = [
            f"{name} as {self.known.known[at]}" for name, at in pairs if at >= 0 and name != self.known.known[at]
        ]
        if respelt:
            text += f" ({len(respelt):,} respelt, such as {examples(respelt[:1])})"
        if merged := self.matched - np.count_nonzero(np.bincount(self.places[self.places >= 0])):
            text += f"; {merged:,} join the same name as another, and the best score counts"
        unknown = self.unknown
        if dropped and (gone := Names(dropped).join(unknown) >= 0).any():
            text += f"; {gone.sum():,} are of rows that the split dropped"
            unknown = [unknown[at] for at in np.flatnonzero(~gone)]
        return text + (f"; not matched: {examples(unknown)}" if unknown else "")


@dataclass(frozen=True)
class Joined:
    queries: Side
    targets: Side
    swapped: bool


def _side(names: list[str], request: Request) -> Side:
    """Names as ids or as classes, whichever more of them are."""
    known = request.known
    as_ids = Side(names, known.ids, known.ids.exact(names), True)
    if as_ids.matched == len(names) > len(known.classes):
        return as_ids
    as_classes = Side(names, known.classes, known.classes.exact(names), False)
    if as_ids.share <= 0.5:
        as_classes = Side(names, known.classes, known.classes.join(names), False)
    if as_classes.share <= 0.5 or as_ids.matched > as_classes.matched:
        as_ids = Side(names, known.ids, known.ids.join(names), True)
    if as_ids.matched == as_classes.matched > 0:  # As when both are numbered from 0.
        if request.expect and request.expect.pairwise is not None:
            return as_ids if request.expect.pairwise else as_classes
        return as_classes if len(known.classes) < len(known.ids) else as_ids
    return as_classes if as_classes.matched > as_ids.matched else as_ids


def _should_swap(queries: Side, targets: Side, reading: Reading, request: Request) -> bool:
    known, options = request.known, request.options
    if options.transpose is not None:
        return options.transpose == "yes"
    if not queries.are_ids and (targets.are_ids or queries.share > targets.share):
        return True
    if known.truth is None:
        backwards = queries.share > 0.5 > targets.share
        cause = "its queries are the policy's references and its targets are not"
    elif known.splits is not None and queries.are_ids and targets.are_ids:
        tested, found = (known.splits[side.places[side.places >= 0]] == TEST for side in (queries, targets))
        backwards = not tested.any() and found.any()
        cause = "test rows are among its targets but not among its queries"
    else:
        return False
    if backwards and reading.oriented:
        flags = f"{options.flag('transpose', 'yes')} or {options.flag('transpose', 'no')}"
        message = f"{reading.name}: {cause}, as if the search ran the other way round. Say so with {flags}"
        raise options.question("transpose", message)
    return bool(backwards)


def join(gathered: Gathered, reading: Reading, request: Request) -> Joined:
    known = request.known
    queries, targets = _side(gathered.queries, request), _side(gathered.targets, request)
    swapped = _should_swap(queries, targets, reading, request)
    if swapped:
        queries, targets = targets, queries
        reading.notes.append("it is read transposed: the file's rows or queries are the targets")
    elif gathered.is_matrix and targets.are_ids:
        reading.notes.append(f"its rows are the queries ({request.options.flag('transpose', 'yes')}: its columns)")
    if not queries.are_ids:
        queries = Side(queries.names, known.ids, known.ids.join(queries.names), True)
    if targets.names and gathered.is_matrix and targets.matched < len(targets.names):
        _refuse_numbered(targets, reading, request)
    if gathered.is_matrix:
        _refuse_classless(targets, reading, request)
    if gathered.is_matrix and not targets.are_ids:
        _refuse_repeated_classes(targets, reading)
    if targets.names and not targets.matched:
        ours = f"ids such as {examples(known.ids.known[:1])} and classes such as {examples(known.classes.known[:1])}"
        raise PuntError(
            f"{reading.name}: none of its {len(targets.names):,} targets ({examples(targets.names)}) "
            f"is in {known.where}, with {ours}"
        )
    if known.truth is not None and not queries.matched:
        raise PuntError(
            f"{reading.name}: none of its {len(queries.names):,} queries ({examples(queries.names)}) "
            f"is in the labels, with ids such as {examples(known.ids.known[:1])}"
        )
    return Joined(queries, targets, swapped)


def _refuse_repeated_classes(targets: Side, reading: Reading) -> None:
    """Such as prob_kinase beside score_kinase, or beside a column kinase that marks the true class."""
    titles: dict[str, str] = {}
    for title, at in zip(targets.names, targets.places.tolist(), strict=True):
        name = targets.known.known[at] if at >= 0 else without_heading(title)
        if (first := titles.setdefault(name, title)) != title:
            cause = f"the columns {first} and {title} both stand for the class {name}"
            raise PuntError(f"{reading.name}: {cause}; keep one column for each class")


def _refuse_classless(targets: Side, reading: Reading, request: Request) -> None:
    """Name the cause, where a classifier's columns are not called after single classes."""
    classes = request.known.classes
    halves = (re.split(r"/|[ _-]vs?\.?[ _-]", name) for name in targets.names)
    if len(targets.names) > 1 and all(len(pair) == 2 and (classes.exact(pair) >= 0).all() for pair in halves):
        cause = f"its columns ({examples(targets.names)}) are one-versus-one scores; one score per class is needed"
        raise PuntError(f"{reading.name}: {cause}")
    if len(targets.names) == 1 and not targets.matched and (names_a_score(targets.names[0]) or len(classes) == 2):
        raise PuntError(
            f"{reading.name}: its one column of scores, {targets.names[0]}, names no class. For two classes, call it "
            f"after the one that a high score means, such as {examples(classes.known[-1:])}; else give one per class"
        )


def _refuse_numbered(targets: Side, reading: Reading, request: Request) -> None:
    """Columns 0, 1, 2 and so on are mere positions, unless all of them are known names."""
    size, classes = len(targets.names), len(request.known.classes)
    if set(targets.names) == set(map(str, range(size))) and not (targets.are_ids and targets.matched):
        cause = f"its {size} columns (0 to {size - 1}) are not the {classes} classes in {request.known.where}"
        advice = "one score per class is needed, in a column with the class's name"
        if size == classes * (classes - 1) // 2:
            advice += ". These look like one-versus-one scores; use decision_function_shape='ovr'"
        raise PuntError(f"{reading.name}: {cause}; {advice}")
