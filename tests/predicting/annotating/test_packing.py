import zipfile
from dataclasses import replace

import numpy as np
import pytest

import punt_gui
from punt_gui import PuntError
from punt_gui.predicting.annotating.joined_chains import join_chains
from punt_gui.predicting.annotating.packing import PACK_MODEL
from punt_gui.predicting.annotating.siblings import sibling_groups
from punt_gui.study.store import pack_file
from tests.packs import CODES, member, write_references


def test_a_pack_holds_no_sequence_and_saves_to_the_same_bytes(tiny_pack, tmp_path):
    with zipfile.ZipFile(tiny_pack) as archive:
        assert all(name.endswith((".json", ".npy")) for name in archive.namelist())
        assert not any(member(CODES[0], 1, 0)[:12].encode() in archive.read(name) for name in archive.namelist())
    punt_gui.save_pack(punt_gui.load_pack(tiny_pack), tmp_path / "again.pack")
    assert (tmp_path / "again.pack").read_bytes() == tiny_pack.read_bytes()


def test_adding_embeds_only_the_new_domains(tiny_pack, punt, tmp_path, monkeypatch):
    from punt_gui.scorers.embedding import engines

    read, embedded = engines.embed, []
    monkeypatch.setattr(engines, "embed", lambda *given: embedded.extend(given[-1]) or read(*given))
    new = write_references(tmp_path / "new.fa", ["c.9.9", CODES[0]])
    status, printed, said = punt("pack", tiny_pack, "--add", new, "-o", tmp_path / "more.pack")
    assert status == 0 and "200 references in 25 classes" in printed and "8 of the 16 domains" in said
    assert len(embedded) == 8
    (protein,) = punt_gui.annotate({"p": member("c.9.9")}, pack=tmp_path / "more.pack").proteins
    assert [domain.predicted for domain in protein.domains(0.05)] == ["c.9.9"]


def test_adding_refuses_an_id_in_another_class(tiny_pack, tmp_path):
    (tmp_path / "new.fa").write_text(f">{CODES[0]}-1w c.9.9.1\n{member('c.9.9')}\n")
    with pytest.raises(PuntError, match="in other classes"):
        punt_gui.add_to_pack(tiny_pack, tmp_path / "new.fa")


def test_a_study_is_packed_whole_with_its_corrections(model, punt, tmp_path):
    fasta, study, pack = write_references(tmp_path / "r.fa", CODES[:12]), tmp_path / "s.punt", tmp_path / "s.pack"
    assert punt("build", "--sequences", fasta, "--nn", "sw", "--svm", "none", "-o", study)[0] == 0
    assert punt("correct", study, f"{CODES[0]}-1w={CODES[1]}")[0] == 0
    assert punt("pack", study, "--esm-model", model, "--code-bytes", 8, "-o", pack)[0] == 0
    packed = punt_gui.load_pack(pack)
    assert len(packed.ids) == 96 and packed.classes[packed.ids == f"{CODES[0]}-1w"] == CODES[1]


def test_what_cannot_be_packed(punt, small_file, tmp_path):
    few = write_references(tmp_path / "few.fa", CODES[:2])
    for words, cause in (([few], "needs 80 domains"), ([small_file], "the study has none"), ([], "give a study")):
        status, _, said = punt("pack", *words, "-o", tmp_path / "x.pack")
        assert status == 1 and cause in said
    assert "holds a study, not a pack" in punt("pack", few, "-o", small_file)[2]


def test_files_that_are_no_whole_pack_of_this_format(tiny_pack, small_file, tmp_path, monkeypatch):
    (cut := tmp_path / "cut.pack").write_bytes(tiny_pack.read_bytes()[:5000])
    for path, cause in ((cut, "cut short"), (small_file, "a study, not a pack"), (tmp_path / "no", "cannot be read")):
        with pytest.raises(PuntError, match=cause):
            punt_gui.load_pack(path)
    monkeypatch.setattr(pack_file, "VERSION", 0)
    with pytest.raises(PuntError, match="is in format 1"):
        punt_gui.load_pack(tiny_pack)


def test_the_bundled_pack_is_small_and_has_ids_and_codes_only():
    pack = punt_gui.load_pack()
    assert (len(pack.ids), pack.language_model.name.partition("@")[0]) == (15_127, PACK_MODEL)
    assert pack_file.BUNDLED_PACK.stat().st_size <= 40e6 and not pack.tree.has_names


@pytest.mark.slow
def test_the_bundled_pack_is_the_default_and_finds_each_copy_of_ubiquitin(model):
    from punt_gui.scorers.embedding.int8_network import UBIQUITIN

    tag, size = "MGSSHHHHHHSSG", len(UBIQUITIN)
    (protein,) = punt_gui.annotate({"diubiquitin": tag + 2 * UBIQUITIN}).proteins
    first, second = protein.domains(0.05)
    assert first.predicted == second.predicted == "d.15.1"
    assert (first.start, second.start, second.end) == pytest.approx(len(tag) + size * np.arange(3), abs=8)


@pytest.mark.parametrize("name", ["codes", "lengths", "points", "residues_mean", "in_context_inner", "probe"])
def test_arrays_that_do_not_fit_each_other(tiny_pack, name):
    pack = punt_gui.load_pack(tiny_pack)
    damaged = replace(pack, arrays=pack.arrays | {name: pack.arrays[name][..., :-1]})
    with pytest.raises(PuntError, match="is corrupt"):
        punt_gui.annotate({"p": member(CODES[0])}, pack=damaged)


def test_other_weights_are_refused(tiny_pack):
    pack = punt_gui.load_pack(tiny_pack)
    with pytest.raises(PuntError, match="its weights are not those"):
        punt_gui.annotate({"p": "MKV"}, pack=replace(pack, language_model=pack.language_model._replace(version="0")))


def test_each_reference_lies_in_one_joined_chain_where_its_cut_says():
    ids = np.array(["d1abca1", "d1abca2", *(f"d{at}xyz_" for at in range(150))], dtype=object)
    sequences = [chr(0x100 + at) * (40 + at) for at in range(len(ids))]
    chains = join_chains(sibling_groups(ids), sequences, np.arange(len(ids)) % 5, 0)
    assert chains[0].rows.tolist() == [0, 1] and any(
        (each.cuts.gap_stop > each.cuts.gap_start).any() for each in chains
    )
    assert sorted(row for chain in chains for row in chain.rows) == list(range(len(ids)))
    for chain in chains:
        for row, (start, gap_start, gap_stop, stop) in zip(chain.rows, np.transpose(chain.cuts), strict=True):
            own = [at for at, letter in enumerate(chain.sequence[::4]) if letter == sequences[row][0]]
            assert own == [*range(start, gap_start), *range(gap_stop, stop)]
