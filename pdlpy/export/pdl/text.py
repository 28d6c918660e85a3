"""Writes one case as the body of a `pdl.pattern`."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from attrs import evolve

from pdlpy.export.converted import UnsayableError
from pdlpy.export.pattern_language.text import untaken
from pdlpy.export.pdl.graph import PdlNode
from pdlpy.export.pdl.match import CaseMatch
from pdlpy.export.pdl.rewrite import CaseRewrite, CreatedOp, Item, OpenRange
from pdlpy.ir.literals.cursor import quote
from pdlpy.rules import builtins as fn
from pdlpy.rules.builtins.ops import OPERAND_SIDE, RESULT_SIDE
from pdlpy.rules.sorts import TYPE
from pdlpy.source import Location

_VALUE, _TYPE = "!pdl.value", "!pdl.type"
_VALUES, _TYPES = "!pdl.range<value>", "!pdl.range<type>"


class _Handle(NamedTuple):
    name: str
    type: str


def _list(handles: Sequence[_Handle]) -> str:
    names, types = zip(*handles)
    return f"({', '.join(names)} : {', '.join(types)})"


class PatternText:
    def __init__(self, match: CaseMatch, rewrite: CaseRewrite) -> None:
        self._match, self._graph, self._rewrite = match, match.graph, rewrite
        self.remarks: list[str] = []
        self._lines: list[str] = []
        self._indent = "  "
        self._names: dict[PdlNode, str] = {}
        self._constants: dict[object, str] = {}
        self._taken: set[str] = set()
        self._entered: set[PdlNode] = set()
        self._matched: list[PdlNode] = []  # each op after those that it uses
        self._more_operands: dict[PdlNode, PdlNode] = {}
        self._more_results: dict[PdlNode, str] = {}
        self._needed: set[PdlNode] = set()  # the ops that something in the pattern refers to
        self._given: dict[PdlNode, str] = {}
        for name, bound in match.rule.bindings.items():
            if node := self._graph.find(bound):
                self._given.setdefault(node, name)
        items = [item for new in rewrite.created for item in (*new.operands, *(new.types or ()))]
        items += [item for removal in rewrite.removed for item in removal.values or ()]
        self._ranges = [item for item in items if isinstance(item, OpenRange)]

    def lines(self) -> list[str]:
        root, *_ = (self._op(op.leader) for op in self._match.roots)
        self._lines.append(f"  rewrite {root} {{")
        self._indent = "    "
        for new in self._rewrite.created:
            self._new_op(new)
        removals = self._removals()
        for op in dict.fromkeys(op.leader for op in self._match.roots[1:]):
            if op not in self._needed and op is not self._match.roots[0].leader:
                self._lines.append("    // MLIR wants each op of the match to be used.")
                results = self._define("results", f"results of {self._names[op]}")
                self._define("unused", f"range {results} : {_VALUES}")
        return [*self._lines, *removals, "  }"]

    def _define(self, usual: str, text: str, node: PdlNode | None = None) -> str:
        wanted = re.sub(r"\W", "_", self._given.get(node, usual) if node else usual, flags=re.ASCII)
        name = "%" + untaken(wanted if re.match(r"\D", wanted) else f"v{wanted}", self._taken)
        self._lines.append(f"{self._indent}{name} = {text}")
        if node:
            self._names[node] = name
        if node and node.constant:
            self._constants[node.constant] = name
        return name

    def _operation(
        self,
        op: PdlNode,
        operands: Sequence[_Handle],
        attributes: dict[str, str],
        types: Sequence[_Handle],
        prefix: str = "",
    ) -> str:
        name = op.known(fn.NAME)
        text = f"operation {quote(name)}" if name else "operation"
        if operands:
            text += _list(operands)
        if attributes:
            entries = ", ".join(f"{quote(key)} = {value}" for key, value in attributes.items())
            text += f" {{{entries}}}"
        if types:
            text += f" -> {_list(types)}"
        return self._define(prefix + (name or "op").rpartition(".")[2], text, op.leader)

    def _op(self, op: PdlNode) -> str:
        if op in self._names:
            return self._names[op]
        if op in self._entered:
            raise UnsayableError("PDL cannot say that an op uses its own result", op.cause.location)
        self._entered.add(op)
        self._must_be_constant(map(op.get, (fn.NAME, fn.OPERAND_COUNT, fn.RESULT_COUNT)))
        operands = list(map(self._value, self._graph.values(op, OPERAND_SIDE)))
        for start, tail in op.all(fn.OPERANDS).items():
            if start != len(operands) or op.known(fn.OPERAND_COUNT) is not None:
                raise self._match.unsayable(tail.cause, ": a range cannot overlap other operands")
        if op.known(fn.OPERAND_COUNT) is None:
            operands.append(self._tail(op, len(operands)))
        attributes = {key: self._attribute(key, node) for key, node in op.all(fn.ATTR_OF).items()}
        results = self._graph.values(op, RESULT_SIDE)
        types = [self._type(self._graph.type_of(result)) for result in results]
        if op.known(fn.RESULT_COUNT) is None:
            self._more_results[op] = self._define("more_types" if types else "types", "types")
            types.append(_Handle(self._more_results[op], _TYPES))
        self._matched.append(op)
        return self._operation(op, operands, attributes, types)

    def _must_be_constant(self, nodes: Iterable[PdlNode | None]) -> None:
        for node in nodes:
            if node and node.constant is None:
                raise self._match.unsayable(
                    node.cause, ": it can compare this only with a constant"
                )

    def _tail(self, op: PdlNode, start: int) -> _Handle:
        ranges = [
            range_
            for range_ in self._ranges
            if range_.op.leader is op and range_.side is OPERAND_SIDE
        ]
        if start:
            self._check_segments(op, start, is_used=bool(ranges or op.all(fn.OPERANDS)))
        tail = self._more_operands[op] = self._graph.part(op, fn.OPERANDS, start)
        if any(
            range_.are_types
            for range_ in self._ranges
            if tail in range_.op.all(fn.OPERANDS).values()
        ):
            self._graph.part(tail, fn.TYPES_OF)
        if source := tail.get(fn.DEFINER):
            self._needed.add(source)
            return _Handle(self._define("results", f"results of {self._op(source)}", tail), _VALUES)
        if tail not in self._names:
            types = tail.get(fn.TYPES_OF)
            typed = f" : {self._define('types', 'types', types)}" if types else ""
            self._define("rest" if start else "operands", f"operands{typed}", tail)
        return _Handle(self._names[tail], _VALUES)

    def _check_segments(self, op: PdlNode, start: int, is_used: bool) -> None:
        """For an op with segments, MLIR takes a later range for the segment of that number."""
        definition, name = self._graph.definition(op), op.known(fn.NAME)
        if name is None and is_used:
            problem = (
                "in an op with operand segments, MLIR would take the `...` for one; name the op"
            )
            raise UnsayableError(problem, op.cause.location)
        if definition.traits.segmented:
            segments = len(definition.signature.operands) if definition.signature else 0
            if is_used or start >= segments:
                problem = f"MLIR would take the `...` of {name} for a segment; list its operands"
                raise UnsayableError(problem, op.cause.location)

    def _value(self, value: PdlNode) -> _Handle:
        definer, index = value.get(fn.DEFINER), value.known(fn.RESULT_INDEX)
        if definer and index is not None:
            # Each use has a `result` of its own, since MLIR does not compare a second use.
            op = self._op(definer)
            self._needed.add(definer)
            return _Handle(
                self._define(f"{op[1:]}_{index}", f"result {index} of {op}", value), _VALUE
            )
        if part := definer or value.get(fn.RESULT_INDEX):
            raise self._match.unsayable(
                part.cause, ": it must say which result of which op that is"
            )
        if value not in self._names:
            type_ = value.get(fn.TYPE_OF)
            self._define(
                "operand", f"operand : {self._type(type_).name}" if type_ else "operand", value
            )
        return _Handle(self._names[value], _VALUE)

    def _type(self, type_: PdlNode) -> _Handle:
        if type_.constant in self._constants:
            self._names.setdefault(type_, self._constants[type_.constant])
        if type_ not in self._names:
            if type_.constant is None and type_.parts:
                cause = next(iter(type_.parts.values())).cause
                raise self._match.unsayable(
                    cause, ": it has only whole types, with all their sizes"
                )
            self._define("type", f"type : {type_.constant}" if type_.constant else "type", type_)
        return _Handle(self._names[type_], _TYPE)

    def _attribute(self, key: str, attribute: PdlNode) -> str:
        if attribute.constant in self._constants:
            self._names.setdefault(attribute, self._constants[attribute.constant])
        if attribute not in self._names:
            text, type_ = "attribute", attribute.get(fn.ATTR_TYPE)
            if attribute.constant:
                text += f" = {attribute.constant}"
            elif type_:
                text += f" : {self._type(type_).name}"
            self._define(key.rpartition(".")[2], text, attribute)
        return self._names[attribute]

    def _is_at_hand(self, node: PdlNode) -> bool:
        return node.leader in self._names or node.leader.constant is not None

    def _at_hand(self, node: PdlNode, location: Location) -> PdlNode:
        if not self._is_at_hand(node):
            raise UnsayableError(f"PDL cannot compute {self._match.shown(node.term)}", location)
        return node.leader

    def _handles(self, items: Iterable[Item], location: Location) -> list[_Handle]:
        handles = []
        for item in items:
            if isinstance(item, OpenRange):
                handles += self._rest(evolve(item, op=self._at_hand(item.op, location)), location)
            elif item.term.sort is TYPE:
                handles.append(self._type(self._at_hand(item, location)))
            elif item.leader in self._names:
                handles.append(_Handle(self._names[item.leader], _VALUE))
            else:
                self._at_hand(item.get(fn.DEFINER) or item, location)
                handles.append(self._value(item.leader))
        return handles

    def _rest(self, rest: OpenRange, location: Location) -> list[_Handle]:
        op, side, start, are_types = rest.op, rest.side, rest.start, rest.are_types
        is_open = op.known(side.length) is None
        if is_open and side is RESULT_SIDE and not are_types:
            self._needed.add(op)
            name = self._names[op]
            text = f"results {start} of {name} -> {_VALUES}" if start else f"results of {name}"
            return [_Handle(self._define("results", text), _VALUES)]
        values = self._graph.values(op, side)[start:]
        handles = self._handles(map(self._graph.type_of, values) if are_types else values, location)
        if not is_open:
            return handles
        if op not in self._matched:
            raise UnsayableError("PDL cannot take that range from a new op", location)
        if side is RESULT_SIDE:
            return [*handles, _Handle(self._more_results[op], _TYPES)]
        tail = self._more_operands[op]
        wanted = self._at_hand(self._graph.part(tail, fn.TYPES_OF) if are_types else tail, location)
        return [*handles, _Handle(self._names[wanted], _TYPES if are_types else _VALUES)]

    def _new_op(self, new: CreatedOp) -> None:
        operands = self._handles(new.operands, new.location)
        attributes = {
            key: self._attribute(key, self._at_hand(attribute, new.location))
            for key, attribute in new.attributes.items()
        }
        types = new.types
        if types is None:
            implied = list(map(self._graph.type_of, self._graph.values(new.op, RESULT_SIDE)))
            is_known = new.op.known(fn.RESULT_COUNT) and all(map(self._is_at_hand, implied))
            types = [*implied] if is_known else []
            if not is_known:
                name = new.op.known(fn.NAME)
                self.remarks.append(f"MLIR must infer the result types of the new {name}")
        self._operation(new.op, operands, attributes, self._handles(types, new.location), "new_")

    def _removals(self) -> list[str]:
        """They come last, since MLIR frees an op at once. An op goes before those that it uses."""
        replaced, erased = [], []
        for op, values, location in self._rewrite.removed:
            op = self._at_hand(op, location)
            self._needed.add(op)
            if values:
                replaced.append(
                    f"    replace {self._names[op]} with {self._with(values, location)}"
                )
            else:
                erased.append(op)
        erased.sort(key=self._matched.index, reverse=True)
        return [*replaced, *(f"    erase {self._names[op]}" for op in erased)]

    def _with(self, values: list[Item], location: Location) -> str:
        nodes = [item.leader if isinstance(item, PdlNode) else item for item in values]
        for new in self._rewrite.created:
            op = new.op.leader
            whole: Sequence[Item] = [OpenRange(new.op, RESULT_SIDE, 0, are_types=False)]
            if op.known(fn.RESULT_COUNT) and whole != values:
                whole = self._graph.values(op, RESULT_SIDE)
            if nodes == whole:
                return self._names[op]
        return _list(self._handles(values, location))
