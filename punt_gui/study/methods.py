"""A method is an order in which to ask some scorers. Its `Direction` is one word for that order."""

from collections.abc import Sequence

from punt_gui.study.costs import cheapest_first
from punt_gui.study.scorer_names import FUSED, NN, SVM, scorer_tag
from punt_gui.study.study import Study

Direction = str  # One of `PAPER_DIRECTIONS`, or else the scorers' names with commas between.
PAPER_DIRECTIONS: dict[Direction, tuple[str, ...]] = {
    "nn-first": (NN, SVM),
    "svm-first": (SVM, NN),
    "nn-only": (NN,),
    "svm-only": (SVM,),
    "fused": (FUSED,),
}
_WORD_FOR = {stages: direction for direction, stages in PAPER_DIRECTIONS.items()}
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def stages_of(direction: Direction) -> tuple[str, ...]:
    return PAPER_DIRECTIONS.get(direction) or tuple(name.strip() for name in direction.split(","))


def direction_of(stages: Sequence[str]) -> Direction:
    return _WORD_FOR.get(tuple(stages)) or ",".join(stages)


def method_name(direction: Direction) -> str:
    """Such as "NN → SVM" or "forest alone"."""
    stages = stages_of(direction)
    order = " → ".join(map(scorer_tag, stages))
    return order if len(stages) > 1 or stages == (FUSED,) else f"{order} alone"


def rho_name(place: int) -> str:
    """ρ₁ for place 0, and so on."""
    return f"ρ{place + 1}".translate(_SUBSCRIPTS)


def directions(study: Study) -> list[Direction]:
    """The methods that are shown unasked, the default first.

    They are the unfused scorers in the study's order, the same in reverse, and then each scorer alone. Last is
    the study's `cascade`, if it has one.
    """
    in_order = tuple(study.unfused)
    hybrids = [in_order, in_order[::-1]] if len(in_order) > 1 else []
    orders = [*hybrids, *([name] for name in study.scorers), cascade(study)]
    return [direction_of(order) for order in orders if order]


def cascade(study: Study) -> tuple[str, ...]:
    """The fused models from the cheapest to the dearest; () unless their costs make that worth while."""
    return cheapest_first(study, [name for name, scores in study.scorers.items() if scores.is_fused])
