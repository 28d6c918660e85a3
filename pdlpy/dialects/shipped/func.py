"""Functions and calls."""

from pdlpy.dialects.definition import Dialect
from pdlpy.dialects.notation import CALL, FUNCTION, RETURN, YIELDED
from pdlpy.dialects.runs import RunRule, Runs
from pdlpy.dialects.traits import Effects

OPS = Dialect(complete=True)

OPS.define("func", "->", FUNCTION, regions=1, isolated=True, function=True, default_dialect="func")
OPS.define(
    "return", YIELDED, RETURN, terminator=True, only_inside="func.func", effects=Effects.NONE
)
OPS.define("call", "operands* -> result*", CALL, runs=RunRule(Runs.CALL, "callee"))
OPS.define(
    "call_indirect",
    "callee, operands* -> result*",
    "%callee ( %operands* ) attr-dict : callee-type(callee, operands)",
)
OPS.define("constant", "-> result", "attr-dict $value : type(result)", effects=Effects.NONE)
