"""Holds the ops that a plan makes, changes or erases against their definitions."""

from collections.abc import Mapping
from fnmatch import fnmatchcase
from functools import lru_cache

from pdlpy.dialects.definition import OpDefinition
from pdlpy.dialects.registry import definition_of
from pdlpy.dialects.verify import Candidate
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.nodes import GENERIC_HINT, Op, Value
from pdlpy.ir.order import is_inside, successors
from pdlpy.ir.places import value_name
from pdlpy.ir.types import Type
from pdlpy.rewrite.new_ops import add_body, known_types
from pdlpy.rewrite.new_regions import check_loop_index, check_parent, check_regions
from pdlpy.rewrite.plan import Plan
from pdlpy.rewrite.refusal import RefusedError, named
from pdlpy.source import plural


def check(plan: Plan) -> None:
    for op, values in plan.replaced.items():
        _check_replacement(op, values)
    for op, attributes in plan.annotated.items():
        if op not in plan.made:
            _check_annotation(plan, op, attributes)
            check_loop_index(op, attributes, op.parent)
    for op in plan.erased:
        _check_not_alone(plan, op)
    for op in plan.made:
        _check_new(op, plan.annotated.get(op))
    for op in plan.made:
        if definition_of(op).traits.only_inside:
            parent = plan.place.op.parent if op in plan.created else op.parent
            check_loop_index(op, {**op.set_attributes, **plan.annotated.get(op, {})}, parent)


def _check_not_alone(plan: Plan, op: Op) -> None:
    """Only an op of the same name is sure to be one that such a parent can hold."""
    parent = op.parent
    if parent is None or not definition_of(parent).traits.holds_one_op:
        return
    if not _parent_goes(plan, op) and [new.name for new in plan.created] != [op.name]:
        raise RefusedError(f"{named(parent)} must hold exactly one op, such as {op.name}")


def _check_replacement(op: Op, values: list[Value]) -> None:
    results = op.results
    if len(values) != len(results):
        have, given = plural(len(results), "result"), plural(len(values), "value")
        raise RefusedError(f"{op.name} has {have}, but is replaced with {given}")
    for old, old_type, new_type in zip(results, known_types(results), known_types(values)):
        if old_type is not new_type and old_type != new_type:
            raise RefusedError(
                f"{value_name(old)} has type {old_type}, but its replacement {new_type}"
            )


def _check_new(op: Op, annotations: Mapping[str, Attribute] | None) -> None:
    definition = definition_of(op)
    operands = known_types(op.operands)
    if not definition.is_known:
        if op.regions:
            check_regions(op, definition)
        return
    if definition.traits.has_regions and definition.body is None and not op.regions:
        raise RefusedError(f"the new {op.name} needs a region; write it as `^(...) {{ ... }}`")
    if definition.traits.branches:
        raise RefusedError(f"{op.name} branches, and a rewrite cannot change control flow")
    attributes = {**op.set_attributes, **annotations} if annotations else op.set_attributes
    results = known_types(op.results)
    if fault := _fault(definition, tuple(operands), tuple(attributes.items()), tuple(results)):
        raise RefusedError(f"the new {op.name} {fault}")
    if op.regions:
        check_regions(op, definition)
    elif definition.body is not None:
        add_body(op, definition.body, attributes)


@lru_cache(maxsize=1024)
def _fault(
    definition: OpDefinition,
    operands: tuple[Type, ...],
    attributes: tuple[tuple[str, Attribute], ...],
    results: tuple[Type, ...],
) -> str | None:
    return Candidate(definition, operands, dict(attributes)).fault(results)


def _check_annotation(plan: Plan, op: Op, attributes: Mapping[str, Attribute]) -> None:
    definition, parsed = definition_of(op), op.parsed()
    assert parsed is not None
    changed = {key: one for key, one in attributes.items() if op.attribute(key) != one}
    own = [key for key in changed if key in definition.attributes]
    if own or definition.traits.only_prefixed:
        _check_still_valid(op, definition, changed)
    if definition.is_function and "function_type" in changed:
        raise RefusedError(f"the type of {named(op)} is tied to its body and its callers")
    if op.span is None:
        return
    if op.span.generic:
        # A property that its text leaves out would end up in the dictionary, and do nothing there.
        for key in definition.properties.intersection(changed):
            if key in parsed.entries and parsed.entries[key].is_written:
                continue
            if not _can_be_reprinted(op):
                raise RefusedError(f"the text of {named(op)} has no place for the property '{key}'")
            plan.reprinted.append(op)
        return
    for key in changed:
        entry = parsed.entries.get(key)
        fits = changed[key].kind != "unit" or definition.traits.dictionary_takes_flags
        if entry and entry.is_written and fits:
            continue
        # Versions of MLIR differ on whether a custom form takes an op's own attribute in its
        # dictionary. They all read the generic form.
        needs_generic_form = (key in own or not fits) and not definition.always_spells(key)
        if (needs_generic_form or not parsed.dictionary) and _can_be_reprinted(op):
            plan.reprinted.append(op)
        elif entry or (key in own and definition.has_syntax_for(key)) or not parsed.dictionary:
            problem = f"the custom form of {op.name} has no place for '{key}'"
            raise RefusedError(f"{problem}; {GENERIC_HINT}")


def _can_be_reprinted(op: Op) -> bool:
    definition = definition_of(op)
    has_blocks = op.regions or definition.traits.regions or definition.traits.branches
    types_are_known = all(value.type for value in (*op.operands, *op.results))
    return definition.is_exact and not has_blocks and types_are_known


def _check_still_valid(op: Op, definition: OpDefinition, changed: dict[str, Attribute]) -> None:
    """An op that pdlpy already finds fault with is not held against the rewrite."""
    if not all(value.type for value in (*op.operands, *op.results)):
        return
    operands, results = known_types(op.operands), known_types(op.results)
    before = dict(op.attributes or {})
    if Candidate(definition, operands, before).fault(results):
        return
    if fault := Candidate(definition, operands, before | changed).fault(results):
        raise RefusedError(f"with these attributes, {named(op)} {fault}")


def check_block_ends(plan: Plan) -> None:
    """A terminator goes only if another takes its place, and a new one comes only there."""
    last_new = next(reversed(plan.created), None)
    replaces_terminator = False
    for op in plan.erased:
        if op is op.block.last and _may_end_its_block(op) and not _parent_goes(plan, op):
            if op is not plan.place.op or last_new is None:
                raise RefusedError(_lost_terminator(op))
            _check_successor(op, last_new)
            replaces_terminator = True
    for op in plan.created:
        traits = definition_of(op).traits
        if traits.terminator and not (op is last_new and replaces_terminator):
            raise RefusedError(f"the new {op.name} must end a block, in place of its terminator")
        if traits.only_inside and not traits.terminator:
            check_parent(op, plan.place.op.parent)


def _parent_goes(plan: Plan, op: Op) -> bool:
    return any(other is not op and is_inside(op, other) for other in plan.erased)


def _may_end_its_block(last: Op) -> bool:
    """Where the op has no definition, its parent's must show that it is no terminator."""
    definition, parent = definition_of(last), last.parent
    if successors(last):
        return True
    if definition.is_exact and definition.is_known:
        return definition.traits.terminator
    if definition.traits.terminator:
        return True
    if parent is None or last.results:
        return False
    around = definition_of(parent).traits
    return around.needs_terminator and around.ends_with in (None, last.name)


def _lost_terminator(op: Op) -> str:
    if successors(op):
        return f"{named(op)} branches, and a rewrite cannot change control flow"
    is_certain = definition_of(op).traits.terminator or (op.parent and op.parent.kind.is_function)
    verb = "ends" if is_certain else "has no definition, so it may be what ends"
    return f"{named(op)} {verb} its block, and nothing takes its place"


def _check_successor(old: Op, new: Op) -> None:
    definition, parent = definition_of(new), old.parent
    traits = definition.traits
    is_other = definition.is_exact and definition.is_known and not traits.terminator
    if successors(old) or new.results or (is_other and definition_of(old).traits.terminator):
        raise RefusedError(_lost_terminator(old))
    needed = definition_of(parent).traits.ends_with if parent else None
    fits = parent is None or fnmatchcase(parent.name, traits.only_inside or "*")
    if parent and (needed not in (None, new.name) or not fits):
        raise RefusedError(f"a {new.name} cannot end a block of {named(parent)}")
    passed, passing = ([value.type for value in op.operands] for op in (old, new))
    if traits.terminator and new.name == old.name and passed != passing:
        was, now = (", ".join(map(str, types)) or "nothing" for types in (passed, passing))
        raise RefusedError(f"{named(old)} passes on {was}, but the new one would pass on {now}")
