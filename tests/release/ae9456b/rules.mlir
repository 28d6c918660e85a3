// The file that the program of docs/iree.md loads.
pdl.pattern @tag_dtype : benefit(1) {
  %x = operand
  %op = operation "toy.use"(%x : !pdl.value)
  %dtype = apply_native_constraint "elementType"(%x : !pdl.value) : !pdl.type
  rewrite %op {
    %new = operation "toy.first"(%x : !pdl.value) -> (%dtype : !pdl.type)
    erase %op
  }
}
