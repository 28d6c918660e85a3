"""The shape that an op's operands and attributes give its result, as one function for each op.

A signature names the function: `shaped(result, tosa.concat)` is `concat` in this package's `tosa`.
It takes an OpView, and never looks at the results. It gives None where not even the rank follows,
and a list where each result has a shape of its own. If the operands and attributes do not fit
together, it raises UnmetError.
"""

from collections.abc import Callable
from importlib import import_module
from typing import cast

from pdlpy.dialects.op_view import OpView, Shape

ShapeRule = Callable[..., Shape | list[Shape] | None]


def shape_by(rule: str, op: OpView, *arguments: str) -> Shape | list[Shape] | None:
    """A name with no module, such as `same`, is in `common`."""
    module, _, name = rule.rpartition(".")
    function = getattr(import_module(f"{__name__}.{module or 'common'}"), name)
    return cast(ShapeRule, function)(op, *arguments)
