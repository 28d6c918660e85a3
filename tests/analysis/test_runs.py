"""How often an op runs, held against running it."""

import random
import sys

import numpy as np
import pytest
from iree import runtime

import pdlpy
from pdlpy.analysis.trip_counts.counts import Doubt
from pdlpy.analysis.trip_counts.program import RunCounts
from pdlpy.rules.meanings import size_facts
from tests.libraries.lowerings.tools import PRINT, TO_LLVM
from tests.support import run

TO_BRANCHES = "--lower-affine", "--convert-scf-to-cf"
MARK = '"t.mark"() : () -> ()'


def counts(text, name="t.mark"):
    ops = list(pdlpy.parse_ir(text).walk())
    runs = RunCounts(ops, size_facts())
    return [runs.of(op) for op in ops if op.name == name]


def figures(text, name="t.mark"):
    """For each marked op: the figure, its bounds, and the causes of doubt."""
    return [
        (one.counted, one.least, one.most, *sorted(doubt.name.lower() for doubt in one.doubts))
        for one in counts(text, name)
    ]


def function(body, head="@main(%n: index, %b: i1)"):
    constants = "".join(f"%c{n} = arith.constant {n} : index\n" for n in range(12))
    return f"func.func {head} {{\n{constants}{body}\nreturn\n}}\n"


class Program:
    """Nested loops, branches and calls. Each call of @print has its own number."""

    def __init__(self, seed, known):
        self.random, self.known, self.names, self.marks = random.Random(seed), known, 0, 0
        self.functions = []
        for _ in range(3):
            head = f"private @f{len(self.functions)}(%n: index)"
            self.functions.append(function(self.body(2), head))
        calls = "".join(f"func.call @f{at}(%c5) : (index) -> ()\n" for at in range(3))
        self.text = PRINT + "".join(self.functions) + function(calls, "@main()")

    def bound(self):
        return f"%c{self.random.randrange(7)}" if self.known or self.random.randrange(3) else "%n"

    def body(self, depth):
        self.names += 1
        mark = f"%m{self.names} = arith.constant {self.marks} : i64\nfunc.call @print(%m{self.names}) : (i64) -> ()"
        self.marks += 1
        return "\n".join([mark, *(self.statement(depth - 1) for _ in range(2 * bool(depth)))])

    def statement(self, depth):
        self.names += 1
        pick, i = self.random.randrange, f"%i{self.names}"
        kind, start, stop, step = pick(9), pick(3), self.bound(), 1 + pick(3)
        if kind == 0 and self.functions:
            return f"func.call @f{pick(len(self.functions))}(%n) : (index) -> ()"
        body = self.body(depth)
        if kind <= 1:
            return f"scf.for {i} = %c{start} to {stop} step %c{step} {{\n{body}\n}}"
        if kind == 2:
            return f"affine.for {i} = {start} to {pick(6)} step {step} {{\n{body}\n}}"
        if kind == 3:
            return f"scf.forall ({i}, {i}b) = ({start}, 0) to (4, {stop}) step (2, {step}) {{\n{body}\n}}"
        if kind == 4:
            return f"scf.parallel ({i}, {i}b) = (%c{start}, %c0) to (%c4, {stop}) step (%c2, %c{step}) {{\n{body}\n}}"
        if kind == 5:
            return f"affine.parallel ({i}, {i}b) = ({start}, 0) to (4, 3) step (1, {step}) {{\n{body}\n}}"
        if kind == 6:
            test = f"{i} = arith.cmpi slt, %c3, {stop} : index"
            return f"{test}\nscf.if {i} {{\n{body}\n}} else {{\n{self.body(0)}\n}}"
        first, test, change = self.random.choice(
            [
                (start, f"slt, {i}, {stop}", "addi"),
                (start, f"sle, {i}, {stop}", "addi"),
                (start, f"ugt, {stop}, {i}", "addi"),
                (9, f"sge, {i}, {stop}", "subi"),
                (9, f"slt, {stop}, {i}", "subi"),
                (0, f"ne, {i}, %c6", "addi"),
            ]
        )
        return f"""{i}r = scf.while ({i} = %c{first}) : (index) -> index {{
            {i}t = arith.cmpi {test} : index
            scf.condition({i}t) {i} : index
          }} do {{
          ^bb0({i}a: index):
            {body}
            {i}n = arith.{change} {i}a, %c{step} : index
            scf.yield {i}n : index
          }}"""


def printed_counts(program):
    lowered = run("mlir-opt-22", *TO_BRANCHES, *TO_LLVM, text=program.text)
    numbers = run("mlir-runner-22", "--entry-point-result=void", text=lowered).split()
    return [numbers.count(str(mark)) for mark in range(program.marks)]


def counts_by_mark(text):
    ops = list(pdlpy.parse_ir(text).walk())
    runs = RunCounts(ops, size_facts())
    marks = (
        op for op in ops if op.name == "func.call" and op.attributes["callee"].value == "print"
    )
    return {op.operands[0].definition.attributes["value"].value: runs.of(op) for op in marks}


@pytest.mark.slow
@pytest.mark.llvm
@pytest.mark.parametrize("known", [True, False], ids=["constant", "open"])
@pytest.mark.parametrize("seed", range(8))
def test_counts_are_those_of_a_run(seed, known):
    program = Program(seed, known)
    true = printed_counts(program)
    generic = run("mlir-opt-22", "--mlir-print-op-generic", text=program.text)
    branching = run("mlir-opt-22", *TO_BRANCHES, text=program.text)
    assert "scf." not in branching
    for text in program.text, generic, branching:
        found = counts_by_mark(text)
        assert {mark for mark, runs in enumerate(true) if runs} <= set(found)
        for mark, count in found.items():
            assert count.least <= true[mark] <= (sys.maxsize if count.most is None else count.most)
            assert count.doubts or count.least == count.counted == count.most
            assert not (known and count.doubts - {Doubt.UNREACHED})


def stablehlo_loop(start, direction, stop, step, dtype="i32", operands="%i, %stop"):
    """It returns how many turns it took."""
    t = f"tensor<{dtype}>"
    return f"""func.func @main() -> tensor<f32> {{
      %start = stablehlo.constant dense<{start}> : {t}
      %limit = stablehlo.constant dense<{stop}> : {t}
      %zero = stablehlo.constant dense<0.0> : tensor<f32>
      %r:3 = stablehlo.while(%i = %start, %stop = %limit, %turns = %zero) : {t}, {t}, tensor<f32>
      cond {{
        %go = stablehlo.compare {direction}, {operands} : ({t}, {t}) -> tensor<i1>
        stablehlo.return %go : tensor<i1>
      }} do {{
        %step = stablehlo.constant dense<{step}> : {t}
        %next = stablehlo.add %step, %i : {t}
        %minus_one = stablehlo.constant dense<-1.0> : tensor<f32>
        %more = stablehlo.subtract %turns, %minus_one : tensor<f32>
        stablehlo.return %next, %stop, %more : {t}, {t}, tensor<f32>
      }}
      return %r#2 : tensor<f32>
    }}"""


@pytest.mark.slow
@pytest.mark.parametrize(
    "loop",
    [
        (0, "LT", 7, 2),
        (1, "LE", 7, 2),
        (5, "GT", -3, -3),
        (2, "GT", 9, 1, "i32", "%stop, %i"),
        (4, "LT", 2, 1),
    ],
    ids=str,
)
def test_a_stablehlo_loop_takes_the_turns_that_iree_runs(loop, tmp_path):
    text = stablehlo_loop(*loop)
    flags = "--iree-hal-target-device=local", "--iree-hal-local-target-device-backends=vmvx"
    run("iree-compile", "-", *flags, "-o", tmp_path / "loop.vmfb", text=text)
    module = runtime.load_vm_flatbuffer((tmp_path / "loop.vmfb").read_bytes(), driver="local-sync")
    turns = int(np.asarray(module.main()))
    for form in text, run("iree-opt", "--mlir-print-op-generic", text=text):
        assert figures(form, "stablehlo.subtract") == [(turns, turns, turns)]


@pytest.mark.parametrize(
    "text",
    [
        stablehlo_loop(0, "LT", 127, 2, "i8"),
        stablehlo_loop(5, "GE", 0, 255, "ui8"),
        stablehlo_loop(0, "NE", 7, 2),
        stablehlo_loop(0, "LT", 7, -1),
        stablehlo_loop(0, "LT", 7, 0),
        stablehlo_loop(0.0, "LT", 7.0, 1.0, "f32"),
        stablehlo_loop(0, "LT", 7, 1).replace("%next, %stop,", "%next, %next,"),
    ],
    ids=["wraps", "unsigned", "steps over", "moves away", "stands", "float", "the limit moves"],
)
def test_a_loop_that_may_not_stop_at_its_limit_has_no_trip_count(text):
    assert figures(text, "stablehlo.subtract") == [(1, 0, None, "loop")]


def torch_loop(condition):
    return f"""func.func @main(%open: !torch.bool) {{
      %true = torch.constant.bool true
      %false = torch.constant.bool false
      %six = torch.constant.int 6
      torch.prim.Loop %six, %true, init() {{
      ^bb0(%i: !torch.int):
        {MARK}
        torch.prim.Loop.condition {condition}, iter()
      }} : (!torch.int, !torch.bool) -> ()
      return
    }}"""


TOSA_LOOP = f"""func.func @main() {{
  %zero = "tosa.const"() <{{values = dense<0> : tensor<i32>}}> : () -> tensor<i32>
  %r = tosa.while_loop (%i = %zero) : (tensor<i32>) -> tensor<i32> {{
    %ten = "tosa.const"() <{{values = dense<10> : tensor<i32>}}> : () -> tensor<i32>
    %go = tosa.greater %ten, %i : (tensor<i32>, tensor<i32>) -> tensor<i1>
    tosa.yield %go : tensor<i1>
  }} do {{
  ^bb0(%i: tensor<i32>):
    {MARK}
    %two = "tosa.const"() <{{values = dense<2> : tensor<i32>}}> : () -> tensor<i32>
    %next = tosa.add %i, %two : (tensor<i32>, tensor<i32>) -> tensor<i32>
    tosa.yield %next : tensor<i32>
  }}
  return
}}"""
COMPOSITE = 'stablehlo.composite "t.f" {decomposition = @f} : () -> ()\n'


def call(name):
    return f"func.call @{name}() : () -> ()\n"


def private(name, body=MARK):
    return function(body, f"private @{name}()")


def executable(name, variants=("a",), body=MARK):
    target = '#hal.executable.target<"llvm-cpu", "embedded-elf-x86_64">'
    layout = "layout(#hal.pipeline.layout<bindings = []>)"
    inner = "".join(
        f"""hal.executable.variant public @{variant} target({target}) {{
          hal.executable.export public @kernel ordinal(0) {layout}
          builtin.module {{ {function(body, "@kernel()")} }}
        }}\n"""
        for variant in variants
    )
    return f"hal.executable private @{name} {{\n{inner}}}\n"


def dispatching(*entries):
    buffer = "!stream.resource<external>"
    access = f"{{\nrw %in[%c0 for %c4] : {buffer}{{%c4}}\n}}"
    commands = "".join(f"stream.cmd.dispatch {entry} {access}\n" for entry in entries)
    execute = f"%t = stream.cmd.execute with(%r as %in: {buffer}{{%c4}})"
    return function(f"{execute} {{\n{commands}}} => !stream.timepoint", f"@main(%r: {buffer})")


FALLBACK = executable("e").replace(
    "builtin.module {",
    f"""condition(%device: !hal.device) -> i1 {{
      %yes = arith.constant true
      hal.return %yes : i1
    }} fallback(@spare)
    hal.executable.export public @spare ordinal(1) layout(#hal.pipeline.layout<bindings = []>)
    builtin.module {{ {function(MARK, "@spare()")}""",
)
ONCE, SPARE, UNREACHED = (1, 1, 1), (0, 0, 0, "other_variant"), (0, 0, 0, "unreached")
UNDISPATCHED = 1, 0, None, "no_dispatch"
CASES = {
    "a public wrapper": (function(call("f")) + function(MARK, "@f()"), [ONCE]),
    "two entry points": (
        function(call("f")) + function(call("f"), "@other()") + private("f"),
        [(2, 2, 2)],
    ),
    "dead code": (function(MARK) + private("f"), [ONCE, UNREACHED]),
    "a public function that only dead code calls": (
        function(MARK, "@f()") + private("dead", call("f")),
        [ONCE],
    ),
    "only private functions": (private("f") + private("g", call("f") * 2), [(2, 2, 2)]),
    "namesakes in two modules": (
        "".join(f"module {{ {function(call('f') * n)} {private('f')} }}\n" for n in (2, 3)),
        [(2, 2, 2), (3, 3, 3)],
    ),
    "a quoted name": (function(call('"a b"') * 2) + private('"a b"'), [(2, 2, 2)]),
    "a name in a string": (
        function('"t.say"() {text = "@f"} : () -> ()') + private("f"),
        [UNREACHED],
    ),
    "composites": (function(COMPOSITE * 3) + private("f"), [(3, 3, 3)]),
    "an initializer": (
        f"util.initializer {{\n{call('f')}util.return\n}}\n" + function(call("f")) + private("f"),
        [(2, 2, 2, "at_load")],
    ),
    "recursion": (
        function(call("f") * 2) + private("f", f"{MARK}\n{call('f')}"),
        [(2, 2, None, "recursion")],
    ),
    "mutual recursion": (
        function(f"{MARK}\n{call('g')}", "@f()") + function(call("f"), "@g()"),
        [(1, 0, None, "recursion")],
    ),
    "a function as a value": (
        function("%f = func.constant @f : () -> ()") + private("f"),
        [(1, 0, None, "unknown_op")],
    ),
    "an unknown op": (
        function(f'"t.repeat"() ({{\n{MARK}\n}}) : () -> ()'),
        [(1, 0, None, "unknown_op")],
    ),
    "a branch": (
        function(f"scf.if %b {{\n{MARK}\n}} else {{\n{MARK}\n}}"),
        [(1, 0, 1, "branch")] * 2,
    ),
    "blocks that part and join": (
        function(f"cf.cond_br %b, ^a, ^b\n^a:\n{MARK}\ncf.br ^b\n^b:\n{MARK}"),
        [(1, 0, 1, "branch"), ONCE],
    ),
    "an early return": (
        function(f"cf.cond_br %b, ^a, ^b\n^a:\n{MARK}\nreturn\n^b:\n{MARK}"),
        [(1, 0, 1, "branch")] * 2,
    ),
    "a block that repeats itself": (
        function(f"cf.br ^a\n^a:\n{MARK}\ncf.cond_br %b, ^a, ^b\n^b:"),
        [(1, 1, None, "loop")],
    ),
    "an open loop around a counted one": (
        function(
            f"scf.for %i = %c0 to %n step %c1 {{\nscf.for %j = %c0 to %c4 step %c1 {{\n{MARK}\n}}\n}}"
        ),
        [(4, 0, None, "loop")],
    ),
    "a bounded loop": (
        function(
            "%m = util.assume.int %n<umin = 8, umax = 32> : index\n"
            f"scf.for %i = %c0 to %m step %c4 {{\n{MARK}\n}}"
        ),
        [(2, 2, 8, "loop")],
    ),
    "a torch loop": (torch_loop("%true"), [(6, 6, 6)]),
    "a torch loop that stops": (torch_loop("%false"), [ONCE]),
    "a torch loop that may stop": (torch_loop("%open"), [(1, 0, 6, "loop")]),
    "a TOSA loop": (TOSA_LOOP, [(5, 5, 5)]),
    "an export under another name": (
        f"""flow.executable private @e {{
          flow.executable.export public @kernel as("alias")
          builtin.module {{ {function(MARK, "@kernel()")} }}
        }}\n"""
        + function("flow.dispatch @e::@alias() : () -> ()\n" * 2),
        [(2, 2, 2)],
    ),
    "variants": (
        executable("e", "ab") + dispatching(*["{@e::@a::@kernel, @e::@b::@kernel}"] * 3),
        [(3, 3, 3), SPARE],
    ),
    "an executable that is not dispatched": (
        executable("e") + executable("unused") + dispatching("@e::@a::@kernel"),
        [ONCE, UNREACHED],
    ),
    "only executables": (
        executable("e", "ab") + executable("f"),
        [UNDISPATCHED, SPARE, UNDISPATCHED],
    ),
    "a fallback": (FALLBACK, [SPARE, UNDISPATCHED]),
    "a kernel for each workgroup": (
        executable("e", body=f"%id = hal.interface.workgroup.id[0] : index\n{MARK}")
        + dispatching("@e::@a::@kernel"),
        [(1, 0, None, "launch")],
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize(("text", "expected"), CASES.values(), ids=CASES)
def test_each_way_to_reach_an_op_in_custom_and_generic_form(text, expected):
    flags = "--allow-unregistered-dialect", "--mlir-print-op-generic"
    assert figures(text) == figures(run("iree-opt", *flags, text=text)) == expected


def test_calls_that_double_at_each_level_are_followed_once_each():
    levels = [
        f"func.func private @f{n}() {{\n{call(f'f{n + 1}') * 2}return\n}}\n" for n in range(3000)
    ]
    text = function(call("f0")) + "".join(levels) + private("f3000")
    assert figures(text) == [(2**64, 2**64, None, "too_often")]
