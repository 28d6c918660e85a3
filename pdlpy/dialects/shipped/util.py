"""IREE's functions, and its assumptions about integers."""

from pdlpy.dialects.attribute_kinds import optional
from pdlpy.dialects.definition import Dialect
from pdlpy.dialects.notation import CALL, FUNCTION, RETURN, YIELDED
from pdlpy.dialects.summaries import Reference, RunRule, Runs, SizeRule, Sizes, Use

OPS = Dialect()

OPS.define(
    "func",
    "->",
    FUNCTION.replace("signature", "signature untied-results"),
    regions=1,
    isolated=True,
    function=True,
    affine_scope=True,
)
OPS.define(
    "initializer",
    "->",
    "attr-dict(attributes) region",
    attributes={"function_type": optional(default="() -> ()")},
    regions=1,
    runs=RunRule(Runs.AT_LOAD),
    isolated=True,
)
OPS.define("return", YIELDED, RETURN, terminator=True)
OPS.define("unreachable", terminator=True)
OPS.define(
    "call",
    "operands* -> result*",
    f"{CALL} untied-results",
    refers=Reference("callee", "util.func", Use.CALL),
    runs=RunRule(Runs.CALL, "callee"),
)

_PASSED_ON = "operands* -> result*: each(%operands)"
OPS.define(
    "assume.int",
    _PASSED_ON,
    "int-assumptions(operands, assumptions) : types(operands) attr-dict",
    sizes=SizeRule(Sizes.ASSUMED),
)
OPS.define("optimization_barrier", _PASSED_ON, RETURN)
OPS.define("align", sizes=SizeRule(Sizes.OPERATION, "align"))
