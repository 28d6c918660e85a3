"""Writes the executable through which IREE calls a C function of a plugin, in one workgroup.

The function gets its inputs, its results and its other operands, in that order. A tensor comes as a
pointer and an offset in elements. The names are those that IREE's `rewriteAsFlowDispatch` gives.
"""

from collections.abc import Iterator, Sequence
from itertools import count

from pdlpy.analysis.kernel_library import Symbol
from pdlpy.ir.literals.spell import symbol
from pdlpy.ir.types import Type, sizes_as_written

_GRID = "(index, index, index)"


def executable_for(
    function: str,
    inputs: Sequence[Type],
    results: Sequence[Type],
    others: Sequence[Type],
    number: int,
) -> tuple[Symbol, str]:
    """With the name of its entry point. `number` tells apart those for other sizes."""
    in_call = list(enumerate([*inputs, *results, *others]))
    after_results = len(inputs) + len(results)
    # A dispatch has its operands before its results, and its sizes after all else.
    in_dispatch = (
        in_call[: len(inputs)] + in_call[after_results:] + in_call[len(inputs) : after_results]
    )
    tensors = [(at, type_) for at, type_ in in_dispatch if type_.container]
    parameters = [f"%arg{at}: !stream.binding" for at, _ in tensors]
    parameters += [f"%arg{at}: {type_}" for at, type_ in in_dispatch if not type_.container]
    parameters += [f"{size}: index" for at, type_ in tensors for size in _sizes(at, type_)]
    passed = [pair for at, type_ in in_call for pair in _passed(at, type_)]
    values, types = (", ".join(pair[side] for pair in passed) for side in (0, 1))
    elements = (str(type_.dtype if type_.container else type_) for _, type_ in in_call)
    name = "_".join([function, *elements, "executable", *[str(number)] * bool(number)])
    entry = f"{function}_entry_point"
    lines = [
        f"stream.executable private {symbol(name)} {{",
        f"  stream.executable.export public {symbol(entry)} workgroups() -> {_GRID} {{",
        "    %one = arith.constant 1 : index",
        "    stream.return %one, %one, %one : index, index, index",
        "  }",
        "  builtin.module {",
        f"    func.func private {symbol(function)}({types}) attributes {{llvm.bareptr = [true]}}",
        f"    func.func {symbol(entry)}({', '.join(parameters)}) {{",
        "      %zero = arith.constant 0 : index",
        *(f"      {line}" for at, one in in_call if one.container for line in _unpacking(at, one)),
        f"      func.call {symbol(function)}({values}) : ({types}) -> ()",
        "      return",
        "    }",
        "  }",
        "}",
    ]
    return Symbol(name, "stream.executable", "\n".join(lines)), entry


def _sizes(at: int, tensor: Type) -> list[str]:
    numbers = count()
    return [f"%size{at}_{next(numbers)}" for size in tensor.shape or () if size is None]


def _passed(at: int, type_: Type) -> list[tuple[str, str]]:
    if not type_.container:
        return [(f"%arg{at}", type_.text)]
    return [(f"%parts{at}#0", f"memref<{type_.dtype}>"), (f"%parts{at}#1", "index")]


def _unpacking(at: int, tensor: Type) -> Iterator[str]:
    shape, strides, stride = tensor.shape or (), list[str](), 1
    for size in reversed(shape):
        strides.insert(0, str(stride) if stride >= 0 else "?")
        stride = -1 if size is None or stride < 0 else stride * size
    sized = "x".join([*sizes_as_written(tensor), str(tensor.dtype)])
    buffer = f"memref<{sized}, strided<[{', '.join(strides)}], offset: ?>>"
    sizes = f"{{{', '.join(_sizes(at, tensor))}}}" * (None in shape)
    parts = ", ".join([f"memref<{tensor.dtype}>", *["index"] * (1 + 2 * len(shape))])
    binding = f"%arg{at}[%zero] : !stream.binding"
    yield f"%buffer{at} = stream.binding.subspan {binding} -> {buffer}{sizes}"
    yield (
        f"%parts{at}:{2 + 2 * len(shape)} = iree_codegen.extract_strided_metadata %buffer{at}"
        f" : {buffer} -> {parts}"
    )
