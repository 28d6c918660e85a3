"""Directives for affine maps that are written with values in them, as in `%m[%i + 1, %j]`."""

import re

from pdlpy.dialects.attribute_kinds import INTEGER
from pdlpy.dialects.directives.pieces import FIRST, SECOND, Notation, count_names, dense_text
from pdlpy.dialects.reading import Reading
from pdlpy.ir.literals.cursor import Cursor, MalformedError, one_line

_MENTION = re.compile(r"(symbol ?\( ?% ?\))|%")
_PLAIN = re.compile(r"[^,()]++")


def _map_of_values(reading: Reading, group: str, results: str) -> str:
    """The map with these results. Each distinct value is one operand: dimensions, then symbols."""
    inputs: dict[bool, dict[int, int]] = {False: {}, True: {}}  # from a value to its first mention

    def name(found: re.Match[str]) -> str:
        mention, is_symbol = reading.mentions, bool(found[1])
        reading.mentions += 1
        if mention >= len(reading.repeats) or reading.repeats[mention] in inputs[not is_symbol]:
            raise MalformedError("a value is both a dimension and a symbol")
        value = reading.repeats[mention]
        inputs[is_symbol].setdefault(value, mention)
        return f"{'s' if is_symbol else 'd'}{list(inputs[is_symbol]).index(value)}"

    results = _MENTION.sub(name, one_line(results))
    dimensions, symbols = inputs[False].values(), inputs[True].values()
    reading.groups[group] = (*reading.groups.get(group, ()), *dimensions, *symbols)
    reading.type_texts[group] = ["index"] * len(reading.groups[group])
    head = f"({', '.join(f'd{at}' for at in range(len(dimensions)))})"
    if symbols:
        head += f"[{', '.join(f's{at}' for at in range(len(symbols)))}]"
    return f"affine_map<{head} -> ({results})>"


def _indices(reading: Reading, group: str, key: str) -> None:
    if not reading.cursor.at("["):
        raise reading.cursor.fail("indices")
    reading.imply(key, _map_of_values(reading, group, reading.cursor.brackets()[1:-1]))


def _bound(reading: Reading, group: str, key: str) -> None:
    """Of a loop: a number, a value, or a map with its operands."""
    cursor, count = reading.cursor, 0
    if number := cursor.take(INTEGER):
        text = f"affine_map<() -> ({number})>"
    elif cursor.accept("%"):
        text, count = "affine_map<()[s0] -> (s0)>", 1
    else:
        _ = cursor.accept("min") or cursor.accept("max")
        text, count = cursor.attribute(), count_names(cursor, "(")
        count += count_names(cursor, "[") if cursor.at("[") else 0
    reading.add_operands(group, count, "index")
    reading.imply(key, text)


def _expression(cursor: Cursor) -> str:
    start = cursor.pos
    while not (cursor.done or cursor.at((",", ")"))):
        _ = cursor.take(_PLAIN) or cursor.brackets()
    if cursor.pos == start:
        raise cursor.fail("an expression")
    return cursor.text[start : cursor.last]


def _bounds(reading: Reading, group: str, map_key: str, groups_key: str) -> None:
    """Of a parallel loop: `(0, max(%a, %b))`, as one map and the number of results of each."""
    cursor = reading.cursor

    def one_bound() -> list[str]:
        if cursor.accept("min") or cursor.accept("max"):
            return cursor.separated("(", lambda: _expression(cursor))
        return [_expression(cursor)]

    bounds = cursor.separated("(", one_bound)
    results = ", ".join(expression for bound in bounds for expression in bound)
    reading.imply(map_key, _map_of_values(reading, group, results))
    reading.imply(groups_key, dense_text([str(len(bound)) for bound in bounds], "i32"))


def _steps(reading: Reading, key: str, counters: str) -> None:
    cursor = reading.cursor
    steps = ["1"] * reading.count(counters)
    if cursor.accept("step"):
        steps = cursor.separated("(", lambda: cursor.need(INTEGER, "a step"))
    reading.imply(key, f"[{', '.join(steps)}]")


def _reductions(reading: Reading, key: str, *kinds: str) -> None:
    """`reduce ("addf")`, as the positions of those words among `kinds`."""
    cursor = reading.cursor
    words = cursor.separated("(", cursor.key) if cursor.accept("reduce") else []
    if not set(words).issubset(kinds):
        raise cursor.fail("a reduction")
    reading.imply(key, f"[{', '.join(str(kinds.index(word)) for word in words)}]")


NOTATIONS = {
    "affine-indices": Notation(_indices, 2, 2, groups=FIRST, keys=SECOND, merges=True),
    "affine-bound": Notation(_bound, 2, 2, groups=FIRST, keys=SECOND),
    "affine-bounds": Notation(_bounds, 3, 3, groups=FIRST, keys=slice(1, 3), merges=True),
    "affine-steps": Notation(_steps, 2, 2, keys=FIRST),
    "affine-reductions": Notation(_reductions, 2, None, keys=FIRST),
}
