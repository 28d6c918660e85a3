"""Directives for StableHLO's short spellings of its attributes."""

import re

from pdlpy.dialects.attribute_kinds import INTEGER, array_text
from pdlpy.dialects.directives.pieces import (
    ALL,
    FIRST,
    OP_NAME,
    Notation,
    dense_text,
    one_or_more,
    only_type,
)
from pdlpy.dialects.reading import RESULT, Reading
from pdlpy.ir.kinds import Payload
from pdlpy.ir.literals.cursor import WORD, Cursor, MalformedError

_FLOAT_FORMAT = re.compile(r"e(\d++)m(\d++)")
_TRUTH = re.compile("true|false|[01]")
_WINDOW_ARRAYS = {
    "stride": "window_strides",
    "lhs_dilate": "lhs_dilation",
    "rhs_dilate": "rhs_dilation",
}
_WINDOW_WORDS = {**_WINDOW_ARRAYS, "reverse": "window_reversal", "pad": "padding"}
_DOT_WORDS = dict.fromkeys(("batching_dims", "contracting_dims"), "dot_dimension_numbers")


def _integers(cursor: Cursor) -> list[str]:
    return cursor.separated("[", lambda: cursor.need(INTEGER, "an integer"))


def _dot_dimensions(reading: Reading, key: str) -> None:
    """`batching_dims = [0] x [0], contracting_dims = [2] x [1]`."""
    cursor, fields = reading.cursor, []
    for kind in ("batching", "contracting") if cursor.at("batching") else ("contracting",):
        cursor.expect(f"{kind}_dims")
        for side, before in ("lhs", "="), ("rhs", "x"):
            cursor.expect(before)
            if dimensions := _integers(cursor):
                fields.append(f"{side}_{kind}_dimensions = [{', '.join(dimensions)}]")
        if kind == "batching":
            cursor.expect(",")
    reading.imply(key, f"#stablehlo.dot<{', '.join(fields)}>")


def _precision(reading: Reading, key: str) -> None:
    cursor = reading.cursor
    words = cursor.separated("[", lambda: cursor.need(WORD, "a precision"))
    reading.imply(key, f"[{', '.join(f'#stablehlo<precision {word}>' for word in words)}]")


def _layouts(reading: Reading, key: str) -> None:
    """`[b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f]`."""
    cursor, start = reading.cursor, reading.cursor.pos
    for between in "x", "->":
        cursor.brackets()
        cursor.expect(between)
    cursor.brackets()
    reading.imply(key, f"#stablehlo.conv<{cursor.text[start : cursor.last]}>")


def _window(reading: Reading) -> None:
    cursor = reading.cursor
    cursor.expect("{")
    while not cursor.accept("}"):
        word = cursor.key()
        cursor.expect("=")
        if word in _WINDOW_ARRAYS:
            reading.imply(_WINDOW_ARRAYS[word], array_text("i64", _integers(cursor)))
        elif word == "reverse":
            flags = cursor.separated("[", lambda: cursor.need(_TRUTH, "true or false"))
            truths = [str(flag in ("true", "1")).lower() for flag in flags]
            reading.imply("window_reversal", array_text("i1", truths))
        elif word == "pad":
            pairs = cursor.separated("[", lambda: f"[{', '.join(_integers(cursor))}]")
            reading.imply("padding", dense_text(pairs, "2xi64"))
        else:
            raise cursor.fail("a part of a window")
        cursor.accept(",")


def _ranges(reading: Reading, *keys: str) -> None:
    """`[0:4, 2:8:2]`, as starts, limits and strides."""
    cursor = reading.cursor

    def one_range() -> tuple[str, str, str]:
        start = cursor.need(INTEGER, "a start")
        cursor.expect(":")
        limit = cursor.need(INTEGER, "a limit")
        return start, limit, cursor.need(INTEGER, "a stride") if cursor.accept(":") else "1"

    ranges = cursor.separated("[", one_range)
    for position, key in enumerate(keys):
        reading.imply(key, array_text("i64", [range_[position] for range_ in ranges]))


def _float_format(reading: Reading, *keys: str) -> None:
    """`e5m10`."""
    widths = re.findall(r"\d+", reading.cursor.need(_FLOAT_FORMAT, "a format such as e5m10"))
    for key, width in zip(keys, widths):
        reading.imply(key, f"{width} : i32")


def _tuple_parts(reading: Reading, group: str) -> None:
    cursor = Cursor(only_type(reading, RESULT).text)
    cursor.expect("tuple")
    reading.set_types(group, cursor.separated("<", cursor.type))


def _reduced(reading: Reading, inputs: str, initial: str) -> None:
    """`(%a init: %zero), (%b init: %one)`. The op has all inputs first."""
    cursor = reading.cursor

    def pair() -> None:
        for word in "(", "%", "init", ":", "%", ")":
            cursor.expect(word)
        reading.add_operands(inputs, 1)
        reading.add_operands(initial, 1)

    one_or_more(cursor, pair)


def _applied(reading: Reading) -> None:
    reading.payload = Payload(reading.cursor.need(OP_NAME, "an op's name"), has_tensors=True)


def _reducer(reading: Reading, *sides: str) -> None:
    """`(%a: T, %b: T) (%c: U, %d: U)`: for each input, the two values that are combined."""
    cursor = reading.cursor
    if not cursor.at("("):
        raise MalformedError("a reducer needs arguments")
    while cursor.accept("("):
        for side, after in zip(sides, ",)"):
            cursor.expect("%")
            cursor.expect(":")
            reading.add_arguments(side, 1)
            reading.type_texts[side] = [*reading.type_texts.get(side, ()), cursor.type()]
            if cursor.accept("loc"):
                cursor.brackets()
            cursor.expect(after)


NOTATIONS = {
    "stablehlo-dot": Notation(_dot_dimensions, 1, 1, keys=FIRST, words=_DOT_WORDS),
    "stablehlo-precision": Notation(_precision, 1, 1, keys=FIRST),
    "stablehlo-layouts": Notation(_layouts, 1, 1, keys=FIRST),
    "stablehlo-window": Notation(
        _window, fixed_keys=tuple(_WINDOW_WORDS.values()), words=_WINDOW_WORDS
    ),
    "stablehlo-ranges": Notation(_ranges, 3, 3, keys=ALL, kind="array"),
    "stablehlo-format": Notation(_float_format, 2, 2, keys=ALL, kind="i32"),
    "stablehlo-tuple": Notation(_tuple_parts, 1, 1),
    "stablehlo-reduced": Notation(_reduced, 2, 2, groups=ALL, interleaves=True),
    "stablehlo-applied": Notation(_applied, names_a_body=True),
    "stablehlo-reducer": Notation(_reducer, 2, 2, declared=ALL),
}
