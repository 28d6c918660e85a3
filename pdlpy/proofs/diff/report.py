"""What `diff` found, as data, text and JSON."""

import json
from collections.abc import Mapping

from attrs import field

from pdlpy.records import frozen
from pdlpy.rules.parameters import as_flags
from pdlpy.source import Location, plural, printable


@frozen
class Difference:
    """An op whose outcome changes: the one at `location`, or one in `witness`."""

    old: str | None
    """The pattern that takes it, if any does."""
    new: str | None
    witness: str | None
    location: Location | None
    op: str
    details: tuple[str, ...]
    params: Mapping[str, str]

    def __str__(self) -> str:
        place = f"{self.location}: " if self.location else ""
        lines = [f"{place}{self.op}: {self.old or 'no pattern'} -> {self.new or 'no pattern'}"]
        lines += [f"  {detail}" for detail in self.details]
        if self.witness:
            lines.append(f"  confirmed on this module{flags(self.params)}:")
            lines += [f"    {line}" for line in self.witness.rstrip("\n").split("\n")]
        return "\n".join(map(printable, lines))


@frozen
class DiffReport:
    """What `diff` returns."""

    differences: tuple[Difference, ...]
    undecided: tuple[str, ...]
    """Why there may be differences besides these."""
    params: tuple[Mapping[str, str], ...]
    """Each combination of the parameters' values that was compared."""
    skipped: tuple[str, ...]
    models: int | None = None
    """How many were compared, or None for a proof."""
    errors: Mapping[str, str] = field(factory=dict)

    @property
    def same(self) -> bool | None:
        if self.differences:
            return False
        return None if self.undecided or self.errors else True

    @property
    def passed(self) -> bool:
        """Whether the two were shown to be the same, with no input left unread."""
        return self.same is True

    def to_json(self) -> str:
        differences = [
            {
                "old": difference.old,
                "new": difference.new,
                "witness": difference.witness,
                "location": difference.location and str(difference.location),
                "op": difference.op,
                "details": list(difference.details),
                "params": dict(difference.params),
            }
            for difference in self.differences
        ]
        report = {
            "same": self.same,
            "differences": differences,
            "undecided": list(self.undecided),
            "params": list(map(dict, self.params)),
            "skipped": list(self.skipped),
            "errors": [{"path": path, "message": text} for path, text in self.errors.items()],
        }
        return json.dumps(report, indent=2)

    def __str__(self) -> str:
        warnings = [printable(f"warning: {reason}") for reason in self.undecided]
        return "\n\n".join([*map(str, self.differences), *warnings, self._summary()])

    def _summary(self) -> str:
        scope = flags(self.params[0])
        if self.params[1:]:
            scope = f", under {len(self.params)} combinations of parameters"
        if self.skipped:
            scope += f", apart from {plural(len(self.skipped), 'skipped rule')}"
        if self.same is None:
            return printable(f"No difference was found{scope}, but none is ruled out.")
        if self.models is not None:
            changed = plural(len(self.differences), "op") if self.differences else "no op"
            return printable(
                f"The outcome changes for {changed} in {plural(self.models, 'model')}{scope}."
            )
        if self.same:
            return printable(f"The same: proved for every op{scope}.")
        return printable(f"Not the same: {plural(len(self.differences), 'difference')}{scope}.")


def flags(params: Mapping[str, str]) -> str:
    return f", with{as_flags(params)}" if params else ""
