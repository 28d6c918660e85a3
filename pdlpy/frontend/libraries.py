"""Finds a pattern file by its path, or by the name of a library that ships with pdlpy."""

import os
from typing import NamedTuple

from pdlpy.files import Path, read_source
from pdlpy.source import PdlError, Source

PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
# The libraries are inside the package in a wheel, and beside it in a checkout.
FOLDER = os.path.join(PACKAGE, "patterns")
if not os.path.isdir(FOLDER):
    FOLDER = os.path.join(os.path.dirname(PACKAGE), "patterns")


class Library(Source):
    """A file that ships with pdlpy."""


def path_of(source: Source) -> str:
    return os.path.join(FOLDER, source.name) if isinstance(source, Library) else source.name


class Opened(NamedTuple):
    source: Source
    real_path: str  # the same for each way to name one file


class RuleFiles:
    """A file of rules, and those that it includes. Each is read once, since it may be a pipe."""

    def __init__(self, source: Source) -> None:
        self.main = _opened(source)
        self.included: dict[tuple[str, str], Opened] = {}  # by what `include` was given

    @property
    def opened(self) -> list[Opened]:
        return [self.main, *self.included.values()]

    def include(self, wanted: str, folder: str) -> Opened:
        if (wanted, folder) not in self.included:
            self.included[wanted, folder] = _opened(open_patterns(wanted, folder))
        return self.included[wanted, folder]


def _opened(source: Source) -> Opened:
    try:
        return Opened(source, os.path.realpath(source.name))
    except FileNotFoundError:  # the working folder is gone, which a library does not need
        return Opened(source, source.name)


def library_names() -> list[str]:
    return sorted(name[:-4] for name in os.listdir(FOLDER) if name.endswith(".pdl"))


def _part_names() -> list[str]:
    """The files that a library includes, such as `rocm/argmax`. They do not load alone."""
    folders = [entry for entry in os.scandir(FOLDER) if entry.is_dir()]
    paths = [f"{folder.name}/{name}" for folder in folders for name in os.listdir(folder)]
    return [path.removesuffix(".pdl") for path in paths if path.endswith(".pdl")]


def name_to_include(wanted: Path) -> str | None:
    """What names these patterns from any folder. None for what can be read only once, as a pipe."""
    name = os.fspath(wanted)
    if os.path.isfile(name):
        return os.path.abspath(name)
    return name if name in library_names() else None


def library_path(name: str, folder: str) -> str | None:
    """A file of that name goes first."""
    is_file = os.path.isfile(os.path.join(folder, name))
    is_shipped = not is_file and name in (*library_names(), *_part_names())
    return os.path.join(FOLDER, f"{name}.pdl") if is_shipped else None


def open_patterns(wanted: Path, folder: str = "") -> Source:
    name = os.fspath(wanted)
    path = os.path.join(folder, name)
    if shipped := library_path(name, folder):
        return Library(read_source(shipped).text, f"{name}.pdl")
    try:
        return read_source(path)
    except PdlError as error:
        raise PdlError(
            f"{error.message}, or name a library: {', '.join(library_names())}"
        ) from None
