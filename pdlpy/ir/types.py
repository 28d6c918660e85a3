"""MLIR types as values. `literals.parse` makes them from text."""

from __future__ import annotations

import re
from collections.abc import Hashable, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple, cast

from attrs import field

from pdlpy.records import frozen

CONTAINERS = ("tensor", "memref", "vector")
TORCH_CONTAINERS = ("!torch.vtensor", "!torch.tensor")
ALL_CONTAINERS = (*CONTAINERS, *TORCH_CONTAINERS)
FLOATS = (
    *("f4E2M1FN", "f6E2M3FN", "f6E3M2FN", "f8E3M4", "f8E4M3", "f8E4M3B11FNUZ", "f8E4M3FN"),
    *("f8E4M3FNUZ", "f8E5M2", "f8E5M2FNUZ", "f8E8M0FNU"),
    *("f16", "bf16", "tf32", "f32", "f64", "f80", "f128"),
)
SCALAR = re.compile(rf"index|[su]?i\d{{1,8}}|{'|'.join(sorted(FLOATS, reverse=True))}")
_DIALECT_NAME = re.compile(r"!(?:([\w$]++\.[\w$.]++)|([\w$]++) ?< ?([\w$.]++))")
_WIDTH = re.compile(r"\d+")


class Extras(NamedTuple):
    """The text of what follows a container's element type. A default, written or not, is None."""

    encoding: str | None = None
    layout: str | None = None
    memory_space: str | None = None


NO_EXTRAS = Extras()


@frozen(repr=False, slots=False)
class Type:
    """An MLIR type. Two spellings of one type are equal."""

    text: str = field(eq=False)
    _key: Hashable
    container: str | None = field(default=None, eq=False)
    """One of ALL_CONTAINERS."""
    shape: tuple[int | None, ...] | None = field(default=None, eq=False)
    """None stands for `?`. Only a ranked container has a shape."""
    _element: Type | None = field(default=None, eq=False)
    _sizes: str = field(default="", eq=False)  # as in `4x[8]x`, which tells more than `shape`
    _extras: Extras = field(default=NO_EXTRAS, eq=False)

    @staticmethod
    def shaped(container: str, shape: Sequence[int | None] | None, dtype: Type) -> Type:
        """Such as `tensor<4x?xf32>`, equal to the parsed one. With no shape it is unranked."""
        dims = None if shape is None else tuple(shape)
        sizes = ["*"] if dims is None else ["?" if size is None else str(size) for size in dims]
        written = "".join(f"{size}x" for size in sizes)
        key: Hashable
        if container in TORCH_CONTAINERS:
            listed = "*" if dims is None else f"[{','.join(sizes)}]"
            text, key = f"{container}<{listed},{dtype}>", (container, dims, dtype, "")
        else:
            text, key = f"{container}<{written}{dtype}>", (container, written, dtype)
        return Type(text, key, container, dims, dtype, written)

    @property
    def dtype(self) -> Type:
        """The element type of a container, and any other type itself."""
        return self._element or self

    @property
    def bits(self) -> int | None:
        """The width of an integer or float type."""
        return None if self.container else _width(self.text)

    @cached_property
    def _hash(self) -> int:
        return hash(self._key)

    def __hash__(self) -> int:
        return self._hash

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"<Type {self.text}>"


@lru_cache(maxsize=256)
def _width(text: str) -> int | None:
    if text == "tf32":
        return 19
    width = _WIDTH.search(text) if SCALAR.fullmatch(text) else None
    return int(width.group()) if width else None


def is_float(type_: Type) -> bool:
    return type_.text[0] in "fbt" and type_.bits is not None


def is_integer(type_: Type) -> bool:
    return type_.text[0] in "isu" and type_.bits is not None


def is_signless(type_: Type) -> bool:
    """An integer such as i8, whose bits an op may read as signed or as unsigned."""
    return type_.text[0] == "i" and type_.bits is not None


def is_complex(type_: Type) -> bool:
    return type_.text.startswith("complex")


def is_mutable(type_: Type) -> bool:
    """Whether an op can write to a value of this type."""
    return type_.container == "memref" or type_.text.startswith("!torch.tensor")


def part_of(complex_type: Type) -> Type:
    """The type of a complex number's real part."""
    _, part = cast(tuple[str, Type], complex_type._key)
    return part


def is_keyword(word: str) -> bool:
    """Whether a bare word is a type."""
    return word == "none" or bool(SCALAR.fullmatch(word))


def dialect_name(type_: Type) -> str | None:
    """The `toy.ptr` of `!toy.ptr<f32>`."""
    found = _DIALECT_NAME.match(type_.text)
    return ".".join(filter(None, found.groups())) if found else None


def sizes_as_written(type_: Type) -> list[str]:
    return type_._sizes.split("x")[:-1]


def extras_of(type_: Type) -> Extras:
    return type_._extras


def with_element(type_: Type, element: str) -> str:
    """The text of a type of the same shape that holds `element`."""
    if type_.container is None:
        return element
    parts = [type_._sizes + element, *filter(None, type_._extras)]
    return f"{type_.container}<{', '.join(parts)}>"


def with_extras(type_: Type, extras: Sequence[str]) -> str:
    """The text of a container with these after its element, such as an encoding."""
    return f"{type_.container}<{', '.join([f'{type_._sizes}{type_.dtype}', *extras])}>"


def dense(elements: object, type_: Type) -> str:
    """The text of a constant: `dense<[1, 2]> : tensor<2xi32>`, or `1 : i32` for a scalar."""
    return f"dense<{elements}> : {type_}" if type_.container else f"{elements} : {type_}"


def splat(number: int, type_: Type) -> str:
    """The text of a constant with this number in every element."""
    return dense(f"{number}.0" if is_float(type_.dtype) else number, type_)


class FunctionType(NamedTuple):
    inputs: tuple[Type, ...]
    results: tuple[Type, ...]


def signature_of(function: Type) -> FunctionType:
    assert isinstance(function._key, tuple)
    return FunctionType(*function._key[1:])


def held_by(type_: Type) -> tuple[Type, ...]:
    """A container's element, a tuple's members, or a function's inputs and results."""
    if type_.text.startswith("("):
        return sum(signature_of(type_), ())
    if type_.text.startswith("tuple"):
        return cast(tuple[Type, ...], type_._key)[1:]
    return (type_._element,) if type_._element else ()
