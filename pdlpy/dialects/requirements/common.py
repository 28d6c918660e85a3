"""The requirements that ops of several dialects have."""

from collections.abc import Callable, Sequence

from pdlpy.dialects.op_view import OpView, Shape, UnmetError, need
from pdlpy.dialects.shapes import shape_by
from pdlpy.dialects.shapes.common import agree, need_dimensions, product, spelt
from pdlpy.ir.affine import AffineMap
from pdlpy.ir.attributes import Attribute, contents_of
from pdlpy.ir.literals.affine_maps import affine_map_of
from pdlpy.ir.types import Type, is_float, is_integer


def map_in(attribute: Attribute | None) -> AffineMap:
    found = affine_map_of(attribute)
    if found is None:
        raise UnmetError(f"{attribute} must be an affine map")
    return found


# The shape of a result.


def _has_shape(
    fits: Callable[[Shape | None, Shape], bool], op: OpView, group: str, rule: Sequence[str]
) -> None:
    given, types = shape_by(rule[0], op, *rule[1:]), op.types(group)
    shapes = given if isinstance(given, list) else [given] * len(types)
    need(len(shapes) == len(types), f"{group} must have {len(shapes)} values")
    for type_, shape in zip(types, shapes):
        if shape is not None and not fits(type_.shape, shape):
            raise UnmetError(f"the operands and attributes give {group} the shape {spelt(shape)}")


def shaped(op: OpView, group: str, *rule: str) -> None:
    """The group can have the shape that a rule in `shapes` gives. A `?` fits any size."""
    _has_shape(agree, op, group, rule)


def shaped_exactly(op: OpView, group: str, *rule: str) -> None:
    """Here a `?` fits only a `?`."""
    _has_shape(lambda own, given: own == given, op, group, rule)


def shaped_at_least(op: OpView, group: str, *rule: str) -> None:
    """Here the group may know more sizes than the rule does, but not fewer."""

    def fits(own: Shape | None, given: Shape) -> bool:
        return agree(own, given) and all(b in (a, None) for a, b in zip(own or (), given))

    _has_shape(fits, op, group, rule)


# How many values a group has. These also tell how a new op's operands divide into segments.


def inputs_of(attribute: Attribute | None) -> tuple[int, int]:
    """How many dimensions and symbols an affine map or an affine set has."""
    contents = contents_of(attribute) if attribute else None
    match contents and contents.canonical:
        case "set", int(dimensions), int(symbols), _:
            return dimensions, symbols
    return map_in(attribute)[:2]


COUNTS: dict[str, Callable[..., int]] = {
    "indexes": lambda op, shaped: len(op.shape(shaped)),
    "sizes": lambda op, shaped: op.shape(shaped).count(None),
    "mixed": lambda op, key: op.sizes(key).count(None),
    "map_inputs": lambda op, key: sum(inputs_of(op.attribute(key))),
}


def _counted(name: str, wording: str) -> Callable[..., None]:
    def check(op: OpView, group: str, *arguments: str) -> None:
        fits = len(op.types(group)) == COUNTS[name](op, *arguments)
        need(fits, f"{group} must have one value for each {wording.format(*arguments)}")

    return check


indexes = _counted("indexes", "dimension of {0}")
sizes = _counted("sizes", "? of {0}")
mixed = _counted("mixed", "dynamic entry of {0}")
map_inputs = _counted("map_inputs", "input of {0}")


def elements(op: OpView, values: str, shaped: str) -> None:
    fits = product(op.type(shaped).shape) == len(op.types(values))
    need(fits, f"{values} must have one value for each element of {shaped}")


def some(op: OpView, group: str) -> None:
    need(op.types(group), f"{group} must have a value")


def as_many(op: OpView, first: str, second: str) -> None:
    fits = len(op.types(first)) == len(op.types(second))
    need(fits, f"{first} and {second} must have as many values")


# Others.


def static(op: OpView, group: str) -> None:
    is_static = all(product(type_.shape) is not None for type_ in op.types(group))
    need(is_static, f"{group} must have a static shape")


def dimensions(op: OpView, key: str, group: str) -> None:
    """The attribute is a dimension of the group's shape, or a list of some."""
    attribute, shape = op.attribute(key), op.type(group).shape
    dims = op.integers(key) if attribute and attribute.kind == "array" else [op.integer(key)]
    need_dimensions(dims, max(dims, default=0) + 1 if shape is None else len(shape), key)


def typed_by(op: OpView, key: str, group: str) -> None:
    """The attribute is a number of the group's element type."""
    attribute, dtype = op.attribute(key), op.type(group).dtype
    need(attribute and attribute.type == dtype, f"{key} must have the type {dtype}")


def combines(op: OpView, key: str, group: str) -> None:
    need_combining(op.word(key) or "", op.type(group).dtype)


def need_combining(kind: str, dtype: Type) -> None:
    """The kinds of reduction and of atomic update: those for floats end in `f`."""
    is_whole = is_integer(dtype) or dtype.text == "index"
    if kind in ("add", "mul"):
        need(is_whole or is_float(dtype), f"{kind} needs numbers")
    elif kind.endswith("f"):
        need(is_float(dtype), f"{kind} needs floats")
    elif kind != "assign":
        need(is_whole, f"{kind} needs integers")
