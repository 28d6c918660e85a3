"""What must hold of every entry of the table, for the prover to rely on it."""

import pytest
import z3

from pdlpy import parse_ir
from pdlpy.dialects.registry import all_shipped, shipped
from pdlpy.proofs.verify.semantics import libm
from pdlpy.proofs.verify.semantics.functions import applied
from pdlpy.proofs.verify.semantics.records import Alternative, Instance, Trace
from pdlpy.proofs.verify.semantics.scalars import TRUE, unknown
from pdlpy.proofs.verify.semantics.table import semantics_of
from tests.proofs.verify.semantics.cases import Case, dtype, rows


def test_every_op_of_arith_index_and_math_has_semantics_but_for_those_with_a_scale():
    lacking = {
        name
        for name, definition in all_shipped()
        if not semantics_of(definition) and name.startswith(("arith.", "index.", "math."))
    }
    assert lacking == {"arith.scaling_extf", "arith.scaling_truncf"}


@pytest.mark.parametrize(
    "text",
    [
        "arith.addi %i, %i : i8",
        "arith.addi %i, %i overflow<nuw, nsw> : i8",
        "arith.divsi %i, %i : i8",
        "arith.divsi %i, %i exact : i8",
        "arith.extui %i nneg : i8 to i16",
        "arith.cmpi uge, %i, %i : i8",
        "arith.cmpf true, %f, %f fastmath<fast> : f32",
        "arith.addf %f, %f upward fastmath<nsz,nnan> : f32",
        "arith.extf %f : f32 to f64",
        "arith.truncf %f toward_zero fastmath<none> : f32 to f16",
        "math.isnan %f : f32",
        "math.clampf %f to [%f, %f] fastmath<afn> : f32",
        "index.cmp sge(%n, %n)",
        "stablehlo.compare LT, %t, %t : (!t, !t) -> tensor<i1>",
        "stablehlo.compare NE, %t, %t, TOTALORDER : (!t, !t) -> tensor<i1>",
        "tosa.maximum %t, %t : (!t, !t) -> !t",
        "tosa.maximum %t, %t {nan_mode = IGNORE} : (!t, !t) -> !t",
        "tosa.arithmetic_right_shift %t, %t {round = true} : (!t, !t) -> !t",
        "tosa.cast %t : (!t) -> !t",
    ],
)
def test_the_options_have_what_the_reader_gives(text):
    arguments = "%i: i8, %f: f32, %n: index, %t: !t"
    module = parse_ir(f"!t = tensor<f32>\nfunc.func @f({arguments}) {{\n%0 = {text}\nreturn }}")
    (op,) = (op for op in module.walk() if op.results)
    options = semantics_of(shipped(op.name)).options
    assert options.keys() == shipped(op.name).attributes.keys()
    assert all(op.attribute(key) in values for key, values in options.items())


@pytest.mark.parametrize(
    ("name", "key", "taken", "given"),
    [
        ("arith.shli", "overflowFlags", "i8", "i8"),
        ("arith.cmpi", "predicate", "i8", "i1"),
        ("arith.cmpf", "predicate", "f16", "i1"),
        ("arith.mulf", "roundingmode", "f16", "f16"),
        ("tosa.arithmetic_right_shift", "round", "i8", "i8"),
    ],
)
def test_an_unknown_attribute_gives_what_each_of_its_values_does(name, key, taken, given):
    semantics, which = semantics_of(shipped(name)), z3.BitVec("which", 8)
    operands = [unknown(one, dtype(taken)) for one in "ab"]
    attributes = {key: [Alternative(TRUE, one[0])] for key, one in semantics.options.items()}
    attributes[key] = [
        Alternative(which == at, one) for at, one in enumerate(semantics.options[key])
    ]
    types = [dtype(taken)] * 2, [dtype(given)]
    (result,) = semantics.compute(
        Instance(name, shipped(name), operands, *types, attributes), Trace()
    )
    for at, one in enumerate(semantics.options[key]):
        expected, _ = Case(name, (taken, taken), (given,), ((key, one),)).computed(operands)
        differs = z3.Or(result.value != expected.value, result.poison != expected.poison)
        assert z3.Solver().check(z3.substitute(differs, (which, z3.BitVecVal(at, 8)))) == z3.unsat


@pytest.mark.parametrize("name", ["addf", "mulf", "maximumf", "muli", "maxsi", "mulsi_extended"])
def test_the_simplifier_sees_that_an_op_commutes(name):
    type_ = "f64" if name.endswith("f") else "i64"
    a, b = (unknown(one, dtype(type_)) for one in "ab")
    case = Case(f"arith.{name}", (type_, type_), (type_, type_), place=-1)
    assert z3.is_true(z3.simplify(case.computed([a, b])[0].value == case.computed([b, a])[0].value))


@pytest.mark.parametrize("name", libm.FUNCTIONS)
def test_what_is_stated_of_a_function_is_true_of_its_evaluation(name):
    seconds = {"fpowi": ("i8",), "powf": ("f64",), "atan2": ("f64",), "remf": ("f64",)}
    types = ("f64", *seconds.get(name, ()))
    for row in rows(types):
        arguments = [z3.BitVecVal(bits, dtype(one).bits) for bits, one in zip(row, types)]
        arguments = [
            z3.simplify(z3.fpBVToFP(one, z3.Float64())) if one.size() == 64 else one
            for one in arguments
        ]
        trace = Trace()
        stated = applied(name, dtype("f64"), arguments, trace)
        (application,) = trace.applications
        true = application.evaluate(arguments)
        assert z3.is_true(z3.simplify(z3.substitute(stated, (application.result, true)) == true)), (
            row
        )


def test_dialects_share_a_function():
    x = unknown("x", dtype("f32"))
    names = "math.exp", "stablehlo.exponential", "math.exp2"
    first, same, other = (Case(one, ("f32",), ("f32",)).computed([x])[0].value for one in names)
    assert first.eq(same)
    assert not first.eq(other)
