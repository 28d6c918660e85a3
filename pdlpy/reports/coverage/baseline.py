"""Compares a coverage report with an earlier one, by the shapes that each pattern matched."""

from __future__ import annotations

import json
import os
import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from pdlpy import files
from pdlpy.records import frozen
from pdlpy.reports.coverage.data import FORMAT_VERSION, ModelCoverage
from pdlpy.source import PdlError, plural, printable, require_text

_Counts = Counter[tuple[str, str, str]]  # by pattern, measure and shape
_SIZE = re.compile(r"(?<![^\s(x])(?:\d+|\?)x")
_MEASURES = ("matched", "applied", "covered")


@frozen
class Baseline:
    _models: dict[str, _Counts]


@frozen
class Loss:
    """`model` is None where the files have other names than in the baseline."""

    pattern: str
    shape: str
    count: int
    model: str | None
    still_matches: bool
    still_wins: bool = False

    def __str__(self) -> str:
        place = f" in {self.model}" if self.model else ""
        why = " (it still matches, but no longer wins)" * self.still_matches
        if self.still_wins:
            why = " (it still wins, but no longer covers what it takes)"
        return printable(
            f"{self.pattern} lost {plural(self.count, 'op')}{place}{why}: {self.shape}"
        )


def read_baseline(path: files.Path) -> Baseline:
    source = files.read_source(path)
    require_text(source)
    cure = "write a baseline with `pdlpy coverage --format json`"
    try:
        report = json.loads(source.text[source.start :])
        version = report["version"]
        if version != FORMAT_VERSION:
            raise source.error(
                0, f"this pdlpy reads reports of version {FORMAT_VERSION}, not {version!r}"
            )
        models: dict[str, _Counts] = defaultdict(Counter)
        vetoes = {pattern["name"] for pattern in report.get("patterns", ()) if pattern.get("veto")}
        for model in report["models"]:
            for name, hits in model["patterns"].items():
                # An older report does not say. With phases, a later veto may have undone a win.
                is_plain = name not in vetoes and "phases" not in report
                hits.setdefault("covered", hits["applied"] if is_plain else {})
                for measure in _MEASURES:
                    for shape, count in hits[measure].items():
                        models[model["path"]][name, measure, shape] += count
    except json.JSONDecodeError as error:
        raise source.error(
            source.start + error.pos, f"this is not JSON: {error.msg}; {cure}"
        ) from None
    except (KeyError, TypeError, AttributeError, ValueError, RecursionError):
        raise PdlError(f"{source.name} is not a coverage report; {cure}") from None
    return Baseline(dict(models))


def losses(baseline: Baseline, models: Sequence[ModelCoverage]) -> list[Loss]:
    """A file is compared with its namesake, so that a gain elsewhere hides no loss."""
    current = {os.path.abspath(model.path): model.path for model in models}
    namesakes = {path: current.get(os.path.abspath(path)) for path in baseline._models}
    old: dict[str | None, _Counts] = defaultdict(Counter)
    new: dict[str | None, _Counts] = defaultdict(Counter)
    present: dict[str | None, set[str]] = defaultdict(set)
    for path, counts in baseline._models.items():
        old[namesakes[path]].update(counts)
    for model in models:
        where = model.path if model.path in namesakes.values() else None
        present[where] |= model.shapes
        for name, hits in model.patterns.items():
            for measure in _MEASURES:
                now = {(name, measure, shape): n for shape, n in getattr(hits, measure).items()}
                new[where].update(now)
    found = []
    for where, before in old.items():
        counts, resized = before - new[where], _resized(before, new[where], present[where])
        for name, shape in sorted({(name, shape) for name, _, shape in counts}):
            if shape in resized:
                continue
            unmatched, unapplied, uncovered = (counts[name, metric, shape] for metric in _MEASURES)
            most, still_matches = max(unmatched, unapplied, uncovered), unmatched <= 0
            still_wins = still_matches and unapplied <= 0
            found.append(Loss(name, shape, most, where, still_matches, still_wins))
    return found


def _resized(old: _Counts, new: _Counts, present: set[str]) -> set[str]:
    """The shapes that are gone from the model, if as many ops of new sizes are won and covered."""
    known = {shape for _, _, shape in old}
    gone = known - present - {shape for _, _, shape in new}
    balance: dict[str, Counter[str]] = defaultdict(Counter)
    for (_, measure, shape), count in new.items():
        balance[_SIZE.sub("_x", shape)][measure] += count * (shape not in known)
    with_new_sizes = {kind for kind, gains in balance.items() if gains["matched"]}
    for (_, measure, shape), count in old.items():
        balance[_SIZE.sub("_x", shape)][measure] -= count * (shape in gone)
    even = {k for k in with_new_sizes if min(balance[k]["applied"], balance[k]["covered"]) >= 0}
    return {shape for shape in gone if _SIZE.sub("_x", shape) in even}
