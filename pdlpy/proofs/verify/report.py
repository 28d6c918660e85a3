"""What `verify` returns, as text and as JSON."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any

from pdlpy.ir.types import FLOATS
from pdlpy.proofs.verify.confirming import Counterexample, ShownValue
from pdlpy.records import frozen
from pdlpy.source import Location, plural, printable

PROVED, WRONG, UNKNOWN = "proved", "wrong", "unknown"
_WIDEST = 72  # of the ops in a table, beyond which each value gets its own line


@frozen
class Verdict:
    """`types` are those that are proved, or for a wrong pattern those of its counterexample."""

    name: str
    verdict: str
    types: tuple[str, ...]
    reason: str | None
    counterexample: Counterexample | None
    location: Location  # of the pattern
    assumes: tuple[str, ...] = ()
    """In words, what `apply` would rewrite and the proof does not cover."""
    ranks: tuple[int, ...] | None = None
    """Those for which the proof holds. None for an elementwise rule, which holds for all."""
    tried: int = 0
    """Of an unknown pattern: on how many modules it was run, and kept the values."""

    @property
    def level(self) -> str:
        """As SARIF names it."""
        return {PROVED: "none", UNKNOWN: "warning", WRONG: "error"}[self.verdict]

    @property
    def message(self) -> str:
        return "\n".join(_lines(self))


@frozen
class VerifyReport:
    """A verdict for each pattern that rewrites, in the order of the file."""

    patterns: tuple[Verdict, ...]
    left_out: int = 0  # patterns that only annotate, or are switched off

    @property
    def passed(self) -> bool:
        return all(pattern.verdict == PROVED for pattern in self.patterns)

    @property
    def has_failed(self) -> bool:
        return any(pattern.verdict == WRONG for pattern in self.patterns)

    @property
    def has_warnings(self) -> bool:
        return any(pattern.level == "warning" for pattern in self.patterns)

    def to_json(self) -> str:
        patterns = [
            {
                "name": pattern.name,
                "verdict": pattern.verdict,
                "types": list(pattern.types),
                "ranks": pattern.ranks and list(pattern.ranks),
                "assumes": list(pattern.assumes),
                "tried": pattern.tried,
                "reason": pattern.reason,
                "counterexample": pattern.counterexample and _as_data(pattern.counterexample),
            }
            for pattern in self.patterns
        ]
        return json.dumps({"patterns": patterns}, indent=2)

    def __str__(self) -> str:
        worst_last = sorted(
            self.patterns, key=lambda verdict: (PROVED, UNKNOWN, WRONG).index(verdict.verdict)
        )
        lines = [line for one in worst_last for line in f"{_place(one)}{one.message}".split("\n")]
        counts = Counter(pattern.verdict for pattern in self.patterns)
        tally = ", ".join(f"{counts[word]} {word}" for word in (PROVED, WRONG, UNKNOWN))
        summary = f"Verified {plural(len(self.patterns), 'pattern')}: {tally}."
        if self.left_out:
            summary += f" {self.left_out} left out, as switched off or only annotating."
        return "\n".join(map(printable, [*lines, summary]))


def _as_data(found: Counterexample) -> dict[str, Any]:
    sides = {"inputs": found.inputs, "before": found.before, "after": found.after}
    values = {key: {step.name: step.value for step in steps} for key, steps in sides.items()}
    return {"module": found.module, "rewritten": found.rewritten, **values}


def _place(verdict: Verdict) -> str:
    return "" if verdict.verdict == PROVED else f"{verdict.location}: {verdict.level}: "


def _lines(verdict: Verdict) -> Iterator[str]:
    types = ", ".join(verdict.types)
    if set(FLOATS).issubset(verdict.types):
        types = ", ".join([*(text for text in verdict.types if text not in FLOATS), "every float"])
    if verdict.verdict == PROVED:
        but = f", if {' and '.join(verdict.assumes)}" if verdict.assumes else ""
        ranks = f", at ranks 0 to {verdict.ranks[-1]}" if verdict.ranks else ""
        yield f"{verdict.name}: proved for {types}{ranks}{but}"
    elif verdict.counterexample is None:
        partly = f"; proved for {types}" if types else ""
        partly += f"; it kept the values of {plural(verdict.tried, 'module')}" * bool(verdict.tried)
        yield f"{verdict.name} is unknown: {verdict.reason}{partly}"
    else:
        yield f"{verdict.name} is wrong for {types}: {verdict.reason}"
        yield from _table(verdict.counterexample)


def _table(found: Counterexample) -> Iterator[str]:
    sides = {"input": found.inputs, "before": found.before, "after": found.after}
    width = max(len(_head(step)) for steps in sides.values() for step in steps)
    for title, steps in sides.items():
        for at, step in enumerate(steps):
            head = f"  {'' if at else title:<7} {_head(step)}"
            if width > _WIDEST:
                yield from (head, f"{'':12}is {step.value}")
            else:
                yield f"{head:<{width + 10}}   is {step.value}"


def _head(step: ShownValue) -> str:
    return f"{step.name} = {step.op} : {step.type}" if step.op else f"{step.name} : {step.type}"
