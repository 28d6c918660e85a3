"""The only code that changes IR. It checks nothing: `rewrite.safety` has done that."""

import re
from collections.abc import Container, Mapping

from pdlpy.ir.attributes import Attribute
from pdlpy.ir.nodes import Document, Op, Value, enter
from pdlpy.ir.order import Place, rank_after

_FRESH = "%pdl_"


def _fresh_name(document: Document) -> str:
    if document._next_name is None:
        taken = re.findall(rf"{_FRESH}([0-9]{{1,18}})\b", document.source.text)
        document._next_name = max(map(int, taken), default=-1) + 1
    document._next_name += 1
    return f"{_FRESH}{document._next_name - 1}"


def insert(draft: Op, place: Place) -> None:
    neighbour, document = place.op, draft.part.document
    def_use = document.def_use
    draft.block = neighbour.block
    draft.block._link(draft, neighbour if place.after else neighbour._previous)
    ops = list(draft.walk()) if draft.regions else [draft]
    for op in ops:
        op._anchor, op.offset = neighbour._anchor or neighbour, neighbour.offset
        for value in op._results:
            value.name = _fresh_name(document)
        for region in op.regions:
            for value in region.blocks[0].arguments:
                value.name = _fresh_name(document)
    rank_after(draft)
    enter(def_use, ops)
    document._touched[draft] = None


def declare(function: Op, before: Op) -> None:
    insert(function, Place(before))
    function.part.document._declared.add(function)


def set_attributes(op: Op, attributes: Mapping[str, Attribute]) -> None:
    op._changes = {**(op._changes or {}), **attributes}
    op.part.document._touched[op] = None


def print_in_generic_form(op: Op) -> None:
    op.part.document._reprinted.add(op)


def replace_uses(old: Value, new: Value, but: Container[Op] = ()) -> list[Op]:
    """Returns the ops that now use the new value."""
    document = old.owner.part.document
    def_use = document.def_use
    users = []
    for user, index in old.uses:
        if user in but:
            continue
        if user.span and user not in document._written_operands:
            document._written_operands[user] = tuple(user._operands)
            document._touched[user] = None
        user._operands[index] = new
        def_use.remove_edge(old.definition or old, user, index)
        def_use.add_edge(new.definition or new, user, index)
        users.append(user)
    old._use_count -= len(users)
    new._use_count += len(users)
    return users


def erase(op: Op) -> list[Value]:
    """Take out an op and all inside it. Returns the values that they used."""
    document = op.part.document
    def_use = document.def_use
    released = []
    for inner in list(op.walk()) if op.regions else (op,):
        inner.erased = True
        released += inner._operands
        def_use.remove_node(inner)
        for region in inner.regions:
            for value in (value for block in region.blocks for value in block.arguments):
                def_use.remove_node(value)
    for value in released:
        value._use_count -= 1
    op.block._unlink(op)
    document._touched[op] = None
    return released
