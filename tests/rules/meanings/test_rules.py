"""What a rule can say of each meaning, and what `explain` makes of it."""

import re

import pytest

import pdlpy
from pdlpy.dialects.registry import all_shipped
from pdlpy.rules.meanings.convolution.linalg import NAMED, layout_in_definition, layout_of_named
from tests.rules.meanings import structured_ops as ops
from tests.rules.meanings.framework_ops import builtin_op, torch_attention, torch_op
from tests.support import cli, rewrite, run

NCHW = '"nc(h+r)(w+s),fcrs->nfhw"'
DEPTHWISE = '"nc(h+r)(w+s),crs->nchw"'


def pattern(match, where="true"):
    return f"pattern p priority 1 {{\n  o = {match}\n  where {where}\n  annotate o {{hit}}\n}}\n"


def takes(match, case, where="true"):
    return bool(rewrite(pattern(match, where), getattr(case, "text", case))[1].applied)


def linalg(op, shapes, attributes=""):
    types = [f"tensor<{shape}xf32>" for shape in shapes]
    return ops.function(
        "f", types, f"linalg.{op} {{{attributes}}} {ops.ins_outs(types)} -> {types[-1]}", 1
    )


def conv2d(weights=(8, 4, 3, 3), groups=1, strides=(1, 1), batch=2):
    shapes = [[batch, 4, 9, 9], list(weights)]
    steps = [8 // stride + 1 for stride in strides]
    return torch_op(
        "f", "conv2d", shapes, [batch, weights[0], *steps], None, list(strides), [1], [1, 1], groups
    )


PLAIN = linalg("conv_2d_nchw_fchw", ("2x4x9x9", "8x4x3x3", "2x8x7x7"))
STRIDED = linalg(
    "conv_2d_nchw_fchw",
    ("2x4x9x9", "8x4x3x3", "2x8x4x7"),
    "strides = dense<[2, 1]> : tensor<2xi64>",
)
NAMED_DEPTHWISE = linalg("depthwise_conv_2d_nchw_chw", ("2x4x9x9", "4x3x3", "2x4x7x7"))
MATMUL = linalg("matmul", ("2x3", "3x4", "2x4"))
MM = torch_op("f", "mm", [[2, 3], [3, 4]], [2, 4])
VECTOR = """func.func @f(%a: vector<2x3xf32>, %b: vector<3x4xf32>, %c: vector<2x4xf32>, %m: vector<2x4x3xi1>) {
  %0 = vector.contract {indexing_maps = MAPS, iterator_types = ["parallel", "parallel", "reduction"], kind = #vector.kind<add>} %a, %b, %c : vector<2x3xf32>, vector<3x4xf32> into vector<2x4xf32>
  return
}""".replace("MAPS", ops.affine_maps("mnk", ["mk", "kn", "mn"]))


def test_sizes_strides_and_dilations():
    match = f"convolution {NCHW} (x: f32[N, C, _, _], w: f32[F, C, 3, 3], acc)"
    unit = "strides(o) == [1, 1], dilations(o) == [1, 1], N == 2, C == 4, F == 8"
    assert takes(match, PLAIN, unit) and not takes(match, STRIDED, unit)
    assert takes(match, STRIDED, "strides(o) == [2, 1], padding(o) == [0, 0, 0, 0]")


@pytest.mark.parametrize(
    ("keyword", "in_linalg", "outside"),
    [
        (f"convolution {NCHW}", PLAIN, conv2d()),
        ('contraction "mk,kn->mn"', MATMUL, MM),
        ("contraction _", MATMUL, VECTOR),
    ],
    ids=["convolution", "contraction", "vector"],
)
def test_only_a_rule_without_an_accumulator_leaves_linalg(keyword, in_linalg, outside):
    assert takes(f"{keyword} (a, b)", in_linalg) and takes(f"{keyword} (a, b)", outside)
    for operands in "(a, b, c)", "(a, b, ...)":
        assert takes(f"{keyword} {operands}", in_linalg) and not takes(
            f"{keyword} {operands}", outside
        )


def test_the_functions_of_a_contraction_keep_to_linalg_for_an_op_matched_by_name():
    asked = 'layout(o) == "mk,kn->mn", loop_dim(o, "k", 0) == 3, cast(o, 0) == "none"'
    assert takes("contraction _ (_, _)", MM, asked) and takes("_(...)", MATMUL, asked)
    assert not takes("_(...)", MM, 'loop_count(o, "k") == 1')


def test_groups_are_split_out_of_the_channels():
    depthwise = f"convolution {DEPTHWISE} (x: f32[N, C, 9, 9], w: f32[C, 3, 3])"
    grouped = (
        'convolution "ngc(h+r)(w+s),gfcrs->ngfhw" (x: f32[_, G, C, _, _], w: f32[G, F, C, _, _])'
    )
    one_each, two_groups = conv2d((4, 1, 3, 3), groups=4), conv2d((6, 2, 3, 3), groups=2)
    assert takes(depthwise, one_each, "C == 4, N == 2") and takes(
        depthwise, NAMED_DEPTHWISE, "C == 4"
    )
    assert takes(grouped, two_groups, "G == 2, C == 2, F == 3, padding(o) == [1, 1, 1, 1]")
    assert takes("convolution _ (x, w: f32[6, 2, 3, 3])", two_groups)
    assert not any(takes(f"convolution {NCHW} (x, w)", one) for one in (one_each, two_groups))
    assert not takes(depthwise, two_groups) and not takes(grouped, one_each)


def test_a_window_may_not_pass_the_end_by_even_one():
    assert not takes(f"convolution {NCHW} (_, _, _)", PLAIN.replace("2x4x9x9", "2x4x9x8"))


def test_listed_loops_tell_the_named_op_s_order_from_the_usual_one():
    for loops, holds in ("nhwcrs", True), ("nchwrs", False), ("nchwsr", False):
        assert (
            takes(f'convolution "{DEPTHWISE[1:-1]} loops {loops}" (_, _, _)', NAMED_DEPTHWISE)
            is holds
        )


def test_a_dynamic_size_is_proved_along_its_loop():
    text = """func.func @f(%any: index, %w: tensor<8x?x3x3xf32>) {
      %n = util.assume.int %any<umin = 8, umax = 64, udiv = 8> : index
      %x = tensor.empty(%n) : tensor<?x4x9x9xf32>
      %y = tensor.empty(%n) : tensor<?x8x7x7xf32>
      %0 = linalg.conv_2d_nchw_fchw ins(%x, %w : tensor<?x4x9x9xf32>, tensor<8x?x3x3xf32>) outs(%y : tensor<?x8x7x7xf32>) -> tensor<?x8x7x7xf32>
      return
    }"""
    match = f"convolution {NCHW} (x: f32[N, _, _, _], w: f32[_, C, _, _], y: f32[N, _, _, _])"
    assert takes(match, text, "N % 8 == 0, N <= 64, C == 4")
    assert not takes(match, text, "N % 16 == 0") and not takes(match, text, "not N % 16 == 0")


@pytest.mark.parametrize("least", [1, 2])
def test_a_torch_size_has_the_bounds_that_iree_gives_it(least):
    text = torch_op("f", "mm", [["?", 3], [3, 4]], ["?", 4]).text.replace(
        "  %r =",
        f'%s = torch.symbolic_int "s" {{min_val = {least}, max_val = 9}} : !torch.int\n'
        "torch.bind_symbolic_shape %a0, [%s], affine_map<()[s] -> (s * 8, 3)> : !torch.vtensor<[?,3],f32>\n%r =",
    )
    lowered = run("iree-compile", "-", "--compile-to=input", text=text)
    low, high, step = re.search(r"umin = (\d+), umax = (\d+), udiv = (\d+)", lowered).groups()
    match = 'contraction "mk,kn->mn" (a: f32[M, _], b)'
    assert takes(match, text, f"{low} <= M <= {high}, M % {step} == 0")
    assert not any(takes(match, text, one) for one in (f"M > {low}", f"M < {high}", "M % 16 == 0"))
    assert takes(match, text.replace(f"min_val = {least}", "min_val = 3"), "M >= 24")
    inside = text.replace("torch.bind", '"t.if"() ({ torch.bind').replace(
        "\n%r =", " }) : () -> ()\n%r ="
    )
    assert not takes(match, inside, f"M <= {high}")


def test_attention_and_its_masks():
    match = 'attention "bhmd,bhsd,bhsn->bhmn" (q: f32[B, H, M, D], k, v)'
    assert takes(match, torch_attention("f"), "not masked(o), H == 4, D == 16")
    assert takes(match, torch_attention("f", is_causal=True), "masked(o)")
    shared = torch_attention("f", key_heads=2, shares=True)
    grouped = 'attention "bhgmd,bhsd,bhsn->bhgmn" (q: f32[_, H, G, _, _], k: f32[_, H, _, _], v)'
    assert takes(grouped, shared, "H == 2, G == 2") and not takes(match, shared)
    plain = next(one.text for one in ops.attentions(False) if one.maps.count("affine_map") == 5)
    shifted = plain.replace(
        "iree_linalg_ext.yield %score", "%t = math.tanh %score : f32\niree_linalg_ext.yield %t"
    )
    assert takes("attention _ (...)", plain, "not masked(o)")
    assert takes("attention _ (...)", shifted, "masked(o)")


def test_what_only_the_running_program_knows_is_unproved():
    text = conv2d().text.replace(
        "%a3_0 = torch.constant.int 1", '%a3_0 = "t.any"() : () -> !torch.int'
    )
    assert takes("convolution _ (_, _)", text, "dilations(o) == [1, 1], not biased(o)")
    assert not any(
        takes("convolution _ (_, _)", text, f"strides(o) {sign} [1, 1]") for sign in ("==", "!=")
    )


def test_a_dynamic_batch_of_a_matmul_matches_only_where_it_cannot_be_broadcast():
    text = torch_op("f", "matmul", [["?", 2, 3], ["?", 3, 4]], ["?", 2, 4]).text
    strict = text.replace("> {\n", "> attributes {torch.assume_strict_symbolic_shapes} {\n")
    match = 'contraction "bmk,bkn->bmn" (a: f32[B, _, _], b: f32[B, _, _])'
    assert takes(match, strict) and not takes(match, text)


def test_scaled_contractions_and_those_with_several_results():
    scaled = 'scaled_contraction "mkb,nkb,mk,nk->mn" (a: f4E2M1FN[M, K, 32], b, sa: f8E8M0FNU[M, K], sb, acc)'
    several = 'multi_contraction "mk,nk,nk->mn,mn" (a: f32[M, K], b: f32[N, K], c: f32[N, K], _, _)'
    assert takes(scaled, ops.scaled(), 'M == 8, loop_dim(o, "block", 0) == 32')
    assert takes(several, ops.several(), "N == 16") and takes(
        "multi_contraction _ (a, ...)", ops.several()
    )
    assert not takes("multi_contraction _ (_, _, _, _, _, _, _)", ops.several())
    assert not takes(scaled, ops.scaled(body=ops.SCALED_BODY.replace("%x1, %x3", "%x1, %x2")))
    assert not takes(several, ops.several(body=ops.SEVERAL_BODY.replace("%x0, %x2", "%x1, %x2")))
    assert not any(takes("contraction _ (...)", one) for one in (ops.scaled(), ops.several()))


def explained(match, case, where, tmp_path):
    (tmp_path / "rules.pdl").write_text(pattern(match, where))
    (tmp_path / "model.mlir").write_text(getattr(case, "text", case))
    done = cli("explain", tmp_path / "rules.pdl", tmp_path / "model.mlir")
    return " ".join(done.stdout.split())


def stablehlo(attributes):
    numbers = "dimension_numbers = #stablehlo.conv<[b, 0, f]x[0, i, o]->[b, 0, f]>, feature_group_count = 1"
    return builtin_op(
        "f", "stablehlo.convolution", [[2, 5, 3], [2, 3, 4]], [2, 4, 4], f"{numbers}, {attributes}"
    )


QUANTIZED = (
    builtin_op("f", "tosa.matmul", [[1, 2, 3], [1, 3, 4]], [1, 2, 4], "", [[1], [1]])
    .text.replace("f32", "i8")
    .replace("0.0", "3")
)
TRANSPOSED = torch_op(
    "f", "convolution", [[1, 4, 5], [4, 2, 3]], [1, 2, 7], None, [1], [0], [1], True, [0], 1
)
ANY = "convolution _ (_, _)"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("match", "case", "where", "words"),
    [
        (ANY, STRIDED, "strides(o) == [1, 1]", "strides(o) is [2, 1]; the pattern needs [1, 1]"),
        (
            'convolution "n(h+r)(w+s)c,rscf->nhwf" (_, _)',
            conv2d(),
            "true",
            "layout is nc(h+r)(w+s),fcrs->nfhw; the pattern needs n(h+r)(w+s)c,rscf->nhwf",
        ),
        (
            f"convolution {DEPTHWISE} (x, w: f32[_, 5, 5])",
            conv2d((4, 1, 3, 3), 4),
            "true",
            "dimension 1 of w is 3; the pattern needs 5",
        ),
        (
            ANY,
            ops.other_windows()[0],
            "true",
            "is not a convolution: its body is not a multiply and an add",
        ),
        (f"convolution {NCHW} (_, _)", NAMED_DEPTHWISE, "true", "write a rule for a 2-D depthwise"),
        ("convolution _ (_, _, _)", conv2d(), "true", "would look at 1 op outside linalg"),
        (ANY, TRANSPOSED, "true", "is not a convolution: it is transposed"),
        (ANY, stablehlo("batch_group_count = 2"), "true", "it has batch groups"),
        (
            ANY,
            stablehlo("batch_group_count = 1, lhs_dilation = array<i64: 2>"),
            "true",
            "it dilates its input",
        ),
        (
            ANY,
            stablehlo("batch_group_count = 1, window_reversal = array<i1: true>"),
            "true",
            "it reverses its window",
        ),
        (
            ANY,
            stablehlo("batch_group_count = 1, window_strides = array<i64: 2>"),
            "true",
            "moves past the end",
        ),
        ("contraction _ (_, _)", QUANTIZED, "true", "its zero points are not the constant 0"),
        (
            "contraction _ (_, _)",
            VECTOR.replace("<add>", "<maxnumf>"),
            "true",
            "its kind is maxnumf",
        ),
        (
            "contraction _ (_, _)",
            VECTOR.replace("%0 = ", "%0 = vector.mask %m { ").replace(
                "\n  return", " } : vector<2x4x3xi1> -> vector<2x4xf32>\nreturn"
            ),
            "true",
            "a vector.mask leaves",
        ),
        (
            "attention _ (_, _, _)",
            torch_attention("f", dropout=0.5),
            "true",
            "it may drop scores at random",
        ),
        (
            'attention "bhmd,bhsd,bhns->bhmn" (_, _, _)',
            torch_attention("f"),
            "true",
            "change the value from bhsn to bhns: transpose",
        ),
    ],
    ids=range(16),
)
def test_explain_names_what_differed(match, case, where, words, tmp_path):
    assert words in explained(match, case, where, tmp_path)


@pytest.mark.parametrize(
    ("match", "where", "words"),
    [
        ('convolution "mk,kn->mn" (a, b)', "true", "a convolution has windows"),
        ('convolution "n(h+w)c,rc->nhw" (a, b)', "true", "one letter must be the result's"),
        ('convolution "n(h+r)c,cf->nhf" (a, b)', "true", "the filter alone has r"),
        ('contraction "(h+r),r->h" (a, b)', "true", "a layout has a letter for each dimension"),
        (f"convolution {NCHW} (a)", "true", "a convolution has an input and a filter"),
        (
            f"convolution {DEPTHWISE} (a, b: f32[_, 1, 3, 3])",
            "true",
            "gives this operand rank 3, not 4",
        ),
        ("convolution (x, w)", "true", "needs a layout, or `_`"),
        ('convolution "n(2*h+r)c,rcf->nhf" (a, b)', "true", "ask for strides(op)"),
        ('attention "bhmd,bhnd,bhnd->bhmd" (q, k, v)', "true", "a letter that the result lacks"),
        ("attention _ (q, k)", "true", "query, key and value"),
        ('attention "md,sd->mn" (q, k, v)', "true", 'as in "bhmd,bhsd,bhsn->bhmn"'),
        ('attention "md,sd,stn->mn" (q, k, v)', "true", "one that it lacks stands in the key"),
        ('scaled_contraction "mkb,nkb,nk,nk->mn" (...)', "true", "must stand in its input too"),
        ('multi_contraction "mk,nk,nk->mn,mn" (a, b, c)', "true", "an operand for each part"),
        ("torch.aten.conv2d(...)", "biased(o)", "matched by `contraction` or `convolution`"),
    ],
)
def test_a_slip_is_refused_at_its_place(match, where, words):
    with pytest.raises(pdlpy.PdlError, match=r":[23]:\d+") as raised:
        pdlpy.parse_patterns(pattern(match, where))
    assert words in str(raised.value)


def test_the_new_words_stay_free_as_names():
    text = """def strides(convolution) = rank(convolution)
    constraint masked(attention) { where rank(attention) == 2 }
    pattern convolution priority 1 {
      attention = linalg.matmul(convolution, multi_contraction, padding)
      where strides(convolution) == 2, masked(padding)
      annotate attention {scaled_contraction}
    }"""
    assert rewrite(text, MATMUL)[1].applied


def test_an_accumulator_is_a_bias_unless_it_is_zeros():
    filled = MATMUL.replace("outs(%a2", "outs(%zeros").replace(
        "  %r:1",
        "%zero = arith.constant 0.0 : f32\n"
        "%zeros = linalg.fill ins(%zero : f32) outs(%a2 : tensor<2x4xf32>) -> tensor<2x4xf32>\n%r:1",
    )
    for case, is_biased in (
        (MATMUL, True),
        (filled, False),
        (filled.replace("0.0", "1.0"), True),
        (MM, False),
    ):
        assert takes("contraction _ (a, b)", case, "biased(o)") is is_biased


@pytest.mark.slow
def test_a_baseline_holds_when_an_op_is_respelt(tmp_path):
    (tmp_path / "rules.pdl").write_text(pattern("contraction _ (a, b)"))
    statuses = []
    respelt = torch_op("f", "matmul", [[2, 3], [3, 4]], [2, 4])
    for text in (MM.text, respelt.text, MM.text.replace("f32", "f16")):
        (tmp_path / "model.mlir").write_text(text)
        flags = ["--baseline", "old.json"] if statuses else ["--format", "json", "-o", "old.json"]
        statuses.append(cli("coverage", "rules.pdl", "model.mlir", *flags, cwd=tmp_path).returncode)
    assert statuses == [0, 0, 1]


def test_each_named_convolution_has_the_layout_that_its_definition_gives():
    defined = [name for name, _ in all_shipped() if re.fullmatch(r"linalg\.\w*conv_\w+", name)]
    assert set(NAMED) == {name.removesuffix("_q") for name in defined}
    for name in NAMED:
        assert layout_of_named(name).shared == layout_in_definition(name), name
