"""Lowers the ops and conditions of a pattern or a constraint to tests."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import count
from typing import NamedTuple

from attrs import evolve

from pdlpy import limits
from pdlpy.frontend import syntax
from pdlpy.frontend.lower import truncation
from pdlpy.frontend.lower.alternatives import variants
from pdlpy.frontend.lower.binding import Binding
from pdlpy.frontend.lower.expressions import blaming
from pdlpy.frontend.lower.meanings import check_operands, meaning_named
from pdlpy.frontend.lower.reasons import reason_for
from pdlpy.frontend.lower.regions import (
    check_ending,
    flattened,
    may_be_a_statement,
    name_in,
    op_of,
    operand_nodes,
    written_in,
)
from pdlpy.frontend.lower.scope import Declaration, Scope
from pdlpy.frontend.syntax import Expression, OpCall, Rest, Span, Statement, split_at_rest
from pdlpy.ir.literals.cursor import integer
from pdlpy.rules import build
from pdlpy.rules import builtins as fn
from pdlpy.rules.build import Search
from pdlpy.rules.builtins.ops import OPERAND_SIDE, RESULT_SIDE, Side
from pdlpy.rules.meanings.meaning import Meaning
from pdlpy.rules.model import Term
from pdlpy.rules.rule import Test
from pdlpy.rules.sorts import BOOL, OP, OPS, VALUE, VALUES, Sort
from pdlpy.rules.terms import TRUE, listed, literal, make_term, named


class _Entered(NamedTuple):
    """A region that is matched, with its op and its number there."""

    node: syntax.Region
    owner: Term
    number: int


class Matching(Binding):
    """Lowers a block for one order of operands. Bit i of `swaps` swaps the i-th commutative op.

    It starts at the root, and walks to the operands and into the regions.
    """

    def __init__(
        self, statements: Sequence[Statement], scope: Scope, swaps: int, whole: Sequence[Statement]
    ) -> None:
        self._statements = list(flattened(statements))
        super().__init__(self._statements, scope, whole)
        self.ops: list[Term] = []
        self.commutative_ops = 0
        self._swaps = swaps
        self._found: dict[Span, Term] = {}  # the op that each written one stands for
        self._regions: list[_Entered] = []

    @property
    def written_order(self) -> tuple[Term, ...]:
        return tuple(self._found[span] for span in sorted(self._found, key=lambda span: span.start))

    def bind_op(self, name: str, op: Term) -> None:
        self.scope.names[name] = op
        for node in self._waiting.pop(name):
            self._op(node, op)

    def bound_names(self) -> dict[str, Sort]:
        """Walks all the ops, and gives the names that this binds."""
        while self._waiting:
            self._reach_next()
        return {name: one.sort for name, one in self.scope.names.items() if isinstance(one, Term)}

    def tests(self, of_other_variants: Mapping[str, Sort] | None = None) -> list[Test]:
        """A name that only other variants bind is absent."""
        expressions, scope = self._expressions, self.scope
        self.bound_names()
        for name, sort in (of_other_variants or {}).items():
            scope.names.setdefault(name, literal(None, sort))
        for region, owner, number in self._regions:
            ops = listed([self._found[op.span] for op in written_in(region.body)[:-1]], OPS)
            self._test(make_term(fn.ONLY_EFFECTS_OF, owner, number, ops), region.span)
        for statement in self._statements:
            if isinstance(statement, syntax.Let):
                value = expressions.term(statement.value, scope)
                scope.declare(statement.name, named(statement.name.text, value))
                scope.truncated[statement.name.text] = truncation.among([statement.value], scope)
        self._compare_postponed()
        for statement in self._statements:
            if isinstance(statement, syntax.Where):
                for clause in statement.clauses:
                    self._where(clause)
        return build.close_searches(self._steps)

    def _where(self, clause: Expression | syntax.Explained) -> None:
        if isinstance(clause, syntax.Explained):
            self._condition(clause.condition, clause.reason)
        elif isinstance(clause, syntax.Junction) and clause.needs_all:
            for part in clause.parts:
                self._where(part)
        elif isinstance(clause, syntax.Call) and (declared := self._constraint(clause)):
            self.scope.loading.enter(clause.span)
            self._steps += self._expressions.constraint(clause, declared, self.scope)
            self.scope.loading.leave()
        elif isinstance(clause, syntax.Choice) and self.scope.loading.settled is not None:
            self._arms(clause)
        else:
            self._condition(clause, None)

    def _arms(self, choice: syntax.Choice) -> None:
        """A requirement keeps the tests of each arm apart, and so their reasons."""
        condition = self._expressions.term(choice.condition, self.scope, BOOL)
        if condition.constant and isinstance(condition.value, bool):
            self._where(choice.then if condition.value else choice.otherwise)
            return
        for arm in choice.then, choice.otherwise:
            start = len(self._steps)
            self._where(arm)
            tests, self._steps[start:] = build.close_searches(self._steps[start:]), []
            for test in (test for test in tests if test.term is not TRUE):
                arms = (test.term, TRUE) if arm is choice.then else (TRUE, test.term)
                self._steps.append(evolve(test, term=make_term(fn.IF, condition, *arms, sort=BOOL)))

    def _condition(self, clause: Expression, words: syntax.Text | None) -> None:
        negated = clause.operand if isinstance(clause, syntax.Not) else None
        via = None
        if isinstance(negated, syntax.Call) and self._constraint(negated):
            via = f"not {negated.name.text}"
        condition = self._expressions.term(clause, self.scope, BOOL)
        reason = None if condition.value is True else reason_for(clause, words, self.scope)
        self._steps.append(Test(condition, clause.span.location, via, reason))

    def _constraint(self, call: syntax.Call) -> Declaration | None:
        declared = self.scope.callee(call.name.text)
        if isinstance(declared, Declaration) and isinstance(declared.node, syntax.Constraint):
            return declared
        return None

    def _reach_next(self) -> None:
        """Match a statement about a given name, or else one that uses a value that is bound."""
        for name, nodes in self._waiting.items():
            given = self.scope.find(name)
            if isinstance(given, Term) and not given.constant:
                for node in self._waiting.pop(name):
                    with blaming(node.span):
                        self._defined_by(node, given)
                return
            if given is None and (user := self._search(nodes[0])):
                self.bind_op(name, user)
                return
        name, nodes = next(iter(self._waiting.items()))
        if self.scope.find(name):
            raise nodes[0].span.error(f"'{name}' is already a constant; give this op another name")
        raise nodes[0].span.error(
            f"'{name}' is not connected to the rest: use it as an operand of another op here,"
            " or give it an operand that one of them has"
        )

    def _search(self, node: OpCall) -> Term | None:
        for entry in operand_nodes(node):
            used = None
            if isinstance(entry, OpCall):
                used = self._search(entry)
            elif isinstance(self.scope.find(name_in(entry)), Term):
                used = self._expressions.term(entry, self.scope)
            if used is not None and not used.constant:
                with blaming(entry.span):
                    first = build.item(used, literal(0)) if used.sort is VALUES else used
                    value = build.convert(first, VALUE)
                user = self.scope.loading.variable(OP)
                self._steps.append(Search(user, value, node.span.location))
                return user
        return None

    def _defined_by(self, node: OpCall, value: Term) -> None:
        self._op(node, build.convert(value, OP))
        if value.sort is not OP:
            self._test(make_term(fn.EQ, make_term(fn.RESULT_INDEX, value), 0), node.span)

    def _op(self, node: OpCall, op: Term) -> None:
        self.scope.loading.enter(node.span)
        with blaming(node.span):
            self.ops.append(op)
            self._found[node.span] = op
            meaning = meaning_named(node)
            if meaning:
                self._with_meaning(node, op, meaning)
            else:
                self._with_name(node, op)
            operands = self._turned(node) if node.commutative else node.operands
            is_counted = not (meaning and meaning.operand_names)
            self._sequence(operands, op, OPERAND_SIDE, node.name.span if is_counted else None)
            for entry in node.attributes:
                self._attribute(entry, op)
            if node.results:
                self._sequence(syntax.result_list(node.results), op, RESULT_SIDE, node.results.span)
            if node.regions:
                count = make_term(fn.EQ, make_term(fn.REGION_COUNT, op), len(node.regions))
                self._test(count, node.regions[0].span)
            for number, region in enumerate(node.regions):
                self._region(_Entered(region, op, number))
        self.scope.loading.leave()

    def _region(self, entered: _Entered) -> None:
        """Matches from the terminator backwards, and then each op that is there for its effect."""
        node, owner, number = entered
        if node.kept:
            raise node.span.error("a region is kept only by a new op; leave it out to match any")
        check_ending(node, self.scope.op_names.get(owner, ""), self.scope)
        if not (node.body and op_of(node.body[-1])):
            raise node.span.error("a region that is matched ends with its last op")
        length = make_term(fn.ARGUMENT_COUNT, owner, number)
        fixed, tail, last = self._counted(node.arguments, length, node.span)
        if tail and not (fixed or last):
            self._test(make_term(fn.LE, 0, length), node.span)  # so that it has one block
        for index, entry in _positions(fixed, last, length):
            self._value(entry, make_term(fn.ARGUMENT, owner, number, index))
        if tail and tail.items:
            rest = make_term(fn.ARGUMENTS, owner, number, len(fixed))
            self._bind(tail.items, _but_last(rest, last), is_value=True)
        self._regions.append(entered)
        self._line(node.body[-1], make_term(fn.TERMINATOR, owner, number))
        statements = [line for line in node.body[:-1] if self._is_only_an_effect(line)]
        for index, line in enumerate(statements):
            self._line(line, make_term(fn.STATEMENT, owner, number, index))

    def _is_only_an_effect(self, line: Statement | OpCall) -> bool:
        if not isinstance(line, syntax.Match):
            return isinstance(line, OpCall)
        return line.name.text not in self._operand_names and may_be_a_statement(line.op, self.scope)

    @cached_property
    def _operand_names(self) -> set[str]:
        return {
            name_in(expression)
            for op in written_in(self._statements)
            for expression in operand_nodes(op)
        }

    def _line(self, line: Statement | OpCall, op: Term) -> None:
        if isinstance(line, OpCall):
            self._op(line, op)
        elif isinstance(line, syntax.Match):
            if self.scope.find(line.name.text) or line.name.text not in self._waiting:
                raise line.name.span.error(
                    f"'{line.name.text}' is taken; give this op another name"
                )
            self.bind_op(line.name.text, op)

    def _with_name(self, node: OpCall, op: Term) -> None:
        if node.is_any:
            self._test(make_term(fn.PRESENT, op), node.span)
            return
        name = self._expressions.text(node.name, self.scope)
        self._test(make_term(fn.SAME, make_term(fn.NAME, op), name), node.name.span)
        self.scope.op_names[op] = name.value or ""

    def _with_meaning(self, node: OpCall, op: Term, meaning: Meaning) -> None:
        self.scope.meanings[op] = meaning
        if node.is_any:
            self._test(make_term(fn.PRESENT, make_term(meaning.form, op)), node.span)
            check_operands(node, meaning, None)
            return
        form = self._expressions.constant(node.name, self.scope, meaning.form.result)
        self._test(make_term(fn.SAME, make_term(meaning.form, op), form), node.name.span)
        check_operands(node, meaning, form.value)
        for test in meaning.more_tests(
            op, str(self._expressions.term(node.name, self.scope).value)
        ):
            self._test(test, node.name.span)
        if sizes := meaning.size_in(form.value):
            self._sized_by[op] = sizes

    def _turned(self, node: OpCall) -> Sequence[Expression]:
        if len(node.operands) != 2 or isinstance(node.operands[1], Rest):
            raise node.span.error("a commutative op has two operands")
        is_swapped = self._swaps >> self.commutative_ops & 1
        self.commutative_ops += 1
        return node.operands[::-1] if is_swapped else node.operands

    def _sequence(
        self, entries: Sequence[Expression], op: Term, side: Side, counted_at: Span | None
    ) -> None:
        length = make_term(side.length, op)
        fixed, tail, last = self._counted(entries, length, counted_at)
        for index, entry in _positions(fixed, last, length):
            (self._value if side is OPERAND_SIDE else self._type)(
                entry, make_term(side.one, op, index)
            )
        if tail and tail.items:
            rest = _but_last(make_term(side.rest, op, len(fixed)), last)
            if side is OPERAND_SIDE:
                self._values(tail.items, rest, make_term(fn.OPERAND, op, len(fixed)))
            else:
                self._bind(tail.items, make_term(fn.TYPES_OF, rest))

    def _counted(
        self, entries: Sequence[Expression], length: Term, at: Span | None
    ) -> tuple[Sequence[Expression], Rest | None, Sequence[Expression]]:
        fixed, tail, last = split_at_rest(entries)
        if tail and last and not at:
            raise tail.span.error("here, `...` can only come last")
        count = len(fixed) + len(last)
        if at and (count or not tail):
            self._test(
                make_term(fn.LE, count, length) if tail else make_term(fn.EQ, length, count), at
            )
        return fixed, tail, last

    def _values(self, node: Expression, values: Term, first: Term) -> None:
        """`c...`, where c is an op, stands for all its results."""
        op = make_term(fn.DEFINER, first)
        if isinstance(node, OpCall):
            self._op(node, op)
        elif self._free_name(node) in self._waiting:
            self.bind_op(name_in(node), op)
        else:
            self._bind(node, values, is_value=True)
            return
        self._test(make_term(fn.SAME, values, make_term(fn.RESULTS, op, 0)), node.span)

    def _value(self, node: Expression, value: Term) -> None:
        name = name_in(node)
        if isinstance(node, syntax.Typed):
            self._value(node.value, value)
            self._type(node.type, value)
        elif isinstance(node, OpCall):
            self._defined_by(node, value)
        elif name in self._waiting and self.scope.find(name) is None:
            self.bind_op(name, make_term(fn.DEFINER, value))
            index = integer(node.digits) if isinstance(node, syntax.ResultOf) else 0
            self._test(make_term(fn.EQ, make_term(fn.RESULT_INDEX, value), index), node.span)
        else:
            self._bind(node, value, is_value=True)


def _positions(
    first: Sequence[Expression], last: Sequence[Expression], length: Term
) -> Iterator[tuple[Term | int, Expression]]:
    """Those after a `...` are counted from the end."""
    yield from enumerate(first)
    for at, entry in enumerate(last):
        yield make_term(fn.SUB, length, len(last) - at), entry


def _but_last(values: Term, last: Sequence[Expression]) -> Term:
    return make_term(fn.BUT_LAST, values, len(last)) if last else values


def readings(
    span: Span,
    statements: Sequence[Statement],
    whole: Sequence[Statement],
    scope: Scope,
    start: Callable[[Matching, Sequence[Statement]], None],
) -> Iterator[tuple[Matching, list[Test]]]:
    """The block's tests, once for each variant and each way to turn its commutative ops."""

    def started(variant: Sequence[Statement], swaps: int) -> Matching:
        matching = Matching(variant, scope, swaps, whole)
        start(matching, variant)
        return matching

    spelt, names = variants(statements, span), dict[str, Sort]()
    for variant in spelt if spelt[1:] else ():
        with blaming(span):
            names |= started(variant, 0).bound_names()
    for variant in spelt:
        for swaps in count():
            matching = started(variant, swaps)
            with blaming(span):
                tests = matching.tests(names)
            if matching.commutative_ops > limits.COMMUTATIVE_OPS:
                limit = limits.COMMUTATIVE_OPS
                raise span.error(f"this has more than the limit of {limit} commutative ops")
            yield matching, tests
            if swaps + 1 >= 1 << matching.commutative_ops:
                break


def constraint_tests(constraint: syntax.Constraint, scope: Scope) -> list[Test]:
    for node in constraint.body:
        if not isinstance(node, syntax.Match | syntax.Where | syntax.Let):
            raise node.span.error("a constraint can hold only ops to match, `where` and `let`")
    span = constraint.body[0].span if constraint.body else constraint.span
    ways = [
        tests
        for _, tests in readings(span, constraint.body, constraint.body, scope, lambda *_: None)
    ]
    if len(ways) == 1:
        return ways[0]
    with blaming(span):
        either = build.any_of(build.all_of(test.term for test in tests) for tests in ways)
    return [Test(either, span.location)]
