"""Checks that a plan leaves valid IR: types agree, and every value is defined before its uses."""

from pdlpy.facts.result_types import infer_result_types
from pdlpy.ir.nodes import GENERIC_HINT, Op, Value
from pdlpy.ir.order import dominates, is_hidden, is_inside, successors
from pdlpy.rewrite.plan import RefusedError, Rewriter
from pdlpy.source import plural

_TERMINATORS = (".return", ".yield", ".terminator")


def check(plan: Rewriter) -> None:
    for op, attributes in plan._annotated.items():
        _check_editable(plan, op)
        for key, attribute in attributes.items():
            if op not in plan._created and op._attribute(key) != attribute:
                _check_writable(op, key)
    for op in plan._erased:
        _check_editable(plan, op)
        if op in plan._created:
            raise RefusedError(f"it erases the {op.name} that it has just made")
        _check_terminator(plan, op)
    for op, values in plan._replaced.items():
        _check_replacement(plan, op, values)
    # What the root uses is available right before it, unless the plan erases that.
    at_hand = set(plan.root._operands) if plan._created else ()
    for op in plan._created:
        _check_complete(op)
        for value in op._operands:
            if value.type is None:
                raise RefusedError(f"the type of {value.name} is not known; {GENERIC_HINT}")
            if value not in at_hand or _is_erased(plan, value):
                _check_available(plan, value, plan.root, f"the new {op.name}")
    for op in plan._erased:
        for value in op._results if op not in plan._replaced else ():
            if user := next((user for user, _ in value.uses if not _goes(plan, user)), None):
                raise RefusedError(f"{value.name} is still used, by {_named(user)}")
    if plan._created and plan.root.parent and _goes(plan, plan.root.parent):
        raise RefusedError("its new ops would stand inside an op that it erases")


def _named(op: Op) -> str:
    return f"the {op.name} on line {op.location.line}"


def _goes(plan: Rewriter, op: Op) -> bool:
    return op in plan._erased or (plan._erases_regions and _inside_erased(plan, op))


def _inside_erased(plan: Rewriter, op: Op) -> bool:
    return any(is_inside(op, erased) for erased in plan._erased)


def _is_erased(plan: Rewriter, value: Value) -> bool:
    holder = value.definition or value.owner.parent
    return holder is not None and (holder._erased or _goes(plan, holder))


def _check_editable(plan: Rewriter, op: Op) -> None:
    if op._erased or op._part is not plan.root._part:
        raise RefusedError(f"{_named(op)} is not in this module")
    if op.opaque:
        raise RefusedError(f"{_named(op)} is in a custom form that was not read; {GENERIC_HINT}")


def _check_complete(op: Op) -> None:
    """What the reader's table knows of an op must hold for a new one."""
    form = op._part.form(op.name)
    if form._has_region or (op.name.startswith("linalg.") and form._has_segments):
        raise RefusedError(f"{op.name} needs a region, which a rewrite cannot make")
    if form._has_segments and op._attribute("operandSegmentSizes") is None:
        raise RefusedError(f"the new {op.name} needs the attribute operandSegmentSizes")
    if form._formats and len(op._results) == 1:
        for implied in infer_result_types(op) or ():
            given = op._results[0].type
            if implied is not given and implied != given:
                raise RefusedError(f"the new {op.name} would have type {implied}, not {given}")


def _check_writable(op: Op, key: str) -> None:
    syntax = op._read()
    entry = syntax and syntax.entries.get(key)
    if op._generic or (entry and entry.start >= 0):
        return
    spelt = entry or key in op._part.form(op.name)._inherent
    if spelt or not (syntax and syntax.home):
        raise RefusedError(f"the custom form of {op.name} has no place for '{key}'; {GENERIC_HINT}")


def _check_terminator(plan: Rewriter, op: Op) -> None:
    if op is not op.block._ops[-1] and op._anchor is None:
        return
    if successors(op):
        raise RefusedError(f"{_named(op)} branches, and a rewrite cannot change control flow")
    parent = op.parent
    ends_function = op is op.block._ops[-1] and parent and parent.name.endswith(".func")
    ends_block = op.name.endswith(_TERMINATORS) or (ends_function and not op._results)
    if ends_block and not (parent and _goes(plan, parent)):
        last = next(reversed(plan._created), None)
        if op is not plan.root or last is None or last._results:
            raise RefusedError(f"{_named(op)} ends its block, and nothing takes its place")


def _check_replacement(plan: Rewriter, op: Op, values: list[Value]) -> None:
    if len(values) != len(op.results):
        have, given = plural(len(op.results), "result"), plural(len(values), "value")
        raise RefusedError(f"{op.name} has {have}, but is replaced with {given}")
    for old, new in zip(op.results, values):
        old_type, new_type = old.type, new.type
        if old_type is None or new_type is None:
            unknown = new if old_type else old
            raise RefusedError(f"the type of {unknown.name} is not known; {GENERIC_HINT}")
        if old_type is not new_type and old_type != new_type:
            raise RefusedError(f"{old.name} has type {old_type}, but its replacement {new_type}")
        if op is plan.root and new.owner in plan._created:
            continue  # it will stand where the root does, under a name of its own
        if op is plan.root and dominates(new, op):
            _check_available(plan, new, op, f"the replacement of {old.name}")
            # It then reaches every user too, though perhaps not under its name.
            users = [user for user, _ in old.uses if user._start < new.owner._start]
        else:
            users = [user for user, _ in old.uses]
        for user in users:
            if not _goes(plan, user):
                _check_available(plan, new, user, _named(user))


def _check_available(plan: Rewriter, value: Value, place: Op, user: str) -> None:
    definition = value.definition
    if definition in plan._created:
        # New ops will stand right before the root, so they are defined wherever it is.
        if place is not plan.root and not dominates(Value("", plan.root, 0), place):
            raise RefusedError(f"{user} comes before the new {definition.name} that it would use")
        return
    if _is_erased(plan, value):
        raise RefusedError(f"{user} would use {value.name}, which is erased")
    if not dominates(value, place):
        raise RefusedError(f"{user} would use {value.name} where it is not defined")
    if not value.name:
        raise RefusedError(f"{user} would use a result that has no name in the text")
    if is_hidden(value, place):
        raise RefusedError(f"{user} would use {value.name} where that names another value")
