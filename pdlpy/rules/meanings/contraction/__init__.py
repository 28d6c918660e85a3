"""Contractions: matmuls of any layout, whichever op spells them."""

from attrs import evolve

from pdlpy.rules.meanings.contraction import frameworks, linalg
from pdlpy.rules.meanings.contraction.layout import Layout
from pdlpy.rules.meanings.functions import Functions
from pdlpy.rules.meanings.meaning import Meaning
from pdlpy.rules.meanings.spellings import Spellings
from pdlpy.rules.sorts import Sort

_A_LAYOUT = Sort("layout", "a layout", Layout, parse=Layout.parse)
_IN_LINALG = Functions("", _A_LAYOUT, Spellings(linalg.SPELLINGS), has_results=True).with_casts()
_ANYWHERE = Functions(
    "contraction_",
    _A_LAYOUT,
    Spellings(linalg.SPELLINGS | frameworks.SPELLINGS),
    has_results=False,
    narrower=_IN_LINALG,
)

CONTRACTION = Meaning(
    keyword="contraction",
    kind="contraction",
    noun="a contraction",
    sought="a linalg contraction",
    layout=Layout,
    functions=_IN_LINALG,
    usual_name="mm",
    operand_names=("lhs", "rhs", "acc"),
    operands_wanted="two inputs, and may have an accumulator as its third operand",
)
ANY_CONTRACTION = evolve(
    CONTRACTION,
    sought="a contraction",
    functions=_ANYWHERE.with_casts().with_bias(),
    operand_names=("lhs", "rhs"),
)
