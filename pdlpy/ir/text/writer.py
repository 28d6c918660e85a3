"""Prints a module by editing spans of its source.

Invariant: text that no rewrite touched comes out byte for byte. So pdlpy need not be able to print
a dialect's custom syntax, comments and layout survive, and a diff shows only the rewrites.

Each touched op gives edits (start, end, new text), which are applied in one pass:

    %a = arith.subi %x, %y : i32    ->  %pdl_0 = "arith.xori"(%x, %y) : (i32, i32) -> i32
    %b = arith.muli %a, %a : i32    ->  %b = arith.muli %pdl_0, %pdl_0 {k = 1} : i32

An erased op loses its span. A new op is printed in generic form beside its anchor, a written op.
An op that stays has only the names of its operands and its changed attributes edited. A copy of a
written op, and an op whose types have changed, is printed from its spelling.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from functools import lru_cache
from operator import attrgetter, itemgetter
from typing import Protocol

from pdlpy.ir.attributes import Attribute
from pdlpy.ir.drafts import CopiedOp, VerbatimOp
from pdlpy.ir.kinds import REGION_MARK, Insertion
from pdlpy.ir.literals.cursor import COMMENT, STRING, quote, spell_key
from pdlpy.ir.literals.spell import symbol
from pdlpy.ir.nodes import Block, Document, Op, Region, Value
from pdlpy.ir.spans import Spelling, value_names
from pdlpy.ir.spelling import has_text, holes, label_arguments, mentions, names_for, spelling_of
from pdlpy.ir.text.comments import without_comments
from pdlpy.ir.types import Type, signature_of

_REST_OF_LINE = re.compile(r"[ \t]*(?:\r\n?|\n|\Z)")
_PARENTHESIS = re.compile(rf"{STRING}|{COMMENT}|(?<![\w$.#!@%])loc\s*\(|[()]")
_CHUNK = 1 << 20
_RANK = attrgetter("rank")
_quoted_name = lru_cache(maxsize=1024)(quote)


_Edit = tuple[int, int, str]  # a start, an end, and the text to put in place of that stretch


class NamedValue(Protocol):
    """A value as the text shows it."""

    @property
    def name(self) -> str: ...

    @property
    def type(self) -> Type | None: ...


def pieces(document: Document) -> Iterator[str]:
    document.finish_moves()
    text, pos = document.source.text, 0
    edits = sorted(_edits(document), key=itemgetter(0, 1))
    for start, end, replacement in [*edits, (len(text), len(text), "")]:
        if start < pos:
            continue  # inside an op that is gone
        while start - pos > _CHUNK:
            yield text[pos : pos + _CHUNK]
            pos += _CHUNK
        yield text[pos:start] + replacement
        pos = end


def op_lines(op: Op) -> list[str]:
    """The op as it is now, for a person. The regions of a written op are left out."""
    if op.span is None:
        return _new_text(op, "\n", "").split("\n")
    if not has_text(op):
        return [generic_text(op.name, op.operand_list, op.attributes or {}, op.results)]
    named = [value for value in op.results if value.name]
    op.part.document.finish_moves()
    own = "{...}".join(_own_pieces(op, spelling_of(op)))
    name = _quoted_name(op.name) if op.span.generic else op.name
    lines = without_comments(without_location(own)).splitlines()
    return [_assigned(named) + name + " ".join([*lines[:1], *map(str.strip, lines[1:])])]


def generic_text(
    name: str,
    operands: Sequence[NamedValue],
    attributes: Mapping[str, Attribute],
    results: Sequence[NamedValue],
    regions: str = "",
    properties: Set[str] = frozenset(),
) -> str:
    """An op in MLIR's generic form. The attributes that `properties` names go in `<{...}>`."""
    generic = _after_results(name, operands, attributes, results, regions, properties)
    return _assigned(results) + generic


def _assigned(results: Sequence[NamedValue]) -> str:
    return f"{', '.join([value.name for value in results])} = " if results else ""


def _after_results(
    name: str,
    operands: Sequence[NamedValue],
    attributes: Mapping[str, Attribute],
    results: Sequence[NamedValue],
    regions: str,
    properties: Set[str],
) -> str:
    outputs = _result_text([value.type for value in results])
    names, types = [], []
    for value in operands:
        names.append(value.name)
        types.append(str(value.type))
    used, inputs = ", ".join(names), ", ".join(types)
    if attributes and (
        own := {key: attribute for key, attribute in attributes.items() if key in properties}
    ):
        regions = f" <{{{entries_text(own)}}}>{regions}"
        attributes = {key: attribute for key, attribute in attributes.items() if key not in own}
    entries = f" {{{entries_text(attributes)}}}" if attributes else ""
    return f"{_quoted_name(name)}({used}){regions}{entries} : ({inputs}) -> {outputs}"


def _result_text(types: Sequence[Type | None]) -> str:
    text = str(types[0]) if len(types) == 1 else ", ".join(map(str, types))
    return text if len(types) == 1 and not text.startswith("(") else f"({text})"


def entries_text(attributes: Mapping[str, Attribute]) -> str:
    return ", ".join(spell_key(key) + _assignment(value) for key, value in attributes.items())


def _assignment(value: Attribute) -> str:
    return "" if value.kind == "unit" else f" = {value}"


def _edits(document: Document) -> Iterator[_Edit]:
    text = document.source.text
    beside: dict[Op, list[Op]] = defaultdict(list)  # the new ops of each anchor
    emptied: dict[Block, None] = {}
    for op in document._touched:
        if op.span is None:
            if not op.erased and op._anchor and op.block is op._anchor.block:
                beside[op._anchor].append(op)
        elif op.erased:
            beside.setdefault(op, [])
            if op.block.last is None:
                emptied[op.block] = None
        elif op in document._reprinted:
            yield _reprinted(text, op)
        elif op._spelling:
            for (start, end), piece in zip(op._own_spans(), _own_pieces(op, op._spelling)):
                yield start, end, piece
        else:
            if op in document._written_operands:
                yield from _renamed_uses(op, document._written_operands[op])
            for start, end, entries in _attribute_edits(op) if op._changes else ():
                yield _offset(text, op, start), _offset(text, op, end), entries
    for op in document._renamed:
        if op.span and not op.erased:
            yield op.span.start, _name_start(text, op), _assigned(op._results)
    for block, locations in document._labels.items():
        span, pairs = label_arguments(block), zip(block.arguments, locations)
        listed = ", ".join(f"{value.name}: {value.type}{location}" for value, location in pairs)
        yield span.start, span.end, f"({listed})"
    for anchor, new in beside.items():
        yield from _placement(anchor, sorted(new, key=_RANK) if len(new) > 1 else new)
    for block in emptied:
        yield from _label(block)


def _placement(anchor: Op, new: list[Op]) -> Iterator[_Edit]:
    """Put new ops around a written op, and take that op out if it is erased."""
    source, span = anchor.part.source, anchor.span
    assert span is not None
    text, line_start = source.text, span.start
    while line_start > source.start and text[line_start - 1] in " \t":
        line_start -= 1
    starts_line = line_start == source.start or text[line_start - 1] in "\r\n"
    separator = source.newline + (text[line_start : span.start] if starts_line else "")
    location = _location_text(text, anchor)
    lines = [_new_text(op, separator, location) for op in new]
    if not anchor.erased:
        before = sum(op.rank < anchor.rank for op in new)
        yield span.start, span.start, separator.join([*lines[:before], ""])
        yield span.end, span.end, separator.join(["", *lines[before:]])
    elif starts_line and not lines and (rest := _REST_OF_LINE.match(text, span.end)):
        yield line_start, rest.end(), ""
    else:
        yield span.start, span.end, separator.join(lines)


def _new_text(op: Op, separator: str, location: str) -> str:
    if isinstance(op, VerbatimOp):
        return op.text.replace("\n", separator)
    if isinstance(op, CopiedOp) and op not in op.part.document._reprinted:
        return _copied_text(op, separator, location)
    regions = ""
    if op.regions:
        if op in op.part.document._declared:
            return _new_function(op, separator, location)
        regions = f" ({', '.join(_new_region(one, separator, location) for one in op.regions)})"
    attributes = (op.attributes if isinstance(op, CopiedOp) else op._changes) or {}
    properties = op.kind.properties
    return (
        generic_text(op.name, op._operands, attributes, op._results, regions, properties) + location
    )


def _copied_text(op: CopiedOp, separator: str, location: str) -> str:
    text, span = op.part.source.text, op.original.span
    assert span is not None and op._spelling is not None
    # A name without its dialect may mean nothing in the copy's place.
    is_custom = op.kind.is_known and not span.generic
    name = op.name if is_custom else text[_name_start(text, op.original) : span.body]
    regions = [_new_region(region, separator, location) for region in op.regions]
    pieces = zip([name, *regions], _own_pieces(op, op._spelling))
    return _assigned(op._results) + "".join(before + piece for before, piece in pieces)


def _own_pieces(op: Op, spelling: Spelling) -> list[str]:
    """The stretches of its text around its regions."""
    template, slots = spelling
    edits = [(at, at + 1, name) for at, name in zip(holes(template), names_for(op, slots))]
    if op._changes:
        edits = sorted([*edits, *_attribute_edits(op)], key=itemgetter(0, 1))
    pieces, pos = list[str](), 0
    for start, end, replacement in edits:
        pieces += template[pos:start], replacement
        pos = end
    text = "".join([*pieces, template[pos:]])
    return text.split(REGION_MARK) if op.regions else [text]


def _new_region(region: Region, separator: str, location: str) -> str:
    lines = ""
    for block in region.blocks:
        if block.label:
            lines += f"{separator}{block.label}({_arguments(block)}):"
        lines += _new_lines(block, separator, location)
    return f"{{{lines}{separator}}}" if lines else "{}"


def _arguments(block: Block) -> str:
    return ", ".join(f"{value.name}: {value.type}" for value in block.arguments)


def _new_lines(block: Block, separator: str, location: str) -> str:
    inner = separator + "  "
    return "".join(inner + _new_text(op, inner, location) for op in block.ops)


def _new_function(op: Op, separator: str, location: str) -> str:
    """In the syntax that all of MLIR's functions share, which is the one that people know."""
    attributes, block = dict(op.set_attributes), op.regions[0].blocks[0]
    name, visibility = attributes.pop("sym_name").value, attributes.pop("sym_visibility").value
    signature = signature_of(attributes.pop("function_type").value)
    inputs = _arguments(block) if block.last else ", ".join(map(str, signature.inputs))
    text = f"{op.name} {visibility} {symbol(name)}({inputs})"
    if signature.results:
        text += f" -> {_result_text(signature.results)}"
    if attributes:
        text += f" attributes {{{entries_text(attributes)}}}"
    if block.last:
        text += f" {{{_new_lines(block, separator, location)}{separator}}}"
    return text + location


def _name_start(text: str, op: Op) -> int:
    assert op.span is not None
    start = op.span.body
    while start > op.span.start and not (text[start - 1].isspace() or text[start - 1] == "="):
        start -= 1
    return start


def _reprinted(text: str, op: Op) -> _Edit:
    """A written op in generic form. The names of its results stay as they are."""
    assert op.span is not None
    start = _name_start(text, op)
    attributes, properties = op.attributes or {}, op.kind.properties
    generic = _after_results(op.name, op._operands, attributes, op._results, "", properties)
    return start, op.span.end, generic + _location_text(text, op)


def _label(block: Block) -> Iterator[_Edit]:
    """In generic form, `{}` is a region with no block at all. An empty block needs a label."""
    region, parent = block.region, block.parent
    is_generic = parent and parent.span and parent.span.generic
    if is_generic and region and region.span and block.label is None:
        yield region.span.start + 1, region.span.start + 1, "^bb0:"


def _location_text(text: str, op: Op) -> str:
    """The trailing ` loc(...)` of a written op, which the ops made from it inherit."""
    assert op.span is not None
    start = _location_start(text, *op._own_spans()[-1])
    return "" if start is None else " " + text[start : op.span.end]


def without_location(text: str) -> str:
    return text[: _location_start(text, 0, len(text))].rstrip()


def _location_start(text: str, start: int, end: int) -> int | None:
    if text[end - 1 : end] != ")":
        return None
    opened: list[re.Match[str]] = []
    for found in _PARENTHESIS.finditer(text, start, end):
        if found[0] == ")" and opened:
            opener = opened.pop()
            if found.end() == end and opener[0] != "(":
                return opener.start()
        elif found[0].endswith("(") and found[0][0] not in '"/':
            opened.append(found)
    return None


def _renamed_uses(op: Op, written: Sequence[Value]) -> Iterator[_Edit]:
    for found, slot in mentions(op):
        if slot is not None and slot < len(written) and op._operands[slot] is not written[slot]:
            yield found.start(), found.end(), op._operands[slot].name


def _attribute_edits(op: Op) -> Iterator[_Edit]:
    """Of the op's template."""
    parsed = op.parsed()
    assert parsed is not None
    added = {}
    for key, value in op.set_attributes.items():
        entry = parsed.entries.get(key)
        if entry and entry.is_written:
            yield parsed.in_template(entry.start), parsed.in_template(entry.end), _assignment(value)
        else:
            added[key] = value
    if not (added and parsed.dictionary):
        return
    # Keys go in sorted order, as MLIR prints them, so a diff against its output stays small.
    places: dict[Insertion, dict[str, Attribute]] = {}
    for key in sorted(added):
        later = (Insertion(at, "", ", ") for k, at in parsed.dictionary_keys.items() if k > key)
        place = parsed.property_places.get(key) or next(later, parsed.dictionary)
        places.setdefault(place, {})[key] = added[key]
    for (at, before, after), entries in places.items():
        at = parsed.in_template(at)
        yield at, at, before + entries_text(entries) + after


def _offset(text: str, op: Op, remaining: int) -> int:
    """The place in the source of a place in the op's template."""
    for pos, end in op._own_spans():
        for found in value_names(text, pos, end):
            if remaining <= found.start() - pos:
                return pos + remaining
            remaining -= found.start() - pos + 1
            pos = found.end()
        if remaining <= end - pos:
            return pos + remaining
        remaining -= end - pos + 1
    raise AssertionError("a place outside the template")
