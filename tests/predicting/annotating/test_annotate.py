import pickle
from urllib.parse import unquote

import numpy as np
import pytest

import punt_gui
from punt_gui import PuntError
from punt_gui.scorers.embedding import checkpoint
from tests.packs import CODES, member, write_structure
from tests.samples import read_rows

LINKER = "GGSGGSGGS"


def near(domain, start, end, slack=10):
    return abs(domain.start - start) <= slack and abs(domain.end - end) <= slack


def candidates(pack, sequences):
    proteins = {f"p{number}": sequence for number, sequence in enumerate(sequences)}
    return [protein.candidates for protein in punt_gui.annotate(proteins, pack=pack).proteins]


def test_a_new_member_of_each_class_is_recognised(tiny_pack):
    found = punt_gui.annotate({code: member(code) for code in CODES}, pack=tiny_pack)
    answers = [(protein.id, domain) for protein in found.proteins for domain in protein.domains(0.05)]
    assert sum(code == domain.predicted for code, domain in answers) >= 0.8 * len(CODES)
    assert all(domain.best_reference.startswith(domain.predicted) for _, domain in answers)
    assert pickle.loads(pickle.dumps(found)) == found


def test_two_domains_are_cut_apart(tiny_pack):
    pairs = list(zip(CODES[::2], CODES[1::2], strict=True))
    found = candidates(tiny_pack, [member(one) + LINKER + member(other) for one, other in pairs])
    whole = [(pair, each) for pair, each in zip(pairs, found, strict=True) if tuple(d.predicted for d in each) == pair]
    assert len(whole) >= len(pairs) / 2
    for (one, other), (first, second) in whole:
        middle = len(member(one)) + len(LINKER)
        assert near(first, 1, len(member(one))) and near(second, middle + 1, middle + len(member(other)))


def test_repeats_count_one_by_one(tiny_pack):
    codes = [code for code in CODES if len(member(code)) >= 52]
    found = candidates(tiny_pack, [3 * member(code) for code in codes])
    whole = sum([each.predicted for each in own] == [code] * 3 for code, own in zip(codes, found, strict=True))
    assert whole >= 4
    assert all(domain.length < 90 for own in found for domain in own)


def test_an_inserted_domain_splits_its_host(tiny_pack):
    pairs = list(zip(CODES[::2], CODES[1::2], strict=True))
    found = candidates(tiny_pack, [member(host)[:28] + member(guest) + member(host)[28:] for host, guest in pairs])
    split = [own for pair, own in zip(pairs, found, strict=True) if tuple(each.predicted for each in own) == pair]
    split = [(host, guest) for host, guest in split if len(host.segments) == 2]
    assert len(split) >= 4
    assert all(host.segments[0].end < guest.start and guest.end < host.segments[1].start for host, guest in split)


def test_linkers_tags_and_peptides_get_nothing(tiny_pack):
    assert candidates(tiny_pack, ["M", "MKVLAAGIW", "GGGGS" * 20, "H" * 60, "X" * 80]) == [()] * 5
    tagged = candidates(tiny_pack, ["HHHHHHHHHH" + member(code) for code in CODES])
    assert min(domain.start for own in tagged for domain in own) > 10


def test_a_batch_of_new_classes_gets_next_to_nothing(tiny_pack):
    found = punt_gui.annotate({f"n{at}": member(f"c.{at}.1") for at in range(80)}, pack=tiny_pack)
    assert found.n_annotated <= 1 and found.novel_share > 0.8


def test_a_long_chain_is_searched_to_its_end_and_no_residue_is_in_two_domains(tiny_pack):
    sequence = "".join(member(code, family) for family in (1, 2) for code in CODES)
    (found,) = candidates(tiny_pack, [sequence])
    residues = [at for domain in found for start, end in domain.segments for at in range(start, end + 1)]
    assert (
        len(residues) == len(set(residues)) and len(sequence) - 200 < max(residues) <= len(sequence) and len(found) > 24
    )


def test_a_stricter_target_only_takes_domains_away(tiny_pack):
    found = punt_gui.annotate({code: member(code, 3) + member(code, 4) for code in CODES}, pack=tiny_pack)
    counts = [found.at(target).n_domains for target in (1e-9, 0.01, 0.05, 0.2, 1)]
    assert counts == sorted(counts) and counts[0] == 0 < counts[-1]


@pytest.mark.parametrize("target", [0, -1, 5, float("nan")])
def test_a_target_must_be_a_share(target):
    with pytest.raises(PuntError, match="target_error"):
        punt_gui.annotate({"p": "MKV"}, target_error=target)


@pytest.mark.parametrize(
    ("proteins", "cause"),
    [
        ({}, "no protein"),
        ({"p": ""}, "p has no sequence"),
        ({"p": "MK%V"}, "'%', which is no residue"),
        ({"p": None}, "must have text"),
        ({"p": "ACGT" * 30}, "nucleotides"),
        ({"p": "MKVLW" * 10_001}, "limit is 50,000"),
    ],
)
def test_bad_proteins_are_refused(proteins, cause):
    with pytest.raises(PuntError, match=cause):
        punt_gui.annotate(proteins)


def test_a_stopped_run_goes_on_where_it_was(tiny_pack, monkeypatch):
    proteins = {f"{code}-{seed}": member(code, 1, seed) for seed in range(50, 54) for code in CODES}

    def stop_halfway(step, done):
        if step.startswith("Finding the domains") and done > 0.4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        punt_gui.annotate(proteins, pack=tiny_pack, runner=punt_gui.Runner(1, progress=stop_halfway))
    monkeypatch.delattr("punt_gui.scorers.embedding.engines._read")
    runner = punt_gui.Runner()
    resumed = punt_gui.annotate(proteins, pack=tiny_pack, runner=runner)
    assert 0 < runner.computed <= 3 and resumed == punt_gui.annotate(proteins, pack=tiny_pack)
    assert resumed.n_annotated > 0.8 * len(proteins)


def test_without_the_esm_extra_it_says_how_to_get_it(tiny_pack, monkeypatch):
    monkeypatch.setattr(checkpoint, "installed", lambda: False)
    monkeypatch.setattr(checkpoint, "_FOUND", {})
    with pytest.raises(PuntError, match=r"pip install.*\[esm\]"):
        punt_gui.annotate({"p": member(CODES[0])}, pack=tiny_pack)


def test_the_command_writes_the_three_formats(tiny_pack, punt, tmp_path):
    fasta, names, outputs = (
        tmp_path / "p.fa",
        tmp_path / "names.tsv",
        [tmp_path / f"d.{x}" for x in ("tsv", "gff3", "chop")],
    )
    fasta.write_text(f">sp|P;1 one\n{member(CODES[0]).lower()}*\n>new\n{member('c.9.9')}\n")
    names.write_text(f"class\tname\n{CODES[0]}\tGlobin-like; and more\n")
    words = ["annotate", fasta, "--with", tiny_pack, "--names", names, *(w for path in outputs for w in ("-o", path))]
    for _ in range(2):
        status, printed, said = punt(*words)
        assert (status, printed) == (0, "") and "1 domain in 1 of 2 proteins" in said
    header, domain, stretch = (line.split("\t") for line in outputs[0].read_text().splitlines())
    assert header == "id start end segments predicted name probability q_value best_reference".split()  # noqa: SIM905
    assert domain[3:6] == [f"{domain[1]}-{domain[2]}", CODES[0], "Globin-like; and more"] and float(domain[7]) <= 0.05
    assert stretch == ["new", "1", str(size := len(member("c.9.9"))), f"1-{size}", "", "unexplained", "", "", ""]
    feature = next(line for line in outputs[1].read_text().splitlines() if "polypeptide_domain" in line).split("\t")
    attributes = dict(pair.split("=") for pair in feature[8].split(";"))
    assert [unquote(feature[0]), *feature[3:5], unquote(attributes["Note"])] == [*domain[:3], domain[5]]
    assert outputs[2].read_text().splitlines()[1].split("\t")[2:] == ["1", domain[3], domain[3], CODES[0]]


def test_the_command_replaces_no_other_file(punt, tmp_path):
    fasta, other = tmp_path / "p.fa", tmp_path / "notes.gff3"
    fasta.write_text(">p\nMKV\n")
    other.write_text("##gff-version 3\n")
    assert "one of the input files" in punt("annotate", fasta, "-o", fasta)[2]
    assert "is not replaced" in punt("annotate", fasta, "-o", other)[2]


def test_a_structure_keeps_its_numbers_and_loses_its_unsure_residues(tiny_pack, punt, tmp_path):
    first, second = member(CODES[0]), member(CODES[1])
    plddt = np.repeat([90, 40], [len(first), len(second)])
    (folder := tmp_path / "structures").mkdir()
    write_structure(folder / "model.pdb", {"A": first + second}, 101, plddt, "TITLE     ALPHAFOLD MONOMER V2.0\n")
    write_structure(folder / "1abc.pdb", {"A": first, "B": second}, 101, plddt, "EXPDTA    X-RAY DIFFRACTION\n")
    status, _, said = punt("annotate", folder, "--with", tiny_pack, "-o", tmp_path / "d.tsv", "--target-error", "20%")
    assert status == 0 and "1 of 3 chains are predictions" in said
    rows = [(row["id"], row["predicted"], int(row["start"]), int(row["end"])) for row in read_rows(tmp_path / "d.tsv")]
    assert [row[:2] for row in rows] == [("1abc_A", CODES[0]), ("1abc_B", CODES[1]), ("model", CODES[0])]
    assert all(101 <= start < 111 for *_, start, _ in rows) and rows[2][3] <= 100 + len(first)
