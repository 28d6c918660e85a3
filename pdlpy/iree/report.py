"""What `compile` returns."""

import json
import shlex
from collections import Counter
from collections.abc import Mapping

from pdlpy.iree.fates import Fate, Verdict
from pdlpy.records import frozen
from pdlpy.source import Location, plural, printable

_WORDS = {
    Fate.OVERWRITTEN: "IREE overwrote the choice of {} for {}",
    Fate.DROPPED: "IREE dropped the choice of {} for {}",
    Fate.FAILED: "cannot compile the choice of {} for {}",
}


@frozen
class Dispatch:
    """`pattern` and `fate` are None if no rule applied. `location` is the pattern's."""

    name: str
    pattern: str | None = None
    fate: Fate | None = None
    details: tuple[str, ...] = ()
    location: Location | None = None

    @classmethod
    def of(cls, verdict: Verdict) -> "Dispatch":
        choice = verdict.choice
        rule = choice.rule
        return cls(choice.dispatch, rule.name, verdict.fate, verdict.details, rule.location)


@frozen
class CompileReport:
    """`rewrites` counts, by pattern, those that changed the model before it had dispatches."""

    dispatches: tuple[Dispatch, ...]
    command: tuple[str, ...] | None
    rewrites: Mapping[str, int]
    warnings: tuple[str, ...] = ()

    @property
    def passed(self) -> bool:
        return all(dispatch.fate in (None, Fate.KEPT) for dispatch in self.dispatches)

    def to_json(self) -> str:
        dispatches = [
            {
                "name": one.name,
                "pattern": one.pattern,
                "fate": one.fate,
                "details": one.details,
                "location": one.location and str(one.location),
            }
            for one in self.dispatches
        ]
        report = {"dispatches": dispatches, "command": self.command, "rewrites": self.rewrites}
        return json.dumps(report, indent=2)

    def __str__(self) -> str:
        lines = [f"rewrote {plural(count, 'op')}: {name}" for name, count in self.rewrites.items()]
        for one in sorted(self.dispatches, key=lambda one: one.fate in _WORDS):
            if one.fate in _WORDS:
                lines.append(
                    f"{one.location}: error: {_WORDS[one.fate].format(one.pattern, one.name)}"
                )
            elif one.fate or one.details:
                lines.append(
                    f"{one.fate or 'no rule'}  {one.name}{f': {one.pattern}' * bool(one.fate)}"
                )
            lines += (f"  {detail}" for detail in one.details)
        lines.append(self._summary())
        if self.command:
            lines += "This gives the same binary with no Python:", f"  {shlex.join(self.command)}"
        return "\n".join(map(printable, lines))

    def _summary(self) -> str:
        fates = Counter(dispatch.fate for dispatch in self.dispatches)
        counts = [f"{fates[fate]:,} {fate}" for fate in Fate if fates[fate] or fate is Fate.KEPT]
        counts += [f"{fates[None]:,} left to IREE"] * bool(fates[None])
        count = len({dispatch.name for dispatch in self.dispatches})
        summary = f"{count:,} dispatch{'' if count == 1 else 'es'}: {', '.join(counts)}."
        return summary if self.passed else f"{summary} Nothing was written."
