"""What a rewrite can do beside its plain actions. Each of these is a call of the `Rewriter`.

To a proof they are as a rewrite in Python is: they may do anything. `TABLE` leaves them out.
"""

from collections.abc import Sequence
from typing import Any

from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.rules.model import Builtin, Calling, Reach
from pdlpy.rules.solver.models import NOT_MODELLED
from pdlpy.rules.sorts import ANY, ATTR, BOOL, NOTHING, OPS, REGION, STR, VALUE, VALUES, Sort


def _method(name: str, parameters: Sequence[Sort], result: Sort, method: str = "") -> Builtin:
    def call(rewriter: object, *arguments: Any) -> Any:
        return getattr(rewriter, method or name)(*arguments)

    return Builtin(
        name,
        parameters,
        result,
        call,
        calling=Calling.WITH_REWRITER,
        reach=Reach.ANYWHERE,
        model=NOT_MODELLED,
    )


def _give_up(rewriter: object, reason: str) -> None:
    raise MalformedError(reason)


OUTLINE = _method("outline", [STR, OPS, VALUES], ATTR)
INLINE = _method("inline", [REGION, VALUES], VALUES)
REPLACE_VALUE = _method("replace", [VALUE, VALUES], BOOL)
CONVERTED = _method("converted", [VALUES], VALUES)
REBUILT = _method("rebuilt", [VALUES, ANY], VALUES)
ENTER_PLACE = _method("insert", [STR, ANY], BOOL, "enter_place")
LEAVE_PLACE = _method("end_of_insert", [], BOOL, "leave_place")
GIVE_UP = Builtin(
    "recursion",
    [STR],
    NOTHING,
    _give_up,
    calling=Calling.WITH_REWRITER,
    reach=Reach.ANYWHERE,
    model=NOT_MODELLED,
)
# Unlike `outline` and a function in Python, these look at no attribute or operand of their own.
PLAIN_REWRITES = INLINE, REPLACE_VALUE, CONVERTED, REBUILT, ENTER_PLACE, LEAVE_PLACE, GIVE_UP
