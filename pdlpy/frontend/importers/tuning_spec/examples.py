"""IREE's matchers that hold an example of what they take: one op's regions, or a DAG of ops."""

from textwrap import dedent, indent
from typing import NamedTuple

from pdlpy.analysis.attributes import attributes_of
from pdlpy.analysis.canonical_body.tracing import Traced, Untraced, trace
from pdlpy.dialects.registry import definition_of
from pdlpy.frontend.importers import iree_natives
from pdlpy.frontend.importers.rule_ops import UnsupportedError, blaming, body, require_read
from pdlpy.ir.nodes import Op, Value
from pdlpy.rules import build
from pdlpy.rules import builtins as fn
from pdlpy.rules.model import Term
from pdlpy.rules.rule import Test
from pdlpy.rules.terms import literal, make_term

_NAME_ONLY = "match.operation_name_only"


def same_regions(matcher: Op, target: Term) -> list[Term]:
    example, *others = _examples(matcher)
    traced = _traced(example)
    if others or not traced.outline.regions:
        raise UnsupportedError(matcher, f"{matcher.name} must hold one op, which has a region")
    if traced.captured:
        raise _never(example, f"its body uses {traced.captured[0].name}, which is outside it")
    return [make_term(fn.SAME, make_term(fn.BODY, target), traced.outline)]


class Dag(NamedTuple):
    tests: list[Test]
    inputs: list[Term]  # for each argument of the example
    values: dict[Value, Term]  # what stands for each value that the example's ops take


def same_dag(matcher: Op, root: Term) -> Dag:
    walk = _Walk()
    pending = [(_examples(matcher)[-1], root)]
    while pending:
        example, op = pending.pop()
        with blaming(example):
            pending += walk.visit(example, op)
    walk.pair_captured()
    arguments = matcher.regions[0].blocks[0].arguments
    if unused := [argument for argument in arguments if argument not in walk.values]:
        raise _never(matcher, f"no op that it compares takes {unused[0].name}")
    return Dag(walk.tests, [walk.values[argument] for argument in arguments], walk.values)


class _Walk:
    """From the root to the producers, in IREE's order, on which a body's outer values depend."""

    def __init__(self) -> None:
        self.tests: list[Test] = []
        self.ops: dict[Op, Term] = {}
        self.values: dict[Value, Term] = {}
        self.captured: dict[Op, tuple[Value, ...]] = {}

    def require(self, example: Op, *conditions: Term) -> None:
        self.tests += [Test(condition, example.location) for condition in conditions]

    def visit(self, example: Op, op: Term) -> list[tuple[Op, Term]]:
        """Returns the producers that are still to be compared."""
        require_read(example)
        if example in self.ops:
            self.require(example, make_term(fn.SAME, op, self.ops[example]))
            return []
        self.require(example, iree_natives.has_name(op, example.name))
        if example.attribute(_NAME_ONLY):
            return []
        self.ops[example] = op
        self.compare(example, op)
        producers = []
        for index, value in enumerate(example.operands):
            operand = make_term(fn.OPERAND, op, index)
            if value.type is None:
                raise UnsupportedError(example, f"the type of {value.name} is not known")
            self.require(example, *iree_natives.casts_to(operand, value.type))
            first = self.values.setdefault(value, operand)
            if value.definition:  # IREE does not ask which of the producer's results it is
                producers.append((value.definition, make_term(fn.DEFINER, operand)))
            elif first is not operand:
                self.require(example, make_term(fn.SAME, operand, first))
        return producers

    def compare(self, example: Op, op: Term) -> None:
        attributes, definition = attributes_of(example), definition_of(example)
        self.require(
            example,
            make_term(fn.EQ, make_term(fn.OPERAND_COUNT, op), len(example.operands)),
            make_term(fn.EQ, make_term(fn.RESULT_COUNT, op), len(example.results)),
            build.equals(make_term(fn.ATTR_NAMES, op), literal(tuple(sorted(attributes)))),
            *(iree_natives.has_value(op, key, attribute) for key, attribute in attributes.items()),
        )
        if example.regions or definition.traits.has_regions or not definition.is_known:
            traced = _traced(example)
            self.captured[example] = traced.captured
            self.require(example, make_term(fn.SAME, make_term(fn.BODY, op), traced.outline))

    def pair_captured(self) -> None:
        """IREE compares bodies last op first, and knows only the results of the ops so far."""
        known: set[Op | None] = set()
        for example, op in reversed(self.ops.items()):
            for index, value in enumerate(self.captured.get(example, ())):
                if value.definition is None or value.definition not in known:
                    source = "the result of an op that it reaches later through operands"
                    raise _never(example, f"its body uses {value.name}, which is not {source}")
                found = make_term(fn.CAPTURED, op, index)
                wanted = make_term(fn.RESULT, self.ops[value.definition], value.index)
                self.require(example, make_term(fn.SAME, found, wanted))
            known.add(example)


def example_module(matcher: Op) -> str:
    """The example as a function, which `check` can try as a witness."""
    ops = _examples(matcher)
    source, arguments = matcher.part.source.text, matcher.regions[0].blocks[0].arguments
    signature = ", ".join(f"{argument.name}: {argument.type}" for argument in arguments)
    texts = (
        " " * (op.location.column - 1) + source[op.offset : op.span.end] for op in ops if op.span
    )
    inside = indent(dedent("\n".join(texts)), "  ")
    function = f"func.func @witness({signature}) {{\n{inside}\n  return\n}}\n"
    return "\n".join([*matcher.part.aliases.definitions_for(function), function])


def _examples(matcher: Op) -> list[Op]:
    ops = [op for op in body(matcher) if op.name != "transform.yield"]
    if not ops:
        raise UnsupportedError(matcher, f"{matcher.name} holds no op to compare with")
    return ops


def _traced(example: Op) -> Traced:
    found = trace(example)
    if isinstance(found, Untraced):
        raise UnsupportedError(
            found.cause if isinstance(found.cause, Op) else example, found.reason
        )
    return found


def _never(op: Op, reason: str) -> UnsupportedError:
    return UnsupportedError(op, f"IREE matches no op with this {op.name}: {reason}")
