"""The FLOPs of one op."""

import re

import pytest

import pdlpy
from pdlpy.rules.meanings import computed_by, size_facts
from pdlpy.rules.meanings.work import Work, work_of
from tests.against_iree.iree_tools import parse
from tests.rules.meanings import structured_ops as ops
from tests.rules.meanings.framework_ops import builtin_op, cases, torch_attention, torch_op
from tests.rules.meanings.test_rules import QUANTIZED, TRANSPOSED, VECTOR, conv2d, linalg, stablehlo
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


MATMUL_MAPS = ["mk", "kn", "mn"]


def generic(body, maps=MATMUL_MAPS, dtypes=None, loops="mnk"):
    sizes = {"m": 2, "n": 3, "k": 5}
    types = [
        f"tensor<{''.join(f'{sizes[loop]}x' for loop in used)}{dtype}>"
        for used, dtype in zip(maps, dtypes or ["f32"] * len(maps))
    ]
    return ops.generic("f", loops, maps, types, body.replace("; ", "\n")).text


def in_function(arguments, body):
    return f"func.func @f({arguments}) {{\n{body.replace('; ', chr(10))}\nreturn\n}}"


def tosa_matmul(*batches):
    a, b, c = (f"tensor<{n}x{rest}xf32>" for n, rest in zip(batches, ("2x5", "5x3", "2x3")))
    zero = "tensor<1xf32>"
    return in_function(
        f"%a: {a}, %b: {b}",
        f'%z = "tosa.const"() <{{values = dense<0.0> : {zero}}}> : () -> {zero}; '
        f"%c = tosa.matmul %a, %b, %z, %z : ({a}, {b}, {zero}, {zero}) -> {c}",
    )


def upsampling(groups, window=""):
    x, w = "tensor<2x5x6xf32>", f"tensor<3x{6 // groups}x12xf32>"
    return in_function(
        f"%x: {x}, %w: {w}",
        "%y = stablehlo.convolution(%x, %w) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f],"
        f" window = {{{window}pad = [[2, 2]], lhs_dilate = [2]}}"
        f" {{batch_group_count = 1 : i64, feature_group_count = {groups} : i64}}"
        f" : ({x}, {w}) -> tensor<2x?x12xf32>",
    )


YIELD = "linalg.yield %t : f32"
ADD = f"%t = arith.addf %x2, %p : f32; {YIELD}"
BOOLS = "memref<3x3xi1>"
SUMS_OF_PRODUCTS = {
    "fused": (generic(f"%t = math.fma %x0, %x1, %x2 : f32; {YIELD}"), 30),
    "subtracted": (
        generic(f"%p = arith.mulf %x0, %x1 : f32; %t = arith.subf %x2, %p : f32; {YIELD}"),
        30,
    ),
    "widened late": (
        generic(
            f"%h = arith.mulf %x0, %x1 : f16; %p = arith.extf %h : f16 to f32; {ADD}",
            dtypes=["f16", "f16", "f32"],
        ),
        30,
    ),
    "of a function": (
        generic(f"%e = math.exp %x0 : f32; %p = arith.mulf %e, %x1 : f32; {ADD}"),
        30,
    ),
    "dequantized": (
        generic(
            "%w = arith.mulf %x1, %x2 : f32; %p = arith.mulf %x0, %w : f32; "
            + ADD.replace("%x2", "%x3"),
            ["mk", "kn", "k", "mn"],
        ),
        30,
    ),
    "on bits": (
        generic(
            "%p = arith.andi %x0, %x1 : i1; %t = arith.ori %x2, %p : i1; linalg.yield %t : i1",
            dtypes=["i1"] * 3,
        ),
        30,
    ),
    "named, on bits": (
        in_function(
            f"%a: {BOOLS}", f"linalg.matmul ins(%a, %a : {BOOLS}, {BOOLS}) outs(%a : {BOOLS})"
        ),
        27,
    ),
    "rank-one update": (
        generic(f"%p = arith.mulf %x0, %x1 : f32; {ADD}", ["m", "n", "mn"], loops="mn"),
        6,
    ),
    "outer product": (
        in_function(
            "%a: vector<2xf32>, %b: vector<3xf32>, %c: vector<2x3xf32>",
            "%d = vector.outerproduct %a, %b, %c : vector<2xf32>, vector<3xf32>",
        ),
        6,
    ),
    "left batch broadcast": (tosa_matmul(1, 4, 4), 120),
    "right batch broadcast": (tosa_matmul(4, 1, 4), 120),
    "batch that may be broadcast": (tosa_matmul("?", 4, 4), 120),
    "transposed": (upsampling(1), 2 * 5 * 6 * 3 * 12),
    "transposed, in groups": (upsampling(3), 2 * 5 * 6 * 3 * 4),
}


@pytest.mark.parametrize("name", SUMS_OF_PRODUCTS)
def test_a_sum_of_products_counts_although_no_meaning_matches_it(name):
    text, multiply_adds = SUMS_OF_PRODUCTS[name]
    parse(text)
    assert [(one.least, one.most) for one in works(text)] == [(2 * multiply_adds,) * 2]
    assert not any(map(computed_by, pdlpy.parse_ir(text).walk()))


MATRIX = '!gpu.mma_matrix<16x16xf16, "{}Op">'.format
VECTORS = "%a: vector<4xf32>, %b: vector<4xf32>"
SCALARS = "%a: f32, %b: f32, %n: index, %m: memref<f32>"
NOTED = {
    "matrix instruction": in_function(
        f"%a: {MATRIX('A')}, %b: {MATRIX('B')}, %c: {MATRIX('C')}",
        f"%d = gpu.subgroup_mma_compute %a, %b, %c : {MATRIX('A')}, {MATRIX('B')} -> {MATRIX('C')}",
    ),
    "carried by a loop": in_function(
        SCALARS,
        "%r = scf.for %i = %n to %n step %n iter_args(%s = %a) -> f32 {; "
        "%t = math.fma %a, %b, %s : f32; scf.yield %t : f32; }",
    ),
    "kept in memory": in_function(
        SCALARS,
        "%s = memref.load %m[] : memref<f32>; %p = arith.mulf %a, %b : f32; "
        "%t = arith.addf %p, %s : f32; memref.store %t, %m[] : memref<f32>",
    ),
    "vector reduction": in_function(
        VECTORS,
        "%p = arith.mulf %a, %b : vector<4xf32>; "
        "%s = vector.reduction <add>, %p : vector<4xf32> into f32",
    ),
    "tensor reduction": in_function(
        "%a: tensor<4xf32>, %b: tensor<4xf32>, %z: tensor<f32>",
        "%p = stablehlo.multiply %a, %b : tensor<4xf32>; "
        "%s = stablehlo.reduce(%p init: %z) applies stablehlo.add across dimensions = [0]"
        " : (tensor<4xf32>, tensor<f32>) -> tensor<f32>",
    ),
    "transposed, with strides": upsampling(1, "stride = [2], "),
}


@pytest.mark.parametrize("name", NOTED)
def test_a_sum_of_products_that_cannot_be_counted_is_noted(name):
    parse(NOTED[name])
    (work,) = works(NOTED[name])
    assert work.problem and (work.least, work.most) == (0, None)


@pytest.mark.parametrize(
    "text",
    [
        generic(
            f"%d = arith.subf %x0, %x1 : f32; %p = arith.mulf %d, %d : f32; {ADD}",
            ["mk", "m", "m"],
            loops="mk",
        ),
        generic(f"%p = arith.mulf %x0, %x1 : f32; {ADD}", ["mn"] * 3, loops="mn"),
        generic(f"%p = arith.mulf %x0, %x1 : f32; %t = arith.maximumf %x2, %p : f32; {YIELD}"),
        NOTED["vector reduction"].replace("%a, %b :", "%a, %a :"),
        NOTED["vector reduction"].replace("<add>", "<maximumf>"),
        NOTED["kept in memory"].replace("addf %p, %s", "addf %p, %a"),
    ],
    ids=["variance", "elementwise", "max-times", "sum of squares", "largest", "not accumulated"],
)
def test_other_arithmetic_is_no_work(text):
    parse(text)
    assert works(text) == []
