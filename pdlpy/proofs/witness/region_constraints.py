"""Steers the solver to regions that fit their ops, and to ops in them that MLIR would verify."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice, product
from typing import NamedTuple

from pdlpy.dialects import blocks
from pdlpy.dialects.definition import OpDefinition
from pdlpy.dialects.signature import Signature
from pdlpy.dialects.type_equations import ValueSlot, count_bounds, type_equations
from pdlpy.dialects.type_rules import Constraint, ElementOf
from pdlpy.ir.literals.affine_maps import affine_map_of
from pdlpy.ir.literals.parse import parse_type
from pdlpy.ir.types import CONTAINERS, Type
from pdlpy.proofs.smt.query import Query
from pdlpy.proofs.smt.valid_ir import of_signature, type_at
from pdlpy.proofs.witness.soft_constraints import (
    USUAL_DTYPES,
    Soft,
    in_container,
    of_written_type,
    prefer,
)
from pdlpy.rules import build
from pdlpy.rules import builtins as fn
from pdlpy.rules.builtins.blocks import INTO_A_BLOCK, is_in_a_region
from pdlpy.rules.builtins.types import USUAL_COUNT
from pdlpy.rules.meanings.structured import items_of_maps
from pdlpy.rules.model import Term
from pdlpy.rules.pattern_graph import PatternGraph
from pdlpy.rules.solver.formulas import both, either, eq, implies, le, lt, neg
from pdlpy.rules.sorts import ATTR
from pdlpy.rules.terms import make_term

_MOST_VALUES = 8  # inputs, and results
_MOST_FITS = 4
_INDEX = parse_type("index")


class _Fit(NamedTuple):
    """One way for an op and its regions to fit together."""

    counts: dict[Term, int]
    needed: list[Term]  # the tests on types that the verifier then makes
    usual: list[Term]


class _OpTypes:
    """The terms for the types of an op and of its regions."""

    def __init__(self, op: Term, regions: int, has_sizes: bool) -> None:
        self.op = op
        self._dims = range(USUAL_COUNT if has_sizes else 0)  # else they all get the usual size
        self.regions = range(regions)

    def operand(self, index: int) -> Term:
        return type_at(self.op, ValueSlot("operand", index))

    def result(self, index: int) -> Term:
        return type_at(self.op, ValueSlot("result", index))

    def argument(self, index: int) -> Term:
        return make_term(fn.TYPE_OF, make_term(fn.ARGUMENT, self.op, 0, index))

    def passed(self, index: int, region: int = 0) -> Term:
        return type_at(make_term(fn.TERMINATOR, self.op, region), ValueSlot("operand", index))

    def same_sizes(self, first: Term, second: Term) -> Iterator[Term]:
        """As far as both have them."""
        for dim in self._dims:
            lacks_it = (make_term(fn.LE, make_term(fn.RANK, term), dim) for term in (first, second))
            sizes = (make_term(fn.DIM, term, dim) for term in (first, second))
            yield build.any_of([*lacks_it, make_term(fn.EQ, *sizes)])

    def counts(self, operands: int, results: int, arguments: int) -> dict[Term, int]:
        """Each region passes on a value for each result."""
        counts = {
            make_term(fn.OPERAND_COUNT, self.op): operands,
            make_term(fn.RESULT_COUNT, self.op): results,
        }
        for region in self.regions:
            counts[make_term(fn.ARGUMENT_COUNT, self.op, region)] = arguments
            counts[make_term(fn.OPERAND_COUNT, make_term(fn.TERMINATOR, self.op, region))] = results
        return counts


def _alike(first: Term, *others: object) -> list[Term]:
    return [make_term(fn.SAME, first, other) for other in others]


def _is_tensor(type_: Term) -> list[Term]:
    rank = make_term(fn.RANK, type_)
    return [
        make_term(fn.SAME, make_term(fn.CONTAINER, type_), "tensor"),
        make_term(fn.PRESENT, rank),
    ]


def _on_elements(op: _OpTypes) -> Iterator[_Fit]:
    for outputs, inputs in product(range(1, _MOST_VALUES), (*range(1, _MOST_VALUES), 0)):
        count, needed, usual = inputs + outputs, [], []
        for index in range(count):
            own = op.operand(index)
            needed += _is_tensor(own) + _alike(op.argument(index), make_term(fn.DTYPE, own))
            usual.append(
                make_term(fn.EQ, make_term(fn.RANK, own), make_term(fn.RANK, op.operand(0)))
            )
            usual += op.same_sizes(own, op.operand(0))
        for index in range(outputs):
            needed += _alike(op.passed(index), op.argument(inputs + index))
            needed += _alike(op.result(index), op.operand(inputs + index))
        yield _Fit(op.counts(count, outputs, count), needed, usual)


def _reducer(op: _OpTypes) -> Iterator[_Fit]:
    for count in range(1, _MOST_VALUES):
        needed, usual = [], []
        for index in range(count):
            whole, cell, result = op.operand(index), op.operand(count + index), op.result(index)
            needed += _is_tensor(whole) + _is_tensor(cell) + _is_tensor(result)
            needed += _alike(*(make_term(fn.DTYPE, term) for term in (cell, whole, result)))
            needed += _alike(cell, op.argument(index), op.argument(count + index), op.passed(index))
            needed.append(make_term(fn.EQ, make_term(fn.RANK, cell), 0))
            usual += [
                make_term(fn.EQ, make_term(fn.RANK, term), n)
                for term, n in ((whole, 2), (result, 1))
            ]
            usual += [*op.same_sizes(whole, result), *op.same_sizes(whole, op.operand(0))]
        yield _Fit(op.counts(2 * count, count, 2 * count), needed, usual)


def _counted_loop(op: _OpTypes) -> Iterator[_Fit]:
    for count in range(_MOST_VALUES):
        needed = _alike(op.argument(0), *map(op.operand, range(3)))
        for index in range(count):
            carried = op.operand(3 + index), op.argument(1 + index), op.passed(index)
            needed += _alike(op.result(index), *carried)
        yield _Fit(op.counts(3 + count, count, 1 + count), needed, _alike(op.argument(0), _INDEX))


def _branches(op: _OpTypes) -> Iterator[_Fit]:
    for count in range(_MOST_VALUES):
        places = product(range(count), op.regions)
        needed = [make_term(fn.SAME, op.result(n), op.passed(n, region)) for n, region in places]
        yield _Fit(op.counts(1, count, 0), needed, [])


_FITS: dict[object, Callable[[_OpTypes], Iterator[_Fit]]] = {
    blocks.on_elements: _on_elements,
    blocks.reducer: _reducer,
    blocks.counted_loop: _counted_loop,
    blocks.branches: _branches,
}


def asks_about_regions(query: Query) -> bool:
    return any(term.builtin in (fn.REGION_COUNT, *INTO_A_BLOCK) for term in query.terms)


def region_constraints(query: Query, wanted: Sequence[Term]) -> Iterator[Soft]:
    """`wanted` holds the tests that the example is to pass."""
    graph = PatternGraph(_first_way(wanted))
    yield from (Soft(0, query.use(test).true) for test in graph.tests if is_in_a_region(test))
    for op, name in graph.named.items():
        definition = query.definition(name)
        if definition.signature:
            yield from _of_types(query, op, definition, definition.signature, graph)
        if definition.traits.regions and definition.body is None:
            yield from _of_regions(query, op, definition, graph)
    query.complete()
    for term in list(query.terms):
        yield from _plain(query, term)


def _first_way(tests: Sequence[Term]) -> Iterator[Term]:
    """Of several bodies that would do, the example aims at the first."""
    for test in tests:
        if test.builtin is fn.AND:
            yield from _first_way(test.args)
        elif test.builtin is fn.OR and is_in_a_region(test):
            yield from _first_way(test.args[:1])
        elif not (test.late or test.constant):
            yield test


def _of_regions(
    query: Query, op: Term, definition: OpDefinition, graph: PatternGraph
) -> Iterator[Soft]:
    def holds(test: Term) -> str:
        return query.use(test).true

    traits, count = definition.traits, make_term(fn.REGION_COUNT, op)
    regions = min(graph.count(count).exact or traits.regions, _MOST_VALUES)
    parts = _OpTypes(op, regions, has_sizes=bool(query.calls_of(fn.DIM)))
    yield prefer(query, 1, fn.EQ, count, len(parts.regions))
    if len(parts.regions) < traits.regions:  # there is no `else`
        yield prefer(query, 1, fn.EQ, make_term(fn.RESULT_COUNT, op), 0)
    if traits.ends_with:
        for region in parts.regions:
            ending = make_term(fn.NAME, make_term(fn.TERMINATOR, op, region))
            yield prefer(query, 1, fn.SAME, ending, traits.ends_with)
    if definition.blocks is blocks.on_elements:
        yield from (Soft(1, holds(test)) for test in _ranks_by_attributes(parts, graph))
    fits = _FITS[definition.blocks](parts) if definition.blocks in _FITS else ()
    fitting = (
        fit
        for fit in fits
        if all(graph.count(length).allows(n) for length, n in fit.counts.items())
    )
    options = []
    for counts, needed, usual in islice(fitting, _MOST_FITS):
        options.append(both(*(holds(make_term(fn.EQ, *count)) for count in counts.items())))
        yield from (Soft(1, implies(options[-1], holds(test))) for test in needed)
        yield from (Soft(2, implies(options[-1], holds(test))) for test in usual)
    if options:
        yield from (Soft(1, either(*options)), Soft(3, options[0]))


def _ranks_by_attributes(op: _OpTypes, graph: PatternGraph) -> Iterator[Term]:
    """The ranks that go with the maps that a pattern writes, or else with its loops."""
    maps, loops = (make_term(fn.ATTR_OF, op.op, key) for key in ("indexing_maps", "iterator_types"))
    values = {asked: constant.value for asked, constant in graph.constants.items()}
    items = (make_term(fn.AT, make_term(fn.ITEMS, maps), n, sort=ATTR) for n in range(_MOST_VALUES))
    listed = [values.get(item) for item in items]
    written = items_of_maps(values.get(maps)) or listed
    ranks = {
        n: len(found.results)
        for n, written_map in enumerate(written)
        if (found := affine_map_of(written_map))
    }
    count = graph.count(make_term(fn.COUNT, make_term(fn.ITEMS, loops))).exact
    for index, rank in (ranks or ({0: count} if count else {})).items():
        yield make_term(fn.EQ, make_term(fn.RANK, op.operand(index)), rank)


def _of_types(
    query: Query, op: Term, definition: OpDefinition, signature: Signature, graph: PatternGraph
) -> Iterator[Soft]:
    """A body ties the types of its ops together, so all that their definitions say matters."""
    yield from (Soft(1, formula) for formula in of_signature(query, op, signature))
    counts = []
    sides = (signature.operands, fn.OPERAND_COUNT), (signature.results, fn.RESULT_COUNT)
    for groups, counted in sides:
        count = make_term(counted, op)
        counts.append(graph.count(count).exact or count_bounds(groups)[0])
        yield prefer(query, 3, fn.EQ, count, counts[-1])
    equations = type_equations(signature, *counts)
    tests = []
    for equation in equations:
        own = type_at(op, equation.slot)
        match equation.rule:
            case ElementOf() if equation.source:
                whole = type_at(op, equation.source)
                tests += _alike(own, make_term(fn.DTYPE, whole))
                if signature.operands[-1].most is None:  # an index for each dimension
                    fixed, _ = count_bounds(signature.operands)
                    indices = make_term(fn.SUB, make_term(fn.OPERAND_COUNT, op), fixed)
                    tests.append(make_term(fn.EQ, make_term(fn.RANK, whole), indices))
            case Constraint() as constraint:
                yield from _of_constraint(query, own, constraint)
            case _:
                yield from of_written_type(query, op, equation)
    required = (key for key, attribute in definition.attributes.items() if attribute.required)
    asked = (make_term(fn.ATTR_OF, op, key) for key in required)
    tests += [make_term(fn.PRESENT, term) for term in asked if term in query.terms]
    if definition.traits.usual_result == "same":
        tests += _alike(*(type_at(op, equation.slot) for equation in equations))
    yield from (Soft(2, query.use(test).true) for test in tests)


def _of_constraint(query: Query, type_: Term, constraint: Constraint) -> Iterator[Soft]:
    """If it takes no scalar, the first container that it takes."""
    dtypes = [parse_type(name) for name in (*USUAL_DTYPES, "index", "i1")]
    if any(map(constraint.accepts, dtypes)):
        return
    for container in CONTAINERS:
        if any(constraint.accepts(Type.shaped(container, [4], dtype)) for dtype in dtypes):
            yield from in_container(query, type_, container)
            return


def _plain(query: Query, term: Term) -> Iterator[Soft]:
    """As few regions, arguments and effects as can be, and one block with an end in each."""
    own = query.use(term)
    match term.builtin:
        case fn.REGION_COUNT:
            yield from (Soft(1, le(own.value, 16)), Soft(6, eq(own.value, 0)))
        case fn.ARGUMENT_COUNT:
            regions = query.use(make_term(fn.REGION_COUNT, term.args[0]))
            is_there = both(regions.known, lt(query.use(term.args[1]).value, regions.value))
            yield Soft(1, implies(is_there, own.known, le(own.value, 16)))
            yield from (Soft(5, le(own.value, 4)), Soft(6, eq(own.value, 0)))
        case fn.TERMINATOR:
            yield Soft(
                1, implies(query.use(make_term(fn.ARGUMENT_COUNT, *term.args)).known, own.known)
            )
            yield Soft(1, eq(query.use(make_term(fn.RESULT_COUNT, term)).value, 0))
        case fn.STATEMENT:
            yield Soft(5, own.absent)
            yield Soft(5, eq(query.use(make_term(fn.RESULT_COUNT, term)).value, 0))
        case fn.ONLY_EFFECTS_OF:
            yield from (Soft(0, neg(own.unproved)), Soft(7, own.true))
