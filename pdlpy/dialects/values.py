"""What an op computes, as a definition states it. The `semantics` package gives the formulas."""

from collections.abc import Callable
from typing import Any, NamedTuple

# The details of the rules that divide. A test holds this to the formulas.
_SIGNED_DIVISIONS = ("divsi", "remsi", "ceildivsi", "floordivsi", "ceildivs")
_UNSIGNED_DIVISIONS = ("divui", "remui", "ceildivui")
_OTHER_DIVISIONS = ("ipowi", "divide", "remainder", "power", "intdiv")


class ValueRule(NamedTuple):
    """`function` is a key of the table in `semantics`, and `detail` is for that function."""

    function: str
    detail: str = ""

    @property
    def trap(self) -> str | None:
        """None if the op is safe to run on any operands. Two that give the same word trap alike."""
        if self.detail in _SIGNED_DIVISIONS:
            return "signed division"
        if self.detail in _UNSIGNED_DIVISIONS:
            return "unsigned division"
        return self.detail if self.detail in _OTHER_DIVISIONS else None


def define_each(
    define: Callable[..., None], function: str, names: str, *given: Any, **facts: Any
) -> None:
    """Defines or amends several ops, each with its own name for the detail of its rule.

    `sine=sin` is the op `sine` with the detail `sin`.
    """
    for spelt in names.split():
        name, _, detail = spelt.partition("=")
        define(name, *given, value=ValueRule(function, detail or name), **facts)
