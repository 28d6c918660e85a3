"""Translates each `pdl.pattern` of a file to a rule."""

from collections.abc import Iterator, Sequence
from functools import partial

from pdlpy.frontend.importers import iree_natives
from pdlpy.frontend.importers.pdl.match import RESULTS, PdlMatch, maker
from pdlpy.frontend.importers.pdl.natives import missing_native, native_call, native_results
from pdlpy.frontend.importers.rule_ops import (
    RuleEntry,
    UnsupportedError,
    blaming,
    body,
    group,
    optional,
    require_read,
    required,
    single,
    strings,
    symbol_name,
)
from pdlpy.ir.literals.spell import to_attribute
from pdlpy.ir.nodes import Op, Value
from pdlpy.rules import build
from pdlpy.rules import builtins as fn
from pdlpy.rules.builtins.symbols import CALL, CALLEE, PLUGIN
from pdlpy.rules.meanings import meaning_asked
from pdlpy.rules.model import Term
from pdlpy.rules.natives import Natives
from pdlpy.rules.rule import Action, Annotate, Assign, Create, Erase, Replace, Rule, Test
from pdlpy.rules.sorts import ATTR, OP, STR, TYPE, VALUE, Sort
from pdlpy.rules.terms import ROOT, literal, make_term
from pdlpy.source import PdlError

_DERIVED = ("pdl.attribute", "pdl.type", "pdl.types", "pdl.result", "pdl.results", "pdl.range")
_MATCHED = (*_DERIVED, "pdl.operand", "pdl.operands", "pdl.operation")


def entries(ops: Sequence[Op], natives: Natives) -> Iterator[RuleEntry]:
    if lowered := next((op for op in ops if op.name.startswith("pdl_interp.")), None):
        raise PdlError(
            "pdl_interp is not supported; give the pdl that it came from", lowered.location
        )
    for number, op in enumerate((op for op in ops if op.name == "pdl.pattern"), 1):
        yield RuleEntry(symbol_name(op) or f"pattern_{number}", op, partial(_rule, op, natives))


def _rule(pattern: Op, natives: Natives, name: str) -> Rule:
    *matched, rewrite = body(pattern) or [pattern]
    if rewrite.name != "pdl.rewrite":
        raise UnsupportedError(rewrite, "a pattern must end with pdl.rewrite")
    for op in matched:
        if op.name not in (*_MATCHED, "pdl.apply_native_constraint"):
            raise UnsupportedError(op, f"{op.name} is not supported in a match")
    operations = [op for op in matched if op.name == "pdl.operation"]
    match = PdlMatch(natives)
    root = _root(rewrite, operations)
    match.bind(root, ROOT)
    match.reach(operations)
    for op in matched:
        if op.name == "pdl.apply_native_constraint":
            with blaming(op):
                match.constraint(op)
        elif op.name in RESULTS:
            match.result_exists(op)
    bindings = {
        value.name[1:]: found
        for value, found in match.terms.items()
        if not (found.constant or value.name[1:2].isdigit())
    }
    tests = _in_order(build.close_searches(match.steps))
    return Rule(
        name=name,
        priority=required(pattern, "benefit", "integer"),
        tests=(Test(make_term(fn.IS_READ, ROOT), maker(root).location), *tests),
        actions=tuple(_PdlRewrite(match, rewrite).actions()),
        bindings=bindings,
        ops=tuple(match.ops),
        location=pattern.location,
    )


def _in_order(tests: list[Test]) -> list[Test]:
    """A meaning's form goes first, as in the language, so that `explain` starts with it."""
    kept = [test for test in tests if test.term is not make_term(fn.PRESENT, ROOT)]
    return sorted(
        kept,
        key=lambda test: (
            not any(meaning_asked(arg) and arg.args == (ROOT,) for arg in test.term.args)
        ),
    )


def _root(rewrite: Op, operations: Sequence[Op]) -> Value:
    if named := group(rewrite, 0):
        if single(rewrite, named).definition not in operations:
            raise UnsupportedError(rewrite, "the root must be a pdl.operation of the match")
        return named[0]
    makers = (maker(value) for op in operations for value in group(op, 0))
    used = {source for op in makers if op.name in RESULTS for source in op.operands}
    unused = [value for op in operations for value in op.results if value not in used]
    if not unused:
        raise UnsupportedError(rewrite, "this pattern has no root operation")
    targets = {value for op in body(rewrite) for value in op.operands[:1]}
    return next((value for value in reversed(unused) if value in targets), unused[-1])


def _flattened(terms: Sequence[Term]) -> Iterator[Term]:
    for item in terms:
        yield from _flattened(item.args) if item.builtin in (fn.LIST_OF, fn.JOIN) else (item,)


class _PdlRewrite:
    def __init__(self, match: PdlMatch, rewrite: Op) -> None:
        self.match = match
        self.rewrite = rewrite
        self.ops = body(rewrite)

    def terms(self, values: Sequence[Value]) -> tuple[Term, ...]:
        return tuple(map(self.match.term_of, values))

    def spliced(self, values: Sequence[Value], sort: Sort) -> tuple[Term, ...]:
        terms = _flattened(self.terms(values))
        return tuple(build.convert(t, sort.list if t.sort.item else sort) for t in terms)

    def op(self, op: Op, values: Sequence[Value]) -> Term:
        return build.convert(self.match.term_of(single(op, values)), OP)

    def actions(self) -> Iterator[Action]:
        if external := optional(self.rewrite, "name", "string"):
            yield self.native(self.rewrite, external, (ROOT, *self.terms(group(self.rewrite, 1))))
        for op in self.ops:
            require_read(op)
            match op.name:
                case "pdl.operation":
                    yield self.create(op)
                case "pdl.erase":
                    yield Erase(self.op(op, op.operands), op.location)
                case "pdl.replace":
                    values = self.spliced(group(op, 2), VALUE)
                    if other := group(op, 1):
                        values = (make_term(fn.RESULTS, self.op(op, other), 0),)
                    yield Replace(self.op(op, group(op, 0)), values, op.location)
                case "pdl.apply_native_rewrite":
                    with blaming(op):
                        name = required(op, "name", "string")
                        if (
                            name == iree_natives.DISPATCH
                            and name not in self.match.natives.rewrites
                        ):
                            yield from self.dispatch(op)
                        else:
                            yield self.native(op, name, self.terms(op.operands))
                case name if name not in _DERIVED:
                    raise UnsupportedError(op, f"{name} is not supported in a rewrite")

    def native(self, op: Op, name: str, arguments: Sequence[Term]) -> Action:
        if name in self.match.natives.rewrites:
            call = native_call(op, name, self.match.natives, arguments)
            variable = self.match.variable(call.sort)
            self.match.terms |= zip(op.results, native_results(op, variable))
            return Assign(variable, call, op.location)
        if name != iree_natives.ANNOTATE:
            raise missing_native(op, name, "rewrites")
        if len(arguments) != 3:
            raise UnsupportedError(op, f"{name} takes an op, a name and an attribute")
        target, key, value = map(build.convert, arguments, (OP, STR, ATTR))
        return Annotate(target, ((key, value),), op.location)

    def dispatch(self, op: Op) -> Iterator[Action]:
        """A call of a plugin, whose results take the place of some values."""
        if len(op.operands) != 6:
            raise UnsupportedError(
                op, f"{iree_natives.DISPATCH} takes an op, a name and four ranges"
            )
        root, name = self.op(op, op.operands[:1]), build.convert(self.terms(op.operands)[1], STR)
        inputs, replaced, sizes, others = (self.spliced([one], VALUE) for one in op.operands[2:])
        if any(value.sort.item for value in (*inputs, *others)):
            raise UnsupportedError(op, "the operands of a plugin must be listed one by one")
        counts = literal(to_attribute([len(inputs), len(others)]))
        marks = (literal(CALLEE), make_term(fn.SYMBOL, name)), (literal(PLUGIN), counts)
        call, new = self.match.variable(OP), dict[Term, list[Term]]()
        for number, value in enumerate(replaced):
            results = new.setdefault(value.args[0], []) if value.builtin is fn.RESULT else None
            if results is None or value.args[1].value != len(results):
                raise UnsupportedError(op, "a plugin must replace the results of ops, in order")
            results.append(make_term(fn.RESULT, call, number))
        types = tuple(make_term(fn.TYPE_OF, value) for value in replaced)
        yield Create(call, literal(CALL), (*inputs, *others, *sizes), marks, types, op.location)
        yield from (Replace(old, tuple(values), op.location) for old, values in new.items())
        if root not in new:
            yield Erase(root, op.location)

    def create(self, op: Op) -> Action:
        name = required(op, "opName", "string")
        keys = map(literal, strings(op, "attributeValueNames"))
        attributes = tuple(zip(keys, (build.convert(t, ATTR) for t in self.terms(group(op, 1)))))
        operands, types = self.spliced(group(op, 0), VALUE), self.types(op, name)
        variable = self.match.terms[single(op, op.results)] = self.match.variable(OP)
        return Create(variable, literal(name), operands, attributes, types, op.location)

    def types(self, op: Op, name: str) -> tuple[Term, ...] | None:
        """Types left out come from the op that this replaces, or else from the reader's table."""
        given, made = group(op, 2), single(op, op.results)
        open_types = [value for value in given if self.is_open(value)]
        if given and not open_types:
            return self.spliced(given, TYPE)
        for other in self.ops:
            if other.name == "pdl.replace" and group(other, 1) == [made]:
                replaced = self.op(other, group(other, 0))
                for index, value in enumerate(given):
                    if value in open_types and maker(value).name == "pdl.type":
                        self.match.terms[value] = make_term(
                            fn.TYPE_OF, make_term(fn.RESULT, replaced, index)
                        )
                return (make_term(fn.TYPES_OF, make_term(fn.RESULTS, replaced, 0)),)
        if self.match.natives.catalog.find(name).implies_results:
            return None
        if given or any(made in other.operands and "result" in other.name for other in self.ops):
            raise UnsupportedError(op, f"the result types of the new {name} are not given")
        return ()

    def is_open(self, type_: Value) -> bool:
        op = maker(type_)
        constant = op.attribute("constantType") or op.attribute("constantTypes")
        return (
            op.name in ("pdl.type", "pdl.types") and not constant and type_ not in self.match.terms
        )
