"""Progress and notes, on standard error."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from punt_gui.core.progress import Progress, silent

_WITH_SHARE, _WITHOUT_SHARE = "{desc} {percentage:3.0f}% |{bar:20}|", "{desc}"


def note(message: str) -> None:
    """On a line of its own, above any progress bar."""
    if sys.stderr.isatty():
        from tqdm import tqdm

        tqdm.write(f"punt: {message}", file=sys.stderr)
    else:
        print(f"punt: {message}", file=sys.stderr)


@contextmanager
def terminal_progress() -> Iterator[Progress]:
    """A bar that is gone when the work is done, if a person is watching."""
    if not sys.stderr.isatty():
        yield silent
        return
    from tqdm import tqdm

    # With no least number of steps, a bar is redrawn by the clock, even when its share has not moved.
    with tqdm(total=1, miniters=0, leave=False, dynamic_ncols=True, bar_format=_WITHOUT_SHARE) as bar:

        def show(step: str, done: float | None) -> None:
            is_new_step = step != bar.desc
            bar.desc, bar.n = step, min(max(done or 0, 0), 1)
            bar.bar_format = _WITHOUT_SHARE if done is None else _WITH_SHARE
            if is_new_step:
                bar.refresh()
            else:
                bar.update(0)

        yield show
