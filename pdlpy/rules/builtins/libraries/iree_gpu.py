"""The loops of a layout, by their positions, which are also those of a list of tile sizes."""

from collections.abc import Iterable, Sequence
from typing import Any, Protocol, runtime_checkable

from pdlpy.rules.builtins.lists import for_exact_numbers, holds_no_sizes
from pdlpy.rules.model import Builtin, Reach
from pdlpy.rules.solver.models import PARTIAL
from pdlpy.rules.sorts import ANY, INT, INTS, STRS


@runtime_checkable
class _HasLoops(Protocol):
    """Each meaning has its own sort of layout. An axis is a loop, or a window of two loops."""

    maps: Sequence[Sequence[Any]]

    def loops_of(self, role: str) -> list[int]: ...


def _loops_of(layout: object, roles: Sequence[str]) -> tuple[int, ...] | None:
    if not isinstance(layout, _HasLoops):
        return None
    return tuple(sorted({loop for role in roles for loop in layout.loops_of(role)}))


def _loops_along(layout: object, operand: int) -> tuple[int, ...] | None:
    if not isinstance(layout, _HasLoops) or not 0 <= operand < len(layout.maps):
        return None
    return tuple(map(_loop_of, layout.maps[operand]))


def _loop_of(axis: int | Iterable[int | None]) -> int:
    return axis if isinstance(axis, int) else next(loop for loop in axis if loop is not None)


LOOPS_OF = Builtin(
    "loops_of",
    [ANY, STRS],
    INTS,
    _loops_of,
    reach=Reach.ARGUMENTS,
    model=PARTIAL,
    implies=holds_no_sizes,
)
LOOPS_ALONG = Builtin(
    "loops_along",
    [ANY, INT],
    INTS,
    for_exact_numbers(_loops_along),
    reach=Reach.ARGUMENTS,
    model=PARTIAL,
    implies=holds_no_sizes,
)
