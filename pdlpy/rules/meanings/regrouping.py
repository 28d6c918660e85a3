"""The sizes of an operand as a layout has them, where the op holds two of them as one.

A grouped `torch.aten.conv2d` takes N x 64 x H x W. Its layout "ngc(h+r)(w+s)" has 4 groups of 16.
"""

from collections.abc import Iterator
from typing import Any

from pdlpy.analysis.sizes.inference import SizeFacts
from pdlpy.analysis.sizes.intervals import Number
from pdlpy.ir.nodes import Op
from pdlpy.rules import builtins as fn
from pdlpy.rules.builtins.sizes import REGROUPED, number_in_layout
from pdlpy.rules.meanings.found import Dimension, Found
from pdlpy.rules.meanings.functions import Functions, are_equal
from pdlpy.rules.model import UNPROVED, Builtin, Calling, Reach, Term, Theory, Wording
from pdlpy.rules.solver.formulas import both, eq, implies, le, neg
from pdlpy.rules.solver.models import perhaps_unproved, uninterpreted
from pdlpy.rules.sorts import INT, OP
from pdlpy.rules.terms import make_term

SPELLING = "layout_size"


def define_layout_size(functions: Functions) -> None:
    """`layout_size(op, input, dimension)`."""

    def evaluate(facts: SizeFacts, op: Op, index: Number, dim: Number) -> Any:
        found = functions.spellings.asked(op)
        if not isinstance(found, Found):
            return found
        if not (isinstance(index, int) and isinstance(dim, int)):
            return UNPROVED
        extents = found.extents(index) if 0 <= index < found.form.input_count else ()
        extent = extents[dim] if 0 <= dim < len(extents) else None
        return (
            facts.operand_size(op, index, extent.dim) if isinstance(extent, Dimension) else extent
        )

    def about_any(size: Term, theory: Theory) -> Iterator[str]:
        own, layout = theory.use(size), theory.use(make_term(functions.form, size.args[0]))
        yield implies(own.known, layout.known, le(0, own.as_number.low, own.as_number.high))

    def about_named_layouts(size: Term, theory: Theory) -> Iterator[str]:
        use, (op, index, dim) = theory.use, size.args
        if not (index.constant and dim.constant):
            return
        for layout in theory.constants_of(functions.sort):
            axes = layout.maps[index.value] if index.value in range(layout.input_count) else ()
            has_it = use(make_term(fn.SAME, make_term(functions.form, op), layout)).true
            if dim.value not in range(len(axes)):
                continue
            places = functions.operand_places(layout, axes[dim.value])
            equals = [use(make_term(builtin, op, *place)) for place in places]
            yield implies(has_it, use(size).known, *are_equal(equals))
            # The model says as much, but a witness reads its sizes from this term.
            as_written = use(make_term(fn.OPERAND_SIZE, op, index, dim))
            is_plain = both(has_it, neg(REGROUPED(use(op).value)))
            yield implies(is_plain, eq(use(size).value, as_written.value))

    builtin = functions.by_spelling[SPELLING] = Builtin(
        f"{functions.form.name}_size",
        [OP, INT, INT],
        INT,
        evaluate,
        reach=Reach.FACTS,
        model=uninterpreted(number=number_in_layout, unproved=perhaps_unproved, is_complete=True),
        implies=about_any,
        relates=about_named_layouts,
        wording=Wording(SPELLING),
        calling=Calling.WITH_FACTS,
    )


def is_layout_size(asked: Term) -> bool:
    return asked.builtin is not None and asked.builtin.wording.spelling == SPELLING
