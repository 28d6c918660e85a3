"""Compiles the statements of a rewrite to actions."""

from collections.abc import Iterator, Sequence

from pdlpy.language.lower.expressions import Expressions, blaming, with_numbered_cases
from pdlpy.language.lower.scope import Scope
from pdlpy.language.parse import Node
from pdlpy.rules import build, model
from pdlpy.rules.functions import term
from pdlpy.rules.model import Action, Assign, Branch, Create, Loop
from pdlpy.rules.terms import Function, Term


def nested(statements: Sequence[Node]) -> Iterator[Node]:
    """The statements, and those in their loops and branches."""
    for node in statements:
        yield node
        for block in node.children:
            if block.kind == "block":
                yield from nested(block.children)


class Actions(Expressions):
    def __init__(self, statements: Sequence[Node]) -> None:
        self._statements = statements
        self._changing = {n.children[0].text for n in nested(statements) if n.kind == "set"}
        self._variables: set[Term] = set()  # those that `set` may assign to
        self._actions: list[Action] = []

    def compile(self, scope: Scope) -> tuple[Action, ...]:
        return self._block(self._statements, scope.inner())

    def _block(self, statements: Sequence[Node], scope: Scope) -> tuple[Action, ...]:
        outer, self._actions = self._actions, []
        for node in statements:
            with blaming(node):
                self._statement(node, scope)
        inner, self._actions = self._actions, outer
        return tuple(inner)

    def _statement(self, node: Node, scope: Scope) -> None:
        parts, place = node.children, node.location
        match node.kind:
            case "let":
                self._let(parts[0], self.term(parts[1], scope), scope)
            case "set":
                target = scope.find(parts[0].text)
                if not isinstance(target, Term) or target not in self._variables:
                    raise parts[0].error("`set` changes a name that `let` made in the rewrite")
                self._actions.append(Assign(target, self.term(parts[1], scope, target.sort), place))
            case "annotate":
                op = self.term(parts[0], scope, "op")
                self._actions.append(model.Annotate(op, self._attributes(parts[1], scope), place))
            case "replace":
                op = self.term(parts[0], scope, "op")
                values = self._replacement(op, parts[1], scope)
                self._actions.append(model.Replace(op, values, place))
            case "erase":
                self._actions.append(model.Erase(self.term(parts[0], scope, "op"), place))
            case "do":
                if not scope.loading.natives.rewrites.get(parts[0].children[0].text):
                    self.term(parts[0], scope)
                    raise node.error("`do` calls a rewrite that is written in Python")
                self.term(parts[0], scope)
            case "loop":
                self._loop(parts[0], parts[1], parts[2], scope)
            case "branch":
                self._branch(parts[0], parts[1], parts[2], scope)
            case _:
                raise node.error(
                    "ops to match and `where` go before the rewrite; `let` names a new op"
                )

    def _let(self, name: Node, value: Term, scope: Scope) -> None:
        changes = name.text in self._changing
        if changes and value.sort == "op":
            value = build.convert(value, "value")
        if changes or any(variable.value in value.variables for variable in self._variables):
            value = self._assigned(value, name, scope)
        if changes:
            self._variables.add(value)
        scope.declare(name, value)

    def _assigned(self, value: Term, node: Node, scope: Scope) -> Term:
        variable = scope.loading.variable(value.sort)
        self._actions.append(Assign(variable, value, node.location))
        return variable

    def _loop(self, names: Node, items: Node, block: Node, scope: Scope) -> None:
        inner = scope.inner()
        if names.kind != "NAME":
            for row in self.rows(items, scope):
                scope.loading.enter(names)
                inner = scope.inner()
                inner.bind_row(names, row)
                self._actions += self._block(block.children, inner)
                scope.loading.depth -= 1
            return
        listed = self.term(items, scope)
        listed = build.convert(listed, "[value]" if listed.sort == "op" else "[any]")
        variable = scope.loading.variable(listed.sort[1:-1])
        inner.declare(names, variable)
        body = self._block(block.children, inner)
        self._actions.append(Loop(variable, listed, body, names.location))

    def _branch(self, test: Node, then: Node, otherwise: Node, scope: Scope) -> None:
        condition = self.term(test, scope, "bool")
        if condition.constant:
            chosen = then if condition.value is True else otherwise
            self._actions += self._block(chosen.children, scope.inner())
            return
        first, second = (self._block(arm.children, scope.inner()) for arm in (then, otherwise))
        self._actions.append(Branch(condition, first, second, test.location))

    def _replacement(self, op: Term, node: Node, scope: Scope) -> tuple[Term, ...]:
        if node.kind in ("tuple", "list"):
            return self.spliced(node.children, scope, "value")
        if node.kind == "op" and not node.children[4]:
            value = self._create(node, scope, (term("types", term("results", op, 0)),))
        else:
            value = self.term(node, scope)
        if value.sort == "any":
            return (value,)  # from a Python function with no annotation; checked when it runs
        with blaming(node):
            many = value.sort == "op" or value.sort.startswith("[")
            return (build.convert(value, "[value]" if many else "value"),)

    def _attributes(self, node: Node, scope: Scope) -> model.Attributes:
        entries = {}
        for key, value, default in (attribute.children for attribute in node.children):
            if default:
                raise default.error("`default` belongs in an op that is matched")
            name = self.text(key, scope)
            if name in entries:
                raise key.error(f"the attribute {key.text} is set twice")
            entries[name] = self.term(value, scope, "attr") if value else term("mlir", "unit")
        return tuple(entries.items())

    def op(self, node: Node, scope: Scope) -> Term:
        return self._create(node, scope, None) if node.kind == "op" else super().op(node, scope)

    def _create(self, node: Node, scope: Scope, types: tuple[Term, ...] | None) -> Term:
        marker, name, operands, attributes, results = node.children
        if marker or name.text == "_":
            raise node.error("a new op needs a name, and its operands in one order")
        values = self.spliced(operands.children, scope, "value")
        if results:
            listed = results.children if results.kind == "tuple" else (results,)
            types = self.spliced(listed, scope, "type")
        variable = scope.loading.variable("op")
        op_name = self.text(name, scope)
        entries = self._attributes(with_numbered_cases(name, attributes), scope)
        self._actions.append(Create(variable, op_name, values, entries, types, node.location))
        return variable

    def choice(self, condition: Term, then: Node, otherwise: Node, scope: Scope) -> Term:
        """Only the ops of the arm that is chosen are made."""
        outer, arms = self._actions, []
        for node in then, otherwise:
            self._actions = []
            arms.append((self.term(node, scope), self._actions))
        self._actions = outer
        first, second = self.alike(arms[0][0], arms[1][0])
        if not (arms[0][1] or arms[1][1]):
            return term("if", condition, first, second, sort=first.sort)
        variable, place = scope.loading.variable(first.sort), then.location
        blocks = [(*arm[1], Assign(variable, v, place)) for arm, v in zip(arms, (first, second))]
        self._actions.append(Branch(condition, blocks[0], blocks[1], place))
        return variable

    def python(self, native: Function, name: Node, arguments: list[Term], scope: Scope) -> Term:
        call = build.apply(native, arguments)
        return self._assigned(call, name, scope) if native.mode == "rewrite" else call
