"""Which meaning a keyword asks for, and which meaning's function a name stands for."""

from collections.abc import Sequence

from pdlpy.frontend import syntax
from pdlpy.frontend.lower.scope import Scope
from pdlpy.frontend.syntax import OpCall, Rest, split_tail
from pdlpy.rules.meanings.contraction import CONTRACTION
from pdlpy.rules.meanings.meaning import Meaning
from pdlpy.rules.meanings.nest import Nest
from pdlpy.rules.meanings.table import MEANINGS, with_keyword
from pdlpy.rules.model import Builtin, Term


def meaning_named(node: OpCall) -> Meaning | None:
    """Just two operands leave the accumulator out."""
    if node.meaning is None:
        return None
    has_two = len(node.operands) == 2 and not isinstance(node.operands[-1], Rest)
    return with_keyword(node.meaning.text)[-1 if has_two else 0]


def check_operands(node: OpCall, meaning: Meaning, form: Nest | None) -> None:
    if form is None and (meaning is CONTRACTION or not meaning.operand_names):
        return  # stored files may list any operands after `contraction _`
    fixed, tail = split_tail(node.operands)
    ranks = meaning.ranks(form) if form else []
    count = len(ranks or meaning.operand_names)
    if len(fixed) > count or (len(fixed) < count and not tail):
        raise node.name.span.error(f"{meaning.noun} has {meaning.operands_wanted}")
    for entry, rank in zip(fixed, ranks):
        shape = entry.type if isinstance(entry, syntax.Typed) else entry
        if isinstance(shape, syntax.Subscript):
            sizes, rest = split_tail(shape.keys)
            is_too_long = len(sizes) > rank and meaning.size_in(form)
            if is_too_long or (not rest and len(sizes) != rank):
                raise shape.span.error(
                    f"the layout gives this operand rank {rank}, not {len(sizes)}"
                )


def function_of_meaning(
    name: syntax.Name, arguments: Sequence[Term], scope: Scope
) -> Builtin | None:
    """That of the meaning with which the op was matched, or else that of a linalg contraction."""
    matched = scope.meanings.get(arguments[0]) if arguments else None
    for meaning in filter(None, (matched, CONTRACTION)):
        if own := meaning.functions.by_spelling.get(name.text):
            return own
    keywords = [
        candidate.keyword for candidate in MEANINGS if name.text in candidate.functions.by_spelling
    ]
    if len(keywords) > 1:
        forms = " or ".join(f"`{keyword}`" for keyword in keywords)
        raise name.span.error(
            f"{name.text} asks about an op that is matched by {forms}, with no accumulator"
        )
    return None
