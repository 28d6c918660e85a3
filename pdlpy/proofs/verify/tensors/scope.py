"""The dtypes and ranks at which a pattern about tensors is tried."""

from collections.abc import Sequence

from pdlpy import limits
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.parse import parse_type
from pdlpy.ir.types import FLOATS, Type
from pdlpy.proofs.verify.paths import UNMODELLED
from pdlpy.proofs.verify.semantics.scalars import is_modelled
from pdlpy.proofs.verify.tensors.meanings.table import MEANINGS
from pdlpy.proofs.verify.tensors.path import PLACEHOLDER
from pdlpy.proofs.verify.tensors.tensor import code_of
from pdlpy.proofs.verify.typings import OF_TENSOR_DIALECTS, USUAL
from pdlpy.proofs.verify.vocabulary import telling_widths
from pdlpy.rules import builtins as fn
from pdlpy.rules.model import Term
from pdlpy.rules.pattern_graph import choice_of_names
from pdlpy.rules.rule import Create, Rule, all_actions, terms_in
from pdlpy.rules.terms import subterms

_ALWAYS = [
    *(dtype for dtype in (*USUAL, *OF_TENSOR_DIALECTS) if dtype.text != "index"),
    *map(parse_type, (*FLOATS, *UNMODELLED.values())),
]
_HIGHEST_RANK = 6


def is_about_tensors(rule: Rule) -> bool:
    """Whether it matches or makes an op that is not elementwise."""
    choices = filter(None, map(choice_of_names, rule.graph.tests))
    made = (one.name for one in all_actions(rule.actions) if isinstance(one, Create))
    names = [
        *(name for _, names in choices for name in names),
        *(one.value for one in subterms(made)),
    ]
    return rule.conversion is None and any(
        isinstance(one, str) and one in MEANINGS for one in names
    )


class Scope:
    """The usual ones, and those that the rules name."""

    def __init__(self, rules: Sequence[Rule], more: Sequence[Term] = ()) -> None:
        own = (term for rule in rules for term in (*rule.graph.tests, *terms_in(rule.actions)))
        terms = list(subterms([*own, *more]))
        constants = [item for term in terms if term.constant for item in _items(term.value)]
        types = [one.type if isinstance(one, Attribute) else one for one in constants]
        named = (one.dtype for one in types if isinstance(one, Type) and is_modelled(one.dtype))
        widths = telling_widths(terms, shifts=False)
        self.dtypes = list(dict.fromkeys(map(code_of, (*_ALWAYS, *named, *widths))))
        self.numbers = [one + 1 for one in constants if type(one) is int and one <= 64]
        compared = (term.args for term in terms if any(arg.builtin is fn.RANK for arg in term.args))
        ranks = (arg.value for args in compared for arg in args if type(arg.value) is int)
        self.most_rank = max([limits.VERIFIED_RANK, *(n for n in ranks if n <= _HIGHEST_RANK)])
        self.has_a_placeholder = bool(PLACEHOLDER.search(str(constants)))


def _items(value: object) -> Sequence[object]:
    return value if isinstance(value, tuple) else [value]
