"""What every benchmark shares: the result row, and timers."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from punt_gui.formats.fasta import Record
    from punt_gui.scorers.domain import Domain

ROOT = Path(__file__).resolve().parent.parent
PEER_PYTHON = Path(os.environ.get("PUNT_PEERS", ROOT / ".venv-peers")) / "bin" / "python"
PUNT = Path(sys.executable).with_name("punt")
DATA = Path(os.environ.get("PUNT_DATA", ROOT.parent / "shared" / "data"))
RELEASE = "6e7da9d"  # The commit of 0.2.0.


class Row(NamedTuple):
    """One measured figure, with the goal that it must not be over (`at_most`) or under (`at_least`)."""

    what: str
    value: float
    unit: str
    at_most: float | None = None
    at_least: float | None = None

    def __str__(self) -> str:
        goal = ""
        if self.at_most is not None:
            goal = f"≤ {self.at_most:g}: {'met' if self.value <= self.at_most else 'MISSED'}"
        if self.at_least is not None:
            goal = f"≥ {self.at_least:g}: {'met' if self.value >= self.at_least else 'MISSED'}"
        figure = f"{self.value:,.0f}" if self.value >= 1000 else f"{self.value:.3g}"
        return f"| {self.what} | {figure} {self.unit} | {goal} |"


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def calibration_error(probabilities: np.ndarray, right: np.ndarray) -> float:
    """In ten bins of probability."""
    gaps = np.bincount(np.minimum(10 * probabilities, 9).astype(int), probabilities - right)
    return float(np.abs(gaps).sum() / len(right))


def write_fasta(path: Path, domains: "Iterable[Domain | Record]") -> Path:
    path.write_text("".join(f">{domain.id} {domain.description}\n{domain.sequence}\n" for domain in domains))
    return path


@contextmanager
def released_checkout() -> Iterator[Path]:
    with TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        yield Path(folder)


class Usage(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def measure_process(command: Sequence[str | Path], folder: Path = ROOT) -> Usage:
    """Run a command, for its wall time, peak memory and output. GNU time keeps our own memory out of the peak."""
    start = time.perf_counter()
    done = subprocess.run(["/usr/bin/time", "-f", "%M", *command], capture_output=True, text=True, cwd=folder)
    elapsed = time.perf_counter() - start
    if done.returncode:
        raise RuntimeError(f"{command} failed:\n{done.stderr}")
    return Usage(elapsed, int(done.stderr.split()[-1]) * 1024 / 1e6, done.stdout)
