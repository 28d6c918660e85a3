"""`cleanup`, beside MLIR's passes, and on programs that are run before and after."""

from functools import cache

import pytest

import pdlpy
from pdlpy.rewrite import driver, naive
from tests.rewrite import imperative
from tests.support import rewrite, run

pytestmark = pytest.mark.llvm
PASSES = "--inline=default-pipeline=", "--cse", "--symbol-dce"


@cache
def library():
    return pdlpy.load_patterns("cleanup")


def cleaned(text):
    output, result = rewrite(library(), text)
    assert result.settled and not result.refused and not result.ties, result.refused
    return output, result.counts


def function(body, more=""):
    arguments = "%x: f32, %y: f32, %i: i32, %c: i1, %m: memref<f32>, %t: tensor<2xf32>"
    return f"{more}\nfunc.func @f({arguments}) {{\n{body}\nreturn\n}}"


def use(*values, type_="f32"):
    return f'\n"t.use"({", ".join(values)}) : ({", ".join([type_] * len(values))}) -> ()'


def twice(op, between="", second=None):
    return f"%a = {op}\n{between}\n%b = {second or op}" + use("%a", "%b")


def cast(name, there, back, value="%i", start="i32", end=None):
    end = end or start
    return f"%a = {name} {value} : {start} to {there}\n%b = {back} %a : {there} to {end}" + use(
        "%b", type_=end
    )


def either(condition):
    return (
        f"%r = scf.if {condition} -> f32 {{\nscf.yield %x : f32\n}} else {{\nscf.yield %y : f32\n}}"
        + use("%r")
    )


def switch(index):
    case = "{\nscf.yield %x : f32\n}\ndefault {\nscf.yield %y : f32\n}"
    return f"{index}\n%r = scf.index_switch %n -> f32\ncase 2 {case}" + use("%r")


def stablehlo(op, constant, type_):
    arms = ", ".join(
        f'{{\n%v = "t.{arm}"() : () -> tensor<2xf32>\nstablehlo.return %v : tensor<2xf32>\n}}'
        for arm in "ab"
    )
    head = f"%k = stablehlo.constant dense<{constant}> : tensor<{type_}>"
    return f'{head}\n%r = "stablehlo.{op}"(%k) ({arms}) : (tensor<{type_}>) -> tensor<2xf32>' + use(
        "%r", type_="tensor<2xf32>"
    )


LOAD, STORE = "memref.load %m[] : memref<f32>", "memref.store %x, %m[] : memref<f32>"
ANY = "builtin.unrealized_conversion_cast"
IF = "scf.if %c -> f32 {{\n%v = arith.negf {} : f32\nscf.yield %v : f32\n}} else {{\nscf.yield %x : f32\n}}"
EMPTY = "func.func {} @{}() {} {{\n{}\nreturn\n}}\n"
CALL = "call @{}() : () -> ()"

# For each pattern: a function that it takes, what is then left in it, and near misses.
CASES = {
    "dead_op": (
        function(f"%a = {LOAD}\n%b = memref.alloc() : memref<f32>"),
        "{\nreturn",
        [function(STORE), function('%a = "t.a"() : () -> f32')],
    ),
    "dead_symbol": (
        function(
            "",
            EMPTY.format("private", "g", "", CALL.format("h"))
            + EMPTY.format("private", "h", "", CALL.format("g")),
        ),
        "func.func @f",
        [
            function('"t.use"() {f = @g} : () -> ()', EMPTY.format("private", "g", "", "")),
            function("", EMPTY.format("", "g", "", "")),
        ],
    ),
    "if_true": (
        function("%k = arith.constant true\n" + either("%k")),
        '"t.use"(%x)',
        [function(either("%c"))],
    ),
    "if_false": (function(stablehlo("if", "false", "i1")), '"t.b"', []),
    "switch": (
        function(switch("%n = arith.constant 2 : index")),
        '"t.use"(%x)',
        [function(switch("%n = arith.index_cast %i : i32 to index"))],
    ),
    "case": (function(stablehlo("case", "-1", "i32")), '"t.b"', []),
    "there_and_back_unrealized": (
        function(cast(ANY, "f32", ANY)),
        '"t.use"(%i)',
        [function(cast(ANY, "f32", ANY, end="i8"))],
    ),
    "there_and_back_tensor": (
        function(cast("tensor.cast", "tensor<?xf32>", "tensor.cast", "%t", "tensor<2xf32>")),
        '"t.use"(%t)',
        [],
    ),
    "there_and_back_memref": (
        function(cast("memref.cast", "memref<*xf32>", "memref.cast", "%m", "memref<f32>")),
        '"t.use"(%m)',
        [],
    ),
    "there_and_back_bits": (
        function(cast("arith.bitcast", "f32", "arith.bitcast")),
        '"t.use"(%i)',
        [],
    ),
    "there_and_back_signed": (
        function(cast("arith.extsi", "i64", "arith.trunci")),
        '"t.use"(%i)',
        [function(cast("arith.trunci", "i8", "arith.extsi"))],
    ),
    "there_and_back_unsigned": (
        function(cast("arith.extui", "i64", "arith.trunci")),
        '"t.use"(%i)',
        [function(cast("arith.extui", "i64", "arith.trunci", end="i8"))],
    ),
    "cast_to_itself": (function(f"%a = {ANY} %x : f32 to f32" + use("%a")), '"t.use"(%x)', []),
    "equal_op": (
        function(twice("arith.addf %x, %y : f32", second="arith.addf %y, %x : f32")),
        '"t.use"(%a, %a)',
        [
            function(twice("arith.subf %x, %y : f32", second="arith.subf %y, %x : f32")),
            function(
                twice("arith.addf %x, %y : f32", second="arith.addf %x, %y fastmath<fast> : f32")
            ),
            function(twice(LOAD, STORE)),
            function(twice(LOAD, '"t.unknown"() : () -> ()')),
            function(twice('"t.a"(%x) : (f32) -> f32')),
            function(twice(IF.format("%x"), second=IF.format("%y"))),
        ],
    ),
    "inline_call": (
        function(CALL.format("g"), EMPTY.format("", "g", "", "")),
        "tensor<2xf32>) {\nreturn",
        [
            function(CALL.format("g"), EMPTY.format("", "g", "attributes {no_inline}", "")),
            function(CALL.format("g"), EMPTY.format("", "g", "", CALL.format("f"))),
            function(CALL.format("g"), "func.func private @g()"),
        ],
    ),
}


@pytest.mark.parametrize("name", library().names)
def test_a_hit_and_its_near_misses(name):
    hit, left, misses = CASES[name]
    output, counts = cleaned(hit)
    assert name in counts and left in output
    run("iree-opt", "--allow-unregistered-dialect", text=output)
    for miss in misses:
        assert cleaned(miss) == (miss, {})


@pytest.mark.parametrize("op", [LOAD, IF.format("%y")], ids=["reads", "regions"])
def test_more_that_is_equal(op):
    assert '"t.use"(%a, %a)' in cleaned(function(twice(op)))[0]


def op_count(text):
    return len(
        list(pdlpy.parse_ir(run("mlir-opt-22", "--mlir-print-op-generic", text=text)).walk())
    )


@pytest.mark.parametrize("start", [0, pytest.param(100, marks=pytest.mark.slow)])
def test_random_programs_print_the_same_and_are_as_small_as_mlirs(start):
    text = imperative.program(
        [imperative.Function(seed) for seed in range(start, start + 3 + start // 4)]
    )
    output, result = rewrite(library(), text)
    assert result.settled and result.counts["inline_call"] and result.counts["equal_op"]
    assert imperative.printed(output) == imperative.printed(text)
    assert op_count(output) <= op_count(run("mlir-opt-22", *PASSES, text=text))


@pytest.mark.slow
def test_the_driver_agrees_with_the_naive_one():
    text = imperative.PRELUDE + imperative.Function(1).text.replace("@note", "@show")
    fast, slow = pdlpy.parse_ir(text), pdlpy.parse_ir(text)
    driver.run(library(), fast)
    driver.run(library(), slow, run_phase=naive.run_phase)
    assert op_count(str(fast)) == op_count(str(slow))


@pytest.mark.slow
def test_no_pattern_is_dead_or_tied():
    assert pdlpy.check(library()).passed


LIST = "torch.prim.ListConstruct : () -> !torch.list<int>"


@pytest.mark.parametrize(
    "text",
    [
        'func.func private @g() {\n"my.throw"() : () -> ()\n}\n' + function(CALL.format("g")),
        "#g = @g\n#all = [#g]\nfunc.func private @g()\n"
        + function('"t.use"() {all = #all} : () -> ()'),
        function(f"%a = {LIST}\n%b = {LIST}" + use("%a", "%b", type_="!torch.list<int>")),
        "func.func @g(%n: i32) {\n%p = llvm.alloca %n x i8 : (i32) -> !llvm.ptr"
        + use("%p", type_="!llvm.ptr")
        + "\nreturn\n}"
        + function("affine.for %k = 0 to 9 {\nfunc.call @g(%i) : (i32) -> ()\n}"),
    ],
    ids=["a throw", "a use through aliases", "lists", "a stack in a loop"],
)
def test_what_must_stay(text):
    assert rewrite(library(), text)[0] == text
