"""`explain` says which op of which region is not as the pattern writes it."""

import pytest

import pdlpy
from tests.rewrite.judged import function
from tests.rewrite.test_matched_regions import EXP, LOAD, PUT, STORE, TAP, T, generic, loop


def misses(rules, body):
    story = pdlpy.explain(pdlpy.parse_patterns(rules), pdlpy.parse_ir(function(body))).ops[0]
    return {miss.pattern: [one.reason for one in miss.failures] for miss in story.misses}


def pattern(match, name="p"):
    return f"pattern {name} priority 1 {{ g = {match}  annotate g {{my.hit}} }}"


def elementwise(body):
    return f"linalg.generic(x, _) ^(v, o) {{ {body} }}"


WANTS_EXP = elementwise("linalg.yield(math.exp(v))")
COPY = "scf.for(...) ^(k) { v = memref.load(m, _)  memref.store(_, m, k)  memref.store(v, m, _)"
COPY += "  scf.yield() }"
GUARDED = "scf.for(...) ^(k) { scf.if(_) ^() { memref.store(_, _, k)  scf.yield() }  scf.yield() }"
CASES = [
    (
        WANTS_EXP,
        generic(EXP.replace("math.exp", "math.log")),
        "the body of g yields math.log (line 4); the pattern needs math.exp",
    ),
    (
        WANTS_EXP,
        generic("linalg.yield %a : f32"),
        "the body of g yields the block's argument 0 (line 4); the pattern needs math.exp",
    ),
    (
        WANTS_EXP,
        generic(EXP.replace("exp %a", "exp %o")),
        "in the body of g, line 4: operand 0 of math.exp is the block's argument 1;"
        " the pattern needs v, argument 0 of the body of g",
    ),
    (
        WANTS_EXP,
        generic(EXP.replace("exp %a", "exp %x")),
        "in the body of g, line 4: operand 0 of math.exp is %x, from outside;"
        " the pattern needs v, argument 0 of the body of g",
    ),
    (
        elementwise("linalg.yield(math.exp(arith.negf(v)))"),
        generic("%n = math.absf %a : f32\n" + EXP.replace("exp %a", "exp %n")),
        "in the body of g, line 5: operand 0 of math.exp is the result of math.absf (line 4);"
        " the pattern needs arith.negf",
    ),
    (
        elementwise("linalg.yield(arith.mulf(v, arith.constant() {value = 2.0}))"),
        generic(
            "%c = arith.constant 3.0 : f32\n%e = arith.mulf %a, %c : f32\nlinalg.yield %e : f32"
        ),
        "in the body of g, line 4: the attribute value of the arith.constant is 3.0 : f32;"
        " the pattern needs 2.0",
    ),
    (
        WANTS_EXP,
        generic(f"{STORE}\n{EXP}"),
        "the body of g also holds memref.store (line 4), which may have an effect and is not in"
        " the pattern",
    ),
    (
        WANTS_EXP.replace("v, o", "v"),
        generic(EXP),
        "the body of g takes 2 arguments; the pattern needs 1",
    ),
    (
        WANTS_EXP.replace("v, o", "v, _, _, ..."),
        generic(EXP),
        "the body of g takes 2 arguments; the pattern needs at least 3",
    ),
    (
        elementwise("linalg.yield(_, _)"),
        generic(EXP),
        "the body of g yields 1 value (line 5); the pattern needs 2",
    ),
    (
        WANTS_EXP.replace("generic", "log"),
        f"%r = linalg.log ins(%t : {T}) outs(%t : {T}) -> {T}",
        "the body of g yields math.log (implied by line 2); the pattern needs math.exp",
    ),
    (
        "linalg.add(...) ^(...) { linalg.yield(_) }",
        "%u = my.make\n%r = linalg.add ins(%t, %t : !my.t, !my.t) outs(%t : !my.t) -> !my.t",
        "the body of g is not known: linalg.add (line 3) does not write it out, and its"
        " definition does not give it",
    ),
    (
        "scf.execute_region() ^() { scf.yield() }",
        "scf.execute_region { cf.br ^b\n^b: scf.yield }",
        "the body of g has 2 blocks; a pattern matches only one",
    ),
    (
        "my.op() ^() { my.end() }",
        '"my.op"() ({ "my.stop"() : () -> () }) : () -> ()',
        "the body of g ends with my.stop (line 2); the pattern needs my.end",
    ),
    ("my.op() ^() { my.end() }", '"my.op"() : () -> ()', "g has 0 regions; the pattern needs 1"),
    (
        COPY,
        loop(PUT, LOAD, TAP),
        "in the body of g, memref.store (line 3) comes before memref.load (line 4);"
        " the pattern needs it after",
    ),
    (
        COPY,
        loop(LOAD, PUT).replace("store %x", "store %v"),
        "the body of g has no further op that is there only for its effect;"
        " the pattern needs memref.store",
    ),
    (
        COPY,
        LOAD.replace("%k", "%i") + "\n" + loop(PUT, TAP),
        "memref.load (line 2) may have an effect, so it must be in the body of g itself",
    ),
    (
        GUARDED,
        loop(f"scf.if %go {{ {PUT} }} else {{ {PUT} }}"),
        "in the body of g, line 3: the scf.if has 2 regions; the pattern needs 1",
    ),
    (
        GUARDED,
        loop(f"scf.if %go {{\n{STORE.replace('%a', '%x')} }}"),
        "in the body of the scf.if (line 3), line 4: operand 2 of memref.store is %i, from outside;"
        " the pattern needs k, argument 0 of the body of g",
    ),
]


@pytest.mark.parametrize(("match", "body", "reason"), CASES)
def test_one_difference_gives_one_reason(match, body, reason):
    assert misses(pattern(match), body) == {"p": [reason]}


def test_the_nearest_alternatives_say_how_their_bodies_differ():
    rules = "".join(
        f"constraint is_{op}(g) {{ g = {WANTS_EXP.replace('exp', op)} }}" for op in ("sin", "cos")
    )
    far = elementwise("linalg.yield(math.sqrt(math.sin(v)))")
    rules += f"constraint is_far(g) {{ g = {far} }}"
    rules += pattern("linalg.generic(...) where is_far(g) or is_sin(g) or is_cos(g)")
    first, second = (
        f"(the body of g yields math.exp (line 4); the pattern needs math.{op})"
        for op in ("sin", "cos")
    )
    assert misses(rules, generic(EXP)) == {"p": [f"no alternative holds: {first} {second}"]}


def test_a_body_with_one_wrong_op_is_nearer_than_one_that_is_all_wrong():
    far = elementwise("linalg.yield(math.sqrt(math.sin(math.cos(v))))")
    near = elementwise("linalg.yield(math.exp(arith.negf(v)))")
    assert list(misses(pattern(far, "a") + pattern(near, "b"), generic(EXP))) == ["b", "a"]
