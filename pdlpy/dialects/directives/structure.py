"""Directives for successors, regions, the arguments that a loop declares, and lists of lists."""

import re

from pdlpy.dialects.attribute_kinds import INTEGER, array_text
from pdlpy.dialects.directives.common import read_mixed
from pdlpy.dialects.directives.pieces import (
    FIRST,
    SECOND,
    Notation,
    count_names,
    identity_map,
    one_or_more,
    only_type,
    read_region,
    read_types,
)
from pdlpy.dialects.reading import DYNAMIC, RESULT, Reading
from pdlpy.ir.kinds import REGION_MARK
from pdlpy.ir.literals.cursor import Cursor

_LABEL = re.compile(r"\^[\w$.-]++")
_DIMENSIONS = re.compile(r"(?:\d++|\?)(?>\s*+x\s*+(?:\d++|\?))*+|\[\s*+\]")


def _successor(reading: Reading) -> None:
    reading.cursor.need(_LABEL, "a block")


def _successors(reading: Reading) -> None:
    if reading.cursor.at("^"):
        one_or_more(reading.cursor, lambda: _successor(reading))


def _regions(reading: Reading) -> None:
    if reading.cursor.at(REGION_MARK):
        one_or_more(reading.cursor, lambda: read_region(reading))
    else:
        reading.missing_region = reading.cursor.pos


def _argument(reading: Reading, group: str, type_: str = "") -> None:
    """`%i`, which names an argument of the op's region."""
    reading.cursor.expect("%")
    reading.add_arguments(group, 1, type_)


def _arguments(reading: Reading, group: str, type_: str = "") -> None:
    """`(%i, %j)`."""
    reading.add_arguments(group, count_names(reading.cursor, "("), type_)


def _typed_arguments(reading: Reading, group: str) -> None:
    """`(%a : f32, %b : f32)`."""
    cursor = reading.cursor

    def item() -> str:
        cursor.expect("%")
        cursor.expect(":")
        return cursor.type()

    texts = cursor.separated("(", item)
    reading.add_arguments(group, len(texts))
    reading.type_texts[group] = texts


def _bindings(reading: Reading, arguments: str, operands: str) -> None:
    """`(%sum = %zero, ...)`: a region's arguments, and the operands that they start as."""
    cursor = reading.cursor

    def item() -> None:
        for word in "%=%":
            cursor.expect(word)

    count = len(cursor.separated("(", item))
    reading.add_arguments(arguments, count)
    reading.add_operands(operands, count)


def _nested(reading: Reading, group: str, key: str) -> None:
    """`(%a, %b), (%c)`, as operands and an array of the lists' lengths."""
    cursor = reading.cursor
    counts = one_or_more(cursor, lambda: count_names(cursor, "(")) if cursor.at("(") else []
    reading.add_operands(group, sum(counts))
    reading.imply(key, array_text("i32", tuple(counts)))


def _nested_types(reading: Reading, group: str) -> None:
    cursor = reading.cursor
    lists = one_or_more(cursor, cursor.types) if cursor.at("(") else []
    reading.set_types(group, [text for texts in lists for text in texts])


def _case_regions(reading: Reading, key: str) -> None:
    """`case 2 {...} case 5 {...}`."""
    values = []
    while reading.cursor.accept("case"):
        values.append(reading.cursor.need(INTEGER, "a number"))
        read_region(reading)
    reading.imply(key, array_text("i64", values))


def _destination(reading: Reading, group: str) -> int:
    """`^bb1(%a : i32)`. Gives the number of operands."""
    cursor = reading.cursor
    _successor(reading)
    texts: list[str] = []
    if cursor.accept("(") and not cursor.accept(")"):
        count = len(one_or_more(cursor, lambda: cursor.expect("%")))
        cursor.expect(":")
        texts = read_types(reading, group, count)
        cursor.expect(")")
    reading.add_operands(group, len(texts))
    reading.type_texts[group] = [*reading.type_texts.get(group, ()), *texts]
    return len(texts)


def _case_branches(
    reading: Reading, default: str, cases: str, values_key: str, counts_key: str, flag: str
) -> None:
    """`default: ^bb1, 42: ^bb2(%a : i32)`. The values have the type of the operand `flag`."""
    cursor = reading.cursor
    cursor.expect("default")
    cursor.expect(":")
    _destination(reading, default)
    values, counts = [], []
    while cursor.accept(","):
        values.append(cursor.need(INTEGER, "a number"))
        cursor.expect(":")
        counts.append(_destination(reading, cases))
    reading.imply(counts_key, array_text("i32", tuple(counts)))
    if values:
        element = "".join(reading.type_texts.get(flag, ()))
        reading.imply(values_key, f"dense<[{', '.join(values)}]> : vector<{len(values)}x{element}>")


def _callee_type(reading: Reading, callee: str, operands: str) -> None:
    """A function type, which is the callee's and gives those of the operands and the results."""
    reading.set_types(callee, [reading.cursor.type()])
    cursor = Cursor(only_type(reading, callee).text)
    reading.set_types(operands, cursor.separated("(", cursor.type))
    cursor.expect("->")
    reading.set_types(RESULT, cursor.types())


def _last_results(reading: Reading, first: str, last: str, counted: str) -> None:
    """Reads nothing. Of two groups of results, the last has one for each value of `counted`."""
    texts = reading.type_texts[RESULT]
    split = max(0, len(texts) - reading.count(counted))
    reading.type_texts |= {first: texts[:split], last: texts[split:]}


def _mixed_lists(reading: Reading, group: str, key: str) -> None:
    """`[[2], [%a, 4]]`, as index operands and an array of static arrays."""

    def one_list() -> str:
        read_mixed(reading, group, key)
        return reading.entries[key].text

    reading.imply(key, f"[{', '.join(reading.cursor.separated('[', one_list))}]")


def _dimensions(reading: Reading, key: str) -> None:
    """`2x?x4`, as an array."""
    sizes = re.findall(r"\d+|\?", reading.cursor.need(_DIMENSIONS, "sizes"))
    reading.imply(key, array_text("i64", [size.replace("?", str(DYNAMIC)) for size in sizes]))


def _integers(reading: Reading, key: str) -> None:
    """`1, 2`, as an array."""
    cursor = reading.cursor
    reading.imply(
        key, array_text("i64", one_or_more(cursor, lambda: cursor.need(INTEGER, "a number")))
    )


def _repeated(reading: Reading, key: str, number: str, group: str) -> None:
    """Reads nothing, and gives an array that has the number once for each value of the group."""
    reading.imply(key, array_text("i64", [number] * reading.count(group)))


def _identity_maps(reading: Reading, key: str, group: str) -> None:
    """Reads nothing. If the op has no maps, each operand gets an identity of that group's rank."""
    if key not in reading.entries:
        rank = len(only_type(reading, group).shape or ())
        reading.imply(key, f"[{', '.join([identity_map(rank, rank)] * reading.mentions)}]")


def _set(reading: Reading, key: str, *text: str) -> None:
    """Reads nothing, and gives the op an attribute."""
    reading.imply(key, ", ".join(text))


NOTATIONS = {
    "successor": Notation(_successor),
    "successors": Notation(_successors),
    "regions": Notation(_regions),
    "argument": Notation(_argument, 1, 2, declared=FIRST),
    "arguments": Notation(_arguments, 1, 2, declared=FIRST),
    "typed-arguments": Notation(_typed_arguments, 1, 1, declared=FIRST),
    "bindings": Notation(_bindings, 2, 2, declared=FIRST, groups=SECOND),
    "nested": Notation(_nested, 2, 2, groups=FIRST, keys=SECOND),
    "nested-types": Notation(_nested_types, 1, 1, typed=FIRST),
    "case-regions": Notation(_case_regions, 1, 1, keys=FIRST),
    "case-branches": Notation(_case_branches, 5, 5, groups=slice(2), keys=slice(3, 4)),
    "callee-type": Notation(_callee_type, 2, 2),
    "last-results": Notation(_last_results, 3, 3),
    "mixed-lists": Notation(_mixed_lists, 2, 2, groups=FIRST, keys=SECOND),
    "dimensions": Notation(_dimensions, 1, 1, keys=FIRST),
    "integers": Notation(_integers, 1, 1, keys=FIRST),
    "repeated": Notation(_repeated, 3, 3, keys=FIRST, kind="array"),
    "identity-maps": Notation(_identity_maps, 2, 2),
    "set": Notation(_set, 2, None, keys=FIRST),
}
