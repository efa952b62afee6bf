"""The backbone atoms of a PDB or mmCIF file's first model, in the file's order.

gemmi's structures will not do here: they merge the residues of two chains that share a letter, and take a TER line
for the end of all amino acids.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gemmi import cif

from punt_gui.core.errors import PuntError

ATOMS = ("CA", "CB", "N", "C")
# A backbone atom's line, or one that ends a chain or a model.
_PDB_LINE = re.compile(r"\n((?:ATOM|HETA).{8}(?: CA | CB | N  | C  |CA  |CB  |N   |C   |  C[AB]).*|TER|END|MODEL)")
# A line with a character other than printable ASCII in the 54 columns that are read.
_LINE_WITH_STRAY = re.compile(r"\n([ -~]{0,53}+)([^ -~\n])(.*)")
_COORDINATES = re.compile(r"( *-?\d+\.\d{3}){3}")
# What is wanted of mmCIF's atom_site table, each with the columns that may hold it.
_CIF_NEEDED = {
    "name": ("label_atom_id", "auth_atom_id"),
    "residue": ("label_comp_id", "auth_comp_id"),
    "number": ("auth_seq_id", "label_seq_id"),
    "x": ("Cartn_x",),
    "y": ("Cartn_y",),
    "z": ("Cartn_z",),
}
_CIF_OPTIONAL = {
    "chain": ("auth_asym_id", "label_asym_id"),
    "part": ("label_asym_id",),
    "insertion": ("pdbx_PDB_ins_code",),
    "location": ("label_alt_id",),
    "group": ("group_PDB",),
    "model": ("pdbx_PDB_model_num",),
    "b_factor": ("B_iso_or_equiv",),
}


class Atom(NamedTuple):
    name: str
    residue: str
    place: tuple[str, int | str, str, str]  # Chain, the molecule among those of that letter, number, insertion code.
    location: str  # "" unless the atom has alternate locations.
    is_hetero: bool
    xyz: tuple[float, float, float]
    b_factor: str = ""  # As it is written. A predicted structure has its pLDDT there.


def backbone_atoms(text: str) -> Iterator[Atom]:
    """A refusal gives the cause alone."""
    is_cif = re.search(r"^\s*_atom_site\.", text, re.MULTILINE) if "_atom_site." in text else None
    return _cif_atoms(text) if is_cif else _pdb_atoms(text)


def _refuse_stray_characters(text: str) -> None:
    """One would hide its atom, or shift the line's columns."""
    for found in _LINE_WITH_STRAY.finditer(text):
        before, stray, after = found.groups()
        spoils_record_name = len(before) < 4 and _COORDINATES.search(after)
        if before.startswith(("ATOM", "HETA")) or spoils_record_name:
            number = text.count("\n", 0, found.start()) + 1
            raise PuntError(f"line {number} has the stray character U+{ord(stray):04X} in column {len(before) + 1}")


def _pdb_atoms(text: str) -> Iterator[Atom]:
    text = f"\n{text}"
    _refuse_stray_characters(text)
    part, has_atoms = 0, False
    for line in _PDB_LINE.findall(text):
        if line == "TER":
            part += 1
        elif line in ("END", "MODEL"):
            if has_atoms:
                return
        else:
            try:
                if len(line) < 54 or line.count(".", 30, 54) != 3:
                    raise ValueError
                xyz = float(line[30:38]), float(line[38:46]), float(line[46:54])
            except ValueError:
                number = text.count("\n", 0, text.index(f"\n{line}")) + 1
                raise PuntError(f"line {number} does not have three numbers in columns 31 to 54") from None
            has_atoms = True
            name, location, residue = line[12:16].strip(), line[16].strip(), line[17:20]
            chain, number_text, insertion = line[20:22], line[22:26], line[26]
            yield Atom(name, residue, (chain, part, number_text, insertion), location, line[0] == "H", xyz, line[60:66])


def _cif_columns(text: str) -> dict[str, cif.Column]:
    try:
        block = next(block for block in cif.read_string(text) if len(block.find_mmcif_category("_atom_site.")))
    except StopIteration:
        raise PuntError("its atom_site table has no rows") from None
    except (RuntimeError, ValueError, IndexError) as error:
        raise PuntError(f"it cannot be read as mmCIF ({' '.join(str(error).split())})") from error
    columns = {}
    for field, tags in (_CIF_NEEDED | _CIF_OPTIONAL).items():
        present = [column for tag in tags if len(column := block.find_values(f"_atom_site.{tag}"))]
        if present:
            columns[field] = next((column for column in present if column.str(0)), present[0])
        elif field in _CIF_NEEDED:
            raise PuntError(f"its atom_site table has no column {' or '.join(tags)}")
    if len({len(column) for column in columns.values()}) > 1:
        raise PuntError("the columns of its atom_site table differ in length")
    return columns


def _cif_atoms(text: str) -> Iterator[Atom]:
    columns = _cif_columns(text)
    first_model = columns["model"].str(0) if "model" in columns else ""
    for at, name in enumerate(columns["name"]):
        if name.strip("\"'") not in ATOMS:
            continue
        row = dict.fromkeys(_CIF_OPTIONAL, "") | {field: column.str(at) for field, column in columns.items()}
        if row["model"] != first_model:
            continue
        yield Atom(
            row["name"],
            residue=row["residue"],
            place=(row["chain"], row["part"], row["number"], row["insertion"]),
            location=row["location"],
            is_hetero=row["group"] == "HETATM",
            xyz=(cif.as_number(row["x"]), cif.as_number(row["y"]), cif.as_number(row["z"])),
            b_factor=row["b_factor"],
        )
