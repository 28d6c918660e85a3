"""Annotations in the places that a whole lowered model has."""

from tests.support import EXAMPLE, rewrite, run


def test_a_property_that_was_left_out_is_added_among_the_properties():
    text = """func.func @f(%t: tensor<2x2x2xf16>, %s: f16) {
      %0 = iree_linalg_ext.attention <indexing_maps = [affine_map<(b, m, k, j, n) -> (b, m, k)>, affine_map<(b, m, k, j, n) -> (b, j, k)>,
        affine_map<(b, m, k, j, n) -> (b, j, n)>, affine_map<(b, m, k, j, n) -> ()>, affine_map<(b, m, k, j, n) -> (b, m, n)>]>
        ins(%t, %t, %t, %s : tensor<2x2x2xf16>, tensor<2x2x2xf16>, tensor<2x2x2xf16>, f16) outs(%t : tensor<2x2x2xf16>) {
      ^bb0(%score: f32):
        iree_linalg_ext.yield %score : f32
      } -> tensor<2x2x2xf16>
      return
    }"""
    rule = "pattern p priority 1 { o = iree_linalg_ext.attention(...) annotate o { decomposition_config = `{a}`, tuned } }"
    assert "decomposition_config = {a}> {tuned}" in run("iree-opt", text=rewrite(rule, text)[0])


def test_containers_and_terminators_of_a_lowered_model_can_be_annotated():
    target = ["--iree-hal-target-device=hip", "--iree-rocm-target=gfx942"]
    for stage in "dispatch-creation", "executable-sources":
        lowered = run("iree-compile", EXAMPLE, *target, f"--compile-to={stage}")
        text, result = rewrite(
            "pattern all priority 1 { op = _(...) annotate op { toy.z } }", lowered
        )
        assert run("iree-opt", "--mlir-print-op-generic", text=text).count("toy.z") == len(
            result.applied
        )
