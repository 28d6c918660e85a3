"""Ops and values that a custom form implies, and does not write out.

A pattern can match them. They are in no block's list and in no graph, so nothing can change them.
"""

from pdlpy.ir.nodes import Op, Value


class ImpliedOp(Op):
    __slots__ = ()


class ImpliedValue(Value):
    """Only ops of its own block can use it, so it finds its users there."""

    __slots__ = ()

    @property
    def uses(self) -> list[tuple[Op, int]]:
        return [
            (op, index)
            for op in self.block.ops
            for index, value in enumerate(op.operand_list)
            if value is self
        ]

    @property
    def use_count(self) -> int:
        return len(self.uses)
