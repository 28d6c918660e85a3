"""Lowers the statements of a rewrite to actions."""

from collections.abc import Iterator, Sequence

from pdlpy.language import syntax
from pdlpy.language.lower.expressions import Expressions, blaming
from pdlpy.language.lower.regions import check_ending
from pdlpy.language.lower.scope import Scope
from pdlpy.language.syntax import (
    Expression,
    OpCall,
    Rest,
    Span,
    Statement,
    descendants,
    result_list,
)
from pdlpy.rules import build
from pdlpy.rules import builtins as fn
from pdlpy.rules.builtins.symbols import CALL, CALLEE, OUTLINE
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
    NewRegion,
    Replace,
)
from pdlpy.rules.sorts import ANY, ATTR, BOOL, EMPTY, LIST, OP, OPS, STR, TYPE, VALUE, VALUES, Sort
from pdlpy.rules.terms import listed, literal, term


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
            one.name.text for one in descendants(tuple(statements)) if isinstance(one, syntax.Set)
        }
        self._variables: dict[Term, Span] = {}  # those that `set` may assign to, and their `let`
        self._list_sorts: dict[Span, Sort] = {}  # of each `let xs = []`, as a later `set` shows it
        self._actions: list[Action] = []
        self.outlines_at: Span | None = None

    def lower(self, scope: Scope) -> tuple[Action, ...]:
        while True:
            known = len(self._list_sorts)
            actions = self._block(self._statements, scope.inner())
            if len(self._list_sorts) == known:
                return actions

    def _block(self, statements: Sequence[Statement | OpCall], scope: Scope) -> tuple[Action, ...]:
        outer, self._actions = self._actions, []
        for node in statements:
            with blaming(node.span):
                self._statement(node, scope)
        inner, self._actions = self._actions, outer
        return tuple(inner)

    def _statement(self, node: Statement | OpCall, scope: Scope) -> None:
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
                name = node.call.name.text
                if not (name in scope.loading.natives.rewrites or scope.is_builtin(name, "call")):
                    raise node.span.error("`do` takes `call(...)`, or a rewrite written in Python")
            case OpCall(results=None):  # nothing can use a result of it
                self._create(node, scope, None if _may_have_results(node, scope) else ())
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
        types = (term(fn.TYPES_OF, term(fn.RESULTS, op, 0)),)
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
        if node.meaning or node.commutative or node.is_any:
            raise node.span.error("a new op needs a name, and its operands in one order")
        values = self.spliced(node.operands, scope, VALUE)
        if node.results:
            types = self.spliced(result_list(node.results), scope, TYPE)
        variable, name = scope.loading.variable(OP), self.text(node.name, scope)
        definition = scope.loading.natives.catalog.find(name.value or "")
        written = [
            one._replace(value=self.attribute_value(one, definition))
            for one in _named(node.attributes)
        ]
        entries = self._attributes(written, scope)
        passed_on = self._passed_on(node.attributes, scope)
        regions = tuple(self._region(one, name.value or "", scope) for one in node.regions)
        place = node.span.location
        self._actions.append(
            Create(variable, name, values, entries, types, place, passed_on, regions)
        )
        return variable

    def _region(self, node: syntax.Region, owner: str, scope: Scope) -> NewRegion:
        check_ending(node, owner, scope)
        inner, variables, types = scope.inner(), [], []
        for entry in node.arguments:
            name, type_, sort = _argument(entry, is_last=entry is node.arguments[-1])
            variables.append(scope.loading.variable(sort))
            types.append(self.term(type_, scope, TYPE) if type_ else None)
            if name and name.text != "_":
                inner.declare(name, variables[-1])
        return NewRegion(tuple(variables), tuple(types), self._block(node.body, inner))

    def with_symbol(self, node: syntax.Call, scope: Scope) -> Term:
        if node.name.text == "call":
            return self._call_of(node, scope, None)
        if len(node.arguments) < 2:
            raise node.span.error('write outline("name", op, inputs...)')
        name, last, *inputs = node.arguments
        ops = self.term(last, scope)
        with blaming(last.span):
            ops = build.convert(ops, OPS) if ops.sort.item else listed([build.convert(ops, OP)])
        values = build.joined([listed([], VALUES), *self.spliced(inputs, scope, VALUE)])
        self.outlines_at = node.span
        outlined = term(OUTLINE, self.term(name, scope, STR), ops, values)
        return self._assigned(outlined, node.span, scope)

    def _call_of(self, node: syntax.Call, scope: Scope, types: tuple[Term, ...] | None) -> Term:
        if not node.arguments:
            raise node.span.error('write call("name", operands...)')
        callee = self.term(node.arguments[0], scope)
        with blaming(node.arguments[0].span):
            callee = term(fn.SYMBOL, build.convert(callee, STR))
        operands = self.spliced(node.arguments[1:], scope, VALUE)
        if node.results:
            types = self.spliced(result_list(node.results), scope, TYPE)
        variable, entries = scope.loading.variable(OP), ((literal(CALLEE), callee),)
        place = node.span.location
        self._actions.append(Create(variable, literal(CALL), operands, entries, types, place))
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


def _may_have_results(node: OpCall, scope: Scope) -> bool:
    """An op with no definition that stands alone on a line is taken to have none."""
    name = node.name.written.strip('"') if isinstance(node.name, syntax.Text) else ""
    definition = scope.loading.natives.catalog.find(name)
    return definition.implies_results or name == CALL


def _argument(
    node: Expression, is_last: bool
) -> tuple[syntax.Name | None, Expression | None, Sort]:
    """The name, type and sort of an argument of a new region."""
    match node:
        case syntax.Name():
            return node, None, VALUE
        case syntax.Typed(value=syntax.Name() as name):
            return name, node.type, VALUE
        case Rest(items=syntax.Name() | None as name) if is_last:
            return name, None, VALUES
    raise node.span.error("a new region takes `name` or `name: type`, and last of all `names...`")
