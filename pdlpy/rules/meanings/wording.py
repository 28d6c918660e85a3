"""How reports speak of an op with a meaning."""

from collections.abc import Iterable

from pdlpy.ir.nodes import Op
from pdlpy.ir.types import Type
from pdlpy.rules.meanings.found import Found, written
from pdlpy.rules.meanings.nest import Nest


def describe(found: Found) -> str:
    """As in `mk,nk->mn 8x4xf16 * 2x4xf16 -> 8x2xf32`."""
    layout = found.form
    shapes = [_shape(found, operand) for operand in range(len(layout.maps))]
    inputs, results = shapes[: layout.input_count], shapes[layout.input_count :]
    text = f"{layout} {' * '.join(inputs)} -> {', '.join(results)}"
    if found.sliding:
        for (word, numbers), usual in zip(found.sliding._asdict().items(), (1, 1, 0)):
            if numbers is None or set(numbers) != {usual}:
                text += f" {word} {'?' if numbers is None else list(numbers)}"
    return text + (" masked" if found.masked else "")


def _shape(found: Found, operand: int) -> str:
    return brief(found.values[operand].type, map(written, found.extents(operand)))


def brief(type_: Type | None, sizes: Iterable[int | None] | None = None) -> str:
    """As in `8x?xf16`. `sizes` stand in place of the type's own."""
    if type_ is None or type_.shape is None:
        return str(type_ or "?")
    shape = type_.shape if sizes is None else sizes
    return "".join(f"{'?' if size is None else size}x" for size in shape) + str(type_.dtype)


def advice(op: Op, found: Found, wanted: Nest) -> str | None:
    """How to get from the op's layout to the wanted one."""
    have, changes = found.form, []
    if len(have.maps) != len(wanted.maps) or have.unlike(wanted):
        return have.unlike(wanted)
    for index, usual in enumerate(have.parts):
        now, goal = have.spelt_axes(index), wanted.spelt_axes(index)
        if now == goal:
            continue
        part = "result" if found.values[index].definition is op else usual
        sizes = dict(zip(now, map(written, found.extents(index))))
        steps = [f"drop {loop} (size {sizes.get(loop) or '?'})" for loop in now if loop not in goal]
        steps += [f"add {loop}" for loop in goal if loop not in now]
        if [loop for loop in now if loop in goal] != [loop for loop in goal if loop in now]:
            steps.append("transpose")
        changes.append(f"the {part} from {''.join(now)} to {''.join(goal)}: {' and '.join(steps)}")
    return f"change {'; '.join(changes)}" if changes else f"order its loops as {wanted.letters}"
