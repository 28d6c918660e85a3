"""Turns what is left of a case's conditions into steps."""

from collections.abc import Sequence
from math import lcm

from attrs import evolve

from pdlpy.dialects.reading import DYNAMIC
from pdlpy.dialects.registry import FindDefinition
from pdlpy.dialects.type_rules import TypeOfAttribute
from pdlpy.export.converted import UnsayableError
from pdlpy.export.tuning_spec.attributes import AttributeSteps, Written
from pdlpy.export.tuning_spec.case import Condition, SpecCase, spelling_of, typed_value
from pdlpy.export.tuning_spec.notes import Notes
from pdlpy.export.tuning_spec.sizes import SizeSteps, place_of
from pdlpy.export.tuning_spec.splitting import ACCUMULATOR, names_dtypes, operands
from pdlpy.export.tuning_spec.steps import (
    ALWAYS,
    NEVER,
    Alternatives,
    Bounded,
    Counted,
    Exists,
    HasEntry,
    HasName,
    HasType,
    LoopsAre,
    LoopsCompare,
    Multiple,
    Steps,
    all_of,
    any_of,
    handle,
    none_of,
)
from pdlpy.export.tuning_spec.tidy import definitions, in_plain_terms
from pdlpy.ir.literals.parse import parse_attribute
from pdlpy.ir.types import Type, is_float
from pdlpy.rules import build
from pdlpy.rules import builtins as fn
from pdlpy.rules.meanings.nest import OperandDim
from pdlpy.rules.model import Term
from pdlpy.rules.pattern_graph import choice_of_names
from pdlpy.rules.rule import Test
from pdlpy.rules.sorts import OP, VALUE
from pdlpy.rules.terms import ROOT, make_term, subterms

_COMPARISONS = {fn.EQ: "eq", fn.LE: "le", fn.LT: "lt"}
_PARTS = {fn.OPERAND_COUNT: "operand", fn.RESULT_COUNT: "result"}
_ONLY_FILLS = "a spec knows an accumulator of zeros only as a linalg.fill of the constant 0"
_NO_WAY = "a spec has no way to ask that"


class ConditionSteps:
    """Gives the steps for one case. `written` has each value that the spec sets, by its key."""

    def __init__(
        self, case: SpecCase, find: FindDefinition, written: Written, notes: Notes
    ) -> None:
        self._case = case
        self._notes = notes
        self._find = find
        self._written = written
        self._attributes = AttributeSteps(case, find, written, notes)
        divisors: dict[Term, int] = {}
        for size, divisor in filter(None, map(_divisibility, case.tests)):
            divisors[size] = lcm(divisors.get(size, 1), divisor)
        self._sizes = SizeSteps(divisors)

    def holds(self, test: Term) -> Alternatives:
        if test.constant:
            return ALWAYS if test.value is True else NEVER
        if test.uses_python:
            raise UnsayableError("a spec cannot call Python")
        if divided := _divisibility(test):
            return self._with_dimensions(test, self._sizes.multiple_of(*divided))
        match test.builtin, test.args:
            case fn.AND, parts:
                return self._all_hold(parts)
            case fn.OR, _ if choice := choice_of_names(test):
                op, names = choice
                return [(HasName(handle(op), names),)]
            case fn.OR, parts:
                return any_of(map(self.holds, parts))
            case fn.NOT, (inner,):
                return self._fails(inner)
            case fn.PRESENT, (found,):
                return self._present(found)
            case fn.SAME, (asked, wanted) if wanted.constant:
                return self._same(asked, wanted)
            case fn.IS_NUMBER, (asked, wanted) if wanted.constant:
                return self._attributes.number(asked, wanted.value)
            case fn.EQ, (asked, wanted) if asked.builtin in _PARTS and wanted.constant:
                return [(Counted(handle(asked.args[0]), _PARTS[asked.builtin], wanted.value),)]
            case fn.LE, (least, asked) if asked.builtin is fn.OPERAND_COUNT and least.constant:
                last = make_term(fn.OPERAND, asked.args[0], least.value - 1)
                return [(Exists(handle(last)),)] if least.value > 0 else ALWAYS
            case fn.EQ, (asked, wanted) if asked.builtin is fn.DIM and wanted.constant:
                return self._written_as(asked, wanted.value)
            case fn.EQ | fn.LE | fn.LT, (left, right):
                return self._with_dimensions(test, self._compared(test, left, right))
            case _ if spelling_of(test) == "biased" and test.args[0] is ROOT:
                raise UnsayableError(f"{_ONLY_FILLS}, so it cannot rule all of them out")
        raise UnsayableError(_NO_WAY)

    def _all_hold(self, parts: Sequence[Term]) -> Alternatives:
        """Inside `or` and `not`, where what one part says of an op helps to ask another."""
        together = Test(build.all_of(parts), self._case.conditions[0].written.location)
        added = (Condition(part, together) for part in parts)
        case = evolve(self._case, conditions=(*self._case.conditions, *added))
        case = in_plain_terms(case, self._find)
        inner = ConditionSteps(case, self._find, self._written, self._notes)
        return all_of(
            inner.holds(condition.term)
            for condition in case.conditions
            if condition.written is together
        )

    def _fails(self, test: Term) -> Alternatives:
        """In three-valued logic `not M < 8` must be proved too, so it becomes `8 <= M`."""
        match test.builtin, test.args:
            case fn.NOT, (inner,):
                return self.holds(inner)
            case fn.OR, parts:
                return all_of(map(self._fails, parts))
            case fn.AND, parts if any(map(_asks_sizes, parts)):
                return any_of(map(self._fails, parts))
            case fn.PRESENT, (found,) if found.builtin is fn.ATTR_OF:
                return self._attributes.lacking(found)
            case fn.PRESENT, (found,) if found.builtin is fn.DIM:
                return self._written_as(found, DYNAMIC)
            case _ if spelling_of(test) == "biased" and test.args[0] is ROOT:
                return self._zeroed()
        if not _asks_sizes(test):
            return self._ruled_out(test)
        sizes = [subterm for subterm in subterms([test]) if subterm.builtin in fn.SIZES]
        if test.builtin not in _COMPARISONS or any(size.args[0] is not ROOT for size in sizes):
            raise UnsayableError(_NO_WAY)
        if not all(map(self._has_dimension, sizes)):
            self._notes.gap("a spec takes no op that lacks a dimension which the rule asks about")
        left, right = test.args
        if _divisibility(test):  # only of a number can it be proved that it is no multiple
            return all_of([*map(self._static, sizes), none_of(self.holds(test))])
        if test.builtin is fn.EQ:
            return any_of(
                self.holds(make_term(fn.LT, *pair)) for pair in ((left, right), (right, left))
            )
        return self.holds(make_term(fn.LT if test.builtin is fn.LE else fn.LE, right, left))

    def _ruled_out(self, test: Term) -> Alternatives:
        """Steps that miss some of the ops with a property would let those through here."""
        notes = Notes()
        steps = ConditionSteps(self._case, self._find, self._written, notes).holds(test)
        if notes.texts:
            raise UnsayableError(
                f"{next(iter(notes.texts))}, and would let the others through;"
                " an attribute in backticks, such as `1 : i32`, can be ruled out"
            )
        return none_of(steps)

    def _has_dimension(self, size: Term) -> bool:
        value, dim = place_of(size)
        return dim < self._case.ranks.get(value, 0)

    def _with_dimensions(self, test: Term, found: Alternatives) -> Alternatives:
        """A comparison is false if a size in it is absent, even one that its steps can spare."""
        sizes = [subterm for subterm in subterms([test]) if subterm.builtin in fn.SIZES]
        doubtful = [place_of(size) for size in sizes if not self._has_dimension(size)]

        def completed(steps: Steps) -> Steps:
            asked = [
                (step.value, step.dim) for step in steps if isinstance(step, Bounded | Multiple)
            ]
            return (*steps, *(Bounded(*place) for place in doubtful if place not in asked))

        return list(map(completed, found))

    def _present(self, found: Term) -> Alternatives:
        if found.sort in (OP, VALUE):
            return [(Exists(handle(found)),)] if found is not ROOT else ALWAYS
        if found.builtin is fn.DIM:
            return self._static(build.size(_value_of(found), found.args[1]))
        if found.builtin in fn.SIZES:
            value, dim = place_of(found)
            if value in self._case.ranks:
                return ALWAYS if dim < self._case.ranks[value] else NEVER
        if found.builtin is fn.ATTR_OF:
            raise UnsayableError("a spec can compare an attribute, but not ask whether it is there")
        raise UnsayableError(_NO_WAY)

    def _same(self, asked: Term, wanted: Term) -> Alternatives:
        match asked.builtin:
            case fn.NAME:
                return [(HasName(handle(asked.args[0]), (wanted.value,)),)]
            case fn.ATTR_OF:
                return self._attributes.equal(asked, wanted.value)
            case fn.WORD:
                return self._attributes.word(asked, wanted.value)
            case fn.TYPE_OF:
                value, type_ = handle(asked.args[0]), wanted.value
                is_ranked = type_.container == "tensor" and type_.shape is not None
                if is_ranked and not self._is_compared_constant(value):
                    raise UnsayableError(
                        f"a spec would also take {type_} with an encoding, or any size for a `?`;"
                        " ask for the element type and the sizes, as in f32[4, _]"
                    )
                return [(HasType(value, type_),)]
        raise UnsayableError(_NO_WAY)

    def _is_compared_constant(self, value: Term) -> bool:
        """The steps then ask for its attribute, which has the whole type in it."""
        op = value.args[0] if value.builtin is fn.RESULT else make_term(fn.DEFINER, value)
        signature = definitions(self._case, self._find)(op).signature
        rules = [result.type for result in signature.results] if signature else []
        held = [
            make_term(fn.ATTR_OF, op, rule.key)
            for rule in rules
            if isinstance(rule, TypeOfAttribute)
        ]
        tests = self._case.tests
        return any(test.builtin is fn.IS_NUMBER and test.args[0] in held for test in tests)

    def _compared(self, test: Term, left: Term, right: Term) -> Alternatives:
        gap = int(test.builtin is fn.LT)
        if not (left.constant or right.constant):
            return self._two_sizes(test, left, right)
        number, bound = (right, left.value) if left.constant else (left, right.value)
        if not isinstance(bound, int):
            return NEVER
        if not _asks_sizes(number):
            raise UnsayableError(_NO_WAY)
        bounds = []
        if left.constant or test.builtin is fn.EQ:
            bounds.append(self._sizes.at_least(number, bound + gap))
        if right.constant or test.builtin is fn.EQ:
            bounds.append(self._sizes.at_most(number, bound - gap))
        return all_of(bounds)

    def _two_sizes(self, test: Term, left: Term, right: Term) -> Alternatives:
        loops = [self._loop(term) if term.builtin in fn.SIZES else None for term in (left, right)]
        if (
            loops[0] is None
            or loops[1] is None
            or any(loop.sizes != (-1,) for loop in loops if loop)
        ):
            raise UnsayableError(
                "a spec compares two sizes only if each is the one loop of its role"
            )
        assert test.builtin is not None
        self._notes.gap("a spec compares two sizes only if both are static")
        compared = LoopsCompare(_COMPARISONS[test.builtin], (loops[0].role, loops[1].role))
        return all_of([self._static(left), self._static(right), [(compared,)]])

    def _loop(self, size: Term, written: int = -1) -> LoopsAre | None:
        """IREE's matcher gives the size of each loop as the first operand along it has that."""
        form, (value, dim) = self._case.chosen.get("layout"), place_of(size)
        if not (form and names_dtypes(self._case) and value in operands(3)):
            return None
        for position, role in enumerate(form.ROLES):
            firsts = [form.places(loop)[0] for loop in form.loops_of(role)]
            if (place := OperandDim(operands(3).index(value), dim)) in firsts:
                return LoopsAre(
                    position, tuple(written if first == place else -1 for first in firsts)
                )
        return None

    def _static(self, size: Term) -> Alternatives:
        dim = make_term(fn.DIM, make_term(fn.TYPE_OF, place_of(size)[0]), size.args[-1])
        for test in self._case.tests:
            if test.builtin is fn.EQ and test.args[0] is size and test.args[1].constant:
                return self._written_as(dim, test.args[1].value)
        return none_of(self._written_as(dim, DYNAMIC))

    def _written_as(self, dim: Term, number: int) -> Alternatives:
        value = _value_of(dim)
        size = build.size(value, dim.args[1])
        if loops := self._loop(size, number):
            return [(loops,)]
        rank, dtype = self._case.ranks.get(value), self._case.dtypes.get(value)
        if number < 0 or rank is None or dtype is None:
            raise UnsayableError("a spec can tell that only of the first operand along a loop")
        if value not in self._case.chosen.get("tensors", ()):
            self._notes.gap("a spec asks for a size as it is written only of a tensor")
        shape = [number if at == place_of(size)[1] else None for at in range(rank)]
        return [(HasType(value, Type.shaped("tensor", shape, dtype)),)]

    def _zeroed(self) -> Alternatives:
        self._notes.gap(_ONLY_FILLS)
        accumulator = operands(3)[ACCUMULATOR]
        dtype, fill = self._case.dtypes[accumulator], make_term(fn.DEFINER, accumulator)
        constant = make_term(fn.DEFINER, make_term(fn.OPERAND, fill, 0))
        zero = parse_attribute(f"{'0.0' if is_float(dtype) else 0} : {dtype}")
        names = HasName(fill, ("linalg.fill",)), HasName(constant, ("arith.constant",))
        return [(*names, HasEntry(constant, "value", zero))]


def _value_of(dim: Term) -> Term:
    value = typed_value(dim.args[0])
    if value is None:
        raise UnsayableError(_NO_WAY)
    return handle(value)


def _asks_sizes(test: Term) -> bool:
    return any(subterm.builtin in fn.SIZES for subterm in subterms([test]))


def _divisibility(test: Term) -> tuple[Term, int] | None:
    """The two sides of `x % 8 == 0`."""
    if test.builtin is not fn.EQ or test.args[0].builtin is not fn.MOD or test.args[1].value != 0:
        return None
    number, divisor = test.args[0].args
    return (number, divisor.value) if divisor.constant and test.args[1].constant else None
