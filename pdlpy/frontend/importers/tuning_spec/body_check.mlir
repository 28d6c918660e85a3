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
