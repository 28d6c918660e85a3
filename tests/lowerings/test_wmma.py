import re
from itertools import product

import numpy as np
import pytest

from tests.lowerings.tools import assert_stays, generic, library, lower, mlir_opt, printed
from tests.support import run

TO_NVVM = ("--convert-gpu-to-nvvm", "--reconcile-unrealized-casts")
MEANINGS = {
    "addf": np.add,
    "subf": np.subtract,
    "mulf": np.multiply,
    "divf": np.divide,
    "maxf": lambda a, b: np.where(np.isnan(a) | np.isnan(b), np.nan, np.where(a > b, a, b)),
    "minf": lambda a, b: np.where(np.isnan(a) | np.isnan(b), np.nan, np.where(a < b, a, b)),
    "negatef": lambda a, _: -a,
}


def matrix(shape, dtype, role):
    return f'!gpu.mma_matrix<{shape}x{dtype}, "{role}">'


# Each fragment's matrices, its register type and how many registers it has.
SHAPES = ("16x16", "32x8", "8x32")
FRAGMENTS = {
    "c_f16": ([matrix(shape, "f16", "COp") for shape in SHAPES], "vector<2xf16>", 4),
    "c_f32": ([matrix(shape, "f32", "COp") for shape in SHAPES], "f32", 8),
    "ab_f16": ([matrix("16x16", "f16", role) for role in ("AOp", "BOp")], "vector<2xf16>", 8),
}
CASES = [
    (kind, fragment, type_)
    for kind, fragment in product(MEANINGS, FRAGMENTS)
    for type_ in FRAGMENTS[fragment][0]
]


def arity(kind):
    return 1 if kind == "negatef" else 2


def elementwise(kind, inputs, result):
    names = ", ".join(["%a", "%b", "%a"][: len(inputs)])
    return f"%c = gpu.subgroup_mma_elementwise {kind} {names} : ({', '.join(inputs)}) -> {result}"


def function(name, kind, inputs, result):
    arguments = ", ".join(f"%{letter}: {type_}" for letter, type_ in zip("ab", inputs))
    body = f"  {elementwise(kind, inputs, result)}\n  return %c : {result}\n"
    return f"func.func @{name}({arguments}) -> {result} {{\n{body}}}\n"


def module(cases):
    functions = (
        function(f"f{at}", kind, [type_] * arity(kind), type_)
        for at, (kind, _, type_) in enumerate(cases)
    )
    return f"gpu.module @kernels {{\n{''.join(functions)}}}\n"


def test_every_pattern_takes_its_own_ops_once():
    text, fired = lower(library("wmma"), module(CASES))
    assert fired == [f"{kind}_{fragment}" for kind, fragment, _ in CASES]
    assert set(fired) == set(library("wmma").names)
    assert lower(library("wmma"), text) == (text, [])


@pytest.mark.parametrize("name", library("wmma").names)
def test_near_misses_stay(name):
    kind, _, fragment = name.partition("_")
    hit, sibling = FRAGMENTS[fragment][0][:2]
    count = arity(kind)
    others = [
        hit.replace("16x16", "16x8"),
        re.sub(r"xf\d+", "xf64", hit),
        matrix("16x16", "f32", "AOp"),
    ]
    misses = [
        *((kind, [other] * count, other) for other in others),
        (kind, [hit] * count, sibling),
        (kind, [hit, sibling][-count:], hit),
        (kind, [hit] * (count + 1), hit),
        ("addi" if count == 2 else "negates", [hit] * count, hit),
    ]
    for miss in misses:
        assert_stays(library("wmma"), function("f", *miss))


def test_aliases_and_spacing_do_not_matter():
    ir = '!C = !gpu.mma_matrix< 16x16xf16,"COp" >\n' + function("f", "addf", ["!C", "!C"], "!C")
    assert lower(library("wmma"), ir)[1] == ["addf_c_f16"]


@pytest.mark.llvm
def test_mlir_finishes_the_job_from_every_form():
    ir = module(CASES)
    finished = mlir_opt(lower(library("wmma"), ir)[0], *TO_NVVM)
    assert "unrealized_conversion_cast" not in finished and "mma_matrix" not in finished
    for form in generic(ir), generic(ir, "iree-opt"), run("iree-opt", text=ir):
        assert mlir_opt(lower(library("wmma"), form)[0], *TO_NVVM) == finished


@pytest.mark.llvm
def test_the_arithmetic_is_mlirs_own():
    # MLIR's pass crashes on the other two.
    ir = module(case for case in CASES if case[0] not in ("subf", "negatef"))

    def computations(text):
        """Each function's ops, less operands and constants, in an order of their own."""
        converted = re.sub(r".*llvm.mlir.constant.*\n|%\w+", "", mlir_opt(text, *TO_NVVM))
        return [sorted(body.splitlines()) for body in converted.split("llvm.func")]

    assert computations(lower(library("wmma"), ir)[0]) == computations(ir)


def harness(name, kind, fragment, a, b):
    """A function that prints the bits of each element of `kind` on the arrays a and b."""
    (type_, *_), register, count = FRAGMENTS[fragment]
    struct = f"!llvm.struct<({', '.join([register] * count)})>"
    lines = []
    for letter, array in ("a", a), ("b", b):
        lines.append(f"%{letter}0 = llvm.mlir.poison : {struct}")
        for at, word in enumerate(array.view(np.int32)):
            lines += [
                f"%{letter}w{at} = llvm.mlir.constant({word} : i32) : i32",
                f"%{letter}r{at} = llvm.bitcast %{letter}w{at} : i32 to {register}",
                f"%{letter}{at + 1} = llvm.insertvalue %{letter}r{at}, %{letter}{at}[{at}] : {struct}",
            ]
        cast = f"builtin.unrealized_conversion_cast %{letter}{count} : {struct} to {type_}"
        lines.append(f"%{letter} = {cast}")
    lines.append(elementwise(kind, [type_] * arity(kind), type_))
    lines.append(f"%out = builtin.unrealized_conversion_cast %c : {type_} to {struct}")
    for at in range(count):
        lines += [
            f"%r{at} = llvm.extractvalue %out[{at}] : {struct}",
            f"%w{at} = llvm.bitcast %r{at} : {register} to i32",
            f"%n{at} = llvm.sext %w{at} : i32 to i64",
            f"func.call @print(%n{at}) : (i64) -> ()",
        ]
    return "\n".join([f"func.func @{name}() {{", *lines, "return\n}\n"])


@pytest.mark.llvm
@pytest.mark.parametrize("fragment", FRAGMENTS)
def test_the_results_are_right_with_nan_and_signed_zeros(fragment):
    dtype = np.float32 if fragment == "c_f32" else np.float16
    length = FRAGMENTS[fragment][2] * 4 // np.dtype(dtype).itemsize
    a = np.array([1.5, -7, np.nan, 2, np.nan, 0.0, -0.0, np.inf, *range(3, 11)], dtype)[:length]
    b = np.array([0.25, 3, 1, np.nan, np.nan, -0.0, 0.0, 5, *range(14, -2, -2)], dtype)[:length]
    functions = "".join(harness(kind, kind, fragment, a, b) for kind in MEANINGS)
    calls = "".join(f"call @{kind}() : () -> ()\n" for kind in MEANINGS)
    text, _ = lower(library("wmma"), f"{functions}func.func @main() {{\n{calls}return\n}}")
    results = np.array(printed(text), np.int32).view(dtype).reshape(len(MEANINGS), length)
    for (kind, meaning), result in zip(MEANINGS.items(), results):
        with np.errstate(all="ignore"):
            expected = meaning(a, b).astype(dtype)
        # As text, NaN equals NaN and -0.0 differs from 0.0.
        assert list(map(str, result)) == list(map(str, expected)), kind
