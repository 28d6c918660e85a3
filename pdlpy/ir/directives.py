"""The steps that an op's format is made of, each of which reads one part of its text."""

from __future__ import annotations

import re
from collections.abc import Callable

from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.aliases import Aliases
from pdlpy.ir.literals.cursor import (
    NUMBER,
    QUOTED,
    SYMBOL,
    TRIVIA,
    WORD,
    Cursor,
    Entry,
    MalformedError,
    quote,
)
from pdlpy.ir.types import with_element

REGION_MARK = "\x01"
RESULT = "result"
DYNAMIC = -(1 << 63)  # how MLIR marks an operand in a list of static sizes

_INTEGER = re.compile(r"-?\d+")
_FLOAT = re.compile(NUMBER)
_MORE_OPERANDS = re.compile(rf",{TRIVIA}%")


class Reading:
    """The state of reading one op's template by one format."""

    def __init__(self, template: str, aliases: Aliases) -> None:
        self.cursor = Cursor(template)
        self.aliases = aliases
        self.groups: dict[str, range] = {}  # operands, by their position in the text
        self.types: dict[str, list[str]] = {}
        self.entries: dict[str, Entry] = {}
        self.home: tuple[int, str, str] | None = None
        self.home_keys: dict[str, int] = {}
        self.property_homes: dict[str, tuple[int, str, str]] = {}
        self.order: tuple[str, ...] = ()

    def add_group(self, group: str, count: int, type_: str = "") -> None:
        start = sum(map(len, self.groups.values()))
        self.groups[group] = range(start, start + count)
        if type_:
            self.types[group] = [type_] * count

    def count(self, group: str) -> int:
        return 1 if group == RESULT else len(self.groups.get(group, ()))

    def set_types(self, group: str, types: list[str]) -> None:
        if group != RESULT and len(types) != self.count(group):
            raise MalformedError("its type does not list one type for each operand")
        self.types[group] = types

    def attribute(self, key: str) -> Attribute:
        if key not in self.entries:
            raise MalformedError(f"'{key}' is missing")
        return self.aliases.attribute(self.entries[key].text)

    def imply(self, key: str, text: str) -> None:
        self.entries[key] = Entry(text, -1, -1)


Step = Callable[[Reading], None]


def read_operands(group: str, variadic: bool, type_: str, reading: Reading) -> None:
    count = int(reading.cursor.accept("%"))
    if not (count or variadic):
        raise reading.cursor.fail("an operand")
    while count and variadic and reading.cursor.take(_MORE_OPERANDS):
        count += 1
    reading.add_group(group, count, type_)


def read_attribute(key: str, spelling: str, reading: Reading) -> None:
    cursor = reading.cursor
    if not spelling or (spelling[0] == "#" and cursor.at("#")):
        text = cursor.attribute()
    elif spelling[0] == "#":
        body = cursor.brackets() if cursor.at("<") else f"<{cursor.need(WORD, 'a keyword')}>"
        text = spelling + body
    elif "|" in spelling:
        cases, case = spelling.split("|"), cursor.key()
        if case not in cases:
            raise cursor.fail(f"one of {spelling}")
        text = f"{cases.index(case)} : i64"
    elif spelling == "symbol":
        name = cursor.need(SYMBOL, "a symbol")[1:]
        text = name if QUOTED.fullmatch(name) else quote(name)
    elif spelling == "string":
        text = cursor.take(QUOTED) or quote(cursor.need(WORD, "a keyword"))
    elif spelling == "unit":
        text = "unit"
    elif spelling == "array":
        sizes = cursor.separated("[", lambda: cursor.need(_INTEGER, "an integer"))
        text = _array("i64", sizes)
    else:
        digits = _FLOAT if spelling.startswith(("f", "bf")) else _INTEGER
        text = f"{cursor.need(digits, 'a number')} : {spelling}"
    reading.imply(key, text)


def _array(element: str, items: list[str]) -> str:
    return f"array<{element}: {', '.join(items)}>" if items else f"array<{element}>"


def _attribute_dictionary(keyword: list[str], reading: Reading) -> None:
    cursor, words = reading.cursor, " ".join(keyword).split()
    present = cursor.accept(words[0]) if words else cursor.at("{")
    if not present:
        reading.home = cursor.last, f" {' '.join([*words, '{'])}", "}"
        return
    for word in words[1:]:
        cursor.expect(word)
    inside = cursor.pos + 1
    entries = cursor.entries()
    reading.entries |= entries
    end = max((entry.end for entry in entries.values()), default=inside)
    reading.home = end, ", " * bool(entries), ""
    reading.home_keys = {key: entry.key_start for key, entry in entries.items()}


def _dictionary(_: list[str], reading: Reading) -> None:
    if reading.cursor.at("{"):
        reading.entries |= reading.cursor.entries()


def _properties(optional: list[str], reading: Reading) -> None:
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
        reading.property_homes = dict.fromkeys(optional, (end, ", " * bool(entries), ""))


def _type(groups: list[str], reading: Reading) -> None:
    text = reading.cursor.type()
    for group in groups:
        reading.set_types(group, [text] * reading.count(group))


def _types(groups: list[str], reading: Reading) -> None:
    cursor = reading.cursor
    if cursor.at("(") and groups == [RESULT]:
        types = cursor.types()
    else:
        types = [cursor.type()]
        while cursor.accept(","):
            types.append(cursor.type())
    for group in groups:
        reading.set_types(group, types)


def _functional_type(_: list[str], reading: Reading) -> None:
    cursor = reading.cursor
    types = cursor.separated("(", cursor.type)
    if len(types) != sum(map(len, reading.groups.values())):
        raise MalformedError("its type does not list one type for each operand")
    for group, members in reading.groups.items():
        reading.types[group] = types[members.start : members.stop]
    cursor.expect("->")
    reading.types[RESULT] = cursor.types()


def _implied_type(arguments: list[str], reading: Reading) -> None:
    """`implied(group, source[, element])`: from a type, `$attribute` or `%group`."""
    group, source, *element = arguments
    if source[0] == "$":
        typed = reading.attribute(source[1:]).type
        if typed is None:
            raise MalformedError(f"'{source[1:]}' has no type")
        source = typed.text
    elif source[0] == "%":
        if not reading.types.get(source[1:]):
            raise MalformedError(f"{source} has no type")
        known = reading.aliases.type(reading.types[source[1:]][0])
        source = known.text
        if element:
            source = known.dtype.text if element == ["dtype"] else with_element(known, element[0])
    reading.set_types(group, [source] * reading.count(group))


def _mixed(arguments: list[str], reading: Reading) -> None:
    """`mixed(group, attribute)`: `[%a, 4]`, as index operands and a static array."""
    cursor = reading.cursor

    def item() -> str:
        return str(DYNAMIC) if cursor.accept("%") else cursor.need(_INTEGER, "a size")

    items = cursor.separated("[", item)
    reading.add_group(arguments[0], items.count(str(DYNAMIC)), "index")
    reading.imply(arguments[1], _array("i64", items))


def _segments(groups: list[str], reading: Reading) -> None:
    reading.imply("operandSegmentSizes", _array("i32", [str(reading.count(g)) for g in groups]))


def _order(groups: list[str], reading: Reading) -> None:
    reading.order = tuple(groups)


def _region(_: list[str], reading: Reading) -> None:
    reading.cursor.expect(REGION_MARK)


def _tensors(groups: list[str], reading: Reading) -> None:
    """`tensors(group)`: the op has one result for each tensor of that group."""
    types = map(reading.aliases.type, reading.types.get(groups[0], ()))
    reading.types[RESULT] = [type_.text for type_ in types if type_.container == "tensor"]


def _each_result(groups: list[str], reading: Reading) -> None:
    """`each-result(group)`: the op has one result for each operand of that group."""
    reading.types[RESULT] = reading.types.get(groups[0], [])


def _spread(keys: list[str], reading: Reading) -> None:
    """`spread(attribute)`: that attribute is a dictionary of the op's own attributes."""
    dictionary = reading.attribute(keys[0])
    del reading.entries[keys[0]]
    if dictionary.kind != "dictionary":
        raise reading.cursor.fail("a dictionary")
    for key, value in dictionary.value.items():
        reading.imply(key, value.text)


def _signature(_: list[str], reading: Reading) -> None:
    cursor = reading.cursor

    def item() -> str:
        if cursor.accept("%"):
            cursor.expect(":")
        text = cursor.type()
        if cursor.at("{") or cursor.accept("loc"):
            cursor.brackets()
        if cursor.accept("loc"):
            cursor.brackets()
        return text

    inputs = cursor.separated("(", item)
    outputs = []
    if cursor.accept("->"):
        outputs = cursor.separated("(", item) if cursor.at("(") else [cursor.type()]
    reading.imply("function_type", f"({', '.join(inputs)}) -> ({', '.join(outputs)})")


def _assumptions(_: list[str], reading: Reading) -> None:
    cursor = reading.cursor
    lists: list[str] = []
    while not lists or cursor.accept(","):
        cursor.expect("%")
        cases = cursor.separated("[", cursor.brackets) if cursor.at("[") else [cursor.brackets()]
        lists.append(f"[{', '.join('#util.int.assumption' + case for case in cases)}]")
    reading.add_group("operands", len(lists))
    reading.imply("assumptions", f"[{', '.join(lists)}]")


def _named_operands(arguments: list[str], reading: Reading) -> None:
    """`named-operands(group, attribute)`: `{"a" = %x}`, as operands and an array of names."""
    cursor = reading.cursor

    def item() -> str:
        key = cursor.key()
        cursor.expect("=")
        cursor.expect("%")
        return quote(key)

    keys = cursor.separated("{", item)
    reading.add_group(arguments[0], len(keys))
    reading.imply(arguments[1], f"[{', '.join(keys)}]")


def _symbol_pairs(keys: list[str], reading: Reading) -> None:
    """`symbol-pairs(left, right)`: `@a -> @b, @c -> @d`, as two arrays."""
    cursor = reading.cursor
    pairs: list[tuple[str, str]] = []
    while not pairs or cursor.accept(","):
        left = cursor.need(SYMBOL, "a symbol")
        cursor.expect("->")
        pairs.append((left, cursor.need(SYMBOL, "a symbol")))
    for key, symbols in zip(keys, zip(*pairs)):
        reading.imply(key, f"[{', '.join(symbols)}]")


def read_generic(reading: Reading) -> None:
    cursor = reading.cursor
    reading.add_group("operands", len(cursor.separated("(", lambda: cursor.expect("%"))))
    if cursor.at("["):
        cursor.brackets()
    _properties([], reading)
    if cursor.at("("):
        cursor.brackets()
    _attribute_dictionary([], reading)
    cursor.expect(":")
    _functional_type([], reading)


DIRECTIVES: dict[str, Callable[[list[str], Reading], None]] = {
    "attr-dict": _attribute_dictionary,
    "extra-dict": _dictionary,
    "prop-dict": _properties,
    "type": _type,
    "types": _types,
    "functional-type": _functional_type,
    "implied": _implied_type,
    "mixed": _mixed,
    "segments": _segments,
    "order": _order,
    "region": _region,
    "any-type": _type,
    "tensors": _tensors,
    "each-result": _each_result,
    "spread": _spread,
    "signature": _signature,
    "int-assumptions": _assumptions,
    "named-operands": _named_operands,
    "symbol-pairs": _symbol_pairs,
}
