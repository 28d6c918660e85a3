"""Reads files without changing a byte, and replaces them atomically."""

import os
import stat
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from typing import IO, BinaryIO

from pdlpy.source import PdlError, Source

Path = str | os.PathLike[str]
IMPORTED_AT = time.time_ns()  # a file of pdlpy that changed later may not be the code that runs
on_read: ContextVar[Callable[[str], None] | None] = ContextVar("on_read", default=None)
_BUFFER = 1 << 20
_MOST_LINKS = 40


def decode(data: bytes) -> str:
    # MLIR allows any byte in a comment; surrogateescape carries those through to the output.
    return data.decode("utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def read_source(path: Path) -> Source:
    name = os.fspath(path)
    if listener := on_read.get():
        listener(name)
    try:
        with open(name, "rb") as file:
            return Source(decode(file.read()), name)
    except OSError as error:
        raise PdlError(f"cannot read {name}: {error.strerror}; check the path") from error
    except ValueError as error:
        raise PdlError(f"cannot read {name}: {error}") from error


def require_readable(path: Path) -> str:
    """Of a file that another program will read."""
    name = os.fspath(path)
    if listener := on_read.get():
        listener(name)
    if not (os.path.isfile(name) and os.access(name, os.R_OK)):
        raise PdlError(f"cannot read {name}: it is no readable file; check the path")
    return name


def require_writable(path: Path) -> None:
    """Fail before long work is done for a file that has no place."""
    name = os.fspath(path)
    folder = os.path.dirname(name) or "."
    if os.path.isdir(name) or not (os.path.exists(name) or os.access(folder, os.W_OK)):
        raise PdlError(f"cannot write {name}: it is a folder, or its folder cannot be written to")


def are_one(first: str, second: str) -> bool:
    if os.path.isfile(first) and os.path.isfile(second):
        return os.path.samefile(first, second)
    return os.path.realpath(first) == os.path.realpath(second)


def as_argument(path: Path) -> str:
    """So that a program does not take it for a flag, or for a file of flags."""
    name = os.fspath(path)
    return os.path.join(".", name) if name.startswith(("-", "@")) else name


def copy_over(made: str, path: Path) -> None:
    with open(made, "rb") as file:
        replace_file(path, map(decode, iter(partial(file.read, _BUFFER), b"")))


def write_pieces(stream: IO[bytes], pieces: Iterable[str]) -> None:
    """In few writes, and through a buffer even under `python -u`, where a write can fall short."""
    with open(stream.fileno(), "wb", buffering=_BUFFER, closefd=False) as buffered:
        for piece in pieces:
            buffered.write(encode(piece))


def replace_file(path: Path, pieces: Iterable[str]) -> None:
    """Afterwards the file holds either all of `pieces` or what it held before."""
    try:
        descriptor = _own_descriptor(path)
        if descriptor is not None:
            # Opening it anew would empty the file behind it, even one opened by `>>`.
            with open(descriptor, "wb", closefd=False) as stream:
                write_pieces(stream, pieces)
        elif os.path.exists(path) and not os.path.isfile(path):
            # A device or a pipe must be written to, not replaced.
            with open(path, "wb") as device:
                write_pieces(device, pieces)
        else:
            with swapped_in(os.path.realpath(path)) as draft:
                write_pieces(draft, pieces)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise PdlError(f"cannot write {os.fspath(path)}: {error.strerror}") from error


def _own_descriptor(path: Path) -> int | None:
    """The open file of this process that a path such as /dev/stdout or /dev/fd/3 leads to."""
    step = os.path.abspath(path)
    for _ in range(_MOST_LINKS):
        folder, name = os.path.split(step)
        if name.isdecimal() and os.path.realpath(folder) == os.path.realpath("/dev/fd"):
            return int(name)
        if not os.path.islink(step):
            break
        step = os.path.join(os.path.realpath(folder), os.readlink(step))
    return None


@contextmanager
def swapped_in(target: str) -> Iterator[BinaryIO]:
    """A new file, which takes the target's place once it is whole."""
    draft = os.path.join(os.path.dirname(target), f".pdlpy-{os.urandom(6).hex()}")
    try:
        with open(draft, "xb") as file:
            with suppress(FileNotFoundError):
                os.chmod(draft, stat.S_IMODE(os.stat(target).st_mode))
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(draft)
