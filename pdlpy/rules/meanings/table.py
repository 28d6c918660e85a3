"""The meanings that a rule can ask for. A new one is a module here, and a line of MEANINGS."""

from pdlpy.rules import builtins
from pdlpy.rules.meanings.attention import ATTENTION
from pdlpy.rules.meanings.contraction import ANY_CONTRACTION, CONTRACTION
from pdlpy.rules.meanings.convolution import ANY_CONVOLUTION, CONVOLUTION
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

_BY_FUNCTION = {
    function: meaning for meaning in MEANINGS for function in meaning.functions.by_spelling.values()
}
# For each name, one meaning of each keyword.
BY_OP_NAME: dict[str, list[Meaning]] = {}
for _meaning in {meaning.keyword: meaning for meaning in MEANINGS}.values():
    for _name in _meaning.op_names:
        BY_OP_NAME.setdefault(_name, []).append(_meaning)
OP_NAMES = list(BY_OP_NAME)


def all_builtins() -> list[Builtin]:
    of_meanings = (
        builtin for meaning in MEANINGS for builtin in meaning.functions.by_spelling.values()
    )
    return [*builtins.TABLE, *of_meanings]


def meaning_with_function(call: Term) -> Meaning | None:
    """The meaning whose layout, cast, strides or the like a term asks for, if it does."""
    return _BY_FUNCTION.get(call.builtin) if call.builtin else None


def with_keyword(keyword: str) -> list[Meaning]:
    return [meaning for meaning in MEANINGS if meaning.keyword == keyword]
