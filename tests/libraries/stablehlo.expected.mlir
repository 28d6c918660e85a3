func.func @main() -> (tensor<4xf32>, tensor<12xi32>) {
  %pdl_15 = "stablehlo.constant"() {value = dense<[3, -3, -2, 2]> : tensor<4xi32>} : () -> tensor<4xi32>
  %pdl_13 = "stablehlo.constant"() {value = dense<[1, -1, 1, -1]> : tensor<4xi32>} : () -> tensor<4xi32>
  %pdl_19 = "stablehlo.constant"() {value = dense<[1, 2, 1, -1]> : tensor<4xi32>} : () -> tensor<4xi32>
  %pdl_21 = "stablehlo.constant"() {value = dense<[1.0, -14.0, 1.0, 21.0]> : tensor<4xf32>} : () -> tensor<4xf32>
  %all = stablehlo.concatenate %pdl_15, %pdl_13, %pdl_19, dim = 0 : (tensor<4xi32>, tensor<4xi32>, tensor<4xi32>) -> tensor<12xi32>
  return %pdl_21, %all : tensor<4xf32>, tensor<12xi32>
}

// -----

func.func @main() -> (tensor<2xi1>, tensor<2xi32>) {
  %pdl_11 = "stablehlo.constant"() {value = dense<1> : tensor<2xi1>} : () -> tensor<2xi1>
  %pdl_10 = "stablehlo.constant"() {value = dense<172> : tensor<2xi32>} : () -> tensor<2xi32>
  return %pdl_11, %pdl_10 : tensor<2xi1>, tensor<2xi32>
}

// -----

func.func @main() -> (tensor<3xf32>, tensor<3xf32>, tensor<3xf64>, tensor<3xi32>, tensor<3xi1>) {
  %pdl_8 = "stablehlo.constant"() {value = dense<[-1.5, -0.0, 0.29999983310699463]> : tensor<3xf32>} : () -> tensor<3xf32>
  %pdl_4 = "stablehlo.constant"() {value = dense<[-1.0, -0.0, 1.0]> : tensor<3xf32>} : () -> tensor<3xf32>
  %pdl_7 = "stablehlo.constant"() {value = dense<[1.4142135381698608, 0.7071067690849304, 1.4491376876831055]> : tensor<3xf64>} : () -> tensor<3xf64>
  %pdl_1 = "stablehlo.constant"() {value = dense<[-7, 0, 2]> : tensor<3xi32>} : () -> tensor<3xi32>
  %pdl_9 = "stablehlo.constant"() {value = dense<[1, 1, 0]> : tensor<3xi1>} : () -> tensor<3xi1>
  return %pdl_8, %pdl_4, %pdl_7, %pdl_1, %pdl_9 : tensor<3xf32>, tensor<3xf32>, tensor<3xf64>, tensor<3xi32>, tensor<3xi1>
}

// -----

func.func @main() -> (tensor<2x2xi1>, tensor<2x2xi1>, tensor<2x2xi32>) {
  %x_flat = stablehlo.iota dim = 0 : tensor<4xi32>
  %x_shaped = stablehlo.reshape %x_flat : (tensor<4xi32>) -> tensor<2x2xi32>
  %x = stablehlo.add %x_shaped, %x_shaped : tensor<2x2xi32>
  %y = stablehlo.reverse %x, dims = [0] : (tensor<2x2xi32>) -> tensor<2x2xi32>
  %t = stablehlo.compare LT, %x, %y : (tensor<2x2xi32>, tensor<2x2xi32>) -> tensor<2x2xi1>
  %pdl_59 = "stablehlo.not"(%t) : (tensor<2x2xi1>) -> tensor<2x2xi1>
  %pdl_26 = "stablehlo.maximum"(%x, %y) : (tensor<2x2xi32>, tensor<2x2xi32>) -> tensor<2x2xi32>
  return %t, %pdl_59, %pdl_26 : tensor<2x2xi1>, tensor<2x2xi1>, tensor<2x2xi32>
}

// -----

func.func @main() -> (tensor<1x2x3xf32>, tensor<2x1x1x3xf32>, tensor<3x1x2xf32>, tensor<3x2xf32>, tensor<2x4x3xf32>) {
  %x_flat = stablehlo.iota dim = 0 : tensor<6xf32>
  %x_shaped = stablehlo.reshape %x_flat : (tensor<6xf32>) -> tensor<2x1x3xf32>
  %x = stablehlo.add %x_shaped, %x_shaped : tensor<2x1x3xf32>
  %pdl_74 = "stablehlo.reshape"(%x) : (tensor<2x1x3xf32>) -> tensor<1x2x3xf32>
  %pdl_62 = "stablehlo.reshape"(%x) : (tensor<2x1x3xf32>) -> tensor<2x1x1x3xf32>
  %pdl_57 = "stablehlo.negate"(%x) : (tensor<2x1x3xf32>) -> tensor<2x1x3xf32>
  %pdl_58 = "stablehlo.transpose"(%pdl_57) {permutation = array<i64: 2, 1, 0>} : (tensor<2x1x3xf32>) -> tensor<3x1x2xf32>
  %pdl_55 = "stablehlo.abs"(%x) : (tensor<2x1x3xf32>) -> tensor<2x1x3xf32>
  %pdl_56 = "stablehlo.reshape"(%pdl_55) : (tensor<2x1x3xf32>) -> tensor<3x2xf32>
  %w = stablehlo.broadcast_in_dim %x, dims = [0, 1, 2] : (tensor<2x1x3xf32>) -> tensor<2x4x3xf32>
  return %pdl_74, %pdl_62, %pdl_58, %pdl_56, %w : tensor<1x2x3xf32>, tensor<2x1x1x3xf32>, tensor<3x1x2xf32>, tensor<3x2xf32>, tensor<2x4x3xf32>
}

// -----

func.func @main() -> (tensor<2x2x3x4xf32>, tensor<2x1x2x3xf32>, tensor<3x2x2xf32>, tensor<2x2x3xf32>) {
  %x_flat = stablehlo.iota dim = 0 : tensor<24xf32>
  %x_shaped = stablehlo.reshape %x_flat : (tensor<24xf32>) -> tensor<2x3x4xf32>
  %x = stablehlo.add %x_shaped, %x_shaped : tensor<2x3x4xf32>
  %pdl_38 = "stablehlo.broadcast_in_dim"(%x) {broadcast_dimensions = array<i64: 0, 2, 3>} : (tensor<2x3x4xf32>) -> tensor<2x2x3x4xf32>
  %pdl_53 = "stablehlo.slice"(%x) {start_indices = array<i64: 1, 0, 1>, limit_indices = array<i64: 2, 2, 4>, strides = array<i64: 1, 1, 1>} : (tensor<2x3x4xf32>) -> tensor<1x2x3xf32>
  %pdl_54 = "stablehlo.broadcast_in_dim"(%pdl_53) {broadcast_dimensions = array<i64: 1, 2, 3>} : (tensor<1x2x3xf32>) -> tensor<2x1x2x3xf32>
  %pdl_51 = "stablehlo.slice"(%x) {start_indices = array<i64: 0, 1, 1>, limit_indices = array<i64: 2, 3, 4>, strides = array<i64: 1, 1, 1>} : (tensor<2x3x4xf32>) -> tensor<2x2x3xf32>
  %pdl_52 = "stablehlo.transpose"(%pdl_51) {permutation = array<i64: 2, 0, 1>} : (tensor<2x2x3xf32>) -> tensor<3x2x2xf32>
  %pdl_50 = "stablehlo.reverse"(%pdl_51) {dimensions = array<i64: 2>} : (tensor<2x2x3xf32>) -> tensor<2x2x3xf32>
  return %pdl_38, %pdl_54, %pdl_52, %pdl_50 : tensor<2x2x3x4xf32>, tensor<2x1x2x3xf32>, tensor<3x2x2xf32>, tensor<2x2x3xf32>
}

// -----

func.func @main() -> (tensor<2x2x3x4xf32>, tensor<1x2x2x2xf32>, tensor<2x1x2xf32>) {
  %x_flat = stablehlo.iota dim = 0 : tensor<24xf32>
  %x_shaped = stablehlo.reshape %x_flat : (tensor<24xf32>) -> tensor<2x3x4xf32>
  %x = stablehlo.add %x_shaped, %x_shaped : tensor<2x3x4xf32>
  %pdl_32 = "stablehlo.broadcast_in_dim"(%x) {broadcast_dimensions = array<i64: 1, 2, 3>} : (tensor<2x3x4xf32>) -> tensor<2x2x3x4xf32>
  %pdl_73 = "stablehlo.slice"(%x) {start_indices = array<i64: 1, 0, 1>, limit_indices = array<i64: 2, 2, 3>, strides = array<i64: 1, 1, 1>} : (tensor<2x3x4xf32>) -> tensor<1x2x2xf32>
  %pdl_48 = "stablehlo.broadcast_in_dim"(%pdl_73) {broadcast_dimensions = array<i64: 0, 2, 3>} : (tensor<1x2x2xf32>) -> tensor<1x2x2x2xf32>
  %pdl_72 = "stablehlo.slice"(%x) {start_indices = array<i64: 0, 1, 1>, limit_indices = array<i64: 1, 3, 3>, strides = array<i64: 1, 1, 1>} : (tensor<2x3x4xf32>) -> tensor<1x2x2xf32>
  %pdl_46 = "stablehlo.transpose"(%pdl_72) {permutation = array<i64: 2, 0, 1>} : (tensor<1x2x2xf32>) -> tensor<2x1x2xf32>
  return %pdl_32, %pdl_48, %pdl_46 : tensor<2x2x3x4xf32>, tensor<1x2x2x2xf32>, tensor<2x1x2xf32>
}

// -----

func.func @main() -> (tensor<4x2xf32>, tensor<3xf32>) {
  %x_flat = stablehlo.iota dim = 0 : tensor<12xf32>
  %x_shaped = stablehlo.reshape %x_flat : (tensor<12xf32>) -> tensor<4x3xf32>
  %x = stablehlo.add %x_shaped, %x_shaped : tensor<4x3xf32>
  %pdl_71 = "stablehlo.slice"(%x) {start_indices = array<i64: 0, 1>, limit_indices = array<i64: 4, 3>, strides = array<i64: 1, 1>} : (tensor<4x3xf32>) -> tensor<4x2xf32>
  %pdl_60 = "stablehlo.slice"(%x) {start_indices = array<i64: 2, 0>, limit_indices = array<i64: 3, 3>, strides = array<i64: 1, 1>} : (tensor<4x3xf32>) -> tensor<1x3xf32>
  %pdl_61 = "stablehlo.reshape"(%pdl_60) : (tensor<1x3xf32>) -> tensor<3xf32>
  return %pdl_71, %pdl_61 : tensor<4x2xf32>, tensor<3xf32>
}

// -----

func.func @main() -> (tensor<4x2xf32>, tensor<2x8xf32>, tensor<1x2xf32>, tensor<2x2xf32>) {
  %x_flat = stablehlo.iota dim = 0 : tensor<4xf32>
  %x_shaped = stablehlo.reshape %x_flat : (tensor<4xf32>) -> tensor<2x2xf32>
  %x = stablehlo.add %x_shaped, %x_shaped : tensor<2x2xf32>
  %y = stablehlo.negate %x : (tensor<2x2xf32>) -> tensor<2x2xf32>
  %pdl_22 = "stablehlo.concatenate"(%x, %y) {dimension = 0 : i64} : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<4x2xf32>
  %pdl_25 = "stablehlo.concatenate"(%x, %y, %x, %y) {dimension = 1 : i64} : (tensor<2x2xf32>, tensor<2x2xf32>, tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x8xf32>
  %pdl_31 = "stablehlo.slice"(%y) {start_indices = array<i64: 1, 0>, limit_indices = array<i64: 2, 2>, strides = array<i64: 1, 1>} : (tensor<2x2xf32>) -> tensor<1x2xf32>
  %pdl_41 = "stablehlo.concatenate"(%x, %y) {dimension = 0 : i64} : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<4x2xf32>
  %pdl_42 = "stablehlo.slice"(%pdl_41) {start_indices = array<i64: 1, 0>, limit_indices = array<i64: 4, 2>, strides = array<i64: 2, 1>} : (tensor<4x2xf32>) -> tensor<2x2xf32>
  return %pdl_22, %pdl_25, %pdl_31, %pdl_42 : tensor<4x2xf32>, tensor<2x8xf32>, tensor<1x2xf32>, tensor<2x2xf32>
}

// -----

func.func @main() -> (tensor<2x7xf32>, tensor<4xf32>, tensor<4xf32>, tensor<1x3xf32>, tensor<1x4xf32>) {
  %x_flat = stablehlo.iota dim = 0 : tensor<4xf32>
  %x_shaped = stablehlo.reshape %x_flat : (tensor<4xf32>) -> tensor<1x4xf32>
  %x = stablehlo.add %x_shaped, %x_shaped : tensor<1x4xf32>
  %c = stablehlo.constant dense<3.0> : tensor<f32>
  %pdl_70 = "stablehlo.pad"(%x, %c) {edge_padding_low = array<i64: 1, 0>, edge_padding_high = array<i64: 0, 0>, interior_padding = array<i64: 0, 1>} : (tensor<1x4xf32>, tensor<f32>) -> tensor<2x7xf32>
  %s = stablehlo.cosine %c : (tensor<f32>) -> tensor<f32>
  %pdl_30 = "stablehlo.broadcast_in_dim"(%s) {broadcast_dimensions = array<i64>} : (tensor<f32>) -> tensor<4xf32>
  %pdl_66 = "stablehlo.reshape"(%x) : (tensor<1x4xf32>) -> tensor<4xf32>
  %pdl_69 = "stablehlo.constant"() {value = dense<3.0> : tensor<4xf32>} : () -> tensor<4xf32>
  %pdl_68 = "stablehlo.add"(%pdl_66, %pdl_69) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  %pdl_34 = "stablehlo.reduce_window"(%x, %c) ({
  ^bb0(%pdl_35: tensor<f32>, %pdl_36: tensor<f32>):
    %pdl_37 = stablehlo.maximum %pdl_35, %pdl_36 : tensor<f32>
    stablehlo.return %pdl_37 : tensor<f32>
  }) {window_dimensions = array<i64: 1, 3>, window_strides = array<i64: 1, 2>, padding = dense<[[0, 0], [1, 2]]> : tensor<2x2xi64>} : (tensor<1x4xf32>, tensor<f32>) -> tensor<1x3xf32>
  %pdl_65 = "stablehlo.constant"() {value = dense<3.0> : tensor<1x4xf32>} : () -> tensor<1x4xf32>
  %pdl_64 = "stablehlo.maximum"(%x, %pdl_65) : (tensor<1x4xf32>, tensor<1x4xf32>) -> tensor<1x4xf32>
  return %pdl_70, %pdl_30, %pdl_68, %pdl_34, %pdl_64 : tensor<2x7xf32>, tensor<4xf32>, tensor<4xf32>, tensor<1x3xf32>, tensor<1x4xf32>
}

// -----

func.func @main() -> (tensor<2x5x3xf32>) {
  %x_flat = stablehlo.iota dim = 0 : tensor<24xf32>
  %x_shaped = stablehlo.reshape %x_flat : (tensor<24xf32>) -> tensor<2x3x4xf32>
  %x = stablehlo.add %x_shaped, %x_shaped : tensor<2x3x4xf32>
  %y_flat = stablehlo.iota dim = 0 : tensor<40xf32>
  %y_shaped = stablehlo.reshape %y_flat : (tensor<40xf32>) -> tensor<2x4x5xf32>
  %y = stablehlo.add %y_shaped, %y_shaped : tensor<2x4x5xf32>
  %pdl_29 = "stablehlo.dot_general"(%y, %x) {dot_dimension_numbers = #stablehlo.dot< lhs_batching_dimensions = [0], rhs_batching_dimensions = [0], lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [2]>, precision_config = [#stablehlo<precision DEFAULT>, #stablehlo<precision DEFAULT>]} : (tensor<2x4x5xf32>, tensor<2x3x4xf32>) -> tensor<2x5x3xf32>
  return %pdl_29 : tensor<2x5x3xf32>
}

// -----

func.func @main() -> (tensor<2x4x3x3xf32>) {
  %x_flat = stablehlo.iota dim = 0 : tensor<48xf32>
  %x_shaped = stablehlo.reshape %x_flat : (tensor<48xf32>) -> tensor<2x3x4x2xf32>
  %x = stablehlo.add %x_shaped, %x_shaped : tensor<2x3x4x2xf32>
  %k_flat = stablehlo.iota dim = 0 : tensor<24xf32>
  %k_shaped = stablehlo.reshape %k_flat : (tensor<24xf32>) -> tensor<2x2x2x3xf32>
  %k = stablehlo.add %k_shaped, %k_shaped : tensor<2x2x2x3xf32>
  %pdl_23 = "stablehlo.convolution"(%x, %k) {dimension_numbers = #stablehlo.conv<[b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f]>, window_strides = array<i64: 1, 2>, padding = dense<[[1, 1], [1, 2]]> : tensor<2x2xi64>, lhs_dilation = array<i64: 1, 1>, rhs_dilation = array<i64: 1, 1>, window_reversal = array<i1: false, false>, batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<2x3x4x2xf32>, tensor<2x2x2x3xf32>) -> tensor<2x4x3x3xf32>
  return %pdl_23 : tensor<2x4x3x3xf32>
}

// -----

func.func @main() -> (tensor<2x3x2x2xf32>) {
  %x_flat = stablehlo.iota dim = 0 : tensor<48xf32>
  %x_shaped = stablehlo.reshape %x_flat : (tensor<48xf32>) -> tensor<2x2x3x4xf32>
  %x = stablehlo.add %x_shaped, %x_shaped : tensor<2x2x3x4xf32>
  %k_flat = stablehlo.iota dim = 0 : tensor<24xf32>
  %k_shaped = stablehlo.reshape %k_flat : (tensor<24xf32>) -> tensor<3x2x2x2xf32>
  %k = stablehlo.add %k_shaped, %k_shaped : tensor<3x2x2x2xf32>
  %pdl_28 = "stablehlo.convolution"(%x, %k) {dimension_numbers = #stablehlo.conv<raw input_batch_dimension = 0, input_feature_dimension = 1, input_spatial_dimensions = [2, 3], kernel_input_feature_dimension = 1, kernel_output_feature_dimension = 0, kernel_spatial_dimensions = [2, 3], output_batch_dimension = 0, output_feature_dimension = 1, output_spatial_dimensions = [2, 3]>, window_strides = array<i64: 1, 2>, padding = dense<[[0, 0], [0, 0]]> : tensor<2x2xi64>, lhs_dilation = array<i64: 1, 1>, rhs_dilation = array<i64: 1, 1>, window_reversal = array<i1: false, false>, batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<2x2x3x4xf32>, tensor<3x2x2x2xf32>) -> tensor<2x3x2x2xf32>
  return %pdl_28 : tensor<2x3x2x2xf32>
}

// -----

func.func @main() -> tensor<2x4x2xf32> {
  %pdl_33 = "stablehlo.iota"() {iota_dimension = 1 : i64} : () -> tensor<2x3xf32>
  %x = stablehlo.negate %pdl_33 : tensor<2x3xf32>
  %c = stablehlo.constant dense<3.0> : tensor<f32>
  %pdl_43 = "stablehlo.pad"(%x, %c) {edge_padding_low = array<i64: 0, 2>, edge_padding_high = array<i64: 0, -1>, interior_padding = array<i64: 0, 0>} : (tensor<2x3xf32>, tensor<f32>) -> tensor<2x4xf32>
  %pdl_44 = "stablehlo.broadcast_in_dim"(%pdl_43) {broadcast_dimensions = array<i64: 0, 1>} : (tensor<2x4xf32>) -> tensor<2x4x2xf32>
  return %pdl_44 : tensor<2x4x2xf32>
}
