"""Writes a list of numbers as each kind of attribute that can hold one."""

from pdlpy.ir.attributes import Attribute, items_of
from pdlpy.ir.literals import float_arithmetic
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.ir.literals.parse import parse_attribute
from pdlpy.ir.types import Type, dense, is_float, is_integer


def digits_of(number: Attribute, type_: Type) -> str:
    """The number as a value of this type, without the type."""
    if number.text.isdigit() and number.value < 0:  # as an i64, it has wrapped around
        number = parse_attribute(f"{number.text} : ui64")
    if is_float(type_):
        held = number if number.type == type_ else float_arithmetic.rounded(number, type_)
        if held and held.kind == "float":
            return held.text.partition(":")[0].strip()
    elif number.kind == "integer" and (is_integer(type_) or type_.text == "index"):
        held = parse_attribute(f"{number.value} : {type_}")  # which checks that it fits
        return str(bool(held.value)).lower() if type_.text == "i1" else str(number.value)
    raise MalformedError(f"{number} is not a value of type {type_}")


def _items(numbers: Attribute) -> tuple[Attribute, ...]:
    items = items_of(numbers)
    if items is None:
        raise MalformedError(f"{numbers} is not a list")
    return items


def typed_number(type_: Type, number: Attribute) -> Attribute:
    digits = digits_of(number, type_)
    return parse_attribute(digits if type_.text == "i1" else f"{digits} : {type_}")


def typed_list(element: Type, numbers: Attribute) -> Attribute:
    """`[1 : i32, 2 : i32]`."""
    items = (typed_number(element, attribute).text for attribute in _items(numbers))
    return parse_attribute(f"[{', '.join(items)}]")


def dense_array(element: Type, numbers: Attribute) -> Attribute:
    """`array<i32: 1, 2>`."""
    if element.bits is None or (element.bits != 1 and element.bits % 8):
        raise MalformedError(f"an array<...> cannot hold {element}")
    digits = ", ".join(digits_of(attribute, element) for attribute in _items(numbers))
    return parse_attribute(f"array<{element}: {digits}>" if digits else f"array<{element}>")


def dense_elements(type_: Type, numbers: Attribute) -> Attribute:
    """`dense<[1, 2]> : tensor<2xi32>`. For a scalar type, the lists give the tensor's shape."""
    text, shape = _nested(type_.dtype, numbers)
    if type_.container is None:
        type_ = Type.shaped("tensor", shape, type_)
    if type_.shape != shape or type_.container not in ("tensor", "vector"):
        raise MalformedError(f"a list of shape {list(shape)} is not a value of type {type_}")
    return parse_attribute(dense(text, type_))


def _nested(element: Type, numbers: Attribute) -> tuple[str, tuple[int, ...]]:
    if numbers.kind in ("integer", "float"):
        return digits_of(numbers, element), ()
    rows = [_nested(element, attribute) for attribute in _items(numbers)]
    shapes = {shape for _, shape in rows}
    if len(shapes) > 1:
        raise MalformedError("the rows of a dense<...> must be equally long")
    return f"[{', '.join(text for text, _ in rows)}]", (len(rows), *next(iter(shapes), ()))
