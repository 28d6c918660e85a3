"""Directives for the types and attributes that vector ops work out from their other types."""

from math import prod

from pdlpy import limits
from pdlpy.dialects.directives.pieces import Notation, identity_map, only_type
from pdlpy.dialects.reading import RESULT, Reading
from pdlpy.ir.attributes import integers_of
from pdlpy.ir.literals.affine_maps import affine_map_of
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.ir.types import Type, sizes_as_written


def _vector(sizes: list[str], element: Type) -> str:
    return f"vector<{''.join(size + 'x' for size in sizes)}{element}>"


def _transfer(reading: Reading, base: str, vector: str) -> None:
    """Unless it says otherwise, a transfer takes the last dimensions, and may go out of bounds."""
    stored, moved = only_type(reading, base), only_type(reading, vector)
    rank = len(moved.shape or ()) - len(stored.dtype.shape or ())
    if "permutation_map" not in reading.entries:
        is_scalar = stored.shape == () and moved.shape == (1,)
        text = "affine_map<() -> (0)>" if is_scalar else identity_map(len(stored.shape or ()), rank)
        reading.imply("permutation_map", text)
    if "in_bounds" not in reading.entries:
        affine_map = affine_map_of(reading.attribute("permutation_map"))
        if affine_map is None:
            raise MalformedError("its permutation_map is no map")
        reading.imply("in_bounds", f"[{', '.join(['false'] * len(affine_map.results))}]")


def _outer_product(reading: Reading, lhs: str, rhs: str) -> None:
    left, right = only_type(reading, lhs), only_type(reading, rhs)
    sizes = sizes_as_written(left)[:1] + sizes_as_written(right)[:1]
    reading.set_types(RESULT, [_vector(sizes, left.dtype)])


def _shuffled(reading: Reading, source: str, key: str) -> None:
    type_, picked = only_type(reading, source), integers_of(reading.attribute(key)) or ()
    sizes = [str(len(picked)), *sizes_as_written(type_)[1:]]
    reading.set_types(RESULT, [_vector(sizes, type_.dtype)])


def _elements(reading: Reading, source: str) -> None:
    type_ = only_type(reading, source)
    count = prod(size or 0 for size in type_.shape or ())
    if not 0 < count <= limits.RESULTS:
        raise MalformedError("its vector has too many elements, or no fixed number")
    reading.set_types(RESULT, [type_.dtype.text] * count)


NOTATIONS = {
    "vector-transfer": Notation(_transfer, 2, 2),
    "vector-outer-product": Notation(_outer_product, 2, 2),
    "vector-shuffled": Notation(_shuffled, 2, 2),
    "vector-elements": Notation(_elements, 1, 1),
}
