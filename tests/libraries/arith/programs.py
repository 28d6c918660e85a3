"""Seeded random functions of arith ops."""

import math
import struct
from random import Random
from typing import NamedTuple

from pdlpy import parse_type
from pdlpy.ir import floats, types

USUAL = ["i1", "i8", "i16", "i32", "i64", "index", "f16", "bf16", "f32", "f64"]
INTEGERS = {f"i{width}": width for width in (1, 2, 7, 8, 16, 24, 32, 64, 65, 128, 200)}
FLOATS = {name: parse_type(name).bits for name in types.FLOATS}
WIDTHS = {**INTEGERS, "index": 64, **FLOATS}

SUMS = ["addi", "subi", "muli"]
LOGIC = ["andi", "ori", "xori"]
SHIFTS = ["shli", "shrsi", "shrui"]
DIVISIONS = ["divsi", "divui", "remsi", "remui", "ceildivsi", "ceildivui", "floordivsi"]
EXTREMES = ["maxsi", "maxui", "minsi", "minui"]
EXTENDED = ["addui_extended", "mulsi_extended", "mului_extended"]
ON_FLOATS = ["addf", "subf", "mulf", "divf", "remf", "maximumf", "minimumf", "maxnumf", "minnumf"]
CASTS = {
    "extsi": lambda a, b: a in INTEGERS and b in INTEGERS and WIDTHS[a] < WIDTHS[b],
    "extui": lambda a, b: CASTS["extsi"](a, b),
    "trunci": lambda a, b: CASTS["extsi"](b, a),
    "index_cast": lambda a, b: (a in INTEGERS and b == "index") or (b in INTEGERS and a == "index"),
    "index_castui": lambda a, b: CASTS["index_cast"](a, b),
    "extf": lambda a, b: a in FLOATS and b in FLOATS and WIDTHS[a] < WIDTHS[b],
    "truncf": lambda a, b: CASTS["extf"](b, a),
    "sitofp": lambda a, b: a in INTEGERS and b in FLOATS,
    "uitofp": lambda a, b: a in INTEGERS and b in FLOATS,
    "fptosi": lambda a, b: a in FLOATS and b in INTEGERS,
    "fptoui": lambda a, b: a in FLOATS and b in INTEGERS,
    "bitcast": lambda a, b: WIDTHS[a] == WIDTHS[b] and "index" not in (a, b),
}
ON_INTEGERS = [*SUMS, *LOGIC, *SHIFTS, *DIVISIONS, *EXTREMES, *EXTENDED]
KINDS = [*ON_INTEGERS, *ON_FLOATS, *CASTS, "negf", "cmpi", "cmpf", "select"]
# A function that keeps to a few ops is far more likely to have something to simplify.
THEMES = [
    KINDS,
    SUMS,
    ["addi", "subi"],
    LOGIC,
    [*LOGIC, "extsi", "extui", "cmpi"],
    ["select", "cmpi", "xori"],
    ["muli", "divsi", "divui"],
    [*EXTENDED, *SUMS, "trunci", "cmpi"],
    ["extsi", "extui", "trunci", "index_cast", "index_castui"],
    ["extsi", "extui", "trunci", "muli", "shrsi", "shrui"],
    ["sitofp", "uitofp", "cmpf"],
    ["sitofp", "uitofp", "extf", "truncf", "bitcast", "extsi", "extui"],
    ["negf", "mulf", "divf", "addf", "subf"],
    [*ON_FLOATS, "negf", "cmpf", "select"],
]
CMPI = ["eq", "ne", "eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]
CMPF = [a + b for a in "ou" for b in ("eq", "ne", "lt", "le", "gt", "ge")]
CMPF += ["ord", "uno", "true", "false"]
OVERFLOW = ["", "", "overflow<nsw>", "overflow<nuw>", "overflow<nsw, nuw>"]
FAST_MATH = ["", "", "", "fastmath<nnan, nsz>", "fastmath<ninf>", "fastmath<fast>"]
EDGE_FLOATS = [0.0, -0.0, 1.0, 1.0, -1.0, 0.5, -2.5, 3.0, 127.0, -128.0, 255.5, 300.0, 2048.0]
EDGE_FLOATS += [40000.0, math.inf, -math.inf, math.nan]


class Value(NamedTuple):
    name: str
    dtype: str


def edge_bits(random, dtype):
    width = WIDTHS[dtype]
    if dtype in FLOATS and dtype not in USUAL:
        return _unusual_float(random, dtype)
    if dtype in FLOATS:
        number = random.choice(EDGE_FLOATS + [2.0**31, -1e30, 0.1] * (dtype != "f16"))
        packed = struct.pack({"f16": ">e", "f64": ">d"}.get(dtype, ">f"), number)
        return int.from_bytes(packed[: width // 8], "big")
    sign = 1 << width - 1
    edges = [0, 0, 1, 1, -1, -1, 2, -2, 3, 7, width // 2, sign, sign - 1, random.getrandbits(width)]
    return random.choice(edges) % (1 << width)


def _unusual_float(random, dtype):
    """Near one, at the ends of the range, or with a last bit that no double has."""
    exponent_bits, mantissa_bits, bias = floats.fields(parse_type(dtype))
    exponent = random.choice([0, bias, bias, bias + 1, -1, -2, random.getrandbits(exponent_bits)])
    mantissa = random.choice([0, 0, 0, 1, -1, random.getrandbits(mantissa_bits)])
    exponent, mantissa = exponent % (1 << exponent_bits), mantissa % (1 << mantissa_bits)
    if dtype == "f80":  # it stores its leading bit
        mantissa = mantissa % (1 << 63) | bool(exponent) << 63
    sign = random.getrandbits(1) << exponent_bits
    return ((sign | exponent) << mantissa_bits | mantissa) % (1 << WIDTHS[dtype])


def digits_of(dtype, bits):
    width = WIDTHS[dtype]
    return f"0x{bits:X}" if dtype in FLOATS else str(bits - (bits >> max(width - 1, 63) << width))


class Program:
    """One function. `lanes` is the length of its vectors, or 0 if it has scalars."""

    def __init__(self, seed, may_have_poison=False, dtypes=USUAL, has_flags=True):
        self._all_dtypes, self._has_flags = dtypes, has_flags
        self.name = f"f{seed}"
        self.random = random = Random(seed)
        self.lanes = random.choice([0, 0, 0, 2])
        self.arguments, self.values, self.lines, self.unused = [], [], [], []
        self._constants = []
        self._share_of_constants = random.choice([0.15, 0.3, 0.3, 0.7])
        self._share_of_poison = 0.05 if may_have_poison and random.random() < 0.1 else 0
        self._dtypes = ["i1", *random.sample(dtypes, random.choice([2, 3, 10]))]
        kinds = random.choice([*THEMES, *(random.sample(KINDS, 3) for _ in range(5))])
        for _ in range(random.choice([2, 3, 5, 8, 14, 25])):
            self._add(random.choice(kinds))
        self.results = [
            one for one in self.values if random.random() < (0.8 if one in self.unused else 0.1)
        ] or self.values[-1:]

    def spelt(self, dtype):
        return f"vector<{self.lanes}x{dtype}>" if self.lanes else dtype

    def types(self, values):
        return ", ".join(self.spelt(one.dtype) for one in values)

    @property
    def text(self):
        arguments = ", ".join(f"{one.name}: {self.spelt(one.dtype)}" for one in self.arguments)
        names, types = ", ".join(one.name for one in self.results), self.types(self.results)
        body = "\n  ".join([*self.lines, f"return {names} : {types}"])
        return f"func.func @{self.name}({arguments}) -> ({types}) {{\n  {body}\n}}\n"

    def constant_text(self, dtype, lanes):
        digits = [digits_of(dtype, bits) for bits in lanes]
        value = f"dense<[{', '.join(digits)}]>" if self.lanes else digits[0]
        return f"arith.constant {value} : {self.spelt(dtype)}"

    def _define(self, text, *dtypes):
        values = [Value(f"%v{len(self.lines)}_{at}", one) for at, one in enumerate(dtypes)]
        self.lines.append(f"{', '.join(one.name for one in values)} = {text}")
        return values

    def _constant(self, dtype):
        random = self.random
        if (
            old := [one for one in self._constants if one.dtype == dtype]
        ) and random.random() < 0.2:
            return random.choice(old)
        lanes = [edge_bits(random, dtype)] * (self.lanes or 1)
        if random.random() < 0.2:
            lanes[0] = edge_bits(random, dtype)
        self._constants += self._define(self.constant_text(dtype, lanes), dtype)
        return self._constants[-1]

    def _operand(self, dtype):
        random = self.random
        if random.random() < self._share_of_poison:
            return self._define(f"ub.poison : {self.spelt(dtype)}", dtype)[0]
        if random.random() < self._share_of_constants:
            return self._constant(dtype)
        known = [one for one in self.arguments + self.values if one.dtype == dtype]
        if not known or random.random() < 0.3 / len(known):
            self.arguments.append(Value(f"%a{len(self.arguments)}", dtype))
            return self.arguments[-1]
        chosen = random.choice(known[-random.choice([1, 2, 3, 100]) :])
        self.unused = [one for one in self.unused if one != chosen]
        return chosen

    def _dtype(self, allowed):
        allowed = [one for one in self._all_dtypes if one in allowed]
        recent = [one.dtype for one in self.values[-3:] if one.dtype in allowed]
        if recent and self.random.random() < 0.75:
            return self.random.choice(recent)
        return self.random.choice([one for one in self._dtypes if one in allowed] or list(allowed))

    def _flags(self, kind):
        if not self._has_flags:
            return ""
        if kind in (*SUMS, "shli", "trunci"):
            return self.random.choice(OVERFLOW)
        if kind in ("divsi", "divui", "shrsi", "shrui"):
            return self.random.choice(["", "", "", "exact"])
        return self.random.choice(FAST_MATH) if kind in (*ON_FLOATS, "negf", "cmpf") else ""

    def _add(self, kind):
        if kind in CASTS:
            text, dtypes = self._cast(kind)
        else:
            text, dtypes = self._plain(kind)
        values = self._define(f"arith.{kind} {text}", *dtypes)
        self.values += values
        self.unused += values

    def _cast(self, kind):
        fits = CASTS[kind]
        source = self._dtype([a for a in WIDTHS if any(fits(a, b) for b in self._all_dtypes)])
        target = self._dtype([b for b in WIDTHS if fits(source, b)])
        types = f"{self.spelt(source)} to {self.spelt(target)}"
        return f"{self._operand(source).name} {self._flags(kind)} : {types}", [target]

    def _plain(self, kind):
        allowed = FLOATS if kind.endswith("f") else [*INTEGERS, "index"]
        if kind in EXTENDED:
            allowed = INTEGERS
        dtype = self._dtype(WIDTHS if kind == "select" else allowed)
        operands = [self._operand(dtype).name for _ in range(1 if kind == "negf" else 2)]
        types, results = self.spelt(dtype), [dtype]
        if kind in ("cmpi", "cmpf"):
            operands.insert(0, self.random.choice(CMPI if kind == "cmpi" else CMPF))
            results = ["i1"]
        elif kind == "select":
            operands.insert(0, self._operand("i1").name)
            types = f"{self.spelt('i1')}, {types}"
        elif kind == "addui_extended":
            types, results = f"{types}, {self.spelt('i1')}", [dtype, "i1"]
        elif kind in EXTENDED:
            results = [dtype, dtype]
        return f"{', '.join(operands)} {self._flags(kind)} : {types}", results
