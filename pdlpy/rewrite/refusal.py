"""How a rewrite says that it cannot be made."""

from pdlpy.ir.nodes import Op


class RefusedError(Exception):
    """A rewrite cannot be made safely. The message says why."""


class FinalRefusalError(RefusedError):
    """No lower priority gets the op. No rule can foresee this, and no proof then needs to."""


def named(op: Op) -> str:
    place = op.location
    return f"the {op.name} on line {place.line}" if place.line else f"the {op.name} in {place}"
