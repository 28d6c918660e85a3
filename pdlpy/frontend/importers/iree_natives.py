"""IREE's native constraints, as ordinary terms that the prover can reason about."""

from collections.abc import Callable, Mapping

from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.ir.types import Type
from pdlpy.rules import build
from pdlpy.rules import builtins as fn
from pdlpy.rules.meanings import scaled_contraction
from pdlpy.rules.meanings.contraction import CONTRACTION
from pdlpy.rules.meanings.contraction.layout import layout_of_maps
from pdlpy.rules.meanings.functions import operand_type
from pdlpy.rules.meanings.meaning import Meaning
from pdlpy.rules.meanings.nest import Nest
from pdlpy.rules.meanings.scaled_contraction import SCALED_CONTRACTION
from pdlpy.rules.model import Term
from pdlpy.rules.sorts import ATTR, ATTRS, INT, OP, STR, TYPE, VALUE, Sort
from pdlpy.rules.terms import literal, make_term

ANNOTATE, DISPATCH = "annotateOperation", "rewriteAsFlowDispatch"


def _written(argument: Term, sort: Sort, what: str) -> object:
    converted = build.try_convert(argument, sort)
    if converted is None or not converted.constant:
        raise MalformedError(f"{what} must be written out in the pattern")
    return converted.value


def has_name(op: Term, *names: str) -> Term:
    """Any one of them."""
    return build.any_of(make_term(fn.SAME, make_term(fn.NAME, op), name) for name in names)


def has_value(op: Term, key: str, value: Attribute | Term | None) -> Term:
    return make_term(fn.SAME, make_term(fn.ATTR_OF, op, key), value)


def has_meaning(
    op: Term, meaning: Meaning, form: Nest | None, dtypes: Mapping[int, Term]
) -> list[Term]:
    """`dtypes` goes by the operands' positions."""
    asked = make_term(meaning.form, op)
    tests = [make_term(fn.SAME, asked, form) if form else make_term(fn.PRESENT, asked)]
    for index, wanted in dtypes.items():
        tests.append(make_term(fn.SAME, make_term(fn.DTYPE, operand_type(op, index)), wanted))
    return tests


def casts_to(value: Term, target: Type) -> list[Term]:
    type_ = make_term(fn.TYPE_OF, value)
    if target.container != "tensor" or target.shape is None:
        return [make_term(fn.SAME, type_, target)]
    tests = [
        make_term(fn.EQ, make_term(fn.RANK, type_), len(target.shape)),
        make_term(fn.SAME, make_term(fn.DTYPE, type_), target.dtype),
        make_term(fn.SAME, make_term(fn.CONTAINER, type_), "tensor"),
    ]
    for dim, size in enumerate(target.shape):
        tests += is_written_as(build.size(value, dim), size) if size is not None else []
    return tests


def is_written_as(size: Term, number: int) -> list[Term]:
    return [make_term(fn.EQ, size, number), build.is_static(size)]


def is_multiple(size: Term, divisor: Term) -> list[Term]:
    return [make_term(fn.EQ, make_term(fn.MOD, size, divisor), 0)]


def is_between(number: Term, low: Term | None, high: Term | None) -> list[Term]:
    bounds = [make_term(fn.LE, low, number)] if low else []
    bounds += [make_term(fn.LE, number, high)] if high else []
    return bounds or [make_term(fn.PRESENT, number)]


def _size(value: Term, dim: Term) -> Term:
    return build.size(build.convert(value, VALUE), build.convert(dim, INT))


def _bound(limit: Term) -> Term | None:
    """Anything but an integer, such as `{}`, is no bound."""
    return build.try_convert(limit, INT)


def _match_contraction(op: Term, dtypes: Term, maps: Term) -> list[Term]:
    items = _written(dtypes, ATTRS, "matchContraction's element types")
    written = _written(maps, ATTR, "matchContraction's indexing maps")
    assert isinstance(items, tuple) and isinstance(written, Attribute)
    form: Nest | None
    if len(items) == len(CONTRACTION.operand_names):
        meaning, form = CONTRACTION, layout_of_maps(written)
    elif len(items) == len(SCALED_CONTRACTION.operand_names):
        meaning, form = SCALED_CONTRACTION, scaled_contraction.layout_of_maps(written)
    else:
        raise MalformedError("matchContraction takes three element types, or five with scales")
    if form is None:
        raise MalformedError(f"these indexing maps are not those of {meaning.noun}")
    types = [build.convert(literal(item), TYPE) for item in items]
    return has_meaning(build.convert(op, OP), meaning, form, dict(enumerate(types)))


def _match_cast_compatible_type(value: Term, target: Term) -> list[Term]:
    written = _written(target, TYPE, "matchCastCompatibleType's type")
    assert isinstance(written, Type)
    return casts_to(build.convert(value, VALUE), written)


def _check_tensor_element_type(given: Term, element: Term) -> list[Term]:
    type_ = build.convert(given, TYPE)
    return [
        make_term(fn.SAME, make_term(fn.CONTAINER, type_), "tensor"),
        make_term(fn.PRESENT, make_term(fn.RANK, type_)),
        make_term(fn.SAME, make_term(fn.DTYPE, type_), build.convert(element, TYPE)),
    ]


CONSTRAINTS: dict[str, tuple[int, Callable[..., list[Term]]]] = {
    "hasAttr": (2, lambda op, key: [build.has(build.convert(op, OP), build.convert(key, STR))]),
    "checkTensorElementType": (2, _check_tensor_element_type),
    "matchContraction": (3, _match_contraction),
    "matchCastCompatibleType": (2, _match_cast_compatible_type),
    "dimIsMultipleOf": (
        3,
        lambda value, dim, divisor: is_multiple(_size(value, dim), build.convert(divisor, INT)),
    ),
    "dimIsBound": (
        4,
        lambda value, dim, low, high: is_between(_size(value, dim), _bound(low), _bound(high)),
    ),
    "dimsMultipliedIsBound": (
        5,
        lambda value, first, second, low, high: is_between(
            make_term(fn.MUL, _size(value, first), _size(value, second)), _bound(low), _bound(high)
        ),
    ),
}
