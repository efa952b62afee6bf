import gzip
import io
import os
import tarfile
import zipfile

import gemmi
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import punt_gui
from punt_gui.core.errors import PuntError
from punt_gui.formats.structures import files as structures_files
from punt_gui.formats.structures.atoms import read_backbone
from punt_gui.formats.structures.pdb import Trace, pdb_text
from punt_gui.formats.structures.reader import read_structures
from punt_gui.formats.structures.states import states_of
from tests.formats.test_packing import PACKERS
from tests.scorers.structure.chains import fold

TRACE = fold(1, 20).round(3)
SEQUENCE = "ACDEFGHIKLMNPQRSTVWY"
PDB = pdb_text([Trace("one", TRACE, SEQUENCE)])
LINES = [line for line in PDB.splitlines() if line.startswith("ATOM")]


def put(line, column, text):
    return line[:column] + text + line[column + len(text) :]


def shifted(line):
    return put(line, 30, "  99.000")


def hetero(line, name):
    return put(put(line, 0, "HETATM"), 17, name)


def far(line):
    return put(line, 30, f"{float(line[30:38]) + 90:8.3f}")


def as_cif(text):
    structure = gemmi.read_pdb_string(text)
    structure.setup_entities()
    return structure.make_mmcif_document().as_string()


def tar_of(files, packing=""):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=f"w:{packing}") as archive:
        for name, data in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
    return buffer.getvalue()


# Two chains with one letter, each numbered from 1.
TWINS = [put(line, 22, f"{at % 10 + 1:4}") for at, line in enumerate(LINES)]
ORDINARY = {
    "plain": LINES,
    "models": ["MODEL        1", *LINES, "ENDMDL", "MODEL        2", *map(shifted, LINES), "ENDMDL"],
    "alternate locations": [new for line in LINES for new in (put(line, 16, "A"), put(shifted(line), 16, "B"))],
    "alternate residues": [*LINES[:4], put(LINES[4], 16, "A"), put(shifted(LINES[4]), 16, "BGLY"), *LINES[5:]],
    "only location B": [put(line, 16, "B") for line in LINES],
    "insertion codes": [put(line, 22, f"   7{code}") for line, code in zip(LINES, SEQUENCE, strict=True)],
    "selenomethionine": [*LINES[:10], hetero(LINES[10], "MSE"), *LINES[11:], "TER"],
    "selenomethionine after a break": [*LINES[:10], "TER", hetero(LINES[10], "MSE"), *LINES[11:], "TER"],
    "chains": [*(put(line, 21, "Z") for line in LINES[:9]), "TER", *LINES[9:]],
    "chains with no names": [
        *(put(line, 21, " ") for line in LINES[:10]),
        "TER",
        *(put(line, 21, f" {number:4}") for number, line in enumerate(LINES[10:], 1)),
    ],
    "numbering that starts again": [put(line, 22, f"{number % 10:4}") for number, line in enumerate(LINES)],
    "calcium and a free glycine": [
        *LINES,
        "TER",
        hetero(put(LINES[0], 12, "CA  "), " CA A 101"),
        hetero(LINES[0], "GLY A 102"),
    ],
    "chains that share a letter": [*TWINS[:10], "TER", *TWINS[10:], "TER"],
    "chains that share a letter, with no TER": TWINS,
    "a free glutamate with no TER": [*LINES, far(hetero(LINES[0], "GLU A 401")), "TER"],
    "a free glutamate with the next number": [*LINES, far(hetero(LINES[0], "GLU A  21"))],
    "a free glutamate first": [far(hetero(LINES[0], "GLU A 401")), *LINES],
    "a free glutamate between chains": [
        *LINES[:10],
        far(hetero(LINES[0], "GLU A 401")),
        *(put(line, 21, "B") for line in LINES[10:]),
    ],
    "a free glutamate under ATOM": [*LINES, "TER", far(put(LINES[0], 17, "GLU A 401"))],
    "a free selenomethionine": [*LINES, far(hetero(LINES[0], "MSE A 401"))],
    "a bound dipeptide": [*LINES, far(hetero(LINES[0], "ALA A 401")), far(hetero(LINES[1], "DAL A 402"))],
    "a modified residue before a TER": [*LINES[:10], hetero(LINES[10], "MSE"), "TER", *LINES[11:], "TER"],
    "a modified last residue after the TER": [*LINES[:19], "TER", hetero(LINES[19], "PTR"), "END"],
    "a modified first residue before a TER": [hetero(LINES[0], "DAL"), "TER", *LINES[1:], "TER"],
    "modified residues listed last": [
        *LINES[1:10],
        *LINES[11:],
        "TER",
        hetero(LINES[0], "DAL"),
        hetero(LINES[10], "MSE"),
    ],
    "all under HETATM": [put(line, 0, "HETATM") for line in LINES],
    "locations listed apart": [
        *(put(line, 16, "A") for line in LINES),
        *(put(shifted(line), 16, "B") for line in LINES),
    ],
    "an atom given twice": [*LINES[:5], LINES[4], *LINES[5:]],
    "force field names": [line.replace("HIS", "HSD").replace("CYS", "CYX") for line in LINES],
    "line numbers": [f"{line[:72]}1ABC{number:4}" for number, line in enumerate(LINES, 116)],
    "short lines, from Windows": ["\ufeff" + LINES[0], *(line[:54] + "\r" for line in LINES[1:])],
}


@pytest.mark.parametrize("name", ORDINARY)
def test_ordinary_files_give_the_same_backbone(name):
    backbone = read_backbone(("\n".join(ORDINARY[name]) + "\n").encode())
    assert backbone.sequence == SEQUENCE
    assert backbone.atoms[:, 0] == pytest.approx(TRACE)


@pytest.mark.parametrize(
    "name",
    [
        "models",
        "alternate locations",
        "insertion codes",
        "selenomethionine",
        "chains",
        "a free glutamate with no TER",
        "a modified last residue after the TER",
    ],
)
def test_mmcif_gives_the_same(name):
    backbone = read_backbone(as_cif("\n".join(ORDINARY[name])).encode())
    assert backbone.sequence == SEQUENCE
    assert backbone.atoms[:, 0] == pytest.approx(TRACE)


@pytest.mark.parametrize("between", [["TER"], []])
def test_a_homodimer_with_one_letter_keeps_both_chains(between):
    backbone = read_backbone("\n".join([*LINES, *between, *map(far, LINES)]).encode())
    assert backbone.sequence == SEQUENCE * 2
    assert backbone.atoms[20:, 0] == pytest.approx(TRACE + np.array([90, 0, 0]), abs=1e-3)


@pytest.mark.parametrize("kept", [[*range(8), 10, *range(13, 20)], [10, *range(13, 20), 19], [*range(8), 10]])
def test_a_modified_residue_between_gaps_is_no_ligand(kept):
    kept = sorted(set(kept))
    lines = [hetero(LINES[at], "MSE") if at == 10 else LINES[at] for at in kept]
    assert read_backbone("\n".join(lines).encode()).sequence == "".join(SEQUENCE[at] for at in kept)


def test_a_ligand_that_touches_the_chain_s_end_is_not_bonded_to_it():
    def residue(line):
        x = float(line[30:38])
        return [
            put(put(line, 12, name), 30, f"{x + shift:8.3f}")
            for name, shift in ((" N  ", -1.4), (" CA ", 0), (" C  ", 1.5))
        ]

    touching = put(hetero(LINES[19], "GLY A 401"), 38, f"{TRACE[19, 1] + 4:8.3f}")
    lines = [atom for line in (*LINES, touching) for atom in residue(line)]
    assert read_backbone("\n".join(lines).encode()).sequence == SEQUENCE


def atom_site(without=()):
    rows = [
        {"group_PDB": "ATOM", "id": at, "label_atom_id": "CA", "label_alt_id": ".", "label_comp_id": line[17:20]}
        | {"label_asym_id": "A", "label_seq_id": at, "auth_seq_id": at, "pdbx_PDB_model_num": 1}
        | dict(zip(("Cartn_x", "Cartn_y", "Cartn_z"), xyz, strict=True))
        for at, (line, xyz) in enumerate(zip(LINES, TRACE, strict=True), 1)
    ]
    tags = [tag for tag in rows[0] if tag not in without]
    lines = ["data_x", "loop_", *(f"_atom_site.{tag}" for tag in tags)]
    return "\n".join(lines + [" ".join(str(row[tag]) for tag in tags) for row in rows]).encode()


@pytest.mark.parametrize("column", ["label_alt_id", "id", "group_PDB", "label_asym_id", "label_seq_id", "auth_seq_id"])
def test_mmcif_needs_only_names_and_coordinates(column):
    assert read_backbone(atom_site([column])).sequence == SEQUENCE


@pytest.mark.parametrize("column", ["Cartn_y", "label_comp_id"])
def test_a_column_that_mmcif_cannot_do_without_is_named(column):
    with pytest.raises(PuntError, match=f"no column {column}"):
        read_backbone(atom_site([column]))


@pytest.mark.parametrize("ending", PACKERS)
def test_any_packing_of_a_file_or_an_archive(tmp_path, ending):
    (tmp_path / f"a.pdb.{ending}").write_bytes(PACKERS[ending](PDB.encode("utf-16")))
    (tmp_path / "set").write_bytes(PACKERS[ending](tar_of({"a.pdb": PDB.encode()})))
    for name in (f"a.pdb.{ending}", "set"):
        found = punt_gui.read_structures(tmp_path / name).domains
        assert [(one.id, one.sequence) for one in found] == [("a", SEQUENCE)]


def test_binary_cif_is_named(tmp_path):
    (tmp_path / "a.bcif").write_bytes(b"\x83\xa7encoder\xa3abc\xa7version\xa50.3.0\xaadataBlocks\x91\xaa_atom_site")
    with pytest.raises(PuntError, match="a.bcif: this is BinaryCIF.*save it as PDB or mmCIF"):  # noqa: RUF043
        read_structures(tmp_path / "a.bcif")


@pytest.mark.parametrize("kind", ["folder", "zip", "", "gz", "bz2", "xz"])
def test_folders_and_archives_name_what_they_skip(tmp_path, kind):
    files = {
        "b.PDB": PDB.encode(),
        "b.cif": as_cif(PDB).encode(),
        "deep/a.1.cif.gz": gzip.compress(as_cif(PDB).encode()),
        "1abcA00": PDB.encode(),
        "._b.pdb": b"\0\5",
        "cut.ent.gz": gzip.compress(PDB.encode())[:-30],
        "empty.pdb": b"",
        "notes.txt": b"These came from the PDB.\n",
        "peptide.pdb": "\n".join(LINES[:5]).encode(),
        "zeros.pdb": pdb_text([Trace("", np.zeros((20, 3)))]).encode(),
    }
    path = tmp_path / "set"
    if kind == "folder":
        (path / "deep").mkdir(parents=True)
        for name, data in files.items():
            (path / name).write_bytes(data)
    elif kind == "zip":
        with zipfile.ZipFile(path, "w") as archive:
            for name, data in files.items():
                archive.writestr(name, data)
    else:
        path.write_bytes(tar_of(files, kind))
    found, skipped = read_structures(path)
    assert [domain.id for domain in found] == ["1abcA00", "a.1", "b"]
    assert all(np.array_equal(domain.trace, TRACE) and len(set(domain.states)) > 3 for domain in found)
    assert skipped == [
        "cut.ent.gz: its packed data end early (it looks cut short)",
        "empty.pdb: the file is empty",
        "notes.txt: it has no amino acid with a Cα atom",
        "peptide.pdb: it has 5 residues, and a domain may have 8 to 5,000",
        "zeros.pdb: its successive Cα atoms lie 0 Å apart, where a protein's lie 3.8 Å apart",
    ]


def test_links_are_followed_once_and_odd_files_are_named(tmp_path, monkeypatch):
    monkeypatch.setattr(structures_files, "FILE_BYTES", 5000)
    (tmp_path / "a.pdb").write_text(PDB)
    (tmp_path / "big.pdb.gz").write_bytes(gzip.compress(PDB.encode() * 9))
    (tmp_path / "b.pdb").symlink_to("a.pdb")
    (tmp_path / "gone.pdb").symlink_to("nowhere")
    (tmp_path / "loop").symlink_to(".")
    os.mkfifo(tmp_path / "pipe")
    found, skipped = read_structures(tmp_path)
    assert [domain.id for domain in found] == ["a", "b"]
    assert [why.split(":")[0] for why in skipped] == ["big.pdb.gz", "gone.pdb", "pipe"]


@pytest.mark.parametrize(("packing", "kept"), [("", 3072), ("", 3200), ("", 4000), ("gz", -9), ("xz", -20)])
def test_an_archive_that_is_cut_short_is_refused(tmp_path, packing, kept):
    data = PDB.encode().ljust(2560)
    (tmp_path / "set.tar").write_bytes(tar_of({"a.pdb": data, "b.pdb": data}, packing)[:kept])
    with pytest.raises(PuntError, match=r"set\.tar: .*(cut short|end early)"):
        read_structures(tmp_path / "set.tar")


def test_refusals(tmp_path):
    with pytest.raises(PuntError, match="no usable PDB or mmCIF file"):
        read_structures(tmp_path)
    with pytest.raises(PuntError, match="absent"):
        read_structures(tmp_path / "absent")
    (tmp_path / "a.pdb").write_text(PDB)
    (tmp_path / "a.ent").write_text("\n".join(LINES[1:]))
    with pytest.raises(PuntError, match=r"a\.ent and a\.pdb give the id a two different"):
        read_structures(tmp_path)


@pytest.mark.parametrize("junk", ["********", "     nan", "        ", "  12,345"])
def test_a_coordinate_that_is_no_number_is_never_read_as_one(junk):
    with pytest.raises(PuntError, match=r"line 6.*number"):
        read_backbone("\n".join([*LINES[:5], put(LINES[5], 38, junk), *LINES[6:]]).encode())


@given(st.sampled_from([PDB, as_cif(PDB)]), st.floats(0, 1), st.integers(0, 200), st.binary(max_size=12))
def test_damage_gives_a_backbone_or_a_reason(text, where, lost, junk):
    at = int(where * len(text))
    try:
        backbone = read_backbone(text.encode()[:at] + junk + text.encode()[at + lost :])
    except PuntError as error:
        assert str(error)
    else:
        assert len(states_of(backbone.atoms)) == len(backbone.sequence)


def test_3di_strings_with_and_without_amino_acids(tmp_path):
    states, letters = tmp_path / "states.fa", tmp_path / "letters.fa"
    states.write_text("\n>b a.1.1.1\ndvvl\n>a\nDPP\n")
    letters.write_text(">a b.1.1.1\nMKV\n>extra\nA\n>b\nGGWW\n")
    assert [(one.id, one.states, one.sequence, one.trace) for one in read_structures(states).domains] == [
        ("a", "DPP", "", None),
        ("b", "DVVL", "", None),
    ]
    both = read_structures(states, letters).domains
    assert [(one.sequence, one.description) for one in both] == [("MKV", "b.1.1.1"), ("GGWW", "a.1.1.1")]
    for text, cause in (">a\nMKV\n", "no record for b"), (">a\nMK\n>b\nGGWW", "a has 2 amino acids, but 3"):
        letters.write_text(text)
        with pytest.raises(PuntError, match=cause):
            read_structures(states, letters)
    for text, cause in (">a\nDVBV\n", "line 1: a holds 'B'"), (">a\n" + "MKVLAGEIDTRS" * 50, "look like amino acids"):
        states.write_text(text)
        with pytest.raises(PuntError, match=cause):
            read_structures(states)


def test_real_files_give_foldseeks_states(shared):
    found, skipped = read_structures(shared / "data/scop40mini-1.69/whole")
    assert not skipped
    assert [(one.id, one.description, len(one.trace)) for one in found] == [
        ("d1lvaa1", "a.4.5.35", 61),
        ("d1o0va1", "b.1.1.2", 104),
        ("d1ofcx1", "a.4.1.3", 52),
        ("d1qcrd2", "a.3.1.3", 29),
        ("d1t3na2", "e.8.1.7", 273),
    ]
    theirs = {one.id: one.states for one in read_structures(shared / "data/scop40-2.01.3di.fa.gz").domains}
    assert [one.states for one in found[1:3]] == [theirs["d1o0va1"], theirs["d1ofcx1"]]
    atoms = read_backbone(gzip.decompress((shared / "data/scop40mini-1.69/whole/d1t3na2.ent.gz").read_bytes())).atoms
    atoms[:, 1:] = np.nan
    assert np.mean([a == b for a, b in zip(states_of(atoms), found[4].states, strict=True)]) > 0.7


@pytest.mark.parametrize("stray", ["\u00a0", "\ufeff", "é", "\x00", "\t"])
@given(column=st.integers(0, 53), replaces=st.booleans())
def test_a_stray_character_in_an_atom_s_line_is_refused(stray, column, replaces):
    line = LINES[4][:column] + stray + LINES[4][column + replaces :]
    with pytest.raises(PuntError, match=rf"line 5 has the stray character U\+{ord(stray):04X} in column {column + 1}$"):
        read_backbone("\n".join([*LINES[:4], line, *LINES[5:]]).encode())


def test_such_characters_elsewhere_do_no_harm():
    text = "\n".join(["REMARK   2 1.9 Å", "é", *(f"{line}\t" for line in LINES), "\x1a"])
    assert read_backbone(text.encode()).sequence == SEQUENCE


@pytest.mark.parametrize("name", ["C\u00a0A", "CA\u00a0", "C\x01A"])
def test_mmcif_refuses_them_too(name):
    before, _, after = as_cif(PDB).rpartition(" CA ")
    with pytest.raises(PuntError, match="cannot be read as mmCIF"):
        read_backbone(f"{before} {name} {after}".encode())
