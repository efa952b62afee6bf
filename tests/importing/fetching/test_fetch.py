import shlex

import pytest

from punt_gui import PuntError, fetch, load_study
from punt_gui.importing.fetching.sites import SITES, likely_release
from tests.mirror import ASTRAL, CLASSES, DESCRIPTIONS, MEMBERS


@pytest.mark.parametrize("database", SITES)
def test_the_printed_command_builds_a_named_study(mirror, punt, tmp_path, database):
    status, out, _ = punt("fetch", database, "-o", tmp_path / "a folder")
    assert status == 0
    words = shlex.split(out.splitlines()[-1])
    status, _, said = punt(*words[1:], "--nn", "sw", "--svm", "none")
    assert status == 0, said
    study = load_study(words[-1])
    assert len(study.labels) == len(CLASSES) * len(MEMBERS)
    assert all(study.tree.name(code).startswith("Made-up") for code in study.classes)
    assert likely_release(SITES[database], study.title).release == SITES[database].default_release


@pytest.mark.parametrize(
    ("words", "addresses"),
    [
        (
            "scope",
            "https://scop.berkeley.edu/downloads/scopeseq-2.08/astral-scopedom-seqres-gd-sel-gs-bib-40-2.08.fa "
            "https://scop.berkeley.edu/downloads/parse/dir.des.scope.2.08-stable.txt",
        ),
        (
            "SCOP --release 1.75 --identity 95",
            "https://scop.berkeley.edu/downloads/scopseq-1.75/astral-scopdom-seqres-gd-sel-gs-bib-95-1.75.fa "
            "https://scop.berkeley.edu/downloads/parse/dir.des.scop.1.75.txt",
        ),
        (
            "cath --release v4_3 --identity 100 --only sequences",
            "https://download.cathdb.info/cath/releases/all-releases/v4_3_0/sequence-data/cath-domain-seqs-S100-v4_3_0.fa",
        ),
        (
            "ecod --release develop292 --only labels --only names",
            "http://prodata.swmed.edu/ecod/distributions/ecod.develop292.F40.domains.txt",
        ),
    ],
)
def test_listing_gives_the_makers_addresses(punt, monkeypatch, words, addresses):
    monkeypatch.delenv("PUNT_MIRROR")
    monkeypatch.delattr("punt_gui.importing.fetching.download.urlopen")
    assert punt("fetch", *words.split(), "--list")[1].split() == addresses.split()


def test_only_what_is_wanted_and_missing_is_asked_for(mirror, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = fetch("scope", only="names")
    assert names.names.parent.name == "scope-2.08" and names.sequences is None and not names.build_command
    assert fetch("scope") == fetch("scope")
    assert mirror.asked == [(DESCRIPTIONS, 0), (ASTRAL, 0)]


def test_a_mirror_on_disk(mirror, tmp_path):
    (copy := tmp_path / "my copy" / DESCRIPTIONS).parent.mkdir(parents=True)
    copy.write_bytes(mirror.files[DESCRIPTIONS])
    assert fetch("scope", tmp_path, only="names", mirror=tmp_path / "my copy").names.read_bytes() == copy.read_bytes()
    with pytest.raises(PuntError, match="no such file"):
        fetch("scope", tmp_path, mirror=tmp_path / "my copy")
    assert not mirror.asked


def test_ecods_checksums_and_its_older_name_for_sequences(mirror, tmp_path):
    mirror.files["ecod.v295.2.F40.domains.txt"] += b"\n"
    with pytest.raises(PuntError, match=r"domains.txt: the file does not have the checksum"):
        fetch("ecod", tmp_path, only="labels")
    del mirror.files["ecod.v295.2.md5"]
    mirror.files["ecod.v295.2.F40.fasta.txt"] = sequences = mirror.files.pop("ecod.v295.2.F40.fa")
    assert fetch("ecod", tmp_path).sequences.read_bytes() == sequences


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("pfam", "one of scope, cath, ecod"),
        ("scope --release ../2.08", "is no release of SCOPe"),
        ("cath --identity 40", "--identity must be one of 35, 60, 95, 100"),
        ("scope --mirror nowhere", "a mirror is a folder, or an address"),
        ("scope --mirror http://127.0.0.1:port", "a mirror is a folder, or an address"),
    ],
)
def test_a_wrong_option_is_refused_before_any_request(mirror, punt, tmp_path, words, cause):
    status, _, said = punt("fetch", *words.split(), "-o", tmp_path / "new")
    assert status == 1 and cause in said
    assert not mirror.asked and not (tmp_path / "new").exists()


def test_a_release_that_does_not_exist(mirror, tmp_path):
    with pytest.raises(PuntError, match=r"2.99.fa: the server answered 404 .* SCOPe 2.99 exists"):
        fetch("scope", tmp_path, release="2.99")


def test_the_guard_is_asked_before_the_server(mirror, tmp_path):
    (tmp_path / "dir.des.scope.2.08-stable.txt").mkdir()
    with pytest.raises(PuntError, match="it is a folder"):
        fetch("scope", tmp_path)
    assert not mirror.asked


@pytest.mark.parametrize(
    ("database", "description", "release", "identity"),
    [
        ("scope", "SCOP 1.59, under 95% identity", "1.59", 95),
        ("scope", "astral-scopedom-seqres-gd-sel-gs-bib-95-2.07", "2.07", 95),
        ("scope", "astral40-2.06", "2.06", 40),
        ("scope", "tuned at 1.25 times the error", "2.08", 95),
        ("scope", "SCOP40 structures; SCOPe 2.01 and ASTRAL", "2.01", 40),
        ("cath", "cath-domain-seqs-S95-v4_3_0", "4.3.0", 95),
        ("ecod", "ecod.develop288.F70", "288", 70),
        ("ecod", "ECOD, 40% identity", "295.2", 40),
    ],
)
def test_a_title_suggests_its_release(database, description, release, identity):
    assert likely_release(SITES[database], description)[1:] == (release, identity)
