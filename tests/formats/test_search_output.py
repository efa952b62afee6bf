"""What search programs write."""

import gzip
import random
import shutil
import subprocess

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from punt_gui.core.errors import PuntError
from punt_gui.formats import source
from punt_gui.formats.options import ScoreOptions
from punt_gui.importing.scores import read_scores
from punt_gui.importing.stream import stream_queries

A, B, C, D = "d0x0a_", "d0x1a_", "d0x2a_", "d0x3a_"


@pytest.mark.parametrize("separator", ["\t", ",", " "])
@pytest.mark.parametrize("chunk", [64, 1 << 20])
def test_standard_columns_in_chunks_of_any_size(world, monkeypatch, separator, chunk):
    monkeypatch.setattr(source, "CHUNK_BYTES", chunk)
    path = world.write("hits.gz", gzip.compress(world.text(world.blast(), separator).replace("\n", "\r\n").encode()))
    assert world.pairs(path) == world.bits


def test_the_best_alignment_of_a_pair_counts(world):
    rows = [world.hit(A, B, 50), world.hit(A, B, 20, start=100), world.hit(D, B, 30)]
    assert world.pairs(rows) == {(A, B): 50, (D, B): 30}
    assert world.pairs(rows, score=11)[A, B] == float(rows[0][10])


@pytest.mark.parametrize("order", ["shuffled", "by target", "doubled", "twice"])
def test_reordered_hits_are_not_taken_for_rounds(world, order):
    rows = world.blast()
    rows = {
        "shuffled": sorted((rows[at] for at in np.random.default_rng(0).permutation(len(rows))), key=lambda r: r[0]),
        "by target": sorted(rows),
        "doubled": [row for row in rows for _ in range(2)],
        "twice": rows + rows,
    }[order]
    assert world.pairs(rows) == world.bits


def commented(world, blocks, fields="subject id, query id, subject title, score, bit score"):
    text = ""
    for query, iteration, rows in blocks:
        text += f"# PSIBLAST 2.12.0+\n# Iteration: {iteration}\n" if iteration else "# BLASTP 2.12.0+\n"
        text += f"# Query: {query} a title\n# Database: x\n" + (f"# Fields: {fields}\n" if rows else "")
        text += f"# {len(rows)} hits found\n" + world.text(rows)
    return text + f"# BLAST processed {len(blocks)} queries\n"


def test_comments_name_the_columns_and_the_hitless(world):
    text = commented(world, [(C, 0, []), (D, 0, [[B, D, 'a "title #1', 99, 40.5]])])
    read = world.read(world.write("hits", text.encode().replace(b"title", b"t\xeftle")))
    assert list(read.pairs()) == [(D, B, 40.5)]
    assert set(read.ids[read.listed]) == {C, D}
    assert (read.scores.source.program, read.scores.source.version) == ("BLASTP", "2.12.0+")


def test_comments_show_a_search_that_was_stopped(world):
    text = commented(world, [(D, 0, [[B, D, "t", 99, 40], [A, D, "t", 90, 30]])])
    with pytest.raises(PuntError, match="line 5: 2 hits are announced and 1 follow"):
        world.read(world.write("hits", "".join(text.splitlines(True)[:-2])))
    assert "closing line" in world.read(world.write("hits", "".join(text.splitlines(True)[:-1]))).warnings[0]


def test_an_evalue_of_zero_is_the_best_score(world):
    read = world.read(world.write("hits", commented(world, [(D, 0, [[D, B, "0.0"]])], "query id, subject id, evalue")))
    assert list(read.pairs()) == [(D, B, 0.0)]
    assert (read.scores.measure, read.scores.higher_is_better) == ("evalue", False)


def test_the_last_marked_round_counts_even_if_empty(world):
    first, second = [[A, D, "t", 9, 90], [B, D, "t", 8, 80]], [[A, D, "t", 7, 70]]
    path = world.write(
        "hits", commented(world, [(D, 1, first), (D, 2, second), (C, 1, [[A, C, "t", 5, 50]]), (C, 2, [])])
    )
    assert world.pairs(path) == {(D, A): 70}
    assert world.pairs(path, rounds="best") == {(D, A): 90, (D, B): 80, (C, A): 50}


CONVERGED = [[], ["Search has CONVERGED!"]]


def two_rounds(world):
    hit = world.hit
    return [hit(D, D, 90), hit(D, A, 50), hit(D, B, 40), hit(D, D, 80), hit(D, A, 45), hit(D, A, 20, start=90)]


def test_unmarked_rounds_start_where_the_ranking_does(world):
    rows = [*two_rounds(world), *CONVERGED, world.hit(C, C, 90), world.hit(C, C, 85)]
    assert world.pairs(rows) == {(D, D): 80, (D, A): 45, (C, C): 85}


def test_a_round_may_start_with_the_last_one_s_last_target(world):
    rows = [world.hit(D, A, 50), world.hit(D, B, 40), world.hit(D, B, 70), world.hit(D, A, 45), *CONVERGED]
    assert world.pairs(rows) == {(D, B): 70, (D, A): 45}


def test_without_psiblast_s_own_line_they_could_be_merged_searches(world):
    with pytest.raises(PuntError, match="merged searches too. Use rounds='last' .* or rounds='best'"):  # noqa: RUF043
        world.read(two_rounds(world))
    assert world.pairs(two_rounds(world), rounds="last") == {(D, D): 80, (D, A): 45}
    assert world.pairs(two_rounds(world), rounds="best") == {(D, D): 90, (D, A): 50, (D, B): 40}


@pytest.mark.parametrize("column", [1, 10, 11])
def test_psiblast_s_hits_that_were_sorted_again_are_asked_about(world, column):
    rows = sorted(
        two_rounds(world), key=lambda row: row[1] if column == 1 else float(row[column]), reverse=column == 11
    )
    with pytest.raises(PuntError, match="out of PSI-BLAST's order"):
        world.read([*rows, *CONVERGED])


@given(order=st.sampled_from(["bits", "evalue", "target", "random", "shards"]), seed=st.integers(0, 99))
@settings(max_examples=25)
def test_one_search_in_any_order_keeps_each_pair_s_best(world, order, seed):
    probability = random.Random(seed)
    weak = [world.hit(*pair, probability.uniform(5, 10), start=probability.choice([60, 200])) for pair in world.bits]
    keys = {
        "bits": lambda row: -row[11],
        "evalue": lambda row: float(row[10]),
        "target": lambda row: row[1],
        "random": lambda row: probability.random(),
        "shards": lambda row: (row[1][3], -row[11]),
    }
    rows = sorted(world.blast() + probability.sample(weak, 100), key=lambda row: (row[0], keys[order](row)))
    assert world.pairs(rows) == world.bits


def xml(rounds):
    text = '<?xml version="1.0"?>\n<BlastOutput><BlastOutput_iterations>\n'
    for number, query, hits in rounds:
        text += f"<Iteration><Iteration_query-ID>Query_{number}</Iteration_query-ID>\n"
        text += f"<Iteration_query-def>{query} a title</Iteration_query-def><Iteration_hits>\n"
        for name, title, scores in hits:
            text += f"<Hit><Hit_id>{name}</Hit_id><Hit_def>{title}</Hit_def>\n"
            text += "".join(
                f"<Hsp><Hsp_bit-score>{s}</Hsp_bit-score><Hsp_evalue>{1 / s}</Hsp_evalue></Hsp>" for s in scores
            )
            text += "</Hit>\n"
        text += "</Iteration_hits></Iteration>\n"
    return text + "</BlastOutput_iterations></BlastOutput>\n"


def test_xml(world):
    text = xml(
        [(1, D, [(C, "x", [99])]), (1, D, [("gnl|BL_ORD_ID|0", f"{A} x", [50, 20]), (B, "kinase", [40])]), (2, C, [])]
    )
    path = world.write("hits.xml", text.encode().replace(b"kinase", b"kin\xe4se"))
    assert world.pairs(path) == {(D, A): 50, (D, B): 40}
    assert world.pairs(path, score="evalue") == {(D, A): 1 / 50, (D, B): 1 / 40}
    with pytest.raises(PuntError, match="ends early, after line 9"):
        world.read(world.write("cut.xml", "".join(text.splitlines(True)[:9])))


@pytest.mark.parametrize("parameter", ["Parameters_include", "include"])
def test_xml_may_state_its_inclusion_threshold(world, parameter):
    text = xml([(1, D, [(A, "x", [50])])]).replace("<BlastOutput>", f"<BlastOutput><{parameter}>0.002</{parameter}>")
    assert world.pairs(world.write("hits.xml", text)) == {(D, A): 50}
    with pytest.raises(PuntError, match="only lists other XML files"):
        world.read(world.write("list.xml", '<BlastXML2><xi:include href="a_1.xml"/></BlastXML2>'))


def queries_of(world, text, **options):
    batches = stream_queries(world.write("new.xml", text), world.ids, world.classes, ScoreOptions(**options))
    return [name for batch in batches for name in batch.ids]


@pytest.mark.parametrize("serial", ["", "lcl|", "lcl|5310"])
def test_xml_s_serial_numbers_are_no_names(world, serial):
    text = xml([(1, "new1", [("7", f"{A} x", [50])]), (2, "new2", [])]).replace("Query_", serial)
    assert queries_of(world, text) == ["new1", "new2"]
    assert world.pairs(world.write("hits.xml", text.replace("new1", D))) == {(D, A): 50}


def test_xml_whose_ids_may_really_be_numbers(world):
    text = xml([(77, "kinase", [(A, "x", [50])]), (78, "globin", [])]).replace("Query_", "")
    with pytest.raises(PuntError, match="could be called 77, its id, or kinase.*query='id' or query='title'"):  # noqa: RUF043
        queries_of(world, text)
    assert queries_of(world, text, query="id") == ["77", "78"]
    assert queries_of(world, text, query="title") == ["kinase", "globin"]
    assert queries_of(world, xml([(1, "No definition line", [(A, "x", [50])])])) == ["Query_1"]


def test_blastp_s_xml_has_no_rounds(world):
    def blastp(*rounds):
        program = "<BlastOutput><BlastOutput_program>blastp</BlastOutput_program>"
        return world.write("hits.xml", xml(rounds).replace("<BlastOutput>", program))

    assert world.pairs(blastp((1, D, [(A, "x", [50])]), (1, D, [(B, "x", [40])]))) == {(D, A): 50, (D, B): 40}
    with pytest.raises(PuntError, match="rounds='last'"):
        world.read(blastp((1, D, [(A, "x", [50])]), (1, D, [(A, "x", [40])])))


def test_diamond_s_unaligned_rows_are_no_hits(world):
    rows = [[C, "*", *[-1] * 10], [D, "*", *[-1] * 10], world.hit(D, A, 50)]
    assert world.pairs(rows) == {(D, A): 50}
    assert list(world.pairs(rows, score=11)) == [(D, A)]


def test_foldseek_s_tm_scores_in_the_evalue_column(world):
    tm = {pair: round(0.2 + bits / 300, 4) for pair, bits in world.bits.items()}
    read = world.read([world.hit(*pair, int(100 * score), score) for pair, score in tm.items()])
    assert (read.scores.measure, read.scores.higher_is_better) == ("tm-score", True)
    assert {(query, target): score for query, target, score in read.pairs()} == tm


def foldseek(world, mode):
    """Its twelve columns, and the scores that it ranks by."""
    rows, scores = [], {}
    for row in world.blast():
        bits = row[11]
        share = round(0.2 + bits / 300, 4)
        pair = {
            "bits": (row[10], int(bits)),
            "tm-score": (share, int(100 * share)),
            "lol-score": (share, int(9 * bits)),
        }
        rows.append([*row[:10], *pair[mode]])
        scores[row[0], row[1]] = int(bits) if mode == "bits" else share
    return rows, scores


@pytest.mark.parametrize("mode", ["bits", "tm-score", "lol-score"])
@pytest.mark.parametrize("layout", ["plain", "header", "server", "server with taxa", "server, cut", "older server"])
def test_foldseek_s_modes_in_each_layout(world, mode, layout):
    rows, scores = foldseek(world, mode)
    long_columns = [90, 90, "MK-", "MKE", "1.0,2.0,3.0", "MKE"]
    if layout == "header":
        rows.insert(0, "query target fident alnlen mismatch gapopen qstart qend tstart tend evalue bits".split(" "))  # noqa: SIM905
    elif layout == "older server":
        rows = [row + long_columns for row in rows]
    elif layout != "plain":
        rest = {"server": long_columns, "server with taxa": [*long_columns, 9606, "Homo sapiens"], "server, cut": []}
        rows = [
            [row[0], f"{row[1]} a title", *row[2:10], min(row[11] / 70, 1), *row[10:], *rest[layout]] for row in rows
        ]
    if layout == "server, cut" and mode != "bits":
        with pytest.raises(
            PuntError, match=r"These hold numbers: column 11 with .*, column 12 .*, column 13 with \d+\."
        ):
            world.read(rows)
        return
    read = world.read(rows)
    assert (read.scores.measure, read.scores.higher_is_better) == (mode, True)
    assert {(query, target): score for query, target, score in read.pairs()} == scores


def test_an_evalue_that_rises_with_the_bits_in_no_known_way_is_asked_about(world):
    rows = [[row[0], row[1], *row[10:]] for row in sorted(foldseek(world, "lol-score")[0])]
    with pytest.raises(PuntError, match=r"several columns could be the score: evalue \(column 3\)"):
        world.read([["query", "target", "evalue", "bits"], *rows])


def test_further_columns_after_the_twelve_are_not_the_server_s(world):
    rows = [[*row, 90, 90, 30, "MK", "MK", "x", "y"] for row in world.blast() if float(row[10]) <= 1]
    assert world.pairs(rows) == {(row[0], row[1]): row[11] for row in rows}


@pytest.mark.parametrize("undefined", [1, 100])
def test_foldseek_s_undefined_bits_are_not_the_worst_score(world, undefined):
    rows, scores = foldseek(world, "bits")
    rows[1 : 1 + undefined] = [[*row[:11], -2147483648] for row in rows[1 : 1 + undefined]]
    with pytest.raises(PuntError, match=r"line 2: d0x0a_ has the score -2147483648, which Foldseek .* score='11'"):
        world.read(rows)
    assert len(world.pairs(rows, score=11)) == len(scores)
    assert len(world.pairs(rows, missing=-2147483648)) == len(scores) - undefined


def test_hhsuite_s_table_may_have_negative_scores(world):
    rows = [[*row[:11], round(row[11] - 16, 1)] for row in world.blast()]
    assert world.pairs(rows) == {(row[0], row[1]): row[11] for row in rows}


def test_usalign_gives_each_direction_its_own_score(world):
    header = "#PDBchain1 PDBchain2 TM1 TM2 RMSD ID1 ID2 IDali L1 L2 Lali".split(" ")  # noqa: SIM905
    row = [f"pdbs/{A}.pdb:A", f"/{D}.pdb:B", 0.7, 0.6, 2.1, 0.1, 0.1, 0.1, 80, 90, 70]
    assert world.pairs([header, row, ["#Total CPU time is 1"]]) == world.pairs([row]) == {(A, D): 0.7, (D, A): 0.6}


@pytest.mark.parametrize("program", ["hmmscan", "hmmsearch", None])
@pytest.mark.parametrize("domains", [False, True])
def test_hmmer_tables(world, program, domains):
    lines = []
    for (protein, model), score in world.margins.items():
        first, second = (model, protein) if program == "hmmscan" else (protein, model)
        names = f"{first}  - 107 {second} -  71" if domains else f"{first}  -  {second} -"
        lines.append(f'{names}  0.1 {score} 0.3 {" 7" * (13 if domains else 11)} a 5" free # text')
    if program:
        lines = [
            f"# target name accession {'tlen' * domains} query name E-value",
            *lines,
            f"# Program: {program}",
            "# [ok]",
        ]
    assert world.pairs(world.write("hits.tbl", "\n".join(lines))) == world.margins


def test_other_columns_than_the_standard_twelve_are_not_guessed(world):
    swapped = [[*row[:10], row[11], row[10]] for row in world.blast()]
    with pytest.raises(PuntError, match="not the standard BLAST ones"):
        world.read(swapped)
    assert world.pairs(swapped, score=11) == world.bits


def test_bit_scores_that_are_all_zero(world):
    with pytest.raises(PuntError, match=r"every bit score .* is 0.*E-value \(column 11\)"):
        world.read([[*row[:11], 0.0] for row in world.blast()])


@pytest.mark.parametrize(("fields", "cause"), [(7, "7 fields where 12"), (15, "15 fields where 12")])
@pytest.mark.parametrize("line", [1, 100, 144])
def test_a_broken_row_is_named(world, fields, cause, line):
    rows = world.blast()
    rows[line - 1] = (rows[line - 1] * 2)[:fields]
    with pytest.raises(PuntError, match=f"scores.tsv, line {line}: it has {cause}"):
        world.read(rows)


@pytest.mark.skipif(not shutil.which("psiblast"), reason="needs BLAST+")
def test_every_output_of_a_real_psiblast_search_agrees(world):
    random = np.random.default_rng(1)
    letters = np.array(list("ACDEFGHIKLMNPQRSTVWY"))
    ancestors = {name: random.choice(letters, 90) for name in world.classes}
    mutants = {
        n: np.where(random.random(90) < 0.4, random.choice(letters, 90), ancestors[c])
        for n, c in world.class_of.items()
    }
    fasta = world.write("set.fa", "".join(f">{name} x\n{''.join(residues)}\n" for name, residues in mutants.items()))
    subprocess.run(["makeblastdb", "-in", fasta, "-dbtype", "prot"], check=True, capture_output=True)
    found = {}
    for layout in ("7", "6", "10", "5", "16"):
        output = world.folder / f"out{layout}"
        search = ["psiblast", "-query", fasta, "-db", fasta, "-num_iterations", "2", "-outfmt", layout, "-out", output]
        subprocess.run(search, check=True, capture_output=True)
        found[layout] = {(query, target): bits for query, target, bits in read_scores(output, world.labels).pairs()}
    assert len(found["7"]) > 40
    for layout, pairs in found.items():
        assert pairs == pytest.approx(found["7"], abs=1), layout
