"""The record of a directive, and the small stretches of syntax that several of them read."""

import re
from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import TypeVar

from pdlpy.dialects.reading import Reading
from pdlpy.ir.kinds import REGION_MARK
from pdlpy.ir.literals.cursor import Cursor, MalformedError
from pdlpy.ir.types import Type
from pdlpy.records import frozen

NONE, FIRST, SECOND, ALL = slice(0), slice(1), slice(1, 2), slice(None)


@frozen
class Notation:
    """How a directive is read, and what its arguments name. `read` takes a Reading, then those."""

    read: Callable[..., None]
    least: int = 0
    most: int | None = 0
    groups: slice = NONE  # which of its arguments are groups of operands that it reads
    declared: slice = NONE  # groups of a region's arguments that it reads
    typed: slice = NONE  # groups whose types it reads
    keys: slice = NONE  # attributes that it spells
    kind: str = ""  # of those attributes
    fixed_keys: tuple[str, ...] = ()  # the attributes that it spells without being told
    merges: bool = False  # a value that it meets twice is one operand
    interleaves: bool = False  # it reads its groups in turns
    names_a_body: bool = False
    words: Mapping[str, str] = MappingProxyType({})  # those that it reads, with their attributes


T = TypeVar("T")

OP_NAME = re.compile(r"\w+\.[\w.]+")


def read_types(reading: Reading, group: str, count: int | None) -> list[str]:
    """Types with commas between them: `count` of them, or else as many as there are."""
    cursor, texts = reading.cursor, list[str]()
    while len(texts) != count:
        last = cursor.last
        goes_on = not texts or cursor.accept(",")
        if not goes_on or (count is None and not reading.at_type(group)):
            cursor.move(last)
            break
        texts.append(reading.type(group))
    return texts


def read_region(reading: Reading) -> None:
    """The reader takes `{}` on one line for a dictionary, so that can stand for a region too."""
    if not reading.cursor.accept(REGION_MARK):
        reading.cursor.expect("{")
        reading.cursor.expect("}")


def count_names(cursor: Cursor, opener: str) -> int:
    """Step over `(%a, %b)`."""
    return len(cursor.separated(opener, lambda: cursor.expect("%")))


def one_or_more(cursor: Cursor, item: Callable[[], T]) -> list[T]:
    """Items with commas between them, and no brackets around them."""
    items = [item()]
    while cursor.accept(","):
        items.append(item())
    return items


def only_type(reading: Reading, group: str) -> Type:
    types = reading.types(group)
    if len(types) != 1:
        raise MalformedError(f"the type of {group} is not known")
    return types[0]


def dense_text(rows: Sequence[str], row_type: str) -> str:
    """A tensor of these rows. `row_type` is what follows their number, as `i32` or `2xi64`."""
    listed = f"[{', '.join(rows)}]" if rows else ""
    return f"dense<{listed}> : tensor<{len(rows)}x{row_type}>"


def identity_map(inputs: int, results: int) -> str:
    """The map that gives its last inputs."""
    if not 0 <= results <= inputs:
        raise MalformedError("its ranks do not fit")
    names = [f"d{position}" for position in range(inputs)]
    return f"affine_map<({', '.join(names)}) -> ({', '.join(names[inputs - results :])})>"
