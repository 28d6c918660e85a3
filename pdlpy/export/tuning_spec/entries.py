"""From one rule to the entries of a spec that together take what it takes."""

from collections.abc import Sequence
from typing import NamedTuple

from pdlpy.dialects.registry import Catalog
from pdlpy.export.tuning_spec.actions import Setting, Way, ways
from pdlpy.export.tuning_spec.attributes import Written
from pdlpy.export.tuning_spec.case import Case, Condition
from pdlpy.export.tuning_spec.cases import Splitter
from pdlpy.export.tuning_spec.conditions import Conditions
from pdlpy.export.tuning_spec.roots import body_steps, root_steps
from pdlpy.export.tuning_spec.steps import Alternatives, Steps, all_of, without_needless
from pdlpy.export.tuning_spec.tidy import in_plain_terms, with_loops_tied
from pdlpy.formats.converted import UnsayableError
from pdlpy.ir.attributes import Attribute
from pdlpy.meanings import meaning_asked
from pdlpy.meanings.meaning import Meaning
from pdlpy.rules import builtins as fn
from pdlpy.rules.model import Term
from pdlpy.rules.printer import Printer
from pdlpy.rules.rule import Rule, Test
from pdlpy.rules.terms import ROOT, subterms
from pdlpy.source import shorten

Settings = tuple[tuple[str, Attribute], ...]
_WITH_A_MATCHER = "contraction", "convolution", "attention"


class Entry(NamedTuple):
    """One matcher of the spec's list, and what its action sets."""

    steps: Steps
    settings: Settings


class Translation:
    """Turns one rule into entries. `notes` says how they differ from it."""

    def __init__(self, rule: Rule, unproved: Sequence[Test], catalog: Catalog) -> None:
        self.rule = rule
        self._unproved = unproved  # of its requirements
        self.notes: dict[str, None] = {}
        self._find = catalog.find
        self._printer = Printer(rule.bindings)
        splitter = Splitter(self.note, self._name_of)
        self._cases = [
            case
            for way in ways(rule.actions, Way(), {})
            for split in splitter.cases(in_plain_terms(self._whole(way), self._find))
            if (case := with_loops_tied(split)).is_possible
        ]

    def note(self, text: str) -> None:
        self.notes[text] = None

    def _name_of(self, value: Term) -> str:
        is_operand = value.builtin is fn.OPERAND and value.args[0] is ROOT
        if is_operand and value not in self._printer.names:
            return f"operand {value.args[1].value}"
        return self._printer.text(value)

    def _whole(self, way: Way) -> Case:
        tests = [*self.rule.tests, *self._unproved, *way.tests]
        conditions = tuple(Condition(test.term, test) for test in tests)
        return Case(self._meaning(tests), conditions, way.settings, {}, {}, {})

    @staticmethod
    def _meaning(tests: Sequence[Test]) -> Meaning | None:
        found = None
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
                is_demanded = (
                    test.term.builtin in (fn.SAME, fn.PRESENT) and test.term.args[0] is part
                )
                found = found or (meaning if is_demanded else None)
        return found

    @property
    def settings(self) -> list[Settings]:
        return [found for found in map(self._settings, self._cases) if found is not None]

    def _settings(self, case: Case) -> Settings | None:
        """None where a value is absent, for which `apply` refuses the rewrite."""
        for setting in case.settings:
            self._require_constant(setting)
        if any(part.value is None for setting in case.settings for part in setting[:2]):
            return None
        return tuple({key.value: value.value for key, value, _ in case.settings}.items())

    def _require_constant(self, setting: Setting) -> None:
        if not (setting.key.constant and setting.value.constant):
            computed = setting.value if setting.key.constant else setting.key
            computed = computed.args[0] if computed.builtin is fn.AS_ATTR else computed
            problem = "depends on the op, and a spec sets only constants"
            shown = shorten(self._printer.text(computed), 60)
            raise UnsayableError(f"`{shown}` {problem}", setting.location)

    def entries(self, written: Written) -> list[Entry]:
        found: list[Entry] = []
        for case in self._cases:
            settings = self._settings(case)
            if settings is not None:
                found += (Entry(steps, settings) for steps in self._steps(case, written))
        if self._unproved and not found:
            problem = "no op meets what it requires; `pdlpy check` says why"
            raise UnsayableError(problem, self._unproved[0].location)
        if self._unproved:
            self.note(
                "what it requires is not proved, so the spec asks it of each op; see `pdlpy check`"
            )
        return list(dict.fromkeys(found))

    def _steps(self, case: Case, written: Written) -> Alternatives:
        conditions = Conditions(case, self._find, written, self.note)
        found = root_steps(case, self.note)
        for asked, test in case.conditions:
            try:
                found = all_of([found, conditions.holds(asked)])
            except UnsayableError as error:
                shown = shorten(self._printer.text(test.term))
                raise UnsayableError(f"`{shown}`: {error}", test.location) from None
        return all_of([without_needless(found), body_steps(case)])
