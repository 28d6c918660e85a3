"""Says what became of each candidate op, and groups the ops with the same outcome."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from attrs import asdict

from pdlpy import collector
from pdlpy.ir.module import Module, source_of
from pdlpy.ir.nodes import Op
from pdlpy.ir.places import starts_at
from pdlpy.matcher.misses import Miss
from pdlpy.matcher.tree import Matcher
from pdlpy.records import frozen
from pdlpy.reports.outcomes import RETYPED, Failure, NearMiss, Outcome, Recorder
from pdlpy.reports.shapes import shape_of
from pdlpy.rules.meanings import size_facts
from pdlpy.rules.meanings.table import with_keyword
from pdlpy.rules.rule import PatternSet, Rule
from pdlpy.source import Location, PdlError, plural, printable, shorten

_NEAREST = 3
_CLOSE = 4  # a higher priority that is further from matching is no news beside a winner
_LINES = 90


@frozen
class OpStory:
    """What became of one op in one phase."""

    op: str
    shape: str
    location: Location
    winner: str | None
    lost: tuple[str, ...]
    refused: Mapping[str, str]
    erased_by: str | None
    misses: tuple[NearMiss, ...]
    phase: str | None = None
    is_new: bool = False
    """Whether a rewrite made the op. Its location is then that of the op that it came from."""
    conversion: str | None = None
    """Whether a conversion retyped the op with no pattern, or else why it left it."""


class _Declared(NamedTuple):
    priority: int
    location: Location


@frozen
class Explanation:
    """What `explain` returns."""

    ops: tuple[OpStory, ...]
    settled: bool
    _heading: str
    _places: Mapping[str, _Declared]
    _phase_headings: Mapping[str, str]

    def to_json(self) -> str:
        return json.dumps({"settled": self.settled, "ops": list(map(_as_data, self.ops))}, indent=2)

    def of_op(self, offset: int) -> list[str]:
        """What became of the written op that starts there."""
        own = (one for one in self.ops if one.location.offset == offset and not one.is_new)
        told = (list(self._tell([story])) for story in own)
        return [line for head, _, *rest in told for line in (head.removeprefix("1 x "), *rest)]

    def __str__(self) -> str:
        lines = self._heading.split("\n")
        if not self._phase_headings:
            lines = self._section(lines, self.ops)
        stories = {
            phase: list(own) for phase, own in groupby(self.ops, lambda op_story: op_story.phase)
        }
        for phase, heading in self._phase_headings.items():
            lines += self._section(["", heading], stories.get(phase, ()))
        return "\n".join(map(printable, lines))

    def _section(self, heading: Sequence[str], stories: Sequence[OpStory]) -> list[str]:
        groups: dict[object, list[OpStory]] = {}
        for story in stories:
            groups.setdefault(_kind_of_story(story), []).append(story)
        lines = list(heading)
        ordered = sorted(groups.values(), key=lambda group: -len(group))
        # However many kinds of miss there are, what did fire is told too.
        ordered.sort(key=lambda group: (group[0].winner is None, group[0].conversion == RETYPED))
        fired = sum(bool(group[0].winner) for group in ordered)
        untold: list[list[OpStory]] = []
        for number, group in enumerate(ordered):
            room = _LINES // 2 if number < fired < len(ordered) else _LINES
            if len(lines) < room:
                lines += ["", *self._tell(group)]
            else:
                untold.append(group)
        if untold:
            ops = plural(sum(map(len, untold)), "more op")
            rest = f"{ops} in {plural(len(untold), 'rarer group')}"
            starts = _some(_lines([group[0] for group in untold]), 8)
            ask = f", from lines {starts}. Ask with --line N or" if starts else ". Ask with"
            lines += ["", f"... and {rest}{ask} --pattern NAME."]
        return lines

    def _named(self, name: str) -> str:
        priority, location = self._places[name]
        return f"{name} (priority {priority}, {location})"

    def _tell(self, group: Sequence[OpStory]) -> Iterator[str]:
        first = group[0]
        if first.conversion and not first.winner:
            verdict = first.conversion
        elif first.winner:
            verdict = f"won by {self._named(first.winner)}"
        elif first.erased_by:
            verdict = f"erased by {self._named(first.erased_by)}"
        else:
            verdict = "no pattern applies"
        yield f"{len(group):,} x {_some([story.op for story in group], 3)}: {verdict}"
        others = _some(_lines(group[1:]), 4)
        also = f" and line{'s' * (len(group) > 2)} {others}" if others else ""
        yield f"  {'made by a rewrite at' if first.is_new else 'at'} {first.location}{also}"
        shapes = list(dict.fromkeys(story.shape for story in group))
        for shape in shapes[:2]:
            yield f"  {shorten(shape, 140)}"
        if shapes[2:]:
            yield f"  and {plural(len(shapes) - 2, 'other shape')}"
        lost = [name for name in first.lost if name not in first.refused]
        for name in lost[:5]:
            yield f"  matched and lost: {self._named(name)}"
        if lost[5:]:
            yield f"  matched and lost: {plural(len(lost) - 5, 'more pattern')}"
        for name, reason in first.refused.items():
            yield f"  matched, but its rewrite is refused: {self._named(name)}"
            yield f"    {reason}"
        yield from self._misses(group)

    def _misses(self, group: Sequence[OpStory]) -> Iterator[str]:
        alike: dict[tuple[str, ...], list[str]] = {}
        for position, miss in enumerate(group[0].misses):
            lines = []
            for number, first in enumerate(miss.failures):
                failures = [story.misses[position].failures[number] for story in group]
                reasons = list(dict.fromkeys(failure.reason for failure in failures))
                place = f"{first.location}{f', in {first.via}' if first.via else ''}"
                lines += [f"    {reason}  [{place}]" for reason in reasons[:3]]
                if reasons[3:]:
                    lines.append(f"    and {plural(len(reasons) - 3, 'other value')}")
            advice = dict.fromkeys(failure.advice for failure in miss.failures if failure.advice)
            lines += [f"    to match: {step}" for step in advice]
            alike.setdefault(tuple(lines), []).append(miss.pattern)
        for told, names in alike.items():
            yield f"  missed: {_some(names, 4)}"
            yield from told


def _as_data(story: OpStory) -> dict[str, object]:
    def failed(failure: Failure) -> dict[str, object]:
        return asdict(failure, recurse=False) | {"location": str(failure.location)}

    misses = [
        {"pattern": miss.pattern, "failures": list(map(failed, miss.failures))}
        for miss in story.misses
    ]
    place = {"location": str(story.location), "line": story.location.line}
    return asdict(story, recurse=False) | place | {"misses": misses}


def _some(items: list[str], most: int) -> str:
    distinct = list(dict.fromkeys(items))
    return ", ".join(distinct[:most] + ["..."] * (len(distinct) > most))


def _lines(stories: Sequence[OpStory]) -> list[str]:
    """An op in bytecode has none."""
    return [str(story.location.line) for story in stories if story.location.line]


def _kind_of_story(story: OpStory) -> object:
    """Ops that fail the same conditions have one story, whatever their sizes."""
    misses = tuple(
        (miss.pattern, *((failure.location, failure.advice) for failure in miss.failures))
        for miss in story.misses
    )
    fate = story.winner, story.erased_by, story.conversion
    return fate, story.lost, tuple(story.refused), story.is_new, misses


def explain_run(
    patterns: PatternSet, module: Module, pattern: str | None, line: int | None
) -> Explanation:
    if pattern is not None:
        patterns.require(pattern)
    starts = None if line is None else starts_at(source_of(module), module.walk(), line)
    narrowed = pattern is not None or line is not None
    recorder = Recorder(patterns, pattern)
    stories: dict[Op, OpStory] = {}  # of the phase that is running
    told: list[tuple[Op, OpStory]] = []

    def is_asked_about(op: Op) -> bool:
        if starts is None:
            return True
        place = op.location
        return place.line > 0 and place.offset in starts

    def record(op: Op, outcome: Outcome) -> None:
        if op in stories or not is_asked_about(op):
            return

        def choose(ranked: list[Miss]) -> Sequence[Miss]:
            ranked = [miss for miss in ranked if miss.rule.name not in outcome.matched]
            if line is None and outcome.conversion in (None, RETYPED):
                ranked = [miss for miss in ranked if miss.is_near]
            if narrowed:
                return ranked[:12]
            if winner := outcome.winner:
                above = (miss for miss in ranked if miss.rule.priority > winner.priority)
                return [miss for miss in above if miss.distance < _CLOSE][:1]
            return [m for m in ranked[:_NEAREST] if m.distance <= ranked[0].distance + 1]

        misses = [] if op.erased else recorder.misses(op, choose, always=line is not None)
        if outcome.conversion and (misses or pattern is None):
            misses = misses or []
        elif misses == [] and not (op.erased or outcome.matched):
            return  # it is nothing like any pattern
        if misses is not None and (not op.erased or pattern in (None, *outcome.matched)):
            stories[op] = _story(op, outcome, misses, recorder.phase.phase)

    def record_the_rest() -> None:
        for op in (*module.walk(), *recorder.outcomes):
            record(op, recorder.outcomes.get(op) or Outcome())
        told.extend(sorted(stories.items(), key=lambda entry: entry[1].location.offset))
        stories.clear()

    hints = (
        []
        if pattern
        else list(_unset_options(patterns, list(filter(is_asked_about, module.walk()))))
    )
    recorder.before_change, recorder.after_phase = record, record_the_rest
    with collector.paused():
        result = recorder.run(module)
    heading = "\n".join([_heading(patterns, module, told, pattern, line), *hints])
    if result.failure:
        heading += f"\n{result.failure[0].upper()}{result.failure[1:]}."
    if recorder.is_undone:
        heading += f"\nSo all that {result.unsettled_phase} does below is undone."
    places = {rule.name: _Declared(rule.priority, rule.location) for rule in patterns.rules}
    ops = tuple(story for _, story in told)
    phases = _phase_headings(patterns, ops, pattern, result.unsettled_phase)
    return Explanation(ops, result.settled, heading, places, phases)


def _phase_headings(
    patterns: PatternSet, stories: Sequence[OpStory], pattern: str | None, unsettled: str | None
) -> dict[str, str]:
    """Each says which IR the phase's patterns were judged on."""
    with_stories = {story.phase for story in stories}
    headings = {}
    given, is_run, stop = "the input", True, ""
    for name, phase in zip(patterns.phases, patterns.by_phase):
        kind = "conversion" if phase.conversion else "phase"
        if not is_run:
            heading = f"{kind.title()} {name} was not run, since {stop}."
        elif name in with_stories:
            heading = f"{kind.title()} {name}, on {given}:"
        else:
            heading = f"{kind.title()} {name}, on {given}: no candidate op."
        if name == unsettled:
            stop = f"{kind} {name} {'failed' if phase.conversion else 'did not settle'}"
        if pattern in (None, *phase.names):
            headings[name] = heading
        given, is_run = f"the IR that {kind} {name} leaves", is_run and name != unsettled
    return headings


def _story(op: Op, outcome: Outcome, misses: list[NearMiss], phase: str | None) -> OpStory:
    winner = outcome.winner.name if outcome.winner else None
    lost = tuple(name for name in outcome.matched if name != winner)
    # `refused` is the outcome's own dictionary, which is filled in when the phase ends.
    return OpStory(
        op.name,
        shape_of(op),
        op.location,
        winner,
        lost,
        outcome.refused,
        outcome.erased_by,
        tuple(misses),
        phase,
        is_new=op.span is None,
        conversion=outcome.conversion,
    )


def _heading(
    patterns: PatternSet,
    module: Module,
    stories: Sequence[tuple[Op, OpStory]],
    pattern: str | None,
    line: int | None,
) -> str:
    flags = "".join(f" -D {key}={value}" for key, value in patterns.params.items())
    rules = f"{pattern or patterns.name}{flags}"
    if not stories:
        names = [
            name for rule in patterns.rules if pattern in (None, rule.name) for name in _roots(rule)
        ]
        where = f"on line {line} of {module.name}" if line else f"in {module.name}"
        where += ", as each phase gets it," if patterns.phases else ""
        sought = _some(names, 6) or "it has no patterns"
        hint = _outside_linalg(patterns, module)
        return f"No op {where} is one that {rules} looks for: {sought}.{hint}"
    won = {op for op, story in stories if _is_taken(story, pattern)}
    candidates = plural(len({op for op, _ in stories}), "candidate op")
    return f"{rules} takes {len(won):,} of {candidates} in {module.name}."


def _is_taken(story: OpStory, pattern: str | None) -> bool:
    return pattern in (None, story.winner) and bool(story.winner or story.conversion == RETYPED)


def _outside_linalg(patterns: PatternSet, module: Module) -> str:
    meanings = (rule.graph.root_meaning for rule in patterns.rules)
    for meaning in {asked.form: asked for asked in meanings if asked}.values():
        wider = with_keyword(meaning.keyword)[-1]
        if wider is not meaning and (count := sum(1 for op in module.walk() if wider.found(op))):
            return (
                f" With two operands and no accumulator, `{meaning.keyword}` would look at"
                f" {plural(count, 'op')} outside linalg."
            )
    return ""


def _roots(rule: Rule) -> Sequence[str]:
    meaning = rule.graph.root_meaning
    return [meaning.sought] if meaning else rule.graph.root_names or ["any op"]


def _unset_options(patterns: PatternSet, ops: Sequence[Op]) -> Iterator[str]:
    known = set(patterns.names)
    for name, value in dict.fromkeys(patterns.unused_settings):
        if patterns.reload is None or name in patterns.params:
            continue
        try:
            rules = patterns.reload({name: value}).rules
            added = [rule for rule in rules if rule.name not in known and not rule.switched_off]
            matcher, facts = Matcher(added), size_facts()
            count = sum(1 for op in ops if matcher.matches(op, facts)) if added else 0
        except PdlError:
            continue  # a fault in a part that is switched off must not stop this run
        if count:
            yield f"With -D {name}={value}, further patterns would match {plural(count, 'op')}."
