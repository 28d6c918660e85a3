"""The built-ins on ops and values."""

from collections.abc import Callable
from typing import Any

from pdlpy.proofs.verify.semantics.scalars import NotModelledError
from pdlpy.proofs.verify.tensors.builtins.attributes import is_known
from pdlpy.proofs.verify.tensors.integers import eq
from pdlpy.proofs.verify.tensors.sketch import Sketch, SketchedOp
from pdlpy.proofs.verify.tensors.tensor import Tensor
from pdlpy.proofs.verify.tensors.view import Choice, View
from pdlpy.rules import builtins as fn
from pdlpy.rules.builtins import blocks
from pdlpy.rules.builtins.libraries import cleanup
from pdlpy.rules.builtins.lists import item, rest
from pdlpy.rules.model import Builtin


class Ops:
    def __init__(self, sketch: Sketch) -> None:
        self._sketch, self._path = sketch, sketch.path

    def models(self) -> dict[Builtin, Callable[..., Any]]:
        sketch, settled = self._sketch, self._path.settled

        def results(op: View) -> tuple[Tensor, ...]:
            return (sketch.results[op],) if op in sketch.results else ()

        def operands(op: View) -> tuple[Tensor, ...]:
            return tuple(value for _, value in sorted(op.operands.items()))

        def arguments(op: View, region: int) -> tuple[Tensor, ...]:
            return tuple(sketch.blocks[op].arguments) if op in sketch.blocks and not region else ()

        return {
            fn.IS_READ: lambda op: True,
            fn.NAME: lambda op: op.name,
            fn.OPERAND_COUNT: lambda op: len(op.operands),
            fn.OPERAND: lambda op, at: item(operands(op), settled(at)),
            fn.OPERANDS: lambda op, at: rest(operands(op), settled(at)),
            fn.RESULT_COUNT: lambda op: len(results(op)),
            fn.RESULT: lambda op, at: item(results(op), settled(at)),
            fn.RESULTS: lambda op, at: rest(results(op), settled(at)),
            fn.FIRST_RESULTS: lambda ops: tuple(sketch.results[op] for op in ops),
            cleanup.EARLIER_EQUAL: self._earlier_equal,
            fn.DEFINER: self._definer,
            fn.RESULT_INDEX: lambda value: self._definer(value) and 0,
            fn.ATTR_OF: self._attribute,
            fn.ATTRS: self._attributes,
            fn.WORD: self._word,
            blocks.REGION_COUNT: lambda op: len(op.bodies),
            blocks.REGION_OF: lambda op, at: item(op.bodies, settled(at)),
            blocks.ARGUMENT_COUNT: lambda op, region: len(arguments(op, region)),
            blocks.ARGUMENT: lambda op, region, at: item(arguments(op, region), settled(at)),
            blocks.TERMINATOR: self._terminator,
        }

    def _earlier_equal(self, op: View) -> View | None:
        """It has the same operands and attributes, and a meaning is a function of those."""
        if op is not self._sketch.root or op.bodies:
            raise NotModelledError("an earlier op that is equal to this one is not modelled")
        self._sketch.has_twin = self._path.among([True, False])
        return op if self._sketch.has_twin else None

    def _definer(self, value: Tensor) -> View:
        if value not in self._sketch.definers:
            raise NotModelledError("the op that makes an input is not modelled")
        return self._sketch.definers[value]

    def _terminator(self, op: View, region: int) -> View:
        block = None if region else self._sketch.blocks.get(op)
        if block is None or block.last is None:
            raise NotModelledError("this look into a region is not modelled")
        return block.last

    def _attribute(self, op: View, key: str) -> Any:
        if not (isinstance(op, SketchedOp) and isinstance(key, str)):
            raise NotModelledError("reading an attribute of a new op is not modelled")
        found = op.settle(key)
        if isinstance(found, Choice):
            options = enumerate(found.options)
            return next(
                (one for at, one in options if self._path.decide(eq(found.position, at))), None
            )
        return found

    def _word(self, op: View, key: str) -> Any:
        found = self._attribute(op, key)
        if found is not None and not is_known(found):
            raise NotModelledError(f"{key} is no word")
        return found and (
            op.definition.kind_of(key).word_for(found) or fn.STRING_OF.evaluate(found)
        )

    def _attributes(self, op: View) -> dict[str, Any]:
        if not isinstance(op, SketchedOp):
            raise NotModelledError("reading an attribute of a new op is not modelled")
        for key in (*op.defaults, *op.left_out):
            op.settle(key)
        return dict(op.attributes)
