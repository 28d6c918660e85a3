"""Names an op by its shape, which neither renumbering nor respelling changes, and counts FLOPs."""

from math import isqrt, prod

from pdlpy.facts.contraction import contraction
from pdlpy.facts.layout import layout_of_maps
from pdlpy.ir.nodes import Op
from pdlpy.ir.types import Type

_DATA_TILED = "iree_codegen.inner_tiled"


def _brief(type_: Type | None) -> str:
    if type_ is None or type_.shape is None:
        return str(type_ or "?")
    return "".join(f"{'?' if size is None else size}x" for size in type_.shape) + str(type_.dtype)


def shape_of(op: Op) -> str:
    if op.opaque:
        return op.name
    operands = [_brief(value.type) for value in op.operand_list[:8]] + ["..."] * (
        len(op.operand_list) > 8
    )
    if found := contraction(op):
        return f"{found.layout} {operands[0]} * {operands[1]} -> {operands[2]}"
    results = ", ".join(_brief(value.type) for value in op.results[:8])
    return f"{op.name}({', '.join(operands)}){results and ' -> '}{results}"


def is_matmul(op: Op) -> bool:
    return op.name == _DATA_TILED or contraction(op) is not None


def flops(op: Op) -> int | None:
    """Two for each multiply and add, or None if a size is dynamic."""
    types = [value.type for value in op.operand_list]
    shapes = [type_.shape or () for type_ in types if type_]
    if len(shapes) < max(3, len(types)):
        return None
    if found := contraction(op):
        along = ([shapes[i][dim] for i, dim in found.layout.places(n)] for n in found.layout.loops)
        sizes = [next((size for size in seen if size is not None), None) for seen in along]
        return None if None in sizes else 2 * prod(sizes)  # type: ignore[arg-type]
    lhs, rhs, total = shapes[0], shapes[1], shapes[-1]
    if None in lhs + rhs + total:
        return None
    # However the tiles are laid out, the three hold bmk, bnk and bmn elements.
    maps = op.attribute("indexing_maps")
    layout = layout_of_maps(maps) if maps else None
    batch = (
        [n for loop, n in zip(layout.maps[2], total) if layout.role(loop) == "batch"]
        if layout
        else []
    )
    return 2 * isqrt(prod(lhs + rhs + total) // (prod(batch) or 1))  # type: ignore[arg-type]
