"""An op's attributes, and the ops around it with theirs."""

from collections.abc import Iterator

from pdlpy.analysis.attributes import attributes_of
from pdlpy.dialects.attribute_kinds import Cases
from pdlpy.dialects.registry import definition_of
from pdlpy.ir.attributes import Attribute, string_of
from pdlpy.ir.literals.parse import parse_attribute
from pdlpy.ir.nodes import Op
from pdlpy.ir.text.writer import entries_text
from pdlpy.rules.builtins.attributes import AN_INTEGER, INT_OF, KIND, STRING_OF
from pdlpy.rules.builtins.logic import SAME
from pdlpy.rules.builtins.ops import NAME, if_unread, of_read_op
from pdlpy.rules.model import ANY_KEY, Builtin, Reach, Term, Theory, Unproved, Wording
from pdlpy.rules.solver.formulas import both, either, eq, implies
from pdlpy.rules.solver.models import PARTIAL, agree, never, uninterpreted
from pdlpy.rules.sorts import ATTR, OP, STR, STRS
from pdlpy.rules.terms import make_term


def _enclosing(op: Op, name: str) -> Op | None:
    outer = op.parent
    while outer is not None and outer.name != name:
        outer = outer.parent
    return outer


def _inherited(op: Op, *keys: str) -> Attribute | Unproved | None:
    holder: Op | None = op
    while holder is not None:
        for spelt in keys:
            op_name, _, key = spelt.rpartition(":")
            if op_name and holder.name != op_name:
                continue
            if not holder.opaque:
                if found := holder.attribute(key):
                    return found
            elif "." not in key or key in holder.template():
                # No custom form implies a dialect's attribute, so an op has it only in writing.
                return Unproved(holder)
        holder = holder.parent
    return None


def _word(op: Op, key: str) -> str | None:
    """As `string`, but a number that the op's definition has a word for is that word."""
    attribute = op.attribute(key)
    if attribute is None:
        return None
    return definition_of(op).kind_of(key).word_for(attribute) or string_of(attribute)


def _about_word(word: Term, theory: Theory) -> Iterator[str]:
    attribute = make_term(ATTR_OF, *word.args)
    own, found, string = map(theory.use, (word, attribute, make_term(STRING_OF, attribute)))
    yield either(both(found.known, eq(KIND(found.value), AN_INTEGER)), agree(own, string))


def _about_cases(word: Term, theory: Theory) -> Iterator[str]:
    """Which word a number is, for each op that the query names."""
    (op, key), attribute = word.args, make_term(ATTR_OF, *word.args)
    own, number = theory.use(word), theory.use(make_term(INT_OF, attribute))
    for name in [
        known_key for known_key in theory.constants_of(STR) if "." in known_key and key.constant
    ]:
        kind, is_named = (
            theory.definition(name).kind_of(key.value or ""),
            theory.use(make_term(SAME, make_term(NAME, op), name)).true,
        )
        cases = [
            both(number.known, eq(number.value, position), eq(own.value, theory.identity(case)))
            for case, position in (kind.numbers.items() if isinstance(kind, Cases) else ())
        ]
        as_string = agree(own, theory.use(make_term(STRING_OF, attribute)))
        yield implies(is_named, either(both(own.known, either(*cases)), as_string))


ATTR_OF = Builtin(
    "attr",
    [OP, STR],
    ATTR,
    of_read_op(Op.attribute),
    reach=Reach.ARGUMENTS,
    model=uninterpreted(unproved=if_unread, is_complete=True),
    wording=Wording("attr", noun="the attribute {}"),
    keys=slice(1, 2),
)
ATTR_NAMES = Builtin(
    "attr_names",
    [OP],
    STRS,
    of_read_op(lambda op: tuple(sorted(attributes_of(op)))),
    reach=Reach.ARGUMENTS,
    model=uninterpreted(absent=never, unproved=if_unread),
    wording=Wording("attr_names", noun="the list of attributes"),
    keys=ANY_KEY,
)
ATTRS = Builtin(
    "attrs",
    [OP],
    ATTR,
    of_read_op(lambda op: parse_attribute(f"{{{entries_text(attributes_of(op))}}}")),
    reach=Reach.ARGUMENTS,
    model=uninterpreted(absent=never, unproved=if_unread),
    wording=Wording("attrs", noun="the attributes"),
    keys=ANY_KEY,
)
WORD = Builtin(
    "word",
    [OP, STR],
    STR,
    of_read_op(_word),
    reach=Reach.ARGUMENTS,
    model=uninterpreted(unproved=if_unread),
    implies=_about_word,
    wording=Wording(noun="the attribute {}"),
    relates=_about_cases,
    keys=slice(1, 2),
)
PARENT = Builtin("parent", [OP], OP, lambda op: op.parent, reach=Reach.SURROUNDINGS, model=PARTIAL)
ENCLOSING = Builtin("enclosing", [OP, STR], OP, _enclosing, reach=Reach.SURROUNDINGS, model=PARTIAL)
INHERITED = Builtin(
    "inherited",
    [OP, STR],
    ATTR,
    _inherited,
    reach=Reach.SURROUNDINGS,
    variadic=True,
    keys=slice(1, None),
)
