"""Conditions on one type or attribute, such as `tensor & of(float) & rank(>=2)`.

A condition is true, false or unknown. `unknown` stands for C++ that pdlpy cannot read: it never
makes a rule match, and it never makes an op invalid. docs/dialects.md lists the words.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from math import prod
from typing import Any

from pdlpy import limits
from pdlpy.dialects.quantized import quantized
from pdlpy.dialects.strides import strides_and_offset
from pdlpy.dialects.type_rules import CONSTRAINTS, Constraint, FindConstraint
from pdlpy.ir import types
from pdlpy.ir.attributes import Attribute, items_of, mnemonic
from pdlpy.ir.literals.cursor import WORD, Cursor, LimitError, MalformedError, integer
from pdlpy.ir.literals.parse import parse_type
from pdlpy.ir.types import Type

Test = Callable[[Any], bool | None]

_ANY_OF_NAME = re.compile(r"([#!][\w$.]++)<\.\.\.>")
_COMPARISON = re.compile(r"(?:[<>]=\s*+)?-?\d++")


def _of_type(test: Callable[[Type], bool]) -> Test:
    return lambda subject: isinstance(subject, Type) and test(subject)


def _attribute(kind: str, *starts: str) -> Test:
    def test(subject: object) -> bool:
        is_of_kind = isinstance(subject, Attribute) and subject.kind == kind
        return is_of_kind and str(subject).startswith(starts or "")

    return test


def _is_static(type_: Type) -> bool:
    return type_.shape is not None and (type_.container == "vector" or None not in type_.shape)


_WORDS: dict[str, Test] = {
    "unknown": lambda subject: None,
    "integer": _of_type(types.is_integer),
    "signless": _of_type(types.is_signless),
    "signed": _of_type(lambda type_: types.is_integer(type_) and type_.text[0] == "s"),
    "unsigned": _of_type(lambda type_: types.is_integer(type_) and type_.text[0] == "u"),
    "float": _of_type(types.is_float),
    "tuple": _of_type(lambda type_: type_.text.startswith("tuple")),
    "function": _of_type(lambda type_: type_.text.startswith("(")),
    "ranked": _of_type(lambda type_: type_.shape is not None),
    "static": _of_type(_is_static),
    "scalable": _of_type(lambda type_: type_.container == "vector" and None in (type_.shape or ())),
    "integer_attr": _attribute("integer"),
    "float_attr": _attribute("float"),
    "string_attr": _attribute("string"),
    "symbol_attr": _attribute("symbol"),
    "unit_attr": _attribute("unit"),
    "type_attr": _attribute("type"),
    "dictionary_attr": _attribute("dictionary"),
    "array_attr": _attribute("array", "["),
    "dense_array_attr": _attribute("array", "array"),
    "affine_map_attr": _attribute("other", "affine_map"),
    "affine_set_attr": _attribute("other", "affine_set"),
    "dense_attr": _attribute("other", "dense<", "dense <"),
    "elements_attr": _attribute("other", "dense", "sparse"),
    "power_of_two": lambda number: isinstance(number, int) and number.bit_count() == 1 <= number,
}
# A file of version 1 may have given these names to constraints of its own, which then count.
_LATER_WORDS: dict[str, Test] = {
    "quantized": _of_type(lambda type_: quantized(type_) is not None),
    "per_axis": _of_type(lambda type_: bool((q := quantized(type_)) and q.axis is not None)),
    "strided": _of_type(lambda type_: strides_and_offset(type_) is not None),
}


def _one(value: object) -> Sequence[object] | None:
    return None if value is None else [value]


def _sizes(type_: Type) -> Sequence[int] | None:
    """As MLIR holds them: a scalable size by its multiple, and `?` as the lowest number."""
    if type_.shape is None:
        return None
    written = types.sizes_as_written(type_)
    return [-(1 << 63) if size == "?" else int(size.strip("[]")) for size in written]


def _element_type(attribute: Attribute) -> Type | None:
    is_dense_array = attribute.kind == "array" and attribute.text.startswith("array")
    if is_dense_array:
        return parse_type(Cursor(attribute.text.partition("<")[2]).type())
    return attribute.type


# What `name(condition)` holds the condition against. It must hold for all; None is a failure.
_PARTS_OF_TYPES: dict[str, Callable[[Type], Sequence[object] | None]] = {
    "of": lambda type_: [types.part_of(type_) if types.is_complex(type_) else type_.dtype],
    "width": lambda type_: _one(type_.bits),
    "rank": lambda type_: None if type_.shape is None else [len(type_.shape)],
    "sizes": _sizes,
    "storage": lambda type_: [parts.storage] if (parts := quantized(type_)) else None,
    "elements": lambda type_: [prod(_sizes(type_) or ())] if _is_static(type_) else None,
}
_PARTS_OF_ATTRIBUTES: dict[str, Callable[[Attribute], Sequence[object] | None]] = {
    "typed": lambda attribute: _one(_element_type(attribute)),
    "value": lambda attribute: [attribute.value] if attribute.kind in ("integer", "type") else None,
    "count": lambda attribute: [len(attribute.value)] if attribute.kind == "array" else None,
    "items": items_of,
    "depth": lambda attribute: (
        [attribute.value.count("::@") + 1] if attribute.kind == "symbol" else None
    ),
}


def _combined(answers: Iterable[bool | None], decisive: bool) -> bool | None:
    """One true answer decides `|`, and one false answer decides `&`."""
    result: bool | None = not decisive
    for answer in answers:
        if answer is decisive:
            return decisive
        if answer is None:
            result = None
    return result


def _about_part(name: str, inner: Test) -> Test:
    def test(subject: object) -> bool | None:
        parts = None
        if isinstance(subject, Type) and name in _PARTS_OF_TYPES:
            parts = _PARTS_OF_TYPES[name](subject)
        elif isinstance(subject, Attribute) and name in _PARTS_OF_ATTRIBUTES:
            parts = _PARTS_OF_ATTRIBUTES[name](subject)
        return False if parts is None else _combined(map(inner, parts), decisive=False)

    return test


def _compared(text: str) -> Test:
    bound = integer(text.lstrip("<>= \t"))
    least = None if text[0] == "<" else bound
    most = None if text[0] == ">" else bound

    def test(number: object) -> bool:
        if not isinstance(number, int):
            return False
        return (least is None or number >= least) and (most is None or number <= most)

    return test


def _any_of_name(name: str) -> Test:
    if name[0] == "!":
        return _of_type(lambda type_: types.dialect_name(type_) == name[1:])
    return lambda subject: isinstance(subject, Attribute) and mnemonic(subject) == name[1:]


class _ConstraintParser:
    """Reads one condition, and counts its parts with those of the named ones that it uses."""

    def __init__(self, text: str, find: FindConstraint) -> None:
        self.cursor = Cursor(text)
        self.find = find
        self.parts = self.level = self.depth = 0

    def either(self) -> Test:
        return self.joined("|", self.both)

    def both(self) -> Test:
        return self.joined("&", self.factor)

    def joined(self, sign: str, item: Callable[[], Test]) -> Test:
        tests = [item()]
        while self.cursor.accept(sign):
            tests.append(item())
        if len(tests) == 1:
            return tests[0]
        return lambda subject: _combined((test(subject) for test in tests), decisive=sign == "|")

    def factor(self) -> Test:
        self.level += 1
        self.count(1, 0)
        test = self.negation() if self.cursor.accept("not") else self.atom()
        self.level -= 1
        return test

    def count(self, parts: int, depth: int) -> None:
        self.parts += parts
        self.depth = max(self.depth, self.level + depth)
        if self.parts > limits.CONSTRAINT_PARTS or self.depth > limits.CONSTRAINT_DEPTH:
            most = f"{limits.CONSTRAINT_PARTS:,} parts or {limits.CONSTRAINT_DEPTH} levels"
            raise LimitError(f"this constraint is past the limit of {most}")

    def negation(self) -> Test:
        inner = self.factor()
        return lambda subject: None if (answer := inner(subject)) is None else not answer

    def enclosed(self) -> Test:
        self.cursor.expect("(")
        test = self.either()
        self.cursor.expect(")")
        return test

    def atom(self) -> Test:
        cursor = self.cursor
        if cursor.at("("):
            return self.enclosed()
        if name := cursor.take(_ANY_OF_NAME):
            return _any_of_name(name.removesuffix("<...>"))
        if comparison := cursor.take(_COMPARISON):
            return _compared(comparison)
        text = cursor.type()
        if named := self.find(text):
            self.count(named.parts, named.depth)
            return named.holds
        if text in _PARTS_OF_TYPES or text in _PARTS_OF_ATTRIBUTES:
            return _about_part(text, self.enclosed())
        if text == "any":
            return CONSTRAINTS[text].holds
        if text in CONSTRAINTS:
            return _of_type(CONSTRAINTS[text].accepts)
        if word := _WORDS.get(text) or _LATER_WORDS.get(text):
            return word
        if WORD.fullmatch(text) and not types.is_keyword(text):
            raise MalformedError(f"'{text}' is not a type, or a constraint that is defined above")
        fixed = parse_type(text)
        return lambda subject: bool(subject == fixed)


def is_reserved(name: str) -> bool:
    known = _WORDS, CONSTRAINTS, _PARTS_OF_TYPES, _PARTS_OF_ATTRIBUTES, ("not", "where")
    is_later = name == "storage"  # as with _LATER_WORDS
    return types.is_keyword(name) or (any(name in words for words in known) and not is_later)


def parse_constraint(text: str, find: FindConstraint) -> Constraint:
    """`find` gives the constraints that have a name."""
    if named := find(text):
        return named
    parser = _ConstraintParser(text, find)
    test = parser.either()
    parser.cursor.finish()
    name = _ANY_OF_NAME.match(text)
    prefix = name[1] if name and "|" not in text else ""
    return Constraint(text, test, prefix, parser.parts, parser.depth)
