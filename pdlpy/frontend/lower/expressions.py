"""Lowers expressions to terms, checking their names and sorts."""

from __future__ import annotations

from collections.abc import Sequence

from attrs import evolve

from pdlpy.dialects.attribute_kinds import Cases
from pdlpy.dialects.definition import OpDefinition
from pdlpy.frontend import syntax
from pdlpy.frontend.lower import truncation
from pdlpy.frontend.lower.arithmetic import lower_arithmetic
from pdlpy.frontend.lower.comparisons import (
    as_held,
    ordered,
    why_never_among,
    why_never_equal,
    with_a_number,
)
from pdlpy.frontend.lower.comprehensions import items_to_visit, lower_comprehension
from pdlpy.frontend.lower.meanings import function_of_meaning
from pdlpy.frontend.lower.scope import MAKERS, SHORTHANDS, Declaration, Scope
from pdlpy.frontend.lower.scope import blaming as blaming
from pdlpy.frontend.lower.shapes import tensor_type
from pdlpy.frontend.parse import split_holes
from pdlpy.frontend.syntax import Expression, Span
from pdlpy.ir.literals.cursor import MalformedError, integer, unquote
from pdlpy.rules import arithmetic, build
from pdlpy.rules import builtins as fn
from pdlpy.rules.conversion_terms import CONVERTED_TYPES, CONVERTER, ONLY, is_converted
from pdlpy.rules.meanings.table import with_keyword
from pdlpy.rules.model import Builtin, Calling, Term
from pdlpy.rules.rule import Test
from pdlpy.rules.sorts import (
    ANY,
    ATTR,
    BOOL,
    EMPTY,
    FLOAT,
    INT,
    LIST,
    NOTHING,
    NUMBER,
    OP,
    PARTS_OF_IR,
    ROUNDED,
    STR,
    TYPE,
    VALUE,
    Sort,
)
from pdlpy.rules.terms import NAMED, listed, literal, make_term
from pdlpy.source import plural

_NUMERIC = INT, FLOAT, NUMBER
_TYPE_STARTS = ("!", "tensor<", "memref<", "vector<")


class Expressions:
    """Expressions that only look. `Actions` adds those that make ops."""

    def term(self, node: Expression, scope: Scope, sort: Sort = ANY) -> Term:
        scope.loading.enter(node.span)
        try:
            return build.convert(self._lower(node, scope), sort)
        except MalformedError as error:
            raise node.span.error(str(error)) from None
        finally:
            scope.loading.leave()

    def constant(self, node: Expression, scope: Scope, sort: Sort) -> Term:
        value = self.term(node, scope, sort)
        if not value.constant or value.value is None:
            raise node.span.error("this must have a value that is known when the file loads")
        return value

    def rows(self, node: Expression, scope: Scope) -> Sequence[Term]:
        items = self.constant(node, scope, LIST)
        return items.args if items.builtin is fn.LIST_OF else literal(items.value).args

    def text(self, node: syntax.Text | syntax.Name, scope: Scope) -> Term:
        """A string, or a name with `${...}` in it."""
        if isinstance(node, syntax.Name):
            return literal(node.text)
        if "${" not in node.written and not node.is_quoted:
            return literal(node.written)
        with blaming(node.span):
            pieces = self.pieces(node, scope)
            return pieces[0] if len(pieces) == 1 else make_term(fn.TEXT, *pieces)

    def _lower(self, node: Expression, scope: Scope) -> Term:
        match node:
            case syntax.Name():
                value = self.name(node, scope)
                scope.loading.truncated[node.span] = scope.truncation(node.text)
                return value
            case syntax.Integer():
                return literal(integer(node.digits))
            case syntax.Call():
                if node.results and not scope.is_builtin(node.name.text, "call"):
                    raise node.results.span.error("only an op or `call(...)` has types after `->`")
                return self._call(node, scope)
            case syntax.Comparison():
                return self._comparison(node, scope)
            case syntax.Text():
                return self.text(node, scope)
            case syntax.Mlir():
                return self._mlir(node, scope)
            case syntax.Arithmetic():
                return lower_arithmetic(node, scope, lambda operand: self.term(operand, scope))
            case syntax.Comprehension():
                return self.comprehension(node, scope)
            case syntax.Listing():
                items = self._list(node.items, scope)
                truncation.pass_on(node, node.items, scope)
                return items
            case syntax.Float():
                return literal(node.value)
            case syntax.ResultOf():
                op = build.convert(self.name(node.name, scope), OP)
                return make_term(fn.RESULT, op, integer(node.digits))
            case syntax.Negative(_, syntax.Float() as number):
                return literal(-number.value)
            case syntax.Negative() | syntax.Inverted():
                is_minus = isinstance(node, syntax.Negative)
                operation = arithmetic.NEGATION if is_minus else arithmetic.INVERSION
                with blaming(node.operand.span):
                    value = arithmetic.compute(operation, [self.term(node.operand, scope)])
                truncation.pass_on(node, [node.operand], scope)
                return value
            case syntax.Membership():
                value, items = self.term(node.item, scope), self.term(node.items, scope)
                truncation.forbid_beside([value], [node.items], scope)
                found = self.is_in(value, items, node.items.span, scope)
                return build.negate(found) if node.is_negated else found
            case syntax.Not():
                return build.negate(self.term(node.operand, scope, BOOL))
            case syntax.Junction():
                conditions = [self.term(part, scope, BOOL) for part in node.parts]
                return build.all_of(conditions) if node.needs_all else build.any_of(conditions)
            case syntax.Choice():
                condition = self.term(node.condition, scope, BOOL)
                if condition.constant and isinstance(condition.value, bool):
                    return self.term(node.then if condition.value else node.otherwise, scope)
                return self.choice(condition, node.then, node.otherwise, scope)
            case syntax.Subscript():
                whole = self.term(node.whole, scope)
                if whole.builtin is ONLY and whole.sort is VALUE:
                    whole = whole.args[0]
                if whole.sort is TYPE:
                    return tensor_type(whole, node.keys, lambda n: self.spliced([n], scope, INT)[0])
                return self._select(whole, node.keys, scope)
            case syntax.Named():
                return self.named(node, scope)
            case syntax.OpCall(meaning=None):
                return self.op(node, scope)
        raise node.span.error(_misplaced(node))

    def op(self, node: syntax.OpCall, scope: Scope) -> Term:
        raise node.span.error(
            "an op can be matched only by `name = op(...)` or as an operand, and made only after"
            " the last `where`"
        )

    def maker(self, node: syntax.Call, scope: Scope) -> Term:
        raise node.span.error(
            f"'{node.name.text}' changes the module, so it belongs after the last `where`"
        )

    def procedure(self, call: syntax.Call, declared: syntax.Def, scope: Scope) -> Term:
        raise call.span.error(
            f"'{call.name.text}' holds statements, so it belongs after the last `where`"
        )

    def named(self, node: syntax.Named, scope: Scope) -> Term:
        raise node.span.error("only an operand of an op can be named where it stands")

    def comprehension(self, node: syntax.Comprehension, scope: Scope) -> Term:
        items = items_to_visit(node, scope, self.term)
        return lower_comprehension(node, items, scope, self.term, _InALoop().term)

    def name(self, node: syntax.Name, scope: Scope) -> Term:
        found = scope.find(node.text) or scope.word(node.text)
        found = found or scope.loading.toolkit.find(node.text)
        if found is None:
            raise scope.unbound(node)
        if isinstance(found, Term):
            return found
        if not isinstance(found.node, syntax.Const):
            raise node.span.error(f"'{node.text}' needs arguments, as in {node.text}(x)")
        with found.expanding(node):
            value = Expressions().term(found.node.value, found.scope)
        found.scope.names[node.text] = value
        found.scope.truncated[node.text] = truncation.among([found.node.value], scope)
        return value

    def choice(
        self, condition: Term, then: Expression, otherwise: Expression, scope: Scope
    ) -> Term:
        return self.chosen(condition, self.term(then, scope), self.term(otherwise, scope))

    def chosen(self, condition: Term, *arms: Term) -> Term:
        first, second = self.alike(*arms)
        return make_term(fn.IF, condition, first, second, sort=self.sort_of_arms(first, second))

    @staticmethod
    def sort_of_arms(first: Term, second: Term) -> Sort:
        return NUMBER if first.sort is not second.sort and first.sort in _NUMERIC else first.sort

    @staticmethod
    def alike(first: Term, second: Term) -> tuple[Term, Term]:
        """The two arms of a choice, in one sort."""
        if ROUNDED in (first.sort, second.sort) and first.sort is not second.sort:
            return build.convert(first, ATTR), build.convert(second, ATTR)
        if first.sort in (INT, NUMBER) and second.sort in (INT, NUMBER, ATTR):
            return first, second  # each stays the number that it is
        if {first.sort, second.sort} == {NUMBER, FLOAT}:
            return first, second
        if first.sort is NOTHING and second.sort is not NOTHING:
            return build.convert(first, second.sort), second
        if first.sort is EMPTY and first.constant and second.sort.item:
            return listed([], second.sort), second
        if first.sort is OP and second.sort is VALUE:
            return build.convert(first, VALUE), second
        return first, build.convert(second, first.sort)

    @staticmethod
    def equals(first: Term, second: Term, span: Span, scope: Scope) -> Term:
        first, second = as_held(first, second, scope), as_held(second, first, scope)
        condition = build.equals(first, second)
        if reason := why_never_equal(first, second, scope):
            scope.loading.warn(span, f"these two can never be equal: {reason}")
        return condition

    @staticmethod
    def is_in(value: Term, items: Term, span: Span, scope: Scope) -> Term:
        if items.builtin is fn.LIST_OF and value.builtin is fn.ATTR_OF:
            items = listed([as_held(item, value, scope) for item in items.args])
        condition = build.is_in(value, items)
        if reason := why_never_among(value, items, scope):
            scope.loading.warn(span, f"this comparison can never be true: {reason}")
        return condition

    def attribute_value(self, entry: syntax.Entry, definition: OpDefinition) -> Expression | None:
        """`{predicate = "eq"}` as `{predicate = 0}`, where the op has words for a number."""
        kind, value = definition.kind_of(entry.key.written), entry.value
        if (
            not (isinstance(kind, Cases) and isinstance(value, syntax.Text))
            or "${" in value.written
        ):
            return value
        number = kind.numbers.get(value.written[1:-1])
        if number is None:
            raise value.span.error(f"{entry.key.written} must be {kind.description}")
        return syntax.Integer(value.span, str(number))

    def pieces(self, node: syntax.Text | syntax.Mlir, scope: Scope) -> list[Term]:
        holes = scope.loading.holes
        if node.span not in holes:
            holes[node.span] = split_holes(node)
        pieces = []
        for piece in holes[node.span]:
            if isinstance(piece, str):
                pieces.append(
                    literal(piece if isinstance(node, syntax.Mlir) else unquote(f'"{piece}"'))
                )
                continue
            pieces.append(self.term(piece, scope))
            if pieces[-1].sort.innermost in PARTS_OF_IR:
                raise piece.span.error("an op or a value has no text to fill in; use type(x)")
        return pieces

    def _mlir(self, node: syntax.Mlir, scope: Scope) -> Term:
        try:
            filled = make_term(fn.MLIR, *self.pieces(node, scope))
        except MalformedError as error:
            raise node.span.error(f"this is not an MLIR attribute or type: {error}") from None
        is_type = node.written[1:].lstrip().startswith(_TYPE_STARTS)
        if filled.constant:
            is_type = getattr(filled.value, "kind", None) == "type"
        return make_term(fn.AS_TYPE, filled) if is_type else filled

    def _comparison(self, node: syntax.Comparison, scope: Scope) -> Term:
        left, conditions = self.term(node.first, scope), []
        for link in node.links:
            right = self.term(link.operand, scope)
            with blaming(link.span):
                if link.operator in ("==", "!="):
                    equal = self.equals(left, right, link.operand.span, scope)
                    conditions.append(equal if link.operator == "==" else build.negate(equal))
                else:
                    conditions.append(ordered(left, link.operator, right))
                    if reason := why_never_equal(*with_a_number(left, right), scope):
                        scope.loading.warn(
                            link.span, f"this comparison can never be true: {reason}"
                        )
            sides = [node.first, *(following.operand for following in node.links)]
            truncation.forbid_beside([left, right], sides, scope)
            left = right
        return build.all_of(conditions)

    def _list(self, items: Sequence[Expression], scope: Scope) -> Term:
        if not any(isinstance(item, syntax.Rest) and item.items for item in items):
            return listed([self.term(item, scope) for item in items])
        return build.joined(self.spliced(items, scope, ANY))

    def spliced(self, nodes: Sequence[Expression], scope: Scope, sort: Sort) -> tuple[Term, ...]:
        """The items of a list in which `xs...` stands for all the items of xs."""
        items = []
        for node in nodes:
            is_spread = isinstance(node, syntax.Rest) and node.items
            whole = self.term(
                node.items if isinstance(node, syntax.Rest) and node.items else node, scope
            )
            is_call = isinstance(node, syntax.Call) and scope.is_builtin(
                node.name.text, "converted"
            )
            whole = whole.args[0] if whole.builtin is ONLY else whole
            if not (is_spread or is_converted(whole) or (is_call and whole.sort.item)):
                with blaming(node.span):
                    items.append(build.convert(whole, sort))
                continue
            with blaming(node.span):
                wanted = VALUE if sort is ANY and whole.sort is OP else sort
                items.append(build.convert(whole, wanted.list))
        return tuple(items)

    def _select(self, whole: Term, keys: Sequence[Expression], scope: Scope) -> Term:
        for node in keys:
            key = self.term(node, scope)
            if whole.sort.item and key.is_literal and key.sort is INT and (key.value or 0) < 0:
                cure = "the last of xs is xs[len(xs) - 1]"
                raise node.span.error(f"no item of a list has a negative index; {cure}")
            with blaming(node.span):
                if whole.sort.item:
                    whole = build.item(whole, build.convert(key, INT))
                elif whole.sort is not ATTR:
                    raise node.span.error("only a list or an attribute has items to select")
                elif key.sort is STR:
                    whole = make_term(fn.ENTRY, whole, key)
                else:
                    whole = make_term(fn.ITEM, whole, build.convert(key, INT))
        return whole

    def _call(self, node: syntax.Call, scope: Scope) -> Term:
        name, nodes = node.name, node.arguments
        declared = scope.callee(name.text)
        if isinstance(declared, Declaration) and isinstance(declared.node, syntax.Constraint):
            return build.all_of(test.term for test in self.constraint(node, declared, scope))
        if isinstance(declared, Declaration) and isinstance(declared.node, syntax.Def):
            inner = self._with_arguments(node, declared.node.parameters, declared, scope)
            if declared.node.value is None or declared.node.body is not None:
                return self.procedure(node, declared.node, inner)
            with declared.expanding(name):
                value = self.term(declared.node.value, inner)
            truncation.pass_on(node, [declared.node.value], scope)
            return value
        if native := scope.loading.natives.function(name.text):
            return self.python(
                native, name, [self.term(expression, scope) for expression in nodes], scope
            )
        if name.text in MAKERS:
            return self.maker(node, scope)
        if name.text == "converted":
            return self._converted(node, scope)
        if name.text in ("attr", "has") and len(nodes) >= 2:
            op, key = self.term(nodes[0], scope, OP), self.term(nodes[1], scope, STR)
            found = self._select(make_term(fn.ATTR_OF, op, key), nodes[2:], scope)
            return found if name.text == "attr" else make_term(fn.PRESENT, found)
        if name.text == "static" and len(nodes) == 1:
            return build.is_static(self.term(nodes[0], scope, INT))
        if name.text in SHORTHANDS:
            raise name.span.error('write has(op, "key") or static(size)')
        if name.text not in scope.loading.spellings:
            raise scope.unknown_function(name)
        arguments = [self.term(expression, scope) for expression in nodes]
        if operation := arithmetic.FUNCTIONS.get((name.text, len(arguments))):
            value = arithmetic.compute(operation, arguments)
            truncation.pass_on(node, nodes, scope)
            truncation.forbid_beside([value], nodes, scope)
            return value
        builtin = function_of_meaning(name, arguments, scope) or build.overload(
            scope.loading.spellings[name.text], arguments
        )
        if builtin in (fn.TYPE_MEETS, fn.ATTR_MEETS) and len(nodes) == 2:
            condition = self.constant(nodes[1], scope, STR).value
            with blaming(nodes[1].span):
                arguments[1] = literal(scope.loading.natives.catalog.written_out(condition))
        called = build.apply(builtin, arguments)
        if builtin in (fn.ROUND, fn.FLOAT_OF):
            truncation.forbid(nodes[:1], scope)
        if builtin in (fn.ARRAY, fn.DENSE, fn.FROM_ELEMENTS):
            truncation.forbid_as(arguments[0], nodes[1:], scope)
        if builtin is fn.INDEX_OF:
            wanted, items = called.args or arguments
            if reason := why_never_among(wanted, items, scope):
                scope.loading.warn(node.span, f"this can never be found: {reason}")
        return (scope.loading.settled or {}).get(called, called)

    def _converted(self, node: syntax.Call, scope: Scope) -> Term:
        """It is a list if it is given one, or if the conversion can make several of one."""
        conversion = scope.loading.conversion
        if conversion is None:
            raise node.span.error("converted(...) belongs in a pattern of a `conversion`")
        if len(node.arguments) != 1:
            raise node.span.error("converted(...) takes one value or type, or a list of those")
        old = self.term(node.arguments[0], scope)
        item = VALUE if old.sort.innermost in (OP, VALUE) else TYPE
        olds = (
            build.convert(old, item.list) if old.sort.item else listed([build.convert(old, item)])
        )
        if item is VALUE:
            new = self.converted_values(olds, node, scope)
        else:
            new = make_term(CONVERTED_TYPES, literal(conversion.types, CONVERTER), olds)
        written = node.span.source.text[node.span.start : node.span.end]
        new = make_term(NAMED, f"converted({written.partition('(')[2]}", new, sort=item.list)
        return new if old.sort.item or conversion.types.splits else build.convert(new, item)

    def converted_values(self, values: Term, node: syntax.Call, scope: Scope) -> Term:
        raise node.span.error("a converted value belongs after the last `where`")

    def python(
        self, native: Builtin, name: syntax.Name, arguments: list[Term], scope: Scope
    ) -> Term:
        if native.calling is Calling.WITH_REWRITER:
            raise name.span.error(
                f"'{name.text}' is a rewrite, so it belongs after the last `where`"
            )
        return build.apply(native, arguments)

    def _with_arguments(
        self, call: syntax.Call, parameters: syntax.Names, declared: Declaration, scope: Scope
    ) -> Scope:
        if len(parameters.names) != len(call.arguments):
            wanted = plural(len(parameters.names), "argument")
            raise call.span.error(f"'{call.name.text}' takes {wanted}, not {len(call.arguments)}")
        inner = declared.scope.inner()
        inner.take_ops_of(scope)
        for parameter, node in zip(parameters.names, call.arguments):
            inner.declare(parameter, self.term(node, scope))
            inner.truncated[parameter.text] = truncation.among([node], scope)
        return inner

    def constraint(self, call: syntax.Call, declared: Declaration, scope: Scope) -> list[Test]:
        assert isinstance(declared.node, syntax.Constraint)
        inner = self._with_arguments(call, declared.node.parameters, declared, scope)
        with declared.expanding(call.name):
            tests = scope.loading.lower_constraint(declared.node, inner)
        return [_through(call.name.text, test) for test in tests]


class _InALoop(Expressions):
    """The parts of a comprehension that are worked out only when a rule runs."""

    def op(self, node: syntax.OpCall, scope: Scope) -> Term:
        raise node.span.error("an op cannot be made for each item here; use a `for` statement")

    def converted_values(self, values: Term, node: syntax.Call, scope: Scope) -> Term:
        raise node.span.error("give converted(...) the whole list, or use a `for` statement")


def _through(constraint: str, test: Test) -> Test:
    reason = test.reason
    if reason and not reason.constraint:
        reason = reason._replace(constraint=constraint)
    return evolve(test, via=constraint, reason=reason)


def _misplaced(node: Expression) -> str:
    match node:
        case syntax.OpCall(meaning=syntax.Name(_, keyword)):
            noun = with_keyword(keyword)[0].noun
            return f"{noun} can be matched, by `name = {keyword} ...`, but not made"
        case syntax.Typed():
            return "`name: type` belongs in the operands of an op that is matched"
        case syntax.Rest(items=None):
            return "`...` belongs in a list of operands, types or sizes that is matched"
        case syntax.Rest():
            return "`...` belongs in a list of operands, types or values"
    return "`?` belongs in a shape"
