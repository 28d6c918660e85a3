"""The built-ins that ask about a contraction, and what its layout implies."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

from pdlpy.facts.sizes.intervals import Number
from pdlpy.ir.nodes import Op
from pdlpy.meanings.contraction.layout import Layout, parse_layout
from pdlpy.meanings.contraction.recognition import CASTS, OP_NAMES, contraction, might_contract
from pdlpy.rules import builtins as fn
from pdlpy.rules.builtins.lists import item
from pdlpy.rules.builtins.ops import OPERAND_COUNT_OF, READ, RESULT_COUNT_OF
from pdlpy.rules.builtins.sizes import TIES_SIZES, written_size
from pdlpy.rules.builtins.types import is_one_of
from pdlpy.rules.model import Builtin, Reach, Term, Theory, Unproved, Wording
from pdlpy.rules.solver import numbers
from pdlpy.rules.solver.formulas import TRUE, both, either, eq, implies, le, lt, neg
from pdlpy.rules.solver.models import agree, perhaps_unproved, uninterpreted
from pdlpy.rules.sorts import INT, OP, STR, Sort
from pdlpy.rules.terms import term

A_LAYOUT = Sort("layout", "a layout", Layout, parse=parse_layout)


def _layout(op: Op) -> Layout | Unproved | None:
    found = contraction(op)
    if found is None:
        return Unproved(op) if might_contract(op) and op.opaque else None
    return found.layout


def _cast(op: Op, index: Number) -> Any:
    found = contraction(op)
    return item(found.casts, index) if found else _layout(op)


def _loop_count(op: Op, role: str) -> int | Unproved | None:
    found = _layout(op)
    return len(found.loops_of(role)) if isinstance(found, Layout) else found


def _loop_dim(op: Op, role: str, index: Number) -> Any:
    """The written size of a loop, from the first operand that it runs along, as MLIR takes it."""
    found = _layout(op)
    if not isinstance(found, Layout):
        return found
    loop = item(found.loops_of(role), index)
    if not isinstance(loop, int):
        return loop
    position, dim = found.places(loop)[0]
    written = written_size(op.operand_list[position], dim)
    return None if written is ... else written


def _operand_type(op: Term, index: Term | int) -> Term:
    return term(fn.TYPE_OF, term(fn.OPERAND, op, index))


def _about_any_layout(layout: Term, theory: Theory) -> Iterator[str]:
    use, op_term = theory.use, layout.args[0]
    own, op = use(layout), use(op_term)
    yield implies(both(op.known, READ(op.value)), neg(own.unproved))
    yield implies(
        both(op.known, neg(own.absent)), is_one_of(use(term(fn.NAME, op_term)), OP_NAMES, theory)
    )
    counts = eq(OPERAND_COUNT_OF(op.value), 3), le(RESULT_COUNT_OF(op.value), 1)
    yield implies(own.known, READ(op.value), TIES_SIZES(op.value), *counts)
    *inputs, total = (term(fn.DTYPE, _operand_type(op_term, n)) for n in range(3))
    for dtype in inputs:
        narrow, wide = use(term(fn.BITS, dtype)), use(term(fn.BITS, total))
        kinds = either(use(term(fn.IS_FLOAT, total)).true, use(term(fn.IS_INTEGER, dtype)).true)
        widens = both(narrow.known, wide.known, lt(narrow.value, wide.value), kinds)
        yield implies(own.known, either(eq(use(dtype).value, use(total).value), widens))


def _about_named_layouts(found: Term, theory: Theory) -> Iterator[str]:
    """What follows if the contraction has one of the layouts that the query speaks of."""
    use, op = theory.use, found.args[0]
    for layout in theory.constants_of(A_LAYOUT):
        consequences = []
        for index, loops in enumerate(layout.maps):
            rank = use(term(fn.RANK, _operand_type(op, index)))
            has_it = both(rank.known, eq(rank.value, len(loops)))
            consequences.append(has_it if loops else either(rank.absent, has_it))
        for loop in layout.loops:
            along = [use(term(fn.OPERAND_SIZE, op, *at)).as_number for at in layout.places(loop)]
            for a, b in combinations(along, 2):
                consequences += eq(a.exact, b.exact), implies(a.exact, eq(a.low, b.low))
                consequences.append(numbers.linked(a.identity or "", b.identity or ""))
        for asked in (*theory.calls_of(LOOP_COUNT), *theory.calls_of(LOOP_DIM)):
            if asked.args[0] is op:
                consequences.append(_about_loops(asked, layout, theory))
        yield implies(use(term(fn.SAME, found, layout)).true, *consequences)


def _about_loops(asked: Term, layout: Layout, theory: Theory) -> str:
    op, role, *index = asked.args
    if not all(arg.constant and arg.value is not None for arg in (role, *index)):
        return TRUE
    own, loops = theory.use(asked), layout.loops_of(role.value)
    if not index:
        return both(own.known, eq(own.value, len(loops)))
    if index[0].value not in range(len(loops)):
        return own.absent
    operand, dim = layout.places(loops[index[0].value])[0]
    return agree(own, theory.use(term(fn.DIM, _operand_type(op, operand), dim)))


def _about_part(part: Term, theory: Theory) -> Iterator[str]:
    """Only a contraction has casts and loops."""
    own, layout = theory.use(part), theory.use(term(LAYOUT, part.args[0]))
    others = [theory.use(arg) for arg in part.args[1:]]
    are_plain = both(*(both(one.known, one.number.exact if one.number else TRUE) for one in others))
    yield implies(own.known, layout.known)
    yield implies(are_plain, eq(own.unproved, layout.unproved))
    if own.number:
        yield le(0, own.value)


def _about_cast(cast: Term, theory: Theory) -> Iterator[str]:
    yield from _about_part(cast, theory)
    use, (op, index) = theory.use, cast.args
    own = use(cast)
    yield implies(own.known, is_one_of(own, CASTS, theory))
    if index.constant and index.value in (0, 1):
        dtype, total = (term(fn.DTYPE, _operand_type(op, n)) for n in (index, 2))
        same, is_real = eq(use(dtype).value, use(total).value), use(term(fn.IS_FLOAT, dtype)).true
        none, widened = (is_one_of(own, [kind], theory) for kind in ("none", "float"))
        kinds = eq(none, same), eq(widened, both(neg(same), is_real))
        yield implies(use(term(LAYOUT, op)).known, own.known, *kinds)


_MODEL = uninterpreted(unproved=perhaps_unproved, is_complete=True)

LAYOUT = Builtin(
    "layout",
    [OP],
    A_LAYOUT,
    _layout,
    reach=Reach.FACTS,
    model=_MODEL,
    implies=_about_any_layout,
    relates=_about_named_layouts,
    wording=Wording("layout", distance=4),
)
CAST = Builtin(
    "cast",
    [OP, INT],
    STR,
    _cast,
    words=CASTS,
    reach=Reach.FACTS,
    model=_MODEL,
    implies=_about_cast,
    wording=Wording("cast"),
)
LOOP_COUNT = Builtin(
    "loop_count",
    [OP, STR],
    INT,
    _loop_count,
    reach=Reach.FACTS,
    model=_MODEL,
    implies=_about_part,
    wording=Wording("loop_count"),
)
LOOP_DIM = Builtin(
    "loop_dim",
    [OP, STR, INT],
    INT,
    _loop_dim,
    reach=Reach.FACTS,
    model=_MODEL,
    implies=_about_part,
    wording=Wording("loop_dim"),
)
