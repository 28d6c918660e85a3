"""Symbols and calls."""

from pdlpy.analysis.calls import callee_of
from pdlpy.ir.literals.spell import symbol
from pdlpy.rules.model import ANY_KEY, Builtin, Reach
from pdlpy.rules.solver.models import PARTIAL
from pdlpy.rules.sorts import ATTR, OP, STR

CALL, CALLEE = "func.call", "callee"
# Marks on a new call: the texts of the included libraries, and that it goes to a plugin of IREE.
LIBRARIES, PLUGIN = "pdlpy.libraries", "pdlpy.plugin"
OUTLINED = "pdlpy.outlined"  # marks a function, so that nothing in it is outlined again

SYMBOL = Builtin(
    "symbol",
    [STR],
    ATTR,
    lambda name: symbol(name) if name else None,
    reach=Reach.ARGUMENTS,
    model=PARTIAL,
)
CALLEE_OF = Builtin(
    "callee",
    [OP],
    OP,
    callee_of,
    reach=Reach.SURROUNDINGS,
    model=PARTIAL,
    keys=ANY_KEY,  # the call's symbol, and the names of the functions
)
