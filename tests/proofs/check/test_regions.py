"""`check` sees into regions, and MLIR verifies the witnesses that it builds."""

import pytest

import pdlpy
from tests.rewrite.judged import verified
from tests.support import rewrite

pytestmark = pytest.mark.llvm


def rules(first, second, priority):
    return "".join(
        f"pattern {name} priority {own} {{ g = {match}  annotate g {{my.{name}}} }}\n"
        for name, match, own in (("a", first, priority), ("b", second, 1))
    )


def findings(first, second, priority):
    return pdlpy.check(pdlpy.parse_patterns(rules(first, second, priority))).findings


def elementwise(body):
    return f"linalg.generic(x, _) ^(v, o) {{ {body} }}"


def reduction(op):
    return f"stablehlo.reduce(_, _) ^(p, q) {{ stablehlo.return(stablehlo.{op}(p, q)) }}"


def arg(op, predicate):
    return f"""linalg.generic(_, _, _) ^(v, best, at) {{
        i = arith.index_cast(linalg.index())
        better = arith.cmpf(v, best) {{predicate = "{predicate}"}}
        linalg.yield(arith.{op}(v, best), arith.select(better, i, at))
    }}"""


def loop(body):
    return f"scf.for(_, _, _) ^(k) {{ {body}  scf.yield() }}"


EXP, LOG = (elementwise(f"linalg.yield(math.{op}(v))") for op in ("exp", "log"))
ANY = elementwise("linalg.yield(_)")
STORE = "memref.store(_, _, k)"
GUARDED = loop(f"scf.if(_) ^() {{ {STORE}  scf.yield() }}")
BODIES = [
    EXP,
    ANY,
    elementwise("linalg.yield(arith.mulf(v, arith.constant() {value = 2.0}))"),
    elementwise("e = arith.addf(v, o)  linalg.yield(arith.mulf(e, e))"),
    "linalg.generic(...) ^(...) { linalg.yield(...) }",
    "linalg.generic(_: f16[8, 4], _) ^(v, _) { linalg.yield(arith.extf(v)) }",
    'linalg.generic(_, _) {iterator_types = ["parallel", "reduction"]} ^(v, o) '
    "{ linalg.yield(arith.addf(v, o)) }",
    "linalg.generic(_, _) {indexing_maps = `[affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i)>]`}"
    " ^(v, o) { linalg.yield(arith.addf(v, o)) }",
    arg("maximumf", "ogt"),
    reduction("add"),
    reduction("maximum").replace(" ^", " {dimensions = [1]} ^"),
    loop(STORE),
    loop("v = memref.load(m, k)  memref.store(_, m, k)  memref.store(v, _, k)"),
    GUARDED,
    "scf.for(_, _, _, x) ^(k, sum) { scf.yield(arith.addf(sum, x)) }",
    "scf.if(_) ^() { scf.yield(math.exp(x)) } ^() { scf.yield(x) }",
    "scf.if(_) ^() { scf.yield(c) } ^() { scf.yield(c) }  c = arith.constant()",
    "my.loop(x) ^(p, q) { my.note(q)  my.end(my.step(p, x)) }",
    "my.loop() ^(p) { my.inner() ^(q) { my.end(p, q) }  my.end() }",
]


def judged(witness):
    verified(witness, tool="iree-opt" if "stablehlo" in witness else "mlir-opt-22")
    return witness


@pytest.mark.slow
@pytest.mark.parametrize("match", BODIES)
def test_a_body_is_dead_behind_the_same_one(match):
    (found,) = findings(match, match, 2)
    assert (found.kind, found.pattern) == ("shadowed", "b"), found
    assert rewrite(rules(match, match, 2), judged(found.witness))[1].counts == {"a": 1}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("general", "special"),
    [
        ("linalg.generic(...)", EXP),
        (ANY, EXP),
        ("linalg.generic(...) ^(...) { linalg.yield(...) }", arg("maximumf", "ogt")),
        ("linalg.generic(...) ^(vs...) { linalg.yield(math.exp(w)) } where w == vs[0]", EXP),
        ("stablehlo.reduce(...)", reduction("add")),
        (loop("memref.store(...)"), loop(STORE)),
        ("scf.for(...)", GUARDED),
    ],
)
def test_a_body_is_dead_behind_a_more_general_one_and_not_the_other_way(general, special):
    (found,) = findings(general, special, 2)
    assert found.kind == "shadowed", found
    judged(found.witness)
    assert findings(special, general, 2) == ()
    declared = rules(special, general, 2).replace("priority 1", "priority 1 shadowed_by a")
    (found,) = pdlpy.check(pdlpy.parse_patterns(declared)).findings
    assert found.kind == "not_shadowed"
    assert "b" in rewrite(declared, judged(found.witness))[1].counts


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (EXP, LOG),
        (EXP, elementwise("linalg.yield(math.exp(o))")),
        (EXP, elementwise("linalg.yield(v)")),
        (arg("maximumf", "ogt"), arg("minimumf", "olt")),
        (arg("maximumf", "ogt"), arg("maximumf", "oge")),
        (reduction("add"), reduction("maximum")),
        (loop(STORE), loop("")),
        (loop(STORE), GUARDED),
        (ANY, elementwise("linalg.yield(my.random())")),
    ],
)
@pytest.mark.parametrize("priority", [1, 2])
def test_bodies_that_differ_neither_tie_nor_shadow(first, second, priority):
    assert findings(first, second, priority) == ()


def test_a_witness_has_one_of_the_bodies_that_would_do():
    either = "linalg.generic(...) where is_exp(g) or is_log(g)"
    text = f"constraint is_exp(g) {{ g = {EXP} }} constraint is_log(g) {{ g = {LOG} }}"
    for lower in either, LOG:
        (found,) = pdlpy.check(pdlpy.parse_patterns(text + rules(either, lower, 2))).findings
        assert found.kind == "shadowed" and "math." in judged(found.witness)


def test_a_body_that_may_read_memory_is_not_dead_behind_one_with_no_effect():
    reading = elementwise("linalg.yield(memref.load(_, _))")
    assert findings(ANY, reading, 2) == ()


def test_bodies_that_overlap_tie():
    left, right = (elementwise(f"linalg.yield(arith.addf({pair}))") for pair in ("v, _", "_, o"))
    (found,) = findings(left, right, 1)
    assert found.kind == "tie"
    judged(found.witness)


@pytest.mark.parametrize(
    ("match", "words"),
    [
        ("my.op() ^(v, v) { my.end() }", "argument 1 of the body of g == v"),
        (elementwise("e = math.exp(v)  where e.0 == o  linalg.yield(e)"), "e.0 == o"),
        (elementwise("linalg.yield(math.exp(v))") + " where uses(v) == 0", "the last op of"),
    ],
)
def test_a_contradiction_in_a_body_is_found(match, words):
    (found,) = findings(match, "my.other()", 1)
    assert found.kind == "never_matches" and words in found.message
    assert "terminator(" not in found.message


def test_a_rule_that_outlines_is_not_said_to_call_python():
    rule = (
        'pattern {} priority {} {{ e = math.exp(x)  replace e with call(outline("k", e, x), x) }}'
    )
    (found,) = pdlpy.check(pdlpy.parse_patterns(rule.format("a", 2) + rule.format("b", 1))).findings
    assert found.kind == "shadowed" and "Python" not in found.message
