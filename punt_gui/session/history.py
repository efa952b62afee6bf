"""Undo and redo, one step per gesture."""

from collections import deque
from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")
DEPTH = 500


class History(Generic[T]):
    def __init__(self, present: T) -> None:
        self.present = present
        self.past: deque[T] = deque(maxlen=DEPTH)
        self.future: list[T] = []
        self._gesture: object = None

    def record(self, value: T, gesture: object = None) -> bool:
        """Make `value` the present. Values in a row with the same `gesture` make one step. True if a step began."""
        if value == self.present:
            return False
        began = gesture is None or gesture != self._gesture
        if began:
            self.past.append(self.present)
        self.present, self._gesture = value, gesture
        self.future.clear()
        return began

    def amend(self, change: Callable[[T], T]) -> None:
        """Make a change that undo and redo leave in place."""
        self.present = change(self.present)
        self.past = deque(map(change, self.past), maxlen=DEPTH)
        self.future = list(map(change, self.future))

    def undo(self) -> None:
        if self.past:
            self.future.append(self.present)
            self.present, self._gesture = self.past.pop(), None

    def redo(self) -> None:
        if self.future:
            self.past.append(self.present)
            self.present, self._gesture = self.future.pop(), None
