"""Matches in a module that is being rewritten, and keeps what the rewrites leave true.

Three things outlive a match: the facts about sizes, the indexes of users, and the ops at which
every rule failed. Such an op fails again, unless something near it has changed, or a non-local
question such as `uses(op)` now has an answer that some rule wants. Asking just those is cheap.
"""

from collections.abc import Iterable
from typing import Any

from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.ir.nodes import Op
from pdlpy.matcher.evaluate import USERS, Environment, environment, evaluate
from pdlpy.matcher.tree import Match, Matcher
from pdlpy.matcher.users import UserIndexes
from pdlpy.rules.meanings import size_facts
from pdlpy.rules.model import Term


class IncrementalMatcher:
    def __init__(self, matcher: Matcher, is_local: bool) -> None:
        self.is_root = matcher.is_root
        self._matcher = matcher
        self._is_local = is_local  # then an op is matched again only after a change near it
        self._facts = size_facts()
        self.users = UserIndexes()
        self._failures: dict[Op, list[tuple[Term, Any]]] = {}  # with the non-local answers

    def matches(self, op: Op) -> list[Match]:
        env = environment(op, self._facts)
        env[USERS] = self.users
        if op in self._failures:
            if self._still_fails(op, env):
                return []
            del self._failures[op]
        matches = self._matcher.attempt(op, env)
        if matches is None and not self._is_local:
            questions = self._matcher.non_local_questions(op.name)
            self._failures[op] = [(asked, env[asked]) for asked in questions if asked in env]
        return matches or []

    def _still_fails(self, op: Op, env: Environment) -> bool:
        wanted = self._matcher.non_local_questions(op.name)
        try:
            for asked, old in self._failures[op]:
                answer = evaluate(asked, env)
                if answer != old and answer in wanted[asked]:
                    return False
        except MalformedError:
            return False  # the matcher reports it
        return True

    @property
    def follows_operands(self) -> bool:
        """Whether it has kept anything for which it must hear of each op with a new operand."""
        return bool(self.users) or not (self._is_local or self._facts.is_empty)

    def forget_failures(self, ops: Iterable[Op]) -> None:
        if self._failures:
            for op in ops:
                self._failures.pop(op, None)

    def forget_facts(self, ops: Iterable[Op]) -> None:
        for op in ops:
            for value in op.results:
                self._facts.forget(value)
