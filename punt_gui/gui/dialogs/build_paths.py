"""Which of the build dialog's fields a dropped file belongs in."""

import re
from pathlib import Path

_STRUCTURES = re.compile(r"\.(pdb\d*|ent|cif|mmcif|zip|tar|tgz|txz)(\.\w{2,3})?$|(^|[._-])(3di|ss)([._-]|$)", re.I)
_SEQUENCES = re.compile(r"\.(fa|faa|fas|fsa|fasta|pep|seq|aa)(\.\w{2,3})?$", re.I)


def sort_paths(paths: list[Path]) -> dict[str, Path]:
    """By their names, as "structures", "sequences" or "labels". A lone file of no known kind is sequences."""
    roles: dict[str, Path] = {}
    for path in paths:
        if path.is_dir() or _STRUCTURES.search(path.name):
            roles["structures"] = path.parent if "structures" in roles and not path.is_dir() else path
        else:
            table = path.suffix.lower() in (".tsv", ".csv", ".xlsx", ".punt")
            roles["sequences" if _SEQUENCES.search(path.name) or not (table or paths[1:]) else "labels"] = path
    return roles


def are_domains(paths: list[Path]) -> bool:
    """Whether these are all sequences or structures, so that there are no scores among them to import."""
    return all(path.is_dir() or _STRUCTURES.search(path.name) or _SEQUENCES.search(path.name) for path in paths)
