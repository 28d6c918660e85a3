!any = tensor<*xf32>

// For a vector, its squared length. For a matrix, that of each row.
func.func private @squares(%x: !any) -> !any {
  %squared = grid.times %x, %x : !any
  %sum = grid.total %squared : !any -> !any
  return %sum : !any
}

func.func private @by_columns(%x: !any) -> !any {
  %turned = grid.flip %x : !any -> !any
  %sums = call @squares(%turned) : (!any) -> !any
  return %sums : !any
}

func.func @main() {
  %matrix = grid.literal dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]> : tensor<2x3xf32> -> !any
  %offset = grid.literal dense<[0.5, 0.25, 0.0]> : tensor<3xf32> -> !any
  %columns = call @by_columns(%matrix) : (!any) -> !any
  %moved = grid.plus %columns, %offset : !any
  grid.show %moved : !any
  %rows = call @squares(%matrix) : (!any) -> !any
  %all = call @squares(%rows) : (!any) -> !any
  grid.show %all : !any
  return
}
