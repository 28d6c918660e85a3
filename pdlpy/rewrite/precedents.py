"""Repeats a rewrite that has been checked before, where its outcome cannot be different.

Many rules only put one op in place of another, on the same operands. The new op then stands where
the old one did, and can use what that used. Whether it is valid depends on names and types alone.
So the first such rewrite is planned and checked in full, and the like ones after it are copies.
"""

from collections.abc import Hashable

from attrs import frozen

from pdlpy.dialects.hints import telling_keys
from pdlpy.dialects.registry import definition_of
from pdlpy.ir import drafts
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.nodes import Op
from pdlpy.ir.types import Type
from pdlpy.matcher.tree import Match
from pdlpy.rewrite.legality.definitions import stands_anywhere
from pdlpy.rewrite.plan import Plan
from pdlpy.rules import builtins as fn
from pdlpy.rules.meanings import possible_meanings
from pdlpy.rules.model import Term
from pdlpy.rules.rule import Create, Replace, Rule
from pdlpy.rules.terms import ROOT, make_term

_OPERANDS = fn.OPERAND, fn.OPERANDS
_VALUES = *_OPERANDS, fn.RESULT, fn.RESULTS


@frozen
class _Precedent:
    """The new op of a plan that passed all checks."""

    name: str
    positions: list[int]  # of its operands, among those of the root
    attributes: dict[str, Attribute]
    types: list[Type]


class Precedents:
    """The plans of one run that can be copied, by all that they depend on."""

    def __init__(self) -> None:
        self._swaps: dict[Rule, bool] = {}
        self._known: dict[Hashable, _Precedent] = {}

    def _circumstances(self, rule: Rule, root: Op) -> Hashable | None:
        """Equal for two rewrites of which one can be a copy of the other. None if it cannot."""
        if rule not in self._swaps:
            self._swaps[rule] = _only_swaps(rule)
        if not self._swaps[rule]:
            return None
        block, results = root.block, root.results
        if root.regions or root is block.last or not results:
            return None
        if possible_meanings(root):
            return None  # what it adds to is another op's result
        key = [rule, root.name, block.parent and block.parent.name, len(results)]
        key += map(root.attribute, telling_keys(root.name, definition_of(root)))
        for value in (*root.operand_list, *results):
            type_ = value.type
            if type_ is None:
                return None
            key.append(type_.text)  # equal types can be spelt differently
        for value in root.operand_list:
            if value.definition is root:
                return None  # in a graph region, an op can use its own result
        return tuple(key)

    def copy(self, match: Match) -> Plan | None:
        """A plan that needs no check, if there is one to copy."""
        root = match.op
        known = self._known.get(self._circumstances(match.rule, root))
        if known is None:
            return None
        operands = list(map(root.operand_list.__getitem__, known.positions))
        attributes = known.attributes.copy()
        op = drafts.draft_op(known.name, root.block, root.offset, operands, attributes, known.types)
        plan = Plan(root, matched=[root])
        plan.created[op] = plan.made[op] = plan.erased[root] = None
        plan.replaced[root] = list(op.results)
        return plan

    def remember(self, match: Match, plan: Plan) -> None:
        """The plan has passed its checks."""
        circumstances = self._circumstances(match.rule, match.op)
        if circumstances is None:
            return
        (op,), operands = plan.created, plan.root.operand_list
        # With one value in two places, the plan does not show which of them the rule meant.
        position = {value: index for index, value in enumerate(operands)}
        if len(position) == len(operands) and stands_anywhere(op):
            self._known[circumstances] = _Precedent(
                op.name,
                [position[value] for value in op.operand_list],
                dict(op.set_attributes),
                [value.type for value in op.results if value.type],
            )


def _only_swaps(rule: Rule) -> bool:
    """Whether it replaces its one op with one new op, made of that op's operands and types."""
    match rule.actions:
        case (Create() as new, Replace() as replace):
            fixed = [new.name, *(part for entry in new.attributes for part in entry)]
            return (
                rule.ops == (ROOT,)
                and not (rule.requires or new.regions or new.passed_on)
                and replace.op is ROOT
                and replace.values == (make_term(fn.RESULTS, new.variable, 0),)
                and all(term.constant for term in fixed)
                and all(
                    operand.builtin in _OPERANDS and _is_of_root(operand)
                    for operand in new.operands
                )
                and all(type_.constant or _is_type_of_root(type_) for type_ in new.types or ())
            )
    return False


def _is_of_root(value: Term) -> bool:
    return value.builtin in _VALUES and value.args[0] is ROOT and value.args[1].constant


def _is_type_of_root(type_: Term) -> bool:
    return type_.builtin in (fn.TYPE_OF, fn.TYPES_OF) and _is_of_root(type_.args[0])
