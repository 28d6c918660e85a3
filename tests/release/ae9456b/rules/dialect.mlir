// Rules in the pdl dialect. The last needs a function that nobody supplies.
pdl.pattern @add_zero : benefit(2) {
  %type = type : i32
  %x = operand : %type
  %zero = attribute = 0 : i32
  %constant = operation "arith.constant" {"value" = %zero} -> (%type : !pdl.type)
  %c = result 0 of %constant
  %sum = operation "arith.addi"(%c, %x : !pdl.value, !pdl.value) -> (%type : !pdl.type)
  rewrite %sum {
    replace %sum with (%x : !pdl.value)
  }
}
pdl.pattern @rename : benefit(1) {
  %all = operands
  %types = types
  %op = operation "toy.sum"(%all : !pdl.range<value>) -> (%types : !pdl.range<type>)
  %key = attribute = "kept"
  apply_native_constraint "hasAttr"(%op, %key : !pdl.operation, !pdl.attribute) {isNegated = true}
  rewrite %op {
    %new = operation "toy.total"(%all : !pdl.range<value>) -> (%types : !pdl.range<type>)
    replace %op with %new
  }
}
pdl.pattern @foreign : benefit(1) {
  %op = operation "toy.foreign"
  apply_native_constraint "writtenInCpp"(%op : !pdl.operation)
  rewrite %op {
    erase %op
  }
}
