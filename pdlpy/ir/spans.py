"""Where the parts of a module stand in its text. What a rewrite makes has no span."""

import re

from pdlpy.ir.literals.cursor import COMMENT, STRING, VALUE

NAMES = re.compile(rf"{STRING}|{COMMENT}|({VALUE})")  # group 1 is a %name outside strings


class Span:
    """Offsets in the source, from the first character to just after the last."""

    __slots__ = ("end", "start")

    def __init__(self, start: int, end: int) -> None:
        self.start = start
        self.end = end


class OpSpan:
    """An op's text. `body` is where its name ends, and `generic` tells the form that it is in."""

    __slots__ = ("body", "end", "generic", "start")

    def __init__(self, start: int, body: int, end: int, generic: bool) -> None:
        self.start = start
        self.body = body
        self.end = end
        self.generic = generic
