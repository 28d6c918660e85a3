func.func @main() -> (tensor<4xf32>, tensor<12xi32>) {
  %a = stablehlo.constant dense<[7, -7, 7, -7]> : tensor<4xi32>
  %b = stablehlo.constant dense<[2, 2, -3, -3]> : tensor<4xi32>
  // expect: fold_multiply
  %p = stablehlo.multiply %a, %b : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  // expect: fold_divide
  %q = stablehlo.divide %a, %b : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  // expect: fold_remainder
  %r = stablehlo.remainder %a, %b : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  // expect: fold_sign
  %s = stablehlo.sign %r : (tensor<4xi32>) -> tensor<4xi32>
  // expect: fold_abs
  %m = stablehlo.abs %p : (tensor<4xi32>) -> tensor<4xi32>
  // expect: fold_not
  %n = stablehlo.not %q : (tensor<4xi32>) -> tensor<4xi32>
  // expect: fold_clamp
  %c = stablehlo.clamp %s, %n, %m : (tensor<4xi32>, tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  // expect: fold_lt
  %t = stablehlo.compare LT, %a, %b : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi1>
  // expect: fold_select
  %u = stablehlo.select %t, %p, %c : (tensor<4xi1>, tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  // expect: fold_convert_to_float
  %f = stablehlo.convert %u : (tensor<4xi32>) -> tensor<4xf32>
  %all = stablehlo.concatenate %q, %r, %c, dim = 0 : (tensor<4xi32>, tensor<4xi32>, tensor<4xi32>) -> tensor<12xi32>
  return %f, %all : tensor<4xf32>, tensor<12xi32>
}

// -----

func.func @main() -> (tensor<2xi1>, tensor<2xi32>) {
  %a = stablehlo.constant dense<200> : tensor<2xui8>
  %b = stablehlo.constant dense<7> : tensor<2xui8>
  // expect: fold_unsigned_divide
  %q = stablehlo.divide %a, %b : (tensor<2xui8>, tensor<2xui8>) -> tensor<2xui8>
  // expect: fold_unsigned_subtract
  %d = stablehlo.subtract %a, %q : (tensor<2xui8>, tensor<2xui8>) -> tensor<2xui8>
  // expect: fold_gt
  %t = stablehlo.compare GT, %a, %b, UNSIGNED : (tensor<2xui8>, tensor<2xui8>) -> tensor<2xi1>
  // expect: fold_convert
  %w = stablehlo.convert %d : (tensor<2xui8>) -> tensor<2xi32>
  return %t, %w : tensor<2xi1>, tensor<2xi32>
}

// -----

func.func @main() -> (tensor<3xf32>, tensor<3xf32>, tensor<3xf64>, tensor<3xi32>, tensor<3xi1>) {
  %a = stablehlo.constant dense<[-7.5, -0.0, 2.1]> : tensor<3xf32>
  %b = stablehlo.constant dense<[2.0, 0.5, 0.3]> : tensor<3xf32>
  // expect: fold_float_remainder
  %r = stablehlo.remainder %a, %b : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32>
  // expect: fold_float_maximum
  %m = stablehlo.maximum %a, %b : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32>
  // expect: fold_float_sqrt
  %q = stablehlo.sqrt %m : (tensor<3xf32>) -> tensor<3xf32>
  // expect: fold_float_sign
  %s = stablehlo.sign %a : (tensor<3xf32>) -> tensor<3xf32>
  // expect: fold_float_convert
  %h = stablehlo.convert %q : (tensor<3xf32>) -> tensor<3xf64>
  // expect: fold_convert_from_float
  %i = stablehlo.convert %a : (tensor<3xf32>) -> tensor<3xi32>
  // expect: fold_eq
  %t = stablehlo.compare EQ, %m, %b : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xi1>
  return %r, %s, %h, %i, %t : tensor<3xf32>, tensor<3xf32>, tensor<3xf64>, tensor<3xi32>, tensor<3xi1>
}

// -----

func.func @main() -> (tensor<2x2xi1>, tensor<2x2xi1>, tensor<2x2xi32>) {
  %x_flat = stablehlo.iota dim = 0 : tensor<4xi32>
  %x_shaped = stablehlo.reshape %x_flat : (tensor<4xi32>) -> tensor<2x2xi32>
  %x = stablehlo.add %x_shaped, %x_shaped : tensor<2x2xi32>
  %y = stablehlo.reverse %x, dims = [0] : (tensor<2x2xi32>) -> tensor<2x2xi32>
  %yes = stablehlo.constant dense<true> : tensor<2x2xi1>
  %t = stablehlo.compare LT, %x, %y : (tensor<2x2xi32>, tensor<2x2xi32>) -> tensor<2x2xi1>
  // expect: boolean_eq
  %e = stablehlo.compare EQ, %t, %yes : (tensor<2x2xi1>, tensor<2x2xi1>) -> tensor<2x2xi1>
  // expect: boolean_ne_negates
  %n = stablehlo.compare NE, %t, %yes : (tensor<2x2xi1>, tensor<2x2xi1>) -> tensor<2x2xi1>
  // expect: select_lt_crossed
  %s = stablehlo.select %t, %y, %x : (tensor<2x2xi1>, tensor<2x2xi32>, tensor<2x2xi32>) -> tensor<2x2xi32>
  return %e, %n, %s : tensor<2x2xi1>, tensor<2x2xi1>, tensor<2x2xi32>
}

// -----

func.func @main() -> (tensor<1x2x3xf32>, tensor<2x1x1x3xf32>, tensor<3x1x2xf32>, tensor<3x2xf32>, tensor<2x4x3xf32>) {
  %x_flat = stablehlo.iota dim = 0 : tensor<6xf32>
  %x_shaped = stablehlo.reshape %x_flat : (tensor<6xf32>) -> tensor<2x1x3xf32>
  %x = stablehlo.add %x_shaped, %x_shaped : tensor<2x1x3xf32>
  // expect: transpose_that_reshapes
  %t = stablehlo.transpose %x, dims = [1, 0, 2] : (tensor<2x1x3xf32>) -> tensor<1x2x3xf32>
  // expect: broadcast_that_reshapes
  %b = stablehlo.broadcast_in_dim %x, dims = [0, 1, 3] : (tensor<2x1x3xf32>) -> tensor<2x1x1x3xf32>
  %u = stablehlo.transpose %x, dims = [2, 1, 0] : (tensor<2x1x3xf32>) -> tensor<3x1x2xf32>
  // expect: negate_of_transpose
  %n = stablehlo.negate %u : (tensor<3x1x2xf32>) -> tensor<3x1x2xf32>
  %r = stablehlo.reshape %x : (tensor<2x1x3xf32>) -> tensor<3x2xf32>
  // expect: abs_of_reshape
  %a = stablehlo.abs %r : (tensor<3x2xf32>) -> tensor<3x2xf32>
  %w = stablehlo.broadcast_in_dim %x, dims = [0, 1, 2] : (tensor<2x1x3xf32>) -> tensor<2x4x3xf32>
  // expect: reverse_of_broadcast
  %v = stablehlo.reverse %w, dims = [1] : (tensor<2x4x3xf32>) -> tensor<2x4x3xf32>
  return %t, %b, %n, %a, %v : tensor<1x2x3xf32>, tensor<2x1x1x3xf32>, tensor<3x1x2xf32>, tensor<3x2xf32>, tensor<2x4x3xf32>
}

// -----

func.func @main() -> (tensor<2x2x3x4xf32>, tensor<2x1x2x3xf32>, tensor<3x2x2xf32>, tensor<2x2x3xf32>) {
  %x_flat = stablehlo.iota dim = 0 : tensor<24xf32>
  %x_shaped = stablehlo.reshape %x_flat : (tensor<24xf32>) -> tensor<2x3x4xf32>
  %x = stablehlo.add %x_shaped, %x_shaped : tensor<2x3x4xf32>
  %b = stablehlo.broadcast_in_dim %x, dims = [0, 2, 3] : (tensor<2x3x4xf32>) -> tensor<2x5x3x4xf32>
  // expect: slice_of_broadcast
  %p = stablehlo.slice %b [0:2, 1:3, 0:3, 0:4] : (tensor<2x5x3x4xf32>) -> tensor<2x2x3x4xf32>
  %c = stablehlo.broadcast_in_dim %x, dims = [1, 2, 3] : (tensor<2x3x4xf32>) -> tensor<3x2x3x4xf32>
  // expect: slice_into_broadcast
  %q = stablehlo.slice %c [1:3, 1:2, 0:2, 1:4] : (tensor<3x2x3x4xf32>) -> tensor<2x1x2x3xf32>
  %t = stablehlo.transpose %x, dims = [2, 0, 1] : (tensor<2x3x4xf32>) -> tensor<4x2x3xf32>
  // expect: slice_into_transpose
  %r = stablehlo.slice %t [1:4, 0:2, 1:3] : (tensor<4x2x3xf32>) -> tensor<3x2x2xf32>
  %v = stablehlo.reverse %x, dims = [2] : (tensor<2x3x4xf32>) -> tensor<2x3x4xf32>
  // expect: slice_into_reverse
  %s = stablehlo.slice %v [0:2, 1:3, 0:3] : (tensor<2x3x4xf32>) -> tensor<2x2x3xf32>
  return %p, %q, %r, %s : tensor<2x2x3x4xf32>, tensor<2x1x2x3xf32>, tensor<3x2x2xf32>, tensor<2x2x3xf32>
}

// -----

func.func @main() -> (tensor<2x2x3x4xf32>, tensor<1x2x2x2xf32>, tensor<2x1x2xf32>) {
  %x_flat = stablehlo.iota dim = 0 : tensor<24xf32>
  %x_shaped = stablehlo.reshape %x_flat : (tensor<24xf32>) -> tensor<2x3x4xf32>
  %x = stablehlo.add %x_shaped, %x_shaped : tensor<2x3x4xf32>
  %i = stablehlo.constant dense<1> : tensor<i32>
  %j = stablehlo.constant dense<-2> : tensor<i32>
  %k = stablehlo.constant dense<9> : tensor<i32>
  %b = stablehlo.broadcast_in_dim %x, dims = [1, 2, 3] : (tensor<2x3x4xf32>) -> tensor<5x2x3x4xf32>
  // expect: dynamic_slice_of_broadcast
  %p = stablehlo.dynamic_slice %b, %i, %j, %k, %i, sizes = [2, 2, 3, 4] : (tensor<5x2x3x4xf32>, tensor<i32>, tensor<i32>, tensor<i32>, tensor<i32>) -> tensor<2x2x3x4xf32>
  %c = stablehlo.broadcast_in_dim %x, dims = [0, 2, 3] : (tensor<2x3x4xf32>) -> tensor<2x3x3x4xf32>
  // expect: dynamic_slice_into_broadcast
  %q = stablehlo.dynamic_slice %c, %k, %i, %j, %i, sizes = [1, 2, 2, 2] : (tensor<2x3x3x4xf32>, tensor<i32>, tensor<i32>, tensor<i32>, tensor<i32>) -> tensor<1x2x2x2xf32>
  %t = stablehlo.transpose %x, dims = [2, 0, 1] : (tensor<2x3x4xf32>) -> tensor<4x2x3xf32>
  // expect: dynamic_slice_into_transpose
  %r = stablehlo.dynamic_slice %t, %i, %j, %k, sizes = [2, 1, 2] : (tensor<4x2x3xf32>, tensor<i32>, tensor<i32>, tensor<i32>) -> tensor<2x1x2xf32>
  return %p, %q, %r : tensor<2x2x3x4xf32>, tensor<1x2x2x2xf32>, tensor<2x1x2xf32>
}

// -----

func.func @main() -> (tensor<4x2xf32>, tensor<3xf32>) {
  %x_flat = stablehlo.iota dim = 0 : tensor<12xf32>
  %x_shaped = stablehlo.reshape %x_flat : (tensor<12xf32>) -> tensor<4x3xf32>
  %x = stablehlo.add %x_shaped, %x_shaped : tensor<4x3xf32>
  %i = stablehlo.constant dense<7> : tensor<1xi32>
  %j = stablehlo.constant dense<2> : tensor<i32>
  // expect: gather_of_window
  %w = "stablehlo.gather"(%x, %i) {dimension_numbers = #stablehlo.gather<offset_dims = [0, 1], start_index_map = [1], index_vector_dim = 0>, slice_sizes = array<i64: 4, 2>} : (tensor<4x3xf32>, tensor<1xi32>) -> tensor<4x2xf32>
  // expect: gather_of_row
  %r = "stablehlo.gather"(%x, %j) {dimension_numbers = #stablehlo.gather<offset_dims = [0], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 0>, slice_sizes = array<i64: 1, 3>} : (tensor<4x3xf32>, tensor<i32>) -> tensor<3xf32>
  return %w, %r : tensor<4x2xf32>, tensor<3xf32>
}

// -----

func.func @main() -> (tensor<4x2xf32>, tensor<2x8xf32>, tensor<1x2xf32>, tensor<2x2xf32>) {
  %x_flat = stablehlo.iota dim = 0 : tensor<4xf32>
  %x_shaped = stablehlo.reshape %x_flat : (tensor<4xf32>) -> tensor<2x2xf32>
  %x = stablehlo.add %x_shaped, %x_shaped : tensor<2x2xf32>
  %y = stablehlo.negate %x : (tensor<2x2xf32>) -> tensor<2x2xf32>
  // expect: empty_result
  %e = stablehlo.iota dim = 1 : tensor<0x2xf32>
  // expect: empty_part_of_3
  %a = stablehlo.concatenate %x, %e, %y, dim = 0 : (tensor<2x2xf32>, tensor<0x2xf32>, tensor<2x2xf32>) -> tensor<4x2xf32>
  %b = stablehlo.concatenate %y, %x, dim = 1 : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x4xf32>
  // expect: nested_2_second_of_3
  %c = stablehlo.concatenate %x, %b, %y, dim = 1 : (tensor<2x2xf32>, tensor<2x4xf32>, tensor<2x2xf32>) -> tensor<2x8xf32>
  %d = stablehlo.concatenate %x, %x, %y, dim = 0 : (tensor<2x2xf32>, tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<6x2xf32>
  // expect: slice_of_part_2_of_3
  %p = stablehlo.slice %d [5:6, 0:2] : (tensor<6x2xf32>) -> tensor<1x2xf32>
  %f = stablehlo.concatenate %y, %x, %y, %x, dim = 0 : (tensor<2x2xf32>, tensor<2x2xf32>, tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<8x2xf32>
  // expect: slice_before_last_of_4
  %q = stablehlo.slice %f [3:6:2, 0:2] : (tensor<8x2xf32>) -> tensor<2x2xf32>
  return %a, %c, %p, %q : tensor<4x2xf32>, tensor<2x8xf32>, tensor<1x2xf32>, tensor<2x2xf32>
}

// -----

func.func @main() -> (tensor<2x7xf32>, tensor<4xf32>, tensor<4xf32>, tensor<1x3xf32>, tensor<1x4xf32>) {
  %x_flat = stablehlo.iota dim = 0 : tensor<4xf32>
  %x_shaped = stablehlo.reshape %x_flat : (tensor<4xf32>) -> tensor<1x4xf32>
  %x = stablehlo.add %x_shaped, %x_shaped : tensor<1x4xf32>
  %c = stablehlo.constant dense<3.0> : tensor<f32>
  // expect: needless_gaps
  %g = stablehlo.pad %x, %c, low = [1, 0], high = [0, 0], interior = [2, 1] : (tensor<1x4xf32>, tensor<f32>) -> tensor<2x7xf32>
  %s = stablehlo.cosine %c : (tensor<f32>) -> tensor<f32>
  %b = stablehlo.broadcast_in_dim %s, dims = [] : (tensor<f32>) -> tensor<2xf32>
  // expect: pad_of_filled
  %f = stablehlo.pad %b, %s, low = [1], high = [1], interior = [0] : (tensor<2xf32>, tensor<f32>) -> tensor<4xf32>
  // expect: reduce_one_by_add
  %r = "stablehlo.reduce"(%x, %c) ({
  ^bb0(%left: tensor<f32>, %right: tensor<f32>):
    %both = stablehlo.add %left, %right : tensor<f32>
    stablehlo.return %both : tensor<f32>
  }) {dimensions = array<i64: 0>} : (tensor<1x4xf32>, tensor<f32>) -> tensor<4xf32>
  %p = stablehlo.pad %x, %c, low = [0, 1], high = [0, 2], interior = [0, 0] : (tensor<1x4xf32>, tensor<f32>) -> tensor<1x7xf32>
  // expect: window_of_pad
  %w = "stablehlo.reduce_window"(%p, %c) ({
  ^bb0(%left: tensor<f32>, %right: tensor<f32>):
    %both = stablehlo.maximum %left, %right : tensor<f32>
    stablehlo.return %both : tensor<f32>
  }) {window_dimensions = array<i64: 1, 3>, window_strides = array<i64: 1, 2>} : (tensor<1x7xf32>, tensor<f32>) -> tensor<1x3xf32>
  // expect: window_of_one_by_maximum
  %o = "stablehlo.reduce_window"(%x, %c) ({
  ^bb0(%left: tensor<f32>, %right: tensor<f32>):
    %both = stablehlo.maximum %left, %right : tensor<f32>
    stablehlo.return %both : tensor<f32>
  }) {window_dimensions = array<i64: 1, 1>} : (tensor<1x4xf32>, tensor<f32>) -> tensor<1x4xf32>
  return %g, %f, %r, %w, %o : tensor<2x7xf32>, tensor<4xf32>, tensor<4xf32>, tensor<1x3xf32>, tensor<1x4xf32>
}

// -----

func.func @main() -> (tensor<2x5x3xf32>) {
  %x_flat = stablehlo.iota dim = 0 : tensor<24xf32>
  %x_shaped = stablehlo.reshape %x_flat : (tensor<24xf32>) -> tensor<2x3x4xf32>
  %x = stablehlo.add %x_shaped, %x_shaped : tensor<2x3x4xf32>
  %y_flat = stablehlo.iota dim = 0 : tensor<40xf32>
  %y_shaped = stablehlo.reshape %y_flat : (tensor<40xf32>) -> tensor<2x4x5xf32>
  %y = stablehlo.add %y_shaped, %y_shaped : tensor<2x4x5xf32>
  %d = stablehlo.dot_general %x, %y, batching_dims = [0] x [0], contracting_dims = [2] x [1], precision = [DEFAULT, DEFAULT] : (tensor<2x3x4xf32>, tensor<2x4x5xf32>) -> tensor<2x3x5xf32>
  // expect: transpose_of_dot
  %t = stablehlo.transpose %d, dims = [0, 2, 1] : (tensor<2x3x5xf32>) -> tensor<2x5x3xf32>
  return %t : tensor<2x5x3xf32>
}

// -----

func.func @main() -> (tensor<2x4x3x3xf32>) {
  %x_flat = stablehlo.iota dim = 0 : tensor<48xf32>
  %x_shaped = stablehlo.reshape %x_flat : (tensor<48xf32>) -> tensor<2x3x4x2xf32>
  %x = stablehlo.add %x_shaped, %x_shaped : tensor<2x3x4x2xf32>
  %k_flat = stablehlo.iota dim = 0 : tensor<24xf32>
  %k_shaped = stablehlo.reshape %k_flat : (tensor<24xf32>) -> tensor<2x2x2x3xf32>
  %k = stablehlo.add %k_shaped, %k_shaped : tensor<2x2x2x3xf32>
  %z = stablehlo.constant dense<0.0> : tensor<f32>
  %p = stablehlo.pad %x, %z, low = [0, 1, 0, 0], high = [0, 0, 2, 0], interior = [0, 0, 0, 0] : (tensor<2x3x4x2xf32>, tensor<f32>) -> tensor<2x4x6x2xf32>
  // expect: convolution_of_pad
  %c = stablehlo.convolution(%p, %k) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f],
    window = {stride = [1, 2], pad = [[0, 1], [1, 0]], lhs_dilate = [1, 1], rhs_dilate = [1, 1], reverse = [false, false]}
    {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<2x4x6x2xf32>, tensor<2x2x2x3xf32>) -> tensor<2x4x3x3xf32>
  return %c : tensor<2x4x3x3xf32>
}

// -----

func.func @main() -> (tensor<2x3x2x2xf32>) {
  %x_flat = stablehlo.iota dim = 0 : tensor<48xf32>
  %x_shaped = stablehlo.reshape %x_flat : (tensor<48xf32>) -> tensor<2x2x3x4xf32>
  %x = stablehlo.add %x_shaped, %x_shaped : tensor<2x2x3x4xf32>
  %k_flat = stablehlo.iota dim = 0 : tensor<24xf32>
  %k_shaped = stablehlo.reshape %k_flat : (tensor<24xf32>) -> tensor<3x2x2x2xf32>
  %k = stablehlo.add %k_shaped, %k_shaped : tensor<3x2x2x2xf32>
  %t = stablehlo.transpose %x, dims = [0, 2, 3, 1] : (tensor<2x2x3x4xf32>) -> tensor<2x3x4x2xf32>
  %u = stablehlo.transpose %k, dims = [2, 3, 1, 0] : (tensor<3x2x2x2xf32>) -> tensor<2x2x2x3xf32>
  // expect: convolution_of_transpose
  %c = stablehlo.convolution(%t, %u) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f],
    window = {stride = [1, 2], pad = [[0, 0], [0, 0]], lhs_dilate = [1, 1], rhs_dilate = [1, 1], reverse = [false, false]}
    {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<2x3x4x2xf32>, tensor<2x2x2x3xf32>) -> tensor<2x2x2x3xf32>
  // expect: transpose_of_convolution
  %r = stablehlo.transpose %c, dims = [0, 3, 1, 2] : (tensor<2x2x2x3xf32>) -> tensor<2x3x2x2xf32>
  return %r : tensor<2x3x2x2xf32>
}

// -----

func.func @main() -> tensor<2x4x2xf32> {
  %i = stablehlo.iota dim = 1 : tensor<3x5xf32>
  // expect: slice_of_iota
  %s = stablehlo.slice %i [1:3, 0:3] : (tensor<3x5xf32>) -> tensor<2x3xf32>
  %x = stablehlo.negate %s : tensor<2x3xf32>
  %c = stablehlo.constant dense<3.0> : tensor<f32>
  %b = stablehlo.broadcast_in_dim %x, dims = [0, 1] : (tensor<2x3xf32>) -> tensor<2x3x2xf32>
  // expect: pad_into_broadcast
  %p = stablehlo.pad %b, %c, low = [0, 2, 0], high = [0, -1, 0], interior = [0, 0, 0] : (tensor<2x3x2xf32>, tensor<f32>) -> tensor<2x4x2xf32>
  return %p : tensor<2x4x2xf32>
}
