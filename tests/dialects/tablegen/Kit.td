// A made-up dialect with each part of the assemblyFormat notation.

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Kit_Dialect : Dialect {
  let name = "kit";
  let cppNamespace = "::kit";
}
class Kit_Op<string name, list<Trait> traits = []> : Op<Kit_Dialect, name, traits>;

def Kit_Box : TypeDef<Kit_Dialect, "Box"> {
  let mnemonic = "box";
  let parameters = (ins "::mlir::Type":$item);
  let assemblyFormat = "`<` $item `>`";
}
def Kit_Token : TypeDef<Kit_Dialect, "Token"> { let mnemonic = "token"; }
def Kit_Tile : AttrDef<Kit_Dialect, "Tile"> {
  let mnemonic = "tile";
  let parameters = (ins "int":$size);
  let assemblyFormat = "`<` $size `>`";
}
def Kit_Mode : I32EnumAttr<"Mode", "", [I32EnumAttrCase<"Slow", 3, "slow">, I32EnumAttrCase<"Fast", 7, "fast">]> {
  let cppNamespace = "::kit";
  let genSpecializedAttr = 0;
}
def Kit_ModeAttr : EnumAttr<Kit_Dialect, Kit_Mode, "mode">;
def Kit_Small : ConfinedAttr<I32Attr, [IntMinValue<1>, IntMaxValue<8>]>;
def Kit_Odd : Type<And<[AnyTensor.predicate, CPred<"isOdd($_self)">]>>;

def Kit_WrapOp : Kit_Op<"wrap", [Pure]> {
  let arguments = (ins AnyType:$item, Kit_Tile:$tile, DefaultValuedAttr<Kit_ModeAttr, "Mode::Slow">:$mode);
  let results = (outs Kit_Box:$result, Kit_Token:$done);
  let assemblyFormat = "$item $tile (`,` $mode^)? attr-dict `:` type($item) `->` type($result)";
}
def Kit_SendOp : Kit_Op<"send", [AttrSizedOperandSegments]> {
  let arguments = (ins Optional<I1>:$when, Variadic<Index>:$to, UnitAttr:$eager, OptionalAttr<StrAttr>:$label);
  let assemblyFormat = "($label^)? oilist(`to` `(` $to `)` | `when` $when | `eager` $eager) attr-dict-with-keyword";
}
def Kit_PickOp : Kit_Op<"pick", [Pure, AllTypesMatch<["a", "b", "picked"]>]> {
  let arguments = (ins AnyFloat:$a, AnyFloat:$b, UnitAttr:$last, Kit_Mode:$mode);
  let results = (outs AnyFloat:$picked);
  let assemblyFormat = "(`last` $last^) : (`region`)? $mode $b `,` $a attr-dict `:` type($picked)";
}
def Kit_GroupsOp : Kit_Op<"groups"> {
  let arguments = (ins VariadicOfVariadic<AnyType, "lengths">:$groups, DenseI32ArrayAttr:$lengths);
  let results = (outs Variadic<AnyType>);
  let assemblyFormat = "$groups attr-dict `:` type($groups) `->` type(results)";
}
def Kit_SplitOp : Kit_Op<"split", [AttrSizedResultSegments]> {
  let arguments = (ins Variadic<Index>:$sizes, DenseI64ArrayAttr:$static_sizes);
  let results = (outs Variadic<AnyType>:$left, Variadic<AnyType>:$right);
  let assemblyFormat = "custom<DynamicIndexList>($sizes, $static_sizes) attr-dict `:` `[` type($left) `]` `[` type($right) `]`";
}
def Kit_EndOp : Kit_Op<"end", [Pure, Terminator]> { let assemblyFormat = "attr-dict"; }
def Kit_ScopeOp : Kit_Op<"scope", [IsolatedFromAbove, RecursiveMemoryEffects, SingleBlockImplicitTerminator<"EndOp">]> {
  let arguments = (ins SymbolNameAttr:$sym_name, I64Prop:$depth);
  let regions = (region AnyRegion:$body);
  let assemblyFormat = "$sym_name $depth $body attr-dict";
}
def Kit_JumpOp : Kit_Op<"jump", [Terminator]> {
  let arguments = (ins Variadic<AnyType>:$passed);
  let successors = (successor AnySuccessor:$to);
  let assemblyFormat = "$to (`(` $passed^ `:` type($passed) `)`)? attr-dict";
}
def Kit_CopyOp : Kit_Op<"copy"> {
  let arguments = (ins Arg<AnyMemRef, "", [MemRead]>:$from, Arg<AnyMemRef, "", [MemWrite]>:$to);
  let assemblyFormat = "operands (`with` custom<Extra>()^)? attr-dict `:` type(operands)";
}
def Kit_PeekOp : Kit_Op<"peek"> {
  let arguments = (ins Arg<Kit_Box, "", [MemRead]>:$box);
  let results = (outs AnyType);
  let assemblyFormat = "$box attr-dict `:` functional-type(operands, results)";
}
def Kit_HardOp : Kit_Op<"hard"> {
  let arguments = (ins Kit_Odd:$input, Kit_Small:$count);
  let hasCustomAssemblyFormat = 1;
}
