"""Runs a rule's actions on a sketch. A new op is its meaning, on the operands that it is given."""

from collections.abc import Sequence
from typing import Any

from pdlpy.dialects.new_attributes import in_kind
from pdlpy.ir.attributes import Attribute
from pdlpy.proofs.verify.decisions import DeadEndError
from pdlpy.proofs.verify.semantics.scalars import NotModelledError
from pdlpy.proofs.verify.tensors.integers import Num, eq, same
from pdlpy.proofs.verify.tensors.meanings.table import meaning_of
from pdlpy.proofs.verify.tensors.sketch import Block, Sketch
from pdlpy.proofs.verify.tensors.tensor import Body, Tensor
from pdlpy.proofs.verify.tensors.terms import Terms
from pdlpy.proofs.verify.tensors.view import View
from pdlpy.rules.builtins.lists import spliced
from pdlpy.rules.model import Term
from pdlpy.rules.rule import (
    Action,
    Annotate,
    Assign,
    Branch,
    Create,
    Erase,
    Loop,
    NewRegion,
    Replace,
    uses_rewriter,
)

_NEVER_UNDEFINED = "stablehlo", "tosa"  # their semantics only leave the element open


class Actions:
    def __init__(self, sketch: Sketch, terms: Terms) -> None:
        self._sketch, self._terms, self._path = sketch, terms, sketch.path
        self.replaced: list[tuple[Tensor, Tensor]] = []
        self._last: View | None = None

    def run(self, actions: Sequence[Action]) -> None:
        for action in actions:
            match action:
                case Create():
                    self._terms.known[action.variable] = self._last = self._create(action)
                case Replace():
                    self._replace(self._value(action.op), self._values(action.values))
                case Erase():
                    # It has a meaning, and so no effect. The driver sees that nothing uses it.
                    self._sketch.is_unused |= (
                        self._value(action.op) is self._sketch.root and not self.replaced
                    )
                case Annotate():
                    raise NotModelledError("a change to an op's attributes is not modelled")
                case Assign() if uses_rewriter(action):
                    raise NotModelledError(f"{action.value.builtin} is not modelled")
                case Assign():
                    self._terms.known[action.variable] = self._terms(action.value)
                case Branch():
                    is_taken = self._path.decide(self._value(action.condition))
                    self.run(action.then if is_taken else action.otherwise)
                case Loop():
                    for item in self._value(action.items):
                        self._terms.known[action.variable] = item
                        self.run(action.body)

    def _value(self, term: Term) -> Any:
        value = self._terms(term)
        if value is None:
            raise DeadEndError("a value that it needs is absent")
        return value

    def _values(self, terms: Sequence[Term]) -> list[Any]:
        return spliced(map(self._value, terms))

    def _replace(self, op: View, values: Sequence[Any]) -> None:
        old, new = self._as_value(op), list(map(self._as_value, values))
        self._path.require(len(new) == 1 and new[0].container == old.container)
        self._path.require(eq(new[0].dtype, old.dtype))
        self._path.require(same(new[0].sizes, old.sizes))
        self.replaced.append((old, new[0]))

    def _as_value(self, given: Tensor | View) -> Tensor:
        if isinstance(given, View) and given not in self._sketch.results:
            raise NotModelledError(f"a change to a {given.name} is not modelled")
        return self._sketch.results[given] if isinstance(given, View) else given

    def _create(self, action: Create) -> View:
        name = self._value(action.name)
        definition = self._sketch.catalog.find(name)
        operands = list(map(self._as_value, self._values(action.operands)))
        if definition.traits.terminator:
            return View(self._path, name, definition, operands)
        rule = definition.value
        if rule and rule.trap and rule.function not in _NEVER_UNDEFINED:
            raise NotModelledError(f"the undefined behaviour of a new {name} is not modelled")
        meaning = meaning_of(name, definition)
        attributes: dict[str, Any] = {}
        for passed in map(self._value, action.passed_on):
            attributes |= passed.value if isinstance(passed, Attribute) else passed
        attributes |= {self._value(key): self._value(value) for key, value in action.attributes}
        written = {key: one for key, one in attributes.items() if isinstance(one, Attribute)}
        attributes |= in_kind(definition, written)
        declared = None
        if action.types is not None:
            declared, *more = map(self._terms.builtins.types.declared, self._values(action.types))
            if more:
                raise NotModelledError(f"a {name} with several results is not modelled")
        op = _NewOp(self._path, name, definition, operands, attributes, declared)
        op.fill = lambda dtypes, container: self._body(action.regions, dtypes, container)
        self._sketch.add(op, meaning(op))
        return op

    def _body(
        self, regions: Sequence[NewRegion], dtypes: Sequence[Num], container: str | None
    ) -> Body:
        if len(regions) != 1:
            raise NotModelledError("a new op with an implied region is not modelled")
        (region,) = regions
        if region.kept:
            kept: Body = self._value(region.kept)
            return kept
        block = Block(self._path.name(), dtypes, container)
        self._terms.known.update(zip(region.arguments, block.arguments))
        if region.is_open:
            self._terms.known[region.arguments[-1]] = tuple(
                block.arguments[len(region.arguments) - 1 :]
            )
        self.run(region.actions)
        if not (
            self._last and self._last.definition.traits.terminator and len(self._last.operands) == 1
        ):
            raise NotModelledError("a region that does not give one value is not modelled")
        block.last = self._last
        return block.body


class _NewOp(View):
    """Its region is made once the meaning has said what it takes."""

    fill: Any

    def body(self, dtypes: Sequence[Num], result: Num, container: str | None = "tensor") -> Body:
        self.bodies.append(self.fill(dtypes, container))
        return self.bodies[0]
