// gelu: library f32
module @jit_gelu {
  func.func public @main(%arg0: tensor<4x4x4xf32>) -> (tensor<4x4x4xf32>) {
    %0 = stablehlo.multiply %arg0, %arg0 : tensor<4x4x4xf32>
    %1 = stablehlo.multiply %0, %arg0 : tensor<4x4x4xf32>
    %cst = stablehlo.constant dense<4.471500e-02> : tensor<f32>
    %2 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %3 = stablehlo.multiply %2, %1 : tensor<4x4x4xf32>
    %4 = stablehlo.add %arg0, %3 : tensor<4x4x4xf32>
    %cst_0 = stablehlo.constant dense<0.797884583> : tensor<f32>
    %5 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %6 = stablehlo.multiply %5, %4 : tensor<4x4x4xf32>
    %7 = stablehlo.tanh %6 : tensor<4x4x4xf32>
    %cst_1 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %8 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %9 = stablehlo.add %8, %7 : tensor<4x4x4xf32>
    %cst_2 = stablehlo.constant dense<5.000000e-01> : tensor<f32>
    %10 = stablehlo.broadcast_in_dim %cst_2, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %11 = stablehlo.multiply %10, %9 : tensor<4x4x4xf32>
    %12 = stablehlo.multiply %arg0, %11 : tensor<4x4x4xf32>
    return %12 : tensor<4x4x4xf32>
  }
}
// -----
// gelu: exact f32
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4xf32>) -> (tensor<4x4x4xf32>) {
    %cst = stablehlo.constant dense<5.000000e-01> : tensor<f32>
    %0 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %1 = stablehlo.multiply %0, %arg0 : tensor<4x4x4xf32>
    %2 = stablehlo.negate %arg0 : tensor<4x4x4xf32>
    %cst_0 = stablehlo.constant dense<0.707106769> : tensor<f32>
    %3 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %4 = stablehlo.multiply %2, %3 : tensor<4x4x4xf32>
    %5 = chlo.erfc %4 : tensor<4x4x4xf32> -> tensor<4x4x4xf32>
    %6 = stablehlo.multiply %1, %5 : tensor<4x4x4xf32>
    return %6 : tensor<4x4x4xf32>
  }
}
// -----
// softmax: library f32
module @jit_softmax {
  func.func public @main(%arg0: tensor<4x4x4xf32>) -> (tensor<4x4x4xf32>) {
    %cst = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %0 = stablehlo.reduce(%arg0 init: %cst) applies stablehlo.maximum across dimensions = [2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %cst_0 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %1 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4x4xf32>
    %2 = stablehlo.maximum %1, %0 : tensor<4x4xf32>
    %3 = stablehlo.broadcast_in_dim %2, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %4 = stablehlo.broadcast_in_dim %3, dims = [0, 1, 2] : (tensor<4x4x1xf32>) -> tensor<4x4x4xf32>
    %5 = stablehlo.subtract %arg0, %4 : tensor<4x4x4xf32>
    %6 = stablehlo.exponential %5 : tensor<4x4x4xf32>
    %cst_1 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %7 = stablehlo.reduce(%6 init: %cst_1) applies stablehlo.add across dimensions = [2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %8 = stablehlo.broadcast_in_dim %7, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %9 = stablehlo.broadcast_in_dim %8, dims = [0, 1, 2] : (tensor<4x4x1xf32>) -> tensor<4x4x4xf32>
    %10 = stablehlo.divide %6, %9 : tensor<4x4x4xf32>
    return %10 : tensor<4x4x4xf32>
  }
}
// -----
// layer_norm: flax f32
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4xf32>, %arg1: tensor<4xf32>, %arg2: tensor<4xf32>) -> (tensor<4x4x4xf32>) {
    %0 = chlo.square %arg0 : tensor<4x4x4xf32> -> tensor<4x4x4xf32>
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %1 = stablehlo.reduce(%arg0 init: %cst) applies stablehlo.add across dimensions = [2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %cst_0 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
    %2 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4x4xf32>
    %3 = stablehlo.divide %1, %2 : tensor<4x4xf32>
    %cst_1 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %4 = stablehlo.reduce(%0 init: %cst_1) applies stablehlo.add across dimensions = [2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %cst_2 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
    %5 = stablehlo.broadcast_in_dim %cst_2, dims = [] : (tensor<f32>) -> tensor<4x4xf32>
    %6 = stablehlo.divide %4, %5 : tensor<4x4xf32>
    %7 = chlo.square %3 : tensor<4x4xf32> -> tensor<4x4xf32>
    %8 = stablehlo.subtract %6, %7 : tensor<4x4xf32>
    %cst_3 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %9 = stablehlo.broadcast_in_dim %cst_3, dims = [] : (tensor<f32>) -> tensor<4x4xf32>
    %10 = stablehlo.maximum %9, %8 : tensor<4x4xf32>
    %11 = stablehlo.broadcast_in_dim %3, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %12 = stablehlo.broadcast_in_dim %10, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %13 = stablehlo.broadcast_in_dim %11, dims = [0, 1, 2] : (tensor<4x4x1xf32>) -> tensor<4x4x4xf32>
    %14 = stablehlo.subtract %arg0, %13 : tensor<4x4x4xf32>
    %cst_4 = stablehlo.constant dense<9.99999997E-7> : tensor<f32>
    %15 = stablehlo.broadcast_in_dim %cst_4, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %16 = stablehlo.add %12, %15 : tensor<4x4x1xf32>
    %17 = stablehlo.rsqrt %16 : tensor<4x4x1xf32>
    %18 = stablehlo.reshape %arg1 : (tensor<4xf32>) -> tensor<1x1x4xf32>
    %19 = stablehlo.broadcast_in_dim %17, dims = [0, 1, 2] : (tensor<4x4x1xf32>) -> tensor<4x4x4xf32>
    %20 = stablehlo.broadcast_in_dim %18, dims = [0, 1, 2] : (tensor<1x1x4xf32>) -> tensor<4x4x4xf32>
    %21 = stablehlo.multiply %19, %20 : tensor<4x4x4xf32>
    %22 = stablehlo.multiply %14, %21 : tensor<4x4x4xf32>
    %23 = stablehlo.reshape %arg2 : (tensor<4xf32>) -> tensor<1x1x4xf32>
    %24 = stablehlo.broadcast_in_dim %23, dims = [0, 1, 2] : (tensor<1x1x4xf32>) -> tensor<4x4x4xf32>
    %25 = stablehlo.add %22, %24 : tensor<4x4x4xf32>
    return %25 : tensor<4x4x4xf32>
  }
}
// -----
// rms_norm: flax f32
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4xf32>, %arg1: tensor<4xf32>) -> (tensor<4x4x4xf32>) {
    %0 = chlo.square %arg0 : tensor<4x4x4xf32> -> tensor<4x4x4xf32>
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %1 = stablehlo.reduce(%0 init: %cst) applies stablehlo.add across dimensions = [2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %cst_0 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
    %2 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4x4xf32>
    %3 = stablehlo.divide %1, %2 : tensor<4x4xf32>
    %cst_1 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %4 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<4x4xf32>
    %5 = stablehlo.broadcast_in_dim %4, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %6 = stablehlo.broadcast_in_dim %3, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %7 = stablehlo.broadcast_in_dim %5, dims = [0, 1, 2] : (tensor<4x4x1xf32>) -> tensor<4x4x4xf32>
    %8 = stablehlo.subtract %arg0, %7 : tensor<4x4x4xf32>
    %cst_2 = stablehlo.constant dense<9.99999997E-7> : tensor<f32>
    %9 = stablehlo.broadcast_in_dim %cst_2, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %10 = stablehlo.add %6, %9 : tensor<4x4x1xf32>
    %11 = stablehlo.rsqrt %10 : tensor<4x4x1xf32>
    %12 = stablehlo.reshape %arg1 : (tensor<4xf32>) -> tensor<1x1x4xf32>
    %13 = stablehlo.broadcast_in_dim %11, dims = [0, 1, 2] : (tensor<4x4x1xf32>) -> tensor<4x4x4xf32>
    %14 = stablehlo.broadcast_in_dim %12, dims = [0, 1, 2] : (tensor<1x1x4xf32>) -> tensor<4x4x4xf32>
    %15 = stablehlo.multiply %13, %14 : tensor<4x4x4xf32>
    %16 = stablehlo.multiply %8, %15 : tensor<4x4x4xf32>
    return %16 : tensor<4x4x4xf32>
  }
}
// -----
// attention: library f32
module @jit_dot_product_attention {
  func.func public @main(%arg0: tensor<4x4x4x4xf32>, %arg1: tensor<4x4x4x4xf32>, %arg2: tensor<4x4x4x4xf32>) -> (tensor<4x4x4x4xf32>) {
    %0 = stablehlo.reshape %arg0 : (tensor<4x4x4x4xf32>) -> tensor<4x4x4x1x4xf32>
    %1 = stablehlo.dot_general %0, %arg1, batching_dims = [0, 2] x [0, 2], contracting_dims = [4] x [3], precision = [DEFAULT, DEFAULT] : (tensor<4x4x4x1x4xf32>, tensor<4x4x4x4xf32>) -> tensor<4x4x4x1x4xf32>
    %cst = stablehlo.constant dense<5.000000e-01> : tensor<f32>
    %2 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<4x4x4x1x4xf32>
    %3 = stablehlo.multiply %1, %2 : tensor<4x4x4x1x4xf32>
    %cst_0 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %4 = stablehlo.reduce(%3 init: %cst_0) applies stablehlo.maximum across dimensions = [4] : (tensor<4x4x4x1x4xf32>, tensor<f32>) -> tensor<4x4x4x1xf32>
    %cst_1 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %5 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<4x4x4x1xf32>
    %6 = stablehlo.maximum %5, %4 : tensor<4x4x4x1xf32>
    %7 = stablehlo.transpose %6, dims = [3, 0, 1, 2] : (tensor<4x4x4x1xf32>) -> tensor<1x4x4x4xf32>
    %8 = stablehlo.broadcast_in_dim %7, dims = [0, 1, 2, 3] : (tensor<1x4x4x4xf32>) -> tensor<1x4x4x4x1xf32>
    %9 = stablehlo.transpose %3, dims = [3, 0, 1, 2, 4] : (tensor<4x4x4x1x4xf32>) -> tensor<1x4x4x4x4xf32>
    %10 = stablehlo.broadcast_in_dim %8, dims = [0, 1, 2, 3, 4] : (tensor<1x4x4x4x1xf32>) -> tensor<1x4x4x4x4xf32>
    %11 = stablehlo.subtract %9, %10 : tensor<1x4x4x4x4xf32>
    %12 = stablehlo.exponential %11 : tensor<1x4x4x4x4xf32>
    %cst_2 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %13 = stablehlo.reduce(%12 init: %cst_2) applies stablehlo.add across dimensions = [4] : (tensor<1x4x4x4x4xf32>, tensor<f32>) -> tensor<1x4x4x4xf32>
    %14 = stablehlo.broadcast_in_dim %13, dims = [0, 1, 2, 3] : (tensor<1x4x4x4xf32>) -> tensor<1x4x4x4x1xf32>
    %15 = stablehlo.broadcast_in_dim %14, dims = [0, 1, 2, 3, 4] : (tensor<1x4x4x4x1xf32>) -> tensor<1x4x4x4x4xf32>
    %16 = stablehlo.divide %12, %15 : tensor<1x4x4x4x4xf32>
    %17 = stablehlo.dot_general %arg2, %16, batching_dims = [0, 2] x [1, 2], contracting_dims = [1] x [4], precision = [DEFAULT, DEFAULT] : (tensor<4x4x4x4xf32>, tensor<1x4x4x4x4xf32>) -> tensor<4x4x4x1x4xf32>
    %18 = stablehlo.transpose %17, dims = [3, 0, 4, 1, 2] : (tensor<4x4x4x1x4xf32>) -> tensor<1x4x4x4x4xf32>
    %19 = stablehlo.transpose %18, dims = [1, 2, 3, 0, 4] : (tensor<1x4x4x4x4xf32>) -> tensor<4x4x4x1x4xf32>
    %20 = stablehlo.reshape %19 : (tensor<4x4x4x1x4xf32>) -> tensor<4x4x4x4xf32>
    return %20 : tensor<4x4x4x4xf32>
  }
}
// -----
// gelu: library f16
module @jit_gelu {
  func.func public @main(%arg0: tensor<4x4x4xf16>) -> (tensor<4x4x4xf16>) {
    %0 = stablehlo.multiply %arg0, %arg0 : tensor<4x4x4xf16>
    %1 = stablehlo.multiply %0, %arg0 : tensor<4x4x4xf16>
    %cst = stablehlo.constant dense<4.470830e-02> : tensor<f16>
    %2 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f16>) -> tensor<4x4x4xf16>
    %3 = stablehlo.multiply %2, %1 : tensor<4x4x4xf16>
    %4 = stablehlo.add %arg0, %3 : tensor<4x4x4xf16>
    %cst_0 = stablehlo.constant dense<7.978520e-01> : tensor<f16>
    %5 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f16>) -> tensor<4x4x4xf16>
    %6 = stablehlo.multiply %5, %4 : tensor<4x4x4xf16>
    %7 = stablehlo.tanh %6 : tensor<4x4x4xf16>
    %cst_1 = stablehlo.constant dense<1.000000e+00> : tensor<f16>
    %8 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f16>) -> tensor<4x4x4xf16>
    %9 = stablehlo.add %8, %7 : tensor<4x4x4xf16>
    %cst_2 = stablehlo.constant dense<5.000000e-01> : tensor<f16>
    %10 = stablehlo.broadcast_in_dim %cst_2, dims = [] : (tensor<f16>) -> tensor<4x4x4xf16>
    %11 = stablehlo.multiply %10, %9 : tensor<4x4x4xf16>
    %12 = stablehlo.multiply %arg0, %11 : tensor<4x4x4xf16>
    return %12 : tensor<4x4x4xf16>
  }
}
// -----
// gelu: exact f16
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4xf16>) -> (tensor<4x4x4xf16>) {
    %cst = stablehlo.constant dense<5.000000e-01> : tensor<f16>
    %0 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f16>) -> tensor<4x4x4xf16>
    %1 = stablehlo.multiply %0, %arg0 : tensor<4x4x4xf16>
    %2 = stablehlo.negate %arg0 : tensor<4x4x4xf16>
    %cst_0 = stablehlo.constant dense<7.070310e-01> : tensor<f16>
    %3 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f16>) -> tensor<4x4x4xf16>
    %4 = stablehlo.multiply %2, %3 : tensor<4x4x4xf16>
    %5 = chlo.erfc %4 : tensor<4x4x4xf16> -> tensor<4x4x4xf16>
    %6 = stablehlo.multiply %1, %5 : tensor<4x4x4xf16>
    return %6 : tensor<4x4x4xf16>
  }
}
// -----
// softmax: library f16
module @jit_softmax {
  func.func public @main(%arg0: tensor<4x4x4xf16>) -> (tensor<4x4x4xf16>) {
    %cst = stablehlo.constant dense<0xFC00> : tensor<f16>
    %0 = stablehlo.reduce(%arg0 init: %cst) applies stablehlo.maximum across dimensions = [2] : (tensor<4x4x4xf16>, tensor<f16>) -> tensor<4x4xf16>
    %cst_0 = stablehlo.constant dense<0xFC00> : tensor<f16>
    %1 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f16>) -> tensor<4x4xf16>
    %2 = stablehlo.maximum %1, %0 : tensor<4x4xf16>
    %3 = stablehlo.broadcast_in_dim %2, dims = [0, 1] : (tensor<4x4xf16>) -> tensor<4x4x1xf16>
    %4 = stablehlo.broadcast_in_dim %3, dims = [0, 1, 2] : (tensor<4x4x1xf16>) -> tensor<4x4x4xf16>
    %5 = stablehlo.subtract %arg0, %4 : tensor<4x4x4xf16>
    %6 = stablehlo.exponential %5 : tensor<4x4x4xf16>
    %7 = stablehlo.convert %6 : (tensor<4x4x4xf16>) -> tensor<4x4x4xf32>
    %cst_1 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %8 = stablehlo.reduce(%7 init: %cst_1) applies stablehlo.add across dimensions = [2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %9 = stablehlo.broadcast_in_dim %8, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %10 = stablehlo.convert %9 : (tensor<4x4x1xf32>) -> tensor<4x4x1xf16>
    %11 = stablehlo.broadcast_in_dim %10, dims = [0, 1, 2] : (tensor<4x4x1xf16>) -> tensor<4x4x4xf16>
    %12 = stablehlo.divide %6, %11 : tensor<4x4x4xf16>
    return %12 : tensor<4x4x4xf16>
  }
}
// -----
// layer_norm: flax f16
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4xf16>, %arg1: tensor<4xf16>, %arg2: tensor<4xf16>) -> (tensor<4x4x4xf16>) {
    %0 = stablehlo.convert %arg0 : (tensor<4x4x4xf16>) -> tensor<4x4x4xf32>
    %1 = chlo.square %0 : tensor<4x4x4xf32> -> tensor<4x4x4xf32>
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %2 = stablehlo.reduce(%0 init: %cst) applies stablehlo.add across dimensions = [2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %cst_0 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
    %3 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4x4xf32>
    %4 = stablehlo.divide %2, %3 : tensor<4x4xf32>
    %cst_1 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %5 = stablehlo.reduce(%1 init: %cst_1) applies stablehlo.add across dimensions = [2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %cst_2 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
    %6 = stablehlo.broadcast_in_dim %cst_2, dims = [] : (tensor<f32>) -> tensor<4x4xf32>
    %7 = stablehlo.divide %5, %6 : tensor<4x4xf32>
    %8 = chlo.square %4 : tensor<4x4xf32> -> tensor<4x4xf32>
    %9 = stablehlo.subtract %7, %8 : tensor<4x4xf32>
    %cst_3 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %10 = stablehlo.broadcast_in_dim %cst_3, dims = [] : (tensor<f32>) -> tensor<4x4xf32>
    %11 = stablehlo.maximum %10, %9 : tensor<4x4xf32>
    %12 = stablehlo.broadcast_in_dim %4, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %13 = stablehlo.broadcast_in_dim %11, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %14 = stablehlo.convert %arg0 : (tensor<4x4x4xf16>) -> tensor<4x4x4xf32>
    %15 = stablehlo.broadcast_in_dim %12, dims = [0, 1, 2] : (tensor<4x4x1xf32>) -> tensor<4x4x4xf32>
    %16 = stablehlo.subtract %14, %15 : tensor<4x4x4xf32>
    %cst_4 = stablehlo.constant dense<9.99999997E-7> : tensor<f32>
    %17 = stablehlo.broadcast_in_dim %cst_4, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %18 = stablehlo.add %13, %17 : tensor<4x4x1xf32>
    %19 = stablehlo.rsqrt %18 : tensor<4x4x1xf32>
    %20 = stablehlo.reshape %arg1 : (tensor<4xf16>) -> tensor<1x1x4xf16>
    %21 = stablehlo.convert %20 : (tensor<1x1x4xf16>) -> tensor<1x1x4xf32>
    %22 = stablehlo.broadcast_in_dim %19, dims = [0, 1, 2] : (tensor<4x4x1xf32>) -> tensor<4x4x4xf32>
    %23 = stablehlo.broadcast_in_dim %21, dims = [0, 1, 2] : (tensor<1x1x4xf32>) -> tensor<4x4x4xf32>
    %24 = stablehlo.multiply %22, %23 : tensor<4x4x4xf32>
    %25 = stablehlo.multiply %16, %24 : tensor<4x4x4xf32>
    %26 = stablehlo.reshape %arg2 : (tensor<4xf16>) -> tensor<1x1x4xf16>
    %27 = stablehlo.convert %26 : (tensor<1x1x4xf16>) -> tensor<1x1x4xf32>
    %28 = stablehlo.broadcast_in_dim %27, dims = [0, 1, 2] : (tensor<1x1x4xf32>) -> tensor<4x4x4xf32>
    %29 = stablehlo.add %25, %28 : tensor<4x4x4xf32>
    %30 = stablehlo.convert %29 : (tensor<4x4x4xf32>) -> tensor<4x4x4xf16>
    return %30 : tensor<4x4x4xf16>
  }
}
// -----
// rms_norm: flax f16
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4xf16>, %arg1: tensor<4xf16>) -> (tensor<4x4x4xf16>) {
    %0 = stablehlo.convert %arg0 : (tensor<4x4x4xf16>) -> tensor<4x4x4xf32>
    %1 = chlo.square %0 : tensor<4x4x4xf32> -> tensor<4x4x4xf32>
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %2 = stablehlo.reduce(%1 init: %cst) applies stablehlo.add across dimensions = [2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %cst_0 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
    %3 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4x4xf32>
    %4 = stablehlo.divide %2, %3 : tensor<4x4xf32>
    %cst_1 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %5 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<4x4xf32>
    %6 = stablehlo.broadcast_in_dim %5, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %7 = stablehlo.broadcast_in_dim %4, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %8 = stablehlo.convert %arg0 : (tensor<4x4x4xf16>) -> tensor<4x4x4xf32>
    %9 = stablehlo.broadcast_in_dim %6, dims = [0, 1, 2] : (tensor<4x4x1xf32>) -> tensor<4x4x4xf32>
    %10 = stablehlo.subtract %8, %9 : tensor<4x4x4xf32>
    %cst_2 = stablehlo.constant dense<9.99999997E-7> : tensor<f32>
    %11 = stablehlo.broadcast_in_dim %cst_2, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %12 = stablehlo.add %7, %11 : tensor<4x4x1xf32>
    %13 = stablehlo.rsqrt %12 : tensor<4x4x1xf32>
    %14 = stablehlo.reshape %arg1 : (tensor<4xf16>) -> tensor<1x1x4xf16>
    %15 = stablehlo.convert %14 : (tensor<1x1x4xf16>) -> tensor<1x1x4xf32>
    %16 = stablehlo.broadcast_in_dim %13, dims = [0, 1, 2] : (tensor<4x4x1xf32>) -> tensor<4x4x4xf32>
    %17 = stablehlo.broadcast_in_dim %15, dims = [0, 1, 2] : (tensor<1x1x4xf32>) -> tensor<4x4x4xf32>
    %18 = stablehlo.multiply %16, %17 : tensor<4x4x4xf32>
    %19 = stablehlo.multiply %10, %18 : tensor<4x4x4xf32>
    %20 = stablehlo.convert %19 : (tensor<4x4x4xf32>) -> tensor<4x4x4xf16>
    return %20 : tensor<4x4x4xf16>
  }
}
// -----
// attention: library f16
module @jit_dot_product_attention {
  func.func public @main(%arg0: tensor<4x4x4x4xf16>, %arg1: tensor<4x4x4x4xf16>, %arg2: tensor<4x4x4x4xf16>) -> (tensor<4x4x4x4xf16>) {
    %0 = stablehlo.reshape %arg0 : (tensor<4x4x4x4xf16>) -> tensor<4x4x4x1x4xf16>
    %1 = stablehlo.dot_general %0, %arg1, batching_dims = [0, 2] x [0, 2], contracting_dims = [4] x [3], precision = [DEFAULT, DEFAULT], algorithm = <lhs_precision_type = f16, rhs_precision_type = f16, accumulation_type = f32, lhs_component_count = 1, rhs_component_count = 1, num_primitive_operations = 1, allow_imprecise_accumulation = false> : (tensor<4x4x4x1x4xf16>, tensor<4x4x4x4xf16>) -> tensor<4x4x4x1x4xf32>
    %cst = stablehlo.constant dense<5.000000e-01> : tensor<f32>
    %2 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<4x4x4x1x4xf32>
    %3 = stablehlo.multiply %1, %2 : tensor<4x4x4x1x4xf32>
    %cst_0 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %4 = stablehlo.reduce(%3 init: %cst_0) applies stablehlo.maximum across dimensions = [4] : (tensor<4x4x4x1x4xf32>, tensor<f32>) -> tensor<4x4x4x1xf32>
    %cst_1 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %5 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<4x4x4x1xf32>
    %6 = stablehlo.maximum %5, %4 : tensor<4x4x4x1xf32>
    %7 = stablehlo.transpose %6, dims = [3, 0, 1, 2] : (tensor<4x4x4x1xf32>) -> tensor<1x4x4x4xf32>
    %8 = stablehlo.broadcast_in_dim %7, dims = [0, 1, 2, 3] : (tensor<1x4x4x4xf32>) -> tensor<1x4x4x4x1xf32>
    %9 = stablehlo.transpose %3, dims = [3, 0, 1, 2, 4] : (tensor<4x4x4x1x4xf32>) -> tensor<1x4x4x4x4xf32>
    %10 = stablehlo.broadcast_in_dim %8, dims = [0, 1, 2, 3, 4] : (tensor<1x4x4x4x1xf32>) -> tensor<1x4x4x4x4xf32>
    %11 = stablehlo.subtract %9, %10 : tensor<1x4x4x4x4xf32>
    %12 = stablehlo.exponential %11 : tensor<1x4x4x4x4xf32>
    %cst_2 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %13 = stablehlo.reduce(%12 init: %cst_2) applies stablehlo.add across dimensions = [4] : (tensor<1x4x4x4x4xf32>, tensor<f32>) -> tensor<1x4x4x4xf32>
    %14 = stablehlo.broadcast_in_dim %13, dims = [0, 1, 2, 3] : (tensor<1x4x4x4xf32>) -> tensor<1x4x4x4x1xf32>
    %15 = stablehlo.broadcast_in_dim %14, dims = [0, 1, 2, 3, 4] : (tensor<1x4x4x4x1xf32>) -> tensor<1x4x4x4x4xf32>
    %16 = stablehlo.divide %12, %15 : tensor<1x4x4x4x4xf32>
    %17 = stablehlo.convert %16 : (tensor<1x4x4x4x4xf32>) -> tensor<1x4x4x4x4xf16>
    %18 = stablehlo.dot_general %arg2, %17, batching_dims = [0, 2] x [1, 2], contracting_dims = [1] x [4], precision = [DEFAULT, DEFAULT] : (tensor<4x4x4x4xf16>, tensor<1x4x4x4x4xf16>) -> tensor<4x4x4x1x4xf16>
    %19 = stablehlo.transpose %18, dims = [3, 0, 4, 1, 2] : (tensor<4x4x4x1x4xf16>) -> tensor<1x4x4x4x4xf16>
    %20 = stablehlo.transpose %19, dims = [1, 2, 3, 0, 4] : (tensor<1x4x4x4x4xf16>) -> tensor<4x4x4x1x4xf16>
    %21 = stablehlo.reshape %20 : (tensor<4x4x4x1x4xf16>) -> tensor<4x4x4x4xf16>
    return %21 : tensor<4x4x4x4xf16>
  }
}
// -----
// gelu: library bf16
module @jit_gelu {
  func.func public @main(%arg0: tensor<4x4x4xbf16>) -> (tensor<4x4x4xbf16>) {
    %0 = stablehlo.multiply %arg0, %arg0 : tensor<4x4x4xbf16>
    %1 = stablehlo.multiply %0, %arg0 : tensor<4x4x4xbf16>
    %cst = stablehlo.constant dense<4.467770e-02> : tensor<bf16>
    %2 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<bf16>) -> tensor<4x4x4xbf16>
    %3 = stablehlo.multiply %2, %1 : tensor<4x4x4xbf16>
    %4 = stablehlo.add %arg0, %3 : tensor<4x4x4xbf16>
    %cst_0 = stablehlo.constant dense<7.968750e-01> : tensor<bf16>
    %5 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<bf16>) -> tensor<4x4x4xbf16>
    %6 = stablehlo.multiply %5, %4 : tensor<4x4x4xbf16>
    %7 = stablehlo.tanh %6 : tensor<4x4x4xbf16>
    %cst_1 = stablehlo.constant dense<1.000000e+00> : tensor<bf16>
    %8 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<bf16>) -> tensor<4x4x4xbf16>
    %9 = stablehlo.add %8, %7 : tensor<4x4x4xbf16>
    %cst_2 = stablehlo.constant dense<5.000000e-01> : tensor<bf16>
    %10 = stablehlo.broadcast_in_dim %cst_2, dims = [] : (tensor<bf16>) -> tensor<4x4x4xbf16>
    %11 = stablehlo.multiply %10, %9 : tensor<4x4x4xbf16>
    %12 = stablehlo.multiply %arg0, %11 : tensor<4x4x4xbf16>
    return %12 : tensor<4x4x4xbf16>
  }
}
// -----
// gelu: exact bf16
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4xbf16>) -> (tensor<4x4x4xbf16>) {
    %cst = stablehlo.constant dense<5.000000e-01> : tensor<bf16>
    %0 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<bf16>) -> tensor<4x4x4xbf16>
    %1 = stablehlo.multiply %0, %arg0 : tensor<4x4x4xbf16>
    %2 = stablehlo.negate %arg0 : tensor<4x4x4xbf16>
    %cst_0 = stablehlo.constant dense<7.070310e-01> : tensor<bf16>
    %3 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<bf16>) -> tensor<4x4x4xbf16>
    %4 = stablehlo.multiply %2, %3 : tensor<4x4x4xbf16>
    %5 = chlo.erfc %4 : tensor<4x4x4xbf16> -> tensor<4x4x4xbf16>
    %6 = stablehlo.multiply %1, %5 : tensor<4x4x4xbf16>
    return %6 : tensor<4x4x4xbf16>
  }
}
// -----
// softmax: library bf16
module @jit_softmax {
  func.func public @main(%arg0: tensor<4x4x4xbf16>) -> (tensor<4x4x4xbf16>) {
    %cst = stablehlo.constant dense<0xFF80> : tensor<bf16>
    %0 = stablehlo.reduce(%arg0 init: %cst) applies stablehlo.maximum across dimensions = [2] : (tensor<4x4x4xbf16>, tensor<bf16>) -> tensor<4x4xbf16>
    %cst_0 = stablehlo.constant dense<0xFF80> : tensor<bf16>
    %1 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<bf16>) -> tensor<4x4xbf16>
    %2 = stablehlo.maximum %1, %0 : tensor<4x4xbf16>
    %3 = stablehlo.broadcast_in_dim %2, dims = [0, 1] : (tensor<4x4xbf16>) -> tensor<4x4x1xbf16>
    %4 = stablehlo.broadcast_in_dim %3, dims = [0, 1, 2] : (tensor<4x4x1xbf16>) -> tensor<4x4x4xbf16>
    %5 = stablehlo.subtract %arg0, %4 : tensor<4x4x4xbf16>
    %6 = stablehlo.exponential %5 : tensor<4x4x4xbf16>
    %7 = stablehlo.convert %6 : (tensor<4x4x4xbf16>) -> tensor<4x4x4xf32>
    %cst_1 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %8 = stablehlo.reduce(%7 init: %cst_1) applies stablehlo.add across dimensions = [2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %9 = stablehlo.broadcast_in_dim %8, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %10 = stablehlo.convert %9 : (tensor<4x4x1xf32>) -> tensor<4x4x1xbf16>
    %11 = stablehlo.broadcast_in_dim %10, dims = [0, 1, 2] : (tensor<4x4x1xbf16>) -> tensor<4x4x4xbf16>
    %12 = stablehlo.divide %6, %11 : tensor<4x4x4xbf16>
    return %12 : tensor<4x4x4xbf16>
  }
}
// -----
// layer_norm: flax bf16
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4xbf16>, %arg1: tensor<4xbf16>, %arg2: tensor<4xbf16>) -> (tensor<4x4x4xbf16>) {
    %0 = stablehlo.convert %arg0 : (tensor<4x4x4xbf16>) -> tensor<4x4x4xf32>
    %1 = chlo.square %0 : tensor<4x4x4xf32> -> tensor<4x4x4xf32>
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %2 = stablehlo.reduce(%0 init: %cst) applies stablehlo.add across dimensions = [2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %cst_0 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
    %3 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4x4xf32>
    %4 = stablehlo.divide %2, %3 : tensor<4x4xf32>
    %cst_1 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %5 = stablehlo.reduce(%1 init: %cst_1) applies stablehlo.add across dimensions = [2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %cst_2 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
    %6 = stablehlo.broadcast_in_dim %cst_2, dims = [] : (tensor<f32>) -> tensor<4x4xf32>
    %7 = stablehlo.divide %5, %6 : tensor<4x4xf32>
    %8 = chlo.square %4 : tensor<4x4xf32> -> tensor<4x4xf32>
    %9 = stablehlo.subtract %7, %8 : tensor<4x4xf32>
    %cst_3 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %10 = stablehlo.broadcast_in_dim %cst_3, dims = [] : (tensor<f32>) -> tensor<4x4xf32>
    %11 = stablehlo.maximum %10, %9 : tensor<4x4xf32>
    %12 = stablehlo.broadcast_in_dim %4, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %13 = stablehlo.broadcast_in_dim %11, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %14 = stablehlo.convert %arg0 : (tensor<4x4x4xbf16>) -> tensor<4x4x4xf32>
    %15 = stablehlo.broadcast_in_dim %12, dims = [0, 1, 2] : (tensor<4x4x1xf32>) -> tensor<4x4x4xf32>
    %16 = stablehlo.subtract %14, %15 : tensor<4x4x4xf32>
    %cst_4 = stablehlo.constant dense<9.99999997E-7> : tensor<f32>
    %17 = stablehlo.broadcast_in_dim %cst_4, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %18 = stablehlo.add %13, %17 : tensor<4x4x1xf32>
    %19 = stablehlo.rsqrt %18 : tensor<4x4x1xf32>
    %20 = stablehlo.reshape %arg1 : (tensor<4xbf16>) -> tensor<1x1x4xbf16>
    %21 = stablehlo.convert %20 : (tensor<1x1x4xbf16>) -> tensor<1x1x4xf32>
    %22 = stablehlo.broadcast_in_dim %19, dims = [0, 1, 2] : (tensor<4x4x1xf32>) -> tensor<4x4x4xf32>
    %23 = stablehlo.broadcast_in_dim %21, dims = [0, 1, 2] : (tensor<1x1x4xf32>) -> tensor<4x4x4xf32>
    %24 = stablehlo.multiply %22, %23 : tensor<4x4x4xf32>
    %25 = stablehlo.multiply %16, %24 : tensor<4x4x4xf32>
    %26 = stablehlo.reshape %arg2 : (tensor<4xbf16>) -> tensor<1x1x4xbf16>
    %27 = stablehlo.convert %26 : (tensor<1x1x4xbf16>) -> tensor<1x1x4xf32>
    %28 = stablehlo.broadcast_in_dim %27, dims = [0, 1, 2] : (tensor<1x1x4xf32>) -> tensor<4x4x4xf32>
    %29 = stablehlo.add %25, %28 : tensor<4x4x4xf32>
    %30 = stablehlo.convert %29 : (tensor<4x4x4xf32>) -> tensor<4x4x4xbf16>
    return %30 : tensor<4x4x4xbf16>
  }
}
// -----
// rms_norm: flax bf16
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4xbf16>, %arg1: tensor<4xbf16>) -> (tensor<4x4x4xbf16>) {
    %0 = stablehlo.convert %arg0 : (tensor<4x4x4xbf16>) -> tensor<4x4x4xf32>
    %1 = chlo.square %0 : tensor<4x4x4xf32> -> tensor<4x4x4xf32>
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %2 = stablehlo.reduce(%1 init: %cst) applies stablehlo.add across dimensions = [2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %cst_0 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
    %3 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4x4xf32>
    %4 = stablehlo.divide %2, %3 : tensor<4x4xf32>
    %cst_1 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %5 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<4x4xf32>
    %6 = stablehlo.broadcast_in_dim %5, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %7 = stablehlo.broadcast_in_dim %4, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %8 = stablehlo.convert %arg0 : (tensor<4x4x4xbf16>) -> tensor<4x4x4xf32>
    %9 = stablehlo.broadcast_in_dim %6, dims = [0, 1, 2] : (tensor<4x4x1xf32>) -> tensor<4x4x4xf32>
    %10 = stablehlo.subtract %8, %9 : tensor<4x4x4xf32>
    %cst_2 = stablehlo.constant dense<9.99999997E-7> : tensor<f32>
    %11 = stablehlo.broadcast_in_dim %cst_2, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %12 = stablehlo.add %7, %11 : tensor<4x4x1xf32>
    %13 = stablehlo.rsqrt %12 : tensor<4x4x1xf32>
    %14 = stablehlo.reshape %arg1 : (tensor<4xbf16>) -> tensor<1x1x4xbf16>
    %15 = stablehlo.convert %14 : (tensor<1x1x4xbf16>) -> tensor<1x1x4xf32>
    %16 = stablehlo.broadcast_in_dim %13, dims = [0, 1, 2] : (tensor<4x4x1xf32>) -> tensor<4x4x4xf32>
    %17 = stablehlo.broadcast_in_dim %15, dims = [0, 1, 2] : (tensor<1x1x4xf32>) -> tensor<4x4x4xf32>
    %18 = stablehlo.multiply %16, %17 : tensor<4x4x4xf32>
    %19 = stablehlo.multiply %10, %18 : tensor<4x4x4xf32>
    %20 = stablehlo.convert %19 : (tensor<4x4x4xf32>) -> tensor<4x4x4xbf16>
    return %20 : tensor<4x4x4xbf16>
  }
}
// -----
// attention: library bf16
module @jit_dot_product_attention {
  func.func public @main(%arg0: tensor<4x4x4x4xbf16>, %arg1: tensor<4x4x4x4xbf16>, %arg2: tensor<4x4x4x4xbf16>) -> (tensor<4x4x4x4xbf16>) {
    %0 = stablehlo.reshape %arg0 : (tensor<4x4x4x4xbf16>) -> tensor<4x4x4x1x4xbf16>
    %1 = stablehlo.dot_general %0, %arg1, batching_dims = [0, 2] x [0, 2], contracting_dims = [4] x [3], precision = [DEFAULT, DEFAULT], algorithm = <lhs_precision_type = bf16, rhs_precision_type = bf16, accumulation_type = f32, lhs_component_count = 1, rhs_component_count = 1, num_primitive_operations = 1, allow_imprecise_accumulation = false> : (tensor<4x4x4x1x4xbf16>, tensor<4x4x4x4xbf16>) -> tensor<4x4x4x1x4xf32>
    %cst = stablehlo.constant dense<5.000000e-01> : tensor<f32>
    %2 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<4x4x4x1x4xf32>
    %3 = stablehlo.multiply %1, %2 : tensor<4x4x4x1x4xf32>
    %cst_0 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %4 = stablehlo.reduce(%3 init: %cst_0) applies stablehlo.maximum across dimensions = [4] : (tensor<4x4x4x1x4xf32>, tensor<f32>) -> tensor<4x4x4x1xf32>
    %cst_1 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %5 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<4x4x4x1xf32>
    %6 = stablehlo.maximum %5, %4 : tensor<4x4x4x1xf32>
    %7 = stablehlo.transpose %6, dims = [3, 0, 1, 2] : (tensor<4x4x4x1xf32>) -> tensor<1x4x4x4xf32>
    %8 = stablehlo.broadcast_in_dim %7, dims = [0, 1, 2, 3] : (tensor<1x4x4x4xf32>) -> tensor<1x4x4x4x1xf32>
    %9 = stablehlo.transpose %3, dims = [3, 0, 1, 2, 4] : (tensor<4x4x4x1x4xf32>) -> tensor<1x4x4x4x4xf32>
    %10 = stablehlo.broadcast_in_dim %8, dims = [0, 1, 2, 3, 4] : (tensor<1x4x4x4x1xf32>) -> tensor<1x4x4x4x4xf32>
    %11 = stablehlo.subtract %9, %10 : tensor<1x4x4x4x4xf32>
    %12 = stablehlo.exponential %11 : tensor<1x4x4x4x4xf32>
    %cst_2 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %13 = stablehlo.reduce(%12 init: %cst_2) applies stablehlo.add across dimensions = [4] : (tensor<1x4x4x4x4xf32>, tensor<f32>) -> tensor<1x4x4x4xf32>
    %14 = stablehlo.broadcast_in_dim %13, dims = [0, 1, 2, 3] : (tensor<1x4x4x4xf32>) -> tensor<1x4x4x4x1xf32>
    %15 = stablehlo.broadcast_in_dim %14, dims = [0, 1, 2, 3, 4] : (tensor<1x4x4x4x1xf32>) -> tensor<1x4x4x4x4xf32>
    %16 = stablehlo.divide %12, %15 : tensor<1x4x4x4x4xf32>
    %17 = stablehlo.convert %16 : (tensor<1x4x4x4x4xf32>) -> tensor<1x4x4x4x4xbf16>
    %18 = stablehlo.dot_general %arg2, %17, batching_dims = [0, 2] x [1, 2], contracting_dims = [1] x [4], precision = [DEFAULT, DEFAULT] : (tensor<4x4x4x4xbf16>, tensor<1x4x4x4x4xbf16>) -> tensor<4x4x4x1x4xbf16>
    %19 = stablehlo.transpose %18, dims = [3, 0, 4, 1, 2] : (tensor<4x4x4x1x4xbf16>) -> tensor<1x4x4x4x4xbf16>
    %20 = stablehlo.transpose %19, dims = [1, 2, 3, 0, 4] : (tensor<1x4x4x4x4xbf16>) -> tensor<4x4x4x1x4xbf16>
    %21 = stablehlo.reshape %20 : (tensor<4x4x4x1x4xbf16>) -> tensor<4x4x4x4xbf16>
    return %21 : tensor<4x4x4x4xbf16>
  }
}
// -----
// gelu: power
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4xf32>) -> (tensor<4x4x4xf32>) {
    %cst = stablehlo.constant dense<5.000000e-01> : tensor<f32>
    %0 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %1 = stablehlo.multiply %0, %arg0 : tensor<4x4x4xf32>
    %2 = stablehlo.multiply %arg0, %arg0 : tensor<4x4x4xf32>
    %3 = stablehlo.multiply %2, %arg0 : tensor<4x4x4xf32>
    %cst_0 = stablehlo.constant dense<4.471500e-02> : tensor<f32>
    %4 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %5 = stablehlo.multiply %4, %3 : tensor<4x4x4xf32>
    %6 = stablehlo.add %arg0, %5 : tensor<4x4x4xf32>
    %cst_1 = stablehlo.constant dense<0.797884583> : tensor<f32>
    %7 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %8 = stablehlo.multiply %7, %6 : tensor<4x4x4xf32>
    %9 = stablehlo.tanh %8 : tensor<4x4x4xf32>
    %cst_2 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %10 = stablehlo.broadcast_in_dim %cst_2, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %11 = stablehlo.add %10, %9 : tensor<4x4x4xf32>
    %12 = stablehlo.multiply %1, %11 : tensor<4x4x4xf32>
    return %12 : tensor<4x4x4xf32>
  }
}
// -----
// gelu: products
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4xf32>) -> (tensor<4x4x4xf32>) {
    %0 = stablehlo.multiply %arg0, %arg0 : tensor<4x4x4xf32>
    %1 = stablehlo.multiply %0, %arg0 : tensor<4x4x4xf32>
    %cst = stablehlo.constant dense<4.471500e-02> : tensor<f32>
    %2 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %3 = stablehlo.multiply %1, %2 : tensor<4x4x4xf32>
    %4 = stablehlo.add %3, %arg0 : tensor<4x4x4xf32>
    %cst_0 = stablehlo.constant dense<0.797884583> : tensor<f32>
    %5 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %6 = stablehlo.multiply %4, %5 : tensor<4x4x4xf32>
    %7 = stablehlo.tanh %6 : tensor<4x4x4xf32>
    %cst_1 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %8 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %9 = stablehlo.add %7, %8 : tensor<4x4x4xf32>
    %10 = stablehlo.multiply %9, %arg0 : tensor<4x4x4xf32>
    %cst_2 = stablehlo.constant dense<5.000000e-01> : tensor<f32>
    %11 = stablehlo.broadcast_in_dim %cst_2, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %12 = stablehlo.multiply %10, %11 : tensor<4x4x4xf32>
    return %12 : tensor<4x4x4xf32>
  }
}
// -----
// gelu: chain
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4xf32>) -> (tensor<4x4x4xf32>) {
    %cst = stablehlo.constant dense<2.000000e+00> : tensor<f32>
    %0 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %1 = stablehlo.divide %arg0, %0 : tensor<4x4x4xf32>
    %cst_0 = stablehlo.constant dense<4.471500e-02> : tensor<f32>
    %2 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %3 = stablehlo.multiply %2, %arg0 : tensor<4x4x4xf32>
    %4 = stablehlo.multiply %3, %arg0 : tensor<4x4x4xf32>
    %5 = stablehlo.multiply %4, %arg0 : tensor<4x4x4xf32>
    %6 = stablehlo.add %arg0, %5 : tensor<4x4x4xf32>
    %cst_1 = stablehlo.constant dense<0.797884583> : tensor<f32>
    %7 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %8 = stablehlo.multiply %7, %6 : tensor<4x4x4xf32>
    %9 = stablehlo.tanh %8 : tensor<4x4x4xf32>
    %cst_2 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %10 = stablehlo.broadcast_in_dim %cst_2, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %11 = stablehlo.add %10, %9 : tensor<4x4x4xf32>
    %12 = stablehlo.multiply %1, %11 : tensor<4x4x4xf32>
    return %12 : tensor<4x4x4xf32>
  }
}
// -----
// gelu: factored
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4xf32>) -> (tensor<4x4x4xf32>) {
    %cst = stablehlo.constant dense<5.000000e-01> : tensor<f32>
    %0 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %1 = stablehlo.multiply %0, %arg0 : tensor<4x4x4xf32>
    %cst_0 = stablehlo.constant dense<0.797884583> : tensor<f32>
    %2 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %3 = stablehlo.multiply %arg0, %2 : tensor<4x4x4xf32>
    %cst_1 = stablehlo.constant dense<4.471500e-02> : tensor<f32>
    %4 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %5 = stablehlo.multiply %4, %arg0 : tensor<4x4x4xf32>
    %6 = stablehlo.multiply %5, %arg0 : tensor<4x4x4xf32>
    %cst_2 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %7 = stablehlo.broadcast_in_dim %cst_2, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %8 = stablehlo.add %7, %6 : tensor<4x4x4xf32>
    %9 = stablehlo.multiply %3, %8 : tensor<4x4x4xf32>
    %10 = stablehlo.tanh %9 : tensor<4x4x4xf32>
    %cst_3 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %11 = stablehlo.broadcast_in_dim %cst_3, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %12 = stablehlo.add %11, %10 : tensor<4x4x4xf32>
    %13 = stablehlo.multiply %1, %12 : tensor<4x4x4xf32>
    return %13 : tensor<4x4x4xf32>
  }
}
// -----
// gelu: computed factor
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4xf32>) -> (tensor<4x4x4xf32>) {
    %cst = stablehlo.constant dense<5.000000e-01> : tensor<f32>
    %0 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %1 = stablehlo.multiply %0, %arg0 : tensor<4x4x4xf32>
    %cst_0 = stablehlo.constant dense<0.636619746> : tensor<f32>
    %2 = stablehlo.sqrt %cst_0 : tensor<f32>
    %cst_1 = stablehlo.constant dense<3.000000e+00> : tensor<f32>
    %3 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %4 = stablehlo.power %arg0, %3 : tensor<4x4x4xf32>
    %cst_2 = stablehlo.constant dense<4.471500e-02> : tensor<f32>
    %5 = stablehlo.broadcast_in_dim %cst_2, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %6 = stablehlo.multiply %5, %4 : tensor<4x4x4xf32>
    %7 = stablehlo.add %arg0, %6 : tensor<4x4x4xf32>
    %8 = stablehlo.convert %2 : tensor<f32>
    %9 = stablehlo.broadcast_in_dim %8, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %10 = stablehlo.multiply %9, %7 : tensor<4x4x4xf32>
    %11 = stablehlo.tanh %10 : tensor<4x4x4xf32>
    %cst_3 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %12 = stablehlo.broadcast_in_dim %cst_3, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %13 = stablehlo.add %12, %11 : tensor<4x4x4xf32>
    %14 = stablehlo.multiply %1, %13 : tensor<4x4x4xf32>
    return %14 : tensor<4x4x4xf32>
  }
}
// -----
// gelu: erf
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4xf32>) -> (tensor<4x4x4xf32>) {
    %cst = stablehlo.constant dense<1.41421354> : tensor<f32>
    %0 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %1 = stablehlo.divide %arg0, %0 : tensor<4x4x4xf32>
    %2 = chlo.erf %1 : tensor<4x4x4xf32> -> tensor<4x4x4xf32>
    %cst_0 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %3 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %4 = stablehlo.add %2, %3 : tensor<4x4x4xf32>
    %5 = stablehlo.multiply %arg0, %4 : tensor<4x4x4xf32>
    %cst_1 = stablehlo.constant dense<2.000000e+00> : tensor<f32>
    %6 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %7 = stablehlo.divide %5, %6 : tensor<4x4x4xf32>
    return %7 : tensor<4x4x4xf32>
  }
}
// -----
// gelu: erf computed
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4xf32>) -> (tensor<4x4x4xf32>) {
    %cst = stablehlo.constant dense<5.000000e-01> : tensor<f32>
    %0 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %1 = stablehlo.multiply %0, %arg0 : tensor<4x4x4xf32>
    %cst_0 = stablehlo.constant dense<2.000000e+00> : tensor<f32>
    %2 = stablehlo.sqrt %cst_0 : tensor<f32>
    %3 = stablehlo.convert %2 : tensor<f32>
    %4 = stablehlo.broadcast_in_dim %3, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %5 = stablehlo.divide %arg0, %4 : tensor<4x4x4xf32>
    %6 = chlo.erf %5 : tensor<4x4x4xf32> -> tensor<4x4x4xf32>
    %cst_1 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %7 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %8 = stablehlo.add %7, %6 : tensor<4x4x4xf32>
    %9 = stablehlo.multiply %1, %8 : tensor<4x4x4xf32>
    return %9 : tensor<4x4x4xf32>
  }
}
// -----
// gelu: erf multiplied
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4xf32>) -> (tensor<4x4x4xf32>) {
    %cst = stablehlo.constant dense<5.000000e-01> : tensor<f32>
    %0 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %1 = stablehlo.multiply %arg0, %0 : tensor<4x4x4xf32>
    %cst_0 = stablehlo.constant dense<0.707106769> : tensor<f32>
    %2 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %3 = stablehlo.multiply %arg0, %2 : tensor<4x4x4xf32>
    %4 = chlo.erf %3 : tensor<4x4x4xf32> -> tensor<4x4x4xf32>
    %cst_1 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %5 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %6 = stablehlo.add %5, %4 : tensor<4x4x4xf32>
    %7 = stablehlo.multiply %1, %6 : tensor<4x4x4xf32>
    return %7 : tensor<4x4x4xf32>
  }
}
// -----
// gelu: widened halfway
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4xbf16>) -> (tensor<4x4x4xf32>) {
    %0 = stablehlo.multiply %arg0, %arg0 : tensor<4x4x4xbf16>
    %1 = stablehlo.multiply %0, %arg0 : tensor<4x4x4xbf16>
    %cst = stablehlo.constant dense<4.467770e-02> : tensor<bf16>
    %2 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<bf16>) -> tensor<4x4x4xbf16>
    %3 = stablehlo.multiply %2, %1 : tensor<4x4x4xbf16>
    %4 = stablehlo.add %arg0, %3 : tensor<4x4x4xbf16>
    %5 = stablehlo.convert %4 : (tensor<4x4x4xbf16>) -> tensor<4x4x4xf32>
    %cst_0 = stablehlo.constant dense<0.797884583> : tensor<f32>
    %6 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %7 = stablehlo.multiply %6, %5 : tensor<4x4x4xf32>
    %8 = stablehlo.tanh %7 : tensor<4x4x4xf32>
    %cst_1 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %9 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %10 = stablehlo.add %9, %8 : tensor<4x4x4xf32>
    %cst_2 = stablehlo.constant dense<5.000000e-01> : tensor<f32>
    %11 = stablehlo.broadcast_in_dim %cst_2, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %12 = stablehlo.multiply %11, %10 : tensor<4x4x4xf32>
    %13 = stablehlo.convert %arg0 : (tensor<4x4x4xbf16>) -> tensor<4x4x4xf32>
    %14 = stablehlo.multiply %13, %12 : tensor<4x4x4xf32>
    return %14 : tensor<4x4x4xf32>
  }
}
// -----
// gelu: scalar
module @jit_gelu {
  func.func public @main(%arg0: tensor<f32>) -> (tensor<f32>) {
    %0 = stablehlo.multiply %arg0, %arg0 : tensor<f32>
    %1 = stablehlo.multiply %0, %arg0 : tensor<f32>
    %cst = stablehlo.constant dense<4.471500e-02> : tensor<f32>
    %2 = stablehlo.multiply %cst, %1 : tensor<f32>
    %3 = stablehlo.add %arg0, %2 : tensor<f32>
    %cst_0 = stablehlo.constant dense<0.797884583> : tensor<f32>
    %4 = stablehlo.multiply %cst_0, %3 : tensor<f32>
    %5 = stablehlo.tanh %4 : tensor<f32>
    %cst_1 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %6 = stablehlo.add %cst_1, %5 : tensor<f32>
    %cst_2 = stablehlo.constant dense<5.000000e-01> : tensor<f32>
    %7 = stablehlo.multiply %cst_2, %6 : tensor<f32>
    %8 = stablehlo.multiply %arg0, %7 : tensor<f32>
    return %8 : tensor<f32>
  }
}
// -----
// gelu gelu: twice
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4xf32>) -> (tensor<4x4x4xf32>) {
    %0 = stablehlo.multiply %arg0, %arg0 : tensor<4x4x4xf32>
    %1 = stablehlo.multiply %0, %arg0 : tensor<4x4x4xf32>
    %cst = stablehlo.constant dense<4.471500e-02> : tensor<f32>
    %2 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %3 = stablehlo.multiply %2, %1 : tensor<4x4x4xf32>
    %4 = stablehlo.add %arg0, %3 : tensor<4x4x4xf32>
    %cst_0 = stablehlo.constant dense<0.797884583> : tensor<f32>
    %5 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %6 = stablehlo.multiply %5, %4 : tensor<4x4x4xf32>
    %7 = stablehlo.tanh %6 : tensor<4x4x4xf32>
    %cst_1 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %8 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %9 = stablehlo.add %8, %7 : tensor<4x4x4xf32>
    %cst_2 = stablehlo.constant dense<5.000000e-01> : tensor<f32>
    %10 = stablehlo.broadcast_in_dim %cst_2, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %11 = stablehlo.multiply %10, %9 : tensor<4x4x4xf32>
    %12 = stablehlo.multiply %arg0, %11 : tensor<4x4x4xf32>
    %13 = stablehlo.multiply %12, %12 : tensor<4x4x4xf32>
    %14 = stablehlo.multiply %13, %12 : tensor<4x4x4xf32>
    %cst_3 = stablehlo.constant dense<4.471500e-02> : tensor<f32>
    %15 = stablehlo.broadcast_in_dim %cst_3, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %16 = stablehlo.multiply %15, %14 : tensor<4x4x4xf32>
    %17 = stablehlo.add %12, %16 : tensor<4x4x4xf32>
    %cst_4 = stablehlo.constant dense<0.797884583> : tensor<f32>
    %18 = stablehlo.broadcast_in_dim %cst_4, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %19 = stablehlo.multiply %18, %17 : tensor<4x4x4xf32>
    %20 = stablehlo.tanh %19 : tensor<4x4x4xf32>
    %cst_5 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %21 = stablehlo.broadcast_in_dim %cst_5, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %22 = stablehlo.add %21, %20 : tensor<4x4x4xf32>
    %cst_6 = stablehlo.constant dense<5.000000e-01> : tensor<f32>
    %23 = stablehlo.broadcast_in_dim %cst_6, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %24 = stablehlo.multiply %23, %22 : tensor<4x4x4xf32>
    %25 = stablehlo.multiply %12, %24 : tensor<4x4x4xf32>
    return %25 : tensor<4x4x4xf32>
  }
}
// -----
// none: gelu cubic
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4xf32>) -> (tensor<4x4x4xf32>) {
    %cst = stablehlo.constant dense<5.000000e-01> : tensor<f32>
    %0 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %1 = stablehlo.multiply %0, %arg0 : tensor<4x4x4xf32>
    %2 = stablehlo.multiply %arg0, %arg0 : tensor<4x4x4xf32>
    %3 = stablehlo.multiply %2, %arg0 : tensor<4x4x4xf32>
    %cst_0 = stablehlo.constant dense<4.470000e-02> : tensor<f32>
    %4 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %5 = stablehlo.multiply %4, %3 : tensor<4x4x4xf32>
    %6 = stablehlo.add %arg0, %5 : tensor<4x4x4xf32>
    %cst_1 = stablehlo.constant dense<0.797884583> : tensor<f32>
    %7 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %8 = stablehlo.multiply %7, %6 : tensor<4x4x4xf32>
    %9 = stablehlo.tanh %8 : tensor<4x4x4xf32>
    %cst_2 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %10 = stablehlo.broadcast_in_dim %cst_2, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %11 = stablehlo.add %10, %9 : tensor<4x4x4xf32>
    %12 = stablehlo.multiply %1, %11 : tensor<4x4x4xf32>
    return %12 : tensor<4x4x4xf32>
  }
}
// -----
// none: gelu square
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4xf32>) -> (tensor<4x4x4xf32>) {
    %cst = stablehlo.constant dense<5.000000e-01> : tensor<f32>
    %0 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %1 = stablehlo.multiply %0, %arg0 : tensor<4x4x4xf32>
    %2 = stablehlo.multiply %arg0, %arg0 : tensor<4x4x4xf32>
    %cst_0 = stablehlo.constant dense<4.471500e-02> : tensor<f32>
    %3 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %4 = stablehlo.multiply %3, %2 : tensor<4x4x4xf32>
    %5 = stablehlo.add %arg0, %4 : tensor<4x4x4xf32>
    %cst_1 = stablehlo.constant dense<0.797884583> : tensor<f32>
    %6 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %7 = stablehlo.multiply %6, %5 : tensor<4x4x4xf32>
    %8 = stablehlo.tanh %7 : tensor<4x4x4xf32>
    %cst_2 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %9 = stablehlo.broadcast_in_dim %cst_2, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %10 = stablehlo.add %9, %8 : tensor<4x4x4xf32>
    %11 = stablehlo.multiply %1, %10 : tensor<4x4x4xf32>
    return %11 : tensor<4x4x4xf32>
  }
}
// -----
// none: gelu other x
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4xf32>, %arg1: tensor<4x4x4xf32>) -> (tensor<4x4x4xf32>) {
    %cst = stablehlo.constant dense<5.000000e-01> : tensor<f32>
    %0 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %1 = stablehlo.multiply %0, %arg1 : tensor<4x4x4xf32>
    %cst_0 = stablehlo.constant dense<1.41421354> : tensor<f32>
    %2 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %3 = stablehlo.divide %arg0, %2 : tensor<4x4x4xf32>
    %4 = chlo.erf %3 : tensor<4x4x4xf32> -> tensor<4x4x4xf32>
    %cst_1 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %5 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %6 = stablehlo.add %5, %4 : tensor<4x4x4xf32>
    %7 = stablehlo.multiply %1, %6 : tensor<4x4x4xf32>
    return %7 : tensor<4x4x4xf32>
  }
}
// -----
// none: gelu erfc sign
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4xf32>) -> (tensor<4x4x4xf32>) {
    %cst = stablehlo.constant dense<5.000000e-01> : tensor<f32>
    %0 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %1 = stablehlo.multiply %0, %arg0 : tensor<4x4x4xf32>
    %cst_0 = stablehlo.constant dense<0.707106769> : tensor<f32>
    %2 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %3 = stablehlo.multiply %arg0, %2 : tensor<4x4x4xf32>
    %4 = chlo.erfc %3 : tensor<4x4x4xf32> -> tensor<4x4x4xf32>
    %5 = stablehlo.multiply %1, %4 : tensor<4x4x4xf32>
    return %5 : tensor<4x4x4xf32>
  }
}
// -----
// softmax: first axis
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4xf32>) -> (tensor<4x4x4xf32>) {
    %cst = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %0 = stablehlo.reduce(%arg0 init: %cst) applies stablehlo.maximum across dimensions = [0] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %cst_0 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %1 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4x4xf32>
    %2 = stablehlo.maximum %1, %0 : tensor<4x4xf32>
    %3 = stablehlo.broadcast_in_dim %2, dims = [1, 2] : (tensor<4x4xf32>) -> tensor<1x4x4xf32>
    %4 = stablehlo.broadcast_in_dim %3, dims = [0, 1, 2] : (tensor<1x4x4xf32>) -> tensor<4x4x4xf32>
    %5 = stablehlo.subtract %arg0, %4 : tensor<4x4x4xf32>
    %6 = stablehlo.exponential %5 : tensor<4x4x4xf32>
    %cst_1 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %7 = stablehlo.reduce(%6 init: %cst_1) applies stablehlo.add across dimensions = [0] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %8 = stablehlo.broadcast_in_dim %7, dims = [1, 2] : (tensor<4x4xf32>) -> tensor<1x4x4xf32>
    %9 = stablehlo.broadcast_in_dim %8, dims = [0, 1, 2] : (tensor<1x4x4xf32>) -> tensor<4x4x4xf32>
    %10 = stablehlo.divide %6, %9 : tensor<4x4x4xf32>
    return %10 : tensor<4x4x4xf32>
  }
}
// -----
// softmax: two axes
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4xf32>) -> (tensor<4x4x4xf32>) {
    %cst = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %0 = stablehlo.reduce(%arg0 init: %cst) applies stablehlo.maximum across dimensions = [0, 2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4xf32>
    %cst_0 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %1 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4xf32>
    %2 = stablehlo.maximum %1, %0 : tensor<4xf32>
    %3 = stablehlo.broadcast_in_dim %2, dims = [1] : (tensor<4xf32>) -> tensor<1x4x1xf32>
    %4 = stablehlo.broadcast_in_dim %3, dims = [0, 1, 2] : (tensor<1x4x1xf32>) -> tensor<4x4x4xf32>
    %5 = stablehlo.subtract %arg0, %4 : tensor<4x4x4xf32>
    %6 = stablehlo.exponential %5 : tensor<4x4x4xf32>
    %cst_1 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %7 = stablehlo.reduce(%6 init: %cst_1) applies stablehlo.add across dimensions = [0, 2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4xf32>
    %8 = stablehlo.broadcast_in_dim %7, dims = [1] : (tensor<4xf32>) -> tensor<1x4x1xf32>
    %9 = stablehlo.broadcast_in_dim %8, dims = [0, 1, 2] : (tensor<1x4x1xf32>) -> tensor<4x4x4xf32>
    %10 = stablehlo.divide %6, %9 : tensor<4x4x4xf32>
    return %10 : tensor<4x4x4xf32>
  }
}
// -----
// softmax: all axes
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4xf32>) -> (tensor<4x4x4xf32>) {
    %cst = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %0 = stablehlo.reduce(%arg0 init: %cst) applies stablehlo.maximum across dimensions = [0, 1, 2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<f32>
    %cst_0 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %1 = stablehlo.maximum %cst_0, %0 : tensor<f32>
    %2 = stablehlo.broadcast_in_dim %1, dims = [] : (tensor<f32>) -> tensor<1x1x1xf32>
    %3 = stablehlo.broadcast_in_dim %2, dims = [0, 1, 2] : (tensor<1x1x1xf32>) -> tensor<4x4x4xf32>
    %4 = stablehlo.subtract %arg0, %3 : tensor<4x4x4xf32>
    %5 = stablehlo.exponential %4 : tensor<4x4x4xf32>
    %cst_1 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %6 = stablehlo.reduce(%5 init: %cst_1) applies stablehlo.add across dimensions = [0, 1, 2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<f32>
    %7 = stablehlo.broadcast_in_dim %6, dims = [] : (tensor<f32>) -> tensor<1x1x1xf32>
    %8 = stablehlo.broadcast_in_dim %7, dims = [0, 1, 2] : (tensor<1x1x1xf32>) -> tensor<4x4x4xf32>
    %9 = stablehlo.divide %5, %8 : tensor<4x4x4xf32>
    return %9 : tensor<4x4x4xf32>
  }
}
// -----
// softmax: vector
module @jit_softmax {
  func.func public @main(%arg0: tensor<4xf32>) -> (tensor<4xf32>) {
    %cst = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %0 = stablehlo.reduce(%arg0 init: %cst) applies stablehlo.maximum across dimensions = [0] : (tensor<4xf32>, tensor<f32>) -> tensor<f32>
    %cst_0 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %1 = stablehlo.maximum %cst_0, %0 : tensor<f32>
    %2 = stablehlo.broadcast_in_dim %1, dims = [] : (tensor<f32>) -> tensor<1xf32>
    %3 = stablehlo.broadcast_in_dim %2, dims = [0] : (tensor<1xf32>) -> tensor<4xf32>
    %4 = stablehlo.subtract %arg0, %3 : tensor<4xf32>
    %5 = stablehlo.exponential %4 : tensor<4xf32>
    %cst_1 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %6 = stablehlo.reduce(%5 init: %cst_1) applies stablehlo.add across dimensions = [0] : (tensor<4xf32>, tensor<f32>) -> tensor<f32>
    %7 = stablehlo.broadcast_in_dim %6, dims = [] : (tensor<f32>) -> tensor<1xf32>
    %8 = stablehlo.broadcast_in_dim %7, dims = [0] : (tensor<1xf32>) -> tensor<4xf32>
    %9 = stablehlo.divide %5, %8 : tensor<4xf32>
    return %9 : tensor<4xf32>
  }
}
// -----
// softmax: unit sizes
module @jit_softmax {
  func.func public @main(%arg0: tensor<1x4x1x4xf32>) -> (tensor<1x4x1x4xf32>) {
    %cst = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %0 = stablehlo.reduce(%arg0 init: %cst) applies stablehlo.maximum across dimensions = [3] : (tensor<1x4x1x4xf32>, tensor<f32>) -> tensor<1x4x1xf32>
    %cst_0 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %1 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<1x4x1xf32>
    %2 = stablehlo.maximum %1, %0 : tensor<1x4x1xf32>
    %3 = stablehlo.broadcast_in_dim %2, dims = [0, 1, 2] : (tensor<1x4x1xf32>) -> tensor<1x4x1x1xf32>
    %4 = stablehlo.broadcast_in_dim %3, dims = [0, 1, 2, 3] : (tensor<1x4x1x1xf32>) -> tensor<1x4x1x4xf32>
    %5 = stablehlo.subtract %arg0, %4 : tensor<1x4x1x4xf32>
    %6 = stablehlo.exponential %5 : tensor<1x4x1x4xf32>
    %cst_1 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %7 = stablehlo.reduce(%6 init: %cst_1) applies stablehlo.add across dimensions = [3] : (tensor<1x4x1x4xf32>, tensor<f32>) -> tensor<1x4x1xf32>
    %8 = stablehlo.broadcast_in_dim %7, dims = [0, 1, 2] : (tensor<1x4x1xf32>) -> tensor<1x4x1x1xf32>
    %9 = stablehlo.broadcast_in_dim %8, dims = [0, 1, 2, 3] : (tensor<1x4x1x1xf32>) -> tensor<1x4x1x4xf32>
    %10 = stablehlo.divide %6, %9 : tensor<1x4x1x4xf32>
    return %10 : tensor<1x4x1x4xf32>
  }
}
// -----
// softmax: by hand
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4xf32>) -> (tensor<4x4x4xf32>) {
    %cst = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %0 = stablehlo.reduce(%arg0 init: %cst) applies stablehlo.maximum across dimensions = [1] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %1 = stablehlo.broadcast_in_dim %0, dims = [0, 2] : (tensor<4x4xf32>) -> tensor<4x1x4xf32>
    %2 = stablehlo.broadcast_in_dim %1, dims = [0, 1, 2] : (tensor<4x1x4xf32>) -> tensor<4x4x4xf32>
    %3 = stablehlo.subtract %arg0, %2 : tensor<4x4x4xf32>
    %4 = stablehlo.exponential %3 : tensor<4x4x4xf32>
    %cst_0 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %5 = stablehlo.reduce(%4 init: %cst_0) applies stablehlo.add across dimensions = [1] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %6 = stablehlo.broadcast_in_dim %5, dims = [0, 2] : (tensor<4x4xf32>) -> tensor<4x1x4xf32>
    %7 = stablehlo.broadcast_in_dim %6, dims = [0, 1, 2] : (tensor<4x1x4xf32>) -> tensor<4x4x4xf32>
    %8 = stablehlo.divide %4, %7 : tensor<4x4x4xf32>
    return %8 : tensor<4x4x4xf32>
  }
}
// -----
// softmax: no max
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4xf32>) -> (tensor<4x4x4xf32>) {
    %0 = stablehlo.exponential %arg0 : tensor<4x4x4xf32>
    %1 = stablehlo.exponential %arg0 : tensor<4x4x4xf32>
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %2 = stablehlo.reduce(%1 init: %cst) applies stablehlo.add across dimensions = [2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %3 = stablehlo.broadcast_in_dim %2, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %4 = stablehlo.broadcast_in_dim %3, dims = [0, 1, 2] : (tensor<4x4x1xf32>) -> tensor<4x4x4xf32>
    %5 = stablehlo.divide %0, %4 : tensor<4x4x4xf32>
    return %5 : tensor<4x4x4xf32>
  }
}
// -----
// softmax: new axis
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4xf32>) -> (tensor<4x4x4xf32>) {
    %0 = stablehlo.exponential %arg0 : tensor<4x4x4xf32>
    %1 = stablehlo.exponential %arg0 : tensor<4x4x4xf32>
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %2 = stablehlo.reduce(%1 init: %cst) applies stablehlo.add across dimensions = [2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %3 = stablehlo.broadcast_in_dim %2, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %4 = stablehlo.broadcast_in_dim %3, dims = [0, 1, 2] : (tensor<4x4x1xf32>) -> tensor<4x4x4xf32>
    %5 = stablehlo.divide %0, %4 : tensor<4x4x4xf32>
    return %5 : tensor<4x4x4xf32>
  }
}
// -----
// softmax: no keepdims
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4xf32>) -> (tensor<4x4x4xf32>) {
    %cst = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %0 = stablehlo.reduce(%arg0 init: %cst) applies stablehlo.maximum across dimensions = [0] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %1 = stablehlo.broadcast_in_dim %0, dims = [1, 2] : (tensor<4x4xf32>) -> tensor<1x4x4xf32>
    %2 = stablehlo.broadcast_in_dim %1, dims = [0, 1, 2] : (tensor<1x4x4xf32>) -> tensor<4x4x4xf32>
    %3 = stablehlo.subtract %arg0, %2 : tensor<4x4x4xf32>
    %4 = stablehlo.exponential %3 : tensor<4x4x4xf32>
    %cst_0 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %5 = stablehlo.reduce(%arg0 init: %cst_0) applies stablehlo.maximum across dimensions = [0] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %6 = stablehlo.broadcast_in_dim %5, dims = [1, 2] : (tensor<4x4xf32>) -> tensor<1x4x4xf32>
    %7 = stablehlo.broadcast_in_dim %6, dims = [0, 1, 2] : (tensor<1x4x4xf32>) -> tensor<4x4x4xf32>
    %8 = stablehlo.subtract %arg0, %7 : tensor<4x4x4xf32>
    %9 = stablehlo.exponential %8 : tensor<4x4x4xf32>
    %cst_1 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %10 = stablehlo.reduce(%9 init: %cst_1) applies stablehlo.add across dimensions = [0] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %11 = stablehlo.broadcast_in_dim %10, dims = [1, 2] : (tensor<4x4xf32>) -> tensor<1x4x4xf32>
    %12 = stablehlo.broadcast_in_dim %11, dims = [0, 1, 2] : (tensor<1x4x4xf32>) -> tensor<4x4x4xf32>
    %13 = stablehlo.divide %4, %12 : tensor<4x4x4xf32>
    return %13 : tensor<4x4x4xf32>
  }
}
// -----
// softmax: whole max
module @jit__lambda {
  func.func public @main(%arg0: tensor<4xf32>) -> (tensor<4xf32>) {
    %cst = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %0 = stablehlo.reduce(%arg0 init: %cst) applies stablehlo.maximum across dimensions = [0] : (tensor<4xf32>, tensor<f32>) -> tensor<f32>
    %1 = stablehlo.broadcast_in_dim %0, dims = [] : (tensor<f32>) -> tensor<4xf32>
    %2 = stablehlo.subtract %arg0, %1 : tensor<4xf32>
    %3 = stablehlo.exponential %2 : tensor<4xf32>
    %cst_0 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %4 = stablehlo.reduce(%3 init: %cst_0) applies stablehlo.add across dimensions = [0] : (tensor<4xf32>, tensor<f32>) -> tensor<f32>
    %5 = stablehlo.broadcast_in_dim %4, dims = [] : (tensor<f32>) -> tensor<4xf32>
    %6 = stablehlo.divide %3, %5 : tensor<4xf32>
    return %6 : tensor<4xf32>
  }
}
// -----
// softmax: reciprocal
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4xf32>) -> (tensor<4x4x4xf32>) {
    %0 = stablehlo.exponential %arg0 : tensor<4x4x4xf32>
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %1 = stablehlo.reduce(%0 init: %cst) applies stablehlo.add across dimensions = [2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %2 = stablehlo.broadcast_in_dim %1, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %cst_0 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %3 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %4 = stablehlo.divide %3, %2 : tensor<4x4x1xf32>
    %5 = stablehlo.broadcast_in_dim %4, dims = [0, 1, 2] : (tensor<4x4x1xf32>) -> tensor<4x4x4xf32>
    %6 = stablehlo.multiply %0, %5 : tensor<4x4x4xf32>
    return %6 : tensor<4x4x4xf32>
  }
}
// -----
// none: over max
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4xf32>) -> (tensor<4x4x4xf32>) {
    %0 = stablehlo.exponential %arg0 : tensor<4x4x4xf32>
    %cst = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %1 = stablehlo.reduce(%0 init: %cst) applies stablehlo.maximum across dimensions = [2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %2 = stablehlo.broadcast_in_dim %1, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %3 = stablehlo.broadcast_in_dim %2, dims = [0, 1, 2] : (tensor<4x4x1xf32>) -> tensor<4x4x4xf32>
    %4 = stablehlo.divide %0, %3 : tensor<4x4x4xf32>
    return %4 : tensor<4x4x4xf32>
  }
}
// -----
// none: back along the wrong axis
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4xf32>) -> (tensor<4x4x4xf32>) {
    %0 = stablehlo.exponential %arg0 : tensor<4x4x4xf32>
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %1 = stablehlo.reduce(%0 init: %cst) applies stablehlo.add across dimensions = [2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %2 = stablehlo.broadcast_in_dim %1, dims = [1, 2] : (tensor<4x4xf32>) -> tensor<1x4x4xf32>
    %3 = stablehlo.broadcast_in_dim %2, dims = [0, 1, 2] : (tensor<1x4x4xf32>) -> tensor<4x4x4xf32>
    %4 = stablehlo.divide %0, %3 : tensor<4x4x4xf32>
    return %4 : tensor<4x4x4xf32>
  }
}
// -----
// none: other exp
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4xf32>, %arg1: tensor<4x4x4xf32>) -> (tensor<4x4x4xf32>) {
    %0 = stablehlo.exponential %arg0 : tensor<4x4x4xf32>
    %1 = stablehlo.exponential %arg1 : tensor<4x4x4xf32>
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %2 = stablehlo.reduce(%1 init: %cst) applies stablehlo.add across dimensions = [2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %3 = stablehlo.broadcast_in_dim %2, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %4 = stablehlo.broadcast_in_dim %3, dims = [0, 1, 2] : (tensor<4x4x1xf32>) -> tensor<4x4x4xf32>
    %5 = stablehlo.divide %0, %4 : tensor<4x4x4xf32>
    return %5 : tensor<4x4x4xf32>
  }
}
// -----
// none: log softmax
module @jit_log_softmax {
  func.func public @main(%arg0: tensor<4x4x4xf32>) -> (tensor<4x4x4xf32>) {
    %0 = call @log_softmax(%arg0) : (tensor<4x4x4xf32>) -> tensor<4x4x4xf32>
    return %0 : tensor<4x4x4xf32>
  }
  func.func private @log_softmax(%arg0: tensor<4x4x4xf32>) -> tensor<4x4x4xf32> {
    %cst = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %0 = stablehlo.reduce(%arg0 init: %cst) applies stablehlo.maximum across dimensions = [2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %cst_0 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %1 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4x4xf32>
    %2 = stablehlo.maximum %1, %0 : tensor<4x4xf32>
    %3 = stablehlo.broadcast_in_dim %2, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %4 = stablehlo.broadcast_in_dim %3, dims = [0, 1, 2] : (tensor<4x4x1xf32>) -> tensor<4x4x4xf32>
    %5 = stablehlo.subtract %arg0, %4 : tensor<4x4x4xf32>
    %6 = stablehlo.exponential %5 : tensor<4x4x4xf32>
    %cst_1 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %7 = stablehlo.reduce(%6 init: %cst_1) applies stablehlo.add across dimensions = [2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %8 = stablehlo.broadcast_in_dim %7, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %9 = stablehlo.log %8 : tensor<4x4x1xf32>
    %10 = stablehlo.broadcast_in_dim %9, dims = [0, 1, 2] : (tensor<4x4x1xf32>) -> tensor<4x4x4xf32>
    %11 = stablehlo.subtract %5, %10 : tensor<4x4x4xf32>
    return %11 : tensor<4x4x4xf32>
  }
}
// -----
// rms_norm: plain
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4xf32>) -> (tensor<4x4x4xf32>) {
    %0 = stablehlo.multiply %arg0, %arg0 : tensor<4x4x4xf32>
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %1 = stablehlo.reduce(%0 init: %cst) applies stablehlo.add across dimensions = [2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %2 = stablehlo.broadcast_in_dim %1, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %cst_0 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
    %3 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %4 = stablehlo.divide %2, %3 : tensor<4x4x1xf32>
    %cst_1 = stablehlo.constant dense<9.99999997E-7> : tensor<f32>
    %5 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %6 = stablehlo.add %4, %5 : tensor<4x4x1xf32>
    %7 = stablehlo.rsqrt %6 : tensor<4x4x1xf32>
    %8 = stablehlo.broadcast_in_dim %7, dims = [0, 1, 2] : (tensor<4x4x1xf32>) -> tensor<4x4x4xf32>
    %9 = stablehlo.multiply %arg0, %8 : tensor<4x4x4xf32>
    return %9 : tensor<4x4x4xf32>
  }
}
// -----
// rms_norm: divided
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4xf32>, %arg1: tensor<4xf32>) -> (tensor<4x4x4xf32>) {
    %0 = stablehlo.multiply %arg0, %arg0 : tensor<4x4x4xf32>
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %1 = stablehlo.reduce(%0 init: %cst) applies stablehlo.add across dimensions = [2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %2 = stablehlo.broadcast_in_dim %1, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %cst_0 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
    %3 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %4 = stablehlo.divide %2, %3 : tensor<4x4x1xf32>
    %cst_1 = stablehlo.constant dense<9.99999974E-6> : tensor<f32>
    %5 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %6 = stablehlo.add %4, %5 : tensor<4x4x1xf32>
    %7 = stablehlo.sqrt %6 : tensor<4x4x1xf32>
    %8 = stablehlo.broadcast_in_dim %7, dims = [0, 1, 2] : (tensor<4x4x1xf32>) -> tensor<4x4x4xf32>
    %9 = stablehlo.divide %arg0, %8 : tensor<4x4x4xf32>
    %10 = stablehlo.broadcast_in_dim %arg1, dims = [2] : (tensor<4xf32>) -> tensor<1x1x4xf32>
    %11 = stablehlo.broadcast_in_dim %10, dims = [0, 1, 2] : (tensor<1x1x4xf32>) -> tensor<4x4x4xf32>
    %12 = stablehlo.multiply %9, %11 : tensor<4x4x4xf32>
    return %12 : tensor<4x4x4xf32>
  }
}
// -----
// rms_norm: square
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4xf32>, %arg1: tensor<4xf32>) -> (tensor<4x4x4xf32>) {
    %0 = chlo.square %arg0 : tensor<4x4x4xf32> -> tensor<4x4x4xf32>
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %1 = stablehlo.reduce(%0 init: %cst) applies stablehlo.add across dimensions = [1] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %2 = stablehlo.broadcast_in_dim %1, dims = [0, 2] : (tensor<4x4xf32>) -> tensor<4x1x4xf32>
    %cst_0 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
    %3 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4x1x4xf32>
    %4 = stablehlo.divide %2, %3 : tensor<4x1x4xf32>
    %cst_1 = stablehlo.constant dense<9.99999997E-7> : tensor<f32>
    %5 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<4x1x4xf32>
    %6 = stablehlo.add %5, %4 : tensor<4x1x4xf32>
    %7 = stablehlo.rsqrt %6 : tensor<4x1x4xf32>
    %8 = stablehlo.broadcast_in_dim %7, dims = [0, 1, 2] : (tensor<4x1x4xf32>) -> tensor<4x4x4xf32>
    %9 = stablehlo.multiply %arg0, %8 : tensor<4x4x4xf32>
    %10 = stablehlo.broadcast_in_dim %arg1, dims = [2] : (tensor<4xf32>) -> tensor<1x1x4xf32>
    %11 = stablehlo.broadcast_in_dim %10, dims = [0, 1, 2] : (tensor<1x1x4xf32>) -> tensor<4x4x4xf32>
    %12 = stablehlo.multiply %11, %9 : tensor<4x4x4xf32>
    return %12 : tensor<4x4x4xf32>
  }
}
// -----
// rms_norm: weight first
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4xf32>, %arg1: tensor<4xf32>) -> (tensor<4x4x4xf32>) {
    %0 = stablehlo.broadcast_in_dim %arg1, dims = [2] : (tensor<4xf32>) -> tensor<1x1x4xf32>
    %1 = stablehlo.broadcast_in_dim %0, dims = [0, 1, 2] : (tensor<1x1x4xf32>) -> tensor<4x4x4xf32>
    %2 = stablehlo.multiply %1, %arg0 : tensor<4x4x4xf32>
    %cst = stablehlo.constant dense<2.000000e+00> : tensor<f32>
    %3 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %4 = stablehlo.power %arg0, %3 : tensor<4x4x4xf32>
    %cst_0 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %5 = stablehlo.reduce(%4 init: %cst_0) applies stablehlo.add across dimensions = [2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %6 = stablehlo.broadcast_in_dim %5, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %cst_1 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
    %7 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %8 = stablehlo.divide %6, %7 : tensor<4x4x1xf32>
    %cst_2 = stablehlo.constant dense<9.99999974E-6> : tensor<f32>
    %9 = stablehlo.broadcast_in_dim %cst_2, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %10 = stablehlo.add %8, %9 : tensor<4x4x1xf32>
    %11 = stablehlo.sqrt %10 : tensor<4x4x1xf32>
    %12 = stablehlo.broadcast_in_dim %11, dims = [0, 1, 2] : (tensor<4x4x1xf32>) -> tensor<4x4x4xf32>
    %13 = stablehlo.divide %2, %12 : tensor<4x4x4xf32>
    return %13 : tensor<4x4x4xf32>
  }
}
// -----
// rms_norm: reciprocal
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4xf32>) -> (tensor<4x4x4xf32>) {
    %0 = stablehlo.multiply %arg0, %arg0 : tensor<4x4x4xf32>
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %1 = stablehlo.reduce(%0 init: %cst) applies stablehlo.add across dimensions = [2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %2 = stablehlo.broadcast_in_dim %1, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %cst_0 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
    %3 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %4 = stablehlo.divide %2, %3 : tensor<4x4x1xf32>
    %cst_1 = stablehlo.constant dense<9.99999974E-6> : tensor<f32>
    %5 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %6 = stablehlo.add %4, %5 : tensor<4x4x1xf32>
    %7 = stablehlo.sqrt %6 : tensor<4x4x1xf32>
    %cst_2 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %8 = stablehlo.broadcast_in_dim %cst_2, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %9 = stablehlo.divide %8, %7 : tensor<4x4x1xf32>
    %10 = stablehlo.broadcast_in_dim %9, dims = [0, 1, 2] : (tensor<4x4x1xf32>) -> tensor<4x4x4xf32>
    %11 = stablehlo.multiply %arg0, %10 : tensor<4x4x4xf32>
    return %11 : tensor<4x4x4xf32>
  }
}
// -----
// rms_norm: power
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4xf32>) -> (tensor<4x4x4xf32>) {
    %0 = stablehlo.multiply %arg0, %arg0 : tensor<4x4x4xf32>
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %1 = stablehlo.reduce(%0 init: %cst) applies stablehlo.add across dimensions = [2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %2 = stablehlo.broadcast_in_dim %1, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %cst_0 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
    %3 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %4 = stablehlo.divide %2, %3 : tensor<4x4x1xf32>
    %cst_1 = stablehlo.constant dense<9.99999974E-6> : tensor<f32>
    %5 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %6 = stablehlo.add %4, %5 : tensor<4x4x1xf32>
    %cst_2 = stablehlo.constant dense<-5.000000e-01> : tensor<f32>
    %7 = stablehlo.broadcast_in_dim %cst_2, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %8 = stablehlo.power %6, %7 : tensor<4x4x1xf32>
    %9 = stablehlo.broadcast_in_dim %8, dims = [0, 1, 2] : (tensor<4x4x1xf32>) -> tensor<4x4x4xf32>
    %10 = stablehlo.multiply %arg0, %9 : tensor<4x4x4xf32>
    return %10 : tensor<4x4x4xf32>
  }
}
// -----
// none: rms no epsilon
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4xf32>) -> (tensor<4x4x4xf32>) {
    %0 = stablehlo.multiply %arg0, %arg0 : tensor<4x4x4xf32>
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %1 = stablehlo.reduce(%0 init: %cst) applies stablehlo.add across dimensions = [2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %2 = stablehlo.broadcast_in_dim %1, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %cst_0 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
    %3 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %4 = stablehlo.divide %2, %3 : tensor<4x4x1xf32>
    %5 = stablehlo.sqrt %4 : tensor<4x4x1xf32>
    %6 = stablehlo.broadcast_in_dim %5, dims = [0, 1, 2] : (tensor<4x4x1xf32>) -> tensor<4x4x4xf32>
    %7 = stablehlo.divide %arg0, %6 : tensor<4x4x4xf32>
    return %7 : tensor<4x4x4xf32>
  }
}
// -----
// rms_norm: gemma
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4xf32>, %arg1: tensor<4xf32>) -> (tensor<4x4x4xf32>) {
    %0 = stablehlo.multiply %arg0, %arg0 : tensor<4x4x4xf32>
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %1 = stablehlo.reduce(%0 init: %cst) applies stablehlo.add across dimensions = [2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %2 = stablehlo.broadcast_in_dim %1, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %cst_0 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
    %3 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %4 = stablehlo.divide %2, %3 : tensor<4x4x1xf32>
    %cst_1 = stablehlo.constant dense<9.99999997E-7> : tensor<f32>
    %5 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %6 = stablehlo.add %4, %5 : tensor<4x4x1xf32>
    %7 = stablehlo.rsqrt %6 : tensor<4x4x1xf32>
    %8 = stablehlo.broadcast_in_dim %7, dims = [0, 1, 2] : (tensor<4x4x1xf32>) -> tensor<4x4x4xf32>
    %9 = stablehlo.multiply %arg0, %8 : tensor<4x4x4xf32>
    %cst_2 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %10 = stablehlo.broadcast_in_dim %cst_2, dims = [] : (tensor<f32>) -> tensor<4xf32>
    %11 = stablehlo.add %10, %arg1 : tensor<4xf32>
    %12 = stablehlo.broadcast_in_dim %11, dims = [2] : (tensor<4xf32>) -> tensor<1x1x4xf32>
    %13 = stablehlo.broadcast_in_dim %12, dims = [0, 1, 2] : (tensor<1x1x4xf32>) -> tensor<4x4x4xf32>
    %14 = stablehlo.multiply %9, %13 : tensor<4x4x4xf32>
    return %14 : tensor<4x4x4xf32>
  }
}
// -----
// rms_norm: llama
module @jit_llama {
  func.func public @main(%arg0: tensor<4x4x4xbf16>, %arg1: tensor<4xbf16>) -> (tensor<4x4x4xbf16>) {
    %0 = stablehlo.convert %arg0 : (tensor<4x4x4xbf16>) -> tensor<4x4x4xf32>
    %1 = stablehlo.multiply %0, %0 : tensor<4x4x4xf32>
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %2 = stablehlo.reduce(%1 init: %cst) applies stablehlo.add across dimensions = [2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %3 = stablehlo.broadcast_in_dim %2, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %cst_0 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
    %4 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %5 = stablehlo.divide %3, %4 : tensor<4x4x1xf32>
    %cst_1 = stablehlo.constant dense<9.99999997E-7> : tensor<f32>
    %6 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %7 = stablehlo.add %5, %6 : tensor<4x4x1xf32>
    %8 = stablehlo.rsqrt %7 : tensor<4x4x1xf32>
    %9 = stablehlo.broadcast_in_dim %8, dims = [0, 1, 2] : (tensor<4x4x1xf32>) -> tensor<4x4x4xf32>
    %10 = stablehlo.multiply %0, %9 : tensor<4x4x4xf32>
    %11 = stablehlo.convert %10 : (tensor<4x4x4xf32>) -> tensor<4x4x4xbf16>
    %12 = stablehlo.broadcast_in_dim %arg1, dims = [2] : (tensor<4xbf16>) -> tensor<1x1x4xbf16>
    %13 = stablehlo.broadcast_in_dim %12, dims = [0, 1, 2] : (tensor<1x1x4xbf16>) -> tensor<4x4x4xbf16>
    %14 = stablehlo.multiply %13, %11 : tensor<4x4x4xbf16>
    return %14 : tensor<4x4x4xbf16>
  }
}
// -----
// rms_norm: f16
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4xf16>, %arg1: tensor<4xf16>) -> (tensor<4x4x4xf16>) {
    %0 = stablehlo.multiply %arg0, %arg0 : tensor<4x4x4xf16>
    %1 = stablehlo.convert %0 : (tensor<4x4x4xf16>) -> tensor<4x4x4xf32>
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %2 = stablehlo.reduce(%1 init: %cst) applies stablehlo.add across dimensions = [2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %3 = stablehlo.broadcast_in_dim %2, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %cst_0 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
    %4 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %5 = stablehlo.divide %3, %4 : tensor<4x4x1xf32>
    %6 = stablehlo.convert %5 : (tensor<4x4x1xf32>) -> tensor<4x4x1xf16>
    %cst_1 = stablehlo.constant dense<1.000400e-03> : tensor<f16>
    %7 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f16>) -> tensor<4x4x1xf16>
    %8 = stablehlo.add %6, %7 : tensor<4x4x1xf16>
    %9 = stablehlo.rsqrt %8 : tensor<4x4x1xf16>
    %10 = stablehlo.broadcast_in_dim %9, dims = [0, 1, 2] : (tensor<4x4x1xf16>) -> tensor<4x4x4xf16>
    %11 = stablehlo.multiply %arg0, %10 : tensor<4x4x4xf16>
    %12 = stablehlo.broadcast_in_dim %arg1, dims = [2] : (tensor<4xf16>) -> tensor<1x1x4xf16>
    %13 = stablehlo.broadcast_in_dim %12, dims = [0, 1, 2] : (tensor<1x1x4xf16>) -> tensor<4x4x4xf16>
    %14 = stablehlo.multiply %11, %13 : tensor<4x4x4xf16>
    return %14 : tensor<4x4x4xf16>
  }
}
// -----
// rms_norm: vector
module @jit__lambda {
  func.func public @main(%arg0: tensor<4xf32>, %arg1: tensor<4xf32>) -> (tensor<4xf32>) {
    %0 = stablehlo.multiply %arg0, %arg0 : tensor<4xf32>
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %1 = stablehlo.reduce(%0 init: %cst) applies stablehlo.add across dimensions = [0] : (tensor<4xf32>, tensor<f32>) -> tensor<f32>
    %cst_0 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
    %2 = stablehlo.divide %1, %cst_0 : tensor<f32>
    %cst_1 = stablehlo.constant dense<9.99999997E-7> : tensor<f32>
    %3 = stablehlo.add %2, %cst_1 : tensor<f32>
    %4 = stablehlo.rsqrt %3 : tensor<f32>
    %5 = stablehlo.broadcast_in_dim %4, dims = [] : (tensor<f32>) -> tensor<4xf32>
    %6 = stablehlo.multiply %arg0, %5 : tensor<4xf32>
    %7 = stablehlo.multiply %6, %arg1 : tensor<4xf32>
    return %7 : tensor<4xf32>
  }
}
// -----
// none: rms of a sum
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4xf32>) -> (tensor<4x4x4xf32>) {
    %0 = stablehlo.multiply %arg0, %arg0 : tensor<4x4x4xf32>
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %1 = stablehlo.reduce(%0 init: %cst) applies stablehlo.add across dimensions = [2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %2 = stablehlo.broadcast_in_dim %1, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %cst_0 = stablehlo.constant dense<9.99999997E-7> : tensor<f32>
    %3 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %4 = stablehlo.add %2, %3 : tensor<4x4x1xf32>
    %5 = stablehlo.rsqrt %4 : tensor<4x4x1xf32>
    %6 = stablehlo.broadcast_in_dim %5, dims = [0, 1, 2] : (tensor<4x4x1xf32>) -> tensor<4x4x4xf32>
    %7 = stablehlo.multiply %arg0, %6 : tensor<4x4x4xf32>
    return %7 : tensor<4x4x4xf32>
  }
}
// -----
// none: rms count
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4xf32>) -> (tensor<4x4x4xf32>) {
    %0 = stablehlo.multiply %arg0, %arg0 : tensor<4x4x4xf32>
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %1 = stablehlo.reduce(%0 init: %cst) applies stablehlo.add across dimensions = [2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %2 = stablehlo.broadcast_in_dim %1, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %cst_0 = stablehlo.constant dense<3.000000e+00> : tensor<f32>
    %3 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %4 = stablehlo.divide %2, %3 : tensor<4x4x1xf32>
    %cst_1 = stablehlo.constant dense<9.99999997E-7> : tensor<f32>
    %5 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %6 = stablehlo.add %4, %5 : tensor<4x4x1xf32>
    %7 = stablehlo.rsqrt %6 : tensor<4x4x1xf32>
    %8 = stablehlo.broadcast_in_dim %7, dims = [0, 1, 2] : (tensor<4x4x1xf32>) -> tensor<4x4x4xf32>
    %9 = stablehlo.multiply %arg0, %8 : tensor<4x4x4xf32>
    return %9 : tensor<4x4x4xf32>
  }
}
// -----
// none: rms epsilon outside
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4xf32>) -> (tensor<4x4x4xf32>) {
    %0 = stablehlo.multiply %arg0, %arg0 : tensor<4x4x4xf32>
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %1 = stablehlo.reduce(%0 init: %cst) applies stablehlo.add across dimensions = [2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %2 = stablehlo.broadcast_in_dim %1, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %cst_0 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
    %3 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %4 = stablehlo.divide %2, %3 : tensor<4x4x1xf32>
    %5 = stablehlo.sqrt %4 : tensor<4x4x1xf32>
    %cst_1 = stablehlo.constant dense<9.99999997E-7> : tensor<f32>
    %6 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %7 = stablehlo.add %5, %6 : tensor<4x4x1xf32>
    %8 = stablehlo.broadcast_in_dim %7, dims = [0, 1, 2] : (tensor<4x4x1xf32>) -> tensor<4x4x4xf32>
    %9 = stablehlo.divide %arg0, %8 : tensor<4x4x4xf32>
    return %9 : tensor<4x4x4xf32>
  }
}
// -----
// none: rms other x
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4xf32>, %arg1: tensor<4x4x4xf32>) -> (tensor<4x4x4xf32>) {
    %0 = stablehlo.multiply %arg0, %arg0 : tensor<4x4x4xf32>
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %1 = stablehlo.reduce(%0 init: %cst) applies stablehlo.add across dimensions = [2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %2 = stablehlo.broadcast_in_dim %1, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %cst_0 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
    %3 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %4 = stablehlo.divide %2, %3 : tensor<4x4x1xf32>
    %cst_1 = stablehlo.constant dense<9.99999997E-7> : tensor<f32>
    %5 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %6 = stablehlo.add %4, %5 : tensor<4x4x1xf32>
    %7 = stablehlo.rsqrt %6 : tensor<4x4x1xf32>
    %8 = stablehlo.broadcast_in_dim %7, dims = [0, 1, 2] : (tensor<4x4x1xf32>) -> tensor<4x4x4xf32>
    %9 = stablehlo.multiply %arg1, %8 : tensor<4x4x4xf32>
    return %9 : tensor<4x4x4xf32>
  }
}
// -----
// layer_norm: standardize
module @jit_standardize {
  func.func public @main(%arg0: tensor<4x4x4xf32>) -> (tensor<4x4x4xf32>) {
    %0 = call @standardize(%arg0) : (tensor<4x4x4xf32>) -> tensor<4x4x4xf32>
    return %0 : tensor<4x4x4xf32>
  }
  func.func private @standardize(%arg0: tensor<4x4x4xf32>) -> tensor<4x4x4xf32> {
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %0 = stablehlo.reduce(%arg0 init: %cst) applies stablehlo.add across dimensions = [2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %1 = stablehlo.broadcast_in_dim %0, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %cst_0 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
    %2 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %3 = stablehlo.divide %1, %2 : tensor<4x4x1xf32>
    %4 = chlo.square %arg0 : tensor<4x4x4xf32> -> tensor<4x4x4xf32>
    %cst_1 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %5 = stablehlo.reduce(%4 init: %cst_1) applies stablehlo.add across dimensions = [2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %6 = stablehlo.broadcast_in_dim %5, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %cst_2 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
    %7 = stablehlo.broadcast_in_dim %cst_2, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %8 = stablehlo.divide %6, %7 : tensor<4x4x1xf32>
    %9 = chlo.square %3 : tensor<4x4x1xf32> -> tensor<4x4x1xf32>
    %10 = stablehlo.subtract %8, %9 : tensor<4x4x1xf32>
    %c = stablehlo.constant dense<0> : tensor<i32>
    %11 = call @clip(%10, %c) : (tensor<4x4x1xf32>, tensor<i32>) -> tensor<4x4x1xf32>
    %12 = stablehlo.broadcast_in_dim %3, dims = [0, 1, 2] : (tensor<4x4x1xf32>) -> tensor<4x4x4xf32>
    %13 = stablehlo.subtract %arg0, %12 : tensor<4x4x4xf32>
    %cst_3 = stablehlo.constant dense<9.99999974E-6> : tensor<f32>
    %14 = stablehlo.broadcast_in_dim %cst_3, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %15 = stablehlo.add %11, %14 : tensor<4x4x1xf32>
    %16 = stablehlo.rsqrt %15 : tensor<4x4x1xf32>
    %17 = stablehlo.broadcast_in_dim %16, dims = [0, 1, 2] : (tensor<4x4x1xf32>) -> tensor<4x4x4xf32>
    %18 = stablehlo.multiply %13, %17 : tensor<4x4x4xf32>
    return %18 : tensor<4x4x4xf32>
  }
  func.func private @clip(%arg0: tensor<4x4x1xf32>, %arg1: tensor<i32>) -> tensor<4x4x1xf32> {
    %0 = stablehlo.convert %arg1 : (tensor<i32>) -> tensor<f32>
    %1 = stablehlo.broadcast_in_dim %0, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %2 = stablehlo.maximum %1, %arg0 : tensor<4x4x1xf32>
    return %2 : tensor<4x4x1xf32>
  }
}
// -----
// layer_norm: two axes
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4xf32>) -> (tensor<4x4x4xf32>) {
    %0 = call @standardize(%arg0) : (tensor<4x4x4xf32>) -> tensor<4x4x4xf32>
    return %0 : tensor<4x4x4xf32>
  }
  func.func private @standardize(%arg0: tensor<4x4x4xf32>) -> tensor<4x4x4xf32> {
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %0 = stablehlo.reduce(%arg0 init: %cst) applies stablehlo.add across dimensions = [1, 2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4xf32>
    %1 = stablehlo.broadcast_in_dim %0, dims = [0] : (tensor<4xf32>) -> tensor<4x1x1xf32>
    %cst_0 = stablehlo.constant dense<1.600000e+01> : tensor<f32>
    %2 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4x1x1xf32>
    %3 = stablehlo.divide %1, %2 : tensor<4x1x1xf32>
    %4 = chlo.square %arg0 : tensor<4x4x4xf32> -> tensor<4x4x4xf32>
    %cst_1 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %5 = stablehlo.reduce(%4 init: %cst_1) applies stablehlo.add across dimensions = [1, 2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4xf32>
    %6 = stablehlo.broadcast_in_dim %5, dims = [0] : (tensor<4xf32>) -> tensor<4x1x1xf32>
    %cst_2 = stablehlo.constant dense<1.600000e+01> : tensor<f32>
    %7 = stablehlo.broadcast_in_dim %cst_2, dims = [] : (tensor<f32>) -> tensor<4x1x1xf32>
    %8 = stablehlo.divide %6, %7 : tensor<4x1x1xf32>
    %9 = chlo.square %3 : tensor<4x1x1xf32> -> tensor<4x1x1xf32>
    %10 = stablehlo.subtract %8, %9 : tensor<4x1x1xf32>
    %c = stablehlo.constant dense<0> : tensor<i32>
    %11 = call @clip(%10, %c) : (tensor<4x1x1xf32>, tensor<i32>) -> tensor<4x1x1xf32>
    %12 = stablehlo.broadcast_in_dim %3, dims = [0, 1, 2] : (tensor<4x1x1xf32>) -> tensor<4x4x4xf32>
    %13 = stablehlo.subtract %arg0, %12 : tensor<4x4x4xf32>
    %cst_3 = stablehlo.constant dense<9.99999974E-6> : tensor<f32>
    %14 = stablehlo.broadcast_in_dim %cst_3, dims = [] : (tensor<f32>) -> tensor<4x1x1xf32>
    %15 = stablehlo.add %11, %14 : tensor<4x1x1xf32>
    %16 = stablehlo.rsqrt %15 : tensor<4x1x1xf32>
    %17 = stablehlo.broadcast_in_dim %16, dims = [0, 1, 2] : (tensor<4x1x1xf32>) -> tensor<4x4x4xf32>
    %18 = stablehlo.multiply %13, %17 : tensor<4x4x4xf32>
    return %18 : tensor<4x4x4xf32>
  }
  func.func private @clip(%arg0: tensor<4x1x1xf32>, %arg1: tensor<i32>) -> tensor<4x1x1xf32> {
    %0 = stablehlo.convert %arg1 : (tensor<i32>) -> tensor<f32>
    %1 = stablehlo.broadcast_in_dim %0, dims = [] : (tensor<f32>) -> tensor<4x1x1xf32>
    %2 = stablehlo.maximum %1, %arg0 : tensor<4x1x1xf32>
    return %2 : tensor<4x1x1xf32>
  }
}
// -----
// layer_norm: flax plain
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4xf32>) -> (tensor<4x4x4xf32>) {
    %0 = chlo.square %arg0 : tensor<4x4x4xf32> -> tensor<4x4x4xf32>
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %1 = stablehlo.reduce(%arg0 init: %cst) applies stablehlo.add across dimensions = [2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %cst_0 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
    %2 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4x4xf32>
    %3 = stablehlo.divide %1, %2 : tensor<4x4xf32>
    %cst_1 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %4 = stablehlo.reduce(%0 init: %cst_1) applies stablehlo.add across dimensions = [2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %cst_2 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
    %5 = stablehlo.broadcast_in_dim %cst_2, dims = [] : (tensor<f32>) -> tensor<4x4xf32>
    %6 = stablehlo.divide %4, %5 : tensor<4x4xf32>
    %7 = chlo.square %3 : tensor<4x4xf32> -> tensor<4x4xf32>
    %8 = stablehlo.subtract %6, %7 : tensor<4x4xf32>
    %cst_3 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %9 = stablehlo.broadcast_in_dim %cst_3, dims = [] : (tensor<f32>) -> tensor<4x4xf32>
    %10 = stablehlo.maximum %9, %8 : tensor<4x4xf32>
    %11 = stablehlo.broadcast_in_dim %3, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %12 = stablehlo.broadcast_in_dim %10, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %13 = stablehlo.broadcast_in_dim %11, dims = [0, 1, 2] : (tensor<4x4x1xf32>) -> tensor<4x4x4xf32>
    %14 = stablehlo.subtract %arg0, %13 : tensor<4x4x4xf32>
    %cst_4 = stablehlo.constant dense<9.99999997E-7> : tensor<f32>
    %15 = stablehlo.broadcast_in_dim %cst_4, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %16 = stablehlo.add %12, %15 : tensor<4x4x1xf32>
    %17 = stablehlo.rsqrt %16 : tensor<4x4x1xf32>
    %18 = stablehlo.broadcast_in_dim %17, dims = [0, 1, 2] : (tensor<4x4x1xf32>) -> tensor<4x4x4xf32>
    %19 = stablehlo.multiply %14, %18 : tensor<4x4x4xf32>
    return %19 : tensor<4x4x4xf32>
  }
}
// -----
// layer_norm: flax no bias
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4xf32>, %arg1: tensor<4xf32>) -> (tensor<4x4x4xf32>) {
    %0 = chlo.square %arg0 : tensor<4x4x4xf32> -> tensor<4x4x4xf32>
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %1 = stablehlo.reduce(%arg0 init: %cst) applies stablehlo.add across dimensions = [2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %cst_0 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
    %2 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4x4xf32>
    %3 = stablehlo.divide %1, %2 : tensor<4x4xf32>
    %cst_1 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %4 = stablehlo.reduce(%0 init: %cst_1) applies stablehlo.add across dimensions = [2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %cst_2 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
    %5 = stablehlo.broadcast_in_dim %cst_2, dims = [] : (tensor<f32>) -> tensor<4x4xf32>
    %6 = stablehlo.divide %4, %5 : tensor<4x4xf32>
    %7 = chlo.square %3 : tensor<4x4xf32> -> tensor<4x4xf32>
    %8 = stablehlo.subtract %6, %7 : tensor<4x4xf32>
    %cst_3 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %9 = stablehlo.broadcast_in_dim %cst_3, dims = [] : (tensor<f32>) -> tensor<4x4xf32>
    %10 = stablehlo.maximum %9, %8 : tensor<4x4xf32>
    %11 = stablehlo.broadcast_in_dim %3, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %12 = stablehlo.broadcast_in_dim %10, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %13 = stablehlo.broadcast_in_dim %11, dims = [0, 1, 2] : (tensor<4x4x1xf32>) -> tensor<4x4x4xf32>
    %14 = stablehlo.subtract %arg0, %13 : tensor<4x4x4xf32>
    %cst_4 = stablehlo.constant dense<9.99999997E-7> : tensor<f32>
    %15 = stablehlo.broadcast_in_dim %cst_4, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %16 = stablehlo.add %12, %15 : tensor<4x4x1xf32>
    %17 = stablehlo.rsqrt %16 : tensor<4x4x1xf32>
    %18 = stablehlo.reshape %arg1 : (tensor<4xf32>) -> tensor<1x1x4xf32>
    %19 = stablehlo.broadcast_in_dim %17, dims = [0, 1, 2] : (tensor<4x4x1xf32>) -> tensor<4x4x4xf32>
    %20 = stablehlo.broadcast_in_dim %18, dims = [0, 1, 2] : (tensor<1x1x4xf32>) -> tensor<4x4x4xf32>
    %21 = stablehlo.multiply %19, %20 : tensor<4x4x4xf32>
    %22 = stablehlo.multiply %14, %21 : tensor<4x4x4xf32>
    return %22 : tensor<4x4x4xf32>
  }
}
// -----
// layer_norm: flax slow
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4xf32>, %arg1: tensor<4xf32>, %arg2: tensor<4xf32>) -> (tensor<4x4x4xf32>) {
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %0 = stablehlo.reduce(%arg0 init: %cst) applies stablehlo.add across dimensions = [2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %cst_0 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
    %1 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4x4xf32>
    %2 = stablehlo.divide %0, %1 : tensor<4x4xf32>
    %3 = stablehlo.broadcast_in_dim %2, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %4 = stablehlo.broadcast_in_dim %3, dims = [0, 1, 2] : (tensor<4x4x1xf32>) -> tensor<4x4x4xf32>
    %5 = stablehlo.subtract %arg0, %4 : tensor<4x4x4xf32>
    %6 = chlo.square %5 : tensor<4x4x4xf32> -> tensor<4x4x4xf32>
    %cst_1 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %7 = stablehlo.reduce(%6 init: %cst_1) applies stablehlo.add across dimensions = [2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %cst_2 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
    %8 = stablehlo.broadcast_in_dim %cst_2, dims = [] : (tensor<f32>) -> tensor<4x4xf32>
    %9 = stablehlo.divide %7, %8 : tensor<4x4xf32>
    %10 = stablehlo.broadcast_in_dim %2, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %11 = stablehlo.broadcast_in_dim %9, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %12 = stablehlo.broadcast_in_dim %10, dims = [0, 1, 2] : (tensor<4x4x1xf32>) -> tensor<4x4x4xf32>
    %13 = stablehlo.subtract %arg0, %12 : tensor<4x4x4xf32>
    %cst_3 = stablehlo.constant dense<9.99999997E-7> : tensor<f32>
    %14 = stablehlo.broadcast_in_dim %cst_3, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %15 = stablehlo.add %11, %14 : tensor<4x4x1xf32>
    %16 = stablehlo.rsqrt %15 : tensor<4x4x1xf32>
    %17 = stablehlo.reshape %arg1 : (tensor<4xf32>) -> tensor<1x1x4xf32>
    %18 = stablehlo.broadcast_in_dim %16, dims = [0, 1, 2] : (tensor<4x4x1xf32>) -> tensor<4x4x4xf32>
    %19 = stablehlo.broadcast_in_dim %17, dims = [0, 1, 2] : (tensor<1x1x4xf32>) -> tensor<4x4x4xf32>
    %20 = stablehlo.multiply %18, %19 : tensor<4x4x4xf32>
    %21 = stablehlo.multiply %13, %20 : tensor<4x4x4xf32>
    %22 = stablehlo.reshape %arg2 : (tensor<4xf32>) -> tensor<1x1x4xf32>
    %23 = stablehlo.broadcast_in_dim %22, dims = [0, 1, 2] : (tensor<1x1x4xf32>) -> tensor<4x4x4xf32>
    %24 = stablehlo.add %21, %23 : tensor<4x4x4xf32>
    return %24 : tensor<4x4x4xf32>
  }
}
// -----
// layer_norm: by hand f32
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4xf32>, %arg1: tensor<4xf32>, %arg2: tensor<4xf32>) -> (tensor<4x4x4xf32>) {
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %0 = stablehlo.reduce(%arg0 init: %cst) applies stablehlo.add across dimensions = [2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %1 = stablehlo.broadcast_in_dim %0, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %cst_0 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
    %2 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %3 = stablehlo.divide %1, %2 : tensor<4x4x1xf32>
    %4 = stablehlo.broadcast_in_dim %3, dims = [0, 1, 2] : (tensor<4x4x1xf32>) -> tensor<4x4x4xf32>
    %5 = stablehlo.subtract %arg0, %4 : tensor<4x4x4xf32>
    %cst_1 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %6 = stablehlo.reduce(%arg0 init: %cst_1) applies stablehlo.add across dimensions = [2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %7 = stablehlo.broadcast_in_dim %6, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %cst_2 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
    %8 = stablehlo.broadcast_in_dim %cst_2, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %9 = stablehlo.divide %7, %8 : tensor<4x4x1xf32>
    %10 = stablehlo.broadcast_in_dim %9, dims = [0, 1, 2] : (tensor<4x4x1xf32>) -> tensor<4x4x4xf32>
    %11 = stablehlo.subtract %arg0, %10 : tensor<4x4x4xf32>
    %12 = stablehlo.multiply %11, %11 : tensor<4x4x4xf32>
    %cst_3 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %13 = stablehlo.reduce(%12 init: %cst_3) applies stablehlo.add across dimensions = [2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %14 = stablehlo.broadcast_in_dim %13, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %cst_4 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
    %15 = stablehlo.broadcast_in_dim %cst_4, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %16 = stablehlo.divide %14, %15 : tensor<4x4x1xf32>
    %cst_5 = stablehlo.constant dense<1.000000e-03> : tensor<f32>
    %17 = stablehlo.broadcast_in_dim %cst_5, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %18 = stablehlo.add %16, %17 : tensor<4x4x1xf32>
    %19 = stablehlo.sqrt %18 : tensor<4x4x1xf32>
    %20 = stablehlo.broadcast_in_dim %19, dims = [0, 1, 2] : (tensor<4x4x1xf32>) -> tensor<4x4x4xf32>
    %21 = stablehlo.divide %5, %20 : tensor<4x4x4xf32>
    %22 = stablehlo.broadcast_in_dim %arg1, dims = [2] : (tensor<4xf32>) -> tensor<1x1x4xf32>
    %23 = stablehlo.broadcast_in_dim %22, dims = [0, 1, 2] : (tensor<1x1x4xf32>) -> tensor<4x4x4xf32>
    %24 = stablehlo.multiply %21, %23 : tensor<4x4x4xf32>
    %25 = stablehlo.broadcast_in_dim %arg2, dims = [2] : (tensor<4xf32>) -> tensor<1x1x4xf32>
    %26 = stablehlo.broadcast_in_dim %25, dims = [0, 1, 2] : (tensor<1x1x4xf32>) -> tensor<4x4x4xf32>
    %27 = stablehlo.add %24, %26 : tensor<4x4x4xf32>
    return %27 : tensor<4x4x4xf32>
  }
}
// -----
// layer_norm: var f32
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4xf32>, %arg1: tensor<4xf32>, %arg2: tensor<4xf32>) -> (tensor<4x4x4xf32>) {
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %0 = stablehlo.reduce(%arg0 init: %cst) applies stablehlo.add across dimensions = [2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %1 = stablehlo.broadcast_in_dim %0, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %cst_0 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
    %2 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %3 = stablehlo.divide %1, %2 : tensor<4x4x1xf32>
    %4 = stablehlo.broadcast_in_dim %3, dims = [0, 1, 2] : (tensor<4x4x1xf32>) -> tensor<4x4x4xf32>
    %5 = stablehlo.subtract %arg0, %4 : tensor<4x4x4xf32>
    %6 = stablehlo.broadcast_in_dim %arg1, dims = [2] : (tensor<4xf32>) -> tensor<1x1x4xf32>
    %7 = stablehlo.broadcast_in_dim %6, dims = [0, 1, 2] : (tensor<1x1x4xf32>) -> tensor<4x4x4xf32>
    %8 = stablehlo.multiply %7, %5 : tensor<4x4x4xf32>
    %c = stablehlo.constant dense<0> : tensor<i32>
    %9 = call @_var(%arg0, %c) : (tensor<4x4x4xf32>, tensor<i32>) -> tensor<4x4x1xf32>
    %cst_1 = stablehlo.constant dense<1.000000e-03> : tensor<f32>
    %10 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %11 = stablehlo.add %9, %10 : tensor<4x4x1xf32>
    %12 = stablehlo.sqrt %11 : tensor<4x4x1xf32>
    %13 = stablehlo.broadcast_in_dim %12, dims = [0, 1, 2] : (tensor<4x4x1xf32>) -> tensor<4x4x4xf32>
    %14 = stablehlo.divide %8, %13 : tensor<4x4x4xf32>
    %15 = stablehlo.broadcast_in_dim %arg2, dims = [2] : (tensor<4xf32>) -> tensor<1x1x4xf32>
    %16 = stablehlo.broadcast_in_dim %15, dims = [0, 1, 2] : (tensor<1x1x4xf32>) -> tensor<4x4x4xf32>
    %17 = stablehlo.add %14, %16 : tensor<4x4x4xf32>
    return %17 : tensor<4x4x4xf32>
  }
  func.func private @_var(%arg0: tensor<4x4x4xf32>, %arg1: tensor<i32>) -> tensor<4x4x1xf32> {
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %0 = stablehlo.reduce(%arg0 init: %cst) applies stablehlo.add across dimensions = [2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %1 = stablehlo.broadcast_in_dim %0, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %cst_0 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
    %2 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %3 = stablehlo.divide %1, %2 : tensor<4x4x1xf32>
    %4 = stablehlo.broadcast_in_dim %3, dims = [0, 1, 2] : (tensor<4x4x1xf32>) -> tensor<4x4x4xf32>
    %5 = stablehlo.subtract %arg0, %4 : tensor<4x4x4xf32>
    %6 = chlo.square %5 : tensor<4x4x4xf32> -> tensor<4x4x4xf32>
    %7 = stablehlo.convert %arg1 : (tensor<i32>) -> tensor<f32>
    %cst_1 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
    %8 = stablehlo.subtract %cst_1, %7 : tensor<f32>
    %cst_2 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %9 = stablehlo.reduce(%6 init: %cst_2) applies stablehlo.add across dimensions = [2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %10 = stablehlo.broadcast_in_dim %9, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %11 = stablehlo.broadcast_in_dim %8, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %12 = stablehlo.divide %10, %11 : tensor<4x4x1xf32>
    %cst_3 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %13 = stablehlo.compare GT, %8, %cst_3, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
    %cst_4 = stablehlo.constant dense<0x7FC00000> : tensor<f32>
    %14 = call @_where(%13, %12, %cst_4) : (tensor<i1>, tensor<4x4x1xf32>, tensor<f32>) -> tensor<4x4x1xf32>
    return %14 : tensor<4x4x1xf32>
  }
  func.func private @_where(%arg0: tensor<i1>, %arg1: tensor<4x4x1xf32>, %arg2: tensor<f32>) -> tensor<4x4x1xf32> {
    %0 = stablehlo.convert %arg2 : tensor<f32>
    %1 = stablehlo.broadcast_in_dim %0, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %2 = stablehlo.select %arg0, %arg1, %1 : tensor<i1>, tensor<4x4x1xf32>
    return %2 : tensor<4x4x1xf32>
  }
}
// -----
// layer_norm: by hand f16
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4xf16>, %arg1: tensor<4xf16>, %arg2: tensor<4xf16>) -> (tensor<4x4x4xf16>) {
    %0 = stablehlo.convert %arg0 : (tensor<4x4x4xf16>) -> tensor<4x4x4xf32>
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %1 = stablehlo.reduce(%0 init: %cst) applies stablehlo.add across dimensions = [2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %2 = stablehlo.broadcast_in_dim %1, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %cst_0 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
    %3 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %4 = stablehlo.divide %2, %3 : tensor<4x4x1xf32>
    %5 = stablehlo.convert %4 : (tensor<4x4x1xf32>) -> tensor<4x4x1xf16>
    %6 = stablehlo.broadcast_in_dim %5, dims = [0, 1, 2] : (tensor<4x4x1xf16>) -> tensor<4x4x4xf16>
    %7 = stablehlo.subtract %arg0, %6 : tensor<4x4x4xf16>
    %8 = stablehlo.convert %arg0 : (tensor<4x4x4xf16>) -> tensor<4x4x4xf32>
    %cst_1 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %9 = stablehlo.reduce(%8 init: %cst_1) applies stablehlo.add across dimensions = [2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %10 = stablehlo.broadcast_in_dim %9, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %cst_2 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
    %11 = stablehlo.broadcast_in_dim %cst_2, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %12 = stablehlo.divide %10, %11 : tensor<4x4x1xf32>
    %13 = stablehlo.convert %12 : (tensor<4x4x1xf32>) -> tensor<4x4x1xf16>
    %14 = stablehlo.broadcast_in_dim %13, dims = [0, 1, 2] : (tensor<4x4x1xf16>) -> tensor<4x4x4xf16>
    %15 = stablehlo.subtract %arg0, %14 : tensor<4x4x4xf16>
    %16 = stablehlo.multiply %15, %15 : tensor<4x4x4xf16>
    %17 = stablehlo.convert %16 : (tensor<4x4x4xf16>) -> tensor<4x4x4xf32>
    %cst_3 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %18 = stablehlo.reduce(%17 init: %cst_3) applies stablehlo.add across dimensions = [2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %19 = stablehlo.broadcast_in_dim %18, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %cst_4 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
    %20 = stablehlo.broadcast_in_dim %cst_4, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %21 = stablehlo.divide %19, %20 : tensor<4x4x1xf32>
    %22 = stablehlo.convert %21 : (tensor<4x4x1xf32>) -> tensor<4x4x1xf16>
    %cst_5 = stablehlo.constant dense<1.000400e-03> : tensor<f16>
    %23 = stablehlo.broadcast_in_dim %cst_5, dims = [] : (tensor<f16>) -> tensor<4x4x1xf16>
    %24 = stablehlo.add %22, %23 : tensor<4x4x1xf16>
    %25 = stablehlo.sqrt %24 : tensor<4x4x1xf16>
    %26 = stablehlo.broadcast_in_dim %25, dims = [0, 1, 2] : (tensor<4x4x1xf16>) -> tensor<4x4x4xf16>
    %27 = stablehlo.divide %7, %26 : tensor<4x4x4xf16>
    %28 = stablehlo.broadcast_in_dim %arg1, dims = [2] : (tensor<4xf16>) -> tensor<1x1x4xf16>
    %29 = stablehlo.broadcast_in_dim %28, dims = [0, 1, 2] : (tensor<1x1x4xf16>) -> tensor<4x4x4xf16>
    %30 = stablehlo.multiply %27, %29 : tensor<4x4x4xf16>
    %31 = stablehlo.broadcast_in_dim %arg2, dims = [2] : (tensor<4xf16>) -> tensor<1x1x4xf16>
    %32 = stablehlo.broadcast_in_dim %31, dims = [0, 1, 2] : (tensor<1x1x4xf16>) -> tensor<4x4x4xf16>
    %33 = stablehlo.add %30, %32 : tensor<4x4x4xf16>
    return %33 : tensor<4x4x4xf16>
  }
}
// -----
// layer_norm: var f16
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4xf16>, %arg1: tensor<4xf16>, %arg2: tensor<4xf16>) -> (tensor<4x4x4xf16>) {
    %0 = stablehlo.convert %arg0 : (tensor<4x4x4xf16>) -> tensor<4x4x4xf32>
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %1 = stablehlo.reduce(%0 init: %cst) applies stablehlo.add across dimensions = [2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %2 = stablehlo.broadcast_in_dim %1, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %cst_0 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
    %3 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %4 = stablehlo.divide %2, %3 : tensor<4x4x1xf32>
    %5 = stablehlo.convert %4 : (tensor<4x4x1xf32>) -> tensor<4x4x1xf16>
    %6 = stablehlo.broadcast_in_dim %5, dims = [0, 1, 2] : (tensor<4x4x1xf16>) -> tensor<4x4x4xf16>
    %7 = stablehlo.subtract %arg0, %6 : tensor<4x4x4xf16>
    %8 = stablehlo.broadcast_in_dim %arg1, dims = [2] : (tensor<4xf16>) -> tensor<1x1x4xf16>
    %9 = stablehlo.broadcast_in_dim %8, dims = [0, 1, 2] : (tensor<1x1x4xf16>) -> tensor<4x4x4xf16>
    %10 = stablehlo.multiply %9, %7 : tensor<4x4x4xf16>
    %c = stablehlo.constant dense<0> : tensor<i32>
    %11 = call @_var(%arg0, %c) : (tensor<4x4x4xf16>, tensor<i32>) -> tensor<4x4x1xf16>
    %cst_1 = stablehlo.constant dense<1.000400e-03> : tensor<f16>
    %12 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f16>) -> tensor<4x4x1xf16>
    %13 = stablehlo.add %11, %12 : tensor<4x4x1xf16>
    %14 = stablehlo.sqrt %13 : tensor<4x4x1xf16>
    %15 = stablehlo.broadcast_in_dim %14, dims = [0, 1, 2] : (tensor<4x4x1xf16>) -> tensor<4x4x4xf16>
    %16 = stablehlo.divide %10, %15 : tensor<4x4x4xf16>
    %17 = stablehlo.broadcast_in_dim %arg2, dims = [2] : (tensor<4xf16>) -> tensor<1x1x4xf16>
    %18 = stablehlo.broadcast_in_dim %17, dims = [0, 1, 2] : (tensor<1x1x4xf16>) -> tensor<4x4x4xf16>
    %19 = stablehlo.add %16, %18 : tensor<4x4x4xf16>
    return %19 : tensor<4x4x4xf16>
  }
  func.func private @_var(%arg0: tensor<4x4x4xf16>, %arg1: tensor<i32>) -> tensor<4x4x1xf16> {
    %0 = stablehlo.convert %arg0 : (tensor<4x4x4xf16>) -> tensor<4x4x4xf32>
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %1 = stablehlo.reduce(%0 init: %cst) applies stablehlo.add across dimensions = [2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %2 = stablehlo.broadcast_in_dim %1, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %cst_0 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
    %3 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %4 = stablehlo.divide %2, %3 : tensor<4x4x1xf32>
    %5 = stablehlo.broadcast_in_dim %4, dims = [0, 1, 2] : (tensor<4x4x1xf32>) -> tensor<4x4x4xf32>
    %6 = stablehlo.subtract %0, %5 : tensor<4x4x4xf32>
    %7 = chlo.square %6 : tensor<4x4x4xf32> -> tensor<4x4x4xf32>
    %8 = stablehlo.convert %arg1 : (tensor<i32>) -> tensor<f32>
    %cst_1 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
    %9 = stablehlo.subtract %cst_1, %8 : tensor<f32>
    %cst_2 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %10 = stablehlo.reduce(%7 init: %cst_2) applies stablehlo.add across dimensions = [2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %11 = stablehlo.broadcast_in_dim %10, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %12 = stablehlo.broadcast_in_dim %9, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %13 = stablehlo.divide %11, %12 : tensor<4x4x1xf32>
    %14 = stablehlo.convert %13 : (tensor<4x4x1xf32>) -> tensor<4x4x1xf16>
    %cst_3 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %15 = stablehlo.compare GT, %9, %cst_3, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
    %cst_4 = stablehlo.constant dense<0x7FC00000> : tensor<f32>
    %16 = call @_where(%15, %14, %cst_4) : (tensor<i1>, tensor<4x4x1xf16>, tensor<f32>) -> tensor<4x4x1xf16>
    return %16 : tensor<4x4x1xf16>
  }
  func.func private @_where(%arg0: tensor<i1>, %arg1: tensor<4x4x1xf16>, %arg2: tensor<f32>) -> tensor<4x4x1xf16> {
    %0 = stablehlo.convert %arg2 : (tensor<f32>) -> tensor<f16>
    %1 = stablehlo.broadcast_in_dim %0, dims = [] : (tensor<f16>) -> tensor<4x4x1xf16>
    %2 = stablehlo.select %arg0, %arg1, %1 : tensor<i1>, tensor<4x4x1xf16>
    return %2 : tensor<4x4x1xf16>
  }
}
// -----
// layer_norm: var rsqrt
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4xf32>) -> (tensor<4x4x4xf32>) {
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %0 = stablehlo.reduce(%arg0 init: %cst) applies stablehlo.add across dimensions = [1] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %1 = stablehlo.broadcast_in_dim %0, dims = [0, 2] : (tensor<4x4xf32>) -> tensor<4x1x4xf32>
    %cst_0 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
    %2 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4x1x4xf32>
    %3 = stablehlo.divide %1, %2 : tensor<4x1x4xf32>
    %4 = stablehlo.broadcast_in_dim %3, dims = [0, 1, 2] : (tensor<4x1x4xf32>) -> tensor<4x4x4xf32>
    %5 = stablehlo.subtract %arg0, %4 : tensor<4x4x4xf32>
    %c = stablehlo.constant dense<0> : tensor<i32>
    %6 = call @_var(%arg0, %c) : (tensor<4x4x4xf32>, tensor<i32>) -> tensor<4x1x4xf32>
    %cst_1 = stablehlo.constant dense<9.99999974E-6> : tensor<f32>
    %7 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<4x1x4xf32>
    %8 = stablehlo.add %6, %7 : tensor<4x1x4xf32>
    %9 = stablehlo.rsqrt %8 : tensor<4x1x4xf32>
    %10 = stablehlo.broadcast_in_dim %9, dims = [0, 1, 2] : (tensor<4x1x4xf32>) -> tensor<4x4x4xf32>
    %11 = stablehlo.multiply %5, %10 : tensor<4x4x4xf32>
    return %11 : tensor<4x4x4xf32>
  }
  func.func private @_var(%arg0: tensor<4x4x4xf32>, %arg1: tensor<i32>) -> tensor<4x1x4xf32> {
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %0 = stablehlo.reduce(%arg0 init: %cst) applies stablehlo.add across dimensions = [1] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %1 = stablehlo.broadcast_in_dim %0, dims = [0, 2] : (tensor<4x4xf32>) -> tensor<4x1x4xf32>
    %cst_0 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
    %2 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4x1x4xf32>
    %3 = stablehlo.divide %1, %2 : tensor<4x1x4xf32>
    %4 = stablehlo.broadcast_in_dim %3, dims = [0, 1, 2] : (tensor<4x1x4xf32>) -> tensor<4x4x4xf32>
    %5 = stablehlo.subtract %arg0, %4 : tensor<4x4x4xf32>
    %6 = chlo.square %5 : tensor<4x4x4xf32> -> tensor<4x4x4xf32>
    %7 = stablehlo.convert %arg1 : (tensor<i32>) -> tensor<f32>
    %cst_1 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
    %8 = stablehlo.subtract %cst_1, %7 : tensor<f32>
    %cst_2 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %9 = stablehlo.reduce(%6 init: %cst_2) applies stablehlo.add across dimensions = [1] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %10 = stablehlo.broadcast_in_dim %9, dims = [0, 2] : (tensor<4x4xf32>) -> tensor<4x1x4xf32>
    %11 = stablehlo.broadcast_in_dim %8, dims = [] : (tensor<f32>) -> tensor<4x1x4xf32>
    %12 = stablehlo.divide %10, %11 : tensor<4x1x4xf32>
    %cst_3 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %13 = stablehlo.compare GT, %8, %cst_3, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
    %cst_4 = stablehlo.constant dense<0x7FC00000> : tensor<f32>
    %14 = call @_where(%13, %12, %cst_4) : (tensor<i1>, tensor<4x1x4xf32>, tensor<f32>) -> tensor<4x1x4xf32>
    return %14 : tensor<4x1x4xf32>
  }
  func.func private @_where(%arg0: tensor<i1>, %arg1: tensor<4x1x4xf32>, %arg2: tensor<f32>) -> tensor<4x1x4xf32> {
    %0 = stablehlo.convert %arg2 : tensor<f32>
    %1 = stablehlo.broadcast_in_dim %0, dims = [] : (tensor<f32>) -> tensor<4x1x4xf32>
    %2 = stablehlo.select %arg0, %arg1, %1 : tensor<i1>, tensor<4x1x4xf32>
    return %2 : tensor<4x1x4xf32>
  }
}
// -----
// layer_norm: clipped var
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4xf32>) -> (tensor<4x4x4xf32>) {
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %0 = stablehlo.reduce(%arg0 init: %cst) applies stablehlo.add across dimensions = [0, 1, 2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<f32>
    %cst_0 = stablehlo.constant dense<6.400000e+01> : tensor<f32>
    %1 = stablehlo.divide %0, %cst_0 : tensor<f32>
    %2 = stablehlo.broadcast_in_dim %1, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %3 = stablehlo.subtract %arg0, %2 : tensor<4x4x4xf32>
    %c = stablehlo.constant dense<0> : tensor<i32>
    %4 = call @_var(%arg0, %c) : (tensor<4x4x4xf32>, tensor<i32>) -> tensor<f32>
    %cst_1 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %5 = stablehlo.maximum %cst_1, %4 : tensor<f32>
    %cst_2 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %6 = stablehlo.add %5, %cst_2 : tensor<f32>
    %7 = stablehlo.rsqrt %6 : tensor<f32>
    %8 = stablehlo.broadcast_in_dim %7, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %9 = stablehlo.multiply %3, %8 : tensor<4x4x4xf32>
    return %9 : tensor<4x4x4xf32>
  }
  func.func private @_var(%arg0: tensor<4x4x4xf32>, %arg1: tensor<i32>) -> tensor<f32> {
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %0 = stablehlo.reduce(%arg0 init: %cst) applies stablehlo.add across dimensions = [0, 1, 2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<f32>
    %1 = stablehlo.broadcast_in_dim %0, dims = [] : (tensor<f32>) -> tensor<1x1x1xf32>
    %cst_0 = stablehlo.constant dense<6.400000e+01> : tensor<f32>
    %2 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<1x1x1xf32>
    %3 = stablehlo.divide %1, %2 : tensor<1x1x1xf32>
    %4 = stablehlo.broadcast_in_dim %3, dims = [0, 1, 2] : (tensor<1x1x1xf32>) -> tensor<4x4x4xf32>
    %5 = stablehlo.subtract %arg0, %4 : tensor<4x4x4xf32>
    %6 = chlo.square %5 : tensor<4x4x4xf32> -> tensor<4x4x4xf32>
    %7 = stablehlo.convert %arg1 : (tensor<i32>) -> tensor<f32>
    %cst_1 = stablehlo.constant dense<6.400000e+01> : tensor<f32>
    %8 = stablehlo.subtract %cst_1, %7 : tensor<f32>
    %cst_2 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %9 = stablehlo.reduce(%6 init: %cst_2) applies stablehlo.add across dimensions = [0, 1, 2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<f32>
    %10 = stablehlo.divide %9, %8 : tensor<f32>
    %cst_3 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %11 = stablehlo.compare GT, %8, %cst_3, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
    %cst_4 = stablehlo.constant dense<0x7FC00000> : tensor<f32>
    %12 = call @_where(%11, %10, %cst_4) : (tensor<i1>, tensor<f32>, tensor<f32>) -> tensor<f32>
    return %12 : tensor<f32>
  }
  func.func private @_where(%arg0: tensor<i1>, %arg1: tensor<f32>, %arg2: tensor<f32>) -> tensor<f32> {
    %0 = stablehlo.convert %arg2 : tensor<f32>
    %1 = stablehlo.select %arg0, %arg1, %0 : tensor<i1>, tensor<f32>
    return %1 : tensor<f32>
  }
}
// -----
// layer_norm: residual
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4xf32>, %arg1: tensor<4x4x4xf32>) -> (tensor<4x4x4xf32>) {
    %0 = call @standardize(%arg0) : (tensor<4x4x4xf32>) -> tensor<4x4x4xf32>
    %1 = stablehlo.add %arg1, %0 : tensor<4x4x4xf32>
    return %1 : tensor<4x4x4xf32>
  }
  func.func private @standardize(%arg0: tensor<4x4x4xf32>) -> tensor<4x4x4xf32> {
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %0 = stablehlo.reduce(%arg0 init: %cst) applies stablehlo.add across dimensions = [2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %1 = stablehlo.broadcast_in_dim %0, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %cst_0 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
    %2 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %3 = stablehlo.divide %1, %2 : tensor<4x4x1xf32>
    %4 = chlo.square %arg0 : tensor<4x4x4xf32> -> tensor<4x4x4xf32>
    %cst_1 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %5 = stablehlo.reduce(%4 init: %cst_1) applies stablehlo.add across dimensions = [2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %6 = stablehlo.broadcast_in_dim %5, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %cst_2 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
    %7 = stablehlo.broadcast_in_dim %cst_2, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %8 = stablehlo.divide %6, %7 : tensor<4x4x1xf32>
    %9 = chlo.square %3 : tensor<4x4x1xf32> -> tensor<4x4x1xf32>
    %10 = stablehlo.subtract %8, %9 : tensor<4x4x1xf32>
    %c = stablehlo.constant dense<0> : tensor<i32>
    %11 = call @clip(%10, %c) : (tensor<4x4x1xf32>, tensor<i32>) -> tensor<4x4x1xf32>
    %12 = stablehlo.broadcast_in_dim %3, dims = [0, 1, 2] : (tensor<4x4x1xf32>) -> tensor<4x4x4xf32>
    %13 = stablehlo.subtract %arg0, %12 : tensor<4x4x4xf32>
    %cst_3 = stablehlo.constant dense<9.99999974E-6> : tensor<f32>
    %14 = stablehlo.broadcast_in_dim %cst_3, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %15 = stablehlo.add %11, %14 : tensor<4x4x1xf32>
    %16 = stablehlo.rsqrt %15 : tensor<4x4x1xf32>
    %17 = stablehlo.broadcast_in_dim %16, dims = [0, 1, 2] : (tensor<4x4x1xf32>) -> tensor<4x4x4xf32>
    %18 = stablehlo.multiply %13, %17 : tensor<4x4x4xf32>
    return %18 : tensor<4x4x4xf32>
  }
  func.func private @clip(%arg0: tensor<4x4x1xf32>, %arg1: tensor<i32>) -> tensor<4x4x1xf32> {
    %0 = stablehlo.convert %arg1 : (tensor<i32>) -> tensor<f32>
    %1 = stablehlo.broadcast_in_dim %0, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %2 = stablehlo.maximum %1, %arg0 : tensor<4x4x1xf32>
    return %2 : tensor<4x4x1xf32>
  }
}
// -----
// none: var axis
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4xf32>) -> (tensor<4x4x4xf32>) {
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %0 = stablehlo.reduce(%arg0 init: %cst) applies stablehlo.add across dimensions = [2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %1 = stablehlo.broadcast_in_dim %0, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %cst_0 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
    %2 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %3 = stablehlo.divide %1, %2 : tensor<4x4x1xf32>
    %4 = stablehlo.broadcast_in_dim %3, dims = [0, 1, 2] : (tensor<4x4x1xf32>) -> tensor<4x4x4xf32>
    %5 = stablehlo.subtract %arg0, %4 : tensor<4x4x4xf32>
    %c = stablehlo.constant dense<0> : tensor<i32>
    %6 = call @_var(%arg0, %c) : (tensor<4x4x4xf32>, tensor<i32>) -> tensor<4x1x4xf32>
    %cst_1 = stablehlo.constant dense<9.99999974E-6> : tensor<f32>
    %7 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<4x1x4xf32>
    %8 = stablehlo.add %6, %7 : tensor<4x1x4xf32>
    %9 = stablehlo.rsqrt %8 : tensor<4x1x4xf32>
    %10 = stablehlo.broadcast_in_dim %9, dims = [0, 1, 2] : (tensor<4x1x4xf32>) -> tensor<4x4x4xf32>
    %11 = stablehlo.multiply %5, %10 : tensor<4x4x4xf32>
    return %11 : tensor<4x4x4xf32>
  }
  func.func private @_var(%arg0: tensor<4x4x4xf32>, %arg1: tensor<i32>) -> tensor<4x1x4xf32> {
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %0 = stablehlo.reduce(%arg0 init: %cst) applies stablehlo.add across dimensions = [1] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %1 = stablehlo.broadcast_in_dim %0, dims = [0, 2] : (tensor<4x4xf32>) -> tensor<4x1x4xf32>
    %cst_0 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
    %2 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4x1x4xf32>
    %3 = stablehlo.divide %1, %2 : tensor<4x1x4xf32>
    %4 = stablehlo.broadcast_in_dim %3, dims = [0, 1, 2] : (tensor<4x1x4xf32>) -> tensor<4x4x4xf32>
    %5 = stablehlo.subtract %arg0, %4 : tensor<4x4x4xf32>
    %6 = chlo.square %5 : tensor<4x4x4xf32> -> tensor<4x4x4xf32>
    %7 = stablehlo.convert %arg1 : (tensor<i32>) -> tensor<f32>
    %cst_1 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
    %8 = stablehlo.subtract %cst_1, %7 : tensor<f32>
    %cst_2 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %9 = stablehlo.reduce(%6 init: %cst_2) applies stablehlo.add across dimensions = [1] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %10 = stablehlo.broadcast_in_dim %9, dims = [0, 2] : (tensor<4x4xf32>) -> tensor<4x1x4xf32>
    %11 = stablehlo.broadcast_in_dim %8, dims = [] : (tensor<f32>) -> tensor<4x1x4xf32>
    %12 = stablehlo.divide %10, %11 : tensor<4x1x4xf32>
    %cst_3 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %13 = stablehlo.compare GT, %8, %cst_3, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
    %cst_4 = stablehlo.constant dense<0x7FC00000> : tensor<f32>
    %14 = call @_where(%13, %12, %cst_4) : (tensor<i1>, tensor<4x1x4xf32>, tensor<f32>) -> tensor<4x1x4xf32>
    return %14 : tensor<4x1x4xf32>
  }
  func.func private @_where(%arg0: tensor<i1>, %arg1: tensor<4x1x4xf32>, %arg2: tensor<f32>) -> tensor<4x1x4xf32> {
    %0 = stablehlo.convert %arg2 : tensor<f32>
    %1 = stablehlo.broadcast_in_dim %0, dims = [] : (tensor<f32>) -> tensor<4x1x4xf32>
    %2 = stablehlo.select %arg0, %arg1, %1 : tensor<i1>, tensor<4x1x4xf32>
    return %2 : tensor<4x1x4xf32>
  }
}
// -----
// none: var ddof
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4xf32>) -> (tensor<4x4x4xf32>) {
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %0 = stablehlo.reduce(%arg0 init: %cst) applies stablehlo.add across dimensions = [2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %1 = stablehlo.broadcast_in_dim %0, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %cst_0 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
    %2 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %3 = stablehlo.divide %1, %2 : tensor<4x4x1xf32>
    %4 = stablehlo.broadcast_in_dim %3, dims = [0, 1, 2] : (tensor<4x4x1xf32>) -> tensor<4x4x4xf32>
    %5 = stablehlo.subtract %arg0, %4 : tensor<4x4x4xf32>
    %c = stablehlo.constant dense<1> : tensor<i32>
    %6 = call @_var(%arg0, %c) : (tensor<4x4x4xf32>, tensor<i32>) -> tensor<4x4x1xf32>
    %cst_1 = stablehlo.constant dense<9.99999974E-6> : tensor<f32>
    %7 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %8 = stablehlo.add %6, %7 : tensor<4x4x1xf32>
    %9 = stablehlo.rsqrt %8 : tensor<4x4x1xf32>
    %10 = stablehlo.broadcast_in_dim %9, dims = [0, 1, 2] : (tensor<4x4x1xf32>) -> tensor<4x4x4xf32>
    %11 = stablehlo.multiply %5, %10 : tensor<4x4x4xf32>
    return %11 : tensor<4x4x4xf32>
  }
  func.func private @_var(%arg0: tensor<4x4x4xf32>, %arg1: tensor<i32>) -> tensor<4x4x1xf32> {
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %0 = stablehlo.reduce(%arg0 init: %cst) applies stablehlo.add across dimensions = [2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %1 = stablehlo.broadcast_in_dim %0, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %cst_0 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
    %2 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %3 = stablehlo.divide %1, %2 : tensor<4x4x1xf32>
    %4 = stablehlo.broadcast_in_dim %3, dims = [0, 1, 2] : (tensor<4x4x1xf32>) -> tensor<4x4x4xf32>
    %5 = stablehlo.subtract %arg0, %4 : tensor<4x4x4xf32>
    %6 = chlo.square %5 : tensor<4x4x4xf32> -> tensor<4x4x4xf32>
    %7 = stablehlo.convert %arg1 : (tensor<i32>) -> tensor<f32>
    %cst_1 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
    %8 = stablehlo.subtract %cst_1, %7 : tensor<f32>
    %cst_2 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %9 = stablehlo.reduce(%6 init: %cst_2) applies stablehlo.add across dimensions = [2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %10 = stablehlo.broadcast_in_dim %9, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %11 = stablehlo.broadcast_in_dim %8, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %12 = stablehlo.divide %10, %11 : tensor<4x4x1xf32>
    %cst_3 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %13 = stablehlo.compare GT, %8, %cst_3, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
    %cst_4 = stablehlo.constant dense<0x7FC00000> : tensor<f32>
    %14 = call @_where(%13, %12, %cst_4) : (tensor<i1>, tensor<4x4x1xf32>, tensor<f32>) -> tensor<4x4x1xf32>
    return %14 : tensor<4x4x1xf32>
  }
  func.func private @_where(%arg0: tensor<i1>, %arg1: tensor<4x4x1xf32>, %arg2: tensor<f32>) -> tensor<4x4x1xf32> {
    %0 = stablehlo.convert %arg2 : tensor<f32>
    %1 = stablehlo.broadcast_in_dim %0, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %2 = stablehlo.select %arg0, %arg1, %1 : tensor<i1>, tensor<4x4x1xf32>
    return %2 : tensor<4x4x1xf32>
  }
}
// -----
// none: turned
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4xf32>) -> (tensor<4x4x4xf32>) {
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %0 = stablehlo.reduce(%arg0 init: %cst) applies stablehlo.add across dimensions = [2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %1 = stablehlo.broadcast_in_dim %0, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %cst_0 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
    %2 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %3 = stablehlo.divide %1, %2 : tensor<4x4x1xf32>
    %4 = stablehlo.broadcast_in_dim %3, dims = [0, 1, 2] : (tensor<4x4x1xf32>) -> tensor<4x4x4xf32>
    %5 = stablehlo.subtract %4, %arg0 : tensor<4x4x4xf32>
    %c = stablehlo.constant dense<0> : tensor<i32>
    %6 = call @_var(%arg0, %c) : (tensor<4x4x4xf32>, tensor<i32>) -> tensor<4x4x1xf32>
    %cst_1 = stablehlo.constant dense<9.99999974E-6> : tensor<f32>
    %7 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %8 = stablehlo.add %6, %7 : tensor<4x4x1xf32>
    %9 = stablehlo.rsqrt %8 : tensor<4x4x1xf32>
    %10 = stablehlo.broadcast_in_dim %9, dims = [0, 1, 2] : (tensor<4x4x1xf32>) -> tensor<4x4x4xf32>
    %11 = stablehlo.multiply %5, %10 : tensor<4x4x4xf32>
    return %11 : tensor<4x4x4xf32>
  }
  func.func private @_var(%arg0: tensor<4x4x4xf32>, %arg1: tensor<i32>) -> tensor<4x4x1xf32> {
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %0 = stablehlo.reduce(%arg0 init: %cst) applies stablehlo.add across dimensions = [2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %1 = stablehlo.broadcast_in_dim %0, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %cst_0 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
    %2 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %3 = stablehlo.divide %1, %2 : tensor<4x4x1xf32>
    %4 = stablehlo.broadcast_in_dim %3, dims = [0, 1, 2] : (tensor<4x4x1xf32>) -> tensor<4x4x4xf32>
    %5 = stablehlo.subtract %arg0, %4 : tensor<4x4x4xf32>
    %6 = chlo.square %5 : tensor<4x4x4xf32> -> tensor<4x4x4xf32>
    %7 = stablehlo.convert %arg1 : (tensor<i32>) -> tensor<f32>
    %cst_1 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
    %8 = stablehlo.subtract %cst_1, %7 : tensor<f32>
    %cst_2 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %9 = stablehlo.reduce(%6 init: %cst_2) applies stablehlo.add across dimensions = [2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %10 = stablehlo.broadcast_in_dim %9, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %11 = stablehlo.broadcast_in_dim %8, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %12 = stablehlo.divide %10, %11 : tensor<4x4x1xf32>
    %cst_3 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %13 = stablehlo.compare GT, %8, %cst_3, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
    %cst_4 = stablehlo.constant dense<0x7FC00000> : tensor<f32>
    %14 = call @_where(%13, %12, %cst_4) : (tensor<i1>, tensor<4x4x1xf32>, tensor<f32>) -> tensor<4x4x1xf32>
    return %14 : tensor<4x4x1xf32>
  }
  func.func private @_where(%arg0: tensor<i1>, %arg1: tensor<4x4x1xf32>, %arg2: tensor<f32>) -> tensor<4x4x1xf32> {
    %0 = stablehlo.convert %arg2 : tensor<f32>
    %1 = stablehlo.broadcast_in_dim %0, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %2 = stablehlo.select %arg0, %arg1, %1 : tensor<i1>, tensor<4x4x1xf32>
    return %2 : tensor<4x4x1xf32>
  }
}
// -----
// none: not centred
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4xf32>) -> (tensor<4x4x4xf32>) {
    %c = stablehlo.constant dense<0> : tensor<i32>
    %0 = call @_var(%arg0, %c) : (tensor<4x4x4xf32>, tensor<i32>) -> tensor<4x4x1xf32>
    %cst = stablehlo.constant dense<9.99999974E-6> : tensor<f32>
    %1 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %2 = stablehlo.add %0, %1 : tensor<4x4x1xf32>
    %3 = stablehlo.rsqrt %2 : tensor<4x4x1xf32>
    %4 = stablehlo.broadcast_in_dim %3, dims = [0, 1, 2] : (tensor<4x4x1xf32>) -> tensor<4x4x4xf32>
    %5 = stablehlo.multiply %arg0, %4 : tensor<4x4x4xf32>
    return %5 : tensor<4x4x4xf32>
  }
  func.func private @_var(%arg0: tensor<4x4x4xf32>, %arg1: tensor<i32>) -> tensor<4x4x1xf32> {
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %0 = stablehlo.reduce(%arg0 init: %cst) applies stablehlo.add across dimensions = [2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %1 = stablehlo.broadcast_in_dim %0, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %cst_0 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
    %2 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %3 = stablehlo.divide %1, %2 : tensor<4x4x1xf32>
    %4 = stablehlo.broadcast_in_dim %3, dims = [0, 1, 2] : (tensor<4x4x1xf32>) -> tensor<4x4x4xf32>
    %5 = stablehlo.subtract %arg0, %4 : tensor<4x4x4xf32>
    %6 = chlo.square %5 : tensor<4x4x4xf32> -> tensor<4x4x4xf32>
    %7 = stablehlo.convert %arg1 : (tensor<i32>) -> tensor<f32>
    %cst_1 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
    %8 = stablehlo.subtract %cst_1, %7 : tensor<f32>
    %cst_2 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %9 = stablehlo.reduce(%6 init: %cst_2) applies stablehlo.add across dimensions = [2] : (tensor<4x4x4xf32>, tensor<f32>) -> tensor<4x4xf32>
    %10 = stablehlo.broadcast_in_dim %9, dims = [0, 1] : (tensor<4x4xf32>) -> tensor<4x4x1xf32>
    %11 = stablehlo.broadcast_in_dim %8, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %12 = stablehlo.divide %10, %11 : tensor<4x4x1xf32>
    %cst_3 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %13 = stablehlo.compare GT, %8, %cst_3, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
    %cst_4 = stablehlo.constant dense<0x7FC00000> : tensor<f32>
    %14 = call @_where(%13, %12, %cst_4) : (tensor<i1>, tensor<4x4x1xf32>, tensor<f32>) -> tensor<4x4x1xf32>
    return %14 : tensor<4x4x1xf32>
  }
  func.func private @_where(%arg0: tensor<i1>, %arg1: tensor<4x4x1xf32>, %arg2: tensor<f32>) -> tensor<4x4x1xf32> {
    %0 = stablehlo.convert %arg2 : tensor<f32>
    %1 = stablehlo.broadcast_in_dim %0, dims = [] : (tensor<f32>) -> tensor<4x4x1xf32>
    %2 = stablehlo.select %arg0, %arg1, %1 : tensor<i1>, tensor<4x4x1xf32>
    return %2 : tensor<4x4x1xf32>
  }
}
// -----
// attention: no scale
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4x4xf32>, %arg1: tensor<4x4x4x4xf32>, %arg2: tensor<4x4x4x4xf32>) -> (tensor<4x4x4x4xf32>) {
    %0 = stablehlo.transpose %arg1, dims = [0, 1, 3, 2] : (tensor<4x4x4x4xf32>) -> tensor<4x4x4x4xf32>
    %1 = stablehlo.dot_general %arg0, %0, batching_dims = [0, 1] x [0, 1], contracting_dims = [3] x [2], precision = [DEFAULT, DEFAULT] : (tensor<4x4x4x4xf32>, tensor<4x4x4x4xf32>) -> tensor<4x4x4x4xf32>
    %cst = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %2 = stablehlo.reduce(%1 init: %cst) applies stablehlo.maximum across dimensions = [3] : (tensor<4x4x4x4xf32>, tensor<f32>) -> tensor<4x4x4xf32>
    %cst_0 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %3 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %4 = stablehlo.maximum %3, %2 : tensor<4x4x4xf32>
    %5 = stablehlo.broadcast_in_dim %4, dims = [0, 1, 2] : (tensor<4x4x4xf32>) -> tensor<4x4x4x1xf32>
    %6 = stablehlo.broadcast_in_dim %5, dims = [0, 1, 2, 3] : (tensor<4x4x4x1xf32>) -> tensor<4x4x4x4xf32>
    %7 = stablehlo.subtract %1, %6 : tensor<4x4x4x4xf32>
    %8 = stablehlo.exponential %7 : tensor<4x4x4x4xf32>
    %cst_1 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %9 = stablehlo.reduce(%8 init: %cst_1) applies stablehlo.add across dimensions = [3] : (tensor<4x4x4x4xf32>, tensor<f32>) -> tensor<4x4x4xf32>
    %10 = stablehlo.broadcast_in_dim %9, dims = [0, 1, 2] : (tensor<4x4x4xf32>) -> tensor<4x4x4x1xf32>
    %11 = stablehlo.broadcast_in_dim %10, dims = [0, 1, 2, 3] : (tensor<4x4x4x1xf32>) -> tensor<4x4x4x4xf32>
    %12 = stablehlo.divide %8, %11 : tensor<4x4x4x4xf32>
    %13 = stablehlo.dot_general %12, %arg2, batching_dims = [0, 1] x [0, 1], contracting_dims = [3] x [2], precision = [DEFAULT, DEFAULT] : (tensor<4x4x4x4xf32>, tensor<4x4x4x4xf32>) -> tensor<4x4x4x4xf32>
    return %13 : tensor<4x4x4x4xf32>
  }
}
// -----
// attention: matrices
module @jit__lambda {
  func.func public @main(%arg0: tensor<3x4xf32>, %arg1: tensor<5x4xf32>, %arg2: tensor<5x2xf32>) -> (tensor<3x2xf32>) {
    %0 = stablehlo.transpose %arg1, dims = [1, 0] : (tensor<5x4xf32>) -> tensor<4x5xf32>
    %1 = stablehlo.dot_general %arg0, %0, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<3x4xf32>, tensor<4x5xf32>) -> tensor<3x5xf32>
    %cst = stablehlo.constant dense<4.000000e+00> : tensor<f32>
    %2 = stablehlo.sqrt %cst : tensor<f32>
    %3 = stablehlo.convert %2 : tensor<f32>
    %4 = stablehlo.broadcast_in_dim %3, dims = [] : (tensor<f32>) -> tensor<3x5xf32>
    %5 = stablehlo.divide %1, %4 : tensor<3x5xf32>
    %cst_0 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %6 = stablehlo.reduce(%5 init: %cst_0) applies stablehlo.maximum across dimensions = [1] : (tensor<3x5xf32>, tensor<f32>) -> tensor<3xf32>
    %cst_1 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %7 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<3xf32>
    %8 = stablehlo.maximum %7, %6 : tensor<3xf32>
    %9 = stablehlo.broadcast_in_dim %8, dims = [0] : (tensor<3xf32>) -> tensor<3x1xf32>
    %10 = stablehlo.broadcast_in_dim %9, dims = [0, 1] : (tensor<3x1xf32>) -> tensor<3x5xf32>
    %11 = stablehlo.subtract %5, %10 : tensor<3x5xf32>
    %12 = stablehlo.exponential %11 : tensor<3x5xf32>
    %cst_2 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %13 = stablehlo.reduce(%12 init: %cst_2) applies stablehlo.add across dimensions = [1] : (tensor<3x5xf32>, tensor<f32>) -> tensor<3xf32>
    %14 = stablehlo.broadcast_in_dim %13, dims = [0] : (tensor<3xf32>) -> tensor<3x1xf32>
    %15 = stablehlo.broadcast_in_dim %14, dims = [0, 1] : (tensor<3x1xf32>) -> tensor<3x5xf32>
    %16 = stablehlo.divide %12, %15 : tensor<3x5xf32>
    %17 = stablehlo.dot_general %16, %arg2, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<3x5xf32>, tensor<5x2xf32>) -> tensor<3x2xf32>
    return %17 : tensor<3x2xf32>
  }
}
// -----
// attention: scaled q
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4x4xf32>, %arg1: tensor<4x4x4x4xf32>, %arg2: tensor<4x4x4x4xf32>) -> (tensor<4x4x4x4xf32>) {
    %cst = stablehlo.constant dense<3.000000e-01> : tensor<f32>
    %0 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<4x4x4x4xf32>
    %1 = stablehlo.multiply %arg0, %0 : tensor<4x4x4x4xf32>
    %2 = stablehlo.transpose %arg1, dims = [0, 1, 3, 2] : (tensor<4x4x4x4xf32>) -> tensor<4x4x4x4xf32>
    %3 = stablehlo.dot_general %1, %2, batching_dims = [0, 1] x [0, 1], contracting_dims = [3] x [2], precision = [DEFAULT, DEFAULT] : (tensor<4x4x4x4xf32>, tensor<4x4x4x4xf32>) -> tensor<4x4x4x4xf32>
    %cst_0 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %4 = stablehlo.reduce(%3 init: %cst_0) applies stablehlo.maximum across dimensions = [3] : (tensor<4x4x4x4xf32>, tensor<f32>) -> tensor<4x4x4xf32>
    %5 = stablehlo.broadcast_in_dim %4, dims = [0, 1, 2] : (tensor<4x4x4xf32>) -> tensor<4x4x4x1xf32>
    %6 = stablehlo.broadcast_in_dim %5, dims = [0, 1, 2, 3] : (tensor<4x4x4x1xf32>) -> tensor<4x4x4x4xf32>
    %7 = stablehlo.subtract %3, %6 : tensor<4x4x4x4xf32>
    %8 = stablehlo.exponential %7 : tensor<4x4x4x4xf32>
    %cst_1 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %9 = stablehlo.reduce(%8 init: %cst_1) applies stablehlo.add across dimensions = [3] : (tensor<4x4x4x4xf32>, tensor<f32>) -> tensor<4x4x4xf32>
    %10 = stablehlo.broadcast_in_dim %9, dims = [0, 1, 2] : (tensor<4x4x4xf32>) -> tensor<4x4x4x1xf32>
    %11 = stablehlo.broadcast_in_dim %10, dims = [0, 1, 2, 3] : (tensor<4x4x4x1xf32>) -> tensor<4x4x4x4xf32>
    %12 = stablehlo.divide %8, %11 : tensor<4x4x4x4xf32>
    %13 = stablehlo.dot_general %12, %arg2, batching_dims = [0, 1] x [0, 1], contracting_dims = [3] x [2], precision = [DEFAULT, DEFAULT] : (tensor<4x4x4x4xf32>, tensor<4x4x4x4xf32>) -> tensor<4x4x4x4xf32>
    return %13 : tensor<4x4x4x4xf32>
  }
}
// -----
// attention: f16
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4x4xf16>, %arg1: tensor<4x4x4x4xf16>, %arg2: tensor<4x4x4x4xf16>) -> (tensor<4x4x4x4xf16>) {
    %0 = stablehlo.transpose %arg1, dims = [0, 1, 3, 2] : (tensor<4x4x4x4xf16>) -> tensor<4x4x4x4xf16>
    %1 = stablehlo.dot_general %arg0, %0, batching_dims = [0, 1] x [0, 1], contracting_dims = [3] x [2], precision = [DEFAULT, DEFAULT] : (tensor<4x4x4x4xf16>, tensor<4x4x4x4xf16>) -> tensor<4x4x4x4xf16>
    %cst = stablehlo.constant dense<3.000490e-01> : tensor<f16>
    %2 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f16>) -> tensor<4x4x4x4xf16>
    %3 = stablehlo.multiply %2, %1 : tensor<4x4x4x4xf16>
    %cst_0 = stablehlo.constant dense<0xFC00> : tensor<f16>
    %4 = stablehlo.reduce(%3 init: %cst_0) applies stablehlo.maximum across dimensions = [3] : (tensor<4x4x4x4xf16>, tensor<f16>) -> tensor<4x4x4xf16>
    %cst_1 = stablehlo.constant dense<0xFC00> : tensor<f16>
    %5 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f16>) -> tensor<4x4x4xf16>
    %6 = stablehlo.maximum %5, %4 : tensor<4x4x4xf16>
    %7 = stablehlo.broadcast_in_dim %6, dims = [0, 1, 2] : (tensor<4x4x4xf16>) -> tensor<4x4x4x1xf16>
    %8 = stablehlo.broadcast_in_dim %7, dims = [0, 1, 2, 3] : (tensor<4x4x4x1xf16>) -> tensor<4x4x4x4xf16>
    %9 = stablehlo.subtract %3, %8 : tensor<4x4x4x4xf16>
    %10 = stablehlo.exponential %9 : tensor<4x4x4x4xf16>
    %11 = stablehlo.convert %10 : (tensor<4x4x4x4xf16>) -> tensor<4x4x4x4xf32>
    %cst_2 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %12 = stablehlo.reduce(%11 init: %cst_2) applies stablehlo.add across dimensions = [3] : (tensor<4x4x4x4xf32>, tensor<f32>) -> tensor<4x4x4xf32>
    %13 = stablehlo.broadcast_in_dim %12, dims = [0, 1, 2] : (tensor<4x4x4xf32>) -> tensor<4x4x4x1xf32>
    %14 = stablehlo.convert %13 : (tensor<4x4x4x1xf32>) -> tensor<4x4x4x1xf16>
    %15 = stablehlo.broadcast_in_dim %14, dims = [0, 1, 2, 3] : (tensor<4x4x4x1xf16>) -> tensor<4x4x4x4xf16>
    %16 = stablehlo.divide %10, %15 : tensor<4x4x4x4xf16>
    %17 = stablehlo.dot_general %16, %arg2, batching_dims = [0, 1] x [0, 1], contracting_dims = [3] x [2], precision = [DEFAULT, DEFAULT] : (tensor<4x4x4x4xf16>, tensor<4x4x4x4xf16>) -> tensor<4x4x4x4xf16>
    return %17 : tensor<4x4x4x4xf16>
  }
}
// -----
// attention: einsums
module @jit_einsums {
  func.func public @main(%arg0: tensor<4x4x4x4xf32>, %arg1: tensor<4x4x4x4xf32>, %arg2: tensor<4x4x4x4xf32>) -> (tensor<4x4x4x4xf32>) {
    %0 = stablehlo.dot_general %arg0, %arg1, batching_dims = [0, 2] x [0, 2], contracting_dims = [3] x [3], precision = [DEFAULT, DEFAULT] : (tensor<4x4x4x4xf32>, tensor<4x4x4x4xf32>) -> tensor<4x4x4x4xf32>
    %cst = stablehlo.constant dense<2.000000e+00> : tensor<f32>
    %1 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<4x4x4x4xf32>
    %2 = stablehlo.divide %0, %1 : tensor<4x4x4x4xf32>
    %cst_0 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %3 = stablehlo.reduce(%2 init: %cst_0) applies stablehlo.maximum across dimensions = [3] : (tensor<4x4x4x4xf32>, tensor<f32>) -> tensor<4x4x4xf32>
    %cst_1 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %4 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %5 = stablehlo.maximum %4, %3 : tensor<4x4x4xf32>
    %6 = stablehlo.broadcast_in_dim %5, dims = [0, 1, 2] : (tensor<4x4x4xf32>) -> tensor<4x4x4x1xf32>
    %7 = stablehlo.broadcast_in_dim %6, dims = [0, 1, 2, 3] : (tensor<4x4x4x1xf32>) -> tensor<4x4x4x4xf32>
    %8 = stablehlo.subtract %2, %7 : tensor<4x4x4x4xf32>
    %9 = stablehlo.exponential %8 : tensor<4x4x4x4xf32>
    %cst_2 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %10 = stablehlo.reduce(%9 init: %cst_2) applies stablehlo.add across dimensions = [3] : (tensor<4x4x4x4xf32>, tensor<f32>) -> tensor<4x4x4xf32>
    %11 = stablehlo.broadcast_in_dim %10, dims = [0, 1, 2] : (tensor<4x4x4xf32>) -> tensor<4x4x4x1xf32>
    %12 = stablehlo.broadcast_in_dim %11, dims = [0, 1, 2, 3] : (tensor<4x4x4x1xf32>) -> tensor<4x4x4x4xf32>
    %13 = stablehlo.divide %9, %12 : tensor<4x4x4x4xf32>
    %14 = stablehlo.dot_general %arg2, %13, batching_dims = [0, 2] x [0, 1], contracting_dims = [1] x [3], precision = [DEFAULT, DEFAULT] : (tensor<4x4x4x4xf32>, tensor<4x4x4x4xf32>) -> tensor<4x4x4x4xf32>
    %15 = stablehlo.transpose %14, dims = [0, 3, 1, 2] : (tensor<4x4x4x4xf32>) -> tensor<4x4x4x4xf32>
    return %15 : tensor<4x4x4x4xf32>
  }
}
// -----
// attention: one batch
module @jit__lambda {
  func.func public @main(%arg0: tensor<1x2x4x4xf32>, %arg1: tensor<1x2x4x4xf32>, %arg2: tensor<1x2x4x4xf32>) -> (tensor<1x2x4x4xf32>) {
    %0 = stablehlo.transpose %arg1, dims = [0, 1, 3, 2] : (tensor<1x2x4x4xf32>) -> tensor<1x2x4x4xf32>
    %1 = stablehlo.reshape %arg0 : (tensor<1x2x4x4xf32>) -> tensor<2x4x4xf32>
    %2 = stablehlo.reshape %0 : (tensor<1x2x4x4xf32>) -> tensor<2x4x4xf32>
    %3 = stablehlo.dot_general %1, %2, batching_dims = [0] x [0], contracting_dims = [2] x [1], precision = [DEFAULT, DEFAULT] : (tensor<2x4x4xf32>, tensor<2x4x4xf32>) -> tensor<2x4x4xf32>
    %4 = stablehlo.broadcast_in_dim %3, dims = [1, 2, 3] : (tensor<2x4x4xf32>) -> tensor<1x2x4x4xf32>
    %cst = stablehlo.constant dense<2.000000e+00> : tensor<f32>
    %5 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<1x2x4x4xf32>
    %6 = stablehlo.divide %4, %5 : tensor<1x2x4x4xf32>
    %cst_0 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %7 = stablehlo.reduce(%6 init: %cst_0) applies stablehlo.maximum across dimensions = [3] : (tensor<1x2x4x4xf32>, tensor<f32>) -> tensor<1x2x4xf32>
    %cst_1 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %8 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<1x2x4xf32>
    %9 = stablehlo.maximum %8, %7 : tensor<1x2x4xf32>
    %10 = stablehlo.broadcast_in_dim %9, dims = [0, 1, 2] : (tensor<1x2x4xf32>) -> tensor<1x2x4x1xf32>
    %11 = stablehlo.broadcast_in_dim %10, dims = [0, 1, 2, 3] : (tensor<1x2x4x1xf32>) -> tensor<1x2x4x4xf32>
    %12 = stablehlo.subtract %6, %11 : tensor<1x2x4x4xf32>
    %13 = stablehlo.exponential %12 : tensor<1x2x4x4xf32>
    %cst_2 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %14 = stablehlo.reduce(%13 init: %cst_2) applies stablehlo.add across dimensions = [3] : (tensor<1x2x4x4xf32>, tensor<f32>) -> tensor<1x2x4xf32>
    %15 = stablehlo.broadcast_in_dim %14, dims = [0, 1, 2] : (tensor<1x2x4xf32>) -> tensor<1x2x4x1xf32>
    %16 = stablehlo.broadcast_in_dim %15, dims = [0, 1, 2, 3] : (tensor<1x2x4x1xf32>) -> tensor<1x2x4x4xf32>
    %17 = stablehlo.divide %13, %16 : tensor<1x2x4x4xf32>
    %18 = stablehlo.reshape %17 : (tensor<1x2x4x4xf32>) -> tensor<2x4x4xf32>
    %19 = stablehlo.reshape %arg2 : (tensor<1x2x4x4xf32>) -> tensor<2x4x4xf32>
    %20 = stablehlo.dot_general %18, %19, batching_dims = [0] x [0], contracting_dims = [2] x [1], precision = [DEFAULT, DEFAULT] : (tensor<2x4x4xf32>, tensor<2x4x4xf32>) -> tensor<2x4x4xf32>
    %21 = stablehlo.broadcast_in_dim %20, dims = [1, 2, 3] : (tensor<2x4x4xf32>) -> tensor<1x2x4x4xf32>
    return %21 : tensor<1x2x4x4xf32>
  }
}
// -----
// attention: bias
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4x4xf32>, %arg1: tensor<4x4x4x4xf32>, %arg2: tensor<4x4x4x4xf32>, %arg3: tensor<4x4xf32>) -> (tensor<4x4x4x4xf32>) {
    %0 = stablehlo.transpose %arg1, dims = [0, 1, 3, 2] : (tensor<4x4x4x4xf32>) -> tensor<4x4x4x4xf32>
    %1 = stablehlo.dot_general %arg0, %0, batching_dims = [0, 1] x [0, 1], contracting_dims = [3] x [2], precision = [DEFAULT, DEFAULT] : (tensor<4x4x4x4xf32>, tensor<4x4x4x4xf32>) -> tensor<4x4x4x4xf32>
    %cst = stablehlo.constant dense<2.000000e+00> : tensor<f32>
    %2 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<4x4x4x4xf32>
    %3 = stablehlo.divide %1, %2 : tensor<4x4x4x4xf32>
    %4 = stablehlo.broadcast_in_dim %arg3, dims = [2, 3] : (tensor<4x4xf32>) -> tensor<1x1x4x4xf32>
    %5 = stablehlo.broadcast_in_dim %4, dims = [0, 1, 2, 3] : (tensor<1x1x4x4xf32>) -> tensor<4x4x4x4xf32>
    %6 = stablehlo.add %3, %5 : tensor<4x4x4x4xf32>
    %cst_0 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %7 = stablehlo.reduce(%6 init: %cst_0) applies stablehlo.maximum across dimensions = [3] : (tensor<4x4x4x4xf32>, tensor<f32>) -> tensor<4x4x4xf32>
    %cst_1 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %8 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %9 = stablehlo.maximum %8, %7 : tensor<4x4x4xf32>
    %10 = stablehlo.broadcast_in_dim %9, dims = [0, 1, 2] : (tensor<4x4x4xf32>) -> tensor<4x4x4x1xf32>
    %11 = stablehlo.broadcast_in_dim %10, dims = [0, 1, 2, 3] : (tensor<4x4x4x1xf32>) -> tensor<4x4x4x4xf32>
    %12 = stablehlo.subtract %6, %11 : tensor<4x4x4x4xf32>
    %13 = stablehlo.exponential %12 : tensor<4x4x4x4xf32>
    %cst_2 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %14 = stablehlo.reduce(%13 init: %cst_2) applies stablehlo.add across dimensions = [3] : (tensor<4x4x4x4xf32>, tensor<f32>) -> tensor<4x4x4xf32>
    %15 = stablehlo.broadcast_in_dim %14, dims = [0, 1, 2] : (tensor<4x4x4xf32>) -> tensor<4x4x4x1xf32>
    %16 = stablehlo.broadcast_in_dim %15, dims = [0, 1, 2, 3] : (tensor<4x4x4x1xf32>) -> tensor<4x4x4x4xf32>
    %17 = stablehlo.divide %13, %16 : tensor<4x4x4x4xf32>
    %18 = stablehlo.dot_general %17, %arg2, batching_dims = [0, 1] x [0, 1], contracting_dims = [3] x [2], precision = [DEFAULT, DEFAULT] : (tensor<4x4x4x4xf32>, tensor<4x4x4x4xf32>) -> tensor<4x4x4x4xf32>
    return %18 : tensor<4x4x4x4xf32>
  }
}
// -----
// attention: where
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4x4xf32>, %arg1: tensor<4x4x4x4xf32>, %arg2: tensor<4x4x4x4xf32>) -> (tensor<4x4x4x4xf32>) {
    %c = stablehlo.constant dense<true> : tensor<i1>
    %0 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i1>) -> tensor<4x4xi1>
    %1 = call @tril(%0) : (tensor<4x4xi1>) -> tensor<4x4xi1>
    %2 = stablehlo.transpose %arg1, dims = [0, 1, 3, 2] : (tensor<4x4x4x4xf32>) -> tensor<4x4x4x4xf32>
    %3 = stablehlo.dot_general %arg0, %2, batching_dims = [0, 1] x [0, 1], contracting_dims = [3] x [2], precision = [DEFAULT, DEFAULT] : (tensor<4x4x4x4xf32>, tensor<4x4x4x4xf32>) -> tensor<4x4x4x4xf32>
    %cst = stablehlo.constant dense<2.000000e+00> : tensor<f32>
    %4 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<4x4x4x4xf32>
    %5 = stablehlo.divide %3, %4 : tensor<4x4x4x4xf32>
    %cst_0 = stablehlo.constant dense<-1.000000e+09> : tensor<f32>
    %6 = call @_where(%1, %5, %cst_0) : (tensor<4x4xi1>, tensor<4x4x4x4xf32>, tensor<f32>) -> tensor<4x4x4x4xf32>
    %cst_1 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %7 = stablehlo.reduce(%6 init: %cst_1) applies stablehlo.maximum across dimensions = [3] : (tensor<4x4x4x4xf32>, tensor<f32>) -> tensor<4x4x4xf32>
    %cst_2 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %8 = stablehlo.broadcast_in_dim %cst_2, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %9 = stablehlo.maximum %8, %7 : tensor<4x4x4xf32>
    %10 = stablehlo.broadcast_in_dim %9, dims = [0, 1, 2] : (tensor<4x4x4xf32>) -> tensor<4x4x4x1xf32>
    %11 = stablehlo.broadcast_in_dim %10, dims = [0, 1, 2, 3] : (tensor<4x4x4x1xf32>) -> tensor<4x4x4x4xf32>
    %12 = stablehlo.subtract %6, %11 : tensor<4x4x4x4xf32>
    %13 = stablehlo.exponential %12 : tensor<4x4x4x4xf32>
    %cst_3 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %14 = stablehlo.reduce(%13 init: %cst_3) applies stablehlo.add across dimensions = [3] : (tensor<4x4x4x4xf32>, tensor<f32>) -> tensor<4x4x4xf32>
    %15 = stablehlo.broadcast_in_dim %14, dims = [0, 1, 2] : (tensor<4x4x4xf32>) -> tensor<4x4x4x1xf32>
    %16 = stablehlo.broadcast_in_dim %15, dims = [0, 1, 2, 3] : (tensor<4x4x4x1xf32>) -> tensor<4x4x4x4xf32>
    %17 = stablehlo.divide %13, %16 : tensor<4x4x4x4xf32>
    %18 = stablehlo.dot_general %17, %arg2, batching_dims = [0, 1] x [0, 1], contracting_dims = [3] x [2], precision = [DEFAULT, DEFAULT] : (tensor<4x4x4x4xf32>, tensor<4x4x4x4xf32>) -> tensor<4x4x4x4xf32>
    return %18 : tensor<4x4x4x4xf32>
  }
  func.func private @tril(%arg0: tensor<4x4xi1>) -> tensor<4x4xi1> {
    %0 = stablehlo.iota dim = 0 : tensor<4x4xi32>
    %c = stablehlo.constant dense<0> : tensor<i32>
    %1 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i32>) -> tensor<4x4xi32>
    %2 = stablehlo.add %0, %1 : tensor<4x4xi32>
    %3 = stablehlo.iota dim = 1 : tensor<4x4xi32>
    %4 = stablehlo.compare GE, %2, %3, SIGNED : (tensor<4x4xi32>, tensor<4x4xi32>) -> tensor<4x4xi1>
    %c_0 = stablehlo.constant dense<false> : tensor<i1>
    %5 = stablehlo.broadcast_in_dim %c_0, dims = [] : (tensor<i1>) -> tensor<4x4xi1>
    %6 = stablehlo.select %4, %arg0, %5 : tensor<4x4xi1>, tensor<4x4xi1>
    return %6 : tensor<4x4xi1>
  }
  func.func private @_where(%arg0: tensor<4x4xi1>, %arg1: tensor<4x4x4x4xf32>, %arg2: tensor<f32>) -> tensor<4x4x4x4xf32> {
    %0 = stablehlo.convert %arg2 : tensor<f32>
    %1 = stablehlo.broadcast_in_dim %arg0, dims = [2, 3] : (tensor<4x4xi1>) -> tensor<4x4x4x4xi1>
    %2 = stablehlo.broadcast_in_dim %0, dims = [] : (tensor<f32>) -> tensor<4x4x4x4xf32>
    %3 = stablehlo.select %1, %arg1, %2 : tensor<4x4x4x4xi1>, tensor<4x4x4x4xf32>
    return %3 : tensor<4x4x4x4xf32>
  }
}
// -----
// attention: where not
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4x4xf32>, %arg1: tensor<4x4x4x4xf32>, %arg2: tensor<4x4x4x4xf32>) -> (tensor<4x4x4x4xf32>) {
    %c = stablehlo.constant dense<true> : tensor<i1>
    %0 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i1>) -> tensor<4x4xi1>
    %1 = call @tril(%0) : (tensor<4x4xi1>) -> tensor<4x4xi1>
    %2 = stablehlo.not %1 : tensor<4x4xi1>
    %3 = stablehlo.transpose %arg1, dims = [0, 1, 3, 2] : (tensor<4x4x4x4xf32>) -> tensor<4x4x4x4xf32>
    %4 = stablehlo.dot_general %arg0, %3, batching_dims = [0, 1] x [0, 1], contracting_dims = [3] x [2], precision = [DEFAULT, DEFAULT] : (tensor<4x4x4x4xf32>, tensor<4x4x4x4xf32>) -> tensor<4x4x4x4xf32>
    %cst = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %5 = call @_where(%2, %cst, %4) : (tensor<4x4xi1>, tensor<f32>, tensor<4x4x4x4xf32>) -> tensor<4x4x4x4xf32>
    %cst_0 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %6 = stablehlo.reduce(%5 init: %cst_0) applies stablehlo.maximum across dimensions = [3] : (tensor<4x4x4x4xf32>, tensor<f32>) -> tensor<4x4x4xf32>
    %cst_1 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %7 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %8 = stablehlo.maximum %7, %6 : tensor<4x4x4xf32>
    %9 = stablehlo.broadcast_in_dim %8, dims = [0, 1, 2] : (tensor<4x4x4xf32>) -> tensor<4x4x4x1xf32>
    %10 = stablehlo.broadcast_in_dim %9, dims = [0, 1, 2, 3] : (tensor<4x4x4x1xf32>) -> tensor<4x4x4x4xf32>
    %11 = stablehlo.subtract %5, %10 : tensor<4x4x4x4xf32>
    %12 = stablehlo.exponential %11 : tensor<4x4x4x4xf32>
    %cst_2 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %13 = stablehlo.reduce(%12 init: %cst_2) applies stablehlo.add across dimensions = [3] : (tensor<4x4x4x4xf32>, tensor<f32>) -> tensor<4x4x4xf32>
    %14 = stablehlo.broadcast_in_dim %13, dims = [0, 1, 2] : (tensor<4x4x4xf32>) -> tensor<4x4x4x1xf32>
    %15 = stablehlo.broadcast_in_dim %14, dims = [0, 1, 2, 3] : (tensor<4x4x4x1xf32>) -> tensor<4x4x4x4xf32>
    %16 = stablehlo.divide %12, %15 : tensor<4x4x4x4xf32>
    %17 = stablehlo.dot_general %16, %arg2, batching_dims = [0, 1] x [0, 1], contracting_dims = [3] x [2], precision = [DEFAULT, DEFAULT] : (tensor<4x4x4x4xf32>, tensor<4x4x4x4xf32>) -> tensor<4x4x4x4xf32>
    return %17 : tensor<4x4x4x4xf32>
  }
  func.func private @tril(%arg0: tensor<4x4xi1>) -> tensor<4x4xi1> {
    %0 = stablehlo.iota dim = 0 : tensor<4x4xi32>
    %c = stablehlo.constant dense<0> : tensor<i32>
    %1 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i32>) -> tensor<4x4xi32>
    %2 = stablehlo.add %0, %1 : tensor<4x4xi32>
    %3 = stablehlo.iota dim = 1 : tensor<4x4xi32>
    %4 = stablehlo.compare GE, %2, %3, SIGNED : (tensor<4x4xi32>, tensor<4x4xi32>) -> tensor<4x4xi1>
    %c_0 = stablehlo.constant dense<false> : tensor<i1>
    %5 = stablehlo.broadcast_in_dim %c_0, dims = [] : (tensor<i1>) -> tensor<4x4xi1>
    %6 = stablehlo.select %4, %arg0, %5 : tensor<4x4xi1>, tensor<4x4xi1>
    return %6 : tensor<4x4xi1>
  }
  func.func private @_where(%arg0: tensor<4x4xi1>, %arg1: tensor<f32>, %arg2: tensor<4x4x4x4xf32>) -> tensor<4x4x4x4xf32> {
    %0 = stablehlo.convert %arg1 : tensor<f32>
    %1 = stablehlo.broadcast_in_dim %arg0, dims = [2, 3] : (tensor<4x4xi1>) -> tensor<4x4x4x4xi1>
    %2 = stablehlo.broadcast_in_dim %0, dims = [] : (tensor<f32>) -> tensor<4x4x4x4xf32>
    %3 = stablehlo.select %1, %2, %arg2 : tensor<4x4x4x4xi1>, tensor<4x4x4x4xf32>
    return %3 : tensor<4x4x4x4xf32>
  }
}
// -----
// attention: causal
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4x4xf32>, %arg1: tensor<4x4x4x4xf32>, %arg2: tensor<4x4x4x4xf32>) -> (tensor<4x4x4x4xf32>) {
    %0 = stablehlo.reshape %arg0 : (tensor<4x4x4x4xf32>) -> tensor<4x4x4x1x4xf32>
    %1 = stablehlo.dot_general %0, %arg1, batching_dims = [0, 2] x [0, 2], contracting_dims = [4] x [3], precision = [DEFAULT, DEFAULT] : (tensor<4x4x4x1x4xf32>, tensor<4x4x4x4xf32>) -> tensor<4x4x4x1x4xf32>
    %cst = stablehlo.constant dense<5.000000e-01> : tensor<f32>
    %2 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<4x4x4x1x4xf32>
    %3 = stablehlo.multiply %1, %2 : tensor<4x4x4x1x4xf32>
    %c = stablehlo.constant dense<true> : tensor<i1>
    %4 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i1>) -> tensor<4x4x4x4xi1>
    %c_0 = stablehlo.constant dense<true> : tensor<i1>
    %5 = stablehlo.broadcast_in_dim %c_0, dims = [] : (tensor<i1>) -> tensor<4x4xi1>
    %6 = call @tril(%5) : (tensor<4x4xi1>) -> tensor<4x4xi1>
    %7 = stablehlo.broadcast_in_dim %6, dims = [2, 3] : (tensor<4x4xi1>) -> tensor<1x1x4x4xi1>
    %8 = stablehlo.broadcast_in_dim %7, dims = [0, 1, 2, 3] : (tensor<1x1x4x4xi1>) -> tensor<4x4x4x4xi1>
    %9 = stablehlo.and %4, %8 : tensor<4x4x4x4xi1>
    %cst_1 = stablehlo.constant dense<-2.38197633E+38> : tensor<f32>
    %10 = call @_where(%9, %3, %cst_1) : (tensor<4x4x4x4xi1>, tensor<4x4x4x1x4xf32>, tensor<f32>) -> tensor<1x4x4x4x4xf32>
    %cst_2 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %11 = stablehlo.reduce(%10 init: %cst_2) applies stablehlo.maximum across dimensions = [4] : (tensor<1x4x4x4x4xf32>, tensor<f32>) -> tensor<1x4x4x4xf32>
    %cst_3 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %12 = stablehlo.broadcast_in_dim %cst_3, dims = [] : (tensor<f32>) -> tensor<1x4x4x4xf32>
    %13 = stablehlo.maximum %12, %11 : tensor<1x4x4x4xf32>
    %14 = stablehlo.broadcast_in_dim %13, dims = [0, 1, 2, 3] : (tensor<1x4x4x4xf32>) -> tensor<1x4x4x4x1xf32>
    %15 = stablehlo.broadcast_in_dim %14, dims = [0, 1, 2, 3, 4] : (tensor<1x4x4x4x1xf32>) -> tensor<1x4x4x4x4xf32>
    %16 = stablehlo.subtract %10, %15 : tensor<1x4x4x4x4xf32>
    %17 = stablehlo.exponential %16 : tensor<1x4x4x4x4xf32>
    %cst_4 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %18 = stablehlo.reduce(%17 init: %cst_4) applies stablehlo.add across dimensions = [4] : (tensor<1x4x4x4x4xf32>, tensor<f32>) -> tensor<1x4x4x4xf32>
    %19 = stablehlo.broadcast_in_dim %18, dims = [0, 1, 2, 3] : (tensor<1x4x4x4xf32>) -> tensor<1x4x4x4x1xf32>
    %20 = stablehlo.broadcast_in_dim %19, dims = [0, 1, 2, 3, 4] : (tensor<1x4x4x4x1xf32>) -> tensor<1x4x4x4x4xf32>
    %21 = stablehlo.divide %17, %20 : tensor<1x4x4x4x4xf32>
    %22 = stablehlo.dot_general %arg2, %21, batching_dims = [0, 2] x [1, 2], contracting_dims = [1] x [4], precision = [DEFAULT, DEFAULT] : (tensor<4x4x4x4xf32>, tensor<1x4x4x4x4xf32>) -> tensor<4x4x4x1x4xf32>
    %23 = stablehlo.transpose %22, dims = [3, 0, 4, 1, 2] : (tensor<4x4x4x1x4xf32>) -> tensor<1x4x4x4x4xf32>
    %24 = stablehlo.transpose %23, dims = [1, 2, 3, 0, 4] : (tensor<1x4x4x4x4xf32>) -> tensor<4x4x4x1x4xf32>
    %25 = stablehlo.reshape %24 : (tensor<4x4x4x1x4xf32>) -> tensor<4x4x4x4xf32>
    return %25 : tensor<4x4x4x4xf32>
  }
  func.func private @tril(%arg0: tensor<4x4xi1>) -> tensor<4x4xi1> {
    %0 = stablehlo.iota dim = 0 : tensor<4x4xi32>
    %c = stablehlo.constant dense<0> : tensor<i32>
    %1 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i32>) -> tensor<4x4xi32>
    %2 = stablehlo.add %0, %1 : tensor<4x4xi32>
    %3 = stablehlo.iota dim = 1 : tensor<4x4xi32>
    %4 = stablehlo.compare GE, %2, %3, SIGNED : (tensor<4x4xi32>, tensor<4x4xi32>) -> tensor<4x4xi1>
    %c_0 = stablehlo.constant dense<false> : tensor<i1>
    %5 = stablehlo.broadcast_in_dim %c_0, dims = [] : (tensor<i1>) -> tensor<4x4xi1>
    %6 = stablehlo.select %4, %arg0, %5 : tensor<4x4xi1>, tensor<4x4xi1>
    return %6 : tensor<4x4xi1>
  }
  func.func private @_where(%arg0: tensor<4x4x4x4xi1>, %arg1: tensor<4x4x4x1x4xf32>, %arg2: tensor<f32>) -> tensor<1x4x4x4x4xf32> {
    %0 = stablehlo.broadcast_in_dim %arg2, dims = [] : (tensor<f32>) -> tensor<4x4x4x4xf32>
    %1 = stablehlo.broadcast_in_dim %arg0, dims = [1, 2, 3, 4] : (tensor<4x4x4x4xi1>) -> tensor<1x4x4x4x4xi1>
    %2 = stablehlo.broadcast_in_dim %0, dims = [1, 2, 3, 4] : (tensor<4x4x4x4xf32>) -> tensor<1x4x4x4x4xf32>
    %3 = stablehlo.transpose %arg1, dims = [3, 0, 1, 2, 4] : (tensor<4x4x4x1x4xf32>) -> tensor<1x4x4x4x4xf32>
    %4 = stablehlo.select %1, %3, %2 : tensor<1x4x4x4x4xi1>, tensor<1x4x4x4x4xf32>
    return %4 : tensor<1x4x4x4x4xf32>
  }
}
// -----
// attention: flax
module @jit_dot_product_attention {
  func.func public @main(%arg0: tensor<4x4x4x4xf32>, %arg1: tensor<4x4x4x4xf32>, %arg2: tensor<4x4x4x4xf32>) -> (tensor<4x4x4x4xf32>) {
    %cst = stablehlo.constant dense<4.000000e+00> : tensor<f32>
    %0 = stablehlo.sqrt %cst : tensor<f32>
    %1 = stablehlo.convert %0 : tensor<f32>
    %2 = stablehlo.broadcast_in_dim %1, dims = [] : (tensor<f32>) -> tensor<4x4x4x4xf32>
    %3 = stablehlo.divide %arg0, %2 : tensor<4x4x4x4xf32>
    %4 = stablehlo.dot_general %3, %arg1, batching_dims = [0, 2] x [0, 2], contracting_dims = [3] x [3], precision = [DEFAULT, DEFAULT] : (tensor<4x4x4x4xf32>, tensor<4x4x4x4xf32>) -> tensor<4x4x4x4xf32>
    %cst_0 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %5 = stablehlo.reduce(%4 init: %cst_0) applies stablehlo.maximum across dimensions = [3] : (tensor<4x4x4x4xf32>, tensor<f32>) -> tensor<4x4x4xf32>
    %cst_1 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %6 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %7 = stablehlo.maximum %6, %5 : tensor<4x4x4xf32>
    %8 = stablehlo.broadcast_in_dim %7, dims = [0, 1, 2] : (tensor<4x4x4xf32>) -> tensor<4x4x4x1xf32>
    %9 = stablehlo.broadcast_in_dim %8, dims = [0, 1, 2, 3] : (tensor<4x4x4x1xf32>) -> tensor<4x4x4x4xf32>
    %10 = stablehlo.subtract %4, %9 : tensor<4x4x4x4xf32>
    %11 = stablehlo.exponential %10 : tensor<4x4x4x4xf32>
    %cst_2 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %12 = stablehlo.reduce(%11 init: %cst_2) applies stablehlo.add across dimensions = [3] : (tensor<4x4x4x4xf32>, tensor<f32>) -> tensor<4x4x4xf32>
    %13 = stablehlo.broadcast_in_dim %12, dims = [0, 1, 2] : (tensor<4x4x4xf32>) -> tensor<4x4x4x1xf32>
    %14 = stablehlo.broadcast_in_dim %13, dims = [0, 1, 2, 3] : (tensor<4x4x4x1xf32>) -> tensor<4x4x4x4xf32>
    %15 = stablehlo.divide %11, %14 : tensor<4x4x4x4xf32>
    %16 = stablehlo.dot_general %arg2, %15, batching_dims = [0, 2] x [0, 1], contracting_dims = [1] x [3], precision = [DEFAULT, DEFAULT] : (tensor<4x4x4x4xf32>, tensor<4x4x4x4xf32>) -> tensor<4x4x4x4xf32>
    %17 = stablehlo.transpose %16, dims = [0, 3, 1, 2] : (tensor<4x4x4x4xf32>) -> tensor<4x4x4x4xf32>
    return %17 : tensor<4x4x4x4xf32>
  }
}
// -----
// attention: flax masked
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4x4xf32>, %arg1: tensor<4x4x4x4xf32>, %arg2: tensor<4x4x4x4xf32>) -> (tensor<4x4x4x4xf32>) {
    %c = stablehlo.constant dense<true> : tensor<i1>
    %0 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i1>) -> tensor<4x4xi1>
    %1 = call @tril(%0) : (tensor<4x4xi1>) -> tensor<4x4xi1>
    %cst = stablehlo.constant dense<4.000000e+00> : tensor<f32>
    %2 = stablehlo.sqrt %cst : tensor<f32>
    %3 = stablehlo.convert %2 : tensor<f32>
    %4 = stablehlo.broadcast_in_dim %3, dims = [] : (tensor<f32>) -> tensor<4x4x4x4xf32>
    %5 = stablehlo.divide %arg0, %4 : tensor<4x4x4x4xf32>
    %6 = stablehlo.dot_general %5, %arg1, batching_dims = [0, 2] x [0, 2], contracting_dims = [3] x [3], precision = [DEFAULT, DEFAULT] : (tensor<4x4x4x4xf32>, tensor<4x4x4x4xf32>) -> tensor<4x4x4x4xf32>
    %cst_0 = stablehlo.constant dense<-3.40282347E+38> : tensor<f32>
    %7 = call @_where(%1, %6, %cst_0) : (tensor<4x4xi1>, tensor<4x4x4x4xf32>, tensor<f32>) -> tensor<4x4x4x4xf32>
    %cst_1 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %8 = stablehlo.reduce(%7 init: %cst_1) applies stablehlo.maximum across dimensions = [3] : (tensor<4x4x4x4xf32>, tensor<f32>) -> tensor<4x4x4xf32>
    %cst_2 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %9 = stablehlo.broadcast_in_dim %cst_2, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %10 = stablehlo.maximum %9, %8 : tensor<4x4x4xf32>
    %11 = stablehlo.broadcast_in_dim %10, dims = [0, 1, 2] : (tensor<4x4x4xf32>) -> tensor<4x4x4x1xf32>
    %12 = stablehlo.broadcast_in_dim %11, dims = [0, 1, 2, 3] : (tensor<4x4x4x1xf32>) -> tensor<4x4x4x4xf32>
    %13 = stablehlo.subtract %7, %12 : tensor<4x4x4x4xf32>
    %14 = stablehlo.exponential %13 : tensor<4x4x4x4xf32>
    %cst_3 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %15 = stablehlo.reduce(%14 init: %cst_3) applies stablehlo.add across dimensions = [3] : (tensor<4x4x4x4xf32>, tensor<f32>) -> tensor<4x4x4xf32>
    %16 = stablehlo.broadcast_in_dim %15, dims = [0, 1, 2] : (tensor<4x4x4xf32>) -> tensor<4x4x4x1xf32>
    %17 = stablehlo.broadcast_in_dim %16, dims = [0, 1, 2, 3] : (tensor<4x4x4x1xf32>) -> tensor<4x4x4x4xf32>
    %18 = stablehlo.divide %14, %17 : tensor<4x4x4x4xf32>
    %19 = stablehlo.dot_general %arg2, %18, batching_dims = [0, 2] x [0, 1], contracting_dims = [1] x [3], precision = [DEFAULT, DEFAULT] : (tensor<4x4x4x4xf32>, tensor<4x4x4x4xf32>) -> tensor<4x4x4x4xf32>
    %20 = stablehlo.transpose %19, dims = [0, 3, 1, 2] : (tensor<4x4x4x4xf32>) -> tensor<4x4x4x4xf32>
    return %20 : tensor<4x4x4x4xf32>
  }
  func.func private @tril(%arg0: tensor<4x4xi1>) -> tensor<4x4xi1> {
    %0 = stablehlo.iota dim = 0 : tensor<4x4xi32>
    %c = stablehlo.constant dense<0> : tensor<i32>
    %1 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i32>) -> tensor<4x4xi32>
    %2 = stablehlo.add %0, %1 : tensor<4x4xi32>
    %3 = stablehlo.iota dim = 1 : tensor<4x4xi32>
    %4 = stablehlo.compare GE, %2, %3, SIGNED : (tensor<4x4xi32>, tensor<4x4xi32>) -> tensor<4x4xi1>
    %c_0 = stablehlo.constant dense<false> : tensor<i1>
    %5 = stablehlo.broadcast_in_dim %c_0, dims = [] : (tensor<i1>) -> tensor<4x4xi1>
    %6 = stablehlo.select %4, %arg0, %5 : tensor<4x4xi1>, tensor<4x4xi1>
    return %6 : tensor<4x4xi1>
  }
  func.func private @_where(%arg0: tensor<4x4xi1>, %arg1: tensor<4x4x4x4xf32>, %arg2: tensor<f32>) -> tensor<4x4x4x4xf32> {
    %0 = stablehlo.broadcast_in_dim %arg0, dims = [2, 3] : (tensor<4x4xi1>) -> tensor<4x4x4x4xi1>
    %1 = stablehlo.broadcast_in_dim %arg2, dims = [] : (tensor<f32>) -> tensor<4x4x4x4xf32>
    %2 = stablehlo.select %0, %arg1, %1 : tensor<4x4x4x4xi1>, tensor<4x4x4x4xf32>
    return %2 : tensor<4x4x4x4xf32>
  }
}
// -----
// attention softmax: weights used again
module @jit_with_weights {
  func.func public @main(%arg0: tensor<4x4x4x4xf32>, %arg1: tensor<4x4x4x4xf32>, %arg2: tensor<4x4x4x4xf32>) -> (tensor<4x4x4x4xf32>) {
    %0 = stablehlo.transpose %arg1, dims = [0, 1, 3, 2] : (tensor<4x4x4x4xf32>) -> tensor<4x4x4x4xf32>
    %1 = stablehlo.dot_general %arg0, %0, batching_dims = [0, 1] x [0, 1], contracting_dims = [3] x [2], precision = [DEFAULT, DEFAULT] : (tensor<4x4x4x4xf32>, tensor<4x4x4x4xf32>) -> tensor<4x4x4x4xf32>
    %cst = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %2 = stablehlo.reduce(%1 init: %cst) applies stablehlo.maximum across dimensions = [3] : (tensor<4x4x4x4xf32>, tensor<f32>) -> tensor<4x4x4xf32>
    %cst_0 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %3 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %4 = stablehlo.maximum %3, %2 : tensor<4x4x4xf32>
    %5 = stablehlo.broadcast_in_dim %4, dims = [0, 1, 2] : (tensor<4x4x4xf32>) -> tensor<4x4x4x1xf32>
    %6 = stablehlo.broadcast_in_dim %5, dims = [0, 1, 2, 3] : (tensor<4x4x4x1xf32>) -> tensor<4x4x4x4xf32>
    %7 = stablehlo.subtract %1, %6 : tensor<4x4x4x4xf32>
    %8 = stablehlo.exponential %7 : tensor<4x4x4x4xf32>
    %cst_1 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %9 = stablehlo.reduce(%8 init: %cst_1) applies stablehlo.add across dimensions = [3] : (tensor<4x4x4x4xf32>, tensor<f32>) -> tensor<4x4x4xf32>
    %10 = stablehlo.broadcast_in_dim %9, dims = [0, 1, 2] : (tensor<4x4x4xf32>) -> tensor<4x4x4x1xf32>
    %11 = stablehlo.broadcast_in_dim %10, dims = [0, 1, 2, 3] : (tensor<4x4x4x1xf32>) -> tensor<4x4x4x4xf32>
    %12 = stablehlo.divide %8, %11 : tensor<4x4x4x4xf32>
    %13 = stablehlo.dot_general %12, %arg2, batching_dims = [0, 1] x [0, 1], contracting_dims = [3] x [2], precision = [DEFAULT, DEFAULT] : (tensor<4x4x4x4xf32>, tensor<4x4x4x4xf32>) -> tensor<4x4x4x4xf32>
    %14 = stablehlo.add %13, %12 : tensor<4x4x4x4xf32>
    return %14 : tensor<4x4x4x4xf32>
  }
}
// -----
// softmax: over the queries
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4x4xf32>, %arg1: tensor<4x4x4x4xf32>, %arg2: tensor<4x4x4x4xf32>) -> (tensor<4x4x4x4xf32>) {
    %0 = stablehlo.transpose %arg1, dims = [0, 1, 3, 2] : (tensor<4x4x4x4xf32>) -> tensor<4x4x4x4xf32>
    %1 = stablehlo.dot_general %arg0, %0, batching_dims = [0, 1] x [0, 1], contracting_dims = [3] x [2], precision = [DEFAULT, DEFAULT] : (tensor<4x4x4x4xf32>, tensor<4x4x4x4xf32>) -> tensor<4x4x4x4xf32>
    %cst = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %2 = stablehlo.reduce(%1 init: %cst) applies stablehlo.maximum across dimensions = [2] : (tensor<4x4x4x4xf32>, tensor<f32>) -> tensor<4x4x4xf32>
    %cst_0 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %3 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %4 = stablehlo.maximum %3, %2 : tensor<4x4x4xf32>
    %5 = stablehlo.broadcast_in_dim %4, dims = [0, 1, 3] : (tensor<4x4x4xf32>) -> tensor<4x4x1x4xf32>
    %6 = stablehlo.broadcast_in_dim %5, dims = [0, 1, 2, 3] : (tensor<4x4x1x4xf32>) -> tensor<4x4x4x4xf32>
    %7 = stablehlo.subtract %1, %6 : tensor<4x4x4x4xf32>
    %8 = stablehlo.exponential %7 : tensor<4x4x4x4xf32>
    %cst_1 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %9 = stablehlo.reduce(%8 init: %cst_1) applies stablehlo.add across dimensions = [2] : (tensor<4x4x4x4xf32>, tensor<f32>) -> tensor<4x4x4xf32>
    %10 = stablehlo.broadcast_in_dim %9, dims = [0, 1, 3] : (tensor<4x4x4xf32>) -> tensor<4x4x1x4xf32>
    %11 = stablehlo.broadcast_in_dim %10, dims = [0, 1, 2, 3] : (tensor<4x4x1x4xf32>) -> tensor<4x4x4x4xf32>
    %12 = stablehlo.divide %8, %11 : tensor<4x4x4x4xf32>
    %13 = stablehlo.dot_general %12, %arg2, batching_dims = [0, 1] x [0, 1], contracting_dims = [3] x [2], precision = [DEFAULT, DEFAULT] : (tensor<4x4x4x4xf32>, tensor<4x4x4x4xf32>) -> tensor<4x4x4x4xf32>
    return %13 : tensor<4x4x4x4xf32>
  }
}
// -----
// softmax: capped
module @jit__lambda {
  func.func public @main(%arg0: tensor<4x4x4x4xf32>, %arg1: tensor<4x4x4x4xf32>, %arg2: tensor<4x4x4x4xf32>) -> (tensor<4x4x4x4xf32>) {
    %0 = stablehlo.transpose %arg1, dims = [0, 1, 3, 2] : (tensor<4x4x4x4xf32>) -> tensor<4x4x4x4xf32>
    %1 = stablehlo.dot_general %arg0, %0, batching_dims = [0, 1] x [0, 1], contracting_dims = [3] x [2], precision = [DEFAULT, DEFAULT] : (tensor<4x4x4x4xf32>, tensor<4x4x4x4xf32>) -> tensor<4x4x4x4xf32>
    %2 = stablehlo.tanh %1 : tensor<4x4x4x4xf32>
    %cst = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %3 = stablehlo.reduce(%2 init: %cst) applies stablehlo.maximum across dimensions = [3] : (tensor<4x4x4x4xf32>, tensor<f32>) -> tensor<4x4x4xf32>
    %cst_0 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %4 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4x4x4xf32>
    %5 = stablehlo.maximum %4, %3 : tensor<4x4x4xf32>
    %6 = stablehlo.broadcast_in_dim %5, dims = [0, 1, 2] : (tensor<4x4x4xf32>) -> tensor<4x4x4x1xf32>
    %7 = stablehlo.broadcast_in_dim %6, dims = [0, 1, 2, 3] : (tensor<4x4x4x1xf32>) -> tensor<4x4x4x4xf32>
    %8 = stablehlo.subtract %2, %7 : tensor<4x4x4x4xf32>
    %9 = stablehlo.exponential %8 : tensor<4x4x4x4xf32>
    %cst_1 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %10 = stablehlo.reduce(%9 init: %cst_1) applies stablehlo.add across dimensions = [3] : (tensor<4x4x4x4xf32>, tensor<f32>) -> tensor<4x4x4xf32>
    %11 = stablehlo.broadcast_in_dim %10, dims = [0, 1, 2] : (tensor<4x4x4xf32>) -> tensor<4x4x4x1xf32>
    %12 = stablehlo.broadcast_in_dim %11, dims = [0, 1, 2, 3] : (tensor<4x4x4x1xf32>) -> tensor<4x4x4x4xf32>
    %13 = stablehlo.divide %9, %12 : tensor<4x4x4x4xf32>
    %14 = stablehlo.dot_general %13, %arg2, batching_dims = [0, 1] x [0, 1], contracting_dims = [3] x [2], precision = [DEFAULT, DEFAULT] : (tensor<4x4x4x4xf32>, tensor<4x4x4x4xf32>) -> tensor<4x4x4x4xf32>
    return %14 : tensor<4x4x4x4xf32>
  }
}
