"""Calls, the functions that they declare, and outlining."""

import re

import pytest

from pdlpy import Attribute, Op, Rewriter, Value
from tests.rewrite.judged import applied, function, names, refusal, verified
from tests.rewrite.test_matched_regions import EXP, T, generic
from tests.support import rewrite, run

pytestmark = pytest.mark.llvm

TWO = function("%a = math.exp %x : f32\n%b = math.exp %a : f32")
CALL = 'e = math.exp(x)  replace e with call("k", x)'


def functions(text):
    return re.findall(r"func\.func private @(\w+)", text)


@pytest.mark.slow
@pytest.mark.parametrize(
    "text",
    [
        TWO,
        TWO + TWO.replace("@f", "@g"),
        f"module {{ {TWO} }}",
        f"module {{\nfunc.func @k() {{ return }}\nmodule @inner {{\n{TWO}}}\n}}",
        f"module attributes {{gpu.container_module}} {{ gpu.module @m {{\n{TWO}}} }}",
        TWO.replace("\n", "\r\n"),
        "%x = arith.constant 1.0 : f32\n%a = math.exp %x : f32\n",
    ],
)
@pytest.mark.parametrize("flags", [[], ["--mlir-print-op-generic"], ["--mlir-print-debuginfo"]])
def test_a_function_is_declared_once_in_the_nearest_module(text, flags):
    assert functions(applied(CALL, verified(text, *flags) if flags else text)) == ["k"]


def test_each_module_gets_its_own_declaration():
    text = f"module @a {{ {TWO} }}\nmodule @b {{ {TWO} }}"
    assert functions(applied(CALL, text)) == ["k", "k"]


@pytest.mark.parametrize("flags", [[], ["--mlir-print-op-generic"]])
@pytest.mark.parametrize(
    ("other", "reason"),
    [
        ("func.func private @k(f32) -> f32", None),
        ('func.func @"k"(%y: f32) -> (f32 {my.note}) { return %y : f32 }', None),
        ("func.func private @k(f64) -> f32", "has the type (f64) -> f32, but the new call needs"),
        ('memref.global "private" constant @k : memref<f32> = dense<1.0>', "needs a func.func"),
        ("llvm.func internal fastcc @k(%y: f32) -> f32 { llvm.return %y : f32 }", "needs a func"),
        ("llvm.mlir.global internal constant @k(1.0 : f32) : f32", "needs a func.func"),
        ("module @k {}", "needs a func.func"),
    ],
)
def test_a_symbol_of_that_name_is_used_or_is_the_reason(other, reason, flags):
    text = verified(TWO + other, *flags)
    if reason:
        assert reason in refusal(CALL, text)
    else:
        assert verified(applied(CALL, text)).count("@k(") == 3


def test_one_name_cannot_serve_two_types():
    text = function(f"%a = math.exp %x : f32\n%b = math.exp %t : {T}")
    output, result = rewrite(f"pattern p priority 1 {{ {CALL} }}", text)
    assert result.counts == {"p": 1} and "but the new call needs" in result.refused[0].reason
    verified(output)


def test_a_refused_rewrite_declares_nothing():
    assert "but its replacement f64" in refusal(f"{CALL} -> f64", TWO)


def test_any_name_stays_a_name():
    assert '@"a b\\22("' in applied(CALL.replace('"k"', r'"a b\"("'), TWO)


def test_a_call_has_the_results_of_its_function_or_none():
    rule = 'e = math.exp(x)  do call("log", x)  let r = call("k", x)  replace e with r'
    assert "@log(f32)\n" in applied(rule, TWO + "func.func private @k(f32) -> f32")


def test_a_call_that_is_made_as_any_other_op_is_declared_too():
    rule = "e = math.exp(x)  replace e with func.call(x) {callee = `@k`}"
    assert functions(applied(rule, TWO)) == ["k"]


def test_a_kernel_is_not_made_to_call_itself():
    text = "func.func @k(%x: f32) -> f32 {\n%a = math.exp %x : f32\nreturn %a : f32\n}"
    assert refusal(CALL, text) == "@k would call itself"


def test_an_op_with_no_definition_may_hide_the_function():
    text = function('"my.wrap"() ({\n%a = math.exp %x : f32\n"my.end"() : () -> ()\n}) : () -> ()')
    assert "may have symbols of its own" in refusal(CALL, text)


def test_a_symbol_is_not_defined_twice():
    rule = 'g = my.make()  let m = builtin.module() {sym_name = "f"} ^() {}  erase g'
    assert "@f a second time" in refusal(rule, TWO + '"my.make"() : () -> ()')


def test_a_function_is_erased_only_once_nothing_calls_it():
    text = """func.func private @leaf() { return }
    func.func private @unused() { call @leaf() : () -> ()  call @unused() : () -> ()  return }
    func.func private @used() { return }
    func.func @f() { call @used() : () -> ()  "my.launch"() {at = @m::@far} : () -> ()  return }
    module @m { func.func private @used() { return }  func.func private @far() { return } }"""
    rules = 'pattern p priority 1 { f = func.func() {sym_visibility = "private"}  erase f }'
    output, result = rewrite(rules, text)
    assert functions(verified(output)) == ["used", "far"]
    assert "is still used, by the" in result.refused[0].reason


@pytest.mark.parametrize(("name", "reason"), [("z", "@k is still used"), ("f", "a second time")])
def test_a_function_is_not_renamed_from_under_its_callers(name, reason):
    rule = f'f = func.func() {{sym_name = "k"}}  annotate f {{sym_name = "{name}"}}'
    assert reason in refusal(rule, verified(applied(CALL, TWO), "--mlir-print-op-generic"))


def test_a_file_may_have_its_own_call_and_outline():
    rules = """def call(x) = x  def outline(x) = x
    pattern p priority 1 { e = math.exp(phase)  replace e with call(outline(phase)) }"""
    assert names(rewrite(rules, TWO)[0]) == []


def test_a_matmul_on_buffers_becomes_a_call():
    m = "memref<2x2xf32>"
    text = function(
        f"%a = memref.alloc() : {m}\nlinalg.matmul ins(%a, %a : {m}, {m}) outs(%a : {m})"
    )
    for callee in '"k"', 'outline("k", mm, a, b, c)':
        output = applied(
            f"mm = linalg.matmul(a, b, c)  replace mm with call({callee}, a, b, c)", text
        )
        assert names(output)[-2:] == ["memref.alloc", "func.call"]


OUTLINE = """s = arith.mulf(math.exp(x), arith.constant())
    replace s with call(outline("scaled", s, x), x)"""


def scaled(number, factor, source="%x"):
    return (
        f"%c{number} = arith.constant {factor} : f32\n%e{number} = math.exp {source} : f32\n"
        f"%s{number} = arith.mulf %e{number}, %c{number} : f32\n"
    )


def test_equal_bodies_share_a_function_and_no_dead_op_stays():
    factors = ["2.0", "2.000", "0.0", "-0.0", "2.0"]
    output = applied(OUTLINE, function("".join(scaled(*one) for one in enumerate(factors))))
    assert functions(output) == ["scaled", "scaled_1", "scaled_2"]
    assert names(output[output.index("func.func @f") :]) == ["func.call"] * 5


def test_a_second_run_shares_the_function_and_leaves_its_body():
    first = applied(OUTLINE, function(scaled(0, "2.0")))
    assert rewrite(f"pattern p priority 1 {{ {OUTLINE} }}", first)[1].refused == ()
    both = verified(first + function(scaled(0, "2.0")).replace("@f", "@g"))
    assert functions(applied(OUTLINE, both)) == ["scaled"]


def test_a_name_that_is_taken_gets_a_number():
    text = "func.func private @scaled()\n" + function(scaled(0, "2.0"))
    assert functions(applied(OUTLINE, text)) == ["scaled", "scaled_1"]


def test_an_op_with_another_user_stays():
    output = applied(OUTLINE, function(scaled(0, "2.0") + '"my.use"(%e0) : (f32) -> ()'))
    assert names(output)[-3:] == ["math.exp", "func.call", "my.use"]


def test_other_patterns_go_on_inside_an_outlined_function():
    rules = f"""pattern p priority 2 {{ {OUTLINE} }}
    pattern q priority 1 {{ e = math.exp(x)  replace e with math.exp2(x) }}"""
    output, result = rewrite(rules, function(scaled(0, "2.0") + scaled(1, "2.0")))
    assert result.counts == {"p": 2, "q": 1} and "math.exp2" in verified(output)


@pytest.mark.parametrize(
    "op",
    [
        generic("%e = arith.addf %a, %x : f32\nlinalg.yield %e : f32"),
        generic(EXP),
        f"%r = linalg.map {{ math.exp }} ins(%t : {T}) outs(%t : {T})",
        f"%r = linalg.matmul ins(%t, %t : {T}, {T}) outs(%t : {T}) -> {T}",
        f"%r = scf.for %k = %i to %i step %i iter_args(%s = %t) -> {T} {{\n"
        f"scf.if %go {{ memref.store %x, %m[%k] : memref<4xf32> }}\nscf.yield %s : {T}\n}}",
    ],
)
def test_inlining_the_function_gives_the_ops_back(op):
    types = f"{T}, f32, index, {T}, memref<4xf32>, i1"
    text = function(f'{op}\n"my.use"(%r, %x, %i, %t, %m, %go) : ({types}) -> ()')
    rule = """u = my.use(r, rest...)  r = _(...)  where name(r) != "func.call"  root u
        replace r with call(outline("g", r, rest...), rest...)"""
    inline = "--inline=default-pipeline="
    default = "{cast = #linalg.type_fn<cast_signed>} "  # a copy has its defaults written out
    assert verified(applied(rule, text), inline).replace(default, "") == verified(text, inline)


def test_an_input_that_is_left_out_is_the_reason():
    rule = 'e = math.exp(x)  replace e with call(outline("g", e))'
    assert "needs %x, which is not among the inputs" in refusal(rule, TWO)


def test_an_effect_runs_once_and_keeps_its_place():
    load, negate = "%v = memref.load %m[%i] : memref<4xf32>\n", "%n = arith.negf %v : f32"
    rule = (
        'v = memref.load(m, i)  n = arith.negf(v)  replace n with call(outline("g", n, m, i), m, i)'
    )
    assert "erase or replace it" in refusal(rule, function(load + negate))
    assert names(applied(f"{rule}  erase v", function(load + negate)))[-1:] == ["func.call"]
    store = "memref.store %x, %m[%i] : memref<4xf32>\n"
    assert "would move the read" in refusal(f"{rule}  erase v", function(load + store + negate))


def test_python_outlines_and_the_numbers_stay():
    def packed(rewriter: Rewriter, op: Op, x: Value) -> Attribute:
        return rewriter.outline("scaled", op, [x])

    rule = OUTLINE.replace('outline("scaled",', "packed(")
    rules = f"pattern p priority 1 {{ {rule} }}"
    text = (
        "func.func @main() -> f32 {\n%x = arith.constant 0.5 : f32\n"
        + scaled(0, "2.0")
        + scaled(1, "3.0", "%s0")
        + "return %s1 : f32\n}"
    )
    output, result = rewrite(rules, text, rewrites={"packed": packed})
    assert result.counts == {"p": 2} and "outlined function already" in result.refused[0].reason
    lowered = (verified(one, "--convert-to-llvm") for one in (text, output))
    before, after = (run("mlir-runner-22", text=one) for one in lowered)
    assert float(before) == float(after) > 80
