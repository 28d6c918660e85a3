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
    def_use = module._def_use
    link_before(new, successor)
    _touch(new)
    for value in new._results:
        value.name = _fresh_name(module)
    def_use.add_nodes((new,))
    for index, value in enumerate(new._operands):
        def_use.add_use(value, new, index)


def set_attributes(op: Op, attributes: Mapping[str, Attribute]) -> None:
    op._changes = {**(op._changes or {}), **attributes}
    _touch(op)


def replace_uses(old: Value, new: Value) -> list[Op]:
    """Returns the ops that now use the new value."""
    def_use = old.owner._part.module._def_use
    users = []
    for user, index in def_use.uses(old):
        if user._anchor is None and user._written_operands is None:
            user._written_operands = tuple(user._operands)
            _touch(user)
        user._operands[index] = new
        def_use.remove_use(old, user, index)
        def_use.add_use(new, user, index)
        users.append(user)
    return users


def erase(op: Op) -> list[Value]:
    """Take out an op and all inside it. Returns the values that they used."""
    def_use = op._part.module._def_use
    released = []
    for inner in list(op.walk()) if op.regions else (op,):
        inner._erased = True
        released += inner._operands
        def_use.remove_node(inner)
        for region in inner.regions:
            for value in (value for block in region.blocks for value in block.arguments):
                def_use.remove_node(value)
    for value in released:
        value._use_count -= 1
    _touch(op)
    return released
