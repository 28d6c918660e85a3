"""`structured.match`, as the number of ops that it finds."""

from attrs import evolve

from pdlpy.analysis.canonical_body.notation import SYMBOL_KEYS
from pdlpy.frontend.importers.iree_natives import has_name, has_value
from pdlpy.frontend.importers.rule_ops import UnsupportedError, optional, strings
from pdlpy.ir.literals.parse import parse_attribute
from pdlpy.ir.nodes import Op
from pdlpy.records import frozen
from pdlpy.rules import build
from pdlpy.rules import builtins as fn
from pdlpy.rules.model import Term
from pdlpy.rules.sorts import INT
from pdlpy.rules.terms import literal, make_term

_OTHER_FILTERS = ("interface", "filter_result_type", "filter_operand_types")
# MLIR passes over an attribute with the name of a filter, and an outline has no symbols' names.
UNSEARCHABLE_KEYS = ("ops", "interface", *SYMBOL_KEYS)


@frozen
class SearchCount:
    """How many ops a search finds: the op that it starts at, and those inside that."""

    target: Term
    itself: Term
    inside: Term | None = None

    @property
    def length(self) -> Term:
        return make_term(fn.ADD, self.itself, self.inside) if self.inside else self.itself

    def with_target(self) -> "SearchCount":
        return evolve(self, itself=literal(1))


def found_by(search: Op, target: Term, has_no_regions: bool) -> SearchCount:
    wanted, names = optional(search, "op_attrs", "dictionary") or {}, strings(search, "ops")
    others = [key for key in _OTHER_FILTERS if search.attribute(key)]
    if others := others + [key for key in UNSEARCHABLE_KEYS if key in wanted]:
        raise UnsupportedError(search, f"{search.name} by {others[0]} is not supported")
    tests = [has_value(target, key, value) for key, value in wanted.items()]
    if search.attribute("ops"):
        if not names:
            return SearchCount(target, literal(0))
        tests.append(has_name(target, *names))
    itself = make_term(fn.IF, build.all_of(tests), 1, 0, sort=INT)
    if has_no_regions:
        return SearchCount(target, itself)
    dictionary = search.attribute("op_attrs") or parse_attribute("{}")
    return SearchCount(target, itself, make_term(fn.COUNT_INSIDE, target, tuple(names), dictionary))
