"""Works on constants element by element, and converts an element by its bits or its whole part."""

import math
import struct
from collections.abc import Sequence
from math import prod

from pdlpy import limits
from pdlpy.ir.attributes import Attribute, items_of, number_of
from pdlpy.ir.literals.numbers import nan_bits
from pdlpy.ir.literals.parse import parse_attribute
from pdlpy.ir.types import Type, dense, is_float, is_integer


def _size(type_: Type | None) -> int | None:
    """The number of elements, if they are few enough to go through."""
    if type_ is None or type_.shape is None or None in type_.shape:
        return None
    count = prod(size or 0 for size in type_.shape)
    return count if 0 < count <= limits.FOLDED_ELEMENTS else None


def _flattened(attribute: Attribute) -> list[Attribute]:
    if attribute.kind in ("integer", "float"):
        return [attribute]
    return [element for item in items_of(attribute) or () for element in _flattened(item)]


def side_by_side(*constants: Attribute) -> tuple[tuple[Attribute, ...], ...] | None:
    """A row for each position. One row stands for all, if the constants are numbers or splats."""
    if len({constant.type and constant.type.shape for constant in constants}) != 1:
        return None
    numbers = [number for constant in constants if (number := number_of(constant))]
    if len(numbers) == len(constants):
        return (tuple(numbers),)
    size = _size(constants[0].type)
    columns = [_flattened(constant) for constant in constants if size]
    return tuple(zip(*columns)) if size and all(len(column) == size for column in columns) else None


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
    rows = [digits for element in elements if (digits := _digits(element, type_.dtype))]
    if len(rows) != len(elements) or len(rows) not in (1, _size(type_)):
        return None
    if len(set(rows)) <= 1:
        return constant_of(rows[0], type_)
    return constant_of(nested(rows, [size or 0 for size in type_.shape or ()]), type_)


def nested(elements: Sequence[str], shape: Sequence[int]) -> str:
    """As lists within lists."""
    for size in reversed(shape):
        starts = range(0, len(elements), size)
        elements = [f"[{', '.join(elements[at : at + size])}]" for at in starts]
    return elements[0]


# The format of `struct` whose leading bits are those of each type.
_PACKED_AS = {"f16": ">e", "bf16": ">f", "f32": ">f", "f64": ">d"}


def _has_plain_bits(dtype: Type) -> bool:
    return dtype.text in _PACKED_AS or (is_integer(dtype) and dtype.text.startswith("i"))


def _bits_of(number: Attribute, dtype: Type, width: int) -> int:
    if number.kind == "integer":
        return int(number.value) % (1 << width)
    if math.isnan(number.value):
        return nan_bits(number)
    return int.from_bytes(struct.pack(_PACKED_AS[dtype.text], number.value)[: width // 8], "big")


def bitcast(attribute: Attribute, type_: Type) -> Attribute | None:
    """The number of this type that has the same bits, or for a shaped type a splat of it."""
    number, width = number_of(attribute), type_.dtype.bits
    if number is None or number.type is None or not width or number.type.bits != width:
        return None
    if not (_has_plain_bits(number.type) and _has_plain_bits(type_.dtype)):
        return None
    bits = _bits_of(number, number.type, width)
    return constant_of(str(bits) if is_integer(type_.dtype) else f"0x{bits:X}", type_)


def constant_of(digits: str, type_: Type) -> Attribute | None:
    """A number or a `dense<...>`. None for a type that can have no such constant."""
    is_possible = type_.container is None or _can_be_dense(type_)
    return parse_attribute(dense(digits, type_)) if is_possible else None


def _can_be_dense(type_: Type) -> bool:
    is_static = type_.container == "vector" or None not in (type_.shape or ())
    return type_.container in ("tensor", "vector") and type_.shape is not None and is_static


def whole_part(attribute: Attribute, least: int, most: int) -> int | None:
    """A float without its fraction, if that is between the bounds."""
    number = number_of(attribute)
    if number is None or number.type is None or number.kind != "float":
        return None
    if (number.type.bits or 0) > 64 or not math.isfinite(number.value):
        return None
    whole = math.trunc(number.value)
    return whole if least <= whole <= most else None
