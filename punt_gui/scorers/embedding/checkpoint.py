"""Finding an ESM-2 model's files, by its name on the Hugging Face hub or in a folder."""

import hashlib
import json
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Progress, silent
from punt_gui.scorers.embedding.download import hub_file

LARGE, MEDIUM, SMALL = "facebook/esm2_t33_650M_UR50D", "facebook/esm2_t30_150M_UR50D", "facebook/esm2_t12_35M_UR50D"
SMALLEST = "facebook/esm2_t6_8M_UR50D"
REVISIONS = {
    LARGE: "08e4846e537177426273712802403f7ba8261b6c",
    MEDIUM: "a695f6045e2e32885fa60af20c13cb35398ce30c",
    SMALL: "6fbf070e65b0b7291e7bbcd451118c216cff79d8",
    SMALLEST: "c731040fcd8d73dceaa04b0a8e6329b345b0f5df",
}
DEFAULT_MODEL = LARGE
SECOND_MODELS = {LARGE: MEDIUM, MEDIUM: SMALL}
SETTINGS, VOCABULARY, WEIGHTS = FILES = "config.json", "vocab.txt", "model.safetensors"


class Checkpoint(NamedTuple):
    config: dict[str, Any]
    tokens: list[str]
    weights: Path
    version: str  # Names the weights, wherever they lie.
    pinned: str  # Finds the same files later: a folder, a name in `REVISIONS`, or NAME@COMMIT.
    modified: int | None  # When the weights' file last changed.


def installed() -> bool:
    return all(find_spec(name) for name in ("torch", "safetensors", "huggingface_hub"))


_FOUND: dict[str, Checkpoint] = {}


def find_checkpoint(model: str, progress: Progress = silent) -> Checkpoint:
    """`model` is a folder, or NAME or NAME@REVISION on the hub. What this machine lacks is downloaded."""
    found = _FOUND.get(model)
    if not found or found.modified != _modified(found.weights):
        found = _read(model, progress)
        _FOUND[model] = _FOUND[found.pinned] = found
    return found


def _modified(path: Path) -> int | None:
    return path.stat().st_mtime_ns if path.exists() else None


def _read(model: str, progress: Progress) -> Checkpoint:
    if not installed():
        raise PuntError("ESM-2 needs the esm extra: in Punt's folder, pip install '.[esm]'")

    if Path(model).is_dir():
        pinned, file = model, Path(model).joinpath
    else:
        pinned, file = _on_hub(model, progress)
    try:
        config = json.loads(file(SETTINGS).read_bytes())
        if (config["model_type"], config["position_embedding_type"]) != ("esm", "rotary"):
            raise ValueError("it is another kind of model")
        tokens, weights = file(VOCABULARY).read_text("utf-8").split(), file(WEIGHTS)
        progress(f"Checking {Path(model).name}", None)
        with weights.open("rb") as opened:
            version = hashlib.file_digest(opened, "sha256").hexdigest()[:12]
        return Checkpoint(config, tokens, weights, version, pinned, _modified(weights))
    except PuntError:  # From the download, which knows the cause.
        raise
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise PuntError(f"{model}: not an ESM-2 model with the files {', '.join(FILES)} ({error})") from error


def _on_hub(model: str, progress: Progress) -> tuple[str, Callable[..., Path]]:
    """The model's pinned name, and a function that gives each of its files, all from one commit."""
    name, _, revision = model.partition("@")
    commit = hub_file(name, SETTINGS, progress, revision or REVISIONS.get(name)).parent.name
    pinned = name if commit == REVISIONS.get(name) else f"{name}@{commit}"
    return pinned, lambda file: hub_file(name, file, progress, commit)
