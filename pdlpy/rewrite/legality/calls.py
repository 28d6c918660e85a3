"""Holds a plan's calls and symbols against the symbol table, and declares what is missing."""

from pdlpy.dialects.registry import definition_of
from pdlpy.ir import drafts
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.nodes import Op
from pdlpy.ir.order import enclosing_ops
from pdlpy.rewrite import symbols
from pdlpy.rewrite.legality import references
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
        elif reference := definition_of(op).refers:
            references.check_reference(plan, op, reference)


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
