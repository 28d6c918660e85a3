"""Lowers the expressions of a rewrite that make something: ops, regions, calls and functions."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from pdlpy.dialects.attribute_kinds import is_float_kind
from pdlpy.dialects.definition import OpDefinition
from pdlpy.dialects.summaries import ValueRule
from pdlpy.dialects.type_rules import TypeOfAttribute
from pdlpy.frontend import syntax
from pdlpy.frontend.lower import truncation
from pdlpy.frontend.lower.expressions import Expressions, blaming
from pdlpy.frontend.lower.regions import check_ending
from pdlpy.frontend.lower.scope import Scope
from pdlpy.frontend.syntax import Expression, OpCall, Rest, Span, Statement, result_list
from pdlpy.ir.literals.spell import to_attribute
from pdlpy.rules import build
from pdlpy.rules import builtins as fn
from pdlpy.rules.builtins.rewriting import CONVERTED, INLINE, OUTLINE
from pdlpy.rules.builtins.symbols import CALL, CALLEE, LIBRARIES
from pdlpy.rules.model import Builtin, Calling, Term
from pdlpy.rules.rule import (
    Action,
    Assign,
    Attributes,
    Branch,
    Create,
    NewRegion,
)
from pdlpy.rules.sorts import ATTR, OP, OPS, REGION, STR, TYPE, VALUE, VALUES, Sort
from pdlpy.rules.terms import listed, literal, make_term


class Making(Expressions, ABC):
    """An expression that makes an op adds an action, and gives a variable."""

    def __init__(self) -> None:
        self._actions: list[Action] = []
        self.outlines_at: Span | None = None

    @abstractmethod
    def _block(self, statements: Sequence[Statement | OpCall], scope: Scope) -> tuple[Action, ...]:
        """A new region holds statements."""

    def _assigned(self, value: Term, span: Span, scope: Scope) -> Term:
        variable = scope.loading.variable(value.sort)
        self._actions.append(Assign(variable, value, span.location))
        return variable

    def _attributes(self, written: Sequence[syntax.Entry], scope: Scope) -> Attributes:
        entries = {}
        for entry in written:
            key, value = entry.key, entry.value
            if entry.default:
                raise entry.default.span.error("`default` belongs in an op that is matched")
            name = self.text(key, scope)
            if name in entries:
                raise key.span.error(f"the attribute {key.written} is set twice")
            entries[name] = self.term(value, scope, ATTR) if value else make_term(fn.MLIR, "unit")
        return tuple(entries.items())

    def _passed_on(self, written: Sequence[syntax.Entry | Rest], scope: Scope) -> tuple[Term, ...]:
        spread = (rest.items for rest in written if isinstance(rest, Rest) and rest.items)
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
            syntax.Entry(
                entry.span, entry.key, self.attribute_value(entry, definition), entry.default
            )
            for entry in named_entries(node.attributes)
        ]
        entries = self._attributes(written, scope)
        for entry in written:
            if entry.value and _may_be_a_float(entry.key.written, definition, types, scope):
                truncation.forbid([entry.value], scope)
        passed_on = self._passed_on(node.attributes, scope)
        regions = tuple(self._region(region, name.value or "", scope) for region in node.regions)
        place = node.span.location
        self._actions.append(
            Create(variable, name, values, entries, types, place, passed_on, regions)
        )
        return variable

    def _region(self, node: syntax.Region, owner: str, scope: Scope) -> NewRegion:
        if node.kept:
            return NewRegion((), (), (), self.term(node.kept, scope, REGION))
        check_ending(node, owner, scope)
        inner, variables, types = scope.inner(), [], []
        for entry in node.arguments:
            name, type_, sort = _argument(entry, is_last=entry is node.arguments[-1])
            variables.append(scope.loading.variable(sort))
            types.append(self.term(type_, scope, TYPE) if type_ else None)
            if name and name.text != "_":
                inner.declare(name, variables[-1])
        return NewRegion(tuple(variables), tuple(types), self._block(node.body, inner))

    def named(self, node: syntax.Named, scope: Scope) -> Term:
        value = self.term(node.value, scope)
        scope.declare(node.name, value)
        return value

    def maker(self, node: syntax.Call, scope: Scope) -> Term:
        if node.name.text == "call":
            return self._call_of(node, scope, None)
        return (self._inline if node.name.text == "inline" else self._outline)(node, scope)

    def converted_values(self, values: Term, node: syntax.Call, scope: Scope) -> Term:
        return self._assigned(make_term(CONVERTED, values), node.span, scope)

    def _inline(self, node: syntax.Call, scope: Scope) -> Term:
        if not node.arguments:
            raise node.span.error("write inline(region, arguments...)")
        region = self.term(node.arguments[0], scope, REGION)
        values = build.joined([listed([], VALUES), *self.spliced(node.arguments[1:], scope, VALUE)])
        return self._assigned(make_term(INLINE, region, values), node.span, scope)

    def _outline(self, node: syntax.Call, scope: Scope) -> Term:
        if len(node.arguments) < 2:
            raise node.span.error('write outline("name", op, inputs...)')
        name, last, *inputs = node.arguments
        ops = self.term(last, scope)
        with blaming(last.span):
            ops = build.convert(ops, OPS) if ops.sort.item else listed([build.convert(ops, OP)])
        values = build.joined([listed([], VALUES), *self.spliced(inputs, scope, VALUE)])
        self.outlines_at = node.span
        outlined = make_term(OUTLINE, self._function_name(name, scope), ops, values)
        return self._assigned(outlined, node.span, scope)

    def _function_name(self, node: Expression, scope: Scope) -> Term:
        name = self.term(node, scope, STR)
        start = name.args[0] if name.builtin is fn.TEXT else name
        if start.constant and str(start.value).startswith("@"):
            raise node.span.error("the @ would become a part of the name; leave it out")
        return name

    def _call_of(self, node: syntax.Call, scope: Scope, types: tuple[Term, ...] | None) -> Term:
        if not node.arguments:
            raise node.span.error('write call("name", operands...)')
        with blaming(node.arguments[0].span):
            callee = make_term(fn.SYMBOL, self._function_name(node.arguments[0], scope))
        operands = self.spliced(node.arguments[1:], scope, VALUE)
        if node.results:
            types = self.spliced(result_list(node.results), scope, TYPE)
        variable, place = scope.loading.variable(OP), node.span.location
        entries: Attributes = ((literal(CALLEE), callee),)
        if texts := [
            text
            for text, names in scope.loading.libraries.items()
            if not callee.constant or (callee.value and callee.value.value in names)
        ]:
            entries += ((literal(LIBRARIES), literal(to_attribute(texts))),)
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
        variable, place = (
            scope.loading.variable(self.sort_of_arms(first, second)),
            then.span.location,
        )
        blocks = [
            (*arm, Assign(variable, outcome, place)) for arm, outcome in zip(arms, (first, second))
        ]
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


def _may_be_a_float(
    key: str, definition: OpDefinition, types: Sequence[Term] | None, scope: Scope
) -> bool:
    """Whether this attribute of a new op is a float, or the value of a constant that can be one."""
    results = definition.signature.results if definition.signature else ()
    if definition.value == ValueRule("constant", key) or any(
        group.type == TypeOfAttribute(key) for group in results
    ):
        return truncation.may_hold_floats(types[0] if types else None, scope)
    return is_float_kind(definition.kind_of(key))


def named_entries(written: Sequence[syntax.Entry | Rest]) -> list[syntax.Entry]:
    return [entry for entry in written if isinstance(entry, syntax.Entry)]


def may_have_results(node: OpCall, scope: Scope) -> bool:
    """An op with no definition that stands alone on a line is taken to have none."""
    name = _written_name(node)
    return scope.loading.natives.catalog.find(name).implies_results or name == CALL


def follows_from_operands(node: Expression, scope: Scope) -> bool:
    """Whether this is a new op whose result types can be only what its operands make them."""
    if not (isinstance(node, OpCall) and node.operands):
        return False
    definition = scope.loading.natives.catalog.find(_written_name(node))
    return definition.implies_results and definition.traits.usual_result is None


def _written_name(node: OpCall) -> str:
    return node.name.written.strip('"') if isinstance(node.name, syntax.Text) else ""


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
