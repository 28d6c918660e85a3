"""The types that a rule is proved for, and the ways in which an op can have them."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import count, product
from typing import NamedTuple

from pdlpy.dialects.definition import OpDefinition
from pdlpy.dialects.signature import Group
from pdlpy.dialects.type_rules import Constraint, TypeOfAttribute, implied_types
from pdlpy.dialects.verify import Candidate
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.parse import parse_attribute, parse_type
from pdlpy.ir.types import Type, is_float
from pdlpy.semantics.scalars import NotModelledError, is_modelled, width
from pdlpy.semantics.table import semantics_of

DTYPES = tuple(
    map(parse_type, ["i1", "i8", "i16", "i32", "i64", "index", "f16", "bf16", "f32", "f64"])
)


class Form(NamedTuple):
    """Whether a rule's values are scalars, vectors or tensors. One shape stands for all others."""

    container: str | None = None
    shape: tuple[int, ...] = ()
    is_written: bool = False  # the rule names this very shape

    def of(self, dtype: Type) -> Type:
        if self.container is None:
            return dtype
        return parse_type(f"{self.container}<{''.join(f'{n}x' for n in self.shape)}{dtype}>")


class Typing(NamedTuple):
    operands: tuple[Type, ...]
    results: tuple[Type, ...]
    chosen: frozenset[Type]  # the dtypes in it that the op's definition leaves open


def narrow_first(dtype: Type) -> tuple[bool, int, int]:
    return is_float(dtype), width(dtype), DTYPES.index(dtype) if dtype in DTYPES else len(DTYPES)


def dtypes_for(mentioned: Sequence[Type]) -> tuple[Type, ...]:
    """A type that the rule names, such as i4, counts too."""
    dtypes = dict.fromkeys([*DTYPES, *(one.dtype for one in mentioned)])
    return tuple(sorted(filter(is_modelled, dtypes), key=narrow_first))


def forms_for(mentioned: Sequence[Type]) -> list[Form]:
    written = dict.fromkeys(
        Form(one.container, tuple(size or 0 for size in one.shape), is_written=True)
        for one in mentioned
        if one.container in ("vector", "tensor") and one.shape is not None and all(one.shape)
    )
    size = next(n for n in count(4) if all(form.shape != (n,) for form in written))
    return [Form(), *written, Form("vector", (size,)), Form("tensor", (size,))]


def zero_of(type_: Type) -> Attribute:
    digits = "0.0" if is_float(type_.dtype) else "0"
    return parse_attribute(f"{f'dense<{digits}>' if type_.container else digits} : {type_}")


@lru_cache(maxsize=1024)
def typings(definition: OpDefinition, form: Form, dtypes: tuple[Type, ...]) -> tuple[Typing, ...]:
    """All that are valid. In a shaped form, an operand such as a condition may be a scalar."""
    signature, semantics = definition.signature, semantics_of(definition)
    assert semantics is not None
    if signature is None or any(group.least != group.most for group in signature.groups):
        raise NotModelledError("an op with a varying number of operands is not modelled")
    types = list(dict.fromkeys([*map(form.of, dtypes), *dtypes]))
    if form.container == "tensor":
        types += [Form("tensor", shape).of(one) for shape in ((), (1,)) for one in dtypes]
    usual = {key: one[0] for key, one in semantics.options.items() if one[0] is not None}
    is_open = [_is_open(group, types) for group in signature.groups for _ in range(group.least)]
    found = []
    for operands in _choices(definition, signature.operands, types, ()):
        for everything in _choices(definition, signature.results, types, operands):
            results = everything[len(operands) :]
            constant = {key: zero_of(results[0])} if (key := semantics.constant_key) else {}
            if Candidate(definition, operands, usual | constant).fault(results) is None:
                chosen = frozenset(one.dtype for one, free in zip(everything, is_open) if free)
                found.append(Typing(operands, results, chosen))
    return tuple(found)


def _is_open(group: Group, types: Sequence[Type]) -> bool:
    rule = group.type
    if isinstance(rule, Constraint):
        return len({one.dtype for one in types if rule.accepts(one)}) > 1
    return isinstance(rule, TypeOfAttribute)


class _SoFar:
    """The types of an op's first few groups, from which a later one may follow."""

    def __init__(self, definition: OpDefinition, types: Sequence[Type]) -> None:
        assert definition.signature is not None
        names = [group.name for group in definition.signature.groups for _ in range(group.least)]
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
    allowed = [one for one in types if not isinstance(rule, Constraint) or rule.accepts(one)]
    for chosen in product(allowed, repeat=size) if implied is None else [tuple(implied)]:
        yield from _choices(definition, groups[1:], types, before + chosen)
