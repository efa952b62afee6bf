"""ESM-2 in Punt against transformers at its best batch size, with each one's distance from float32.

    python -m benchmarks.embedding [MODEL] [--device cuda] [--count N] [--fasta FILE]

Both start from sequences and end with each one's pooled layers and residue vectors on the host. On the CPU both get one
core, and the time is CPU time. It needs the esm extra and transformers. To stand in for a CPU without bfloat16 or VNNI,
give --peer-types float32 and set

    ONEDNN_MAX_CPU_ISA=AVX2 MKL_ENABLE_INSTRUCTIONS=AVX2 ATEN_CPU_CAPABILITY=avx2 \\
        NUMBA_CPU_NAME=haswell NUMBA_CPU_FEATURES=
"""

import argparse
import gzip
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from torch.nn.attention import SDPBackend, sdpa_kernel

from benchmarks.harness import DATA, Row
from punt_gui.compute.runner import Runner
from punt_gui.scorers.domain import Domain, standard_letters
from punt_gui.scorers.embedding.checkpoint import SMALL, find_checkpoint
from punt_gui.scorers.embedding.embeddings import FAST, READOUTS, Embeddings
from punt_gui.scorers.embedding.engines import Job, abilities, embed
from punt_gui.scorers.embedding.windows import batches

FASTA = DATA / "astral40-2.06.fa.gz"
COMPARED = 64  # Sequences that are also read in float32.
NOT_CUDNN = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
ATTENTION = {
    "sdpa": ("sdpa", [*NOT_CUDNN, SDPBackend.CUDNN_ATTENTION]),
    "sdpa without cuDNN": ("sdpa", NOT_CUDNN),
    "eager": ("eager", [SDPBackend.MATH]),
}


def sample(fasta: Path, count: int) -> list[str]:
    """Distinct sequences that fit one window."""
    text = (gzip.decompress if fasta.suffix == ".gz" else bytes)(fasta.read_bytes()).decode()
    sequences = sorted({standard_letters("".join(record.split("\n")[1:])) for record in text[1:].split("\n>")})
    return [
        str(one) for one in np.random.default_rng(0).permutation([one for one in sequences if len(one) <= 1022])[:count]
    ]


class Peer:
    """transformers' model, cut after the last layer that Punt reads if `cut`."""

    def __init__(self, model: str, device: str, dtype: str, attention: str, cut: bool) -> None:
        folder, (kind, self.backends) = find_checkpoint(model).weights[0].parent, ATTENTION[attention]
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        self.network = transformers.EsmModel.from_pretrained(folder, attn_implementation=kind, add_pooling_layer=False)
        self.layers = [round(depth * len(self.network.encoder.layer)) for depth in READOUTS[FAST].depths]
        if cut:
            del self.network.encoder.layer[self.layers[-1] :]
        self.network.encoder.emb_layer_norm_after = None
        self.network.to(device, getattr(torch, dtype)).eval()

    def tokenised(self, sequences: Sequence[str], budget: int) -> list:
        """Sorted by length. Its tokenizer is slow, and is left out of the time."""
        found = batches([len(one) + 2 for one in sequences], budget)
        return [
            (rows, self.tokenizer([sequences[at] for at in rows], padding=True, return_tensors="pt")) for rows in found
        ]

    @torch.inference_mode()
    def pooled(self, tokenised: list) -> np.ndarray:
        found = {}
        for rows, batch in tokenised:
            tokens, mask = (batch[name].to(self.network.device) for name in ("input_ids", "attention_mask"))
            with sdpa_kernel(self.backends):
                states = self.network(tokens, mask, output_hidden_states=True).hidden_states
            counted = torch.nn.functional.pad(mask[:, 2:], (1, 1))[:, None]
            shares = counted / counted.sum(-1, keepdim=True)
            means = torch.cat([shares @ states[layer].float() for layer in self.layers], -1)
            states[self.layers[-1]][:, 1::2].half().cpu()
            found |= zip(rows, means[:, 0].cpu().numpy(), strict=True)
        return np.array([found[row] for row in range(len(found))])


def noise(found: np.ndarray, exact: np.ndarray) -> float:
    """The root mean square error, in standard deviations of each feature over the sequences."""
    return float(np.sqrt(np.mean(((found[: len(exact)] - exact) / exact.std(axis=0)) ** 2)))


def run(
    model: str = SMALL, device: str = "cpu", count: int = 0, fasta: Path = FASTA, peer_types: Sequence[str] = ()
) -> Iterator[Row]:
    on_cpu = device == "cpu"
    sequences = sample(fasta, count or (48 if on_cpu else 4000))
    clock = time.process_time if on_cpu else time.perf_counter
    torch.set_num_threads(1)
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()

    def timed(work: Callable[..., Any], *arguments: object) -> tuple[float, Any]:
        """Residues a second, in the better of two runs."""
        times = []
        for _ in range(2):
            result = None  # Its memory serves again.
            start, result = clock(), work(*arguments)
            times.append(clock() - start)
        return sum(map(len, sequences)) / min(times), result

    def cached(some: Sequence[str]) -> np.ndarray:
        with tempfile.TemporaryDirectory() as cache:
            return Embeddings(model, Runner(1, cache, device=device)).pooled([Domain("", one) for one in some])

    peer = Peer(model, device, "float32", "sdpa without cuDNN", cut=True)
    exact = peer.pooled(peer.tokenised(sequences[:COMPARED], 1))
    checkpoint, last = find_checkpoint(model), peer.layers[-1]
    job = Job(checkpoint.pinned, checkpoint.version, last, last, True, device)
    (engine, *_), remark = abilities(job)
    if remark:
        raise RuntimeError(remark)
    embed(job, engine, sequences[:1])
    speed, _ = timed(embed, job, engine, sequences)
    yield Row(f"Punt, {Path(model).name}, {engine.name} on {device}, {len(sequences):,} domains", speed, "residues/s")
    with_cache, pooled = timed(cached, sequences)
    yield Row("the same, written to the cache and read back", with_cache, "residues/s")
    yield Row("its distance from float32", noise(pooled, exact), "SD")

    for dtype in peer_types or (["bfloat16", "float32"] if on_cpu else ["float16"]):
        speeds = {}
        for attention in ("sdpa", "eager") if on_cpu else ("sdpa", "sdpa without cuDNN"):
            peer = Peer(model, device, dtype, attention, cut=False)
            for budget in (256, 1024) if on_cpu else (1 << 14, 1 << 16):
                speeds[attention, budget], pooled = timed(peer.pooled, peer.tokenised(sequences, budget))
        attention, budget = max(speeds, key=speeds.__getitem__)
        best = speeds[attention, budget]
        yield Row(f"transformers, {dtype}, {attention}, {budget:,} tokens a batch", best, "residues/s")
        yield Row("its distance from float32", noise(pooled, exact), "SD")
        yield Row(f"Punt against transformers in {dtype}", speed / best, "times", at_least=2 if on_cpu else 1.5)
        peer = Peer(model, device, dtype, attention, cut=True)
        cut, _ = timed(peer.pooled, peer.tokenised(sequences, budget))
        yield Row("the same, with transformers cut at Punt's last layer", speed / cut, "times")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model", nargs="?", default=SMALL, help="a name on the hub, or a folder")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--count", type=int, default=0, help="of sequences (default: 48 on the CPU, else 4,000)")
    parser.add_argument("--fasta", type=Path, default=FASTA)
    parser.add_argument("--peer-types", nargs="+", default=(), metavar="DTYPE")
    for row in run(**vars(parser.parse_args())):
        print(row, flush=True)
