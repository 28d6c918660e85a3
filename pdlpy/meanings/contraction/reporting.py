"""How reports speak of a contraction, and how much work it is."""

from collections.abc import Sequence
from math import isqrt, prod

from pdlpy.ir.nodes import Op
from pdlpy.meanings.contraction.layout import Layout, layout_of_maps
from pdlpy.meanings.contraction.recognition import layout_of
from pdlpy.meanings.meaning import Work

# It has a contraction's maps over tiles. Rules ask for it by name, but it counts as a matmul.
_DATA_TILED = "iree_codegen.inner_tiled"

Shape = Sequence[int | None]


def describe(layout: Layout, shapes: Sequence[str]) -> str:
    return f"{layout} {shapes[0]} * {shapes[1]} -> {shapes[2]}"


def advice(op: Op, have: Layout, wanted: Layout) -> str:
    changes = []
    for index, role in enumerate(("left input", "right input", "accumulator")):
        now, goal = have.spell(index), wanted.spell(index)
        if now == goal:
            continue
        type_ = op.operand_list[index].type
        sizes = dict(zip(now, type_.shape or ())) if type_ else {}
        steps = [f"drop {one} (size {sizes.get(one) or '?'})" for one in now if one not in goal]
        steps += [f"add {one}" for one in goal if one not in now]
        if [one for one in now if one in goal] != [one for one in goal if one in now]:
            steps.append("transpose")
        changes.append(f"the {role} from {now} to {goal}: {' and '.join(steps)}")
    return f"change {'; '.join(changes)}" if changes else f"order its loops as {wanted.letters}"


def work(op: Op) -> Work | None:
    """Two FLOPs for each multiply and add."""
    layout = layout_of(op)
    if layout is None and op.name != _DATA_TILED:
        return None
    shapes = [value.type.shape or () for value in op.operand_list if value.type]
    if len(shapes) < max(3, len(op.operand_list)):
        return Work(None)
    steps = _steps(layout, shapes) if layout else _tiled_steps(op, shapes)
    return Work(None if steps is None else 2 * steps)


def _product(sizes: Shape) -> int | None:
    static = [size for size in sizes if size is not None]
    return prod(static) if len(static) == len(sizes) else None


def _steps(layout: Layout, shapes: Sequence[Shape]) -> int | None:
    along = ([shapes[operand][dim] for operand, dim in layout.places(n)] for n in layout.loops)
    return _product([next((size for size in seen if size is not None), None) for seen in along])


def _tiled_steps(op: Op, shapes: Sequence[Shape]) -> int | None:
    """However the tiles are laid out, the three operands hold bmk, bnk and bmn elements."""
    total, maps = shapes[-1], op.attribute("indexing_maps")
    elements = _product([*shapes[0], *shapes[1], *total])
    layout = layout_of_maps(maps) if maps else None
    batch = (
        [n for loop, n in zip(layout.maps[2], total) if layout.role(loop) == "batch"]
        if layout
        else []
    )
    return None if elements is None else isqrt(elements // (_product(batch) or 1))
