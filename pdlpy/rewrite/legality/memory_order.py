"""Refuses a rewrite that would change what a read of memory sees, or whether a write happens.

A rewrite *moves* an access if it gives up the op that made it, and gets the same done elsewhere:

    negf(load(m))  ->  load_negated(m)     the read moves to the new op
    store(v, m); load(m)  ->  v            the read moves to the store
    store(v, m); store(w, m)  ->  the 2nd  the first write moves to the second

On no path between the two places may a read pass a write, or a write pass either, to memory that
may be the same. And a write must run exactly when it did, so it stays in its block.

A rewrite that removes a write together with another access has more to show:

    fill(0, c); matmul(a, b, c)  ->  gemm(a, b, c)    they must run in that order
    copy(a, b); copy(b, c)       ->  copy(a, c)       nothing else may read b
"""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Iterator, Sequence
from itertools import chain

from pdlpy.analysis.accesses import (
    ANYTHING,
    NOTHING,
    Access,
    Accesses,
    combined,
    overlap,
    share_a_buffer,
)
from pdlpy.analysis.effects import is_allocated, may_be_memory, viewed
from pdlpy.dialects.blocks import branches
from pdlpy.dialects.registry import definition_of
from pdlpy.dialects.traits import Effects
from pdlpy.ir.nodes import Block, Op, Value
from pdlpy.ir.order import Place, enclosing_ops, is_inside, position, precedes, reaches
from pdlpy.ir.paths import Stretch, between
from pdlpy.ir.places import value_name
from pdlpy.rewrite.commit import Changes
from pdlpy.rewrite.plan import Plan, upstream
from pdlpy.rewrite.refusal import RefusedError, named

_INERT = Effects.NONE, Effects.ALLOCATES


class MemoryOrder:
    """Keeps each block's ops that have effects, so that a long way between two costs little."""

    def __init__(self) -> None:
        self._accesses = Accesses()
        self._lists: dict[tuple[Block, bool], list[Op]] = {}  # in order; only writers, or all

    def check(self, plan: Plan, matched: Sequence[Op], place: Place) -> None:
        accesses = {op: self._of_matched(plan, op) for op in matched if _may_access(op)}
        accesses = {op: access for op, access in accesses.items() if access.buffers}
        if not accesses:
            return
        new_access = combined(map(_of_new, plan.made))
        of_new_ops = new_access.buffers
        given_up, still_needed = _given_up(plan, matched), plan.builds_on(plan.used, matched)
        for op, whole in accesses.items():
            # The read of an op that stays can move too, as when a load bypasses a copy.
            if op not in given_up and (op in still_needed or not _stands_apart(plan, op, place)):
                continue
            access = whole if op in plan.erased else Access(whole.reads)
            is_taken_over = overlap(access.buffers, of_new_ops)
            if is_taken_over:
                self._check_move(plan, op, access, place)
            if is_taken_over and access.writes:
                _check_same_block(op, place)
            if is_taken_over and not whole.writes:
                _check_not_repeated(plan, op, access)
            if op not in given_up:
                continue
            for other, theirs in accesses.items():
                if is_inside(other, op) or is_inside(op, other):
                    continue
                if access.writes:
                    if plan.takes_away(other):
                        _check_removed_together(plan, op, access, other, theirs, new_access)
                    elif not is_taken_over:
                        self._check_dropped_write(plan, op, access, other, theirs)
                    elif other not in still_needed and share_a_buffer(
                        access.buffers, theirs.writes
                    ):
                        _check_runs_first(other, theirs, op)
                elif _may_be_the_source(plan, matched, op, access, other, theirs, is_taken_over):
                    self._check_move(plan, op, access, Place(other), past=other)
                    _check_runs_first(other, theirs, op)

    def may_stop_between(self, place: Place, op: Op) -> Op | None:
        """An op on the way that the program may never get past."""
        on_the_way = self._between(place, Place(op), only_writers=True)
        return next(
            (passed for passed, _ in on_the_way if self._accesses.of_itself(passed).may_not_return),
            None,
        )

    def follow(self, changes: Changes) -> None:
        """Hears of a rewrite that has been committed."""
        self._accesses.forget(
            chain(changes.created, changes.erased, changes.rewired, changes.annotated)
        )
        if not self._lists:
            return
        for only_writers in False, True:
            for op in changes.erased:
                ops = self._lists.get((op.block, only_writers), [])
                if op in ops[(at := bisect_left(ops, position(op), key=position)) : at + 1]:
                    del ops[at]
            for op in changes.created:
                listed = self._lists.get((op.block, only_writers))
                if listed is not None and not op.erased and _is_listed(op, only_writers):
                    insort(listed, op, key=position)

    def _of_matched(self, plan: Plan, op: Op) -> Access:
        if op in plan.outlined or _is_described(op):
            return self._accesses.of(op)
        inside = (inner for inner in op.walk() if inner is not op and _is_described(inner))
        return combined([_by_operands(op), *map(self._accesses.of_itself, inside)])

    def _check_move(
        self, plan: Plan, op: Op, access: Access, place: Place, past: Op | None = None
    ) -> None:
        for other, may_repeat in self._between(Place(op), place, only_writers=not access.writes):
            if other is past or is_inside(other, op):
                continue
            # The ops that go have their order checked apart, but not an earlier turn of a loop.
            if plan.takes_away(other) and (plan.made or access.writes) and not may_repeat:
                continue
            theirs = self._accesses.of_itself(other)
            if theirs.may_not_return and None in theirs.writes:
                conflict = "whose effects are not known"
            elif overlap(access.buffers, theirs.writes):
                conflict = "which writes memory that may be the same"
            elif overlap(access.writes, theirs.reads):
                conflict = "which reads memory that may be the same"
            else:
                continue
            is_write = access.writes or (not op.regions and self._accesses.of_itself(op).writes)
            moved = f"the {'write' if is_write else 'read'} of {named(op)}"
            raise RefusedError(f"it would move {moved} past {named(other)}, {conflict}")

    def _check_dropped_write(
        self, plan: Plan, op: Op, access: Access, other: Op, theirs: Access
    ) -> None:
        """The write is needless if the other overwrites it unseen, or has left the same there."""
        if not share_a_buffer(access.writes, theirs.buffers):
            return
        repeats = (other.name, other.operands) == (op.name, op.operands) or not theirs.writes
        if repeats and reaches(Place(other, after=True), op):
            self._check_move(plan, op, Access(reads=access.writes), Place(other), past=other)
            return
        outer = next((outer for outer in enclosing_ops(op) if outer.block is other.block), None)
        if not (theirs.writes and outer and precedes(outer, other)):
            problem = f"{named(other)} does not always run after it"
            raise RefusedError(f"it would drop the write of {named(op)}, but {problem}")
        self._check_move(plan, op, access, Place(other), past=other)

    def _between(
        self, first: Place, second: Place, only_writers: bool
    ) -> Iterator[tuple[Op, bool]]:
        """Each op with whether it is on the way only because the way may go round a loop."""
        for part in between(first, second, _runs_one_region_once):
            may_repeat = not (isinstance(part, Stretch) and (part.start or part.end))
            for op in self._ops_in(part, only_writers) if isinstance(part, Stretch) else [part]:
                yield from ((inner, may_repeat) for inner in (op.walk() if op.regions else [op]))

    def _ops_in(self, stretch: Stretch, only_writers: bool) -> Iterator[Op]:
        block, start, end = stretch.block, stretch.start, stretch.end
        if start and end and start.op is end.op:
            return iter([start.op] if end.after and not start.after else [])
        if (block, only_writers) not in self._lists:
            self._lists[block, only_writers] = [
                op for op in block.ops if _is_listed(op, only_writers)
            ]
        ops = self._lists[block, only_writers]
        first, last = _index(ops, start, 0), _index(ops, end, len(ops))
        return map(ops.__getitem__, range(first, last))


def _index(ops: Sequence[Op], place: Place | None, otherwise: int) -> int:
    if place is None:
        return otherwise
    return (bisect_right if place.after else bisect_left)(ops, position(place.op), key=position)


def may_need_order(op: Op) -> bool:
    """False for a matched op that `MemoryOrder.check` is sure to find no access in."""
    if not _may_access(op):
        return False
    return bool(op.regions) or _is_described(op) or _by_operands(op) is not NOTHING


def _may_access(op: Op) -> bool:
    return definition_of(op).effects not in _INERT or bool(op.regions)


def _is_listed(op: Op, only_writers: bool) -> bool:
    only_reads = definition_of(op).effects is Effects.READS and not op.regions
    return _may_access(op) and not (only_writers and only_reads)


def _is_described(op: Op) -> bool:
    definition = definition_of(op)
    return definition.effects is not Effects.UNKNOWN or (
        definition.is_known and definition.is_exact
    )


def _by_operands(op: Op) -> Access:
    """A rule that names an op with no definition says what that op does with its operands.

    With no result, it is there for an effect that its operands need not show.
    """
    if not op.results:
        return NOTHING if op is op.block.last else ANYTHING
    buffers = [value for value in op.operand_list if may_be_memory(value.type)]
    return Access(buffers, buffers) if buffers else NOTHING


def _of_new(op: Op) -> Access:
    """A new call may be of a function that the module does not have yet."""
    if not _is_described(op):
        return _by_operands(op)
    effects = definition_of(op).effects
    return ANYTHING if effects is Effects.UNKNOWN else Accesses().of_itself(op)


def _given_up(plan: Plan, matched: Sequence[Op]) -> set[Op]:
    """The ops that go or are copied, and those whose results only they needed."""
    going = [op for op in matched if plan.takes_away(op) or op in plan.replaced]
    feeding = upstream([value for op in going for value in op.operand_list], matched)
    bypassed = feeding - plan.builds_on(plan.used, matched)
    # An op inside one that goes counts with that one.
    staying = (op for op in (*bypassed, *plan.outlined) if not plan.takes_away(op))
    return {*plan.erased, *plan.replaced, *staying}


def _stands_apart(plan: Plan, op: Op, place: Place) -> bool:
    has_changed = bool(plan.replaced or plan.erased)
    return has_changed and not (plan.takes_away(op) or is_inside(place.op, op))


def _may_be_the_source(
    plan: Plan,
    matched: Sequence[Op],
    read: Op,
    access: Access,
    other: Op,
    theirs: Access,
    is_taken_over: bool,
) -> bool:
    """Whether the rule may have put what the other op stored or loaded in the place of the read."""
    if read in upstream(other.operand_list, matched):
        return False
    if is_taken_over:
        return not plan.takes_away(other) and share_a_buffer(access.reads, theirs.writes)
    return overlap(access.reads, theirs.buffers)


def _check_runs_first(source: Op, theirs: Access, read: Op) -> None:
    if theirs.writes and not reaches(Place(source, after=True), read):
        raise RefusedError(
            f"it would move the read of {named(read)} past {named(source)},"
            " which writes that memory but does not always run first"
        )


def _check_not_repeated(plan: Plan, op: Op, access: Access) -> None:
    """A new region may run many times, and so read what it wrote the time before."""
    nested = (new for new in plan.made if new not in plan.created)
    inside = combined(_of_new(new) for new in nested if new.parent not in plan.copies)
    if overlap(access.reads, inside.reads) and overlap(access.reads, inside.writes):
        problem = "into a new region that writes memory which may be the same"
        raise RefusedError(f"it would move the read of {named(op)} {problem}")


def _check_same_block(op: Op, place: Place) -> None:
    if op.block is not place.op.block:
        raise RefusedError(
            f"it would move the write of {named(op)} to the block of {named(place.op)},"
            " which may not run just as often"
        )


def _runs_one_region_once(op: Op) -> bool:
    definition = definition_of(op)
    is_a_choice = definition.blocks is branches or len(op.regions) == 1
    return definition.traits.runs_once and is_a_choice and definition.effects is Effects.NONE


def _check_removed_together(
    plan: Plan, op: Op, access: Access, other: Op, theirs: Access, new: Access
) -> None:
    """`op` is the one that writes. Only the pattern's text tells which order its author meant."""
    order = plan.written_order
    are_listed = op in order and other in order and not _feeds(op, other, order)
    if are_listed and overlap(access.writes, theirs.buffers):
        first, second = sorted((op, other), key=order.index)
        if not reaches(Place(first, after=True), second):
            raise RefusedError(
                f"{named(first)} does not always run before {named(second)}; a pattern must list"
                " the accesses that it removes in the order in which they run"
            )
    for buffer in access.writes:
        is_dropped = None not in new.writes and not share_a_buffer(
            [buffer], [*new.writes, *theirs.writes]
        )
        if (
            buffer
            and is_dropped
            and share_a_buffer([buffer], theirs.reads)
            and _may_be_read(plan, buffer)
        ):
            problem = f"but {value_name(buffer)} may still be read"
            raise RefusedError(f"it would drop the write of {named(op)}, {problem}")


def _feeds(first: Op, second: Op, among: Sequence[Op]) -> bool:
    """Whether one of the two computes an operand of the other."""
    return any(a in upstream(b.operand_list, among) for a, b in ((first, second), (second, first)))


def _may_be_read(plan: Plan, buffer: Value) -> bool:
    """After the rewrite. Only the users of an allocation are all in sight."""
    pending = [viewed(buffer)]
    if not is_allocated(pending[0]) or pending[0] in map(viewed, plan.used):
        return True
    while pending:
        for user in (user for user, _ in pending.pop().uses if not plan.takes_away(user)):
            definition = definition_of(user)
            if definition.traits.view:
                pending += user.results
            elif definition.effects is not Effects.WRITES:
                return True
    return False
