"""Float arithmetic. Each operand is a float attribute, or a plain number that takes its type."""

from collections.abc import Callable, Iterator
from functools import partial

from pdlpy.ir.literals import float_arithmetic as ieee
from pdlpy.rules.builtins.attributes import AN_INTEGER, KIND
from pdlpy.rules.builtins.lists import for_exact_numbers
from pdlpy.rules.model import Builtin, Calling, Level, Reach, Term, Theory, Wording, nothing
from pdlpy.rules.solver.formulas import both, eq, implies, neg
from pdlpy.rules.solver.models import exactly, uninterpreted
from pdlpy.rules.sorts import ANY, ATTR, INT, ROUNDED, TYPE


def _needs_floats(result: Term, theory: Theory) -> Iterator[str]:
    for operand in (theory.use(one) for one in result.args if one.sort is ATTR):
        is_integer = both(operand.known, eq(KIND(operand.value), AN_INTEGER))
        yield implies(theory.use(result).known, neg(is_integer))


def _operation(
    name: str, operation: Callable[..., ieee.Scalar], operands: int, wording: Wording
) -> Builtin:
    return Builtin(
        f"float_{name}",
        [ANY] * operands,
        ROUNDED,
        for_exact_numbers(partial(ieee.compute, operation)),
        reach=Reach.ARGUMENTS,
        model=uninterpreted(),
        implies=_needs_floats,
        wording=wording,
    )


FLOAT_ADD = _operation("add", ieee.add, 2, Wording(operator="+", level=Level.SUM))
FLOAT_SUB = _operation("sub", ieee.subtract, 2, Wording(operator="-", level=Level.SUM))
FLOAT_MUL = _operation("mul", ieee.multiply, 2, Wording(operator="*", level=Level.PRODUCT))
FLOAT_DIV = _operation("div", ieee.divide, 2, Wording(operator="/", level=Level.PRODUCT))
FLOAT_MIN = _operation("min", ieee.minimum, 2, Wording("min"))
FLOAT_MAX = _operation("max", ieee.maximum, 2, Wording("max"))
FLOAT_MOD = _operation("mod", ieee.remainder, 2, Wording("fmod"))
FLOAT_NEG = _operation("neg", ieee.negate, 1, Wording())
FLOAT_ABS = _operation("abs", ieee.absolute, 1, Wording("abs"))
SQRT = _operation("sqrt", ieee.square_root, 1, Wording("sqrt"))
ROUND = Builtin(
    "rounded",
    [ANY, TYPE],
    ROUNDED,
    for_exact_numbers(ieee.rounded),
    reach=Reach.ARGUMENTS,
    model=uninterpreted(),
    implies=nothing,
    wording=Wording("rounded"),
)
# `a + b` of two attributes, as integers and as floats. It is the first, unless `build` takes it
# apart for a place that can use the second.
TWO_READINGS = Builtin(
    "two_readings",
    [INT, ANY],
    INT,
    lambda evaluate, integer, _: evaluate(integer),
    reach=Reach.ARGUMENTS,
    model=exactly(lambda call: call.args[0]),
    implies=nothing,
    wording=Wording(),
    calling=Calling.LAZY,
)
