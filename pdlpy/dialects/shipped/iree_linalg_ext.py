"""IREE's ops that write into outputs, as linalg's do: attention, sort, scatter and so on."""

from functools import partial

from pdlpy.dialects.attribute_kinds import optional, required
from pdlpy.dialects.definition import Dialect
from pdlpy.dialects.notation import INS_OUTS, RETURN, YIELDED
from pdlpy.dialects.summaries import SizeRule, Sizes
from pdlpy.dialects.traits import Effects

OPS = Dialect(complete=True)

_on_outputs = partial(
    OPS.define,
    effects=Effects.READS_AND_WRITES,
    written="outs",
    sizes=SizeRule(Sizes.LAST_DESTINATIONS),
)
_with_body = partial(_on_outputs, regions=1, ends_with="iree_linalg_ext.yield")

_RESULTS = "[[ -> types(result) ]]"
_PLAIN, _BODY = f"{INS_OUTS} {_RESULTS}", f"{INS_OUTS} region {_RESULTS}"
_DIMENSION = "dimension ( $dimension:i64 )"
_MAPS = {"indexing_maps": required()}


def _signature(inputs: str = "*", outputs: str = "*") -> str:
    return f"ins{inputs}, outs{outputs}: shaped -> result*: tensors(%outs)"


_ATTENTION = f"prop-dict(decomposition_config) attr-dict {_BODY}"
_with_body("attention", _signature("*", "[1]"), _ATTENTION)
_with_body(
    "online_attention", _signature("*", "[3]"), _ATTENTION, made_from="iree_linalg_ext.attention"
)
_LOOPS = "{ indexing_maps = $indexing_maps , iterator_types = $iterator_types"
_with_body(
    "exp_reduction",
    _signature(),
    f"{_LOOPS} , exp_reduced_operands = $exp_reduced_operands:array }} attr-dict {_BODY}",
    segmented=True,
)
_with_body("custom_op", _signature(), f"{_LOOPS} }} attr-dict(attributes) {_BODY}", segmented=True)

_with_body(
    "scatter",
    _signature("*", ""),
    f"attr-dict dimension_map = $dimension_map:array unique_indices ( $unique_indices ) {_BODY}",
)
_on_outputs(
    "gather", _signature("*", ""), f"attr-dict dimension_map = $dimension_map:array {_PLAIN}"
)
_with_body(
    "sort",
    _signature(),
    f"attr-dict {_DIMENSION} [[ is_stable ( $is_stable ) ]] {_BODY}",
    attributes={"is_stable": optional(default="false")},
    segmented=True,
)
_with_body(
    "scan", _signature("*", "[2]"), f"attr-dict {_DIMENSION} inclusive ( $inclusive ) {_BODY}"
)
_with_body("topk", _signature("*", "[2]"), f"attr-dict {_DIMENSION} {_BODY}")
_with_body(
    "topk_v2",
    "values: shaped, indices?: shaped, outs: shaped, chosen?: shaped -> result*",
    f"attr-dict {_DIMENSION} [[ is_sorted $is_sorted:unit ]]"
    " ins ( %values [[ , %indices ]] : all-types(values, indices) )"
    f" outs ( %outs [[ , %chosen ]] : all-types(outs, chosen) ) region {_RESULTS}",
    segmented=True,
    written=None,
)
_with_body(
    "arg_compare",
    "values: shaped, indices?: shaped, outs: shaped, chosen: shaped, base?: index -> result*",
    f"attr-dict {_DIMENSION} ins ( %values [[ , %indices ]] : all-types(values, indices) )"
    " outs ( %outs , %chosen : all-types(outs, chosen) ) [[ index_base ( %base : index ) ]]"
    f" region {_RESULTS}",
    segmented=True,
    written=None,
    sizes=None,
)
_on_outputs(
    "fft",
    "stage, real?: shaped, imaginary?: shaped, outs: shaped, others: shaped -> result*",
    "attr-dict ins ( %stage [[ , %real , %imaginary ]] : all-types(stage, real, imaginary) )"
    " outs ( %outs , %others : all-types(outs, others) ) [[ : types(result) ]]",
    segmented=True,
    written=None,
)
for _name in "map_store map_scatter", "map_load map_gather":
    _with_body(
        _name,
        _signature("", ""),
        f"attr-dict %ins into %outs region : type(ins) into type(outs) {_RESULTS}",
    )
for _name, _key in ("input", "image"), ("output", "image"), ("filter", "kernel"):
    _on_outputs(
        f"winograd.{_name}_transform",
        _signature("", ""),
        "attr-dict output_tile_size ( $output_tile_size:i64 ) kernel_size ( $kernel_size:i64 )"
        f" {_key}_dimensions ( ${_key}_dimensions:array ) {_PLAIN}",
    )
_on_outputs(
    "quantize_affine dequantize_affine",
    _signature("*", ""),
    f"prop-dict attr-dict {_PLAIN}",
    attributes=_MAPS,
)
_GROUPED = "lhs: tensor, rhs: tensor, groups: tensor, at[{}]: index, outs: tensor -> result: %outs"
_GROUPED_FORM = (
    "prop-dict attr-dict ins ( %lhs , %rhs , %groups , %at* : all-types(lhs, rhs, groups, at) )"
    " outs ( %outs : type(outs) ) -> type(result)"
)
_on_outputs("group_matmul", _GROUPED.format(1), _GROUPED_FORM)
_on_outputs(
    "group_mmt4d",
    _GROUPED.format(2),
    _GROUPED_FORM,
    attributes={"transposed": optional(default="false")},
)
_PADS = [f"{side}_pad_{end}" for side in ("input", "output") for end in ("low", "high")]
_on_outputs(
    "im2col",
    "ins: shaped, outs: shaped, kernel*: index, offsets*: index, sizes*: index, "
    + "".join(f"{name}*: index, " for name in _PADS)
    + "padding? -> result*: tensors(%outs)",
    "attr-dict strides = $strides:array dilations = $dilations:array"
    " kernel_size = mixed(kernel, static_kernel_size) offsets = mixed(offsets, static_offsets)"
    " output_sizes = mixed-lists(sizes, static_output_sizes) "
    + "".join(f"{key} = ${key}:array " for key in ("batch_pos", "m_pos", "k_pos"))
    + "input_k_perm = $input_k_perm:array output_perm = $output_perm:array "
    + "".join(f"[[ {name} = mixed({name}, static_{name}) ]] " for name in _PADS)
    + f"[[ pad_value ( %padding : type(padding) ) ]] {_PLAIN}",
    attributes={f"static_{name}": optional("array", default="array<i64>") for name in _PADS},
    segmented=True,
    sizes=SizeRule(Sizes.SECOND_DESTINATION),
)
_on_outputs("pack unpack")

OPS.define(
    "index",
    "-> result: index",
    "$dim:i64 attr-dict : type(result)",
    only_inside="iree_linalg_ext.*",
    effects=Effects.NONE,
)
OPS.define("yield", YIELDED, RETURN, terminator=True, effects=Effects.NONE)
