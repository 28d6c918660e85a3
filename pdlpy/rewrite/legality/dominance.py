"""Checks that each value is defined before it is used, if the new ops go to a given place."""

from itertools import chain
from operator import attrgetter

from pdlpy.ir.nesting import level_of
from pdlpy.ir.nodes import Op, Value
from pdlpy.ir.order import (
    Place,
    dominates,
    is_hidden,
    is_inside,
    leads_to,
    reaches,
    users_before,
)
from pdlpy.ir.places import value_name
from pdlpy.rewrite.plan import Plan
from pdlpy.rewrite.refusal import RefusedError, named

_REGIONS = attrgetter("regions")


class Availability:
    """Checks the uses of values that a plan would bring about."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._erased_with_regions = list(filter(_REGIONS, plan.erased))

    def goes(self, op: Op) -> bool:
        if op in self._plan.erased:
            return True
        outer = self._erased_with_regions
        return bool(outer) and any(is_inside(op, erased) for erased in outer)

    def check_erased_results(self) -> None:
        plan = self._plan
        for op in plan.erased:
            if op in plan.replaced:
                continue
            for value in op.results:
                for user, _ in value.uses:
                    if not self.goes(user):
                        raise RefusedError(f"{value_name(value)} is still used, by {named(user)}")

    def check_in_place(self) -> None:
        self.check_erased_results()
        self.check_at(self._plan.place)

    def check_at(self, place: Place) -> None:
        plan = self._plan
        for op, values in plan.replaced.items():
            for old, new in zip(op.results, values):
                if new is not old:
                    self._check_replacement(op, old, new, place)
        for old, new in plan.replaced_arguments.items():
            self._check_replacement(None, old, new, place)
        if not plan.made:
            return
        # What an op uses is available right beside it, unless the plan erases that.
        at_hand = {*place.op.operand_list, *(place.op.results if place.after else ())}
        for op in plan.made:
            at = plan.place_of(op, place)
            for value in op.operand_list:
                source = value.definition
                if source is not None and source in plan.created:
                    if plan.pinned and not leads_to(plan.place_of(source, place), at):
                        problem = f"the new {source.name} where it is not defined"
                        raise RefusedError(f"the new {op.name} would use {problem}")
                    continue
                is_at_hand = value in at_hand if at is place else at.after and source is at.op
                is_fine = is_at_hand and value.name and not self._is_erased(value)
                if not (is_fine or value.block in plan.blocks) and (
                    bad := self._bad_use(value, at.op)
                ):
                    raise RefusedError(f"the new {op.name} would use {bad}")
        for at in {plan.place_of(op, place) for op in plan.created}:
            if at.op.parent and self.goes(at.op.parent):
                raise RefusedError("its new ops would stand inside an op that it erases")

    def _check_replacement(self, op: Op | None, old: Value, new: Value, place: Place) -> None:
        """`op` is None for the argument of a block."""
        plan = self._plan
        if new.definition is not None and new.definition in plan.created:
            place = plan.place_of(new.definition, place)
            if op is place.op:
                return  # it will stand where the op does, under a name of its own
            for user, _ in old.uses:
                if not self.goes(user) and not reaches(place, user):
                    made = new.definition.name
                    raise RefusedError(
                        f"{named(user)} comes before the new {made} that it would use"
                    )
            return
        if op and op is plan.root and dominates(new, op):
            if bad := self._bad_use(new, op):
                raise RefusedError(f"the replacement of {value_name(old)} would use {bad}")
            # It then reaches every user too, though perhaps not under its name.
            users = users_before(old, new.owner.offset)
        else:
            users = [user for user, _ in old.uses]
        for user in users:
            if not self.goes(user) and (bad := self._bad_use(new, user)):
                raise RefusedError(f"{named(user)} would use {bad}")

    def _is_erased(self, value: Value) -> bool:
        holder = value.definition or value.owner.parent
        return holder is not None and (holder.erased or self.goes(holder))

    def _bad_use(self, value: Value, at: Op) -> str | None:
        """What is wrong with using an old value there, as the end of "... would use"."""
        if self._is_erased(value):
            return f"{value_name(value)}, which is erased"
        if not dominates(value, at):
            return f"{value_name(value)} where it is not defined"
        if not value.name:
            return "a result that has no name in the text"
        if is_hidden(value, at):
            return f"{value_name(value)} where that names another value"
        if value.block is not at.block and (wall := _possible_wall(value, at)):
            doubt = f"{named(wall)} has no definition, so it may be isolated from above"
            return f"{value_name(value)} from outside, but {doubt}"
        return None


def _possible_wall(value: Value, user: Op) -> Op | None:
    """An unknown op between the value and its user, in which nothing uses an outer value yet."""
    outer, outside = level_of(user.block).unknown, level_of(value.block).unknown
    while outer is not None and outer is not outside:
        inside = (op for op in outer.walk() if op is not outer)
        if not any(_uses_outer_value(op, outer) for op in chain([user], inside)):
            return outer
        outer = level_of(outer.block).unknown
    return None


def _uses_outer_value(op: Op, outer: Op) -> bool:
    holders = (value.block.parent for value in op.operand_list)
    return any(holder is None or not is_inside(holder, outer) for holder in holders)
