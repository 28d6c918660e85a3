"""Regions that a new op keeps, and regions that are inlined. MLIR verifies every result."""

import pytest

import pdlpy
from tests.support import rewrite, run

pytestmark = pytest.mark.llvm

INLINE = """pattern inline_call priority 1 {
  c = func.call(xs...)
  replace c with inline(region(callee(c), 0), xs...)
}"""
REDUCE = """pattern reduce_of_transpose priority 1 {
  t = stablehlo.transpose(x: _[_, _]) {permutation = p}
  r = stablehlo.reduce(t, init) {dimensions = d} -> T
  where len(d) == 1
  replace r with stablehlo.reduce(x, init) {dimensions = [p[d[0]]]} -> T ^region(r, 0)
}"""


def normal(text, tool="mlir-opt-22"):
    return run(tool, "--allow-unregistered-dialect", "--mlir-print-op-generic", text=text)


def applied(rules, text, **options):
    output, result = rewrite(rules, text, **options)
    assert result.applied and not result.refused, result.refused
    return output


def refusal(rules, text):
    output, result = rewrite(rules, text)
    assert output == text
    return result.refused[0].reason


def calling(body, signature="(%x: f32, %n: index) -> f32"):
    """A module in which @f calls a function with this body, and one in which it has that body."""
    callee = f"func.func private @g{signature} {{\n{body}\n}}\n"
    call = "%r = call @g(%x, %n) : (f32, index) -> f32\nreturn %r : f32"
    return tuple(f"{callee}func.func @f{signature} {{\n{one}\n}}\n" for one in (call, body))


BODIES = {
    "an argument": "return %x : f32",
    "custom forms": '%e = math.exp %x fastmath<fast> : f32 loc("a.py":1:2)\nreturn %e : f32',
    "a loop": """%c = arith.constant 1 : index
      %r:2 = scf.for %i = %c to %n step %c iter_args(%a = %x, %b = %x) -> (f32, f32) {
        %s = arith.addf %a, %b : f32 // %a stays in a comment
        scf.yield %s, %a : f32, f32
      }
      return %r#1 : f32""",
    "implied terminators": """%m = memref.alloc(%n) : memref<?xf32>
      affine.for %i = 0 to %n { affine.store %x, %m[%i] : memref<?xf32> }
      %t = arith.constant true
      scf.if %t { "t.use"(%x) : (f32) -> () }
      return %x : f32""",
    "two regions": """%r = scf.while (%a = %x) : (f32) -> f32 {
        %go = arith.cmpf olt, %a, %x : f32
        scf.condition(%go) %a : f32
      } do {
      ^bb0(%b: f32):
        scf.yield %b : f32
      }
      return %r : f32""",
    "an opaque op": "%r = complex.create %x, %x : complex<f32>\n%v = spirv.FNegate %x : f32\nreturn %v : f32",
    "blocks inside": """%r = scf.execute_region -> f32 {
        cf.br ^late
      ^early:
        scf.yield %y : f32
      ^late:
        %y = arith.negf %x : f32
        cf.br ^early
      }
      return %r : f32""",
}


@pytest.mark.parametrize("name", BODIES)
@pytest.mark.parametrize("spell", [str, normal], ids=["custom", "generic"])
def test_an_inlined_call_is_its_body(name, spell):
    before, after = calling(BODIES[name])
    assert normal(applied(INLINE, spell(before))) == normal(after)


def test_a_copy_keeps_its_text():
    output = applied(INLINE, calling(BODIES["custom forms"])[0])
    assert '%pdl_0 = math.exp %x fastmath<fast> : f32 loc("a.py":1:2)' in output


def test_a_copy_can_be_matched_changed_and_copied_again():
    rules = f"""{INLINE}
    pattern mark priority 2 {{ e = math.exp(x)  annotate e {{ t.seen }} }}
    pattern late priority 0 {{ n = arith.negf(math.exp(x))  annotate definer(operand(n, 0)) {{ t.fed }} }}"""
    text = """func.func private @h(%x: f32) -> f32 { %e = math.exp %x : f32  return %e : f32 }
    func.func private @g(%y: f32) -> f32 { %r = call @h(%y) : (f32) -> f32  return %r : f32 }
    func.func @f(%z: f32) -> f32 { %r = call @g(%z) : (f32) -> f32  %n = arith.negf %r : f32  return %n : f32 }
    """.replace("  return", "\nreturn").replace("  %n", "\n%n")
    output = applied(rules.replace("annotate definer", "root n  annotate definer"), text)
    assert "call @" not in output and "math.exp %z {t.seen, t.fed}" in output.replace(
        "t.fed, t.seen", "t.seen, t.fed"
    )
    normal(output)


BRANCHES = """%z = arith.constant 0.0 : f32
  %less = arith.cmpf olt, %x, %z : f32
  cf.cond_br %less, ^bb0(%z : f32), ^other
^bb0(%v: f32):
  return %v : f32
^other:
  return %x : f32"""


def test_several_blocks_are_inlined_as_one_op():
    inner = BRANCHES.replace("return", "scf.yield")
    expected = calling(f"%r = scf.execute_region -> f32 {{\n{inner}\n}}\nreturn %r : f32")[1]
    output = applied(INLINE, calling(BRANCHES)[0])
    assert normal(output[output.index("func.func @f") :]) == normal(
        expected[expected.index("func.func @f") :]
    )


def test_several_blocks_are_kept():
    rules = "pattern p priority 1 { r = t.once() -> T  replace r with scf.execute_region() -> T ^region(r, 0) }"
    body = BRANCHES.replace("return", "scf.yield")
    text = (
        'func.func @f(%x: f32) -> f32 {{\n%r = "{}"() ({{\n{}\n}}) : () -> f32\nreturn %r : f32\n}}'
    )
    assert normal(applied(rules, text.format("t.once", body))) == normal(
        text.format("scf.execute_region", body)
    )


def reducing(operand, type_, dim, body):
    head = f"%r = stablehlo.reduce({operand} init: %z)"
    tail = f"across dimensions = [{dim}] : ({type_}, tensor<f32>) -> tensor<2xf32>"
    written = f"""{head} {tail} reducer(%a: tensor<f32>, %b: tensor<f32>) {{
      %m = stablehlo.maximum %a, %b : tensor<f32>
      stablehlo.return %m : tensor<f32>
    }}"""
    reduce = written if body == "written" else f"{head} applies stablehlo.maximum {tail}"
    transpose = "%t = stablehlo.transpose %x, dims = [1, 0] : (tensor<2x3xf32>) -> tensor<3x2xf32>"
    return f"""func.func @f(%x: tensor<2x3xf32>, %z: tensor<f32>) -> tensor<2xf32> {{
      {transpose if operand == "%t" else ""}
      {reduce}
      return %r : tensor<2xf32>
    }}"""


@pytest.mark.parametrize("body", ["written", "implied"])
def test_a_new_op_keeps_any_body(body):
    output = applied(REDUCE, reducing("%t", "tensor<3x2xf32>", 0, body))
    assert normal(output, "iree-opt") == normal(
        reducing("%x", "tensor<2x3xf32>", 1, body), "iree-opt"
    )


def test_a_name_that_two_regions_share_stays_one():
    before, after = calling(
        """%r = stablehlo.while(%it = %x) : tensor<f32> cond {
          %go = stablehlo.compare LT, %it, %x : (tensor<f32>, tensor<f32>) -> tensor<i1>
          stablehlo.return %go : tensor<i1>
        } do {
          stablehlo.return %it : tensor<f32>
        }
        return %r : tensor<f32>""",
        "(%x: tensor<f32>, %n: index) -> tensor<f32>",
    )
    before = before.replace(
        "(f32, index) -> f32\nreturn %r : f32",
        "(tensor<f32>, index) -> tensor<f32>\nreturn %r : tensor<f32>",
    )
    assert normal(applied(INLINE, before), "iree-opt") == normal(after, "iree-opt")


IF = 'func.func @f(%c: i1, %x: f32) {{\n{}scf.if {} {{\n"t.use"(%x) : (f32) -> ()\n}}\nreturn\n}}'


def test_an_else_that_is_left_out_is_kept_and_inlined():
    again = "pattern p priority 1 { b = scf.if(arith.andi(c, c))  replace b with scf.if(c) ^region(b, 0) ^region(b, 1) }"
    twice = IF.format("%d = arith.andi %c, %c : i1\n", "%d")
    assert normal(applied(again, twice)) == normal(IF.format("", "%c"))
    never = "pattern p priority 1 { b = scf.if(_)  replace b with inline(region(b, 1)) }"
    assert "t.use" not in applied(never, twice)


@pytest.mark.parametrize(
    ("rules", "text", "reason"),
    [
        (
            INLINE.replace("xs...)\n}", "xs[0])\n}"),
            calling("return %x : f32")[0],
            "takes (f32, index), not (f32)",
        ),
        (
            INLINE,
            "func.func private @g()\nfunc.func @f() {\ncall @g() : () -> ()\nreturn\n}",
            "no body to inline",
        ),
        (
            INLINE,
            "func.func @g() {\n%m = memref.alloca() : memref<f32>\nreturn\n}\n"
            "func.func @f() {\naffine.for %i = 0 to 9 {\nfunc.call @g() : () -> ()\n}\nreturn\n}",
            "a loop would pile up",
        ),
        (
            INLINE,
            "func.func @g(%m: memref<9xf32>, %i: index) {\n%v = affine.load %m[symbol(%i)] : memref<9xf32>\nreturn\n}\n"
            "func.func @f(%m: memref<9xf32>, %n: index) {\nscf.for %i = %n to %n step %n {\n"
            "func.call @g(%m, %i) : (memref<9xf32>, index) -> ()\n}\nreturn\n}",
            "no affine symbol",
        ),
        (
            "pattern p priority 1 { b = scf.if(_)  replace b with builtin.module() -> () ^region(b, 0) }",
            IF.format("", "%c"),
            "isolated from above",
        ),
        (
            "pattern p priority 1 { b = scf.if(c)  replace b with affine.for() {lowerBoundMap = `affine_map<() -> (0)>`,"
            " upperBoundMap = `affine_map<() -> (1)>`, step = 1} ^region(b, 0) }",
            IF.format("", "%c"),
            "must end with affine.yield",
        ),
    ],
    ids=lambda value: value if len(value) < 40 else "",
)
def test_refusals(rules, text, reason):
    assert reason in refusal(rules, text)


@pytest.mark.parametrize("body", ["written", "implied"])
def test_python_sees_and_keeps_a_body_however_it_is_spelt(body):
    seen = []

    def again(rewriter: pdlpy.Rewriter, op: pdlpy.Op, x: pdlpy.Value) -> pdlpy.Op:
        (region,) = rewriter.regions(op)
        seen.extend(inner.name for inner in rewriter.ops(region.blocks[0]))
        start = op.operands[1]
        (twice,) = rewriter.inline(region, [start, start])
        return rewriter.create(
            op.name, [x, twice], [op.results[0].type], {"dimensions": [1]}, region
        )

    rules = "pattern p priority 1 { r = stablehlo.reduce(stablehlo.transpose(x), _)  replace r with again(r, x) }"
    output = applied(rules, reducing("%t", "tensor<3x2xf32>", 0, body), rewrites={"again": again})
    assert seen == ["stablehlo.maximum", "stablehlo.return"]
    assert normal(output, "iree-opt").count("stablehlo.maximum") == 2


@pytest.mark.parametrize("spell", [str, normal], ids=["custom", "generic"])
def test_the_default_of_a_switch_is_its_first_region_in_either_form(spell):
    text = """func.func @f(%n: index, %x: f32, %y: f32) -> f32 {
      %r = scf.index_switch %n -> f32
      case 2 { scf.yield %x : f32 }
      default { scf.yield %y : f32 }
      return %r : f32
    }"""
    rules = "pattern p priority 1 { s = scf.index_switch(_)  replace s with inline(region(s, 0)) }"
    assert '"func.return"(%arg2)' in normal(applied(rules, spell(text)))
