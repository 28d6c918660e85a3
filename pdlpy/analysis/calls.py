"""The function behind a call, and whether calling it does more than compute."""

from pdlpy.analysis.effects import is_pure
from pdlpy.analysis.symbol_tables import tables_of
from pdlpy.dialects.registry import definition_of
from pdlpy.ir.nodes import Op
from pdlpy.ir.order import enclosing_ops


def callee_of(call: Op) -> Op | None:
    """The function that a `func.call` names, from the nearest symbol table."""
    symbol = call.attribute("callee") if call.name == "func.call" and not call.opaque else None
    if symbol is None or symbol.kind != "symbol":
        return None
    for op in enclosing_ops(call):
        if op.name == "func.func" or not op.parent or definition_of(op.parent).traits.symbol_table:
            found = tables_of(op)[op.block].find(symbol.value)
            return found if found and found.name == "func.func" else None
    return None


def only_computes(op: Op) -> bool:
    """As `is_pure`, but also true of a call that reaches nothing with an effect."""
    pending, seen = [op], set()
    while pending:
        current = pending.pop()
        if is_pure(current):
            continue
        function = callee_of(current)
        blocks = function.regions[0].blocks if function and function.regions else []
        if len(blocks) != 1 or blocks[0].last is None:
            return False
        if function not in seen:
            seen.add(function)
            pending += [inner for inner in blocks[0].ops if inner.name != "func.return"]
    return True
