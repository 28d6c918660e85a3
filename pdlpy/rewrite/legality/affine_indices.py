"""The ops of the affine dialect take only indices that affine analysis can follow.

A *symbol* is fixed while the loops of its function run. A *dimension* is a symbol, the counter of
an affine loop, or an affine map of those. A rewrite can break this by making such an op, or by
replacing a value from which an index is computed.
"""

from collections.abc import Iterator, Mapping
from enum import IntEnum

from pdlpy.dialects.reading import SEGMENTS
from pdlpy.dialects.registry import definition_of
from pdlpy.dialects.summaries import Runs, Sizes
from pdlpy.dialects.traits import Effects
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.nodes import Block, Document, Op, Value
from pdlpy.ir.places import value_name
from pdlpy.rewrite.plan import Plan
from pdlpy.rewrite.refusal import RefusedError, named

_APPLY = "affine.apply"
_KEEP_DIMENSIONS = _APPLY, "affine.linearize_index", "affine.delinearize_index"
# These can trap, so MLIR does not take them for symbols.
_DIVISIONS = (
    "divsi",
    "divui",
    "ceildivs",
    "ceildivsi",
    "ceildivui",
    "floordivsi",
    "remsi",
    "remui",
)


class _Role(IntEnum):
    """A value can stand wherever one of a lower role can."""

    NEITHER = 0
    DIMENSION = 1
    SYMBOL = 2


class _Presence:
    """Whether a file may have an op that is particular about its indices. Most have none."""

    def __init__(self, document: Document) -> None:
        self.is_possible = "affine." in document.source.text


def check(plan: Plan) -> None:
    """The plan's place must be settled."""
    presence = plan.root.part.document.derived(_Presence)
    for op in (*plan.made, *plan.annotated):
        presence.is_possible |= bool(definition_of(op).traits.affine_maps)
    if not presence.is_possible:
        return
    particular = [
        op for op in (*plan.made, *plan.annotated) if definition_of(op).traits.affine_maps
    ]
    new_for = plan.replacements
    before, after = _Roles(plan, {}), _Roles(plan, new_for)
    for op in particular:
        if op in plan.made or not _fault(op, op.attributes or {}, before):
            _check(plan, op, after)
    # A role can rest on a constant, such as a divisor or the index of a `memref.dim`.
    changed = [
        old
        for old, new in new_for.items()
        if not after.is_fixed(new) or _constant(old) not in (None, _constant(new))
    ]
    for op in _dependents(changed):
        if not plan.takes_away(op):
            _check(plan, op, after)


def _dependents(values: list[Value]) -> Iterator[Op]:
    """The ops with affine indices that are computed from these values.

    The way can lead through a buffer: the size of an `alloc` is a symbol if its operand is.
    """
    seen = set()
    while values:
        value = values.pop()
        for user, _ in value.uses:
            if _is_index(value) and definition_of(user).traits.affine_maps:
                yield user
            if user not in seen:
                seen.add(user)
                is_followed = _follows_operands(user)
                values += [result for result in user.results if is_followed or _is_buffer(result)]


def _is_index(value: Value) -> bool:
    return value.type is not None and value.type.text == "index"


def _is_buffer(value: Value) -> bool:
    return value.type is not None and value.type.container == "memref"


def _follows_operands(op: Op) -> bool:
    """Whether the role of its results depends on those of its operands."""
    is_plain = definition_of(op).effects is Effects.NONE and not op.regions and not op.opaque
    return is_plain and all(map(_is_index, op.results))


def _check(plan: Plan, op: Op, roles: "_Roles") -> None:
    attributes = {**(op.attributes or {}), **plan.annotated.get(op, {})}
    if fault := _fault(op, attributes, roles):
        raise RefusedError(f"{f'the new {op.name}' if op in plan.made else named(op)} {fault}")


def _fault(op: Op, attributes: Mapping[str, Attribute], roles: "_Roles") -> str | None:
    from pdlpy.dialects.requirements.common import inputs_of

    if op.opaque:
        return "is in a custom form that was not read, so its indices cannot be checked"
    needed: list[_Role] = []
    for key in (definition_of(op).traits.affine_maps or "").split():
        dimensions, symbols = inputs_of(attributes.get(key))
        needed += [_Role.DIMENSION] * dimensions + [_Role.SYMBOL] * symbols
    # The maps take the indices in turn. Only a stored value can stand before the first buffer.
    operands = list(op.operand_list)
    is_store = definition_of(op).effects is Effects.WRITES and SEGMENTS not in attributes
    start = next((at for at, operand in enumerate(operands) if _is_buffer(operand)), 0)
    indices = filter(_is_index, operands[start if is_store else 0 :])
    for value, role in zip(indices, needed):
        value = roles.operand(op, value)
        found = roles.of(value)
        # An affine.apply takes anything but a dimension as a symbol.
        if found < role and (op.name != _APPLY or found is _Role.DIMENSION):
            return f"would take {value_name(value)}, which is no affine {role.name.lower()}"
    return None


class _Roles:
    """The role that each index has once the plan's ops are placed, and `new_for` is applied."""

    def __init__(self, plan: Plan, new_for: Mapping[Value, Value]) -> None:
        self._plan = plan
        self._new_for = new_for
        self._known: dict[Value, _Role] = {}

    def operand(self, user: Op, value: Value) -> Value:
        return value if user in self._plan.made else self._new_for.get(value, value)

    def is_fixed(self, value: Value) -> bool:
        """Whether no index can lose its role by being computed from this value."""
        if _is_buffer(value):
            return self._is_at_top(value)
        return not _is_index(value) or self.of(value) is _Role.SYMBOL

    def of(self, value: Value) -> _Role:
        pending = [value]  # a chain can be longer than Python's stack
        while pending:
            current, op = pending[-1], pending[-1].definition
            is_derived = op and not self._is_at_top(current) and _follows_operands(op)
            sources = [self.operand(op, x) for x in op.operand_list] if op and is_derived else []
            is_first_visit = current not in self._known
            self._known[current] = _Role.NEITHER
            if is_first_visit and (waiting := [x for x in sources if x not in self._known]):
                pending += waiting
            else:
                self._known[pending.pop()] = self._role(current, sources)
        return self._known[value]

    def _block(self, value: Value) -> Block:
        op = value.definition
        return self._plan.place_of(op).op.block if op and op in self._plan.created else value.block

    def _is_at_top(self, value: Value) -> bool:
        owner = self._block(value).parent
        return owner is None or definition_of(owner).traits.affine_scope

    def _role(self, value: Value, sources: list[Value]) -> _Role:
        op = value.definition
        if not _is_index(value):
            return _Role.NEITHER
        if self._is_at_top(value):
            return _Role.SYMBOL
        if op is None:
            return _Role.DIMENSION if _is_counter(value) else _Role.NEITHER
        if not _follows_operands(op):
            return _Role.NEITHER
        definition = definition_of(op)
        if definition.sizes and definition.sizes.kind is Sizes.DIMENSION:
            return _Role.SYMBOL if self._is_at_top(sources[0]) else _Role.NEITHER
        least = min((self._known[source] for source in sources), default=_Role.SYMBOL)
        if op.name in _KEEP_DIMENSIONS:
            return least
        can_trap = definition.value and definition.value.detail in _DIVISIONS
        is_safe = not can_trap or (_constant(sources[1]) or 0) > 0
        return _Role.SYMBOL if least is _Role.SYMBOL and is_safe else _Role.NEITHER


def _is_counter(argument: Value) -> bool:
    loop = argument.block.parent
    definition = definition_of(loop) if loop else None
    if definition and definition.sizes and definition.sizes.kind is Sizes.AFFINE_LOOP:
        return argument.index == 0
    return bool(definition and definition.runs and definition.runs.kind is Runs.AFFINE_GRID)


def _constant(value: Value) -> int | None:
    op = value.definition
    rule = definition_of(op).value if op and _is_index(value) else None
    number = op.attribute(rule.detail) if op and rule and rule.function == "constant" else None
    return number.value if number and number.kind == "integer" else None
