"""What scorers work on."""

import hashlib
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

Part = Literal["sequence", "states", "trace", "embedding"]
PART_NAMES: dict[Part, str] = {
    "sequence": "amino acids",
    "states": "3Di states",
    "trace": "Cα coordinates",
    "embedding": "embeddings",
}
AMINO_ACIDS = "ARNDCQEGHILKMFPSTWYV"
LETTERS = AMINO_ACIDS + "BZX"
_UNKNOWN = re.compile(f"[^{LETTERS}]")


def standard_letters(sequence: str) -> str:
    """Selenocysteine (U) as cysteine, pyrrolysine (O) as lysine, and all else that BLOSUM62 lacks as X."""
    return _UNKNOWN.sub("X", sequence.upper().replace("U", "C").replace("O", "K"))


@dataclass(frozen=True, eq=False)
class Domain:
    """One protein domain. The parts that it has are of one length; the others are empty."""

    id: str
    sequence: str = ""  # Of `LETTERS`.
    states: str = ""  # 3Di, in upper case.
    trace: np.ndarray | None = None  # Cα coordinates in Å: float32, shape (residues, 3).
    description: str = ""
    features: np.ndarray | None = None  # What a scorer's `prepare` adds, such as a profile or an embedding.
    embedding: np.ndarray | None = None  # The user's own vector for it, which then is its only part.

    def __len__(self) -> int:
        return len(self.sequence or self.states) or (0 if self.trace is None else len(self.trace))

    def has(self, part: Part) -> bool:
        held = getattr(self, part)
        return held is not None and len(held) > 0

    @cached_property
    def digest(self) -> str:
        """Names the content, whatever the id and description."""
        arrays = [b"" if array is None else array.tobytes() for array in (self.trace, self.features)]
        if self.embedding is not None:
            arrays.append(self.embedding.astype(np.float32).tobytes())
        digest = hashlib.blake2b(digest_size=16)
        for part in (self.sequence.encode(), self.states.encode(), *arrays):
            digest.update(len(part).to_bytes(8) + part)
        return digest.hexdigest()
