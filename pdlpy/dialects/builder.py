"""Builds a small module in code."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from pdlpy.arguments import ANYTHING, PATH, TEXT, by_name, checked, instance, several
from pdlpy.dialects.forms import OpForm
from pdlpy.dialects.registry import Catalog, Paths
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.cursor import MalformedError, spell_key
from pdlpy.ir.literals.parse import parse_type
from pdlpy.ir.literals.spell import to_attribute
from pdlpy.ir.module import Module, read_module
from pdlpy.ir.text.writer import generic_text
from pdlpy.ir.types import Type
from pdlpy.source import PdlError, Source


class Handle(NamedTuple):
    """A value of a function that is being built."""

    name: str
    type: Type


FORMS = by_name("OpForms", instance("an OpForm", OpForm))
DIALECTS = several("the paths of dialect files", PATH)
_TYPE = instance("a type or its text", Type, str)
_HANDLES = several(
    "values of this builder; unpack the tuple that op() returns", instance("", Handle)
)


def _type(given: Type | str) -> Type:
    try:
        return parse_type(str(given))
    except MalformedError as error:
        raise PdlError(f"{given!r} is not an MLIR type: {error}") from None


def _handles(given: Iterable[Handle]) -> list[Handle]:
    handles = [given] if isinstance(given, Handle) else list(given)
    _HANDLES.check(handles, "operands")
    return handles


class FunctionText:
    """The text of one `func.func`, which grows line by line."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.arguments: list[Handle] = []
        self.lines: list[str] = []
        self._values = 0

    def argument(self, type_: Type | str) -> Handle:
        self.arguments.append(Handle(f"%arg{len(self.arguments)}", _type(type_)))
        return self.arguments[-1]

    def fresh(self, types: Iterable[Type | str]) -> tuple[Handle, ...]:
        handles = tuple(
            Handle(f"%{n}", _type(type_)) for n, type_ in enumerate(types, self._values)
        )
        self._values += len(handles)
        return handles

    def add_op(
        self,
        name: str,
        operands: list[Handle],
        results: Iterable[Type | str] = (),
        attributes: Mapping[str, Attribute] | None = None,
    ) -> tuple[Handle, ...]:
        handles = self.fresh(results)
        self.lines.append(generic_text(name, operands, attributes or {}, handles))
        return handles

    def text(self, returns: list[Handle]) -> str:
        arguments = ", ".join(f"{name}: {type_}" for name, type_ in self.arguments)
        names = ", ".join(handle.name for handle in returns)
        types = ", ".join(str(handle.type) for handle in returns)
        lines = [*self.lines, f"return {names} : {types}" if returns else "return"]
        body = "".join(f"  {line}\n" for line in "\n".join(lines).split("\n"))
        outputs = f" -> ({types})" if returns else ""
        return f"func.func @{spell_key(self.name)}({arguments}){outputs} {{\n{body}}}\n"


class FunctionBuilder:
    """Builds a module of one `func.func`, op by op."""

    @checked(name=TEXT)
    def __init__(self, name: str = "main") -> None:
        self._function = FunctionText(name)

    @checked(type=_TYPE)
    def argument(self, type: Type | str) -> Handle:
        return self._function.argument(type)

    @checked(
        name=TEXT,
        operands=_HANDLES,
        results=several("types", _TYPE),
        attributes=by_name("attributes", ANYTHING),
    )
    def op(
        self,
        name: str,
        operands: Iterable[Handle] = (),
        results: Iterable[Type | str] = (),
        attributes: Mapping[str, object] | None = None,
    ) -> tuple[Handle, ...]:
        """Add an op, and return its results."""
        try:
            entries = {key: to_attribute(value) for key, value in (attributes or {}).items()}
        except MalformedError as error:
            raise PdlError(f"cannot build {name}: {error}") from None
        types = [results] if isinstance(results, str | Type) else results
        return self._function.add_op(name, _handles(operands), types, entries)

    @checked(returns=_HANDLES, forms=FORMS, dialects=DIALECTS)
    def build(
        self,
        returns: Iterable[Handle] = (),
        *,
        forms: Mapping[str, OpForm] | None = None,
        dialects: Paths = (),
    ) -> Module:
        return read_module(
            Source(self._function.text(_handles(returns)), "<built>"), Catalog(forms, dialects).find
        )
