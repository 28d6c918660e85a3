"""A convolution's windows: the built-ins that ask how they move, and that they stay inside."""

from collections.abc import Iterator
from typing import NamedTuple

from pdlpy.rules import builtins as fn
from pdlpy.rules.builtins.lists import holds_no_sizes
from pdlpy.rules.builtins.sizes import REGROUPED
from pdlpy.rules.meanings.convolution.layout import ConvolutionLayout
from pdlpy.rules.meanings.found import Found, LookAlike, Sliding, written
from pdlpy.rules.meanings.functions import Functions, operand_type
from pdlpy.rules.meanings.nest import OperandDim
from pdlpy.rules.model import UNPROVED, Builtin, Term, Theory
from pdlpy.rules.solver.formulas import TRUE, both, eq, implies, ite, le, lt, neg
from pdlpy.rules.sorts import INT, INTS
from pdlpy.rules.terms import make_term

LEAVES_ITS_INPUT = LookAlike("its window moves past the end of its input")


def stays_inside(found: Found) -> bool:
    """As far as the sizes are written, and taking one step where the result's size is not."""
    assert isinstance(found.form, ConvolutionLayout) and found.sliding
    strides, dilations, padding = found.sliding
    if strides is None or dilations is None or padding is None:
        return True
    for at, window in enumerate(found.form.windows):
        size = written(found.extent(OperandDim(0, found.form.maps[0].index(window))))
        steps, taps = (1 if loop is None else written(found.along(loop)[0]) for loop in window)
        if size and taps:
            last = ((steps or 1) - 1) * strides[at] + (taps - 1) * dilations[at]
            if last >= size + sum(padding[2 * at : 2 * at + 2]):
                return False
    return True


class _Reach(NamedTuple):
    """Formulas about one window."""

    is_written: str  # whether the sizes are
    needed: str  # how far it reads
    room: str  # the length of the padded input


class Windows:
    """Defines `strides`, `dilations` and `padding`, and tells the prover of `stays_inside`."""

    def __init__(self, anywhere: Functions, in_linalg: Functions) -> None:
        self._anywhere, self._in_linalg = anywhere, in_linalg
        self.strides, self.dilations, self.padding = map(self._define, Sliding._fields)
        anywhere.about_layout = self._about_any
        in_linalg.about_layout = self._about_linalg
        anywhere.soft_constraints = self._ends_at_the_end

    def _define(self, field: str) -> Builtin:
        def answer(found: Found) -> object:
            numbers = getattr(found.sliding, field)
            return UNPROVED if numbers is None else numbers

        return self._anywhere.define(field, [], INTS, answer, holds_no_sizes)

    def _about_any(self, op: Term, layout: ConvolutionLayout, theory: Theory) -> Iterator[str]:
        count = len(layout.windows)
        for builtin, length in (
            (self.strides, count),
            (self.dilations, count),
            (self.padding, 2 * count),
        ):
            numbers = make_term(builtin, op)
            own = theory.use(numbers)
            yield both(
                neg(own.absent),
                implies(own.known, eq(theory.use(make_term(fn.COUNT, numbers)).value, length)),
            )
            if builtin is not self.padding:
                yield implies(
                    own.known, *(le(1, _item(numbers, at, theory)) for at in range(count))
                )
        result = make_term(fn.RESULT, op, 0)
        of_result = make_term(fn.TYPE_OF, result) if result in theory.calls_of(fn.RESULT) else None
        yield implies(
            neg(REGROUPED(theory.use(op).value)), *self._inside(op, layout, theory, of_result)
        )

    def _about_linalg(self, op: Term, layout: ConvolutionLayout, theory: Theory) -> Iterator[str]:
        yield from self._about_any(op, layout, theory)
        for builtin in self.strides, self.dilations, self.padding:
            yield theory.use(make_term(builtin, op)).known
        for at in range(2 * len(layout.windows)):
            yield eq(_item(make_term(self.padding, op), at, theory), 0)
        for at, window in enumerate(layout.windows):
            if None in window:  # with a factor of 1 it would be a plain loop
                factors = self.dilations if window.image is None else self.strides
                yield le(2, _item(make_term(factors, op), at, theory))
        yield from self._inside(op, layout, theory, operand_type(op, 2))

    def _ends_at_the_end(
        self, op: Term, layout: ConvolutionLayout, theory: Theory
    ) -> Iterator[str]:
        """Outside linalg, the verifiers demand that a result is as large as the input allows."""
        result = make_term(fn.RESULT, op, 0)
        if result in theory.calls_of(fn.RESULT):
            reaches = self._reaches(op, layout, theory, make_term(fn.TYPE_OF, result))
            for at, (is_written, needed, room) in enumerate(reaches):
                stride = _item(make_term(self.strides, op), at, theory)
                yield implies(is_written, lt(room, f"(+ {needed} {stride})"))

    def _inside(
        self, op: Term, layout: ConvolutionLayout, theory: Theory, result: Term | None
    ) -> Iterator[str]:
        for is_written, needed, room in self._reaches(op, layout, theory, result):
            yield implies(is_written, le(needed, room))

    def _reaches(
        self, op: Term, layout: ConvolutionLayout, theory: Theory, result: Term | None
    ) -> Iterator[_Reach]:
        types = operand_type(op, 0), operand_type(op, 1), result

        def size(operand: int, axis: object) -> tuple[str, str]:
            """Whether it is written and above zero, and its value."""
            if axis is None or types[operand] is None:
                return TRUE, "1"
            own = theory.use(make_term(fn.DIM, types[operand], layout.maps[operand].index(axis)))
            return both(own.known, le(1, own.value)), own.value

        lists = [make_term(builtin, op) for builtin in (self.strides, self.dilations, self.padding)]
        strides, dilations, padding = lists
        for at, window in enumerate(layout.windows):
            (has_size, length), (has_taps, taps) = size(0, window), size(1, window.filter)
            steps = ite(*size(2, window.image), "1")
            moved = f"(* (- {steps} 1) {_item(strides, at, theory)})"
            spread = f"(* (- {taps} 1) {_item(dilations, at, theory)})"
            before, after = (_item(padding, 2 * at + end, theory) for end in range(2))
            is_written = both(has_size, has_taps, *(theory.use(list_).known for list_ in lists))
            yield _Reach(is_written, f"(+ {moved} {spread} 1)", f"(+ {length} {before} {after})")


def _item(numbers: Term, index: int, theory: Theory) -> str:
    return theory.use(make_term(fn.AT, numbers, index, sort=INT)).value
