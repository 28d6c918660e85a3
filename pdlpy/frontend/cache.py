"""Keeps what is slow to make, in the user's cache folder, from one run to the next.

An entry holds all that it was made from, so a stale one is never used. It starts with a checksum,
so a damaged one is not either. It is replaced in one step, so runs can share the folder. When the
folder is full, old entries make room.

Entries are pickles, which run code when they are loaded. So one is read only if no other user can
have written it.
"""

import os
import re
import stat
import sys
import zlib
from collections.abc import Iterator
from contextlib import suppress

from pdlpy import files
from pdlpy.frontend import libraries

may_write_at_home = False  # the command does. A library leaves no files that nobody asked for.
_VARIABLE = "PDLPY_CACHE"  # names another folder, or none if it is empty
_ENTRY_NAME = r"[0-9a-f]{8}\.pdlpy-cache"
_MOST_ENTRIES = 256
_MOST_BYTES = 128 << 20
_CLOCK_SLACK = 50_000_000  # nanoseconds; a file's times come from a coarser clock


def this_installation() -> bytes | None:
    """The size and times of each file of pdlpy, or None if one has changed under this run."""
    try:
        found = list(_files_in(libraries.PACKAGE))
    except OSError:
        return None
    if any(status.st_ctime_ns > files.IMPORTED_AT - _CLOCK_SLACK for status in found):
        return None
    return b"".join(
        b"%d %d %d\n" % (status.st_size, status.st_mtime_ns, status.st_ctime_ns) for status in found
    )


def _files_in(folder: str) -> Iterator[os.stat_result]:
    with os.scandir(folder) as entries:
        for entry in entries:
            if not entry.is_dir():
                yield entry.stat()
            elif entry.name != "__pycache__":
                yield from _files_in(entry.path)


def recall(name: str, made_from: bytes) -> bytes | None:
    folder, entry = _folder(), b""
    if folder and _is_private(folder):
        with suppress(OSError), open(_path(folder, name), "rb") as file:
            entry = file.read() if _is_private(file.fileno()) else b""
    contents = entry[len(_entry(made_from, b"")) :]
    return contents if entry == _entry(made_from, contents) else None


def may_keep() -> bool:
    return bool(_folder()) and (may_write_at_home or _VARIABLE in os.environ)


def keep(name: str, made_from: bytes, contents: bytes) -> None:
    folder, entry = _folder(), _entry(made_from, contents)
    if not may_keep() or len(entry) > _MOST_BYTES:
        return
    with suppress(OSError):
        os.makedirs(folder, mode=0o700, exist_ok=True)
        if _is_private(folder):
            _make_room(folder, len(entry))
            with files.swapped_in(_path(folder, name)) as draft:
                os.chmod(draft.name, 0o600)
                draft.write(entry)


def _make_room(folder: str, new_bytes: int) -> None:
    """Deletes the entries that were used longest ago. Other files in the folder are left alone."""
    entries = []
    for name in filter(re.compile(_ENTRY_NAME).fullmatch, os.listdir(folder)):
        with suppress(FileNotFoundError):  # another run is making room too
            status = os.stat(os.path.join(folder, name))
            entries.append((max(status.st_atime, status.st_mtime), status.st_size, name))
    total = new_bytes
    for count, (_, size, name) in enumerate(sorted(entries, reverse=True), start=2):
        total += size
        if count > _MOST_ENTRIES or total > _MOST_BYTES:
            with suppress(FileNotFoundError):
                os.unlink(os.path.join(folder, name))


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


def _path(folder: str, name: str) -> str:
    """Two entries with one path only take turns, so a short hash will do."""
    user = f"{libraries.PACKAGE} {sys.implementation.cache_tag} {name}"
    return os.path.join(folder, f"{zlib.crc32(ascii(user).encode()):08x}.pdlpy-cache")


def _folder() -> str:
    return os.environ.get(_VARIABLE, _usual_folder())


def _usual_folder() -> str:
    home = os.environ.get("HOME") or os.environ.get("USERPROFILE", "")
    folders = os.environ.get("XDG_CACHE_HOME", ""), os.path.join(home, ".cache")
    return next((os.path.join(folder, "pdlpy") for folder in folders if os.path.isabs(folder)), "")
