"""From files to a study, and on to new structures."""

import shutil

import numpy as np
import pytest

from punt_gui.core.sparse import cells_of
from punt_gui.formats.structures.pdb import Trace, pdb_text
from punt_gui.formats.structures.reader import read_structures
from punt_gui.models.new_domains import score_new
from punt_gui.study.store.bundled import load_study
from tests.scorers.structure.chains import fold, moved


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Three superfamilies of three families of three domains, and a file that is no structure."""
    folder = tmp_path_factory.mktemp("domains")
    for kind, family, member in np.ndindex(3, 3, 3):
        xyz = moved(fold(kind, 50)[2 * family :], 9 * kind + 3 * family + member, noise=0.1)
        remark = f"REMARK  99 ASTRAL SCOP-sccs: a.{kind + 1}.1.{family + 1}\n"
        (folder / f"d{kind}{family}{member}.ent").write_text(remark + pdb_text([Trace("", xyz, "A" * len(xyz))]))
    (folder / "broken.pdb").write_text("<html>Not found</html>")
    return folder


def dense(scores):
    cells = cells_of(scores.matrix, 0, len(scores.matrix))
    matrix = np.full((len(scores.matrix), len(scores.targets)), -np.inf)
    matrix[cells.row, cells.column] = cells.value
    return matrix


@pytest.mark.parametrize("scorer", ["mammoth", "3di", "tmalign"])
def test_each_scorer_classifies_and_scores_new_structures_as_it_did_the_test_rows(punt, folder, tmp_path, scorer):
    if scorer == "tmalign" and not shutil.which("TMalign"):
        pytest.skip("needs TM-align")
    status, output, errors = punt("build", "--structures", folder, "--nn", scorer, "-o", tmp_path / "x.punt")
    assert status == 0
    assert "broken.pdb: this is a web page" in errors and "1 of 28 files" in output + errors
    study = load_study(tmp_path / "x.punt")
    rows = study.labels.test_rows
    assert len(study.coordinates) == 27 and len(rows) == 9
    (tmp_path / "new").mkdir()
    for name in study.labels.ids[rows]:
        shutil.copy(folder / f"{name}.ent", tmp_path / "new" / f"new-{name}.pdb")
    for scorer_name, (batch,) in score_new(study, structures=tmp_path / "new").items():
        assert study.ranking(scorer_name).top.classes[rows, 0].tolist() == study.truth[rows].tolist()
        assert dense(batch.scores) == pytest.approx(dense(study.scorers[scorer_name])[rows], abs=1e-5)


def test_ready_3di_strings_score_as_the_files_that_they_came_from(punt, folder, tmp_path):
    found = read_structures(folder).domains
    states, letters = tmp_path / "states.fa", tmp_path / "letters.fa"
    states.write_text("".join(f">{one.id}\n{one.states}\n" for one in found))
    letters.write_text("".join(f">{one.id}\n{one.sequence}\n" for one in found))
    assert punt("score", "3di", folder, "-o", tmp_path / "a.tsv")[0] == 0
    assert punt("score", "3di", states, "--sequences", letters, "-o", tmp_path / "b.tsv")[0] == 0
    table = (tmp_path / "a.tsv").read_text()
    assert table == (tmp_path / "b.tsv").read_text() and table.count("\n") == 1 + 27 * 27
    status, _, errors = punt("score", "mammoth", states, "-o", tmp_path / "c.tsv")
    assert status and "needs Cα coordinates" in errors
