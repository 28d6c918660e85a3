"""A coverage report as data. docs/commands.md gives its JSON format."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from pdlpy.rules.rule import PatternSet

FORMAT_VERSION = 1
COUNTING = (
    "Each op counts once as written, however often it runs. Matmuls are linalg contractions and"
    " data-tiled ops. Those with a dynamic size are counted, but left out of the FLOPs."
)
PASSED_OVER = "Passed over, because bytecode needs --opt TOOL"


@dataclass(frozen=True)
class Hits:
    """One pattern in one model. `matched` and `applied` count ops by their shape."""

    matched: dict[str, int]
    applied: dict[str, int]
    lost_to: dict[str, int]
    refused: int


@dataclass(frozen=True)
class NearestMiss:
    pattern: str
    reason: str
    file: str
    line: int


@dataclass(frozen=True)
class Uncovered:
    """The matmuls of one shape that no pattern took. `flops` is their sum, or None if dynamic.

    `line` is that of the first one, or 0 in bytecode.
    """

    shape: str
    count: int
    flops: int | None
    line: int
    nearest_miss: NearestMiss | None


@dataclass(frozen=True)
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

    @property
    def share(self) -> float | None:
        return self.covered / self.matmuls if self.matmuls else None

    @property
    def flops_share(self) -> float | None:
        return self.covered_flops / self.flops if self.flops else None


@dataclass(frozen=True)
class PatternCoverage:
    name: str
    priority: int
    matched: int
    applied: int
    refused: int
    lost_to: dict[str, int]

    @property
    def never_used(self) -> bool:
        return self.applied == 0


@dataclass(frozen=True)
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
        for name, priority in {r.name: r.priority for r in self.pattern_set.rules}.items():
            hits = [model.patterns[name] for model in self.models if name in model.patterns]
            lost_to = sum((Counter(one.lost_to) for one in hits), Counter[str]())
            matched = sum(sum(one.matched.values()) for one in hits)
            applied = sum(sum(one.applied.values()) for one in hits)
            refused = sum(one.refused for one in hits)
            totals.append(PatternCoverage(name, priority, matched, applied, refused, dict(lost_to)))
        return tuple(totals)

    def to_json(self) -> str:
        report: dict[str, Any] = {
            "version": FORMAT_VERSION,
            "rules": self.pattern_set.name,
            "params": self.pattern_set.params,
            "counting": COUNTING,
            "patterns": [asdict(one) | {"never_used": one.never_used} for one in self.patterns],
            "models": [asdict(model) for model in self.models],
            "skipped": list(self.pattern_set.skipped),
            "errors": [{"path": path, "message": text} for path, text in self.errors.items()],
            "passed_over": list(self.passed_over),
        }
        return json.dumps(report, indent=2)
