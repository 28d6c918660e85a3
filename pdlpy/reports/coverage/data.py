"""A coverage report as data. docs/commands.md gives its JSON format."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

from attrs import asdict, astuple, field

from pdlpy.records import frozen
from pdlpy.rules.rule import PatternSet, Rule

FORMAT_VERSION = 1
_UNWRITTEN = "op_names", "shapes"
COUNTING = (
    "Compute is that of contractions, convolutions and attention, for one call of each entry"
    " point: an op counts each time that it runs. Among the matmuls, and for a pattern, each op"
    " counts once as written. Matmuls are linalg contractions and data-tiled ops."
)
LATER_STAGE = (
    "Only a later stage of the compiler has {}, so these models cannot show whether a pattern"
    " for it is dead. To count what IREE's compiler sees, give its flags after `--`."
)
PASSED_OVER = "Passed over, because bytecode needs --opt TOOL"


@frozen
class Hits:
    """One pattern in one model. `matched`, `applied` and `covered` count ops by their shape."""

    matched: dict[str, int]
    applied: dict[str, int]
    lost_to: dict[str, int]
    refused: int
    covered: dict[str, int]


@frozen
class NearestMiss:
    pattern: str
    reason: str
    file: str
    line: int


@frozen
class Uncovered:
    """The matmuls of one shape that no pattern took. `flops` is their sum, or None if dynamic.

    `line` is that of the first one, or 0 in bytecode.
    """

    shape: str
    count: int
    flops: int | None
    line: int
    nearest_miss: NearestMiss | None


@frozen
class UncoveredCompute:
    """The ops of one shape in one function that no pattern covers. `ops` counts their runs."""

    kind: str
    shape: str
    function: str | None
    ops: int
    flops: int
    most_flops: int | None
    line: int
    nearest_miss: NearestMiss | None


@frozen
class Note:
    """Why some ops, counted as written, may not weigh in the figure what they do in a run."""

    cause: str
    ops: int
    message: str


@frozen
class KindCompute:
    """`ops` and `covered` count runs."""

    ops: int
    covered: int
    flops: int
    covered_flops: int

    @property
    def share(self) -> float | None:
        return self.covered_flops / self.flops if self.flops else None


@frozen
class Compute:
    """`least_flops` and `most_flops` are proved. The notes say why they differ from `flops`."""

    flops: int
    covered_flops: int
    kinds: dict[str, KindCompute]
    least_flops: int
    most_flops: int | None
    notes: tuple[Note, ...]
    uncovered: tuple[UncoveredCompute, ...]

    @property
    def total(self) -> KindCompute:
        return added(self.kinds.values())

    @property
    def is_exact(self) -> bool:
        return self.least_flops == self.most_flops


def added(parts: Iterable[KindCompute]) -> KindCompute:
    return KindCompute(*map(sum, zip((0, 0, 0, 0), *map(astuple, parts))))


@frozen
class ModelCoverage:
    path: str
    matmuls: int
    covered: int
    dynamic: int
    flops: int
    covered_flops: int
    settled: bool
    uncovered: tuple[Uncovered, ...]
    patterns: dict[str, Hits]
    compute: Compute
    op_names: frozenset[str] = field(repr=False)  # not in the JSON
    failure: str | None = None  # of a conversion
    shapes: frozenset[str] = field(default=frozenset(), repr=False)
    """Of the ops that a pattern could have matched and did not. Not in the JSON either."""

    @property
    def share(self) -> float | None:
        return self.covered / self.matmuls if self.matmuls else None

    @property
    def flops_share(self) -> float | None:
        return self.covered_flops / self.flops if self.flops else None


@frozen
class PatternCoverage:
    name: str
    priority: int
    matched: int
    applied: int
    refused: int
    lost_to: dict[str, int]
    veto: bool
    later_stage_op: str | None
    """If it matched nothing: its root, where only a later stage of the compiler has that op."""
    phase: str | None = None

    @property
    def never_used(self) -> bool:
        return self.applied == 0


@frozen(slots=False)
class Coverage:
    """The figures of one survey. `report.Report` adds the ways to show and compare them."""

    models: tuple[ModelCoverage, ...]
    errors: Mapping[str, str]
    """The message for each file that could not be read."""
    pattern_set: PatternSet
    passed_over: tuple[str, ...] = ()
    """The bytecode files in folders, if there was no tool to read them."""

    @cached_property
    def patterns(self) -> tuple[PatternCoverage, ...]:
        totals = []
        op_names = [model.op_names for model in self.models]
        for name, rule in {rule.name: rule for rule in self.pattern_set.rules}.items():
            hits = [model.patterns[name] for model in self.models if name in model.patterns]
            lost_to = sum((Counter(hit.lost_to) for hit in hits), Counter[str]())
            matched = sum(sum(hit.matched.values()) for hit in hits)
            applied = sum(sum(hit.applied.values()) for hit in hits)
            refused = sum(hit.refused for hit in hits)
            awaited = None if matched else awaited_op(rule, self.pattern_set, op_names)
            totals.append(
                PatternCoverage(
                    name,
                    rule.priority,
                    matched,
                    applied,
                    refused,
                    dict(lost_to),
                    rule.veto,
                    awaited,
                    rule.phase,
                )
            )
        return tuple(totals)

    @property
    def stage_warnings(self) -> list[str]:
        awaited = dict.fromkeys(pattern.later_stage_op for pattern in self.patterns)
        return [LATER_STAGE.format(name) for name in awaited if name]

    def to_json(self) -> str:
        report: dict[str, Any] = {
            "version": FORMAT_VERSION,
            "rules": self.pattern_set.name,
            "params": self.pattern_set.params,
            "counting": COUNTING,
            "patterns": [
                asdict(pattern_coverage) | {"never_used": pattern_coverage.never_used}
                for pattern_coverage in self.patterns
            ],
            "models": [
                {key: value for key, value in asdict(model).items() if key not in _UNWRITTEN}
                for model in self.models
            ],
            "skipped": list(self.pattern_set.skipped),
            "errors": [{"path": path, "message": text} for path, text in self.errors.items()],
            "passed_over": list(self.passed_over),
        }
        if self.pattern_set.phases:
            report["phases"] = list(self.pattern_set.phases)
        else:
            for pattern in report["patterns"]:
                del pattern["phase"]
        return json.dumps(report, indent=2)


def awaited_op(rule: Rule, patterns: PatternSet, models: Sequence[Collection[str]]) -> str | None:
    """The rule's root, if only a later stage of the compiler makes it. A model is its op names."""
    origins = {name: patterns.catalog.find(name).made_from for name in rule.graph.root_names or ()}
    if not origins or not all(origins.values()):
        return None
    has_early = any(origin in names for names in models for origin in origins.values())
    has_late = any(name in names for names in models for name in origins)
    return next(iter(origins)) if has_early or not has_late else None
