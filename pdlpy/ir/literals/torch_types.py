"""The types of torch-mlir. Its tensors have a shape and a dtype, as MLIR's own do."""

import re
from collections.abc import Callable, Hashable

from pdlpy.ir.literals.cursor import Cursor, integer
from pdlpy.ir.types import Type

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
