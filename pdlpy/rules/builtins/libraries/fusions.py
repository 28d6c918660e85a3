"""A value as a product, so that one rule serves every order and grouping of its factors."""

from collections.abc import Callable, Sequence
from typing import Any

from pdlpy.analysis.products import Product, product_of
from pdlpy.ir.nodes import Value
from pdlpy.rules.model import Builtin, Reach
from pdlpy.rules.solver.models import PARTIAL
from pdlpy.rules.sorts import FLOAT, INTS, VALUE, VALUES, Sort


def _of_product(name: str, more: list[Sort], result: Sort, read: Callable[..., Any]) -> Builtin:
    def evaluate(value: Value, stops: Sequence[Value], *others: Any) -> Any:
        product = product_of(value, stops)
        return read(product, *others) if product else None

    return Builtin(name, [VALUE, VALUES, *more], result, evaluate, reach=Reach.FACTS, model=PARTIAL)


def _coefficient(product: Product) -> float | None:
    return product.coefficient if product.coefficient == product.coefficient else None


def _factors(product: Product) -> tuple[Value, ...]:
    return tuple([factor.value for factor in product.factors])


def _factors_with(product: Product, exponent: float) -> tuple[Value, ...]:
    return tuple([factor.value for factor in product.factors if factor.exponent == exponent])


def _factor_dims(product: Product, factor: Value) -> tuple[int, ...] | None:
    """A factor that is there twice, as in `x * transpose(x)`, may have no one answer."""
    found = {part.dims for part in product.factors if part.value is factor}
    return found.pop() if len(found) == 1 else None


COEFFICIENT = _of_product("coefficient", [], FLOAT, _coefficient)
FACTORS = _of_product("factors", [], VALUES, _factors)
FACTORS_WITH = _of_product("factors_with", [FLOAT], VALUES, _factors_with)
FACTOR_DIMS = _of_product("factor_dims", [VALUE], INTS, _factor_dims)
