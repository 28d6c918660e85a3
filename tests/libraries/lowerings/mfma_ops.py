"""AMD's matrix instructions, and the ops that ask for them."""

from itertools import combinations, product
from typing import NamedTuple

CHIPS = ("gfx908", "gfx90a", "gfx940", "gfx942", "gfx950")
LANES = 64
PERMUTATIONS = (
    *("none", "bcast_first_32", "bcast_second_32", "rotate_16_right"),
    *("bcast_first_16", "bcast_second_16", "bcast_third_16", "bcast_fourth_16"),
)
NEGATIONS = [
    flags for count in (1, 2, 3) for flags in combinations(("negateA", "negateB", "negateC"), count)
]
EIGHT_BITS = {
    "gfx942": {"fp8": "f8E4M3FNUZ", "bf8": "f8E5M2FNUZ"},
    "gfx950": {"fp8": "f8E4M3FN", "bf8": "f8E5M2"},
}
FORMATS = ("f8E4M3FN", "f8E5M2", "f6E2M3FN", "f6E3M2FN", "f4E2M1FN")
SCALE, SCALES = "f8E8M0FNU", "vector<4xf8E8M0FNU>"


def spread(elements, dtype):
    return dtype if elements == LANES else f"vector<{elements // LANES}x{dtype}>"


def sum_type(dtype):
    return {"i8": "i32", "f64": "f64"}.get(dtype, "f32")


class Mfma(NamedTuple):
    """An amdgpu.mfma or, with scales, an amdgpu.scaled_mfma, and the pattern that takes it."""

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
    b_dtype: str = ""  # if it is not `dtype`
    scales: tuple = ()  # their types
    scale_bytes: tuple = (0, 0)

    @property
    def intrinsic(self):
        if self.name.endswith("f8f6f4") and not self.scales:
            return self.name.replace("mfma.", "mfma.scale.")
        return self.name

    @property
    def types(self):
        """Of each operand, by its name."""
        elements = self.size * self.k * self.blocks
        return {
            "a": spread(elements, self.dtype),
            "b": spread(elements, self.b_dtype or self.dtype),
            "c": spread(self.size * self.size * self.blocks, sum_type(self.dtype)),
            **dict(zip("st", self.scales)),
        }

    def text(self, iree=False):
        shape = f"{self.size}x{self.size}x{self.k}"
        if self.scales:
            first, second = self.scale_bytes
            types = ", ".join(self.types[name] for name in "satbc")
            factors = f"(%s[{first}] * %a) * (%t[{second}] * %b)"
            return f"amdgpu.scaled_mfma {shape} {factors} + %c : {types}"
        sum_ = f"{shape} %a * %b + %c"
        numbers = {key: value for key, value in (("cbsz", self.cbsz), ("abid", self.abid)) if value}
        if iree:
            words = [f"{key}({value})" for key, value in numbers.items()]
            words += [f"blgp({self.blgp})"] * (self.blgp != "none")
            op = " ".join([f"blocks({self.blocks})"] * (self.blocks > 1) + [sum_, *words])
            op = " ".join([op, *self.flags])
        else:
            numbers |= {"blocks": self.blocks} if self.blocks > 1 else {}
            entries = [*(f"{key} = {value} : i32" for key, value in numbers.items()), *self.flags]
            op = f"{sum_} {{{', '.join(entries)}}} blgp = {self.blgp}"
        return f"amdgpu.mfma {op} : {', '.join(self.types.values())}"

    def function(self, name, iree=False):
        arguments = ", ".join(f"%{name}: {type_}" for name, type_ in self.types.items())
        result = self.types["c"]
        return (
            f"func.func @{name}({arguments}) -> {result} {{\n"
            f"  %d = {self.text(iree)}\n  return %d : {result}\n}}\n"
        )


def family(suffix, dtype, chips, shapes, flags=(), prefix="mfma", **options):
    for size, k, blocks in shapes:
        name = f"{prefix}.{sum_type(dtype)}.{size}x{size}x{k}{suffix}"
        yield Mfma(name, chips, dtype, size, k, blocks, flags, **options)


def five_shapes(k):
    return [(32, k, 2), (16, k, 4), (4, k, 16), (32, 2 * k, 1), (16, 4 * k, 1)]


def one_block(k):
    return five_shapes(k)[3:]


def eight_bit_families():
    for chip, kinds in EIGHT_BITS.items():
        for a, b in product(kinds, kinds):
            yield from family(f".{a}.{b}", kinds[a], (chip,), one_block(8), b_dtype=kinds[b])


def mixed_families(a, b):
    shared = ".f8f6f4", a, CHIPS[4:], one_block(32)
    yield from family(*shared, b_dtype=b)
    yield from family(*shared, b_dtype=b, prefix="mfma.scale", scales=(SCALES, SCALES))


# Derived from the instruction families, so that it shares no slip with the library's table.
INTRINSICS = [
    *family("f32", "f32", CHIPS, five_shapes(1)),
    *family("f16", "f16", CHIPS, five_shapes(4)),
    *family("i8", "i8", CHIPS, five_shapes(4)[:3]),
    *family("i8", "i8", CHIPS[:2], one_block(4)),
    *family("bf16", "bf16", CHIPS[:2], five_shapes(2)),
    *family("bf16.1k", "bf16", CHIPS[1:], five_shapes(4)),
    *family("f64", "f64", CHIPS[1:], [(16, 4, 1), (4, 4, 4)]),
    *family(".i8", "i8", CHIPS[2:], one_block(8)),
    *family(".xf32", "f32", CHIPS[2:4], one_block(2), ("reducePrecision",)),
    *eight_bit_families(),
    *family(".f16", "f16", CHIPS[4:], one_block(8)),
    *family(".bf16", "bf16", CHIPS[4:], one_block(8)),
    *family(".i8", "i8", CHIPS[4:], one_block(16)),
    *mixed_families("f4E2M1FN", "f8E5M2"),
]
F16 = next(one for one in INTRINSICS if one.name == "mfma.f32.16x16x4f16")
F64 = [one for one in INTRINSICS if one.dtype == "f64"]
SCALED = [one for one in INTRINSICS if one.scales]


def permutes(op):
    return op.dtype != "f64" and not op.name.endswith("f8f6f4")


def module(ops, iree=False):
    return "".join(op.function(f"f{index}", iree) for index, op in enumerate(ops))


def supported(chip):
    """Each instruction of the chip, and each option on some of them."""
    ops = [one for one in INTRINSICS if chip in one.chips]
    ops += [
        one._replace(flags=("reducePrecision",)) for one in ops if not one.flags and not one.scales
    ]
    ops += [
        one._replace(blgp="rotate_16_right", cbsz=2, abid=1)
        for one in INTRINSICS
        if chip in one.chips and permutes(one)
    ]
    ops += [F16._replace(blgp=blgp, cbsz=2, abid=at % 4) for at, blgp in enumerate(PERMUTATIONS)]
    if chip in CHIPS[2:]:
        ops += [one._replace(flags=flags) for one in F64 for flags in NEGATIONS]
    if chip == "gfx950":
        ops += [one for a, b in product(FORMATS, FORMATS) for one in mixed_families(a, b)]
        ops += [one._replace(scale_bytes=(at, 3 - at)) for one in SCALED for at in range(4)]
        ops += [
            one._replace(scales=scales)
            for one in SCALED
            for scales in ((SCALE, SCALES), (SCALES, SCALE), (SCALE, SCALE))
        ]
    return ops
