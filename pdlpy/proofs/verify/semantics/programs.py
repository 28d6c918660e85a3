"""Runs the ops of real IR through their semantics, on known or unknown inputs."""

from collections.abc import Iterable, Mapping, Sequence

from pdlpy.dialects.registry import definition_of
from pdlpy.ir.attributes import Attribute, items_of, number_of
from pdlpy.ir.nodes import Op, Value
from pdlpy.ir.types import Type
from pdlpy.proofs.verify.semantics.records import Alternative, Instance, Trace
from pdlpy.proofs.verify.semantics.scalars import TRUE, NotModelledError, Scalar, known
from pdlpy.proofs.verify.semantics.table import results_of, semantics_of
from pdlpy.rules.builtins.bitwise import INDEX_BITS


class Execution:
    """The value of each result, and the trace of each op. Of a vector or tensor it follows one
    element: the first, or with a `lane` of -1 the last."""

    def __init__(
        self, inputs: Mapping[Value, Scalar], lane: int = 0, index_bits: int = INDEX_BITS
    ) -> None:
        self.values = dict(inputs)
        self.traces: dict[Op, Trace] = {}
        self._lane = lane
        self._index_bits = index_bits

    def run(self, ops: Iterable[Op]) -> None:
        for op in ops:
            self.run_op(op, op.operand_list)

    def run_op(self, op: Op, operands: Sequence[Value]) -> None:
        definition = definition_of(op)
        semantics = None if op.opaque else semantics_of(definition)
        if semantics is None:
            raise NotModelledError(f"{op.name} has no semantics")
        attributes = {key: [Alternative(TRUE, op.attribute(key))] for key in semantics.options}
        written = op.attribute(semantics.constant_key) if semantics.constant_key else None
        instance = Instance(
            op.name,
            definition,
            [self.values[value] for value in operands],
            _dtypes(operands),
            _dtypes(op.results),
            attributes,
            known(self._element(written)) if written else None,
        )
        self.traces[op] = Trace()
        self.values.update(zip(op.results, results_of(instance, self.traces[op], self._index_bits)))

    def _element(self, attribute: Attribute) -> Attribute:
        while (number := number_of(attribute)) is None:
            items = items_of(attribute)
            if not items:
                raise NotModelledError(f"the constant {attribute} is not modelled")
            attribute = items[self._lane]
        return number


def _dtypes(values: Iterable[Value]) -> list[Type]:
    return [value.type.dtype for value in values if value.type]
