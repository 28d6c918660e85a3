"""A peephole gets the same verdict from the checks that are left open as from all of them."""

import pytest

import pdlpy
from pdlpy.dialects.registry import all_shipped
from pdlpy.rewrite import driver, naive
from pdlpy.rewrite.legality import peepholes
from pdlpy.rewrite.legality.checker import Checker
from pdlpy.rewrite.refusal import RefusedError
from tests.dialects.uses import DIALECTS, Setup, uses_of
from tests.rewrite import test_surroundings
from tests.rewrite.judged import function

AROUND = [
    function('%r = arith.negf %x : f32\n"t.use"(%r) : (f32) -> ()'),
    function("%l = memref.load %m[%i] : memref<4xf32>\nmemref.store %x, %m[%i] : memref<4xf32>\n%r = arith.negf %l : f32"),
    function('%l = "t.read"(%m) : (memref<4xf32>) -> f32\n"t.write"(%m) : (memref<4xf32>) -> ()\n%r = arith.negf %l : f32'),
    function('%s = "arith.addf"(%x, %x) <{roundingmode = 1 : i32}> : (f32, f32) -> f32\n%r = arith.negf %s : f32'),
    function('"t.region"() ({\n%r = arith.negf %x : f32\n}) : () -> ()'),
    function("%r = arith.negf %x : f32\n%later = math.exp %x : f32\n%u = math.sin %r : f32"),
    "%r = arith.negf %x : f32\n%x = arith.negf %r : f32\n%y = arith.constant 1.0 : f32\n",
    test_surroundings.ATOMIC,
    test_surroundings.MASKED,
    test_surroundings.FORALL,
    test_surroundings.LOOPS,
]  # fmt: skip
RULES = [
    "o = _(x, ...) replace o with x",
    "o = _(x, ...) -> T replace o with t.new(x) -> T",
    "o = _(_(x, ...), ...) -> T replace o with t.new(x) -> T",
    "o = _(x) -> T replace o with math.sin(x) -> T",
    'o = _(x) -> T replace o with t.new(x) {sym_name = "f"} -> T',
    'o = _(x) -> T replace o with t.new(x) {sym_visibility = "odd"} -> T',
    'o = _(x) -> T replace o with call("g", x) -> T',
    "o = arith.negf(x) p = math.exp(x) root o replace o with math.cos(p)",
    "o = arith.negf(x) p = math.exp(x) root o replace o with p",
    "o = _(...) where uses(o) == 0 erase o",
]


def outcome(patterns, text, run_phase):
    module = pdlpy.parse_ir(text)
    result = driver.run(patterns, module, 6, run_phase=run_phase)
    refused = result.refused if result.settled else ()
    return str(module), sorted(refusal.reason for refusal in refused)


def agree(rule, texts):
    patterns = pdlpy.parse_patterns(f"pattern p priority 1 {{ {rule} }}")
    for text in texts:
        expected = outcome(patterns, text, naive.run_phase)
        assert outcome(patterns, text, driver.run_phase) == expected, (rule, text)


@pytest.mark.parametrize("rule", RULES)
def test_in_any_surroundings(rule):
    agree(rule, AROUND)


@pytest.mark.parametrize("dialect", [*DIALECTS, "others"])
def test_each_op_is_made_anew_or_dropped(dialect, monkeypatch):
    """Each verdict is compared as it is given, and no rewrite is made."""
    check, verdicts = Checker.check, []

    def verdict(checker, match, plan):
        try:
            check(checker, match, plan)
        except RefusedError as refusal:
            return type(refusal), str(refusal)
        return plan.place

    def compare(checker, match, plan):
        if not any(op.kind.body for op in plan.made):  # the first check would give it its body
            verdicts.append(verdict(checker, match, plan))
            assert verdicts[-1] == verdict(Checker(settles=False), match, plan), match.op
        raise RefusedError("it is only compared")

    monkeypatch.setattr(Checker, "check", compare)
    patterns = pdlpy.parse_patterns("""
      pattern anew priority 3 {
        o = _(xs...) -> (Ts...)  replace o with "${name(o)}"(xs...) {attrs(o)...} -> (Ts...) }
      pattern other priority 2 { o = _(xs...) -> (Ts...)  replace o with t.new() -> (Ts...) }
      pattern drop priority 1 { o = _(x, ...)  replace o with x }""")
    for use in uses_of(dialect):
        pdlpy.apply(patterns, pdlpy.parse_ir(Setup(use).unchecked()))
    assert verdicts


def test_most_ops_are_ordinary():
    ordinary = {
        name for name, definition in all_shipped() if peepholes.is_ordinary(name, definition)
    }
    assert {"arith.addi", "stablehlo.add", "tensor.extract"} <= ordinary
    assert ordinary.isdisjoint({"func.call", "func.return", "linalg.index", "memref.alloca"})


def test_a_peephole_of_integers_is_checked_only_for_its_values(monkeypatch):
    monkeypatch.setattr(Checker, "_all_checks", None)
    monkeypatch.setattr(Checker, "check_oversight", None)
    module = pdlpy.parse_ir(
        function("%r = arith.subi %i, %i : index\n%u = arith.muli %r, %i : index")
    )
    rule = "pattern p priority 1 { o = arith.subi(x, x) replace o with arith.xori(x, x) }"
    assert pdlpy.apply(pdlpy.parse_patterns(rule), module).counts == {"p": 1}
