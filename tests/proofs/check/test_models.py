"""Holds each built-in's model, and the axioms around it, to what the matcher really evaluates.

Every term of a query is pinned to its value on a real op. If z3 then finds a contradiction, the
prover believes that this op cannot exist, and could prove a live rule dead.
"""

import random
from itertools import permutations, product

import pytest

import pdlpy
from pdlpy.analysis.sizes.intervals import Size, parts
from pdlpy.matcher.compiler import evaluate
from pdlpy.matcher.environment import environment
from pdlpy.proofs.smt.query import Prover, Query
from pdlpy.proofs.smt.valid_ir import assume_valid_ir
from pdlpy.rules import builtins as fn
from pdlpy.rules.meanings import size_facts
from pdlpy.rules.meanings.table import MEANINGS
from pdlpy.rules.model import Unproved
from pdlpy.rules.solver.formulas import both, eq, neg, number, real
from pdlpy.rules.sorts import BOOL, FLOAT, INT, OPS
from pdlpy.rules.terms import ROOT, listed, literal, make_term
from tests.against_iree.iree_tools import parse
from tests.against_iree.matmuls import TILED
from tests.proofs.check.random_terms import MODELLED, RandomTerms, is_known, zoo_ops

CALLS, OPS_FOR_EACH_CALL = 12, 5
DIVISORS = 2, 3, 4, 8


def is_really(query, one, value, root):
    """The formula that says that a term evaluates to this value."""
    symbol = query.use(one)
    if type(value) is Unproved:
        return both(symbol.unproved, neg(symbol.absent))
    if value is None:
        return both(symbol.absent, neg(symbol.unproved))
    if one.sort is BOOL:
        return symbol.true if value else symbol.false
    if one.sort is INT:
        low, high, step = parts(value)
        facts = [eq(symbol.number.low, number(low)), eq(symbol.number.high, number(high))]
        for divisor in DIVISORS:
            is_multiple = symbol.number.multiple_of(divisor)
            facts.append(neg(is_multiple) if step % divisor else is_multiple)
        return both(symbol.known, *facts)
    if one.sort is FLOAT:
        return both(symbol.known, *[eq(symbol.real, real(value))] if symbol.real else ())
    return both(symbol.known, eq(symbol.value, "0" if value is root else query.identity(value)))


def disagreements(call, ops):
    """For each op that the prover takes to be impossible, the values that it cannot believe."""
    query = Query(Prover(timeout=60))
    query.use(call)
    assume_valid_ir(query)
    query.complete()
    pinned = []
    for op, env in ops:
        values = {one: evaluate(one, env) for one in query.terms}
        pins = {
            query.switch(is_really(query, *pair, op)): f"{pair[0]} = {pair[1]!r}"
            for pair in values.items()
        }
        pinned.append((op, pins))
        for one, value in values.items():
            if is_known(value) and one.sort.name in ("type", "attr", "str"):
                query.add_constant(value, one.sort)
    return [
        (str(op), [pins[name] for name in query.smallest_core(list(pins))])
        for op, pins in pinned
        if not query.solve(pins)
    ]


def state(value):
    return type(value).__name__ if type(value) is not bool else value


def varied_ops(call, chooser):
    """One op for each way in which the call and its arguments turn out, and a few more."""
    ops = chooser.sample(zoo_ops(), len(zoo_ops()))
    kinds = {tuple(state(evaluate(one, op[1])) for one in (call, *call.args)): op for op in ops}
    lively = [op for op in ops if is_known(evaluate(call, op[1]))]
    return [*kinds.values(), *lively[:OPS_FOR_EACH_CALL]]


@pytest.mark.slow
@pytest.mark.parametrize("builtin", MODELLED, ids=str)
def test_the_model_agrees_with_the_evaluator(builtin):
    chooser = random.Random(builtin.name)
    calls = [RandomTerms(chooser).call_of(builtin, depth=n % 3) for n in range(CALLS)]
    calls = list(dict.fromkeys(filter(None, calls)))
    assert calls, "no op of zoo.mlir gives this built-in a value: add one that does"
    for call in calls:
        assert disagreements(call, varied_ops(call, chooser)) == [], call


ARITHMETIC = [one for one in MODELLED if list(one.parameters) == [INT, INT]]


@pytest.mark.slow
@pytest.mark.parametrize("builtin", ARITHMETIC, ids=str)
def test_arithmetic_agrees_on_each_pair_of_sizes_and_numbers(builtin):
    rows, columns = (make_term(fn.OPERAND_SIZE, ROOT, 0, dim) for dim in (0, 1))
    negative = make_term(fn.SUB, columns, 5)
    arguments = [rows, columns, negative, *map(literal, (-2, 0, 3, 4))]
    ops = [op for op in zoo_ops() if is_known(evaluate(columns, op[1]))]
    assert {type(evaluate(rows, env)) for _, env in ops} == {int, Size}
    for pair in product(arguments, repeat=2):
        if not (call := make_term(builtin, *pair)).constant:
            assert disagreements(call, ops) == [], call


VALID = """func.func @f(%t: tensor<4x4xf32>, %m: memref<4x4xf32>, %i: i8) {
  %zero = arith.constant 0.0 : f32
  %minus = arith.constant -0.0 : f32
  %half = arith.constant 0.0 : f16
  %splat = arith.constant dense<0.0> : vector<4xf32>
  %all = arith.constant 255 : i8
  %sum = arith.addi %i, %all : i8
  %less = arith.cmpi slt, %i, %sum : i8
  %index = arith.constant 0 : index
  %size = tensor.dim %t, %index : tensor<4x4xf32>
  %filled = linalg.fill ins(%zero : f32) outs(%t : tensor<4x4xf32>) -> tensor<4x4xf32>
  linalg.fill ins(%zero : f32) outs(%m : memref<4x4xf32>)
  %mm = linalg.matmul ins(%t, %t : tensor<4x4xf32>, tensor<4x4xf32>) outs(%filled : tensor<4x4xf32>) -> tensor<4x4xf32>
  linalg.matmul ins(%m, %m : memref<4x4xf32>, memref<4x4xf32>) outs(%m : memref<4x4xf32>)
  return
}
""" + TILED["large_f16"].function("tiled")


@pytest.mark.slow
def test_what_is_assumed_of_valid_ir_holds_on_ops_that_iree_verifies():
    parse(VALID)
    facts = size_facts()
    ops = [(op, environment(op, facts)) for op in pdlpy.parse_ir(VALID).walk()] + zoo_ops()
    value, last = make_term(fn.ATTR_OF, ROOT, "value"), make_term(fn.OPERAND, ROOT, 2)
    numbers = map(pdlpy.parse_attribute, ("0.0 : f32", "-0.0 : f32", "-1 : i8", "0 : index"))
    calls = [make_term(fn.SAME, value, number) for number in numbers]
    calls += [
        make_term(meaning.form, ROOT) for meaning in MEANINGS if meaning.functions.has_results
    ]
    for call in calls:
        assert disagreements(call, ops) == [], call
    for name in dict.fromkeys(op.name for op, _ in ops):
        call = make_term(
            fn.AND, make_term(fn.SAME, make_term(fn.NAME, ROOT), name), make_term(fn.PRESENT, last)
        )
        assert disagreements(call, [one for one in ops if one[0].name == name]) == [], call


def test_what_is_assumed_of_a_block_holds_for_each_way_to_list_its_ops():
    yielded = make_term(fn.DEFINER, make_term(fn.OPERAND, make_term(fn.TERMINATOR, ROOT, 0), 0))
    names = {
        make_term(fn.DEFINER, make_term(fn.OPERAND, yielded, 1)): "memref.load",
        make_term(fn.STATEMENT, ROOT, 0, 0): "memref.store",
        make_term(fn.STATEMENT, ROOT, 0, 1): "scf.if",
        yielded: "arith.addf",
    }
    lists = [ops for count in (0, 1, 3, 4) for ops in permutations(names, count)]
    tests = [make_term(fn.ONLY_EFFECTS_OF, ROOT, 0, listed(ops, OPS)) for ops in lists]
    named = [make_term(fn.SAME, make_term(fn.NAME, op), name) for op, name in names.items()]
    owners = [(op, env) for op, env in zoo_ops() if op.regions or op.name.startswith("linalg")]
    (loop,) = (env for op, env in owners if op.name == "scf.for")
    assert sum(evaluate(test, loop) is True for test in tests) == 5
    assert disagreements(make_term(fn.AND, *tests, *named), owners) == []


def test_the_arguments_are_at_times_absent_unproved_and_dynamic():
    terms = RandomTerms(random.Random(0))
    arguments = [argument for _ in range(CALLS) for argument in terms.call_of(fn.ADD).args]
    states = {state(evaluate(one, env)) for one in arguments for _, env in zoo_ops()}
    assert states == {"int", "Size", "NoneType", "Unproved"}
