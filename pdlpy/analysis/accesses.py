"""The memory that an op may read and write, with all that it contains and calls.

This is an over-approximation: an op whose effects no definition states may read and write any
memory, and so may a call of a function that is only declared.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pdlpy import limits
from pdlpy.analysis.calls import callee_of
from pdlpy.analysis.effects import buffers_read, buffers_written, is_allocated, may_overlap, viewed
from pdlpy.dialects.registry import definition_named, definition_of
from pdlpy.dialects.traits import Effects
from pdlpy.ir.nodes import Op, Value
from pdlpy.ir.order import enclosing_ops, is_inside

Buffers = Sequence[Value | None]  # None is any memory


class Access(NamedTuple):
    reads: Buffers = ()
    writes: Buffers = ()
    may_not_return: bool = False  # as a failed assertion does not

    @property
    def buffers(self) -> Buffers:
        return [*self.reads, *self.writes]


NOTHING = Access()
ANYTHING = Access([None], [None], may_not_return=True)


def overlap(first: Buffers, second: Buffers) -> bool:
    return any(a is None or b is None or may_overlap(a, b) for a in first for b in second)


def share_a_buffer(first: Buffers, second: Buffers) -> bool:
    return any(a and b and viewed(a) is viewed(b) for a in first for b in second)


def combined(accesses: Iterable[Access]) -> Access:
    every = [access for access in accesses if access is not NOTHING]
    if not every:
        return NOTHING
    return Access(
        list(dict.fromkeys(buffer for access in every for buffer in access.reads)),
        list(dict.fromkeys(buffer for access in every for buffer in access.writes)),
        any(access.may_not_return for access in every),
    )


class Accesses:
    """Looks into each function once, until a rewrite changes one."""

    def __init__(self) -> None:
        self._functions: dict[Op, Access] = {}
        self._depth = 0

    def of(self, op: Op) -> Access:
        """With the ops in its regions. What it allocates in there, nothing else can see."""
        if not op.regions:
            return self.of_itself(op)
        inside = combined(map(self.of_itself, op.walk()))
        reads, writes = (
            [buffer for buffer in side if not _is_local(buffer, op)]
            for side in (inside.reads, inside.writes)
        )
        return Access(reads, writes, inside.may_not_return) if reads or writes else NOTHING

    def of_itself(self, op: Op) -> Access:
        definition = definition_of(op)
        if definition.effects is Effects.UNKNOWN:
            if op.kind.is_function:
                return NOTHING
            function = callee_of(op)
            return self._of_call(op, function) if function else ANYTHING
        if definition.traits.regions and not op.regions and _names_an_impure_body(op):
            return ANYTHING
        reads, writes = buffers_read(op), buffers_written(op)
        return Access(reads, writes) if reads or writes else NOTHING

    def forget(self, changed: Iterable[Op]) -> None:
        """A change in one function changes what its callers do too."""
        if self._functions and any(
            outer in self._functions for op in changed for outer in enclosing_ops(op)
        ):
            self._functions.clear()

    def _of_call(self, call: Op, function: Op) -> Access:
        if not (function.regions and function.regions[0].blocks[0].last):
            return ANYTHING
        if function not in self._functions:
            if self._depth >= limits.BODY_DEPTH:
                return ANYTHING
            self._functions[function] = ANYTHING  # for a call of itself
            self._depth += 1
            self._functions[function] = self.of(function)
            self._depth -= 1
        inside = self._functions[function]
        if inside is NOTHING:
            return NOTHING
        passed = dict(zip(function.regions[0].blocks[0].arguments, call.operand_list))
        reads, writes = (
            [passed.get(viewed(buffer)) if buffer else None for buffer in side]
            for side in (inside.reads, inside.writes)
        )
        return Access(reads, writes, inside.may_not_return)


def _is_local(buffer: Value | None, op: Op) -> bool:
    source = viewed(buffer) if buffer else None
    if source is None or source.definition is None:
        return False
    return is_allocated(source) and is_inside(source.definition, op)


def _names_an_impure_body(op: Op) -> bool:
    parsed = op.parsed()
    payload = parsed.payload if parsed else None
    return payload is not None and definition_named(payload.name, op).effects is not Effects.NONE
