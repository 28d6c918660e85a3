"""Follows a run rewrite by rewrite, and can stop it after any of them."""

from collections.abc import Callable, Iterator
from typing import Any

from pdlpy.ir.attributes import Attribute
from pdlpy.ir.nodes import Op
from pdlpy.ir.places import value_name
from pdlpy.ir.text.writer import entries_text, op_lines
from pdlpy.matcher.tree import Match
from pdlpy.records import frozen
from pdlpy.rewrite.commit import Changes
from pdlpy.rewrite.plan import Plan
from pdlpy.rewrite.result import Observer, Result
from pdlpy.source import Location, plural, printable, shorten

_LONGEST_LINE, _MOST_LINES = 300, 20


@frozen
class TracedRewrite:
    """One rewrite. They count from 1, through all phases. `location` is that of its root."""

    number: int
    pattern: str
    location: Location
    phase: str | None
    diff: tuple[str, ...]
    """Each line starts with `-` for what goes, `+` for what comes, or a space."""

    def as_data(self) -> dict[str, Any]:
        place = {"location": str(self.location), "phase": self.phase}
        return {"number": self.number, "pattern": self.pattern, **place, "diff": list(self.diff)}

    def __str__(self) -> str:
        phase = f", in phase {self.phase}" if self.phase else ""
        head = f"{self.location}: rewrite {self.number}: {self.pattern}{phase}"
        return "\n".join(map(printable, [head, *self.diff]))


class Tracer(Observer):
    """With `only_last`, just the rewrite that it stops after is put into words."""

    def __init__(
        self,
        hear: Callable[[TracedRewrite], None] | None = None,
        stop_after: int | None = None,
        only_last: bool = False,
    ) -> None:
        self.count = 0
        self.retyped_at: dict[int, str] = {}  # each conversion, by the rewrites before its end
        self._hear, self._stop_after, self._only_last = hear, stop_after, only_last
        self._texts: dict[Op, list[str]] = {}
        self._notes: list[str] = []
        self.has_seen_enough = stop_after == 0

    @property
    def _is_heard(self) -> bool:
        return bool(self._hear) and (not self._only_last or self.count == self._stop_after)

    def planned(self, winner: Match, plan: Plan) -> None:
        self.count += 1
        if self._is_heard:
            may_go = *plan.matched, *plan.erased, *plan.replaced, *plan.outlined
            self._texts = {op: op_lines(op) for op in may_go}
            self._notes = [
                line for op, given in plan.annotated.items() for line in _annotation(op, given)
            ]

    def committed(self, winner: Match, plan: Plan, changes: Changes) -> None:
        self.has_seen_enough = self.count == self._stop_after
        if not (self._hear and self._is_heard):
            return
        gone = sorted(changes.erased, key=lambda op: (op.offset, op.rank))
        lines = [f"- {line}" for op in gone for line in self._texts[op]]
        for op in (*plan.functions, *plan.created):
            lines += _cut([f"+ {line}" for line in op_lines(op)])
        lines += (
            f"  {old.name or value_name(old)} becomes {new.name or value_name(new)}"
            for old, new in plan.replacements.items()
            if old is not new
        )
        diff = tuple(shorten(line, _LONGEST_LINE) for line in (*lines, *self._notes))
        rule = winner.rule
        self._hear(TracedRewrite(self.count, rule.name, winner.op.location, rule.phase, diff))

    def finished(self, result: Result) -> None:
        for name in result.retyped:
            self.retyped_at[self.count] = name


def _annotation(op: Op, given: dict[str, Attribute]) -> Iterator[str]:
    yield f"  {op_lines(op)[0]}"
    for key, new in given.items():
        if (old := op.attribute(key)) != new:
            yield from [f"-   {entries_text({key: old})}"] if old else []
            yield f"+   {entries_text({key: new})}"


def _cut(lines: list[str]) -> list[str]:
    rest = len(lines) - _MOST_LINES
    return lines if rest <= 0 else [*lines[:_MOST_LINES], f"+ ... and {plural(rest, 'more line')}"]
