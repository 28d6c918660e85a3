"""Holds a plan's calls and symbols against the symbol table, and declares what is missing."""

from pdlpy.ir import drafts
from pdlpy.ir.attributes import Attribute, string_of
from pdlpy.ir.nodes import Op
from pdlpy.ir.order import enclosing_ops
from pdlpy.rewrite import symbols
from pdlpy.rewrite.new_ops import known_types
from pdlpy.rewrite.plan import Plan
from pdlpy.rewrite.refusal import RefusedError, named
from pdlpy.rules.builtins.symbols import CALL, CALLEE


def check(plan: Plan) -> None:
    """The plan's place must be settled."""
    _check_new_names(plan)
    for op in plan.made:
        if op.name == CALL:
            _check_call(plan, op)


def check_lost_names(plan: Plan) -> None:
    """A symbol that is erased or renamed must be unused, unless a new op takes its name."""
    renamed = [op for op, entries in plan.annotated.items() if symbols.NAME_KEY in entries]
    for op in (*plan.erased, *renamed):
        if op.results or op in plan.made or (name := symbols.name_of(op)) is None:
            continue
        if op not in plan.erased:
            new_name = string_of(plan.annotated[op][symbols.NAME_KEY])
            if new_name == name:
                continue
            if symbols.tables_of(op)[op.block].find(new_name or ""):
                raise RefusedError(f"{named(op)} would define @{new_name} a second time")
        if name in map(symbols.name_of, plan.created):
            continue
        for user in symbols.tables_of(op).users(op, name):
            if user is not op and not plan.takes_away(user):
                raise RefusedError(f"@{name} is still used, by {named(user)}")


def _check_new_names(plan: Plan) -> None:
    place, names = plan.place.op, set()
    for op in plan.created:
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
