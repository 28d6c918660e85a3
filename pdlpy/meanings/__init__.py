"""The meanings that a rule can ask for. A new one is a module here, and a line of MEANINGS."""

from collections.abc import Sequence

from pdlpy.facts.sizes.inference import SizeFacts
from pdlpy.ir.nodes import Op
from pdlpy.meanings.contraction import CONTRACTION
from pdlpy.meanings.meaning import Meaning, OperandDimension
from pdlpy.rules import builtins
from pdlpy.rules.model import Builtin, Term

MEANINGS: list[Meaning] = [
    CONTRACTION,
]


def all_builtins() -> list[Builtin]:
    of_meanings = (one for meaning in MEANINGS for one in (meaning.form, *meaning.functions))
    return [*builtins.TABLE, *of_meanings]


def meaning_asked(asked: Term) -> Meaning | None:
    """The meaning whose form a term asks for, if it does."""
    for meaning in MEANINGS:
        if asked.builtin is meaning.form:
            return meaning
    return None


def size_facts() -> SizeFacts:
    """New size facts, which know that the sizes along one loop of a meaning are equal."""
    return SizeFacts(_tied_dimensions)


def _tied_dimensions(op: Op) -> list[Sequence[OperandDimension]]:
    for meaning in MEANINGS:
        if op.name in meaning.op_names and (form := meaning.form_of(op)) is not None:
            return [loop.places for loop in meaning.loops(form)]
    return []
