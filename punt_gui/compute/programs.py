"""Running outside programs."""

import os
import re
import shutil
import subprocess
import threading
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import NamedTuple

from punt_gui.core.errors import Cancelled, PuntError

STOP: ContextVar[threading.Event | None] = ContextVar("stop", default=None)
"""Once this event is set, the programs that this thread runs are ended."""


class Program(NamedTuple):
    name: str
    debian: str  # The package that has it.
    conda: str

    def path(self) -> str:
        if found := shutil.which(self.name):
            return str(Path(found).absolute())
        raise PuntError(
            f"the program {self.name} was not found. Install the package {self.debian} (Debian, Ubuntu) "
            f"or {self.conda} (Bioconda), or put {self.name} on the PATH."
        )

    def run(self, *words: str | Path, folder: str | Path | None = None) -> str:
        """Run it in `folder`, with no shell, and give its standard output."""
        pipe, stop = subprocess.PIPE, STOP.get()
        environment = os.environ | {"BLAST_USAGE_REPORT": "false"}  # BLAST would report each call to NCBI.
        with subprocess.Popen(
            [self.path(), *words],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=pipe,
            stderr=pipe,
            errors="replace",
        ) as process:
            try:
                while not (stop and stop.is_set()):
                    try:
                        output, complaint = process.communicate(timeout=0.2)
                    except subprocess.TimeoutExpired:
                        continue
                    if process.returncode:
                        last = " ".join((complaint.strip() or output.strip()).splitlines()[-3:])
                        raise PuntError(f"{self.name} failed with status {process.returncode}: {last}")
                    return output
                raise Cancelled
            finally:
                process.kill()

    def version(self, *words: str) -> str:
        """The first word with a digit in what the program prints for `words`."""
        return _version(self, self.path(), words)


@cache
def _version(program: Program, path: str, words: tuple[str, ...]) -> str:
    found = re.search(r"\S*\d[\w.+-]*", program.run(*words))
    return found[0] if found else ""
