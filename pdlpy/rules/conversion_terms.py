"""What only a conversion has. `TABLE` leaves these out, since they need its type lines."""

import re
from collections.abc import Sequence
from contextlib import suppress

from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.ir.literals.parse import parse_attribute
from pdlpy.ir.types import Type
from pdlpy.rules.conversion import converted_types
from pdlpy.rules.model import UNSPELT, Builtin, Reach, Term, Wording
from pdlpy.rules.sorts import ANY, ATTR, INT, LIST, STRS, TYPE, TYPES, Sort
from pdlpy.rules.terms import NAMED

CONVERTER = Sort("converter", "the types of a conversion")
_ITEM = r"((?:[^<>,]|<(?:[^<>]|<[^<>]*>)*>)+?)"  # a type or a parameter, three brackets deep


def _in_hole(type_: Type, pieces: Sequence[str], hole: int) -> Attribute | None:
    """What a type has where a text with these pieces has a `${...}`."""
    spaced = (r"\s*".join(map(re.escape, re.findall(r"\w+|\S", piece))) for piece in pieces)
    if found := re.fullmatch(rf"\s*{_ITEM}\s*".join(spaced), type_.text):
        with suppress(MalformedError):
            return parse_attribute(found[hole + 1])
    return None


CONVERTED_TYPES = Builtin(
    "converted_types",
    [CONVERTER, TYPES],
    TYPES,
    converted_types,
    reach=Reach.ARGUMENTS,
    wording=UNSPELT,
)
IN_HOLE = Builtin(
    "in_hole", [TYPE, STRS, INT], ATTR, _in_hole, reach=Reach.ARGUMENTS, wording=UNSPELT
)
ONLY = Builtin(
    "only",
    [LIST],
    ANY,
    lambda items: items[0] if len(items) == 1 else None,
    reach=Reach.ARGUMENTS,
    wording=Wording(is_conversion=True),
)


def is_converted(term: Term) -> bool:
    """Whether it is a list that `converted` gave. Such a list of one can stand for its item."""
    return term.builtin is NAMED and term.args[0].value.startswith("converted(")
