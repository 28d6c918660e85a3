// A made-up dialect for images. docs/embedding.md takes it from here to a rewrite.

include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Pixel_Dialect : Dialect {
  let name = "pixel";
  let cppNamespace = "::pixel";
}

def Pixel_Image : RankedTensorOf<[F16, F32], [HasAnyRankOfPred<[2]>]>;

def Pixel_Edge : I32EnumAttr<"Edge", "what lies beyond the image", [
  I32EnumAttrCase<"Zero", 0, "zero">,
  I32EnumAttrCase<"Mirror", 1, "mirror">,
]> {
  let cppNamespace = "::pixel";
}

class Pixel_Op<string mnemonic> : Op<Pixel_Dialect, mnemonic, [Pure, SameOperandsAndResultType]> {
  let results = (outs Pixel_Image:$result);
}

def Pixel_BlurOp : Pixel_Op<"blur"> {
  let arguments = (ins Pixel_Image:$image, I32Attr:$radius,
                       DefaultValuedAttr<Pixel_Edge, "Edge::Zero">:$edge);
  let assemblyFormat = "$image `by` $radius (`edge` $edge^)? attr-dict `:` type($image)";
}

def Pixel_SubOp : Pixel_Op<"sub"> {
  let arguments = (ins Pixel_Image:$lhs, Pixel_Image:$rhs);
  let assemblyFormat = "operands attr-dict `:` type($result)";
}

def Pixel_HighPassOp : Pixel_Op<"high_pass"> {
  let arguments = (ins Pixel_Image:$image, I32Attr:$radius);
  let assemblyFormat = "$image `by` $radius attr-dict `:` type($image)";
}
