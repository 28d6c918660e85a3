"""Translates one op into the lines of a dialect file."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from pdlpy.dialects.tablegen.assembly import AssemblyFormat
from pdlpy.dialects.tablegen.attributes import OdsAttribute
from pdlpy.dialects.tablegen.members import Members, Role
from pdlpy.dialects.tablegen.predicates import condition_of
from pdlpy.dialects.tablegen.records import (
    Record,
    UntranslatableError,
    dialect_of,
    op_name,
    traits_of,
)
from pdlpy.dialects.tablegen.signatures import TypeTies
from pdlpy.dialects.traits import Effects

_TRAITS = {
    "IsTerminator": "terminator",
    "IsCommutative": "commutative",
    "AttrSizedOperandSegments": "segmented",
    "AttrSizedResultSegments": "segmented_results",
    "IsIsolatedFromAbove": "isolated",
    "AffineScope": "affine_scope",
    "NoTerminator": "not needs_terminator",
    "FunctionOpInterface::Trait": "function",
}
_DEFAULT_DIALECT = re.compile(r'getDefaultDialect\(\)[^{};]*\{\s*return "(\w+)"')


class TranslatedOp(NamedTuple):
    lines: tuple[str, ...]
    has_syntax: bool
    shortfall: str | None  # why its custom form, or a part of that, stays opaque


def translate_op(op: Record, name_for: Callable[[Record], str]) -> TranslatedOp:
    """`name_for` gives the text of a constraint."""
    members, traits = Members(op, name_for), traits_of(op)
    listed = list(_traits(op, traits, members))
    try:
        form = _format(op, members, is_segmented="segmented" in listed)
        shortfall = f"in some clauses, {form.dropped[0]}" if form and form.dropped else None
    except UntranslatableError as error:
        form, shortfall = None, str(error)
    written = form.written if form else {member.name for member in members.values}
    ties = TypeTies(members, traits, written)
    lines = [f"signature {ties.signature(name_for)}"]
    lines += [_attribute_line(key, attribute) for key, attribute in members.attributes.items()]
    if form:
        lines.append(" ".join(["syntax", form.text, *ties.implied]))
    if listed:
        lines.append(f"traits {', '.join(listed)}")
    if effects := _effects(traits, members):
        lines.append(f"effects {effects}")
    return TranslatedOp(tuple(lines), form is not None, shortfall)


def _format(op: Record, members: Members, is_segmented: bool) -> AssemblyFormat | None:
    """None for an op that has only the generic form."""
    if not op.text("assemblyFormat"):
        if op.number("hasCustomAssemblyFormat"):
            raise UntranslatableError("its parser is C++")
        return None
    for key, attribute in members.attributes.items():
        if not attribute.is_whole:
            raise UntranslatableError(f"the default of {key} is C++")
    form = AssemblyFormat(op.text("assemblyFormat"), members, dialect_of(op))
    if form.lists_all_as_one and is_segmented:
        raise UntranslatableError("it writes several groups of operands as one list")
    return form


def _attribute_line(key: str, attribute: OdsAttribute) -> str:
    mark = "?" if attribute.is_optional and not attribute.default else ""
    kind = f": {attribute.kind}" if attribute.kind else ""
    if attribute.condition:
        kind = f"{kind or ': any'} where {attribute.condition}"
    default = f" = {attribute.default}" if attribute.default else ""
    return f"{'property' if attribute.is_property else 'attribute'} {key}{mark}{kind}{default}"


def _traits(op: Record, traits: list[Record], members: Members) -> Iterator[str]:
    natives = [trait.text("trait") for trait in traits]
    yield from (ours for theirs, ours in _TRAITS.items() if theirs in natives)
    if members.of_role(Role.SUCCESSOR):
        yield "branches"
    if regions := members.of_role(Role.REGION):
        yield f"regions = {len(regions)}"
    for native in natives:
        name, _, classes = native.removesuffix(">::Impl").partition("<")
        found = [op.records.of_cpp_class(class_name, "Op") for class_name in classes.split(",")]
        named = [record for record in found if record]
        if len(named) < len(found):
            continue
        if name == "SingleBlockImplicitTerminator":
            yield f"ends_with = {op_name(named[0])}"
        elif name == "HasParent" and len(set(map(dialect_of, named))) == 1:
            yield f"only_inside = {f'{dialect_of(named[0])}.*' if named[1:] else op_name(named[0])}"
    code = op.text("extraClassDeclaration") + op.text("extraClassDefinition")
    overrides = [name for trait in traits for name in trait.texts("alwaysOverriddenMethods")]
    if regions and ("getDefaultDialect" in code or "getDefaultDialect" in overrides):
        stated = _DEFAULT_DIALECT.search(code)
        yield f"default_dialect = {stated[1] if stated else dialect_of(op)}"


def _effects(traits: list[Record], members: Members) -> str | None:
    """pdlpy follows memory only through memrefs, so any other effect stays unknown."""
    stated = [trait for trait in traits if trait.text("trait") == "MemoryEffectOpInterface::Trait"]
    if any(not record.is_a("MemoryEffects") or record.all("effects") for record in stated):
        return None
    affected = [member for member in members.values if member.effects]
    if not affected:
        is_recursive = any(trait.text("trait") == "HasRecursiveMemoryEffects" for trait in traits)
        return Effects.NONE.value if stated or is_recursive else None
    if not all(re.match(r"\(?memref\b", condition_of(member.constraint)) for member in affected):
        return None
    kinds = {effect for member in affected for effect in member.effects}
    if kinds == {"Allocate"}:
        return Effects.ALLOCATES.value
    written = [member.name for member in affected if {"Write", "Free"} & set(member.effects)]
    if not written:
        return Effects.READS.value if kinds == {"Read"} else None
    effects = Effects.READS_AND_WRITES if "Read" in kinds else Effects.WRITES
    return effects.value + (f" to {written[0]}" if len(written) == 1 else "")
