"""Refuses a rewrite that would move a read of memory past a write to it, or the other way round.

A rule that turns `negf(load(m))` into `load_negated(m)` reads the buffer where the new op stands,
and no longer where the load did. Only effects that a definition states are known.
"""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Iterable, Iterator, Sequence

from pdlpy.dialects.registry import definition_of
from pdlpy.dialects.traits import Effects
from pdlpy.facts.effects import buffers_among, buffers_read, buffers_written, may_overlap
from pdlpy.ir.nodes import Block, Op, Value
from pdlpy.ir.order import Place, enclosing_ops, position, reaches
from pdlpy.rewrite.plan import Plan
from pdlpy.rewrite.refusal import RefusedError, named

_INERT = Effects.NONE, Effects.UNKNOWN, Effects.ALLOCATES


class MemoryOrder:
    """Keeps each block's writers, so that a long way between two ops costs no more than a short."""

    def __init__(self) -> None:
        self._writers: dict[Block, list[Op]] = {}  # in order; with the ops that hold a writer

    def check(self, plan: Plan, matched: Sequence[Op]) -> None:
        accesses = [op for op in matched if definition_of(op).effects not in _INERT]
        if not accesses:
            return
        still_needed = _still_needed(plan, matched)
        for op in accesses:
            reads, writes = buffers_read(op), buffers_written(op) if plan.takes_away(op) else []
            if _new_ops_touch(plan, [*reads, *writes]):
                # A new op takes an access over, unless the rewrite goes on using what that read.
                is_taken_over = bool(plan.replaced or plan.erased) and op not in still_needed
                if is_taken_over or op in plan.replaced:
                    self._check_move(plan, op, plan.place.op, reads, writes)
            elif op in plan.replaced and op not in still_needed:
                for source in _sources(op, reads, accesses):
                    self._check_move(plan, op, source, reads, writes)
                    _check_runs_first(source, op)

    def _check_move(
        self, plan: Plan, op: Op, heir: Op, reads: list[Value], writes: list[Value]
    ) -> None:
        for other in self._between(op, heir, only_writers=not writes):
            if other in (op, heir) or plan.takes_away(other):
                continue
            if _overlap([*reads, *writes], buffers_written(other)):
                verb = "writes"
            elif _overlap(writes, buffers_read(other)):
                verb = "reads"
            else:
                continue
            access = "write" if writes else "read"
            raise RefusedError(
                f"it would move the {access} of {named(op)} past {named(other)},"
                f" which {verb} memory that may be the same"
            )

    def _between(self, one: Op, other: Op, only_writers: bool) -> Iterator[Op]:
        """The ops that can run after the earlier of the two, and before the later."""
        first, second = (enclosing_ops(op) for op in sorted((one, other), key=position))
        while first and second and first[-1] is second[-1]:
            first.pop()
            second.pop()
        if not (first and second):
            return
        spans: list[tuple[Block, Op | None, Op | None]] = []
        if first[-1].block is second[-1].block:
            spans.append((first[-1].block, first.pop(), second.pop()))
        elif region := first[-1].block.region:
            # Any other block of the region may lie on the way from one to the other.
            spans += [(block, None, None) for block in region.blocks]
        for op in first:
            spans.append((op.block, op if _runs_once(op.block) else None, None))
        for op in second:
            spans.append((op.block, None, op if _runs_once(op.block) else None))
        for block, after, before in spans:
            ops = self._writers_in(block) if only_writers else block.ops
            start = bisect_right(ops, position(after), key=position) if after else 0
            stop = bisect_left(ops, position(before), key=position) if before else len(ops)
            for index in range(start, stop):
                yield from ops[index].walk()

    def _writers_in(self, block: Block) -> list[Op]:
        if block not in self._writers:
            self._writers[block] = [op for op in block.ops if op.regions or buffers_written(op)]
        return self._writers[block]

    def update(self, created: Iterable[Op], erased: Iterable[Op]) -> None:
        """Follow a rewrite that has been committed."""
        for op in erased if self._writers else ():
            if op.block in self._writers and (op.regions or buffers_written(op)):
                self._writers[op.block].remove(op)
        for op in created if self._writers else ():
            if op.block in self._writers and (op.regions or buffers_written(op)):
                insort(self._writers[op.block], op, key=position)


def _still_needed(plan: Plan, matched: Sequence[Op]) -> set[Op]:
    """The matched ops whose results the rewrite goes on using. What they read is read as before."""
    used = [value for op in plan.made for value in op.operand_list]
    used += [value for values in plan.replaced.values() for value in values]
    needed: set[Op] = set()
    for value in used:
        op = value.definition
        if op is not None and op in matched and op not in needed:
            needed.add(op)
            used += op.operand_list
    return needed


def _new_ops_touch(plan: Plan, buffers: list[Value]) -> bool:
    made = (new for new in plan.made if definition_of(new).effects is not Effects.NONE)
    return any(_overlap(buffers, buffers_among(new.operand_list)) for new in made)


def _sources(op: Op, reads: list[Value], accesses: Sequence[Op]) -> Iterator[Op]:
    """The other accesses whose value a read may give way to, as in store-to-load forwarding."""
    for other in accesses:
        if other is not op and _overlap(reads, [*buffers_read(other), *buffers_written(other)]):
            yield other


def _check_runs_first(source: Op, read: Op) -> None:
    runs_first = reaches(Place(source, after=True), read)
    if not runs_first and _overlap(buffers_read(read), buffers_written(source)):
        raise RefusedError(
            f"it would move the read of {named(read)} past {named(source)},"
            " which writes that memory but does not always run first"
        )


def _runs_once(block: Block) -> bool:
    return block.parent is not None and definition_of(block.parent).traits.runs_once


def _overlap(first: Sequence[Value], second: Sequence[Value]) -> bool:
    return any(may_overlap(one, other) for one in first for other in second)
