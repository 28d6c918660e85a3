"""What it takes to find the ops and symbols that a program can do without."""

from pdlpy.analysis.copies import earlier_equal
from pdlpy.analysis.liveness import dead_symbols, is_erasable, is_recursive
from pdlpy.rules.builtins.ops import if_unread, of_read_op
from pdlpy.rules.model import ANY_KEY, Builtin, Reach
from pdlpy.rules.solver.models import PARTIAL, uninterpreted
from pdlpy.rules.sorts import BOOL, OP, OPS

ERASABLE = Builtin("erasable", [OP], BOOL, is_erasable, reach=Reach.FACTS, keys=ANY_KEY)
EARLIER_EQUAL = Builtin(
    "earlier_equal",
    [OP],
    OP,
    of_read_op(earlier_equal),
    reach=Reach.SURROUNDINGS,
    model=uninterpreted(unproved=if_unread),
    keys=ANY_KEY,
)
DEAD_SYMBOLS = Builtin(
    "dead_symbols", [OP], OPS, dead_symbols, reach=Reach.SURROUNDINGS, model=PARTIAL, keys=ANY_KEY
)
IS_RECURSIVE = Builtin(
    "is_recursive", [OP], BOOL, is_recursive, reach=Reach.SURROUNDINGS, keys=ANY_KEY
)
