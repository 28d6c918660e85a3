"""Finds a value that a rule and its ops' definitions leave no type for.

It unifies the type equations of the rule's ops. Each class of equal types has a record of the types
or dtypes that the rule allows, and of the constraints of the ops that take or give its values.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from attrs import define, field

from pdlpy.dialects.signature import Signature
from pdlpy.dialects.type_equations import TypeEquation, ValueSlot, type_equations
from pdlpy.dialects.type_rules import ANY_TYPE, Constraint, Fixed, SameAs
from pdlpy.frontend.lint.mentions import Mention
from pdlpy.ir.literals.parse import parse_type
from pdlpy.ir.types import Type, is_complex, is_float
from pdlpy.rules import builtins as fn
from pdlpy.rules.model import Term
from pdlpy.rules.rule import Rule
from pdlpy.rules.sorts import TYPE, VALUE
from pdlpy.rules.terms import make_term

# A dtype is possible for a constraint if it is in one of these shapes.
_SHAPES = (
    *("{}", "tensor<*x{}>", "memref<*x{}>", "!torch.vtensor<[1],{}>", "!torch.tensor<[1],{}>"),
    *(f"{kind}<{'1x' * rank}{{}}>" for kind in ("tensor", "memref", "vector") for rank in range(7)),
    *(
        f"vector<{size}x{{}}>"
        for count in (2, 3, 4, 8, 16, 32, 64)
        for size in (count, f"[{count}]")
    ),
)
# One of each sort that constraints tell apart.
_DTYPES = (
    *(f"{sign}i{bits}" for sign in ("", "s", "u") for bits in (1, 4, 8, 16, 32, 64)),
    *("index", "f16", "bf16", "f32", "f64", "f8E4M3FN", "f8E5M2", "complex<f32>", "complex<f64>"),
)


@lru_cache(maxsize=4096)
def _can_hold(constraint: Constraint, dtype: Type) -> bool:
    return any(constraint.accepts(parse_type(shape.format(dtype))) for shape in _SHAPES)


def _share_a_dtype(*constraints: Constraint) -> bool:
    dtypes = map(parse_type, _DTYPES)
    return any(all(_can_hold(constraint, dtype) for constraint in constraints) for dtype in dtypes)


def _exclude_each_other(first: Constraint, second: Constraint) -> bool:
    """One that takes none of the usual dtypes is about a dialect's types, which are not tried."""
    if first == second or _share_a_dtype(first, second):
        return False
    return _share_a_dtype(first) and _share_a_dtype(second)


def _listed(types: set[Type]) -> str:
    return " or ".join(sorted(map(str, types)))


@define(eq=False)
class _Allowed:
    """What one class of equal types can still be. None allows any."""

    types: set[Type] | None = None
    dtypes: set[Type] | None = None
    constraints: dict[Constraint, str] = field(factory=dict)  # with the op that has each

    def absorb(self, other: _Allowed, op_name: str) -> str | None:
        """Add what is known of a type that must be the same. Says why, if it cannot be."""
        for own, given in (self.all_dtypes(), other.all_dtypes()), (self.types, other.types):
            if own and given and not own & given:
                return f"{op_name} needs one type, not {_listed(own)} and {_listed(given)}"
        unmet = [
            (owner, constraint, found)
            for first, second in ((other, self), (self, other))
            for constraint, owner in first.constraints.items()
            if (found := second.against(constraint))
        ]
        if unmet:
            owner, constraint, found = max(unmet, key=lambda entry: entry[0] == op_name)
            return f"{owner} needs {constraint.description}, not {found}"
        self.types = _common(self.types, other.types)
        self.dtypes = _common(self.dtypes, other.dtypes)
        self.constraints |= other.constraints
        return None

    def all_dtypes(self) -> set[Type] | None:
        return {type_.dtype for type_ in self.types} if self.types else self.dtypes

    def against(self, constraint: Constraint) -> str | None:
        if self.types:
            return None if any(map(constraint.accepts, self.types)) else _listed(self.types)
        if self.dtypes:
            fits = any(_can_hold(constraint, dtype) for dtype in self.dtypes)
            return None if fits else f"a dtype of {_listed(self.dtypes)}"
        for other, name in self.constraints.items():
            if _exclude_each_other(other, constraint):
                return f"what {name} has there: {other.description}"
        return None


def _common(first: set[Type] | None, second: set[Type] | None) -> set[Type] | None:
    return first & second if first and second else first or second


class _Types:
    """A union-find over the terms that are types, with what each class allows.

    Every `apply` of a user's rules runs it, so it does without networkx and its slow import.
    """

    def __init__(self, rule: Rule) -> None:
        self._parent: dict[Term, Term] = {}
        self._allowed: dict[Term, _Allowed] = {}
        for test in rule.graph.tests:
            self._learn(test)

    def _representative(self, type_: Term) -> Term:
        while type_ in self._parent:
            type_ = self._parent[type_]
        return type_

    def of(self, type_: Term) -> _Allowed:
        known = _Allowed()
        if type_.constant:
            known.types = {type_.value} if isinstance(type_.value, Type) else None
            return known
        return self._allowed.setdefault(self._representative(type_), known)

    def join(self, first: Term, second: Term, op_name: str = "") -> str | None:
        if first.constant:
            first, second = second, first
        if self.of(first) is self.of(second):
            return None
        problem = self.of(first).absorb(self.of(second), op_name)
        if not (problem or second.constant):
            self._parent[self._representative(second)] = self._representative(first)
        return problem

    def _learn(self, test: Term) -> None:
        options = test.args if test.builtin is fn.OR else (test,)
        subjects = {option.args[0] for option in options if option.builtin is fn.SAME}
        wanted = {
            option.args[1].value
            for option in options
            if option.builtin is fn.SAME and option.args[1].constant
        }
        subject = subjects.pop() if len(subjects) == 1 else None
        if (
            subject
            and len(wanted) == len(options)
            and all(type(demand) is Type for demand in wanted)
        ):
            if subject.builtin is fn.DTYPE:
                self.of(subject.args[0]).dtypes = wanted
            else:
                self.of(subject).types = wanted
        elif test.builtin is fn.SAME and test.args[0].sort is TYPE:
            self.join(test.args[0], test.args[1])
        elif test.builtin is fn.EQ and test.args[0].builtin is fn.RESULT_INDEX:
            value, index = test.args[0].args[0], test.args[1]
            self.join(
                _type_of(value), _type_of(make_term(fn.RESULT, make_term(fn.DEFINER, value), index))
            )


def _type_of(value: Term) -> Term:
    return make_term(fn.TYPE_OF, value)


def _type_at(mention: Mention, slot: ValueSlot) -> Term | None:
    """None where a list among a new op's operands leaves open which value stands there."""
    side, position = slot
    if side == "result":
        return _result_type(mention, position)
    if mention.creation is None:
        return _type_of(make_term(fn.OPERAND, mention.op, position))
    leading = mention.creation.operands[: position + 1]
    if len(leading) > position and all(operand.sort is VALUE for operand in leading):
        return _type_of(leading[position])
    return None


def _result_type(mention: Mention, index: int) -> Term:
    given = (mention.creation.types if mention.creation else None) or ()
    if given and mention.results.is_exact:
        return given[index]
    if len(given) == 1 and given[0].builtin is fn.TYPES_OF:
        results = given[0].args[0]  # those of the op that it replaces
        if results.builtin is fn.RESULTS and results.args[1].value == 0:
            return _type_of(make_term(fn.RESULT, results.args[0], index))
    return _type_of(make_term(fn.RESULT, mention.op, index))


def type_conflict(
    rule: Rule, mentions: Sequence[tuple[Mention, Signature]]
) -> tuple[Mention, str] | None:
    """The first op that cannot have the types which the rule gives it, and why."""
    return _constrain(_Types(rule), rule, mentions)


def holds_floats(rule: Rule, mentions: Sequence[tuple[Mention, Signature]], value: Term) -> bool:
    """Whether the rule and the definitions leave this value floats, and no integers."""
    types = _Types(rule)
    _constrain(types, rule, mentions)
    known = types.of(_type_of(value))
    dtypes = known.all_dtypes() or map(parse_type, _DTYPES)
    left = [dtype for dtype in dtypes if all(_can_hold(each, dtype) for each in known.constraints)]
    return any(map(is_float, left)) and all(is_float(type_) or is_complex(type_) for type_ in left)


def _constrain(
    types: _Types, rule: Rule, mentions: Sequence[tuple[Mention, Signature]]
) -> tuple[Mention, str] | None:
    """Adds what the definitions say, up to the first conflict."""
    for mention, signature in mentions:
        # A new op in one arm of an `if` says nothing of the other arm.
        if mention.creation is not None and mention.creation not in rule.actions:
            continue
        counts = (mention.operands, mention.results)
        exact = (count.least if count.is_exact else None for count in counts)
        for equation in type_equations(signature, *exact):
            if problem := _unify(types, mention, equation):
                side, position = equation.slot
                return mention, f"as {side} {position}, {problem}"
    return None


def _unify(types: _Types, mention: Mention, equation: TypeEquation) -> str | None:
    """Says why, if the equation cannot hold."""
    type_ = _type_at(mention, equation.slot)
    if type_ is None:
        return None
    match equation.rule:
        case SameAs() if equation.source and (source := _type_at(mention, equation.source)):
            return types.join(source, type_, mention.name)
        case Fixed(text):
            fixed = parse_type(text)
            constraint = Constraint(fixed.text, fixed.__eq__)
        case Constraint() as constraint if constraint is not ANY_TYPE:
            pass
        case _:
            return None
    return types.of(type_).absorb(_Allowed(constraints={constraint: mention.name}), mention.name)
