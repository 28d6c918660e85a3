pdl.pattern @add_zero : benefit(2) {
  %type = pdl.type : i32
  %x = pdl.operand : %type
  %zero = pdl.attribute = 0 : i32
  %constant = pdl.operation "arith.constant" {"value" = %zero} -> (%type : !pdl.type)
  %c = pdl.result 0 of %constant
  %sum = pdl.operation "arith.addi"(%x, %c : !pdl.value, !pdl.value) -> (%type : !pdl.type)
  pdl.rewrite %sum {
    pdl.replace %sum with (%x : !pdl.value)
  }
}
pdl.pattern : benefit(1) {
  %all = operands
  %types = types
  %op = operation "toy.divmod"(%all : !pdl.range<value>) -> (%types : !pdl.range<type>)
  %second = result 1 of %op
  %other = operand
  %more = types : [i32]
  %user = operation (%other, %second : !pdl.value, !pdl.value) -> (%more : !pdl.range<type>)
  rewrite %op {
    %twice = range %all, %all : !pdl.range<value>, !pdl.range<value>
    %new = operation "toy.wide"(%twice : !pdl.range<value>) -> (%types : !pdl.range<type>)
    %made = results of %new
    replace %op with (%made : !pdl.range<value>)
    erase %user
  }
}
pdl.pattern @native : benefit(1) {
  %a = pdl.operand
  %rest = pdl.operands
  %t = pdl.type
  %mm = pdl.operation (%a, %rest : !pdl.value, !pdl.range<value>) -> (%t : !pdl.type)
  %dtypes = pdl.attribute = [f16, f16, f32]
  %maps = pdl.attribute = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>]
  pdl.apply_native_constraint "matchContraction"(%mm, %dtypes, %maps : !pdl.operation, !pdl.attribute, !pdl.attribute)
  %key = pdl.attribute = "picked"
  pdl.apply_native_constraint "hasAttr"(%mm, %key : !pdl.operation, !pdl.attribute) {isNegated = true}
  %c0 = pdl.attribute = 0
  %c64 = pdl.attribute = 64
  %none = pdl.attribute = {}
  pdl.apply_native_constraint "dimIsMultipleOf"(%a, %c0, %c64 : !pdl.value, !pdl.attribute, !pdl.attribute)
  pdl.apply_native_constraint "dimIsBound"(%a, %c0, %c64, %none : !pdl.value, !pdl.attribute, !pdl.attribute, !pdl.attribute)
  pdl.rewrite {
    pdl.apply_native_rewrite "annotateOperation"(%mm, %key, %c64 : !pdl.operation, !pdl.attribute, !pdl.attribute)
  }
}
