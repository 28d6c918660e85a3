"""The witness builder writes a query's solution, and varies it without touching its text."""

import pytest

import pdlpy
from pdlpy.dialects.registry import SHIPPED
from pdlpy.proofs.smt.prover import Pattern, Proofs
from pdlpy.proofs.witness import builder
from pdlpy.proofs.witness.builder import first_confirmed, witnesses
from pdlpy.proofs.witness.facts import Unnamed
from pdlpy.proofs.witness.module import Witness, write
from pdlpy.proofs.witness.variants import as_solved, is_valid, variants, with_real_types
from pdlpy.rules import builtins as fn
from pdlpy.rules.sorts import OP, TYPE, VALUE


def written(match, blueprints=as_solved):
    text = f"pattern a priority 1 {{ o = {match}\n annotate o {{ my.a }} }}"
    (rule,) = pdlpy.parse_patterns(text).rules
    query = Proofs(60).query([Pattern.of_one(rule)])
    return list(witnesses(query, [test.term for test in rule.tests], blueprints))


def varied(match, numbers=()):
    (witness,) = written(match, with_real_types)
    return [variant.text for variant in variants(witness, numbers) if is_valid(variant)]


def test_the_example_in_the_builders_docstring():
    lines = written("arith.addi(x: i32, x)")[0].text.splitlines()
    assert "".join(f"    {line}\n" for line in lines) in builder.__doc__


def test_a_query_with_no_solution_has_no_witness():
    assert written("toy.f() {n = n}\n where n > 1, n < 1") == []


def test_real_types_stand_where_any_would_do():
    op, value, type_ = Unnamed(OP, 0), Unnamed(VALUE, 1), Unnamed(TYPE, 2)
    facts = {(fn.RESULT, op, 0): value, (fn.TYPE_OF, value): type_}
    assert "() -> !test.t" in write(next(as_solved(facts)), SHIPPED.find).text
    assert "() -> i32" in write(next(with_real_types(facts)), SHIPPED.find).text


def test_a_constant_follows_its_type():
    texts = varied("toy.f(arith.constant() {value = 2} -> i32)")
    for constant in "2.0 : f32", "2 : i8", "2 : index":
        assert any(f"value = {constant}" in text for text in texts)


def test_a_shaped_type_keeps_its_shape_and_its_splat():
    texts = varied("arith.constant() {value = `dense<3> : vector<4xi32>`} -> `vector<4xi32>`")
    assert any("dense<3> : vector<4xi8>" in text for text in texts)


def test_a_constant_takes_the_given_numbers_and_the_lowest_of_its_type():
    texts = varied("arith.constant() {value = c} -> i8", [77, 1000])
    values = {text.split("value = ")[1].split(" : i8")[0] for text in texts if ": i8}" in text}
    assert {"77", "-128"} <= values
    assert "1000" not in values


def test_a_name_that_looks_like_a_type_stays():
    texts = varied('toy.f(x: i32) {mode = "i32"}')
    assert texts
    assert all('mode = "i32"' in text for text in texts)


@pytest.mark.parametrize(
    ("number", "type_", "fits"),
    [(255, "i8", True), (256, "i8", False), (-(2**63), "index", True), (2**63, "index", False)],
)
def test_a_constant_must_fit_its_type(number, type_, fits):
    text = f'%0 = "arith.constant"() {{value = {number} : {type_}}} : () -> {type_}'
    assert is_valid(Witness(text, SHIPPED.find)) is fits


def test_a_candidate_that_cannot_be_read_is_passed_over():
    broken, whole = (Witness(text, SHIPPED.find) for text in ("(", '"toy.f"() : () -> ()'))
    assert first_confirmed([broken, whole], lambda witness: witness.read() and witness) is whole
