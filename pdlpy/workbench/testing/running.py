"""Runs the rules on test files.

Invariant: a test passes only by what a whole, real run did. So a pattern that matches but loses, or
whose rewrite is refused, does not take its op, and a run that does not settle fails its file.
"""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from difflib import unified_diff
from itertools import islice, zip_longest

from pdlpy import files
from pdlpy.analysis.canonical_module import canonical_lines
from pdlpy.ir.module import Module
from pdlpy.ir.nodes import Op
from pdlpy.ir.text.comments import without_comments
from pdlpy.matcher.tree import Match
from pdlpy.reports.coverage.survey import expand
from pdlpy.reports.explain import explain_run
from pdlpy.rewrite import driver
from pdlpy.rewrite.plan import Plan
from pdlpy.rewrite.result import Observer
from pdlpy.rules.rule import PatternSet
from pdlpy.source import PdlError, Source
from pdlpy.workbench.testing.directives import NONE, Expectation, expectations, rules_for
from pdlpy.workbench.testing.report import Check, TestReport

Read = Callable[[Source], Module]
_MOST_DIFF_LINES = 60


def snapshot_of(path: str) -> str:
    stem, suffix = os.path.splitext(path)
    return f"{stem}.expected{suffix}"


def _input_of(path: str) -> str | None:
    """If the path is that of a snapshot."""
    stem, suffix = os.path.splitext(path)
    return stem.removesuffix(".expected") + suffix if stem.endswith(".expected") else None


class Takers(Observer):
    """A pattern takes its root. It also takes an op that it changes, if that is no one's root."""

    def __init__(self) -> None:
        self._roots: dict[Op, list[str]] = defaultdict(list)
        self._others: dict[Op, list[str]] = defaultdict(list)

    def planned(self, winner: Match, plan: Plan) -> None:
        self._roots[winner.op].append(winner.rule.name)
        for op in (*plan.annotated, *plan.replaced):
            self._others[op].append(winner.rule.name)

    def erased(self, ops: Sequence[Op], by: Match) -> None:
        for op in (inner for outer in ops for inner in outer.walk()):
            self._others[op].append(by.rule.name)

    def of(self, op: Op) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self._roots.get(op) or self._others.get(op, [])))


def run_tests(
    patterns: PatternSet, paths: Iterable[files.Path], read: Read, update: bool
) -> TestReport:
    problems: dict[str, str] = {}
    found = (path for path in expand(paths, False, problems, []) if isinstance(path, str))
    session = _Session(patterns, read, update)
    for path in dict.fromkeys(_input_of(path) or path for path in found):
        try:
            session.run(path)
        except PdlError as error:
            problems[path] = str(error) if error.location else f"{path}: error: {error}"
    if not (session.checks or problems):
        cure = "put `// expect: NAME` above an op, or write snapshots with --update"
        raise PdlError(f"there is no test to run; {cure}")
    return TestReport(
        patterns.name,
        tuple(session.checks),
        tuple(name for name in session.live if name not in session.reached),
        tuple(session.updated),
        tuple(session.untested),
        problems,
    )


class _Session:
    def __init__(self, patterns: PatternSet, read: Read, update: bool) -> None:
        self._patterns, self._read, self._update = patterns, read, update
        self.checks: list[Check] = []
        self.live = _live(patterns)
        self.reached: set[str] = set()
        self.updated: list[str] = []
        self.untested: list[str] = []

    def run(self, path: str) -> None:
        source, snapshot = files.read_source(path), snapshot_of(path)
        patterns, module, takers = rules_for(self._patterns, source), self._read(source), Takers()
        wanted = list(expectations(patterns, module))
        has_snapshot = self._update or os.path.lexists(snapshot)
        if not (wanted or has_snapshot):
            self.untested.append(path)
            return
        self.live |= _live(patterns)
        result = driver.run(patterns, module, observer=takers)
        if result.failure:
            self.checks.append(Check(path, 1, "settles", result.failure))
            return
        checks = []
        for expectation in wanted:
            taken = takers.of(expectation.op)
            is_met = set(expectation.names) <= set(taken) if expectation.names else not taken
            self.reached.update(expectation.names if is_met else ())
            failure = None if is_met else self._why(patterns, source, expectation, taken)
            title = f"expect {', '.join(expectation.names) or NONE}"
            checks.append(Check(path, expectation.location.line, title, failure))
        if has_snapshot:
            may_write = self._update and all(check.passed for check in checks)
            if may_write or os.path.lexists(snapshot):
                failure = self._compared(without_comments(str(module)), snapshot, may_write)
                checks.append(Check(path, 1, "snapshot", failure))
                self.reached.update(result.counts)
        self.checks += checks

    def _why(
        self, patterns: PatternSet, source: Source, wanted: Expectation, taken: Sequence[str]
    ) -> str:
        missing = next((name for name in wanted.names if name not in taken), None)
        story = explain_run(patterns, self._read(source), missing, wanted.op.location.line)
        told = story.of_op(wanted.op.offset)
        if missing and not told:
            told = [f"{missing} does not look for {wanted.op.name}; put the comment above its root"]
        expected, got = (", ".join(names) or "no pattern" for names in (wanted.names, taken))
        head = f"expected {expected} to take this {wanted.op.name}, but {got} did"
        return "\n".join([head, *(f"  {line}" for line in told)])

    def _compared(self, text: str, snapshot: str, may_write: bool) -> str | None:
        """A snapshot that is right but for its names or form stays as it is."""
        failure: str | None = "there is none"
        try:
            failure = self._difference(files.read_source(snapshot), Source(text, "the result"))
        except PdlError:
            if not may_write:
                raise
        if failure and may_write:
            files.replace_file(snapshot, [text])
            self.updated.append(snapshot)
            return None
        return failure

    def _difference(self, expected: Source, got: Source) -> str | None:
        sides = (canonical_lines(self._read(source)) for source in (expected, got))
        line = 1
        for old, new in zip_longest(*sides):
            line = old.op.location.line if old and old.op else line
            if not (old and new and old.key == new.key):
                head = (
                    f"the result differs from {expected.name} at line {line}; --update accepts it"
                )
                if old and old.op and new and new.op and old.op.opaque != new.op.opaque:
                    head += f". The custom form of {new.op.name} is opaque, so it equals no other"
                return "\n".join([head, *(f"  {text}" for text in _diff(expected, got))])
        return None


def _diff(expected: Source, got: Source) -> Iterator[str]:
    old, new = (source.text[source.start :].splitlines() for source in (expected, got))
    lines = unified_diff(old, new, expected.name, got.name, n=1, lineterm="")
    yield from (line[:300] for line in islice(lines, _MOST_DIFF_LINES))
    yield from ("..." for _ in islice(lines, 1))


def _live(patterns: PatternSet) -> dict[str, None]:
    return dict.fromkeys(rule.name for rule in patterns.rules if not rule.switched_off)
