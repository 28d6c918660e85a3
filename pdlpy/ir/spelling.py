"""An op's own text apart from the source, so that it can be printed with other values or types.

    scf.for %i = %a to %b step %c {...}    has the template   ` % = % to % step % <region>`
                                           and the slots      (3, 0, 1, 2)

A slot counts through the op's operands, and then through the arguments that its text declares.
"""

import re
from collections.abc import Iterator, Sequence

from pdlpy.ir.kinds import ParsedText
from pdlpy.ir.literals.cursor import Cursor
from pdlpy.ir.nodes import Block, Op, Value
from pdlpy.ir.spans import Span, Spelling, plain_name, value_names, without_names

_BINDS = re.compile(r"\s*=(?![>=])")


def declared_arguments(op: Op) -> list[Value]:
    """Those that have no label to stand in, and so are named in the op's own text."""
    entries = (region.blocks[0] for region in op.regions)
    return [value for block in entries if block.label is None for value in block.arguments]


def has_text(op: Op) -> bool:
    """Any other op is printed from its values and attributes, in generic form."""
    return op.written is not None and op not in op.part.document._reprinted


def read_back(op: Op, spelling: Spelling, operands: int) -> ParsedText | None:
    """What the op would say with this text, and with so many operands."""
    assert op.written and op.written.span
    used = [slot for slot in spelling.slots if isinstance(slot, int) and slot < operands]
    repeats = tuple(map(used.index, used)) if op.kind.merges_operands else ()
    is_generic = op.written.span.generic
    return op.part._parses.parse(op.name, op.kind, spelling.template, is_generic, repeats)


def spelling_of(op: Op) -> Spelling:
    """Of an op that has text."""
    if op._spelling:
        return op._spelling
    parsed, template = op.parsed(), op.template()  # parsing may put the operands in order
    is_plain = parsed and not (parsed.operand_order or op.regions)
    if is_plain and template.count("%") == len(op._operands):
        return Spelling(template, tuple(range(len(op._operands))))
    slots = tuple(found[0] if slot is None else slot for found, slot in mentions(op))
    return Spelling(template, slots)


def mentions(op: Op) -> Iterator[tuple[re.Match[str], int | None]]:
    """Each name in a written op's own text, with its slot."""
    text, written = op.part.source.text, op.part.document._written_operands.get(op, op._operands)
    operands = {plain_name(value.name): slot for slot, value in enumerate(written)}
    taken = len(written)
    for number, (start, end) in enumerate(op._own_spans()):
        # An isolated region's argument can have the name of an operand, as in `(%x) = (%x: T) {`.
        arguments = {}
        if number < len(op.regions) and not (entry := op.regions[number].blocks[0]).label:
            arguments = {value.name: taken + value.index for value in entry.arguments}
            taken += len(arguments)
        for found in value_names(text, start, end):
            name = plain_name(found[0])
            is_declared = name in arguments and (name not in operands or _declares(text, found))
            yield found, arguments[name] if is_declared else operands.get(name)


def _declares(text: str, name: re.Match[str]) -> bool:
    following = text[name.end() : name.end() + 20].lstrip()
    follows_as = text.endswith(" as ", 0, name.start())
    return follows_as or following.startswith(":") or bool(_BINDS.match(following))


def holes(template: str) -> list[int]:
    """Where each `%` stands that is in the place of a name."""
    if "%" not in template:
        return []
    named = template.replace("%", "%_")
    starts = [found.start() for found in value_names(named, 0, len(named))]
    if len(starts) == template.count("%"):
        return [start - before for before, start in enumerate(starts)]
    return [start - named.count("%", 0, start) for start in starts]


def names_for(op: Op, slots: Sequence[int | str]) -> list[str]:
    values = [*op._operands, *declared_arguments(op)] if op.regions else op._operands
    return [slot if isinstance(slot, str) else values[slot].name for slot in slots]


def label_arguments(block: Block) -> Span:
    """Where the parentheses stand that follow a written block's label."""
    cursor = Cursor(block.part.source.text)
    cursor.move(block.offset + len(block.label or ""))
    start = cursor.pos
    cursor.brackets()
    return Span(start, cursor.last)


def argument_locations(block: Block) -> list[str]:
    """The ` loc(...)` of each argument in those parentheses, or nothing."""
    span = label_arguments(block)
    cursor = Cursor(without_names(block.part.source.text[span.start : span.end]))

    def location() -> str:
        cursor.expect("%")
        cursor.expect(":")
        cursor.type()
        return f" loc{cursor.brackets()}" if cursor.accept("loc") else ""

    return cursor.separated("(", location)
