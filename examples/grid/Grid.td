// Grid: a made-up language of f32 tensors. A program states no shape but those of its literals.

include "mlir/IR/OpBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Grid_Dialect : Dialect {
  let name = "grid";
}

class Grid_Op<string mnemonic, list<Trait> traits = []> : Op<Grid_Dialect, mnemonic, traits>;

def Grid_LiteralOp : Grid_Op<"literal", [Pure]> {
  let arguments = (ins FloatElementsAttr<32>:$value);
  let results = (outs F32Tensor:$out);
  let assemblyFormat = "$value attr-dict `->` type($out)";
}

class Grid_UnaryOp<string mnemonic> : Grid_Op<mnemonic, [Pure]> {
  let arguments = (ins F32Tensor:$x);
  let results = (outs F32Tensor:$out);
  let assemblyFormat = "$x attr-dict `:` type($x) `->` type($out)";
}

// Reverses the dimensions.
def Grid_FlipOp : Grid_UnaryOp<"flip">;
// Adds up along the last dimension.
def Grid_TotalOp : Grid_UnaryOp<"total">;

class Grid_BinaryOp<string mnemonic> : Grid_Op<mnemonic, [Pure, Commutative, SameOperandsAndResultType]> {
  let arguments = (ins F32Tensor:$a, F32Tensor:$b);
  let results = (outs F32Tensor:$out);
  let assemblyFormat = "$a `,` $b attr-dict `:` type($out)";
}

// Element by element, on two tensors of one shape.
def Grid_PlusOp : Grid_BinaryOp<"plus">;
def Grid_TimesOp : Grid_BinaryOp<"times">;

// Prints each element on a line of its own.
def Grid_ShowOp : Grid_Op<"show"> {
  let arguments = (ins F32Tensor:$x);
  let assemblyFormat = "$x attr-dict `:` type($x)";
}
