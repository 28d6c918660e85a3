"""Reads a dialect file: op definitions as text. docs/dialects.md gives the format.

Opening one only finds where each op's lines are. They are parsed when that op is first met, so a
shipped file of a thousand ops costs little. A user's file is checked whole, by `check`.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import attrs
from attrs import evolve

from pdlpy.dialects import attribute_kinds as kinds
from pdlpy.dialects.constraints import is_reserved, parse_constraint
from pdlpy.dialects.definition import OpDefinition
from pdlpy.dialects.signature import parse_signature
from pdlpy.dialects.traits import Effects, Traits
from pdlpy.dialects.type_rules import CONSTRAINT_NAME, Constraint
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.ir.literals.parse import parse_attribute
from pdlpy.source import Source, require_text, shorten, suggestion

VERSION = 1
HEADING = "pdlpy dialect version"

_LINE = re.compile(r"(?://[^\r\n]*+)|(\S++)[ \t]*+([^\r\n]*+)")
_OP_NAME = re.compile(r"[\w$]+\.[\w$.-]+")
_CONSTRAINT = re.compile(r"(\w+)\s*=\s*(.+)")
_ATTRIBUTE = re.compile(r"([\w.$]+)(\?)?(?:\s*:\s*(.+?))?(?:\s=\s(.+))?")
_EFFECTS = re.compile(r"(.*?)(?:\s+to\s+(\w+))?")
_FIELDS = ("signature", "attribute", "property", "syntax", "traits", "effects")
_KEYWORDS = ("dialect", "constraint", "op", *_FIELDS)
_TRAITS = {trait.name: type(trait.default) for trait in attrs.fields(Traits)}


class _Line(NamedTuple):
    keyword: str
    text: str
    start: int  # of the text after the keyword


class DialectFile:
    """The ops and the named constraints of one file."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.dialects: list[str] = []  # those of which the file says that it has every op
        self._ops: dict[str, list[_Line]] = {}
        self._constraint_lines: dict[str, _Line] = {}
        self._constraints: dict[str, Constraint] = {}
        self._definitions: dict[int, OpDefinition] = {}  # by the place of their `op` line
        require_text(source)
        self._index()

    @property
    def op_names(self) -> list[str]:
        return list(self._ops)

    def definition(self, name: str) -> OpDefinition | None:
        lines = self._ops.get(name)
        if lines is None:
            return None
        if lines[0].start not in self._definitions:
            self._definitions[lines[0].start] = self._define(lines)
        return self._definitions[lines[0].start]

    def constraint(self, name: str) -> Constraint | None:
        line = self._constraint_lines.get(name)
        if line and name not in self._constraints:

            def earlier(other: str) -> Constraint | None:
                is_above = self._constraint_lines.get(other, line).start < line.start
                return self.constraint(other) if is_above else None

            with self._blaming(line):
                parsed = parse_constraint(line.text, earlier)
            description = f"{name}, which is {shorten(line.text, 120)}"
            self._constraints[name] = evolve(parsed, description=description)
        return self._constraints.get(name)

    def written_out(self, name: str) -> str | None:
        """A constraint's condition, in brackets, and likewise for each name in it."""
        line = self._constraint_lines.get(name)
        if line is None:
            return None
        text = CONSTRAINT_NAME.sub(lambda name: self.written_out(name[0]) or name[0], line.text)
        return f"({text})"

    def check(self) -> None:
        """Parse everything now, so that a mistake is reported with its place."""
        from pdlpy.dialects.consistency import check_format, check_signature  # not for shipped ones

        for name in self._constraint_lines:
            self.constraint(name)
        for lines in {lines[0].start: lines for lines in self._ops.values()}.values():
            definition = self.definition(lines[0].text.split()[0])
            assert definition is not None
            for line in sorted(lines, key=lambda entry: entry.keyword != "signature"):
                with self._blaming(line):
                    if line.keyword == "signature":
                        check_signature(parse_signature(line.text, self.constraint), definition)
                    elif line.keyword == "syntax":
                        check_format(line.text, definition)

    @contextmanager
    def _blaming(self, line: _Line) -> Iterator[None]:
        try:
            yield
        except MalformedError as error:
            raise self.source.error(line.start, error.message) from None

    def _index(self) -> None:
        found = _LINE.finditer(self.source.text, self.source.start)
        lines = (_Line(match[1], match[2].rstrip(), match.start(2)) for match in found if match[1])
        self._check_version(next(lines, _Line("", "", self.source.start)))
        current: list[_Line] | None = None
        for line in lines:
            if line.keyword in _FIELDS and current:
                current.append(line)
                continue
            with self._blaming(line):
                current = self._begin(line)

    def _check_version(self, first: _Line) -> None:
        heading, _, version = " ".join([first.keyword, *first.text.split()]).rpartition(" ")
        if heading != HEADING:
            advice = "`pdlpy dialect` makes one from a .td file"
            message = f"a dialect file begins with '{HEADING} {VERSION}'; {advice}"
            raise self.source.error(self.source.start, message)
        if version != str(VERSION):
            message = f"this pdlpy reads version {VERSION} of dialect files, not {version}"
            raise self.source.error(first.start, f"{message}; upgrade pdlpy")

    def _begin(self, line: _Line) -> list[_Line] | None:
        """Note a line that is no part of an op. Gives the list of lines if it starts one."""
        if line.keyword == "op":
            return self._begin_op(line)
        if line.keyword == "dialect":
            self.dialects += line.text.split()
        elif line.keyword == "constraint":
            self._note_constraint(line)
        elif line.keyword in _FIELDS:
            raise MalformedError(f"'{line.keyword}' needs an 'op' line above it")
        else:
            raise MalformedError(_unknown("a line's first word", line.keyword, _KEYWORDS))
        return None

    def _begin_op(self, line: _Line) -> list[_Line]:
        lines = [line]
        for name in line.text.split() or [""]:
            if not _OP_NAME.fullmatch(name):
                raise MalformedError(f"expected a name such as toy.add, found {shorten(name)!r}")
            if name in self._ops:
                raise MalformedError(f"{name} is defined twice; remove one of them")
            self._ops[name] = lines
        return lines

    def _note_constraint(self, line: _Line) -> None:
        found = _CONSTRAINT.fullmatch(line.text)
        if found is None:
            raise MalformedError("expected 'constraint NAME = CONDITION'")
        if found[1] in self._constraint_lines or is_reserved(found[1]):
            raise MalformedError(f"the name {found[1]} is taken; choose another")
        self._constraint_lines[found[1]] = _Line(found[1], found[2], line.start + found.start(2))

    def _define(self, lines: list[_Line]) -> OpDefinition:
        signature, formats = None, []
        attributes: dict[str, kinds.AttributeDefinition] = {}
        facts: dict[str, Any] = {}
        for line in lines[1:]:
            with self._blaming(line):
                if line.keyword == "signature" and signature is not None:
                    raise MalformedError("this op has a signature already")
                if line.keyword == "signature":
                    signature = line.text
                elif line.keyword == "syntax":
                    formats.append(line.text)
                elif line.keyword in ("attribute", "property"):
                    attributes |= self._attribute(line.text, line.keyword == "property")
                else:
                    facts |= _traits(line.text) if line.keyword == "traits" else _effects(line.text)
        return OpDefinition(
            signature, *formats, attributes=attributes, constraints=self.constraint, **facts
        )

    def _attribute(self, text: str, is_property: bool) -> dict[str, kinds.AttributeDefinition]:
        found = _ATTRIBUTE.fullmatch(text)
        if found is None:
            raise MalformedError("expected 'attribute KEY: KIND', with '?' after an optional key")
        key, is_optional, written, default = found.groups("")
        spelling, _, narrowing = (part.strip() for part in written.partition(" where "))
        condition = parse_constraint(narrowing, self.constraint) if narrowing else None
        if kinds.spells_a_kind(spelling):
            kind = kinds.kind_spelt(spelling)
        else:
            kind = kinds.Constrained(parse_constraint(spelling, self.constraint))
        is_required = not (is_optional or default)
        attribute = kinds.AttributeDefinition(
            kind, is_required, default or None, is_property, condition
        )
        if default and not attribute.accepts(parse_attribute(default)):
            raise MalformedError(f"the default is not {attribute.description}")
        return {key: attribute}


def _unknown(what: str, word: str, known: tuple[str, ...]) -> str:
    advice = suggestion(word, known) or f"; there are {', '.join(known)}"
    return f"{shorten(word)!r} is not known as {what}{advice}"


def _traits(text: str) -> dict[str, object]:
    """`terminator, regions = 1, not needs_terminator`."""
    traits: dict[str, object] = {}
    for item in text.split(","):
        written, _, value = (part.strip() for part in item.partition("="))
        name = written.removeprefix("not ").strip()
        if name not in _TRAITS:
            raise MalformedError(_unknown("a trait", name, tuple(_TRAITS)))
        if _TRAITS[name] is bool and not value:
            traits[name] = name == written
        elif _TRAITS[name] is int and re.fullmatch("[0-9]{1,4}", value):
            traits[name] = int(value)
        elif _TRAITS[name] not in (bool, int) and value:
            traits[name] = value
        else:
            usage = {bool: name, int: f"{name} = 1"}.get(_TRAITS[name], f"{name} = NAME")
            raise MalformedError(f"expected '{usage}', found {shorten(item.strip())!r}")
    return traits


def _effects(text: str) -> dict[str, object]:
    """`none`, or `reads and writes to outs`."""
    found = _EFFECTS.fullmatch(" ".join(text.split()))
    assert found is not None
    known = tuple(effect.value for effect in Effects)
    if found[1] not in known:
        raise MalformedError(_unknown("an effect", found[1], known))
    return {"effects": Effects(found[1]), "written": found[2]}
