"""Recognises a contraction by what it computes, whichever linalg op spells it."""

from attrs import evolve

from pdlpy.dialects.registry import shipped
from pdlpy.ir.literals.parse import parse_attribute
from pdlpy.ir.nodes import Op
from pdlpy.rules.meanings.contraction.layout import layout_of_maps
from pdlpy.rules.meanings.found import MISFIT, Examined, Found, LookAlike
from pdlpy.rules.meanings.multiply_add import linalg_casts
from pdlpy.rules.meanings.nest import Nest
from pdlpy.rules.meanings.spellings import Spelling
from pdlpy.rules.meanings.structured import (
    GENERIC,
    indexing_maps,
    is_typed,
    loops_fit,
    may_multiply_two,
)

_NAMED = (
    *("contract", "matmul", "batch_matmul", "batch_reduce_matmul", "dot", "matvec", "vecmat"),
    *("batch_matvec", "batch_vecmat", "matmul_transpose_a", "matmul_transpose_b"),
    *("batch_matmul_transpose_a", "batch_matmul_transpose_b", "mmt4d", "batch_mmt4d"),
)


def _layout(op: Op) -> Nest | None:
    maps = indexing_maps(op)
    layout = layout_of_maps(maps) if maps else None
    return layout if layout and (op.name != GENERIC or loops_fit(op, layout)) else None


def _examine(op: Op) -> Examined:
    operands = op.operand_list
    layout = op.fact(_layout) if len(operands) == 3 and is_typed(op) else None
    if layout is None:
        return None
    casts = linalg_casts(op)
    found = Found(layout, operands, () if isinstance(casts, LookAlike) else casts, bias=operands[2])
    if not found.shapes_fit():
        return MISFIT
    if isinstance(casts, LookAlike):
        if op.name != GENERIC:
            return evolve(casts, products=found.products)
        # With an input that is broadcast, it may be some other reduction, such as a variance.
        return evolve(casts, is_work=False) if layout.slip else casts
    return found


def _named(name: str) -> Spelling:
    """Its definition is asked late, since loading linalg's takes time."""

    def usual_form() -> Nest | None:
        rule = shipped(name).attributes.get("indexing_maps")
        maps = shipped(name).maps or (rule and rule.default)
        return layout_of_maps(parse_attribute(maps)) if maps else None

    def can_have(layout: Nest) -> bool:
        return not shipped(name).maps or layout == usual_form()

    return Spelling(_examine, can_have=can_have, usual_form=usual_form, takes_bias=True)


SPELLINGS = {
    GENERIC: Spelling(_examine, may_multiply_two, takes_bias=True),
    **{f"linalg.{name}": _named(f"linalg.{name}") for name in _NAMED},
}
