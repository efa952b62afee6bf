"""Finding an ESM-2 model's files, by its name on the Hugging Face hub or in a folder."""

import hashlib
import json
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Progress, silent
from punt_gui.scorers.esm.download import hub_file

LARGE, MEDIUM, SMALL = "facebook/esm2_t33_650M_UR50D", "facebook/esm2_t30_150M_UR50D", "facebook/esm2_t12_35M_UR50D"
DEFAULT_MODEL = LARGE
SECOND_MODELS = {LARGE: MEDIUM, MEDIUM: SMALL}
SETTINGS, VOCABULARY, WEIGHTS = FILES = "config.json", "vocab.txt", "model.safetensors"


class Checkpoint(NamedTuple):
    config: dict[str, Any]
    tokens: list[str]
    weights: Path
    version: str  # Names the weights, wherever they lie.


def installed() -> bool:
    return all(find_spec(name) for name in ("torch", "safetensors", "huggingface_hub"))


_FOUND: dict[str, Checkpoint] = {}


def find_checkpoint(model: str, progress: Progress = silent) -> Checkpoint:
    """A model that is not a folder, and not yet in the hub's cache on this machine, is downloaded."""
    if model not in _FOUND:
        _FOUND[model] = _read(model, progress)
    return _FOUND[model]


def _read(model: str, progress: Progress) -> Checkpoint:
    if not installed():
        raise PuntError("ESM-2 needs the esm extra: in Punt's folder, pip install '.[esm]'")

    def file(name: str) -> Path:
        return Path(model) / name if Path(model).is_dir() else hub_file(model, name, progress)

    try:
        config = json.loads(file(SETTINGS).read_bytes())
        if (config["model_type"], config["position_embedding_type"]) != ("esm", "rotary"):
            raise ValueError("it is another kind of model")
        tokens, weights = file(VOCABULARY).read_text("utf-8").split(), file(WEIGHTS)
        progress(f"Checking {Path(model).name}", None)
        with weights.open("rb") as opened:
            return Checkpoint(config, tokens, weights, hashlib.file_digest(opened, "sha256").hexdigest()[:12])
    except PuntError:  # From the download, which knows the cause.
        raise
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise PuntError(f"{model}: not an ESM-2 model with the files {', '.join(FILES)} ({error})") from error
