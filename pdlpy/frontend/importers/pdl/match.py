"""Translates the matching half of a `pdl.pattern` to tests."""

from collections.abc import Sequence
from itertools import count

from pdlpy import limits
from pdlpy.frontend.importers import iree_natives
from pdlpy.frontend.importers.pdl.natives import missing_native, native_call, native_results
from pdlpy.frontend.importers.rule_ops import (
    UnsupportedError,
    group,
    optional,
    require_read,
    required,
    single,
    strings,
)
from pdlpy.ir.nodes import Op, Value
from pdlpy.rules import build
from pdlpy.rules import builtins as fn
from pdlpy.rules.build import Search
from pdlpy.rules.builtins.ops import OPERAND_SIDE, RESULT_SIDE, Side
from pdlpy.rules.model import Term
from pdlpy.rules.natives import Natives
from pdlpy.rules.rule import Test
from pdlpy.rules.sorts import ATTR, BOOL, OP, TYPE, TYPES, VALUE, VALUES, Sort
from pdlpy.rules.terms import listed, literal, make_term, variable

RESULTS = ("pdl.result", "pdl.results")
_MEETS = {TYPE: fn.TYPE_MEETS, ATTR: fn.ATTR_MEETS}


def maker(value: Value) -> Op:
    if value.definition is None:
        raise UnsupportedError(value.owner.parent, "a pattern takes no arguments")  # type: ignore[arg-type]
    require_read(value.definition)
    return value.definition


def is_range(value: Value) -> bool:
    op = maker(value)
    if op.name == "pdl.results" and optional(op, "index", "integer") is None:
        return True
    return op.name in ("pdl.operands", "pdl.types", "pdl.range") or "range" in str(value.type)


def _index(result: Op) -> int:
    return int(optional(result, "index", "integer") or 0)


def _first(values: Term) -> Term:
    if values.builtin in (fn.OPERANDS, fn.RESULTS):
        return make_term(fn.OPERAND if values.builtin is fn.OPERANDS else fn.RESULT, *values.args)
    first = build.item(values, literal(0)) if values.sort is VALUES else values
    return build.convert(first, VALUE)


class PdlMatch:
    """Maps each of a pattern's values to the term that it stands for."""

    def __init__(self, natives: Natives) -> None:
        self.natives = natives
        self.terms: dict[Value, Term] = {}
        self.steps: list[Test | Search] = []
        self.ops: list[Term] = []
        self._variables = count()
        self._depth = 0

    def variable(self, sort: Sort) -> Term:
        return variable(next(self._variables), sort)

    def test(self, condition: Term, op: Op) -> None:
        self.steps.append(Test(condition, op.location))

    def term_of(self, value: Value) -> Term:
        """A value that is bound, or that can be worked out from those that are."""
        if value not in self.terms:
            op = maker(value)
            self._descend(op)
            found = self._derive(op)
            self._depth -= 1
            if found is None:
                raise UnsupportedError(op, f"nothing in the match binds this {op.name}")
            self.terms[value] = found
        return self.terms[value]

    def _parent(self, result: Op) -> Term:
        """The op whose result a `pdl.result` or `pdl.results` stands for."""
        return build.convert(self.term_of(single(result, result.operands)), OP)

    def _descend(self, op: Op) -> None:
        self._depth += 1
        if self._depth > limits.EXPRESSION_DEPTH:
            raise UnsupportedError(
                op, f"it nests deeper than the limit of {limits.EXPRESSION_DEPTH}"
            )

    def _derive(self, op: Op) -> Term | None:
        match op.name:
            case "pdl.attribute":
                written = op.attribute("value")
                return literal(written) if written else None
            case "pdl.type":
                written = optional(op, "constantType", "type")
                return literal(written) if written else None
            case "pdl.types" if (items := optional(op, "constantTypes", "array")) is not None:
                return listed([build.convert(literal(item), TYPE) for item in items], TYPES)
            case "pdl.range":
                return build.joined([self.term_of(item) for item in op.operands])
            case "pdl.result" | "pdl.results":
                parent = self._parent(op)
                part = fn.RESULTS if is_range(single(op, op.results)) else fn.RESULT
                return make_term(part, parent, _index(op))
        return None

    def bind(self, value: Value, found: Term) -> None:
        op = maker(value)
        self._descend(op)
        parent = single(op, op.operands) if op.name in RESULTS else None
        if value in self.terms:
            self.test(build.equals(found, self.terms[value]), op)
        elif op.name == "pdl.operation":
            self.terms[value] = found
            self._operation(op, found)
        elif parent and parent not in self.terms:
            self._result(op, parent, found)
        elif op.name.startswith("pdl.apply_native"):
            self.terms[value] = found  # compared with what the constraint returns, once that runs
        elif known := self._derive(op):
            self.test(build.equals(found, known), op)
            self.terms[value] = known
        else:
            self.terms[value] = found
            self._type_constraint(op, found)
        self._depth -= 1

    def _result(self, op: Op, parent: Value, found: Term) -> None:
        value, index = single(op, op.results), _index(op)
        definer = make_term(fn.DEFINER, _first(found))
        self.terms[value] = make_term(fn.RESULTS, definer, index) if found.sort is VALUES else found
        self.bind(parent, definer)
        if found.sort is VALUES:
            self.test(make_term(fn.SAME, found, self.terms[value]), op)
        else:
            self.test(make_term(fn.EQ, make_term(fn.RESULT_INDEX, found), index), op)

    def _type_constraint(self, op: Op, found: Term) -> None:
        typing = {
            "pdl.operand": fn.TYPE_OF,
            "pdl.operands": fn.TYPES_OF,
            "pdl.attribute": fn.ATTR_TYPE,
        }
        if op.name not in (*typing, "pdl.type", "pdl.types"):
            raise UnsupportedError(op, f"{op.name} is not supported in a match")
        if op.operands and op.name in typing:
            type_ = build.apply(typing[op.name], [found])
            self.bind(single(op, op.operands), type_)

    def _operation(self, op: Op, found: Term) -> None:
        if found.sort is not OP:
            raise UnsupportedError(op, "an operation stands where a value, type or attribute must")
        self.ops.append(found)
        name = optional(op, "opName", "string")
        self.test(iree_natives.has_name(found, name) if name else make_term(fn.PRESENT, found), op)
        self._sequence(op, group(op, 0), found, OPERAND_SIDE)
        for key, value in zip(strings(op, "attributeValueNames"), group(op, 1)):
            attribute = make_term(fn.ATTR_OF, found, key)
            if value not in self.terms and self._derive(maker(value)) is None:
                self.test(make_term(fn.PRESENT, attribute), op)
            self.bind(value, attribute)
        self._sequence(op, group(op, 2), found, RESULT_SIDE)

    def _sequence(self, op: Op, values: Sequence[Value], found: Term, side: Side) -> None:
        ranges = list(map(is_range, values))
        singles, length = ranges.count(False), make_term(side.length, found)
        if singles or not values:
            self.test(
                make_term(fn.LE, singles, length)
                if any(ranges)
                else make_term(fn.EQ, length, singles),
                op,
            )
        # Unless one range is the whole list, MLIR takes it from the op's segments, if it has any.
        name = optional(op, "opName", "string")
        segmented = any(ranges[:-1]) or not name or self.natives.catalog.find(name).traits.segmented
        grouped = side is OPERAND_SIDE and len(values) > 1 and segmented
        for index, (value, many) in enumerate(zip(values, ranges)):
            position = make_term(fn.OPERAND_GROUP if grouped else side.rest, found, index)
            if not many and any(ranges[:index]):
                self.test(make_term(fn.EQ, make_term(fn.COUNT, position), 1), op)
                position = build.item(position, literal(0))
            elif not many:
                position = make_term(side.one, found, index)
            elif grouped or index > singles:
                self.test(make_term(fn.PRESENT, position), op)
            if side is RESULT_SIDE:
                position = make_term(fn.TYPES_OF if many else fn.TYPE_OF, position)
            self.bind(value, position)

    def reach(self, operations: Sequence[Op]) -> None:
        """Find the pattern's other roots, among the users of values that are bound."""
        while waiting := [op for op in operations if single(op, op.results) not in self.terms]:
            anchors = (
                (op, used) for op in waiting for used in group(op, 0) if self._is_known(used)
            )
            op, used = next(anchors, (waiting[0], None))
            if used is None:
                raise UnsupportedError(op, "this operation is not connected to the root")
            user = self.variable(OP)
            self.steps.append(Search(user, _first(self.term_of(used)), op.location))
            self.bind(op.results[0], user)

    def _is_known(self, value: Value) -> bool:
        op = maker(value)
        return value in self.terms or (op.name in RESULTS and single(op, op.operands) in self.terms)

    def result_exists(self, op: Op) -> None:
        value, index = single(op, op.results), _index(op)
        if op.name == "pdl.results" and not is_range(value):
            # MLIR takes all the results from this index on, and wants that to be one value.
            parent = self._parent(op)
            self.test(make_term(fn.EQ, make_term(fn.RESULT_COUNT, parent), index + 1), op)
        elif value not in self.terms and (index or not is_range(value)):
            self.test(make_term(fn.PRESENT, self.term_of(value)), op)

    def constraint(self, op: Op) -> None:
        name = required(op, "name", "string")
        arguments = [self.term_of(value) for value in op.operands]
        if name in self.natives.constraints:
            call = native_call(op, name, self.natives, arguments)
            conditions = [call if call.sort is BOOL else make_term(fn.PRESENT, call)]
            for value, result in zip(op.results, native_results(op, call)):
                if value in self.terms:
                    conditions.append(build.equals(self.terms[value], result))
                self.terms[value] = result
        elif name in iree_natives.CONSTRAINTS:
            arity, translate = iree_natives.CONSTRAINTS[name]
            if len(arguments) != arity or op.results:
                raise UnsupportedError(op, f"{name} takes {arity} arguments and returns nothing")
            conditions = translate(*arguments)
        elif self.natives.catalog.constraint(name):
            conditions = [self._meets(op, name, arguments)]
        else:
            raise missing_native(op, name, "constraints")
        if optional(op, "isNegated", "integer"):
            conditions = [build.negate(build.all_of(conditions))]
        self.steps += [Test(condition, op.location, name) for condition in conditions]

    def _meets(self, op: Op, name: str, arguments: Sequence[Term]) -> Term:
        """PDLL turns each type or attribute constraint of ODS into a native one of that name."""
        builtin = _MEETS.get(arguments[0].sort) if len(arguments) == 1 else None
        if builtin is None or op.results:
            raise UnsupportedError(op, f"{name} takes one type or attribute, and returns nothing")
        return make_term(builtin, arguments[0], self.natives.catalog.written_out(name))
