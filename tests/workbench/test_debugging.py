"""--trace, --stop-after, --pattern, --strip-comments, bisect, and explain's JSON."""

import json
import sys

import pytest

import pdlpy
from tests.support import EXAMPLE, cli, rewrite, run

RULES = """
pattern add_zero priority 3 { r = arith.addi(x, arith.constant() {value = 0})  replace r with x }
pattern twice priority 2 { r = arith.muli(x, arith.constant() {value = 2})  replace r with arith.addi(x, x) }
pattern mark priority 1 { r = arith.subi(_, _)  annotate r { my.seen = 1 } }
"""
IR = """func.func @f(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %two = arith.constant 2 : i32
  %a = arith.addi %x, %zero : i32
  %b = arith.muli %a, %two : i32
  %c = arith.subi %b, %x : i32
  return %c : i32
}
"""
NARROW = """conversion narrow {
  type f64 -> f32
  retype arith.addf
  pattern negate priority 1 { r = arith.negf(x)  replace r with arith.negf(converted(x)) }
}"""
WIDE = "func.func @f(%x: f64) -> f64 {\n%a = arith.negf %x : f64\n%b = arith.addf %a, %a : f64\nreturn %b : f64\n}\n"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "r.pdl").write_text(RULES)
    (tmp_path / "m.mlir").write_text(IR)
    return tmp_path


def test_a_trace_shows_each_rewrite_and_leaves_the_output_as_it_is(folder):
    done = cli("apply", "r.pdl", "m.mlir", "--trace", cwd=folder)
    assert done.stdout == rewrite(RULES, IR)[0]
    assert done.stderr.startswith("""m.mlir:4:3: rewrite 1: add_zero
- %zero = arith.constant 0 : i32
- %a = arith.addi %x, %zero : i32
  %a becomes %x
m.mlir:5:3: rewrite 2: twice
- %two = arith.constant 2 : i32
- %b = arith.muli %x, %two : i32
+ %pdl_0 = "arith.addi"(%x, %x) : (i32, i32) -> i32
  %b becomes %pdl_0
m.mlir:6:3: rewrite 3: mark
  %c = arith.subi %pdl_0, %x : i32
+   my.seen = 1
""")


@pytest.mark.parametrize("count", range(5))
def test_a_run_stops_after_so_many_rewrites(count):
    module = pdlpy.parse_ir(IR)
    result = pdlpy.apply(pdlpy.parse_patterns(RULES), module, stop_after=count)
    assert [one.pattern for one in result.applied] == ["add_zero", "twice", "mark"][:count]
    assert result.stop_reason == ("stopped" if count < 3 else "fixed_point")
    assert ("%zero" in str(module), "muli" in str(module)) == (count < 1, count < 2)


def test_a_stop_is_no_failure_and_is_said(folder):
    done = cli("apply", "r.pdl", "m.mlir", "--stop-after", 0, cwd=folder)
    assert (done.returncode, done.stdout) == (0, IR) and "stopped after 0" in done.stderr


@pytest.mark.llvm
def test_a_stop_inside_a_conversion_leaves_valid_ir_with_casts():
    module = pdlpy.parse_ir(WIDE)
    pdlpy.apply(pdlpy.parse_patterns(NARROW), module, stop_after=1)
    assert run("mlir-opt-22", text=str(module)).count("unrealized_conversion_cast") == 2


def test_one_pattern_runs_alone(folder):
    done = cli("apply", "r.pdl", "m.mlir", "--pattern", "twice", cwd=folder)
    assert "%zero" in done.stdout and "muli" not in done.stdout and "my.seen" not in done.stdout
    done = cli("apply", "r.pdl", "m.mlir", "--pattern", "twise", cwd=folder)
    assert done.returncode == 2 and "did you mean 'twice'" in done.stderr


def failing_on(text):
    return [
        sys.executable,
        "-c",
        f"import sys; sys.exit({text!r} in open(sys.argv[1]).read())",
        "{}",
    ]


@pytest.mark.parametrize(
    ("text", "status", "first_line"),
    [
        ("%pdl_0", 0, "m.mlir:5:3: rewrite 2: twice"),
        ("my.seen", 0, "m.mlir:6:3: rewrite 3: mark"),
        ("nothing", 1, "The command still passes after all 3 rewrites."),
        ("func", 2, ""),
    ],
)
def test_bisect(folder, text, status, first_line):
    done = cli("bisect", "r.pdl", "m.mlir", "--", *failing_on(text), cwd=folder)
    assert (done.returncode, done.stdout.partition("\n")[0]) == (status, first_line)


def test_bisect_takes_few_runs():
    lines = [f"%{n} = arith.subi %x, %x : i{n + 1}" for n in range(200)]
    ir = "\n".join(
        f"func.func @f{n}(%x: i{n + 1}) {{ {line}\nreturn }}" for n, line in enumerate(lines)
    )
    report = pdlpy.bisect(pdlpy.parse_patterns(RULES), pdlpy.parse_ir(ir), failing_on("} : i77\n"))
    assert (report.rewrite.location.line, report.rewrites) == (153, 200) and report.runs <= 10
    assert json.loads(report.to_json())["rewrite"]["pattern"] == "mark"


def test_bisect_can_blame_a_conversion_s_retyping():
    report = pdlpy.bisect(pdlpy.parse_patterns(NARROW), pdlpy.parse_ir(WIDE), failing_on("%x: f32"))
    assert (report.rewrite, report.conversion) == (None, "narrow")


def test_comments_can_be_left_out_and_nothing_else_is():
    text = '// a\r\n  // CHECK: x\r\n"t.a"() {s = "//", u = #t.u<http://x>} : () -> () // b\r\n// -----\r\n// c'
    kept = '"t.a"() {s = "//", u = #t.u<http://x>} : () -> ()\r\n// -----\r\n'
    assert pdlpy.strip_comments(text) == kept


def test_a_check_line_that_would_match_itself_is_warned_of(folder):
    arguments, text = ("apply", folder / "r.pdl", "-"), f"// CHECK: never\n{IR}"
    assert "<stdin>:1:1: warning: FileCheck" in cli(*arguments, input=text).stderr
    assert cli(*arguments, "--warnings-as-errors", input=text).returncode == 1
    done = cli(*arguments, "--strip-comments", "--warnings-as-errors", input=text)
    assert done.returncode == 0 and "never" not in done.stdout


def test_explain_as_json():
    ops = json.loads(cli("explain", "rocm", EXAMPLE, "--format", "json").stdout)["ops"]
    (missed,) = (op for op in ops if op["line"] == 29)
    assert missed["winner"] is None and sum(bool(op["winner"]) for op in ops) >= 4
    assert missed["misses"][0]["failures"][0]["reason"] == "N = 1152 is not a multiple of 256"
