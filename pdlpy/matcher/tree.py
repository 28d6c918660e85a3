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
A node is compiled when an op first gets to it, with the runs of single answers below it as `if`s.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from attrs import Factory, define

from pdlpy.analysis.sizes.inference import SizeFacts
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.ir.nodes import Op
from pdlpy.matcher.compiler import Function, evaluate
from pdlpy.matcher.environment import FACTS, USERS, Environment
from pdlpy.matcher.users import UserIndexes
from pdlpy.rules import builtins as fn
from pdlpy.rules.meanings import meaning_asked
from pdlpy.rules.model import Term
from pdlpy.rules.natives import NativeError
from pdlpy.rules.rule import Rule
from pdlpy.rules.sorts import BOOL
from pdlpy.rules.terms import ROOT, make_term
from pdlpy.source import PdlError

_ROOT_NAME = make_term(fn.NAME, ROOT)
_ROOT_IS_READ = make_term(fn.IS_READ, ROOT)
# Past these, a node gets a function of its own, which costs nothing unless an op gets there.
_MOST_LEVELS, _MOST_LINES = 8, 200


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


class _Reached(NamedTuple):
    """A rule whose shared tests have all passed. `rank` is its place among the rules."""

    rank: int
    rule: Rule
    unshared: list[Term]


@define(eq=False)
class _Node:
    """A point in the tree: the rules that end here, and the questions that lead on."""

    switches: dict[Term, dict[Any, _Node]] = Factory(dict)
    finished: list[_Reached] = Factory(list)
    walk: Callable[[Environment, list[_Reached]], None] | None = None

    def compiled(self) -> Callable[[Environment, list[_Reached]], None]:
        """A function that adds to a list each rule that the op reaches from here."""
        function = Function("env, reached")
        self._write(function, level=0)
        self.walk = walk = function.finish()
        return walk

    def _write(self, function: Function, level: int) -> None:
        if self.finished:
            function.line(f"reached += {function.name(self.finished)}")
        for asked, children in self.switches.items():
            found = function.value(asked)
            if len(children) > 1 or level > _MOST_LEVELS or len(function.lines) > _MOST_LINES:
                function.line(f"if node := {function.name(children)}.get({found}):")
                function.line(" (node.walk or node.compiled())(env, reached)")
                continue
            ((answer, child),) = children.items()
            equals = "is" if asked.sort is BOOL and type(answer) is bool else "=="
            with function.block(f"if {found} {equals} {function.name(answer)}:"):
                function.assume(asked, is_true=answer is True)
                _Node._write(child, function, level + 1)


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
        self.root_names = None if self._anywhere else self._by_name.keys()  # None for any
        self._trees: dict[str, _Node | None] = {}
        self._trees_by_rules: dict[tuple[Rule, ...], _Node] = {}

    def candidates(self, op_name: str) -> list[Rule]:
        rules = self._by_name.get(op_name, []) + self._anywhere
        return sorted(rules, key=self._ranks.__getitem__)

    def matches(self, op: Op, facts: SizeFacts, users: UserIndexes | None = None) -> list[Match]:
        """One match for each pattern that matches at `op`, the winner first."""
        tree = self._trees[op.name] if op.name in self._trees else self._tree(op.name)
        if tree is None:
            return []
        env: Environment = {ROOT: op, FACTS: facts, USERS: users}
        reached: list[_Reached] = []
        try:
            (tree.walk or tree.compiled())(env, reached)
            return self._confirmed(reached, op, env) if reached else []
        except MalformedError as error:
            raise PdlError(f"cannot match this {op.name}: {error}", op.location) from None

    @staticmethod
    def _confirmed(reached: list[_Reached], op: Op, shared: Environment) -> list[Match]:
        matches: list[Match] = []
        if op.opaque:
            return matches
        reached.sort()
        for _, rule, tests in reached:
            if matches and matches[-1].rule.name == rule.name:
                continue
            # A search binds variables, which rules do not share.
            env = dict(shared) if any(test.free_variables for test in tests) else shared
            try:
                if not tests or all(evaluate(test, env) is True for test in tests):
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
        asked = Counter(question(test.term).asked for rule in rules for test in rule.tests)
        order = {
            term: (not _parses_nothing(term), -count, position)
            for position, (term, count) in enumerate(asked.items())
        }
        root = _Node()
        for rule in rules:
            # Every rule asks this, and it costs a parse, so it is asked last and once.
            tests = [test.term for test in rule.tests if test.term is not _ROOT_IS_READ]
            unshared = [test for test in tests if test.late]
            shared = [question(test) for test in tests if test not in unshared]
            node = root
            for asked_term, answer in sorted(shared, key=lambda pair: order[pair.asked]):
                children = node.switches.setdefault(asked_term, {})
                node = children.get(answer) or children.setdefault(answer, _Node())
            node.finished.append(_Reached(self._ranks[rule], rule, unshared))
        return root
