"""Phases, from the language to each command that takes patterns."""

import json

import pytest

import pdlpy
from pdlpy.reports.coverage.page import precedence
from tests.support import EXAMPLE, cli, rewrite, run

IR = """\
func.func @f(%a: i32, %b: i32) -> i32 {
  %0 = arith.addi %a, %b : i32
  return %0 : i32
}
"""
MATMUL = """\
func.func @f(%a: tensor<4x8xf32>, %b: tensor<8x4xf32>, %c: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %0 = linalg.matmul ins(%a, %b : tensor<4x8xf32>, tensor<8x4xf32>)
    outs(%c : tensor<4x4xf32>) -> tensor<4x4xf32>
  return %0 : tensor<4x4xf32>
}
"""
PDL = """\
pdl.pattern @drop : benefit(1) {
  %a = operand
  %b = operand
  %t = type
  %op = operation "arith.subi"(%a, %b : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %op { replace %op with (%a : !pdl.value) }
}
"""


def mark(name, value, priority=1, op="addi", key="tag", head=""):
    body = f"x = arith.{op}(_, _) annotate x {{ {key} = {value} }}"
    return f"pattern {name} priority {priority} {head} {{ {body} }}"


def turn(name, old, new, priority=1):
    body = f"x = arith.{old}(a, b) -> T replace x with arith.{new}(a, b) -> T"
    return f"pattern {name} priority {priority} {{ {body} }}"


def matmul(name, where="true", action="annotate mm { tile = 4 }", head="priority 1"):
    match = 'mm = contraction "mk,kn->mn" (a: f32[M, K], _, _)'
    return f"pattern {name} {head} {{ {match} where {where} {action} }}"


def phased(*bodies):
    names = "one", "two", "three"
    return "\n".join(f"phase {name} {{ {body} }}" for name, body in zip(names, bodies))


def load(*bodies):
    return pdlpy.parse_patterns(phased(*bodies))


def saved(folder, text, name="rules.pdl"):
    (folder / name).write_text(text)
    return folder / name


def applied(patterns, ir=IR):
    return [(one.phase, one.pattern) for one in rewrite(patterns, ir)[1].applied]


# Running


def test_phases_run_as_written_whatever_their_names_and_priorities():
    text = f"phase z {{ {turn('down', 'addi', 'subi')} }} phase a {{ {mark('top', 1, 9)} }}"
    assert applied(text) == [("z", "down")]
    patterns = pdlpy.parse_patterns(text)
    assert (patterns.phases, patterns.names) == (("z", "a"), ("down", "top"))


def test_a_phase_reaches_its_fixed_point_and_does_not_run_again():
    there = turn("a", "addi", "subi") + turn("b", "subi", "muli")
    text, result = rewrite(phased(there, turn("back", "muli", "addi")), IR)
    assert [one.pattern for one in result.applied] == ["a", "b", "back"]
    assert result.settled and result.unsettled_phase is None
    assert "arith.addi" in run("mlir-opt-22", text=text)


def test_claims_and_precedence_end_with_the_phase():
    text, result = rewrite(phased(mark("high", 1, 9), mark("low", 2, 0)), IR)
    assert "tag = 2" in text and not result.refused and not result.ties


def test_ties_and_refusals_of_every_phase_are_kept():
    erase = "pattern gone priority 1 { x = arith.addi(_, _) erase x }"
    _, result = rewrite(phased(erase, mark("a", 1) + mark("b", 2), ""), IR)
    assert [one.pattern for one in result.refused] == ["gone"]
    assert [one.patterns for one in result.ties] == [("a", "b")]


def test_the_limit_is_for_all_phases_together():
    patterns = load(mark("a", 1), mark("b", 2), mark("c", 3))
    assert pdlpy.apply(patterns, pdlpy.parse_ir(IR), max_rewrites=3).settled
    result = pdlpy.apply(patterns, pdlpy.parse_ir(IR), max_rewrites=2)
    assert (len(result.applied), result.unsettled_phase, result.cycle) == (2, "three", ("c",))


def test_a_cycle_is_told_with_its_phase_and_stops_the_run(tmp_path):
    cycle = turn("ping", "addi", "subi") + turn("pong", "subi", "addi")
    text = phased(mark("early", 1), cycle, mark("late", 2))
    done = cli("apply", saved(tmp_path, text), "-", "--max-rewrites", 4, input=IR)
    assert (done.returncode, done.stdout) == (1, "")
    assert "in phase two after 4 steps" in done.stderr
    assert done.stderr.endswith("still firing: ping, pong\n")
    told = str(pdlpy.explain(pdlpy.parse_patterns(text), pdlpy.parse_ir(IR), pattern="late"))
    assert "Phase three was not run, since phase two did not settle." in told


def test_apply_counts_each_phase_apart(tmp_path):
    rules = saved(tmp_path, phased(mark("a", 1), turn("b", "addi", "subi")))
    assert cli("apply", rules, "-", input=IR).stderr.splitlines() == [
        "pdlpy: 1 op annotated in <stdin> by phase one",
        "      1 a",
        "pdlpy: 1 op rewritten in <stdin> by phase two",
        "      1 b",
    ]


def test_find_matches_tries_every_phase_on_the_module_as_it_is():
    patterns = load(turn("a", "addi", "subi"), mark("b", 1, 9) + mark("c", 1, op="subi"))
    found = pdlpy.find_matches(patterns, pdlpy.parse_ir(IR))
    assert [(one.phase, one.pattern) for one in found] == [("one", "a"), ("two", "b")]


# The language


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("phase a {}\n" + mark("p", 1), 2, "this pattern is outside any phase"),
        (mark("p", 1) + "\nphase a {}", 1, "there is a phase at <patterns>:2:"),
        ("phase a {\nphase b {} }", 2, "phases do not nest"),
        ("phase a { if true {\nphase b {} } }", 2, "phase b is inside phase a"),
        ("phase a {}\nphase a {}", 2, "duplicate phase 'a'; the first is at <patterns>:1:"),
        ("for n in (1, 2) {\nphase a {} }", 2, "put ${...} in its name"),
        ('phase "" {}', 1, "a phase needs a name"),
        (phased(mark("p", 1), mark("p", 2)), 2, "duplicate pattern 'p'"),
        (phased(mark("p", 1, 2), mark("q", 2, head="shadowed_by p")), 2, "is in phase one"),
        (phased("const N = 1", mark("p", "N")), 2, "'N' is not bound"),
        ('if true { phase a {\ninclude "rocm" } }', 2, "or right inside a phase that is there"),
        (phased('include "rocm"', 'include "rocm"'), 2, "already included in the phase at"),
    ],
)
def test_mistakes_have_a_place(text, line, message):
    with pytest.raises(pdlpy.PdlError) as caught:
        pdlpy.parse_patterns(text)
    assert message in caught.value.message
    assert caught.value.location.line == line


def test_a_phase_has_its_own_names_but_shares_its_parameters():
    text = "const N = 1 def twice(n) = 2 * n\n" + phased(
        "const N = 5 param extra = 0" + mark("a", "twice(N)", key="a"),
        mark("b", "N + extra", key="b"),
    )
    assert "a = 10, b = 8" in rewrite(text, IR, params={"extra": 7})[0]


def test_families_and_guards_hold_phases_and_stand_in_them():
    inner = f"for k in (1, 2) {{ if k == n {{ {mark('p${n}', 'k')} }} }}"
    text = (
        f"param on = true for n in (2, 1) {{ if on or n == 1 {{ phase s${{n}} {{ {inner} }} }} }}"
    )
    assert applied(text) == [("s2", "p2"), ("s1", "p1")]
    assert pdlpy.parse_patterns(text, {"on": False}).phases == ("s1",)


def test_phase_is_still_a_name():
    text = "const phase = 3 phase phase { " + mark("phase", "phase", key="phase") + " }"
    assert "phase = 3" in rewrite(text, IR)[0]


def test_a_library_in_a_phase_does_what_it_does_alone():
    text = 'phase pick { include "rocm" }'
    alone = pdlpy.load_patterns("rocm", {"arch": "gfx942"})
    inside = pdlpy.parse_patterns(text, {"arch": "gfx942"})
    assert inside.names == alone.names
    after, result = rewrite(inside, EXAMPLE.read_text())
    assert {one.phase for one in result.applied} == {"pick"}
    assert after == rewrite(alone, EXAMPLE.read_text())[0]


def test_included_phases_stand_where_they_are_included(tmp_path):
    saved(tmp_path, "phase b {} phase a {}", "middle.pdl")
    rules = saved(tmp_path, 'phase z {} include "middle.pdl" phase y {} include "middle.pdl"')
    assert pdlpy.load_patterns(rules).phases == ("z", "b", "a", "y")


def test_included_names_are_shared_and_a_phase_cannot_change_them(tmp_path):
    saved(tmp_path, "const N = 1", "names.pdl")
    saved(tmp_path, 'include "names.pdl"' + mark("a", "N", key="a"), "first.pdl")
    text = phased('const N = 5 include "first.pdl"', 'include "names.pdl"' + mark("b", "N"))
    assert "a = 1, tag = 1" in rewrite(pdlpy.load_patterns(saved(tmp_path, text)), IR)[0]


def test_pdl_can_be_included_in_a_phase(tmp_path):
    saved(tmp_path, PDL, "drop.mlir")
    text = phased(turn("a", "addi", "subi"), 'const P = 7 include "drop.mlir" priority P')
    patterns = pdlpy.load_patterns(saved(tmp_path, text))
    assert applied(patterns) == [("one", "a"), ("two", "drop")]
    assert patterns.rules[1].priority == 7


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('phase a { include "phased.pdl" }', "include its file outside any phase"),
        ('phase a {} include "plain.pdl"', "this pattern is outside any phase"),
        ('include "phased.pdl" include "drop.mlir"', "this file of rules is outside any phase"),
        ('include "phased.pdl" phase a { include "phased.pdl" }', "already included outside"),
        (phased('include "drop.mlir"', 'include "drop.mlir"'), "a pattern has one phase"),
        (phased('include "plain.pdl" include "via.pdl"', 'include "via.pdl"'), "has one phase"),
    ],
)
def test_includes_that_would_lose_a_phase_are_refused(tmp_path, text, message):
    saved(tmp_path, phased(mark("p", 1)), "phased.pdl")
    saved(tmp_path, mark("q", 1), "plain.pdl")
    saved(tmp_path, 'include "plain.pdl"', "via.pdl")
    saved(tmp_path, PDL, "drop.mlir")
    with pytest.raises(pdlpy.PdlError, match=message):
        pdlpy.load_patterns(saved(tmp_path, text))


# Reports


def test_check_compares_patterns_within_a_phase():
    assert not pdlpy.check(load(mark("a", 1, 2), mark("b", 2), mark("c", 3))).findings
    report = pdlpy.check(load(mark("a", 1, 9), mark("b", 2, 2) + mark("c", 3)))
    (finding,) = json.loads(report.to_json())["findings"]
    assert [finding[key] for key in ("kind", "by", "phase")] == ["shadowed", ["b"], "two"]
    assert "as the input of phase two" in str(report) and report.patterns == 3


def test_explain_judges_a_pattern_on_the_ir_that_its_phase_gets():
    tagged = 'pattern tagged priority 1 { x = arith.subi(_, _) where has(x, "tag") }'
    patterns = load(turn("a", "addi", "subi"), tagged + mark("late", 1), mark("c", 1, op="subi"))
    told = pdlpy.explain(patterns, pdlpy.parse_ir(IR))
    assert [(s.phase, s.op, s.winner, [m.pattern for m in s.misses]) for s in told.ops] == [
        ("one", "arith.addi", "a", []),
        ("two", "arith.subi", None, ["tagged"]),  # although phase three sets the tag
        ("three", "arith.subi", "c", []),
    ]
    assert "Phase one, on the input:" in str(told)
    late = str(pdlpy.explain(patterns, pdlpy.parse_ir(IR), pattern="late"))
    assert late.endswith("\n\nPhase two, on the IR that phase one leaves: no candidate op.")
    assert len(pdlpy.explain(patterns, pdlpy.parse_ir(IR), line=2).ops) == 3


def test_explain_counts_an_op_once():
    told = pdlpy.explain(load(mark("a", 1), mark("b", 2)), pdlpy.parse_ir(IR))
    assert "takes 1 of 1 candidate op " in str(told)
    assert [(story.winner, story.lost) for story in told.ops] == [("a", ()), ("b", ())]


def survey(*bodies):
    return pdlpy.coverage(load(*bodies), [pdlpy.parse_ir(MATMUL)])


def test_coverage_credits_the_winner_of_each_phase(tmp_path):
    report = survey(matmul("a", head="priority 2"), matmul("b"))
    data = json.loads(report.to_json())
    rows = [(p["phase"], p["name"], p["applied"], p["lost_to"]) for p in data["patterns"]]
    assert rows == [("one", "a", 1, {}), ("two", "b", 1, {})]
    assert data["phases"] == ["one", "two"] and data["models"][0]["covered"] == 1
    assert ["two", "b", "1", "1", "1"] in [line.split() for line in str(report).split("\n")]
    assert '<td class="code">two</td>' in report.to_html()
    assert precedence(report) == ([], [])
    baseline = saved(tmp_path, report.to_json(), "old.json")
    assert not report.lost_since(baseline)
    merged = survey(matmul("a", head="priority 2") + matmul("b"))
    assert [(one.pattern, one.still_matches) for one in merged.lost_since(baseline)] == [
        ("b", True)
    ]


def test_the_last_phase_to_take_an_op_says_whether_it_is_covered():
    veto = matmul("no", action="", head="priority 1 veto")
    assert survey(veto, matmul("yes")).models[0].covered == 1
    assert survey(matmul("yes"), veto).models[0].covered == 0
    assert survey(matmul("yes"), matmul("far", "M > 9")).models[0].covered == 1


def test_the_nearest_miss_is_that_of_any_phase():
    near, far = matmul("near", "M > 9"), matmul("far", "M > 9, K > 9")
    for bodies in (near, far), (far, near):
        assert survey(*bodies).models[0].uncovered[0].nearest_miss.pattern == "near"


def test_reports_on_a_file_with_no_phases_do_not_speak_of_them():
    patterns, module = pdlpy.parse_patterns(mark("a", 1) + mark("b", 2)), pdlpy.parse_ir(IR)
    covered, checked = pdlpy.coverage(patterns, [module]), pdlpy.check(patterns)
    texts = [covered, covered.to_json(), covered.to_html(), checked, checked.to_json()]
    assert not any("phase" in str(one).lower() for one in (*texts, pdlpy.explain(patterns, module)))


@pytest.mark.parametrize(("where", "line"), [("M > 9", None), ("M > 1", 2)])
def test_drafts_get_a_last_phase(tmp_path, where, line):
    rules = saved(tmp_path, f"phase drafts {{ {matmul('a', where)} }}")
    text = pdlpy.suggest(pdlpy.load_patterns(rules), pdlpy.parse_ir(MATMUL), line=line)
    drafts = pdlpy.load_patterns(saved(tmp_path, text, "drafts.pdl"))
    assert applied(drafts, MATMUL)[-1] == ("drafts_2", drafts.names[-1])
    assert pdlpy.check(drafts).passed


def test_an_op_that_an_early_phase_covers_gets_no_draft(tmp_path):
    rules = saved(tmp_path, phased(matmul("a"), matmul("b", "M > 9")))
    assert "pattern" not in pdlpy.suggest(pdlpy.load_patterns(rules), pdlpy.parse_ir(MATMUL))


# diff and convert

FIRST, SECOND = mark("first", 1, 2), mark("second", 2)
TO_SUB, ON_SUB = turn("to_sub", "addi", "subi"), mark("on_sub", 1, op="subi")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (phased(FIRST, SECOND), phased(SECOND, FIRST)),
        (phased(FIRST, SECOND), phased(FIRST + SECOND)),
        (FIRST + SECOND, phased(FIRST, SECOND)),
        (phased(TO_SUB, ON_SUB), phased(ON_SUB, TO_SUB)),
        (phased(FIRST + SECOND, ON_SUB), phased(FIRST, SECOND + ON_SUB)),
        (
            phased(ON_SUB + mark("m", 1, op="muli"), TO_SUB, mark("x", 1, op="xori")),
            phased(mark("m", 1, op="muli"), TO_SUB, ON_SUB + mark("x", 1, op="xori")),
        ),
    ],
)
def test_moving_a_pattern_or_a_phase_is_a_difference(old, new):
    sets = pdlpy.parse_patterns(old), pdlpy.parse_patterns(new)
    for pair in sets, sets[::-1]:
        report = pdlpy.diff(*pair)
        assert report.same is False
        for one in report.differences:
            assert rewrite(old, one.witness)[0] != rewrite(new, one.witness)[0]
        assert pdlpy.diff(*pair, [pdlpy.parse_ir(IR)]).same is False


def test_names_of_phases_and_empty_phases_make_no_difference():
    renamed = f"phase x {{ {FIRST} }} phase y {{}} phase z {{ {mark('other', 2, 7)} }}"
    assert pdlpy.diff(load(FIRST, SECOND), pdlpy.parse_patterns(renamed)).same is True
    assert pdlpy.diff(load("", FIRST), pdlpy.parse_patterns(FIRST)).same is True


def test_a_difference_that_a_later_phase_undoes_is_not_claimed():
    report = pdlpy.diff(load(FIRST, SECOND), load(mark("first", 5), SECOND))
    assert report.same is None and report.undecided[0].startswith("in phase one, ")


def test_a_harmless_move_is_undecided_with_one_doubt_for_each_pair_of_phases():
    both = mark("m", 1, op="muli") + mark("x", 1, op="xori")
    report = pdlpy.diff(load(FIRST, both), load(both, FIRST))
    assert report.same is None and len(report.undecided) == 2
    assert report.undecided[0].endswith("(and 2 more doubts)")


@pytest.mark.parametrize("changed", ["a", "b"])
def test_diff_blames_the_phase_that_changed(changed):
    old = load(*(mark(key, 1, key=key) for key in "ab"))
    new = load(*(mark(key, 1 + (key == changed), key=key) for key in "ab"))
    for inputs in None, [pdlpy.parse_ir(IR)]:
        found = pdlpy.diff(old, new, inputs).differences
        assert [(one.old, one.new) for one in found] == [(changed, changed)]


@pytest.mark.parametrize(
    ("to", "first", "second"),
    [("pdl", TO_SUB, turn("b", "subi", "muli")), ("tuning-spec", matmul("a"), matmul("b"))],
)
def test_one_phase_can_be_exported_and_two_cannot(to, first, second):
    exported = pdlpy.parse_patterns(pdlpy.convert(load(first, ""), to=to))
    assert exported.names[0] == load(first).names[0]
    with pytest.raises(pdlpy.PdlError, match="cannot write phase two after phase one") as caught:
        pdlpy.convert(load(first, second), to=to, skip_unsupported=True)
    assert caught.value.location.line == 2
