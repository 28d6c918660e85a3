"""Takes constants apart into their elements, and puts one together again."""

from collections.abc import Sequence
from math import prod

from pdlpy import limits
from pdlpy.ir.attributes import Attribute, items_of, number_of
from pdlpy.ir.literals.conversions import constant_of
from pdlpy.ir.types import Type, is_float, is_integer


def _size(type_: Type | None) -> int | None:
    """The number of elements, if they are few enough to go through."""
    if type_ is None or type_.shape is None or None in type_.shape:
        return None
    count = prod(size or 0 for size in type_.shape)
    return count if 0 < count <= limits.FOLDED_ELEMENTS else None


def _flattened(attribute: Attribute) -> list[Attribute]:
    if attribute.kind in ("integer", "float"):
        return [attribute]
    return [one for item in items_of(attribute) or () for one in _flattened(item)]


def side_by_side(*constants: Attribute) -> tuple[tuple[Attribute, ...], ...] | None:
    """A row for each position. One row stands for all, if the constants are numbers or splats."""
    if len({one.type and one.type.shape for one in constants}) != 1:
        return None
    numbers = [number for one in constants if (number := number_of(one))]
    if len(numbers) == len(constants):
        return (tuple(numbers),)
    size = _size(constants[0].type)
    columns = [_flattened(one) for one in constants if size]
    return tuple(zip(*columns)) if size and all(len(one) == size for one in columns) else None


def holds_signless_integers(dtype: Type) -> bool:
    return dtype.text == "index" or (is_integer(dtype) and dtype.text.startswith("i"))


def _digits(element: object, dtype: Type) -> str | None:
    if isinstance(element, Attribute):
        number = number_of(element) if element.type == dtype else None
        if number and is_float(dtype):
            return number.text.partition(":")[0].strip()
        element = number and int(number.value)
    if type(element) is not int or not holds_signless_integers(dtype):
        return None
    sign = 1 << (dtype.bits or 64) - 1
    return str(element & 1 if sign == 1 else (element + sign) % (2 * sign) - sign)


def from_elements(type_: Type, elements: Sequence[object]) -> Attribute | None:
    """Integers wrap around. One element stands for all."""
    rows = [digits for one in elements if (digits := _digits(one, type_.dtype))]
    if len(rows) != len(elements) or len(rows) not in (1, _size(type_)):
        return None
    for size in reversed(type_.shape or ()) if len(set(rows)) > 1 else ():
        assert size is not None
        rows = [f"[{', '.join(rows[at : at + size])}]" for at in range(0, len(rows), size)]
    return constant_of(rows[0], type_)
