"""Columns that several lists have."""

from collections.abc import Callable

from punt_gui.core.arrays import Ints, Strings, strings
from punt_gui.plotting.listing import Column
from punt_gui.study.class_tree import ClassTree
from punt_gui.study.curation import Curation


def id_column(title: str, ids: Strings) -> Column:
    return Column(title, ids.take, flexible=True, least_lines=6.5)


def class_column(title: str, tree: ClassTree, codes: Callable[[Ints], Strings], tip: str = "") -> Column:
    """It shows each code with its name, and exports the code alone."""
    return Column(title, codes, tree.label, tip=tip, widest="d.58.100", flexible=True)


def remarks_column(ids: Strings, curation: Curation) -> Column:
    marks = (("flagged", curation.flags), ("relabelled", curation.corrections))

    def remark(name: str) -> str:
        return "; ".join(filter(None, [*(word for word, marked in marks if name in marked), curation.notes.get(name)]))

    def remarks(rows: Ints) -> Strings:
        return strings(map(remark, ids[rows]))

    tip = "Sorting brings those with one to the top"
    return Column("Note", remarks, key=lambda rows: remarks(rows) == "", tip=tip, flexible=True, drop_order=2)
