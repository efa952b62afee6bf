"""Runs the blocks that the cache lacks, on this machine's cores or on a Dask cluster."""

import sys
import threading
from collections.abc import Callable, Hashable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import cache as cache_calls
from itertools import islice
from pathlib import Path
from time import monotonic
from typing import Any, Literal, NamedTuple

import joblib

from punt_gui.compute.cache import Cache, pack, unpack
from punt_gui.compute.cluster import Cluster
from punt_gui.compute.programs import STOP
from punt_gui.core.arrays import Arrays
from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Note, Progress, ignore, silent
from punt_gui.study.store.folders import user_folder

Place = Literal["threads", "processes", "device", "here"]
"""Where blocks run. "device" is one thread, which feeds a GPU. "here" is threads, for blocks whose input is large;
a cluster takes all other kinds."""


class Block(NamedTuple):
    """A call, the key that its arrays are cached under, and its cost against the step's other blocks."""

    key: str
    cost: float
    function: Callable[..., Any]
    arguments: tuple[Any, ...]


def _packed_result(function: Callable[..., Arrays], arguments: tuple[Any, ...]) -> bytes:
    try:
        return pack(function(*arguments))
    except OSError as error:
        raise PuntError(f"a scorer could not use its temporary files ({error}); check TMPDIR and its space") from error


def time_left(seconds: float) -> str:
    if seconds < 55:
        return f"{max(5, 5 * round(seconds / 5))} s left"
    minutes = round(seconds / 60)
    return f"{minutes} min left" if minutes < 90 else f"{minutes // 60} h {minutes % 60} min left"


class Runner:
    """Where long work runs and is kept, and who hears of its progress. Use it in a `with` statement.

    Parameters
    ----------
    jobs : int, optional
        The CPU cores to use; by default all.
    cache : path, optional
        By default, the user's cache folder.
    scheduler : str, optional
        A Dask scheduler's address.
    progress : callable, optional
        Is given each step's name and its share done.
    device : str, optional
        Where a language model runs, as PyTorch names it; by default a GPU if there is one.
    note : callable, optional
        Is told if the CPU has to stand in for that device.
    """

    def __init__(
        self,
        jobs: int | None = None,
        cache: str | Path | None = None,
        scheduler: str | None = None,
        progress: Progress = silent,
        device: str | None = None,
        note: Note = ignore,
    ) -> None:
        if jobs is not None and jobs < 1:
            raise PuntError(f"the number of jobs must be at least 1, not {jobs}")
        self.jobs = jobs or joblib.cpu_count()
        self.cache = Cache(Path(cache) if cache else user_folder("cache"))
        self.progress, self.device = progress, device
        self.note_once = cache_calls(note)
        self.computed = 0  # Blocks that were not in the cache.
        self._cluster = Cluster(scheduler) if scheduler else None

    def __enter__(self) -> "Runner":
        return self

    def __exit__(self, *error: object) -> None:
        if self._cluster:
            self._cluster.close()
        if self.computed and not any(error):
            self.cache.prune()

    def run(self, step: str, blocks: Callable[[], Iterable[Block]], place: Place = "threads") -> None:
        """Bring every block into the cache. `blocks` is called twice, so that they need never be held all at once."""
        self.progress(step, None)
        cached = missing = 0.0
        for block in blocks():
            if block.key in self.cache:
                cached += block.cost
            else:
                missing += block.cost
        if not missing:
            return
        waiting = (
            Block(block.key, block.cost, _packed_result, (block.function, block.arguments))
            for block in blocks()
            if block.key not in self.cache
        )
        self.compute(step, waiting, lambda block, packed: self.cache.store(block.key, packed), missing, cached, place)

    def compute(
        self,
        step: str,
        blocks: Iterator[Block],
        keep: Callable[[Block, Any], None],
        cost: float,
        cached_cost: float = 0,
        place: Place = "threads",
    ) -> None:
        """Run every block, and hand each result to `keep` in this thread. `cost` is that of all the `blocks`."""
        running: dict[Future[Any], Block] = {}
        done, start, finish = 0.0, monotonic(), None
        with self._executor(place) as (executor, width):
            while True:
                cores = width()
                for block in islice(blocks, max(0, 2 * max(cores, 1) - len(running))):
                    running[executor.submit(block.function, *block.arguments)] = block
                if not running:
                    return
                for future in wait(running, timeout=0.05, return_when=FIRST_COMPLETED).done:
                    block = running.pop(future)
                    keep(block, future.result())
                    self.computed += 1
                    done += block.cost
                    finish = start + (monotonic() - start) * cost / done
                now = monotonic()
                remark = f" ({time_left(finish - now)})" if finish and now > start + 1 else ""
                remark = remark if cores else " (waiting for a worker)"
                self.progress(step + remark, min(1, (cached_cost + done) / (cached_cost + cost)))

    def ask_everywhere(self, question: Callable[..., Any], *arguments: Hashable) -> list[Any]:
        """The answer on each machine that runs blocks. A cluster may have none yet."""
        return self._cluster.ask_everywhere(question, *arguments) if self._cluster else [question(*arguments)]

    def result(self, block: Block) -> Arrays:
        """A block's arrays. One that was damaged or removed since `run` is computed again."""
        if (arrays := self.cache.load(block.key)) is None:
            packed = _packed_result(block.function, block.arguments)
            self.cache.store(block.key, packed)
            arrays = unpack(packed)
        return arrays

    @contextmanager
    def _executor(self, place: Place) -> Iterator[tuple[Executor, Callable[[], int]]]:
        """An executor, and a function that tells how many blocks it can run at once."""
        if self._cluster and place != "here":
            with self._cluster.executor() as executor:
                yield executor, self._cluster.cores
        elif place == "processes" and self.jobs > 1 and not getattr(sys, "frozen", False):  # A bundle has no Python.
            from joblib.externals.loky import get_reusable_executor  # Unlike multiprocessing, safe in any script.

            yield get_reusable_executor(self.jobs), lambda: self.jobs
        else:
            stop, count = threading.Event(), 1 if place == "device" else self.jobs
            threads = ThreadPoolExecutor(count, initializer=STOP.set, initargs=(stop,))
            try:
                yield threads, lambda: count
            finally:
                stop.set()
                threads.shutdown(wait=False, cancel_futures=True)
