"""MLIR attributes, parsed from text when first asked for and cached by that text."""

from __future__ import annotations

import math
import re
from collections.abc import Hashable
from functools import lru_cache
from types import MappingProxyType
from typing import Any

from attrs import field, frozen

from pdlpy.ir import floats
from pdlpy.ir.literals.cursor import (
    CLOSER,
    NUMBER,
    QUOTED,
    SYMBOL,
    WORD,
    Cursor,
    LimitError,
    MalformedError,
    integer,
    one_line,
    quote,
    squeeze,
    unquote,
)
from pdlpy.ir.types import CONTAINERS, SCALAR, Type, is_float, is_integer, parse_type
from pdlpy.source import shorten

# Signless integers of these widths have two readings: 255 : i8 is -1 : i8.
WRAPPING_WIDTHS = (8, 16, 32, 64)
_NUMBER = re.compile(NUMBER)
_SPLAT = re.compile(rf"dense ?< ?({NUMBER}|true|false) ?>")
_DIALECT_NAME = re.compile(r"#[\w$.-]++")
_UNPRETTY = re.compile(r"(#\w++)< ?(\w++) ?(?:<(.*)>|(.*))>")
_MAP_HEAD = re.compile(r"affine_map ?< ?\(([\w$., ]*+)\) ?(?:\[([\w$., ]*+)\])?")
_PARAMETER_KEY = re.compile(r"([^\W\d][\w$.]*+) ?=")
_OTHER_TOKEN = re.compile(r"->|\S")
_CACHED_LENGTH = 1 << 16


@frozen(repr=False, cache_hash=True)
class Attribute:
    """An MLIR attribute. Two spellings of one attribute are equal.

    `value` is, by `kind`: "integer" an int, "float" a float, "string", "symbol" and "keyword" a
    str, "array" a tuple and "dictionary" a mapping of attributes, "type" a Type. It is None for
    "unit" and "other".
    """

    text: str = field(eq=False)
    kind: str
    _key: Hashable
    value: Any = field(default=None, eq=False)
    type: Type | None = field(default=None, eq=False)

    def get(self, key: str | int) -> Attribute | None:
        """An array's item, a dictionary's entry, or a parameter of `#dialect.name<...>`."""
        if self.kind == "dictionary":
            return self.value.get(key)  # type: ignore[no-any-return]
        named, listed = _parameters(self) if self.kind == "other" else ({}, ())
        if isinstance(key, int):
            items = self.value if self.kind == "array" else listed
            return items[key] if -len(items) <= key < len(items) else None
        inner = (item.get(key) for item in listed if item.kind == "dictionary")
        return named.get(key) or next(filter(None, inner), None)

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"<Attribute {self.text}>"


def parse_attribute(text: str) -> Attribute:
    """The attribute that `text` spells, which must be free of aliases."""
    return _parse_cached(text) if len(text) < _CACHED_LENGTH else _parse(text)


def _parse(written: str) -> Attribute:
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
    if number := cursor.take(_NUMBER):
        return _number(text, number, _trailing_type(cursor))
    if quoted := cursor.take(QUOTED):
        string, type_ = unquote(quoted), _trailing_type(cursor)
        return Attribute(text, "string", (string, type_), string, type_)
    if cursor.take(SYMBOL):
        name = unquote(text[1:]) if QUOTED.fullmatch(text, 1) else text[1:]
        return Attribute(text, "symbol", name, name)
    word = cursor.take(WORD) or cursor.take(_DIALECT_NAME) or ""
    if word in ("true", "false"):
        return _number(text, str(int(word == "true")), parse_type("i1"))
    if word == "unit":
        return Attribute(text, "unit", None)
    if word in ("", "none", "complex", "tuple", *CONTAINERS) or SCALAR.fullmatch(word):
        return Attribute(text, "type", parse_type(text), parse_type(text))
    if word == "array" and cursor.accept("<"):
        return _dense_array(text, cursor)
    if cursor.done and word[0] != "#":
        return Attribute(text, "keyword", word, word)
    while cursor.at(tuple(CLOSER)):
        cursor.brackets()
    body, type_ = text[: cursor.last], _trailing_type(cursor)
    return Attribute(text, "other", (_canonical(body, type_), type_), None, type_)


_parse_cached = lru_cache(maxsize=1 << 14)(_parse)


def _trailing_type(cursor: Cursor) -> Type | None:
    return parse_type(cursor.type()) if cursor.accept(":") else None


def _number(text: str, digits: str, type_: Type | None) -> Attribute:
    type_ = type_ or parse_type("f64" if "." in digits else "i64")
    if is_float(type_):
        if "x" in digits:
            real = floats.from_bits(type_, integer(digits))
        elif "." not in digits:
            raise MalformedError(f"a value of type {type_} needs a decimal point, as in {digits}.0")
        else:
            real = floats.round_to(type_, float(digits))
        key = digits.upper() if math.isnan(real) else real.hex()
        return Attribute(text, "float", (key, type_), real, type_)
    if "." in digits or not (is_integer(type_) or type_.text == "index"):
        raise MalformedError(f"{digits} is not a value of type {type_}")
    value, bits = integer(digits), type_.bits or 64
    lowest, top = (0 if type_.text[0] == "u" else -1), (bits - (type_.text[0] == "s"))
    if not (value >> bits - 1 == -1 == lowest or value >> top == 0):
        raise MalformedError(f"{shorten(digits, 30)} does not fit in {type_}")
    if type_.text[0] == "i" and bits in WRAPPING_WIDTHS and value >> bits - 1 == 1:
        value -= 1 << bits
    if type_.text == "i1":
        value &= 1
    return Attribute(text, "integer", (value, type_), value, type_)


def _dense_array(text: str, cursor: Cursor) -> Attribute:
    element = cursor.type()
    items: list[Attribute] = []
    while cursor.accept("," if items else ":"):
        item = cursor.attribute()
        items.append(parse_attribute(item if item.isalpha() else f"{item} : {element}"))
    cursor.expect(">")
    return Attribute(text, "array", (element, *items), tuple(items))


def _pretty(text: str) -> str:
    """`#gpu<kind add>` as `#gpu.kind<add>`: MLIR versions differ in which they print."""
    found = _UNPRETTY.fullmatch(text)
    return f"{found[1]}.{found[2]}<{found[3] or found[4] or ''}>" if found else text


def _canonical(body: str, type_: Type | None) -> Hashable:
    if head := _MAP_HEAD.match(body):
        names = {
            name: f"{letter}{position}"
            for letter, declared in zip("ds", head.groups(""))
            for position, name in enumerate(WORD.findall(declared))
        }
        body = WORD.sub(lambda word: names.get(word.group(), word.group()), body)
        return squeeze(body).replace("[]", "")
    return _splat(body, type_) or squeeze(_pretty(body))


def _splat(text: str, type_: Type | None) -> Attribute | None:
    found = _SPLAT.match(text)
    if found is None or type_ is None:
        return None
    return parse_attribute(found[1] if found[1].isalpha() else f"{found[1]} : {type_.dtype}")


def number_of(attribute: Attribute) -> Attribute | None:
    """A number itself, or the one number of a splat such as `dense<1>`."""
    is_number = attribute.kind in ("integer", "float")
    return attribute if is_number else _splat(attribute.text, attribute.type)


def mnemonic(attribute: Attribute) -> str | None:
    """The `dialect.name` of `#dialect.name<...>`."""
    found = _DIALECT_NAME.match(_pretty(attribute.text))
    return found.group()[1:] if found else None


def string_of(attribute: Attribute) -> str | None:
    """The text of a string, symbol or keyword, or the case of an enum."""
    if attribute.kind == "type" and attribute.text.isidentifier():
        return attribute.text
    if attribute.kind in ("string", "symbol", "keyword"):
        return str(attribute.value)
    if attribute.text[0] == "#" and attribute.get(1) is None and (case := attribute.get(0)):
        return string_of(case)
    return None


@lru_cache(maxsize=1 << 10)
def _parameters(attribute: Attribute) -> tuple[dict[str, Attribute], tuple[Attribute, ...]]:
    """Dialects choose their own syntax, so this takes `key = value` wherever it stands."""
    text = _pretty(attribute.text)
    named: dict[str, Attribute] = {}
    listed = []
    if "<" not in text:
        return named, ()
    cursor = Cursor(Cursor(text[text.index("<") :]).brackets()[1:-1])
    while not cursor.done:
        key = cursor.take(_PARAMETER_KEY)
        value = _parameter(cursor)
        if value and key:
            named[key.rstrip("= ")] = value
        elif value:
            listed.append(value)
        cursor.accept(",")
    return named, tuple(listed)


def _parameter(cursor: Cursor) -> Attribute | None:
    start = cursor.pos
    while not (cursor.done or cursor.at(",")):
        if cursor.pos > start and _PARAMETER_KEY.match(cursor.text, cursor.pos):
            break
        if cursor.at(tuple(CLOSER)) and not cursor.at("<="):
            cursor.brackets()
        else:
            _ = cursor.take(QUOTED) or cursor.take(WORD) or cursor.take(_OTHER_TOKEN)
    text = cursor.text[start : cursor.last]
    try:
        return parse_attribute(text) if text else None
    except LimitError:
        raise
    except MalformedError:
        return Attribute(text, "other", squeeze(text))


def spell(value: object) -> str:
    """The MLIR text of an attribute, a type or a plain Python value. A str stays a string."""
    match value:
        case bool():
            return str(value).lower()
        case int():
            return str(value)
        case float() if math.isfinite(value):
            mantissa, mark, exponent = repr(value).partition("e")
            return f"{mantissa if '.' in mantissa else mantissa + '.0'}{mark}{exponent}"
        case str():
            return quote(value)
        case tuple() | list():
            return f"[{', '.join(map(spell, value))}]"
        case Attribute() | Type():
            return value.text
    raise MalformedError(f"{value!r} cannot be written as an attribute")


def to_attribute(value: object) -> Attribute:
    return value if isinstance(value, Attribute) else parse_attribute(spell(value))
