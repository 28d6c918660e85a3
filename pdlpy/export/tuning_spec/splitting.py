"""Splits a rule into a case for each value of what a spec must name.

Where the rule allows too many values, such as any element type, the usual ones are taken, and a
note says so.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import product
from typing import Any

from attrs import evolve

from pdlpy import limits
from pdlpy.export.converted import UnsayableError
from pdlpy.export.tuning_spec.case import Condition, SpecCase, typed_value
from pdlpy.export.tuning_spec.notes import ONLY_TENSORS
from pdlpy.export.tuning_spec.steps import handle, too_many
from pdlpy.ir.literals.parse import parse_type
from pdlpy.ir.types import Type, is_float, is_integer
from pdlpy.records import frozen
from pdlpy.rules import build
from pdlpy.rules import builtins as fn
from pdlpy.rules.meanings.convolution.layout import ConvolutionLayout
from pdlpy.rules.meanings.functions import operand_type
from pdlpy.rules.meanings.multiply_add import widens
from pdlpy.rules.meanings.nest import Nest
from pdlpy.rules.model import Term
from pdlpy.rules.rule import Test
from pdlpy.rules.sorts import BOOL
from pdlpy.rules.terms import ROOT, make_term

_USUAL = "f8E4M3FN f8E4M3FNUZ f8E5M2 f8E5M2FNUZ f16 bf16 f32 f64 i4 i8 i16 i32 i64"
# If a rule takes one of these though it does not name it, it takes more than the usual ones.
_UNUSUAL = "f80 tf32 f8E3M4 f4E2M1FN i2 i7 i24 i128"
_USUAL_FACTORS, _SMALL_FACTORS, _MOST_LISTS = range(1, 5), range(1, 9), 16
_MOST_RANK, _MOST_LOOPS = 8, 4
ACCUMULATOR = 2


def operands(count: int) -> list[Term]:
    return [make_term(fn.OPERAND, ROOT, index) for index in range(count)]


def names_dtypes(case: SpecCase) -> bool:
    """Whether IREE has a matcher for its root that is told three element types."""
    return case.meaning is not None and case.meaning.kind != "attention"


@frozen
class _Dtypes:
    cases: list[SpecCase]
    is_open: bool  # whether the rule allows more


def _dtypes_of(case: SpecCase, value: Term) -> _Dtypes:
    asked = make_term(fn.DTYPE, make_term(fn.TYPE_OF, value))
    trial = case.about(asked)
    named = [type_ for type_ in trial.constants_beside(asked) if isinstance(type_, Type)]
    usual, unusual = (list(map(parse_type, names.split())) for names in (_USUAL, _UNUSUAL))
    allowed: dict[Type, SpecCase] = {}
    for dtype in *named, *usual, *unusual:
        if dtype in allowed or not trial.given({asked: dtype}).is_possible:
            continue
        typed = evolve(case, dtypes={**case.dtypes, value: dtype})
        if not all(type_ == total or widens(type_, total) for type_, total in _sums(typed)):
            continue
        if (typed := typed.given({asked: dtype})).is_possible:
            allowed[dtype] = typed
    is_open = any(dtype in unusual and dtype not in named for dtype in allowed)

    def is_wanted(dtype: Type) -> bool:
        is_mixed = any(
            is_float(type_) != is_float(total)
            for type_, total in _sums(allowed[dtype])
            if type_ is dtype
        )
        return dtype in named or (dtype in usual and not (is_open and is_mixed))

    return _Dtypes([allowed[dtype] for dtype in filter(is_wanted, allowed)], is_open)


def _sums(case: SpecCase) -> list[tuple[Type, Type]]:
    """The element type of each input with the accumulator's, where both are chosen."""
    *inputs, total = map(case.dtypes.get, operands(3))
    return [(input_, total) for input_ in inputs if input_ and total and names_dtypes(case)]


def _factors_of(case: SpecCase, word: str, count: int) -> tuple[list[tuple[int, ...]], bool]:
    """Lists of strides or dilations that the rule allows, and whether it allows more."""
    usual = [(factor,) * count for factor in _USUAL_FACTORS]
    asked = case.asked(word)
    if not asked:
        return usual, True
    trial = case.about(asked[0])
    named = {n for n in trial.constants_beside(asked[0]) if type(n) is int and n > 0}
    known = named | set(_SMALL_FACTORS)
    # If a neighbour of these passes too, the rule allows a range, and not just some numbers.
    beyond = {n + step for n in known for step in (-1, 1)} - known - {0}
    tried = product(sorted(known | beyond), repeat=count)
    allowed = [option for option in tried if trial.choosing(word, option).is_possible]
    if len(allowed) <= _MOST_LISTS and not any(beyond & set(option) for option in allowed):
        return allowed, False
    likely = [option for option in allowed if option in usual or set(option) <= named]
    return likely[:_MOST_LISTS], True


def _by_choices(whole: SpecCase) -> Iterator[SpecCase]:
    """A case for each path through the `if` expressions, and each value of a flag that is set."""
    pending = [whole]
    for _ in range(2 * limits.EXPORTED_ENTRIES):
        if not pending:
            return
        case = pending.pop()
        choice = _first_choice(case) if case.is_possible else None
        if choice is None:
            yield case
            continue
        for truth in False, True:
            asked = choice.term if truth else build.negate(choice.term)
            decided = case.given({choice.term: truth})
            added = (choice._replace(term=part) for part in build.conjuncts(asked))
            pending.append(evolve(decided, conditions=(*decided.conditions, *added)))
    raise too_many()


def _first_choice(case: SpecCase) -> Condition | None:
    """The outermost, since an inner one matters in one arm only."""
    pending = list(case.conditions)
    for setting in case.settings:
        pending += (Condition(part, Test(part, setting.location)) for part in setting[:2])
    flags: list[Condition] = []
    seen = set()
    for part, written in pending:
        if part.constant or part in seen:
            continue
        seen.add(part)
        if part.builtin is fn.IF:
            return Condition(part.args[0], evolve(written, term=part.args[0]))
        if part.builtin in (fn.AS_ATTR, fn.LIST_OF, fn.TEXT, fn.MLIR):
            flags += (Condition(arg, written) for arg in part.args if arg.sort is BOOL)
        pending += (Condition(arg, written) for arg in part.args)
    return next((flag for flag in flags if not flag.term.constant), None)


class Splitter:
    """Makes the cases of one rule. `note` hears which ops they together leave out."""

    def __init__(self, note: Callable[[str], None], name_of: Callable[[Term], str]) -> None:
        self._note = note
        self._name_of = name_of

    def cases(self, whole: SpecCase) -> list[SpecCase]:
        found = [whole]
        for split in (
            self._by_layout,
            lambda case: self._by_factors(case, "strides"),
            lambda case: self._by_factors(case, "dilations"),
            self._by_order,
            self._by_loops,
            self._by_mask,
            self._by_types,
            self._by_casts,
            _by_choices,
        ):
            found = self._each(split, found)
        return found

    @staticmethod
    def _each(
        split: Callable[[SpecCase], Iterable[SpecCase]], cases: Sequence[SpecCase]
    ) -> list[SpecCase]:
        found: list[SpecCase] = []
        for case in cases:
            found += (part for part in split(case) if part.is_possible)
            if len(found) > limits.EXPORTED_ENTRIES:
                raise too_many()
        return found

    def _by_layout(self, case: SpecCase) -> Iterator[SpecCase]:
        asked = case.asked("layout")
        forms = [
            nest for call in asked for nest in case.constants_beside(call) if isinstance(nest, Nest)
        ]
        if not forms:
            yield case.given({make_term(fn.PRESENT, call): True for call in asked})
            return
        is_named = {make_term(fn.SAME, call, form): False for call in asked for form in forms}
        if case.given(is_named).is_possible:
            raise UnsayableError("a spec can ask for a layout, but cannot rule one out")
        for form in dict.fromkeys(forms):
            if any(None in window for window in getattr(form, "windows", ())):
                raise UnsayableError("IREE has no matcher for a window that has lost a loop")
            yield self._with_layout(case.choosing("layout", form), form)

    @staticmethod
    def _with_layout(case: SpecCase, form: Any) -> SpecCase:
        known: dict[Term, object] = {
            make_term(fn.RANK, operand_type(ROOT, index)): len(axes)
            for index, axes in enumerate(form.maps[:3])
        }
        ranks = dict(zip(operands(3), map(len, form.maps)))
        for call in case.asked("loop_count"):
            if call.args[1].constant:
                known[call] = len(form.loops_of(call.args[1].value))
        for call in case.asked("padding"):
            known[call] = (0, 0) * len(form.windows)
        return evolve(case.given(known), ranks=ranks)

    def _by_factors(self, case: SpecCase, word: str) -> Iterator[SpecCase]:
        """The indexing maps that a matcher is given hold the strides and dilations too."""
        form = case.chosen.get("layout")
        if not isinstance(form, ConvolutionLayout):
            yield case
            return
        lists, is_open = _factors_of(case, word, len(form.windows))
        if is_open:
            spelt = ", ".join(str(list(list_)) for list_ in lists)
            self._note(f"a spec must name the {word}, so it takes only these: {spelt}")
        yield from (case.choosing(word, list_) for list_ in lists)

    @staticmethod
    def _by_order(case: SpecCase) -> list[SpecCase]:
        if not (case.asked("loop_order") and "layout" in case.chosen):
            return [case]
        return [case.choosing("loop_order", order.order) for order in case.chosen["layout"].orders]

    def _by_loops(self, case: SpecCase) -> Iterator[SpecCase]:
        """With no layout, a matcher can still be told how many loops of a role there are."""
        calls = [term for term in case.asked("loop_count") if term.args[1].constant]
        if not (calls and case.meaning and names_dtypes(case)):
            yield case
            return
        role = calls[0].args[1].value
        if case.given({calls[0]: _MOST_LOOPS + 1}).is_possible:
            self._note(
                f'a spec must count the loops, so it takes at most {_MOST_LOOPS} of "{role}"'
            )
        for count in range(_MOST_LOOPS + 1):
            counts = (*case.chosen.get("loop_count", ()), (role, count))
            counted = evolve(
                case.given({calls[0]: count}), chosen={**case.chosen, "loop_count": counts}
            )
            if counted.is_possible:
                yield from self._by_loops(counted)

    @staticmethod
    def _by_mask(case: SpecCase) -> Iterator[SpecCase]:
        if case.asked("masked"):
            return (case.choosing("masked", is_masked) for is_masked in (False, True))
        return iter([case])

    def _by_types(self, case: SpecCase) -> Iterator[SpecCase]:
        """Those that the rule names go first, since they may settle the others."""
        left = [
            term for term in operands(3)[::-1] if term not in case.dtypes and names_dtypes(case)
        ]
        if not left:
            yield from self._by_other_types(case)
            return
        value = next((term for term in left if not _dtypes_of(case, term).is_open), left[0])
        for typed in self._by_dtype(case, value):
            yield from self._by_types(typed)

    def _by_other_types(self, case: SpecCase) -> Iterator[SpecCase]:
        """A spec asks for the rank and the element type of a tensor at once."""
        parts = (part for part in case.parts if part.builtin in (fn.DTYPE, fn.RANK, fn.CONTAINER))
        value = next(filter(None, (typed_value(part.args[0]) for part in parts)), None)
        if value is None:
            yield case
            return
        is_listed = case.meaning is not None and value in operands(3)
        if case.given({handle(value): None}).is_possible and not is_listed:
            name = self._name_of(value)
            raise UnsayableError(
                f"a spec can ask for the type of {name} only if that must be there"
            )
        container = make_term(fn.CONTAINER, make_term(fn.TYPE_OF, value))
        siblings = (part for part in case.parts if part.builtin is fn.CONTAINER)
        as_memrefs = case.given(dict.fromkeys(siblings, "memref"))
        if as_memrefs.is_possible and not case.chosen.get("tensors"):
            self._note(f"a spec asks for the type of {self._name_of(value)} {ONLY_TENSORS}")
        as_tensor = case.given({container: "tensor"})
        if not as_tensor.is_possible:
            raise UnsayableError("a spec can ask for a tensor, but for no other container")
        tensors = (*case.chosen.get("tensors", ()), value)
        as_tensor = evolve(as_tensor, chosen={**case.chosen, "tensors": tensors})
        for ranked in self._each(lambda part: self._by_rank(part, value), [as_tensor]):
            for typed in self._each(lambda part: self._by_dtype(part, value), [ranked]):
                yield from self._by_other_types(typed)

    def _by_rank(self, case: SpecCase, value: Term) -> Iterator[SpecCase]:
        asked = make_term(fn.RANK, make_term(fn.TYPE_OF, value))
        named = (
            number
            for number in case.constants_beside(asked)
            if type(number) is int and 0 <= number < 64
        )
        ranks = (
            [case.ranks[value]] if value in case.ranks else sorted({*range(_MOST_RANK + 1), *named})
        )
        if value not in case.ranks and case.given({asked: ranks[-1] + 1}).is_possible:
            self._note(
                f"a spec must name the rank of {self._name_of(value)}, so it takes at most"
                f" {ranks[-1]}"
            )
        for rank in ranks:
            yield evolve(case.given({asked: rank}), ranks={**case.ranks, value: rank})

    def _by_dtype(self, case: SpecCase, value: Term) -> Iterator[SpecCase]:
        if value in case.dtypes:
            yield case
            return
        found = _dtypes_of(case, value)
        if found.is_open:
            has_sum = names_dtypes(case) and value in operands(2)
            self._note(
                f"a spec must name the element type of {self._name_of(value)}, so it takes only"
                f" {', '.join(_USUAL.split())}{', and no integer input to a float sum' * has_sum}"
            )
        yield from found.cases

    def _by_casts(self, case: SpecCase) -> Iterator[SpecCase]:
        calls = [term for term in case.asked("cast") if term.args[1].value in (0, 1)]
        if not (calls and names_dtypes(case)):
            yield case
            return
        *inputs, total = (case.dtypes[value] for value in operands(3))
        has_sign = [is_integer(dtype) and dtype != total for dtype in inputs]
        plain = ["none" if dtype == total else "float" for dtype in inputs]

        def with_signs(*signs: str) -> SpecCase:
            casts = [sign if has else other for sign, has, other in zip(signs, has_sign, plain)]
            return case.given({call: casts[call.args[1].value] for call in calls})

        if all(has_sign) and any(
            with_signs(*signs).is_possible
            for signs in (("signed", "unsigned"), ("unsigned", "signed"))
        ):
            self._note("it takes no op that widens one input as signed and the other as unsigned")
        for sign in ("signed", "unsigned") if any(has_sign) else ("",):
            yield evolve(with_signs(sign, sign), chosen={**case.chosen, "cast": sign})
