"""The requirements that compare each type of one group with each of another.

A dialect file can use these, and no others.
"""

from collections.abc import Callable

from pdlpy.dialects.op_view import OpView, UnmetError
from pdlpy.dialects.shapes.common import agree, product, sizes_agree
from pdlpy.ir.types import Type, extras_of, sizes_as_written

Pairwise = Callable[[OpView, str, str], None]


def pairwise(holds: Callable[[Type, Type], bool], wording: str) -> Pairwise:
    """`wording` says what must hold, with {0} and {1} for the groups."""

    def check(op: OpView, first: str, second: str) -> None:
        if not all(holds(a, b) for a in op.types(first) for b in op.types(second)):
            raise UnmetError(wording.format(first, second))

    return check


def _same_shape(a: Type, b: Type) -> bool:
    return a.container == b.container and sizes_as_written(a) == sizes_as_written(b)


def _compatible_shape(a: Type, b: Type) -> bool:
    if a.container is None or b.container is None:
        # A dialect's own type may have a shape that pdlpy does not see.
        return a.container == b.container or "!" in (a.text[0], b.text[0])
    return _same_shape(a, b) if a.container == b.container == "vector" else agree(a.shape, b.shape)


def _broadcasts(source: Type, target: Type) -> bool:
    if source.shape is None or target.shape is None:
        return True
    pairs = zip(reversed(source.shape), reversed(target.shape))
    sizes_fit = all(a == 1 or sizes_agree(a, b) for a, b in pairs)
    return len(source.shape) <= len(target.shape) and sizes_fit


def _bits(type_: Type) -> int:
    return type_.dtype.bits or 0


PAIRWISE = {
    "same_shape": pairwise(_same_shape, "{0} and {1} must have one shape"),
    "compatible_shape": pairwise(_compatible_shape, "{0} and {1} must have one shape"),
    "same_encoding": pairwise(
        lambda a, b: extras_of(a).encoding == extras_of(b).encoding,
        "{0} and {1} must have one encoding",
    ),
    "same_container": pairwise(
        lambda a, b: a.container in (None, b.container), "{0} and {1} must both be tensors or not"
    ),
    "same_dtype": pairwise(
        lambda a, b: a.dtype == b.dtype, "{0} and {1} must have one element type"
    ),
    "scalar_or_same_shape": pairwise(
        lambda a, b: a.container is None or _same_shape(a, b),
        "{0} must be a scalar, or have the shape of {1}",
    ),
    "broadcasts": pairwise(_broadcasts, "{0} must broadcast to the shape of {1}"),
    "same_count": pairwise(
        lambda a, b: sizes_agree(product(a.shape), product(b.shape)),
        "{0} and {1} must have as many elements",
    ),
    "other_dtype": pairwise(lambda a, b: a.dtype != b.dtype, "{0} and {1} must differ"),
    "wider": pairwise(lambda a, b: _bits(a) > _bits(b), "{0} must be wider than {1}"),
    "same_width": pairwise(lambda a, b: _bits(a) == _bits(b) > 0, "{0} must be as wide as {1}"),
    "one_is_index": pairwise(
        lambda a, b: (a.dtype.text == "index") != (b.dtype.text == "index"),
        "one of {0} and {1} must be an index, and the other an integer",
    ),
}
