"""Arithmetic and comparisons, on exact numbers and dynamic sizes alike."""

from collections.abc import Callable
from operator import eq as equal_to
from operator import floordiv, mod
from operator import le as not_above
from operator import lt as below

from pdlpy.analysis.sizes.arithmetic import Decision
from pdlpy.analysis.sizes.intervals import ON_NUMBERS, Number, Size
from pdlpy.rules.model import UNPROVED, Builtin, Level, Reach, Unproved, Wording
from pdlpy.rules.solver.formulas import FALSE, Relation, le, neg
from pdlpy.rules.solver.models import Call, Symbol, exactly, of_number, of_truth
from pdlpy.rules.solver.numbers import Bound, OnFormulas
from pdlpy.rules.sorts import BOOL, FLOAT, INT

_REAL_OF = Relation("real_of", 1, "Real")


def _operation(name: str, method: str, wording: Wording) -> Builtin:
    """The evaluation and the model are the same method of `Arithmetic`."""

    def encode(call: Call) -> Symbol:
        operation = getattr(OnFormulas(call.serial), method)
        return of_number(operation(*(arg.as_number for arg in call.args)))

    return Builtin(
        name,
        [INT, INT],
        INT,
        getattr(ON_NUMBERS, method),
        reach=Reach.ARGUMENTS,
        model=exactly(encode),
        wording=wording,
    )


def _division(name: str, method: str, operator: str, plainly: Callable[[int, int], int]) -> Builtin:
    """A dynamic divisor leaves it unproved, and one that is not above zero leaves it absent."""
    divide = getattr(ON_NUMBERS, method)

    def evaluate(number: Number, divisor: Number) -> Number | Unproved | None:
        if isinstance(divisor, Size):
            return UNPROVED
        if divisor <= 0:
            return None
        return plainly(number, divisor) if type(number) is int else divide(number, divisor)

    def encode(call: Call) -> Symbol:
        number, divisor = (arg.as_number for arg in call.args)
        result = getattr(OnFormulas(call.serial), method)(number, Bound(divisor.low))
        return of_number(result, unproved=neg(divisor.exact), absent=le(divisor.low, 0))

    return Builtin(
        name,
        [INT, INT],
        INT,
        evaluate,
        reach=Reach.ARGUMENTS,
        model=exactly(encode),
        wording=Wording(operator=operator, level=Level.PRODUCT, needs="a divisor above zero"),
    )


def _comparison(
    name: str, method: str, operator: str, plainly: Callable[[int, int], bool]
) -> Builtin:
    compare: Callable[[Number, Number], Decision[bool]] = getattr(ON_NUMBERS, method)

    def evaluate(first: Number, second: Number) -> bool | Unproved:
        if type(first) is int and type(second) is int:
            return plainly(first, second)
        proved, refuted = compare(first, second)
        return proved if proved or refuted else UNPROVED

    def encode(call: Call) -> Symbol:
        on_formulas = getattr(OnFormulas(call.serial), method)
        return of_truth(*on_formulas(*(arg.as_number for arg in call.args)))

    return Builtin(
        name,
        [INT, INT],
        BOOL,
        evaluate,
        reach=Reach.ARGUMENTS,
        model=exactly(encode),
        wording=Wording(operator=operator, level=Level.COMPARISON),
    )


def _float_comparison(
    name: str, operator: str, evaluate: Callable[[float, float], bool]
) -> Builtin:
    def encode(call: Call) -> Symbol:
        first, second = (arg.real or _REAL_OF(arg.value) for arg in call.args)
        return of_truth(f"({operator} {first} {second})")

    return Builtin(
        name,
        [FLOAT, FLOAT],
        BOOL,
        evaluate,
        reach=Reach.ARGUMENTS,
        model=exactly(encode),
        wording=Wording(operator=operator, level=Level.COMPARISON),
    )


def _encode_as_float(call: Call) -> Symbol:
    number = call.args[0].as_number
    real = f"(to_real {number.low})"
    return Symbol(neg(number.exact), FALSE, call.unknown("value", "Int"), real=real)


ADD = _operation("add", "add", Wording(operator="+", level=Level.SUM))
SUB = _operation("sub", "subtract", Wording(operator="-", level=Level.SUM))
MUL = _operation("mul", "multiply", Wording(operator="*", level=Level.PRODUCT))
MIN = _operation("min", "minimum", Wording("min"))
MAX = _operation("max", "maximum", Wording("max"))
DIV = _division("div", "divide", "/", floordiv)
MOD = _division("mod", "remainder", "%", mod)
EQ = _comparison("eq", "equal", "==", equal_to)
LE = _comparison("le", "at_most", "<=", not_above)
LT = _comparison("lt", "less", "<", below)
FLOAT_LE = _float_comparison("float_le", "<=", not_above)
FLOAT_LT = _float_comparison("float_lt", "<", below)
EXACT = Builtin(
    "exact",
    [INT],
    BOOL,
    lambda number: isinstance(number, int),
    reach=Reach.ARGUMENTS,
    model=exactly(lambda call: of_truth(call.args[0].as_number.exact)),
)
AS_FLOAT = Builtin(
    "as_float",
    [INT],
    FLOAT,
    lambda number: UNPROVED if isinstance(number, Size) else number,
    reach=Reach.ARGUMENTS,
    model=exactly(_encode_as_float),
    wording=Wording(is_conversion=True),
)
