"""What a tuned policy does to small batches with domains of new classes, measured on held-out families."""

from collections.abc import Sequence

import numpy as np

from punt_gui.core.arrays import Bools
from punt_gui.core.progress import Progress
from punt_gui.core.resampling import FamilyBootstrap, evenly_by
from punt_gui.study.calibration import LOWEST_FLOOR, Calibration
from punt_gui.study.outcome import Truth
from punt_gui.study.settings import Settings
from punt_gui.study.study import Study
from punt_gui.tuning.examples import Calibrator, Sample
from punt_gui.tuning.intervals import Estimate


def measure_with_new_classes(
    study: Study,
    truth: Truth,
    choices: Sequence[tuple[Settings, Bools]],
    target_error: float | None,
    novel_share: float,
    progress: Progress,
) -> tuple[Estimate, Estimate]:
    """Coverage and error. Each setting comes with the test rows that had no part in choosing it.

    Its calibration is fitted without their families too, and without a like share of the references' families, whose
    decoys join theirs as the novel domains.
    """
    calibrator, families = Calibrator(study, truth), study.labels.family_codes
    test_families = families[study.labels.test_rows]
    other_families = np.setdiff1d(families, test_families)
    known: list[tuple[Sample, Bools]] = []
    novel: list[tuple[Sample, Bools]] = []
    for fold, (settings, rows) in enumerate(choices):
        progress("Measuring with new classes", fold / len(choices))
        held = np.union1d(test_families[rows], other_families[fold :: len(choices)])
        examples = calibrator.examples(settings)
        calibration = examples.without(held).fit(novel_share) if target_error else None
        for found, sample in ((known, examples.known), (novel, examples.decoys)):
            sample = sample.take(np.isin(sample.families, held))
            found.append((sample, _answered(sample, calibration, target_error)))
    known_weights = np.ones(sum(len(answered) for _, answered in known))
    novel_weights = evenly_by(np.concatenate([sample.classes for sample, _ in novel]))
    weights = np.append(
        (1 - novel_share) * known_weights / max(known_weights.sum(), 1),
        novel_share * novel_weights / max(novel_weights.sum(), 1),
    )
    answered = weights * np.concatenate([answered for _, answered in known + novel])
    wrong = answered * np.concatenate([~sample.right for sample, _ in known + novel])
    draws = FamilyBootstrap(np.concatenate([sample.families for sample, _ in known + novel]))
    return Estimate.of(draws, answered, weights), Estimate.of(draws, wrong, answered)


def _answered(sample: Sample, calibration: Calibration | None, target_error: float | None) -> Bools:
    if calibration is None or target_error is None:
        return sample.offers.accepted
    floor: float | None = LOWEST_FLOOR
    while floor is not None:
        seen = sample.stopping(calibration, floor)
        log_odds, is_early = seen.log_odds(calibration), seen.offers.stopped_early
        withheld = calibration.at(floor).lone_q_values(log_odds, calibration.expected_novel_share) > target_error
        floor = calibration.floor_above(log_odds[withheld & is_early])
    return sample.offers.accepted & ~withheld & (is_early | ~calibration.like_junk(log_odds, sample.likeness))
