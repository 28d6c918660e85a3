"""From one rule to the entries of a spec that together take what it takes."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import NamedTuple

from attrs import evolve

from pdlpy.dialects.definition import OpDefinition
from pdlpy.dialects.new_attributes import in_kind
from pdlpy.dialects.registry import Catalog
from pdlpy.export.converted import UnsayableError
from pdlpy.export.tuning_spec.attributes import Written
from pdlpy.export.tuning_spec.case import Condition, ExecutedPath, SetAttribute, SpecCase, executed
from pdlpy.export.tuning_spec.conditions import ConditionSteps
from pdlpy.export.tuning_spec.notes import Notes
from pdlpy.export.tuning_spec.roots import body_steps, root_steps
from pdlpy.export.tuning_spec.splitting import Splitter, names_dtypes
from pdlpy.export.tuning_spec.steps import Alternatives, Steps, all_of, without_needless
from pdlpy.export.tuning_spec.tidy import in_plain_terms, with_loops_tied
from pdlpy.ir.attributes import Attribute
from pdlpy.rules import builtins as fn
from pdlpy.rules.meanings import meaning_asked
from pdlpy.rules.meanings.meaning import Meaning
from pdlpy.rules.meanings.table import meaning_with_function
from pdlpy.rules.model import Term
from pdlpy.rules.pattern_graph import PatternGraph
from pdlpy.rules.printer import Printer
from pdlpy.rules.rule import Annotate, Rule, Test
from pdlpy.rules.terms import ROOT, make_term, subterms
from pdlpy.rules.walks import paths
from pdlpy.source import shorten

Settings = tuple[tuple[str, Attribute], ...]
_WITH_A_MATCHER = "contraction", "convolution", "attention"


class SpecEntry(NamedTuple):
    """One matcher of the spec's list, and what its action sets."""

    steps: Steps
    settings: Settings


class RuleEntries:
    """Turns one rule into entries. `notes` says how they differ from it."""

    def __init__(self, rule: Rule, unproved: Sequence[Test], catalog: Catalog) -> None:
        self.rule = rule
        self._unproved = unproved  # of its requirements
        self.notes = Notes()
        self._of_conditions = Notes()
        self._find = catalog.find
        self._printer = Printer(rule.bindings)
        splitter = Splitter(self.notes.gap, self._name_of)
        self._wholes = [self._whole(executed(steps)) for steps in paths(rule.actions)]
        self._cases = [
            case
            for whole in self._wholes
            for split in splitter.cases(in_plain_terms(self._with_result(whole), self._find))
            if (case := with_loops_tied(split)).is_possible
        ]

    @cached_property
    def rule_per_path(self) -> list[Rule]:
        """The rule for each path through its rewrite, with all that it needs there as tests."""
        found = []
        for whole in self._wholes:
            tests = [condition.written for condition in whole.conditions]
            tests += (Test(make_term(fn.PRESENT, value), at) for _, value, at in whole.settings)
            actions = (Annotate(ROOT, ((key, value),), at) for key, value, at in whole.settings)
            found.append(evolve(self.rule, tests=tuple(tests), actions=tuple(actions), requires=()))
        return found

    @cached_property
    def checks_body(self) -> bool:
        return any(map(names_dtypes, self._wholes))

    @property
    def sets_constants(self) -> bool:
        """The same ones for each op that it takes, whether or not an entry does."""
        settings = self._wholes[0].settings
        return not self._wholes[1:] and all(
            part.constant for setting in settings for part in setting[:2]
        )

    @cached_property
    def _kinds(self) -> frozenset[Hashable]:
        return frozenset(case.kind for case in self._cases)

    def is_exact_within(self, other: RuleEntries) -> bool:
        """Whether the entries miss none of the rule's ops among those that the other's take."""
        is_plain = not (self._wholes[1:] or self._of_conditions.gaps)
        return is_plain and other._kinds <= self._kinds

    def _name_of(self, value: Term) -> str:
        is_operand = value.builtin is fn.OPERAND and value.args[0] is ROOT
        if is_operand and value not in self._printer.names:
            return f"operand {value.args[1].value}"
        return self._printer.text(value)

    def _whole(self, path: ExecutedPath) -> SpecCase:
        tests = [*self.rule.tests, *self._unproved, *path.tests]
        conditions = tuple(Condition(test.term, test) for test in tests)
        case = SpecCase(self._meaning(tests), conditions, tuple(path.settings), {}, {}, {})
        for part in case.parts:
            asked = meaning_with_function(part)
            if asked and not (case.meaning and case.meaning.keyword == asked.keyword):
                problem = f"a spec can ask that only of a root that is matched as {asked.noun}"
                raise UnsayableError(f"`{shorten(self._printer.text(part))}`: {problem}")
        return case

    def _with_result(self, case: SpecCase) -> SpecCase:
        """A spec asks the accumulator in the place of the result, which an op on buffers lacks."""
        result = make_term(fn.RESULT, ROOT, 0)
        has_one = make_term(fn.EQ, make_term(fn.RESULT_COUNT, ROOT), 1)
        if not (names_dtypes(case) and result in case.parts) or has_one in case.tests:
            return case
        if case.given({result: None}).is_possible:
            self._of_conditions.gap("a spec takes no op that has no result")
        condition = Condition(has_one, Test(has_one, self.rule.location))
        return evolve(case, conditions=(*case.conditions, condition))

    @staticmethod
    def _meaning(tests: Sequence[Test]) -> Meaning | None:
        for test in tests:
            if test.term.variables:
                raise UnsayableError("a spec cannot look among the users of a value", test.location)
            for part in subterms([test.term]):
                if (meaning := meaning_asked(part)) is None:
                    continue
                if part.args[0] is not ROOT or meaning.keyword not in _WITH_A_MATCHER:
                    where = "here" if part.args[0] is ROOT else "that is not the root"
                    raise UnsayableError(
                        f"IREE has no matcher for {meaning.noun} {where}", test.location
                    )
        return PatternGraph(test.term for test in tests).meanings.get(ROOT)

    @cached_property
    def settings(self) -> list[Settings]:
        return [found for found in map(self._settings, self._cases) if found is not None]

    def _settings(self, case: SpecCase) -> Settings | None:
        """None where a value is absent, for which `apply` refuses the rewrite."""
        for setting in case.settings:
            self._require_constant(setting)
        if any(part.value is None for setting in case.settings for part in setting[:2]):
            return None
        return tuple({entry.key.value: self._as_held(entry) for entry in case.settings}.items())

    def _as_held(self, setting: SetAttribute) -> Attribute:
        """The value that `apply` sets, which goes by the op's definition. A spec checks nothing."""
        key, value = setting.key.value, setting.value.value
        if self._roots is None and "." not in key:
            problem = f"some ops cannot have '{key}'; name the op, or give the key a dialect"
            raise UnsayableError(problem, setting.location)
        held = {
            name: in_kind(root, {key: value})[key] for name, root in (self._roots or {}).items()
        }
        for name, definition in (self._roots or {}).items():
            if len(set(held.values())) > 1 or not _always_takes(definition, key, held[name]):
                problem = f"a spec cannot check that {name} can have this value as '{key}'"
                raise UnsayableError(problem, setting.location)
        return next(iter(held.values()), value)

    @cached_property
    def _roots(self) -> dict[str, OpDefinition] | None:
        names = self.rule.graph.root_names
        return None if names is None else {name: self._find(name) for name in names}

    def _require_constant(self, setting: SetAttribute) -> None:
        if not (setting.key.constant and setting.value.constant):
            computed = setting.value if setting.key.constant else setting.key
            computed = computed.args[0] if computed.builtin is fn.AS_ATTR else computed
            problem = "depends on the op, and a spec sets only constants"
            shown = shorten(self._printer.text(computed), 60)
            raise UnsayableError(f"`{shown}` {problem}", setting.location)

    def entries(self, written: Written) -> list[SpecEntry]:
        found: list[SpecEntry] = []
        for case in self._cases:
            settings = self._settings(case)
            if settings is not None:
                found += (SpecEntry(steps, settings) for steps in self._steps(case, written))
        self.notes.update(self._of_conditions)
        if self._unproved and not found:
            problem = "no op meets what it requires; `pdlpy check` says why"
            raise UnsayableError(problem, self._unproved[0].location)
        if self._unproved:
            self.notes.remark(
                "what it requires is not proved, so the spec asks it of each op; see `pdlpy check`"
            )
        return list(dict.fromkeys(found))

    def _steps(self, case: SpecCase, written: Written) -> Alternatives:
        conditions = ConditionSteps(case, self._find, written, self._of_conditions)
        found = root_steps(case, self.notes.gap)
        for asked, test in case.conditions:
            try:
                found = all_of([found, conditions.holds(asked)])
            except UnsayableError as error:
                shown = shorten(self._printer.text(test.term))
                raise UnsayableError(f"`{shown}`: {error}", test.location) from None
        return all_of([without_needless(found), body_steps(case)])


def _always_takes(definition: OpDefinition, key: str, value: Attribute) -> bool:
    """Whether each valid op is still valid with this attribute."""
    own = definition.attributes.get(key)
    if own is None:
        return definition.takes_freely(key)
    requirements = definition.signature.requirements if definition.signature else ()
    is_tied = any(own.default or key in requirement.arguments for requirement in requirements)
    return own.accepts(value) and not (own.required or is_tied)
