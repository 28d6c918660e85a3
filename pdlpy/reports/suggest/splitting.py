"""Foresees the contraction that IREE makes, for a GPU, of one with a dynamic size.

Where a `?` is a known multiple of 128, IREE splits it into `?` by 128 before a tuning spec runs, so
`mk,nk->mn` becomes `bmk,nk->bmn`. A config for the first form would be thrown away.
"""

from pdlpy.analysis.sizes.inference import SizeFacts
from pdlpy.analysis.sizes.intervals import Size
from pdlpy.dialects.registry import SHIPPED
from pdlpy.ir.module import Module, read_module
from pdlpy.ir.nodes import Op, Value
from pdlpy.reports.suggest.subject import size_of
from pdlpy.rules.meanings.contraction import CONTRACTION
from pdlpy.source import Source

_OP = "linalg.contract"


def once_split(op: Op, facts: SizeFacts) -> tuple[Module, Op] | None:
    """A module with just the new op, and that op. None if IREE would leave it whole."""
    found = CONTRACTION.found(op)
    if not found or any(value.type.container != "tensor" for value in found.values if value.type):
        return None
    sizes = {loop: size_of(op, found.along(loop)[0], facts) for loop in found.form.loops}
    if not any(isinstance(size, Size) and size.step > 1 for size in sizes.values()):
        return None
    lines, extents = [], dict[object, list[tuple[str, str]]]()  # each new loop and its size
    for number, (loop, size) in enumerate(sizes.items()):
        extents[loop] = [(f"d{number}", "?" if isinstance(size, Size) else str(size))]
        if isinstance(size, Size):
            bounds = f"umin = {size.low // size.step}, umax = {size.high // size.step}"
            lines.append(f"%d{number} = util.assume.int %any<{bounds}> : index")
            extents[loop] += [(f"e{number}", str(size.step))] * (size.step > 1)
    loops = ", ".join(name for parts in extents.values() for name, _ in parts)
    maps, types = [], []
    for number, (axes, value) in enumerate(zip(found.form.maps, found.values)):
        parts = [part for axis in axes for part in extents[axis]]
        maps.append(f"affine_map<({loops}) -> ({', '.join(name for name, _ in parts)})>")
        dtype = value.type.dtype if value.type else None
        types.append(f"tensor<{'x'.join([*(size for _, size in parts), str(dtype)])}>")
        dynamic = ", ".join(f"%{name}" for name, size in parts if size == "?")
        lines.append(f"%x{number} = tensor.empty({dynamic}) : {types[-1]}")
    start = "%x2"
    if number_text := _filled_with(found.values[2]):
        lines.append(f"%number = arith.constant {number_text}")
        filler = f"%number : {number_text.rpartition(':')[2]}"
        lines.append(f"%start = linalg.fill ins({filler}) outs(%x2 : {types[2]}) -> {types[2]}")
        start = "%start"
    lines.append(
        f"%y = {_OP} indexing_maps = [{', '.join(maps)}] ins(%x0, %x1 : {types[0]}, {types[1]})"
        f" outs({start} : {types[2]}) -> {types[2]}"
    )
    text = "\n".join(["func.func @split(%any: index) {", *lines, "return", "}"])
    module = read_module(Source(text, "<split>"), SHIPPED.find)
    return module, next(inner for inner in module.walk() if inner.name == _OP)


def _filled_with(value: Value) -> str | None:
    fill = value.definition
    source = fill.operands[0].definition if fill and fill.name == "linalg.fill" else None
    number = source.attribute("value") if source and source.name == "arith.constant" else None
    return number.text if number and ":" in number.text else None
