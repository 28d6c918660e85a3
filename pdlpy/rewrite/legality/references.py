"""Holds the ops that name a symbol against it, and keeps a symbol as its users expect it."""

from collections.abc import Iterator, Mapping

from pdlpy.dialects.registry import definition_of
from pdlpy.dialects.summaries import Reference, Use
from pdlpy.ir import drafts
from pdlpy.ir.attributes import Attribute, integers_of, string_of
from pdlpy.ir.literals.parse import parse_type
from pdlpy.ir.nodes import Op
from pdlpy.ir.order import enclosing_ops
from pdlpy.ir.types import Type
from pdlpy.rewrite import symbols
from pdlpy.rewrite.new_ops import known_types
from pdlpy.rewrite.plan import Plan
from pdlpy.rewrite.refusal import RefusedError, named
from pdlpy.rules.builtins.symbols import CALL, CALLEE

_VISIBILITY = "sym_visibility"
SYMBOL_KEYS = frozenset((symbols.NAME_KEY, _VISIBILITY))
# What a symbol has for itself. Its users may depend on any other attribute of its own.
_UNSEEN = frozenset(
    (symbols.NAME_KEY, _VISIBILITY, "initial_value", "alignment", "no_inline", "inlining_policy")
) | {"arg_attrs", "res_attrs"}


def attributes_after(plan: Plan, op: Op) -> dict[str, Attribute]:
    return {**(op.attributes or op.set_attributes), **plan.annotated.get(op, {})}


# The ops that name a symbol.


def check_reference(plan: Plan, op: Op, reference: Reference) -> None:
    """For a new op, the plan's place must be settled."""
    written = attributes_after(plan, op).get(reference.key)
    name = string_of(written) if written else None
    subject = f"the new {op.name}" if op in plan.made else named(op)
    target = _target(plan, op, name or "")
    if target is None:
        raise RefusedError(f"{subject} names @{name}, which its module does not have")
    if target.name != reference.target:
        raise RefusedError(
            f"@{name} is {named(target)}, and a {op.name} needs a {reference.target}"
        )
    found, needed = _type_of(plan, target), _type_needed(op, reference.use)
    if found != needed:
        raise RefusedError(f"@{name} has the type {found}, but {subject} needs {needed}")


def _target(plan: Plan, user: Op, name: str) -> Op | None:
    """From the nearest symbol table, as it would be after the rewrite."""
    op = user
    while True:
        stand_in = plan.place_of(op).op if op in plan.created else op
        parent = stand_in.parent
        if parent is None or definition_of(parent).traits.symbol_table or op.kind.is_function:
            break
        op = parent
    block = stand_in.block
    beside = [*plan.functions, *(op for op in plan.created if plan.place_of(op).op.block is block)]
    renamed = [annotated for annotated, keys in plan.annotated.items() if symbols.NAME_KEY in keys]
    for candidate in (*beside, *renamed, symbols.tables_of(plan.root)[block].find(name)):
        if candidate and candidate not in plan.erased and _name_after(plan, candidate) == name:
            return candidate
    return None


def _name_after(plan: Plan, op: Op) -> str | None:
    renamed = plan.annotated.get(op, {}).get(symbols.NAME_KEY)
    return string_of(renamed) if renamed else symbols.name_of(op)


def _type_of(plan: Plan, symbol: Op) -> Type | None:
    attributes = attributes_after(plan, symbol)
    written = attributes.get(symbols.TYPE_KEY) or attributes.get("type")
    if written is None or written.kind != "type":
        return None
    sizes = integers_of(attributes.get("var_shape"))
    if sizes is None:
        return written.value  # type: ignore[no-any-return]
    # A variable of TOSA holds its shape and its element apart.
    return parse_type(f"tensor<{''.join(f'{n}x' if n >= 0 else '?x' for n in sizes)}{written}>")


def _type_needed(op: Op, use: Use) -> Type:
    operands, results = known_types(op.operands), known_types(op.results)
    if use is Use.CALL:
        return symbols.function_type(operands, results)
    return (results if use is Use.RESULT else operands)[0]


# The symbols that a plan erases, replaces or annotates.


def check_symbols(plan: Plan) -> None:
    for op, entries in plan.annotated.items():
        if _VISIBILITY in entries:
            _check_visibility(op, entries[_VISIBILITY])
        if symbols.NAME_KEY in entries and op not in plan.erased and op not in plan.made:
            new_name = _name_after(plan, op)
            if symbols.tables_of(op)[op.block].find(new_name or "") not in (None, op):
                raise RefusedError(f"{named(op)} would define @{new_name} a second time")
    for op in plan.made:
        if _VISIBILITY in op.set_attributes:
            _check_visibility(op, attributes_after(plan, op)[_VISIBILITY])
    for op, name, heir in _touched_symbols(plan):
        for user in () if heir else _staying_users(plan, op, name):
            raise RefusedError(f"@{name} is still used, by {named(user)}")


def check_users(plan: Plan) -> None:
    """A symbol that is in use must stay as its users know it."""
    for op, name, heir in _touched_symbols(plan):
        if change := heir and _change(plan, op, heir):
            for user in _staying_users(plan, op, name):
                raise RefusedError(f"@{name} would {change}, but {named(user)} depends on that")


def _touched_symbols(plan: Plan) -> Iterator[tuple[Op, str, Op | None]]:
    """Each with its name, and with the op that has that name afterwards."""
    for op in (*plan.erased, *plan.annotated):
        if op.results or op in plan.made or (name := symbols.name_of(op)) is None:
            continue
        keeps_name = op not in plan.erased and _name_after(plan, op) == name
        heirs = (new for new in plan.created if _name_after(plan, new) == name)
        yield op, name, op if keeps_name else next(heirs, None)


def _check_visibility(op: Op, visibility: Attribute) -> None:
    word = string_of(visibility) if visibility.kind == "string" else None
    if word not in ("public", "private", "nested"):
        raise RefusedError(
            f'{_VISIBILITY} must be "public", "private" or "nested", not {visibility}'
        )
    has_body = any(block.last for region in op.regions for block in region.blocks)
    if word == "public" and op.name == symbols.FUNCTION and not has_body:
        raise RefusedError(f"{named(op)} has no body, so it cannot be public")


def _staying_users(plan: Plan, symbol: Op, name: str) -> Iterator[Op]:
    for user in symbols.tables_of(symbol).users(symbol, name):
        if user is not symbol and not plan.takes_away(user):
            yield user


def _change(plan: Plan, old: Op, new: Op) -> str | None:
    """How the op that has the name afterwards would differ, for those who use it."""
    if new.name != old.name:
        return f"become a {new.name}"
    if new is not old and definition_of(old).traits.symbol_table:
        return "lose the symbols in it"
    if old.attributes is None:
        return None  # an opaque op is not changed at all
    before, after = _seen_by_users(old, old.attributes), attributes_after(plan, new)
    seen = _seen_by_users(new, after)
    # Where there is no definition, a key that is added is taken for a note, unless it is a type.
    added = [key for key in seen if definition_of(old).signature or seen[key].kind == "type"]
    keys = (key for key in (*before, *added) if before.get(key) != seen.get(key))
    return next((f"have another {key}" for key in keys), None)


def _seen_by_users(symbol: Op, attributes: Mapping[str, Attribute]) -> dict[str, Attribute]:
    definition = definition_of(symbol)
    own = definition.attributes if definition.signature else [x for x in attributes if "." not in x]
    return {key: attributes[key] for key in own if key in attributes and key not in _UNSEEN}


def check_calls(plan: Plan) -> None:
    """The plan's place must be settled."""
    _check_new_names(plan)
    for op in plan.made:
        if op in plan.copies:
            continue
        if op.name == CALL:
            _check_call(plan, op)
        elif reference := definition_of(op).refers:
            check_reference(plan, op, reference)


def _check_new_names(plan: Plan) -> None:
    names = set()
    for op in plan.created:
        place = plan.place_of(op).op
        if symbols.NAME_KEY in op.set_attributes and (name := symbols.name_of(op)):
            other = symbols.tables_of(place)[place.block].find(name)
            if name in names or (other and other not in plan.erased):
                raise RefusedError(f"the new {op.name} would define @{name} a second time")
            names.add(name)


def _check_call(plan: Plan, call: Op) -> None:
    callee = _callee(plan, call)
    type_ = symbols.function_type(known_types(call.operand_list), known_types(call.results))
    function = plan.function_named(callee.value)
    if function is None:
        function = symbols.draft_function(plan.holder, callee.value, type_)
        drafts.add_empty_region(function)
        plan.functions.append(function)
    elif function.name != symbols.FUNCTION:
        raise RefusedError(
            f"{callee} is {named(function)}, and a {CALL} needs a {symbols.FUNCTION}"
        )
    elif (found := symbols.type_of(function)) != type_:
        raise RefusedError(f"{callee} has the type {found}, but the new call needs {type_}")
    elif function in enclosing_ops(plan.root)[1:] and not _takes_over_a_call(plan, callee):
        raise RefusedError(f"{callee} would call itself")


def _callee(plan: Plan, call: Op) -> Attribute:
    callee = plan.annotated.get(call, {}).get(CALLEE) or call.attribute(CALLEE)
    if callee is None or callee.kind != "symbol" or "::" in callee.text.rpartition('"')[2]:
        raise RefusedError(f"the new {CALL} needs a symbol such as @kernel as its {CALLEE}")
    return callee


def _takes_over_a_call(plan: Plan, callee: Attribute) -> bool:
    return any(op.name == CALL and op.attribute(CALLEE) == callee for op in plan.erased)
