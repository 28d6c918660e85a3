"""Each shortcut that a run takes gives what the long way gives."""

from random import Random

import pytest

import pdlpy
from pdlpy.matcher import environment
from pdlpy.rewrite import dependencies, driver, naive, worklist
from tests.rewrite.test_properties import GROWING, SHRINKING

RULES = [
    *SHRINKING[:6],
    *SHRINKING[9:14],
    *GROWING,
    "o = t.two(x, y) -> T replace o with t.owt(y, x) {k = 1} -> T",
    "o = t.two(x, y) replace o with arith.addi(y, x)",
    "o = t.one(x) replace o with arith.negf(x)",
    "o = t.one(x) {k = 1} replace o with x",
    "o = t.two(x, t.one(_) {k = 0}) replace o with x",
    "o = t.two(x, x) replace o with x",
    "o = t.two(_, y) replace o with y",
    "o = t.one(t.two(x, y)) where x == y replace o with x",
    'o = _(...) where uses(o) == 0, has(o, "k") erase o',
    "o = t.two(x, y) p = t.pair(x, y) replace o with t.found(p.0)",
    "o = t.one(x) {k = n} p = t.two(x, y) {k = n} replace o with t.found(y)",
    "o = t.one(x) p = t.two(x, t.one(y) {k = 1}) replace o with t.found(y)",
    "o = t.one(x) p = t.two(x, y) replace o with t.found(y) replace p with x",
    "o = t.two(i, _) i = t.one(x) where uses(i) == 1 replace o with x",
    "o = t.two(i, _) i = t.one(_) annotate i { k = 1 }",
]


def random_module(random):
    builder = pdlpy.FunctionBuilder()
    types = random.choice([["i32"], ["i32"], ["i32", "i32", "f32"]])
    values = [builder.argument(type_) for type_ in ["i32", *types]]
    for _ in range(random.choice([8, 20, 40])):
        name = random.choice(["t.one", "t.one", "t.two", "t.two", "t.pair", "t.other"])
        pool = random.choice([values[:2], values[-1:], values[-4:]])
        operands = random.choices(pool, k=1 if name == "t.one" else 2)
        results = [random.choice(types)] * (1 + (name == "t.pair"))
        values += builder.op(name, operands, results, random.choice([{}, {"k": 0}, {"k": 1}]))
    return builder.build(values[-2:])


def random_rules(random, bodies):
    return pdlpy.parse_patterns(
        "".join(
            f"pattern p{number} priority {random.randrange(3)} {{ root o {body} }}"
            for number, body in enumerate(random.sample(bodies, random.choice([1, 2, 3, 6])))
        )
    )


def outcome(seed, run_phase, bodies=RULES):
    random = Random(seed)
    patterns, module = random_rules(random, bodies), random_module(random)
    result = driver.run(patterns, module, 80, run_phase=run_phase)
    # A run that is cut short has not tried its refused rewrites again.
    refused = result.refused if result.settled else ()
    return (
        [(application.pattern, application.op.offset) for application in result.applied],
        sorted((refusal.pattern, refusal.reason) for refusal in refused),
        [(tie.patterns, tie.op.offset) for tie in result.ties],
        (result.stop_reason, result.cycle),
        [[(user.offset, at) for user, at in v.uses] for op in module.walk() for v in op.results],
        str(module),
    )


@pytest.fixture
def eager_shortcuts(monkeypatch):
    """The modules are small, so the shortcuts are made to start at once."""
    monkeypatch.setattr(environment, "_MANY_USES", 0)
    monkeypatch.setattr(worklist, "_QUICK_TO_MOVE", 0)


@pytest.mark.slow
@pytest.mark.parametrize("first", range(0, 600, 200))
def test_the_driver_does_what_the_naive_one_does(first, eager_shortcuts, monkeypatch):
    monkeypatch.setattr(dependencies, "_FEW_USES", 10**9)  # no match waits for a sweep
    for seed in range(first, first + 200):
        assert outcome(seed, driver.run_phase) == outcome(seed, naive.run_phase), seed


@pytest.mark.slow
def test_only_a_search_among_many_users_can_wait_for_a_sweep(eager_shortcuts):
    bodies = [body for body in RULES if " p = " not in body]
    for seed in range(200):
        expected = outcome(seed, naive.run_phase, bodies)
        assert outcome(seed, driver.run_phase, bodies) == expected, seed


def test_a_match_that_a_rewrite_brings_about_among_many_users_is_found():
    patterns = pdlpy.parse_patterns("""
      pattern pair priority 2 { root o o = t.sin(x) c = t.cos(x) replace o with t.found(c) }
      pattern make priority 1 { o = t.tan(x) replace o with t.cos(x) }""")
    builder = pdlpy.FunctionBuilder()
    x = builder.argument("i32")
    names = ["t.tan", "t.sin", *["t.other"] * 20]
    module = builder.build([builder.op(name, [x], ["i32"])[0] for name in names])
    assert pdlpy.apply(patterns, module).counts == {"make": 1, "pair": 1}


PAIRS = """pattern pair priority 1 { o = t.b(i) i = t.a(x) where uses(i) == 1 replace o with x erase i }
pattern lone priority 1 { o = t.a(x) replace o with t.c(x) }"""
CHAIN = """%0 = "t.x"() : () -> i32
%1 = "t.a"(%0) : (i32) -> i32
%2 = "t.b"(%1) : (i32) -> i32
"""


def test_an_op_that_is_gone_before_its_turn_is_still_explained():
    told = str(pdlpy.explain(pdlpy.parse_patterns(PAIRS), pdlpy.parse_ir(CHAIN), line=2))
    assert "lone" in told
    assert "erased" in told


def test_an_op_that_waits_for_its_turn_is_read_before_anything_changes():
    text = CHAIN.replace("%1 =", '%bad = "t.a"(%0) : () -> i32\n%1 =')
    module = pdlpy.parse_ir(text)
    with pytest.raises(pdlpy.PdlError, match="cannot read this"):
        pdlpy.apply(pdlpy.parse_patterns(PAIRS), module)
    assert str(module) == text


def test_a_new_operand_of_an_inner_op_lets_the_outer_one_match():
    patterns = pdlpy.parse_patterns("""
      pattern skip priority 1 { o = t.a(x) replace o with x }
      pattern same priority 2 { o = t.outer(t.inner(x, x)) replace o with x }""")
    module = pdlpy.parse_ir("""
      %0 = "t.x"() : () -> i32
      %1 = "t.a"(%0) : (i32) -> i32
      %2 = "t.inner"(%0, %1) : (i32, i32) -> i32
      %3 = "t.outer"(%2) : (i32) -> i32""")
    assert [one.pattern for one in pdlpy.apply(patterns, module).applied] == ["skip", "same"]


def test_a_constant_that_gets_another_value_is_a_copy_of_others():
    patterns = pdlpy.parse_patterns("""
      pattern copy priority 2 {
        o = arith.constant() where present(earlier_copy(o)) replace o with earlier_copy(o)
      }
      pattern change priority 1 { o = arith.constant() {value = 1} annotate o { value = `2 : i32` } }""")
    module = pdlpy.parse_ir("""
      %0 = "arith.constant"() <{value = 1 : i32}> : () -> i32
      %1 = "arith.constant"() <{value = 2 : i32}> : () -> i32""")
    assert [one.pattern for one in pdlpy.apply(patterns, module).applied] == ["change", "copy"]


def test_a_call_that_gets_another_callee_is_looked_through_again():
    patterns = pdlpy.parse_patterns("""
      pattern use priority 2 {
        o = t.a(c) c = func.call() where has(callee(c), "fast") annotate o { seen = 1 }
      }
      pattern redirect priority 1 { o = func.call() annotate o { callee = `@new` } }""")
    module = pdlpy.parse_ir("""
      func.func private @old() -> i32
      func.func private @new() -> i32 attributes {fast}
      func.func @f() {
        %0 = "func.call"() <{callee = @old}> : () -> i32
        "t.a"(%0) : (i32) -> ()
        return
      }""")
    assert [one.pattern for one in pdlpy.apply(patterns, module).applied] == ["redirect", "use"]


def test_no_text_of_a_rule_becomes_code():
    text = "') or 1 / 0 #"
    patterns = pdlpy.parse_patterns(
        f'pattern p priority 1 {{ o = t.a() {{k = "{text}"}} erase o }}'
    )
    module = pdlpy.parse_ir(f'"t.a"() {{k = "{text}"}} : () -> ()\n' * 3 + '"t.a"() : () -> ()\n')
    assert len(pdlpy.find_matches(patterns, module)) == 3
