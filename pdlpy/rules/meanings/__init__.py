"""What ops compute, whichever op spells it. `meaning` says more, and `table` lists the meanings.

This module answers the engine's two questions without importing a meaning that a run cannot meet.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING

from pdlpy.analysis.sizes.inference import SizeFacts
from pdlpy.ir.nodes import Op, Value
from pdlpy.rules.model import Builtin, Term

if TYPE_CHECKING:
    from pdlpy.rules.meanings.found import Found
    from pdlpy.rules.meanings.meaning import Meaning

# Only their ops can have a meaning. A test holds this to the table.
DIALECTS = "iree_linalg_ext.", "linalg.", "stablehlo.", "torch.", "tosa.", "vector."
# Each meaning enters itself when it is made, and no term can call its built-ins before that.
BY_LAYOUT: dict[Builtin, Meaning] = {}


def meaning_asked(asked: Term) -> Meaning | None:
    """The meaning whose layout a term asks for, if it does."""
    return BY_LAYOUT.get(asked.builtin) if asked.builtin else None


def possible_meanings(op: Op) -> Sequence[Meaning]:
    """Those that an op of this name can have, one for each keyword."""
    return _by_op_name().get(op.name, ()) if op.name.startswith(DIALECTS) else ()


@cache
def _by_op_name() -> Mapping[str, Sequence[Meaning]]:
    from pdlpy.rules.meanings.table import BY_OP_NAME

    return BY_OP_NAME


def computed_by(op: Op) -> Found | None:
    return next(filter(None, (meaning.found(op) for meaning in possible_meanings(op))), None)


def size_facts() -> SizeFacts:
    """New size facts, which know that the sizes along one loop of a meaning are equal."""
    return SizeFacts(_tied_dimensions)


def _tied_dimensions(op: Op) -> list[list[tuple[Value, int]]]:
    found = computed_by(op)
    return found.tied_dimensions() if found else []
