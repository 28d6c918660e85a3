import re
import subprocess
from itertools import product

import pytest

from tests.libraries.lowerings.mfma_ops import (
    CHIPS,
    F16,
    F64,
    FORMATS,
    INTRINSICS,
    LANES,
    NEGATIONS,
    SCALES,
    Mfma,
    module,
    permutes,
    supported,
)
from tests.libraries.lowerings.tools import (
    TO_LLVM,
    assert_stays,
    expressions,
    generic,
    instructions,
    library,
    lower,
    mlir_opt,
)
from tests.support import TIME_LIMIT, located, run

# LLVM 22 has dropped gfx940.
LLVM_CHIPS = [chip for chip in CHIPS if chip != "gfx940"]


def test_the_tests_know_every_pattern():
    assert len({one.intrinsic for one in INTRINSICS}) == 47
    assert set(library("mfma").names) == {one.name for one in INTRINSICS}


@pytest.mark.parametrize("chip", CHIPS)
def test_each_op_takes_its_own_row_once(chip):
    ops = supported(chip)
    text, fired = lower(library("mfma", chip), module(ops))
    assert fired == [op.name for op in ops]
    assert re.findall(r'"rocdl\.(.*?)"', text) == [op.intrinsic for op in ops]
    assert lower(library("mfma", chip), text) == (text, [])


def test_the_default_chip_is_gfx942():
    ir = module(INTRINSICS)
    assert lower(library("mfma"), ir) == lower(library("mfma", "gfx942"), ir)


@pytest.mark.parametrize("chip", CHIPS)
def test_an_instruction_that_the_chip_lacks_stays(chip):
    lacking = [one for one in INTRINSICS if chip not in one.chips]
    assert lacking
    assert_stays(library("mfma", chip), module(lacking))


@pytest.mark.parametrize("op", INTRINSICS, ids=lambda op: f"{op.name}-{op.dtype}")
def test_near_misses_stay(op):
    hit = op.function("f")
    shape = f"{op.size}x{op.size}x{op.k} "
    misses = [
        hit.replace(shape, f"8x{op.size}x{op.k} "),
        hit.replace(shape, f"{op.size}x8x{op.k} "),
        hit.replace(shape, f"{op.size}x{op.size}x{op.k + 64} "),
        op._replace(blocks=op.blocks * 8).function("f"),
        op._replace(dtype="f8E4M3").function("f"),
        op._replace(b_dtype="f8E4M3").function("f"),
        hit.replace(op.types["c"], "vector<4xf16>"),
    ]
    if op.scales:
        options = [{"scale_bytes": pair} for pair in ((4, 0), (0, 4), (-1, 0), (0, -1))]
        options += [{"scales": ("i8", SCALES)}, {"scales": (SCALES, "vector<8xf8E8M0FNU>")}]
    else:
        options = [{"cbsz": 8}, {"cbsz": 4, "abid": 16}, {"blgp": "sideways"}]
        options += [{"flags": ()}] * bool(op.flags)
        if not permutes(op):
            options += [{"cbsz": 1}, {"abid": 1}, {"blgp": "bcast_first_32"}]
        if op.dtype != "f64":
            options += [{"flags": (*op.flags, *flags)} for flags in NEGATIONS[:3]]
    misses += [op._replace(**option).function("f") for option in options]
    patterns = library("mfma", op.chips[-1])
    assert lower(patterns, hit)[1] == [op.name]
    for miss in misses:
        assert_stays(patterns, miss)


def test_gfx90a_cannot_negate():
    ops = [one._replace(flags=flags) for one in F64 for flags in NEGATIONS]
    assert_stays(library("mfma", "gfx90a"), module(ops))


def test_the_shape_may_be_given_as_attributes():
    ir = F16.function("f").replace("16x16x4 ", "")
    ir = ir.replace("{blocks", "{m = 16 : i32, n = 16 : i32, k = 4 : i32, blocks")
    assert lower(library("mfma"), ir) == lower(library("mfma"), F16.function("f"))


def intrinsics(ir, *passes):
    return expressions(mlir_opt(ir, *passes, *TO_LLVM, "--mlir-print-op-generic"), "rocdl.")


@pytest.mark.slow
@pytest.mark.llvm
@pytest.mark.parametrize("chip", CHIPS)
def test_both_forms_agree_with_mlir(chip):
    ir = module(supported(chip))
    # MLIR 22 takes gfx940 for a chip older than gfx942.
    reference = chip.replace("gfx940", "gfx942")
    expected = intrinsics(ir, f"--convert-amdgpu-to-rocdl=chipset={reference}")
    assert len(expected) == len(supported(chip))
    for form in ir, generic(ir):
        assert intrinsics(lower(library("mfma", chip), form)[0]) == expected


def candidates():
    """Every shape and pair of types that amdgpu.mfma may have, and more."""
    floats = [*FORMATS, "f8E4M3FNUZ", "f8E5M2FNUZ"]
    pairs = [*product(floats, floats), *((one, one) for one in ("f64", "f32", "f16", "bf16", "i8"))]
    depths = [2**power for power in range(8)]
    for (a, b), size, k, blocks in product(pairs, (4, 16, 32), depths, (1, 2, 4, 16)):
        counts = (8, 32) if a in floats else (1, 2, 4, 8, 16)
        if size * k * blocks / LANES in counts and size * size * blocks >= LANES:
            op = Mfma("", (), a, size, k, blocks, ("reducePrecision",), b_dtype=b)
            yield op
            if blocks == 1 and a in floats:
                yield op._replace(scales=(SCALES, SCALES))


def chosen(ir):
    """The intrinsic in each function that has one, by the function's name."""
    return dict(re.findall(r"@(f\d+)\([^@]*?rocdl\.([\w.]+)", ir))


@pytest.mark.slow
@pytest.mark.llvm
@pytest.mark.parametrize("chip", LLVM_CHIPS)
def test_all_that_mlir_lowers_is_lowered_and_no_more(chip):
    functions = [op.function(f"f{at}") for at, op in enumerate(candidates())]
    # It fails on most of the functions, and prints the others.
    command = located("mlir-opt-22"), "--split-input-file"
    command += (f"--convert-amdgpu-to-rocdl=chipset={chip}",)
    text = "// -----\n".join(functions)
    by_mlir = chosen(
        subprocess.run(
            command, input=text, capture_output=True, text=True, timeout=TIME_LIMIT
        ).stdout
    )
    # MLIR also emits instructions that later chips have dropped.
    present = {op.intrinsic for op in INTRINSICS if chip in op.chips}
    dropped = {op.intrinsic for op in INTRINSICS if op.chips[-1] < chip} - present
    expected = {name: one for name, one in by_mlir.items() if one not in dropped}
    assert set(expected.values()) == present
    assert chosen(lower(library("mfma", chip), "".join(functions))[0]) == expected


@pytest.mark.slow
@pytest.mark.llvm
@pytest.mark.parametrize("chip", ["gfx942", "gfx950"])
def test_irees_spellings_lower_alike(chip):
    ops, patterns = supported(chip), library("mfma", chip)
    expected = mlir_opt(lower(patterns, module(ops))[0])
    written = module(ops, iree=True)
    for form in written, run("iree-opt", text=written), generic(written, "iree-opt"):
        assert mlir_opt(lower(patterns, form)[0]) == expected


@pytest.mark.slow
@pytest.mark.llvm
@pytest.mark.parametrize("chip", LLVM_CHIPS)
def test_llc_selects_every_instruction(chip):
    ops = supported(chip)
    text = mlir_opt(lower(library("mfma", chip), module(ops))[0], *TO_LLVM)
    selected = instructions(text, chip, r"v_mfma_\w+")
    assert len(selected) == len(ops)
    for op, (instruction,) in zip(ops, selected):
        assert letters(instruction) in spellings(op), op


def letters(name):
    return re.sub(r"^v_|_e64$|[._]", "", name)


def spellings(op):
    """The op's mnemonic. From gfx940 on, it counts the blocks and has no `1k`."""
    newer = op.name.removesuffix(".1k")
    if op.blocks > 1:
        newer = re.sub(r"\d+x\d+x\d+", rf"\g<0>{op.blocks}b", newer)
    return letters(op.name), letters(newer)
