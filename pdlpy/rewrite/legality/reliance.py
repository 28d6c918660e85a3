"""Tells the matched ops that a rewrite builds on from those whose work it does again.

    addi(load(m), v)  ->  load_add(m, v)

This bypasses the load. It does so too at `addi %x, %x`, where `v` happens to be the loaded value.
So that a new op takes a result shows nothing if the rule reaches that result in two ways by chance.
"""

from collections import Counter
from collections.abc import Mapping

from pdlpy.ir.nodes import Op, Value
from pdlpy.matcher.compiler import evaluate
from pdlpy.matcher.environment import Environment
from pdlpy.rules import builtins as fn
from pdlpy.rules.awareness import Awareness
from pdlpy.rules.model import Term


def reached_by_chance(ops: Mapping[Term, Op], awareness: Awareness, env: Environment) -> set[Op]:
    """Those that the pattern's ops use more often than the pattern says, or that it has twice."""
    roles = Counter(ops.values())
    uses = Counter(value.definition for op in roles for value in op.operand_list)
    twice = {op for op, count in roles.items() if count > 1}
    uses.subtract(op for term, op in ops.items() if term.builtin is fn.DEFINER)
    if any(uses[op] > 0 for op in roles):
        for tied in (evaluate(term, env) for term in awareness.tied):
            values = tied if isinstance(tied, tuple) else (tied,)
            uses.subtract(value.definition for value in values if isinstance(value, Value))
    return twice | {op for op in roles if uses[op] > 0}
