import re
import subprocess
from itertools import product

import numpy as np
import pytest

from tests.libraries.lowerings.tools import assert_stays, generic, library, lower, mlir_opt, printed
from tests.support import TIME_LIMIT, located, run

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


def factors(dtype, *products):
    """The A and B of each product, which is given as (m, n, k)."""
    shapes = [(f"{m}x{k}", "AOp") for m, _, k in products]
    shapes += [(f"{k}x{n}", "BOp") for _, n, k in products]
    return [matrix(shape, dtype, role) for shape, role in shapes]


# Each fragment's matrices, its register type and how many registers it has.
SHAPES = ("16x16", "32x8", "8x32")
FRAGMENTS = {
    "c_f16": ([matrix(shape, "f16", "COp") for shape in SHAPES], "vector<2xf16>", 4),
    "c_f32": ([matrix(shape, "f32", "COp") for shape in SHAPES], "f32", 8),
    "c_f64": ([matrix("8x8", "f64", "COp")], "f64", 2),
    "ab_f16": (factors("f16", (16, 16, 16), (32, 8, 16), (8, 32, 16)), "vector<2xf16>", 8),
    "ab_f64": (factors("f64", (8, 8, 4)), "f64", 1),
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
    hit, sibling = [*FRAGMENTS[fragment][0], matrix("8x4", "f64", "AOp")][:2]
    count = arity(kind)
    others = [
        re.sub(r"<\d+x\d+", "<16x8", hit),
        re.sub(r"xf\d+", "xf16" if "f64" in hit else "xf64", hit),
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


@pytest.mark.llvm
def test_the_fragments_are_those_that_mlir_can_load():
    sizes = 4, 8, 16, 32
    types = [
        matrix(f"{rows}x{columns}", dtype, role)
        for rows, columns in product(sizes, sizes)
        for dtype, role in product(("f16", "f64"), ("AOp", "BOp", "COp"))
    ]
    # It fails on the other types, and prints the kernels that it can lower.
    command = located("mlir-opt-22"), "--split-input-file", *TO_NVVM
    text = "// -----\n".join(kernel(f"f{at}", "addf", one) for at, one in enumerate(types))
    output = subprocess.run(
        command, input=text, capture_output=True, text=True, timeout=TIME_LIMIT
    ).stdout
    loaded = {types[int(at)] for at in re.findall(r"llvm.func @f(\d+)", output)}
    taken = {
        one for one in types if lower(library("wmma"), function("f", "addf", [one] * 2, one))[1]
    }
    assert taken == loaded != set()


def kernel(name, kind, type_):
    """A module that loads two matrices, and returns `kind` of them."""
    memory = f"memref<64x64x{re.search(r'f[0-9]+', type_)[0]}>"
    loads = "".join(
        f"%{letter} = gpu.subgroup_mma_load_matrix %{letter}s[%i, %i] {{leadDimension = 64 : index}}"
        f" : {memory} -> {type_}\n"
        for letter in "ab"
    )
    return (
        f"gpu.module @{name} {{\n"
        f"func.func @{name}(%as: {memory}, %bs: {memory}, %i: index) -> {type_} {{\n{loads}"
        f"{elementwise(kind, [type_] * arity(kind), type_)}\nreturn %c : {type_}\n}}\n}}\n"
    )


@pytest.mark.llvm
def test_llc_selects_the_loads_and_the_arithmetic():
    cases = [(fragment, type_) for kind, fragment, type_ in CASES if kind == "subf"]
    for fragment, type_ in cases:
        text, fired = lower(library("wmma"), kernel("f", "subf", type_))
        assert fired == [f"subf_{fragment}"]
        # The translator looks for functions at the top, and not in a gpu.module.
        functions = "\n".join(mlir_opt(text, *TO_NVVM).strip().splitlines()[2:-2])
        llvm = run("mlir-translate-22", "--mlir-to-llvmir", text=functions)
        ptx = run("llc-22", "-mtriple=nvptx64", "-mcpu=sm_80", text=llvm)
        ptx = ptx.split("// -- End function")[0]
        _, register, count = FRAGMENTS[fragment]
        role, operand = (
            re.search(r'"(.)Op', type_)[1].lower(),
            register.replace("vector<2xf16>", "f16x2"),
        )
        assert ptx.count(f"wmma.load.{role}.sync") == 2, type_
        assert ptx.count(f"sub.rn.{operand}") == count, type_


def harness(name, kind, fragment, a, b):
    """A function that prints the bits of each register of `kind` on the arrays a and b."""
    (type_, *_), register, count = FRAGMENTS[fragment]
    struct = f"!llvm.struct<({', '.join([register] * count)})>"
    word = f"i{a.nbytes // count * 8}"
    lines = []
    for letter, array in ("a", a), ("b", b):
        lines.append(f"%{letter}0 = llvm.mlir.poison : {struct}")
        for at, bits in enumerate(array.view(f"i{a.nbytes // count}")):
            lines += [
                f"%{letter}w{at} = llvm.mlir.constant({bits} : {word}) : {word}",
                f"%{letter}r{at} = llvm.bitcast %{letter}w{at} : {word} to {register}",
                f"%{letter}{at + 1} = llvm.insertvalue %{letter}r{at}, %{letter}{at}[{at}] : {struct}",
            ]
        whole = f"%{letter}{count} : {struct}" if count > 1 else f"%{letter}r0 : {register}"
        lines.append(f"%{letter} = builtin.unrealized_conversion_cast {whole} to {type_}")
    lines.append(elementwise(kind, [type_] * arity(kind), type_))
    if count > 1:
        lines.append(f"%out = builtin.unrealized_conversion_cast %c : {type_} to {struct}")
        lines += [f"%r{at} = llvm.extractvalue %out[{at}] : {struct}" for at in range(count)]
    else:
        lines.append(f"%r0 = builtin.unrealized_conversion_cast %c : {type_} to {register}")
    widen = "llvm.bitcast" if word == "i64" else "llvm.sext"
    for at in range(count):
        lines += [
            f"%w{at} = llvm.bitcast %r{at} : {register} to {word}",
            f"%n{at} = {widen} %w{at} : {word} to i64",
            f"func.call @print(%n{at}) : (i64) -> ()",
        ]
    return "\n".join([f"func.func @{name}() {{", *lines, "return\n}\n"])


@pytest.mark.llvm
@pytest.mark.parametrize("fragment", FRAGMENTS)
def test_the_results_are_right_with_nan_and_signed_zeros(fragment):
    dtype = np.dtype(f"float{fragment[-2:]}")
    word = np.dtype(np.int64 if dtype == np.float64 else np.int32)
    length = FRAGMENTS[fragment][2] * word.itemsize // dtype.itemsize
    a = np.array([1.5, -7, np.nan, 2, np.nan, 0.0, -0.0, np.inf, *range(3, 11)], dtype)
    b = np.array([0.25, 3, 1, np.nan, np.nan, -0.0, 0.0, 5, *range(14, -2, -2)], dtype)
    # A small fragment takes the numbers in several turns.
    turns = list(product(MEANINGS, zip(a.reshape(-1, length), b.reshape(-1, length))))
    functions = "".join(
        harness(f"f{at}", kind, fragment, *inputs) for at, (kind, inputs) in enumerate(turns)
    )
    calls = "".join(f"call @f{at}() : () -> ()\n" for at in range(len(turns)))
    text, _ = lower(library("wmma"), f"{functions}func.func @main() {{\n{calls}return\n}}")
    results = np.array(printed(text), word).view(dtype).reshape(len(MEANINGS), len(a))
    for (kind, meaning), result in zip(MEANINGS.items(), results):
        with np.errstate(all="ignore"):
            expected = meaning(a, b).astype(dtype)
        # As text, NaN equals NaN and -0.0 differs from 0.0.
        assert list(map(str, result)) == list(map(str, expected)), kind
