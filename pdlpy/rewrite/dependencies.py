"""Which ops a change can affect, worked out from the reach of the built-ins that the rules call.

A rule is *local* if it looks only at its root and at the ops that define operands, up to some
number of steps. The largest such number is the rules' *dependency radius*: for
`addi(x, muli(y, constant()))` it is 2. A change can then alter only the matches at the changed op
and at its users, that many steps down. A rule that counts uses, follows sizes or calls Python is
*non-local*. `uses(x) == 1` comes true only as x gains or loses a use, which is *noticed* too. For
any other such rule these ops are only the likely ones, and a sweep of the worklist finds the rest.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple, cast

from pdlpy.ir.nodes import Op, Value
from pdlpy.matcher.tree import question
from pdlpy.rewrite.commit import Changes
from pdlpy.rules import builtins as fn
from pdlpy.rules.model import NEARBY, Reach, Term
from pdlpy.rules.rule import Erase, Replace, Rule
from pdlpy.rules.sorts import VALUE
from pdlpy.rules.terms import ROOT, make_term, subterms

_FEW_USES = 8  # a value with more is left to the last sweep, which keeps each change cheap
_COUNTING = Reach.USERS, Reach.ANYWHERE


class _Watch(NamedTuple):
    """A rule looks at an operand of an op named `user`, and wants it to come from a `definer`.

    None stands for any name.
    """

    user: str | None
    definer: str | None


class Dependencies:
    """What the matches of a set of rules depend on."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        terms = subterms(test.term for rule in rules for test in rule.conditions)
        calls = {term: term.builtin for term in terms if term.builtin and not term.constant}
        reaches = {builtin.reach for builtin in calls.values()}
        self._counts_uses = not reaches.isdisjoint(_COUNTING)
        self.is_local = reaches.issubset(NEARBY)
        self.only_priority = None if self.is_local else _only_priority(rules)
        self._uses_facts = Reach.FACTS in reaches
        hops: dict[Term, int] = {}
        keys: list[Term] = []
        for term, builtin in calls.items():
            below = max((hops.get(arg, 0) for arg in term.args), default=0)
            hops[term] = below + 1 if builtin.reach is Reach.DEFINER else below
            # A root that has been annotated is claimed, so its own attributes do not count.
            is_of_root = builtin.reach is Reach.ARGUMENTS and term.args[:1] == (ROOT,)
            if builtin.keys and not is_of_root:
                keys += term.args[builtin.keys]
        self._radius = max(hops.values(), default=0)
        self._any_key = Reach.ANYWHERE in reaches or not all(key.constant for key in keys)
        self._keys = {str(key.value).rpartition(":")[2] for key in keys}
        # A replacement has the type of what it replaces, so rules that ask only for types cannot
        # tell that an operand has changed.
        self._sees_operands = not self.is_local or any(
            builtin.reach is not Reach.TYPES and argument.sort.innermost is VALUE
            for term, builtin in calls.items()
            for argument in term.args
        )
        self._sought_names = {rule.graph.name(op) for rule in rules for op in rule.graph.searches}
        self._rules = rules
        self._users_looking = cache(self._looking_into)

    def visibly_annotated(self, changes: Changes, root: Op) -> list[Op]:
        """The ops whose new attributes could change a match that is still to be made."""
        if not changes.annotated:
            return []
        annotated = changes.annotated.items()
        return [op for op, keys in annotated if op is not root or self._reads(op, keys)]

    def _reads(self, op: Op, keys: Iterable[str]) -> bool:
        if self._any_key or not self._keys.isdisjoint(keys):
            return True
        # Facts come from an op's own attributes, which it has from the start.
        parsed = op.parsed()
        return self._uses_facts and bool(parsed and not parsed.entries.keys().isdisjoint(keys))

    def could_gain(self, user_name: str, operand: Value) -> bool:
        """Whether a rule might begin to match because an op of this name gets a new operand."""
        definer = operand.definition.name if operand.definition else None
        return not self._watches.isdisjoint(
            _Watch(user, source) for user in (user_name, None) for source in (definer, None)
        )

    @cached_property
    def _watches(self) -> set[_Watch]:
        watches: set[_Watch] = set()
        for rule in self._rules:
            if rule not in self._non_local_rules:
                watches.update(_watches_of(rule))
            else:
                # It may have begun to match unnoticed, and is tried again after any change nearby.
                for names in self._inner_names, rule.graph.root_names:
                    watched: Iterable[str | None] = [None] if names is None else names
                    watches.update(_Watch(name, None) for name in watched)
        return watches

    @cached_property
    def _unnoticed_conditions(self) -> set[Term]:
        if self.is_local:
            return set()
        conditions = {test.term for rule in self._rules for test in rule.conditions}
        return {condition for condition in conditions if not _is_noticed(condition)}

    @cached_property
    def _unnoticed_rules(self) -> list[Rule]:
        """Those that can begin to match without their roots being matched again at once."""
        unnoticed = self._unnoticed_conditions
        return [
            rule for rule in self._rules if any(test.term in unnoticed for test in rule.conditions)
        ]

    @cached_property
    def unnoticed(self) -> set[str | None]:
        """The names of those rules' roots, which a sweep must visit. None stands for any."""
        names: list[Iterable[str | None]] = [
            rule.graph.root_names or [None] for rule in self._unnoticed_rules
        ]
        return set().union(*names)

    @cached_property
    def _non_local_rules(self) -> set[Rule]:
        """Those of them that have operands to look through."""
        rules = self._unnoticed_rules
        return {rule for rule in rules if rule.graph.operand_count(ROOT).exact != 0}

    @cached_property
    def _most_uses(self) -> int:
        """No condition comes true by a value getting more uses than this, or it can wait."""
        unnoticed = subterms(self._unnoticed_conditions)
        if any(term.builtin and term.builtin.reach in _COUNTING for term in unnoticed):
            return _FEW_USES
        terms = subterms(test.term for rule in self._rules for test in rule.conditions)
        return max(_wanted_uses(term) or 0 for term in terms)

    @cached_property
    def _inner_names(self) -> set[str] | None:
        return _inner_names(self._rules)

    @cached_property
    def _looks(self) -> set[_Watch]:
        """Each step that a rule takes from an op into the op that defines an operand."""
        if self._non_local_rules:
            names: Iterable[str | None] = [None] if self._inner_names is None else self._inner_names
            return {_Watch(None, name) for name in names}
        return {look for rule in self._rules for look in _looks_of(rule)}

    def _looking_into(self, name: str) -> set[str | None]:
        """The names of the users to which a change in an op of this name can matter."""
        return {look.user for look in self._looks if look.definer in (name, None)}

    def affected(self, changed: list[Op], changes: Changes) -> Iterable[Op]:
        """The ops that see a change through their operands, or in the uses of a value."""
        if not self._counts_uses:
            rewired = changes.rewired if self._sees_operands else ()
            return self._and_users([*changed, *changes.created, *rewired])
        most = self._most_uses
        near = [*changed, *changes.created, *changes.rewired]
        for value in changes.recounted:
            near += _neighbours(value, most)
        found = self._and_users(near)
        if not self._sought_names:
            return found
        # A search gets from a root to such an op through one of that op's operands.
        sought = (op for op in found if not self._sought_names.isdisjoint((op.name, None)))
        shared = (value for op in sought for value in op.operand_list)
        beside = [other for value in shared for other in _neighbours(value, most)]
        return dict.fromkeys([*found, *self._and_users(beside)])

    def _and_users(self, ops: list[Op]) -> Iterable[Op]:
        found = {op: None for op in ops if not op.erased}
        frontier = list(found)
        for _ in range(self._radius):
            if not frontier:
                break
            passing, frontier = frontier, []
            for op in passing:
                looking = self._users_looking(op.name)
                if not looking:
                    continue
                for value in op.results:
                    for user, _ in value.uses:
                        if user not in found and (None in looking or user.name in looking):
                            found[user] = None
                            frontier.append(user)
        return found


def _only_priority(rules: Sequence[Rule]) -> int | None:
    """The priority of rules that all have the same, and that all replace or erase an op.

    A non-local match is made again when its turn comes, if any rewrite came between. With one
    priority, an op's turn is known without matching, so it need not be matched before that too.
    Python constraints are left out, since a caller can count their calls.
    """
    priorities = {rule.priority for rule in rules}
    for rule in rules:
        takes_an_op_out = any(isinstance(action, Replace | Erase) for action in rule.actions)
        if not takes_an_op_out or any(test.term.uses_python for test in rule.tests):
            return None
    return priorities.pop() if len(priorities) == 1 else None


def _is_noticed(condition: Term) -> bool:
    if condition.builtin in (fn.AND, fn.OR):
        return all(map(_is_noticed, condition.args))
    counts_few = _wanted_uses(condition) is not None
    parts = subterms(question(condition).asked.args if counts_few else [condition])
    return all(part.builtin is None or part.builtin.reach in NEARBY for part in parts)


def _wanted_uses(condition: Term) -> int | None:
    """The n of `uses(x) == n`, if it is small."""
    asked, answer = question(condition)
    is_few = asked is not condition and isinstance(answer, int) and 0 <= answer <= _FEW_USES
    return cast(int, answer) if is_few and asked.builtin in (fn.USES, fn.OP_USES) else None


def _looks_of(rule: Rule) -> Iterator[_Watch]:
    """An op's name never changes, so to ask only for that is not to look into the op."""
    names = rule.graph.named
    for subterm in subterms(test.term for test in rule.conditions):
        if subterm.builtin is fn.NAME:
            continue
        for op in subterm.args:
            if op.builtin is fn.DEFINER:
                value = op.args[0]
                user = names.get(value.args[0]) if value.builtin is fn.OPERAND else None
                yield _Watch(user, names.get(op))


def _watches_of(rule: Rule) -> Iterator[_Watch]:
    names = rule.graph.named
    for subterm in subterms(test.term for test in rule.conditions):
        if subterm.builtin is None or subterm.builtin.reach is Reach.TYPES:
            continue
        for value in subterm.args:
            if value.builtin is fn.OPERAND:
                yield _Watch(names.get(value.args[0]), names.get(make_term(fn.DEFINER, value)))
            elif value.sort.innermost is VALUE and value.builtin not in (fn.RESULT, fn.RESULTS):
                yield _Watch(None, None)


def _neighbours(value: Value, most_uses: int) -> list[Op]:
    holder = value.definition or value.owner.parent
    if (holder and holder.erased) or value.use_count > most_uses:
        return []
    users = [user for user, _ in value.uses]
    return [value.definition, *users] if value.definition else users


def _inner_names(rules: Sequence[Rule]) -> set[str] | None:
    """The ops that rules look into below their roots, or None for any."""
    inner = set()
    for rule in rules:
        names = rule.graph.named
        for subterm in subterms(test.term for test in rule.conditions):
            if subterm.builtin is fn.DEFINER:
                if subterm not in names:
                    return None
                inner.add(names[subterm])
    return inner
