"""A batch under review, in figures and in words."""

import numpy as np

from punt_gui.inspection.review import UNDECIDED, Review
from punt_gui.plotting.table import percent

FIGURES = {
    "answered": "The domains that Punt has given a class.",
    "fold only": "The domains that have no safe class, and that Punt has given a fold.",
    "estimated error": "The share of Punt's answers, classes and folds together, that is expected to be wrong.",
    "seem novel": "The share of the domains that is taken to be of classes with no reference.",
    "decided by you": "The domains that you have accepted, relabelled or rejected.",
    "in the release": "Punt's answers, less those that you have rejected, and with the classes that you have given.",
}


def batch_figures(review: Review) -> dict[str, str]:
    """Those of `FIGURES` that are known."""
    predictions, estimate = review.batch.predictions, review.batch.predictions.estimate
    figures = {"answered": f"{np.count_nonzero(review.answered):,} of {len(predictions.ids):,}"}
    if n_folds := np.count_nonzero(predictions.gets_fold):
        figures["fold only"] = f"{n_folds:,}"
    if predictions.overall_error is not None:
        figures["estimated error"] = percent(predictions.overall_error)
    if estimate and estimate.from_batch:
        figures["seem novel"] = f"{estimate.novel_share:.0%}"
    figures["decided by you"] = f"{np.count_nonzero(review.decisions != UNDECIDED):,}"
    return figures | {"in the release": f"{np.count_nonzero(review.released):,}"}


def batch_caption(review: Review) -> str:
    predictions, sentences = review.batch.predictions, [f"From {review.batch.title}."]
    if not predictions.estimate:
        sentences.append("Its error cannot be estimated: the policy is old, or its study has too few right answers.")
    elif not predictions.estimate.from_batch:
        novel = f"{predictions.estimate.novel_share:.0%}"
        sentences.append(f"The batch is too small to estimate from, so {novel} of it is taken to be novel.")
    if withheld := np.count_nonzero(predictions.withheld):
        sentences.append(f"Withheld to hold the target of {percent(predictions.q_limit)}: {withheld:,}.")
    if review.verdicts and review.expected_mistakes is not None:
        sentences.append(
            f"Mistakes expected among the answers that you have not checked: {review.expected_mistakes:.1f}."
        )
    return " ".join(sentences)
