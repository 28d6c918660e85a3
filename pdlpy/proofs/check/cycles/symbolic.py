"""Symbolic execution of rewrites: the IR after some of them, in terms of an unknown input."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from attrs import define, evolve, field

from pdlpy.dialects.registry import FindDefinition
from pdlpy.dialects.type_rules import SameAs
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.records import frozen
from pdlpy.rules import build
from pdlpy.rules import builtins as fn
from pdlpy.rules.model import Term
from pdlpy.rules.rule import (
    Action,
    Annotate,
    Assign,
    Branch,
    Create,
    Erase,
    Loop,
    Replace,
    uses_rewriter,
)
from pdlpy.rules.sorts import ATTR, INT
from pdlpy.rules.terms import FALSE, NAMED, ROOT, TRUE, literal, make_term, with_args


class UnknownError(Exception):
    """The state does not show this."""


@define(eq=False)
class MadeOp:
    """An op that a rewrite has made. A part is None where the state does not show it."""

    name: str | None = None
    operands: Sequence[Term | MadeValue | None] | None = None
    types: Sequence[Term | None] = ()
    attributes: dict[str, Term | None] = field(factory=dict)
    has_more_attributes: bool = True


@frozen
class MadeValue:
    op: MadeOp
    position: int


AnyOp = Term | MadeOp  # a term is an op of the input


@frozen
class SymbolicState:
    """`tests` are what the input must pass for the rewrites to come this far."""

    tests: tuple[Term, ...] = ()
    roots: tuple[AnyOp, ...] = (ROOT,)  # the ops at which a rule can fire next
    replaced: Mapping[AnyOp, Sequence[Any]] = field(factory=dict)


class SymbolicRewrite:
    """Evaluates one rule's terms and actions at an op of a state."""

    def __init__(self, state: SymbolicState, root: AnyOp, find: FindDefinition) -> None:
        self.state = state
        self._find = find
        self._known: dict[Term, Any] = {ROOT: root}
        self._made: list[MadeOp] = []

    def on_input(self, term: Term) -> Any:
        """A term over the input's root, a new op or value, or a list of those; or else None."""
        with suppress(UnknownError, MalformedError):
            return self._value(term)
        return None

    def outcomes(self, actions: Sequence[Action]) -> Iterator[SymbolicState]:
        """One for each way through the rewrite's branches."""
        for at, action in enumerate(actions):
            if isinstance(action, Branch):
                condition = self.on_input(action.condition)
                opposite = condition and build.negate(condition)
                for test, taken in (condition, action.then), (opposite, action.otherwise):
                    if not (test and test.constant and test.value is not True):
                        yield from self._fork(test).outcomes([*taken, *actions[at + 1 :]])
                return
            self._perform(action)
        roots = (*self._made, *self.state.roots)
        gone = self.state.replaced
        yield evolve(self.state, roots=tuple(op for op in roots if op not in gone))

    def _fork(self, test: Term | None) -> SymbolicRewrite:
        state = evolve(self.state, tests=(*self.state.tests, test or TRUE))
        fork = SymbolicRewrite(state, ROOT, self._find)
        fork._known, fork._made = dict(self._known), list(self._made)
        return fork

    def _perform(self, action: Action) -> None:
        match action:
            case Create():
                self._known[action.variable] = op = self._create(action)
                self._made.append(op)
                for inner in (inner for region in action.regions for inner in region.actions):
                    self._perform(inner)
            case Replace() | Erase():
                values = self._spliced(action.values) if isinstance(action, Replace) else None
                op = self.on_input(action.op)
                is_wrapped = any(op is _maker(v) for new in self._made for v in new.operands or ())
                replaced = {**self.state.replaced, op: () if is_wrapped else values or ()}
                self.state = evolve(self.state, replaced=replaced)
            case Annotate() if (op := self.on_input(action.op)) in self._made:
                op.attributes |= {key.value: self.on_input(term) for key, term in action.attributes}
            case Assign() if uses_rewriter(action):
                self._made.append(MadeOp())
            case Assign():
                self._known[action.variable] = self.on_input(action.value)
            case Loop():
                for inner in action.body:
                    self._perform(inner)
            case Branch():  # in a loop or a region
                for inner in (*action.otherwise, *action.then):
                    self._perform(inner)

    def _create(self, action: Create) -> MadeOp:
        name = self.on_input(action.name)
        op = MadeOp(
            name.value if name and name.constant else None,
            self._spliced(action.operands),
            self._spliced(action.types or ()) or (),
            {key.value: self.on_input(term) for key, term in action.attributes},
            bool(action.passed_on),
        )
        signature = self._find(op.name).signature if op.name else None
        if action.types is None and op.operands and signature and signature.results:
            is_like_first = signature.results[0].type == SameAs(signature.groups[0].name)
            op.types = [_type_of(op.operands[0])] if is_like_first else ()
        return op

    def _spliced(self, terms: Sequence[Term]) -> list[Any] | None:
        """An op is taken to have one result. Any other list has a length that is not known."""
        items = []
        for term in terms:
            if term.sort.item is None:
                items.append(self.on_input(term))
            elif term.builtin is fn.RESULTS:
                items.append(self.on_input(make_term(fn.RESULT, *term.args)))
            elif term.builtin is fn.TYPES_OF and term.args[0].builtin is fn.RESULTS:
                items.append(
                    self.on_input(make_term(fn.TYPE_OF, make_term(fn.RESULT, *term.args[0].args)))
                )
            else:
                return None
        return items

    def _value(self, term: Term) -> Any:
        if term.constant:
            return term
        if term not in self._known:
            self._known[term] = None
            self._known[term] = self._call(term)
        if self._known[term] is None:
            raise UnknownError
        return self._known[term]

    def _call(self, term: Term) -> Any:
        builtin = term.builtin
        if builtin is None or term.calls_python:
            return None
        if builtin is NAMED:
            return self._value(term.args[1])
        args = [self._value(arg) for arg in term.args]
        if all(isinstance(arg, Term) for arg in args):
            # An op settles the type and the spelling of the attributes that it is given.
            is_new = any(
                arg.builtin is fn.ATTR_OF and isinstance(self._known.get(arg.args[0]), MadeOp)
                for arg in term.args
            )
            found = (_of_new_attribute if is_new else _rebuilt)(term, args)
        elif builtin is fn.SAME:
            found = TRUE if args[0] == args[1] else FALSE
        elif builtin is fn.PRESENT:
            found = TRUE
        elif isinstance(args[0], MadeValue):
            op, position = args[0].op, args[0].position
            parts: dict[object, Any] = {fn.DEFINER: op, fn.RESULT_INDEX: literal(position)}
            found = _type_of(args[0]) if builtin is fn.TYPE_OF else parts.get(builtin)
        else:
            found = self._of_new_op(term, *args) if isinstance(args[0], MadeOp) else None
        return self._current(found) if builtin is fn.OPERAND else found

    def _current(self, value: Any) -> Any:
        for op, values in self.state.replaced.items():  # in the order of the rewrites
            if values and op is _maker(value):
                value = values[0]
        return value

    def _of_new_op(self, term: Term, op: MadeOp, *rest: Any) -> Any:
        if not all(isinstance(arg, Term) and arg.constant for arg in rest):
            return None
        key: Any = rest[0].value if rest else None
        match term.builtin:
            case fn.IS_READ:
                return TRUE
            case fn.NAME if op.name:
                return literal(op.name)
            case fn.OPERAND_COUNT if op.operands is not None:
                return literal(len(op.operands))
            case fn.OPERAND if op.operands and key < len(op.operands):
                return op.operands[key]
            case fn.RESULT:
                return MadeValue(op, key)
            case fn.ATTR_OF if key in op.attributes:
                return op.attributes[key]
            case fn.ATTR_OF if op.name and not op.has_more_attributes:
                is_own = key in self._find(op.name).attributes
                return None if is_own else literal(None, ATTR)
        return None


def _maker(value: Any) -> Any:
    if isinstance(value, Term):
        return value.args[0] if value.builtin is fn.RESULT else make_term(fn.DEFINER, value)
    return value and value.op


def _type_of(value: Term | MadeValue | None) -> Term | None:
    if isinstance(value, MadeValue):
        return value.op.types[value.position] if value.position < len(value.op.types) else None
    return value and make_term(fn.TYPE_OF, value)


def _rebuilt(call: Term, args: list[Term]) -> Term:
    if call.builtin is fn.SAME and args[0] is args[1]:
        return TRUE
    return with_args(call, args)


def _of_new_attribute(call: Term, args: list[Term]) -> Term | None:
    """Puts a computed integer in place of its attribute, of which the solver knows less."""
    first, last = args[0], args[-1]
    if call.builtin is fn.ATTR_TYPE:
        return None
    if call.builtin is fn.SAME and first.constant and last.constant and first.value and last.value:
        is_same = first.value.value == last.value.value
        return literal(is_same) if is_same or first.value.kind == last.value.kind else None
    if all(arg.builtin is not fn.AS_ATTR for arg in args):
        return _rebuilt(call, args)
    if call.builtin is fn.PRESENT:
        return TRUE
    if first.builtin is not fn.AS_ATTR or first.args[0].sort is not INT:
        return None
    number = first.args[0]
    match call.builtin:
        case fn.INT_OF | fn.WHOLE:
            return number
        case fn.FLOAT_OF:
            return build.as_float(number)
        case fn.IS_NUMBER:
            return build.equals(number, last)
    return None
