"""Runs one matcher and its action on symbolic handles, which gives a rule."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from pdlpy import limits
from pdlpy.dialects.registry import definition_of
from pdlpy.facts.operands import integers
from pdlpy.formats import iree_natives
from pdlpy.formats.rule_ops import (
    UnsupportedError,
    blaming,
    body,
    one,
    optional,
    require_read,
    required,
    strings,
)
from pdlpy.formats.tuning_spec.examples import example_module, same_dag, same_regions
from pdlpy.formats.tuning_spec.loops import Loops
from pdlpy.formats.tuning_spec.meanings import MATCHERS
from pdlpy.formats.tuning_spec.parameters import compared
from pdlpy.formats.tuning_spec.searches import count_found
from pdlpy.ir.nodes import Op, Value
from pdlpy.rules import build
from pdlpy.rules import builtins as fn
from pdlpy.rules.model import Term
from pdlpy.rules.rule import Annotate, Rule, Test
from pdlpy.rules.sorts import ATTR, OP, VALUE, Sort
from pdlpy.rules.terms import ROOT, literal, term

CONFIG_KEYS = ("lowering_config", "compilation_info")
_MOST_STEPS = 10_000


class Several(NamedTuple):
    """A handle to any number of ops or values, of which only that number can be asked."""

    length: Term


Handle = Term | Loops | Several
FindSequence = Callable[[Op, str], Op]  # from the op that names one, and that name


def has_no_config(op: Term) -> list[Term]:
    return [build.negate(build.has(op, key)) for key in CONFIG_KEYS]


class Translation:
    """The tests and actions that the steps so far have asked for."""

    def __init__(self, find: FindSequence, listing: Op) -> None:
        self.find = find
        self.listing = listing
        self.tests: list[Test] = []
        self.actions: list[Annotate] = []
        self.bindings: dict[str, Term] = {}
        self.examples: list[str] = []
        self.acting = False
        self.steps = 0

    def rule(self, matcher: str, action: str, priority: int, name: str) -> Rule:
        yielded = self.call(self.listing, matcher, [ROOT], 0)
        self.acting = True
        self.call(self.listing, action, yielded, 0)
        place = self.find(self.listing, matcher).location
        tests = (Test(term(fn.IS_READ, ROOT), place), *build.close_searches(self.tests))
        rule = Rule(name, priority, tests, tuple(self.actions), self.bindings, (ROOT,), place)
        return replace(rule, examples=tuple(self.examples))

    def call(self, caller: Op, name: str, arguments: list[Handle], depth: int) -> list[Handle]:
        sequence = self.find(caller, name)
        if depth > limits.INCLUDE_DEPTH:
            raise UnsupportedError(
                caller, f"includes nest past the limit of {limits.INCLUDE_DEPTH}"
            )
        parameters = sequence.regions[0].blocks[0].arguments
        if len(parameters) != len(arguments):
            raise UnsupportedError(sequence, f"@{name} is given {len(arguments)} arguments")
        handles = dict(zip(parameters, arguments))
        for op in body(sequence):
            require_read(op)
            self.steps += 1
            if self.steps > _MOST_STEPS or not all(value in handles for value in op.operands):
                raise UnsupportedError(op, "this uses an undefined handle, or expands too far")
            given = [handles[value] for value in op.operands]
            if op.name == "transform.yield":
                return given
            with blaming(op):
                handles |= zip(op.results, self.step(op, given, depth))
        return []

    def step(self, op: Op, given: list[Handle], depth: int) -> Sequence[Handle]:
        match op.name.removeprefix("transform."):
            case "include":
                mode = op.attribute(key := "failure_propagation_mode")
                if mode and definition_of(op).kind_of(key).word_for(mode) != "propagate":
                    raise UnsupportedError(op, "only failures(propagate) is supported")
                return self.call(op, required(op, "target", "symbol"), given, depth + 1)
            case "param.constant" if value := op.attribute("value"):
                return [literal(value)]
            case "annotate" if self.acting and given:
                value_term = (
                    self.handle(op, given[1:], ATTR) if given[1:] else term(fn.MLIR, "unit")
                )
                entry = literal(required(op, "name", "string")), value_term
                self.actions.append(Annotate(self.handle(op, given, OP), (entry,), op.location))
                return []
            case "get_operand":
                positions = integers(op.attribute("raw_position_list"))
                plain = not (op.attribute("is_all") or op.attribute("is_inverted"))
                if not plain or len(positions) != 1:
                    raise UnsupportedError(op, "only one operand, by its position, is supported")
                owner, position = self.handle(op, given, OP), positions[0]
                from_end = term(fn.SUB, term(fn.OPERAND_COUNT, owner), -position)
                operand = term(fn.OPERAND, owner, from_end if position < 0 else position)
                self.require(op, [term(fn.PRESENT, operand)])
                self.name(one(op, op.results), operand)
                return [operand]
            case "get_producer_of_operand":
                position = required(op, "operand_number", "integer")
                if position < 0:
                    raise UnsupportedError(op, "an operand's number cannot be negative here")
                operand = term(fn.OPERAND, self.handle(op, given, OP), position)
                producer = term(fn.DEFINER, operand)
                self.require(op, [term(fn.PRESENT, operand), term(fn.PRESENT, producer)])
                self.name(one(op, op.results), producer)
                return [producer]
            case "iree.match.cast_compatible_dag_from_root" if not self.acting:
                return self.dag(op, self.handle(op, given, OP))
            case "structured.match" if not self.acting:
                return [Several(count_found(op, self.handle(op, given, OP)))]
            case "num_associations" if given:
                return [literal(1) if isinstance(given[0], Term) else given[0].length]
            case name if name in MATCHERS:
                tests, results = MATCHERS[name](op, self.handle(op, given, OP))
                self.require(op, tests)
                return results
        self.require(op, self.conditions(op, given))
        return []

    def conditions(self, op: Op, given: list[Handle]) -> list[Term]:
        match op.name.removeprefix("transform.").removeprefix("iree.match."):
            case "match.operation_name":
                name = term(fn.NAME, self.handle(op, given, OP))
                return [build.any_of(term(fn.SAME, name, one) for one in strings(op, "op_names"))]
            case "has_no_lowering_config":
                return has_no_config(self.handle(op, given, OP))
            case "cast_compatible_type":
                target_type = required(op, "target_type", "type")
                return iree_natives.casts_to(self.handle(op, given, VALUE), target_type)
            case "dim_is_multiple_of":
                divisor = literal(required(op, "size", "integer"))
                return iree_natives.is_multiple(self.size(op, given), divisor)
            case "dim_bounds":
                bounds = (optional(op, key, "integer") for key in ("lower_bound", "upper_bound"))
                low, high = (None if bound is None else literal(bound) for bound in bounds)
                return iree_natives.is_between(self.size(op, given), low, high)
            case "regions":
                self.examples.append(example_module(op))
                return same_regions(op, self.handle(op, given, OP))
            case "match.param.cmpi":
                lists = [one for one in given if not isinstance(one, Several)]
                if len(lists) != 2:
                    raise UnsupportedError(op, f"{op.name} needs two parameters")
                kind, predicate = definition_of(op).kind_of("predicate"), op.attribute("predicate")
                return compared(kind.word_for(predicate) if predicate else None, *lists)
            case "dims_equal" if given and isinstance(given[0], Loops):
                return given[0].equal(integers(op.attribute("expected_values")))
        raise UnsupportedError(op, f"{op.name} is not supported here")

    def dag(self, op: Op, root: Term) -> list[Handle]:
        tests, inputs, values = same_dag(op, root)
        self.tests += tests
        self.examples.append(example_module(op))
        for value, found in values.items():
            self.name(value, found)
        count = term(fn.RESULT_COUNT, root)
        is_one = any(test.term is term(fn.EQ, count, 1) for test in tests)
        return [
            inputs[0] if len(inputs) == 1 else Several(literal(len(inputs))),
            term(fn.RESULT, root, 0) if is_one else Several(count),
        ]

    def require(self, op: Op, conditions: list[Term]) -> None:
        if self.acting:
            raise UnsupportedError(op, f"{op.name} is supported in a matcher, not in an action")
        self.tests += [Test(condition, op.location) for condition in conditions]

    def name(self, value: Value, found: Term) -> None:
        if not value.name[1:2].isdigit():
            self.bindings[value.name[1:]] = found

    def size(self, op: Op, given: list[Handle]) -> Term:
        return build.size(self.handle(op, given, VALUE), required(op, "dim", "integer"))

    @staticmethod
    def handle(op: Op, given: Sequence[Handle], sort: Sort) -> Term:
        if given and isinstance(given[0], Several):
            raise UnsupportedError(
                op, f"{op.name} is not supported on a handle that can hold several"
            )
        if not given or not isinstance(given[0], Term) or given[0].sort != sort:
            raise UnsupportedError(op, f"{op.name} needs {sort.description} here")
        return given[0]
