"""The directives that many dialects use, such as a dictionary or a function's signature."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from pdlpy.dialects.attribute_kinds import INTEGER, array_text
from pdlpy.dialects.directives.pieces import (
    ALL,
    FIRST,
    OP_NAME,
    SECOND,
    Notation,
    count_names,
    one_or_more,
    read_types,
)
from pdlpy.dialects.reading import DYNAMIC, MISCOUNTED, RESULT, Reading
from pdlpy.ir.kinds import Insertion, Payload
from pdlpy.ir.literals.cursor import SYMBOL, Cursor, MalformedError, quote


def attribute_dictionary(reading: Reading, keyword: str = "") -> None:
    cursor, words = reading.cursor, keyword.split()
    present = cursor.accept(words[0]) if words else cursor.at("{")
    if not present:
        if words or cursor.pos != reading.missing_region:
            reading.dictionary = Insertion(cursor.last, f" {' '.join([*words, '{'])}", "}")
        return
    for word in words[1:]:
        cursor.expect(word)
    inside = cursor.pos + 1
    entries = cursor.entries()
    reading.entries |= entries
    end = max((entry.end for entry in entries.values()), default=inside)
    reading.dictionary = Insertion(end, ", " if entries else "", "")
    reading.dictionary_keys = {key: entry.key_start for key, entry in entries.items()}


def _extra_dictionary(reading: Reading) -> None:
    if reading.cursor.at("{"):
        reading.entries |= reading.cursor.entries()


def _properties(reading: Reading, *optional: str) -> None:
    """`prop-dict(keys)` names the properties that may be left out, and can go nowhere else."""
    cursor = reading.cursor
    before = cursor.last
    if not cursor.accept("<"):
        return
    if cursor.at("{"):
        reading.entries |= cursor.entries()
        cursor.expect(">")
    else:
        cursor.move(before)
        entries = cursor.entries("<")
        reading.entries |= entries
        end = max((entry.end for entry in entries.values()), default=cursor.last - 1)
        place = Insertion(end, ", " if entries else "", "")
        reading.property_places = dict.fromkeys(optional, place)


def _functional_type(reading: Reading, *groups: str) -> None:
    """For all operands and results, or as `functional-type(a, b -> c)` for some groups."""
    cursor = reading.cursor
    inputs = cursor.separated("(", cursor.type)
    cursor.expect("->")
    if "->" in groups:
        arrow = groups.index("->")
        _give_types(reading, groups[:arrow], inputs)
        _give_types(reading, groups[arrow + 1 :], cursor.types())
        return
    if len(inputs) != reading.mentions:
        raise MalformedError(MISCOUNTED)
    for group, members in reading.groups.items():
        reading.type_texts[group] = [inputs[position] for position in members]
    reading.type_texts[RESULT] = cursor.types()


def _give_types(reading: Reading, groups: Sequence[str], texts: list[str]) -> None:
    if len(groups) == 1:
        reading.set_types(groups[0], texts)
    else:
        reading.share_types(groups, texts)


def _all_types(reading: Reading, *groups: str) -> None:
    """One list of types for several groups of operands."""
    count = sum(len(reading.groups.get(group, ())) for group in groups)
    reading.share_types(groups, read_types(reading, "", count))


def read_mixed(reading: Reading, group: str, key: str, brackets: str = "square") -> None:
    """`[%a, 4]`, as index operands and a static array."""
    cursor = reading.cursor

    def item() -> str:
        return str(DYNAMIC) if cursor.accept("%") else cursor.need(INTEGER, "a size")

    items = cursor.separated("(" if brackets == "round" else "[", item)
    reading.add_operands(group, items.count(str(DYNAMIC)), "index")
    reading.imply(key, array_text("i64", items))


def _spread(reading: Reading, key: str) -> None:
    """That attribute is a dictionary of the op's own attributes."""
    dictionary = reading.attribute(key)
    if dictionary is None or dictionary.kind != "dictionary":
        raise reading.cursor.fail("a dictionary")
    del reading.entries[key]
    for name, value in dictionary.value.items():
        reading.imply(name, value.text)


class _Port(NamedTuple):
    """An argument or a result in a function's signature."""

    type: str
    attributes: str = "{}"


def _port(cursor: Cursor) -> _Port:
    if cursor.accept("%"):
        cursor.expect(":")
    port = _Port(cursor.type(), cursor.brackets() if cursor.at("{") else "{}")
    if cursor.accept("loc"):
        cursor.brackets()
    return port


def _signature(reading: Reading) -> None:
    cursor = reading.cursor
    inputs, outputs = cursor.separated("(", lambda: _port(cursor)), []
    if cursor.accept("->"):
        listed = cursor.at("(")
        outputs = cursor.separated("(", lambda: _port(cursor)) if listed else [_Port(cursor.type())]
    taken, given = (", ".join(port.type for port in ports) for ports in (inputs, outputs))
    if len(outputs) != 1 or given.startswith("("):
        given = f"({given})"
    reading.imply("function_type", f"({taken}) -> {given}")
    for key, ports in ("arg_attrs", inputs), ("res_attrs", outputs):
        if any(port.attributes[1:-1].strip() for port in ports):
            reading.imply(key, f"[{', '.join(port.attributes for port in ports)}]")


def _untied(reading: Reading) -> None:
    """IREE says of each result which operand it reuses. -1 is none."""
    function_type = reading.entries.get("function_type")
    if function_type:
        cursor = Cursor(function_type.text)
        cursor.brackets()
        cursor.expect("->")
    count = len(cursor.types() if function_type else reading.type_texts[RESULT])
    if count:
        reading.imply("tied_operands", f"[{', '.join(['-1 : index'] * count)}]")


def _default(reading: Reading, key: str, text: str) -> None:
    """A default that only this form has."""
    if key not in reading.entries:
        reading.imply(key, text)


def _block_arguments(reading: Reading) -> None:
    reading.cursor.separated("(", lambda: _port(reading.cursor))


def _payload(reading: Reading, order: str = "") -> None:
    """`{ arith.addf }`: the one op of a body that is not written out."""
    cursor = reading.cursor
    cursor.expect("{")
    name = cursor.need(OP_NAME, "an op's name")
    attributes = cursor.brackets() if cursor.at("{") else "{}"
    reading.payload = Payload(name, attributes, output_first=order == "output-first")
    cursor.expect("}")


def _assumptions(reading: Reading, group: str, key: str) -> None:
    cursor = reading.cursor

    def item() -> str:
        cursor.expect("%")
        cases = cursor.separated("[", cursor.brackets) if cursor.at("[") else [cursor.brackets()]
        return f"[{', '.join('#util.int.assumption' + case for case in cases)}]"

    lists = one_or_more(cursor, item)
    reading.add_operands(group, len(lists))
    reading.imply(key, f"[{', '.join(lists)}]")


def _named_operands(reading: Reading, group: str, key: str) -> None:
    """`{"a" = %x}`, as operands and an array of names."""
    cursor = reading.cursor

    def item() -> str:
        name = cursor.key()
        cursor.expect("=")
        cursor.expect("%")
        return quote(name)

    names = cursor.separated("{", item)
    reading.add_operands(group, len(names))
    reading.imply(key, f"[{', '.join(names)}]")


def _symbol_pairs(reading: Reading, *keys: str) -> None:
    """`@a -> @b, @c -> @d`, as two arrays."""
    cursor = reading.cursor

    def pair() -> tuple[str, str]:
        left = cursor.need(SYMBOL, "a symbol")
        cursor.expect("->")
        return left, cursor.need(SYMBOL, "a symbol")

    for key, symbols in zip(keys, zip(*one_or_more(cursor, pair))):
        reading.imply(key, f"[{', '.join(symbols)}]")


def read_generic(reading: Reading) -> None:
    cursor = reading.cursor
    reading.add_operands("operands", count_names(cursor, "("))
    if cursor.at("["):
        cursor.brackets()
    _properties(reading)
    if cursor.at("("):
        cursor.brackets()
    attribute_dictionary(reading)
    cursor.expect(":")
    _functional_type(reading)


NOTATIONS = {
    "attr-dict": Notation(attribute_dictionary, most=1),
    "extra-dict": Notation(_extra_dictionary),
    "prop-dict": Notation(_properties, most=None),
    "functional-type": Notation(_functional_type, most=None, typed=ALL),
    "all-types": Notation(_all_types, 1, None, typed=ALL),
    "mixed": Notation(read_mixed, 2, 3, groups=FIRST, keys=SECOND, kind="array"),
    "spread": Notation(_spread, 1, 1),
    "signature": Notation(_signature, fixed_keys=("function_type", "arg_attrs", "res_attrs")),
    "untied-results": Notation(_untied, fixed_keys=("tied_operands",)),
    "form-default": Notation(_default, 2, 2),
    "block-arguments": Notation(_block_arguments),
    "payload-op": Notation(_payload, most=1, names_a_body=True),
    "int-assumptions": Notation(_assumptions, 2, 2, groups=FIRST, keys=SECOND),
    "named-operands": Notation(_named_operands, 2, 2, groups=FIRST, keys=SECOND),
    "symbol-pairs": Notation(_symbol_pairs, 2, 2, keys=slice(2)),
}
