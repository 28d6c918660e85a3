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
    %b, %m, %n, %k = transform.iree.match.contraction %op, lhs_type = f16, rhs_type = f16, output_type = f32 : !transform.any_op -> !transform.param<i64>
    transform.iree.match.dims_equal %m, [4] : !transform.param<i64>
    %x = transform.get_operand %op[0] : (!transform.any_op) -> !transform.any_value
    %y = transform.get_operand %op[all] : (!transform.any_op) -> !transform.any_value
    transform.iree.match.cast_compatible_type %x = tensor<?x4xf16> : !transform.any_value
    transform.iree.match.dim_is_multiple_of %x[0], 4 : !transform.any_value
    transform.iree.match.dim_bounds %x[0], umin = 1, umax = 8 : !transform.any_value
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
  %8 = tosa.slice %v, %s, %s : (tensor<1xf32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<1xf32>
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
