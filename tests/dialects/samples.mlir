// iree-opt mlir-opt-22
// Ops that cannot be generated from their signatures. A part's first line names the tools that read it.
func.func private @g(f32 {t.a}) -> (f32 {t.b = 1})
func.func @f(%i: index, %x: f32, %v: vector<4xi32>, %t: tensor<?x8xf32>, %s: tensor<8x8xf32>) {
  %0 = arith.constant {tag} 1.5 : f32
  %1 = arith.addi %i, %i overflow<nsw> : index
  %2 = arith.muli %i, %i : index
  %3 = arith.divui %i, %i exact : index
  %4 = arith.cmpf ogt, %x, %x fastmath<fast> : f32
  %5 = arith.cmpi slt, %v, %v : vector<4xi32>
  %6 = arith.select %4, %x, %x : f32
  %7 = arith.select %5, %v, %v : vector<4xi1>, vector<4xi32>
  %8 = arith.truncf %x : f32 to f16
  %9 = arith.index_castui %i : index to i32
  %10 = math.exp %x : f32
  %unit = complex.constant [0.0 : f32, 1.0 : f32] : complex<f32>
  %11 = math.fpowi %x, %9 : f32, i32
  %12 = tensor.empty(%i) : tensor<?x8xf32>
  %13 = tensor.dim %t, %i : tensor<?x8xf32>
  %14 = tensor.cast %t : tensor<?x8xf32> to tensor<?x?xf32>
  %15 = tensor.collapse_shape %t [[0, 1]] : tensor<?x8xf32> into tensor<?xf32>
  %16 = tensor.expand_shape %t [[0, 1], [2]] output_shape [1, %i, 8] : tensor<?x8xf32> into tensor<1x?x8xf32>
  %17 = tensor.extract_slice %t[0, %i] [%1, 1] [1, 1] : tensor<?x8xf32> to tensor<?xf32>
  %18 = tensor.insert_slice %17 into %t[0, %i] [%1, 1] [1, 1] : tensor<?xf32> into tensor<?x8xf32>
  %19 = tensor.extract %t[%i, %1] : tensor<?x8xf32>
  %20 = tensor.insert %x into %t[%i, %1] : tensor<?x8xf32>
  %21 = tensor.from_elements %x, %0 : tensor<2xf32>
  %22 = tensor.pad %t low[0, %i] high[1, 2] {
  ^bb0(%p: index, %q: index):
    tensor.yield %x : f32
  } : tensor<?x8xf32> to tensor<?x?xf32>
  %23 = tensor.concat dim(0) %t, %12 : (tensor<?x8xf32>, tensor<?x8xf32>) -> tensor<?x8xf32>
  %24 = linalg.fill ins(%x : f32) outs(%s : tensor<8x8xf32>) -> tensor<8x8xf32>
  %25 = linalg.matmul ins(%t, %s : tensor<?x8xf32>, tensor<8x8xf32>) outs(%12 : tensor<?x8xf32>) -> tensor<?x8xf32>
  %26 = linalg.transpose ins(%s : tensor<8x8xf32>) outs(%24 : tensor<8x8xf32>) permutation = [1, 0]
  %27 = affine.apply affine_map<(d)[s] -> (d * 4 + s)>(%i)[%1]
  %32 = memref.alloc(%i) : memref<?xf32>
  %33 = memref.load %32[%i] : memref<?xf32>
  %34 = vector.broadcast %x : f32 to vector<4xf32>
  %35 = builtin.unrealized_conversion_cast %x, %i : f32, index to i8
  %37 = func.call @g(%x) : (f32) -> f32
  %38:2 = arith.mulsi_extended %9, %9 : i32
  %39:2 = arith.addui_extended %9, %9 : i32, i1
  %40 = linalg.softmax dimension(1) ins(%s : tensor<8x8xf32>) outs(%24 : tensor<8x8xf32>) -> tensor<8x8xf32>
  memref.store %x, %32[%i] : memref<?xf32>
  %41 = affine.min affine_map<(d) -> (d, 4)>(%i)
  %42 = affine.max affine_map<()[s] -> (s, 4)>()[%i]
  %43 = linalg.broadcast ins(%17 : tensor<?xf32>) outs(%t : tensor<?x8xf32>) dimensions = [1]
  %44 = linalg.map { arith.addf } ins(%s, %s : tensor<8x8xf32>, tensor<8x8xf32>) outs(%s : tensor<8x8xf32>)
  %45 = linalg.map ins(%s : tensor<8x8xf32>) outs(%s : tensor<8x8xf32>) (%a: f32, %b: f32) {
    %n = arith.negf %a : f32
    %m = arith.mulf %n, %n : f32
    linalg.yield %m : f32
  }
  %46 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]} outs(%s : tensor<8x8xf32>) {
  ^bb0(%a: f32):
    %k = linalg.index 1 : index
    linalg.yield %a : f32
  } -> tensor<8x8xf32>
  %47 = linalg.contract indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>]
    ins(%s, %s : tensor<8x8xf32>, tensor<8x8xf32>) outs(%s : tensor<8x8xf32>) -> tensor<8x8xf32>
  %48 = memref.subview %32[%i] [2] [1] : memref<?xf32> to memref<2xf32, strided<[1], offset: ?>>
  %49 = memref.expand_shape %32 [[0, 1]] output_shape [%i, 2] : memref<?xf32> into memref<?x2xf32>
  %50 = memref.collapse_shape %49 [[0, 1]] : memref<?x2xf32> into memref<?xf32>
  %51 = scf.for %k = %i to %1 step %2 iter_args(%a = %x) -> f32 {
    scf.yield %a : f32
  }
  %52 = affine.for %k = 0 to 4 iter_args(%a = %x) -> f32 {
    affine.yield %a : f32
  }
  %53 = tensor.from_elements %i, %i : tensor<2xindex>
  %54 = tensor.reshape %t(%53) : (tensor<?x8xf32>, tensor<2xindex>) -> tensor<?x?xf32>
  return
}
module @inner attributes {t.a} {
}
// -----
// iree-opt mlir-opt-22
func.func @f(%a: tensor<1x1x1x1xf32>, %b: tensor<1x1x1x1xi8>, %f: f64, %n: i32, %o: tensor<1x1xf32>) {
  %0 = linalg.fill_rng_2d ins(%f, %f, %n : f64, f64, i32) outs(%o : tensor<1x1xf32>) -> tensor<1x1xf32>
  return
}
// -----
// iree-opt
util.func private @g(%x: f32) -> f32 {
  util.return %x : f32
}
util.initializer {
  util.return
}
func.func @f(%i: index, %1: index, %2: index, %x: f32, %t: tensor<?x8xf32>,
             %d: !iree_tensor_ext.dispatch.tensor<readonly:tensor<?x8xf32>>, %q: tensor<2x2x2xf16>, %s: f16, %m: tensor<2x2xf16>) {
  %28:2 = util.assume.int %i<umin = 1, udiv = 2>, %1[<umin = 2>, <umax = 4>] : index, index
  %29 = iree_tensor_ext.dispatch.tensor.load %d, offsets = [%2, 0], sizes = [%1, 8], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<?x8xf32>>{%i} -> tensor<?x8xf32>
  %30 = flow.tensor.tie_shape %t : tensor<?x8xf32>{%i}
  %31 = flow.tensor.reshape %t : tensor<?x8xf32>{%i} -> tensor<?x4xf32>{%1}
  %36 = util.optimization_barrier %x : f32
  %40 = util.call @g(%x) : (f32) -> f32
  %41 = iree_linalg_ext.attention <indexing_maps = [affine_map<(b, m, k, j, n) -> (b, m, k)>, affine_map<(b, m, k, j, n) -> (b, j, k)>,
    affine_map<(b, m, k, j, n) -> (b, j, n)>, affine_map<(b, m, k, j, n) -> ()>, affine_map<(b, m, k, j, n) -> (b, m, n)>]>
    ins(%q, %q, %q, %s : tensor<2x2x2xf16>, tensor<2x2x2xf16>, tensor<2x2x2xf16>, f16) outs(%q : tensor<2x2x2xf16>) {
  ^bb0(%score: f32):
    iree_linalg_ext.yield %score : f32
  } -> tensor<2x2x2xf16>
  %42:3 = iree_linalg_ext.online_attention <indexing_maps = [affine_map<(b, m, k, j, n) -> (b, m, k)>, affine_map<(b, m, k, j, n) -> (b, j, k)>,
    affine_map<(b, m, k, j, n) -> (b, j, n)>, affine_map<(b, m, k, j, n) -> ()>, affine_map<(b, m, k, j, n) -> (b, m, n)>,
    affine_map<(b, m, k, j, n) -> (b, m)>, affine_map<(b, m, k, j, n) -> (b, m)>]>
    ins(%q, %q, %q, %s : tensor<2x2x2xf16>, tensor<2x2x2xf16>, tensor<2x2x2xf16>, f16) outs(%q, %m, %m : tensor<2x2x2xf16>, tensor<2x2xf16>, tensor<2x2xf16>) {
  ^bb0(%score: f32):
    iree_linalg_ext.yield %score : f32
  } -> tensor<2x2x2xf16>, tensor<2x2xf16>, tensor<2x2xf16>
  return
}
// -----
// iree-opt
hal.executable private @e {
  hal.executable.variant public @v target(<"rocm", "rocm-hsaco-fb">) {
    hal.executable.export public @f layout(#hal.pipeline.layout<bindings = []>) count(%d: !hal.device) -> (index, index, index) {
      %c = arith.constant 1 : index
      hal.return %c, %c, %c : index, index, index
    }
  }
}
flow.executable private @g {
  flow.executable.export public @f workgroups() -> (index, index, index) {
    %c = arith.constant 1 : index
    flow.return %c, %c, %c : index, index, index
  }
  builtin.module {
    func.func @f() {
      return
    }
  }
}
stream.executable private @s {
}
// -----
// iree-opt
func.func @f(%a: tensor<1x1x4xf16>, %c: tensor<1x1x4xf32>, %m: memref<8x8xf16, #gpu.address_space<global>>, %i: index) {
  %0 = iree_codegen.inner_tiled ins(%a, %a) outs(%c) <
    indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>],
    iterator_types = [#linalg.iterator_type<parallel>, #linalg.iterator_type<parallel>, #linalg.iterator_type<reduction>],
    kind = #iree_gpu.mma_layout<MFMA_F32_16x16x16_F16>, semantics = #iree_gpu.mma_semantics<distributed = true, opaque = false>
  > : tensor<1x1x4xf16>, tensor<1x1x4xf16> into tensor<1x1x4xf32>
  %1 = amdgpu.global_transpose_load %m[%i, %i] : memref<8x8xf16, #gpu.address_space<global>> -> vector<8xf16>
  return
}
// -----
// iree-opt
func.func @f(%a: vector<4xf16>, %c: vector<4xf32>) {
  %0 = amdgpu.mfma 16x16x16 %a * %a + %c cbsz(1) : vector<4xf16>, vector<4xf16>, vector<4xf32>
  return
}
// -----
// mlir-opt-22
func.func @f(%a: vector<32xf4E2M1FN>, %b: vector<32xf8E5M2>, %c: vector<4xf32>, %s: f8E8M0FNU, %t: vector<4xf8E8M0FNU>) {
  %0 = amdgpu.scaled_mfma 16x16x128 (%s[0] * %a) * (%t[2] * %b) + %c : f8E8M0FNU, vector<32xf4E2M1FN>, vector<4xf8E8M0FNU>, vector<32xf8E5M2>, vector<4xf32>
  return
}
// -----
// mlir-opt-22
func.func @f(%a: vector<4xf16>, %c: vector<4xf32>, %m: memref<8x8xf16, 3>, %i: index, %x: !gpu.mma_matrix<16x16xf16, "COp">) {
  %0 = amdgpu.mfma 16x16x16 %a * %a + %c {cbsz = 1 : i32} blgp = none : vector<4xf16>, vector<4xf16>, vector<4xf32>
  %1 = amdgpu.transpose_load %m[%i, %i] : memref<8x8xf16, 3> -> vector<4xf16>
  %2 = gpu.subgroup_mma_elementwise addf %x, %x : (!gpu.mma_matrix<16x16xf16, "COp">, !gpu.mma_matrix<16x16xf16, "COp">) -> !gpu.mma_matrix<16x16xf16, "COp">
  return
}
// -----
// mlir-opt-22
func.func @f(%r: tensor<2xf32>, %c: tensor<2xi1>) {
  %1 = linalg.select ins(%c, %r, %r : tensor<2xi1>, tensor<2xf32>, tensor<2xf32>) outs(%r : tensor<2xf32>) -> tensor<2xf32>
  %0 = linalg.reciprocal ins(%r : tensor<2xf32>) outs(%r : tensor<2xf32>) -> tensor<2xf32>
  return
}
// -----
// iree-opt mlir-opt-22
pdl.pattern @p : benefit(2) {
  %t = type : i32
  %ts = types
  %x = operand : %t
  %xs = operands : %ts
  %a = attribute = 1 : i32
  %inner = operation "t.a"(%xs : !pdl.range<value>) -> (%ts : !pdl.range<type>)
  %first = result 0 of %inner
  %all = results of %inner
  %some = results 0 of %inner -> !pdl.value
  %op = operation "t.b"(%x, %first, %some, %all : !pdl.value, !pdl.value, !pdl.value, !pdl.range<value>) {"k" = %a}
  apply_native_constraint "c"(%op : !pdl.operation)
  rewrite %op {
    %both = range %x, %xs : !pdl.value, !pdl.range<value>
    %made = apply_native_rewrite "r"(%both : !pdl.range<value>) : !pdl.operation
    replace %op with %made
    erase %inner
  }
}
// -----
// iree-opt
module attributes {transform.with_named_sequence} {
  transform.named_sequence @match(%op: !transform.any_op {transform.readonly}) -> !transform.any_op {
    transform.match.operation_name %op ["linalg.matmul"] : !transform.any_op
    transform.iree.match.has_no_lowering_config %op : !transform.any_op
    %merged = transform.merge_handles %op, %op : !transform.any_op
    %each = transform.foreach %merged : !transform.any_op -> !transform.any_op {
    ^bb0(%one_op: !transform.any_op):
      transform.yield %one_op : !transform.any_op
    }
    transform.match.structured %op : !transform.any_op {
    ^bb0(%same_op: !transform.any_op):
      transform.match.structured.body %same_op contraction = ["arith.mulf", "arith.addf"] : !transform.any_op
    }
    %cv:8 = transform.iree.match.convolution %op, lhs_type = f16, rhs_type = f16, output_type = f32 : !transform.any_op -> !transform.param<i64>
    %at:5 = transform.iree.match.attention %op, query_type = f16, key_type = f16, value_type = f16, output_type = f16, indexing_maps = [affine_map<(d0) -> (d0)>] : !transform.any_op -> !transform.param<i64>
    %on:5 = transform.iree.match.online_attention %op, query_type = f16, key_type = f16, value_type = f16, scale_type = f16, output_type = f32, max_type = f32, sum_type = f32, indexing_maps = [affine_map<(d0) -> (d0)>] : !transform.any_op -> !transform.param<i64>
    %b, %m, %n, %k = transform.iree.match.contraction %op, lhs_type = f16, rhs_type = f16, output_type = f32 : !transform.any_op -> !transform.param<i64>
    transform.iree.match.dims_equal %m, [4] : !transform.param<i64>
    %x = transform.get_operand %op[0] : (!transform.any_op) -> !transform.any_value
    %y = transform.get_operand %op[all] : (!transform.any_op) -> !transform.any_value
    transform.iree.match.cast_compatible_type %x = tensor<?x4xf16> : !transform.any_value
    transform.iree.match.dim_is_multiple_of %x[0], 4 : !transform.any_value
    transform.iree.match.dim_bounds %x[0], umin = 1, umax = 8 : !transform.any_value
    %p = transform.get_producer_of_operand %op[2] : (!transform.any_op) -> !transform.any_op
    transform.match.param.cmpi le %m, %n : !transform.param<i64>
    %found = transform.structured.match ops{["arith.mulf"]} interface{LinalgOp} attributes {k = 1} filter_result_type = f32 filter_operand_types = [f32] in %op : (!transform.any_op) -> !transform.any_op
    %count = transform.num_associations %found : (!transform.any_op) -> !transform.param<i64>
    %ins, %outs = transform.iree.match.cast_compatible_dag_from_root %p {
    ^bb0(%a: f32):
      %0 = math.exp %a : f32
    } : (!transform.any_op) -> (!transform.any_value, !transform.any_value)
    transform.iree.match.regions %p : !transform.any_op {
    ^bb0(%a: f32, %t: tensor<4xf32>):
      %0 = linalg.fill ins(%a : f32) outs(%t : tensor<4xf32>) -> tensor<4xf32>
    }
    transform.yield %op : !transform.any_op
  }
  transform.named_sequence @mark(%op: !transform.any_op {transform.readonly}) {
    %p = transform.param.constant 1 : i64 -> !transform.any_param
    transform.annotate %op "k" = %p : !transform.any_op, !transform.any_param
    transform.yield
  }
  transform.named_sequence @main(%root: !transform.any_op {transform.consumed}) {
    transform.include @mark failures(propagate) (%root) : (!transform.any_op) -> ()
    %done = transform.foreach_match in %root @match -> @mark : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
// -----
// iree-opt
func.func @f(%a: tensor<2x2xf32>, %s: tensor<f32>, %i: tensor<i32>, %n: tensor<2xi32>, %t: !stablehlo.token) {
  %k = tosa.argmin %a axis(0) : (tensor<2x2xf32>) -> tensor<2xi32>
  %0 = stablehlo.complex %a, %a : tensor<2x2xcomplex<f32>>
  %1 = stablehlo.real %0 : (tensor<2x2xcomplex<f32>>) -> tensor<2x2xf32>
  %2 = stablehlo.convert %a : (tensor<2x2xf32>) -> tensor<2x2xbf16>
  %3 = stablehlo.uniform_quantize %a : (tensor<2x2xf32>) -> tensor<2x2x!quant.uniform<i8:f32, 1.0>>
  %4 = stablehlo.uniform_dequantize %3 : (tensor<2x2x!quant.uniform<i8:f32, 1.0>>) -> tensor<2x2xf32>
  %5 = stablehlo.dynamic_reshape %a, %n : (tensor<2x2xf32>, tensor<2xi32>) -> tensor<?x?xf32>
  %6 = stablehlo.real_dynamic_slice %a, %n, %n, %n : (tensor<2x2xf32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<?x?xf32>
  %7 = stablehlo.dynamic_pad %a, %s, %n, %n, %n : (tensor<2x2xf32>, tensor<f32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<?x?xf32>
  %8 = stablehlo.dynamic_update_slice %a, %a, %i, %i : (tensor<2x2xf32>, tensor<2x2xf32>, tensor<i32>, tensor<i32>) -> tensor<2x2xf32>
  %9 = stablehlo.after_all %t, %t : !stablehlo.token
  %10 = stablehlo.create_token : !stablehlo.token
  %11 = stablehlo.partition_id : tensor<ui32>
  %12 = stablehlo.replica_id : tensor<ui32>
  %13 = stablehlo.is_finite %a : (tensor<2x2xf32>) -> tensor<2x2xi1>
  %chosen = "stablehlo.case"(%i) ({
    stablehlo.return %a : tensor<2x2xf32>
  }) : (tensor<i32>) -> tensor<2x2xf32>
  %14 = stablehlo.select %13, %a, %a : (tensor<2x2xi1>, tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  return
}
// -----
// mlir-opt-22, and iree-opt by way of the generic form
func.func @f(%t: tensor<1x1x1x1xf32>, %v: tensor<1xf32>, %m: tensor<1x1x1xf32>, %i: tensor<1xi32>, %b: tensor<1xi8>, %w: tensor<1x1x1x1x1xf32>, %k: tensor<1x1xi32>, %table: tensor<256xi8>, %n: i32, %e: i8, %p: tensor<1xi1>) {
  %s = tosa.const_shape {values = dense<1> : tensor<1xindex>} : () -> !tosa.shape<1>
  %s2 = tosa.const_shape {values = dense<0> : tensor<2xindex>} : () -> !tosa.shape<2>
  %s4 = tosa.const_shape {values = dense<1> : tensor<4xindex>} : () -> !tosa.shape<4>
  %x0 = tosa.equal %v, %v : (tensor<1xf32>, tensor<1xf32>) -> tensor<1xi1>
  %x1 = tosa.greater %v, %v : (tensor<1xf32>, tensor<1xf32>) -> tensor<1xi1>
  %x2 = tosa.greater_equal %v, %v : (tensor<1xf32>, tensor<1xf32>) -> tensor<1xi1>
  %x3 = tosa.intdiv %i, %i : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32>
  %x4 = tosa.logical_and %p, %p : (tensor<1xi1>, tensor<1xi1>) -> tensor<1xi1>
  %x5 = tosa.logical_not %p : (tensor<1xi1>) -> tensor<1xi1>
  %c = "tosa.const"() <{values = dense<1.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %0 = tosa.clamp %v {min_val = 0.0 : f32, max_val = 1.0 : f32} : (tensor<1xf32>) -> tensor<1xf32>
  %1 = tosa.arithmetic_right_shift %i, %i {round = true} : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32>
  %2 = tosa.argmax %k {axis = 0 : i32} : (tensor<1x1xi32>) -> tensor<1xi32>
  %3 = tosa.transpose %v {perms = array<i32: 0>} : (tensor<1xf32>) -> tensor<1xf32>
  %4 = tosa.gather %m, %k : (tensor<1x1x1xf32>, tensor<1x1xi32>) -> tensor<1x1x1xf32>
  %5 = tosa.scatter %m, %k, %m : (tensor<1x1x1xf32>, tensor<1x1xi32>, tensor<1x1x1xf32>) -> tensor<1x1x1xf32>
  %6 = tosa.reshape %v, %s : (tensor<1xf32>, !tosa.shape<1>) -> tensor<1xf32>
  %7 = tosa.tile %v, %s : (tensor<1xf32>, !tosa.shape<1>) -> tensor<1xf32>
  %origin = tosa.const_shape {values = dense<0> : tensor<1xindex>} : () -> !tosa.shape<1>
  %8 = tosa.slice %v, %origin, %s : (tensor<1xf32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<1xf32>
  %9 = tosa.pad %v, %s2, %v : (tensor<1xf32>, !tosa.shape<2>, tensor<1xf32>) -> tensor<1xf32>
  %10 = tosa.table %b, %table : (tensor<1xi8>, tensor<256xi8>) -> tensor<1xi8>
  %11 = tosa.mul %v, %v, %b : (tensor<1xf32>, tensor<1xf32>, tensor<1xi8>) -> tensor<1xf32>
  %12 = tosa.negate %v, %v, %v : (tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1xf32>
  %13 = tosa.matmul %m, %m, %v, %v : (tensor<1x1x1xf32>, tensor<1x1x1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x1xf32>
  %14 = tosa.avg_pool2d %t, %v, %v {kernel = array<i64: 1, 1>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, acc_type = f32} : (tensor<1x1x1x1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x1x1xf32>
  %15 = tosa.max_pool2d %t {kernel = array<i64: 1, 1>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>} : (tensor<1x1x1x1xf32>) -> tensor<1x1x1x1xf32>
  %16 = tosa.conv2d %t, %t, %v, %v, %v {pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>, acc_type = f32} : (tensor<1x1x1x1xf32>, tensor<1x1x1x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x1x1xf32>
  %17 = tosa.depthwise_conv2d %t, %t, %v, %v, %v {pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>, acc_type = f32} : (tensor<1x1x1x1xf32>, tensor<1x1x1x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x1x1xf32>
  %18 = tosa.conv3d %w, %w, %v, %v, %v {pad = array<i64: 0, 0, 0, 0, 0, 0>, stride = array<i64: 1, 1, 1>, dilation = array<i64: 1, 1, 1>, acc_type = f32} : (tensor<1x1x1x1x1xf32>, tensor<1x1x1x1x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x1x1x1xf32>
  %19 = tosa.transpose_conv2d %t, %t, %v, %v, %v {out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>, acc_type = f32} : (tensor<1x1x1x1xf32>, tensor<1x1x1x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x1x1xf32>
  %20:2 = tosa.fft2d %m, %m {inverse = false} : (tensor<1x1x1xf32>, tensor<1x1x1xf32>) -> (tensor<1x1x1xf32>, tensor<1x1x1xf32>)
  %21:2 = tosa.rfft2d %m : (tensor<1x1x1xf32>) -> (tensor<1x1x1xf32>, tensor<1x1x1xf32>)
  %22 = tosa.resize %t, %s4, %s2, %s2 {mode = BILINEAR} : (tensor<1x1x1x1xf32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x1x1x1xf32>
  %23 = tosa.rescale %b, %i, %b, %b, %b {scale32 = true, rounding_mode = SINGLE_ROUND, per_channel = false, input_unsigned = false, output_unsigned = false} : (tensor<1xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1xi8>
  %24 = tosa.apply_scale %n, %n, %e {rounding_mode = SINGLE_ROUND} : (i32, i32, i8) -> i32
  %25 = tosa.custom %v {operator_name = "a", domain_name = "b", implementation_attrs = ""} : (tensor<1xf32>) -> tensor<1xf32>
  %26 = tosa.dim %v {axis = 0 : i32} : (tensor<1xf32>) -> !tosa.shape<1>
  %27 = tosa.slice_shape %s, %i, %i : (!tosa.shape<1>, tensor<1xi32>, tensor<1xi32>) -> !tosa.shape<1>
  %28 = tosa.concat_shape %s, %s : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<2>
  %29 = tosa.select %p, %v, %v : (tensor<1xi1>, tensor<1xf32>, tensor<1xf32>) -> tensor<1xf32>
  %30 = tosa.exp2_shape %s : (!tosa.shape<1>) -> !tosa.shape<1>
  %31 = tosa.log2_ceil_shape %s : (!tosa.shape<1>) -> !tosa.shape<1>
  %32 = tosa.log2_floor_shape %s : (!tosa.shape<1>) -> !tosa.shape<1>
  %33 = tosa.add_shape %s, %s : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
  %34 = tosa.sub_shape %s, %s : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
  %35 = tosa.mul_shape %s, %s : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
  %36 = tosa.div_ceil_shape %s, %s : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
  %37 = tosa.div_floor_shape %s, %s : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
  %38 = tosa.mod_shape %s, %s : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
  %39 = tosa.max_shape %s, %s : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
  %40 = tosa.min_shape %s, %s : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
  return
}
// -----
// iree-opt mlir-opt-22
#pair = affine_map<(d0)[s0] -> (d0, s0 + 1)>
#inside = affine_set<(d0)[s0] : (s0 - d0 >= 0)>
func.func @affine(%m: memref<8x8xf32>, %tag: memref<1xi32>, %far: memref<8x8xf32, 1>, %n: index, %x: f32) -> f32 {
  %sum = affine.for %i = max #pair(%n)[%n] to %n step 2 iter_args(%acc = %x) -> f32 {
    %a = affine.load %m[%i, %i + symbol(%n) floordiv 2] : memref<8x8xf32>
    %j = affine.apply affine_map<(d0) -> (d0 mod 4)>(%i)
    affine.store %a, %m[symbol(%n), %j * 2 + %i] : memref<8x8xf32>
    %v = affine.vector_load %m[0, %i] : memref<8x8xf32>, vector<4xf32>
    affine.vector_store %v, %m[%j, 4] : memref<8x8xf32>, vector<4xf32>
    affine.prefetch %m[%i, %i], write, locality<3>, data : memref<8x8xf32>
    affine.if #inside(%i)[%n] {
      affine.store %acc, %m[1, 1] : memref<8x8xf32>
    }
    %b = affine.if #inside(%j)[%n] -> f32 {
      affine.yield %a : f32
    } else {
      affine.yield %acc : f32
    }
    affine.yield %b : f32
  }
  affine.for %i = -1 to min #pair(%n)[%n] {
  }
  %total = affine.parallel (%i, %j) = (0, max(%n, 2)) to (min(symbol(%n), 8), symbol(%n) + 1) step (2, 1) reduce ("mulf") -> f32 {
    affine.yield %x : f32
  }
  affine.parallel (%i) = (0) to (4) {
    affine.store %x, %m[%i, %i] : memref<8x8xf32>
  }
  return %sum : f32
}
// -----
// iree-opt
func.func @affine_dma(%m: memref<8x8xf32>, %tag: memref<1xi32>, %far: memref<8x8xf32, 1>, %n: index) {
  affine.dma_start %m[%n, %n], %far[0, %n + 1], %tag[0], %n : memref<8x8xf32>, memref<8x8xf32, 1>, memref<1xi32>
  affine.dma_wait %tag[0], %n : memref<1xi32>
  %lanes = vector.step : vector<2xindex>
  %parts:2 = affine.delinearize_index %lanes into (4, %n) : vector<2xindex>, vector<2xindex>
  %whole = affine.linearize_index disjoint [%parts#0, %parts#1] by (4, %n) : vector<2xindex>
  return
}
// -----
// iree-opt mlir-opt-22
memref.global "private" constant @table : memref<2xi32> = dense<[1, 2]>
func.func private @apart()
memref.global @scratch : memref<4xf32> = uninitialized
memref.global "private" @elsewhere : memref<f32>
func.func @loops(%n: index, %k: i32, %x: f32, %t: tensor<8xf32>, %c: i1, %m: memref<8xf32>, %tag: memref<1xi32>, %f: (f32) -> f32) {
  %sum:2 = scf.for %i = %n to %n step %n iter_args(%a = %x, %b = %t) -> (f32, tensor<8xf32>) {
    %u = tensor.insert %a into %b[%i] : tensor<8xf32>
    scf.yield %a, %u : f32, tensor<8xf32>
  }
  scf.for unsigned %i = %k to %k step %k : i32 {
    memref.store %x, %m[%n] : memref<8xf32>
  }
  %all = scf.forall (%i, %j) in (4, %n) shared_outs(%o = %t) -> tensor<8xf32> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %t into %o[%i] [8] [1] : tensor<8xf32> into tensor<8xf32>
    }
  }
  scf.forall (%i) = (%n) to (16) step (2) {
    memref.store %x, %m[%i] : memref<8xf32>
  } {mapping = [#gpu.thread<x>]}
  %reduced = scf.parallel (%i, %j) = (%n, %n) to (%n, %n) step (%n, %n) init (%x) -> f32 {
    scf.reduce(%x : f32) {
    ^bb0(%a: f32, %b: f32):
      scf.reduce.return %a : f32
    }
  }
  %last = scf.while (%a = %x, %b = %k) : (f32, i32) -> i32 {
    scf.condition(%c) %b : i32
  } do {
  ^bb0(%b: i32):
    scf.yield %x, %b : f32, i32
  }
  scf.if %c {
    memref.prefetch %m[%n], read, locality<0>, instr : memref<8xf32>
  }
  %picked = scf.index_switch %n -> f32
  case 2 {
    scf.yield %x : f32
  }
  default {
    scf.yield %x : f32
  }
  %once = scf.execute_region -> f32 {
    cf.switch %k : i32, [default: ^bb1(%x : f32), 3: ^bb1(%picked : f32), -1: ^bb2]
  ^bb1(%y: f32):
    cf.cond_br %c, ^bb2, ^bb1(%y : f32)
  ^bb2:
    scf.yield %x : f32
  }
  %itself = func.constant @apart : () -> ()
  %called = func.call_indirect %f(%x) : (f32) -> f32
  %old = memref.generic_atomic_rmw %m[%n] : memref<8xf32> {
  ^bb0(%now: f32):
    memref.atomic_yield %now : f32
  }
  memref.dma_start %m[%n], %m[%n], %n, %tag[%n], %n, %n : memref<8xf32>, memref<8xf32>, memref<1xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n) threads(%tx, %ty, %tz) in (%sx = %n, %sy = %n, %sz = %n) dynamic_shared_memory_size %k {
    %d = arith.subi %gy, %tx : index
    gpu.terminator
  }
  return
}
// -----
// iree-opt mlir-opt-22
#dot = {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]}
func.func @vectors(%m: memref<8x8xf32>, %t: tensor<8x8xf32>, %r: tensor<8xf32>, %i: index, %x: f32, %mask: vector<4xi1>) {
  %v = vector.transfer_read %m[%i, %i], %x : memref<8x8xf32>, vector<4xf32>
  %w = vector.transfer_read %t[%i, %i], %x, %mask {in_bounds = [true], permutation_map = affine_map<(a, b) -> (a)>} : tensor<8x8xf32>, vector<4xf32>
  %u = vector.transfer_write %v, %t[%i, %i] : vector<4xf32>, tensor<8x8xf32>
  vector.transfer_write %w, %m[%i, %i], %mask : vector<4xf32>, memref<8x8xf32>
  %masked = vector.mask %mask { vector.transfer_read %m[%i, %i], %x : memref<8x8xf32>, vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  %sum = vector.contract #dot %v, %w, %x : vector<4xf32>, vector<4xf32> into f32
  %outer = vector.outerproduct %v, %w : vector<4xf32>, vector<4xf32>
  %pair = vector.from_elements %x, %sum : vector<2xf32>
  %rows = linalg.reduce { arith.addf } ins(%t : tensor<8x8xf32>) outs(%r : tensor<8xf32>) dimensions = [1]
  %most = linalg.reduce ins(%t : tensor<8x8xf32>) outs(%r : tensor<8xf32>) dimensions = [0]
    (%a: f32, %b: f32) {
      %c = arith.maximumf %a, %b : f32
      %d = arith.negf %c : f32
      linalg.yield %d : f32
    }
  %less = linalg.map { arith.subf } ins(%rows, %most : tensor<8xf32>, tensor<8xf32>) outs(%r : tensor<8xf32>)
  return
}
// -----
// iree-opt mlir-opt-22
func.func @tosa_regions(%c: tensor<i1>, %x: tensor<4xf32>) {
  %0 = tosa.cond_if %c : tensor<i1> -> tensor<4xf32> {
    tosa.yield %x : tensor<4xf32>
  } else {
    tosa.yield %x : tensor<4xf32>
  }
  %1 = tosa.cond_if %c (%a = %x) : tensor<i1> (tensor<4xf32>) -> tensor<4xf32> {
  ^bb0(%a: tensor<4xf32>):
    tosa.yield %a : tensor<4xf32>
  } else {
  ^bb0(%a: tensor<4xf32>):
    tosa.yield %a : tensor<4xf32>
  }
  %2 = tosa.while_loop (%a = %x) : (tensor<4xf32>) -> tensor<4xf32> {
    tosa.yield %c : tensor<i1>
  } do {
  ^bb0(%a: tensor<4xf32>):
    tosa.yield %a : tensor<4xf32>
  }
  return
}
// -----
// iree-opt
func.func @hlo(%a: tensor<2x4x8xf32>, %i: tensor<2x4x8xi32>, %s: tensor<f32>, %k: tensor<i32>, %image: tensor<1x8x8x2xf32>, %filter: tensor<3x3x2x4xf32>, %p: tensor<i1>) {
  %c = stablehlo.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %d = chlo.constant dense<1> : tensor<i32>
  %dot = stablehlo.dot_general %a, %a, batching_dims = [0] x [0], contracting_dims = [2] x [2], precision = [DEFAULT, HIGHEST] : (tensor<2x4x8xf32>, tensor<2x4x8xf32>) -> tensor<2x4x4xf32>
  %outer = stablehlo.dot_general %c, %c, contracting_dims = [] x [], algorithm = <lhs_precision_type = tf32, rhs_precision_type = tf32, accumulation_type = f32, lhs_component_count = 1, rhs_component_count = 1, num_primitive_operations = 1, allow_imprecise_accumulation = false> : (tensor<2xf32>, tensor<2xf32>) -> tensor<2x2xf32>
  %conv = stablehlo.convolution(%image, %filter) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f], window = {stride = [2, 2], pad = [[1, 1], [0, 1]], lhs_dilate = [1, 1], rhs_dilate = [1, 1], reverse = [0, 1]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<1x8x8x2xf32>, tensor<3x3x2x4xf32>) -> tensor<1x4x4x4xf32>
  %cut = stablehlo.slice %a [0:1, 1:4:2, 0:8] : (tensor<2x4x8xf32>) -> tensor<1x2x8xf32>
  %wide = stablehlo.broadcast_in_dim %c, dims = [0] : (tensor<2xf32>) -> tensor<2x4xf32>
  %half = stablehlo.reduce_precision %c, format = e5m10 : tensor<2xf32>
  %both = stablehlo.tuple %c, %k : tuple<tensor<2xf32>, tensor<i32>>
  %sum = stablehlo.reduce(%a init: %s) applies stablehlo.maximum across dimensions = [1, 2] : (tensor<2x4x8xf32>, tensor<f32>) -> tensor<2xf32>
  %best:2 = stablehlo.reduce(%a init: %s), (%i init: %k) across dimensions = [2] : (tensor<2x4x8xf32>, tensor<2x4x8xi32>, tensor<f32>, tensor<i32>) -> (tensor<2x4xf32>, tensor<2x4xi32>)
   reducer(%x: tensor<f32>, %y: tensor<f32>) (%at: tensor<i32>, %other: tensor<i32>) {
    stablehlo.return %y, %at : tensor<f32>, tensor<i32>
  }
  %loop:2 = stablehlo.while(%n = %k, %v = %c) : tensor<i32>, tensor<2xf32>
  cond {
    %go = stablehlo.compare LT, %n, %k, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %go : tensor<i1>
  } do {
    stablehlo.return %n, %v : tensor<i32>, tensor<2xf32>
  }
  %scan:2 = chlo.scan(%c) inits(%s) dimension = 0 {
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    stablehlo.return %x, %y : tensor<f32>, tensor<f32>
  } : (tensor<2xf32>, tensor<f32>) -> (tensor<2xf32>, tensor<f32>)
  return
}
// -----
// iree-opt
torch.global_slot "private" @weight : !torch.float
torch.global_slot.module_initializer {
  %one = torch.constant.float 1.0
  torch.initialize.global_slots [
    @weight(%one : !torch.float)
  ]
}
func.func @torch(%t: !torch.vtensor<[2,?],f16>, %b: i1, %i: i64, %f: f64) {
  %less = torch.constant.int -1
  %own = torch.copy.to_tensor %t : !torch.tensor<[2,?],f16>
  %value = torch.copy.to_vtensor %own : !torch.vtensor<[2,?],f16>
  %list = torch.prim.ListConstruct %t, %value : (!torch.vtensor<[2, ?], f16>, !torch.vtensor<[2,?],f16>) -> !torch.list<vtensor>
  %yes = torch_c.from_i1 %b
  %int = torch_c.from_i64 %i
  %float = torch_c.from_f64 %f
  %seed = torch_c.i64_to_generator %i
  return
}
// -----
// iree-opt
#same = affine_map<(i) -> (i)>
#none = affine_map<(i) -> ()>
func.func @linalg_ext(%t: tensor<4xf32>, %s: tensor<f32>, %q: tensor<4xi8>, %image: tensor<1x4x4x2xf32>, %columns: tensor<1x4x18xf32>, %i: index, %x: f32, %tiles: tensor<2x2xf32>) {
  %0:2 = iree_linalg_ext.exp_reduction {indexing_maps = [#same, #none, #none], iterator_types = [#iree_linalg_ext.iterator_type<reduction>], exp_reduced_operands = [1]}
      ins(%t : tensor<4xf32>) outs(%s, %s : tensor<f32>, tensor<f32>) {
  ^bb0(%a: f32, %b: f32, %c: f32):
    iree_linalg_ext.yield %b, %c : f32, f32
  } -> tensor<f32>, tensor<f32>
  %1 = iree_linalg_ext.custom_op {indexing_maps = [#same, #same], iterator_types = [#iree_linalg_ext.iterator_type<parallel>]}
      ins(%t : tensor<4xf32>) outs(%t : tensor<4xf32>) {
  ^bb0(%a: tensor<?xf32>, %b: tensor<?xf32>):
    iree_linalg_ext.yield %a : tensor<?xf32>
  } -> tensor<4xf32>
  %2 = iree_linalg_ext.quantize_affine <indexing_maps = [#same, #none, #same], quant_min = -128, quant_max = 127>
      ins(%t, %s : tensor<4xf32>, tensor<f32>) outs(%q : tensor<4xi8>) -> tensor<4xi8>
  %3 = iree_linalg_ext.im2col strides = [1, 1] dilations = [1, 1] kernel_size = [3, 3] offsets = [0, %i, 0] output_sizes = [[1], [2, %i], [3, 3, 2]]
      batch_pos = [0] m_pos = [1, 2] k_pos = [3] input_k_perm = [0, 1, 2] output_perm = [0, 1, 2]
      output_pad_low = [0, 0, 0] output_pad_high = [0, %i, 0] pad_value(%x : f32)
      ins(%image : tensor<1x4x4x2xf32>) outs(%columns : tensor<1x4x18xf32>) -> tensor<1x4x18xf32>
  %4 = linalg.elementwise <max_signed> ins(%t, %t : tensor<4xf32>, tensor<4xf32>) outs(%t : tensor<4xf32>) -> tensor<4xf32>
  %5 = linalg.unpack %tiles inner_dims_pos = [0] inner_tiles = [2] into %t : tensor<2x2xf32> -> tensor<4xf32>
  return
}
