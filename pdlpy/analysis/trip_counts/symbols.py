"""Finds the function behind a name such as `@executable::@variant::@export`.

Many of IREE's ops are opaque in custom form, so names are also taken from an op's text.
"""

import re
from collections import defaultdict
from collections.abc import Iterable

from pdlpy.dialects.registry import definition_of, shipped
from pdlpy.dialects.summaries import RunRule, Runs
from pdlpy.ir.attributes import string_of
from pdlpy.ir.literals.cursor import COMMENT, STRING, SYMBOL, unquote
from pdlpy.ir.nodes import Block, Op

Path = tuple[str, ...]

_SCOPES = Runs.MODULE, Runs.EXECUTABLE, Runs.VARIANT
SYMBOL_MENTION = re.compile(rf"{STRING}|{COMMENT}|({SYMBOL.pattern})")
_PART = re.compile(rf"@(?:([\w$.-]++)|({STRING}))")
_HEAD = re.compile(rf"\s*+(\w*+)\s*+({SYMBOL.pattern})(?:\s*+as\s*+\(\s*+({STRING}))?")


def run_rule(op: Op) -> RunRule | None:
    """A dialect file cannot state one, so an op that a user redefines keeps the shipped rule."""
    return definition_of(op).runs or shipped(op.name).runs


def run_kind(op: Op | None) -> Runs | None:
    rule = run_rule(op) if op else None
    return rule.kind if rule else None


def _path(text: str) -> Path:
    return tuple(bare or unquote(quoted) for bare, quoted in _PART.findall(text))


def _word(op: Op, key: str) -> str | None:
    written = op.attribute(key)
    return string_of(written) if written else None


def _head(op: Op) -> re.Match[str] | None:
    """Of a custom form: the visibility, the name, and the name that it is exported as."""
    return _HEAD.match(op.template())


def is_symbol(op: Op) -> bool:
    return op.kind.is_function or run_kind(op) in (*_SCOPES, Runs.EXPORT)


def name_of(op: Op) -> str | None:
    if head := _head(op):
        return unquote(head[3]) if head[3] else _path(head[2])[0]
    return _word(op, "sym_name")


def is_public(op: Op) -> bool:
    head = _head(op)
    return ((head and head[1]) or _word(op, "sym_visibility") or "public") == "public"


def names_in(op: Op) -> list[Path]:
    """The symbols that an op mentions. Of a call that can be read, only its callees."""
    rule = run_rule(op)
    if rule and rule.kind is Runs.CALL and (callees := op.attribute(rule.detail)):
        text = callees.text
    elif op.written is None or (span := op.written.span) is None:
        text = " ".join(attribute.text for attribute in op.set_attributes.values())
    elif op.part.aliases.may_name_symbols:
        text = " ".join([op.template(), *op.part.aliases.definitions_for(op.template())])
    elif op.regions or op.part.source.text.find("@", span.body, span.end) >= 0:
        text = op.template()
    else:
        return []
    return [_path(found) for found in SYMBOL_MENTION.findall(text) if found] if "@" in text else []


class Symbols:
    def __init__(self, symbols: Iterable[Op]) -> None:
        self._tables: dict[Block, dict[str | None, Op]] = defaultdict(dict)
        self._exported: dict[Block, dict[str | None, Op]] = defaultdict(dict)
        for op in symbols:
            name = name_of(op)
            self._tables[op.block].setdefault(name, op)
            if op.kind.is_function and op.parent and run_kind(op.parent) is Runs.MODULE:
                self._exported[op.parent.block].setdefault(name, op)

    def function(self, path: Path, scope: Block) -> Op | None:
        """The function with a body that a name leads to, as seen from a block of symbols."""
        while path[0] not in self._tables.get(scope, ()) and scope.parent:
            scope = scope.parent.block
        found = self._tables.get(scope, {}).get(path[0])
        for name in path[1:]:
            if found is None or not found.regions:
                return None
            found = self._tables.get(found.regions[0].blocks[0], {}).get(name)
        if found and run_kind(found) is Runs.EXPORT:
            found = self._behind(found)
        return found if found and found.kind.is_function and has_body(found) else None

    def _behind(self, export: Op) -> Op | None:
        rule, head = run_rule(export), _head(export)
        named = _word(export, rule.detail) if rule and rule.detail else None
        name = _path(head[2])[0] if head else named or name_of(export)
        return self._exported.get(export.block, {}).get(name)


def has_body(function: Op) -> bool:
    return any(block.last for region in function.regions for block in region.blocks[:1])
