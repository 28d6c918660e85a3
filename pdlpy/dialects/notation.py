"""Signatures and formats that several dialects have in common."""

from pdlpy.dialects.attribute_kinds import optional

CAST = "%in attr-dict : type(in) to type(result)"
FUNCTIONAL = "%operands* attr-dict : functional-type"
RETURN = "attr-dict [[ %operands* : types(operands) ]]"
YIELD = "%operands* attr-dict [[ : types(operands) ]]"
YIELDED = "operands* ->"

VISIBILITY = "[[ $sym_visibility:string ]]"
FUNCTION = f"{VISIBILITY} $sym_name:symbol signature attr-dict(attributes) [[ region ]]"
EXECUTABLE = f"{VISIBILITY} $sym_name:symbol attr-dict(attributes) region"
CALL = "$callee ( %operands* ) attr-dict : functional-type"

FAST = "[[ fastmath $fastmath:#arith.fastmath ]]"
NOT_FAST = {"fastmath": optional(default="#arith.fastmath<none>")}

INDICES = "[ %indices*:index ] attr-dict"
SLICE = (
    "mixed(offsets, static_offsets) mixed(sizes, static_sizes) mixed(strides, static_strides)"
    " attr-dict"
)
SLICE_OPERANDS = "offsets*: index, sizes*: index, strides*: index"
DIM = "attr-dict %source , %index : type(source)"
COLLAPSE = "%in $reassociation attr-dict : type(in) into type(result)"
EXPAND = (
    "%in $reassociation output_shape mixed(sizes, static_output_shape) attr-dict"
    " : type(in) into type(result)"
)
INS_OUTS = "[[ ins ( %ins* : types(ins) ) ]] [[ outs ( %outs* : types(outs) ) ]]"

DIMS = "[[ { %dims*:index } ]]"
ORDINAL = "attr-dict %in , $ordinal:index : type(in)"
DISPATCH_LOAD = (
    "%source , offsets = mixed(offsets, static_offsets) , sizes = mixed(sizes, static_sizes)"
    f" , strides = mixed(strides, static_strides) attr-dict : type(source) {DIMS} -> type(result)"
)
DISPATCH_LOADED = f"source, dims*: index, {SLICE_OPERANDS} -> result: tensor"
