"""A pattern says what a region holds, and matches in custom and in generic form alike."""

import pytest

import pdlpy
from tests.rewrite.judged import applied, function, names, refusal, verified
from tests.support import rewrite

pytestmark = pytest.mark.llvm

T = "tensor<2x2xf32>"
MAP = "affine_map<(i, j) -> (i, j)>"


def generic(body, result="%r", source="%t"):
    traits = f'indexing_maps = [{MAP}, {MAP}], iterator_types = ["parallel", "parallel"]'
    return (
        f"{result} = linalg.generic {{{traits}}} ins({source} : {T}) outs(%t : {T}) {{\n"
        f"^bb0(%a: f32, %o: f32):\n{body}\n}} -> {T}"
    )


def fires(match, body, tool="mlir-opt-22"):
    custom = function(body)
    rules = f"pattern p priority 1 {{ {match}  annotate g {{my.hit}} }}"
    forms = custom, verified(custom, "--mlir-print-op-generic", tool=tool)
    first, second = (bool(rewrite(rules, text)[1].counts) for text in forms)
    assert first == second
    return first


EXP = "%e = math.exp %a : f32\nlinalg.yield %e : f32"
STORE = "memref.store %a, %m[%i] : memref<4xf32>"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (EXP, True),
        (EXP.replace("exp %a", "exp %o"), False),
        (EXP.replace("exp %a", "exp %x"), False),
        (EXP.replace("math.exp", "math.log"), False),
        (EXP.replace("yield %e", "yield %a"), False),
        (f"%unused = arith.negf %a : f32\n{EXP}", True),
        (f"{STORE}\n{EXP}", False),
        (f'"my.print"(%a) : (f32) -> ()\n{EXP}', False),
        (f"scf.if %go {{ {STORE} }}\n{EXP}", False),
    ],
)
def test_the_block_must_compute_what_is_written_and_do_nothing_else(body, expected):
    match = "g = linalg.generic(x, _) ^(v, _) { linalg.yield(math.exp(v)) }"
    assert fires(match, generic(body)) is expected


@pytest.mark.parametrize(
    ("region", "expected"),
    [
        ("^(v: f32, _) { linalg.yield(math.exp(v)) }", True),
        ("^(v: f16, _) { linalg.yield(math.exp(v)) }", False),
        ("^(v) { linalg.yield(math.exp(v)) }", False),
        ("^(v, ...) { linalg.yield(math.exp(v)) }", True),
        ("^(vs...) { linalg.yield(math.exp(v))  } where v == vs[0]", True),
        ("^(v, v) { linalg.yield(_) }", False),
        ("^(v, o) { e = math.exp(v)  where uses(o) == 0  linalg.yield(e) }", True),
        ("^(v, o) { e = math.exp(v)  where uses(v) == 0  linalg.yield(e) }", False),
        ("^(v, _) { y = linalg.yield(e) } e = math.exp(v)", True),
        ("^(...) { linalg.yield(_) } ^(...) { linalg.yield(_) }", False),
    ],
)
@pytest.mark.parametrize(
    "op",
    [
        generic(EXP),
        f"%r = linalg.map {{ math.exp }} ins(%t : {T}) outs(%t : {T})",
        f"%r = linalg.exp ins(%t : {T}) outs(%t : {T}) -> {T}",
    ],
    ids=["written", "named by its op", "implied by the name"],
)
def test_an_implied_body_matches_as_a_written_one(op, region, expected):
    assert fires(f"g = _(_, _) {region}  root g", op) is expected


@pytest.mark.parametrize("payload", ["math.exp {fastmath = #arith.fastmath<afn>}", "math.exp\n"])
def test_the_op_that_a_form_names_keeps_its_attributes(payload):
    op = f"%r = linalg.map {{ {payload} }} ins(%t : {T}) outs(%t : {T})"
    match = 'g = linalg.map(...) ^(v, _) { linalg.yield(math.exp(v) {fastmath = "afn"}) }'
    assert fires(match, op) is ("afn" in payload)
    assert names(function(op)) == ["linalg.map"]


@pytest.mark.parametrize(("op", "expected"), [("add", True), ("maximum", False)])
def test_a_reduce_that_applies_an_op(op, expected):
    body = (
        "%z = stablehlo.constant dense<0.0> : tensor<f32>\n"
        f"%r = stablehlo.reduce(%t init: %z) applies stablehlo.{op} across dimensions = [1]"
        f" : ({T}, tensor<f32>) -> tensor<2xf32>"
    )
    match = "g = stablehlo.reduce(_, _) ^(a, b) { stablehlo.return(stablehlo.add(a, b)) }"
    assert fires(match, body, tool="iree-opt") is expected


LOAD = "%v = memref.load %m[%k] : memref<4xf32>"
PUT = "memref.store %x, %m[%k] : memref<4xf32>"
TAP = "memref.store %v, %m[%i] : memref<4xf32>"


def loop(*lines):
    return "scf.for %k = %i to %i step %i {\n" + "\n".join(lines) + "\n}"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (loop(LOAD, PUT, TAP), True),
        (loop(PUT, LOAD, TAP), False),
        (loop(LOAD, TAP, PUT), False),
        (loop(LOAD, PUT, TAP, PUT), False),
        (loop(LOAD, PUT), False),
        (LOAD.replace("%k", "%i") + "\n" + loop(PUT, TAP), False),
    ],
)
def test_effects_are_in_the_block_and_in_the_written_order(body, expected):
    match = """g = scf.for(_, _, _) ^(k) {
        v = memref.load(m, _)  memref.store(_, m, k)  last = memref.store(v, m, _)  scf.yield()
    }"""
    assert fires(match, body) is expected


@pytest.mark.parametrize("is_inside", [True, False])
def test_a_pure_op_may_have_been_hoisted(is_inside):
    two = "%c = arith.constant 2.0 : f32\n"
    body = "%e = arith.mulf %a, %c : f32\nlinalg.yield %e : f32"
    match = """g = linalg.generic(...) ^(v, _) {
        linalg.yield(commutative arith.mulf(arith.constant() {value = 2.0}, v))
    }"""
    assert fires(match, generic(two + body) if is_inside else two + generic(body))


@pytest.mark.parametrize(
    ("branch", "expected"),
    [(f"scf.if %go {{ {PUT} }}", True), (f"scf.if %go {{ {PUT} }} else {{ {PUT} }}", False)],
)
def test_regions_nest_and_an_else_counts(branch, expected):
    match = """g = scf.for(...) ^(k) {
        scf.if(_) ^() { memref.store(_, _, k)  scf.yield() }
        scf.yield()
    }"""
    assert fires(match, loop(branch)) is expected


def test_a_region_of_several_blocks_does_not_match():
    match = "g = scf.execute_region() ^() { scf.yield() }"
    assert fires(match, "scf.execute_region { scf.yield }")
    assert not fires(match, "scf.execute_region { cf.br ^b\n^b: scf.yield }")


INSIDE = "g = _(_, _) ^(v, _) { e = math.exp(v)  linalg.yield(e) }  replace e with math.exp2(v)"


def test_an_op_in_a_matched_region_can_be_replaced():
    assert names(applied(INSIDE, function(generic(EXP))))[1] == "math.exp2"


def test_an_implied_op_cannot_be_changed():
    text = function(f"%r = linalg.map {{ math.exp }} ins(%t : {T}) outs(%t : {T})")
    assert "is implied by a custom form" in refusal(INSIDE, text)


def test_a_change_in_a_region_lets_its_op_match():
    rules = """
    pattern outer priority 2 {
      g = linalg.generic(x, _) ^(v, _) { linalg.yield(v) }  replace g with x
    }
    pattern inner priority 1 { e = math.exp(v)  replace e with v }
    """
    assert names(rewrite(rules, function(generic(EXP)))[0]) == []


@pytest.mark.parametrize(
    ("match", "message"),
    [
        ("g = scf.for(...) ^(k) { memref.store(...) }", "such as scf.yield"),
        ("g = scf.for(...) ^(k) { }", "ends with its terminator"),
        ("g = my.loop(...) ^(k) { erase g  my.end() }", "only ops, `where` and `let`"),
        ("g = my.loop(...) ^(k) { g = my.end() }", "'g'"),
        ("g = my.op(...) {attrs(g)...}", "only in the rewrite"),
        ('g = my.op(x)  where present(call("f", x))', "after the last `where`"),
    ],
)
def test_a_mistake_is_reported_at_load(match, message):
    with pytest.raises(pdlpy.PdlError, match=message):
        pdlpy.parse_patterns(f"pattern p priority 1 {{ {match} }}")
