"""The driver, the prover and the manual have one list of the grounds for a refusal."""

import re

import pytest

import pdlpy
from pdlpy.proofs.smt.certainty import RULED_OUT_BY
from pdlpy.rewrite.legality.checker import CHECKS
from pdlpy.rules.refusals import Ground
from tests.support import REPOSITORY, rewrite

IR = """func.func private @taken(i1)
func.func @f(%x: f32, %m: memref<f32>) -> f32 {
  %old = memref.load %m[] : memref<f32>
  memref.store %x, %m[] : memref<f32>
  %sum = "arith.addf"(%old, %x) <{roundingmode = 1 : i32}> : (f32, f32) -> f32
  %negated = arith.negf %sum : f32
  %hidden = my.op %x : f32
  %user = math.exp %hidden : f32
  return %negated : f32
}"""
# For each ground: a root, and a rule on it that is refused on that ground in the module above.
REFUSED = {
    Ground.REQUIREMENTS: ("arith.negf(x)", "require uses(x) == 2 annotate r {k}"),
    Ground.VALUES: ("arith.negf(x)", 'annotate r {k = attr(r, "missing")}'),
    Ground.TEXT: ("math.exp(x)", "root r annotate definer(x) {k}"),
    Ground.DEFINITIONS: ("arith.negf(x)", "replace r with arith.addi(x, x)"),
    Ground.OVERSIGHT: ("arith.addf(x, y)", "replace r with t.add(x, y)"),
    Ground.PLACE: (
        "arith.addf(x, y)",
        "x = memref.load(m) replace r with t.load_add(m, y) {attrs(r)...}",
    ),
    Ground.TERMINATORS: ("func.return(x)", "erase r"),
    Ground.SYMBOLS: ("arith.negf(x)", 'replace r with call("taken", x)'),
    Ground.PRIORITY: ("arith.addf(x, y)", "annotate r {tile = 2}"),
}
ABOVE = (
    "pattern top priority 3 { n = arith.negf(s) s = arith.addf(_, _) root n annotate s {tile = 1} }"
)


def test_each_ground_has_its_check_its_proof_and_its_row():
    manual = (REPOSITORY / "docs/language.md").read_text()
    table = manual.partition("| about | a rewrite is refused if |")[2].partition("\n\n")[0]
    assert re.findall(r"^\| (\w+) \|", table, re.MULTILINE) == [one.value for one in Ground]
    assert [Ground.REQUIREMENTS, Ground.VALUES, *CHECKS] == list(RULED_OUT_BY) == list(Ground)
    assert [*REFUSED, Ground.SURROUNDINGS] == list(Ground)


@pytest.mark.parametrize("ground", REFUSED, ids=lambda ground: ground.value)
def test_a_pattern_that_wins_after_a_refusal_is_not_proved_shadowed(ground):
    root, rest = REFUSED[ground]
    match = rest.partition("replace")[0] if ground is Ground.PLACE else ""
    patterns = pdlpy.parse_patterns(f"""{ABOVE if ground is Ground.PRIORITY else ""}
      pattern high priority 2 {{ r = {root} {rest} }}
      pattern low priority 1 shadowed_by high {{ r = {root} {match} annotate r {{fired}} }}""")
    _, result = rewrite(patterns, IR)
    assert [one.pattern for one in result.refused] == ["high"]
    assert result.counts["low"] == 1
    about_low = [one for one in pdlpy.check(patterns).findings if one.pattern == "low"]
    assert [one.kind for one in about_low] in (["not_shadowed"], ["unknown"])
    assert not pdlpy.check(patterns).passed


def test_a_pattern_that_is_there_for_the_refusals_of_another_is_no_finding():
    patterns = pdlpy.parse_patterns("""
      pattern high priority 2 { mm = contraction _ (a, b, _) replace mm with t.mm(a, b) }
      pattern low priority 1 { mm = contraction _ (a, b, acc) replace mm with t.mm(a, b, acc) }""")
    assert pdlpy.check(patterns).findings == ()


def test_a_shadow_that_is_proved_holds_where_the_surroundings_refuse():
    patterns = pdlpy.parse_patterns("""
      pattern high priority 2 { r = arith.addi(x, y) -> T replace r with t.add(x, y) -> T }
      pattern low priority 1 shadowed_by high { r = arith.addi(x, y) -> _ annotate r {fired} }""")
    ir = """func.func @f(%m: memref<?xf32>, %n: index) -> f32 {
      %r = scf.execute_region -> f32 {
        %at = arith.addi %n, %n : index
        %v = affine.load %m[symbol(%at)] : memref<?xf32>
        scf.yield %v : f32
      }
      return %r : f32
    }"""
    text, result = rewrite(patterns, ir)
    assert (text, [one.pattern for one in result.refused]) == (ir, ["high"])
    assert pdlpy.check(patterns).passed
