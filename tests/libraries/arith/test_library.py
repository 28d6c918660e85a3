"""The arith library: it is proved, keeps values, and does as much as MLIR's canonicalizer."""

import re

import pytest

import pdlpy
from pdlpy.analysis import copies
from tests.libraries.arith import running
from tests.libraries.arith.programs import Program
from tests.support import run

ARITH = pdlpy.load_patterns("arith")
# MLIR 22 makes these rewrites, and they are wrong.
WRONG = pdlpy.parse_patterns("""
    for kind in ("index_cast", "index_castui") {
      pattern ${kind} priority 1 { op = arith.${kind}(arith.${kind}(x: T)) -> T  replace op with x }
    }
    for kind in ("sitofp", "uitofp") {
      pattern ${kind} priority 1 {
        op = arith.truncf(arith.${kind}(x)) -> T
        replace op with arith.${kind}(x) -> T
      }
    }
""")
# And it folds these as if every index had 64 bits.
ON_INDICES = pdlpy.parse_patterns("""pattern on_indices priority 1 {
  op = _(arith.constant() -> T, arith.constant())  where dtype(T) == index
}""")


def simplified(text, patterns=ARITH):
    module = pdlpy.parse_ir(text)
    result = pdlpy.apply(patterns, module)
    assert (result.stop_reason, result.ties, result.refused) == ("fixed_point", (), ())
    return str(module)


def functions(text):
    """Each by its name, as MLIR prints it."""
    found = re.finditer(r"func.func @(\w+).*?\n  }", run("mlir-opt-22", text=text), re.S)
    return {one[1]: one[0] for one in found}


def op_count(function):
    return len(re.findall(r"= (?:arith|ub)\.", function))


def body(text):
    (function,) = functions(simplified(text)).values()
    return [line.strip() for line in function.splitlines()[1:-1]]


@pytest.mark.slow
def test_every_pattern_is_proved():
    verdicts = pdlpy.verify(ARITH, timeout=300, jobs=2).patterns
    assert [(one.name, one.reason) for one in verdicts if one.verdict != "proved"] == []
    assert len(verdicts) == len(ARITH.names) >= 300


@pytest.mark.slow
def test_check_finds_no_error():
    assert pdlpy.check(ARITH).passed


@pytest.mark.slow
def test_the_rewrites_that_are_left_out_are_wrong():
    assert {one.verdict for one in pdlpy.verify(WRONG, timeout=300).patterns} == {"wrong"}


def test_it_leaves_no_more_ops_than_mlir():
    text = "".join(Program(seed, may_have_poison=True).text for seed in range(350))
    ours = functions(simplified(text))
    theirs = functions(run("mlir-opt-22", "--canonicalize", text=text))
    longer = [one for name, one in ours.items() if op_count(one) > op_count(theirs[name])]
    assert len(ours) == 350
    longer = [one for one in longer if not pdlpy.find_matches(ON_INDICES, pdlpy.parse_ir(one))]
    assert [one for one in longer if simplified(one, WRONG) == one] == []


@pytest.mark.slow
def test_it_keeps_the_values():
    programs = list(map(Program, range(1000, 1200)))
    text = "".join(one.text for one in programs)
    driver, names = running.driver(programs, tries=2)
    before, after = (running.printed(one + driver) for one in (text, simplified(text)))
    assert len(before) == len(after) == len(names) > 500
    assert {name for name, old, new in zip(names, before, after) if old != new} == set()


@pytest.mark.parametrize(
    ("second", "expected"), [(20, "%c120_i8 overflow<nsw> : i8"), (100, "%c-56_i8 : i8")]
)
def test_a_flag_stays_only_where_it_is_right(second, expected):
    lines = body(f"""func.func @f(%x: i8) -> i8 {{
      %a = arith.constant 100 : i8
      %b = arith.constant {second} : i8
      %0 = arith.addi %x, %a overflow<nsw> : i8
      %1 = arith.addi %0, %b overflow<nsw, nuw> : i8
      return %1 : i8
    }}""")
    assert lines[1] == f"%0 = arith.addi %arg0, {expected}"


def test_a_rounding_mode_stops_a_fold():
    text = """func.func @f() -> f32 {
      %a = arith.constant 0.1 : f32
      %0 = "arith.mulf"(%a, %a) <{roundingmode = 1 : i32}> : (f32, f32) -> f32
      return %0 : f32
    }"""
    assert simplified(text) == text


def test_a_matrix_is_folded_element_by_element():
    lines = body("""func.func @f() -> tensor<2x2xi8> {
      %a = arith.constant dense<[[1, 2], [3, 100]]> : tensor<2x2xi8>
      %b = arith.constant dense<2> : tensor<2x2xi8>
      %0 = arith.muli %a, %b : tensor<2x2xi8>
      return %0 : tensor<2x2xi8>
    }""")
    assert lines[0] == "%cst = arith.constant dense<[[2, 4], [6, -56]]> : tensor<2x2xi8>"


def test_only_equal_constants_in_scope_are_merged():
    text = """%outside = arith.constant 0.0 : f32
    "t.keep"(%outside) : (f32) -> ()
    func.func @f(%c: i1) {
      %zero = arith.constant 0.0 : f32
      %minus = arith.constant -0.0 : f32
      scf.if %c {
        %again = arith.constant 0.0 : f32
        %one = arith.constant 1.0 : f32
        "t.keep"(%again, %one) : (f32, f32) -> ()
      }
      %later = arith.constant 1.0 : f32
      "t.keep"(%zero, %minus, %later) : (f32, f32, f32) -> ()
      return
    }"""
    result = simplified(text)
    assert re.findall(r"%(\w+) = ", result) == ["outside", "zero", "minus", "one", "later"]
    assert '"t.keep"(%zero, %one)' in result


def test_the_work_of_merging_constants_is_linear(monkeypatch):
    def work(count):
        lines = [
            f'%v{n} = arith.subi %x, %x : i32\n"t.keep"(%v{n}) : (i32) -> ()' for n in range(count)
        ]
        asked.clear()
        result = simplified("\n".join(["func.func @f(%x: i32) {", *lines, "return }"]))
        assert result.count("arith.") == 1
        return len(asked)

    asked, identity = [], copies._identity
    monkeypatch.setattr(copies, "_identity", lambda *given: asked.append(given) or identity(*given))
    assert work(800) < 4.5 * work(200)


@pytest.mark.parametrize(
    "rule",
    [
        """op = arith.subi(arith.constant() {value = a}, arith.constant() {value = b}) -> T
        let results = [int(e[1]) - int(e[0]) for e in side_by_side(a, b)]
        replace op with arith.constant() {value = from_elements(T, results)}""",
        """op = arith.mului_extended(x, y)  where uses(op.1) == 1
        replace op with (arith.muli(x, y) -> type(x), x)""",
        """op = arith.constant() -> T  let copy = earlier_copy(op)  where present(copy)
        replace op with arith.addi(copy, copy) -> T""",
    ],
)
def test_a_wrong_use_of_what_folds_need_is_refuted(rule):
    patterns = pdlpy.parse_patterns(f"pattern p priority 1 {{ {rule} }}")
    assert pdlpy.verify(patterns).patterns[0].verdict == "wrong"
