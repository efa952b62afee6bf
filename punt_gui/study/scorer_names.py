"""What a scorer may be called, and how its name is shown."""

import re
from collections.abc import Iterable
from typing import TypeVar

from punt_gui.core.errors import PuntError

T = TypeVar("T")
NN, SVM, FUSED = "nn", "svm", "fused"  # The papers' two scorers, and the name that a fused model has by default.
QUICK = "quick"  # The best recipe's fused model on its smaller language model alone.
MOST_SCORERS = 12
_TITLES = {NN: "nearest neighbour", SVM: "SVM", FUSED: "fused model", QUICK: "quick model"}
_TAGS = {NN: "NN", SVM: "SVM", FUSED: "Fused", QUICK: "Quick"}
_NAME = re.compile(r"\w(?:[\w .+-]{0,38}[\w+])?")
# These stand where a scorer's name could: in --direction, in --lra and in the column answered_by.
_RESERVED = ("nn-first", "svm-first", "nn-only", "svm-only", "off", "both", "all", "identical", "similar")


def scorer_title(name: str) -> str:
    """For a sentence, after "the"."""
    return _TITLES.get(name, name)


def scorer_tag(name: str) -> str:
    """For an axis, a legend or a column's heading."""
    return _TAGS.get(name, name)


def is_scorer_name(name: object) -> bool:
    return isinstance(name, str) and bool(_NAME.fullmatch(name)) and name not in _RESERVED


def check_scorer_names(names: Iterable[str]) -> None:
    """Refuse a name that could be misread, names that look alike when shown, and too many."""
    shown: set[str] = set()
    for name in names:
        if name in _RESERVED:
            raise PuntError(f"a scorer cannot be named {name!r}, which has another meaning in Punt")
        if not is_scorer_name(name):
            raise PuntError(
                f"a scorer cannot be named {name!r}: use up to 40 letters, digits and _, with spaces or . + - between"
            )
        if name.casefold() in shown:
            raise PuntError(f"the scorer {name!r} is given twice")
        shown.add(name.casefold())
    if len(shown) > MOST_SCORERS:
        raise PuntError(f"there are {len(shown)} scorers, and a study holds at most {MOST_SCORERS}")


def named_inputs(inputs: Iterable[tuple[str, T | None]]) -> dict[str, T]:
    """Those that are not None, by their checked names."""
    given = [(name, each) for name, each in inputs if each is not None]
    check_scorer_names(name for name, _ in given)
    return dict(given)
