import gemmi
import numpy as np
import pytest

from punt_gui import PuntError
from punt_gui.core.progress import silent
from punt_gui.formats.structures.whole_chains import read_whole_chains
from tests.packs import write_structure

SEQUENCE, PLDDT = "MKVLAAGIWDEF", np.linspace(35, 95, 12)


def read(path):
    return read_whole_chains(path, silent, print)


def test_each_chain_has_its_own_numbers_in_pdb_and_in_mmcif(tmp_path):
    path = write_structure(tmp_path / "1abc.pdb", {"A": SEQUENCE, "B": SEQUENCE[::-1], "C": "GG"}, -2)
    path.write_text(path.read_text().replace("A   9 ", "A   8A"))
    gemmi.read_structure(str(path)).make_mmcif_document().write_file(str(tmp_path / "1abc.cif"))
    for first, second in (read(path), read(tmp_path / "1abc.cif")):
        assert (first.id, first.sequence, second.id, second.sequence) == ("1abc_A", SEQUENCE, "1abc_B", SEQUENCE[::-1])
        assert first.numbers == (*map(str, range(-2, 9)), "8A") and first.plddt is None


@pytest.mark.parametrize(
    ("name", "header", "b_factors", "is_predicted"),
    [
        ("AF-P1-F1-model_v4.pdb", "", PLDDT / 2, True),
        ("x.pdb", "TITLE     ESMFOLD V1 PREDICTION\n", PLDDT / 100, True),
        ("x.pdb", "", PLDDT, True),
        ("x.pdb", "", PLDDT / 2, False),
        ("x.pdb", "EXPDTA    X-RAY DIFFRACTION\nREMARK 200 STARTING MODEL: ALPHAFOLD\n", PLDDT, False),
    ],
)
def test_b_factors_are_confidences_only_in_a_prediction(tmp_path, name, header, b_factors, is_predicted):
    (chain,) = read(write_structure(tmp_path / name, {"A": SEQUENCE}, 1, b_factors, header))
    assert (chain.plddt is not None) == is_predicted
    if is_predicted:
        assert chain.plddt == pytest.approx(b_factors * (100 if b_factors.max() < 1 else 1), abs=0.6)


def test_a_file_of_something_else(tmp_path):
    (tmp_path / "notes.txt").write_text("MKVLAAGIW\n")
    with pytest.raises(PuntError, match=r"notes.txt: this is no FASTA file, and there is no usable PDB"):
        read(tmp_path / "notes.txt")
