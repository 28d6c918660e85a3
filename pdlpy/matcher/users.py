"""Indexes the users of a much-used value, so that N searches among N users take N steps, not N².

In `s = math.sin(x)` and `c = math.cos(x)`, that c is a `math.cos` is a *filter*: it is true or not
of a user, whichever op is the root. Had the two ops a second operand in common, that would be a
*join*. An index holds the users that pass the filters, by what they bring to the joins.
"""

from __future__ import annotations

from bisect import bisect_left, insort
from collections.abc import Hashable, Iterable, Sequence
from itertools import count

from pdlpy.analysis.sizes.intervals import Size
from pdlpy.ir.nodes import Op, Value
from pdlpy.matcher.compiler import evaluate
from pdlpy.matcher.environment import Environment
from pdlpy.rules import builtins as fn
from pdlpy.rules.build import conjuncts
from pdlpy.rules.model import NEARBY, Reach, Term, Unproved
from pdlpy.rules.terms import ROOT, subterms


class _Conditions:
    """The filters and joins among the conditions of one search."""

    def __init__(self, search: Term) -> None:
        self.user, _, condition = search.args
        self.filters: list[Term] = []
        self.brought: list[Term] = []  # one side of each join, which is about the user
        self.wanted: list[Term] = []  # the other side
        for part in conjuncts(condition):
            if self._is_about_user_alone(part):
                self.filters.append(part)
            elif part.builtin in (fn.SAME, fn.EQ):
                for own, other in part.args, part.args[::-1]:
                    is_outer = not (self.user.variables & other.variables or other.uses_python)
                    is_plain = own.sort.item is None
                    if is_outer and is_plain and self._is_about_user_alone(own):
                        self.brought.append(own)
                        self.wanted.append(other)
        hops: dict[Term, int] = {}
        for part in subterms([*self.filters, *self.brought]):
            is_hop = part.builtin is not None and part.builtin.reach is Reach.DEFINER
            hops[part] = is_hop + max((hops.get(arg, 0) for arg in part.args), default=0)
        self.depth = max(hops.values(), default=0)  # how far above a user they look

    def _is_about_user_alone(self, term: Term) -> bool:
        return term.free_variables == self.user.variables and all(
            subterm is not ROOT and (subterm.builtin is None or subterm.builtin.reach in NEARBY)
            for subterm in subterms([term])
        )

    def key_of(self, user: Op) -> Hashable | None:
        """None for a user that no root can find."""
        env: Environment = {self.user: user}
        if all(evaluate(term, env) is True for term in self.filters):
            return tuple([evaluate(term, env) for term in self.brought])
        return None


class _Index:
    """The users of one value for one search. Each list is in the order of the value's uses."""

    def __init__(self, conditions: _Conditions) -> None:
        self.conditions = conditions
        self._numbers = count()
        self.filed: dict[Op, tuple[int, Hashable | None]] = {}
        self._users: dict[Hashable, list[tuple[int, Op]]] = {}

    def file(self, user: Op) -> None:
        """Take in a new user, or one that has changed or gone."""
        number, old_key = self.filed.pop(user, (next(self._numbers), None))
        if old_key is not None:
            del self._users[old_key][bisect_left(self._users[old_key], (number,))]
        if not user.erased:
            key = self.conditions.key_of(user)
            self.filed[user] = number, key
            if key is not None:
                insort(self._users.setdefault(key, []), (number, user))

    def find(self, key: Hashable) -> Iterable[Op]:
        return (user for _, user in self._users.get(key, ()))


class UserIndexes:
    """Those of one run. Each is made on part use, and then follows the rewrites."""

    def __init__(self) -> None:
        self._conditions: dict[Term, _Conditions] = {}
        self._indexes: dict[Value, dict[Term, _Index]] = {}
        self._filed_in: dict[Op, dict[_Index, None]] = {}
        self._depth = 0

    def __bool__(self) -> bool:
        return bool(self._indexes)

    def candidates(self, search: Term, value: Value, env: Environment) -> Iterable[Op]:
        """In order, at least those users of the value at which the search's condition is true."""
        if search not in self._conditions:
            self._conditions[search] = _Conditions(search)
            self._depth = max(self._depth, self._conditions[search].depth)
        conditions = self._conditions[search]
        key = tuple([evaluate(term, env) for term in conditions.wanted])
        if any(part is None or type(part) is Unproved for part in key):
            return ()
        if any(type(part) in (Size, tuple) for part in key):
            # A dynamic size can be proved equal to another without being the same.
            return dict.fromkeys(user for user, _ in value.uses)
        indexes = self._indexes.setdefault(value, {})
        if search not in indexes:
            index = indexes[search] = _Index(conditions)
            for user, _ in value.uses:
                self._add(user, index)
        return indexes[search].find(key)

    def follow(
        self, replaced: Iterable[Value], gained: Iterable[tuple[Value, Op]], changed: Sequence[Op]
    ) -> None:
        """After a rewrite: `gained` has the new uses in order, and `changed` the ops that have
        gone, or have another operand or attribute."""
        for value in replaced:
            for index in self._indexes.pop(value, {}).values():
                for user in index.filed:
                    del self._filed_in[user][index]
        for value, user in gained:
            for index in self._indexes.get(value, {}).values():
                self._add(user, index)
        for hops in range(self._depth + 1):
            if hops:
                changed = [
                    user for op in changed for result in op.results for user, _ in result.uses
                ]
            for op in dict.fromkeys(changed):
                for index in self._filed_in.get(op, ()):
                    index.file(op)

    def _add(self, user: Op, index: _Index) -> None:
        self._filed_in.setdefault(user, {})[index] = None
        index.file(user)
