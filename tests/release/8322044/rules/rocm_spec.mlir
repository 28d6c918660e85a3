// Written by `pdlpy convert rocm.pdl -D arch=gfx942 --to tuning-spec`.
// Of a dynamic size, this spec knows what IREE proves for the operand that a step names. pdlpy can
// prove more, such as that it equals a static size of another operand.
module @rocm_spec attributes {transform.with_named_sequence, iree_codegen.tuning_spec_with_default_entrypoint} {
  // Pattern pingpong_dt_large_f16, priority 20, from rocm.pdl:74.
  // Unlike the pattern: a spec cannot ask whether an op has iree_codegen.ukernel. It passes over an
  // op where that is "none" or unit, or a value that this spec sets, and takes one with any other
  // value.
  // Unlike the pattern: it passes over an op that has lowering_config or compilation_info, since
  // IREE may run a spec twice.
  transform.named_sequence @pingpong_dt_large_f16(%op: !transform.any_op {transform.readonly}) -> !transform.any_op {
    transform.match.operation_name %op ["iree_codegen.inner_tiled"] : !transform.any_op
    transform.iree.match.has_no_lowering_config %op : !transform.any_op
    %a = transform.get_operand %op[0] : (!transform.any_op) -> !transform.any_value
    transform.iree.match.cast_compatible_type %a = tensor<?x?x?x?x?x?x?xf16> : !transform.any_value
    %b = transform.get_operand %op[1] : (!transform.any_op) -> !transform.any_value
    transform.iree.match.cast_compatible_type %b = tensor<?x?x?x?x?x?x?xf16> : !transform.any_value
    transform.iree.match.dim_bounds %a[2], umin = 2, umax = 2 : !transform.any_value
    transform.iree.match.dim_bounds %a[3], umin = 8, umax = 8 : !transform.any_value
    transform.iree.match.dim_bounds %a[4], umin = 4, umax = 4 : !transform.any_value
    transform.iree.match.dim_bounds %a[5], umin = 16, umax = 16 : !transform.any_value
    transform.iree.match.dim_bounds %a[6], umin = 4, umax = 4 : !transform.any_value
    transform.iree.match.dim_bounds %b[2], umin = 4, umax = 4 : !transform.any_value
    transform.iree.match.dim_bounds %b[3], umin = 4, umax = 4 : !transform.any_value
    transform.iree.match.dim_bounds %b[4], umin = 4, umax = 4 : !transform.any_value
    transform.iree.match.dim_bounds %b[5], umin = 16, umax = 16 : !transform.any_value
    transform.iree.match.dim_bounds %b[6], umin = 4, umax = 4 : !transform.any_value
    %operands = transform.get_operand %op[all] : (!transform.any_op) -> !transform.any_value
    %count = transform.num_associations %operands : (!transform.any_value) -> !transform.param<i64>
    %wanted = transform.param.constant 3 : i64 -> !transform.param<i64>
    transform.match.param.cmpi eq %count, %wanted : !transform.param<i64>
    transform.include @lacks_ukernel failures(propagate) (%op) : (!transform.any_op) -> ()
    transform.iree.match.dim_bounds %b[1], umin = 4, none : !transform.any_value
    transform.yield %op : !transform.any_op
  }
  transform.named_sequence @set_pingpong_dt_large_f16(%op: !transform.any_op {transform.readonly}) {
    %ukernel = transform.param.constant #iree_codegen.ukernel_descriptor<"pingpong_dt_large_f16", tensor> -> !transform.any_param
    transform.annotate %op "iree_codegen.ukernel" = %ukernel : !transform.any_op, !transform.any_param
    %builtin_name = transform.param.constant "iree_uk_amdgpu_dt_matmul_f16.mlir" -> !transform.any_param
    transform.annotate %op "rocm.builtin_name" = %builtin_name : !transform.any_op, !transform.any_param
    %compilation_info = transform.param.constant #iree_codegen.compilation_info< lowering_config = #iree_gpu.lowering_config<{workgroup = [1, 1, 0], workgroup_reordering_strategy = #iree_gpu.conditional_transpose<8, 38>}>, translation_info = #iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<TileAndFuse> workgroup_size = [512, 1, 1] subgroup_size = 64, {gpu_pipeline_options = #iree_gpu.pipeline_options<no_reduce_shared_memory_bank_conflicts = true>, llvm_func_attrs = {"amdgpu-waves-per-eu" = "2"}}>> -> !transform.any_param
    transform.annotate %op "compilation_info" = %compilation_info : !transform.any_op, !transform.any_param
    transform.yield
  }

  // Pattern pingpong_dt_large_f8E4M3FNUZ, priority 20, from rocm.pdl:74.
  // Unlike the pattern: a spec cannot ask whether an op has iree_codegen.ukernel. It passes over an
  // op where that is "none" or unit, or a value that this spec sets, and takes one with any other
  // value.
  // Unlike the pattern: it passes over an op that has lowering_config or compilation_info, since
  // IREE may run a spec twice.
  transform.named_sequence @pingpong_dt_large_f8E4M3FNUZ(%op: !transform.any_op {transform.readonly}) -> !transform.any_op {
    transform.match.operation_name %op ["iree_codegen.inner_tiled"] : !transform.any_op
    transform.iree.match.has_no_lowering_config %op : !transform.any_op
    %a = transform.get_operand %op[0] : (!transform.any_op) -> !transform.any_value
    transform.iree.match.cast_compatible_type %a = tensor<?x?x?x?x?x?x?xf8E4M3FNUZ> : !transform.any_value
    %b = transform.get_operand %op[1] : (!transform.any_op) -> !transform.any_value
    transform.iree.match.cast_compatible_type %b = tensor<?x?x?x?x?x?x?xf8E4M3FNUZ> : !transform.any_value
    transform.iree.match.dim_bounds %a[2], umin = 2, umax = 2 : !transform.any_value
    transform.iree.match.dim_bounds %a[3], umin = 8, umax = 8 : !transform.any_value
    transform.iree.match.dim_bounds %a[4], umin = 4, umax = 4 : !transform.any_value
    transform.iree.match.dim_bounds %a[5], umin = 16, umax = 16 : !transform.any_value
    transform.iree.match.dim_bounds %a[6], umin = 8, umax = 8 : !transform.any_value
    transform.iree.match.dim_bounds %b[2], umin = 4, umax = 4 : !transform.any_value
    transform.iree.match.dim_bounds %b[3], umin = 4, umax = 4 : !transform.any_value
    transform.iree.match.dim_bounds %b[4], umin = 4, umax = 4 : !transform.any_value
    transform.iree.match.dim_bounds %b[5], umin = 16, umax = 16 : !transform.any_value
    transform.iree.match.dim_bounds %b[6], umin = 8, umax = 8 : !transform.any_value
    %operands = transform.get_operand %op[all] : (!transform.any_op) -> !transform.any_value
    %count = transform.num_associations %operands : (!transform.any_value) -> !transform.param<i64>
    %wanted = transform.param.constant 3 : i64 -> !transform.param<i64>
    transform.match.param.cmpi eq %count, %wanted : !transform.param<i64>
    transform.include @lacks_ukernel failures(propagate) (%op) : (!transform.any_op) -> ()
    transform.iree.match.dim_bounds %b[1], umin = 4, none : !transform.any_value
    transform.yield %op : !transform.any_op
  }
  transform.named_sequence @set_pingpong_dt_large_f8E4M3FNUZ(%op: !transform.any_op {transform.readonly}) {
    %ukernel = transform.param.constant #iree_codegen.ukernel_descriptor<"pingpong_dt_large_f8E4M3FNUZ", tensor> -> !transform.any_param
    transform.annotate %op "iree_codegen.ukernel" = %ukernel : !transform.any_op, !transform.any_param
    %builtin_name = transform.param.constant "iree_uk_amdgpu_dt_matmul_f8E4M3FNUZ.mlir" -> !transform.any_param
    transform.annotate %op "rocm.builtin_name" = %builtin_name : !transform.any_op, !transform.any_param
    %compilation_info = transform.param.constant #iree_codegen.compilation_info< lowering_config = #iree_gpu.lowering_config<{workgroup = [1, 1, 0], workgroup_reordering_strategy = #iree_gpu.conditional_transpose<8, 38>}>, translation_info = #iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<TileAndFuse> workgroup_size = [512, 1, 1] subgroup_size = 64, {gpu_pipeline_options = #iree_gpu.pipeline_options<no_reduce_shared_memory_bank_conflicts = true>, llvm_func_attrs = {"amdgpu-waves-per-eu" = "2"}}>> -> !transform.any_param
    transform.annotate %op "compilation_info" = %compilation_info : !transform.any_op, !transform.any_param
    transform.yield
  }

  // Pattern pingpong_large_bf16, priority 20, from rocm.pdl:31.
  // Unlike the pattern: a spec cannot ask whether an op has iree_codegen.ukernel. It passes over an
  // op where that is "none" or unit, or a value that this spec sets, and takes one with any other
  // value.
  // Unlike the pattern: it passes over an op that has lowering_config or compilation_info, since
  // IREE may run a spec twice.
  transform.named_sequence @pingpong_large_bf16(%op: !transform.any_op {transform.readonly}) -> !transform.any_op {
    %loops:4 = transform.iree.match.contraction %op, lhs_type = bf16, rhs_type = bf16, output_type = f32,
      indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>]
      : !transform.any_op -> !transform.param<i64>
    transform.iree.match.has_no_lowering_config %op : !transform.any_op
    %producer = transform.get_producer_of_operand %op[2] : (!transform.any_op) -> !transform.any_op
    transform.match.operation_name %producer ["linalg.fill"] : !transform.any_op
    %producer_2 = transform.get_producer_of_operand %producer[0] : (!transform.any_op) -> !transform.any_op
    transform.match.operation_name %producer_2 ["arith.constant"] : !transform.any_op
    transform.include @has_value failures(propagate) (%producer_2) : (!transform.any_op) -> ()
    %operand0 = transform.get_operand %producer[0] : (!transform.any_op) -> !transform.any_value
    transform.iree.match.cast_compatible_type %operand0 = f32 : !transform.any_value
    transform.include @lacks_ukernel failures(propagate) (%op) : (!transform.any_op) -> ()
    %a = transform.get_operand %op[0] : (!transform.any_op) -> !transform.any_value
    transform.iree.match.dim_is_multiple_of %a[0], 256 : !transform.any_value
    %b = transform.get_operand %op[1] : (!transform.any_op) -> !transform.any_value
    transform.iree.match.dim_is_multiple_of %b[0], 256 : !transform.any_value
    transform.iree.match.dim_is_multiple_of %a[1], 64 : !transform.any_value
    transform.iree.match.dim_bounds %a[0], umin = 1024, none : !transform.any_value
    transform.iree.match.dim_bounds %b[0], umin = 1024, none : !transform.any_value
    transform.iree.match.dim_bounds %a[1], umin = 256, none : !transform.any_value
    transform.include @is_float_multiply_add failures(propagate) (%op) : (!transform.any_op) -> ()
    transform.yield %op : !transform.any_op
  }
  transform.named_sequence @set_pingpong_large_bf16(%op: !transform.any_op {transform.readonly}) {
    %ukernel = transform.param.constant #iree_codegen.ukernel_descriptor<"pingpong_large_bf16", tensor> -> !transform.any_param
    transform.annotate %op "iree_codegen.ukernel" = %ukernel : !transform.any_op, !transform.any_param
    %builtin_name = transform.param.constant "iree_uk_amdgpu_matmul_bf16.mlir" -> !transform.any_param
    transform.annotate %op "rocm.builtin_name" = %builtin_name : !transform.any_op, !transform.any_param
    %compilation_info = transform.param.constant #iree_codegen.compilation_info< lowering_config = #iree_gpu.lowering_config<{workgroup = [256, 256, 0], workgroup_reordering_strategy = #iree_gpu.conditional_transpose<8, 38>}>, translation_info = #iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<TileAndFuse> workgroup_size = [512, 1, 1] subgroup_size = 64, {gpu_pipeline_options = #iree_gpu.pipeline_options<no_reduce_shared_memory_bank_conflicts = true>, llvm_func_attrs = {"amdgpu-waves-per-eu" = "2"}}>> -> !transform.any_param
    transform.annotate %op "compilation_info" = %compilation_info : !transform.any_op, !transform.any_param
    transform.yield
  }

  // Pattern pingpong_large_bf16_expanded, priority 20, from rocm.pdl:58.
  // Unlike the pattern: a spec cannot ask whether an op has iree_codegen.ukernel. It passes over an
  // op where that is "none" or unit, or a value that this spec sets, and takes one with any other
  // value.
  // Unlike the pattern: it passes over an op that has lowering_config or compilation_info, since
  // IREE may run a spec twice.
  transform.named_sequence @pingpong_large_bf16_expanded(%op: !transform.any_op {transform.readonly}) -> !transform.any_op {
    %loops:4 = transform.iree.match.contraction %op, lhs_type = bf16, rhs_type = bf16, output_type = f32,
      indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d3)>, affine_map<(d0, d1, d2, d3) -> (d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>]
      : !transform.any_op -> !transform.param<i64>
    transform.iree.match.has_no_lowering_config %op : !transform.any_op
    %producer = transform.get_producer_of_operand %op[2] : (!transform.any_op) -> !transform.any_op
    transform.match.operation_name %producer ["linalg.fill"] : !transform.any_op
    %producer_2 = transform.get_producer_of_operand %producer[0] : (!transform.any_op) -> !transform.any_op
    transform.match.operation_name %producer_2 ["arith.constant"] : !transform.any_op
    transform.include @has_value failures(propagate) (%producer_2) : (!transform.any_op) -> ()
    %operand0 = transform.get_operand %producer[0] : (!transform.any_op) -> !transform.any_value
    transform.iree.match.cast_compatible_type %operand0 = f32 : !transform.any_value
    transform.include @lacks_ukernel failures(propagate) (%op) : (!transform.any_op) -> ()
    %a = transform.get_operand %op[0] : (!transform.any_op) -> !transform.any_value
    transform.iree.match.dim_is_multiple_of %a[1], 256 : !transform.any_value
    %b = transform.get_operand %op[1] : (!transform.any_op) -> !transform.any_value
    transform.iree.match.dim_is_multiple_of %b[0], 256 : !transform.any_value
    transform.iree.match.dim_is_multiple_of %a[2], 64 : !transform.any_value
    transform.iree.match.dim_bounds %b[0], umin = 1024, none : !transform.any_value
    transform.iree.match.dim_bounds %a[2], umin = 256, none : !transform.any_value
    transform.include @is_float_multiply_add failures(propagate) (%op) : (!transform.any_op) -> ()
    transform.yield %op : !transform.any_op
  }
  transform.named_sequence @set_pingpong_large_bf16_expanded(%op: !transform.any_op {transform.readonly}) {
    %ukernel = transform.param.constant #iree_codegen.ukernel_descriptor<"pingpong_large_bf16_expanded", tensor> -> !transform.any_param
    transform.annotate %op "iree_codegen.ukernel" = %ukernel : !transform.any_op, !transform.any_param
    %builtin_name = transform.param.constant "iree_uk_amdgpu_matmul_bf16.mlir" -> !transform.any_param
    transform.annotate %op "rocm.builtin_name" = %builtin_name : !transform.any_op, !transform.any_param
    %compilation_info = transform.param.constant #iree_codegen.compilation_info< lowering_config = #iree_gpu.lowering_config<{workgroup = [1, 256, 256, 0], workgroup_reordering_strategy = #iree_gpu.conditional_transpose<8, 38>}>, translation_info = #iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<TileAndFuse> workgroup_size = [512, 1, 1] subgroup_size = 64, {gpu_pipeline_options = #iree_gpu.pipeline_options<no_reduce_shared_memory_bank_conflicts = true>, llvm_func_attrs = {"amdgpu-waves-per-eu" = "2"}}>> -> !transform.any_param
    transform.annotate %op "compilation_info" = %compilation_info : !transform.any_op, !transform.any_param
    transform.yield
  }

  // Pattern pingpong_large_f16, priority 20, from rocm.pdl:31.
  // Unlike the pattern: a spec cannot ask whether an op has iree_codegen.ukernel. It passes over an
  // op where that is "none" or unit, or a value that this spec sets, and takes one with any other
  // value.
  // Unlike the pattern: it passes over an op that has lowering_config or compilation_info, since
  // IREE may run a spec twice.
  transform.named_sequence @pingpong_large_f16(%op: !transform.any_op {transform.readonly}) -> !transform.any_op {
    %loops:4 = transform.iree.match.contraction %op, lhs_type = f16, rhs_type = f16, output_type = f32,
      indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>]
      : !transform.any_op -> !transform.param<i64>
    transform.iree.match.has_no_lowering_config %op : !transform.any_op
    %producer = transform.get_producer_of_operand %op[2] : (!transform.any_op) -> !transform.any_op
    transform.match.operation_name %producer ["linalg.fill"] : !transform.any_op
    %producer_2 = transform.get_producer_of_operand %producer[0] : (!transform.any_op) -> !transform.any_op
    transform.match.operation_name %producer_2 ["arith.constant"] : !transform.any_op
    transform.include @has_value failures(propagate) (%producer_2) : (!transform.any_op) -> ()
    %operand0 = transform.get_operand %producer[0] : (!transform.any_op) -> !transform.any_value
    transform.iree.match.cast_compatible_type %operand0 = f32 : !transform.any_value
    transform.include @lacks_ukernel failures(propagate) (%op) : (!transform.any_op) -> ()
    %a = transform.get_operand %op[0] : (!transform.any_op) -> !transform.any_value
    transform.iree.match.dim_is_multiple_of %a[0], 256 : !transform.any_value
    %b = transform.get_operand %op[1] : (!transform.any_op) -> !transform.any_value
    transform.iree.match.dim_is_multiple_of %b[0], 256 : !transform.any_value
    transform.iree.match.dim_is_multiple_of %a[1], 64 : !transform.any_value
    transform.iree.match.dim_bounds %a[0], umin = 1024, none : !transform.any_value
    transform.iree.match.dim_bounds %b[0], umin = 1024, none : !transform.any_value
    transform.iree.match.dim_bounds %a[1], umin = 256, none : !transform.any_value
    transform.include @is_float_multiply_add failures(propagate) (%op) : (!transform.any_op) -> ()
    transform.yield %op : !transform.any_op
  }
  transform.named_sequence @set_pingpong_large_f16(%op: !transform.any_op {transform.readonly}) {
    %ukernel = transform.param.constant #iree_codegen.ukernel_descriptor<"pingpong_large_f16", tensor> -> !transform.any_param
    transform.annotate %op "iree_codegen.ukernel" = %ukernel : !transform.any_op, !transform.any_param
    %builtin_name = transform.param.constant "iree_uk_amdgpu_matmul_f16.mlir" -> !transform.any_param
    transform.annotate %op "rocm.builtin_name" = %builtin_name : !transform.any_op, !transform.any_param
    %compilation_info = transform.param.constant #iree_codegen.compilation_info< lowering_config = #iree_gpu.lowering_config<{workgroup = [256, 256, 0], workgroup_reordering_strategy = #iree_gpu.conditional_transpose<8, 38>}>, translation_info = #iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<TileAndFuse> workgroup_size = [512, 1, 1] subgroup_size = 64, {gpu_pipeline_options = #iree_gpu.pipeline_options<no_reduce_shared_memory_bank_conflicts = true>, llvm_func_attrs = {"amdgpu-waves-per-eu" = "2"}}>> -> !transform.any_param
    transform.annotate %op "compilation_info" = %compilation_info : !transform.any_op, !transform.any_param
    transform.yield
  }

  // Pattern pingpong_large_f16_expanded, priority 20, from rocm.pdl:58.
  // Unlike the pattern: a spec cannot ask whether an op has iree_codegen.ukernel. It passes over an
  // op where that is "none" or unit, or a value that this spec sets, and takes one with any other
  // value.
  // Unlike the pattern: it passes over an op that has lowering_config or compilation_info, since
  // IREE may run a spec twice.
  transform.named_sequence @pingpong_large_f16_expanded(%op: !transform.any_op {transform.readonly}) -> !transform.any_op {
    %loops:4 = transform.iree.match.contraction %op, lhs_type = f16, rhs_type = f16, output_type = f32,
      indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d3)>, affine_map<(d0, d1, d2, d3) -> (d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>]
      : !transform.any_op -> !transform.param<i64>
    transform.iree.match.has_no_lowering_config %op : !transform.any_op
    %producer = transform.get_producer_of_operand %op[2] : (!transform.any_op) -> !transform.any_op
    transform.match.operation_name %producer ["linalg.fill"] : !transform.any_op
    %producer_2 = transform.get_producer_of_operand %producer[0] : (!transform.any_op) -> !transform.any_op
    transform.match.operation_name %producer_2 ["arith.constant"] : !transform.any_op
    transform.include @has_value failures(propagate) (%producer_2) : (!transform.any_op) -> ()
    %operand0 = transform.get_operand %producer[0] : (!transform.any_op) -> !transform.any_value
    transform.iree.match.cast_compatible_type %operand0 = f32 : !transform.any_value
    transform.include @lacks_ukernel failures(propagate) (%op) : (!transform.any_op) -> ()
    %a = transform.get_operand %op[0] : (!transform.any_op) -> !transform.any_value
    transform.iree.match.dim_is_multiple_of %a[1], 256 : !transform.any_value
    %b = transform.get_operand %op[1] : (!transform.any_op) -> !transform.any_value
    transform.iree.match.dim_is_multiple_of %b[0], 256 : !transform.any_value
    transform.iree.match.dim_is_multiple_of %a[2], 64 : !transform.any_value
    transform.iree.match.dim_bounds %b[0], umin = 1024, none : !transform.any_value
    transform.iree.match.dim_bounds %a[2], umin = 256, none : !transform.any_value
    transform.include @is_float_multiply_add failures(propagate) (%op) : (!transform.any_op) -> ()
    transform.yield %op : !transform.any_op
  }
  transform.named_sequence @set_pingpong_large_f16_expanded(%op: !transform.any_op {transform.readonly}) {
    %ukernel = transform.param.constant #iree_codegen.ukernel_descriptor<"pingpong_large_f16_expanded", tensor> -> !transform.any_param
    transform.annotate %op "iree_codegen.ukernel" = %ukernel : !transform.any_op, !transform.any_param
    %builtin_name = transform.param.constant "iree_uk_amdgpu_matmul_f16.mlir" -> !transform.any_param
    transform.annotate %op "rocm.builtin_name" = %builtin_name : !transform.any_op, !transform.any_param
    %compilation_info = transform.param.constant #iree_codegen.compilation_info< lowering_config = #iree_gpu.lowering_config<{workgroup = [1, 256, 256, 0], workgroup_reordering_strategy = #iree_gpu.conditional_transpose<8, 38>}>, translation_info = #iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<TileAndFuse> workgroup_size = [512, 1, 1] subgroup_size = 64, {gpu_pipeline_options = #iree_gpu.pipeline_options<no_reduce_shared_memory_bank_conflicts = true>, llvm_func_attrs = {"amdgpu-waves-per-eu" = "2"}}>> -> !transform.any_param
    transform.annotate %op "compilation_info" = %compilation_info : !transform.any_op, !transform.any_param
    transform.yield
  }

  // Pattern pingpong_large_f8E4M3FNUZ_expanded, priority 20, from rocm.pdl:58.
  // Unlike the pattern: a spec cannot ask whether an op has iree_codegen.ukernel. It passes over an
  // op where that is "none" or unit, or a value that this spec sets, and takes one with any other
  // value.
  // Unlike the pattern: it passes over an op that has lowering_config or compilation_info, since
  // IREE may run a spec twice.
  transform.named_sequence @pingpong_large_f8E4M3FNUZ_expanded(%op: !transform.any_op {transform.readonly}) -> !transform.any_op {
    %loops:4 = transform.iree.match.contraction %op, lhs_type = f8E4M3FNUZ, rhs_type = f8E4M3FNUZ, output_type = f32,
      indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d3)>, affine_map<(d0, d1, d2, d3) -> (d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>]
      : !transform.any_op -> !transform.param<i64>
    transform.iree.match.has_no_lowering_config %op : !transform.any_op
    %producer = transform.get_producer_of_operand %op[2] : (!transform.any_op) -> !transform.any_op
    transform.match.operation_name %producer ["linalg.fill"] : !transform.any_op
    %producer_2 = transform.get_producer_of_operand %producer[0] : (!transform.any_op) -> !transform.any_op
    transform.match.operation_name %producer_2 ["arith.constant"] : !transform.any_op
    transform.include @has_value failures(propagate) (%producer_2) : (!transform.any_op) -> ()
    %operand0 = transform.get_operand %producer[0] : (!transform.any_op) -> !transform.any_value
    transform.iree.match.cast_compatible_type %operand0 = f32 : !transform.any_value
    transform.include @lacks_ukernel failures(propagate) (%op) : (!transform.any_op) -> ()
    %a = transform.get_operand %op[0] : (!transform.any_op) -> !transform.any_value
    transform.iree.match.dim_is_multiple_of %a[1], 256 : !transform.any_value
    %b = transform.get_operand %op[1] : (!transform.any_op) -> !transform.any_value
    transform.iree.match.dim_is_multiple_of %b[0], 256 : !transform.any_value
    transform.iree.match.dim_is_multiple_of %a[2], 128 : !transform.any_value
    transform.iree.match.dim_bounds %b[0], umin = 1024, none : !transform.any_value
    transform.iree.match.dim_bounds %a[2], umin = 512, none : !transform.any_value
    transform.include @is_float_multiply_add failures(propagate) (%op) : (!transform.any_op) -> ()
    transform.yield %op : !transform.any_op
  }
  transform.named_sequence @set_pingpong_large_f8E4M3FNUZ_expanded(%op: !transform.any_op {transform.readonly}) {
    %ukernel = transform.param.constant #iree_codegen.ukernel_descriptor<"pingpong_large_f8E4M3FNUZ_expanded", tensor> -> !transform.any_param
    transform.annotate %op "iree_codegen.ukernel" = %ukernel : !transform.any_op, !transform.any_param
    %builtin_name = transform.param.constant "iree_uk_amdgpu_matmul_f8E4M3FNUZ.mlir" -> !transform.any_param
    transform.annotate %op "rocm.builtin_name" = %builtin_name : !transform.any_op, !transform.any_param
    %compilation_info = transform.param.constant #iree_codegen.compilation_info< lowering_config = #iree_gpu.lowering_config<{workgroup = [1, 256, 256, 0], workgroup_reordering_strategy = #iree_gpu.conditional_transpose<8, 38>}>, translation_info = #iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<TileAndFuse> workgroup_size = [512, 1, 1] subgroup_size = 64, {gpu_pipeline_options = #iree_gpu.pipeline_options<no_reduce_shared_memory_bank_conflicts = true>, llvm_func_attrs = {"amdgpu-waves-per-eu" = "2"}}>> -> !transform.any_param
    transform.annotate %op "compilation_info" = %compilation_info : !transform.any_op, !transform.any_param
    transform.yield
  }

  // Pattern mmt_2048x1280x5120_f16_f16_f32, priority 10, from rocm.pdl:112.
  // Unlike the pattern: a spec cannot ask whether an op has iree_codegen.ukernel. It passes over an
  // op where that is "none" or unit, or a value that this spec sets, and takes one with any other
  // value.
  // Unlike the pattern: it passes over an op that has lowering_config or compilation_info, since
  // IREE may run a spec twice.
  transform.named_sequence @mmt_2048x1280x5120_f16_f16_f32(%op: !transform.any_op {transform.readonly}) -> !transform.any_op {
    %loops:4 = transform.iree.match.contraction %op, lhs_type = f16, rhs_type = f16, output_type = f32,
      indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>]
      : !transform.any_op -> !transform.param<i64>
    %a = transform.get_operand %op[0] : (!transform.any_op) -> !transform.any_value
    transform.iree.match.dim_bounds %a[0], umin = 2048, umax = 2048 : !transform.any_value
    transform.iree.match.dim_bounds %a[1], umin = 5120, umax = 5120 : !transform.any_value
    %b = transform.get_operand %op[1] : (!transform.any_op) -> !transform.any_value
    transform.iree.match.dim_bounds %b[0], umin = 1280, umax = 1280 : !transform.any_value
    %producer = transform.get_producer_of_operand %op[2] : (!transform.any_op) -> !transform.any_op
    transform.match.operation_name %producer ["linalg.fill"] : !transform.any_op
    %producer_2 = transform.get_producer_of_operand %producer[0] : (!transform.any_op) -> !transform.any_op
    transform.match.operation_name %producer_2 ["arith.constant"] : !transform.any_op
    transform.include @has_value failures(propagate) (%producer_2) : (!transform.any_op) -> ()
    %operand0 = transform.get_operand %producer[0] : (!transform.any_op) -> !transform.any_value
    transform.iree.match.cast_compatible_type %operand0 = f32 : !transform.any_value
    transform.include @lacks_ukernel failures(propagate) (%op) : (!transform.any_op) -> ()
    transform.iree.match.has_no_lowering_config %op : !transform.any_op
    transform.include @is_float_multiply_add failures(propagate) (%op) : (!transform.any_op) -> ()
    transform.yield %op : !transform.any_op
  }
  transform.named_sequence @set_mmt_2048x1280x5120_f16_f16_f32(%op: !transform.any_op {transform.readonly}) {
    %compilation_info = transform.param.constant #iree_codegen.compilation_info< lowering_config = #iree_gpu.lowering_config<{promote_operands = [0, 1], mma_kind = #iree_gpu.mma_layout<MFMA_F32_16x16x16_F16>, subgroup_basis = [[2, 2, 1], [0, 1, 2]], reduction = [0, 0, 64], workgroup = [64, 128, 0]}>, translation_info = #iree_codegen.translation_info< pipeline = #iree_gpu.pipeline<VectorDistribute> workgroup_size = [256, 1, 1] subgroup_size = 64, {gpu_pipeline_options = #iree_gpu.pipeline_options<prefetch_num_stages = 2>}>> -> !transform.any_param
    transform.annotate %op "compilation_info" = %compilation_info : !transform.any_op, !transform.any_param
    transform.yield
  }

  // Pattern pingpong_dt_medium_f8E4M3FNUZ, priority 10, from rocm.pdl:85.
  // Unlike the pattern: a spec cannot ask whether an op has iree_codegen.ukernel. It passes over an
  // op where that is "none" or unit, or a value that this spec sets, and takes one with any other
  // value.
  // Unlike the pattern: it passes over an op that has lowering_config or compilation_info, since
  // IREE may run a spec twice.
  transform.named_sequence @pingpong_dt_medium_f8E4M3FNUZ(%op: !transform.any_op {transform.readonly}) -> !transform.any_op {
    transform.match.operation_name %op ["iree_codegen.inner_tiled"] : !transform.any_op
    transform.iree.match.has_no_lowering_config %op : !transform.any_op
    %a = transform.get_operand %op[0] : (!transform.any_op) -> !transform.any_value
    transform.iree.match.cast_compatible_type %a = tensor<?x?x?x?x?x?x?xf8E4M3FNUZ> : !transform.any_value
    %b = transform.get_operand %op[1] : (!transform.any_op) -> !transform.any_value
    transform.iree.match.cast_compatible_type %b = tensor<?x?x?x?x?x?x?x?xf8E4M3FNUZ> : !transform.any_value
    transform.iree.match.dim_bounds %a[2], umin = 8, umax = 8 : !transform.any_value
    transform.iree.match.dim_bounds %a[3], umin = 4, umax = 4 : !transform.any_value
    transform.iree.match.dim_bounds %a[4], umin = 16, umax = 16 : !transform.any_value
    transform.iree.match.dim_bounds %a[5], umin = 2, umax = 2 : !transform.any_value
    transform.iree.match.dim_bounds %a[6], umin = 8, umax = 8 : !transform.any_value
    transform.iree.match.dim_bounds %b[2], umin = 8, umax = 8 : !transform.any_value
    transform.iree.match.dim_bounds %b[3], umin = 2, umax = 2 : !transform.any_value
    transform.iree.match.dim_bounds %b[4], umin = 4, umax = 4 : !transform.any_value
    transform.iree.match.dim_bounds %b[5], umin = 16, umax = 16 : !transform.any_value
    transform.iree.match.dim_bounds %b[6], umin = 2, umax = 2 : !transform.any_value
    transform.iree.match.dim_bounds %b[7], umin = 8, umax = 8 : !transform.any_value
    %operands = transform.get_operand %op[all] : (!transform.any_op) -> !transform.any_value
    %count = transform.num_associations %operands : (!transform.any_value) -> !transform.param<i64>
    %wanted = transform.param.constant 3 : i64 -> !transform.param<i64>
    transform.match.param.cmpi eq %count, %wanted : !transform.param<i64>
    transform.include @lacks_ukernel failures(propagate) (%op) : (!transform.any_op) -> ()
    transform.iree.match.dim_bounds %b[1], umin = 2, none : !transform.any_value
    transform.yield %op : !transform.any_op
  }
  transform.named_sequence @set_pingpong_dt_medium_f8E4M3FNUZ(%op: !transform.any_op {transform.readonly}) {
    %ukernel = transform.param.constant #iree_codegen.ukernel_descriptor<"pingpong_dt_medium_f8E4M3FNUZ", tensor> -> !transform.any_param
    transform.annotate %op "iree_codegen.ukernel" = %ukernel : !transform.any_op, !transform.any_param
    %builtin_name = transform.param.constant "iree_uk_amdgpu_dt_matmul_f8E4M3FNUZ.mlir" -> !transform.any_param
    transform.annotate %op "rocm.builtin_name" = %builtin_name : !transform.any_op, !transform.any_param
    %compilation_info = transform.param.constant #iree_codegen.compilation_info< lowering_config = #iree_gpu.lowering_config<{workgroup = [1, 1, 0], workgroup_reordering_strategy = #iree_gpu.conditional_transpose<8, 38>}>, translation_info = #iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<TileAndFuse> workgroup_size = [512, 1, 1] subgroup_size = 64, {gpu_pipeline_options = #iree_gpu.pipeline_options<no_reduce_shared_memory_bank_conflicts = true>, llvm_func_attrs = {"amdgpu-waves-per-eu" = "2"}}>> -> !transform.any_param
    transform.annotate %op "compilation_info" = %compilation_info : !transform.any_op, !transform.any_param
    transform.yield
  }

  // Pattern pingpong_medium_bf16_expanded, priority 10, from rocm.pdl:58.
  // Unlike the pattern: a spec cannot ask whether an op has iree_codegen.ukernel. It passes over an
  // op where that is "none" or unit, or a value that this spec sets, and takes one with any other
  // value.
  // Unlike the pattern: it passes over an op that has lowering_config or compilation_info, since
  // IREE may run a spec twice.
  transform.named_sequence @pingpong_medium_bf16_expanded(%op: !transform.any_op {transform.readonly}) -> !transform.any_op {
    %loops:4 = transform.iree.match.contraction %op, lhs_type = bf16, rhs_type = bf16, output_type = f32,
      indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d3)>, affine_map<(d0, d1, d2, d3) -> (d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>]
      : !transform.any_op -> !transform.param<i64>
    transform.iree.match.has_no_lowering_config %op : !transform.any_op
    %producer = transform.get_producer_of_operand %op[2] : (!transform.any_op) -> !transform.any_op
    transform.match.operation_name %producer ["linalg.fill"] : !transform.any_op
    %producer_2 = transform.get_producer_of_operand %producer[0] : (!transform.any_op) -> !transform.any_op
    transform.match.operation_name %producer_2 ["arith.constant"] : !transform.any_op
    transform.include @has_value failures(propagate) (%producer_2) : (!transform.any_op) -> ()
    %operand0 = transform.get_operand %producer[0] : (!transform.any_op) -> !transform.any_value
    transform.iree.match.cast_compatible_type %operand0 = f32 : !transform.any_value
    transform.include @lacks_ukernel failures(propagate) (%op) : (!transform.any_op) -> ()
    %a = transform.get_operand %op[0] : (!transform.any_op) -> !transform.any_value
    transform.iree.match.dim_is_multiple_of %a[1], 128 : !transform.any_value
    %b = transform.get_operand %op[1] : (!transform.any_op) -> !transform.any_value
    transform.iree.match.dim_is_multiple_of %b[0], 256 : !transform.any_value
    transform.iree.match.dim_is_multiple_of %a[2], 64 : !transform.any_value
    transform.iree.match.dim_bounds %b[0], umin = 1024, none : !transform.any_value
    transform.iree.match.dim_bounds %a[2], umin = 256, none : !transform.any_value
    transform.include @is_float_multiply_add failures(propagate) (%op) : (!transform.any_op) -> ()
    transform.yield %op : !transform.any_op
  }
  transform.named_sequence @set_pingpong_medium_bf16_expanded(%op: !transform.any_op {transform.readonly}) {
    %ukernel = transform.param.constant #iree_codegen.ukernel_descriptor<"pingpong_medium_bf16_expanded", tensor> -> !transform.any_param
    transform.annotate %op "iree_codegen.ukernel" = %ukernel : !transform.any_op, !transform.any_param
    %builtin_name = transform.param.constant "iree_uk_amdgpu_matmul_bf16.mlir" -> !transform.any_param
    transform.annotate %op "rocm.builtin_name" = %builtin_name : !transform.any_op, !transform.any_param
    %compilation_info = transform.param.constant #iree_codegen.compilation_info< lowering_config = #iree_gpu.lowering_config<{workgroup = [1, 128, 256, 0], workgroup_reordering_strategy = #iree_gpu.conditional_transpose<8, 38>}>, translation_info = #iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<TileAndFuse> workgroup_size = [512, 1, 1] subgroup_size = 64, {gpu_pipeline_options = #iree_gpu.pipeline_options<no_reduce_shared_memory_bank_conflicts = true>, llvm_func_attrs = {"amdgpu-waves-per-eu" = "2"}}>> -> !transform.any_param
    transform.annotate %op "compilation_info" = %compilation_info : !transform.any_op, !transform.any_param
    transform.yield
  }

  // Pattern pingpong_medium_f16_expanded, priority 10, from rocm.pdl:58. It takes 5 entries to say.
  // Unlike the pattern: a spec cannot ask whether an op has iree_codegen.ukernel. It passes over an
  // op where that is "none" or unit, or a value that this spec sets, and takes one with any other
  // value.
  // Unlike the pattern: it passes over an op that has lowering_config or compilation_info, since
  // IREE may run a spec twice.
  transform.named_sequence @pingpong_medium_f16_expanded_conditions(%op: !transform.any_op {transform.readonly}) {
    transform.iree.match.has_no_lowering_config %op : !transform.any_op
    %producer = transform.get_producer_of_operand %op[2] : (!transform.any_op) -> !transform.any_op
    transform.match.operation_name %producer ["linalg.fill"] : !transform.any_op
    %producer_2 = transform.get_producer_of_operand %producer[0] : (!transform.any_op) -> !transform.any_op
    transform.match.operation_name %producer_2 ["arith.constant"] : !transform.any_op
    transform.include @has_value failures(propagate) (%producer_2) : (!transform.any_op) -> ()
    %operand0 = transform.get_operand %producer[0] : (!transform.any_op) -> !transform.any_value
    transform.iree.match.cast_compatible_type %operand0 = f32 : !transform.any_value
    transform.include @lacks_ukernel failures(propagate) (%op) : (!transform.any_op) -> ()
    %a = transform.get_operand %op[0] : (!transform.any_op) -> !transform.any_value
    transform.iree.match.dim_is_multiple_of %a[1], 128 : !transform.any_value
    %b = transform.get_operand %op[1] : (!transform.any_op) -> !transform.any_value
    transform.iree.match.dim_is_multiple_of %b[0], 256 : !transform.any_value
    transform.iree.match.dim_is_multiple_of %a[2], 64 : !transform.any_value
    transform.iree.match.dim_bounds %b[0], umin = 1024, none : !transform.any_value
    transform.iree.match.dim_bounds %a[2], umin = 256, none : !transform.any_value
    transform.include @is_float_multiply_add failures(propagate) (%op) : (!transform.any_op) -> ()
    transform.yield
  }
  transform.named_sequence @pingpong_medium_f16_expanded(%op: !transform.any_op {transform.readonly}) -> !transform.any_op {
    %loops:4 = transform.iree.match.contraction %op, lhs_type = f16, rhs_type = f16, output_type = f32,
      indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d3)>, affine_map<(d0, d1, d2, d3) -> (d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>]
      : !transform.any_op -> !transform.param<i64>
    %a = transform.get_operand %op[0] : (!transform.any_op) -> !transform.any_value
    transform.iree.match.dim_bounds %a[0], umin = 8, none : !transform.any_value
    transform.iree.match.dim_bounds %a[1], umin = 1, none : !transform.any_value
    transform.include @pingpong_medium_f16_expanded_conditions failures(propagate) (%op) : (!transform.any_op) -> ()
    transform.yield %op : !transform.any_op
  }
  transform.named_sequence @pingpong_medium_f16_expanded_2(%op: !transform.any_op {transform.readonly}) -> !transform.any_op {
    %loops:4 = transform.iree.match.contraction %op, lhs_type = f16, rhs_type = f16, output_type = f32,
      indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d3)>, affine_map<(d0, d1, d2, d3) -> (d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>]
      : !transform.any_op -> !transform.param<i64>
    %a = transform.get_operand %op[0] : (!transform.any_op) -> !transform.any_value
    transform.iree.match.dim_bounds %a[0], umin = 4, none : !transform.any_value
    transform.iree.match.dim_bounds %a[1], umin = 129, none : !transform.any_value
    transform.include @pingpong_medium_f16_expanded_conditions failures(propagate) (%op) : (!transform.any_op) -> ()
    transform.yield %op : !transform.any_op
  }
  transform.named_sequence @pingpong_medium_f16_expanded_3(%op: !transform.any_op {transform.readonly}) -> !transform.any_op {
    %loops:4 = transform.iree.match.contraction %op, lhs_type = f16, rhs_type = f16, output_type = f32,
      indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d3)>, affine_map<(d0, d1, d2, d3) -> (d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>]
      : !transform.any_op -> !transform.param<i64>
    %a = transform.get_operand %op[0] : (!transform.any_op) -> !transform.any_value
    transform.iree.match.dim_bounds %a[0], umin = 3, none : !transform.any_value
    transform.iree.match.dim_bounds %a[1], umin = 257, none : !transform.any_value
    transform.include @pingpong_medium_f16_expanded_conditions failures(propagate) (%op) : (!transform.any_op) -> ()
    transform.yield %op : !transform.any_op
  }
  transform.named_sequence @pingpong_medium_f16_expanded_4(%op: !transform.any_op {transform.readonly}) -> !transform.any_op {
    %loops:4 = transform.iree.match.contraction %op, lhs_type = f16, rhs_type = f16, output_type = f32,
      indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d3)>, affine_map<(d0, d1, d2, d3) -> (d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>]
      : !transform.any_op -> !transform.param<i64>
    %a = transform.get_operand %op[0] : (!transform.any_op) -> !transform.any_value
    transform.iree.match.dim_bounds %a[0], umin = 2, none : !transform.any_value
    transform.iree.match.dim_bounds %a[1], umin = 385, none : !transform.any_value
    transform.include @pingpong_medium_f16_expanded_conditions failures(propagate) (%op) : (!transform.any_op) -> ()
    transform.yield %op : !transform.any_op
  }
  transform.named_sequence @pingpong_medium_f16_expanded_5(%op: !transform.any_op {transform.readonly}) -> !transform.any_op {
    %loops:4 = transform.iree.match.contraction %op, lhs_type = f16, rhs_type = f16, output_type = f32,
      indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d3)>, affine_map<(d0, d1, d2, d3) -> (d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>]
      : !transform.any_op -> !transform.param<i64>
    %a = transform.get_operand %op[0] : (!transform.any_op) -> !transform.any_value
    transform.iree.match.dim_bounds %a[0], umin = 1, none : !transform.any_value
    transform.iree.match.dim_bounds %a[1], umin = 897, none : !transform.any_value
    transform.include @pingpong_medium_f16_expanded_conditions failures(propagate) (%op) : (!transform.any_op) -> ()
    transform.yield %op : !transform.any_op
  }
  transform.named_sequence @set_pingpong_medium_f16_expanded(%op: !transform.any_op {transform.readonly}) {
    %ukernel = transform.param.constant #iree_codegen.ukernel_descriptor<"pingpong_medium_f16_expanded", tensor> -> !transform.any_param
    transform.annotate %op "iree_codegen.ukernel" = %ukernel : !transform.any_op, !transform.any_param
    %builtin_name = transform.param.constant "iree_uk_amdgpu_matmul_f16.mlir" -> !transform.any_param
    transform.annotate %op "rocm.builtin_name" = %builtin_name : !transform.any_op, !transform.any_param
    %compilation_info = transform.param.constant #iree_codegen.compilation_info< lowering_config = #iree_gpu.lowering_config<{workgroup = [1, 128, 256, 0], workgroup_reordering_strategy = #iree_gpu.conditional_transpose<8, 38>}>, translation_info = #iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<TileAndFuse> workgroup_size = [512, 1, 1] subgroup_size = 64, {gpu_pipeline_options = #iree_gpu.pipeline_options<no_reduce_shared_memory_bank_conflicts = true>, llvm_func_attrs = {"amdgpu-waves-per-eu" = "2"}}>> -> !transform.any_param
    transform.annotate %op "compilation_info" = %compilation_info : !transform.any_op, !transform.any_param
    transform.yield
  }

  // Pattern pingpong_medium_f8E4M3FNUZ_expanded, priority 10, from rocm.pdl:58.
  // Unlike the pattern: a spec cannot ask whether an op has iree_codegen.ukernel. It passes over an
  // op where that is "none" or unit, or a value that this spec sets, and takes one with any other
  // value.
  // Unlike the pattern: it passes over an op that has lowering_config or compilation_info, since
  // IREE may run a spec twice.
  transform.named_sequence @pingpong_medium_f8E4M3FNUZ_expanded(%op: !transform.any_op {transform.readonly}) -> !transform.any_op {
    %loops:4 = transform.iree.match.contraction %op, lhs_type = f8E4M3FNUZ, rhs_type = f8E4M3FNUZ, output_type = f32,
      indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d3)>, affine_map<(d0, d1, d2, d3) -> (d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>]
      : !transform.any_op -> !transform.param<i64>
    transform.iree.match.has_no_lowering_config %op : !transform.any_op
    %producer = transform.get_producer_of_operand %op[2] : (!transform.any_op) -> !transform.any_op
    transform.match.operation_name %producer ["linalg.fill"] : !transform.any_op
    %producer_2 = transform.get_producer_of_operand %producer[0] : (!transform.any_op) -> !transform.any_op
    transform.match.operation_name %producer_2 ["arith.constant"] : !transform.any_op
    transform.include @has_value failures(propagate) (%producer_2) : (!transform.any_op) -> ()
    %operand0 = transform.get_operand %producer[0] : (!transform.any_op) -> !transform.any_value
    transform.iree.match.cast_compatible_type %operand0 = f32 : !transform.any_value
    transform.include @lacks_ukernel failures(propagate) (%op) : (!transform.any_op) -> ()
    %a = transform.get_operand %op[0] : (!transform.any_op) -> !transform.any_value
    transform.iree.match.dim_is_multiple_of %a[1], 128 : !transform.any_value
    %b = transform.get_operand %op[1] : (!transform.any_op) -> !transform.any_value
    transform.iree.match.dim_is_multiple_of %b[0], 256 : !transform.any_value
    transform.iree.match.dim_is_multiple_of %a[2], 128 : !transform.any_value
    transform.iree.match.dim_bounds %b[0], umin = 1024, none : !transform.any_value
    transform.iree.match.dim_bounds %a[2], umin = 512, none : !transform.any_value
    transform.include @is_float_multiply_add failures(propagate) (%op) : (!transform.any_op) -> ()
    transform.yield %op : !transform.any_op
  }
  transform.named_sequence @set_pingpong_medium_f8E4M3FNUZ_expanded(%op: !transform.any_op {transform.readonly}) {
    %ukernel = transform.param.constant #iree_codegen.ukernel_descriptor<"pingpong_medium_f8E4M3FNUZ_expanded", tensor> -> !transform.any_param
    transform.annotate %op "iree_codegen.ukernel" = %ukernel : !transform.any_op, !transform.any_param
    %builtin_name = transform.param.constant "iree_uk_amdgpu_matmul_f8E4M3FNUZ.mlir" -> !transform.any_param
    transform.annotate %op "rocm.builtin_name" = %builtin_name : !transform.any_op, !transform.any_param
    %compilation_info = transform.param.constant #iree_codegen.compilation_info< lowering_config = #iree_gpu.lowering_config<{workgroup = [1, 128, 256, 0], workgroup_reordering_strategy = #iree_gpu.conditional_transpose<8, 38>}>, translation_info = #iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<TileAndFuse> workgroup_size = [512, 1, 1] subgroup_size = 64, {gpu_pipeline_options = #iree_gpu.pipeline_options<no_reduce_shared_memory_bank_conflicts = true>, llvm_func_attrs = {"amdgpu-waves-per-eu" = "2"}}>> -> !transform.any_param
    transform.annotate %op "compilation_info" = %compilation_info : !transform.any_op, !transform.any_param
    transform.yield
  }

  // The first matcher that succeeds takes the op.
  transform.named_sequence @__kernel_config(%root: !transform.any_op {transform.consumed}) -> !transform.any_op
      attributes {iree_codegen.tuning_spec_entrypoint} {
    %done = transform.foreach_match in %root
      @pingpong_dt_large_f16 -> @set_pingpong_dt_large_f16,
      @pingpong_dt_large_f8E4M3FNUZ -> @set_pingpong_dt_large_f8E4M3FNUZ,
      @pingpong_large_bf16 -> @set_pingpong_large_bf16,
      @pingpong_large_bf16_expanded -> @set_pingpong_large_bf16_expanded,
      @pingpong_large_f16 -> @set_pingpong_large_f16,
      @pingpong_large_f16_expanded -> @set_pingpong_large_f16_expanded,
      @pingpong_large_f8E4M3FNUZ_expanded -> @set_pingpong_large_f8E4M3FNUZ_expanded,
      @mmt_2048x1280x5120_f16_f16_f32 -> @set_mmt_2048x1280x5120_f16_f16_f32,
      @pingpong_dt_medium_f8E4M3FNUZ -> @set_pingpong_dt_medium_f8E4M3FNUZ,
      @pingpong_medium_bf16_expanded -> @set_pingpong_medium_bf16_expanded,
      @pingpong_medium_f16_expanded -> @set_pingpong_medium_f16_expanded,
      @pingpong_medium_f16_expanded_2 -> @set_pingpong_medium_f16_expanded,
      @pingpong_medium_f16_expanded_3 -> @set_pingpong_medium_f16_expanded,
      @pingpong_medium_f16_expanded_4 -> @set_pingpong_medium_f16_expanded,
      @pingpong_medium_f16_expanded_5 -> @set_pingpong_medium_f16_expanded,
      @pingpong_medium_f8E4M3FNUZ_expanded -> @set_pingpong_medium_f8E4M3FNUZ_expanded
      : (!transform.any_op) -> !transform.any_op
    transform.yield %done : !transform.any_op
  }

  transform.named_sequence @lacks_ukernel(%op: !transform.any_op {transform.readonly}) {
    %found = transform.structured.match attributes {iree_codegen.ukernel = "none"} in %op : (!transform.any_op) -> !transform.any_op
    %count = transform.num_associations %found : (!transform.any_op) -> !transform.param<i64>
    %wanted = transform.param.constant 0 : i64 -> !transform.param<i64>
    transform.match.param.cmpi eq %count, %wanted : !transform.param<i64>
    %found_2 = transform.structured.match attributes {iree_codegen.ukernel = unit} in %op : (!transform.any_op) -> !transform.any_op
    %count_2 = transform.num_associations %found_2 : (!transform.any_op) -> !transform.param<i64>
    %wanted_2 = transform.param.constant 0 : i64 -> !transform.param<i64>
    transform.match.param.cmpi eq %count_2, %wanted_2 : !transform.param<i64>
    %found_3 = transform.structured.match attributes {iree_codegen.ukernel = #iree_codegen.ukernel_descriptor<"pingpong_dt_large_f16", tensor>} in %op : (!transform.any_op) -> !transform.any_op
    %count_3 = transform.num_associations %found_3 : (!transform.any_op) -> !transform.param<i64>
    %wanted_3 = transform.param.constant 0 : i64 -> !transform.param<i64>
    transform.match.param.cmpi eq %count_3, %wanted_3 : !transform.param<i64>
    %found_4 = transform.structured.match attributes {iree_codegen.ukernel = #iree_codegen.ukernel_descriptor<"pingpong_dt_large_f8E4M3FNUZ", tensor>} in %op : (!transform.any_op) -> !transform.any_op
    %count_4 = transform.num_associations %found_4 : (!transform.any_op) -> !transform.param<i64>
    %wanted_4 = transform.param.constant 0 : i64 -> !transform.param<i64>
    transform.match.param.cmpi eq %count_4, %wanted_4 : !transform.param<i64>
    %found_5 = transform.structured.match attributes {iree_codegen.ukernel = #iree_codegen.ukernel_descriptor<"pingpong_large_bf16", tensor>} in %op : (!transform.any_op) -> !transform.any_op
    %count_5 = transform.num_associations %found_5 : (!transform.any_op) -> !transform.param<i64>
    %wanted_5 = transform.param.constant 0 : i64 -> !transform.param<i64>
    transform.match.param.cmpi eq %count_5, %wanted_5 : !transform.param<i64>
    %found_6 = transform.structured.match attributes {iree_codegen.ukernel = #iree_codegen.ukernel_descriptor<"pingpong_large_bf16_expanded", tensor>} in %op : (!transform.any_op) -> !transform.any_op
    %count_6 = transform.num_associations %found_6 : (!transform.any_op) -> !transform.param<i64>
    %wanted_6 = transform.param.constant 0 : i64 -> !transform.param<i64>
    transform.match.param.cmpi eq %count_6, %wanted_6 : !transform.param<i64>
    %found_7 = transform.structured.match attributes {iree_codegen.ukernel = #iree_codegen.ukernel_descriptor<"pingpong_large_f16", tensor>} in %op : (!transform.any_op) -> !transform.any_op
    %count_7 = transform.num_associations %found_7 : (!transform.any_op) -> !transform.param<i64>
    %wanted_7 = transform.param.constant 0 : i64 -> !transform.param<i64>
    transform.match.param.cmpi eq %count_7, %wanted_7 : !transform.param<i64>
    %found_8 = transform.structured.match attributes {iree_codegen.ukernel = #iree_codegen.ukernel_descriptor<"pingpong_large_f16_expanded", tensor>} in %op : (!transform.any_op) -> !transform.any_op
    %count_8 = transform.num_associations %found_8 : (!transform.any_op) -> !transform.param<i64>
    %wanted_8 = transform.param.constant 0 : i64 -> !transform.param<i64>
    transform.match.param.cmpi eq %count_8, %wanted_8 : !transform.param<i64>
    %found_9 = transform.structured.match attributes {iree_codegen.ukernel = #iree_codegen.ukernel_descriptor<"pingpong_large_f8E4M3FNUZ_expanded", tensor>} in %op : (!transform.any_op) -> !transform.any_op
    %count_9 = transform.num_associations %found_9 : (!transform.any_op) -> !transform.param<i64>
    %wanted_9 = transform.param.constant 0 : i64 -> !transform.param<i64>
    transform.match.param.cmpi eq %count_9, %wanted_9 : !transform.param<i64>
    %found_10 = transform.structured.match attributes {iree_codegen.ukernel = #iree_codegen.ukernel_descriptor<"pingpong_dt_medium_f8E4M3FNUZ", tensor>} in %op : (!transform.any_op) -> !transform.any_op
    %count_10 = transform.num_associations %found_10 : (!transform.any_op) -> !transform.param<i64>
    %wanted_10 = transform.param.constant 0 : i64 -> !transform.param<i64>
    transform.match.param.cmpi eq %count_10, %wanted_10 : !transform.param<i64>
    %found_11 = transform.structured.match attributes {iree_codegen.ukernel = #iree_codegen.ukernel_descriptor<"pingpong_medium_bf16_expanded", tensor>} in %op : (!transform.any_op) -> !transform.any_op
    %count_11 = transform.num_associations %found_11 : (!transform.any_op) -> !transform.param<i64>
    %wanted_11 = transform.param.constant 0 : i64 -> !transform.param<i64>
    transform.match.param.cmpi eq %count_11, %wanted_11 : !transform.param<i64>
    %found_12 = transform.structured.match attributes {iree_codegen.ukernel = #iree_codegen.ukernel_descriptor<"pingpong_medium_f16_expanded", tensor>} in %op : (!transform.any_op) -> !transform.any_op
    %count_12 = transform.num_associations %found_12 : (!transform.any_op) -> !transform.param<i64>
    %wanted_12 = transform.param.constant 0 : i64 -> !transform.param<i64>
    transform.match.param.cmpi eq %count_12, %wanted_12 : !transform.param<i64>
    %found_13 = transform.structured.match attributes {iree_codegen.ukernel = #iree_codegen.ukernel_descriptor<"pingpong_medium_f8E4M3FNUZ_expanded", tensor>} in %op : (!transform.any_op) -> !transform.any_op
    %count_13 = transform.num_associations %found_13 : (!transform.any_op) -> !transform.param<i64>
    %wanted_13 = transform.param.constant 0 : i64 -> !transform.param<i64>
    transform.match.param.cmpi eq %count_13, %wanted_13 : !transform.param<i64>
    transform.yield
  }

  transform.named_sequence @has_value(%op: !transform.any_op {transform.readonly}) {
    %found = transform.structured.match attributes {value = 0.0 : f32} in %op : (!transform.any_op) -> !transform.any_op
    %count = transform.num_associations %found : (!transform.any_op) -> !transform.param<i64>
    %wanted = transform.param.constant 1 : i64 -> !transform.param<i64>
    transform.match.param.cmpi eq %count, %wanted : !transform.param<i64>
    transform.yield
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
