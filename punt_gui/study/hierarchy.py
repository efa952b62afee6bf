"""The levels above a class, read from dotted codes such as SCOP's `a.1.1`, CATH's `1.10.8.10` or ECOD's `1.1.1.3`."""

import re
from collections.abc import Sequence
from typing import Literal

import numpy as np

from punt_gui.core.arrays import Ints, Strings, lookup, strings
from punt_gui.core.ranking import Top

Level = Literal["top", "fold", "class"]
LEVELS: tuple[Level, ...] = ("top", "fold", "class")
_SCOP = re.compile(r"([a-l]\.\d+)(\.\d+)*")
# CATH has six classes, and numbers its architectures from 10. ECOD's X-groups go into the thousands.
_CATH = re.compile(r"([1-6]\.[1-9]\d\d?\.\d+)(\.\d+)*")
_DOTTED = re.compile(r"(\d+)(\.\d+)+")


def ancestor(name: str, level: Level, may_be_cath: bool = True) -> str:
    """A class's fold or top-level class. A name that is no dotted code stands for itself at every level."""
    code = _SCOP.fullmatch(name) or (may_be_cath and _CATH.fullmatch(name)) or _DOTTED.fullmatch(name)
    if level == "class" or not code:
        return name
    return code[1] if level == "fold" else name.partition(".")[0]


def ancestors(names: Strings, level: Level) -> tuple[Strings, Ints]:
    """The groups at a level, and each class's group. A last entry of -1 maps "no class" to "no group".

    A fold is the first three numbers of a CATH code, but the first of an ECOD one. All the names decide which they are.
    """
    dotted = list(filter(_DOTTED.fullmatch, names))
    is_cath = sum(_CATH.fullmatch(name) is not None for name in dotted) > 0.9 * len(dotted)
    of_class = [ancestor(name, level, is_cath) for name in names]
    groups = strings(sorted(set(of_class)))
    return groups, np.append(lookup(of_class, groups), np.int32(-1))


def agreed_fold(tops: Sequence[Top], fold_of: Ints) -> Ints:
    """The fold that holds one scorer's three best classes and every scorer's best, or -1."""
    folds = np.array([fold_of[top.classes] for top in tops])
    best = folds[:, :, 0].max(axis=0)
    sure = (folds == best[:, None]).all(axis=2).any(axis=0)
    agreed = ((folds[:, :, 0] == best) | (folds[:, :, 0] < 0)).all(axis=0)
    return np.where(sure & agreed, best, -1)


def web_page(domain: str) -> tuple[str, str] | None:
    """The site and address of a domain's page, if its id has the form of a SCOP or CATH one."""
    if re.fullmatch(r"[dg]\d[a-z0-9]{3}[a-zA-Z0-9_.][a-z0-9_]", domain):
        return "SCOPe", f"https://scop.berkeley.edu/sid=d{domain[1:]}"
    if re.fullmatch(r"\d[a-z0-9]{3}[A-Za-z0-9]\d\d", domain):
        return "CATH", f"https://www.cathdb.info/version/latest/domain/{domain}"
    return None
