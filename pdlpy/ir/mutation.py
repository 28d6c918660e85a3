"""The only code that changes IR. It checks nothing: `rewrite.plan` has done that."""

import re
from collections.abc import Mapping

from pdlpy.ir.attributes import Attribute
from pdlpy.ir.module import Module
from pdlpy.ir.nodes import Op, Value
from pdlpy.ir.order import link_before

_FRESH = "%pdl_"


def _touch(op: Op) -> None:
    op._part.module._edited[op._anchor or op] = None


def _fresh_name(module: Module) -> str:
    if module._next_name is None:
        taken = re.findall(rf"{_FRESH}([0-9]{{1,18}})\b", module._source.text)
        module._next_name = max(map(int, taken), default=-1) + 1
    module._next_name += 1
    return f"{_FRESH}{module._next_name - 1}"


def insert_before(new: Op, successor: Op) -> None:
    module = new._part.module
    graph = module.graph
    link_before(new, successor)
    _touch(new)
    for value in new._results:
        value.name = _fresh_name(module)
    graph.add_node(new)
    for index, value in enumerate(new._operands):
        graph.add_edge(value._node, new, index)
        value._use_count += 1


def set_attributes(op: Op, attributes: Mapping[str, Attribute]) -> None:
    op._changes = {**(op._changes or {}), **attributes}
    _touch(op)


def set_operand(user: Op, index: int, value: Value) -> None:
    graph = user._part.module.graph
    if user._anchor is None and user._written_operands is None:
        user._written_operands = tuple(user._operands)
        _touch(user)
    old, user._operands[index] = user._operands[index], value
    graph.remove_edge(old._node, user, index)
    graph.add_edge(value._node, user, index)
    old._use_count -= 1
    value._use_count += 1


def erase(op: Op) -> list[Value]:
    """Take out an op and all inside it. Returns the values that they used."""
    graph = op._part.module.graph
    released = []
    for inner in list(op.walk()) if op.regions else (op,):
        inner._erased = True
        released += inner._operands
        graph.remove_node(inner)
        for region in inner.regions:
            for block in region.blocks:
                graph.remove_nodes_from(block.arguments)
    for value in released:
        value._use_count -= 1
    _touch(op)
    return released
