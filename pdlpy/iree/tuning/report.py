"""What `tune` returns."""

import json
from collections import Counter
from collections.abc import Mapping

from attrs import asdict

from pdlpy.iree.tuning.search import Candidate, Shape
from pdlpy.iree.tuning.space import Space
from pdlpy.records import frozen
from pdlpy.source import plural, printable, shorten


def seconds_text(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "us")
    number = seconds * scale
    return f"{number:.{(number < 10) + (number < 100)}f} {unit}"


@frozen
class TunedShape:
    """Times are in seconds. `params` is None where IREE's own choice stays."""

    dispatches: tuple[str, ...]
    before: float
    after: float
    params: Mapping[str, str] | None
    tried: int
    dropped: Mapping[str, int]  # how many candidates, for each reason


@frozen
class TuneReport:
    """`text` is the pattern file. `after` is None if the run was interrupted."""

    text: str
    before: float
    after: float | None
    shapes: tuple[TunedShape, ...]
    interrupted: bool
    warnings: tuple[str, ...]

    def to_json(self) -> str:
        report = {"before": self.before, "after": self.after, "interrupted": self.interrupted}
        return json.dumps(report | {"shapes": list(map(asdict, self.shapes))}, indent=2)

    def __str__(self) -> str:
        lines = [self._answer()]
        for shape in self.shapes:
            after = seconds_text(shape.after) if shape.params is not None else "IREE's own"
            more = f" and {len(shape.dispatches) - 1} more" * bool(shape.dispatches[1:])
            lines.append(
                f"  {seconds_text(shape.before):>8} -> {after:<10}  {shape.dispatches[0]}{more}"
                f" ({plural(shape.tried, 'candidate')})"
            )
            lines += (f"{'':26}dropped {n}: {shorten(why)}" for why, n in shape.dropped.items())
        return "\n".join(map(printable, lines))

    def _answer(self) -> str:
        before = seconds_text(self.before)
        winners = sum(shape.params is not None for shape in self.shapes)
        if self.after is None:
            return f"Interrupted, with {plural(winners, 'rule')} so far. Before: {before}."
        if not winners:
            return f"No candidate beat IREE's own choices. Before and after: {before}."
        gain = f"{self.before / self.after:.2f} times as fast"
        return f"Before: {before}. After: {seconds_text(self.after)}, {gain}."


def summary_of(shape: Shape, winner: Candidate | None, space: Space) -> TunedShape:
    problems = Counter(one.problem for one in shape.candidates if one.problem)
    return TunedShape(
        tuple(dict.fromkeys(shape.dispatches)),
        shape.own.time,
        (winner or shape.own).time,
        space.values(winner.point) if winner and winner.point is not None else None,
        sum(bool(one.times or one.problem) for one in shape.candidates),
        dict(problems.most_common()),
    )
