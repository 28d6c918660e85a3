"""New ops with regions are valid, or the rewrite is refused with the reason."""

import pytest

import pdlpy
from pdlpy import Op, Rewriter, Value
from tests.rewrite.judged import applied, function, names, refusal, verified
from tests.rewrite.test_matched_regions import EXP, MAP, T, generic
from tests.support import rewrite

pytestmark = pytest.mark.llvm

SCALAR = function('%r = "my.op"(%x, %i, %go) : (f32, index, i1) -> f32\n"my.use"(%r) : (f32) -> ()')
TENSOR = function(f'%r = "my.op"(%t, %x) : ({T}, f32) -> {T}\n"my.use"(%r) : ({T}) -> ()')
OF_SCALARS, OF_TENSORS = "r = my.op(x, i, go) -> f32", "r = my.op(t, x) -> T"
TRAITS = f'{{indexing_maps = `[{MAP}, {MAP}]`, iterator_types = ["parallel", "parallel"]}}'


def test_two_generics_fuse_and_then_become_a_call():
    rules = """
    phase fuse {
      pattern fuse priority 1 {
        inner = linalg.generic(x, _) {indexing_maps = maps} ^(a, _) { linalg.yield(math.exp(a)) }
        outer = linalg.generic(inner, out) {indexing_maps = maps} -> T
          ^(b, _) { linalg.yield(arith.negf(b)) }
        replace outer with linalg.generic(x, out) {attrs(outer)...} -> T ^(v: f32, _: f32) {
          linalg.yield(arith.negf(math.exp(v)))
        }
      }
    }
    phase lower {
      pattern kernel priority 9 {
        g = linalg.generic(x, _) -> T ^(v, _) { linalg.yield(math.exp(v)) }
        replace g with call("vexp", x) -> T
      }
    }
    """
    negated = generic(EXP.replace("math.exp", "arith.negf"), "%s", "%r")
    text = function("\n".join([generic(EXP), negated, generic(EXP, "%u", "%s")]))
    output, result = rewrite(rules, text)
    assert result.counts == {"fuse": 1, "kernel": 1}
    assert f"func.func private @vexp({T}) -> {T}" in output
    fused = ["linalg.generic", "math.exp", "arith.negf", "linalg.yield"]
    assert names(verified(output))[2:] == [*fused, "func.call"]


@pytest.mark.parametrize(
    "new",
    [
        "scf.if(go) ^() { scf.yield(x) } ^() { scf.yield(arith.negf(x)) }",
        "scf.for(i, i, i, x) ^(k, sum) { scf.yield(arith.addf(sum, x)) }",
        """scf.for(i, i, i, x) ^(k: index, sum: f32) {
          let twice = arith.addf(sum, sum)
          scf.if(go) ^() { my.print(twice, k)  scf.yield() }
          scf.yield(scf.for(k, i, i, twice) ^(_, inner) { scf.yield(arith.mulf(inner, sum)) })
        }""",
        "scf.while(x) ^(v) { scf.condition(go, v) } ^(w) { scf.yield(arith.negf(w)) }",
        'scf.execute_region() ^() { scf.yield(call("g", x) -> f32) }',
        "my.wrapper(x) ^(v: f32) { my.end(v, x) }",
        """scf.execute_region() ^() {
          let sum = x
          for n in range(3) { set sum = arith.addf(sum, x) }
          scf.yield(sum)
        }""",
    ],
)
def test_a_new_region_may_nest_and_use_outer_values(new):
    output = applied(f"{OF_SCALARS}  replace r with {new}", SCALAR)
    assert new.partition("(")[0] in names(output)


@pytest.mark.parametrize(
    "new",
    [
        f"linalg.generic(t, t) {TRAITS} ^(v, _) {{ linalg.yield(arith.addf(v, x)) }}",
        "linalg.map(t, t) ^(v, ...) { linalg.yield(math.exp(v)) }",
        "tensor.generate() ^(indices...) { tensor.yield(tensor.extract(t, indices...)) }",
    ],
)
def test_the_definition_gives_argument_types_and_segments(new):
    applied(f"{OF_TENSORS}  replace r with {new}", TENSOR)


def test_a_new_reduce():
    reduce = """stablehlo.reduce(t, z) {dimensions = `array<i64: 0, 1>`}
        ^(a, b) { stablehlo.return(stablehlo.add(a, b)) }"""
    text = function(
        "%z = stablehlo.constant dense<0.0> : tensor<f32>\n"
        f'%r = "my.sum"(%t, %z) : ({T}, tensor<f32>) -> tensor<f32>'
    )
    output, _ = rewrite(
        f"pattern p priority 1 {{ r = my.sum(t, z) replace r with {reduce} }}", text
    )
    assert "applies stablehlo.add" in verified(output, tool="iree-opt")


@pytest.mark.parametrize(
    ("new", "reason"),
    [
        ("scf.if(go)", "needs a region"),
        ("scf.if(go) ^() { scf.yield(x) }", "needs 2 regions"),
        ("scf.if(go) ^() { scf.yield(x) } ^() { scf.yield(i) }", "must pass on (f32), not (index)"),
        ("scf.if(go) ^(v: f32) { scf.yield(v) } ^() { scf.yield(x) }", "must take (), not (f32)"),
        ("scf.for(i, i, i, x) ^(k, s, more) { scf.yield(s) }", "takes only 2 arguments"),
        ("scf.for(i, i, i, x) ^(k, s) { my.end(s) }", "must end with scf.yield"),
        ("scf.for(i, i, i, x) ^(k, s) { linalg.yield(s) }", "must end with scf.yield"),
        ("scf.for(i, i, i, x) ^(k, s) { scf.yield(s)  scf.yield(s) }", "must be the last op"),
        ("scf.for(i, i, i, x) ^(k, s) { scf.yield(s) } ^(k, s) { scf.yield(s) }", "only 1 region"),
        ("arith.negf(x) ^() { my.end() }", "cannot have a region"),
        ("my.wrapper() ^(v) { my.end() }", "need types"),
        ("scf.execute_region() ^() { scf.yield(arith.addf(x, i)) }", "arith.addf cannot"),
        (
            "scf.execute_region() ^() { builtin.module() ^() { my.use(x) }  scf.yield(x) }",
            "%x from outside, but builtin.module is isolated",
        ),
    ],
)
def test_a_region_that_breaks_the_definition_is_refused(new, reason):
    assert reason in refusal(f"{OF_SCALARS}  replace r with {new}", SCALAR)


def test_a_value_cannot_leave_its_region():
    start = f"""{OF_SCALARS}  let v = x
        let e = scf.execute_region() -> f32 ^() {{ set v = arith.negf(x)  scf.yield(v) }}"""
    assert "inside a new region" in refusal(f"{start}  replace r with v", SCALAR)
    assert "outside its region" in refusal(f"{start}  replace r with arith.negf(v)", SCALAR)


def test_a_value_of_the_old_body_cannot_be_used_in_the_new_one():
    rule = """g = linalg.generic(t, _) ^(v, _) { linalg.yield(math.exp(v)) }
        replace g with linalg.generic(t, t) {attrs(g)...} ^(_, _) { linalg.yield(v) }"""
    assert "%a, which is erased" in refusal(rule, function(generic(EXP)))


def test_an_op_that_a_new_region_uses_is_kept():
    rule = f"{OF_SCALARS}  replace r with scf.execute_region() ^() {{ scf.yield(arith.negf(r)) }}"
    assert names(applied(rule, SCALAR))[:3] == ["my.op", "scf.execute_region", "arith.negf"]


def test_other_patterns_rewrite_inside_a_new_region():
    rules = f"""
    pattern make priority 1 {{
      {OF_SCALARS}  replace r with scf.execute_region() ^() {{ scf.yield(math.exp(math.log(x))) }}
    }}
    pattern split priority 1 {{ e = math.exp(v)  replace e with math.exp2(arith.negf(v)) }}
    pattern drop priority 1 {{ e = math.log(v)  replace e with v }}
    """
    output, _ = rewrite(rules, SCALAR)
    assert names(verified(output))[2:5] == ["arith.negf", "math.exp2", "scf.yield"]


def test_attributes_are_passed_on_and_a_named_one_goes_first():
    text = function("%r = arith.addf %x, %x fastmath<nnan> {my.a = 1, my.b = 2} : f32")
    rule = "r = arith.addf(x, y)  replace r with arith.mulf(x, y) {my.b = 3, attrs(r)...}"
    assert "fastmath<nnan> {my.a = 1 : i64, my.b = 3 : i64}" in verified(applied(rule, text))


def test_a_dictionary_can_be_passed_on_to_an_op_that_is_there():
    text = function("%r = arith.negf %x {my.all = {my.a = 1}} : f32")
    assert "my.a = 1, my.all" in applied("r = _(_) {my.all = d}  annotate r {d...}", text)


def test_segments_that_do_not_fit_are_not_passed_on():
    maps = f"`[{MAP}, {MAP}, {MAP}]`"
    rule = f"""g = linalg.generic(t, o)
        replace g with linalg.generic(t, t, o) {{attrs(g)..., indexing_maps = {maps}}}
          ^(a, b, _) {{ linalg.yield(arith.addf(a, b)) }}"""
    assert "array<i32: 2, 1>" in applied(rule, function(generic(EXP)))


def in_python(function):
    rules = f"pattern p priority 1 {{ {OF_SCALARS}  replace r with made(x, i) }}"
    return rewrite(rules, SCALAR, rewrites={"made": function})


def test_python_makes_regions_and_calls():
    def made(rewriter: Rewriter, x: Value, i: Value) -> Op:
        with rewriter.region(["index", x.type]) as body:
            _, so_far = body.arguments
            rewriter.create("scf.yield", [rewriter.call("step", [so_far, x], "f32")])
        return rewriter.create("scf.for", [i, i, i, x], regions=[body])

    output, _ = in_python(made)
    assert "call @step(%arg7, %arg0) : (f32, f32) -> f32" in verified(output)


def test_a_region_that_python_gives_to_no_op_is_refused():
    def made(rewriter: Rewriter, x: Value, i: Value) -> Value:
        with rewriter.region():
            rewriter.create("my.end", results=[])
        return x

    assert "gives it to no op" in in_python(made)[1].refused[0].reason


def test_a_region_cannot_be_shared():
    def made(rewriter: Rewriter, x: Value, i: Value) -> Op:
        with rewriter.region() as body:
            rewriter.create("my.end", results=[])
        return rewriter.create("my.two", [], "f32", regions=[body, body])

    with pytest.raises(pdlpy.PdlError, match="only one op"):
        in_python(made)
