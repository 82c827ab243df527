"""An edit changes little of a long meeting. While one is under review, what follows from the rest is made only once.

Records are frozen and a change copies only those that it touches, so the same object means the same content.
"""

import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, ParamSpec, TypeVar

Made = TypeVar("Made")
Given = ParamSpec("Given")
# Each round leaves about a megabyte of a five-hour meeting behind.
MOST_ROUNDS = 100

_in_use: ContextVar[dict[Hashable, tuple[Any, object]] | None] = ContextVar("shelf", default=None)


class Shelf:
    def __init__(self) -> None:
        self._kept, self._rounds, self._lock = {}, 0, threading.Lock()

    @contextmanager
    def round(self) -> Iterator[None]:
        with self._lock:
            self._rounds += 1
            if not self._rounds % MOST_ROUNDS:
                self._kept.clear()
            token = _in_use.set(self._kept)
            try:
                yield
            finally:
                _in_use.reset(token)


def reuse(key: Hashable, make: Callable[[], Made], alive: object = None) -> Made:
    """Outside a round it only calls make. alive holds the objects whose ids are in the key."""
    if (kept := _in_use.get()) is None:
        return make()
    if (found := kept.get(key)) is None:
        found = kept[key] = (make(), alive)
    return found[0]


def reused(function: Callable[Given, Made]) -> Callable[Given, Made]:
    """For a pure function of records and strings, given by position."""

    @wraps(function)
    def reusing(*given: Given.args, **named: Given.kwargs) -> Made:
        key = (function, *[each if isinstance(each, str) else id(each) for each in given])
        return reuse(key, lambda: function(*given, **named), given)

    return reusing
