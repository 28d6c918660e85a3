"""The matcher: rules indexed by root op, in a decision tree that asks each shared question once.

Invariant: it finds just the matches that `naive.py` finds. It may sort a rule's tests as it likes,
since a test has no side effects and can be evaluated at any op: one about an operand that is not
there is false. Tests that call Python, search or loop stay out of the tree, and run last.

A test `term == constant` is split into a *question* and an *answer*. For the rules
A: `addi(x, constant() {value = 0})` and B: `addi(x, muli(y, z))`, the tree for `arith.addi` is

    operand_count(root)?
      2: name(definer(operand(root, 1)))?
           "arith.constant": is_number(attr(..., "value"), 0)?
                               True: A
           "arith.muli":     B

The answer is looked up in a dictionary, so a thousand rules for exact shapes cost what ten do.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from pdlpy.analysis.sizes.inference import SizeFacts
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.ir.nodes import Op
from pdlpy.matcher.decisions import DecisionNode, Reached, Walk, generated_walk
from pdlpy.matcher.evaluate import Environment, environment, evaluate
from pdlpy.rules import builtins as fn
from pdlpy.rules.meanings import meaning_asked
from pdlpy.rules.model import NEARBY, Term
from pdlpy.rules.natives import NativeError
from pdlpy.rules.rule import Rule
from pdlpy.rules.terms import ROOT, make_term, subterms
from pdlpy.source import PdlError

_ROOT_NAME = make_term(fn.NAME, ROOT)
_ROOT_IS_READ = make_term(fn.IS_READ, ROOT)
_WALKS_BEFORE_GENERATING = 100  # of all of a tree; by then they have cost what generating does

Answers = Mapping[Term, set[object]]  # for each question, those that some rule wants


class Match(NamedTuple):
    """A rule that matches at an op, with the values of its terms there."""

    rule: Rule
    op: Op
    env: Environment


class Question(NamedTuple):
    """A test as a term and the value it must have, so that many rules cost one look-up."""

    asked: Term
    answer: object


@lru_cache(maxsize=4096)  # the rules of a family or a spec share most of their tests
def question(test: Term) -> Question:
    if test.builtin in (fn.EQ, fn.SAME):
        asked, wanted = test.args
        # A dynamic size in a list can be proved equal to a number without being that number.
        if wanted.constant and wanted.value is not None and not asked.sort.may_hold_sizes:
            return Question(asked, wanted.value)
    return Question(test, True)


def _parses_nothing(asked: Term) -> bool:
    """The root's name is at hand, and so for most ops is that they lack a meaning."""
    return asked is _ROOT_NAME or (asked.args == (ROOT,) and meaning_asked(asked) is not None)


class _Tree:
    """The decision tree of some rules. Once it has been walked often, it becomes Python code."""

    def __init__(self, root: DecisionNode, answers: Answers) -> None:
        self.walk: Walk = self._walk_and_count
        self._root = root
        self._answers = answers
        self._terms_left = _WALKS_BEFORE_GENERATING * len(answers)

    def _walk_and_count(self, env: Environment) -> list[Reached]:
        if self._terms_left <= 0:
            self.walk = generated_walk(self._root)
            return self.walk(env)
        reached = self._root.walk(env)
        self._terms_left -= len(env)
        return reached

    @cached_property
    def non_local_questions(self) -> Answers:
        non_local: set[Term] = set()
        for subterm in subterms(self._answers):
            if subterm.builtin and (
                subterm.builtin.reach not in NEARBY or not non_local.isdisjoint(subterm.args)
            ):
                non_local.add(subterm)
        return {asked: wanted for asked, wanted in self._answers.items() if asked in non_local}


class Matcher:
    """Finds the rules that match at an op. It grows the tree for an op name on first use."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        self._ranks = {rule: rank for rank, rule in enumerate(rules)}
        self._anywhere: list[Rule] = []
        self._by_name: dict[str, list[Rule]] = {}
        for rule in rules:
            names = rule.graph.root_names
            if names is None:
                self._anywhere.append(rule)
            for name in dict.fromkeys(names or ()):
                self._by_name.setdefault(name, []).append(rule)
        self._trees: dict[str, _Tree | None] = {}
        self._trees_by_rules: dict[tuple[Rule, ...], _Tree] = {}

    def candidates(self, op_name: str) -> list[Rule]:
        rules = self._by_name.get(op_name, []) + self._anywhere
        return sorted(rules, key=self._ranks.__getitem__)

    def is_root(self, op_name: str) -> bool:
        return op_name in self._by_name or bool(self._anywhere)

    def matches(self, op: Op, facts: SizeFacts) -> list[Match]:
        """One match for each pattern that matches at `op`, the winner first."""
        return self.attempt(op, environment(op, facts)) or []

    def attempt(self, op: Op, env: Environment) -> list[Match] | None:
        """As `matches`, but None if the tree alone has ruled out every rule."""
        tree = self._trees[op.name] if op.name in self._trees else self._tree(op.name)
        if tree is None:
            return None
        try:
            reached = tree.walk(env)
            return self._confirmed(sorted(reached), op, env) if reached else None
        except MalformedError as error:
            raise PdlError(f"cannot match this {op.name}: {error}", op.location) from None

    def non_local_questions(self, op_name: str) -> Answers:
        """Of a tree that has been tried, those whose answers a distant change can alter."""
        tree = self._trees[op_name]
        return tree.non_local_questions if tree else {}

    @staticmethod
    def _confirmed(reached: list[Reached], op: Op, shared: Environment) -> list[Match]:
        matches: list[Match] = []
        for _, rule, tests in reached:
            if matches and matches[-1].rule.name == rule.name:
                continue
            # A search binds variables, which rules do not share.
            env = dict(shared) if tests else shared
            try:
                if not op.opaque and (not tests or all(evaluate(t, env) is True for t in tests)):
                    matches.append(Match(rule, op, env))
            except NativeError as error:
                raise error.report(rule.name, op) from error.__cause__
        return matches

    def _tree(self, op_name: str) -> _Tree | None:
        rules = tuple(rule for rule in self.candidates(op_name) if not rule.switched_off)
        if rules and rules not in self._trees_by_rules:
            self._trees_by_rules[rules] = self._grow(rules)
        tree = self._trees[op_name] = self._trees_by_rules.get(rules)
        return tree

    def _grow(self, rules: Sequence[Rule]) -> _Tree:
        """The most asked questions go nearest the root, after those that parse nothing."""
        asked = Counter(question(test.term).asked for rule in rules for test in rule.tests)
        order = {
            term: (not _parses_nothing(term), -count, position)
            for position, (term, count) in enumerate(asked.items())
        }
        root = DecisionNode()
        answers: dict[Term, set[object]] = {}
        for rule in rules:
            # Every rule asks this, and it costs a parse, so it is asked last and once.
            tests = [test.term for test in rule.tests if test.term is not _ROOT_IS_READ]
            unshared = [test for test in tests if test.late]
            shared = [question(test) for test in tests if test not in unshared]
            node = root
            for asked_term, answer in sorted(shared, key=lambda pair: order[pair.asked]):
                answers.setdefault(asked_term, set()).add(answer)
                children = node.switches.setdefault(asked_term, {})
                node = children.get(answer) or children.setdefault(answer, DecisionNode())
            node.finished.append(Reached(self._ranks[rule], rule, unshared))
        return _Tree(root, answers)
