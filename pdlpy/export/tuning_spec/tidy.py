"""Takes from a case the conditions that valid IR or other conditions imply."""

from collections.abc import Callable

from attrs import evolve

from pdlpy.dialects.definition import OpDefinition
from pdlpy.dialects.registry import FindDefinition
from pdlpy.dialects.type_equations import fixed_count
from pdlpy.dialects.type_rules import EachOf
from pdlpy.export.tuning_spec.case import Condition, SpecCase, spelling_of, typed_value
from pdlpy.export.tuning_spec.splitting import ACCUMULATOR, names_dtypes
from pdlpy.rules import build
from pdlpy.rules import builtins as fn
from pdlpy.rules.builtins.sizes import sized_value
from pdlpy.rules.meanings.nest import Nest
from pdlpy.rules.meanings.regrouping import is_layout_size
from pdlpy.rules.model import Term
from pdlpy.rules.pattern_graph import PatternGraph
from pdlpy.rules.terms import ROOT, TRUE, literal, make_term


def definitions(case: SpecCase, find: FindDefinition) -> Callable[[Term], OpDefinition]:
    """Of the ops whose names the case demands."""
    graph = PatternGraph(case.tests)
    return lambda op: find(graph.name(op) or "")


def _has_one_result_at_most(definition: OpDefinition) -> bool:
    signature = definition.signature
    if signature is None or len(signature.results) != 1:
        return False
    (result,) = signature.results
    tied = [
        operand
        for operand in signature.operands
        if isinstance(result.type, EachOf) and operand.name == result.type.group
    ]
    return (tied[0] if tied else result).most == 1


def in_plain_terms(case: SpecCase, find: FindDefinition) -> SpecCase:
    """With all that is asked of a result asked of the operand that it is, or that it is tied to."""
    definition_of, is_linalg = definitions(case, find), names_dtypes(case)
    accumulator = make_term(fn.OPERAND, ROOT, ACCUMULATOR)

    def plain(term: Term) -> Term | None:
        op = term.args[0] if term.args else ROOT
        signature = definition_of(op).signature
        is_single = op.builtin is fn.DEFINER and _has_one_result_at_most(definition_of(op))
        match term.builtin:
            case fn.IS_READ:
                return TRUE
            case fn.RESULT if term.args[1].value == 0 and is_single:
                return op.args[0]
            case fn.RESULT if term.args[1].value == 0 and op is ROOT and is_linalg:
                return accumulator
            case fn.RESULT_COUNT if is_single:
                return literal(1)
            case fn.RESULT_INDEX if _has_one_result_at_most(
                definition_of(make_term(fn.DEFINER, op))
            ):
                return literal(0)
            case fn.OPERAND_COUNT if op is ROOT and is_linalg:
                return literal(3)
            case fn.OPERAND_COUNT | fn.RESULT_COUNT if signature:
                is_operands = term.builtin is fn.OPERAND_COUNT
                count = fixed_count(signature.operands if is_operands else signature.results)
                return None if count is None else literal(count)
            case fn.SAME if (value := typed_value(op)) and term.args[1].constant:
                return _with_its_parts(term, value)
        return make_term(fn.OPERAND_SIZE, *term.args) if is_layout_size(term) else None

    return _without_least_ranks(case.changed(plain))


def _with_its_parts(has_type: Term, value: Term) -> Term | None:
    """So that no case is made for another element type."""
    type_ = has_type.args[1].value
    is_operand = value.builtin is fn.OPERAND and value.args[0] is ROOT
    dtype = make_term(fn.SAME, make_term(fn.DTYPE, has_type.args[0]), type_.dtype)
    return build.all_of([has_type, dtype]) if is_operand and type_.container == "tensor" else None


def _without_least_ranks(case: SpecCase) -> SpecCase:
    """A step about a dimension fails for a value that lacks it."""
    least: dict[Term, int] = {}
    comparisons = (test for test in case.tests if test.builtin in (fn.EQ, fn.LE, fn.LT))
    for test in comparisons:
        for size in test.args:
            if size.builtin in fn.SIZES and size.args[-1].constant:
                value = sized_value(size)
                least[value] = max(least.get(value, 0), size.args[-1].value + 1)

    def is_implied(test: Term) -> bool:
        if test.builtin is not fn.LE or test.args[1].builtin is not fn.RANK:
            return False
        value = typed_value(test.args[1].args[0])
        if value is None or not test.args[0].constant:
            return False
        is_shaped = case.meaning is not None and value.args[0] is ROOT
        return bool(test.args[0].value <= least.get(value, 0 if is_shaped else -1))

    return evolve(
        case,
        conditions=tuple(
            condition for condition in case.conditions if not is_implied(condition.term)
        ),
    )


def _first_sizes(form: Nest) -> dict[Term, Term]:
    """For each size of the root's operands, the first along the same loop."""
    first: dict[Term, Term] = {}
    for places in map(form.places, form.loops):
        sizes = [make_term(fn.OPERAND_SIZE, ROOT, *at) for at in sorted(places) if at.operand < 3]
        first |= dict.fromkeys(sizes, sizes[0])
    return first


def with_loops_tied(case: SpecCase) -> SpecCase:
    """Sizes along one loop are equal, and one that must be a number stands for that number."""
    form = case.chosen.get("layout")
    first = _first_sizes(form) if form else {}

    def tied(term: Term) -> Term | None:
        if spelling_of(term) == "loop_dim" and form and all(arg.constant for arg in term.args[1:]):
            loops, index = form.loops_of(term.args[1].value), term.args[2].value
            operand, dim = form.places(loops[index])[0] if index in range(len(loops)) else (0, -1)
            return make_term(
                fn.DIM, make_term(fn.TYPE_OF, make_term(fn.OPERAND, ROOT, operand)), dim
            )
        is_pair = term.builtin is fn.EQ and all(size in first for size in term.args)
        return TRUE if is_pair and first[term.args[0]] is first[term.args[1]] else None

    case = case.changed(tied)
    pins: dict[Term, Condition] = {}
    for condition in case.conditions:
        test = condition.term
        if test.builtin is fn.EQ and test.args[0].builtin in fn.SIZES and test.args[1].constant:
            pins.setdefault(first.get(test.args[0], test.args[0]), condition)

    def pinned(subterm: Term) -> Term | None:
        pin = pins.get(first.get(subterm, subterm))
        return pin.term.args[1] if pin else None

    rest = case.changed(pinned)
    return evolve(rest, conditions=(*pins.values(), *rest.conditions))
