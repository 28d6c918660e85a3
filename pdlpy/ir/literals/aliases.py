"""The `#name = ...` and `!name = ...` definitions of one part of a file."""

import re
from collections.abc import Callable
from functools import cached_property
from graphlib import CycleError, TopologicalSorter

from pdlpy import limits
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.cursor import COMMENT, STRING, MalformedError
from pdlpy.ir.literals.parse import parse_attribute, parse_type
from pdlpy.ir.types import Type
from pdlpy.source import Source

_REFERENCE = re.compile(rf"{STRING}|{COMMENT}|([#!][\w$.-]++)(?!<)")


class Aliases:
    """Expands the aliases in the text of a type or an attribute, and then parses it."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._definitions: dict[str, tuple[int, int, int]] = {}  # name, text start and end
        self._expanded: dict[str, str] = {}
        self.types: dict[str, Type] = {}  # those that have been parsed, by their text
        self._attributes: dict[str, Attribute] = {}

    def define(self, name: str, at: int, start: int, end: int) -> None:
        if name in self._definitions:
            raise self._source.error(at, f"{name} is defined twice; rename one of them")
        self._definitions[name] = at, start, end

    def check(self) -> None:
        """Refuse cycles and runaway expansion, without expanding anything."""
        uses = {name: self._references(name) for name in self._definitions}
        try:
            order = list(TopologicalSorter(uses).static_order())
        except CycleError as error:
            cycle = error.args[1][::-1]
            path = " -> ".join(cycle if len(cycle) < 9 else [*cycle[:4], "...", cycle[-1]])
            raise self._error(cycle[0], f"is defined by itself: {path}") from None
        depths: dict[str, int] = {}
        sizes: dict[str, int] = {}
        for name in order:
            _, start, end = self._definitions[name]
            inner = () if self.is_location(name) else uses[name]
            depths[name] = 1 + max((depths[use] for use in inner), default=0)
            sizes[name] = end - start + sum(sizes[use] for use in inner)
            if depths[name] > limits.ALIAS_DEPTH:
                raise self._error(name, f"nests deeper than the limit of {limits.ALIAS_DEPTH}")
            if sizes[name] > len(self._source.text) + limits.ALIAS_GROWTH:
                raise self._error(name, f"expands past the limit of {self._growth_limit()}")

    def type(self, text: str) -> Type:
        known = self.types.get(text)
        if known is None:
            known = self.types[text] = parse_type(self._expand(text))
        return known

    def attribute(self, text: str) -> Attribute:
        known = self._attributes.get(text)
        if known is None:
            known = self._attributes[text] = parse_attribute(self._expand(text))
        return known

    def definitions_for(self, text: str) -> list[str]:
        """The lines that define the aliases in a text, each after those that it uses."""
        uses: dict[str, list[str]] = {}
        pending = [name for name in _REFERENCE.findall(text) if name in self._definitions]
        while pending:
            if (name := pending.pop()) not in uses:
                uses[name] = self._references(name)
                pending += uses[name]
        spans = (
            (name, *self._definitions[name][1:]) for name in TopologicalSorter(uses).static_order()
        )
        return [f"{name} = {self._source.text[start:end]}" for name, start, end in spans]

    @cached_property
    def may_name_symbols(self) -> bool:
        spans = (span for name, span in self._definitions.items() if not self.is_location(name))
        return any(self._source.text.find("@", start, end) >= 0 for _, start, end in spans)

    def substituted(self, text: str, spell: Callable[[str], str]) -> str:
        """Any MLIR text, with `spell(name)` for each alias in it."""
        return _REFERENCE.sub(
            lambda found: spell(found[1]) if found[1] in self._definitions else found[0], text
        )

    def _error(self, name: str, problem: str) -> Exception:
        return self._source.error(self._definitions[name][0], f"the alias {name} {problem}")

    def _growth_limit(self) -> str:
        return f"{limits.ALIAS_GROWTH:,} characters more than its file"

    def is_location(self, name: str) -> bool:
        # Locations share so much that expanding them is exponential in real files.
        return self._source.text.startswith("loc(", self._definitions[name][1])

    def _references(self, name: str) -> list[str]:
        _, start, end = self._definitions[name]
        found = _REFERENCE.findall(self._source.text, start, end)
        return [use for use in found if use in self._definitions]

    def _expand(self, text: str) -> str:
        if "#" not in text and "!" not in text:
            return text
        room = len(self._source.text) + limits.ALIAS_GROWTH
        parameters = text.find("<")  # a dialect may give # and ! other meanings in there

        def definition(found: re.Match[str]) -> str:
            nonlocal room
            name = found.group(1)
            if name not in self._definitions:
                if name and "." not in name and not 0 <= parameters < found.start():
                    raise MalformedError(f"the alias {name} is not defined")
                return found.group()
            if self.is_location(name):
                return name
            if name not in self._expanded:
                _, start, end = self._definitions[name]
                self._expanded[name] = self._expand(self._source.text[start:end])
            room -= len(self._expanded[name])
            if room < 0:
                raise MalformedError(f"aliases expand past the limit of {self._growth_limit()}")
            is_function = self._expanded[name].startswith("(")
            if is_function and text[: found.start()].rstrip().endswith("->"):
                return f"({self._expanded[name]})"  # or its inputs would read as the results
            return self._expanded[name]

        return _REFERENCE.sub(definition, text)
