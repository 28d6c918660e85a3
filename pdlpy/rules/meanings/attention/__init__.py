"""Attention: softmax(query times key) times value, as one op."""

from pdlpy.rules.meanings.attention import iree, torch
from pdlpy.rules.meanings.attention.layout import AttentionLayout
from pdlpy.rules.meanings.functions import Functions
from pdlpy.rules.meanings.meaning import Meaning
from pdlpy.rules.meanings.regrouping import define_layout_size
from pdlpy.rules.meanings.spellings import Spellings
from pdlpy.rules.sorts import Sort

_A_LAYOUT = Sort("attention", "attention's layout", AttentionLayout, parse=AttentionLayout.parse)
_FUNCTIONS = Functions(
    "attention_", _A_LAYOUT, Spellings(iree.SPELLINGS | torch.SPELLINGS), has_results=False
)
define_layout_size(_FUNCTIONS)
_FUNCTIONS.define_flag("masked", lambda found: found.masked)

ATTENTION = Meaning(
    keyword="attention",
    kind="attention",
    noun="an attention op",
    sought="an attention op",
    layout=AttentionLayout,
    functions=_FUNCTIONS,
    usual_name="at",
    operand_names=("query", "key", "value"),
    operands_wanted="three operands to list: query, key and value",
    usual_ops=(iree.PLAIN, iree.ONLINE),
)
