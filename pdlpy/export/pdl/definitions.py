"""What the definitions of a pattern's ops say of its types. Valid IR has all of that anyway."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pdlpy.dialects.definition import OpDefinition
from pdlpy.dialects.signature import divide, grouped
from pdlpy.dialects.type_equations import fixed_count
from pdlpy.dialects.type_rules import Constraint, Fixed, SameAs, TypeOfAttribute, TypeRule
from pdlpy.export.pdl.graph import PdlGraph, PdlNode
from pdlpy.ir.literals.parse import parse_type
from pdlpy.ir.types import Type
from pdlpy.rules import builtins as fn
from pdlpy.rules.builtins.ops import OPERAND_SIDE, RESULT_SIDE


class _Grouped(NamedTuple):
    rule: TypeRule
    values: Sequence[PdlNode]


def result_count(definition: OpDefinition) -> int | None:
    """If every such op has the same."""
    if not (definition.is_exact and definition.signature):
        return None
    return fixed_count(definition.signature.results)


def tie_types(graph: PdlGraph, op: PdlNode) -> None:
    count = result_count(graph.definition(op))
    if count is not None:
        graph.fix(graph.part(op, fn.RESULT_COUNT), count)
    groups = groups_of(graph, op)
    for rule, values in groups.values():
        for value in values:
            match rule:
                case Fixed(text):
                    graph.fix(graph.type_of(value), parse_type(text))
                case SameAs(name) if name in groups and groups[name].values:
                    graph.merge(graph.type_of(groups[name].values[0]), graph.type_of(value))
                case TypeOfAttribute(key) if attribute := op.get(fn.ATTR_OF, key):
                    graph.merge(graph.type_of(value), graph.part(attribute, fn.ATTR_TYPE))


def allows(graph: PdlGraph, node: PdlNode, type_: Type) -> bool:
    """Whether the ops that have a value of this node's type can have it of that type."""
    return all(constraint.accepts(type_) for constraint in _constraints(graph, node.leader))


def _constraints(graph: PdlGraph, node: PdlNode) -> Iterator[Constraint]:
    for op in graph.ops():
        for rule, values in groups_of(graph, op).values():
            if isinstance(rule, Constraint) and any(
                value.get(fn.TYPE_OF) is node for value in values
            ):
                yield rule


def groups_of(graph: PdlGraph, op: PdlNode) -> dict[str, _Grouped]:
    """Those groups of the op's signature whose values the pattern shows."""
    definition = graph.definition(op)
    if not (definition.is_exact and definition.signature):
        return {}
    found: dict[str, _Grouped] = {}
    signature = definition.signature
    for side, groups in (OPERAND_SIDE, signature.operands), (RESULT_SIDE, signature.results):
        count = op.known(side.length)
        if count is not None:
            values = grouped(groups, graph.values(op, side), divide(groups, count)) or {}
            found |= {
                group.name: _Grouped(group.type, values[group.name]) for group in groups if values
            }
    return found
