"""`check` proves rules about each meaning dead or apart, and IREE accepts its witnesses."""

import random

import pytest

import pdlpy
from pdlpy.matcher.environment import environment
from pdlpy.proofs.witness.writers import writers_of
from pdlpy.rules import build
from pdlpy.rules import builtins as fn
from pdlpy.rules.meanings import computed_by, size_facts
from pdlpy.rules.meanings.table import MEANINGS
from pdlpy.rules.sorts import BOOL, INT, STR
from pdlpy.rules.terms import ROOT, literal, make_term
from tests.against_iree.iree_tools import parse
from tests.frontend.importers import specs
from tests.proofs.check.test_models import disagreements
from tests.rules.meanings import framework_ops as frameworks
from tests.rules.meanings import structured_ops as ops
from tests.rules.meanings.test_iree_matchers import attention, convolution, dims_equal
from tests.support import rewrite

NCHW = 'convolution "nc(h+r)(w+s),fcrs->nfhw"'
DEPTHWISE = 'convolution "nc(h+r)(w+s),crs->nchw"'
ATTENTION = 'attention "bhmd,bhsd,bhsn->bhmn"'


def rules(*matches, priorities=(1, 1)):
    return "".join(
        f"pattern p{n} priority {priority} {{ o = {match} annotate o {{k = {n}}} }}\n"
        for n, (match, priority) in enumerate(zip(matches, priorities))
    )


def findings(text):
    return pdlpy.check(pdlpy.parse_patterns(text)).findings


@pytest.mark.parametrize(
    ("wide", "narrow"),
    [
        (f"{NCHW} (x, w)", f"{NCHW} (x, w, y) where strides(o) == [1, 1]"),
        ("convolution _ (x, w)", f"{DEPTHWISE} (x: f16[_, 8, _, _], w)"),
        (
            f"{NCHW} (x, w: _[F, _, _, _], y) where F % 8 == 0",
            f"{NCHW} (x, w, y: f32[_, 64, _, _])",
        ),
        (f"{DEPTHWISE} (x: _[_, C, _, _], w) where C >= 8", f"{DEPTHWISE} (x, w: f32[16, 3, 3])"),
        (f"{DEPTHWISE} (x, w: f32[_, 3, 3])", f"{DEPTHWISE} (x, w: f32[16, 3, 3], y)"),
        ("convolution _ (x, w) where padding(o)[0] == 0", f"{NCHW} (x, w, y)"),
        ('convolution _ (x, w) where loop_count(o, "image") == 2', f"{NCHW} (x, w, y)"),
        (
            'contraction "mk,kn->mn" (a: f16[_, _], b)',
            'contraction "mk,kn->mn" (a: f16[8, 8], b, c)',
        ),
        ("attention _ (q, k, v)", f"{ATTENTION} (q, k, v) where not masked(o)"),
        (f"{ATTENTION} (q: _[_, _, _, 64], k, v)", f"{ATTENTION} (q, k: f16[_, _, _, 64], v)"),
        ("scaled_contraction _ (...)", 'scaled_contraction "mkb,nkb,mk,nk->mn" (...)'),
        ("multi_contraction _ (...)", 'multi_contraction "mk,nk,nk->mn,mn" (...)'),
    ],
)
def test_the_wider_rule_shadows_the_narrower_and_not_the_other_way(wide, narrow):
    assert [one.kind for one in findings(rules(wide, narrow, priorities=(2, 1)))] == ["shadowed"]
    assert not findings(rules(wide, narrow, priorities=(1, 2)))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (
            f"{NCHW} (x, w) where strides(o) == [1, 1]",
            f"{NCHW} (x, w, y) where strides(o) == [2, 2]",
        ),
        (f"{NCHW} (x, w)", f"{DEPTHWISE} (x, w)"),
        ("convolution _ (x, w)", "contraction _ (a, b)"),
        ("multi_contraction _ (...)", "scaled_contraction _ (...)"),
        ("attention _ (...) where masked(o)", "attention _ (...) where not masked(o)"),
        ('contraction "mk,nk->mn" (a, b)', "torch.aten.mm(a, b)"),
        ("contraction _ (a, b, c)", "stablehlo.dot_general(a, b)"),
    ],
)
def test_these_never_take_the_same_op(first, second):
    assert not findings(rules(first, second))


@pytest.mark.parametrize(
    "match",
    [
        f"{NCHW} (x, w) where strides(o) == [1, 1, 1]",
        f"{NCHW} (x, w) where dilations(o)[0] == 0",
        f"{NCHW} (x, w, y) where padding(o)[0] == 1",
        f"{NCHW} (x: `tensor<1x1x8x8xf32>`, w: `tensor<1x1x3x3xf32>`, y: `tensor<1x1x4x3xf32>`) where strides(o) == [2, 2]",
        f"{ATTENTION} (q: _[_, _, _, 64], k: _[_, _, _, 32], v)",
    ],
)
def test_these_can_never_match(match):
    assert [one.kind for one in findings(rules(match))] == ["never_matches"]


def assert_iree_accepts_the_tie(text):
    (tie,) = findings(text)
    assert tie.kind == "tie" and tie.witness, tie
    assert parse(tie.witness).operation.verify()
    assert rewrite(text, tie.witness)[1].ties


NAMES = [
    (meaning.keyword, len(meaning.operand_names), name)
    for meaning in {one.keyword: one for one in MEANINGS}.values()
    for name in writers_of(meaning)
    if name != "linalg.generic" and "_transpose_" not in name
]


@pytest.mark.slow
@pytest.mark.parametrize(("keyword", "count", "name"), NAMES, ids=[one[-1] for one in NAMES])
def test_each_spelling_has_a_witness(keyword, count, name):
    assert_iree_accepts_the_tie(rules(f"{keyword} _ ({', '.join('_' * count)})", f"{name}(...)"))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (
            f"{NCHW} (x: f16[N, C, _, _], w: f16[F, C, 3, 3], y) where strides(o) == [2, 2]",
            f"{NCHW} (x, w, y: f32[_, F, 56, 56]) where F % 64 == 0, dilations(o) == [1, 3]",
        ),
        (
            f"{NCHW} (x: f16[N, _, _, _], w, y) where not static(N), N % 8 == 0",
            "convolution _ (x, w)",
        ),
        (
            f"{NCHW} (x, w: f16[_, _, 7, 7]) where padding(o) == [3, 3, 3, 3]",
            "convolution _ (x, w) where strides(o) == [2, 2]",
        ),
        (f"{NCHW} (x: i8[...], w) where biased(o)", f"{NCHW} (x, w)"),
        (f"{NCHW} (x, w) where not biased(o)", f"{NCHW} (x, w, y)"),
        (
            f"{NCHW} (x: f16[8, 64, 56, 56], w: f16[64, 64, 3, 3]) -> f16[8, 64, 56, 56]",
            f"{NCHW} (x, w)",
        ),
        (f"{NCHW} (x, w) where padding(o) != [0, 0, 0, 0]", f"{NCHW} (x, w)"),
        (
            f"{DEPTHWISE} (x, w: f16[32, 3, 3]) where padding(o) == [1, 1, 1, 1]",
            f"{DEPTHWISE} (x, w)",
        ),
        (
            'convolution "ngc(h+r)(w+s),gfcrs->ngfhw" (x: f16[_, 4, 16, _, _], w)',
            "torch.aten.conv2d(...)",
        ),
        ('convolution "n(h+r)(w+s)c,rscm->nhwcm" (x, w)', "stablehlo.convolution(...)"),
        ('convolution "nc(h)(w),fc->nfhw" (x, w)', "convolution _ (x, w)"),
        ("convolution _ (x, w) where biased(o)", f"{NCHW} (x, w)"),
        ("contraction _ (a, b) where biased(o)", 'contraction "bmk,nk->bmn" (a, b)'),
        (
            f"{DEPTHWISE} (x: i8[_, 32, _, _], w: i8[_, 3, 3])",
            'convolution _ (x, w, y: i32[...]) where cast(o, 0) == "unsigned"',
        ),
        (f'{DEPTHWISE[:-1]} loops nhwcrs" (x, w, y)', f"{DEPTHWISE} (x, w)"),
        (
            'convolution _ (x, w, y) where loop_count(o, "image") == 3',
            'convolution _ (x, w, y) where loop_count(o, "depth") == 1',
        ),
        (
            f"{ATTENTION} (q: f16[B, H, M, D], k, v) where masked(o), M >= 128",
            f"{ATTENTION} (q, k: f16[_, _, 77, 64], v)",
        ),
        (
            'attention "bhgmd,bhsd,bhsn->bhgmn" (q: f16[_, 8, 4, _, _], k, v)',
            "attention _ (...) where not masked(o)",
        ),
        (
            'scaled_contraction "mkb,nkb,mk,nk->mn" (a: _[64, _, 32], ...)',
            "scaled_contraction _ (...)",
        ),
        (
            'multi_contraction "mk,nk,kn->mn,mn" (a: f16[64, _], b: f16[_, _], ...)',
            "multi_contraction _ (...)",
        ),
    ],
    ids=range(20),
)
def test_iree_accepts_the_witness_of_a_tie(first, second):
    assert_iree_accepts_the_tie(rules(first, second))


def test_a_false_claim_about_masks_is_refuted():
    text = rules(
        f"{ATTENTION} (q, k, v) where not masked(o)",
        f"{ATTENTION} (q: f16[...], k, v)",
        priorities=(2, "1 shadowed_by p0"),
    )
    (finding,) = findings(text)
    assert finding.kind == "not_shadowed" and parse(finding.witness).operation.verify()


def test_a_spec_s_entries_shadow_each_other_or_are_shown_to_fire(tmp_path):
    conv, plain, online = (
        ops.named_convolutions()[7][0],
        ops.attentions(False)[1],
        ops.attentions(True)[1],
    )
    entries = {
        "conv_narrow": [convolution(conv.maps), dims_equal(0, [2])],
        "conv": [convolution(conv.maps)],
        "conv_dead": [convolution(conv.maps), dims_equal(0, [4])],
        "any_conv": [convolution()],
        "plain": [attention(plain.maps, False)],
        "plain_dead": [attention(plain.maps, False), dims_equal(3, [64])],
        "online": [attention(online.maps, True)],
    }
    found = findings(specs.spec(entries))
    assert {(one.pattern, one.kind) for one in found} == {
        ("conv_dead", "shadowed"),
        ("plain_dead", "shadowed"),
    }


def questions(meaning, found):
    """All that the meaning's functions can be asked about an op with this layout."""
    options = {INT: [0, 1], STR: [*found.form.ROLES, "sliding"]}
    asked = [make_term(fn.SAME, make_term(meaning.form, ROOT), found.form)]
    chooser = random.Random(str(found.form))
    for builtin in meaning.functions.by_spelling.values():
        for _ in range(3):
            call = make_term(
                builtin, ROOT, *(chooser.choice(options[one]) for one in builtin.parameters[1:])
            )
            asked.append(call if call.sort is BOOL else make_term(fn.PRESENT, call))
    return build.any_of([*asked, literal(False)])


@pytest.mark.slow
def test_the_prover_believes_in_each_generated_op():
    chooser = random.Random(0)
    cases = [
        *chooser.sample(ops.convolutions(), 12),
        *(case for is_online in (False, True) for case in ops.attentions(is_online)[:2]),
        *(case for one in ("stablehlo", "tosa") for case in frameworks.cases(one)[::3]),
        *frameworks.cases("torch")[::-2],
        ops.scaled(),
        ops.several(),
    ]
    for case in cases:
        (op,) = filter(computed_by, pdlpy.parse_ir(case.text).walk())
        for meaning in MEANINGS:
            if found := meaning.found(op):
                ops_ = [(op, environment(op, size_facts()))]
                assert disagreements(questions(meaning, found), ops_) == [], case.text
