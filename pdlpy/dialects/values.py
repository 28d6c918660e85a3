"""What an op computes, as a definition states it. The `semantics` package gives the formulas."""

from collections.abc import Callable
from typing import Any, NamedTuple


class ValueRule(NamedTuple):
    """`function` is a key of the table in `semantics`, and `detail` is for that function."""

    function: str
    detail: str = ""


def define_each(
    define: Callable[..., None], function: str, names: str, *given: Any, **facts: Any
) -> None:
    """Defines or amends several ops, each with its own name for the detail of its rule.

    `sine=sin` is the op `sine` with the detail `sin`.
    """
    for spelt in names.split():
        name, _, detail = spelt.partition("=")
        define(name, *given, value=ValueRule(function, detail or name), **facts)
