"""Joining the names in one file to those in another, when programs have respelt them."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import repeat

import numpy as np

from punt_gui.core.arrays import Ints

_CHAIN = r"(?:_MODEL_\d+)?(?:[_:](?P<chain>\w{1,4}))?"
_EXTENSION = re.compile(rf"\.(?:pdb\d?|ent|cif|mmcif|bcif|fa|faa|fasta|hmm|a3m|sto|aln)(?:\.gz)?{_CHAIN}$", re.I)
_BARE_CHAIN = re.compile(r"(?:_MODEL_\d+)?(?:_[A-Za-z0-9]|_[A-Z]{2}|:\w{1,4})$")
_VERSION = re.compile(r"(?<=^[A-Za-z]\w{4})(\w*)\.\d+$")
_HEADING = re.compile(r"^\.?(?:p|prob|proba|probability|pred|score|decision|margin|class)[_: .]", re.I)
_CODE_SUFFIX = re.compile(r"(?<=.)(?:/[a-z](?:\.\d+){3}|\|(?:[a-z]|\d+)(?:\.\d+){2,3}(?:\|.*)?)$")  # SCOP's or ECOD's.
_ECOD_NUMBER = re.compile(r"^(?:ECOD_\d+_|\d+\|(?=e\d\w{3}|[^|]+\|\d+\.\d+\.\d))([^|]+).*")  # Its uid before the id.
_RANGE = re.compile(r"(?<=.)[/_:(\[](-?\d+[A-Z]?--?\d+[A-Z]?(?:[_,]-?\d+[A-Z]?--?\d+[A-Z]?)*)[)\]]?$")
_FOLDER = re.compile(r".*[/\\](?=.)")
_GENETIC_DOMAIN = re.compile(r"^g(?=\d\w{3}\.\w$)")  # ASTRAL's g1pon.1 is SCOP's d1pon.1.
_DATABASES = frozenset(("sp", "tr", "lcl", "gi", "ref", "gb", "emb", "dbj", "pir", "prf", "gnl", "pdb", "cath"))
_AMBIGUOUS = -2


def _spellings(name: str) -> list[str]:
    """A name without what cannot be part of it: a title, a folder, a file's extension, a database's tag."""
    if name.isascii() and name.replace("_", "").isalnum() and not name.startswith("ECOD_"):
        return [name]
    name = unicodedata.normalize("NFC", name).strip().removeprefix(">")
    forms = [name]
    word, *title = name.split(maxsplit=1) or [""]
    if title and ("|" in word or any(map(str.isdigit, word))):
        name = word
    if extension := _EXTENSION.search(name):
        name = _FOLDER.sub("", _RANGE.sub(r"_\1", name[: extension.start()]))
        if chain := extension["chain"]:
            forms += [f"{name}_{chain}", name + chain]
    name = _CODE_SUFFIX.sub("", _ECOD_NUMBER.sub(r"\1", name))
    name = _RANGE.sub(r"_\1", name)  # The one way to write a range that a file's name allows.
    forms.append(_GENETIC_DOMAIN.sub("d", name))
    tag, *parts = name.split("|")
    if parts and tag in _DATABASES:
        if tag == "pdb":
            forms += ["_".join(parts), "".join(parts)]
        elif tag == "cath":
            forms += [parts[-1], re.split("[/_]", parts[-1])[0]]  # Its range may have insertion codes: /10(A)-98.
        elif tag == "gnl":
            forms.append(parts[-1] if "BL_ORD_ID" not in parts else name)
        else:
            forms += [part for part in parts if part and part not in _DATABASES]
    return forms


def _stems(name: str) -> list[str]:
    """A name without what may or may not be part of it: a folder, a chain, a range of residues, a version."""
    forms = _spellings(name)
    if name.isalnum():
        return forms
    for pattern, kept in ((_BARE_CHAIN, ""), (_RANGE, ""), (_FOLDER, ""), (_VERSION, r"\1"), (_HEADING, "")):
        forms = [*forms, *(pattern.sub(kept, form) for form in forms if pattern.search(form))]
    return forms


def _class_stems(name: str) -> list[str]:
    """A class's name without a heading such as prob_, a version or a chain. A slash in it marks no folder."""
    cuts = (_HEADING, ""), (_VERSION, r"\1"), (_BARE_CHAIN, "")
    return [pattern.sub(kept, form) for pattern, kept in cuts for form in _spellings(name)]


def without_heading(title: str) -> str:
    return _HEADING.sub("", title)


def _folded(name: str) -> list[str]:
    """A name in any letter case, and as R's `make.names` leaves it."""
    return [re.sub(r"^x(?=\d)", "", re.sub(r"[- |]", ".", form.casefold())) for form in _spellings(name)]


Respelling = Callable[[str], list[str]]


class Names:
    """Known names, to which others are joined."""

    _stems = staticmethod(_stems)

    def __init__(self, known: Iterable[str]) -> None:
        self.known = list(known)
        self._indexes: dict[Respelling, dict[str, int]] = {}

    def __len__(self) -> int:
        return len(self.known)

    @cached_property
    def _exact(self) -> dict[str, int]:
        return dict(zip(self.known, range(len(self.known)), strict=True))

    def _index(self, respell: Respelling) -> dict[str, int]:
        if respell not in self._indexes:
            index: dict[str, int] = {}
            for position, name in enumerate(self.known):
                for form in respell(name):
                    if index.setdefault(form, position) != position:
                        index[form] = _AMBIGUOUS
            self._indexes[respell] = index
        return self._indexes[respell]

    def exact(self, names: Sequence[str]) -> Ints:
        return np.fromiter(map(self._exact.get, names, repeat(-1)), np.int32, len(names))

    def join(self, names: Sequence[str]) -> Ints:
        """Each name's position among the known ones, or -1.

        A name that fits two known ones joins neither. Once a known name is taken, no less sure guess joins it.
        """
        found = self.exact(names)
        # (Of the outside name, of the known name), surest first. Never two stems: 1abc_A is not 1abc_B.
        steps = (_spellings, _spellings), (self._stems, _spellings), (_spellings, self._stems), (_folded, _folded)
        for step, (outside, inside) in enumerate(steps):
            left = np.flatnonzero(found < 0)
            taken = np.zeros(len(self), dtype=bool)
            if step:
                taken[found[found >= 0]] = True
            if not len(left) or taken.all():
                break
            index = self._index(inside)
            for at in left.tolist():
                position = next((index[form] for form in outside(names[at]) if form in index), -1)
                if position >= 0 and not taken[position]:
                    found[at] = position
        return found


class ClassNames(Names):
    _stems = staticmethod(_class_stems)


def join_ids(names: Iterable[str], known: Iterable[str]) -> Ints:
    """Each name's position in `known`, or -1, allowing for tags, folders, `.pdb`, chains, ranges and case."""
    return Names(known).join(list(names))
