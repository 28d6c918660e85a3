// gelu: exact f32
module @m1 {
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
// softmax: library f32
module @m2 {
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
// rms_norm: flax f32
module @m3 {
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
