"""The directive for a TOSA variable."""

from pdlpy.dialects.directives.pieces import Notation, dense_text
from pdlpy.dialects.reading import Reading


def _variable(reading: Reading, shape_key: str, element_key: str, value_key: str) -> None:
    """`: tensor<2xf32>` or `= dense<...> : tensor<2xf32>`. The op holds shape and element apart."""
    cursor = reading.cursor
    if cursor.accept("="):
        reading.imply(value_key, cursor.attribute())
        value = reading.attribute(value_key)
        type_ = value.type if value else None
    else:
        cursor.expect(":")
        type_ = reading.aliases.type(cursor.type())
    if type_ is None or type_.shape is None:
        raise cursor.fail("a ranked tensor")
    sizes = [str(-1 if size is None else size) for size in type_.shape]
    reading.imply(shape_key, dense_text(sizes, "index"))
    reading.imply(element_key, type_.dtype.text)


NOTATIONS = {"tosa-variable": Notation(_variable, 3, 3, keys=slice(2))}
