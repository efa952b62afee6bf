"""The classification databases' levels, and the way in which their codes spell a class's ancestors."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Database:
    """`levels` are those that a code spells, from the top down. A code that fits `pattern` lies under the code that
    is left without its last dot and what follows."""

    name: str
    levels: tuple[str, ...] = ()
    fold_level: str = ""
    pattern: str = ""
    top_names: Mapping[str, str] = field(default_factory=dict)

    def spelt_parent(self, code: str) -> str:
        return code.rpartition(".")[0] if self.pattern and re.fullmatch(self.pattern, code) else ""


SCOP = Database(
    "SCOP",
    ("SCOP class", "fold", "superfamily", "family"),
    "fold",
    r"[a-z](\.\d+)+",
    {
        "a": "All alpha proteins",
        "b": "All beta proteins",
        "c": "Alpha and beta proteins (a/b)",
        "d": "Alpha and beta proteins (a+b)",
        "e": "Multi-domain proteins (alpha and beta)",
        "f": "Membrane and cell surface proteins and peptides",
        "g": "Small proteins",
    },
)
SCOP2 = Database("SCOP2", ("SCOP class", "fold", "superfamily", "family"), "fold")
CATH = Database(
    "CATH",
    ("CATH class", "architecture", "topology", "superfamily", "S35 cluster"),
    "topology",
    r"\d(\.\d+)+",
    {"1": "Mainly Alpha", "2": "Mainly Beta", "3": "Alpha Beta", "4": "Few Secondary Structures", "6": "Special"},
)
ECOD = Database("ECOD", ("X-group", "H-group", "T-group", "F-group"), "X-group", r"\d+(\.\d+)*\.[^.]+")
# Codes such as ECOD's or the Enzyme Commission's, in a table that does not say whose they are.
DOTTED_NUMBERS = Database("dotted numbers", fold_level="level 1", pattern=r"\d+(\.\d+)+")
DOTTED_NAMES = Database("dotted names", pattern=r".+\.[^.]+")
NO_DATABASE = Database("")
DATABASES = {each.name: each for each in (SCOP, SCOP2, CATH, ECOD, DOTTED_NUMBERS, DOTTED_NAMES, NO_DATABASE)}

# CATH has six classes, and numbers its architectures from 10. ECOD's X-groups go into the thousands.
_SURELY_CATH = re.compile(r"[1-6]\.[1-9]\d\d?(\.\d+)+")
_NEARLY_ALL = 0.9


def database_of(codes: Collection[str]) -> Database:
    """Whose codes most of these are, for labels that do not say."""

    def fitting(database: Database) -> list[str]:
        return [code for code in codes if database.spelt_parent(code)]

    if 2 * len(fitting(SCOP)) > len(codes):
        return SCOP
    numbers = fitting(DOTTED_NUMBERS)
    are_decimals = all(re.fullmatch(r"\d+\.0", code) for code in numbers)  # As a column of floats is written.
    if 2 * len(numbers) > len(codes) and not are_decimals:
        is_cath = sum(_SURELY_CATH.fullmatch(code) is not None for code in numbers) > _NEARLY_ALL * len(numbers)
        return CATH if is_cath else DOTTED_NUMBERS
    # A version, as in PF00069.28, makes no group: no other class shares what stands before it.
    parents = [DOTTED_NAMES.spelt_parent(code) for code in fitting(DOTTED_NAMES)]
    return DOTTED_NAMES if len(set(parents)) < len(parents) else NO_DATABASE
