"""Parses types and attributes, which hold each other, and caches them by their text.

Each gets a key that is the same for all its spellings, so they compare by value as MLIR's do.
"""

import re
from collections.abc import Callable, Hashable
from functools import lru_cache
from types import MappingProxyType

from pdlpy.ir.attributes import Attribute, Contents
from pdlpy.ir.literals.affine_maps import AffineContents, affine_map_of
from pdlpy.ir.literals.cursor import (
    CLOSER,
    NUMBER,
    QUOTED,
    STRING,
    SYMBOL,
    WORD,
    Cursor,
    LimitError,
    MalformedError,
    integer,
    one_line,
    unquote,
)
from pdlpy.ir.literals.dense import DenseElements, without_element_types
from pdlpy.ir.literals.numbers import number_attribute
from pdlpy.ir.literals.parameters import dialect_contents, lenient
from pdlpy.ir.literals.strided import StridedContents
from pdlpy.ir.types import CONTAINERS, NO_EXTRAS, SCALAR, Extras, Type

STAND_IN = "\x02"  # marks what `parse_cache` puts in the place of a type
_SIZES = r"(?>(?:\d++|[?*]|\[ ?\d++ ?\]) ?x ?)*+"
_SHAPED = re.compile(rf"(tensor|memref|vector) ?< ?({_SIZES})(.*)>")
_PLAIN_SHAPED = re.compile(r"(tensor|memref|vector)<((?>[1-9]\d{0,18}x|\?x)*+)([a-z]\w*+)>")
_LEADING_ZEROS = re.compile(r"(?<![\d])0+(?=\d)")
_NUMBER = re.compile(NUMBER)
_DIALECT_NAME = re.compile(r"#[\w$.-]++")
_SYMBOL_PART = re.compile(rf"@([\w$.-]++|{STRING})")
_TYPE_FIRST = re.compile(r"dense ?< ?(?:tensor|vector|memref) ?<")
# The cache outlives modules, so it must not hold on to their weights.
_CACHED_LENGTH, _CACHED_DATA = 4096, 256


@lru_cache(maxsize=1 << 15)
def parse_type(text: str) -> Type:
    """The type that `text` spells, which must be free of aliases."""
    if plain := _PLAIN_SHAPED.fullmatch(text):
        return _container(text, plain[1], plain[2], parse_type(plain[3]), [])
    if text.startswith(f"tensor<{STAND_IN}"):
        raise LimitError(f"{text!r} is not a type")  # so that no other form is tried instead
    text = one_line(text)
    cursor = Cursor(text)
    cursor.type()
    cursor.finish()
    if shaped := _SHAPED.fullmatch(text):
        cursor = Cursor(shaped[3])
        element, extras = parse_type(cursor.type()), []
        while cursor.accept(","):
            extra = cursor.brackets() if cursor.at("<") else cursor.attribute()
            extras.append(lenient(extra, parse_attribute))
        cursor.finish()
        sizes = _LEADING_ZEROS.sub("", shaped[2].replace(" ", ""))
        return _container(text, shaped[1], sizes, element, extras)
    if text.startswith("!torch."):
        return torch_type(text, parse_type, _type_key)
    return Type(text, _type_key(text))


def _type_key(text: str) -> Hashable:
    cursor = Cursor(text)
    if text.startswith("!"):
        return dialect_contents(text, None, parse_attribute)
    if text.startswith("("):
        inputs = cursor.separated("(", cursor.type)
        cursor.expect("->")
        return "function", *(tuple(map(parse_type, side)) for side in (inputs, cursor.types()))
    word = cursor.take(WORD)
    if word in ("complex", "tuple"):
        return word, *map(parse_type, cursor.separated("<", cursor.type))
    if not cursor.done:
        return Contents(text)
    if text != "none" and not SCALAR.fullmatch(text):
        raise MalformedError(f"'{text}' is not a type")
    return _LEADING_ZEROS.sub("", text)


def _container(
    text: str, container: str, sizes: str, element: Type, written: list[Attribute]
) -> Type:
    listed = sizes.split("x")[:-1]
    shape = tuple([integer(size) if size.isdecimal() else None for size in listed])
    key: Hashable = container, sizes, element
    extras = NO_EXTRAS
    if written:
        parts = _memref_parts(written) if container == "memref" else [written[0], None, None]
        if any(parts):
            key = key, *parts
            extras = Extras(*(part.text if part else None for part in parts))
    return Type(text, key, container, None if "*" in sizes else shape, element, sizes, extras)


def _memref_parts(written: list[Attribute]) -> list[Attribute | None]:
    """In the order of Extras. MLIR drops an identity layout, and the memory space 0."""
    has_layout = len(written) > 1 or written[0].text.startswith(("strided", "affine_map"))
    layout = written[0] if has_layout else None
    space = written[-1] if len(written) > has_layout else None
    if (affine_map := affine_map_of(layout)) and affine_map.is_identity:
        layout = None
    if space and space.kind == "integer" and space.value == 0:
        space = None
    return [None, layout, space]


def parse_attribute(text: str) -> Attribute:
    """The attribute that `text` spells, which must be free of aliases."""
    is_small = len(text) < _CACHED_DATA or (len(text) < _CACHED_LENGTH and "dense" not in text)
    return _cached_attribute(text) if is_small else _attribute(text)


def _attribute(written: str) -> Attribute:
    text = one_line(written)
    cursor = Cursor(text)
    cursor.attribute()
    cursor.finish()
    cursor = Cursor(text)
    if text[0] == "[":
        items = tuple(map(parse_attribute, cursor.separated("[", cursor.attribute)))
        return Attribute(text, "array", items, items)
    if text[0] == "{":
        entries = {key: parse_attribute(entry.text) for key, entry in cursor.entries().items()}
        return Attribute(text, "dictionary", frozenset(entries.items()), MappingProxyType(entries))
    if digits := cursor.take(_NUMBER):
        usual = "f64" if "." in digits else "i64"
        return number_attribute(
            text, digits.replace(" ", ""), _trailing_type(cursor) or parse_type(usual)
        )
    if quoted := cursor.take(QUOTED):
        string, type_ = unquote(quoted), _trailing_type(cursor)
        return Attribute(text, "string", (string, type_), string, type_)
    if cursor.take(SYMBOL):
        path = [unquote(part) if part[0] == '"' else part for part in _SYMBOL_PART.findall(text)]
        return Attribute(text, "symbol", tuple(path), "::@".join(path))
    return _named_attribute(text, cursor.take(WORD) or cursor.take(_DIALECT_NAME) or "", cursor)


_cached_attribute = lru_cache(maxsize=1 << 14)(_attribute)


def _named_attribute(text: str, word: str, cursor: Cursor) -> Attribute:
    if word in ("true", "false"):
        return number_attribute(text, str(int(word == "true")), parse_type("i1"))
    if word == "unit":
        return Attribute(text, "unit", None)
    if word in ("", "none", "complex", "tuple", *CONTAINERS) or SCALAR.fullmatch(word):
        return Attribute(text, "type", parse_type(text), parse_type(text))
    if word == "array" and cursor.accept("<"):
        return _dense_array(text, cursor)
    if word == "dense" and _TYPE_FIRST.match(text):
        cursor.expect("<")
        shaped = parse_type(cursor.type())
        cursor.expect(":")
        body = without_element_types(text[cursor.last : -1])
        return Attribute(text, "other", _contents(word, body, shaped), None, shaped)
    if cursor.done and word[0] != "#":
        return Attribute(text, "keyword", word, word)
    while cursor.at(tuple(CLOSER)):
        cursor.brackets()
    body, type_ = text[: cursor.last], _trailing_type(cursor)
    return Attribute(text, "other", _contents(word, body, type_), None, type_)


def _contents(word: str, body: str, type_: Type | None) -> Contents:
    if word.startswith("#"):
        return dialect_contents(body, type_, parse_attribute)
    if word == "dense" and type_:
        return DenseElements(body, type_, parse_attribute)
    if word in ("affine_map", "affine_set"):
        return AffineContents(body)
    return StridedContents(body) if word == "strided" else Contents(body, type_)


def _trailing_type(cursor: Cursor) -> Type | None:
    return parse_type(cursor.type()) if cursor.accept(":") else None


def _dense_array(text: str, cursor: Cursor) -> Attribute:
    element = cursor.type()
    items: list[Attribute] = []
    while cursor.accept("," if items else ":"):
        item = cursor.attribute()
        items.append(parse_attribute(item if item.isalpha() else f"{item} : {element}"))
    cursor.expect(">")
    return Attribute(text, "array", (element, *items), tuple(items))


_PREFIX = "!torch."

_TENSOR = re.compile(r"(!torch\.v?tensor)(?: ?< ?(\*|\[[-\d?, ]*+\]) ?, ?(.*)>)?")
_SIZE = re.compile(r"\?|\d++")


def torch_type(text: str, parse: Callable[[str], Type], key_of: Callable[[str], Hashable]) -> Type:
    """`key_of` gives the key of a dialect's type."""
    tensor = _TENSOR.fullmatch(text)
    if tensor is None:
        # Inside one of torch's types, another can be written with or without the prefix.
        return Type(text, key_of(_PREFIX + text.replace(_PREFIX, "")))
    container, sizes, rest = tensor[1], tensor[2] or "*", Cursor(tensor[3] or "unk")
    listed = _SIZE.findall(sizes)
    shape = None if sizes == "*" else tuple(None if x == "?" else integer(x) for x in listed)
    element = None if rest.accept("unk") else parse(rest.type())
    encoding = rest.text[rest.pos :].replace(" ", "")
    key = container, shape, element, encoding
    if element is None:
        return Type(text, key)  # every container has a dtype, and this one's is not known
    written = "*x" if shape is None else "".join(f"{size}x" for size in listed)
    return Type(text, key, container, shape, element, written)
