"""Turns the cure that a message gives into an edit of its line."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_NAME = r"[\w$.]+"
# What a message says, the text at its place that this is about, and what to put there.
_CURES = [
    (r"to compare, write ==", "=", "=="),
    (r"write `and`", "&+", " and "),
    (r"write `or`", r"\|+", " or "),
    (r"write `not`", "!", " not "),
    (r"statements need no separator", ";", ""),
    (r"a comment starts with //", r"#(?=\s)", "//"),
    (r"MLIR text goes in backticks", r"#[\w$.]+(?:<.*>)?", r"`\g<0>`"),
    (r"a string goes in double quotes", r"'([^'\"]*)'", r'"\1"'),
]
_SUGGESTED = re.compile(r"did you mean (.*)\?|what its text writes so is called (\w+)")
_QUOTED_NAME = re.compile(r'write `?("\w+")')
_SHADOW = re.compile(r"declare it `(shadowed_by [^`]+)`")


class Cure(NamedTuple):
    """`start` and `end` count the characters of the line."""

    title: str
    start: int
    end: int
    text: str


def cures_for(message: str, line: str, column: int) -> Iterator[Cure]:
    for said, wrong, right in _CURES:
        if re.search(said, message) and (found := re.compile(wrong).match(line, column)):
            text = found.expand(right)
            text = text.lstrip() if line[column - 1 : column] in " ([" else text
            text = text.rstrip() if line[found.end() :].startswith(" ") else text
            yield Cure(
                f"Write {text.strip()}" if text else f"Remove {found[0]}", *found.span(), text
            )
    for name in _names_in(message):
        slips = [found for found in re.finditer(_NAME, line) if found.end() > column]
        meant = [
            found for found in slips if f"'{found[0]}'" in message.partition("did you mean")[0]
        ]
        for found in (meant or slips)[:1]:
            if "$" not in found[0]:  # or it is made from a `${...}`
                yield Cure(f"Write {name}", *found.span(), name)
    if (shadow := _SHADOW.search(message)) and (brace := re.search(r"\s*(?<!\$)\{", line)):
        yield Cure(f"Declare it {shadow[1]}", brace.start(), brace.start(), f" {shadow[1]}")


def _names_in(message: str) -> Iterator[str]:
    for listed, one in _SUGGESTED.findall(message):
        yield from [one] if one else re.findall(r"'([^']+)'", listed)
    yield from _QUOTED_NAME.findall(message)
