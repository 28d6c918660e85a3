"""A file of MLIR functions that rules can call, with whatever those functions need in turn."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from textwrap import dedent

from pdlpy.analysis.symbol_tables import name_of
from pdlpy.analysis.trip_counts.symbols import names_in
from pdlpy.dialects.registry import definition_of, shipped
from pdlpy.ir.module import read_module
from pdlpy.ir.nodes import GENERIC_HINT, Op
from pdlpy.ir.types import Type
from pdlpy.records import frozen
from pdlpy.source import PdlError, Source

_VISIBILITY = re.compile(r"\A(\S+)\s+(?:(?:public|private|nested)\s+)?(?=@)")
_GENERIC_PUBLIC = 'sym_visibility = "public"'


@frozen
class Symbol:
    """`text` stands by itself, with no alias. `type` is that of a function."""

    name: str
    op_name: str
    text: str
    type: Type | None = None
    needs: tuple[str, ...] = ()


Library = Mapping[str, Symbol]


def read_library(source: Source) -> Library:
    ops = [op for op in read_module(source, shipped).walk() if op.parent is None]
    if len(ops) == 1 and ops[0].name == "builtin.module":
        ops = ops[0].regions[0].blocks[0].ops
    names = {name: op for op in ops if (name := name_of(op))}
    for op in ops:
        if names.get(name_of(op) or "") is not op:
            problem = "has a name that is defined again" if name_of(op) else "has no name"
            raise PdlError(
                f"a library holds functions and other symbols; this {problem}", op.location
            )
    return {name: _symbol(name, op, names) for name, op in names.items()}


@lru_cache(maxsize=32)
def library_of(text: str) -> Library:
    """Of a text that `read_library` has passed."""
    return read_library(Source(text, "<library>"))


def _symbol(name: str, op: Op, others: Mapping[str, Op]) -> Symbol:
    assert op.span is not None
    type_ = op.attribute("function_type")
    if op.kind.is_function and not (type_ and type_.kind == "type"):
        raise PdlError(f"the type of @{name} cannot be read; {GENERIC_HINT}", op.location)
    source, aliases = op.part.source, op.part.aliases

    def spelt_out(alias: str) -> str:
        if aliases.is_location(alias):
            raise PdlError(
                "a library cannot have aliases of locations; print it without", op.location
            )
        return aliases.attribute(alias).text if alias[0] == "#" else aliases.type(alias).text

    margin = " " * (op.location.column - 1)
    lines = (margin + source.text[op.span.start : op.span.end]).replace("\r\n", "\n").split("\n")
    text = aliases.substituted(dedent("\n".join(lines)).lstrip(), spelt_out)
    if "dense_resource<" in text:
        raise PdlError("a library cannot have resources; write this one as `dense`", op.location)
    # A table of symbols, such as an executable, names only its own.
    inside = [] if definition_of(op).traits.symbol_table else op.walk()
    needs = dict.fromkeys(path[0] for inner in inside for path in names_in(inner))
    needed = tuple(other for other in needs if other in others and other != name)
    return Symbol(name, op.name, _private(text), type_.value if type_ else None, needed)


def _private(text: str) -> str:
    """Or the model would export it."""
    if text.startswith('"'):
        return text.replace(_GENERIC_PUBLIC, 'sym_visibility = "private"', 1)
    is_known = text.startswith(("func.", "util.", "flow.", "stream.", "hal."))
    return _VISIBILITY.sub(r"\1 private ", text) if is_known else text


def with_needs(library: Library, name: str) -> Iterator[Symbol]:
    """A symbol and all that it leads to, in the order of the file."""
    reached, pending = {name}, [name]
    while pending:
        new = set(library[pending.pop()].needs) - reached
        reached |= new
        pending += new
    return (symbol for symbol in library.values() if symbol.name in reached)
