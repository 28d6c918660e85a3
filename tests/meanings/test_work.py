"""The FLOPs of one op."""

import re

import pytest

import pdlpy
from pdlpy.meanings import size_facts
from pdlpy.meanings.work import Work, work_of
from tests.against_iree.iree_tools import parse
from tests.meanings import structured_ops as ops
from tests.meanings.framework_ops import builtin_op, cases, torch_attention, torch_op
from tests.meanings.test_rules import QUANTIZED, TRANSPOSED, VECTOR, conv2d, linalg, stablehlo
from tests.support import run


def works(case):
    facts, module = size_facts(), pdlpy.parse_ir(getattr(case, "text", case))
    return list(filter(None, (work_of(op, facts) for op in module.walk())))


def einsum(equation):
    return builtin_op(
        "f", "stablehlo.einsum", [[2, 3], [3, 4]], [2, 4], f'einsum_config = "{equation}"'
    )


ADDMM = torch_op("f", "addmm", [[4], [2, 3], [3, 4]], [2, 4], 1, 1)


@pytest.mark.parametrize(
    ("case", "kind", "multiply_adds"),
    [
        (conv2d(), "convolution", 2 * 8 * 9 * 9 * 4 * 3 * 3),
        (conv2d((6, 2, 3, 3), groups=2, strides=(2, 2)), "convolution", 2 * 6 * 5 * 5 * 2 * 3 * 3),
        (TRANSPOSED, "convolution", 4 * 5 * 2 * 3),
        (torch_attention("f", is_causal=True), "attention", 2 * 4 * 8 * 6 * (16 + 16)),
        (torch_attention("f", key_heads=2, shares=True), "attention", 2 * 4 * 8 * 6 * (16 + 16)),
        (torch_attention("f", dropout=0.5), "attention", 2 * 4 * 8 * 6 * (16 + 16)),
        (stablehlo("batch_group_count = 1, lhs_dilation = array<i64: 2>"), "convolution", 30 * 8),
        (ADDMM, "contraction", 24),
        (QUANTIZED, "contraction", 24),
        (VECTOR, "contraction", 24),
        (einsum("ab,bc->ac"), "contraction", 24),
        (ops.scaled(), "contraction", 8 * 16 * 4 * 32),
        (ops.several(), "contraction", 2 * 8 * 16 * 4),
    ],
    ids=range(13),
)
def test_two_flops_for_each_multiply_and_add(case, kind, multiply_adds):
    assert works(case) == [Work(kind, 2 * multiply_adds, 2 * multiply_adds)]


@pytest.mark.parametrize("dialect", ["stablehlo", "tosa", "torch"])
def test_an_op_is_as_much_work_as_what_iree_lowers_it_to(dialect):
    # IREE dilates the filter of a grouped StableHLO convolution with zeros, which is more work.
    spread = re.compile(r"rhs_dilation = array<[^>]*2[^>]*>.*feature_group_count = [2-9]")
    text = "".join(case.text for case in cases(dialect) if not spread.search(case.text))
    lowered = run("iree-compile", "-", "--compile-to=input", text=text)
    assert sorted(one.least for one in works(lowered)) == sorted(one.least for one in works(text))


def test_a_dynamic_size_gives_no_upper_bound_unless_one_is_proved():
    assert works(conv2d(batch="?")) == [Work("convolution", 0, None)]
    text = (
        linalg("matmul", ("?x3", "3x4", "?x4"))
        .replace("ins(%a0", "ins(%e")
        .replace(
            "  %r:1",
            '%any = "t.any"() : () -> index\n%n = util.assume.int %any<umin = 2, umax = 10> : index\n'
            "%e = tensor.empty(%n) : tensor<?x3xf32>\n%r:1",
        )
    )
    assert works(text) == [Work("contraction", 2 * 24, 10 * 24)]


def test_what_cannot_be_counted_is_said_and_pooling_is_no_work():
    unread = "func.func @f(%x: f32) {\n%0 = tosa.conv2d %x in another form\nreturn\n}"
    onnx = '%0 = torch.operator "onnx.Conv"() : () -> !torch.vtensor<[1],f32>'
    for case in unread, onnx, einsum("...b,bc->...c"):
        (work,) = works(case)
        assert work.problem and (work.least, work.most) == (0, None)
    assert not any(map(works, ops.other_windows()))


def test_quantized_and_scaled_linalg_ops_are_counted():
    def named(op, types):
        text = ops.function("f", types, f"linalg.{op} {ops.ins_outs(types)} -> {types[-1]}", 1)
        parse(text)
        return [one.least // 2 for one in works(text)]

    def quantized(*shapes):
        return [
            f"tensor<{shapes[0]}xi8>",
            f"tensor<{shapes[1]}xi8>",
            "i32",
            "i32",
            f"tensor<{shapes[2]}xi32>",
        ]

    assert named("quantized_matmul", quantized("2x3", "3x4", "2x4")) == [24]
    assert named("conv_2d_nhwc_hwcf_q", quantized("1x4x4x2", "3x3x2x5", "1x2x2x5")) == [20 * 18]
    maps = ops.affine_maps(
        "mnk", ["mk", ["m", "k floordiv 32"], "nk", ["n", "k floordiv 32"], "mn"]
    )
    parts = "2x64xf4E2M1FN", "2x2xf8E8M0FNU", "4x64xf4E2M1FN", "4x2xf8E8M0FNU", "2x4xf32"
    assert named(
        f"scaled_contract indexing_maps = {maps}", [f"tensor<{one}>" for one in parts]
    ) == [2 * 4 * 64]


def test_a_strided_convolution_with_no_filter_loop_counts_as_a_contraction():
    types = [f"tensor<{shape}xf32>" for shape in ("4x7", "2x4", "2x4")]
    body = "%p = arith.mulf %x0, %x1 : f32\n%t = arith.addf %x2, %p : f32\nlinalg.yield %t : f32"
    case = ops.generic("f", "fwc", [["c", "w * 2"], "fc", "fw"], types, body)
    assert works(case) == [Work("contraction", 64, 64)]
