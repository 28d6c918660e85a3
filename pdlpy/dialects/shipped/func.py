"""Functions and calls."""

from pdlpy.dialects import blocks
from pdlpy.dialects.attribute_kinds import optional, required
from pdlpy.dialects.definition import Dialect
from pdlpy.dialects.notation import CALL, FUNCTION, RETURN, YIELDED
from pdlpy.dialects.summaries import Reference, RunRule, Runs, Use
from pdlpy.dialects.traits import Effects

OPS = Dialect(complete=True)

_SYMBOL = required(where="symbol_attr & depth(1)")
_OF_VALUES = dict.fromkeys(
    ("arg_attrs", "res_attrs"), optional(where="array_attr & items(dictionary_attr)")
)
_OF_CALLS = {**_OF_VALUES, "no_inline": optional("unit")}

OPS.define(
    "func",
    "-> where func.function()",
    FUNCTION,
    attributes={"function_type": required(where="value(function)"), **_OF_CALLS},
    regions=1,
    isolated=True,
    function=True,
    affine_scope=True,
    default_dialect="func",
    blocks=blocks.function_body,
)
OPS.define(
    "return", YIELDED, RETURN, terminator=True, only_inside="func.func", effects=Effects.NONE
)
OPS.define(
    "call",
    "operands* -> result*",
    CALL.replace("attr-dict", "prop-dict attr-dict"),
    attributes={"callee": _SYMBOL, **_OF_CALLS},
    refers=Reference("callee", "func.func", Use.CALL),
    runs=RunRule(Runs.CALL, "callee"),
)
OPS.define(
    "call_indirect",
    "callee: function, operands* -> result* where func.calls_value()",
    "%callee ( %operands* ) prop-dict attr-dict : callee-type(callee, operands)",
    attributes=_OF_VALUES,
)
OPS.define(
    "constant",
    "-> result",
    "attr-dict $value : type(result)",
    attributes={"value": _SYMBOL},
    refers=Reference("value", "func.func", Use.RESULT),
    effects=Effects.NONE,
)
