// Written by `pdlpy convert iree_gpu_1.pdl --to tuning-spec`.
// Of a dynamic size, this spec knows what IREE proves for the operand that a step names. pdlpy can
// prove more, such as that it equals a static size of another operand.
module @iree_gpu_1_spec attributes {transform.with_named_sequence, iree_codegen.tuning_spec_with_default_entrypoint} {
  // Pattern tuned, priority 30, from iree_gpu_1.pdl:10.
  // Unlike the pattern: it passes over an op that has lowering_config or compilation_info, since
  // IREE may run a spec twice.
  transform.named_sequence @tuned(%op: !transform.any_op {transform.readonly}) -> !transform.any_op {
    %loops:4 = transform.iree.match.contraction %op, lhs_type = f16, rhs_type = f16, output_type = f32,
      indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>]
      : !transform.any_op -> !transform.param<i64>
    transform.iree.match.has_no_lowering_config %op : !transform.any_op
    %a = transform.get_operand %op[0] : (!transform.any_op) -> !transform.any_value
    transform.iree.match.dim_bounds %a[0], umin = 2048, umax = 2048 : !transform.any_value
    transform.iree.match.dim_bounds %a[1], umin = 1280, umax = 1280 : !transform.any_value
    %b = transform.get_operand %op[1] : (!transform.any_op) -> !transform.any_value
    transform.iree.match.dim_bounds %b[0], umin = 1280, umax = 1280 : !transform.any_value
    transform.include @is_float_multiply_add failures(propagate) (%op) : (!transform.any_op) -> ()
    transform.yield %op : !transform.any_op
  }
  transform.named_sequence @set_tuned(%op: !transform.any_op {transform.readonly}) {
    %compilation_info = transform.param.constant #iree_codegen.compilation_info< lowering_config = #iree_gpu.lowering_config<{promote_operands = [0, 1], mma_kind = #iree_gpu.mma_layout<MFMA_F32_16x16x16_F16>, subgroup_basis = [[2, 2, 1], [0, 1, 2]], reduction = [0, 0, 64], workgroup = [64, 128, 0]}>, translation_info = #iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<VectorDistribute> workgroup_size = [256, 1, 1] subgroup_size = 64>> -> !transform.any_param
    transform.annotate %op "compilation_info" = %compilation_info : !transform.any_op, !transform.any_param
    transform.yield
  }

  // The first matcher that succeeds takes the op.
  transform.named_sequence @__kernel_config(%root: !transform.any_op {transform.consumed}) -> !transform.any_op
      attributes {iree_codegen.tuning_spec_entrypoint} {
    %done = transform.foreach_match in %root
      @tuned -> @set_tuned
      : (!transform.any_op) -> !transform.any_op
    transform.yield %done : !transform.any_op
  }

  // IREE's matchers take any body for a convolution, and for a contraction one with other ops in it,
  // such as math.exp on an input. These sequences fail unless the body adds one product to the
  // accumulator, with nothing but widening casts before the multiply.
  transform.named_sequence @is_float_multiply_add(%op: !transform.any_op {transform.readonly}) {
    transform.match.structured %op : !transform.any_op {
    ^bb0(%same: !transform.any_op):
      transform.match.structured.body %same contraction = ["arith.mulf", "arith.addf"] : !transform.any_op
    }
    transform.include @has_only_casts_besides failures(propagate) (%op) : (!transform.any_op) -> ()
    transform.yield
  }

  transform.named_sequence @is_integer_multiply_add(%op: !transform.any_op {transform.readonly}) {
    transform.match.structured %op : !transform.any_op {
    ^bb0(%same: !transform.any_op):
      transform.match.structured.body %same contraction = ["arith.muli", "arith.addi"] : !transform.any_op
    }
    transform.include @has_only_casts_besides failures(propagate) (%op) : (!transform.any_op) -> ()
    transform.yield
  }

  transform.named_sequence @has_only_casts_besides(%op: !transform.any_op {transform.readonly}) {
    %yield = transform.structured.match ops{["linalg.yield"]} in %op : (!transform.any_op) -> !transform.any_op
    %sum = transform.get_producer_of_operand %yield[0] : (!transform.any_op) -> !transform.any_op
    transform.match.operation_name %sum ["arith.addf", "arith.addi"] : !transform.any_op
    %product = transform.include @producers_of failures(suppress) (%sum) : (!transform.any_op) -> !transform.any_op
    %products = transform.num_associations %product : (!transform.any_op) -> !transform.param<i64>
    %one = transform.param.constant 1 : i64 -> !transform.param<i64>
    transform.match.param.cmpi eq %products, %one : !transform.param<i64>
    transform.match.operation_name %product ["arith.mulf", "arith.muli"] : !transform.any_op
    %last = transform.include @casts_before failures(propagate) (%product) : (!transform.any_op) -> !transform.any_op
    %middle = transform.include @casts_before failures(propagate) (%last) : (!transform.any_op) -> !transform.any_op
    %first = transform.include @casts_before failures(propagate) (%middle) : (!transform.any_op) -> !transform.any_op
    %more = transform.include @casts_before failures(propagate) (%first) : (!transform.any_op) -> !transform.any_op
    // An op whose result is not used does no harm, unless it has an effect.
    %harmless = transform.structured.match ops{[
      "linalg.yield", "linalg.index", "arith.constant", "arith.extf", "arith.extsi", "arith.extui",
      "arith.sitofp", "arith.uitofp", "arith.truncf", "arith.trunci", "arith.index_cast", "arith.negf",
      "arith.addf", "arith.subf", "arith.mulf", "arith.divf", "arith.addi", "arith.subi", "arith.muli",
      "arith.maximumf", "arith.minimumf", "arith.cmpf", "arith.cmpi", "arith.select", "math.absf",
      "math.exp", "math.log", "math.sqrt", "math.tanh"]} in %op : (!transform.any_op) -> !transform.any_op
    %known = transform.merge_handles %op, %harmless : !transform.any_op
    %all = transform.structured.match in %op : (!transform.any_op) -> !transform.any_op
    %known_count = transform.num_associations %known : (!transform.any_op) -> !transform.param<i64>
    %count = transform.num_associations %all : (!transform.any_op) -> !transform.param<i64>
    transform.match.param.cmpi eq %known_count, %count : !transform.param<i64>
    transform.yield
  }

  transform.named_sequence @casts_before(%ops: !transform.any_op {transform.readonly}) -> !transform.any_op {
    %casts = transform.foreach %ops : !transform.any_op -> !transform.any_op {
    ^bb0(%op: !transform.any_op):
      %found = transform.include @producers_of failures(suppress) (%op) : (!transform.any_op) -> !transform.any_op
      transform.yield %found : !transform.any_op
    }
    transform.foreach %casts : !transform.any_op {
    ^bb0(%cast: !transform.any_op):
      transform.match.operation_name %cast ["arith.extf", "arith.extsi", "arith.extui", "arith.sitofp", "arith.uitofp"] : !transform.any_op
    }
    transform.yield %casts : !transform.any_op
  }

  transform.named_sequence @producers_of(%op: !transform.any_op {transform.readonly}) -> !transform.any_op {
    %left = transform.get_producer_of_operand %op[0] : (!transform.any_op) -> !transform.any_op
    %right = transform.get_producer_of_operand %op[1] : (!transform.any_op) -> !transform.any_op
    %both = transform.merge_handles %left, %right : !transform.any_op
    transform.yield %both : !transform.any_op
  }
}
