"""The built-ins that ask an op for its layout, casts and loops, and what a layout implies."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations
from typing import Any

from pdlpy.analysis.sizes.intervals import Number
from pdlpy.ir.nodes import Op
from pdlpy.rules import builtins as fn
from pdlpy.rules.builtins.lists import item
from pdlpy.rules.builtins.ops import OPERAND_COUNT_OF, READ, RESULT_COUNT_OF
from pdlpy.rules.builtins.sizes import REGROUPED, TIES_SIZES
from pdlpy.rules.builtins.types import is_one_of
from pdlpy.rules.meanings.arguments import is_biased
from pdlpy.rules.meanings.found import Found, written
from pdlpy.rules.meanings.multiply_add import CASTS
from pdlpy.rules.meanings.nest import Nest, OperandDim, loops_in
from pdlpy.rules.meanings.spellings import Spellings
from pdlpy.rules.model import UNPROVED, Axioms, Builtin, Reach, Term, Theory, Wording, nothing
from pdlpy.rules.solver import numbers
from pdlpy.rules.solver.formulas import TRUE, Relation, both, either, eq, implies, le, lt, neg
from pdlpy.rules.solver.models import Symbol, agree, perhaps_unproved, uninterpreted
from pdlpy.rules.sorts import BOOL, INT, OP, STR, Sort
from pdlpy.rules.terms import make_term, when_absent

_MODEL = uninterpreted(unproved=perhaps_unproved, is_complete=True)
_MEANING_OF = Relation("meaning_of", 1)  # no op has two


def operand_type(op: Term, index: Term | int) -> Term:
    return make_term(fn.TYPE_OF, make_term(fn.OPERAND, op, index))


class Functions:
    """The built-ins of one meaning. All are absent for an op that lacks it.

    With `has_results`, the op's operands are just the layout's, accumulators included. Otherwise
    only the inputs are known to be operands. `narrower` is the same meaning for fewer ops.
    """

    def __init__(
        self,
        prefix: str,
        sort: Sort,
        spellings: Spellings,
        *,
        has_results: bool,
        narrower: Functions | None = None,
    ) -> None:
        self.sort = sort
        self.spellings = spellings
        self.has_results = has_results
        self.narrower = narrower
        self.by_spelling: dict[str, Builtin] = {}
        # What else follows for an op, if it has a given layout.
        self.about_layout: Callable[[Term, Any, Theory], Iterable[str]] = lambda *_: ()
        # What a witness of such an op should have, beyond that.
        self.soft_constraints: Callable[[Term, Any, Theory], Iterable[str]] = lambda *_: ()
        self._prefix = prefix
        self.form = self._define(
            "layout",
            [],
            sort,
            lambda found: found.form,
            self._about_any_layout,
            relates=self._about_named_layouts,
            distance=4,
        )
        self.loop_count = self.define("loop_count", [STR], INT, _loop_count)
        self.loop_dim = self.define("loop_dim", [STR, INT], INT, _loop_dim)

    @property
    def _has_one_accumulator(self) -> bool:
        """Whether its operands are two inputs, and the accumulator that they are widened to."""
        return self.has_results and "cast" in self.by_spelling

    def with_casts(self) -> Functions:
        self.define("cast", [INT], STR, _cast, self._about_cast, words=CASTS)
        return self

    def with_bias(self) -> Functions:
        self.define_flag("biased", is_biased, self._about_bias)
        return self

    def define_flag(
        self, spelling: str, holds: Callable[[Found], bool | None], axioms: Axioms = nothing
    ) -> Builtin:
        """A condition, which is unproved where `holds` gives None."""

        def answer(found: Found) -> object:
            return UNPROVED if (known := holds(found)) is None else known

        return self.define(spelling, [], BOOL, answer, axioms)

    def define(
        self,
        spelling: str,
        parameters: Sequence[Sort],
        result: Sort,
        answer: Callable[..., Any],
        more_axioms: Axioms = nothing,
        **details: Any,
    ) -> Builtin:
        """A function of an op, and of more `parameters`. `answer` is given what the op computes."""

        def axioms(call: Term, theory: Theory) -> Iterator[str]:
            yield from self._about_part(call, theory)
            yield from more_axioms(call, theory)

        return self._define(spelling, parameters, result, answer, axioms, **details)

    def _define(
        self,
        spelling: str,
        parameters: Sequence[Sort],
        result: Sort,
        answer: Callable[..., Any],
        axioms: Axioms,
        distance: float = 1,
        **details: Any,
    ) -> Builtin:
        def evaluate(op: Op, *arguments: object) -> Any:
            found = self.spellings.asked(op)
            if isinstance(found, Found):
                return answer(found, *arguments)
            return when_absent(result) if found is None else found

        made = self.by_spelling[spelling] = Builtin(
            self._prefix + spelling,
            [OP, *parameters],
            result,
            evaluate,
            reach=Reach.FACTS,
            model=_MODEL,
            implies=axioms,
            wording=Wording(spelling, distance=distance),
            **details,
        )
        return made

    def is_named(self, op: Term, theory: Theory, names: Sequence[str] | None = None) -> str:
        names = list(self.spellings.by_name) if names is None else names
        return is_one_of(theory.use(make_term(fn.NAME, op)), names, theory)

    def _about_any_layout(self, asked: Term, theory: Theory) -> Iterator[str]:
        use, op_term = theory.use, asked.args[0]
        own, op = use(asked), use(op_term)
        yield implies(both(op.known, READ(op.value)), neg(own.unproved))
        yield implies(both(op.known, neg(own.absent)), self.is_named(op_term, theory))
        is_no_other = eq(_MEANING_OF(op.value), theory.identity(self.sort))
        yield implies(own.known, READ(op.value), TIES_SIZES(op.value), is_no_other)
        yield implies(own.known, le(2, OPERAND_COUNT_OF(op.value)))
        regrouping = [
            name for name, spelling in self.spellings.by_name.items() if spelling.regroups
        ]
        is_regrouped = both(own.known, REGROUPED(op.value))
        yield implies(is_regrouped, self.is_named(op_term, theory, regrouping))
        if self.narrower:
            is_both = both(op.known, self.narrower.is_named(op_term, theory))
            yield implies(is_both, agree(own, use(make_term(self.narrower.form, op_term))))
        if self._has_one_accumulator:
            yield implies(own.known, *_about_accumulator(op_term, theory))

    def _about_named_layouts(self, found: Term, theory: Theory) -> Iterator[str]:
        """What follows if the op has one of the layouts that the query speaks of."""
        op = found.args[0]
        if self._has_one_accumulator:
            yield implies(theory.use(found).known, *_about_tied_result(op, theory))
        is_regrouped = REGROUPED(theory.use(op).value)
        for layout in theory.constants_of(self.sort):
            shapes = both(*self._about_shapes(op, layout, theory))
            consequences = [either(is_regrouped, shapes), *self.about_layout(op, layout, theory)]
            if not layout.may_regroup:
                consequences += self._about_result(op, layout, theory)
                consequences.append(neg(is_regrouped))
            able = [
                name
                for name, spelling in self.spellings.by_name.items()
                if spelling.can_have(layout)
            ]
            if len(able) < len(self.spellings.by_name):
                consequences.append(self.is_named(op, theory, able))
            for asked in (*theory.calls_of(self.loop_count), *theory.calls_of(self.loop_dim)):
                if asked.args[0] is op:
                    consequences.append(self._about_loops(asked, layout, theory))
            yield implies(theory.use(make_term(fn.SAME, found, layout)).true, *consequences)

    def operand_count(self, layout: Nest) -> int:
        """How many of the layout's operands are the op's."""
        return len(layout.maps) if self.has_results else layout.input_count

    def operand_places(self, layout: Nest, loop: int) -> list[OperandDim]:
        return [at for at in layout.places(loop) if at.operand < self.operand_count(layout)]

    def _about_shapes(self, op: Term, layout: Nest, theory: Theory) -> Iterator[str]:
        use = theory.use
        if self.has_results:
            yield eq(OPERAND_COUNT_OF(use(op).value), len(layout.maps))
        for index, axes in enumerate(layout.maps[: self.operand_count(layout)]):
            rank = use(make_term(fn.RANK, operand_type(op, index)))
            has_it = both(rank.known, eq(rank.value, len(axes)))
            yield has_it if axes else either(rank.absent, has_it)
        for loop in layout.loops:
            places = self.operand_places(layout, loop)
            yield from are_equal([use(make_term(fn.OPERAND_SIZE, op, *at)) for at in places])

    def _about_result(self, op: Term, layout: Nest, theory: Theory) -> Iterator[str]:
        """Where it has no accumulator, the sizes that are written agree with its result's."""
        result = make_term(fn.RESULT, op, 0)
        if self.has_results or result not in theory.calls_of(fn.RESULT):
            return
        use, type_ = theory.use, make_term(fn.TYPE_OF, result)
        rank = use(make_term(fn.RANK, type_))
        yield implies(rank.known, eq(rank.value, len(layout.maps[-1])))
        for dim, loop in enumerate(loops_in(layout.maps[-1])):
            own = use(make_term(fn.DIM, type_, dim))
            for operand, at in self.operand_places(layout, loop):
                other = use(make_term(fn.DIM, operand_type(op, operand), at))
                yield implies(both(own.known, other.known), eq(own.value, other.value))

    def _about_loops(self, asked: Term, layout: Nest, theory: Theory) -> str:
        op, role, *index = asked.args
        if not all(arg.constant and arg.value is not None for arg in (role, *index)):
            return TRUE
        own, loops = theory.use(asked), layout.loops_of(role.value)
        if not index:
            return both(own.known, eq(own.value, len(loops)))
        if index[0].value not in range(len(loops)):
            return own.absent
        operand, dim = layout.places(loops[index[0].value])[0]
        if operand >= self.operand_count(layout):
            return TRUE
        as_written = agree(own, theory.use(make_term(fn.DIM, operand_type(op, operand), dim)))
        return either(REGROUPED(theory.use(op).value), as_written)

    def _about_part(self, part: Term, theory: Theory) -> Iterator[str]:
        """Only an op with the meaning has casts, loops and so on."""
        own, layout = theory.use(part), theory.use(make_term(self.form, part.args[0]))
        others = [theory.use(arg) for arg in part.args[1:]]
        are_plain = both(*map(_is_plain, others))
        yield implies(own.true if part.sort is BOOL else own.known, layout.known)
        yield implies(both(are_plain, neg(layout.known)), eq(own.unproved, layout.unproved))
        if part.sort in (INT, STR):  # a list or a condition may still be unproved
            yield implies(both(are_plain, layout.known), neg(own.unproved))
        if own.number:
            yield le(0, own.value)
        spelling = part.builtin.wording.spelling if part.builtin else None
        if self.narrower and (twin := self.narrower.by_spelling.get(spelling or "")):
            is_both = theory.use(make_term(self.narrower.form, part.args[0])).known
            yield implies(
                both(is_both, are_plain), agree(own, theory.use(make_term(twin, *part.args)))
            )

    def _about_bias(self, biased: Term, theory: Theory) -> Iterator[str]:
        takers = [name for name, spelling in self.spellings.by_name.items() if spelling.takes_bias]
        can_be = both(
            theory.use(make_term(self.form, *biased.args)).known, neg(theory.use(biased).false)
        )
        yield implies(can_be, self.is_named(biased.args[0], theory, takers))

    def _about_cast(self, cast: Term, theory: Theory) -> Iterator[str]:
        use, (op, index) = theory.use, cast.args
        own = use(cast)
        yield implies(own.known, is_one_of(own, CASTS, theory))
        if self.has_results and index.constant and index.value in (0, 1):
            dtype, total = (make_term(fn.DTYPE, operand_type(op, n)) for n in (index, 2))
            same = eq(use(dtype).value, use(total).value)
            is_real = use(make_term(fn.IS_FLOAT, dtype)).true
            none, widened = (is_one_of(own, [kind], theory) for kind in ("none", "float"))
            kinds = eq(none, same), eq(widened, both(neg(same), is_real))
            yield implies(use(make_term(self.form, op)).known, own.known, *kinds)


def _is_plain(argument: Symbol) -> str:
    return both(argument.known, argument.number.exact if argument.number else TRUE)


def are_equal(sizes: Sequence[Symbol]) -> Iterator[str]:
    """Sizes along one loop. If one is a known number all are, but bounds are not shared."""
    for a, b in combinations((size.as_number for size in sizes), 2):
        yield both(eq(a.exact, b.exact), implies(a.exact, eq(a.low, b.low)))
        yield numbers.linked(a.identity or "", b.identity or "")


def _about_accumulator(op_term: Term, theory: Theory) -> Iterator[str]:
    """It comes after two inputs, whose elements have its type or widen to that."""
    use, op = theory.use, theory.use(op_term).value
    yield both(eq(OPERAND_COUNT_OF(op), 3), le(RESULT_COUNT_OF(op), 1))
    *inputs, total = (make_term(fn.DTYPE, operand_type(op_term, n)) for n in range(3))
    for dtype in inputs:
        narrow, wide = use(make_term(fn.BITS, dtype)), use(make_term(fn.BITS, total))
        kinds = either(
            use(make_term(fn.IS_FLOAT, total)).true, use(make_term(fn.IS_INTEGER, dtype)).true
        )
        widens = both(narrow.known, wide.known, lt(narrow.value, wide.value), kinds)
        yield either(eq(use(dtype).value, use(total).value), widens)


def _about_tied_result(op: Term, theory: Theory) -> Iterator[str]:
    """In valid IR, an op that writes into a tensor has one result, of that type."""
    if make_term(fn.RESULT, op, 0) in theory.calls_of(fn.RESULT):
        result, accumulator = (
            make_term(fn.TYPE_OF, make_term(fn.RESULT, op, 0)),
            operand_type(op, 2),
        )
        yield implies(
            theory.use(result).known, theory.use(make_term(fn.SAME, result, accumulator)).true
        )


def _cast(found: Found, index: Number) -> Any:
    return item(found.casts, index)


def _loop_count(found: Found, role: str) -> int:
    return len(found.form.loops_of(role))


def _loop_dim(found: Found, role: str, index: Number) -> Any:
    """The written size of a loop, from the first operand that it runs along, as MLIR takes it."""
    loop = item(found.form.loops_of(role), index)
    return written(found.along(loop)[0]) if isinstance(loop, int) else loop
