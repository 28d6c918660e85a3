"""The types that a rule is proved for, and the ways in which an op can have them."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import count, product

from pdlpy.dialects.definition import OpDefinition
from pdlpy.dialects.signature import Group
from pdlpy.dialects.type_equations import fixed_count, groups_by_position
from pdlpy.dialects.type_rules import Constraint, TypeOfAttribute, implied_types
from pdlpy.dialects.verify import Candidate
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.parse import parse_attribute, parse_type
from pdlpy.ir.types import FLOATS, Type, is_float, splat, with_element
from pdlpy.proofs.verify.semantics.records import Alternative, Instance, Semantics, Trace
from pdlpy.proofs.verify.semantics.scalars import (
    TRUE,
    IllTypedError,
    NotModelledError,
    Scalar,
    is_modelled,
    sort_of,
    unknown,
    width,
)
from pdlpy.proofs.verify.semantics.table import results_of, semantics_of
from pdlpy.records import frozen

USUAL = tuple(
    map(parse_type, ["i1", "i8", "i16", "i32", "i64", "index", "f16", "bf16", "f32", "f64"])
)
# An integer that is narrower than a byte, one of no whole number of bytes, and one past 64 bits.
UNUSUAL = tuple(t for t in map(parse_type, ["i3", "i33", "i128", *FLOATS]) if t not in USUAL)
# The ops of arith take none of these, and those of the tensor dialects none of the integers above.
OF_TENSOR_DIALECTS = tuple(map(parse_type, ["i4", "ui4", "ui8", "ui16", "ui32", "ui64"]))


@frozen
class Shaping:
    """Whether a rule's values are scalars, vectors or tensors. One shape stands for all others."""

    like: Type | None = None  # a vector or tensor, of which all but the dtype counts
    is_written: bool = False  # the rule names this very shape

    @property
    def container(self) -> str | None:
        return self.like.container if self.like else None

    def of(self, dtype: Type) -> Type:
        return parse_type(with_element(self.like, dtype.text)) if self.like else dtype


def shaping_of(container: str, shape: Sequence[int]) -> Shaping:
    return Shaping(Type.shaped(container, shape, USUAL[0]))


@frozen
class Typing:
    operands: tuple[Type, ...]
    results: tuple[Type, ...]
    chosen: frozenset[Type]  # the dtypes in it that the op's definition leaves open


def narrow_first(dtype: Type) -> tuple[bool, int, int, str]:
    return is_float(dtype), width(dtype), USUAL.index(dtype) if dtype in USUAL else 99, dtype.text


def dtypes_among(types: Iterable[Type]) -> tuple[Type, ...]:
    dtypes = dict.fromkeys(type_.dtype for type_ in types)
    return tuple(sorted(filter(is_modelled, dtypes), key=narrow_first))


def shapings_for(mentioned: Sequence[Type]) -> list[Shaping]:
    shaped = [type_ for type_ in mentioned if type_.container in ("vector", "tensor")]
    written = dict.fromkeys(
        Shaping(Shaping(type_).of(USUAL[0]), is_written=True) for type_ in shaped
    )
    size = next(n for n in count(4) if all(type_.shape != (n,) for type_ in shaped))
    return [Shaping(), *written, shaping_of("vector", [size]), shaping_of("tensor", [size])]


def zero_of(type_: Type) -> Attribute:
    return parse_attribute(splat(0, type_))


@lru_cache(maxsize=1024)
def typings(
    definition: OpDefinition, shaping: Shaping, dtypes: tuple[Type, ...]
) -> tuple[Typing, ...]:
    """All that are valid. Beside vectors or tensors, a condition, say, may be a scalar."""
    signature, semantics = definition.signature, semantics_of(definition)
    assert semantics is not None
    if signature is None or fixed_count(signature.groups) is None:
        raise NotModelledError("an op with a varying number of operands is not modelled")
    types = list(dict.fromkeys([*map(shaping.of, dtypes), *dtypes]))
    if semantics.constant_key and shaping.like and not _is_static(shaping.like):
        types = list(dtypes)  # a constant has a static shape
    usual = {key: option[0] for key, option in semantics.options.items() if option[0] is not None}
    is_open = [_is_open(group, types) for group in groups_by_position(signature.groups)]
    found = []
    for operands in _choices(definition, signature.operands, types, ()):
        for everything in _choices(definition, signature.results, types, operands):
            results = everything[len(operands) :]
            constant = {key: zero_of(results[0])} if (key := semantics.constant_key) else {}
            taken = _with_singles(operands, semantics)
            is_valid = Candidate(definition, taken, usual | constant).fault(results) is None
            if is_valid and is_specified(definition, _dtypes(operands), _dtypes(results)):
                chosen = frozenset(type_.dtype for type_, free in zip(everything, is_open) if free)
                found.append(Typing(taken, results, chosen))
    return tuple(found)


def takes_only_tensors(definition: OpDefinition) -> bool:
    """As the ops of StableHLO and TOSA do, whose tensors have more kinds of element and shape."""
    groups = definition.signature.groups if definition.signature and definition.value else ()
    constraints = [group.type for group in groups if isinstance(group.type, Constraint)]
    return any(not any(map(constraint.accepts, USUAL)) for constraint in constraints)


def _with_singles(operands: tuple[Type, ...], semantics: Semantics) -> tuple[Type, ...]:
    single = shaping_of("tensor", [1])
    return tuple(
        single.of(operand.dtype) if at in semantics.single_operands else operand
        for at, operand in enumerate(operands)
    )


def _dtypes(types: Sequence[Type]) -> tuple[Type, ...]:
    return tuple(type_.dtype for type_ in types)


@lru_cache(maxsize=1 << 14)
def is_specified(
    definition: OpDefinition, operands: tuple[Type, ...], results: tuple[Type, ...]
) -> bool:
    """A signature may let types pass that the op's specification rules out."""
    semantics = semantics_of(definition)
    assert semantics is not None
    attributes = {key: [Alternative(TRUE, option[0])] for key, option in semantics.options.items()}
    if not all(map(is_modelled, (*operands, *results))):
        return True
    values = [_any_value(operand) for operand in operands]
    instance = Instance(
        "", definition, values, operands, results, attributes, _any_value(results[0])
    )
    try:
        computed = results_of(instance, Trace())
    except NotModelledError as error:
        return not isinstance(error, IllTypedError)
    return [scalar.value.sort() for scalar in computed] == list(map(sort_of, results))


@cache
def _any_value(dtype: Type) -> Scalar:
    return unknown("value", dtype)


def _is_static(type_: Type) -> bool:
    return type_.container == "vector" or (type_.shape is not None and None not in type_.shape)


def _is_open(group: Group, types: Sequence[Type]) -> bool:
    rule = group.type
    if isinstance(rule, Constraint):
        return len({type_.dtype for type_ in types if rule.accepts(type_)}) > 1
    return isinstance(rule, TypeOfAttribute)


class _SoFar:
    """The types of an op's first few groups, from which a later one may follow."""

    def __init__(self, definition: OpDefinition, types: Sequence[Type]) -> None:
        assert definition.signature is not None
        names = [group.name for group in groups_by_position(definition.signature.groups)]
        self._named = list(zip(names, types))

    def types(self, group: str) -> Sequence[Type]:
        return [type_ for name, type_ in self._named if name == group]

    def attribute(self, key: str) -> None:
        return None


def _choices(
    definition: OpDefinition,
    groups: Sequence[Group],
    types: Sequence[Type],
    before: tuple[Type, ...],
) -> Iterator[tuple[Type, ...]]:
    """`before`, and then each way to give types to these groups."""
    if not groups:
        yield before
        return
    rule, size = groups[0].type, groups[0].least
    implied = implied_types(rule, size, _SoFar(definition, before))
    allowed = [type_ for type_ in types if not isinstance(rule, Constraint) or rule.accepts(type_)]
    for chosen in product(allowed, repeat=size) if implied is None else [tuple(implied)]:
        yield from _choices(definition, groups[1:], types, before + chosen)
