"""The elements of `dense<...>`: one splat, nested lists and a string of hex can all be the same."""

import re
from collections.abc import Callable, Hashable, Iterator
from functools import cached_property
from itertools import islice, zip_longest
from math import prod
from typing import Any

from pdlpy import limits
from pdlpy.ir.attributes import Attribute, Contents
from pdlpy.ir.literals.cursor import NUMBER, STRING, LimitError, MalformedError
from pdlpy.ir.types import Type, is_complex, is_float, is_integer
from pdlpy.source import PdlError

_ELEMENT = re.compile(rf"{NUMBER}|true|false|{STRING}")
_ELEMENT_TYPE = re.compile(r" ?: ?\w+")
_HASHED = 64  # the elements that tell most weights apart
_HEX = re.compile(r'dense ?< ?"0x')


def without_element_types(elements: str) -> str:
    """Of `dense<tensor<2xi32> : [1 : i32, 2 : i32]>`, where the type comes first."""
    return f"dense<{_ELEMENT_TYPE.sub('', elements).strip()}>"


class DenseElements(Contents):
    """A complex element counts as two: its real part, then its imaginary part."""

    def __init__(self, text: str, type_: Type, parse: Callable[[str], Attribute]) -> None:
        super().__init__(text, type_)
        self._parse = parse
        self._shape = tuple(size or 0 for size in type_.shape or ())
        self._parts = 2 if is_complex(type_.dtype) else 1
        self._dtype = type_.dtype
        if self._parts == 2:
            self._dtype = parse(type_.dtype.text.partition("<")[2][:-1]).value

    @cached_property
    def canonical(self) -> Hashable:
        try:
            return self._splat or tuple(map(self._scalar, self._spelt()))
        except MalformedError:
            return self.squeezed

    def __eq__(self, other: object) -> bool:
        """Weights can be millions of elements, so this parses none that are spelt alike."""
        if not isinstance(other, DenseElements) or self.type != other.type:
            return False
        if self.text == other.text or prod(self._shape) <= limits.FOLDED_ELEMENTS:
            return self.text == other.text or self.canonical == other.canonical
        if self._splat or other._splat:
            return self._splat == other._splat
        if self._bytes and other._bytes and self._dtype.bits in (8, 16, 32, 64):
            return self._bytes == other._bytes
        pairs = zip_longest(self._spelt(), other._spelt())
        return all(a == b or (a and b and self._scalar(a) == self._scalar(b)) for a, b in pairs)

    def __hash__(self) -> int:
        if prod(self._shape) <= limits.FOLDED_ELEMENTS:
            return hash((self.type, self.canonical))
        first = self._splat or tuple(map(self._scalar, islice(self._spelt(), _HASHED)))
        return hash((self.type, first))

    def number(self) -> Attribute | None:
        is_number = len(self._splat) == 1 and self._splat[0].kind != "string"
        return self._splat[0] if is_number else None

    def get(self, key: str | int) -> Attribute | None:
        """An element, or for a higher rank a row, as an array."""
        count = self._shape[0] if self._shape else 1
        if not isinstance(key, int) or self._parts == 2 or not -count <= key < count:
            return None
        return self._row(self._shape[1:], key % count)

    def items(self) -> tuple[Attribute, ...] | None:
        if not self._shape or self._parts == 2:
            return None
        _require_few(self._shape)
        return tuple(self._row(self._shape[1:], index) for index in range(self._shape[0]))

    def elements(self) -> tuple[Any, ...]:
        try:
            return self._elements()
        except MalformedError as error:
            raise PdlError(str(error)) from None

    def _elements(self) -> tuple[Any, ...]:
        values = [self._scalar(text).value for text in self._all_parts()]
        if self._dtype.text == "i1":
            values = list(map(bool, values))
        if self._parts == 2:
            values = list(map(complex, values[::2], values[1::2]))
        if len(values) == prod(self._shape):
            return tuple(values)
        _require_few(self._shape)
        return tuple(values) * prod(self._shape)

    def written(self) -> list[str]:
        """The text of each element, or of the one that stands for all."""
        parts = self._all_parts()
        return (
            [f"({a}, {b})" for a, b in zip(parts[::2], parts[1::2])] if self._parts == 2 else parts
        )

    def as_hex(self) -> str | None:
        """The string that the elements are written as, if they are."""
        return self.text[self.text.index('"') : self.text.rindex('"') + 1] if self._bytes else None

    def _all_parts(self) -> list[str]:
        parts = list(self._spelt())
        if len(parts) not in (self._parts, self._parts * prod(self._shape)):
            raise MalformedError("the elements of a dense<...> do not fit its type")
        return parts

    def _row(self, shape: tuple[int, ...], index: int) -> Attribute:
        if not shape:
            elements = self._splat or self.canonical
            if not isinstance(elements, tuple) or len(elements) not in (1, prod(self._shape)):
                raise MalformedError("the elements of a dense<...> do not fit its type")
            return elements[index % len(elements)]  # type: ignore[no-any-return]
        _require_few(shape)
        row = tuple(self._row(shape[1:], index * shape[0] + at) for at in range(shape[0]))
        return Attribute(f"[{', '.join(map(str, row))}]", "array", row, row)

    @cached_property
    def _splat(self) -> tuple[Attribute, ...]:
        """The element that all are equal to, or nothing. Real weights differ within a few."""
        data, size = self._bytes, self._width * self._parts
        if data and self._dtype.bits in (8, 16, 32, 64) and data[size:] != data[:-size]:
            return ()
        spelt = self._spelt()
        first = tuple(islice(spelt, self._parts))
        for position, text in enumerate(spelt):
            expected = first[position % self._parts]
            if text != expected and self._scalar(text) != self._scalar(expected):
                return ()
        return tuple(map(self._scalar, first))

    def _scalar(self, text: str) -> Attribute:
        has_own_type = text in ("true", "false") or text.startswith('"')
        return self._parse(text if has_own_type else f"{text.replace(' ', '')} : {self._dtype}")

    def _spelt(self) -> Iterator[str]:
        """The text of each element that is written."""
        if data := self._bytes:
            return self._decoded(data)
        return (found.group() for found in _ELEMENT.finditer(self.text, len("dense")))

    @property
    def _bytes(self) -> bytes | None:
        """If the elements are written as a string of hex."""
        dtype = self._dtype
        is_numeric = is_float(dtype) or is_integer(dtype) or dtype.text == "index"
        if not (is_numeric and (head := _HEX.match(self.text))):
            return None
        try:
            return bytes.fromhex(self.text[head.end() : self.text.rindex('"')])
        except ValueError:
            raise MalformedError("the string of a dense<...> is not hex") from None

    @property
    def _width(self) -> int:
        """Of an element, in bytes."""
        return 4 if self._dtype.text == "tf32" else ((self._dtype.bits or 64) + 7) // 8

    def _decoded(self, data: bytes) -> Iterator[str]:
        bits, count, width = self._dtype.bits or 64, prod(self._shape), self._width
        if bits == 1 and len(data) != count and data not in (b"\x01", b"\xff"):
            # MLIR 22 packs eight of these into a byte. Later versions take a byte for each.
            packed = range(min(count, len(data) * 8))
            return (str(data[at // 8] >> at % 8 & 1) for at in packed)
        size = width * self._parts
        if data[size:] == data[:-size]:
            data = data[:size]
        chunks = (data[at : at + width] for at in range(0, len(data), width))
        return (self._from_bits(int.from_bytes(chunk, "little"), bits) for chunk in chunks)

    def _from_bits(self, pattern: int, bits: int) -> str:
        pattern = bool(pattern) if bits == 1 else pattern & (1 << bits) - 1
        if self._dtype.text.startswith("si") and pattern >> bits - 1:
            return str(pattern - (1 << bits))
        return hex(pattern)


def _require_few(shape: tuple[int, ...]) -> None:
    if prod(size or 1 for size in shape) > limits.COMPUTED_LENGTH:
        limit = limits.COMPUTED_LENGTH
        raise LimitError(f"a dense<...> has more elements to list than the limit of {limit:,}")
