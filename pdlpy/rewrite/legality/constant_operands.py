"""Ops that are valid only for some values of their constant operands, such as a `tosa.reshape`."""

from collections.abc import Mapping, Sequence
from itertools import compress

from pdlpy.dialects.registry import definition_named, definition_of
from pdlpy.dialects.summaries import Runs
from pdlpy.dialects.verify import Candidate
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.parse import parse_attribute
from pdlpy.ir.nodes import GENERIC_HINT, Op, Value
from pdlpy.ir.order import user_names
from pdlpy.rewrite.plan import Plan
from pdlpy.rewrite.refusal import RefusedError, named

Annotations = Mapping[Op, Mapping[str, Attribute]]
_SHAPE = "!tosa.shape"


def _value_key(op: Op) -> str | None:
    """The attribute that holds the value, if the op is a constant."""
    definition = definition_of(op)
    if definition.value and definition.value.function == "constant":
        return definition.value.detail
    return (
        definition.runs.detail if definition.runs and definition.runs.kind is Runs.NUMBER else None
    )


def _is_shape(value: Value) -> bool:
    type_ = value.type
    return type_ is not None and type_.text.startswith(_SHAPE)


def _constant(value: Value, annotated: Annotations) -> Attribute | None:
    """A shape that TOSA's ops work out counts as a constant whose value is not known."""
    op = value.definition
    if op is None:
        return None
    if key := _value_key(op):
        return annotated.get(op, {}).get(key) or op.attribute(key)
    signature = definition_of(op).signature if _is_shape(value) else None
    is_worked_out = signature is not None and op.name.startswith("tosa.")
    return parse_attribute("unit") if is_worked_out else None


def constants_of(
    user: Op, operands: Sequence[Value], annotated: Annotations
) -> tuple[Attribute | None, ...]:
    if not definition_of(user).traits.reads_constants:
        return ()
    return tuple(_constant(value, annotated) for value in operands)


def _may_be_read(value: Value) -> bool:
    """Whether an op can become invalid by getting this value as an operand."""
    return _is_shape(value) or (value.definition is not None and bool(_value_key(value.definition)))


def check_users(plan: Plan) -> None:
    """The ops that stay must be valid with the constants that the plan gives them."""
    changed = [old for old, new in plan.replaced_arguments.items() if _may_be_read(new)]
    for op, values in plan.replaced.items():
        changed += compress(op.results, map(_may_be_read, values))
    for op, attributes in plan.annotated.items():
        changed += op.results if op not in plan.made and _value_key(op) in attributes else ()
    for value in changed:
        # The names come cheaper than the users themselves.
        if any(definition_named(x, plan.root).traits.reads_constants for x in user_names(value)):
            new_for = plan.replacements
            for user in dict.fromkeys(user for user, _ in value.uses):
                _check_user(plan, user, new_for)


def check_outlined(plan: Plan) -> None:
    """An input of an outlined function is no constant inside it, and a shape must be one."""
    for region in (region for function in plan.functions for region in function.regions):
        for argument in region.blocks[0].arguments:
            if _is_shape(argument):
                raise RefusedError(f"an outlined function cannot take a {argument.type} as input")


def _check_user(plan: Plan, user: Op, new_for: Mapping[Value, Value]) -> None:
    definition, attributes = definition_of(user), user.attributes
    if not definition.traits.reads_constants or plan.takes_away(user):
        return
    if attributes is None:
        problem = "is in a custom form that was not read, so its new constant cannot be checked"
        raise RefusedError(f"{named(user)} {problem}; {GENERIC_HINT}")
    operands, results = ([x.type for x in side if x.type] for side in (user.operands, user.results))

    def fault(values: Sequence[Value], annotated: Annotations) -> str | None:
        entries = {**attributes, **annotated.get(user, {})}
        constants = constants_of(user, values, annotated)
        return Candidate(definition, operands, entries, constants).fault(results)

    after = fault([new_for.get(value, value) for value in user.operands], plan.annotated)
    if after and not fault(user.operands, {}):
        raise RefusedError(f"with its new operand, {named(user)} {after}")
