"""How far from its root a set of rules can see, and so which ops a change can affect."""

from collections.abc import Iterable, Sequence

from pdlpy.ir.nodes import Op, Value
from pdlpy.matcher.tree import question
from pdlpy.rewrite.commit import Changes
from pdlpy.rules import builtins as fn
from pdlpy.rules.model import Reach, Term
from pdlpy.rules.rule import Rule
from pdlpy.rules.sorts import VALUE
from pdlpy.rules.terms import ROOT, subterms, term

# These can look anywhere, so a run that has them ends only when a whole sweep finds nothing.
_UNBOUNDED = {Reach.FACTS, Reach.SURROUNDINGS, Reach.USERS, Reach.ANYWHERE}
_FEW_USES = 8  # a value with more is left to the last sweep, which keeps each change cheap


class Horizon:
    """What a set of rules can see, put together from the reach of each built-in that they call."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        terms = subterms(test.term for rule in rules for test in rule.conditions)
        calls = {one: one.builtin for one in terms if one.builtin and not one.constant}
        reaches = {builtin.reach for builtin in calls.values()}
        self.counts_uses = bool(reaches & {Reach.USERS, Reach.ANYWHERE})
        self.is_unbounded = bool(reaches & _UNBOUNDED)
        self._uses_facts = Reach.FACTS in reaches
        hops: dict[Term, int] = {}
        keys: list[Term] = []
        for one, builtin in calls.items():
            below = max((hops.get(arg, 0) for arg in one.args), default=0)
            hops[one] = below + 1 if builtin.reach is Reach.DEFINER else below
            # A root that has been annotated is claimed, so its own attributes do not count.
            is_of_root = builtin.reach is Reach.ARGUMENTS and one.args[:1] == (ROOT,)
            if builtin.keys and not is_of_root:
                keys += one.args[builtin.keys]
        self._depth = max(hops.values(), default=0)
        self._any_key = Reach.ANYWHERE in reaches or not all(key.constant for key in keys)
        self._keys = {str(key.value).rpartition(":")[2] for key in keys}
        # A replacement has the type of what it replaces, so rules that ask only for types cannot
        # tell that an operand has changed.
        self._sees_operands = self.is_unbounded or any(
            builtin.reach is not Reach.TYPES and argument.sort.innermost is VALUE
            for one, builtin in calls.items()
            for argument in one.args
        )
        self._inner_names = _inner_names(rules)

    def sees(self, op: Op, keys: Iterable[str], root: Op) -> bool:
        """Whether setting these attributes could change a match that is still to be made."""
        if op is not root or self._any_key or not self._keys.isdisjoint(keys):
            return True
        # Facts come from an op's own attributes, which it has from the start.
        parsed = op.parsed()
        return self._uses_facts and bool(parsed and not parsed.entries.keys().isdisjoint(keys))

    def affected(self, changed: list[Op], changes: Changes) -> Iterable[Op]:
        changed = changed + changes.created
        if self._sees_operands:
            changed += changes.rewired
        if self.counts_uses:
            for value in changes.recounted:
                changed += _neighbours(value)
        found = frontier = dict.fromkeys(op for op in changed if not op.erased)
        for _ in range(self._depth):
            inner = self._inner_names
            passing = [op for op in frontier if inner is None or op.name in inner]
            users = (user for op in passing for value in op.results for user, _ in value.uses)
            frontier = dict.fromkeys(user for user in users if user not in found)
            found = found | frontier
        return found


def _neighbours(value: Value) -> list[Op]:
    holder = value.definition or value.owner.parent
    if value.use_count > _FEW_USES or (holder and holder.erased):
        return []
    return [*filter(None, [value.definition]), *(user for user, _ in value.uses)]


def _inner_names(rules: Sequence[Rule]) -> set[str] | None:
    """The ops that rules look into below their roots, or None for any."""
    names = set()
    for rule in rules:
        answers = dict(question(test.term) for test in rule.tests)
        for one in subterms(test.term for test in rule.conditions):
            if one.builtin and one.builtin.reach is Reach.DEFINER:
                if term(fn.NAME, one) not in answers:
                    return None
                names.add(str(answers[term(fn.NAME, one)]))
    return names
