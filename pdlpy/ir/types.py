"""MLIR types, parsed from text when first asked for and cached by that text."""

from __future__ import annotations

import re
from functools import lru_cache

from attrs import field, frozen

from pdlpy.ir.literals.cursor import STRING, Cursor, MalformedError, integer, one_line, squeeze

CONTAINERS = ("tensor", "memref", "vector")
SCALAR = re.compile(
    r"index|[su]?i\d{1,8}|bf16|tf32|f(?:16|32|64|80|128)|f4E2M1FN|f6E(?:2M3|3M2)FN"
    r"|f8E(?:5M2(?:FNUZ)?|4M3(?:FN|FNUZ|B11FNUZ)?|3M4|8M0FNU)"
)
_SHAPED = re.compile(r"(tensor|memref|vector) ?< ?((?>(?:\d++|[?*]|\[ ?\d++ ?\]) ?x ?)*+)(.*)>")
_SPACED_SHAPE = re.compile(rf"({STRING})|(?<=[\d?]) ?x ?")
_PLAIN = re.compile(r"[\w<>?]*")
_WIDTH = re.compile(r"\d+")
_LAYOUTS = ("strided", "affine_map")


@frozen(repr=False, cache_hash=True)
class Type:
    """An MLIR type. Two spellings of one type are equal."""

    text: str = field(eq=False)
    _key: str
    container: str | None = field(default=None, eq=False)
    """ "tensor", "memref" or "vector"."""
    shape: tuple[int | None, ...] | None = field(default=None, eq=False)
    """None stands for `?`. Only a ranked container has a shape."""
    _element: Type | None = field(default=None, eq=False)
    _extras: tuple[str, ...] = field(default=(), eq=False)

    @property
    def dtype(self) -> Type:
        """The element type of a container, and any other type itself."""
        return self._element or self

    @property
    def bits(self) -> int | None:
        """The width of an integer or float type."""
        width = _WIDTH.search(self.text) if SCALAR.fullmatch(self.text) else None
        return int(width.group()) if width else None

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"<Type {self.text}>"


def is_float(type_: Type) -> bool:
    return type_.text[0] in "fbt" and type_.bits is not None


def is_integer(type_: Type) -> bool:
    return type_.text[0] in "isu" and type_.bits is not None


def encoding_text(type_: Type) -> str | None:
    return type_._extras[0] if type_.container == "tensor" and type_._extras else None


def layout_text(type_: Type) -> str | None:
    extras = type_._extras
    return extras[0] if extras and (len(extras) > 1 or extras[0].startswith(_LAYOUTS)) else None


def memory_space_text(type_: Type) -> str | None:
    extras = type_._extras
    return extras[-1] if len(extras) > (layout_text(type_) is not None) else None


def with_element(type_: Type, element: str) -> str:
    """The text of a type of the same shape that holds `element`."""
    shaped = _SHAPED.fullmatch(type_.text)
    if shaped is None:
        return element
    return f"{shaped[1]}<{shaped[2]}{', '.join((element, *type_._extras))}>"


@lru_cache(maxsize=1 << 15)
def parse_type(text: str) -> Type:
    """The type that `text` spells, which must be free of aliases."""
    plain = _PLAIN.fullmatch(text)
    if not plain:
        text = one_line(text)
    cursor = Cursor(text)
    cursor.type()
    cursor.finish()
    shaped = _SHAPED.fullmatch(text)
    if shaped is None:
        if text.isidentifier() and text != "none" and not SCALAR.fullmatch(text):
            raise MalformedError(f"'{text}' is not a type")
        return Type(text, _SPACED_SHAPE.sub(lambda x: x[1] or "x", squeeze(text)))
    container, sizes = shaped[1], shaped[2].replace(" ", "")
    cursor = Cursor(shaped[3])
    element = parse_type(cursor.type())
    extras = []
    while cursor.accept(","):
        extras.append(cursor.brackets() if cursor.at("<") else cursor.attribute())
    cursor.finish()
    shape = tuple(integer(size) if size.isdecimal() else None for size in sizes.split("x")[:-1])
    spelt = (squeeze(extra).removesuffix(":i64") for extra in extras)
    key = f"{container}<{sizes}{','.join((element._key, *spelt))}>"
    return Type(text, key, container, None if "*" in sizes else shape, element, tuple(extras))
