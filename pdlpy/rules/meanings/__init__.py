"""The meanings that a rule can ask for. A new one is a module here, and a line of MEANINGS."""

from pdlpy.analysis.sizes.inference import SizeFacts
from pdlpy.ir.nodes import Op, Value
from pdlpy.rules import builtins
from pdlpy.rules.meanings.attention import ATTENTION
from pdlpy.rules.meanings.contraction import ANY_CONTRACTION, CONTRACTION
from pdlpy.rules.meanings.convolution import ANY_CONVOLUTION, CONVOLUTION
from pdlpy.rules.meanings.found import Dimension, Found
from pdlpy.rules.meanings.meaning import Meaning
from pdlpy.rules.meanings.multi_contraction import MULTI_CONTRACTION
from pdlpy.rules.meanings.scaled_contraction import SCALED_CONTRACTION
from pdlpy.rules.model import Builtin, Term

# Of two with one keyword, the one with the accumulator comes first.
MEANINGS: list[Meaning] = [
    CONTRACTION,
    ANY_CONTRACTION,
    CONVOLUTION,
    ANY_CONVOLUTION,
    ATTENTION,
    SCALED_CONTRACTION,
    MULTI_CONTRACTION,
]
KEYWORDS = list(dict.fromkeys(meaning.keyword for meaning in MEANINGS))

_BY_LAYOUT = {meaning.form: meaning for meaning in MEANINGS}
_BY_FUNCTION = {
    function: meaning for meaning in MEANINGS for function in meaning.functions.by_spelling.values()
}
_BY_OP_NAME: dict[str, list[Meaning]] = {}
for _meaning in {meaning.keyword: meaning for meaning in MEANINGS}.values():
    for _name in _meaning.op_names:
        _BY_OP_NAME.setdefault(_name, []).append(_meaning)
OP_NAMES = list(_BY_OP_NAME)


def all_builtins() -> list[Builtin]:
    of_meanings = (
        builtin for meaning in MEANINGS for builtin in meaning.functions.by_spelling.values()
    )
    return [*builtins.TABLE, *of_meanings]


def meaning_asked(asked: Term) -> Meaning | None:
    """The meaning whose layout a term asks for, if it does."""
    return _BY_LAYOUT.get(asked.builtin) if asked.builtin else None


def meaning_with_function(call: Term) -> Meaning | None:
    """The meaning whose layout, cast, strides or the like a term asks for, if it does."""
    return _BY_FUNCTION.get(call.builtin) if call.builtin else None


def with_keyword(keyword: str) -> list[Meaning]:
    return [meaning for meaning in MEANINGS if meaning.keyword == keyword]


def possible_meanings(op: Op) -> list[Meaning]:
    """Those that an op of this name can have, one for each keyword."""
    return _BY_OP_NAME.get(op.name, [])


def computed_by(op: Op) -> Found | None:
    return next(filter(None, (meaning.found(op) for meaning in possible_meanings(op))), None)


def size_facts() -> SizeFacts:
    """New size facts, which know that the sizes along one loop of a meaning are equal."""
    return SizeFacts(_tied_dimensions)


def _tied_dimensions(op: Op) -> list[list[tuple[Value, int]]]:
    found = computed_by(op)
    loops = map(found.along, found.form.loops) if found else ()
    return [
        [(extent.value, extent.dim) for extent in extents if isinstance(extent, Dimension)]
        for extents in loops
    ]
