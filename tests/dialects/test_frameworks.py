"""Rules on StableHLO and torch as the frameworks print them, judged by IREE."""

import re

import pytest

import pdlpy
from tests.support import located, rewrite, run

HLO = """func.func @f(%x: tensor<2x8x16xf32>, %w: tensor<16x4xf32>, %b: tensor<4xf32>) -> tensor<2x8xf32> {
  %0 = stablehlo.dot_general %x, %w, contracting_dims = [2] x [0] : (tensor<2x8x16xf32>, tensor<16x4xf32>) -> tensor<2x8x4xf32>
  %1 = stablehlo.broadcast_in_dim %b, dims = [2] : (tensor<4xf32>) -> tensor<2x8x4xf32>
  %2 = stablehlo.add %0, %1 : tensor<2x8x4xf32>
  %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
  %3 = stablehlo.reduce(%2 init: %cst) applies stablehlo.add across dimensions = [2] : (tensor<2x8x4xf32>, tensor<f32>) -> tensor<2x8xf32>
  %4 = stablehlo.negate %3 : tensor<2x8xf32>
  return %4 : tensor<2x8xf32>
}
"""
FUSION = """pattern fuse priority 1 {
  dot = stablehlo.dot_general(x, w: f32[K, N]) {dot_dimension_numbers = numbers}
  sum = commutative stablehlo.add(dot, stablehlo.broadcast_in_dim(b) {broadcast_dimensions = [2]})
  last = stablehlo.negate(stablehlo.reduce(sum, stablehlo.constant() {value = 0.0}) {dimensions = [2]})
  where numbers["lhs_contracting_dimensions"] == [2], numbers["lhs_batching_dimensions"] == []
  replace last with stablehlo.custom_call(x, w, b) {call_target_name = "fused"}
}"""
TORCH = """func.func @f(%x: T, %w: T) -> T {
  %none = torch.constant.none
  %p = torch.constant.float 5.000000e-01
  %true = torch.constant.bool true
  %0 = torch.aten.linear %x, %w, %none : T, T, !torch.none -> T
  %1 = MIDDLE -> T
  %2 = torch.aten.silu %1 : T -> T
  return %2 : T
}
"""
VALUE, MUTABLE = "!torch.vtensor<[4,4],f16>", "!torch.tensor<[4,4],f16>"


def names(text):
    run("iree-opt", text=text)
    return [op.name.partition(".")[2] for op in pdlpy.parse_ir(text).walk()][1:-1]


def torch(middle, type_=VALUE):
    return re.sub(r"\bT\b", type_, TORCH.replace("MIDDLE", middle))


@pytest.mark.parametrize("generic", [False, True])
def test_a_fusion_fires_on_either_form_and_takes_the_dead_ops_away(generic):
    text = run("iree-opt", "--mlir-print-op-generic", text=HLO) if generic else HLO
    assert names(rewrite(FUSION, text)[0])[-1:] == ["custom_call"]
    assert (
        "stablehlo.reduce" not in rewrite(FUSION, text)[0]
        and "dot_general" not in rewrite(FUSION, text)[0]
    )


@pytest.mark.parametrize(
    ("new", "reason"),
    [
        ("stablehlo.add(stablehlo.multiply(a, a), b)", None),
        ("stablehlo.transpose(a) {permutation = [0, 1, 2]}", None),
        ("stablehlo.transpose(a) {permutation = [1, 0, 2]}", "give result the shape"),
        ("stablehlo.reshape(operand(b, 0))", "as many elements"),
        ("stablehlo.broadcast_in_dim(operand(b, 0)) {broadcast_dimensions = [1]}", "its place"),
        (
            "stablehlo.dot_general(a, b) {dot_dimension_numbers = `#stablehlo.dot<>`}",
            "give result the shape",
        ),
    ],
)
def test_a_new_op_is_valid_or_refused(new, reason):
    rule = f"pattern p priority 1 {{ o = stablehlo.add(a, b) b = stablehlo.broadcast_in_dim(_) a = stablehlo.dot_general(...) replace o with {new} }}"
    text, result = rewrite(rule, HLO)
    assert names(text) and [reason in one.reason for one in result.refused] == [True] * bool(reason)
    assert len(result.applied) == (reason is None)


@pytest.mark.parametrize(
    ("middle", "type_", "left"),
    [
        ("torch.aten.relu %0 : T", VALUE, ["constant.float", "constant.bool"]),
        ("torch.aten.dropout %0, %p, %true : T, !torch.float, !torch.bool", VALUE, "aten.dropout"),
    ],
)
def test_dead_torch_ops_go_unless_they_have_an_effect(middle, type_, left):
    rule = """pattern p priority 1 {
      o = torch.aten.silu(_(torch.aten.linear(x, w: f16[N, K], torch.constant.none()), ...))
      replace o with x
    }"""
    text, result = rewrite(rule, torch(middle, type_))
    assert result.applied and (
        left in names(text) if isinstance(left, str) else names(text) == left
    )


def test_a_dead_op_that_writes_in_place_stays():
    rule = "pattern p priority 1 { o = torch.aten.silu(torch.aten.relu_(x)) replace o with torch.aten.neg(x) }"
    text, result = rewrite(rule, torch("torch.aten.relu_ %x : T", MUTABLE))
    assert result.applied and "aten.relu_" in names(text)


def test_a_read_of_a_mutable_tensor_does_not_move_past_a_write():
    text = torch("torch.aten.relu_ %x : T", MUTABLE).replace("silu %1", "silu %0")
    rule = "pattern p priority 1 { o = torch.aten.silu(torch.aten.linear(x, w, b)) replace o with torch.aten.linear(x, w, b) }"
    _, result = rewrite(rule, text)
    assert not result.applied and "torch.aten.relu_" in result.refused[0].reason


@pytest.mark.parametrize(
    ("text", "shape", "dtype"),
    [
        ("!torch.vtensor<[2, ?], f16>", (2, None), "f16"),
        ("!torch.tensor<[],si64>", (), "si64"),
        ("!torch.vtensor<*,complex<f32>>", None, "complex<f32>"),
        ("!torch.vtensor<[3],!torch.qint8>", (3,), "!torch.qint8"),
        ("!torch.vtensor<[2],unk>", None, "!torch.vtensor<[2],unk>"),
    ],
)
def test_a_torch_tensor_has_a_shape_and_a_dtype(text, shape, dtype):
    type_ = pdlpy.parse_type(text)
    assert (type_.shape, type_.dtype.text) == (shape, dtype)
    assert (
        type_
        == pdlpy.parse_type(text.replace(" ", ""))
        != pdlpy.parse_type(text.replace("torch.", "torch.v", 1))
    )


def test_check_builds_an_example_with_a_torch_tensor():
    rules = """
    pattern any priority 2 { o = torch.aten.relu(x: f16[M, N]) }
    pattern wide priority 1 { o = torch.aten.relu(x: f16[4, 8]) where container(x) == "!torch.vtensor" }
    """
    (finding,) = pdlpy.check(pdlpy.parse_patterns(rules)).findings
    assert finding.kind == "shadowed" and "!torch.vtensor<[4,8],f16>" in finding.witness


def test_both_spellings_of_a_convolutions_layouts_are_one_value():
    raw = """#stablehlo.conv<raw input_batch_dimension = 0, input_feature_dimension = 3, input_spatial_dimensions = [2, 1],
      kernel_input_feature_dimension = 1, kernel_output_feature_dimension = 0, kernel_spatial_dimensions = [2, 3],
      output_feature_dimension = 1, output_spatial_dimensions = [2, 3]>"""
    printed = run(
        "iree-opt", "--mlir-print-local-scope", text=f"module attributes {{t.a = {raw}}} {{}}"
    )
    short = next(pdlpy.parse_ir(printed).walk()).attributes["t.a"]
    assert "raw" not in short.text and short == pdlpy.parse_attribute(raw)
    assert short.get("input_feature_dimension").value == 3


def test_the_op_in_a_mask_is_not_replaced_by_one_that_takes_no_mask():
    text = """func.func @f(%m: vector<4xi1>, %v: vector<4xf32>) -> f32 {
      %0 = vector.mask %m { vector.reduction <add>, %v : vector<4xf32> into f32 } : vector<4xi1> -> f32
      return %0 : f32
    }"""
    rule = "pattern p priority 1 { o = vector.reduction(v) replace o with vector.extract(v) {static_position = [0]} }"
    assert "cannot hold the new vector.extract" in rewrite(rule, text)[1].refused[0].reason


@pytest.mark.parametrize(
    ("new", "shown"),
    [
        (
            'stablehlo.select(stablehlo.compare(x, x) {comparison_direction = "LT"}, x, x)',
            "compare LT",
        ),
        ("tosa.reverse(x) {axis = 1}", "axis(1)"),
        ("stablehlo.reverse(x) {dimensions = [1]}", "dims = [1]"),
    ],
)
def test_a_new_op_takes_its_attributes_in_short(new, shown):
    text, _ = rewrite(
        f"pattern p priority 1 {{ o = stablehlo.negate(x) replace o with {new} }}", HLO
    )
    assert shown in " ".join(run("iree-opt", text=text).split())


def test_under_opt_a_body_that_the_tool_only_names_is_not_matched():
    module = pdlpy.parse_ir(HLO, opt=[located("iree-opt")])
    result = pdlpy.apply(
        pdlpy.parse_patterns("pattern p priority 1 { o = stablehlo.add(...) annotate o { hit } }"),
        module,
    )
    assert str(module).count("hit") == len(result.applied) == 1


def test_no_dictionary_is_put_where_it_would_open_a_region():
    text = "func.func @f(%i: index) {\nscf.parallel (%a) = (%i) to (%i) step (%i) {\nscf.reduce\n}\nreturn\n}"
    output, result = rewrite("pattern p priority 1 { o = scf.reduce() annotate o { t.z } }", text)
    assert result.applied and '"scf.reduce"() {t.z}' in output
