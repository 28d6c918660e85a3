"""Writes a test file for each pattern, from the prover's witnesses.

A file has a hit, the ops at the `edges` of each condition, and an op for each rival that may want
the same one. What it expects is what a real run did. So the tests pass today, and record the rules
as they are, right or wrong.
"""

import json
import os
import re
import shlex
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from math import prod
from typing import NamedTuple

from attrs import evolve

from pdlpy import files
from pdlpy.ir.module import read_module
from pdlpy.ir.text.comments import without_comments
from pdlpy.matcher.tree import Matcher
from pdlpy.proofs.check.confirm import WitnessSearch
from pdlpy.proofs.smt.overlap import Overlaps
from pdlpy.proofs.smt.prover import Pattern, Proofs, live_patterns
from pdlpy.proofs.verify.solving import Clock
from pdlpy.proofs.witness.module import Witness
from pdlpy.proofs.witness.variants import is_valid
from pdlpy.records import frozen
from pdlpy.rewrite import driver
from pdlpy.rules.meanings import size_facts
from pdlpy.rules.model import Term
from pdlpy.rules.parameters import assignments, open_choices, with_values
from pdlpy.rules.printer import Prose
from pdlpy.rules.rule import PatternSet, Rule, Test, terms_in
from pdlpy.rules.solver.formulas import UndecidedError
from pdlpy.rules.terms import plain
from pdlpy.source import PdlError, Source, plural, printable, shorten
from pdlpy.workbench.testing.directives import NONE
from pdlpy.workbench.testing.edges import edges_of, has_a_border, wishes_for
from pdlpy.workbench.testing.running import Takers, snapshot_of
from pdlpy.workers import perform

_MARK = "// Written by `pdlpy test --generate`, which replaces it."
_MOST_EDGES, _MOST_RIVALS, _MOST_COMBINATIONS = 60, 6, 64
_MOST_WAYS, _FEW_REWRITES = 4, 500
_QUESTIONS = 2  # a pattern with no case is given up after the time of this many


@frozen
class GeneratedTests:
    files: tuple[str, ...]
    cases: int
    without_hit: tuple[str, ...]
    """The patterns for which no op was found that they take."""

    def to_json(self) -> str:
        found = {"files": self.files, "cases": self.cases, "without_hit": self.without_hit}
        return json.dumps(found, indent=2)

    def __str__(self) -> str:
        wrote = f"Wrote {plural(self.cases, 'case')} in {plural(len(self.files), 'file')}."
        lacking = f"No op was found for these to take: {', '.join(self.without_hit)}."
        return f"{printable(lacking)}\n{wrote}" if self.without_hit else wrote


class _Case(NamedTuple):
    text: str  # with its `// expect:`
    takers: tuple[str, ...]


class _File(NamedTuple):
    text: str
    result: str
    cases: int
    has_hit: bool


def generate_tests(
    patterns: PatternSet,
    folder: str,
    seconds: float,
    jobs: int,
    progress: Callable[[int, int], None] | None,
) -> GeneratedTests:
    subjects = _subjects(patterns)
    paths = _paths([name for name, _ in subjects], folder)
    for path in paths:
        is_ours = os.path.lexists(path) and _MARK in files.read_source(path).text[: len(_MARK) + 1]
        taken = next(filter(os.path.lexists, (path, snapshot_of(path))), None)
        if taken and not is_ours:
            raise PdlError(f"{taken} was not generated, so it is not replaced; name another folder")
    try:
        os.makedirs(folder, exist_ok=True)
    except OSError as error:
        raise PdlError(f"cannot make the folder {folder}: {error.strerror}") from None
    proofs, made = Proofs(seconds, patterns.catalog), dict[int, _File | None]()
    tasks = [partial(_file_for, name, rules, proofs) for name, rules in subjects]
    for number, file in perform(tasks, min(jobs, len(tasks))):
        made[number] = file
        if progress:
            progress(len(made), len(tasks))
    written = {path: file for number, path in enumerate(paths) if (file := made[number])}
    for path, file in written.items():
        files.replace_file(path, [file.text])
        files.replace_file(snapshot_of(path), [file.result])
    hit = {subjects[number][0] for number, file in made.items() if file and file.has_hit}
    names = dict.fromkeys([*patterns.names, *(name for name, _ in subjects)])
    cases = sum(file.cases for file in written.values())
    return GeneratedTests(tuple(written), cases, tuple(name for name in names if name not in hit))


def _subjects(patterns: PatternSet) -> list[tuple[str, PatternSet]]:
    """Each pattern, under the first values of the parameters that switch it on. And again under
    each word that changes it, such as a chip's name; a number would only give more of the same."""
    choices, found = open_choices(patterns), dict[str, dict[Hashable, PatternSet]]()
    singles = [(name, value) for name, listed in choices.items() for value in listed]
    settings = [{name: value} for name, value in (*singles, *patterns.unused_settings)]
    if prod(map(len, choices.values())) <= _MOST_COMBINATIONS:
        settings += assignments(choices)
    for values in [{}, *settings]:
        try:
            chosen = with_values(patterns, values)
        except PdlError:  # it is reported if the file is run with those values
            continue
        is_one_word = len(values) == 1 and not any(map(str.isdecimal, values.values()))
        for name, pattern in live_patterns(chosen).items():
            if is_one_word or name not in found:
                rule = pattern.rules[0]
                terms = tuple(map(plain, terms_in((*rule.conditions, *rule.actions))))
                found.setdefault(name, {}).setdefault(repr(terms), chosen)
    return [(name, chosen) for name, own in found.items() for chosen in own.values()]


def _paths(names: Sequence[str], folder: str) -> list[str]:
    """Some file systems do not tell `a` from `A`."""
    paths, times = [], Counter[str]()
    for name in names:
        stem = re.sub(r"[^\w-]", "_", name)[:60]
        times[stem.casefold()] += 1
        number = times[stem.casefold()]
        paths.append(
            os.path.join(folder, f"{stem}.{number}.mlir" if number > 1 else f"{stem}.mlir")
        )
    return paths


def _file_for(name: str, patterns: PatternSet, proofs: Proofs) -> _File | None:
    """A witness is IR as its phase gets it, so a test runs that phase alone."""
    phase = patterns.in_phase(next(rule.phase for rule in patterns.rules if rule.name == name))
    cases = list(_Cases(phase, name, proofs).all().values())
    if not cases:
        return None
    head = [_MARK, *_params(patterns)]
    head += [f"// phase: {phase.phase}"] if patterns.phases[1:] else []
    text = "\n".join([*head, "", "\n// -----\n\n".join(case.text for case in cases)])
    module = read_module(Source(text, name), patterns.catalog.find)
    driver.run(phase, module)
    has_hit = any(name in case.takers for case in cases)
    return _File(text, without_comments(str(module)).lstrip(), len(cases), has_hit)


def _params(patterns: PatternSet) -> list[str]:
    """Not those at their defaults, so that a changed default shows."""
    given = [f"{one.name}={one.value}" for one in patterns.parameters if one.given]
    return [printable(f"// params: {shlex.join(given)}")] if given else []


class _Cases:
    """Those of one pattern."""

    def __init__(self, phase: PatternSet, name: str, proofs: Proofs) -> None:
        live = live_patterns(phase)
        self._phase, self._proofs, self._pattern = phase, proofs, live[name]
        self._rivals = Overlaps(list(live.values())).rivals(self._pattern)
        self._higher = [one for one in self._rivals if one.priority >= self._pattern.priority]
        self._clock = Clock(_QUESTIONS * proofs.timeout)
        self._are_valid = False  # if the first case is valid IR, all must be
        self._found: dict[str, _Case] = {}

    def all(self) -> dict[str, _Case]:
        pattern, rule = self._pattern, self._pattern.rules[0]
        for ways in islice(zip(pattern.rules, pattern.over_approximation), _MOST_WAYS):
            # As it is written, or else with all that its rewrite needs.
            any(self._add("A hit.", [Pattern.of_one(way)], self._higher, True) for way in ways)
        if not self._found:
            self._add("It matches, but does not take the op.", [pattern.as_written], [])
        for title, near, is_hit in self._edges(rule) if self._found else ():
            self._add(title, [near], self._higher, is_hit)
        for rival in self._overlapping() if self._found else ():
            pair = [pattern.as_written, rival.as_written]
            least = min(one.priority for one in pair)
            above = [one for one in self._rivals if one is not rival and one.priority >= least]
            title = f"{rival.name} matches too."
            if not self._add(title, pair, above):
                self._add(title, pair, [])
        return self._found

    def _edges(self, rule: Rule) -> Iterator[tuple[str, Pattern, bool]]:
        def variant(*terms: Term) -> Pattern:
            asked = rule.conditions if edge.is_hit or edge.test in rule.requires else rule.tests
            kept = tuple(test for test in asked if test.term is not edge.test.term)
            tests = tuple(Test(term, rule.location) for term in terms)
            return Pattern.of_one(evolve(rule, tests=(*kept, *tests), requires=()))

        for edge in islice(edges_of(rule), _MOST_EDGES):
            with suppress(UndecidedError):
                near = variant(*edge.terms)
                if near.has_a_comprehension or self._proofs.can_match([near]):
                    condition = shorten(Prose(rule.bindings).text(edge.condition))
                    title = f"A {'hit' if edge.is_hit else 'near miss'}: `{condition}`"
                    wishes = wishes_for(edge, near, self._proofs)
                    is_close = bool(wishes) and has_a_border(edge.condition)
                    title += f" {'only just ' * is_close}{'holds' if edge.holds else 'fails'}."
                    yield title, variant(*edge.terms, *wishes), edge.is_hit

    def _overlapping(self) -> Iterator[Pattern]:
        """The nearest in priority, since a change of it passes those first."""
        own = self._pattern.priority
        for side in self._higher[::-1], [one for one in self._rivals if one.priority < own]:
            yield from islice(filter(self._can_meet, side), _MOST_RIVALS)

    def _can_meet(self, rival: Pattern) -> bool:
        with suppress(UndecidedError):
            return self._proofs.can_match([self._pattern.as_written, rival.as_written])
        return False

    def _add(
        self,
        title: str,
        together: Sequence[Pattern],
        without: Sequence[Pattern],
        is_hit: bool = False,
    ) -> bool:
        def accepts(witness: Witness) -> bool:
            if self._are_valid and not is_valid(witness):
                return False
            case = self._case(title, witness, together[0].rules)
            return case is not None and (self._pattern.name in case.takers or not is_hit)

        if not self._found and self._clock.left <= 0:
            return False
        with suppress(UndecidedError):
            witness = WitnessSearch(self._proofs, together, without, accepts).for_a_run()
            if witness and (case := self._case(title, witness, together[0].rules)):
                self._are_valid |= not self._found and is_valid(witness)
                self._found.setdefault(witness.text, case)
                return True
        return False

    def _case(self, title: str, witness: Witness, rules: Sequence[Rule]) -> _Case | None:
        """None unless the run settles, and the root starts its line."""
        module, takers, matcher = witness.read(), Takers(), Matcher(rules)
        ops = [op for op in module.walk() if witness.root_offset in (None, op.offset)]
        root = next((op for op in ops[::-1] if matcher.matches(op, size_facts())), None)
        if root is None or not driver.run(self._phase, module, _FEW_REWRITES, takers).settled:
            return None
        before, rest = witness.text[: root.offset], witness.text[root.offset :]
        indent = before.rpartition("\n")[2]
        if indent.strip():
            return None
        expect = printable(f"// expect: {', '.join(takers.of(root)) or NONE}")
        text = f"// {printable(title)}\n{before}{expect}\n{indent}{rest.rstrip()}\n"
        return _Case(text, takers.of(root))
