"""Attributes, and the numbers, strings, types and items in them."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, SupportsFloat

from attrs import evolve

from pdlpy import limits
from pdlpy.analysis.sizes.intervals import Number, Size
from pdlpy.ir import attributes, floats
from pdlpy.ir.attributes import Attribute, number_of, string_of
from pdlpy.ir.literals.affine_maps import affine_map_of
from pdlpy.ir.literals.arrays import dense_array, dense_elements
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.ir.literals.numbers import exact_value
from pdlpy.ir.literals.parse import parse_attribute, parse_type
from pdlpy.ir.literals.spell import spell, to_attribute
from pdlpy.ir.types import Type
from pdlpy.rules.builtins.lists import for_exact_numbers, holds_no_sizes
from pdlpy.rules.model import (
    UNPROVED,
    UNSPELT,
    Axioms,
    Builtin,
    Level,
    Reach,
    Term,
    Theory,
    Unproved,
    Wording,
)
from pdlpy.rules.solver.formulas import (
    FALSE,
    Relation,
    both,
    either,
    eq,
    implies,
    le,
    lt,
    neg,
    real,
)
from pdlpy.rules.solver.models import (
    PARTIAL,
    TOTAL,
    Call,
    Symbol,
    any_number,
    exactly,
    never,
    of_truth,
    uninterpreted,
)
from pdlpy.rules.sorts import ANY, ATTR, BOOL, FLOAT, INT, INTS, STR, TYPE
from pdlpy.rules.terms import make_term

_ROUNDING = 128  # a literal such as 0.1 matches a float that is off by at most 1 part in this

# For the solver, each attribute has a kind. A splat is a number, and a NaN is not.
KIND = Relation("kind", 1)
AN_INTEGER, A_FLOAT, AN_ARRAY, A_TYPE, ANOTHER = range(5)
AMOUNT = Relation("amount", 1, "Real")
MINUS_ZERO = Relation("minus_zero", 1, "Bool")
WRAPS_AT = Relation("wraps_at", 1)  # the width of a signless integer


def _map_dims(attribute: Attribute) -> tuple[int, ...] | None:
    affine_map = affine_map_of(attribute)
    return affine_map.picked_dimensions if affine_map else None


def _is_rounded(number: float) -> bool:
    """Whether MLIR must round this literal to hold it as an f32."""
    return floats.round_to(parse_type("f32"), number) != number


def _other_reading(value: int, type_: Type) -> int | None:
    """A signless integer with its top bit set has two: `-1 : i8` is also 255, `true` also -1."""
    bits = 64 if type_.bits is None else type_.bits
    if not type_.text.startswith("i") or bits > 4 * limits.NUMBER_DIGITS:
        return None
    if bits == 1:
        return -1 if value else None
    return value + (1 << bits) if value < 0 else None


def _is_number(attribute: Attribute, number: float | Size) -> bool | Unproved:
    found = number_of(attribute)
    if found is None or found.type is None:
        return False
    value, type_ = exact_value(found), found.type
    if isinstance(number, Size):
        return UNPROVED
    if value == 0 and number == 0:
        return math.copysign(1, value) == math.copysign(1, number)
    if value == number:
        return True
    if isinstance(value, int):
        return _other_reading(value, type_) == number
    if not isinstance(number, float) or not _is_rounded(number):
        return False
    if (type_.bits or 0) > 64:
        return math.isfinite(number) and found == parse_attribute(f"{spell(number)} : {type_}")
    close = abs(found.value - number) * _ROUNDING <= abs(number)
    return bool(close and floats.round_to(type_, number) == found.value)


def _integer_of(attribute: Attribute) -> int | None:
    number = number_of(attribute)
    return number.value if number and number.kind == "integer" else None


def _whole(number: Attribute | Number | float | tuple[Any, ...]) -> object:
    """Unproved for a float. Were it absent, `not a % 2 == 0` would be true of 2.0."""
    if type(number) is tuple:
        items = tuple(map(_whole, number))
        return UNPROVED if any(item is UNPROVED for item in items) else items
    whole = _integer_of(number) if isinstance(number, Attribute) else number
    return whole if isinstance(whole, int | Size) else UNPROVED


def _are_integers(*numbers: Attribute | Number | float) -> bool:
    return all(_whole(number) is not UNPROVED for number in numbers)


def _float_of(attribute: Attribute) -> SupportsFloat | None:
    """An integer stays one, and a float too wide for Python's is exact, so nothing is lost."""
    number = number_of(attribute)
    return None if number is None or number.value != number.value else exact_value(number)


def _holds(wanted: Any, items: Sequence[Attribute]) -> bool:
    """`x in array`, by the same rules as `x == item`."""
    if isinstance(wanted, str):
        return wanted in map(string_of, items)
    return any(_is_number(attribute, wanted) for attribute in items)


def _attribute_item(attribute: Attribute, index: Number) -> Attribute | Unproved | None:
    return attribute.get(index) if isinstance(index, int) else UNPROVED


def _encode_is_number(call: Call) -> Symbol:
    attribute, wanted = call.values[0], call.args[1]
    amount, minus_zero = AMOUNT(attribute), MINUS_ZERO(attribute)
    is_integer, is_numeric = eq(KIND(attribute), AN_INTEGER), le(KIND(attribute), A_FLOAT)
    if isinstance(wanted.constant, int | float):
        return of_truth(both(is_numeric, _equals_constant(call, wanted.constant)))
    if wanted.number is None:
        return of_truth(both(is_numeric, call.unknown("value", "Bool")))
    same = both(neg(minus_zero), eq(amount, f"(to_real {wanted.value})"))
    has_two_readings = both(is_integer, either(lt(amount, "0.0"), eq(amount, "1.0")))
    found = either(same, both(has_two_readings, call.unknown("wraps", "Bool")))
    return Symbol(both(is_numeric, neg(wanted.number.exact)), FALSE, both(is_numeric, found))


def _equals_constant(call: Call, value: float) -> str:
    attribute = call.values[0]
    amount, minus_zero = AMOUNT(attribute), MINUS_ZERO(attribute)
    if value == 0:
        return both(
            eq(amount, "0.0"), minus_zero if math.copysign(1, value) < 0 else neg(minus_zero)
        )
    ways = [eq(amount, real(value))]
    if abs(value) < math.inf and value == int(value) and (value > 1 or value == -1):
        bits = int(value).bit_length()
        other = 1 if value == -1 else int(value) - (1 << bits)
        is_that_wide = both(eq(KIND(attribute), AN_INTEGER), eq(WRAPS_AT(attribute), bits))
        ways.append(both(is_that_wide, eq(amount, real(other))))
    if isinstance(value, float) and _is_rounded(value):
        slack = f"(/ {real(abs(value))} {_ROUNDING}.0)"
        close = le(f"(- {real(value)} {slack})", amount, f"(+ {real(value)} {slack})")
        ways.append(both(eq(KIND(attribute), A_FLOAT), close, call.unknown("rounds", "Bool")))
    return either(*ways)


def _encode_float(call: Call) -> Symbol:
    is_absent = neg(le(KIND(call.values[0]), A_FLOAT))
    return Symbol(FALSE, is_absent, call.unknown("value", "Int"), real=AMOUNT(call.values[0]))


def _holds_an_integer(call: Call, at: int) -> str:
    if call.sorts[at] is ATTR:
        return eq(KIND(call.values[at]), AN_INTEGER)
    return call.unknown(f"integer{at}", "Bool")


def _encode_are_integers(call: Call) -> Symbol:
    return of_truth(both(*(_holds_an_integer(call, at) for at in range(len(call.args)))))


def _encode_whole(call: Call) -> Symbol:
    exact = call.sorts[0] is ATTR
    model = uninterpreted(absent=never, number=None if exact else any_number, takes_dynamic=True)
    return evolve(model.encode(call), unproved=neg(_holds_an_integer(call, 0)))


def _about_whole(whole: Term, theory: Theory) -> Iterator[str]:
    if whole.args[0].sort is ATTR:
        own, read = theory.use(whole), theory.use(make_term(INT_OF, *whole.args))
        yield implies(own.known, eq(own.value, read.value))


def about_any_attribute(attribute: Term, theory: Theory) -> Iterator[str]:
    own = theory.use(attribute).value
    kind, amount = KIND(own), AMOUNT(own)
    yield le(AN_INTEGER, kind, ANOTHER)
    yield implies(MINUS_ZERO(own), eq(kind, A_FLOAT), eq(amount, "0.0"))
    whole = theory.use(make_term(INT_OF, attribute))
    yield implies(both(whole.known, eq(kind, AN_INTEGER)), eq(amount, f"(to_real {whole.value})"))


def _only_for(*kinds: int, always_for: int | None = None) -> Axioms:
    """The result is there only for these kinds of attribute, and always for one of them."""

    def axioms(found: Term, theory: Theory) -> Iterator[str]:
        own, attribute = theory.use(found), theory.use(found.args[0])
        kind = KIND(attribute.value)
        yield implies(own.known, either(*(eq(kind, candidate) for candidate in kinds)))
        if always_for is not None:
            yield implies(both(attribute.known, eq(kind, always_for)), own.known)

    return axioms


def _list_writer(name: str, write: Callable[[Type, Attribute], Attribute]) -> Builtin:
    def evaluate(type_: Type, numbers: Attribute) -> Attribute | None:
        try:
            return write(type_, numbers)
        except MalformedError:
            return None

    return Builtin(name, [TYPE, ATTR], ATTR, evaluate, reach=Reach.ARGUMENTS, model=PARTIAL)


_HAS_ITEMS = AN_INTEGER, A_FLOAT, AN_ARRAY, ANOTHER

INT_OF = Builtin(
    "int",
    [ATTR],
    INT,
    _integer_of,
    reach=Reach.ARGUMENTS,
    model=uninterpreted(is_complete=True),
    implies=_only_for(AN_INTEGER, always_for=AN_INTEGER),
    wording=Wording("int", is_conversion=True),
)
# What stands where an integer is needed, unless the rule writes `int(...)`.
WHOLE = Builtin(
    "whole",
    [ANY],
    INT,
    _whole,
    reach=Reach.ARGUMENTS,
    model=exactly(_encode_whole),
    implies=_about_whole,
    wording=Wording(is_conversion=True),
)
ARE_INTEGERS = Builtin(
    "are_integers",
    [ANY],
    BOOL,
    _are_integers,
    variadic=True,
    reach=Reach.ARGUMENTS,
    model=exactly(_encode_are_integers),
    wording=UNSPELT,
)
FLOAT_OF = Builtin(
    "float",
    [ATTR],
    FLOAT,
    _float_of,
    reach=Reach.ARGUMENTS,
    model=exactly(_encode_float),
    wording=Wording("float", is_conversion=True),
)
STRING_OF = Builtin(
    "string",
    [ATTR],
    STR,
    string_of,
    reach=Reach.ARGUMENTS,
    model=PARTIAL,
    implies=_only_for(A_TYPE, ANOTHER),
    wording=Wording("string", is_conversion=True),
)
AS_TYPE = Builtin(
    "as_type",
    [ATTR],
    TYPE,
    lambda found: found.value if found.kind == "type" else None,
    reach=Reach.ARGUMENTS,
    model=PARTIAL,
    implies=_only_for(A_TYPE, always_for=A_TYPE),
    wording=Wording("as_type", is_conversion=True),
)
ITEMS = Builtin(
    "items",
    [ATTR],
    ATTR.list,
    attributes.items_of,
    reach=Reach.ARGUMENTS,
    model=PARTIAL,
    implies=_only_for(*_HAS_ITEMS, always_for=AN_ARRAY),
    wording=Wording("items", is_conversion=True),
)
INTS_OF = Builtin(
    "ints",
    [ATTR],
    INTS,
    attributes.integers_of,
    reach=Reach.ARGUMENTS,
    model=PARTIAL,
    implies=holds_no_sizes,
    wording=Wording(is_conversion=True),
)
MAP_DIMS = Builtin(
    "map_dims",
    [ATTR],
    INTS,
    _map_dims,
    reach=Reach.ARGUMENTS,
    model=PARTIAL,
    implies=holds_no_sizes,
)
ENTRY = Builtin(
    "entry",
    [ATTR, STR],
    ATTR,
    Attribute.get,
    reach=Reach.ARGUMENTS,
    model=PARTIAL,
    implies=_only_for(ANOTHER),
    wording=UNSPELT,
)
ITEM = Builtin(
    "item",
    [ATTR, INT],
    ATTR,
    _attribute_item,
    reach=Reach.ARGUMENTS,
    model=PARTIAL,
    implies=_only_for(*_HAS_ITEMS),
    wording=UNSPELT,
)
MNEMONIC = Builtin(
    "mnemonic",
    [ATTR],
    STR,
    attributes.mnemonic,
    reach=Reach.ARGUMENTS,
    model=PARTIAL,
    implies=_only_for(ANOTHER),
)
ATTR_TYPE = Builtin(
    "attr_type",
    [ATTR],
    TYPE,
    lambda attribute: attribute.type,
    reach=Reach.ARGUMENTS,
    model=PARTIAL,
    wording=Wording("type"),
)
AS_ATTR = Builtin(
    "as_attr",
    [ANY],
    ATTR,
    for_exact_numbers(to_attribute),
    reach=Reach.ARGUMENTS,
    model=TOTAL,
    ignores_shapes=True,
)
ARRAY, DENSE = _list_writer("array", dense_array), _list_writer("dense", dense_elements)
IS_NUMBER = Builtin(
    "is_number",
    [ATTR, ANY],
    BOOL,
    _is_number,
    reach=Reach.ARGUMENTS,
    model=exactly(_encode_is_number),
    wording=Wording(operator="==", level=Level.COMPARISON),
)
HOLDS = Builtin(
    "holds",
    [ANY, ATTR.list],
    BOOL,
    for_exact_numbers(_holds),
    reach=Reach.ARGUMENTS,
    model=PARTIAL,
    wording=Wording(operator="in", level=Level.COMPARISON),
)
