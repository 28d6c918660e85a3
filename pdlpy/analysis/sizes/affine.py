"""Evaluates an affine map on sums of unknowns."""

from collections.abc import Sequence

from pdlpy.analysis.sizes import linear
from pdlpy.analysis.sizes.linear import Sum
from pdlpy.ir.affine import Binary, Expression, Input, Operator
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.affine_maps import affine_map_of

_OPERATIONS = {
    Operator.ADD: linear.add,
    Operator.MULTIPLY: linear.multiply,
    Operator.FLOOR_DIVIDE: linear.floor_divide,
    Operator.CEIL_DIVIDE: linear.ceil_divide,
    Operator.MODULO: linear.modulo,
}


def apply_map(attribute: Attribute | None, operands: Sequence[Sum]) -> list[Sum]:
    """The results of an `affine_map<...>`, or none if it is no map of that many operands."""
    affine_map = affine_map_of(attribute)
    if affine_map is None or affine_map.dimensions + affine_map.symbols != len(operands):
        return []
    first_symbol = affine_map.dimensions

    def value(expression: Expression) -> Sum:
        if isinstance(expression, Binary):
            return _OPERATIONS[expression.operator](value(expression.left), value(expression.right))
        if isinstance(expression, Input):
            return operands[expression.position + (first_symbol if expression.is_symbol else 0)]
        return linear.constant(expression)

    return list(map(value, affine_map.results))
