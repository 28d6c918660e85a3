"""Prints a module by editing spans of its source, so that untouched text stays as it was."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.cursor import quote, spell_key
from pdlpy.ir.nodes import NAMES, Op
from pdlpy.source import Source

Edit = tuple[int, int, str]

_REST_OF_LINE = re.compile(r"[ \t]*(?:\r\n?|\n|\Z)")
_BINDS = re.compile(r"\s*=(?![>=])")
_CHUNK = 1 << 20


def pieces(source: Source, edited: Iterable[Op]) -> Iterator[str]:
    edits = sorted([edit for op in edited for edit in _edits(source, op)])
    text, pos = source.text, 0
    for start, end, replacement in [*edits, (len(text), len(text), "")]:
        if start < pos:
            continue  # inside an op that is gone
        while start - pos > _CHUNK:
            yield text[pos : pos + _CHUNK]
            pos += _CHUNK
        yield text[pos:start] + replacement
        pos = end


def generic_text(
    name: str,
    operands: Sequence[tuple[str, Any]],
    attributes: Mapping[str, Attribute],
    results: Sequence[tuple[str, Any]],
) -> str:
    """An op in MLIR's generic form. Each operand and result is a name and a type."""
    outputs = ", ".join([type_.text for _, type_ in results])
    if len(results) != 1 or outputs.startswith("("):
        outputs = f"({outputs})"
    assigned = f"{', '.join([value for value, _ in results])} = " if results else ""
    used = ", ".join([value for value, _ in operands])
    inputs = ", ".join([type_.text for _, type_ in operands])
    entries = f" {{{entries_text(attributes)}}}" if attributes else ""
    return f"{assigned}{quote(name)}({used}){entries} : ({inputs}) -> {outputs}"


def entries_text(attributes: Mapping[str, Attribute]) -> str:
    return ", ".join(spell_key(key) + _assignment(value) for key, value in attributes.items())


def _assignment(value: Attribute) -> str:
    return "" if value.kind == "unit" else f" = {value}"


def _edits(source: Source, op: Op) -> Iterator[Edit]:
    if op._previous or op._erased:
        yield _placement(source, op)
    if not op._erased:
        if op._written_operands:
            yield from _renamed_uses(source.text, op)
        if op._changes:
            yield from _attribute_edits(source.text, op, op._changes)


def _placement(source: Source, op: Op) -> Edit:
    """Put the new ops before a written op, and take that op out if it is erased."""
    text, line_start = source.text, op._start
    while line_start > source.start and text[line_start - 1] in " \t":
        line_start -= 1
    starts_line = line_start == source.start or text[line_start - 1] in "\r\n"
    separator = source.newline + (text[line_start : op._start] if starts_line else "")
    lines = []
    new = op._previous
    while new is not None:
        if not new._erased:
            operands = [(value.name, value.type) for value in new._operands]
            results = [(value.name, value.type) for value in new._results]
            line = generic_text(new.name, operands, new._changes or {}, results)
            lines.append(line + _location_text(text, op))
        new = new._previous
    lines.reverse()
    if not op._erased:
        return op._start, op._start, separator.join([*lines, ""])
    rest = _REST_OF_LINE.match(text, op._end)
    if starts_line and rest and not lines:
        return line_start, rest.end(), ""
    return op._start, op._end, separator.join(lines)


def _location_text(text: str, op: Op) -> str:
    """The trailing ` loc(...)` of a written op, which the ops made from it inherit."""
    if text[op._end - 1] != ")":
        return ""
    start = text.find(" loc(", op._own_spans()[-1][0], op._end)
    location = text[start : op._end] if start >= 0 else ""
    code = re.sub(r'"(?>[^"\\]|\\.)*+"?', "", location)
    balanced = code.count("(") == code.count(")") and ":" not in re.sub(r":\d", "", code)
    return location if balanced and "}" not in code else ""


def _renamed_uses(text: str, op: Op) -> Iterator[Edit]:
    names = {
        old.name.removesuffix("#0"): new.name
        for old, new in zip(op._written_operands or (), op._operands)
        if old is not new
    }
    for number, (start, end) in enumerate(op._own_spans()):
        # An isolated region's argument can have the name of an operand, as in `(%x) = (%x: T) {`.
        entry = op.regions[number].blocks[0] if number < len(op.regions) else None
        arguments = {value.name for value in entry.arguments} if entry and not entry.label else ()
        for found in NAMES.finditer(text, start, end):
            name = (found[1] or "").removesuffix("#0")
            if name in names and not (name in arguments and _declares(text, found)):
                yield found.start(), found.end(), names[name]


def _declares(text: str, name: re.Match[str]) -> bool:
    following = text[name.end() : name.end() + 20].lstrip()
    follows_as = text.endswith(" as ", 0, name.start())
    return follows_as or following.startswith(":") or bool(_BINDS.match(following))


def _attribute_edits(text: str, op: Op, changes: Mapping[str, Attribute]) -> Iterator[Edit]:
    syntax = op._read()
    assert syntax is not None
    added = {}
    for key, value in changes.items():
        entry = syntax.entries.get(key)
        if entry and entry.start >= 0:
            start, end = _offset(text, op, entry.start), _offset(text, op, entry.end)
            yield start, end, _assignment(value)
        else:
            added[key] = value
    if not (added and syntax.home):
        return
    # Keys go in sorted order, as MLIR prints them, so a diff against its output stays small.
    places: dict[tuple[int, str, str], dict[str, Attribute]] = {}
    for key in sorted(added):
        later = (at for other, at in syntax.home_keys.items() if other > key)
        place = syntax.property_homes.get(key) or next(
            ((at, "", ", ") for at in later), syntax.home
        )
        places.setdefault(place, {})[key] = added[key]
    for (at, before, after), entries in places.items():
        at = _offset(text, op, at)
        yield at, at, before + entries_text(entries) + after


def _offset(text: str, op: Op, remaining: int) -> int:
    """The place in the source of a place in the op's template."""
    for pos, end in op._own_spans():
        for found in NAMES.finditer(text, pos, end):
            if found[1]:
                if remaining <= found.start() - pos:
                    return pos + remaining
                remaining -= found.start() - pos + 1
                pos = found.end()
        if remaining <= end - pos:
            return pos + remaining
        remaining -= end - pos + 1
    raise AssertionError("a place outside the template")
