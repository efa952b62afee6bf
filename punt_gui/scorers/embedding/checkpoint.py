"""Finding an ESM-2 model's files, by its name on the Hugging Face hub or in a folder."""

import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Progress, silent
from punt_gui.scorers.embedding.architecture import Architecture
from punt_gui.scorers.embedding.download import NotOnHub, hub_file

LARGE, MEDIUM, SMALL = "facebook/esm2_t33_650M_UR50D", "facebook/esm2_t30_150M_UR50D", "facebook/esm2_t12_35M_UR50D"
SMALLEST = "facebook/esm2_t6_8M_UR50D"
REVISIONS = {
    LARGE: "08e4846e537177426273712802403f7ba8261b6c",
    MEDIUM: "a695f6045e2e32885fa60af20c13cb35398ce30c",
    SMALL: "6fbf070e65b0b7291e7bbcd451118c216cff79d8",
    SMALLEST: "c731040fcd8d73dceaa04b0a8e6329b345b0f5df",
}
DEFAULT_MODEL = LARGE
SECOND_MODELS = {LARGE: SMALL, MEDIUM: SMALL}
SETTINGS, VOCABULARY, WEIGHTS = FILES = "config.json", "vocab.txt", "model.safetensors"
SHARD_INDEX = "model.safetensors.index.json"  # Stands in for the weights' file in a large model, and names its shards.


class Checkpoint(NamedTuple):
    architecture: Architecture
    tokens: list[str]
    weights: list[Path]
    version: str  # Names the weights, wherever they lie.
    pinned: str  # Finds the same files later: a folder, a name in `REVISIONS`, or NAME@COMMIT.
    modified: list[int | None]  # When each of the weights' files last changed.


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


def _modified(paths: list[Path]) -> list[int | None]:
    return [path.stat().st_mtime_ns if path.exists() else None for path in paths]


def _read(model: str, progress: Progress) -> Checkpoint:
    if not installed():
        raise PuntError("ESM-2 needs the esm extra: in Punt's folder, pip install '.[esm]'")

    if Path(model).is_dir():
        pinned, file = model, Path(model).joinpath
    else:
        pinned, file = _on_hub(model, progress)
    try:
        architecture = Architecture.from_config(json.loads(file(SETTINGS).read_bytes()), f"{model}: {SETTINGS}")
        tokens, weights = file(VOCABULARY).read_text("utf-8").split(), _weight_files(file)
        progress(f"Checking {Path(model).name}", None)
        return Checkpoint(architecture, tokens, weights, _version(architecture, weights), pinned, _modified(weights))
    except PuntError:  # It names the cause already.
        raise
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise PuntError(f"{model}: not an ESM-2 model with the files {', '.join(FILES)} ({error})") from error


def _weight_files(file: Callable[[str], Path]) -> list[Path]:
    with suppress(NotOnHub):
        if (whole := file(WEIGHTS)).exists():
            return [whole]
    shards = sorted(set(json.loads(file(SHARD_INDEX).read_bytes())["weight_map"].values()))
    return [file(Path(name).name) for name in shards]


def _version(architecture: Architecture, weights: list[Path]) -> str:
    """A digest of the weights, and of any setting by which the model departs from the published ones."""
    digest = hashlib.sha256()
    for path in weights:
        with path.open("rb") as opened:
            hashlib.file_digest(opened, lambda: digest)
    if architecture.departures:
        digest.update(repr(architecture.departures).encode())
    return digest.hexdigest()[:12]


def _on_hub(model: str, progress: Progress) -> tuple[str, Callable[..., Path]]:
    """The model's pinned name, and a function that gives each of its files, all from one commit."""
    name, _, revision = model.partition("@")
    commit = hub_file(name, SETTINGS, progress, revision or REVISIONS.get(name)).parent.name
    pinned = name if commit == REVISIONS.get(name) else f"{name}@{commit}"
    return pinned, lambda file: hub_file(name, file, progress, commit)
