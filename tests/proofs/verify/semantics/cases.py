"""Every op that has semantics, at each of its types and modes, and what the model says of it."""

import random
import re
import subprocess
from functools import cache, cached_property
from itertools import product

import z3
from attrs import frozen

from pdlpy import parse_type
from pdlpy.dialects.registry import all_shipped, shipped
from pdlpy.ir.types import is_float
from pdlpy.proofs.verify.semantics.records import Alternative, Instance, Trace
from pdlpy.proofs.verify.semantics.scalars import FALSE, TRUE, Scalar, float_value, sort_of, width
from pdlpy.proofs.verify.semantics.table import semantics_of
from tests.support import TIME_LIMIT, located

INTEGERS = ("i1", "i8", "i16", "i32", "i64")
FLOATS = ("f16", "bf16", "f32", "f64")
ON_TENSORS = ("stablehlo", "chlo", "tosa")
POISON, UNDEFINED, OPEN = "poison", "undefined", "open"
dtype = cache(parse_type)


def bits_in(name):
    return width(dtype(name))


def float_bits(number, name):
    return z3.simplify(z3.fpToIEEEBV(float_value(number, dtype(name)))).as_long()


@cache
def edges(name):
    """As bits, the most telling first."""
    size = bits_in(name)
    sign = 1 << size - 1
    if name not in FLOATS:
        numbers = (0, 1, -1, sign, sign - 1, 2, size, size - 1, -2, 3, -7, sign + 1, 1 << size // 2)
        return list(dict.fromkeys(number % (1 << size) for number in numbers))
    infinity = float_bits(float("inf"), name)
    least_normal = infinity & -infinity
    nan = infinity | least_normal >> 1
    numbers = (1, -1, 0.5, 2, -2.5, 1.5, 3, -0.5, 127.5, 128, -128.5, -129, 255.5, 256, 65504)
    limits = (2.0**15, 2.0**31, -(2.0**31), 2.0**32, 2.0**63, -(2.0**63), 2.0**64)
    special = [0, sign, nan, infinity, sign | infinity]
    rare = [1, sign | least_normal - 1, least_normal, infinity - 1, sign | nan | 1]
    return special + [float_bits(one, name) for one in (*numbers, *limits)] + rare


def _random(name, chance):
    size = bits_in(name)
    if name not in FLOATS:
        return chance.choice((1, -1)) * chance.getrandbits(chance.randint(1, size)) % (1 << size)
    return float_bits(chance.uniform(-1, 1) * 2.0 ** chance.choice((0, 2, 5, 12, -12, 40)), name)


@cache
def rows(types):
    """The operands' bits."""
    chance, columns = random.Random(str(types)), [edges(name) for name in types]
    most = {1: None, 2: 7, 3: 4}.get(len(types))
    found = list(product(*(column[:most] for column in columns)))
    found += [tuple(map(chance.choice, columns)) for _ in range(12)]
    found += [tuple(_random(name, chance) for name in types) for _ in range(12)]
    if len(types) == 3:  # TOSA's shifts and zero points are mostly zero
        found += [(a, b, 0) for a, b in rows(types[:2])] + [(a, 0, 0) for a in columns[0]]
    return list(dict.fromkeys(found))


def _input(place, name):
    bits = z3.BitVec(f"bits{place}", bits_in(name))
    if name not in FLOATS:
        return Scalar(bits)
    return Scalar(z3.fpBVToFP(bits, sort_of(dtype(name))), FALSE, bits)


@cache
def _model(types, row, choice):
    model = z3.Model()
    for place, (name, bits) in enumerate(zip(types, row)):
        size = bits_in(name)
        model.update_value(z3.BitVec(f"bits{place}", size), z3.BitVecVal(bits, size))
    model.update_value(_CHOICE, z3.BoolVal(choice))
    return model


_CHOICE = z3.Bool("every choice")


@frozen(repr=False, slots=False)
class Case:
    name: str
    operands: tuple
    results: tuple
    attributes: tuple = ()  # pairs of a key and an attribute
    place: int = 0  # of the result that is looked at

    def __repr__(self):
        return f"{self.op_text(['%'] * len(self.operands))} #{self.place}"

    @property
    def dialect(self):
        return self.name.partition(".")[0]

    @property
    def result(self):
        return self.results[self.place]

    def spelt(self, name):
        return f"tensor<1x{name}>" if self.dialect in ON_TENSORS else name

    def op_text(self, operands):
        entries = ", ".join(f"{key} = {one}" for key, one in self.attributes if one is not None)
        taken, given = (", ".join(map(self.spelt, one)) for one in (self.operands, self.results))
        entries = f"<{{{entries}}}>" if entries else ""
        return f'"{self.name}"({", ".join(operands)}) {entries} : ({taken}) -> ({given})'

    def computed(self, operands):
        """The result and the trace. What is not given has its first value."""
        definition, trace = shipped(self.name), Trace()
        semantics = semantics_of(definition)
        given = {key: values[0] for key, values in semantics.options.items()}
        given |= dict(self.attributes)
        attributes = {key: [Alternative(TRUE, one)] for key, one in given.items()}
        types = ([*map(dtype, names)] for names in (self.operands, self.results))
        instance = Instance(self.name, definition, operands, *types, attributes)
        return semantics.compute(instance, trace)[self.place], trace

    @cached_property
    def symbolic(self):
        return self.computed([_input(*one) for one in enumerate(self.operands)])

    @property
    def is_exact(self):
        return all(one.is_exact for one in self.symbolic[1].applications)

    @cached_property
    def _packed(self):
        """Two bits for the state, and then those of the result, so that one evaluation will do."""
        result, trace = self.symbolic
        bits = result.value
        if is_float(dtype(self.result)):
            nan = result.nan_bits if result.nan_bits is not None else edges(self.result)[2]
            bits = z3.If(z3.fpIsNaN(bits), nan, z3.fpToIEEEBV(bits))
        # TOSA's subnormal numbers are a choice too, and are judged as one.
        gaps = [gap.when for gap in trace.gaps if "subnormal" not in gap.reason]
        packed = z3.ZeroExt(2, bits)
        for state, condition in enumerate((result.poison, z3.Or(gaps), z3.Or(trace.undefined)), 1):
            packed = z3.If(condition, z3.BitVecVal(state << bits.size(), packed.size()), packed)
        return z3.substitute(packed, *((one, _CHOICE) for one in trace.choices))

    def _outcome(self, row, choice):
        model, trace = _model(self.operands, row, choice), self.symbolic[1]
        packed = model.eval(self._packed)
        for one in () if z3.is_bv_value(packed) else trace.applications:
            applied = model.eval(z3.substitute(one.result, *((c, _CHOICE) for c in trace.choices)))
            packed = z3.simplify(z3.substitute(packed, (applied, one.evaluate(applied.children()))))
        state, bits = divmod(packed.as_long(), 1 << bits_in(self.result))
        return (bits, POISON, OPEN, UNDEFINED)[state]

    def outcomes(self, row):
        """The bits that the result can have, or why it has none."""
        choices = (False, True) if self.symbolic[1].choices else (False,)
        return {self._outcome(row, choice) for choice in choices}

    @cached_property
    def defined(self):
        outcomes = {row: self.outcomes(row) for row in rows(self.operands)}
        return {row: one for row, one in outcomes.items() if not one & {POISON, UNDEFINED, OPEN}}


def op_names(*dialects):
    """Constants are in test_constants.py."""
    named = ((name, semantics_of(one)) for name, one in all_shipped() if one.value)
    return [
        name
        for name, semantics in named
        if name.partition(".")[0] in dialects and not semantics.constant_key
    ]


def _typings(name):
    """More than are valid."""
    dialect, rule = name.partition(".")[0], shipped(name).value
    more = {"stablehlo": ("ui8", "ui32", "ui64"), "tosa": (), "chlo": ()}.get(dialect, ("index",))
    types = (*INTEGERS, *FLOATS, *more)
    signature = shipped(name).signature
    arity, count = (
        sum(group.least for group in groups) for groups in (signature.operands, signature.results)
    )
    converts = rule.function == "cast" or re.search("convert|cast", rule.detail)
    compares = re.search("cmp|compare|^is|equal|greater|ui_extended", rule.detail)
    for one in types:
        operands = [(one,) * arity]
        if rule.function == "select":
            operands = [("i1", one, one)]
        elif name == "math.fpowi":
            operands = [(one, "i8"), (one, "i32")]
        elif name == "tosa.mul":
            operands = [(one, one, "i8")]
        lasts = types if converts else (one, "i1") if compares else (one,)
        if name == "tosa.mul" and one in ("i8", "i16"):
            lasts = (one, "i32")
        for taken, last in product(operands, dict.fromkeys(lasts)):
            yield taken, (*(one,) * (count - 1), last)


def _modes(name):
    """Each combination of the options that are not flags."""
    semantics = semantics_of(shipped(name))
    keys = [key for key in semantics.options if key not in semantics.flags]
    return [tuple(zip(keys, one)) for one in product(*(semantics.options[key] for key in keys))]


def candidates(*dialects):
    return [
        Case(name, operands, results, modes, place)
        for name in op_names(*dialects)
        for operands, results in _typings(name)
        for modes in _modes(name)
        for place in range(len(results))
    ]


def accepted(tool, cases):
    """Those that a tool's verifier lets pass. It looks at every function, each on its own line."""
    lines = []
    for number, case in enumerate(cases):
        names = [f"%{letter}" for letter in "abc"[: len(case.operands)]]
        arguments = ", ".join(f"{a}: {case.spelt(b)}" for a, b in zip(names, case.operands))
        lines.append(f"func.func @f{number}({arguments}) {{ {case.op_text(names)} return }}")
    command = [located(tool), "--split-input-file", "--mlir-print-op-generic"]
    done = subprocess.run(
        [*command, "--mlir-disable-threading"],
        input="\n// -----\n".join(lines),
        capture_output=True,
        text=True,
        timeout=TIME_LIMIT,
    )
    # An attribute that the tool does not know is dropped without a word.
    printed = dict(re.findall(r'sym_name = "f(\d+)"(.*?)"func.return"', done.stdout, re.DOTALL))
    return [
        case
        for number, case in enumerate(cases)
        if str(number) in printed
        and all(one is None or key in printed[str(number)] for key, one in case.attributes)
    ]
