"""`structured.match`, as the number of ops that it finds."""

from pdlpy.facts.outline.notation import SYMBOL_KEYS
from pdlpy.formats.rule_ops import UnsupportedError, optional, strings
from pdlpy.ir.literals.parse import parse_attribute
from pdlpy.ir.nodes import Op
from pdlpy.rules import build
from pdlpy.rules import builtins as fn
from pdlpy.rules.model import Term
from pdlpy.rules.sorts import INT
from pdlpy.rules.terms import literal, term

_OTHER_FILTERS = ("interface", "filter_result_type", "filter_operand_types")
# MLIR passes over an attribute with the name of a filter, and an outline has no symbols' names.
_OTHER_KEYS = ("ops", "interface", *SYMBOL_KEYS)


def count_found(search: Op, target: Term, has_no_regions: bool) -> Term:
    """It looks at the target itself, and at all that is inside it."""
    wanted, names = optional(search, "op_attrs", "dictionary") or {}, strings(search, "ops")
    others = [key for key in _OTHER_FILTERS if search.attribute(key)]
    if others := others + [key for key in _OTHER_KEYS if key in wanted]:
        raise UnsupportedError(search, f"{search.name} by {others[0]} is not supported")
    tests = [term(fn.SAME, term(fn.ATTR_OF, target, key), one) for key, one in wanted.items()]
    if search.attribute("ops"):
        if not names:
            return literal(0)
        tests.append(build.any_of(term(fn.SAME, term(fn.NAME, target), one) for one in names))
    itself = term(fn.IF, build.all_of(tests), 1, 0, sort=INT)
    if has_no_regions:
        return itself
    dictionary = search.attribute("op_attrs") or parse_attribute("{}")
    return term(fn.ADD, itself, term(fn.COUNT_INSIDE, target, tuple(names), dictionary))
