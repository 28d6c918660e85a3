"""Keeps what is slow to make, in the user's cache folder, from one run to the next.

An entry holds all that it was made from, so a stale one is never used. It starts with a checksum,
so a damaged one is not either. It is replaced in one step, so runs can share the folder.

Entries are pickles, which run code when they are loaded. So one is read only if no other user can
have written it.
"""

import io
import os
import pickle
import stat
import sys
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress

from pdlpy import files
from pdlpy.frontend import libraries

may_write_at_home = False  # the command does. A library leaves no files that nobody asked for.
_VARIABLE = "PDLPY_CACHE"  # names another folder, or none if it is empty
_CLOCK_SLACK = 50_000_000  # nanoseconds; a file's times come from a coarser clock


def this_installation() -> bytes | None:
    """The size and times of each file of pdlpy, or None if one has changed under this run."""
    stamps = []
    for folder in libraries.PACKAGE, libraries.FOLDER:
        try:
            found = list(_files_in(folder))
        except OSError:
            return None
        if any(status.st_ctime_ns > files.IMPORTED_AT - _CLOCK_SLACK for status in found):
            return None
        stamps += [
            b"%d %d %d" % (status.st_size, status.st_mtime_ns, status.st_ctime_ns)
            for status in found
        ]
    return b"\n".join([*stamps, b"\0"])


def _files_in(folder: str) -> Iterator[os.stat_result]:
    with os.scandir(folder) as entries:
        for entry in entries:
            if not entry.is_dir():
                yield entry.stat()
            elif entry.name != "__pycache__":
                yield from _files_in(entry.path)


def recall(name: str, made_from: bytes) -> bytes | None:
    path, entry = _path(name), b""
    if path and _is_private(os.path.dirname(path)):
        with suppress(OSError), open(path, "rb") as file:
            entry = file.read() if _is_private(file.fileno()) else b""
    contents = entry[len(_entry(made_from, b"")) :]
    return contents if entry == _entry(made_from, contents) else None


def keep(name: str, made_from: bytes, contents: bytes) -> None:
    path = _path(name)
    if not (path and (may_write_at_home or _VARIABLE in os.environ)):
        return
    with suppress(OSError):
        os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
        if _is_private(os.path.dirname(path)):
            with files.swapped_in(path) as draft:
                os.chmod(draft.name, 0o600)
                draft.write(_entry(made_from, contents))


class Pickler(pickle.Pickler):
    """Stores only the names of the `parts` that belong to one run, such as the source."""

    def __init__(self, file: io.BytesIO, parts: Mapping[str, object]) -> None:
        super().__init__(file)
        self._names = {id(part): name for name, part in parts.items()}

    def persistent_id(self, part: object) -> str | None:
        return self._names.get(id(part))


class Unpickler(pickle.Unpickler):
    """Puts this run's `parts` in."""

    def __init__(self, stored: bytes, parts: Mapping[str, object]) -> None:
        super().__init__(io.BytesIO(stored))
        self._parts = parts

    def persistent_load(self, name: str) -> object:
        return self._parts[name]


def _is_private(file: str | int) -> bool:
    """Whether it is this user's, and no other may write to it. Windows does not tell."""
    try:
        status = os.stat(file)
    except OSError:
        return False
    others_may_write = status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)
    return not hasattr(os, "geteuid") or (status.st_uid == os.geteuid() and not others_may_write)


def _entry(made_from: bytes, contents: bytes) -> bytes:
    return b"%08x %d\n%b%b" % (zlib.crc32(contents), len(made_from), made_from, contents)


def _path(name: str) -> str | None:
    place = zlib.crc32(os.fsencode(libraries.PACKAGE)) % 16  # so that installations seldom clash
    folder = os.environ.get(_VARIABLE, _usual_folder())
    return (
        os.path.join(folder, f"{name}-{place}-{sys.implementation.cache_tag}") if folder else None
    )


def _usual_folder() -> str:
    home = os.environ.get("HOME") or os.environ.get("USERPROFILE", "")
    folders = os.environ.get("XDG_CACHE_HOME", ""), os.path.join(home, ".cache")
    return next((os.path.join(folder, "pdlpy") for folder in folders if os.path.isabs(folder)), "")
