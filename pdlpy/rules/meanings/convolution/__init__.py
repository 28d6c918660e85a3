"""Convolutions of any layout, depthwise and grouped ones too, whichever op spells them."""

from attrs import evolve

from pdlpy.rules import builtins as fn
from pdlpy.rules.meanings.convolution import frameworks, linalg
from pdlpy.rules.meanings.convolution.layout import ConvolutionLayout
from pdlpy.rules.meanings.convolution.windows import Windows
from pdlpy.rules.meanings.functions import Functions
from pdlpy.rules.meanings.meaning import Meaning
from pdlpy.rules.meanings.regrouping import define_layout_size
from pdlpy.rules.meanings.spellings import Spellings
from pdlpy.rules.model import Term
from pdlpy.rules.sorts import STR, Sort
from pdlpy.rules.terms import make_term

_A_LAYOUT = Sort(
    "convolution", "a convolution's layout", ConvolutionLayout, parse=ConvolutionLayout.parse
)
_IN_LINALG = Functions(
    "linalg_convolution_", _A_LAYOUT, Spellings(linalg.SPELLINGS), has_results=True
)
_ANYWHERE = Functions(
    "convolution_",
    _A_LAYOUT,
    Spellings(linalg.SPELLINGS | frameworks.SPELLINGS),
    has_results=False,
    narrower=_IN_LINALG.with_casts(),
)
define_layout_size(_ANYWHERE)
WINDOWS = Windows(_ANYWHERE, _IN_LINALG)
_LOOP_ORDER = _ANYWHERE.define(
    "loop_order", [], STR, lambda found: found.order or found.form.letters
)


def in_just_this_order(op: Term, layout: ConvolutionLayout) -> list[Term]:
    """What tells apart the two orders of loops that some layouts stand for."""
    return (
        [make_term(fn.SAME, make_term(_LOOP_ORDER, op), layout.order)] if layout.orders[1:] else []
    )


def _if_loops_are_listed(op: Term, text: str) -> list[Term]:
    return (
        in_just_this_order(op, ConvolutionLayout.parse_exactly(text)) if " loops " in text else []
    )


CONVOLUTION = Meaning(
    keyword="convolution",
    kind="convolution",
    noun="a convolution",
    sought="a linalg convolution",
    layout=ConvolutionLayout,
    functions=_IN_LINALG,
    usual_name="cv",
    operand_names=("image", "filter", "acc"),
    operands_wanted="an input and a filter, and may have an accumulator as its third operand",
    more_tests=_if_loops_are_listed,
)
ANY_CONVOLUTION = evolve(
    CONVOLUTION,
    sought="a convolution",
    functions=_ANYWHERE.with_casts().with_bias(),
    operand_names=("image", "filter"),
    usual_ops=("linalg.generic", "stablehlo.convolution"),
)
