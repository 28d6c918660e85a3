"""Lowers the statements of a rewrite to actions."""

from collections.abc import Iterator, Sequence

from pdlpy.language import syntax
from pdlpy.language.lower.expressions import Expressions, blaming
from pdlpy.language.lower.scope import Scope
from pdlpy.language.syntax import Expression, Rest, Span, Statement
from pdlpy.rules import build
from pdlpy.rules import builtins as fn
from pdlpy.rules.model import Builtin, Calling, Term
from pdlpy.rules.rule import (
    Action,
    Annotate,
    Assign,
    Attributes,
    Branch,
    Create,
    Erase,
    Loop,
    Replace,
)
from pdlpy.rules.sorts import ANY, ATTR, BOOL, EMPTY, LIST, OP, TYPE, VALUE, VALUES, Sort
from pdlpy.rules.terms import term


def nested(statements: Sequence[Statement]) -> Iterator[Statement]:
    """The statements, and those in their loops and branches."""
    for node in statements:
        yield node
        if isinstance(node, syntax.For):
            yield from nested(node.body)
        elif isinstance(node, syntax.If):
            yield from nested(node.then + node.otherwise)


class Actions(Expressions):
    """Lowers one rewrite. An expression that makes an op adds an action, and gives a variable."""

    def __init__(self, statements: Sequence[Statement]) -> None:
        self._statements = statements
        self._changing = {
            one.name.text for one in nested(statements) if isinstance(one, syntax.Set)
        }
        self._variables: dict[Term, Span] = {}  # those that `set` may assign to, and their `let`
        self._list_sorts: dict[Span, Sort] = {}  # of each `let xs = []`, as a later `set` shows it
        self._actions: list[Action] = []

    def lower(self, scope: Scope) -> tuple[Action, ...]:
        while True:
            known = len(self._list_sorts)
            actions = self._block(self._statements, scope.inner())
            if len(self._list_sorts) == known:
                return actions

    def _block(self, statements: Sequence[Statement], scope: Scope) -> tuple[Action, ...]:
        outer, self._actions = self._actions, []
        for node in statements:
            with blaming(node.span):
                self._statement(node, scope)
        inner, self._actions = self._actions, outer
        return tuple(inner)

    def _statement(self, node: Statement, scope: Scope) -> None:
        place = node.span.location
        match node:
            case syntax.Let():
                self._let(node.name, self.term(node.value, scope), scope)
            case syntax.Set():
                self._set(node, scope)
            case syntax.Annotate():
                op = self.term(node.op, scope, OP)
                attributes = self._attributes(_named(node.attributes), scope)
                passed_on = self._passed_on(node.attributes, scope)
                self._actions.append(Annotate(op, attributes, place, passed_on))
            case syntax.Replace():
                op = self.term(node.op, scope, OP)
                values = self._replacement(op, node.replacement, scope)
                self._actions.append(Replace(op, values, place))
            case syntax.Erase():
                self._actions.append(Erase(self.term(node.op, scope, OP), place))
            case syntax.Do():
                self.term(node.call, scope)
                if not scope.loading.natives.rewrites.get(node.call.name.text):
                    raise node.span.error("`do` calls a rewrite that is written in Python")
            case syntax.For():
                self._loop(node, scope)
            case syntax.If():
                self._branch(node, scope)
            case syntax.Require():
                raise node.span.error("`require` goes between the match and the rewrite")
            case _:
                problem = "ops to match and `where` go before the rewrite; `let` names a new op"
                raise node.span.error(problem)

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

    def _assigned(self, value: Term, span: Span, scope: Scope) -> Term:
        variable = scope.loading.variable(value.sort)
        self._actions.append(Assign(variable, value, span.location))
        return variable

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

    def _replacement(self, op: Term, node: Expression, scope: Scope) -> tuple[Term, ...]:
        if isinstance(node, syntax.Listing):
            return self.spliced(node.items, scope, VALUE)
        if isinstance(node, syntax.OpCall) and not (node.meaning or node.results):
            value = self._create(node, scope, (term(fn.TYPES_OF, term(fn.RESULTS, op, 0)),))
        else:
            value = self.term(node, scope)
        if value.sort is ANY:
            return (value,)  # from a Python function with no annotation; checked when it runs
        with blaming(node.span):
            return (build.convert(value, VALUES if value.sort is OP or value.sort.item else VALUE),)

    def _attributes(self, written: Sequence[syntax.Entry], scope: Scope) -> Attributes:
        entries = {}
        for _, key, value, default in written:
            if default:
                raise default.span.error("`default` belongs in an op that is matched")
            name = self.text(key, scope)
            if name in entries:
                raise key.span.error(f"the attribute {key.written} is set twice")
            entries[name] = self.term(value, scope, ATTR) if value else term(fn.MLIR, "unit")
        return tuple(entries.items())

    def _passed_on(self, written: Sequence[syntax.Entry | Rest], scope: Scope) -> tuple[Term, ...]:
        spread = (one.items for one in written if isinstance(one, Rest) and one.items)
        return tuple(self.term(node, scope, ATTR) for node in spread)

    def op(self, node: syntax.OpCall, scope: Scope) -> Term:
        return self._create(node, scope, None)

    def _create(self, node: syntax.OpCall, scope: Scope, types: tuple[Term, ...] | None) -> Term:
        if node.commutative or node.is_any:
            raise node.span.error("a new op needs a name, and its operands in one order")
        values = self.spliced(node.operands, scope, VALUE)
        if node.results:
            types = self.spliced(syntax.result_list(node.results), scope, TYPE)
        variable, name = scope.loading.variable(OP), self.text(node.name, scope)
        definition = scope.loading.natives.catalog.find(name.value or "")
        written = [
            one._replace(value=self.attribute_value(one, definition))
            for one in _named(node.attributes)
        ]
        entries = self._attributes(written, scope)
        self._actions.append(Create(variable, name, values, entries, types, node.span.location))
        return variable

    def choice(
        self, condition: Term, then: Expression, otherwise: Expression, scope: Scope
    ) -> Term:
        """Only the ops of the arm that is chosen are made."""
        outer, values, arms = self._actions, [], []
        for node in then, otherwise:
            self._actions = []
            values.append(self.term(node, scope))
            arms.append(self._actions)
        self._actions = outer
        first, second = self.alike(*values)
        if not any(arms):
            return self.chosen(condition, *values)
        variable, place = scope.loading.variable(first.sort), then.span.location
        blocks = [(*arm, Assign(variable, one, place)) for arm, one in zip(arms, (first, second))]
        self._actions.append(Branch(condition, blocks[0], blocks[1], place))
        return variable

    def python(
        self, native: Builtin, name: syntax.Name, arguments: list[Term], scope: Scope
    ) -> Term:
        call = build.apply(native, arguments)
        return (
            self._assigned(call, name.span, scope)
            if native.calling is Calling.WITH_REWRITER
            else call
        )


def _changeable(sort: Sort) -> Sort:
    """A name that changes holds values and not ops, since a later value may have no op."""
    return VALUE if sort is OP else sort


def _named(written: Sequence[syntax.Entry | Rest]) -> list[syntax.Entry]:
    return [one for one in written if isinstance(one, syntax.Entry)]
