"""Finds an op's definition by its name: among the user's first, then among the shipped ones."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, cached_property, lru_cache
from importlib import import_module
from itertools import chain
from typing import TYPE_CHECKING, cast

from pdlpy import files
from pdlpy.dialects.definition import UNKNOWN, Dialect, OpDefinition
from pdlpy.dialects.forms import OpForm, definitions_of
from pdlpy.dialects.type_rules import CONSTRAINT_NAME, Constraint
from pdlpy.ir.nodes import Op
from pdlpy.source import PdlError, Source

if TYPE_CHECKING:
    from pdlpy.dialects.dialect_file import DialectFile

FindDefinition = Callable[[str], OpDefinition]
Paths = files.Path | Iterable[files.Path]

SHIPPED_FOLDER = os.path.join(os.path.dirname(__file__), "shipped")


def _open(source: Source) -> DialectFile:
    from pdlpy.dialects.dialect_file import DialectFile  # a run on linalg alone needs none

    return DialectFile(source)


def _listed(paths: Paths) -> list[files.Path]:
    is_one = isinstance(paths, str) or not isinstance(paths, Iterable)
    listed = [paths] if is_one else list(cast(Iterable[files.Path], paths))
    if not all(isinstance(path, str | os.PathLike) for path in listed):
        raise PdlError("dialects must be the paths of dialect files")
    return cast(list[files.Path], listed)


def _users_file(path: files.Path) -> DialectFile:
    source = files.read_source(path)
    return _checked(source.name, source.text)


@lru_cache(maxsize=32)
def _checked(name: str, text: str) -> DialectFile:
    """One job gives the same file for its patterns and for each of its modules."""
    file = _open(Source(text, name))
    file.check()
    return file


class _Shipped:
    """One shipped dialect: a Python module, a dialect file, or both. Each loads on first use."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.module: str | None = None
        self.path: str | None = None

    @cached_property
    def written(self) -> Dialect:
        module = f"pdlpy.dialects.shipped.{self.module}"
        return cast(Dialect, import_module(module).OPS) if self.module else Dialect()

    @cached_property
    def file(self) -> DialectFile | None:
        return _open(files.read_source(self.path)) if self.path else None

    @property
    def is_complete(self) -> bool:
        return self.written.complete or bool(self.file and self.name in self.file.dialects)

    @property
    def op_names(self) -> list[str]:
        written = [f"{self.name}.{op}" for op in self.written.defined]
        return written + (self.file.op_names if self.file else [])

    def definition(self, op: str) -> OpDefinition:
        if op in self.written.defined:
            return self.written.defined[op]
        found = self.file.definition(f"{self.name}.{op}") if self.file else None
        if found and op in self.written.amendments:
            return self.written.amendments[op](found)
        return found or UNKNOWN


@cache
def shipped_dialects() -> dict[str, _Shipped]:
    """A module whose dialect's name is a Python keyword has `_` after it."""
    dialects: dict[str, _Shipped] = {}
    for file in sorted(os.listdir(SHIPPED_FOLDER)):
        stem, extension = os.path.splitext(file)
        name = stem.removesuffix("_")
        if extension == ".py" and stem != "__init__":
            dialects.setdefault(name, _Shipped(name)).module = stem
        elif extension == ".dialect":
            dialects.setdefault(name, _Shipped(name)).path = os.path.join(SHIPPED_FOLDER, file)
    return dialects


@lru_cache(maxsize=4096)
def shipped(name: str) -> OpDefinition:
    dialect, _, op = name.partition(".")
    found = shipped_dialects().get(dialect)
    return found.definition(op) if found else UNKNOWN


def all_shipped() -> Iterator[tuple[str, OpDefinition]]:
    for dialect in shipped_dialects().values():
        for name in dialect.op_names:
            yield name, shipped(name)


class Catalog:
    """The definitions of one job: the user's forms, their dialect files, and the shipped ones.

    Where several have an op, a form wins, then the last file. The form `toy.*` stands for each op
    of its dialect that nothing else defines.
    """

    def __init__(self, forms: Mapping[str, OpForm] | None = None, paths: Paths = ()) -> None:
        self._forms = definitions_of(forms)
        self._files = [_users_file(path) for path in _listed(paths)][::-1]
        self.find: FindDefinition = cache(self._find)

    @property
    def sources(self) -> list[Source]:
        """Those of the user's dialect files."""
        return [file.source for file in self._files]

    def _find(self, name: str) -> OpDefinition:
        from_files = filter(None, (file.definition(name) for file in self._files))
        own = next(from_files, None)
        if own and not own.has_custom_form and shipped(name).has_custom_form:
            own = None  # its parser is C++, and the shipped definition has an equal for that
        found = self._forms.get(name) or own or shipped(name)
        return found if found.is_known else self._forms.get(name.partition(".")[0] + ".*", UNKNOWN)

    def constraint(self, name: str) -> Constraint | None:
        """A type's or an attribute's constraint, by the name that it has in ODS."""
        files_shipped = (dialect.file for dialect in shipped_dialects().values())
        # Those of ODS begin with a capital, so a word such as `tensor` opens no shipped file.
        for file in chain(self._files, files_shipped if name[:1].isupper() else ()):
            if file and (found := file.constraint(name)):
                return found
        return None

    def parse_constraint(self, text: str) -> Constraint:
        from pdlpy.dialects.constraints import parse_constraint

        return parse_constraint(text, self.constraint)

    def written_out(self, text: str) -> str:
        """A condition without the names of the user's files, so that it stands on its own."""

        def condition(name: re.Match[str]) -> str:
            found = filter(None, (file.written_out(name[0]) for file in self._files))
            return next(found, name[0])

        self.parse_constraint(text)
        return CONSTRAINT_NAME.sub(condition, text)

    def all_ops_of(self, dialect: str) -> list[str] | None:
        """The names of a dialect's ops, or None if it may have others than those defined."""
        known = shipped_dialects().get(dialect)
        is_listed = any(dialect in file.dialects for file in self._files)
        if not (known.is_complete if known else is_listed):
            return None
        return self.ops_of(dialect)

    def ops_of(self, dialect: str) -> list[str]:
        known = shipped_dialects().get(dialect)
        names = [name for file in self._files for name in file.op_names]
        own = [name for name in names if name.partition(".")[0] == dialect]
        return own + (known.op_names if known else [])

    @property
    def dialects(self) -> list[str]:
        return sorted(
            {*shipped_dialects(), *(name for file in self._files for name in file.dialects)}
        )


SHIPPED = Catalog()


def definition_of(op: Op) -> OpDefinition:
    return op.kind  # type: ignore[return-value]  # a cast would cost a call


def definition_named(name: str, beside: Op) -> OpDefinition:
    """The definition that an op of this name would have in another op's module."""
    return cast(OpDefinition, beside.part.document.find_kind(name))
