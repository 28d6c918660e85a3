"""Structured ops. A named one is a `linalg.generic` whose maps and body its name implies."""

from functools import partial
from typing import Any

from pdlpy.dialects import blocks
from pdlpy.dialects.attribute_kinds import optional, required
from pdlpy.dialects.bodies import OUT, Body, ByCase, Cast, apply
from pdlpy.dialects.definition import Dialect
from pdlpy.dialects.notation import INS_OUTS, MAPS, PACK, UNPACK, YIELD, YIELDED
from pdlpy.dialects.summaries import SizeRule, Sizes
from pdlpy.dialects.traits import Effects

OPS = Dialect()

_on_outputs = partial(
    OPS.define,
    effects=Effects.READS_AND_WRITES,
    written="outs",
    sizes=SizeRule(Sizes.LAST_DESTINATIONS),
)
_with_body = partial(_on_outputs, regions=1, ends_with="linalg.yield", blocks=blocks.on_elements)

_FIT = "linalg.fit_maps()"
_RESULTS = "[[ -> types(result) ]]"
_NAMED = f"prop-dict attr-dict {INS_OUTS} extra-dict {_RESULTS}"
_TYPE_FN = "#linalg.type_fn=cast_signed|cast_unsigned"
_CAST = {"cast": optional(_TYPE_FN, default="#linalg.type_fn<cast_signed>")}


def _signature(inputs: int, where: str = "", input_type: str = "any") -> str:
    groups = f"ins[{inputs}]: {input_type}, outs: shaped -> result*: tensors(%outs)"
    return f"{groups} where linalg.one_container() {where}"


def _named(names: str, inputs: int, body: Body | None, where: str = "", **facts: Any) -> None:
    _with_body(names, _signature(inputs, where), _NAMED, segmented=True, body=body, **facts)


def _maps(loops: str, *operands: str) -> str:
    head = ", ".join(f"d{position}" for position in range(len(loops)))
    results = (", ".join(f"d{loops.index(letter)}" for letter in operand) for operand in operands)
    return f"[{', '.join(f'affine_map<({head}) -> ({dims})>' for dims in results)}]"


def _sum_of_products(first: Body, second: Body) -> Body:
    return apply("add", OUT, apply("mul", first, second))


_with_body(
    "generic",
    f"ins*, outs*: shaped -> result*: tensors(%outs) where linalg.one_container() {_FIT}",
    f"extra-dict extra-dict {INS_OUTS} attr-dict(attrs =) region {_RESULTS}",
    f"$traits {INS_OUTS} attr-dict(attrs =) region {_RESULTS} spread(traits)",
    attributes={
        "indexing_maps": required(where=MAPS),
        "iterator_types": required("[#linalg.iterator_type=parallel|reduction]"),
        **dict.fromkeys(("doc", "library_call"), optional("quoted")),
    },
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
        _signature(2, f"{_FIT} linalg.{'broadcasts_or_transposes' if _default else 'contracts'}()"),
        f"[[ indexing_maps = $indexing_maps ]] {_NAMED}",
        attributes={**_CAST, "indexing_maps": optional(default=_default, where=MAPS)},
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

# Convolutions and poolings, with the layouts of their input, window and output.
_WINDOW = dict.fromkeys(("strides", "dilations"), optional("dense<i64>"))
for _name, _layouts in (
    ("conv_1d", "w, w, w"),
    ("conv_2d", "hw, hw, hw"),
    ("conv_3d", "dhw, dhw, dhw"),
):
    _named(_name, 2, _SIGNED, f"linalg.slides({_layouts})")
for _name, _layouts, _has_quantized_twin in (
    ("conv_1d_ncw_fcw", "ncw, fcw, nfw", False),
    ("conv_1d_nwc_wcf", "nwc, wcf, nwf", False),
    ("conv_2d_nchw_fchw", "nchw, fchw, nfhw", True),
    ("conv_2d_nhwc_fhwc", "nhwc, fhwc, nhwf", True),
    ("conv_2d_nhwc_hwcf", "nhwc, hwcf, nhwf", True),
    ("conv_2d_ngchw_fgchw", "ngchw, fgchw, ngfhw", False),
    ("conv_2d_ngchw_gfchw", "ngchw, gfchw, ngfhw", True),
    ("conv_2d_nhwgc_gfhwc", "nhwgc, gfhwc, nhwgf", True),
    ("conv_3d_ncdhw_fcdhw", "ncdhw, fcdhw, nfdhw", False),
    ("conv_3d_ndhwc_dhwcf", "ndhwc, dhwcf, ndhwf", True),
    ("depthwise_conv_1d_ncw_cw", "ncw, cw, ncw", False),
    ("depthwise_conv_1d_nwc_wc", "nwc, wc, nwc", False),
    ("depthwise_conv_1d_nwc_wcm", "nwc, wcm, nwcm", False),
    ("depthwise_conv_2d_nchw_chw", "nchw, chw, nchw", False),
    ("depthwise_conv_2d_nhwc_hwc", "nhwc, hwc, nhwc", True),
    ("depthwise_conv_2d_nhwc_hwcm", "nhwc, hwcm, nhwcm", True),
    ("depthwise_conv_3d_ncdhw_cdhw", "ncdhw, cdhw, ncdhw", False),
    ("depthwise_conv_3d_ndhwc_dhwc", "ndhwc, dhwc, ndhwc", False),
    ("depthwise_conv_3d_ndhwc_dhwcm", "ndhwc, dhwcm, ndhwcm", False),
):
    _named(_name, 2, _SIGNED, f"linalg.slides({_layouts})", attributes=_WINDOW)
    if _has_quantized_twin:
        _named(f"{_name}_q", 4, _QUANTIZED, f"linalg.slides({_layouts})", attributes=_WINDOW)
for _layout, _window, _functions in (
    ("ncw", "w", "max sum"),
    ("nwc", "w", "max max_unsigned min min_unsigned sum"),
    ("nchw", "hw", "max sum"),
    ("nhwc", "hw", "max max_unsigned min min_unsigned sum"),
    ("ndhwc", "dhw", "max min sum"),
):
    for _name in _functions.split():
        _body = apply(_name.replace("sum", "add"), OUT, Cast(0, signed="unsigned" not in _name))
        _slides = f"linalg.slides({_layout}, {_window}, {_layout})"
        _named(f"pooling_{_layout}_{_name}", 2, _body, _slides, attributes=_WINDOW)

# Elementwise ops, which only MLIR 22 and earlier have by these names.
_SAME = "linalg.alike() same_dtype(ins, outs)"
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
_named("select", 3, _FUNCTIONS["select"], "linalg.alike()")

# Moving data
_named(
    "copy",
    1,
    Cast(0, signed=None),
    "linalg.alike()",
    attributes={"cast": optional(_TYPE_FN)},
)
_with_body(
    "fill",
    "ins: dtype(%outs), outs: shaped & ranked -> result*: tensors(%outs)",
    _NAMED,
    segmented=True,
    body=0,
)
_named(
    "fill_rng_2d", 3, None, f"{_FIT} linalg.range_and_seed()", maps=_maps("mn", "", "", "", "mn")
)
for _name, _key, _fit in (
    ("transpose", "permutation", "shaped_exactly(outs, transposed, ins, permutation)"),
    ("broadcast", "dimensions", "linalg.spread()"),
):
    _with_body(
        _name,
        _signature(1, f"same_dtype(ins, outs) {_fit}", "shaped & ranked"),
        f"{INS_OUTS} {_key} = ${_key}:array attr-dict",
        body=0,
    )
_with_body(
    "map",
    "ins*: shaped, outs: shaped & ranked -> result*: tensors(%outs) where same_shape(ins, outs)",
    f"payload-op {INS_OUTS} attr-dict",
    f"{INS_OUTS} attr-dict block-arguments region",
)
_on_outputs(
    "softmax",
    _signature(
        1,
        "same_dtype(ins, outs) compatible_shape(ins, outs) dimensions(dimension, ins)",
        "shaped & ranked",
    ),
    f"attr-dict dimension ( $dimension:i64 ) {INS_OUTS} {_RESULTS}",
)
_with_body(
    "reduce",
    "ins*: shaped & ranked, outs*: shaped -> result*: tensors(%outs) where same_shape(ins, ins)"
    " linalg.one_container() linalg.ascends(dimensions)"
    " shaped_exactly(outs, reduced, ins, dimensions)",
    f"[[ payload-op(output-first) ]] {INS_OUTS} dimensions = $dimensions:array attr-dict"
    " [[ block-arguments region ]]",
)
_into_dest = partial(_on_outputs, written="dest", sizes=SizeRule(Sizes.SECOND_DESTINATION))
_into_dest("pack", *PACK, segmented=True)
# Only newer versions count its operands in segments, as if it could have a padding value too.
_into_dest("unpack", UNPACK[0], f"{UNPACK[1]} segments(source, dest, padding, tiles)")
for _name, _source in ("filter", "filter"), ("input", "input"), ("output", "value"):
    OPS.amend(
        f"winograd_{_name}_transform",
        where=f"linalg.winograd_{_name}() same_shape(output, result) same_dtype(output, result)"
        f" same_encoding(output, result) same_dtype({_source}, output)",
        sizes=SizeRule(Sizes.LAST_DESTINATIONS),
    )

# One op for all elementwise functions, and the two that it replaced.
_ANY_INPUTS = "ins*, outs: shaped -> result*: tensors(%outs)"
_with_body(
    "elementwise",
    f"{_ANY_INPUTS} where linalg.one_container() {_FIT}",
    "[[ kind = ]] $kind:#linalg.elementwise_kind [[ indexing_maps = $indexing_maps ]]"
    f" {_NAMED} identity-maps(indexing_maps, outs)",
    attributes={"indexing_maps": required(where=MAPS)},
    segmented=True,
    body=ByCase("kind", _FUNCTIONS),
)
_with_body("elemwise_unary elemwise_binary", _ANY_INPUTS, _NAMED, segmented=True)
_with_body(
    "scaled_contract",
    _signature(4, "linalg.scales()"),
    f"indexing_maps = $indexing_maps {_NAMED}",
    attributes={"indexing_maps": required(where=MAPS), "cast": optional(_TYPE_FN)},
    segmented=True,
)
