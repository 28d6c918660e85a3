"""Infers the result types of a new op from what its custom form leaves unsaid."""

import re
from collections.abc import Sequence
from functools import lru_cache

from pdlpy.ir.attributes import Attribute
from pdlpy.ir.formats import OpForm
from pdlpy.ir.literals.cursor import NUMBER
from pdlpy.ir.literals.parse import parse_attribute, parse_type
from pdlpy.ir.literals.spell import spell
from pdlpy.ir.nodes import Op
from pdlpy.ir.types import Type, is_float, with_element

_GROUP = re.compile(r"(?:^| )%(\w+)")
_SHARED = re.compile(r"\btypes?\((\w+), result\)")
_IMPLIED = re.compile(r"implied\(result, ([%$]?)(\w+)(?:, (\w+))?\)")


_Recipe = tuple[int | str | Type, str | None]


@lru_cache(maxsize=256)
def _recipe(form: OpForm) -> _Recipe | None:
    """An operand's position, an attribute's name or a type, and a change to its element."""
    recipes = set(map(_recipe_of_format, form._formats))
    return recipes.pop() if len(recipes) == 1 else None


def _recipe_of_format(text: str) -> _Recipe | None:
    groups = _GROUP.findall(text)
    shared, implied = _SHARED.search(text), _IMPLIED.search(text)
    mark, name, element = implied.groups() if implied else ("%", shared and shared[1], None)
    if name and mark != "%":
        return (name if mark else parse_type(name)), None
    if name in groups and not any(f"%{one}*" in text for one in groups[: groups.index(name)]):
        return groups.index(name), element
    return None


def typed_value(op: Op) -> dict[str, Attribute]:
    """A bare number that gives a new op its type, as a constant's does, takes the result's."""
    key = (_recipe(op._part.form(op.name)) or [None])[0]
    number = op._attribute(key) if isinstance(key, str) and len(op._results) == 1 else None
    if not (number and isinstance(key, str) and re.fullmatch(NUMBER, number.text)):
        return {}
    type_ = op._results[0].type
    assert type_ is not None
    digits = spell(float(number.value)) if is_float(type_.dtype) else number.text
    return {key: parse_attribute(f"{f'dense<{digits}>' if type_.container else digits} : {type_}")}


def infer_result_types(op: Op) -> Sequence[Type] | None:
    recipe = _recipe(op._part.form(op.name))
    if recipe is None:
        return None
    source, element = recipe
    type_: Type | None
    if isinstance(source, str):
        attribute = op._attribute(source)
        type_ = attribute.type if attribute else None
    elif isinstance(source, int):
        type_ = op._operands[source].type if source < len(op._operands) else None
    else:
        type_ = source
    if type_ and element:
        type_ = type_.dtype if element == "dtype" else parse_type(with_element(type_, element))
    return [type_] if type_ else None


def has_inferred_results(form: OpForm) -> bool:
    return _recipe(form) is not None
