"""Lowers the statements of a rewrite to actions."""

from collections.abc import Iterator, Sequence

from pdlpy import limits
from pdlpy.frontend import syntax
from pdlpy.frontend.lower import truncation
from pdlpy.frontend.lower.expressions import blaming
from pdlpy.frontend.lower.making import (
    Making,
    follows_from_operands,
    may_have_results,
    named_entries,
)
from pdlpy.frontend.lower.scope import Declaration, Scope
from pdlpy.frontend.lower.wildcards import uses
from pdlpy.frontend.syntax import Expression, OpCall, Span, Statement, descendants
from pdlpy.rules import build
from pdlpy.rules import builtins as fn
from pdlpy.rules.builtins.rewriting import ENTER_PLACE, GIVE_UP, LEAVE_PLACE, REBUILT, REPLACE_VALUE
from pdlpy.rules.conversion_terms import CONVERTED_TYPES, CONVERTER
from pdlpy.rules.model import Term
from pdlpy.rules.rule import (
    Action,
    Annotate,
    Assign,
    Branch,
    Erase,
    Loop,
    Replace,
)
from pdlpy.rules.sorts import ANY, BOOL, EMPTY, LIST, OP, REGION, VALUE, VALUES, Sort
from pdlpy.rules.terms import listed, literal, make_term

_PLACES = {"before": OP, "after": OP, "first": REGION, "last": REGION}


def nested(statements: Sequence[Statement]) -> Iterator[Statement]:
    """The statements, and those in their loops and branches."""
    for node in statements:
        yield node
        if isinstance(node, syntax.For | syntax.Insert):
            yield from nested(node.body)
        elif isinstance(node, syntax.If):
            yield from nested(node.then + node.otherwise)


class Actions(Making):
    """Lowers the statements of one rewrite."""

    def __init__(self, statements: Sequence[Statement]) -> None:
        super().__init__()
        self._statements = statements
        self._changing = _changed_in(statements)
        self._calls: list[syntax.Def] = []  # those that are being expanded
        self._variables: dict[Term, Span] = {}  # those that `set` may assign to, and their `let`
        self._list_sorts: dict[Span, Sort] = {}  # of each `let xs = []`, as a later `set` shows it

    def lower(self, scope: Scope) -> tuple[Action, ...]:
        while True:
            known = len(self._list_sorts)
            actions = self._block(self._statements, scope.inner(), goes_on=True)
            if len(self._list_sorts) == known:
                return actions

    def _block(
        self, statements: Sequence[Statement | OpCall], scope: Scope, goes_on: bool = False
    ) -> tuple[Action, ...]:
        """If it `goes_on`, its names can be used after it."""
        outer, self._actions = self._actions, []
        for at, node in enumerate(statements):
            if isinstance(node, syntax.Let) and not goes_on:
                _check_is_no_update(node, statements[at + 1 :], scope)
            with blaming(node.span):
                self._statement(node, scope)
        inner, self._actions = self._actions, outer
        return tuple(inner)

    def _statement(self, node: Statement | OpCall, scope: Scope) -> None:
        place = node.span.location
        match node:
            case syntax.Let():
                self._let(node.name, self.term(node.value, scope), scope)
                scope.truncated[node.name.text] = truncation.among([node.value], scope)
            case syntax.Set():
                self._set(node, scope)
            case syntax.Annotate():
                op = self.term(node.op, scope, OP)
                attributes = self._attributes(named_entries(node.attributes), scope)
                passed_on = self._passed_on(node.attributes, scope)
                self._actions.append(Annotate(op, attributes, place, passed_on))
            case syntax.Replace():
                self._replace(node, scope)
            case syntax.Erase():
                self._actions.append(Erase(self.term(node.op, scope, OP), place))
            case syntax.Do(call=OpCall() as op):
                self._statement(op, scope)
            case syntax.Do(call=syntax.Call() as call):
                self._do(call, scope)
            case syntax.Insert():
                self._insert(node, scope)
            case OpCall(results=None):  # nothing can use a result of it
                self._create(node, scope, None if may_have_results(node, scope) else ())
            case OpCall():
                self.op(node, scope)
            case syntax.For():
                self._loop(node, scope)
            case syntax.If():
                self._branch(node, scope)
            case syntax.Require():
                raise node.span.error("`require` goes between the match and the rewrite")
            case _:
                problem = "ops to match and `where` go before the rewrite; `let` names a new op"
                raise node.span.error(problem)

    def _do(self, call: syntax.Call, scope: Scope) -> None:
        name, before = call.name.text, len(self._actions)
        self.term(call, scope)
        declared = scope.callee(name)
        if len(self._actions) == before and not isinstance(declared, Declaration):
            takes = "an op, `call(...)`, `inline(...)`, a `def`, or a rewrite written in Python"
            raise call.span.error(f"`do` takes {takes}")

    def _insert(self, node: syntax.Insert, scope: Scope) -> None:
        sort = _PLACES.get(node.where.text)
        if sort is None:
            places = "`before op`, `after op`, `first in region` or `last in region`"
            raise node.where.span.error(f"after `insert` comes {places}")
        target = self.term(node.target, scope, sort)
        self._assigned(make_term(ENTER_PLACE, node.where.text, target), node.span, scope)
        self._actions += self._block(node.body, scope, goes_on=True)
        self._assigned(make_term(LEAVE_PLACE), node.span, scope)

    def procedure(self, call: syntax.Call, declared: syntax.Def, scope: Scope) -> Term:
        """One that calls itself is expanded as deep as the limit, where the rewrite gives up."""
        if self._calls.count(declared) > limits.RECURSION:
            problem = f"{call.name.text} calls itself past the limit of {limits.RECURSION} times"
            return self._assigned(make_term(GIVE_UP, problem), call.span, scope)
        self._calls.append(declared)
        self._changing |= _changed_in(declared.body or ())
        self._actions += self._block(declared.body or (), scope, goes_on=True)
        value = self.term(declared.value, scope) if declared.value else listed([], VALUES)
        self._calls.pop()
        return value

    def _let(self, name: syntax.Name, value: Term, scope: Scope) -> None:
        if name.text in self._changing:
            variable = scope.loading.variable(
                self._list_sorts.get(name.span) or _changeable(value.sort)
            )
            self._actions.append(
                Assign(variable, build.convert(value, variable.sort), name.span.location)
            )
            self._variables[variable] = name.span
            value = variable
        elif any(variable.value in value.variables for variable in self._variables):
            value = self._assigned(value, name.span, scope)  # it must not follow a later `set`
        scope.declare(name, value)

    def _set(self, node: syntax.Set, scope: Scope) -> None:
        target = scope.find(node.name.text)
        if not isinstance(target, Term) or target not in self._variables:
            raise node.span.error("`set` changes a name that `let` made in the rewrite")
        value = self.term(node.value, scope, LIST if target.sort is EMPTY else target.sort)
        if target.sort is EMPTY and value.sort is not EMPTY:
            self._list_sorts.setdefault(self._variables[target], _changeable(value.sort))
        self._actions.append(Assign(target, value, node.span.location))

    def _loop(self, node: syntax.For, scope: Scope) -> None:
        if isinstance(node.names, syntax.Names):
            for row in self.rows(node.items, scope):
                scope.loading.enter(node.span)
                inner = scope.inner()
                inner.bind_row(node.names, row)
                self._actions += self._block(node.body, inner)
                scope.loading.leave()
            return
        items, inner = self.term(node.items, scope), scope.inner()
        items = build.convert(items, VALUES if items.sort is OP else LIST)
        variable = scope.loading.variable(build.item_sort(items))
        inner.declare(node.names, variable)
        body = self._block(node.body, inner)
        self._actions.append(Loop(variable, items, body, node.span.location))

    def _branch(self, node: syntax.If, scope: Scope) -> None:
        condition = self.term(node.condition, scope, BOOL)
        if condition.constant:
            chosen = node.then if condition.value is True else node.otherwise
            self._actions += self._block(chosen, scope.inner())
            return
        first, second = (self._block(arm, scope.inner()) for arm in (node.then, node.otherwise))
        self._actions.append(Branch(condition, first, second, node.span.location))

    def _replace(self, node: syntax.Replace, scope: Scope) -> None:
        """An op gets a value for each of its results. Of `m.1`, the other results stay."""
        target, place = self.term(node.op, scope), node.span.location
        with blaming(node.op.span):
            op = target.args[0] if target.builtin is fn.RESULT else build.convert(target, OP)
        if target.sort is not VALUE:
            old = make_term(fn.RESULTS, op, 0)
            types = make_term(fn.TYPES_OF, old)
            self._actions.append(Replace(op, self._new_values(node, old, types, scope), place))
            return
        values = self._new_values(node, listed([target]), make_term(fn.TYPE_OF, target), scope)
        with blaming(node.replacement.span):
            new = build.convert(build.joined([listed([], VALUES), *values]), VALUES)
        is_once = not any(isinstance(one, Replace) and one.op is op for one in self._actions)
        if target.builtin is fn.RESULT and is_once:
            self._actions.append(Replace(op, (make_term(fn.WITH_RESULT, target, new),), place))
        else:
            self._assigned(make_term(REPLACE_VALUE, target, new), node.span, scope)

    def _new_values(
        self, node: syntax.Replace, old: Term, types: Term, scope: Scope
    ) -> tuple[Term, ...]:
        """In a conversion they are cast back, so that the action is that of any other phase."""
        conversion = scope.loading.conversion
        if conversion is None:
            return self._replacement(node.replacement, (types,), scope)
        converter = literal(conversion.types, CONVERTER)
        new_types = make_term(CONVERTED_TYPES, converter, make_term(fn.TYPES_OF, old))
        is_implied = follows_from_operands(node.replacement, scope)
        new = self._replacement(node.replacement, None if is_implied else (new_types,), scope)
        joined = build.joined([listed([], VALUES), *new])
        return (self._assigned(make_term(REBUILT, old, joined), node.span, scope),)

    def _replacement(
        self, node: Expression, types: tuple[Term, ...] | None, scope: Scope
    ) -> tuple[Term, ...]:
        if isinstance(node, syntax.Listing):
            return self.spliced(node.items, scope, VALUE)
        if isinstance(node, syntax.OpCall) and not (node.meaning or node.results):
            value = self._create(node, scope, types)
        elif isinstance(node, syntax.Call) and scope.is_builtin(node.name.text, "call"):
            value = self._call_of(node, scope, types)
        else:
            value = self.term(node, scope)
        if value.sort is ANY:
            return (value,)  # from a Python function with no annotation; checked when it runs
        with blaming(node.span):
            return (build.convert(value, VALUES if value.sort is OP or value.sort.item else VALUE),)


def _changed_in(statements: Sequence[Statement]) -> set[str]:
    return {node.name.text for node in descendants(statements) if isinstance(node, syntax.Set)}


def _changeable(sort: Sort) -> Sort:
    """A name that changes holds values and not ops, since a later value may have no op."""
    return VALUE if sort is OP else sort


def _check_is_no_update(let: syntax.Let, rest: Sequence[Statement | OpCall], scope: Scope) -> None:
    """In a loop or a branch, `let n = n + 1` makes a new name, which ends with the block."""
    name = let.name.text
    if isinstance(scope.find(name), Term) and not uses(let.name, rest):
        problem = f"this makes a new '{name}' that nothing uses"
        raise let.name.span.error(f"{problem}; to change the outer one, write `set {name} = ...`")
