import re
from typing import NamedTuple

import pytest

from tests.libraries.lowerings.tools import (
    TO_LLVM,
    assert_stays,
    generic,
    instructions,
    library,
    lower,
    mlir_opt,
    printed,
)

CHIPS = ("gfx1250", "gfx950")
DTYPES = {
    4: ("i4", "f4E2M1FN"),
    6: ("i6", "f6E2M3FN", "f6E3M2FN"),
    8: ("i8", "f8E4M3FN", "f8E5M2"),
    16: ("i16", "f16", "bf16"),
}
NAMED_SPACES = {1: "#gpu.address_space<global>", 3: "#gpu.address_space<workgroup>"}
OPS = {1: "amdgpu.global_transpose_load", 3: "amdgpu.transpose_load"}


class Row(NamedTuple):
    name: str
    chip: str
    space: int
    bits: int
    lanes: int
    mnemonic: str

    def load(self, memref=None, result=None, rank=2):
        dtype = DTYPES[self.bits][0]
        memref = memref or f"memref<64x64x{dtype}, {self.space}>"
        return OPS[self.space], memref, result or f"vector<{self.lanes}x{dtype}>", rank


ROWS = [
    Row("global.load.tr4.b64", "gfx1250", 1, 4, 16, "global_load_tr4_b64"),
    Row("global.load.tr6.b96", "gfx1250", 1, 6, 16, "global_load_tr6_b96"),
    Row("global.load.tr.b64", "gfx1250", 1, 8, 8, "global_load_tr8_b64"),
    Row("global.load.tr.b128", "gfx1250", 1, 16, 8, "global_load_tr16_b128"),
    Row("ds.load.tr4.b64", "gfx1250", 3, 4, 16, "ds_load_tr4_b64"),
    Row("ds.load.tr6.b96", "gfx1250", 3, 6, 16, "ds_load_tr6_b96"),
    Row("ds.load.tr8.b64", "gfx1250", 3, 8, 8, "ds_load_tr8_b64"),
    Row("ds.load.tr16.b128", "gfx1250", 3, 16, 8, "ds_load_tr16_b128"),
    Row("ds.read.tr4.b64", "gfx950", 3, 4, 16, "ds_read_b64_tr_b4"),
    Row("ds.read.tr6.b96", "gfx950", 3, 6, 16, "ds_read_b96_tr_b6"),
    Row("ds.read.tr8.b64", "gfx950", 3, 8, 8, "ds_read_b64_tr_b8"),
    Row("ds.read.tr16.b64", "gfx950", 3, 16, 4, "ds_read_b64_tr_b16"),
]


def module(loads):
    return "".join(
        f"func.func @f{at}(%m: {memref}, %i: index) -> {result} {{\n"
        f"  %v = {op} %m[{', '.join(['%i'] * rank)}] : {memref} -> {result}\n"
        f"  return %v : {result}\n}}\n"
        for at, (op, memref, result, rank) in enumerate(loads)
    )


def supported(chip, named=False):
    """Each row of the chip with each dtype, read from a memref of that dtype and of bytes."""
    rows, loads = [], []
    for row in (row for row in ROWS if row.chip == chip):
        space = NAMED_SPACES[row.space] if named else row.space
        for dtype in DTYPES[row.bits]:
            result = f"vector<{row.lanes}x{dtype}>"
            strided = f"memref<?x?x?xi8, strided<[?, 64, 1], offset: ?>, {space}>"
            loads += [row.load(f"memref<64x64x{dtype}, {space}>", result)]
            loads += [row.load(strided, result, rank=3)]
            rows += [row, row]
    return rows, module(loads)


def test_the_tests_know_every_pattern():
    assert sorted(library("transpose_load").names) == sorted(row.name for row in ROWS)


@pytest.mark.parametrize("named", [False, True])
@pytest.mark.parametrize("chip", CHIPS)
def test_each_load_takes_its_own_row_once(chip, named):
    rows, ir = supported(chip, named)
    text, fired = lower(library("transpose_load", chip), ir)
    assert fired == [row.name for row in rows]
    calls = re.findall(r'"rocdl\.(.*?)".*!llvm.ptr<(\d)>', text)
    assert calls == [(row.name, str(row.space)) for row in rows]
    assert lower(library("transpose_load", chip), text) == (text, [])


def test_the_default_chip_is_gfx1250():
    assert lower(library("transpose_load"), module([ROWS[0].load()]))[1] == [ROWS[0].name]


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row.name)
def test_near_misses_stay(row):
    dtype, other = DTYPES[row.bits][0], 4 - row.space
    memrefs = [
        f"memref<64x64x{dtype}>",
        f"memref<64x64x{dtype}, {other}>",
        f"memref<64x64x{dtype}, {NAMED_SPACES[other]}>",
        f"memref<64x64x{dtype}, #gpu.address_space<private>>",
        f"memref<64x64x{dtype}, affine_map<(i, j) -> (j, i)>, {row.space}>",
        f"memref<64x64x{dtype}, affine_map<(i, j) -> (i * 64 + j mod 8)>, {row.space}>",
        f"memref<64x64x{dtype}, affine_map<(i, j) -> (i * j + j)>, {row.space}>",
        f"memref<64x{dtype}, {row.space}>",
        f"memref<*x{dtype}, {row.space}>",
        *(f"memref<64x64x{one}, {row.space}>" for one in ("i1", "i24", "index", "vector<2xi8>")),
    ]
    results = [
        f"vector<{row.lanes * 2}x{dtype}>",
        f"vector<{row.lanes // 2}x{dtype}>",
        f"vector<[{row.lanes}]x{dtype}>",
        f"vector<{row.lanes}x1x{dtype}>",
        f"tensor<{row.lanes}x{dtype}>",
        f"vector<{row.lanes}xf32>",
        f"vector<{row.lanes}xsi16>",
    ]
    misses = [*map(row.load, memrefs), *(row.load(result=result) for result in results)]
    assert_stays(library("transpose_load", row.chip), module(misses))


@pytest.mark.parametrize("chip", CHIPS)
def test_a_load_that_only_the_other_chip_has_stays(chip):
    lacking = [row for row in ROWS if row.chip != chip and (row.space == 1 or row.bits == 16)]
    assert_stays(library("transpose_load", chip), module(row.load() for row in lacking))


@pytest.mark.llvm
@pytest.mark.parametrize("chip", CHIPS)
def test_llc_selects_every_load_from_both_forms(chip):
    rows, ir = supported(chip)
    patterns = library("transpose_load", chip)
    text = mlir_opt(lower(patterns, ir)[0], *TO_LLVM)
    assert mlir_opt(lower(patterns, generic(ir, "iree-opt"))[0], *TO_LLVM) == text
    assert instructions(text, chip, r"\w+_tr\w+") == [[row.mnemonic] for row in rows]


@pytest.mark.llvm
@pytest.mark.parametrize("chip", CHIPS)
def test_llc_selects_every_load_from_named_spaces(chip):
    rows, ir = supported(chip, named=True)
    text = lower(library("transpose_load", chip), ir)[0]
    # Only the GPU conversion gives these spaces their numbers.
    flags = (*TO_LLVM[:2], f"--convert-gpu-to-rocdl=chipset={chip}", TO_LLVM[-1])
    converted = mlir_opt(f"gpu.module @kernels {{\n{text}}}", *flags)
    functions = "\n".join(converted.strip().splitlines()[2:-2])
    assert instructions(functions, chip, r"\w+_tr\w+") == [[row.mnemonic] for row in rows]


# The memref's type, its element's bits, and the offset, sizes, strides and indices it is run with.
LAYOUTS = [
    ("f16", 16, 0, [], [], []),
    ("f16, strided<[], offset: 7>", 16, 7, [], [], []),
    ("512xi8", 8, 0, [512], [1], [37]),
    ("128x256xf16", 16, 0, [128, 256], [256, 1], [3, 5]),
    ("?x?xbf16", 16, 0, [9, 40], [40, 1], [3, 8]),
    ("2x3x?x5xf32", 32, 0, [2, 3, 7, 5], [105, 35, 5, 1], [1, 2, 3, 4]),
    ("8x8xi64, strided<[1, 24], offset: 6>", 64, 6, [8, 8], [1, 24], [3, 5]),
    ("?x8xf8E4M3FN, strided<[?, ?], offset: ?>", 8, 11, [4, 8], [100, 3], [2, 7]),
    ("8x8xf16, strided<[-8, 1], offset: 56>", 16, 56, [8, 8], [-8, 1], [5, 2]),
    ("8x8xf16, affine_map<(i, j) -> (i * 24 + j + 6)>", 16, 6, [8, 8], [24, 1], [3, 5]),
    ("8x8xf16, affine_map<(i, j)[s, t] -> (i * t + s + j)>", 16, 9, [8, 8], [40, 1], [3, 5]),
    ("16x64xi4", 4, 0, [16, 64], [64, 1], [3, 16]),
    # The offset and both products fall inside a byte, and only their sum is whole.
    ("?x?xf4E2M1FN, strided<[?, 1], offset: ?>", 4, 1, [4, 9], [33, 1], [1, 2]),
    ("8x8xi6, strided<[33, 1], offset: 2>", 6, 2, [8, 8], [33, 1], [3, 3]),
    ("16x64xf6E2M3FN", 6, 0, [16, 64], [64, 1], [3, 16]),
    ("?x?xi8", 8, 0, [1 << 20, 1 << 20], [1 << 20, 1], [1 << 19, 5]),
]


def addresses(bodies):
    """Run functions in which a load has become a print of its address, less that of %buffer."""
    functions = "".join(
        f"func.func @f{at}() {{\n  %buffer = memref.get_global @buffer : memref<4096xi8, 3>\n"
        f"{body}\n  return\n}}\n"
        for at, body in enumerate(bodies)
    )
    text, fired = lower(library("transpose_load"), functions)
    assert len(fired) == len(bodies)
    spy = r"""%start = memref.extract_aligned_pointer_as_index %buffer : memref<4096xi8, 3> -> index
      %from = arith.index_cast %start : index to i64
      %to = llvm.ptrtoint \2 : !llvm.ptr<3> to i64
      %distance = arith.subi %to, %from : i64
      func.call @print(%distance) : (i64) -> ()
      \1 = llvm.mlir.poison : \3"""
    text = re.sub(r'(%\w+) = "rocdl\.[\w.]+"\((%\w+)\).* -> (.*)', spy, text)
    calls = "".join(f"  call @f{at}() : () -> ()\n" for at in range(len(bodies)))
    buffer = 'memref.global "private" @buffer : memref<4096xi8, 3> = uninitialized\n'
    return printed(f"{buffer}{text}func.func @main() {{\n{calls}  return\n}}")


def load_at(memref, indices):
    lines = [f"%i{at} = arith.constant {index} : index" for at, index in enumerate(indices)]
    names = ", ".join(f"%i{at}" for at in range(len(indices)))
    return "\n".join([*lines, f"%v = amdgpu.transpose_load %m[{names}] : {memref} -> vector<8xi8>"])


def described(memref, offset, sizes, strides):
    """%m as a descriptor of %buffer, which allows any dtype and layout."""
    arrays = f", array<{len(sizes)} x i64>" * 2 * bool(sizes)
    struct = f"!llvm.struct<(ptr<3>, ptr<3>, i64{arrays})>"
    fields = [("2", offset)]
    fields += [(f"3, {at}", size) for at, size in enumerate(sizes)]
    fields += [(f"4, {at}", stride) for at, stride in enumerate(strides)]
    lines = [
        "%index = memref.extract_aligned_pointer_as_index %buffer : memref<4096xi8, 3> -> index",
        "%number = arith.index_cast %index : index to i64",
        "%pointer = llvm.inttoptr %number : i64 to !llvm.ptr<3>",
        f"%empty = llvm.mlir.zero : {struct}",
        f"%d0 = llvm.insertvalue %pointer, %empty[1] : {struct}",
    ]
    for at, (position, number) in enumerate(fields):
        lines.append(f"%n{at} = arith.constant {number} : i64")
        lines.append(f"%d{at + 1} = llvm.insertvalue %n{at}, %d{at}[{position}] : {struct}")
    lines.append(f"%m = builtin.unrealized_conversion_cast %d{len(fields)} : {struct} to {memref}")
    return "\n".join(lines)


@pytest.mark.llvm
def test_the_address_counts_offset_strides_and_element_size():
    bodies, expected = [], []
    for spelt, bits, offset, sizes, strides, indices in LAYOUTS:
        memref = f"memref<{spelt}, 3>"
        bodies.append(f"{described(memref, offset, sizes, strides)}\n{load_at(memref, indices)}")
        expected.append((offset + sum(i * step for i, step in zip(indices, strides))) * bits / 8)
    assert addresses(bodies) == expected


@pytest.mark.llvm
def test_the_address_follows_views():
    tile, part = "memref<16x32xf16, 3>", "memref<4x8xf16, strided<[64, 1], offset: 104>, 3>"
    view = (
        "%shift = arith.constant 128 : index\n"
        f"%tile = memref.view %buffer[%shift][] : memref<4096xi8, 3> to {tile}\n"
    )
    subview = f"%m = memref.subview %tile[3, 8] [4, 8] [2, 1] : {tile} to {part}\n"
    bodies = [
        view.replace("%tile", "%m") + load_at(tile, [2, 4]),
        view + subview + load_at(part, [2, 4]),
    ]
    assert addresses(bodies) == [128 + 2 * (2 * 32 + 4), 128 + 2 * ((3 + 2 * 2) * 32 + 8 + 4)]
