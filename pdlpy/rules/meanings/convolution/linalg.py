"""Recognises a convolution by what it computes, whichever linalg op spells it."""

from functools import cache

from attrs import evolve

from pdlpy.dialects.registry import shipped
from pdlpy.ir.attributes import integers_of
from pdlpy.ir.nodes import Op
from pdlpy.rules.meanings.convolution.layout import (
    OTHERWISE_ORDERED,
    ConvolutionLayout,
    Indexing,
    indexing_of_maps,
)
from pdlpy.rules.meanings.convolution.windows import LEAVES_ITS_INPUT, stays_inside
from pdlpy.rules.meanings.found import MISFIT, Examined, Found, LookAlike, Sliding
from pdlpy.rules.meanings.multiply_add import linalg_casts
from pdlpy.rules.meanings.spellings import Spelling
from pdlpy.rules.meanings.structured import GENERIC, is_typed, loops_fit, may_multiply_two

_NAMES = (
    *("conv_1d", "conv_2d", "conv_3d", *OTHERWISE_ORDERED),
    *("conv_1d_ncw_fcw", "conv_1d_nwc_wcf", "conv_2d_nchw_fchw", "conv_2d_nhwc_fhwc"),
    *("conv_2d_nhwc_hwcf", "conv_2d_ngchw_fgchw", "conv_2d_ngchw_gfchw", "conv_2d_nhwgc_gfhwc"),
    *("conv_3d_ncdhw_fcdhw", "conv_3d_ndhwc_dhwcf"),
    *("depthwise_conv_1d_nwc_wc", "depthwise_conv_1d_nwc_wcm"),
    *("depthwise_conv_2d_nhwc_hwc", "depthwise_conv_2d_nhwc_hwcm"),
)
NAMED = [f"linalg.{name}" for name in _NAMES]
SLIDING_KEYS = "strides", "dilations"
# A definition has one letter for a sliding dimension. A layout has a second, for the filter's loop.
_AS_WINDOWS = str.maketrans({"d": "(d+q)", "h": "(h+r)", "w": "(w+s)"})
_AS_FILTER_LOOPS = str.maketrans("dhw", "qrs")


def layout_in_definition(name: str) -> ConvolutionLayout:
    """Its loops are in the usual order, since a definition does not give one."""
    image, filter_, result = next(
        requirement.arguments
        for requirement in shipped(name).requirements
        if requirement.name == "linalg.slides"
    )
    inputs = image.translate(_AS_WINDOWS), filter_.translate(_AS_FILTER_LOOPS)
    return ConvolutionLayout.parse_exactly(f"{','.join(inputs)}->{result}")


@cache
def layout_of_named(name: str) -> ConvolutionLayout:
    """With its loops in their true order. It is asked late, since loading linalg takes time."""
    text = OTHERWISE_ORDERED.get(name.removeprefix("linalg."))
    return ConvolutionLayout.parse_exactly(text) if text else layout_in_definition(name)


def has_strides(name: str) -> bool:
    return "strides" in shipped(name).attributes


def _indexing(op: Op) -> Indexing | LookAlike | None:
    if op.name == GENERIC:
        maps = op.attribute("indexing_maps")
        indexing = indexing_of_maps(maps) if maps else None
        return indexing if indexing and loops_fit(op, indexing.layout) else None
    layout, factors = layout_of_named(op.name), []
    count = len(layout.windows)
    for key in SLIDING_KEYS:
        given = op.attribute(key) if has_strides(op.name) else None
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


def _named(name: str) -> Spelling:
    return Spelling(
        _examine,
        can_have=lambda layout: layout == layout_of_named(name).shared,
        usual_form=lambda: layout_of_named(name).shared,
        takes_bias=True,
    )


SPELLINGS = {
    GENERIC: Spelling(_examine, may_multiply_two, takes_bias=True),
    **{name: _named(name) for name in NAMED},
}
