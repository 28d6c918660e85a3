"""Argmaxes and their near misses as `linalg.generic`, and the kernels that IREE gives them."""

import re
from itertools import count
from typing import NamedTuple

from tests.against_iree.iree_tools import UKERNEL
from tests.support import run

MINUS_INFINITY = {
    "f16": "0xFC00",
    "bf16": "0xFF80",
    "f32": "0xFF800000",
    "f64": "0xFFF0" + "0" * 12,
}


class Argmax(NamedTuple):
    """`value` and `index` are what the body yields, as terms such as `ogt(x, best)`.

    `x` is the element and `i` its position; `best` and `at` are the results so far.
    """

    value: str = "maximumf(x, best)"
    index: str = "select(ogt(x, best), i, at)"
    dtype: str = "f32"
    index_type: str = "i64"
    shape: str = "4x1000"
    axis: int = -1
    best_type: str = ""  # that of the input, unless given
    start: str = ""  # -inf, unless given; "argument" is not a fill
    first_index: str = "0"  # or "argument" or "empty", which are not fills
    position: str = "index_cast"
    counted_axis: int | None = None
    input_order: int = 1  # -1 transposes
    output_order: int = 1
    kept: tuple[int, ...] = ()  # the loops of the results; all but the axis, unless given
    returned: tuple[int, ...] = (1,)
    attributes: str = ""


def _body(case, loop):
    """Each innermost call becomes an op, until a name is left."""
    best, index = case.best_type or case.dtype, case.index_type
    types = {"x": case.dtype, "best": best, "i": index, "at": index}
    lines = [
        f"%n = linalg.index {loop} : index",
        f"%i = arith.{case.position} %n : index to {index}",
    ]
    numbers, made = count(), {}

    def make(call):
        if call[0] not in made:
            op, names = call[1], call[2].split(", ")
            operands, last = ", ".join(f"%{one}" for one in names), types[names[-1]]
            name = made[call[0]] = f"v{next(numbers)}"
            if re.fullmatch("[ous](gt|ge|lt|le|eq|ne)|uno", op):
                kind = "cmpi" if last == index else "cmpf"
                text, types[name] = f"{kind} {op}, {operands} : {last}", "i1"
            elif op in ("extf", "truncf"):
                types[name] = best if last != best else "f64" if op == "extf" else "f16"
                text = f"{op} {operands} : {last} to {types[name]}"
            else:
                text, types[name] = f"{op} {operands} : {last}", last
            lines.append(f"%{name} = arith.{text}")
        return made[call[0]]

    yielded = f"%{case.value}, %{case.index}"
    while "(" in yielded:
        yielded = re.sub(r"(\w+)\(([^()]*)\)", make, yielded)
    head = f"^bb0(%x: {case.dtype}, %best: {best}, %at: {index}):"
    return "\n".join([head, *lines, f"linalg.yield {yielded} : {best}, {index}"])


def function(name, case):
    sizes = case.shape.split("x")
    loops = list(range(len(sizes)))
    axis = loops[case.axis]
    kept = case.kept or [one for one in loops if one != axis][:: case.output_order]
    best = case.best_type or case.dtype

    def tensor(along, dtype):
        return f"tensor<{'x'.join([*(sizes[one] for one in along), dtype])}>"

    def index_map(along):
        domain, image = (", ".join(f"d{one}" for one in side) for side in (loops, along))
        return f"affine_map<({domain}) -> ({image})>"

    read = loops[:: case.input_order]
    source = tensor(read, case.dtype)
    results = values, indices = tensor(kept, best), tensor(kept, case.index_type)
    kinds = ", ".join('"reduction"' if one == axis else '"parallel"' for one in loops)
    start = MINUS_INFINITY[best] if case.start in ("", "argument") else case.start
    unfilled = {"argument": "%indices", "empty": "%empty"}
    first = "0" if case.first_index in unfilled else case.first_index
    empty = f"%empty = tensor.empty() : {indices}" if case.first_index == "empty" else ""
    returned = ", ".join(results[one] for one in case.returned)
    return f"""func.func @{name}(%in: {source}, %values: {values}, %indices: {indices}) -> ({returned}) {{
%start = arith.constant {start} : {best}
%first = arith.constant {first} : {case.index_type}
%starts = linalg.fill ins(%start : {best}) outs(%values : {values}) -> {values}
%firsts = linalg.fill ins(%first : {case.index_type}) outs(%indices : {indices}) -> {indices}
{empty}
%r:2 = linalg.generic {{
  indexing_maps = [{index_map(read)}, {index_map(kept)}, {index_map(kept)}],
  iterator_types = [{kinds}]
}} ins(%in : {source}) outs(
  {"%values" if case.start == "argument" else "%starts"},
  {unfilled.get(case.first_index, "%firsts")} : {values}, {indices}
) {f"attrs = {{{case.attributes}}}" if case.attributes else ""} {{
{_body(case, axis if case.counted_axis is None else case.counted_axis)}
}} -> ({values}, {indices})
return {", ".join(f"%r#{one}" for one in case.returned)} : {returned}
}}
"""


def module(cases):
    """For a target as `--iree-rocm-enable-ukernels=argmax` makes it."""
    target = '#hal.executable.target<"rocm", "rocm-hsaco-fb", {ukernels = "argmax"}>'
    functions = "".join(function(f"f{number}", case) for number, case in enumerate(cases))
    return f"module attributes {{hal.executable.target = {target}}} {{\n{functions}}}\n"


def descriptors(text):
    """For each function, the value of its ukernel attribute, or None."""
    attribute = re.compile(rf'{UKERNEL} = (#iree_codegen[^>]*>|"\w+")')
    found = (attribute.search(one) for one in text.split("func.func")[1:])
    return [one and one[1] for one in found]


def by_iree(cases, chip):
    passes = "--pass-pipeline=builtin.module(iree-llvmgpu-select-lowering-strategy)"
    flags = f"--iree-gpu-test-target={chip}", passes, "--mlir-print-local-scope"
    return descriptors(run("iree-opt", *flags, text=module(cases)))
