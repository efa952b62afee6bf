"""Numba's compiler, with its cache wherever there is a place for one."""

from collections.abc import Callable
from typing import Any

import numba


def compiled(**options: Any) -> Callable[[Any], Any]:
    """`numba.njit` without the GIL. With a read-only install and no writable home, each run compiles anew."""

    def compile_function(function: Any) -> Any:
        try:
            return numba.njit(cache=True, nogil=True, **options)(function)
        except RuntimeError:  # Numba has found no folder that it may write to.
            return numba.njit(nogil=True, **options)(function)

    return compile_function
