"""From a built-in to its model."""

from collections.abc import Sequence
from typing import Any

from pdlpy.ir.attributes import Attribute
from pdlpy.ir.types import Type
from pdlpy.proofs.verify.semantics.scalars import NotModelledError
from pdlpy.proofs.verify.tensors.builtins.attributes import Attributes, is_known
from pdlpy.proofs.verify.tensors.builtins.constants import Constants
from pdlpy.proofs.verify.tensors.builtins.numbers import number_models
from pdlpy.proofs.verify.tensors.builtins.ops import Ops
from pdlpy.proofs.verify.tensors.builtins.types import Types
from pdlpy.proofs.verify.tensors.integers import Sym, Truth, eq, every
from pdlpy.proofs.verify.tensors.sketch import Sketch
from pdlpy.proofs.verify.tensors.tensor import Tensor
from pdlpy.proofs.verify.tensors.view import Constant, Declared
from pdlpy.rules import builtins as fn
from pdlpy.rules import terms
from pdlpy.rules.builtins import strings
from pdlpy.rules.model import Builtin

# These only move what they are given, so they can be called on placeholders or on formulas.
_ON_PLACEHOLDERS = fn.AS_ATTR, fn.ARRAY, fn.DENSE, fn.ITEMS, fn.ENTRY, fn.MNEMONIC, strings.MLIR
_ON_ANYTHING = terms.LIST_OF, terms.NAMED, fn.JOIN, fn.COUNT, fn.BUT_LAST


class Builtins:
    def __init__(self, sketch: Sketch) -> None:
        self._sketch, self._path, self.types = sketch, sketch.path, Types(sketch)
        self._constants = Constants(sketch.path, self.types.declared)
        self._attributes = Attributes(sketch.path, self._same)
        self._models = (
            Ops(sketch).models()
            | self.types.models()
            | self._attributes.models()
            | number_models(sketch.path, self._same)
        )

    def call(self, builtin: Builtin, values: Sequence[Any]) -> Any:
        if builtin in _ON_ANYTHING:
            return builtin.evaluate(*values)
        if any(isinstance(value, Constant) for value in values) and builtin is not fn.ATTR_TYPE:
            return self._constants.call(builtin, values)
        if builtin in _ON_PLACEHOLDERS:
            written = self._path.placeholders(values)
            if _are_written(written):
                return builtin.evaluate(*written)
        elif builtin in self._models:
            return self._models[builtin](*values)
        raise NotModelledError(f"{builtin} is not modelled on tensors")

    def _same(self, first: Any, second: Any) -> Truth:
        kinds = {type(first), type(second)}
        if first is second or is_known([first, second]):
            return bool(first == second)
        if kinds == {tuple}:
            return len(first) == len(second) and every(map(self._same, first, second))
        if kinds <= {int, Sym} or (kinds <= {bool, Sym} and _are_truths(first, second)):
            return eq(first, second)
        if kinds <= {Type, Declared}:
            return self.types.are_same(first, second)
        if kinds == {Tensor}:
            return self._sketch.are_one(first, second)
        if kinds == {Attribute}:
            return self._attributes.are_same(first, second)
        raise NotModelledError("whether two values are the same is not modelled")


def _are_written(values: Sequence[Any]) -> bool:
    return all(
        _are_written(one) if isinstance(one, tuple) else isinstance(one, Attribute) or is_known(one)
        for one in values
    )


def _are_truths(*values: Any) -> bool:
    return all(isinstance(value, bool) or value.is_truth for value in values)
