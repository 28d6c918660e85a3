"""Compiles expressions to terms, checking their names and sorts."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from pdlpy.dialects.registry import shipped
from pdlpy.ir.literals.cursor import MalformedError, integer, unquote
from pdlpy.language.lower.scope import Declaration, Scope
from pdlpy.language.parse import Node, split_holes
from pdlpy.rules import build
from pdlpy.rules.functions import SPELLINGS, term
from pdlpy.rules.model import Test
from pdlpy.rules.terms import Function, Term, listed, literal
from pdlpy.source import PdlError, plural, suggestion

_ARITHMETIC = {"+": "add", "-": "sub", "*": "mul", "/": "div", "%": "mod"}
_SHORTHANDS = ("has", "static")
_TYPE_STARTS = ("!", "tensor<", "memref<", "vector<")
_MISPLACED = {
    "op": "an op can be matched only by `name = op(...)` or as an operand, and made only after"
    " the last `where`",
    "contraction": "a contraction can be matched, by `name = contraction ...`, but not made",
    "typed": "`name: type` belongs in the operands of an op that is matched",
    "spread": "`...` belongs in a list of operands, types or values",
    "ELLIPSIS": "`...` belongs in a list of operands, types or sizes that is matched",
    "QUESTION": "`?` belongs in a shape that is matched",
}


@contextmanager
def blaming(node: Node) -> Iterator[None]:
    try:
        yield
    except MalformedError as error:
        raise node.error(str(error)) from None


class Expressions:
    """Expressions that only look. `Actions` adds those that make ops."""

    def term(self, node: Node, scope: Scope, sort: str = "any") -> Term:
        scope.loading.enter(node)
        try:
            return build.convert(self._compile(node, scope), sort)
        except MalformedError as error:
            raise node.error(str(error)) from None
        finally:
            scope.loading.depth -= 1

    def constant(self, node: Node, scope: Scope, sort: str) -> Term:
        value = self.term(node, scope, sort)
        if not value.constant or value.value is None:
            raise node.error("this must have a value that is known when the file loads")
        return value

    def rows(self, node: Node, scope: Scope) -> Sequence[Term]:
        items = self.constant(node, scope, "[any]")
        return items.args if items.fn == "list" else literal(items.value).args

    def text(self, node: Node, scope: Scope) -> Term:
        """A string, or a name with `${...}` in it."""
        if "${" not in node.text and node.kind != "STRING":
            return literal(node.text)
        with blaming(node):
            pieces = self._pieces(node, scope)
            return pieces[0] if len(pieces) == 1 else term("text", *pieces)

    def _compile(self, node: Node, scope: Scope) -> Term:
        parts = node.children
        match node.kind:
            case "NAME":
                return self.name(node, scope)
            case "RESULT":
                name, _, index = node.text.partition(".")
                op = build.convert(self.name(node._replace(text=name), scope), "op")
                return term("result", op, integer(index))
            case "INT":
                return literal(integer(node.text))
            case "FLOAT":
                return literal(float(node.text))
            case "STRING":
                return self.text(node, scope)
            case "MLIR":
                return self._mlir(node, scope)
            case "negative":
                if parts[1].kind == "FLOAT":
                    return literal(-float(parts[1].text))
                return term("sub", 0, self.term(parts[1], scope, "int"))
            case "sum" | "product":
                return self._arithmetic(parts, scope)
            case "comparison":
                return self._comparison(parts, scope)
            case "in" | "not_in":
                found = build.is_in(self.term(parts[0], scope), self.term(parts[-1], scope))
                return found if node.kind == "in" else build.negate(found)
            case "not":
                return build.negate(self.term(parts[1], scope, "bool"))
            case "and" | "or":
                conditions = [self.term(part, scope, "bool") for part in parts]
                return (build.all_of if node.kind == "and" else build.any_of)(conditions)
            case "choice":
                condition = self.term(parts[0], scope, "bool")
                if condition.constant and isinstance(condition.value, bool):
                    return self.term(parts[1 if condition.value else 2], scope)
                return self.choice(condition, parts[1], parts[2], scope)
            case "tuple" | "list":
                return self._list(parts, scope)
            case "subscript":
                return self._select(self.term(parts[0], scope), parts[1:], scope)
            case "call":
                return self._call(parts[0], parts[1:], scope)
        return self.op(node, scope)

    def op(self, node: Node, scope: Scope) -> Term:
        raise node.error(_MISPLACED[node.kind])

    def name(self, node: Node, scope: Scope) -> Term:
        found = scope.find(node.text) or scope.word(node.text)
        if found is None:
            raise scope.unbound(node)
        if isinstance(found, Term):
            return found
        if found.node.kind != "const":
            raise node.error(f"'{node.text}' needs arguments, as in {node.text}(x)")
        with self.expanding(node, found):
            value = Expressions().term(found.node.children[1], found.scope)
        found.scope.names[node.text] = value
        return value

    @contextmanager
    def expanding(self, use: Node, declared: Declaration) -> Iterator[None]:
        active = declared.scope.loading.expanding
        if any(node is declared.node for node in active):
            raise use.error(f"'{use.text}' is defined in terms of itself")
        active.append(declared.node)
        try:
            yield
        finally:
            active.pop()

    def choice(self, condition: Term, then: Node, otherwise: Node, scope: Scope) -> Term:
        first, second = self.alike(self.term(then, scope), self.term(otherwise, scope))
        return term("if", condition, first, second, sort=first.sort)

    @staticmethod
    def alike(first: Term, second: Term) -> tuple[Term, Term]:
        if first.sort == "op" and second.sort == "value":
            return build.convert(first, "value"), second
        return first, build.convert(second, first.sort)

    def _pieces(self, node: Node, scope: Scope) -> list[Term]:
        holes = scope.loading.holes
        if node.location not in holes:
            holes[node.location] = split_holes(node)
        pieces = []
        for piece in holes[node.location]:
            if isinstance(piece, Node):
                pieces.append(self.term(piece, scope))
                if pieces[-1].sort.strip("[]") in ("op", "value"):
                    raise piece.error("an op or a value has no text to fill in; use type(x)")
            else:
                pieces.append(literal(piece if node.kind == "MLIR" else unquote(f'"{piece}"')))
        return pieces

    def _mlir(self, node: Node, scope: Scope) -> Term:
        try:
            filled = term("mlir", *self._pieces(node, scope))
        except MalformedError as error:
            raise node.error(f"this is not an MLIR attribute or type: {error}") from None
        is_type = node.text[1:].lstrip().startswith(_TYPE_STARTS)
        if filled.constant:
            is_type = getattr(filled.value, "kind", None) == "type"
        return term("as_type", filled) if is_type else filled

    def _arithmetic(self, parts: Sequence[Node], scope: Scope) -> Term:
        value = self.term(parts[0], scope, "int")
        for operator, operand in zip(parts[1::2], parts[2::2]):
            right = self.term(operand, scope, "int")
            if operator.text in "/%" and right.fn == "literal" and (right.value or 0) <= 0:
                raise operand.error("a divisor must be above zero")
            value = term(_ARITHMETIC[operator.text], value, right)
        return value

    def _comparison(self, parts: Sequence[Node], scope: Scope) -> Term:
        sides = [self.term(part, scope) for part in parts[::2]]
        conditions = []
        for left, operator, right in zip(sides, parts[1::2], sides[1:]):
            with blaming(operator):
                if operator.text in ("==", "!="):
                    equal = build.equals(left, right)
                    conditions.append(equal if operator.text == "==" else build.negate(equal))
                    continue
                sizes = any(side.sort == "int" and not side.constant for side in (left, right))
                sort = "int" if sizes or left.sort == right.sort == "int" else "float"
                ordered = [build.convert(left, sort), build.convert(right, sort)]
                if ">" in operator.text:
                    ordered.reverse()
                relation = "le" if "=" in operator.text else "lt"
                conditions.append(
                    term(f"float_{relation}" if sort == "float" else relation, *ordered)
                )
        return build.all_of(conditions)

    def _list(self, parts: Sequence[Node], scope: Scope) -> Term:
        if not any(part.kind == "spread" for part in parts):
            return listed([self.term(part, scope) for part in parts])
        return build.joined(self.spliced(parts, scope, "any"))

    def spliced(self, parts: Sequence[Node], scope: Scope, sort: str) -> tuple[Term, ...]:
        """The items of a list in which `xs...` stands for all the items of xs."""
        items = []
        for part in parts:
            if part.kind != "spread":
                items.append(self.term(part, scope, sort))
                continue
            whole = self.term(part.children[0], scope)
            with blaming(part):
                wanted = "value" if sort == "any" and whole.sort == "op" else sort
                items.append(build.convert(whole, f"[{wanted}]"))
        return tuple(items)

    def _select(self, whole: Term, keys: Sequence[Node], scope: Scope) -> Term:
        for node in keys:
            key = self.term(node, scope)
            with blaming(node):
                if whole.sort.startswith("["):
                    whole = build.item(whole, build.convert(key, "int"))
                elif whole.sort != "attr":
                    raise node.error("only a list or an attribute has items to select")
                elif key.sort == "str":
                    whole = term("entry", whole, key)
                else:
                    whole = term("item", whole, build.convert(key, "int"))
        return whole

    def _call(self, name: Node, nodes: Sequence[Node], scope: Scope) -> Term:
        declared = scope.find(name.text)
        if isinstance(declared, Declaration) and declared.node.kind == "constraint":
            return build.all_of(test.term for test in self.constraint(name, nodes, scope))
        if isinstance(declared, Declaration) and declared.node.kind == "def":
            inner = self._with_arguments(name, nodes, scope, declared)
            with self.expanding(name, declared):
                return self.term(declared.node.children[2], inner)
        if native := scope.loading.natives.function(name.text):
            return self.python(native, name, [self.term(node, scope) for node in nodes], scope)
        if name.text in ("attr", "has") and len(nodes) >= 2:
            op, key = self.term(nodes[0], scope, "op"), self.term(nodes[1], scope, "str")
            found = self._select(term("attr", op, key), nodes[2:], scope)
            return found if name.text == "attr" else term("present", found)
        if name.text == "static" and len(nodes) == 1:
            return build.is_static(self.term(nodes[0], scope, "int"))
        if name.text in _SHORTHANDS:
            raise name.error('write has(op, "key") or static(size)')
        if name.text not in SPELLINGS:
            raise unknown_function(name, scope)
        arguments = [self.term(node, scope) for node in nodes]
        return build.apply(_overload(SPELLINGS[name.text], arguments), arguments)

    def python(self, native: Function, name: Node, arguments: list[Term], scope: Scope) -> Term:
        if native.mode == "rewrite":
            raise name.error(f"'{name.text}' is a rewrite, so it belongs after the last `where`")
        return build.apply(native, arguments)

    def _with_arguments(
        self, name: Node, nodes: Sequence[Node], scope: Scope, declared: Declaration
    ) -> Scope:
        parameters = declared.node.children[1].children
        if len(parameters) != len(nodes):
            wanted = plural(len(parameters), "argument")
            raise name.error(f"'{name.text}' takes {wanted}, not {len(nodes)}")
        inner = declared.scope.inner()
        for parameter, node in zip(parameters, nodes):
            inner.declare(parameter, self.term(node, scope))
        return inner

    def constraint(self, name: Node, nodes: Sequence[Node], scope: Scope) -> list[Test]:
        from pdlpy.language.lower.matching import constraint_tests  # the two call each other

        declared = scope.find(name.text)
        assert isinstance(declared, Declaration)
        inner = self._with_arguments(name, nodes, scope, declared)
        with self.expanding(name, declared):
            tests = constraint_tests(declared.node.children[2], inner)
        return [test._replace(via=name.text) for test in tests]


def with_numbered_cases(op_name: Node, attributes: Node) -> Node:
    """`{predicate = "eq"}` as `{predicate = 0}`, where a custom form has words for a number."""
    form, entries = shipped(op_name.text), []
    for entry in attributes.children:
        key, value, default = entry.children
        if value.kind == "STRING" and (cases := getattr(form.kind_of(key.text), "words", ())):
            if value.text[1:-1] not in cases:
                raise value.error(f"{key.text} must be one of {', '.join(cases)}")
            value = value._replace(kind="INT", text=str(cases.index(value.text[1:-1])))
        entries.append(entry._replace(children=(key, value, default)))
    return attributes._replace(children=tuple(entries))


def function_names(scope: Scope) -> list[str]:
    natives = scope.loading.natives
    declared = (item for outer in scope.chain() for item in outer.names.items())
    return [*SPELLINGS, *_SHORTHANDS, *natives.constraints, *natives.rewrites] + [
        name for name, meaning in declared if isinstance(meaning, Declaration)
    ]


def unknown_function(name: Node, scope: Scope) -> PdlError:
    close = suggestion(name.text, function_names(scope))
    return name.error(f"unknown function '{name.text}'{close}")


def _overload(functions: list[Function], arguments: list[Term]) -> Function:
    def fit(function: Function) -> int:
        wanted, given = function.parameters[0], arguments[0].sort
        return 2 if wanted == given else int(wanted[0] == "[" and given[0] in "[a")

    return max(functions, key=fit) if arguments else functions[0]
