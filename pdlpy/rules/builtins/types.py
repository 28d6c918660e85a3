"""Types: their containers, shapes, elements and layouts."""

from collections.abc import Iterator, Sequence
from math import prod
from typing import Any

from pdlpy.analysis.sizes.intervals import ANY_INDEX, Number
from pdlpy.dialects.strides import strides_and_offset
from pdlpy.ir import types
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.parameters import lenient
from pdlpy.ir.literals.parse import parse_attribute, parse_type
from pdlpy.ir.types import ALL_CONTAINERS, CONTAINERS, Type, extras_of
from pdlpy.rules.builtins.lists import item
from pdlpy.rules.model import Builtin, Reach, Term, Theory, Wording
from pdlpy.rules.solver import numbers
from pdlpy.rules.solver.formulas import both, either, eq, implies, in_range, le, neg
from pdlpy.rules.solver.models import PARTIAL, Call, Symbol, never, uninterpreted
from pdlpy.rules.sorts import ATTR, BOOL, INT, STR, TYPE
from pdlpy.rules.terms import make_term

USUAL_COUNT = 4  # of dimensions or operands; beyond it, the solver knows less


def _elements(type_: Type) -> int | None:
    static = [size for size in type_.shape or () if size is not None]
    return prod(static) if type_.shape is not None and len(static) == len(type_.shape) else None


def _with_dtype(type_: Type, dtype: Type) -> Type | None:
    is_possible = type_.container in (None, *CONTAINERS) and dtype.container is None
    return parse_type(types.with_element(type_, dtype.text)) if is_possible else None


def _encoding(type_: Type) -> Attribute | None:
    text = extras_of(type_).encoding
    return lenient(text, parse_attribute) if text else None


def _memory_space(type_: Type) -> Attribute | None:
    text = extras_of(type_).memory_space or "0"
    return lenient(text, parse_attribute) if type_.container == "memref" else None


def _stride(type_: Type, dim: Number) -> Any:
    found = strides_and_offset(type_)
    return item([ANY_INDEX if n is None else n for n in found.strides], dim) if found else None


def _offset(type_: Type) -> Number | None:
    found = strides_and_offset(type_)
    if found is None:
        return None
    return ANY_INDEX if found.offset is None else found.offset


def is_one_of(symbol: Symbol, words: Sequence[str], theory: Theory) -> str:
    return either(*(eq(symbol.value, theory.identity(word)) for word in words))


def _about_dtype(dtype: Term, theory: Theory) -> Iterator[str]:
    own, type_ = theory.use(dtype), dtype.args[0]
    is_scalar = both(own.known, theory.use(make_term(CONTAINER, type_)).absent)
    yield implies(is_scalar, eq(own.value, theory.use(type_).value))


def _about_container(container: Term, theory: Theory) -> Iterator[str]:
    theory.use(make_term(RANK, container.args[0]))  # so that an example has one
    own = theory.use(container)
    yield implies(own.known, is_one_of(own, ALL_CONTAINERS, theory))


def _about_rank(rank: Term, theory: Theory) -> Iterator[str]:
    own = theory.use(rank)
    yield le(0, own.value)
    yield implies(own.known, theory.use(make_term(CONTAINER, rank.args[0])).known)


def _about_bits(bits: Term, theory: Theory) -> Iterator[str]:
    use, type_ = theory.use, bits.args[0]
    is_number = either(use(make_term(IS_FLOAT, type_)).true, use(make_term(IS_INTEGER, type_)).true)
    yield implies(use(bits).known, is_number, use(make_term(CONTAINER, type_)).absent)


def _about_is_float(is_float: Term, theory: Theory) -> Iterator[str]:
    yield neg(
        both(theory.use(is_float).true, theory.use(make_term(IS_INTEGER, is_float.args[0])).true)
    )


def _about_dim(size: Term, theory: Theory) -> Iterator[str]:
    own, rank, dim = map(theory.use, (size, make_term(RANK, size.args[0]), size.args[1]))
    yield le(0, own.value)
    yield implies(own.known, rank.known, in_range(dim.value, rank.value))


def _about_elements(elements: Term, theory: Theory) -> Iterator[str]:
    own, type_ = theory.use(elements), elements.args[0]
    rank = theory.use(make_term(RANK, type_))
    dims = [theory.use(make_term(DIM, type_, dim)) for dim in range(USUAL_COUNT)]
    yield le(0, own.value)
    yield implies(own.known, rank.known)
    for count in range(USUAL_COUNT + 1):
        ranked, static = both(rank.known, eq(rank.value, count)), dims[:count]
        product = f"(* 1 1 {' '.join(dim.value for dim in static)})"
        yield implies(ranked, eq(own.known, both(*(dim.known for dim in static))))
        yield implies(both(ranked, own.known), eq(own.value, product))


def _is_held_in(container: str, part: Term, theory: Theory) -> str:
    found = theory.use(make_term(CONTAINER, part.args[0]))
    return both(found.known, is_one_of(found, [container], theory))


def _about_encoding(encoding: Term, theory: Theory) -> Iterator[str]:
    yield implies(theory.use(encoding).known, _is_held_in("tensor", encoding, theory))


def _about_memory_space(space: Term, theory: Theory) -> Iterator[str]:
    yield eq(theory.use(space).known, _is_held_in("memref", space, theory))


def _about_layout(part: Term, theory: Theory) -> Iterator[str]:
    own, rank = theory.use(part), theory.use(make_term(RANK, part.args[0]))
    yield le(own.value, own.as_number.high)
    yield implies(own.known, _is_held_in("memref", part, theory), rank.known)
    if part.builtin is STRIDE:
        yield implies(own.known, in_range(theory.use(part.args[1]).value, rank.value))


def _perhaps_dynamic(call: Call) -> numbers.Interval:
    return numbers.Interval(call.unknown("low", "Int"), call.unknown("high", "Int"))


DTYPE = Builtin(
    "dtype",
    [TYPE],
    TYPE,
    lambda type_: type_.dtype,
    reach=Reach.ARGUMENTS,
    model=uninterpreted(absent=never, is_complete=True),
    implies=_about_dtype,
    wording=Wording("dtype", noun="the dtype", distance=2),
    ignores_shapes=True,
)
WITH_DTYPE = Builtin(
    "with_dtype",
    [TYPE, TYPE],
    TYPE,
    _with_dtype,
    reach=Reach.ARGUMENTS,
    model=PARTIAL,
    ignores_shapes=True,
)
CONTAINER = Builtin(
    "container",
    [TYPE],
    STR,
    lambda type_: type_.container,
    reach=Reach.ARGUMENTS,
    model=uninterpreted(is_complete=True),
    implies=_about_container,
    wording=Wording("container", noun="the container"),
    words=ALL_CONTAINERS,
    ignores_shapes=True,
)
RANK = Builtin(
    "rank",
    [TYPE],
    INT,
    lambda type_: None if type_.shape is None else len(type_.shape),
    reach=Reach.ARGUMENTS,
    model=uninterpreted(is_complete=True),
    implies=_about_rank,
    wording=Wording("rank", noun="the rank", distance=2),
)
DIM = Builtin(
    "dim",
    [TYPE, INT],
    INT,
    lambda type_, dim: item(type_.shape or (), dim),
    reach=Reach.ARGUMENTS,
    model=uninterpreted(is_complete=True),
    implies=_about_dim,
    wording=Wording("dim", noun="dimension {}"),
)
ELEMENTS = Builtin(
    "elements",
    [TYPE],
    INT,
    _elements,
    reach=Reach.ARGUMENTS,
    model=PARTIAL,
    implies=_about_elements,
)
BITS = Builtin(
    "bits",
    [TYPE],
    INT,
    lambda type_: type_.bits,
    reach=Reach.ARGUMENTS,
    model=PARTIAL,
    implies=_about_bits,
    ignores_shapes=True,
)
IS_FLOAT = Builtin(
    "is_float",
    [TYPE],
    BOOL,
    types.is_float,
    reach=Reach.ARGUMENTS,
    model=PARTIAL,
    implies=_about_is_float,
    ignores_shapes=True,
)
IS_INTEGER = Builtin(
    "is_integer",
    [TYPE],
    BOOL,
    types.is_integer,
    reach=Reach.ARGUMENTS,
    model=PARTIAL,
    ignores_shapes=True,
)
ENCODING = Builtin(
    "encoding",
    [TYPE],
    ATTR,
    _encoding,
    reach=Reach.ARGUMENTS,
    model=PARTIAL,
    implies=_about_encoding,
)
MEMORY_SPACE = Builtin(
    "memory_space",
    [TYPE],
    ATTR,
    _memory_space,
    reach=Reach.ARGUMENTS,
    model=PARTIAL,
    implies=_about_memory_space,
    wording=Wording("memory_space", noun="the memory space"),
)
STRIDE = Builtin(
    "stride",
    [TYPE, INT],
    INT,
    _stride,
    reach=Reach.ARGUMENTS,
    model=uninterpreted(number=_perhaps_dynamic),
    implies=_about_layout,
)
OFFSET = Builtin(
    "offset",
    [TYPE],
    INT,
    _offset,
    reach=Reach.ARGUMENTS,
    model=uninterpreted(number=_perhaps_dynamic),
    implies=_about_layout,
)
