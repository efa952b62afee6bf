"""Keeps the first import of PyTorch from blocking the window."""

import ctypes
import os
import sys
from importlib.util import find_spec
from pathlib import Path
from threading import Lock

_ONE_AT_A_TIME = Lock()  # A second thread would wait for the loader while it holds the interpreter.


def preload_torch() -> None:
    """An import holds the interpreter for the 0.2 s that PyTorch's libraries take to load, and a call into C does not.

    The order and flags are PyTorch's own. Whatever fails here is left to the import.
    """
    if sys.platform == "linux" and "torch" not in sys.modules and (spec := find_spec("torch")) and spec.origin:
        with _ONE_AT_A_TIME:
            dlopen, folder = ctypes.CDLL(None).dlopen, Path(spec.origin).with_name("lib")
            dlopen.restype = ctypes.c_void_p
            if dlopen(bytes(folder / "libtorch_global_deps.so"), os.RTLD_NOW | os.RTLD_GLOBAL):
                dlopen(bytes(folder / "libtorch.so"), os.RTLD_NOW)
