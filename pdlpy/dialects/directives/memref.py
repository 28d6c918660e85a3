"""Directives for a global buffer's first value, and for a transposition's map."""

from pdlpy.dialects.directives.pieces import FIRST, Notation
from pdlpy.dialects.reading import Reading
from pdlpy.ir.literals.cursor import WORD, MalformedError
from pdlpy.ir.types import sizes_as_written


def _elements(reading: Reading, key: str, type_key: str) -> None:
    """`dense<...>` with no type, since that is the tensor of the buffer's shape."""
    cursor, buffer = reading.cursor, reading.attribute(type_key)
    if buffer is None or buffer.kind != "type":
        raise MalformedError("its type is no memref")
    text = cursor.need(WORD, "elements") + cursor.brackets()
    sizes = "".join(size + "x" for size in sizes_as_written(buffer.value))
    reading.imply(key, f"{text} : tensor<{sizes}{buffer.value.dtype}>")


def _bare_map(reading: Reading, key: str) -> None:
    """`(i, j) -> (j, i)`."""
    cursor = reading.cursor
    inputs = cursor.brackets()
    cursor.expect("->")
    reading.imply(key, f"affine_map<{inputs} -> {cursor.brackets()}>")


NOTATIONS = {
    "memref-elements": Notation(_elements, 2, 2, keys=FIRST),
    "memref-map": Notation(_bare_map, 1, 1, keys=FIRST),
}
