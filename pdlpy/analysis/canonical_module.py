"""A module as lines that are equal just if two modules are, up to names and form.

So `%sum = arith.addi %x, %y : i32` is the same as `%0 = "arith.addi"(%a, %b) : (i32, i32) -> i32`.
Comments, locations, aliases and a plain `module` around it all do not count either.
"""

import re
from collections.abc import Hashable, Iterator
from contextlib import suppress
from typing import NamedTuple

from pdlpy.analysis.attributes import attributes_of
from pdlpy.analysis.blocks import all_regions, ops_of
from pdlpy.dialects.registry import definition_of
from pdlpy.ir.literals.cursor import COMMENT, STRING, Cursor, MalformedError
from pdlpy.ir.module import Module, document_of
from pdlpy.ir.nodes import Block, Op, Part
from pdlpy.ir.order import successors
from pdlpy.ir.text.writer import without_location

_TOKEN = re.compile(rf"{STRING}|{COMMENT}|[#!^]?[\w$.-]+|\S")
_PROPERTIES = re.compile(r"\s*\([^()]*\)\s*(?:\[[^\]]*\]\s*)?<\s*(?=\{)")
_RESOURCES = re.compile(r"(?m)^\{-#")


class Line(NamedTuple):
    key: Hashable
    op: Op | None


def canonical_lines(module: Module) -> Iterator[Line]:
    """Of a module that no rewrite has changed."""
    document = document_of(module)
    for part in document.parts:
        yield Line("part", None)
        yield from _lines(_outermost(part))
    if found := _RESOURCES.search(document.source.text):
        yield Line(tuple(_tokens(document.source.text[found.start() :])), None)


def _outermost(part: Part) -> Block:
    match part.body.ops:
        case [op] if op.name in ("builtin.module", "module") and op.attributes == {}:
            return op.regions[0].blocks[0]
    return part.body


def _lines(outermost: Block) -> Iterator[Line]:
    numbers: dict[object, int] = {}

    def number(thing: object) -> int:
        return numbers.setdefault(thing, len(numbers))

    pending: list[Op | Block | str] = [outermost]
    while pending:
        match pending.pop():
            case str(mark):
                yield Line(mark, None)
            case Block() as block:
                arguments = tuple((number(value), value.type) for value in block.arguments)
                yield Line((number((block.region, block.label)), arguments), block.parent)
                pending += reversed(ops_of(block))
            case Op() as op:
                values = tuple((number(one), one.type) for one in (*op.operands, *op.results))
                targets = tuple(number((op.block.region, label)) for label in successors(op))
                yield Line((op.name, len(op.results), values, targets, _own(op)), op)
                for region in reversed(all_regions(op) or ()):
                    pending += "end", *reversed(region.blocks)


def _own(op: Op) -> Hashable:
    """Its attributes, or if it is opaque its text."""
    if op.opaque:
        tokens = _tokens(without_location(op.template()))
        return tuple(_expanded(token, op.part) for token in tokens)
    own = frozenset(attributes_of(op).items())
    return own if definition_of(op).is_known else (own, *_as_spelt(op))


def _as_spelt(op: Op) -> Iterator[Hashable]:
    """With no definition, a property is no attribute, and an empty block is not no block."""
    if found := _PROPERTIES.match(op.template()):
        cursor = Cursor(op.template()[found.end() :])
        yield frozenset(op.part.aliases.attribute(cursor.brackets()).value)
    yield from (bool(region.blocks[0].label or region.blocks[0].ops) for region in op.regions)


def _tokens(text: str) -> Iterator[str]:
    return (token for token in _TOKEN.findall(text) if not token.startswith("//"))


def _expanded(token: str, part: Part) -> Hashable:
    if token[0] == "^":
        return "^"
    if token[0] not in "#!" or "." in token or not token[1:2].isalpha():
        return token
    with suppress(MalformedError):  # it is no alias, but starts a dialect's attribute or type
        return part.aliases.attribute(token) if token[0] == "#" else part.aliases.type(token)
    return token
