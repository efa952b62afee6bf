"""The user's own large database, on which PSI-BLAST builds its profiles."""

import hashlib
import re
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from punt_gui.compute.cache import key_of
from punt_gui.compute.programs import Program
from punt_gui.compute.runner import Runner
from punt_gui.core.errors import PuntError
from punt_gui.formats.fasta import iter_fasta
from punt_gui.scorers.inputs import protein
from punt_gui.scorers.sequence.blast import MAKEBLASTDB

BLASTDBCMD = Program("blastdbcmd", MAKEBLASTDB.debian, MAKEBLASTDB.conda)


def profile_options(given: str | Path, runner: Runner) -> dict[str, str]:
    """A scorer's options for a BLAST protein database, or for a FASTA file, which is formatted once into the cache."""
    path = Path(given).absolute()
    if path.suffix in (".pin", ".pal", ".psq", ".phr"):
        path = path.with_suffix("")
    if any(path.with_name(path.name + suffix).is_file() for suffix in (".pin", ".pal")):
        about = BLASTDBCMD.run("-db", path.name, "-dbtype", "prot", "-info", folder=path.parent)
        stamp = key_of(re.findall(r"[\d,]+ sequences.*|Date:.*", about))
    elif path.is_file():
        try:
            path, stamp = _formatted(path, runner)
        except OSError as error:
            raise PuntError(f"{given}: cannot be made into a BLAST database ({error})") from error
    else:
        raise PuntError(f"{given}: there is no such FASTA file or BLAST protein database to build profiles on")
    return {"profile_db": str(path), "profile_db_stamp": stamp}


def _formatted(fasta: Path, runner: Runner) -> tuple[Path, str]:
    runner.progress(f"Reading {fasta.name}", None)
    with fasta.open("rb") as file:
        stamp = hashlib.file_digest(file, "sha256").hexdigest()[:32]
    name = re.sub(r"\W", "_", fasta.name, flags=re.ASCII)
    home = runner.cache.subfolder("databases") / key_of(stamp, name)
    if not home.is_dir():
        with TemporaryDirectory(dir=home.parent) as scratch:
            made = Path(scratch, "made")
            made.mkdir()
            with Path(scratch, "clean.fa").open("w") as clean:
                for number, record in enumerate(iter_fasta(fasta, runner.progress)):
                    clean.write(f">p{number}\n{protein(record, fasta).sequence}\n")
            runner.progress(f"Making a BLAST database of {fasta.name}", None)
            MAKEBLASTDB.run("-in", "../clean.fa", "-dbtype", "prot", "-out", name, folder=made)
            with suppress(OSError):  # Another run got there first.
                made.rename(home)
    return home / name, stamp
