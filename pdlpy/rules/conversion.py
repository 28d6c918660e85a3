"""What all parts of a conversion share: its cast, its types, and how it lists ops."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from fnmatch import fnmatchcase
from typing import Protocol

from pdlpy.ir.types import Type

# It stands wherever an old value meets a new one.
CAST = "builtin.unrealized_conversion_cast"


class TypeConverter(Protocol):
    """The matcher has the one that there is."""

    def convert(self, type_: Type) -> tuple[Type, ...]:
        """Just the type itself, if it does not change."""

    def is_old(self, type_: Type) -> bool:
        """Whether it changes, or holds a type that does."""

    @property
    def splits(self) -> bool:
        """Whether some type may become several."""

    @property
    def reads_shapes(self) -> bool:
        """Whether two tensors of one dtype may be converted in different ways."""

    @property
    def examples(self) -> Sequence[Type]:
        """The old types that are written out."""

    @property
    def key(self) -> Hashable:
        """Equal for two that are written alike."""


def converted_types(converter: TypeConverter, types: Sequence[Type]) -> tuple[Type, ...]:
    return tuple(new for old in types for new in converter.convert(old))


def is_among(name: str, listed: Sequence[str]) -> bool:
    return any(fnmatchcase(name, one) for one in listed)
