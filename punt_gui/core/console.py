"""Printing where the output's encoding lacks some letters, as a Windows code page does."""

import codecs
import io
import sys

_SPELLINGS = {
    "ρ": "rho", "β": "beta", "σ": "sigma", "α": "alpha", "₁": "1", "₂": "2", "→": "->", "·": "|", "−": "-", "–": "-",
    "≤": "<=", "≥": ">=", "…": "...", "“": '"', "”": '"', "›": ">", "×": "x",
}  # fmt: skip
_HANDLER = "punt-spell-out"


def spell_out_unprintable() -> None:
    """Keep the encoding, which whoever reads the output expects. Punt's signs are spelt out, and others escaped."""
    codecs.register_error(_HANDLER, _spell_out)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=_HANDLER)


def _spell_out(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    letters = error.object[error.start : error.end]
    return "".join(_SPELLINGS.get(letter) or ascii(letter)[1:-1] for letter in letters), error.end
