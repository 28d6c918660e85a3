"""The lists of numbers that IREE's matchers for a meaning hand on, such as the sizes of loops."""

from collections.abc import Sequence

from pdlpy.dialects.reading import DYNAMIC
from pdlpy.frontend.importers import iree_natives
from pdlpy.records import frozen
from pdlpy.rules import build
from pdlpy.rules import builtins as fn
from pdlpy.rules.meanings.functions import Functions
from pdlpy.rules.meanings.nest import Nest
from pdlpy.rules.model import Term
from pdlpy.rules.terms import literal, make_term


@frozen
class Loops:
    """The sizes of an op's loops of one role: a parameter with one number for each."""

    op: Term
    role: str
    layout: Nest | None
    functions: Functions
    numbers: Term | None = None  # a list that stands in place of their sizes, such as the strides

    @property
    def length(self) -> Term:
        return make_term(self.functions.loop_count, self.op, self.role)

    def written(self, index: int) -> Term:
        """Absent for a `?`, which IREE hands on as DYNAMIC."""
        if self.numbers:
            return build.item(self.numbers, literal(index))
        return make_term(self.functions.loop_dim, self.op, self.role, index)

    def equal(self, expected: Sequence[int]) -> list[Term]:
        """A size of -1 stands for any, and MLIR's marker for dynamic sizes for a `?`."""
        counted = make_term(fn.EQ, self.length, len(expected))
        wanted = [(index, size) for index, size in enumerate(expected) if size != -1]
        if self.layout is None or self.numbers:
            return [counted, *(_is_size(self.written(index), size) for index, size in wanted)]
        places = [self.layout.places(loop)[0] for loop in self.layout.loops_of(self.role)]
        if len(places) != len(expected):
            return [counted]
        tests = []
        for index, size in wanted:
            found = make_term(fn.OPERAND_SIZE, self.op, *places[index])
            if size == DYNAMIC:
                tests.append(build.negate(build.is_static(found)))
            else:
                tests += iree_natives.is_written_as(found, size)
        return tests


def _is_size(written: Term, size: int) -> Term:
    if size == DYNAMIC:
        return build.negate(make_term(fn.PRESENT, written))
    return make_term(fn.EQ, written, size)
