"""IREE's matchers for a meaning, and the lists of loop sizes that they hand on."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from pdlpy.dialects.reading import DYNAMIC
from pdlpy.formats import iree_natives
from pdlpy.formats.rule_ops import required
from pdlpy.ir.nodes import Op
from pdlpy.meanings.contraction.functions import LOOP_COUNT, LOOP_DIM
from pdlpy.meanings.contraction.layout import ROLES, Layout, layout_of_maps
from pdlpy.rules import build
from pdlpy.rules import builtins as fn
from pdlpy.rules.model import Term
from pdlpy.rules.terms import literal, term


class Loops(NamedTuple):
    """The sizes of an op's loops of one role: a parameter with one number for each."""

    op: Term
    role: str
    layout: Layout | None

    @property
    def length(self) -> Term:
        return term(LOOP_COUNT, self.op, self.role)

    def written(self, index: int) -> Term:
        """Absent for a `?`, which IREE hands on as DYNAMIC."""
        return term(LOOP_DIM, self.op, self.role, index)

    def equal(self, expected: Sequence[int]) -> list[Term]:
        """A size of -1 stands for any, and MLIR's marker for dynamic sizes for a `?`."""
        counted = term(fn.EQ, self.length, len(expected))
        wanted = [(index, size) for index, size in enumerate(expected) if size != -1]
        if self.layout is None:
            return [counted, *(_is_size(self.written(index), size) for index, size in wanted)]
        places = [self.layout.places(loop)[0] for loop in self.layout.loops_of(self.role)]
        if len(places) != len(expected):
            return [counted]
        tests = []
        for index, size in wanted:
            found = term(fn.OPERAND_SIZE, self.op, *places[index])
            if size == DYNAMIC:
                tests.append(build.negate(build.is_static(found)))
            else:
                tests += iree_natives.is_written_as(found, size)
        return tests


class Matched(NamedTuple):
    """What one matcher asks of an op, and its results."""

    tests: list[Term]
    results: Sequence[Loops]


def _is_size(written: Term, size: int) -> Term:
    if size == DYNAMIC:
        return build.negate(term(fn.PRESENT, written))
    return term(fn.EQ, written, size)


def _contraction(matcher: Op, target: Term) -> Matched:
    keys = "lhs_type", "rhs_type", "output_type"
    dtypes = [literal(required(matcher, key, "type")) for key in keys]
    maps = matcher.attribute("indexing_maps")
    layout = layout_of_maps(maps) if maps else None
    tests = iree_natives.is_contraction(target, dtypes, maps)
    return Matched(tests, [Loops(target, role, layout) for role in ROLES])


MATCHERS: dict[str, Callable[[Op, Term], Matched]] = {"iree.match.contraction": _contraction}
