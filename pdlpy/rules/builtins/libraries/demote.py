"""Gives a constant another float type."""

from pdlpy.ir.literals.rounding import nearest
from pdlpy.rules.model import Builtin, Reach, Wording
from pdlpy.rules.solver.models import PARTIAL
from pdlpy.rules.sorts import ATTR, TYPE

NEAREST = Builtin(
    "nearest",
    [ATTR, TYPE],
    ATTR,
    nearest,
    reach=Reach.ARGUMENTS,
    model=PARTIAL,
    wording=Wording("nearest", needs="floats that are written out, and that the type can hold"),
)
