"""A connection to a Dask scheduler. Workers need Punt and the scorer's program, but not the cache."""

import asyncio
import time
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager
from typing import Any

from punt_gui.core.arguments import argument
from punt_gui.core.errors import PuntError

CONNECT_SECONDS = 10


async def _in_a_thread(question: Callable[..., Any], *arguments: Hashable) -> Any:
    """A worker that loaded a model in its main thread would not answer the scheduler meanwhile."""
    return await asyncio.to_thread(question, *arguments)


class Cluster:
    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError as error:
            raise PuntError(
                f"{argument('scheduler')} needs Dask: in Punt's folder, pip install '.[cluster]'"
            ) from error
        try:
            self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise PuntError(f"{address}: no Dask scheduler answers there ({error})") from error
        self._address = address
        self._cores, self._counted = 0, -float("inf")
        self._answers: dict[Hashable, list[Any]] = {}

    def cores(self) -> int:
        """The workers' threads. Workers come and go, so they are counted again every second."""
        if time.monotonic() > self._counted + 1:
            self._cores, self._counted = sum(self._client.nthreads().values()), time.monotonic()
        return self._cores

    def ask_everywhere(self, question: Callable[..., Any], *arguments: Hashable) -> list[Any]:
        """Each worker's answer. The first ones stand, so that a job does not change its ways."""
        asked = question, *arguments
        if asked not in self._answers:
            with self._explaining_failure():
                self._answers[asked] = list(self._client.run(_in_a_thread, question, *arguments).values())
        return self._answers[asked]

    @contextmanager
    def executor(self) -> Iterator[Executor]:
        """The scheduler itself hands a lost worker's blocks to the others."""
        executor = self._client.get_executor(pure=False)
        try:
            with self._explaining_failure():
                yield executor
        finally:
            executor.shutdown(wait=False)

    @contextmanager
    def _explaining_failure(self) -> Iterator[None]:
        from distributed import KilledWorker

        try:
            yield
        except (KilledWorker, CancelledError, OSError, ImportError) as error:
            raise PuntError(
                f"{self._address}: the cluster failed ({str(error) or 'no answer'}). Finished blocks are kept; "
                "check that the scheduler is up and that the workers have Punt and enough memory, then run again."
            ) from error

    def close(self) -> None:
        self._client.close()
