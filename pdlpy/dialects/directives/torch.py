"""Directives for torch's two kinds of tensor, and for the first values of its slots."""

import re

from pdlpy.dialects.directives.pieces import FIRST, SECOND, Notation, only_type
from pdlpy.dialects.reading import Reading
from pdlpy.ir.literals.cursor import SYMBOL

_TENSOR = re.compile(r"\A!torch\.v?tensor")


def _as_kind(reading: Reading, group: str, source: str, kind: str) -> None:
    """The source's shape and dtype, in a `tensor` or a `vtensor`."""
    reading.set_types(group, [_TENSOR.sub(f"!torch.{kind}", only_type(reading, source).text)])


def _slots(reading: Reading, group: str, key: str) -> None:
    """`[ @a(%x : T) @b(%y : U) ]`."""
    cursor, names, texts = reading.cursor, [], []
    cursor.expect("[")
    while not cursor.accept("]"):
        names.append(cursor.need(SYMBOL, "a symbol"))
        for word in "(%:":
            cursor.expect(word)
        texts.append(cursor.type())
        cursor.expect(")")
    reading.add_operands(group, len(names))
    reading.set_types(group, texts)
    reading.imply(key, f"[{', '.join(names)}]")


NOTATIONS = {
    "torch-kind": Notation(_as_kind, 3, 3),
    "torch-slots": Notation(_slots, 2, 2, groups=FIRST, keys=SECOND),
}
