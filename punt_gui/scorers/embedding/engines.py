"""Choosing how a machine runs ESM-2, and embedding a block of sequences that way."""

from collections.abc import Sequence
from contextlib import nullcontext
from functools import lru_cache
from threading import Lock
from typing import NamedTuple

import torch

from punt_gui.core.arguments import argument
from punt_gui.core.errors import PuntError
from punt_gui.scorers.embedding import int8_network
from punt_gui.scorers.embedding.checkpoint import Checkpoint, find_checkpoint
from punt_gui.scorers.embedding.float_network import FloatNetwork
from punt_gui.scorers.embedding.int8_network import FULL_REACH, SAFE_REACH, Int8Network, multiplies_exactly
from punt_gui.scorers.embedding.windows import Embedding, SequenceWindow, batches, joined, windows_of

CPU = torch.device("cpu")
# What PyTorch raises for a device without the kernels or the memory, and `to_host` for a model too large for float16.
DEVICE_FAILURES = RuntimeError, NotImplementedError, OverflowError
_LOADING, _FEEDING = Lock(), Lock()  # Two threads crash PyTorch's MPS.


class Engine(NamedTuple):
    """A way to compute. Each has its own rounding, and so its own embeddings in the cache."""

    name: str
    batch_tokens: int
    floats: str  # PyTorch's type for the products that are not of integers.
    weight_reach: int = 0  # The largest integer weight, if there are any.
    on_device: bool = False


GPU = Engine("float16", 1 << 15, "float16", on_device=True)
INT8_BFLOAT16 = Engine("int8+bfloat16", 1024, "bfloat16", FULL_REACH)
INT8 = Engine("int8", 1024, "float32", FULL_REACH)
INT7 = Engine("int7", 1024, "float32", SAFE_REACH)
# These read one window at a time, since sums of floats depend on a batch's shape.
BFLOAT16, FLOAT32 = Engine("bfloat16", 1, "bfloat16"), Engine("float32", 1, "float32")


class Job(NamedTuple):
    """What a worker is told. It refuses if its weights are not the `version`."""

    model: str
    version: str
    depth: int  # Layers to compute.
    residue_layer: int
    integers: bool  # Whether a processor may round to 8 bits.
    device: str | None


class Abilities(NamedTuple):
    engines: list[Engine]  # Fastest first.
    remark: str = ""  # Why a device that is there cannot be used.


def find_device(name: str | None) -> torch.device:
    """By default, a GPU if there is one."""
    if name == "cpu":
        return CPU
    present = torch.accelerator.current_accelerator() if torch.accelerator.is_available() else None
    if name is None:
        return present or CPU
    names = ["cpu"]
    if present:
        names += [present.type, *(f"{present.type}:{at}" for at in range(torch.accelerator.device_count()))]
    if name not in names:
        advice = f"Give {argument('device')} one of: {', '.join(names)}"
        raise PuntError(f"PyTorch finds no device {name!r} on this machine. {advice}.")
    return torch.device(name)


def cpu_engines(job: Job) -> list[Engine]:
    rounds = int8_network.fits(_checkpoint(job).architecture) and job.integers
    engines = [each for each in (INT8_BFLOAT16, INT8, INT7) if rounds and multiplies_exactly(each.weight_reach)]
    has_bfloat16 = torch.backends.mkldnn.is_available() and torch.cpu._is_avx512_bf16_supported()
    return [each for each in (*engines, BFLOAT16, FLOAT32) if has_bfloat16 or each.floats == "float32"]


def abilities(job: Job) -> Abilities:
    """A device counts only once it has held the model and read a sequence."""
    engines, device = cpu_engines(job), find_device(job.device)
    if device == CPU:
        return Abilities(engines)
    if cause := _trial_failure(job):
        return Abilities(engines, f"{device} cannot run {job.model} ({cause}), so the CPU does")
    return Abilities([GPU, *engines])


@lru_cache
def _trial_failure(job: Job) -> str:
    try:
        _read(job, GPU, windows_of(int8_network.UBIQUITIN, _checkpoint(job).architecture.window))
    except DEVICE_FAILURES as failure:
        return str(failure).strip().partition("\n")[0] or type(failure).__name__
    return ""


def embed(job: Job, engine: Engine, sequences: Sequence[str]) -> list[Embedding]:
    """A worker that joined late and lacks the `engine` uses its own best one."""
    able = abilities(job).engines
    engine = engine if engine in able else able[0]
    cut = [windows_of(sequence, _checkpoint(job).architecture.window) for sequence in sequences]
    windows = [window for some in cut for window in some]
    found: dict[SequenceWindow, Embedding] = {}
    for batch in batches([window.tokens for window in windows], engine.batch_tokens):
        some = [windows[at] for at in batch]
        found |= zip(some, _read_somehow(job, engine, some), strict=True)
    return [joined(some, [found[window] for window in some]) for some in cut]


def _read_somehow(job: Job, engine: Engine, windows: Sequence[SequenceWindow]) -> list[Embedding]:
    """A batch that fails on a device is halved, and a single window that fails goes to the CPU."""
    try:
        return _read(job, engine, windows)
    except DEVICE_FAILURES as failure:
        if not engine.on_device:
            raise PuntError(f"{job.model}: the model cannot be run ({failure})") from failure
    if len(windows) == 1:
        return _read_somehow(job, cpu_engines(job)[0], windows)
    half = len(windows) // 2
    return _read_somehow(job, engine, windows[:half]) + _read_somehow(job, engine, windows[half:])


def _read(job: Job, engine: Engine, windows: Sequence[SequenceWindow]) -> list[Embedding]:
    """All threads share a network, and each computes on one core."""
    torch.set_num_threads(1)
    with _FEEDING if engine.on_device else nullcontext():
        with _LOADING:
            network = _network(job, engine)
        return network.read(windows, job.residue_layer)


def _checkpoint(job: Job) -> Checkpoint:
    if (checkpoint := find_checkpoint(job.model)).version != job.version:
        raise PuntError(
            f"{job.model}: a worker has the weights {checkpoint.version}, but the job began with {job.version}"
        )
    return checkpoint


@lru_cache(maxsize=2)  # A recipe has at most two models.
def _network(job: Job, engine: Engine) -> FloatNetwork | Int8Network:
    checkpoint, floats = _checkpoint(job), getattr(torch, engine.floats)
    if engine.weight_reach:
        return Int8Network(checkpoint, job.depth, engine.weight_reach, floats)
    return FloatNetwork(checkpoint, job.depth, find_device(job.device) if engine.on_device else CPU, floats)
