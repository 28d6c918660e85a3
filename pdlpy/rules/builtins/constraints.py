"""`meets`: whether a type or an attribute meets a constraint of a dialect file."""

from functools import lru_cache

from pdlpy.dialects.registry import SHIPPED
from pdlpy.dialects.type_rules import Constraint
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.ir.types import Type
from pdlpy.rules.model import UNPROVED, Builtin, Reach, Unproved, Wording
from pdlpy.rules.sorts import ATTR, BOOL, STR, TYPE, Sort


@lru_cache(maxsize=1024)
def _constraint(text: str) -> Constraint | None:
    """Loading has written out the names of the user's own files. Only shipped ones are left."""
    try:
        return SHIPPED.parse_constraint(text)
    except MalformedError:
        return None


def _meets(subject: Type | Attribute, text: str) -> bool | Unproved:
    constraint = _constraint(text)
    answer = constraint.holds(subject) if constraint else None
    return UNPROVED if answer is None else answer


def _builtin(name: str, sort: Sort) -> Builtin:
    return Builtin(name, [sort, STR], BOOL, _meets, reach=Reach.ARGUMENTS, wording=Wording("meets"))


TYPE_MEETS = _builtin("type_meets", TYPE)
ATTR_MEETS = _builtin("attr_meets", ATTR)
