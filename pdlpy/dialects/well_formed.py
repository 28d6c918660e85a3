"""Finds what MLIR's parser would reject in a builtin type or attribute that a rule wrote.

pdlpy's own parser is lenient, because it trusts the module and must not read all its weights.
"""

import re
from functools import lru_cache
from math import prod

from pdlpy.ir.attributes import Attribute, contents_of
from pdlpy.ir.literals.affine_maps import affine_map_of
from pdlpy.ir.literals.cursor import NUMBER, STRING, MalformedError
from pdlpy.ir.literals.parameters import lenient
from pdlpy.ir.literals.parse import parse_attribute
from pdlpy.ir.literals.strided import strided_of
from pdlpy.ir.types import (
    CONTAINERS,
    Type,
    extras_of,
    is_complex,
    part_of,
    signature_of,
    sizes_as_written,
)
from pdlpy.source import shorten

_ELEMENT = re.compile(rf"{STRING}|{NUMBER}|true|false")
_HEX = re.compile(r'"0x((?>[0-9a-fA-F]{2})*+)"')
_CAN_HOLD = {"tensor": ("vector",), "memref": ("vector", "memref"), "vector": ()}


def _need(holds: object, subject: Type | Attribute, problem: str) -> None:
    if not holds:
        raise MalformedError(f"{shorten(subject.text)} {problem}")


def _is_number(type_: Type) -> bool:
    return type_.bits is not None or type_.text == "index"


@lru_cache(maxsize=4096)
def check_type(type_: Type) -> None:
    if is_complex(type_):
        _need(part_of(type_).bits, type_, "must have integers or floats as its parts")
    elif type_.text.startswith("("):
        for inner in (member for side in signature_of(type_) for member in side):
            check_type(inner)
    elif type_.container in CONTAINERS:
        _check_container(type_, type_.container)


def _check_container(type_: Type, container: str) -> None:
    element, sizes, extras = type_.dtype, sizes_as_written(type_), extras_of(type_)
    is_scalar = _is_number(element) or (is_complex(element) and container != "vector")
    # A dialect decides where its own types can stand. Quantized ones can only in a tensor.
    may_fit = element.text[0] == "!" and (container == "tensor" or "!quant." not in element.text)
    fits = is_scalar or may_fit or element.container in _CAN_HOLD[container]
    _need(fits, type_, f"cannot hold {element}")
    check_type(element)
    if container == "vector":
        is_fixed = all(size.strip("[]") not in ("?", "*", "0") for size in sizes)
        _need(is_fixed and "," not in type_.text, type_, "must have only positive sizes")
        return
    is_plain = "*" not in sizes or (len(sizes) == 1 and not (extras.encoding or extras.layout))
    _need(is_plain and "[" not in "".join(sizes), type_, "cannot have these sizes")
    if extras.layout:
        layout = lenient(extras.layout, parse_attribute)
        strided, affine_map = strided_of(layout), affine_map_of(layout)
        rank = len(strided.strides) if strided else affine_map.dimensions if affine_map else None
        _need(rank in (None, len(sizes)), type_, "must have a layout of its own rank")


def check_attribute(attribute: Attribute) -> None:
    """What stands inside a dialect's attribute is that dialect's own affair."""
    if attribute.kind == "type":
        check_type(attribute.value)
    elif attribute.kind == "dictionary" or attribute.text.startswith("["):
        for item in attribute.value if attribute.kind == "array" else attribute.value.values():
            check_attribute(item)
    elif re.match(r"array ?< ?i1 ?:", attribute.text):
        _need(not re.search(r"[:,] ?-?\d", attribute.text), attribute, "must have true or false")
    elif re.match(r"dense ?<", attribute.text):
        _check_dense(attribute)
    elif attribute.text.startswith(("affine_map", "affine_set")):
        contents = contents_of(attribute)  # what cannot be read is kept as text
        _need(contents and not isinstance(contents.canonical, str), attribute, "cannot be read")
        names = re.findall(r"[\w$.]+", re.split("->|:", attribute.text)[0])
        _need(len(set(names)) == len(names), attribute, "must give each input a name of its own")


def _check_dense(attribute: Attribute) -> None:
    type_ = attribute.type
    if type_ is None or type_.container not in CONTAINERS:
        raise MalformedError(
            f"{shorten(attribute.text)} must have the type of a tensor or a vector"
        )
    check_type(type_)
    sizes = sizes_as_written(type_)
    _need(not {"?", "*"}.intersection(sizes), attribute, "must have a static shape")
    shape = [int(size.strip("[]")) for size in sizes]
    inside = (
        attribute.text[attribute.text.index("<") + 1 : -len(type_.text)].rstrip(" :")[:-1].strip()
    )
    number = part_of(type_.dtype) if is_complex(type_.dtype) else type_.dtype
    parts = 2 if is_complex(type_.dtype) else 1
    if _is_number(number) and (found := _HEX.fullmatch(inside)):
        width, count = parts * -(-(number.bits or 64) // 8), prod(shape)
        packed = [-(-count // 8)] if number.bits == 1 else []  # as MLIR 22 holds booleans
        fits = len(found[1]) // 2 in (width, width * count, *packed)
        _need(fits, attribute, "must have the bytes of one element, or of all")
        return
    element = "(0,0)" if parts == 2 else "0"
    outline = _ELEMENT.sub("0", inside).replace(" ", "")
    fits = (
        outline == element or (not outline and 0 in shape) or _is_nested_as(outline, shape, element)
    )
    _need(fits, attribute, f"must have one element, or lists of the shape {shape}")
    for text in set(_ELEMENT.findall(inside)):
        if not _is_number(number):
            _need(text[0] == '"', attribute, f"cannot have numbers as values of type {number}")
        elif text in ("true", "false") or text[0] == '"':
            _need(
                text[0] != '"' and number.bits == 1, attribute, f"cannot have {text} as a {number}"
            )
        else:
            parse_attribute(f"{text} : {number}")


def _is_nested_as(outline: str, shape: list[int], element: str) -> bool:
    """Whether the brackets and commas are those of a list of this shape."""
    if prod(size or 1 for size in shape) > len(outline):
        return False  # so that a huge type costs nothing
    for size in reversed(shape):
        element = f"[{','.join([element] * size)}]"
    return outline == element
