"""TM-align (Zhang and Skolnick 2005): the real program, on each query's best candidates from MAMMOTH."""

import re
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from punt_gui.compute.programs import Program
from punt_gui.core.arrays import Floats
from punt_gui.core.errors import PuntError
from punt_gui.formats.structures.pdb import Trace, pdb_text
from punt_gui.scorers.base import Domains, Reranker, Scorer
from punt_gui.scorers.domain import Domain
from punt_gui.scorers.structure.mammoth import Mammoth
from punt_gui.study.scores import Source

TMALIGN = Program("TMalign", "tm-align", "tmalign")


def tm_scores(query: Domain, targets: Domains) -> Floats:
    """Shape (targets, 2): the TM-score over the query's length, and over the target's."""
    scores = np.empty((len(targets), 2))
    with TemporaryDirectory(prefix="punt-") as folder:
        _write(query, Path(folder, "query.pdb"))
        for row, target in enumerate(targets):
            _write(target, Path(folder, "target.pdb"))
            output = TMALIGN.run("query.pdb", "target.pdb", folder=folder)
            found = re.findall(r"^TM-score= *(\d\.\d+)", output, re.MULTILINE)
            if len(found) != 2:
                raise PuntError(f"TMalign gave no TM-score for {query.id} against {target.id}")
            scores[row] = [float(score) for score in found]
    return scores


def _write(domain: Domain, path: Path) -> None:
    """As one chain, since TM-align reads no further than the first, and centred, so that it fits PDB's columns."""
    xyz = np.asarray(domain.trace)
    path.write_text(pdb_text([Trace("", xyz - xyz.mean(axis=0), domain.sequence)]), encoding="ascii")


@dataclass(frozen=True)
class TmAlign(Reranker):
    needs = ("trace",)
    measure = "tm-score"

    def source(self) -> Source:
        options = f"mean of the two TM-scores, on the best {self.candidates} candidates by MAMMOTH"
        return Source("TM-align", TMALIGN.version("-v"), options)

    def first(self) -> Scorer:
        return Mammoth()

    def rescore(self, query: Domain, targets: Domains) -> Floats:
        return tm_scores(query, targets).mean(axis=1)
