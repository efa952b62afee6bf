"""Work that runs off the window's thread."""

import threading
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from punt_gui.core.errors import Cancelled, PuntError
from punt_gui.core.progress import Progress


class Worker(QObject):
    """Runs one job at a time. Starting another cancels the one before, whose result is then never delivered.

    Signals and `done` arrive on the window's thread. The owner calls `close` before it goes away.
    """

    progressed = Signal(str, object)  # The step, and its share done or None.
    busy_changed = Signal(bool)
    failed = Signal(str)  # A refusal's message.
    _ended = Signal(int, object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._generation = 0
        self._thread: threading.Thread | None = None
        self._waiting: Callable[[Progress], Any] | None = None
        self._done: Callable[[Any], None] | None = None
        self._ended.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return self._done is not None

    def start(self, work: Callable[[Progress], Any], done: Callable[[Any], None]) -> None:
        self._generation += 1
        self._waiting, self._done = work, done
        self.busy_changed.emit(True)
        self._start_waiting()

    def cancel(self) -> None:
        """The job stops at its next report of progress."""
        self._generation += 1
        if self.busy:
            self._waiting = self._done = None
            self.busy_changed.emit(False)

    def close(self) -> None:
        self.cancel()
        if self._thread:
            self._thread.join()

    def _start_waiting(self) -> None:
        if self._waiting and not self._thread:
            self._thread = threading.Thread(target=self._run, args=(self._waiting, self._generation))
            self._waiting = None
            self._thread.start()

    def _run(self, work: Callable[[Progress], Any], generation: int) -> None:
        def progress(step: str, done: float | None) -> None:
            if generation != self._generation:
                raise Cancelled
            self.progressed.emit(step, done)

        try:
            result = work(progress)
        except Exception as error:
            result = error
        self._ended.emit(generation, [result])  # In a list, which Qt hands over without converting its content.

    def _deliver(self, generation: int, parcel: list[Any]) -> None:
        if self._thread:
            self._thread.join()
        self._thread = None
        done, result = self._done, parcel[0]
        if generation != self._generation or done is None:
            self._start_waiting()
            return
        self._done = None
        self.busy_changed.emit(False)
        if isinstance(result, PuntError):
            self.failed.emit(str(result))
        elif isinstance(result, Exception):
            self.failed.emit(f"Punt met a fault of its own: {result!r}")
            raise result
        else:
            done(result)


def stop_workers(owner: QObject) -> None:
    for worker in owner.findChildren(Worker):
        worker.close()
