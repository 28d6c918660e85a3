"""Contractions outside linalg: in StableHLO, TOSA, torch and the vector dialect."""

from typing import Any

from attrs import evolve

from pdlpy.ir.attributes import integers_of, string_of
from pdlpy.ir.nodes import Op
from pdlpy.rules.meanings import arguments
from pdlpy.rules.meanings.contraction.layout import Layout, layout_of_maps
from pdlpy.rules.meanings.found import (
    MISFIT,
    Examined,
    Found,
    LookAlike,
    Products,
    dimensions,
    of_two_inputs,
    product_of,
    shape_of,
)
from pdlpy.rules.meanings.multiply_add import OTHER_BODY, with_casts_by_type
from pdlpy.rules.meanings.nest import Nest, count_off
from pdlpy.rules.meanings.spellings import TORCH, Spelling, with_one_layout
from pdlpy.rules.meanings.structured import is_typed, loops_fit

DOT_KEY = "dot_dimension_numbers"
_MAY_BROADCAST = "a dynamic batch dimension may be a 1 that it broadcasts"


def _found(op: Op, layout: Nest, **details: Any) -> Found | LookAlike:
    return with_casts_by_type(Found(layout, (*op.operand_list[:2], *op.results), **details))


def _ranks(op: Op) -> list[int]:
    return [len(shape_of(value)) for value in op.operand_list[:2]]


@of_two_inputs
def _dot_general(op: Op) -> Examined:
    numbers = op.attribute(DOT_KEY)
    paired = [
        [
            integers_of(numbers and numbers.get(f"{side}_{kind}_dimensions"))
            for kind in ("batching", "contracting")
        ]
        for side in ("lhs", "rhs")
    ]
    (lhs_batch, lhs_reduced), (rhs_batch, rhs_reduced) = paired
    if lhs_batch is None or lhs_reduced is None or rhs_batch is None or rhs_reduced is None:
        return LookAlike("its dimension numbers cannot be read")
    if not lhs_reduced:
        return LookAlike("it contracts no dimension", is_work=False)
    lhs, own_rhs = count_off(_ranks(op))
    lhs_paired, rhs_paired = lhs_batch + lhs_reduced, rhs_batch + rhs_reduced
    for dims, loops in (lhs_paired, lhs), (rhs_paired, own_rhs):
        if len(set(dims) & set(range(len(loops)))) != len(dims):
            return MISFIT
    if (len(lhs_batch), len(lhs_reduced)) != (len(rhs_batch), len(rhs_reduced)):
        return MISFIT
    shared = dict(zip(rhs_paired, lhs_paired))  # the left input's loops are its positions
    rhs = [shared.get(dim, loop) for dim, loop in enumerate(own_rhs)]
    free = [loop for loop in (*lhs, *rhs) if loop not in lhs_paired]
    return _found(op, Layout.in_usual_order(lhs, rhs, [*lhs_batch, *free]))


def _steps_by_result(op: Op) -> Products:
    """Each element of the result takes one row of the left input."""
    return product_of(*dimensions(op.results[0]), dimensions(op.operand_list[0])[-1])


def _broadcast_batch(op: Op) -> LookAlike | None:
    """A TOSA matmul stretches a batch of 1, also where only the running program knows of it."""
    shapes = [shape_of(value) for value in (*op.operand_list[:2], *op.results)]
    if any(len(shape) != 3 for shape in shapes) or shapes[2][0] == 1:
        return None
    batches = [shape[0] for shape in shapes[:2]]
    if batches.count(1) == 1:
        return LookAlike("it broadcasts the batch of one input", _steps_by_result(op))
    return LookAlike(_MAY_BROADCAST, _steps_by_result(op)) if None in batches else None


@of_two_inputs
def _matmul(op: Op) -> Examined:
    """As NumPy's: a vector lacks its m or n, and batch dimensions are matched from the right."""
    lhs_shape, rhs_shape = (shape_of(value) for value in op.operand_list[:2])
    if not (lhs_shape and rhs_shape):
        return MISFIT
    lhs_batch, rhs_batch = lhs_shape[:-2], rhs_shape[:-2]
    rank = max(len(lhs_batch), len(rhs_batch))
    counts = rank, rank, len(lhs_shape[-2:-1]), len(rhs_shape[-2:-1]), 1
    batch, stretched, m, n, k = count_off(counts)
    lhs, rhs = batch[rank - len(lhs_batch) :], batch[rank - len(rhs_batch) :]
    for at in range(-min(len(lhs), len(rhs)), 0):
        sizes = lhs_batch[at], rhs_batch[at]
        if sizes.count(1) == 1:  # it is broadcast, and so has a loop of its own, of one step
            (lhs if sizes[0] == 1 else rhs)[at] = stretched[at]
        elif None in sizes and not arguments.never_broadcasts_dynamic_sizes(op):
            return LookAlike(_MAY_BROADCAST, _steps_by_result(op))
    return _found(op, Layout.in_usual_order(lhs + m + k, rhs + k + n, batch + m + n))


def _linear_layout(input_rank: int, weight_rank: int) -> Layout:
    m, n, k = count_off((input_rank - 1, int(weight_rank > 1), 1))
    return Layout.in_usual_order(m + k, n + k, m + n)


@of_two_inputs
def _linear(op: Op) -> Examined:
    return _found(op, _linear_layout(*_ranks(op)), bias=op.operand_list[-1])


def _fixed(text: str, is_tosa: bool = False) -> Spelling:
    layout = Layout.parse(text)

    @of_two_inputs
    def examine(op: Op) -> Examined:
        found = _found(op, layout)
        if not is_tosa:
            return found
        return _broadcast_batch(op) or arguments.unless_shifted(op, found, first_zero_point=2)

    return with_one_layout(layout, examine, container="tensor" if is_tosa else TORCH)


def _vector_contract(op: Op) -> Examined:
    maps, kind = op.attribute("indexing_maps"), op.attribute("kind")
    layout = layout_of_maps(maps) if maps else None
    if layout is None or len(op.operand_list) != 3 or not (is_typed(op) and loops_fit(op, layout)):
        return None
    if kind and string_of(kind) != "add":
        return evolve(OTHER_BODY, reason=f"its kind is {string_of(kind)}, not add")
    found = with_casts_by_type(
        Found(layout, op.operand_list, bias=op.operand_list[2]), bools_are_signed=True
    )
    if isinstance(found, Found) and op.parent and op.parent.name == "vector.mask":
        return LookAlike("a vector.mask leaves some of its products out", found.products)
    return found


def _is_linear(layout: Nest) -> bool:
    return layout == _linear_layout(len(layout.maps[0]), len(layout.maps[1]))


SPELLINGS = {
    "stablehlo.dot_general": Spelling(_dot_general),
    "stablehlo.dot": Spelling(_matmul),
    "tosa.matmul": _fixed("bmk,bkn->bmn", is_tosa=True),
    "tosa.matmul_t": _fixed("bmk,bnk->bmn", is_tosa=True),
    "torch.aten.mm": _fixed("mk,kn->mn"),
    "torch.aten._int_mm": _fixed("mk,kn->mn"),
    "torch.aten.bmm": _fixed("bmk,bkn->bmn"),
    "torch.aten.mv": _fixed("mk,k->m"),
    "torch.aten.dot": _fixed("k,k->"),
    "torch.aten.matmul": Spelling(_matmul, container=TORCH),
    "torch.aten.linear": Spelling(
        _linear,
        can_have=_is_linear,
        takes_bias=True,
        usual_form=lambda: _linear_layout(2, 2),
        container=TORCH,
    ),
    "vector.contract": Spelling(_vector_contract, container="vector", takes_bias=True),
}
