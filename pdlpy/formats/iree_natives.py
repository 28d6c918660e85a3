"""IREE's native constraints, as ordinary terms that the prover can reason about."""

from collections.abc import Callable, Sequence

from pdlpy.facts.layout import layout_of_maps
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.ir.types import Type
from pdlpy.rules import build
from pdlpy.rules.functions import term
from pdlpy.rules.terms import Term, literal

ANNOTATE = "annotateOperation"


def _written(argument: Term, sort: str, what: str) -> object:
    converted = build.try_convert(argument, sort)
    if converted is None or not converted.constant:
        raise MalformedError(f"{what} must be written out in the pattern")
    return converted.value


def is_contraction(op: Term, dtypes: Sequence[Term], maps: Attribute | None) -> list[Term]:
    if maps is None:
        tests = [term("present", term("layout", op))]
    elif layout := layout_of_maps(maps):
        tests = [term("same", term("layout", op), layout)]
    else:
        raise MalformedError("these indexing maps are not those of a contraction")
    types = (term("type", term("operand", op, index)) for index in range(3))
    return tests + [term("same", term("dtype", have), want) for have, want in zip(types, dtypes)]


def casts_to(value: Term, target: Type) -> list[Term]:
    type_ = term("type", value)
    if target.container != "tensor" or target.shape is None:
        return [term("same", type_, target)]
    tests = [
        term("eq", term("rank", type_), len(target.shape)),
        term("same", term("dtype", type_), target.dtype),
        term("same", term("container", type_), "tensor"),
    ]
    for dim, size in enumerate(target.shape):
        tests += is_written_as(build.size(value, dim), size) if size is not None else []
    return tests


def is_written_as(size: Term, number: int) -> list[Term]:
    return [term("eq", size, number), build.is_static(size)]


def is_multiple(size: Term, divisor: Term) -> list[Term]:
    return [term("eq", term("mod", size, divisor), 0)]


def is_between(number: Term, low: Term | None, high: Term | None) -> list[Term]:
    bounds = [term("le", low, number)] if low else []
    bounds += [term("le", number, high)] if high else []
    return bounds or [term("present", number)]


def _size(value: Term, dim: Term) -> Term:
    return build.size(build.convert(value, "value"), build.convert(dim, "int"))


def _bound(limit: Term) -> Term | None:
    """Anything but an integer, such as `{}`, is no bound."""
    return build.try_convert(limit, "int")


def _match_contraction(op: Term, dtypes: Term, maps: Term) -> list[Term]:
    items = _written(dtypes, "[attr]", "matchContraction's element types")
    written = _written(maps, "attr", "matchContraction's indexing maps")
    assert isinstance(items, tuple) and isinstance(written, Attribute)
    if len(items) != 3:
        raise MalformedError("matchContraction takes three element types")
    types = [build.convert(literal(item), "type") for item in items]
    return is_contraction(build.convert(op, "op"), types, written)


def _match_cast_compatible_type(value: Term, target: Term) -> list[Term]:
    written = _written(target, "type", "matchCastCompatibleType's type")
    assert isinstance(written, Type)
    return casts_to(build.convert(value, "value"), written)


CONSTRAINTS: dict[str, tuple[int, Callable[..., list[Term]]]] = {
    "hasAttr": (2, lambda op, key: [build.has(build.convert(op, "op"), build.convert(key, "str"))]),
    "matchContraction": (3, _match_contraction),
    "matchCastCompatibleType": (2, _match_cast_compatible_type),
    "dimIsMultipleOf": (
        3,
        lambda value, dim, divisor: is_multiple(_size(value, dim), build.convert(divisor, "int")),
    ),
    "dimIsBound": (
        4,
        lambda value, dim, low, high: is_between(_size(value, dim), _bound(low), _bound(high)),
    ),
    "dimsMultipliedIsBound": (
        5,
        lambda value, first, second, low, high: is_between(
            term("mul", _size(value, first), _size(value, second)), _bound(low), _bound(high)
        ),
    ),
}
