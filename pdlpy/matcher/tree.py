"""The matcher: rules indexed by root op, in a tree that asks each shared question once."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from pdlpy.facts import contraction
from pdlpy.facts.sizes.inference import SizeFacts
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.ir.nodes import Op
from pdlpy.matcher.evaluate import Code, Environment, compiled, environment, evaluate
from pdlpy.rules.functions import term
from pdlpy.rules.model import PatternSet, Rule
from pdlpy.rules.natives import NativeError
from pdlpy.rules.terms import ROOT, Term
from pdlpy.source import PdlError

_ROOT_NAME = term("name", ROOT)
_ROOT_LAYOUT = term("layout", ROOT)
_ROOT_IS_READ = term("is_read", ROOT)
_PARSES_NOTHING = ("name", "layout")


class Match(NamedTuple):
    rule: Rule
    op: Op
    env: Environment


def question(test: Term) -> tuple[Term, Any]:
    """A test as a term and the value it must have, so that many rules cost one look-up."""
    if test.fn in ("eq", "same") and test.args[1].constant and test.args[1].value is not None:
        return test.args[0], test.args[1].value
    return test, True


def root_names(rule: Rule) -> Sequence[str] | None:
    """The ops at which a rule can match, or None for any."""
    names = None
    for test in rule.tests:
        options = [question(part) for part in (test.term.args if test.term.fn == "or" else ())]
        options = options or [question(test.term)]
        if all(asked is _ROOT_NAME for asked, _ in options):
            return [name for _, name in options]
        tested = test.term.args[0] if test.term.fn == "present" else options[0][0]
        if tested is _ROOT_LAYOUT and len(options) == 1:
            names = contraction.OP_NAMES
    return names


class _Node:
    __slots__ = ("finished", "switches")

    def __init__(self) -> None:
        self.switches: dict[Code, dict[Any, _Node]] = {}
        self.finished: list[tuple[int, Rule, list[Term]]] = []  # with rank and unshared tests


class Matcher:
    def __init__(self, rules: Sequence[Rule]) -> None:
        self._ranks = {rule: rank for rank, rule in enumerate(rules)}
        self._anywhere: list[Rule] = []
        self._by_name: dict[str, list[Rule]] = {}
        for rule in rules:
            names = root_names(rule)
            if names is None:
                self._anywhere.append(rule)
            for name in dict.fromkeys(names or ()):
                self._by_name.setdefault(name, []).append(rule)
        self._trees: dict[str, _Node | None] = {}
        self._trees_by_rules: dict[tuple[Rule, ...], _Node] = {}

    @staticmethod
    def of(patterns: PatternSet) -> Matcher:
        if "matcher" not in patterns.compiled:
            patterns.compiled["matcher"] = Matcher(patterns.rules)
        return patterns.compiled["matcher"]  # type: ignore[no-any-return]

    def candidates(self, op_name: str) -> list[Rule]:
        rules = self._by_name.get(op_name, []) + self._anywhere
        return sorted(rules, key=self._ranks.__getitem__)

    def is_root(self, op_name: str) -> bool:
        return op_name in self._by_name or bool(self._anywhere)

    def matches(self, op: Op, facts: SizeFacts) -> list[Match]:
        """One match for each pattern that matches at `op`, the winner first."""
        tree = self._trees[op.name] if op.name in self._trees else self._tree(op.name)
        if tree is None:
            return []
        env = environment(op, facts)
        reached: list[tuple[int, Rule, list[Term]]] = []
        pending = [tree]
        try:
            while pending:
                node = pending.pop()
                reached += node.finished
                for ask, children in node.switches.items():
                    if child := children.get(ask(env)):
                        pending.append(child)
            return self._confirmed(sorted(reached), op, env) if reached else []
        except MalformedError as error:
            raise PdlError(f"cannot match this {op.name}: {error}", op.location) from None

    @staticmethod
    def _confirmed(
        reached: list[tuple[int, Rule, list[Term]]], op: Op, shared: Environment
    ) -> list[Match]:
        matches: list[Match] = []
        for _, rule, tests in reached:
            if matches and matches[-1].rule.name == rule.name:
                continue
            # A search binds variables, which rules do not share.
            env = dict(shared) if tests else shared
            try:
                if not op.opaque and all(evaluate(test, env) is True for test in tests):
                    matches.append(Match(rule, op, env))
            except NativeError as error:
                raise error.report(rule.name, op) from error.__cause__
        return matches

    def _tree(self, op_name: str) -> _Node | None:
        rules = tuple(rule for rule in self.candidates(op_name) if not rule.switched_off)
        if rules and rules not in self._trees_by_rules:
            self._trees_by_rules[rules] = self._grow(rules)
        tree = self._trees[op_name] = self._trees_by_rules.get(rules)
        return tree

    def _grow(self, rules: Sequence[Rule]) -> _Node:
        """The most asked questions go nearest the root, after those that parse nothing."""
        asked = Counter(question(test.term)[0] for rule in rules for test in rule.tests)
        order = {
            term: (term.fn not in _PARSES_NOTHING or term.depth > 2, -count, position)
            for position, (term, count) in enumerate(asked.items())
        }
        root = _Node()
        for rule in rules:
            tests = [test.term for test in rule.tests if test.term is not _ROOT_IS_READ]
            unshared = [test for test in tests if test.late]
            shared = [question(test) for test in tests if test not in unshared]
            node = root
            for asked_term, answer in sorted(shared, key=lambda pair: order[pair[0]]):
                children = node.switches.setdefault(compiled(asked_term), {})
                node = children.get(answer) or children.setdefault(answer, _Node())
            node.finished.append((self._ranks[rule], rule, unshared))
        return root
