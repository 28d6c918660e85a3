"""The comments of a test file: what it expects of each op, and how the rules are to be run."""

import re
import shlex
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from pdlpy.ir.literals.cursor import TRIVIA
from pdlpy.ir.module import Module, source_of
from pdlpy.ir.nodes import Op
from pdlpy.ir.text.comments import comments
from pdlpy.rules.rule import PatternSet
from pdlpy.source import Location, PdlError, Source, suggestion

NONE = "none"
_DIRECTIVE = re.compile(r"//+[ \t]*(expect|params|phase)[ \t]*:(.*)")
_SLIP = re.compile(r"(?i)//+\s*expect(?:(?:s|ed)?\s*[:=]|\s+\S+\s*$)")
_TRIVIA = re.compile(TRIVIA)


class Expectation(NamedTuple):
    """With no `names`, no pattern may take the op."""

    names: tuple[str, ...]
    location: Location
    op: Op


class _Directive(NamedTuple):
    word: str
    text: str
    location: Location


def _directives(source: Source) -> Iterator[_Directive]:
    for comment in comments(source.text):
        location = source.locate(comment.start())
        if found := _DIRECTIVE.fullmatch(comment[0]):
            yield _Directive(found[1], found[2].partition("//")[0].strip(), location)
        elif _SLIP.match(comment[0]):
            raise location.error("this would test nothing; write `// expect: NAME`")


def rules_for(patterns: PatternSet, source: Source) -> PatternSet:
    """With the file's `// params: key=value`, and with only its `// phase: NAME`."""
    values: dict[str, str] = {}
    last: dict[str, _Directive] = {}
    for directive in _directives(source):
        last[directive.word] = directive
        for setting in _settings(directive) if directive.word == "params" else ():
            key, equals, value = setting.partition("=")
            if not (key and equals):
                raise directive.location.error(f"expected key=value, found '{setting}'")
            values[key] = value
    if any(patterns.params.get(key) != value for key, value in values.items()):
        if patterns.reload is None:
            raise last["params"].location.error(f"{patterns.name} has no parameters")
        loaded = patterns.derived(_reloads)
        try:
            patterns = loaded[str(values)] = loaded.get(str(values)) or patterns.reload(values)
        except PdlError as error:
            raise last["params"].location.error(error.message) from None
    for key in values.keys() - patterns.params.keys():
        close = suggestion(key, [*patterns.params, *patterns.options])
        raise last["params"].location.error(f"{patterns.name} has no parameter '{key}'{close}")
    if phase := last.get("phase"):
        if phase.text not in patterns.phases:
            close = suggestion(phase.text, patterns.phases)
            raise phase.location.error(f"{patterns.name} has no phase '{phase.text}'{close}")
        return patterns.in_phase(phase.text)
    return patterns


def _settings(directive: _Directive) -> list[str]:
    try:
        return shlex.split(directive.text)
    except ValueError as error:
        raise directive.location.error(f"cannot read these parameters: {error}") from None


def _reloads(rules: object) -> dict[str, PatternSet]:
    return {}


def expectations(patterns: PatternSet, module: Module) -> Iterator[Expectation]:
    source = source_of(module)
    ops = sorted((op for op in module.walk() if op.span), key=lambda op: op.offset)
    offsets = [op.offset for op in ops]
    for word, text, location in _directives(source):
        if word != "expect":
            continue
        if source.text[location.offset - location.column + 1 : location.offset].strip():
            raise location.error("put `// expect:` on a line of its own, above its op")
        start = next(_TRIVIA.finditer(source.text, location.offset)).end()
        at = bisect_left(offsets, start)
        if offsets[at : at + 1] != [start]:
            raise location.error("no op starts on the line below this `// expect:`")
        yield Expectation(_names(patterns, text, location), location, ops[at])


def _names(patterns: PatternSet, text: str, location: Location) -> tuple[str, ...]:
    if text == NONE:
        return ()
    names = (text,) if text in patterns.names else tuple(map(str.strip, text.split(",")))
    for name in names:
        try:
            patterns.require(name)
        except PdlError as error:
            raise location.error(error.message) from None
    return names
