"""Signatures and formats that several dialects have in common."""

from pdlpy.dialects.attribute_kinds import optional, required

CAST = "%in attr-dict : type(in) to type(result)"
FUNCTIONAL = "%operands* attr-dict : functional-type"
RETURN = "attr-dict [[ %operands* : types(operands) ]]"
YIELD = "%operands* attr-dict [[ : types(operands) ]]"
YIELDED = "operands* ->"
# `(%sum = %zero) -> f32`: the values that a loop passes from turn to turn, and then gives.
CARRIED = (
    "bindings(carried, initial) -> types(result)"
    " implied(initial, %result, each) implied(carried, %result, each)"
)

VISIBILITY = "[[ $sym_visibility:string ]]"
FUNCTION = f"{VISIBILITY} $sym_name:symbol signature attr-dict(attributes) [[ region ]]"
EXECUTABLE = f"{VISIBILITY} $sym_name:symbol attr-dict(attributes) region"
CALL = "$callee ( %operands* ) attr-dict : functional-type"

FAST = "[[ fastmath $fastmath:#arith.fastmath ]]"
ROUNDING = "[[ $roundingmode:to_nearest_even|downward|upward|toward_zero|to_nearest_away:i32 ]]"
NOT_FAST = {"fastmath": optional("#arith.fastmath", "#arith.fastmath<none>")}

INDICES = "[ %indices*:index ] attr-dict"
SLICE = (
    "mixed(offsets, static_offsets) mixed(sizes, static_sizes) mixed(strides, static_strides)"
    " attr-dict"
)
SLICE_OPERANDS = "offsets*: index, sizes*: index, strides*: index"
_INDEX_LISTS = "array_attr & items(array_attr & items(integer_attr & typed(i64)))"
REASSOCIATION = {"reassociation": required(where=_INDEX_LISTS)}
ALIGNMENT = {"alignment": optional("i64", where="value(power_of_two)")}
MAP = "affine_map_attr"
MAPS = f"array_attr & items({MAP})"
PREFETCHED = {
    **dict.fromkeys(("isWrite", "isDataCache"), required("i1")),
    "localityHint": required("i32", "value(>=0 & <=3)"),
}
PREFETCH = (
    "{{ read set(isWrite, false) || write set(isWrite, true) }} , locality < $localityHint:i32 >"
    " , {{ data set(isDataCache, true) || instr set(isDataCache, false) }}"
)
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
DISPATCH_STORE = (
    "%value , %dest , offsets = mixed(offsets, static_offsets) , sizes = mixed(sizes, static_sizes)"
    f" , strides = mixed(strides, static_strides) attr-dict : type(value) -> type(dest) {DIMS}"
)
DISPATCH_STORED = f"value: tensor, dest, dims*: index, {SLICE_OPERANDS} ->"
DISPATCH_LOADED = f"source, dims*: index, {SLICE_OPERANDS} -> result: tensor"

_TILING = (
    "[[ outer_dims_perm = $outer_dims_perm:array ]] inner_dims_pos = $inner_dims_pos:array"
    " inner_tiles = mixed(tiles, static_inner_tiles) into %dest attr-dict"
    " : type(source) -> type(dest)"
)
_TILED = "tiles*: index -> result*: tensors(%dest) where same_dtype(source, dest)"
_TILED += " same_container(source, dest)"
PACK = (
    f"source: shaped, dest: shaped, padding?: dtype(%source), {_TILED}"
    " shaped(dest, tensor.packed, source) tensor.has_tiles(dest) tensor.fills_tiles()",
    f"%source [[ padding_value ( %padding : type(padding) ) ]] {_TILING}",
)
UNPACK = (
    f"source: shaped, dest: shaped, {_TILED} shaped(source, tensor.packed, dest)"
    " tensor.has_tiles(source)",
    f"%source {_TILING}",
)
