"""What pdlpy cannot honour is refused by name and line, or listed if it is skipped."""

import json

import pytest

import pdlpy
from tests.frontend.importers.judge import ALIASES, function
from tests.frontend.importers.pdl_cases import CASES, pdl_text
from tests.frontend.importers.specs import OP, VALUE, named, operand, spec
from tests.support import EXAMPLE, cli, rewrite

MATMUL = [named("linalg.matmul")]
DAG = f"""%ins, %outs = transform.iree.match.cast_compatible_dag_from_root %op {{
  ^bb0(%x: tensor<?xf32>, %spare: f32):
    %0 = math.exp %x : tensor<?xf32>
  }} : ({OP}) -> ({VALUE}, {VALUE})"""


def refused(text, **options):
    """The message, and the line that it points at."""
    with pytest.raises(pdlpy.PdlError) as caught:
        pdlpy.parse_patterns(text, **options)
    return caught.value.message, text.splitlines()[caught.value.location.line - 1]


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        (DAG, "no op that it compares takes %spare"),
        (
            f"%b:5 = transform.iree.match.attention %op, query_type = f16 : {OP} -> !transform.param<i64>",
            "transform.iree.match.attention is not written in a form that pdlpy knows",
        ),
        (f"transform.print %op : {OP}", "transform.print is not supported"),
        (operand("v", "except(0)"), "transform.get_operand"),
        (operand("v", "0, 1"), "only one operand"),
        (operand("v", "except(0)"), "transform.get_operand is not written in a form"),
        (f"transform.include @apply failures(suppress) (%op) : ({OP}) -> ()", "propagate"),
        (
            f"transform.include @lost failures(propagate) (%op) : ({OP}) -> ()",
            "@lost is not defined",
        ),
        (f"transform.include @odd failures(propagate) (%op) : ({OP}) -> ()", "past the limit"),
        (f'transform.annotate %op "early" : {OP}', "transform.annotate is not supported here"),
    ],
)
def test_a_matcher(line, reason):
    text = spec({"before": MATMUL, "odd": [line], "after": MATMUL})
    message, shown = refused(text)
    assert message.startswith("cannot honour odd: ") and reason in message
    assert shown.strip() == line.splitlines()[0]
    patterns = pdlpy.parse_patterns(text, skip_unsupported=True)
    assert patterns.names == ("before", "after")
    assert len(patterns.skipped) == 1 and reason in patterns.skipped[0]


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("foreach_match in", "foreach_match restrict_root in", "restrict_root"),
        ("%done =", f"transform.print %root : {OP}\n%done =", "transform.print is not supported"),
    ],
)
def test_a_step_of_the_entry_point(old, new, reason):
    text = spec({"only": MATMUL}).replace(old, new)
    message, shown = refused(text)
    assert reason in message and new.splitlines()[0] in shown
    assert reason in pdlpy.parse_patterns(text, skip_unsupported=True).skipped[0]


def test_a_list_is_not_widened_when_the_step_that_narrows_it_is_skipped():
    narrow = f'%some = transform.structured.match ops{{["func.func"]}} in %root : ({OP}) -> {OP}'
    text = (
        spec({"only": MATMUL})
        .replace("in %root", "in %some")
        .replace("%done =", f"{narrow}\n%done =")
    )
    patterns = pdlpy.parse_patterns(text, skip_unsupported=True)
    assert (patterns.names, len(patterns.skipped)) == ((), 2)


def test_a_spec_with_no_entry_point():
    text = spec({"only": MATMUL}, entry="main").replace("tuning_spec_entrypoint", "other")
    assert "needs a sequence named @__kernel_config" in refused(text)[0]


def test_a_matcher_that_is_listed_twice_is_kept_twice():
    text = spec({"one": MATMUL}).replace("@one -> @apply", "@one -> @apply, @one -> @apply")
    assert pdlpy.parse_patterns(text).names == ("one", "one_2")


@pytest.mark.parametrize(
    ("case", "native", "argument"),
    [
        ("negated_constraint", "single_entity_constraint", "constraints="),
        ("native_rewrites", "creator", "rewrites="),
        ("external_rewrite", "rewriter", "rewrites="),
    ],
)
def test_a_missing_native_is_named(case, native, argument):
    message, shown = refused(ALIASES + CASES[case][0])
    assert f"'{native}'" in message and argument in message and f'"{native}"' in shown


@pytest.mark.parametrize(
    ("body", "reason", "place"),
    [
        (
            '%x = operand; %a = operation "toy.a"(%x : !v); rewrite %x {; erase %a; }',
            "the root must be",
            "pdl.rewrite",
        ),
        (
            '%a = operation "toy.a"; %b = operation "toy.b"; rewrite %a {; erase %b; }',
            "not connected",
            "toy.b",
        ),
        (
            '%a = operation "toy.a"; %b = invented; rewrite %a {; erase %a; }',
            "pdl.invented",
            "invented",
        ),
        (
            '%a = operation "toy.a"; rewrite %a {; %b = operation "toy.b"; %r = result 0 of %b; erase %a; }',
            "result types of the new toy.b",
            "toy.b",
        ),
        (
            '%a = operation "toy.a"; apply_native_constraint "hasAttr"(%a : !o); rewrite %a {; erase %a; }',
            "hasAttr takes 2 arguments",
            "hasAttr",
        ),
        (
            """%a = operation "toy.a"; %x = attribute = [f16]
            apply_native_constraint "matchContraction"(%a, %x, %x : !o, !a, !a); rewrite %a {; erase %a; }""",
            "three element types",
            "matchContraction",
        ),
    ],
)
def test_a_pdl_pattern(body, reason, place):
    message, shown = refused(ALIASES + pdl_text("p", body))
    assert reason in message and place in shown


def test_a_native_with_no_annotation_must_return_what_the_pattern_says():
    rules, ir = CASES["native_rewrites"]
    wrong = dict.fromkeys(("creator", "type_creator", "str_creator"), lambda _, *others: 3)
    with pytest.raises(pdlpy.PdlError, match="creator returned 3"):
        rewrite(ALIASES + rules, function(ir), rewrites=wrong)


def test_the_command_line_lists_what_it_skips(tmp_path):
    path = tmp_path / "spec.mlir"
    path.write_text(text := spec({"dag": [DAG], "plain": MATMUL}))
    place = f"{path}:{text[: text.index('%ins')].count(chr(10)) + 1}:3"
    stopped, done = cli("convert", path), cli("convert", path, "--skip-unsupported")
    assert (stopped.returncode, stopped.stdout) == (2, "")
    assert stopped.stderr.startswith(f"{place}: error: cannot honour dag")
    assert done.returncode == 0 and done.stderr.startswith(f"{place}: warning: skipped dag")
    assert done.stdout.startswith(f"// {place}")
    assert pdlpy.parse_patterns(done.stdout).names == ("plain",)


@pytest.mark.slow
@pytest.mark.parametrize(("others", "status"), [({}, 1), ({"plain": MATMUL}, 0)])
def test_a_check_of_no_pattern_fails_and_reports_list_what_was_skipped(tmp_path, others, status):
    path = tmp_path / "spec.mlir"
    path.write_text(spec({"dag": [DAG], **others}))
    flags = "--skip-unsupported", "--format", "json"
    checked, covered = cli("check", path, *flags), cli("coverage", path, EXAMPLE, *flags)
    assert checked.returncode == status
    for done in checked, covered:
        (skipped,) = json.loads(done.stdout)["skipped"]
        assert "skipped dag" in skipped


def test_pdll_gets_the_command_that_converts_it(tmp_path):
    path = tmp_path / "my rules.pdll"
    path.write_text("// Nothing here says what it is.\n")
    with pytest.raises(pdlpy.PdlError) as caught:
        pdlpy.load_patterns(path)
    assert f"mlir-pdll -x=mlir '{path}' -o rules.mlir" in caught.value.message
    assert "-I INCLUDE_DIR" in refused('#include "Ops.td"\n')[0]
