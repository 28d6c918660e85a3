"""Holds the ops that a plan makes, changes or erases against their definitions."""

from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from functools import lru_cache

from pdlpy.dialects.bodies import Body, ByCase, ScalarOp, spell_body
from pdlpy.dialects.definition import OpDefinition
from pdlpy.dialects.reading import SEGMENTS
from pdlpy.dialects.registry import definition_of
from pdlpy.dialects.verify import Candidate
from pdlpy.dialects.well_formed import check_attribute, check_type
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.ir.nodes import GENERIC_HINT, Op, Value
from pdlpy.ir.order import is_inside, successors
from pdlpy.ir.places import value_name
from pdlpy.ir.types import Type
from pdlpy.rewrite.legality import affine_indices, constant_operands, parents, references
from pdlpy.rewrite.legality.new_regions import check_regions, region_count
from pdlpy.rewrite.new_ops import block_types, give_body, known_type, known_types
from pdlpy.rewrite.plan import Plan
from pdlpy.rewrite.refusal import RefusedError, named
from pdlpy.source import plural

_LONG_LITERAL = 4096


def check(plan: Plan) -> None:
    """All that does not depend on where the new ops go."""
    for op, values in plan.replaced.items():
        _check_replacement(op, values)
    for old, new in plan.replaced_arguments.items():
        _check_same_type(old, new)
    for op, attributes in plan.annotated.items():
        _check_literals(op, attributes.values())
        if op not in plan.made or op in plan.copies:
            _check_annotation(plan, op, attributes)
    for op in plan.made:
        if op not in plan.copies:
            _check_literals(op, op.set_attributes.values())
            _check_new(plan, op)
    if plan.functions:
        constant_operands.check_outlined(plan)


def _check_literals(op: Op, attributes: Iterable[Attribute]) -> None:
    try:
        for attribute in attributes:
            text = attribute.text
            # Weights that are passed on from the module are too long to read, and need not be.
            if len(text) < _LONG_LITERAL or text[:_LONG_LITERAL] not in op.part.source.text:
                check_attribute(attribute)
        if op.written is None:
            for value in op.results:
                check_type(known_type(value))
            for region in op.regions:
                for value in region.blocks[0].arguments:
                    check_type(known_type(value))
    except MalformedError as error:
        raise RefusedError(f"in {op.name}, {error}") from None


def _check_replacement(op: Op, values: list[Value]) -> None:
    results = op.results
    if len(values) != len(results):
        have, given = plural(len(results), "result"), plural(len(values), "value")
        raise RefusedError(f"{op.name} has {have}, but is replaced with {given}")
    for old, new in zip(results, values):
        _check_same_type(old, new)


def _check_same_type(old: Value, new: Value) -> None:
    old_type, new_type = known_type(old), known_type(new)
    if old_type is not new_type and old_type != new_type:
        raise RefusedError(f"{value_name(old)} has type {old_type}, but its replacement {new_type}")


def _check_new(plan: Plan, op: Op) -> None:
    definition, annotations = definition_of(op), plan.annotated.get(op)
    attributes = {**op.set_attributes, **annotations} if annotations else op.set_attributes
    operands = known_types(op.operand_list)
    if not definition.is_known:
        if op.regions:
            check_regions(op, definition, attributes)
        return
    needs_regions = definition.traits.has_regions or region_count(op, attributes)
    if needs_regions and definition.body is None and not op.regions:
        raise RefusedError(f"the new {op.name} needs a region; write it as `^(...) {{ ... }}`")
    if definition.traits.branches:
        raise RefusedError(f"{op.name} branches, and a rewrite cannot change control flow")
    constants = constant_operands.constants_of(op, op.operand_list, plan.annotated)
    types = tuple(operands), tuple(known_types(op.results))
    spelt = tuple((key, value, value.text) for key, value in attributes.items())
    # A cache that held weights would keep them alive after their module has gone.
    is_small = all(
        len(attribute.text) < _LONG_LITERAL
        for attribute in (*attributes.values(), *constants)
        if attribute
    )
    if fault := (_cached_fault if is_small else _fault)(definition, *types, spelt, constants):
        raise RefusedError(f"the new {op.name} {fault}")
    if op.regions:
        check_regions(op, definition, attributes)
    if definition.body is not None:
        give_body(op, definition.body, attributes)


def _fault(
    definition: OpDefinition,
    operands: tuple[Type, ...],
    results: tuple[Type, ...],
    attributes: tuple[tuple[str, Attribute, str], ...],
    constants: tuple[Attribute | None, ...],
) -> str | None:
    """An attribute comes with its text, since a malformed one can equal a sound one."""
    entries = {key: value for key, value, _ in attributes}
    return Candidate(definition, operands, entries, constants).fault(results)


_cached_fault = lru_cache(maxsize=1024)(_fault)


def _check_annotation(plan: Plan, op: Op, attributes: Mapping[str, Attribute]) -> None:
    definition, parsed = definition_of(op), op.parsed()
    assert parsed is not None
    changed = {
        key: attribute for key, attribute in attributes.items() if op.attribute(key) != attribute
    }
    own = [key for key in changed if key in definition.attributes]
    if definition.is_function and "function_type" in changed:
        raise RefusedError(f"the type of {named(op)} is tied to its body and its callers")
    if own or definition.traits.only_prefixed or SEGMENTS in changed:
        _check_still_valid(plan, op, changed)
    span = op.written.span if op.written else None
    if span is None:
        return
    if span.generic:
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


def _check_still_valid(plan: Plan, op: Op, changed: dict[str, Attribute]) -> None:
    """A fault that pdlpy finds with the op as it is does not count against the rewrite."""
    definition = definition_of(op)
    if definition.is_exact:
        for key, attribute in changed.items():
            if fault := definition.attribute_named(key).fault(key, attribute):
                raise RefusedError(f"{named(op)} {fault}")
    operands, results = known_types(op.operands), known_types(op.results)
    before = dict(op.attributes or {})
    after, constants = before | changed, constant_operands.constants_of(op, op.operand_list, {})
    fault = Candidate(definition, operands, after, constants).fault(results)
    if fault and fault != Candidate(definition, operands, before, constants).fault(results):
        raise RefusedError(f"with these attributes, {named(op)} {fault}")
    old, new = (
        (region_count(op, entries), block_types(definition, op.operand_list, entries, results))
        for entries in (before, after)
    )
    if old != new:
        raise RefusedError(f"with these attributes, {named(op)} would need other regions")
    if definition.body is not None:
        old_body, new_body = (_body(op, definition.body, entries) for entries in (before, after))
        # A custom form's body is made anew from its attributes. One that is written out stays.
        if old_body != new_body and (op.regions or new_body is None):
            raise RefusedError(f"with these attributes, {named(op)} would need another body")
    parents.check_attributes(op, after, op.parent)
    if definition.traits.affine_maps:
        affine_indices.check(plan)
    if definition.refers and definition.refers.key in changed:
        references.check_reference(plan, op, definition.refers)


def _body(
    op: Op, body: Body | ByCase, attributes: Mapping[str, Attribute]
) -> list[ScalarOp] | None:
    try:
        return spell_body(body, known_types(op.operands), attributes.get)
    except MalformedError:
        return None


def check_terminators(plan: Plan) -> None:
    """A terminator goes only if another takes its place, and a new one comes only there."""
    last_new = next((op for op in reversed(plan.created) if op not in plan.pinned), None)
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
