"""Float arithmetic. Each operand is a float attribute, or a plain number that takes its type."""

from collections.abc import Callable
from functools import partial

from pdlpy.ir.literals import float_arithmetic as ieee
from pdlpy.rules.builtins.lists import for_exact_numbers
from pdlpy.rules.model import UNPROVED, UNSPELT, Builtin, Level, Reach, Wording
from pdlpy.rules.solver.models import PARTIAL
from pdlpy.rules.sorts import ANY, ROUNDED, TYPE


def _computed(function: Callable[..., object]) -> Callable[..., object]:
    """What cannot be computed, as in an f128, is not thereby known to differ from 1."""

    def evaluate(*operands: object) -> object:
        try:
            return function(*operands)
        except ieee.NotComputableError:
            return UNPROVED

    return for_exact_numbers(evaluate)


def _operation(
    name: str, operation: Callable[..., ieee.FloatValue], operands: int, wording: Wording
) -> Builtin:
    return Builtin(
        f"float_{name}",
        [ANY] * operands,
        ROUNDED,
        _computed(partial(ieee.compute, operation)),
        reach=Reach.ARGUMENTS,
        wording=wording,
    )


FLOAT_ADD = _operation("add", ieee.add, 2, Wording(operator="+", level=Level.SUM))
FLOAT_SUB = _operation("sub", ieee.subtract, 2, Wording(operator="-", level=Level.SUM))
FLOAT_MUL = _operation("mul", ieee.multiply, 2, Wording(operator="*", level=Level.PRODUCT))
FLOAT_DIV = _operation("div", ieee.divide, 2, Wording(operator="/", level=Level.PRODUCT))
FLOAT_MIN = _operation("min", ieee.minimum, 2, Wording("min"))
FLOAT_MAX = _operation("max", ieee.maximum, 2, Wording("max"))
FLOAT_MOD = _operation("mod", ieee.remainder, 2, Wording("fmod"))
FLOAT_NEG = _operation("neg", ieee.negate, 1, UNSPELT)
FLOAT_ABS = _operation("abs", ieee.absolute, 1, Wording("abs"))
SQRT = _operation("sqrt", ieee.square_root, 1, Wording("sqrt"))
ROUND = Builtin(
    "rounded",
    [ANY, TYPE],
    ROUNDED,
    for_exact_numbers(ieee.rounded),
    reach=Reach.ARGUMENTS,
    model=PARTIAL,
    ignores_shapes=True,
)
