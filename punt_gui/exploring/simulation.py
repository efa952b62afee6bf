"""Studies with simulated scores, for teaching and for checking what tuning promises."""

from dataclasses import dataclass

import numpy as np

from punt_gui.core.arrays import Floats, Ints, strings
from punt_gui.study.labels import TEST, THRESHOLD, Labels
from punt_gui.study.scores import Scores, Source
from punt_gui.study.study import Study

SIMULATED = Source("Punt", options="simulated scores; no real domains")
_CLASSES = 40
_THRESHOLD_FAMILIES = 400
_WITHIN_FAMILY = 0.75  # The share of a row's noise that its whole family has.


@dataclass(frozen=True)
class Simulation:
    """Each field but the last two runs from 0 to 1.

    A scorer's skill sets how far the true class's score stands above the noise. `likeness` is the share of that
    noise which both scorers have, and so how alike their mistakes are. `small_share` of the classes have no SVM.
    """

    nn_skill: float = 0.5
    svm_skill: float = 0.7
    likeness: float = 0.3
    small_share: float = 0.6
    test_families: int = 300
    seed: int = 0


def is_simulated(study: Study) -> bool:
    return any(scores.source == SIMULATED for scores in study.scorers.values())


def simulate(simulation: Simulation, test_seed: int = 0) -> Study:
    """The threshold rows depend on the simulation's seed alone, so another `test_seed` gives new test families."""
    parts = (
        _families(simulation, _THRESHOLD_FAMILIES, np.random.default_rng([simulation.seed, 0])),
        _families(simulation, simulation.test_families, np.random.default_rng([simulation.seed, 1, test_seed])),
    )
    classes, families, nn, svm = (np.concatenate(list(each)) for each in zip(*parts, strict=True))
    splits = np.repeat([THRESHOLD, TEST], [len(part[0]) for part in parts]).astype(np.int8)
    names = strings(f"class {code + 1:02}" for code in range(_CLASSES))
    groups = strings(
        f"family {split}.{family}" for split, family in zip(splits.tolist(), families.tolist(), strict=True)
    )
    labels = Labels(strings(f"sim{row:05}" for row in range(len(classes))), names[classes.astype(int)], groups, splits)
    large = max(1, round(_CLASSES * (1 - simulation.small_share)))
    neighbour = Scores(np.exp(nn / 2), names, False, source=SIMULATED)
    return Study(
        labels,
        {"nn": neighbour, "svm": Scores(svm[:, :large] - 2, names[:large], False, source=SIMULATED)},
        "Simulated scores",
    )


def _families(simulation: Simulation, count: int, random: np.random.Generator) -> tuple[Ints, Ints, Floats, Floats]:
    """Each row's class and family, and both scorers' scores. A few classes and a few families are large, as in SCOP."""
    popularity = 1 / np.sqrt(np.arange(1, _CLASSES + 1))
    family = np.repeat(np.arange(count), np.ceil(random.lognormal(0.5, 0.9, count)).astype(int))
    classes = random.choice(_CLASSES, count, p=popularity / popularity.sum())[family]
    noise = np.sqrt(_WITHIN_FAMILY) * random.standard_normal((3, count, _CLASSES))[:, family]
    noise += np.sqrt(1 - _WITHIN_FAMILY) * random.standard_normal(noise.shape)
    scores = np.sqrt(simulation.likeness) * noise[0] + np.sqrt(1 - simulation.likeness) * noise[1:]
    scores[:, np.arange(len(family)), classes] += 5 * np.array([[simulation.nn_skill], [simulation.svm_skill]])
    return classes, family, scores[0], scores[1]
