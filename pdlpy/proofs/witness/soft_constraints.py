"""Steers the solver to a small and ordinary example, which MLIR's verifier is likely to accept."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from pdlpy.dialects.type_equations import TypeEquation, type_equations
from pdlpy.dialects.type_rules import (
    ANY_TYPE,
    Constraint,
    Fixed,
    SameAs,
    ShapedLike,
    TypeOfAttribute,
)
from pdlpy.ir.literals.parse import parse_type
from pdlpy.ir.types import Type
from pdlpy.proofs.smt.query import Query
from pdlpy.proofs.smt.valid_ir import equal_type, type_at
from pdlpy.proofs.witness.writers import writers_of
from pdlpy.records import frozen
from pdlpy.rules import builtins as fn
from pdlpy.rules.builtins.attributes import AN_ARRAY, AN_INTEGER, KIND, WRAPS_AT
from pdlpy.rules.meanings import meaning_asked
from pdlpy.rules.meanings.functions import operand_type
from pdlpy.rules.meanings.meaning import Meaning
from pdlpy.rules.meanings.regrouping import is_layout_size
from pdlpy.rules.meanings.table import MEANINGS
from pdlpy.rules.model import Builtin, Term
from pdlpy.rules.pattern_graph import meaning_test, name_test
from pdlpy.rules.solver.formulas import both, either, eq, implies, le, lt, neg
from pdlpy.rules.sorts import ATTR, BOOL, OP, TYPE, VALUE, Sort
from pdlpy.rules.terms import ROOT, make_term

USUAL_DTYPES = ("f32", "f16", "i32", "i8", "f64", "i64", "bf16", "i16")
_ONE_DTYPE = "same_dtype", "stablehlo.alike"
_BIG = 1 << 16
_BOOL, _TENSOR = parse_type("i1"), parse_type("tensor<4xf32>")


@frozen
class Soft:
    """A soft constraint, which the example meets if it can. A lower rank matters more."""

    rank: int
    formula: str


def prefer(query: Query, rank: int, builtin: Builtin, *arguments: object) -> Soft:
    """That this call of a built-in is true."""
    return Soft(rank, query.use(make_term(builtin, *arguments)).true)


def verifier_constraints(query: Query, wanted: Sequence[Term]) -> Iterator[Soft]:
    """What the definitions ask of the types of the ops that the tests name."""
    for test in wanted:
        if meant := meaning_test(test):
            yield from _of_meaning(query, *meant)
        elif named := name_test(test):
            op, name = named
            yield from _of_signature(query, op, name, wanted)
            yield from _of_spelling(query, op, name)


def _of_meaning(query: Query, op: Term, meaning: Meaning) -> Iterator[Soft]:
    """Its operands are held in one kind of container, which is the kind that its op takes."""
    types = [operand_type(op, index) for index, _ in enumerate(meaning.operand_names)]
    containers = [make_term(fn.CONTAINER, term) for term in types]
    yield from (_same(query, term, containers[-1]) for term in containers[:-1])
    in_linalg = meaning.functions.narrower or meaning.functions
    if in_linalg.has_results and types:  # even an accumulator of one number is a tensor
        rank = make_term(fn.RANK, operand_type(op, max(2, len(types) - 1)))
        yield Soft(
            3, implies(query.use(make_term(in_linalg.form, op)).known, query.use(rank).known)
        )
    dtypes = [
        make_term(fn.DTYPE, term) for term in types[: 2 if meaning.functions.has_results else None]
    ]
    yield from (_same(query, first, second, rank=6) for first, second in pairwise(dtypes))
    spellings = meaning.functions.spellings.by_name
    for container in dict.fromkeys(spelling.container for spelling in spellings.values()):
        if container != "tensor":
            names = [
                name for name, spelling in spellings.items() if spelling.container == container
            ]
            is_held = query.use(make_term(fn.SAME, containers[0], container)).true
            yield Soft(1, eq(meaning.functions.is_named(op, query, names), is_held))
    for type_, usual in zip(types, meaning.usual_dtypes):
        yield prefer(query, 6, fn.SAME, make_term(fn.DTYPE, type_), parse_type(usual))


def _of_spelling(query: Query, op: Term, name: str) -> Iterator[Soft]:
    for meaning in MEANINGS:
        spelling, asked = meaning.functions.spellings.by_name.get(name), make_term(meaning.form, op)
        if spelling and asked in query.terms and (form := spelling.usual_form()):
            is_asked = query.use(asked).known
            yield Soft(2, implies(is_asked, query.use(make_term(fn.SAME, asked, form)).true))


def _of_signature(query: Query, op: Term, name: str, wanted: Sequence[Term]) -> Iterator[Soft]:
    signature = query.definition(name).signature
    if signature is None:
        return
    types: dict[str, Term] = {}  # of each group's first value
    equations = type_equations(signature)
    for equation in equations:
        own = type_at(op, equation.slot)
        if types.setdefault(equation.group, own) is not own:
            yield _same(query, types[equation.group], own, rank=6)
    for equation in equations:
        own, equal = type_at(op, equation.slot), equal_type(op, equation)
        match equation.rule:
            case SameAs() if equal:
                yield _same(query, own, equal)
            case TypeOfAttribute(key) if equal:
                value = make_term(fn.ATTR_OF, op, key)
                if any(term.builtin is fn.SAME and value in term.args for term in wanted):
                    yield _same(query, equal, own)
            case Constraint() as constraint if constraint is not ANY_TYPE:
                yield from _of_constraint(query, name, own, constraint)
            case _:
                yield from of_written_type(query, op, equation)
    for requirement, names in signature.requirements:
        if requirement == "wider" and all(name in types for name in names):
            wide, narrow = (make_term(fn.BITS, make_term(fn.DTYPE, types[name])) for name in names)
            yield prefer(query, 2, fn.LT, narrow, wide)
        elif requirement in _ONE_DTYPE and all(name in types for name in names):
            first, second = (make_term(fn.DTYPE, types[name]) for name in names)
            yield _same(query, first, second)


def of_written_type(query: Query, op: Term, equation: TypeEquation) -> Iterator[Soft]:
    """For an equation that spells out the type or its element."""
    own = type_at(op, equation.slot)
    match equation.rule:
        case Fixed(text):
            yield prefer(query, 2, fn.SAME, own, parse_type(text))
        case ShapedLike(_, element) if element not in ("", "part"):
            yield prefer(query, 2, fn.SAME, make_term(fn.DTYPE, own), parse_type(element))


def _of_constraint(query: Query, name: str, type_: Term, constraint: Constraint) -> Iterator[Soft]:
    usual = list(map(parse_type, USUAL_DTYPES))
    fitting = list(filter(constraint.holds, usual))
    if not fitting and constraint.holds(_BOOL):
        yield prefer(query, 2, fn.SAME, type_, _BOOL)
    elif not fitting and _is_functional(query, name):
        held = [
            dtype
            for dtype in (*usual, _BOOL)
            if constraint.holds(Type.shaped("tensor", [4], dtype))
        ]
        if held:
            yield from in_container(query, type_, "tensor")
        # Saying nothing of the element leaves the solver free, where any will do.
        fitting = [] if constraint.holds(_TENSOR) else held
    if fitting:
        options = (make_term(fn.SAME, make_term(fn.DTYPE, type_), dtype) for dtype in fitting)
        yield Soft(2, either(*(query.use(option).true for option in options)))


def in_container(query: Query, type_: Term, container: str) -> Iterator[Soft]:
    """The type is a ranked container of this kind."""
    yield prefer(query, 2, fn.SAME, make_term(fn.CONTAINER, type_), container)
    yield Soft(2, query.use(make_term(fn.RANK, type_)).known)


def _is_functional(query: Query, name: str) -> bool:
    """No operand's type follows from another's, and none is written to."""
    definition = query.definition(name)
    operands = definition.signature.operands if definition.signature else ()
    are_free = all(isinstance(group.type, Constraint) for group in operands)
    return are_free and any(group.least for group in operands) and definition.written is None


def _same(query: Query, first: Term, second: Term, rank: int = 1) -> Soft:
    are_known = both(query.use(first).known, query.use(second).known)
    return Soft(rank, implies(are_known, query.use(make_term(fn.SAME, first, second)).true))


def plain_constraints(query: Query) -> Iterator[Soft]:
    """Nothing in doubt, nothing shared by chance, and nothing there that is not asked for."""
    for number, term in enumerate(list(query.terms)):
        own = query.use(term)
        if term.sort is not BOOL or (term.args and term.args[0].sort is OP):
            yield Soft(0, neg(own.unproved))
        if term.sort in (OP, VALUE) and term is not ROOT:
            rank = 3 if term.builtin in (fn.OPERAND, fn.DEFINER) else 4
            yield Soft(rank, eq(own.value, number + 1))
        if is_layout_size(term):
            yield Soft(4, le(2, own.value, _BIG))  # with 1, a group would be none
        if meaning := meaning_asked(term):
            for form in query.constants_of(term.sort):
                has_it = both(own.known, eq(own.value, query.identity(form)))
                yield Soft(
                    3,
                    implies(has_it, *meaning.functions.soft_constraints(term.args[0], form, query)),
                )
            yield Soft(1, implies(own.known, _among_constants(query, own.value, term.sort)))
            yield Soft(5, own.absent)
        yield from _of_builtin(query, term)
        if term.sort is ATTR:
            yield Soft(1, eq(WRAPS_AT(own.value), 64))  # 4, and not its other reading `-4 : i3`
            yield Soft(7, eq(KIND(own.value), AN_INTEGER))


def _among_constants(query: Query, value: str, sort: Sort) -> str:
    options = (
        known for known in query.constants_of(sort) if not (sort is TYPE and known.container)
    )
    return either(*(eq(value, query.identity(option)) for option in options))


def _among_usual_ops(query: Query, form: Term, meaning: Meaning) -> Iterator[Soft]:
    """The first of them if it can be, else one of the first two, and so on, else any of those
    that can be written."""
    writable = list(writers_of(meaning))
    choices = [meaning.usual_ops[:count] for count in range(len(meaning.usual_ops), 0, -1)]
    for names in writable, *choices:
        is_among = meaning.functions.is_named(form.args[0], query, names)
        yield Soft(3, implies(query.use(form).known, is_among))


def _of_builtin(query: Query, term: Term) -> Iterator[Soft]:
    own, identity = query.use(term), query.identity
    match term.builtin:
        case fn.DTYPE:
            yield Soft(1, implies(own.known, _among_constants(query, own.value, TYPE)))
            for rank, usual in (7, "f32"), (9, "i32"):
                yield Soft(rank, implies(own.known, eq(own.value, identity(parse_type(usual)))))
        case fn.OPERAND_COUNT | fn.RESULT_COUNT | fn.RANK | fn.USES | fn.OP_USES | fn.COUNT:
            yield Soft(1, le(own.value, 16))
            yield Soft(4 if term.builtin is fn.RANK else 2, le(own.value, 4))
            yield Soft(
                6, le(own.value, 2) if term.builtin is fn.OPERAND_COUNT else eq(own.value, 1)
            )
        case fn.SIZE | fn.OPERAND_SIZE:
            yield Soft(4, le(1, own.value, _BIG))
            yield Soft(8, le(own.value, 1024))
        case fn.STRIDE | fn.OFFSET:
            yield Soft(4, le(int(term.builtin is fn.STRIDE), own.value, _BIG))
        case fn.DIM if term.args[0].builtin is fn.TYPE_OF:
            dims = query.use(make_term(fn.RANK, term.args[0]))
            is_there = both(dims.known, lt(query.use(term.args[1]).value, dims.value))
            yield Soft(2, implies(is_there, own.known))
            yield Soft(4, implies(own.known, le(1, own.value)))
        case fn.CONTAINER:
            yield Soft(3, implies(own.known, eq(own.value, identity("tensor"))))
            yield Soft(6, own.absent)
        case fn.DEFINER | fn.ATTR_OF | fn.ENTRY | fn.INHERITED | fn.ENCLOSING | fn.ENCODING:
            yield Soft(5, own.absent)
        case fn.NAME:
            for meaning in MEANINGS:
                if (form := make_term(meaning.form, *term.args)) in query.terms:
                    yield from _among_usual_ops(query, form, meaning)
        case fn.ITEM | fn.ITEMS:
            yield Soft(1, implies(own.known, eq(KIND(query.use(term.args[0]).value), AN_ARRAY)))
        case fn.WORD:
            as_string = query.use(make_term(fn.STRING_OF, make_term(fn.ATTR_OF, *term.args)))
            yield Soft(1, implies(own.known, as_string.known))
        case fn.AT if own.number:
            yield Soft(7, implies(own.known, le(0, own.value, 1)))
            yield Soft(8, implies(own.known, eq(own.value, 0)))
        case fn.COUNT_INSIDE:
            yield Soft(2, eq(own.value, 0))
        case fn.INT_OF | fn.FLOAT_OF:
            yield Soft(7, le(-128, own.value, 127))
        case fn.WRAP | fn.SIGNED | fn.UNSIGNED:  # the solver does not know where these wrap
            yield Soft(2, eq(own.value, query.use(term.args[0]).value))
