"""Lines and value names as the user's file has them, even if pdlpy read a tool's print of it."""

from abc import ABC, abstractmethod
from collections.abc import Iterable

from pdlpy.ir.drafts import UNNAMED
from pdlpy.ir.nodes import Op, Value
from pdlpy.source import PdlError, Source


class Reprint(Source, ABC):
    """The text that a tool printed for a user's file. Messages speak of that file instead."""

    @abstractmethod
    def value_name(self, value: Value) -> str: ...

    @abstractmethod
    def starts_at(self, line: int) -> set[int]: ...


def value_name(value: Value) -> str:
    """What a message calls a value."""
    source, op = value.owner.part.source, value.definition
    if op and value.name in ("", UNNAMED):
        return f"the result of the {'new ' * bool(value.name)}{op.name}"
    return source.value_name(value) if isinstance(source, Reprint) else value.name


def starts_at(source: Source, ops: Iterable[Op], line: int) -> set[int]:
    """The ops that begin on a line, and the one that it is inside, such as a linalg.generic.

    Each is given as the offset of its location.
    """
    if isinstance(source, Reprint):
        return source.starts_at(line)
    line_starts = [*source.line_starts, len(source.text) + 1]
    if not 0 < line < len(line_starts):
        raise PdlError(f"{source.name} has no line {line}; it has {len(line_starts) - 1}")
    start, end = line_starts[line - 1], line_starts[line]
    touching = [op for op in ops if op.offset < end and op.span and op.span.end > start]
    around = [op for op in touching if op.offset < start]
    return {op.offset for op in touching if op.offset >= start} | {op.offset for op in around[-1:]}
