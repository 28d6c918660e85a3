"""Makes sure that Ctrl-C ends the work, and that it comes out as a KeyboardInterrupt.

Python raises the exception wherever it happens to be. In a `__del__` it is dropped, and while
ctypes converts an argument it becomes an ArgumentError. z3's bindings spend much time in both.
"""

import _thread
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread, current_thread, main_thread
from types import FrameType

_AGAIN_AFTER = 0.05  # seconds


@contextmanager
def reliable() -> Iterator[None]:
    """A program's own handler is left alone."""
    is_usual = signal.getsignal(signal.SIGINT) is signal.default_int_handler
    if not is_usual or current_thread() is not main_thread():
        yield
        return
    has_arrived, is_over, usual_hook = False, Event(), sys.unraisablehook

    def insist() -> None:
        while not is_over.wait(_AGAIN_AFTER):
            _thread.interrupt_main()

    def interrupt(number: int, frame: FrameType | None) -> None:
        nonlocal has_arrived
        if not has_arrived:
            has_arrived = True
            sys.unraisablehook = lambda _: None  # an object that is half made fails to finalize
            Thread(target=insist, daemon=True).start()
        elif sys.exception() or is_over.is_set():
            return  # the first is on its way up, and the cleaning up must not be cut short
        if not _is_in_a_finalizer(frame):
            raise KeyboardInterrupt

    signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        is_over.set()
        sys.unraisablehook = usual_hook
        signal.signal(signal.SIGINT, signal.default_int_handler)
        if has_arrived:
            raise KeyboardInterrupt from None


def _is_in_a_finalizer(frame: FrameType | None) -> bool:
    while frame is not None and frame.f_code.co_name != "__del__":
        frame = frame.f_back
    return frame is not None
