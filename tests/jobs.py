"""Jobs for a process of their own, which must be able to import them."""

import os
import time

from punt_gui.study.store.output import atomic_write


def chatty(progress, note):
    print("A library prints to standard output.", flush=True)
    progress("Half way", 0.5)
    note("a remark")
    return os.getpid()


def failing(error, progress):
    raise error


def crashing(progress):
    os._exit(9)


def writing_for_ever(path, progress):
    with atomic_write(path):
        while True:
            progress("Writing", None)
            time.sleep(0.01)


def deaf(progress, note):
    note(str(os.getpid()))
    progress("Writing", None)
    time.sleep(600)
