"""Structured ops. A named one is a `linalg.generic` whose maps and body its name implies."""

from functools import partial
from typing import Any

from pdlpy.dialects import blocks
from pdlpy.dialects.attribute_kinds import optional, required
from pdlpy.dialects.bodies import OUT, Body, ByCase, Cast, apply
from pdlpy.dialects.definition import Dialect
from pdlpy.dialects.notation import INS_OUTS, PACK, UNPACK, YIELD, YIELDED
from pdlpy.dialects.sizes import SizeRule, Sizes
from pdlpy.dialects.traits import Effects

OPS = Dialect()

_on_outputs = partial(
    OPS.define,
    effects=Effects.READS_AND_WRITES,
    written="outs",
    sizes=SizeRule(Sizes.LAST_DESTINATIONS),
)
_with_body = partial(_on_outputs, regions=1, ends_with="linalg.yield", blocks=blocks.on_elements)

_FIT = "fit_maps(ins, outs) spans_loops(ins, outs)"
_RESULTS = "[[ -> types(result) ]]"
_NAMED = f"prop-dict attr-dict {INS_OUTS} extra-dict {_RESULTS}"
_CAST = {"cast": optional("#linalg.type_fn", default="#linalg.type_fn<cast_signed>")}


def _signature(inputs: int, where: str = "", input_type: str = "any") -> str:
    groups = f"ins[{inputs}]: {input_type}, outs: shaped -> result*: tensors(%outs)"
    return f"{groups} where same_container(ins, outs) {where}"


def _named(names: str, inputs: int, body: Body | None, where: str = "", **facts: Any) -> None:
    _with_body(names, _signature(inputs, where), _NAMED, segmented=True, body=body, **facts)


def _maps(loops: str, *operands: str) -> str:
    head = ", ".join(f"d{position}" for position in range(len(loops)))
    results = (", ".join(f"d{loops.index(letter)}" for letter in one) for one in operands)
    return f"[{', '.join(f'affine_map<({head}) -> ({dims})>' for dims in results)}]"


def _sum_of_products(first: Body, second: Body) -> Body:
    return apply("add", OUT, apply("mul", first, second))


_with_body(
    "generic",
    f"ins*, outs*: shaped -> result*: tensors(%outs) where {_FIT}",
    f"extra-dict extra-dict {INS_OUTS} attr-dict(attrs =) region {_RESULTS}",
    f"$traits {INS_OUTS} attr-dict(attrs =) region {_RESULTS} spread(traits)",
    attributes={"indexing_maps": required(), "iterator_types": required("[#linalg.iterator_type]")},
    segmented=True,
)
OPS.define("yield", YIELDED, YIELD, terminator=True, only_inside="linalg.*", effects=Effects.NONE)
OPS.define(
    "index",
    "-> result: index",
    "$dim:i64 attr-dict : type(result)",
    only_inside="linalg.*",
    effects=Effects.NONE,
    sizes=SizeRule(Sizes.LOOP_INDEX),
)

# Contractions. Only some heed their `cast` attribute; the others always extend the sign.
_SIGNED = _sum_of_products(Cast(0), Cast(1))
_AS_CAST_SAYS = _sum_of_products(Cast(0, signed=None), Cast(1, signed=None))
_QUANTIZED = _sum_of_products(apply("sub", Cast(0), Cast(2)), apply("sub", Cast(1), Cast(3)))

for _name, _body, _default in (
    ("contract", _AS_CAST_SAYS, None),
    ("matmul", _AS_CAST_SAYS, _maps("mnk", "mk", "kn", "mn")),
    ("batch_matmul", _AS_CAST_SAYS, _maps("bmnk", "bmk", "bkn", "bmn")),
    ("batch_reduce_matmul", _SIGNED, _maps("bmnk", "bmk", "bkn", "mn")),
):
    _with_body(
        _name,
        _signature(2, _FIT),
        f"[[ indexing_maps = $indexing_maps ]] {_NAMED}",
        attributes={**_CAST, "indexing_maps": optional(default=_default)},
        segmented=True,
        body=_body,
    )
for _name, *_indexing in (
    ("dot", "k", "k", "k", ""),
    ("matvec", "mk", "mk", "k", "m"),
    ("vecmat", "nk", "k", "kn", "n"),
    ("batch_matvec", "bmk", "bmk", "bk", "bm"),
    ("batch_vecmat", "bnk", "bk", "bkn", "bn"),
    ("batch_matmul_transpose_a", "bmnk", "bkm", "bkn", "bmn"),
    ("batch_matmul_transpose_b", "bmnk", "bmk", "bnk", "bmn"),
    ("mmt4d", "mnkabc", "mkac", "nkbc", "mnab"),
    ("batch_mmt4d", "zmnkabc", "zmkac", "znkbc", "zmnab"),
):
    _named(_name, 2, _SIGNED, _FIT, maps=_maps(*_indexing))
for _name, _lhs, _rhs in ("matmul_transpose_a", "km", "kn"), ("matmul_transpose_b", "mk", "nk"):
    _named(_name, 2, _AS_CAST_SAYS, _FIT, maps=_maps("mnk", _lhs, _rhs, "mn"))
_named("quantized_matmul", 4, _QUANTIZED, _FIT, maps=_maps("mnk", "mk", "kn", "", "", "mn"))
_named(
    "quantized_batch_matmul", 4, _QUANTIZED, _FIT, maps=_maps("bmnk", "bmk", "bkn", "", "", "bmn")
)

# Convolutions and poolings, with the ranks of their input, window and output.
_WINDOW = {"strides": optional("elements64"), "dilations": optional("elements64")}


def _windowed(names: str, body: Body, *ranks: int) -> None:
    zero_points = ", 0, 0" if body is _QUANTIZED else ""
    where = f"ranks(ins, {ranks[0]}, {ranks[1]}{zero_points}) ranks(outs, {ranks[2]})"
    _named(names, 4 if zero_points else 2, body, where, attributes=_WINDOW)


_windowed("conv_1d", _SIGNED, 1, 1, 1)
_windowed("conv_2d", _SIGNED, 2, 2, 2)
_windowed("conv_3d conv_1d_ncw_fcw conv_1d_nwc_wcf", _SIGNED, 3, 3, 3)
_windowed("conv_2d_nchw_fchw conv_2d_nhwc_fhwc conv_2d_nhwc_hwcf", _SIGNED, 4, 4, 4)
_windowed("conv_2d_ngchw_fgchw conv_2d_ngchw_gfchw conv_2d_nhwgc_gfhwc", _SIGNED, 5, 5, 5)
_windowed("conv_3d_ncdhw_fcdhw conv_3d_ndhwc_dhwcf", _SIGNED, 5, 5, 5)
_windowed("depthwise_conv_1d_ncw_cw depthwise_conv_1d_nwc_wc", _SIGNED, 3, 2, 3)
_windowed("depthwise_conv_1d_nwc_wcm", _SIGNED, 3, 3, 4)
_windowed("depthwise_conv_2d_nchw_chw depthwise_conv_2d_nhwc_hwc", _SIGNED, 4, 3, 4)
_windowed("depthwise_conv_2d_nhwc_hwcm", _SIGNED, 4, 4, 5)
_windowed("depthwise_conv_3d_ncdhw_cdhw depthwise_conv_3d_ndhwc_dhwc", _SIGNED, 5, 4, 5)
_windowed("depthwise_conv_3d_ndhwc_dhwcm", _SIGNED, 5, 5, 6)
_windowed("conv_2d_nchw_fchw_q conv_2d_nhwc_fhwc_q conv_2d_nhwc_hwcf_q", _QUANTIZED, 4, 4, 4)
_windowed("conv_2d_ngchw_gfchw_q conv_2d_nhwgc_gfhwc_q conv_3d_ndhwc_dhwcf_q", _QUANTIZED, 5, 5, 5)
_windowed("depthwise_conv_2d_nhwc_hwc_q", _QUANTIZED, 4, 3, 4)
_windowed("depthwise_conv_2d_nhwc_hwcm_q", _QUANTIZED, 4, 4, 5)
for _window, _names in enumerate(
    (
        "ncw_max ncw_sum nwc_max nwc_max_unsigned nwc_min nwc_min_unsigned nwc_sum",
        "nchw_max nchw_sum nhwc_max nhwc_max_unsigned nhwc_min nhwc_min_unsigned nhwc_sum",
        "ndhwc_max ndhwc_min ndhwc_sum",
    ),
    1,
):
    for _name in _names.split():
        _function = _name.partition("_")[2].replace("sum", "add")
        _body = apply(_function, OUT, Cast(0, signed=not _function.endswith("unsigned")))
        _windowed(f"pooling_{_name}", _body, _window + 2, _window, _window + 2)

# Elementwise ops, which only MLIR 22 and earlier have by these names.
_SAME = "compatible_shape(ins, outs) same_dtype(ins, outs)"
_BINARY = "add", "sub", "mul", "div", "div_unsigned", "powf"
_UNARY = "exp", "log", "abs", "ceil", "floor", "negf", "round", "sqrt", "rsqrt", "tanh", "erf"
_FUNCTIONS = {
    **{name: apply(name, 0, 1) for name in (*_BINARY, "max_unsigned", "min_unsigned")},
    **{f"{name}_signed": apply(name, 0, 1) for name in ("max", "min")},
    **{name: apply(name, 0) for name in _UNARY},
    "square": apply("mul", 0, 0),
    "select": apply("select", 0, 1, 2),
}
for _name in (*_BINARY, "max", "min"):
    _named(_name, 2, apply(_name, 0, 1), _SAME)
for _name in (*_UNARY, "square"):
    _named(_name, 1, _FUNCTIONS[_name], _SAME)
_named("reciprocal", 1, None, _SAME)
_named("select", 3, _FUNCTIONS["select"], "compatible_shape(ins, outs)")

# Moving data
_named(
    "copy",
    1,
    Cast(0, signed=None),
    "compatible_shape(ins, outs)",
    attributes={"cast": optional("#linalg.type_fn")},
)
_with_body(
    "fill",
    "ins: dtype(%outs), outs: shaped -> result*: tensors(%outs)",
    _NAMED,
    segmented=True,
    body=0,
)
_named("fill_rng_2d", 3, None)
for _name, _key, _fit in (
    ("transpose", "permutation", "permuted"),
    ("broadcast", "dimensions", "spread"),
):
    _with_body(
        _name,
        _signature(1, f"same_dtype(ins, outs) {_fit}(ins, outs)", "shaped"),
        f"{INS_OUTS} {_key} = ${_key}:array attr-dict",
        body=0,
    )
_with_body(
    "map",
    "ins*: shaped, outs: shaped -> result*: tensors(%outs) where same_shape(ins, outs)",
    f"payload-op {INS_OUTS} attr-dict",
    f"{INS_OUTS} attr-dict block-arguments region",
)
_on_outputs(
    "softmax",
    _signature(1, "compatible_shape(ins, outs)", "shaped"),
    f"attr-dict dimension ( $dimension:i64 ) {INS_OUTS} {_RESULTS}",
)
_with_body(
    "reduce",
    "ins*: shaped, outs*: shaped -> result*: tensors(%outs)"
    " where same_shape(ins, ins) same_container(ins, outs) reduces_exactly(ins, outs)",
    f"[[ payload-op(output-first) ]] {INS_OUTS} dimensions = $dimensions:array attr-dict"
    " [[ block-arguments region ]]",
)
_into_dest = partial(_on_outputs, written="dest", sizes=SizeRule(Sizes.SECOND_DESTINATION))
_into_dest("pack", *PACK, segmented=True)
# Only newer versions count its operands in segments, as if it could have a padding value too.
_into_dest("unpack", UNPACK[0], f"{UNPACK[1]} segments(source, dest, padding, tiles)")
OPS.amend(
    "winograd_filter_transform winograd_input_transform winograd_output_transform",
    effects=Effects.READS_AND_WRITES,
    sizes=SizeRule(Sizes.LAST_DESTINATIONS),
)

# One op for all elementwise functions, and the two that it replaced.
_ANY_INPUTS = "ins*, outs: shaped -> result*: tensors(%outs)"
_with_body(
    "elementwise",
    f"{_ANY_INPUTS} where {_FIT}",
    "[[ kind = ]] $kind:#linalg.elementwise_kind [[ indexing_maps = $indexing_maps ]]"
    f" {_NAMED} identity-maps(indexing_maps, outs)",
    segmented=True,
    body=ByCase("kind", _FUNCTIONS),
)
_with_body("elemwise_unary elemwise_binary", _ANY_INPUTS, _NAMED, segmented=True)
_with_body(
    "scaled_contract",
    _signature(4),
    f"indexing_maps = $indexing_maps {_NAMED}",
    segmented=True,
)
