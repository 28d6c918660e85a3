"""What a program can do without: ops that only give values, and symbols that nothing leads to."""

from pdlpy.analysis.calls import callee_of
from pdlpy.analysis.effects import is_pure
from pdlpy.analysis.symbol_tables import NAME_KEY, name_of, tables_of
from pdlpy.dialects.registry import definition_of
from pdlpy.dialects.traits import Effects
from pdlpy.ir.attributes import string_of
from pdlpy.ir.nodes import Op
from pdlpy.ir.order import enclosing_ops


def is_erasable(op: Op) -> bool:
    """Whether it can go once its results are unused. It may read or allocate, but not write."""
    if definition_of(op).traits.terminator or not (op.results or op.regions):
        return False
    is_holder = not op.results and (op.kind.isolated or op.attribute(NAME_KEY))
    return not is_holder and all(map(_leaves_no_trace, op.walk()))


def _leaves_no_trace(op: Op) -> bool:
    effects = definition_of(op).effects
    if op.regions and effects is Effects.NONE:
        return True  # the ops in it are asked in turn
    return effects in (Effects.READS, Effects.ALLOCATES) or is_pure(op)


def dead_symbols(op: Op) -> tuple[Op, ...] | None:
    """A private symbol with all those that lead to it, unless one of them can be reached."""
    found, pending = {op: None}, [op]
    while pending:
        symbol = pending.pop()
        name = name_of(symbol) if _is_private(symbol) else None
        if name is None:
            return None
        for user in tables_of(op).users(symbol, name):
            holder = next((one for one in enclosing_ops(user) if one.block is op.block), None)
            if holder is None or not _is_private(holder):
                return None
            if holder not in found:
                found[holder] = None
                pending.append(holder)
    return tuple(found)


def _is_private(op: Op) -> bool:
    visibility = None if op.results else op.attribute("sym_visibility")
    return visibility is not None and string_of(visibility) == "private"


def is_recursive(function: Op) -> bool:
    """Whether a chain of `func.call`s leads from a function back to it."""
    seen, pending = set(), [function]
    while pending:
        for callee in filter(None, map(callee_of, pending.pop().walk())):
            if callee is function:
                return True
            if callee not in seen:
                seen.add(callee)
                pending.append(callee)
    return False
