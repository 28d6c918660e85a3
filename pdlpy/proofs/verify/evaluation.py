"""Evaluates a rule's terms on symbolic IR. Where all is known, the matcher's functions do it."""

from collections.abc import Mapping, Sequence
from itertools import product
from math import prod
from typing import Any

import z3

from pdlpy import limits
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.ir.types import Type
from pdlpy.proofs.verify import lanes, numbers
from pdlpy.proofs.verify.builtins import ON_UNKNOWNS
from pdlpy.proofs.verify.cases import (
    Cases,
    Guarded,
    SymbolicFloat,
    SymbolicNumber,
    UntypedNumber,
    always,
    has_unknown,
    merged,
    truth,
    when_true,
)
from pdlpy.proofs.verify.integers import SymbolicInt
from pdlpy.proofs.verify.semantics.formulas import all_of, any_of, negated
from pdlpy.proofs.verify.semantics.scalars import FALSE, TRUE, Formula, NotModelledError
from pdlpy.proofs.verify.symbolic_ir import ANOTHER, NO_OP, SymbolicIR, SymbolicOp, SymbolicValue
from pdlpy.rules import builtins as fn
from pdlpy.rules import terms
from pdlpy.rules.builtins.lists import spliced
from pdlpy.rules.conversion_terms import ONLY
from pdlpy.rules.model import Builtin, Calling, Term, Unproved
from pdlpy.rules.sorts import BOOL
from pdlpy.rules.terms import ROOT, strictly

# These move items about without looking at them, if their indices are known.
_OF_LISTS = {fn.LIST_OF, fn.JOIN, fn.COUNT, fn.AT, fn.REPEAT, fn.PARAMETER, ONLY}


class Evaluation:
    """The terms of one rule. It mentions the ops `names`, and insists on those in `fixed`."""

    def __init__(self, ir: SymbolicIR, names: Sequence[str], fixed: Mapping[Term, str]) -> None:
        self.ir = ir
        self._names, self._fixed = names, fixed
        self.root = ir.root([fixed[ROOT]] if ROOT in fixed else [*names, ANOTHER])
        self.known: dict[Term, Cases] = {ROOT: always(self.root)}  # and the variables

    def seek(self, user: Term) -> None:
        names = [self._fixed[user]] if user in self._fixed else [*self._names, ANOTHER]
        self.known[user] = always(self.ir.user(names))

    def holds(self, condition: Term) -> Formula:
        return when_true(self.cases(condition))

    def cases(self, term: Term) -> Cases:
        if term.constant and type(term.value) is not Unproved:
            return always(term.value)
        if term in self.known:
            return self.known[term]
        try:
            found = self._compute(term)
        except (NotModelledError, MalformedError) as error:
            if term.sort is not BOOL:
                raise NotModelledError(str(error)) from None
            # What is proved for both answers is proved. A counterexample is confirmed anyway.
            self.ir.doubts.append(str(error))
            found = truth(z3.FreshBool("condition"))
        if not term.variables:
            self.known[term] = found
        return found

    def _compute(self, term: Term) -> Cases:
        builtin, args = term.builtin, term.args
        if builtin is None or term.calls_python:
            raise NotModelledError(
                f"{builtin or 'a variable'} is not modelled, since it runs in Python"
            )
        match builtin:
            case fn.AND | fn.OR:
                return truth(self._junction(args, decisive=FALSE if builtin is fn.AND else TRUE))
            case fn.IF:
                holds = self.holds(args[0])
                return merged([*self._under(holds, args[1]), *self._under(negated(holds), args[2])])
            case fn.PRESENT:
                return merged(
                    Guarded(when, value is not None) for when, value in self.cases(args[0])
                )
            case fn.OR_ELSE:
                given = self.cases(args[0])
                is_absent = any_of(*(case.when for case in given if case.value is None))
                there = [case for case in given if case.value is not None]
                return merged([*there, *self._under(is_absent, args[1])])
            case terms.NAMED:
                return self.cases(args[1])
            case fn.EACH:
                return self._each(*args)
            case fn.SOME_USER:
                raise NotModelledError("a search among users, under `not` or `or`, is not modelled")
        if builtin.calling not in (Calling.STRICT, Calling.WITH_FACTS):
            raise NotModelledError("a list that is known only at a match is not modelled")
        return self._strict(term, builtin)

    def _each(self, variable: Term, items: Term, item: Term, condition: Term) -> Cases:
        found = []
        for when, value in self.cases(items):
            outcome = always(None)
            if value is not None:
                if not isinstance(value, lanes.SymbolicLanes) or condition.value is not True:
                    raise NotModelledError("a list that is known only at a match is not modelled")
                results = []
                for is_this, element in value.item:
                    self.known[variable] = always(element)
                    results += self._under(is_this, item)
                outcome = value.mapped(results)
            found += [Guarded(all_of(when, case.when), case.value) for case in outcome]
        return merged(found)

    def _junction(self, parts: Sequence[Term], decisive: Formula) -> Formula:
        conditions = []
        for part in parts:
            conditions.append(self.holds(part))
            if conditions[-1] is decisive:
                break
        return all_of(*conditions) if decisive is FALSE else any_of(*conditions)

    def _under(self, condition: Formula, term: Term) -> Cases:
        if condition is FALSE:
            return []
        return [Guarded(all_of(condition, when), value) for when, value in self.cases(term)]

    def _strict(self, term: Term, builtin: Builtin) -> Cases:
        arguments = [self.cases(argument) for argument in term.args]
        if prod(map(len, arguments)) > limits.VERIFIED_CASES:
            raise NotModelledError(f"a term has more than {limits.VERIFIED_CASES:,} cases")
        if builtin in (fn.SAME, fn.MEMBER) and self._compares_open_shapes(term, arguments):
            raise NotModelledError("a condition on shapes is not modelled")
        if builtin is fn.SAME and not any(has_unknown(case.value) for s in arguments for case in s):
            return truth(_same_known(*arguments))
        found = []
        for combination in product(*arguments):
            outcome = self._call(term, builtin, [case.value for case in combination])
            conditions = [case.when for case in combination]
            found += [Guarded(all_of(*conditions, when), value) for when, value in outcome]
        return merged(found)

    def _compares_open_shapes(self, term: Term, arguments: Sequence[Cases]) -> bool:
        """Where operands may differ in shape, two types that are equal here need not be."""
        if not self.ir.shapes_may_differ or any(argument.constant for argument in term.args):
            return False
        first, second = (
            {type_ for case in cases for type_ in spliced([case.value]) if isinstance(type_, Type)}
            for cases in arguments
        )
        return any(type_.container for type_ in first & second)

    def _call(self, term: Term, builtin: Builtin, values: list[Any]) -> Cases:
        if any(value is None for value in values):
            return always(terms.when_absent(term.sort))
        if builtin is fn.DEFINER:
            names = [self._fixed[term]] if term in self._fixed else [NO_OP, *self._names, ANOTHER]
            return always(self.ir.definer(values[0].itself, names))
        if builtin is fn.USES:
            return always(self.ir.use_count(values[0]))
        if builtin is fn.OP_USES and len(values[0].results) == 1:
            return always(self.ir.use_count(values[0].results[0]))
        if builtin is fn.EARLIER_COPY:
            return always(self.ir.earlier_copy(values[0]))
        if builtin is fn.RESULT_INDEX:
            definer = self.ir.definer(values[0].itself, [NO_OP, *self._names, ANOTHER])
            return always(definer and definer.modelled() and values[0].itself.index)
        sees_a_shape = any(isinstance(value, Type) and value.container for value in values)
        # The one shape of the symbolic IR stands for all, unless the rule names just that one.
        may_tell_shapes = not (builtin.ignores_shapes or builtin in _OF_LISTS)
        if sees_a_shape and may_tell_shapes and not self.ir.shaping.is_written:
            raise NotModelledError("a condition on shapes is not modelled")
        has_lanes = any(isinstance(value, lanes.SymbolicLanes) for value in values)
        if has_lanes and builtin not in (fn.FROM_ELEMENTS, fn.ALL_TRUE):
            raise NotModelledError("this use of the elements of a constant is not modelled")
        is_a_move = builtin in _OF_LISTS and not (
            builtin in (fn.AT, fn.REPEAT) and has_unknown(values[1])
        )
        if is_a_move or not has_unknown(tuple(values)):
            return always(strictly(builtin, term.sort, values))
        if builtin is fn.SAME:
            return truth(self._same(*values))
        if builtin is fn.MEMBER:
            return truth(any_of(*(self._same(values[0], item) for item in values[1])))
        if builtin in ON_UNKNOWNS:
            return ON_UNKNOWNS[builtin](*values)
        if builtin in (*fn.SIZES, *fn.SHAPES):
            raise NotModelledError("a condition on shapes is not modelled")
        what = f"{builtin.wording.spelling}(...)" if builtin.wording.spelling else "taking an item"
        raise NotModelledError(f"{what} is not modelled for what depends on the matched ops")

    def _same(self, first: Any, second: Any) -> Formula:
        sides = first, second
        if first is second or not has_unknown(sides):
            return TRUE if first == second else FALSE
        if type(first) is tuple and type(second) is tuple:
            return all_of(*map(self._same, first, second)) if len(first) == len(second) else FALSE
        if all(isinstance(side, SymbolicValue) for side in sides):
            return TRUE if self.ir.are_same(first, second) else FALSE
        if all(isinstance(side, SymbolicOp) and side.modelled() for side in sides):
            return self._same(first.results[0], second.results[0])
        if all(isinstance(side, SymbolicNumber | UntypedNumber | Attribute) for side in sides):
            return numbers.same_attribute(first, second)
        if all(isinstance(side, SymbolicInt | SymbolicFloat | int | float) for side in sides):
            return all_of(*(numbers.ordered(*pair, or_equal=True) for pair in (sides, sides[::-1])))
        if any(isinstance(side, str) and side in self._names for side in sides):
            return FALSE
        raise NotModelledError("this comparison is not modelled")


def _same_known(first: Cases, second: Cases) -> Formula:
    """By look-up, since two sets of fast-math flags would make 16,384 pairs."""
    where: dict[object, Formula] = {}
    for when, value in second:
        where[value] = any_of(where.get(value, FALSE), when)
    return any_of(
        *(all_of(when, where.get(value, FALSE)) for when, value in first if value is not None)
    )
