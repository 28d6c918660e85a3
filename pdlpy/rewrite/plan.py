"""The plan of one rewrite. Making it changes nothing."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from pdlpy.facts.result_types import infer_result_types, typed_value
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.formats import default_syntax
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.ir.literals.parse import parse_type
from pdlpy.ir.literals.spell import to_attribute
from pdlpy.ir.nodes import Op, Value
from pdlpy.ir.types import Type


class RefusedError(Exception):
    """A rewrite cannot be made safely."""


class Rewriter:
    """What a rewrite written in Python gets first. It only records: nothing is changed until the
    whole plan has been checked."""

    def __init__(self, root: Op) -> None:
        self.root = root
        self._created: dict[Op, None] = {}
        self._replaced: dict[Op, list[Value]] = {}
        self._erased: dict[Op, None] = {}
        self._erases_regions = False
        self._annotated: dict[Op, dict[str, Attribute]] = {}

    def create(
        self,
        name: str,
        operands: Iterable[Value | Op] = (),
        results: Iterable[Type | str | None] | Type | str | None = None,
        attributes: Mapping[str, object] | None = None,
    ) -> Op:
        """A new op, to go right before the root. With no `results`, their types are inferred."""
        if not (name and isinstance(name, str)):
            raise MalformedError("a new op needs a name")
        root = self.root
        op = Op(name, root.block, root._start, root._start, generic=True)
        op._syntax = default_syntax(root._part.form(name))
        op._operands = _values(operands)
        op._changes = _attributes(attributes) if attributes else {}
        if results is None:
            results = infer_result_types(op)
            if results is None:
                raise RefusedError(f"the result types of the new {name} are not given")
        elif isinstance(results, (Type, str)):
            results = [results]
        op._results = tuple([_result(op, index, type_) for index, type_ in enumerate(results)])
        if op._changes:
            op._changes |= typed_value(op)
        self._created[op] = None
        return op

    def replace(self, op: Op, values: Value | Op | Iterable[Value | Op]) -> None:
        """Give the users of each result of `op` the matching value instead, and erase `op`."""
        if op in self._replaced:
            raise RefusedError(f"it replaces one {op.name} twice")
        self._replaced[op] = _values([values] if isinstance(values, (Value, Op)) else values)
        self.erase(op)

    def erase(self, op: Op) -> None:
        self._erased[_an_op(op)] = None
        self._erases_regions |= bool(op.regions)

    def annotate(self, op: Op, attributes: Mapping[str, object]) -> None:
        """Set attributes. A value is an Attribute, a Type, a number, a str, a bool or a list."""
        self._annotated.setdefault(_an_op(op), {}).update(_attributes(attributes))


def _an_op(op: object) -> Op:
    if not isinstance(op, Op):
        raise MalformedError(f"expected an op, found {op!r}")
    return op


def _values(items: Iterable[object]) -> list[Value]:
    values: list[Value] = []
    for item in items:
        if isinstance(item, Value):
            values.append(item)
        elif isinstance(item, Op):
            values += item.results
        else:
            raise MalformedError(f"expected a value, found {item!r}")
    return values


def _attributes(given: Mapping[str, object]) -> dict[str, Attribute]:
    if not all(key and isinstance(key, str) for key in given):
        raise MalformedError("an attribute needs a name")
    return {key: _standing_alone(to_attribute(value)) for key, value in given.items()}


def _standing_alone(attribute: Attribute) -> Attribute:
    """A dialect attribute's parameter can be a bare word, which is no attribute by itself."""
    if attribute.kind == "keyword" or attribute.text.startswith("<"):
        raise MalformedError(f"{attribute} is not an attribute; put it in `#dialect.name<...>`")
    if attribute.kind in ("array", "dictionary"):
        for item in attribute.value if attribute.kind == "array" else attribute.value.values():
            _standing_alone(item)
    return attribute


def _result(op: Op, index: int, type_: object) -> Value:
    value = Value("%new", op, index)
    if not isinstance(type_, (Type, str)):
        raise MalformedError(f"expected a type, found {type_!r}")
    value._type = parse_type(type_) if isinstance(type_, str) else type_
    return value
