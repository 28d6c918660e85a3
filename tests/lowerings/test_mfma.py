import re
from itertools import combinations
from typing import NamedTuple

import pytest

from tests.lowerings.tools import (
    TO_LLVM,
    assert_stays,
    generic,
    instructions,
    library,
    lower,
    mlir_opt,
)
from tests.support import run

CHIPS = ("gfx908", "gfx90a", "gfx940", "gfx942", "gfx950")
LANES = 64
PERMUTATIONS = (
    *("none", "bcast_first_32", "bcast_second_32", "rotate_16_right"),
    *("bcast_first_16", "bcast_second_16", "bcast_third_16", "bcast_fourth_16"),
)
NEGATIONS = [
    flags for count in (1, 2, 3) for flags in combinations(("negateA", "negateB", "negateC"), count)
]


def spread(elements, dtype):
    return dtype if elements == LANES else f"vector<{elements // LANES}x{dtype}>"


class Mfma(NamedTuple):
    name: str
    chips: tuple
    dtype: str
    size: int
    k: int
    blocks: int
    flags: tuple = ()
    cbsz: int = 0
    abid: int = 0
    blgp: str = "none"

    def function(self, name, iree=False):
        sum_type = {"i8": "i32", "f64": "f64"}.get(self.dtype, "f32")
        a = spread(self.size * self.k * self.blocks, self.dtype)
        c = spread(self.size * self.size * self.blocks, sum_type)
        product = f"{self.size}x{self.size}x{self.k} %a * %b + %c"
        numbers = {key: value for key, value in (("cbsz", self.cbsz), ("abid", self.abid)) if value}
        if iree:
            words = [f"{key}({value})" for key, value in numbers.items()]
            words += [f"blgp({self.blgp})"] * (self.blgp != "none")
            op = " ".join([f"blocks({self.blocks})"] * (self.blocks > 1) + [product, *words])
            op = " ".join([op, *self.flags])
        else:
            numbers |= {"blocks": self.blocks} if self.blocks > 1 else {}
            entries = [*(f"{key} = {value} : i32" for key, value in numbers.items()), *self.flags]
            op = f"{product} {{{', '.join(entries)}}} blgp = {self.blgp}"
        return (
            f"func.func @{name}(%a: {a}, %b: {a}, %c: {c}) -> {c} {{\n"
            f"  %d = amdgpu.mfma {op} : {a}, {a}, {c}\n  return %d : {c}\n}}\n"
        )


def family(suffix, dtype, chips, shapes, flags=()):
    sum_type = {"i8": "i32", "f64": "f64"}.get(dtype, "f32")
    for size, k, blocks in shapes:
        name = f"mfma.{sum_type}.{size}x{size}x{k}{suffix}"
        yield Mfma(name, chips, dtype, size, k, blocks, flags)


def five_shapes(k):
    return [(32, k, 2), (16, k, 4), (4, k, 16), (32, 2 * k, 1), (16, 4 * k, 1)]


# Derived from the instruction families, so that it shares no slip with the library's table.
INTRINSICS = [
    *family("f32", "f32", CHIPS, five_shapes(1)),
    *family("f16", "f16", CHIPS, five_shapes(4)),
    *family("i8", "i8", CHIPS, five_shapes(4)[:3]),
    *family("i8", "i8", CHIPS[:2], five_shapes(4)[3:]),
    *family("bf16", "bf16", CHIPS[:2], five_shapes(2)),
    *family("bf16.1k", "bf16", CHIPS[1:], five_shapes(4)),
    *family("f64", "f64", CHIPS[1:], [(16, 4, 1), (4, 4, 4)]),
    *family(".i8", "i8", CHIPS[2:], five_shapes(8)[3:]),
    *family(".xf32", "f32", CHIPS[2:4], five_shapes(2)[3:], ("reducePrecision",)),
]
F16 = next(one for one in INTRINSICS if one.name == "mfma.f32.16x16x4f16")
F64 = [one for one in INTRINSICS if one.dtype == "f64"]


def module(ops, iree=False):
    return "".join(op.function(f"f{index}", iree) for index, op in enumerate(ops))


def supported(chip):
    """Each instruction of the chip, and each option on some of them."""
    ops = [one for one in INTRINSICS if chip in one.chips]
    ops += [one._replace(flags=("reducePrecision",)) for one in ops if not one.flags]
    ops += [F16._replace(blgp=blgp, cbsz=2, abid=at % 4) for at, blgp in enumerate(PERMUTATIONS)]
    if chip in CHIPS[2:]:
        ops += [one._replace(flags=flags) for one in F64 for flags in NEGATIONS]
    return ops


def test_the_tests_know_every_pattern():
    assert len(INTRINSICS) == 31
    assert sorted(library("mfma").names) == sorted(one.name for one in INTRINSICS)


@pytest.mark.parametrize("chip", CHIPS)
def test_each_op_takes_its_own_row_once(chip):
    ops = supported(chip)
    text, fired = lower(library("mfma", chip), module(ops))
    assert fired == [op.name for op in ops]
    assert re.findall(r'"rocdl\.(.*?)"', text) == fired
    assert lower(library("mfma", chip), text) == (text, [])


def test_the_default_chip_is_gfx942():
    ir = module(INTRINSICS)
    assert lower(library("mfma"), ir) == lower(library("mfma", "gfx942"), ir)


@pytest.mark.parametrize("chip", CHIPS)
def test_an_instruction_that_the_chip_lacks_stays(chip):
    lacking = [one for one in INTRINSICS if chip not in one.chips]
    assert lacking
    assert_stays(library("mfma", chip), module(lacking))


@pytest.mark.parametrize("op", INTRINSICS, ids=lambda op: op.name)
def test_near_misses_stay(op):
    hit = op.function("f")
    shape = f"{op.size}x{op.size}x{op.k} "
    misses = [
        hit.replace(shape, f"8x{op.size}x{op.k} "),
        hit.replace(shape, f"{op.size}x8x{op.k} "),
        hit.replace(shape, f"{op.size}x{op.size}x{op.k + 64} "),
        op._replace(blocks=op.blocks * 8).function("f"),
        op._replace(dtype="f8E5M2").function("f"),
        op._replace(cbsz=8).function("f"),
        op._replace(cbsz=4, abid=16).function("f"),
        op._replace(blgp="sideways").function("f"),
    ]
    if op.dtype == "f64":
        options = [{"cbsz": 1}, {"abid": 1}, {"blgp": "bcast_first_32"}]
    else:
        options = [{"flags": (*op.flags, *flags)} for flags in NEGATIONS[:3]]
        options += [{"flags": ()}] * bool(op.flags)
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


@pytest.mark.llvm
@pytest.mark.parametrize("chip", CHIPS)
def test_both_forms_agree_with_mlir(chip):
    ir = module(supported(chip))
    # MLIR 22 takes gfx940 for a chip older than gfx942.
    reference = chip.replace("gfx940", "gfx942")
    expected = mlir_opt(ir, f"--convert-amdgpu-to-rocdl=chipset={reference}")
    for form in ir, generic(ir):
        assert mlir_opt(lower(library("mfma", chip), form)[0]) == expected


@pytest.mark.llvm
def test_irees_spellings_lower_alike():
    ops = supported("gfx942")
    expected = mlir_opt(lower(library("mfma"), module(ops))[0])
    written = module(ops, iree=True)
    for form in written, run("iree-opt", text=written), generic(written, "iree-opt"):
        assert mlir_opt(lower(library("mfma"), form)[0]) == expected


@pytest.mark.llvm
@pytest.mark.parametrize("chip", [chip for chip in CHIPS if chip != "gfx940"])
def test_llc_selects_every_instruction(chip):
    ops = supported(chip)
    text = mlir_opt(lower(library("mfma", chip), module(ops))[0], *TO_LLVM)
    selected = instructions(text, chip, r"v_mfma_\w+?_\d+x\d+x\d+")
    # The rest of a mnemonic differs from chip to chip.
    stems = (re.match(r"mfma\.\w+\.\d+x\d+x\d+", op.name)[0] for op in ops)
    assert selected == [[f"v_{stem.replace('.', '_')}"] for stem in stems]
