"""All that annotating needs of the references: their computed vectors, ids and classes, and what was fitted on them."""

from dataclasses import dataclass

from punt_gui.core.arrays import Arrays, Strings
from punt_gui.study.calibration import Calibration
from punt_gui.study.class_tree import ClassTree
from punt_gui.study.model import LanguageModel


@dataclass(frozen=True, eq=False)
class Pack:
    """A ready reference for `annotate`. It holds no sequence.

    Attributes
    ----------
    title : str
    ids, classes, families : array of str
        One entry for each reference.
    tree : ClassTree
        What lies above the classes, and their names.
    language_model : LanguageModel
        Its `name` is the ESM-2 model that must embed the proteins too.
    arrays : dict of str to array
        The references' compressed vectors, and the fitted models.
    calibration : Calibration
        Gives a batch's domains their q-values.
    """

    title: str
    ids: Strings
    classes: Strings
    families: Strings
    tree: ClassTree
    language_model: LanguageModel
    arrays: Arrays
    calibration: Calibration

    def __str__(self) -> str:
        return (
            f"{self.title}: {len(self.ids):,} references in {len(set(self.classes)):,} classes, "
            f"embedded with {self.language_model.name}"
        )
