"""What an op computes, as a definition states it. The `semantics` package gives the formulas."""

from typing import NamedTuple


class ValueRule(NamedTuple):
    """`function` is a key of the table in `semantics`, and `detail` is for that function."""

    function: str
    detail: str = ""
