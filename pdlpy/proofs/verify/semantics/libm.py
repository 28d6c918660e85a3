"""The functions of C's math library on doubles. Where Python raises, these give what C99 does."""

import math
from collections.abc import Callable
from functools import partial


def _guarded(function: Callable[[float], float], poles: dict[float, float], x: float) -> float:
    try:
        return poles[x] if x in poles else function(x)
    except ValueError:
        return math.nan
    except OverflowError:
        return math.copysign(math.inf, function(math.copysign(1, x)))


def _power(x: float, y: float) -> float:
    if x < 0 and math.isfinite(x) and math.isfinite(y) and y % 1:
        return math.nan
    try:
        return math.pow(x, y)
    except (ValueError, OverflowError):  # a zero to a negative power, or too large a result
        return math.copysign(math.inf, x) if y % 2 == 1 else math.inf


def _whole_power(x: float, n: int) -> float:
    """A double cannot tell whether a long exponent is odd."""
    size = _power(abs(x), float(n))
    return math.copysign(size, x) if n % 2 else size


def _remainder(x: float, y: float) -> float:
    return math.nan if math.isinf(x) or y == 0 else math.fmod(x, y)


def _reciprocal(x: float) -> float:
    return math.copysign(math.inf, x) if x == 0 else 1 / x


def _logistic(x: float) -> float:
    return 1 / (1 + math.exp(-x)) if x > 0 else math.exp(x) / (1 + math.exp(x))


_POLES: dict[str, dict[float, float]] = {
    **{name: {0: -math.inf} for name in ("log", "log2", "log10")},
    "log1p": {-1: -math.inf},
    "atanh": {-1: -math.inf, 1: math.inf},
}
_IN_PYTHON = (
    "acos acosh asin asinh atan atanh cbrt cos cosh erf erfc exp exp2 expm1 log log10 log1p log2"
    " sin sinh tan tanh"
)

FUNCTIONS: dict[str, Callable[..., float]] = {
    **{
        name: partial(_guarded, getattr(math, name), _POLES.get(name, {}))
        for name in _IN_PYTHON.split()
    },
    "rsqrt": partial(_guarded, lambda x: _reciprocal(math.sqrt(x)), {}),
    "reciprocal": _reciprocal,
    "logistic": _logistic,
    "atan2": math.atan2,
    "powf": _power,
    "fpowi": _whole_power,
    "remf": _remainder,
}
