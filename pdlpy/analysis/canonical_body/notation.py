"""An outline of regions, and the notation in which rules and messages write one."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from itertools import count
from typing import NamedTuple

from pdlpy import limits
from pdlpy.dialects.definition import OpDefinition
from pdlpy.dialects.registry import shipped
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.cursor import VALUE, Cursor, MalformedError, integer, spell_key
from pdlpy.ir.literals.parse import parse_attribute, parse_type
from pdlpy.ir.types import Type
from pdlpy.records import frozen
from pdlpy.source import plural

_VALUE = re.compile(VALUE)
_OUTER = re.compile(r"%outer(\d+)")
SYMBOL_KEYS = ("sym_name", "function_ref")


@frozen
class CanonicalOp:
    """One op. Values are numbered as they are defined; those from outside are -1, -2 and so on."""

    name: str
    operands: tuple[int, ...]
    attributes: tuple[tuple[str, Attribute], ...]
    types: tuple[Type, ...]
    regions: tuple[CanonicalRegion, ...] = ()

    def has(self, wanted: Mapping[str, Attribute], definition: OpDefinition) -> bool:
        own = _defaults(definition) | dict(self.attributes)
        return all(own.get(key) == value for key, value in wanted.items())


class CanonicalRegion(NamedTuple):
    """A region of one block."""

    arguments: tuple[Type, ...]
    steps: tuple[CanonicalOp, ...]


@frozen
class Outline:
    """All the regions of an op."""

    regions: tuple[CanonicalRegion, ...]

    def __str__(self) -> str:
        return _regions_text(self.regions, count())

    def steps(self) -> Iterator[CanonicalOp]:
        for step in (step for body in self.regions for step in body.steps):
            yield step
            yield from Outline(step.regions).steps()

    def difference(self, wanted: Outline) -> str:
        """The first thing that is not as wanted, to follow the name of the op."""
        if len(self.regions) != len(wanted.regions):
            regions = plural(len(self.regions), "region")
            return f"has {regions}; the pattern needs {len(wanted.regions)}"
        numbers, others = count(), count()
        for body, other in zip(self.regions, wanted.regions):
            heads = _arguments_text(body, numbers), _arguments_text(other, others)
            if body.arguments != other.arguments:
                return "has a body that takes {}; the pattern needs {}".format(*heads)
            for step, needed in zip(body.steps, other.steps):
                lines = _step_text(step, numbers), _step_text(needed, others)
                if step != needed:
                    return "has `{}` in its body; the pattern needs `{}` there".format(*lines)
            if len(body.steps) != len(other.steps):
                ops = plural(len(body.steps), "op")
                return f"has a body of {ops}; the pattern needs {len(other.steps)}"
        return "has the body that the pattern needs"


def telling(
    attributes: Mapping[str, Attribute], definition: OpDefinition
) -> tuple[tuple[str, Attribute], ...]:
    """Without defaults, which a form may leave out, and without the names of symbols."""
    defaults = _defaults(definition)
    return tuple(
        (key, parse_attribute("unit") if key in SYMBOL_KEYS else value)
        for key, value in sorted(attributes.items())
        if value != defaults.get(key)
    )


def _defaults(definition: OpDefinition) -> dict[str, Attribute]:
    return {key: parse_attribute(entry.text) for key, entry in definition.unwritten.entries.items()}


def _regions_text(regions: tuple[CanonicalRegion, ...], numbers: Iterator[int]) -> str:
    texts = []
    for body in regions:
        head = _arguments_text(body, numbers)
        texts.append(f"{head} {{{'; '.join(_step_text(step, numbers) for step in body.steps)}}}")
    return " ".join(texts)


def _arguments_text(body: CanonicalRegion, numbers: Iterator[int]) -> str:
    return f"({', '.join(f'%{next(numbers)}: {type_}' for type_ in body.arguments)})"


def _step_text(step: CanonicalOp, numbers: Iterator[int]) -> str:
    operands = (f"%{operand}" if operand >= 0 else f"%outer{~operand}" for operand in step.operands)
    text = f"{spell_key(step.name)}({', '.join(operands)})"
    if step.attributes:
        entries = ", ".join(f"{spell_key(key)} = {value}" for key, value in step.attributes)
        text += f" {{{entries}}}"
    if step.types:
        results = ", ".join(f"%{next(numbers)}" for _ in step.types)
        text = f"{results} = {text} : {', '.join(map(str, step.types))}"
    return f"{text} [{_regions_text(step.regions, numbers)}]" if step.regions else text


def parse_outline(text: str) -> Outline:
    parser = _BodyParser(text)
    try:
        regions = parser.regions(0)
        parser.cursor.finish()
    except MalformedError as error:
        example = "(%a: f32, %b: f32) {%c = arith.addf(%a, %b) : f32; linalg.yield(%c)}"
        raise MalformedError(f'{error}; a body is written as "{example}"') from None
    return Outline(regions)


class _BodyParser:
    def __init__(self, text: str) -> None:
        self.cursor = Cursor(text)
        self.numbers: dict[str, int] = {}

    def regions(self, depth: int) -> tuple[CanonicalRegion, ...]:
        if depth > limits.BODY_DEPTH:
            raise MalformedError(f"this nests deeper than the limit of {limits.BODY_DEPTH}")
        cursor, regions = self.cursor, []
        while cursor.at("("):
            arguments = tuple(cursor.separated("(", self.argument))
            cursor.expect("{")
            steps: list[CanonicalOp] = []
            while not cursor.accept("}"):
                if steps:
                    cursor.expect(";")
                steps.append(self.step(depth))
            regions.append(CanonicalRegion(arguments, tuple(steps)))
        return tuple(regions)

    def define(self) -> None:
        name = self.cursor.need(_VALUE, "a value's name")
        if name in self.numbers or _OUTER.fullmatch(name):
            raise MalformedError(f"the name {name} is taken")
        self.numbers[name] = len(self.numbers)

    def argument(self) -> Type:
        self.define()
        self.cursor.expect(":")
        return parse_type(self.cursor.type())

    def operand(self) -> int:
        name = self.cursor.need(_VALUE, "a value's name")
        if outer := _OUTER.fullmatch(name):
            return ~integer(outer[1])
        if name not in self.numbers:
            raise MalformedError(f"{name} is not defined")
        return self.numbers[name]

    def step(self, depth: int) -> CanonicalOp:
        cursor, results = self.cursor, 0
        while cursor.at("%"):
            self.define()
            results += 1
            if not cursor.accept(","):
                cursor.expect("=")
        name, operands = cursor.key(), tuple(cursor.separated("(", self.operand))
        written = parse_attribute(cursor.brackets()).value if cursor.at("{") else {}
        types = []
        for index in range(results):
            cursor.expect("," if index else ":")
            types.append(parse_type(cursor.type()))
        regions: tuple[CanonicalRegion, ...] = ()
        if cursor.accept("["):
            regions = self.regions(depth + 1)
            cursor.expect("]")
        return CanonicalOp(name, operands, telling(written, shipped(name)), tuple(types), regions)
