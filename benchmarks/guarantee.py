"""Does tuning keep its promises? Each simulated study is tuned, then tested on thousands of new families."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from benchmarks.harness import Row
from punt_gui.exploring.simulation import Simulation, simulate
from punt_gui.exploring.uncertainty import families_under_test
from punt_gui.study.methods import directions
from punt_gui.study.outcome import Truth, evaluate
from punt_gui.study.settings import Settings
from punt_gui.tuning.candidates import Candidates, SearchSpace
from punt_gui.tuning.goal import Goal
from punt_gui.tuning.search import Tuner

STUDIES = 500
TARGET = 0.05
GOALS = {"on average": Goal(TARGET), "with confidence 0.9": Goal(TARGET, confidence=0.9)}


def true_figures(seed: int) -> list[tuple[float, float]]:
    """The true coverage and error of each goal's setting; NaN where none qualifies."""
    nn_skill, likeness, small = np.random.default_rng(seed).uniform((0.5, 0, 0.3), (0.7, 0.8, 0.8))
    simulation = Simulation(nn_skill, nn_skill + 0.15, likeness, small, test_families=1000, seed=seed)
    study, future = simulate(simulation), simulate(replace(simulation, test_families=6000), test_seed=1)
    candidates = Candidates(study, Truth.of(study), SearchSpace(directions(study)).variants(Settings()))
    tuner = Tuner(candidates, families_under_test(study), 0)
    figures = []
    for goal in GOALS.values():
        chosen, qualifies, _ = tuner.choose(goal, tuner.everyone)
        outcome = evaluate(future, candidates.settings(chosen))
        figures.append((outcome.coverage or 0, outcome.error or 0) if qualifies else (np.nan, np.nan))
    return figures


def run() -> Iterator[Row]:
    figures = np.array([true_figures(seed) for seed in range(STUDIES)])
    for (name, goal), (coverage, error) in zip(GOALS.items(), figures.transpose(1, 2, 0), strict=True):
        given = ~np.isnan(error)
        yield Row(f"5% {name}: studies that get a policy, of {STUDIES}", 100 * given.mean(), "%")
        yield Row("their mean true error", 100 * error[given].mean(), "%", at_most=100 * TARGET)
        promised = goal.confidence and 100 * goal.confidence
        yield Row(
            "their true error is at or under 5% in", 100 * (error[given] <= TARGET).mean(), "%", at_least=promised
        )
        yield Row("their mean true coverage", 100 * coverage[given].mean(), "%")
