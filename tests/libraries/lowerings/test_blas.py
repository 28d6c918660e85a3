"""examples/blas.pdl calls OpenBLAS, which gives the product that MLIR's loops and NumPy give."""

import re
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
import pytest

import pdlpy
from tests.support import OPENBLAS, REPOSITORY, cli, rewrite, run

pytestmark = [pytest.mark.llvm, pytest.mark.openblas]

EXAMPLES = REPOSITORY / "examples"
LENGTH = 64
PLAIN = "mk", "kn", "mn"
TO_LLVM = (
    "--convert-linalg-to-loops",
    "--expand-strided-metadata",
    "--lower-affine",
    "--convert-scf-to-cf",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
)


@cache
def blas():
    return pdlpy.load_patterns(EXAMPLES / "blas.pdl")


def executed(text):
    libraries = f"--shared-libs={OPENBLAS},/usr/lib/llvm-22/lib/libmlir_runner_utils.so.22.1"
    lowered = run("mlir-opt-22", *TO_LLVM, text=text)
    return run("mlir-runner-22", "--entry-point-result=void", libraries, text=lowered)


def matmul(types, maps=PLAIN, operands=("%a", "%b", "%c")):
    written = ", ".join(f"affine_map<(m, n, k) -> ({', '.join(one)})>" for one in maps)
    head = "linalg.matmul" if maps == PLAIN else f"linalg.matmul indexing_maps = [{written}]"
    a, b, c = operands
    return f"{head} ins({a}, {b} : {types[0]}, {types[1]}) outs({c} : {types[2]})"


class View(NamedTuple):
    """A matrix in a flat buffer."""

    shape: tuple[int, int]
    strides: tuple[int, int]
    offset: int

    @property
    def type(self):
        sizes = "{}x{}".format(*self.shape)
        return f"memref<{sizes}xf32, strided<{list(self.strides)}, offset: {self.offset}>>"

    def of(self, flat):
        steps = [flat.itemsize * one for one in self.strides]
        return np.lib.stride_tricks.as_strided(flat[self.offset :], self.shape, steps)

    def made(self, name):
        return (
            f"%{name} = memref.reinterpret_cast %flat_{name} to offset: [{self.offset}],"
            f" sizes: {list(self.shape)}, strides: {list(self.strides)}"
            f" : memref<{LENGTH}xf32> to {self.type}"
        )


def view(sizes, letters, by_rows, padding):
    rows, columns = shape = tuple(sizes[one] for one in letters)
    strides = (columns + padding, 1) if by_rows else (1, rows + padding)
    return View(shape, strides, padding)


FLAT = dict(zip("abc", np.random.default_rng(0).integers(-9, 10, (3, LENGTH)).astype("f4")))
BUFFER = f"memref<{LENGTH}xf32>"


def program(bodies):
    """Each body gets %flat_a, %flat_b and a fresh %flat_c, all of which is then printed."""
    lines = ["func.func private @printMemrefF32(memref<*xf32>)"]
    for name, flat in FLAT.items():
        lines.append(f"memref.global constant @{name} : {BUFFER} = dense<{flat.tolist()}>")
    for number, body in enumerate(bodies):
        lines.append(f"""func.func @f{number}(%n: i32) {{
          %flat_a = memref.get_global @a : {BUFFER}
          %flat_b = memref.get_global @b : {BUFFER}
          %start = memref.get_global @c : {BUFFER}
          %flat_c = memref.alloca() : {BUFFER}
          memref.copy %start, %flat_c : {BUFFER} to {BUFFER}
          {body}
          %any = memref.cast %flat_c : {BUFFER} to memref<*xf32>
          call @printMemrefF32(%any) : (memref<*xf32>) -> ()
          return
        }}""")
    calls = "\n".join(f"call @f{number}(%n) : (i32) -> ()" for number in range(len(bodies)))
    return "\n".join(
        [*lines, f"func.func @main() {{ %n = arith.constant 3 : i32\n{calls}\nreturn }}"]
    )


def assert_computes(bodies, expected):
    before = program(bodies)
    after, result = rewrite(blas(), before)
    assert result.counts == {"sgemm": len(bodies)} and "linalg.matmul" not in after
    for output in executed(before), executed(after):
        assert "illegal value" not in output
        printed = re.findall(r"data = \s*\[(.*?)\]", output, re.DOTALL)
        np.testing.assert_array_equal([np.array(one.split(","), "f4") for one in printed], expected)


def product_of(views, maps):
    flat = FLAT["c"].copy()
    a, b, c = (one.of(data) for one, data in zip(views, (FLAT["a"], FLAT["b"], flat)))
    c += np.einsum("{},{}->{}".format(*maps), a, b)
    return flat


@pytest.mark.slow
@pytest.mark.parametrize(
    ("m", "n", "k", "padding"),
    [(3, 4, 5, 0), (3, 4, 5, 2), (1, 4, 1, 0), (3, 1, 5, 0), (3, 4, 0, 0), (0, 4, 5, 1)],
)
def test_each_layout_and_transposition(m, n, k, padding):
    bodies, expected = [], []
    for maps in product(("mk", "km"), ("kn", "nk"), ("mn", "nm")):
        for orders in product((True, False), repeat=3):
            views = [view({"m": m, "n": n, "k": k}, *pair, padding) for pair in zip(maps, orders)]
            made = [one.made(name) for one, name in zip(views, "abc")]
            bodies.append("\n".join([*made, matmul([one.type for one in views], maps)]))
            expected.append(product_of(views, maps))
    assert_computes(bodies, expected)


@pytest.mark.parametrize("size", [3, 0])
def test_dynamic_sizes_with_bounds_in_the_default_layout(size):
    square = "memref<?x?xf32>"
    lines = [
        "%three = arith.index_cast %n : i32 to index",
        f"%most = arith.constant {size} : index",
        "%size = arith.minui %three, %most : index",
        "%limit = arith.constant 2147483647 : index",
        "%other = arith.minui %three, %limit : index",
    ]
    for name, rows, columns in (
        ("a", "other", "size"),
        ("b", "size", "other"),
        ("c", "other", "other"),
    ):
        lines += [
            f"%{name} = memref.alloca(%{rows}, %{columns}) : {square}",
            f"%in_{name} = memref.reinterpret_cast %flat_{name} to offset: [0],"
            f" sizes: [%{rows}, %{columns}], strides: [%{columns}, 1] : {BUFFER} to {square}",
            f"linalg.copy ins(%in_{name} : {square}) outs(%{name} : {square})",
        ]
    lines += [matmul([square] * 3), f"linalg.copy ins(%c : {square}) outs(%in_c : {square})"]
    views = [view({"m": 3, "n": 3, "k": size}, letters, True, 0) for letters in PLAIN]
    assert_computes(["\n".join(lines)], [product_of(views, PLAIN)])


def test_subviews_with_a_dynamic_offset_and_size():
    whole, part = "memref<8x8xf32>", "memref<?x?xf32, strided<[8, 1], offset: ?>>"
    lines = [
        "%three = arith.index_cast %n : i32 to index",
        "%five = arith.constant 5 : index",
        "%size = arith.minui %three, %five : index",
    ]
    for name in "abc":
        lines += [
            f"%all_{name} = memref.expand_shape %flat_{name} [[0, 1]] output_shape [8, 8]"
            f" : {BUFFER} into {whole}",
            f"%{name} = memref.subview %all_{name}[%three, 1] [%size, %size] [1, 1]"
            f" : {whole} to {part}",
        ]
    views = [View((3, 3), (8, 1), 25)] * 3
    assert_computes(["\n".join([*lines, matmul([part] * 3)])], [product_of(views, PLAIN)])


SQUARE = "memref<4x4xf32>"


def is_taken(body, types=(SQUARE,) * 3):
    text = f"""memref.global @g : {SQUARE}
    func.func @f(%a: {types[0]}, %b: {types[1]}, %c: {types[2]}, %go: i1) {{\n{body}\nreturn\n}}"""
    output, result = rewrite(blas(), text)
    run("mlir-opt-22", text=output)
    assert not result.refused
    return bool(result.counts)


@pytest.mark.slow
@pytest.mark.parametrize("position", range(3))
@pytest.mark.parametrize(
    ("other", "expected"),
    [
        (SQUARE, True),
        ("memref<4x4xf32, affine_map<(i, j) -> (j * 4 + i)>>", True),
        ("memref<4x4xf32, strided<[2147483647, 1]>>", True),
        *(
            (f"memref<4x4xf32, strided<[{strides}]>>", False)
            for strides in (
                "8, 2",
                "0, 1",
                "3, 1",
                "1, 3",
                "-4, 1",
                "4, -1",
                "?, 1",
                "4, ?",
                "2147483648, 1",
            )
        ),
        ("memref<4x4xf32, affine_map<(i, j) -> (j)>>", False),
        ("memref<4x4xf32, affine_map<(i, j) -> (i * 4 + j mod 2)>>", False),
        ("memref<?x?xf32>", True),  # the other operands give its sizes
        ("memref<4x4xf16>", False),
        ("memref<4x4xf64>", False),
        ("memref<4x4xf32, 1>", False),
        ("memref<4x4xf32, #gpu.address_space<workgroup>>", False),
    ],
)
def test_only_what_blas_can_address_is_taken(other, expected, position):
    types = [other if one == position else SQUARE for one in range(3)]
    assert is_taken(matmul(types), types) is expected


@pytest.mark.parametrize(("rows", "expected"), [(2**31 - 1, True), (2**31, False), ("?", False)])
def test_a_size_must_fit_an_int(rows, expected):
    types = f"memref<{rows}x4xf32>", SQUARE, f"memref<{rows}x4xf32>"
    assert is_taken(matmul(types), types) is expected


def test_tensors_and_broadcasts_are_left():
    tensors = ["tensor<4x4xf32>"] * 3
    assert not is_taken(f"%r = {matmul(tensors)} -> {tensors[0]}", tensors)
    types = "memref<4xf32>", SQUARE, SQUARE
    assert not is_taken(matmul(types, ("k", "kn", "mn")), types)


@pytest.mark.parametrize(
    ("operands", "expected"),
    [
        ("%a %a %c", True),
        ("%g %h %c", True),
        ("%c %b %c", False),
        ("%a %c %c", False),
        ("%view %b %c", False),
        ("%either %b %c", False),
        ("%g %b %h", False),
    ],
)
def test_the_output_must_not_be_an_input(operands, expected):
    body = f"""%view = memref.cast %c : {SQUARE} to {SQUARE}
    %either = arith.select %go, %a, %c : {SQUARE}
    %g = memref.get_global @g : {SQUARE}
    %h = memref.get_global @g : {SQUARE}
    {matmul([SQUARE] * 3, operands=operands.split())}"""
    assert is_taken(body) is expected


def test_the_example_prints_what_the_manual_shows():
    output = cli("apply", EXAMPLES / "blas.pdl", EXAMPLES / "blas.ir").stdout
    assert "@cblas_sgemm" in output
    matrix = executed(output).split("data =")[1].split()
    manual = (REPOSITORY / "docs" / "blas.md").read_text()
    assert " ".join(matrix) in " ".join(manual.split())
    assert all(flag in manual for flag in TO_LLVM)
