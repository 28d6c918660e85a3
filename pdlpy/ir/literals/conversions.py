"""From a constant of one kind to another: by its bits, or by its whole part."""

import math
import struct

from pdlpy.ir.attributes import Attribute, number_of
from pdlpy.ir.literals.numbers import nan_bits
from pdlpy.ir.literals.parse import parse_attribute
from pdlpy.ir.types import Type, is_integer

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
    if type_.container is None:
        return parse_attribute(f"{digits} : {type_}")
    return parse_attribute(f"dense<{digits}> : {type_}") if _can_be_dense(type_) else None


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
