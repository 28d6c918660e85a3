// A tuning spec. pdlpy cannot honour @noisy, which prints.
!op = !transform.any_op
!param = !transform.any_param
!value = !transform.any_value
module attributes {transform.with_named_sequence} {
  transform.named_sequence @set(%op: !op {transform.readonly}, %config: !param {transform.readonly}) {
    transform.annotate %op "config" = %config : !op, !param
    transform.yield
  }
  transform.named_sequence @exact(%op: !op {transform.readonly}) -> (!op, !param) {
    transform.iree.match.has_no_lowering_config %op : !op
    %b, %m, %n, %k = transform.iree.match.contraction %op, lhs_type = f16, rhs_type = f16, output_type = f32,
      indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>] : !op -> !transform.param<i64>
    transform.iree.match.dims_equal %n, [1280] : !transform.param<i64>
    %config = transform.param.constant {tile = [64, 128]} -> !param
    transform.yield %op, %config : !op, !param
  }
  transform.named_sequence @loose(%op: !op {transform.readonly}) -> (!op, !param) {
    transform.match.operation_name %op ["linalg.matmul"] : !op
    %lhs = transform.get_operand %op[0] : (!op) -> !value
    transform.iree.match.cast_compatible_type %lhs = tensor<?x4096xbf16> : !value
    transform.iree.match.dim_is_multiple_of %lhs[0], 128 : !value
    transform.iree.match.dim_bounds %lhs[0], umin = 512, umax = 65536 : !value
    %config = transform.param.constant 1 : i64 -> !param
    transform.yield %op, %config : !op, !param
  }
  transform.named_sequence @noisy(%op: !op {transform.readonly}) -> (!op, !param) {
    transform.match.operation_name %op ["toy.noisy"] : !op
    transform.print %op : !op
    %config = transform.param.constant 2 : i64 -> !param
    transform.yield %op, %config : !op, !param
  }
  transform.named_sequence @__kernel_config(%root: !op {transform.consumed}) -> !op
      attributes {iree_codegen.tuning_spec_entrypoint} {
    %done = transform.foreach_match in %root @exact -> @set, @loose -> @set, @noisy -> @set : (!op) -> !op
    transform.yield %done : !op
  }
}
