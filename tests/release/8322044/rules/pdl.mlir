// Written by `pdlpy convert rules/values.pdl --to pdl`.
// Unlike pdlpy, MLIR's greedy driver also folds ops and erases dead ones, ranks patterns only at
// one root, and does not refuse a rewrite that breaks an op's definition or moves a read past a
// write.

// right: priority 2 at rules/values.pdl:1:9.
pdl.pattern @right : benefit(2) {
  %type = type : i8
  %x = operand : %type
  %y = operand : %type
  %addi = operation "arith.addi"(%x, %y : !pdl.value, !pdl.value) -> (%type : !pdl.type)
  %addi_0 = result 0 of %addi
  %r = operation "arith.subi"(%addi_0, %y : !pdl.value, !pdl.value) -> (%type : !pdl.type)
  rewrite %r {
    replace %r with (%x : !pdl.value)
  }
}

// wrong: priority 1 at rules/values.pdl:2:9.
pdl.pattern @wrong : benefit(1) {
  %type = type : f32
  %x = operand : %type
  %value = attribute = 0.0 : f32
  %constant = operation "arith.constant" {"value" = %value} -> (%type : !pdl.type)
  %constant_0 = result 0 of %constant
  %r = operation "arith.addf"(%x, %constant_0 : !pdl.value, !pdl.value) -> (%type : !pdl.type)
  rewrite %r {
    replace %r with (%x : !pdl.value)
  }
}
