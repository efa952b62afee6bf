"""Made-up annotations, of any size."""

from itertools import pairwise

import numpy as np

from punt_gui.predicting.annotating.annotations import Annotations
from punt_gui.predicting.annotating.domains import AnnotatedProtein, FoundDomain, Segment
from punt_gui.study.class_tree import ClassTree

CODES = [f"{top}.{fold}.{number}" for top in "ab" for fold in (1, 2, 18) for number in (1, 2)]


def found(code, q_value, *segments, name=""):
    return FoundDomain(tuple(Segment(*each) for each in segments), code, name, 1 - q_value, q_value, "d1refa_")


def made_up_annotations(n_proteins, seed=0):
    random, proteins = np.random.default_rng(seed), []
    for number in range(n_proteins):
        ends = np.cumsum(random.integers(30, 200, random.integers(1, 6))).tolist()
        candidates = (
            found(CODES[random.integers(len(CODES))], random.random() ** 4, (before + 5, end))
            for before, end in pairwise(ends)
        )
        proteins.append(AnnotatedProtein(f"protein_{number}", ends[-1], tuple(candidates)))
    return Annotations(tuple(proteins), 0.05, ClassTree.of_codes(CODES), 0.1)
