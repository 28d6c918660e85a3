"""Recognises a convolution by what it computes, whichever linalg op spells it."""

from attrs import evolve

from pdlpy.ir.attributes import integers_of
from pdlpy.ir.literals.parse import parse_attribute
from pdlpy.ir.nodes import Op
from pdlpy.rules.meanings.convolution.layout import (
    OTHERWISE_ORDERED,
    ConvolutionLayout,
    Indexing,
    indexing_of_maps,
)
from pdlpy.rules.meanings.convolution.windows import LEAVES_ITS_INPUT, stays_inside
from pdlpy.rules.meanings.examples import (
    ExampleOp,
    Written,
    generic_of_two,
    structured_text,
    with_accumulator,
)
from pdlpy.rules.meanings.found import MISFIT, Examined, Found, LookAlike, Sliding
from pdlpy.rules.meanings.multiply_add import linalg_casts
from pdlpy.rules.meanings.spellings import Spelling, with_one_form
from pdlpy.rules.meanings.structured import GENERIC, is_typed, loops_fit, may_multiply_two

_WITHOUT_STRIDES = {
    "conv_1d": "(w+s),s->w",
    "conv_2d": "(h+r)(w+s),rs->hw",
    "conv_3d": "(d+q)(h+r)(w+s),qrs->dhw",
}
_TEXTS = {
    **_WITHOUT_STRIDES,
    **OTHERWISE_ORDERED,
    "conv_1d_ncw_fcw": "nc(w+s),fcs->nfw",
    "conv_1d_nwc_wcf": "n(w+s)c,scf->nwf",
    "conv_2d_nchw_fchw": "nc(h+r)(w+s),fcrs->nfhw",
    "conv_2d_nhwc_fhwc": "n(h+r)(w+s)c,frsc->nhwf",
    "conv_2d_nhwc_hwcf": "n(h+r)(w+s)c,rscf->nhwf",
    "conv_2d_ngchw_fgchw": "ngc(h+r)(w+s),fgcrs->ngfhw",
    "conv_2d_ngchw_gfchw": "ngc(h+r)(w+s),gfcrs->ngfhw",
    "conv_2d_nhwgc_gfhwc": "n(h+r)(w+s)gc,gfrsc->nhwgf",
    "conv_3d_ncdhw_fcdhw": "nc(d+q)(h+r)(w+s),fcqrs->nfdhw",
    "conv_3d_ndhwc_dhwcf": "n(d+q)(h+r)(w+s)c,qrscf->ndhwf",
    "depthwise_conv_1d_nwc_wc": "n(w+s)c,sc->nwc",
    "depthwise_conv_1d_nwc_wcm": "n(w+s)c,scm->nwcm",
    "depthwise_conv_2d_nhwc_hwc": "n(h+r)(w+s)c,rsc->nhwc",
    "depthwise_conv_2d_nhwc_hwcm": "n(h+r)(w+s)c,rscm->nhwcm",
}
NAMED = {f"linalg.{name}": ConvolutionLayout.parse_exactly(text) for name, text in _TEXTS.items()}
_KEYS = "strides", "dilations"


def _has_strides(name: str) -> bool:
    return name.removeprefix("linalg.") not in _WITHOUT_STRIDES


def _indexing(op: Op) -> Indexing | LookAlike | None:
    if op.name == GENERIC:
        maps = op.attribute("indexing_maps")
        indexing = indexing_of_maps(maps) if maps else None
        return indexing if indexing and loops_fit(op, indexing.layout) else None
    layout, factors = NAMED[op.name], []
    count = len(layout.windows)
    for key in _KEYS:
        given = op.attribute(key) if _has_strides(op.name) else None
        numbers = integers_of(given) if given else (1,) * count
        if numbers is None or len(numbers) != count or min(numbers) < 1:
            return LookAlike(f"its {key} are not {count} numbers above zero")
        factors.append(numbers)
    return Indexing(layout, Sliding(factors[0], factors[1], (0, 0) * count))


def _examine(op: Op) -> Examined:
    indexing = _indexing(op) if len(op.operand_list) == 3 and is_typed(op) else None
    if not isinstance(indexing, Indexing):
        return indexing
    found = Found(
        indexing.layout.shared,
        op.operand_list,
        order=indexing.layout.order,
        sliding=indexing.sliding,
        bias=op.operand_list[2],
    )
    if not found.shapes_fit():
        return MISFIT
    casts = linalg_casts(op)
    if isinstance(casts, LookAlike):
        return casts if op.name == GENERIC else evolve(casts, products=found.products)
    return evolve(found, casts=casts) if stays_inside(found) else LEAVES_ITS_INPUT


def _factors(op: ExampleOp) -> list[list[int]]:
    return [op.numbers(key, len(op.form.windows), 1) for key in _KEYS]


def _write_generic(op: ExampleOp) -> Written:
    order = op.fact("loop_order")
    if isinstance(order, str) and sorted(order) == sorted(op.form.letters):
        op.form = op.form.renumbered(list(map(op.form.letters.index, order)))
    return generic_of_two(op, op.form.maps_with(*_factors(op)))


def _write_named(op: ExampleOp) -> Written:
    own = {
        key: parse_attribute(f"dense<{numbers}> : tensor<{len(numbers)}xi64>")
        for key, numbers in zip(_KEYS, _factors(op))
        if _has_strides(op.name)
    }
    return structured_text(op.name, with_accumulator(op), own | dict(op.attributes))


SPELLINGS = {
    GENERIC: Spelling(_examine, _write_generic, may_multiply_two, takes_bias=True),
    **{
        name: with_one_form(convolution_layout.shared, _examine, _write_named, takes_bias=True)
        for name, convolution_layout in NAMED.items()
    },
}
