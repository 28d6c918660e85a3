"""The elements of `dense<...>`: one splat, nested lists and a string of hex can all be the same."""

import re
from collections.abc import Callable, Hashable, Iterator
from functools import cached_property
from itertools import islice
from math import prod

from pdlpy import limits
from pdlpy.ir.attributes import Attribute, Contents
from pdlpy.ir.literals.cursor import NUMBER, STRING, LimitError, MalformedError
from pdlpy.ir.types import Type, is_complex, is_float, is_integer

_ELEMENT = re.compile(rf"{NUMBER}|true|false|{STRING}")
_HEX = re.compile(r'dense ?< ?"0x')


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

    def __hash__(self) -> int:
        return hash(self.type)  # so that looking weights up in a table does not parse them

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
        spelt = self._spelt()
        first = tuple(islice(spelt, self._parts))
        for position, text in enumerate(spelt):
            expected = first[position % self._parts]
            if text != expected and self._scalar(text) != self._scalar(expected):
                return ()
        return tuple(map(self._scalar, first))

    def _scalar(self, text: str) -> Attribute:
        has_own_type = text in ("true", "false") or text.startswith('"')
        return self._parse(text if has_own_type else f"{text} : {self._dtype}")

    def _spelt(self) -> Iterator[str]:
        """The text of each element that is written."""
        dtype = self._dtype
        is_numeric = is_float(dtype) or is_integer(dtype) or dtype.text == "index"
        if is_numeric and (head := _HEX.match(self.text)):
            return self._decoded(self.text[head.end() : self.text.rindex('"')])
        return (found.group() for found in _ELEMENT.finditer(self.text, len("dense")))

    def _decoded(self, digits: str) -> Iterator[str]:
        try:
            data = bytes.fromhex(digits)
        except ValueError:
            raise MalformedError("the string of a dense<...> is not hex") from None
        bits, count = self._dtype.bits or 64, prod(self._shape)
        if bits == 1 and len(data) != count and data != b"\xff":
            # MLIR 22 packs eight of these into a byte. Later versions take a byte for each.
            packed = range(min(count, len(data) * 8))
            return (str(data[at // 8] >> at % 8 & 1) for at in packed)
        width = (bits + 7) // 8
        one = data[: width * self._parts]
        if one and data.count(one) * len(one) == len(data):
            data = one
        chunks = (data[at : at + width] for at in range(0, len(data), width))
        return (self._from_bits(int.from_bytes(chunk, "little"), bits) for chunk in chunks)

    def _from_bits(self, pattern: int, bits: int) -> str:
        pattern &= (1 << bits) - 1
        if self._dtype.text.startswith("si") and pattern >> bits - 1:
            return str(pattern - (1 << bits))
        return hex(pattern)


def _require_few(shape: tuple[int, ...]) -> None:
    if prod(size or 1 for size in shape) > limits.COMPUTED_LENGTH:
        limit = limits.COMPUTED_LENGTH
        raise LimitError(f"a dense<...> has more elements to list than the limit of {limit:,}")
