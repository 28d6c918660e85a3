"""Proves bounds and divisors of dynamic sizes on demand, and memoizes them.

    %m = arith.muli %n, %c64 : index
    %t = tensor.empty(%m) : tensor<?xf32>

Asked for dimension 0 of %t, the rule of `tensor.empty` asks for %m, and that of `arith.muli` for %n
and %c64. The answer is the linear sum `64 * n`, so `M % 64 == 0` is proved.

Invariant: each answer is an over-approximation, true of every run of the program. An op with no
rule, or a cycle, gives a new unknown. So a condition may go unproved, but is never wrongly proved.
For that to hold after a rewrite, each value records who asked about it, and `forget` drops all the
answers that were built on it.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from pdlpy.analysis.sizes.intervals import LARGEST, Number, Size
from pdlpy.ir.nodes import Op, Value

if TYPE_CHECKING:
    from pdlpy.analysis.sizes.evaluation import Evaluation
    from pdlpy.analysis.sizes.queries import Rule

# For an op, the groups of (value, dimension) whose sizes are equal by what the op means.
TiedDimensions = Callable[[Op], Sequence[Sequence[tuple[Value, int]]]]


class SizeFacts:
    """Answers questions about sizes. A run on static shapes asks none, and loads no size rule."""

    def __init__(self, tied: TiedDimensions = lambda op: ()) -> None:
        self._tied = tied
        self._evaluation: Evaluation | None = None

    def _started(self) -> Evaluation:
        if self._evaluation is None:
            from pdlpy.analysis.sizes.evaluation import Evaluation

            self._evaluation = Evaluation()
        return self._evaluation

    def size(self, value: Value, dim: int | None) -> Number:
        """A size of a shaped value or, with no `dim`, the value of an integer."""
        shape = value.type.shape if value.type else None
        written = shape[dim] if shape and dim is not None and 0 <= dim < len(shape) else None
        if written is not None and written <= LARGEST:
            return written
        return self._started().size(value, dim)

    def operand_size(self, op: Op, index: int, dim: int) -> Number:
        """As `size`, but equal to the other sizes along the same loop of a meaning.

        Bounds stay with the operand that they were proved for, which is where IREE looks.
        """
        own = self.size(op.operand_list[index], dim)
        if isinstance(own, int):
            return own
        loops = [[self.size(*place) for place in places] for places in self._tied(op)]
        identities, joined = own.identities, True
        while joined:
            joined = False
            for equals in loops:
                dynamic = [size.identities for size in equals if isinstance(size, Size)]
                if not all(map(identities.isdisjoint, dynamic)):
                    if len(dynamic) < len(equals):
                        return next(size for size in equals if isinstance(size, int))
                    joined |= not all(map(identities.issuperset, dynamic))
                    identities = identities.union(*dynamic)
        return own.same_as(identities)

    def bounds(self, rule: Rule) -> Number:
        """Of a number that is no value of the IR. Its rule may ask only about values."""
        return self._started().bounds(rule)

    @property
    def is_empty(self) -> bool:
        return self._evaluation is None or self._evaluation.is_empty

    def forget(self, value: Value) -> list[Value]:
        """Drop all that was concluded from a value, and return the values that this concerns."""
        return self._evaluation.forget(value) if self._evaluation else []
