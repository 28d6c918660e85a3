"""Pauses the cyclic garbage collector, which makes building a large graph superlinear."""

import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_lock = threading.Lock()
_pauses = 0
_was_enabled = False
_LEAST_ALLOWANCE = 4_000_000  # characters
_CHARACTERS_PER_OBJECT = 10
_allowance = _LEAST_ALLOWANCE


def make_room(characters: int) -> None:
    """Before a module is read, frees those that were dropped, once they may be worth the time.

    A module is a cycle. The collector counts objects, not text, and none while it is paused, so it
    would let a hundred modules pile up. The allowance grows with what is live, as the cost does.
    """
    global _allowance
    if _allowance < 0 and gc.isenabled():
        gc.collect()
        _allowance = max(_LEAST_ALLOWANCE, _CHARACTERS_PER_OBJECT * len(gc.get_objects()))
    _allowance -= characters


@contextmanager
def paused() -> Iterator[None]:
    """The collector is process-wide, so only the last thread to leave restores it."""
    global _pauses, _was_enabled
    with _lock:
        if _pauses == 0:
            _was_enabled = gc.isenabled()
            gc.disable()
        _pauses += 1
    try:
        yield
    finally:
        with _lock:
            _pauses -= 1
            if _pauses == 0 and _was_enabled:
                gc.enable()
