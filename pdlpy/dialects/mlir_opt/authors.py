"""Remembers which pattern changed which op, to name it if the tool rejects the result."""

from collections import defaultdict
from collections.abc import Iterator

from pdlpy.ir.module import Rewritten
from pdlpy.ir.nodes import Op

_MOST_NAMED = 6


class Authors:
    """For each changed op, what each pattern did to it."""

    def __init__(self) -> None:
        self._deeds: dict[Op, dict[tuple[str, str], None]] = defaultdict(dict)
        self._patterns: dict[str, None] = {}

    def record(self, pattern: str, changes: Rewritten) -> None:
        self._patterns[pattern] = None
        shrunk = [op.parent for op in changes.erased if op.parent]
        for verb, ops in (
            ("made", changes.created),
            ("annotated", changes.annotated),
            ("replaced an operand of", changes.rewired),
            ("erased an op in", shrunk),
        ):
            for op in ops:
                self._deeds[op][pattern, verb] = None

    def blame(self, rejected: Op | None) -> list[str]:
        """A line for each pattern that changed the op, or else its nearest changed neighbours."""
        lines = self._told(rejected, "this {}") if rejected else []
        if rejected and not lines:
            for ops, which in _neighbours(rejected):
                lines = lines or [line for op in ops for line in self._told(op, which)]
        if lines:
            return list(dict.fromkeys(lines))[:_MOST_NAMED]
        if not self._patterns:
            return ["no pattern was applied"]
        names = list(self._patterns)
        more = ", ..." if names[_MOST_NAMED:] else ""
        return [f"the patterns that were applied: {', '.join(names[:_MOST_NAMED])}{more}"]

    def _told(self, op: Op, which: str) -> list[str]:
        deeds = self._deeds.get(op, ())
        return [f"pattern {pattern} {verb} {which.format(op.name)}" for pattern, verb in deeds]


def _neighbours(op: Op) -> Iterator[tuple[list[Op], str]]:
    """A verifier also looks at these, and may report their fault at `op`."""
    definers = [value.definition for value in op.operands if value.definition]
    yield definers, "the {} that defines an operand of this op"
    yield [user for value in op.results for user, _ in value.uses], "the {} that uses this op"
    yield list(op.walk()), "the {} inside this op"
    yield [op.parent] if op.parent else [], "the {} around this op"
