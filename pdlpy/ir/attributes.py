"""MLIR attributes as values. `literals.parse` makes them from text."""

from __future__ import annotations

import re
from collections.abc import Hashable
from functools import cached_property
from typing import Any

from attrs import field

from pdlpy.ir.types import Type
from pdlpy.records import frozen

_NEEDLESS_SPACE = re.compile(r'("(?>[^"\\]++|\\.)*+"?)|(?<!\w) | (?!\w)|(?<=[\d?]) (x) ?|(?<=\dx) ')


@frozen(repr=False, slots=False)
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
    # A rule's own `3`, which has yet to be given a type. In the IR, `3` is an i64.
    is_plain_number: bool = field(default=False, eq=False)

    def get(self, key: str | int) -> Attribute | None:
        """An array's item, a dictionary's entry, or a parameter of `#dialect.name<...>`."""
        if self.kind == "dictionary":
            return self.value.get(key)  # type: ignore[no-any-return]
        if self.kind == "array":
            return item_at(self.value, key) if isinstance(key, int) else None
        return self._key.get(key) if isinstance(self._key, Contents) else None

    @property
    def contents(self) -> Contents | None:
        return self._key if isinstance(self._key, Contents) else None

    @property
    def elements(self) -> tuple[Any, ...] | None:
        """Those of a `dense<...>` as Python's numbers, in row-major order. None for any other."""
        return self.contents.elements() if self.contents else None

    @cached_property
    def _hash(self) -> int:
        return hash(self._key)

    def __hash__(self) -> int:
        return self._hash

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"<Attribute {self.text}>"


class Contents:
    """The inside of an attribute of kind "other", or of a dialect's type.

    It can be megabytes of weights, so nothing is parsed until it is compared or asked about. Each
    subclass knows one notation. This class itself knows none, and compares the text.
    """

    def __init__(self, text: str, type_: Type | None = None) -> None:
        self.text = text
        self.type = type_

    @property
    def squeezed(self) -> str:
        return _NEEDLESS_SPACE.sub(lambda found: found[1] or found[2] or "", self.text)

    @cached_property
    def canonical(self) -> Hashable:
        """What is the same for all spellings of this value."""
        return self.squeezed

    def get(self, key: str | int) -> Attribute | None:
        return None

    def elements(self) -> tuple[Any, ...] | None:
        return None

    def items(self) -> tuple[Attribute, ...] | None:
        return None

    def number(self) -> Attribute | None:
        return None

    def word(self) -> str | None:
        return None

    def mnemonic(self) -> str | None:
        return None

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Contents) or type(other) is not type(self):
            return False
        if self.type != other.type:
            return False
        return self.text == other.text or self.canonical == other.canonical

    def __hash__(self) -> int:
        return hash(self.canonical)


def contents_of(attribute: Attribute) -> Contents | None:
    return attribute._key if isinstance(attribute._key, Contents) else None


def item_at(items: tuple[Attribute, ...], index: int) -> Attribute | None:
    """A negative index counts from the end."""
    return items[index] if -len(items) <= index < len(items) else None


def items_of(attribute: Attribute) -> tuple[Attribute, ...] | None:
    """The items of an array, the elements of `dense<...>`, or the flags of a set."""
    if attribute.kind == "array":
        return attribute.value  # type: ignore[no-any-return]
    contents = contents_of(attribute)
    return contents.items() if contents else None


def integers_of(attribute: Attribute | None) -> tuple[int, ...] | None:
    items = items_of(attribute) if attribute else None
    if items is None or any(item.kind != "integer" for item in items):
        return None
    return tuple(item.value for item in items)


def number_of(attribute: Attribute) -> Attribute | None:
    """A number itself, or the one number of a splat such as `dense<1>`."""
    if attribute.kind in ("integer", "float"):
        return attribute
    contents = contents_of(attribute)
    return contents.number() if contents else None


def mnemonic(attribute: Attribute) -> str | None:
    """The `dialect.name` of `#dialect.name<...>`."""
    contents = contents_of(attribute)
    return contents.mnemonic() if contents else None


def string_of(attribute: Attribute) -> str | None:
    """The text of a string, symbol or keyword, the case of an enum, or the flags of a set."""
    if attribute.kind == "type" and attribute.text.isidentifier():
        return attribute.text
    if attribute.kind in ("string", "symbol", "keyword"):
        return str(attribute.value)
    contents = contents_of(attribute)
    return contents.word() if contents else None
