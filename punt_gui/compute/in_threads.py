"""Work on this machine's cores, with progress."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from punt_gui.compute.runner import Block, Runner

Item = TypeVar("Item")
Found = TypeVar("Found")


def compute_in_threads(
    runner: Runner, step: str, blocks: Iterator[Block], keep: Callable[[Block, Any], None], count: int, done: int = 0
) -> None:
    """`count` blocks that cost 1 each."""
    first = list(islice(blocks, 1))  # Making it may start the embedding, which is not this step's time.
    with threadpool_limits(1):  # Else each thread's matrix products would start a thread on every core.
        runner.compute(step, chain(first, blocks), keep, count, done, "here")


def each_in_threads(
    runner: Runner, step: str, function: Callable[[Item], Found], items: Iterable[Item], count: int
) -> list[Found]:
    """In the order of the `count` items, of which only a few are held at a time."""
    found: dict[str, Found] = {}
    blocks = (Block(str(at), 1, function, (item,)) for at, item in enumerate(items))
    compute_in_threads(runner, step, blocks, lambda block, each: found.update({block.key: each}), count)
    return [found[str(at)] for at in range(len(found))]
