"""Reads an op's text by its form: the generic one, or a format string (see docs/reading.md)."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache

from pdlpy.ir.directives import REGION_MARK, RESULT, Reading, Step, read_generic
from pdlpy.ir.format_strings import compile_format
from pdlpy.ir.literals.aliases import Aliases
from pdlpy.ir.literals.cursor import Entry, LimitError, MalformedError
from pdlpy.ir.literals.parse import parse_attribute
from pdlpy.source import PdlError

__all__ = ["REGION_MARK", "OpForm", "Syntax", "checked_forms", "default_syntax", "read_syntax"]


class OpForm:
    """How the reader treats an op.

    `format` is its custom syntax, or several to try in order. `defaults` holds the MLIR text of
    attributes that are implied when left out. A `pure` op has no side effects, so a rewrite that
    leaves it unused erases it. An `isolated` op's regions see no value from outside.
    """

    def __init__(
        self,
        format: str | Iterable[str] = (),
        *,
        defaults: Mapping[str, str] | None = None,
        pure: bool = False,
        isolated: bool = False,
    ) -> None:
        self._formats = (format,) if isinstance(format, str) else tuple(format)
        self._defaults = dict(defaults or {})
        self._pure = pure
        self._isolated = isolated
        self._operand_order = any("order(" in text for text in self._formats)
        self._has_segments = any("segments(" in text for text in self._formats)
        self._has_region = any("region" in text.split() for text in self._formats)

    @cached_property
    def _steps(self) -> list[list[Step]]:
        try:
            return [compile_format(text) for text in self._formats]
        except MalformedError as error:
            raise PdlError(f"bad op format {' | '.join(self._formats)!r}: {error}") from None

    def _spelling(self, key: str) -> str:
        """What follows `$key:` in the format."""
        found = re.search(rf"\${re.escape(key)}:(\S+)", " ".join(self._formats))
        return found[1] if found else ""

    def _cases(self, key: str) -> list[str]:
        """The words that the custom syntax has for the values of an integer attribute."""
        return self._spelling(key).split("|") if "|" in self._spelling(key) else []

    @cached_property
    def _inherent(self) -> frozenset[str]:
        """The attributes that the custom syntax spells in its own way."""
        return frozenset(re.findall(r"\$(\w+)", " ".join(self._formats)))


class Syntax:
    """What an op's text says. Offsets count in its template; like ops share one Syntax."""

    __slots__ = (
        "entries",
        "home",
        "home_keys",
        "operand_order",
        "operand_types",
        "property_homes",
        "result_types",
    )

    def __init__(self) -> None:
        self.entries: dict[str, Entry] = {}
        self.operand_types: list[str | None] = []
        self.result_types: list[str] | None = None
        self.operand_order: list[int] | None = None
        # Where new attributes go, and the text to put before and after them.
        self.home: tuple[int, str, str] | None = None
        self.home_keys: dict[str, int] = {}  # those already there, and where each starts
        self.property_homes: dict[str, tuple[int, str, str]] = {}  # for keys that go elsewhere


def read_syntax(template: str, form: OpForm, generic: bool, aliases: Aliases) -> Syntax | None:
    """None if no format fits. A generic form that does not parse is an error."""
    for steps in [[read_generic]] if generic else form._steps:
        reading = Reading(template, aliases)
        try:
            for step in steps:
                step(reading)
            if reading.cursor.accept("loc"):
                reading.cursor.brackets()
            reading.cursor.finish()
        except MalformedError as error:
            if generic or isinstance(error, LimitError):
                raise
        else:
            return _syntax(reading, form)
    return None


@lru_cache(maxsize=1024)
def default_syntax(form: OpForm) -> Syntax:
    """For an op that a rewrite makes, which has no text."""
    syntax = Syntax()
    syntax.entries = {key: Entry(text, -1, -1) for key, text in form._defaults.items()}
    return syntax


def _syntax(reading: Reading, form: OpForm) -> Syntax:
    syntax = Syntax()
    syntax.entries = reading.entries
    for key, text in form._defaults.items():
        if key not in syntax.entries:
            reading.imply(key, text)
    syntax.home, syntax.home_keys = reading.home, reading.home_keys
    syntax.property_homes = reading.property_homes
    syntax.result_types = reading.types.get(RESULT)
    for group in reading.order or reading.groups:
        members = reading.groups.get(group, ())
        syntax.operand_types += reading.types.get(group) or [None] * len(members)
    if reading.order:
        groups = (reading.groups.get(group, ()) for group in reading.order)
        syntax.operand_order = [index for members in groups for index in members]
    return syntax


def checked_forms(forms: Mapping[str, OpForm] | None) -> Mapping[str, OpForm]:
    """A bad format is reported at once, not when an op of that name is first looked at."""
    if not isinstance(forms or {}, Mapping):
        raise PdlError("forms must be a dictionary from op names to pdlpy.OpForm")
    for name, form in (forms or {}).items():
        if not isinstance(form, OpForm):
            raise PdlError(f"the form of {name} must be a pdlpy.OpForm, not {form!r}")
        _ = form._steps
        for key, text in form._defaults.items():
            try:
                parse_attribute(text if isinstance(text, str) else "")
            except MalformedError:
                raise PdlError(f"the default of '{key}' for {name} must be MLIR text") from None
    return forms or {}
