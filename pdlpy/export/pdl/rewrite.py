"""Symbolic execution of a rule's actions on the graph of one case. It leaves a list of steps.

Where pdlpy would refuse the rewrite for a missing value or a wrong type, the match asks for it.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from pdlpy import limits
from pdlpy.dialects.definition import OpDefinition
from pdlpy.dialects.new_attributes import bare_value, in_kind, typed_value, with_segments
from pdlpy.dialects.reading import SEGMENTS
from pdlpy.dialects.verify import Candidate
from pdlpy.export.converted import UnsayableError
from pdlpy.export.pdl import choices
from pdlpy.export.pdl.definitions import result_count
from pdlpy.export.pdl.folding import SIDE_OF_RANGE
from pdlpy.export.pdl.graph import NeverError, PdlNode, is_place
from pdlpy.export.pdl.match import CaseMatch
from pdlpy.records import frozen
from pdlpy.rules import builtins as fn
from pdlpy.rules.builtins.ops import OPERAND_SIDE, RESULT_SIDE, Side
from pdlpy.rules.model import Term
from pdlpy.rules.rule import (
    Action,
    Annotate,
    Assign,
    Attributes,
    Branch,
    Create,
    Erase,
    Loop,
    Replace,
    Test,
)
from pdlpy.rules.sorts import OP
from pdlpy.rules.terms import ROOT, literal, make_term, variable
from pdlpy.source import Location


@frozen
class OpenRange:
    """An op's operands or results from some index on, or their types, of an unknown number."""

    op: PdlNode
    side: Side
    start: int
    are_types: bool


Item = PdlNode | OpenRange


@frozen
class CreatedOp:
    """Types of None follow from its definition."""

    op: PdlNode
    operands: list[Item]
    attributes: dict[str, PdlNode]
    types: list[Item] | None
    location: Location


class Removal(NamedTuple):
    """An op that is replaced by the values, or erased if they are None."""

    op: PdlNode
    values: list[Item] | None
    location: Location


class CaseRewrite:
    def __init__(self, match: CaseMatch) -> None:
        self.matched = list(match.graph.ops())
        self.created: list[CreatedOp] = []
        self.removed: list[Removal] = []
        self._match, self._graph = match, match.graph
        self._assigned: dict[Term, Term] = {}
        self._steps = 0
        self._run(match.rule.actions)
        if not self.removed:
            raise UnsayableError(
                "it replaces and erases nothing, so MLIR would apply it again and again"
            )
        for new in self.created:
            self._complete(new)

    def _refuse(self, reason: str) -> UnsayableError:
        return UnsayableError(reason, self._graph.cause.location)

    def _run(self, actions: Sequence[Action]) -> None:
        for action in actions:
            self._graph.cause = Test(ROOT, action.location)
            self._steps += 1
            if self._steps > limits.LOOP_STEPS:
                raise self._refuse(f"it takes more than the limit of {limits.LOOP_STEPS:,} steps")
            match action:
                case Create() | Annotate() if action.passed_on:
                    raise self._refuse("PDL names each attribute, and cannot pass on a dictionary")
                case Create():
                    self._create(action)
                case Replace():
                    self._replace(action)
                case Erase():
                    self._erase(action)
                case Annotate():
                    self._annotate(action)
                case Assign():
                    if action.value.builtin in fn.PLAIN_REWRITES:
                        raise self._refuse(f"PDL has no counterpart of `{action.value.builtin}`")
                    if action.value.uses_python:
                        raise self._refuse(f"{self._match.shown(action.value)} calls Python")
                    self._assigned[action.variable] = self._folded(action.value)
                case Branch():
                    self._run(action.then if self._constant(action.condition) else action.otherwise)
                case Loop():
                    self._loop(action)

    def _loop(self, loop: Loop) -> None:
        items = self._folded(loop.items)
        if items.builtin is not fn.LIST_OF:
            raise self._refuse(f"PDL has no loop over {self._match.shown(loop.items)}")
        for item in items.args:
            self._run([Assign(loop.variable, item, loop.location), *loop.body])

    def _folded(self, term: Term) -> Term:
        folded = self._match.folded(term, self._assigned)
        if folded.constant and folded.value is None:
            raise NeverError
        return folded

    def _cannot_compute(self, term: Term) -> UnsayableError:
        return self._refuse(f"PDL cannot compute {self._match.shown(term)}")

    def _constant(self, term: Term) -> Any:
        folded = self._folded(term)
        if not folded.constant:
            raise self._cannot_compute(term)
        return folded.value

    def _node(self, term: Term) -> PdlNode:
        folded = self._folded(term)
        if not is_place(folded):
            raise self._cannot_compute(term)
        if folded.builtin in (fn.ATTR_OF, fn.OPERAND) and not self._graph.find(folded):
            op = self._graph.find(folded.args[0]) if folded.builtin is fn.OPERAND else None
            self._match.is_narrowed |= not (op and folded.args[1].value < op.listed(OPERAND_SIDE))
        return self._graph.node(folded)

    def _items(self, terms: Sequence[Term]) -> Iterator[Item]:
        for term in map(self._folded, terms):
            values = term.args[0] if term.builtin is fn.TYPES_OF else term
            if term.builtin in (fn.LIST_OF, fn.JOIN):
                yield from self._items(term.args)
            elif values.builtin in SIDE_OF_RANGE:
                side, op = SIDE_OF_RANGE[values.builtin], self._node(values.args[0])
                start = self._constant(values.args[1])
                if start < 0 or op.known(side.length) is not None:
                    raise self._cannot_compute(term)
                if start:
                    self._graph.part(op, side.one, start - 1)
                yield OpenRange(op, side, start, are_types=values is not term)
            else:
                yield self._node(term)

    def _attributes(self, entries: Attributes) -> dict[str, PdlNode]:
        return {self._constant(key): self._node(value) for key, value in entries}

    def _annotate(self, action: Annotate) -> None:
        op = self._node(action.op)
        new = next((new_op for new_op in self.created if new_op.op is op), None)
        if new is None:
            raise self._refuse(
                "PDL cannot `annotate` an op that is already there; a tuning spec can"
            )
        new.attributes.update(self._attributes(action.attributes))

    def _create(self, action: Create) -> None:
        graph, name = self._graph, self._constant(action.name)
        definition = graph.catalog.find(name)
        if action.regions or definition.body or definition.traits.has_regions:
            raise self._refuse(f"PDL cannot give the new {name} its region")
        operands = list(self._items(action.operands))
        attributes = self._attributes(action.attributes)
        types = None if action.types is None else list(self._items(action.types))
        if types is None and not definition.implies_results:
            raise self._refuse(f"the result types of the new {name} are not given")
        made = self._assigned[action.variable] = variable(next(self._match.new_variables), OP)
        op = graph.node(made)
        graph.fix(graph.part(op, fn.NAME), name)
        if (values := _single(operands)) is not None:
            self._merge_all(op, OPERAND_SIDE, values)
        if types is None:
            self._imply_types(op, definition, values)
        elif (singles := _single(types)) is not None:
            self._give_types(op, singles)
        elif (results := result_count(definition)) is not None and (source := _source(types)):
            graph.fix(graph.part(source, fn.RESULT_COUNT), results)
        self.created.append(CreatedOp(op, operands, attributes, types, action.location))
        self._match.settle()
        self._share_types(self.created[-1])

    def _merge_all(self, op: PdlNode, side: Side, values: Sequence[PdlNode]) -> None:
        self._graph.fix(self._graph.part(op, side.length), len(values))
        for value, place in zip(values, self._graph.values(op, side)):
            self._graph.merge(value, place)

    def _give_types(self, op: PdlNode, types: Sequence[PdlNode]) -> None:
        graph = self._graph
        graph.fix(graph.part(op, fn.RESULT_COUNT), len(types))
        for type_, result in zip(types, graph.values(op, RESULT_SIDE)):
            graph.merge(type_, graph.type_of(result))

    def _imply_types(
        self, op: PdlNode, definition: OpDefinition, operands: list[PdlNode] | None
    ) -> None:
        """Beyond those that are another value's type or a fixed one, which `settle` finds."""
        if not operands:
            return
        graph = self._graph
        types = list(map(graph.type_of, operands))
        if definition.traits.usual_result:
            for other in types[1:]:
                graph.merge(types[0], other)
        constants = [type_.leader.constant for type_ in types]
        if definition.traits.usual_result == "same":
            self._give_types(op, types[:1])
        elif all(constants) and (implied := Candidate(definition, constants, {}).implied_results()):
            self._give_types(op, [graph.node(literal(type_)) for type_ in implied])

    def _share_types(self, new: CreatedOp) -> None:
        """Each result that is taken of an op with another op's types must be one of that op too."""
        if new.types is None or _single(new.types) is not None:
            return
        graph, source = self._graph, _source(new.types)
        for index, result in new.op.all(fn.RESULT).items():
            if source is None:
                raise UnsayableError("PDL cannot tell that this op has that result", new.location)
            graph.merge(graph.type_of(graph.part(source, fn.RESULT, index)), graph.type_of(result))

    def _erase(self, action: Erase) -> None:
        """PDL cannot ask whether a result is in use."""
        op = self._node(action.op)
        if op.known(fn.RESULT_COUNT) is None and not op.all(fn.RESULT):
            has_none = make_term(fn.EQ, make_term(fn.RESULT_COUNT, op.term), 0)
            raise choices.ChoiceError([has_none], f"it erases {named(op)} only if it has no result")
        self.removed.append(Removal(op, None, action.location))

    def _replace(self, action: Replace) -> None:
        graph, op, items = self._graph, self._node(action.op), list(self._items(action.values))
        if (values := _single(items)) is not None:
            graph.fix(graph.part(op, fn.RESULT_COUNT), len(values))
            for result, value in zip(graph.values(op, RESULT_SIDE), values):
                old, new = graph.type_of(result), graph.type_of(value)
                self._match.is_narrowed |= (old.constant or old) != (new.constant or new)
                graph.merge(old, new)
        elif not any(
            items == [OpenRange(new.op, RESULT_SIDE, 0, False)]
            and _source(new.types or []) is op.leader
            for new in self.created
        ):
            raise self._refuse(
                f"MLIR would replace {named(op)} even by values of another number or type"
            )
        elif not (op.known(fn.NAME) or op.all(fn.RESULT)) and op.known(fn.RESULT_COUNT) is None:
            has_one = make_term(fn.PRESENT, make_term(fn.RESULT, op.term, 0))
            note = "it takes no op that has no result, since that may end its block"
            raise choices.ChoiceError([has_one], note)
        self.removed.append(Removal(op, items, action.location))
        self._match.settle()

    def _complete(self, new: CreatedOp) -> None:
        """Spells its attributes out, as `apply` does when it makes the op."""
        graph, definition = self._graph, self._graph.definition(new.op)
        graph.cause = Test(ROOT, new.location)
        self._share_types(new)
        given = {
            key: node.leader.constant
            for key, node in new.attributes.items()
            if node.leader.constant
        }
        constants = in_kind(definition, given)
        if definition.traits.segmented and SEGMENTS not in new.attributes:
            operands = new.op.known(fn.OPERAND_COUNT)
            if operands is not None:
                constants = with_segments(definition, operands, constants)
            if SEGMENTS not in constants:
                raise self._refuse(f"PDL cannot work out the {SEGMENTS} of {named(new.op)}")
        if new.types is not None and (bare := bare_value(definition, constants)):
            type_ = graph.type_of(graph.part(new.op, fn.RESULT, 0))
            if type_.constant is None:
                raise choices.for_new_constant(graph, type_, constants[bare].value)
            if not choices.number_in(type_.constant, constants[bare].value):
                raise NeverError
            constants |= typed_value(definition, constants, [type_.constant])
        new.attributes.update(
            {key: graph.node(literal(constant)) for key, constant in constants.items()}
        )
        for key, attribute in new.attributes.items():
            graph.merge(attribute, graph.part(new.op, fn.ATTR_OF, key))
        self._match.settle()


def named(op: PdlNode) -> str:
    return f"the {op.known(fn.NAME) or 'op'}"


def _single(items: Sequence[Item]) -> list[PdlNode] | None:
    """The items, unless there is a range among them."""
    nodes = [item for item in items if isinstance(item, PdlNode)]
    return nodes if len(nodes) == len(items) else None


def _source(types: Sequence[Item]) -> PdlNode | None:
    """The op whose result types are just these."""
    match types:
        case [OpenRange(op, side, 0)] if side is RESULT_SIDE:
            return op.leader
    return None


def definers(item: Item) -> list[PdlNode | None]:
    if isinstance(item, PdlNode):
        return [item.get(fn.DEFINER)]
    if item.side is RESULT_SIDE:
        return [item.op.leader]
    listed = [node for index, node in item.op.all(fn.OPERAND).items() if index >= item.start]
    return [node.get(fn.DEFINER) for node in (*listed, *item.op.all(fn.OPERANDS).values())]
