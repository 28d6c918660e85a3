"""Checks a write and another access that one rewrite removes together.

fill(0, c); matmul(a, b, c)  ->  gemm(a, b, c)    they must run in that order
copy(a, b); copy(b, c)       ->  copy(a, c)       nothing else may read b
"""

from collections.abc import Sequence

from pdlpy.analysis.accesses import Access, overlap, share_a_buffer
from pdlpy.analysis.effects import is_allocated, viewed
from pdlpy.dialects.registry import definition_of
from pdlpy.dialects.traits import Effects
from pdlpy.ir.nodes import Op, Value
from pdlpy.ir.order import Place, reaches
from pdlpy.ir.places import value_name
from pdlpy.rewrite.plan import Plan, upstream
from pdlpy.rewrite.refusal import RefusedError, named


def check(plan: Plan, op: Op, access: Access, other: Op, theirs: Access, new: Access) -> None:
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
