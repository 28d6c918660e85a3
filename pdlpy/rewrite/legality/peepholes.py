"""Settles from the ops' definitions, once for each rule, most of the safety of a peephole.

A *peephole* takes out its root and touches no other op. It may make ordinary ops, and none of its
matched ops accesses memory. `addi(x, 0) -> x` is one, and so are most rewrites of most libraries.

Invariant: a peephole can be refused only for its values. Their types must agree, they must dominate
their uses, and users that read constants or affine indices must take them. And if a matched op's
definition has something to overlook, that is looked for. No other check can fail, so none is run.
The naive driver runs them all.
"""

from pdlpy.dialects.definition import OpDefinition
from pdlpy.dialects.summaries import Sizes
from pdlpy.dialects.traits import Effects
from pdlpy.ir.nodes import Op
from pdlpy.rewrite.legality import memory_order
from pdlpy.rewrite.legality.references import SYMBOL_KEYS
from pdlpy.rewrite.plan import Plan
from pdlpy.rules.builtins.symbols import CALL


def has_the_shape(plan: Plan, relied_on: list[Op]) -> bool:
    """What must be asked at each match, since the names of the ops do not show it."""
    root = plan.root
    if len(plan.erased) != 1 or root not in plan.erased:
        return False
    if plan.annotated or plan.blocks or plan.functions or plan.outlined:
        return False
    if plan.copies or plan.pinned or plan.replaced_arguments:
        return False
    if len(plan.replaced) > (root in plan.replaced):
        return False
    if not root.results or root is root.block.last:
        return False  # it may be a symbol or a terminator
    for op in plan.made:
        if not SYMBOL_KEYS.isdisjoint(op.set_attributes):
            return False
    return not any(map(memory_order.may_need_order, relied_on))


def is_ordinary(name: str, definition: OpDefinition) -> bool:
    """Whether a new op asks nothing of its place, but that its operands are defined there."""
    traits = definition.traits
    is_placed = traits.terminator or traits.only_inside or definition.effects is Effects.ALLOCATES
    counts_loops = definition.sizes is not None and definition.sizes.kind is Sizes.LOOP_INDEX
    has_regions = traits.has_regions or definition.body is not None
    return not (is_placed or counts_loops or has_regions or definition.refers or name == CALL)
