"""The plan of one rewrite, and the Rewriter that fills it in. Making a plan changes nothing."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from pdlpy.dialects.new_attributes import in_kind
from pdlpy.dialects.registry import definition_of
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.ir.literals.parse import parse_type
from pdlpy.ir.literals.spell import to_attribute
from pdlpy.ir.nodes import Op, Value
from pdlpy.ir.order import Place
from pdlpy.ir.types import Type
from pdlpy.rewrite.new_ops import make_op
from pdlpy.rewrite.refusal import RefusedError


class Plan:
    """All that one rewrite would do. The dictionaries with no values are ordered sets."""

    __slots__ = ("annotated", "created", "erased", "place", "replaced", "reprinted", "root")

    def __init__(self, root: Op) -> None:
        self.root = root
        self.created: dict[Op, None] = {}
        self.replaced: dict[Op, list[Value]] = {}
        self.erased: dict[Op, None] = {}
        self.annotated: dict[Op, dict[str, Attribute]] = {}
        # The safety check settles these two.
        self.place = Place(root)  # of the new ops
        self.reprinted: list[Op] = []  # annotated ops that need the generic form


class Rewriter:
    """What a rewrite written in Python gets first. It only records: nothing is changed until the
    whole plan has been checked."""

    def __init__(self, plan: Plan) -> None:
        self.root = plan.root
        self._plan = plan

    def create(
        self,
        name: str,
        operands: Iterable[Value | Op] = (),
        results: Iterable[Type | str | None] | Type | str | None = None,
        attributes: Mapping[str, object] | None = None,
    ) -> Op:
        """A new op, to go beside the root. With no `results`, their types are inferred."""
        if not (name and isinstance(name, str)):
            raise MalformedError("a new op needs a name")
        if isinstance(results, (Type, str)):
            results = [results]
        types = None if results is None else list(map(_type, results))
        entries = _attributes(attributes) if attributes else {}
        op = make_op(name, self.root, _values(operands), entries, types)
        self._plan.created[op] = None
        return op

    def replace(self, op: Op, values: Value | Op | Iterable[Value | Op]) -> None:
        """Give the users of each result of `op` the matching value instead.

        That erases `op`, unless one of the new ops uses it.
        """
        if _an_op(op) in self._plan.replaced:
            raise RefusedError(f"it replaces one {op.name} twice")
        self._plan.replaced[op] = _values([values] if isinstance(values, (Value, Op)) else values)

    def erase(self, op: Op) -> None:
        self._plan.erased[_an_op(op)] = None

    def annotate(self, op: Op, attributes: Mapping[str, object]) -> None:
        """Set attributes. A value is an Attribute, a Type, a number, a str, a bool or a list."""
        entries = in_kind(definition_of(_an_op(op)), _attributes(attributes))
        self._plan.annotated.setdefault(op, {}).update(entries)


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


def _type(given: object) -> Type:
    if not isinstance(given, (Type, str)):
        raise MalformedError(f"expected a type, found {given!r}")
    return parse_type(given) if isinstance(given, str) else given
