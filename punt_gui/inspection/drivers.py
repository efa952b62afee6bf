"""Which evidence drove a fused answer, and by how much."""

from typing import NamedTuple

import numpy as np

from punt_gui.core.arrays import Floats
from punt_gui.inspection.case import Case, Contender
from punt_gui.plotting.figure import FAINT, Figure, Ruler, Series, Text, bar

_NOTABLE = np.log(1.5)  # A smaller push is left out of the sentence.
_ROUNDING = 0.15
_LONGEST_HEADING = 12
_HALF_BAR = 0.32
_LEAST_SIDE = 0.6  # Of the bars' span: the room on each side for the texts.


class Drivers(NamedTuple):
    """What each source adds to the log-odds of `favoured` against `rival`; the strongest for `favoured` first."""

    favoured: Contender
    rival: Contender
    sources: list[str]
    log_odds: Floats

    @classmethod
    def of(cls, case: Case) -> "Drivers | None":
        """The rival is the second contender or, if the model hardly considered that, its own runner-up."""
        if not case.contenders or case.contenders[0].name not in case.contributions or len(case.contributions) < 2:
            return None
        favoured, *others = case.contenders
        others += [Contender(name, "Runner-up", FAINT) for name in case.contributions if name != favoured.name]
        rival = next(each for each in others if each.name in case.contributions)
        log_odds = case.contributions[favoured.name] - case.contributions[rival.name]
        order = np.argsort(-log_odds, kind="stable")
        return cls(favoured, rival, [case.sources[at] for at in order.tolist()], log_odds[order])

    @property
    def sentence(self) -> str:
        total = self.log_odds.sum()
        ratio = f"{_times(total)} times {'as likely as' if total >= 0 else 'less likely than'}"
        rival = f"the runner-up, {self.rival.name}" if self.rival.role == "Runner-up" else self.rival.name
        sentences = [f"{self.favoured.name} is about {'as likely as' if abs(total) < _ROUNDING else ratio} {rival}."]
        if self.log_odds[0] >= _NOTABLE:
            sentences.append(f"Most for it: {self.sources[0]}.")
        if self.log_odds[-1] <= -_NOTABLE:
            sentences.append(f"Most against it: {self.sources[-1]}.")
        return " ".join(sentences)

    def figure(self) -> Figure:
        """A bar to the right multiplies the odds of the favoured class, and one to the left those of its rival."""
        span = max(float(np.ptp(np.append(self.log_odds, 0))), 2.0)
        low, high = min(self.log_odds.min(), -_LEAST_SIDE * span), max(self.log_odds.max(), _LEAST_SIDE * span)
        top = len(self.sources)
        places = range(top - 1, -1, -1)
        series = [Series("no effect", np.zeros(2), np.array([-0.5, top + 0.4]), FAINT, width=1, in_legend=False)]
        against, in_favour = f"for {self.rival.name}", f"for {self.favoured.name}"
        if max(len(against), len(in_favour)) > _LONGEST_HEADING:
            against, in_favour = "against it", "for it"
        texts = [Text(0, top, f"{against}  ", anchor=(1, 0.5)), Text(0, top, f"  {in_favour}", anchor=(0, 0.5))]
        for place, push in zip(places, self.log_odds.tolist(), strict=True):
            side, left, right = self.favoured if push >= 0 else self.rival, min(push, 0), max(push, 0)
            series.append(
                bar(f"for {side.name}", left, right, place - _HALF_BAR, place + _HALF_BAR, side.colour, False)
            )
            texts.append(Text(0, place, f"  ×{_times(push)}  ", anchor=(float(push >= 0), 0.5)))
        x, y = Ruler("", low, high), Ruler(" ", -0.5, top + 0.5, ticks=list(zip(places, self.sources, strict=True)))
        header = "evidence", f"log-odds of {self.favoured.name} against {self.rival.name}"
        numbers = [header, *zip(self.sources, self.log_odds.round(1).tolist(), strict=True)]
        return Figure("What drove the answer", x, y, series, texts, caption=self.sentence, numbers=numbers)


def _times(log_odds: float) -> str:
    """To two significant digits, which is all that is kept."""
    factor = float(f"{np.exp(abs(log_odds)):.2g}")
    return f"{factor:.1f}" if factor < 10 else f"{factor:,.0f}"
