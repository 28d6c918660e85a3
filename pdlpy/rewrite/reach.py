"""How far from its root a set of rules can see, and so which ops a change can affect."""

from collections.abc import Iterable, Sequence

from pdlpy.ir.nodes import Op, Value
from pdlpy.matcher.tree import question
from pdlpy.rewrite.commit import Changes
from pdlpy.rules.functions import term
from pdlpy.rules.model import Rule
from pdlpy.rules.terms import ROOT, Term, subterms

# These can look anywhere, so a run that has them ends only when a whole sweep finds nothing.
_FAR_SIGHTED = {"python", "some_user", "uses", "op_uses", "parent", "enclosing", "inherited"}
_FROM_FACTS = {"size", "operand_size", "layout", "cast", "loop_count", "loop_dim"}
_VALUES = ("value", "[value]")
_FEW_USES = 8  # a value with more is left to the last sweep, which keeps each change cheap


class Reach:
    def __init__(self, rules: Sequence[Rule]) -> None:
        terms = list(subterms(test.term for rule in rules for test in rule.tests))
        used = {one.fn for one in terms}
        self.counts_uses = bool(used & {"python", "some_user", "uses", "op_uses"})
        self.is_unbounded = bool(used & (_FAR_SIGHTED | _FROM_FACTS))
        hops: dict[Term, int] = {}
        for one in terms:
            hops[one] = (one.fn == "definer") + max((hops.get(a, 0) for a in one.args), default=0)
        self._depth = max(hops.values(), default=0)
        keys = [one.args[1] for one in terms if one.fn == "attr" and one.args[0] is not ROOT]
        keys += [key for one in terms if one.fn == "inherited" for key in one.args[1:]]
        self._any_key = "python" in used or not all(key.constant for key in keys)
        self._keys = {str(key.value).rpartition(":")[2] for key in keys}
        self._uses_facts = bool(used & _FROM_FACTS)
        # A replacement has the type of what it replaces, so rules that ask only for types cannot
        # tell that an operand has changed.
        self._sees_operands = self.is_unbounded or any(
            one.fn not in ("type", "types", "present", "count") and argument.sort in _VALUES
            for one in terms
            for argument in one.args
        )
        self._inner_names = _inner_names(rules)

    def sees(self, op: Op, keys: Iterable[str], root: Op) -> bool:
        """Whether setting these attributes could change a match that is still to be made."""
        if op is not root or self._any_key or not self._keys.isdisjoint(keys):
            return True
        # Facts come from an op's own attributes, which it has from the start.
        syntax = op.parsed()
        return self._uses_facts and bool(syntax and not syntax.entries.keys().isdisjoint(keys))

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
        for one in subterms(test.term for test in rule.tests):
            if one.fn == "definer":
                if term("name", one) not in answers:
                    return None
                names.add(answers[term("name", one)])
    return names
