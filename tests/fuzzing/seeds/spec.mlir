module attributes {transform.with_named_sequence} {
  transform.named_sequence @set(%op: !transform.any_op {transform.readonly}, %config: !transform.any_param {transform.readonly}) {
    transform.annotate %op "config" = %config : !transform.any_op, !transform.any_param
    transform.annotate %op "tuned" : !transform.any_op
    transform.yield
  }
  transform.named_sequence @plain(%op: !transform.any_op {transform.readonly}) -> !transform.any_op {
    transform.iree.match.has_no_lowering_config %op : !transform.any_op
    transform.match.operation_name %op ["linalg.generic", "linalg.matmul"] : !transform.any_op
    transform.yield %op : !transform.any_op
  }
  transform.named_sequence @exact(%op: !transform.any_op {transform.readonly}) -> (!transform.any_op, !transform.any_param) {
    %b, %m, %n, %k = transform.iree.match.contraction %op, lhs_type = f16, rhs_type = f16, output_type = f32,
      indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>] : !transform.any_op -> !transform.param<i64>
    transform.iree.match.dims_equal %m, [2048] : !transform.param<i64>
    transform.iree.match.dims_equal %k, [-1] : !transform.param<i64>
    %config = transform.param.constant {tile = [64, 128]} -> !transform.any_param
    transform.yield %op, %config : !transform.any_op, !transform.any_param
  }
  transform.named_sequence @loose(%root: !transform.any_op {transform.readonly}) -> (!transform.any_op, !transform.any_param) {
    %op = transform.include @plain failures(propagate) (%root) : (!transform.any_op) -> !transform.any_op
    %lhs = transform.get_operand %op[0] : (!transform.any_op) -> !transform.any_value
    transform.iree.match.cast_compatible_type %lhs = tensor<?x4096xbf16> : !transform.any_value
    transform.iree.match.dim_is_multiple_of %lhs[0], 128 : !transform.any_value
    transform.iree.match.dim_bounds %lhs[0], umin = 512, umax = 65536 : !transform.any_value
    %config = transform.param.constant 1 : i64 -> !transform.any_param
    transform.yield %op, %config : !transform.any_op, !transform.any_param
  }
  transform.named_sequence @__kernel_config(%root: !transform.any_op {transform.consumed}) -> !transform.any_op
      attributes {iree_codegen.tuning_spec_entrypoint} {
    %done = transform.foreach_match in %root @exact -> @set, @loose -> @set : (!transform.any_op) -> !transform.any_op
    transform.yield %done : !transform.any_op
  }
}
