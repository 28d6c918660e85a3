"""Checked access to the ops that rules are written with, in custom or generic form."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from pdlpy.analysis.operands import segment
from pdlpy.ir.attributes import string_of
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.ir.nodes import Op, Value
from pdlpy.rules.rule import Rule


class UnsupportedError(Exception):
    def __init__(self, op: Op, reason: str) -> None:
        super().__init__(reason)
        self.op = op


@contextmanager
def blaming(op: Op) -> Iterator[None]:
    try:
        yield
    except MalformedError as error:
        raise UnsupportedError(op, str(error)) from None


class RuleEntry(NamedTuple):
    """One rule of a file, which `translate` makes under the name that it is given."""

    name: str
    op: Op
    translate: Callable[[str], Rule]


def require_read(op: Op) -> None:
    if op.opaque:
        known = op.kind.has_custom_form
        problem = "is not written in a form that pdlpy knows" if known else "is not supported"
        raise UnsupportedError(op, f"{op.name} {problem}")


def optional(op: Op, key: str, kind: str) -> Any:
    require_read(op)
    found = op.attribute(key)
    if found is not None and found.kind != kind:
        raise UnsupportedError(op, f"'{key}' of {op.name} must be of kind {kind}")
    return found and found.value


def required(op: Op, key: str, kind: str) -> Any:
    found = optional(op, key, kind)
    if found is None:
        raise UnsupportedError(op, f"{op.name} needs '{key}'")
    return found


def strings(op: Op, key: str) -> list[str]:
    return [string_of(item) or "" for item in optional(op, key, "array") or ()]


def symbol_name(op: Op) -> str | None:
    found = op.attribute("sym_name")
    return string_of(found) if found else None


def group(op: Op, index: int) -> list[Value]:
    require_read(op)
    values = segment(op, index)
    if values is None:
        raise UnsupportedError(op, f"{op.name} needs 'operandSegmentSizes'")
    return list(values)


def single(op: Op, values: Sequence[Value]) -> Value:
    if len(values) != 1:
        raise UnsupportedError(op, f"{op.name} has {len(values)} values where one is expected")
    return values[0]


def body(op: Op) -> list[Op]:
    require_read(op)
    return [inner for region in op.regions for block in region.blocks for inner in block.ops]
