"""Runs one matcher and its action on symbolic handles, which gives a rule."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial

from pdlpy import limits
from pdlpy.analysis.operands import integers
from pdlpy.dialects.registry import definition_of, shipped
from pdlpy.frontend.importers import iree_natives
from pdlpy.frontend.importers.rule_ops import (
    UnsupportedError,
    blaming,
    body,
    optional,
    require_read,
    required,
    single,
    strings,
)
from pdlpy.frontend.importers.tuning_spec import body_check
from pdlpy.frontend.importers.tuning_spec.examples import example_module, same_dag, same_regions
from pdlpy.frontend.importers.tuning_spec.loops import Loops
from pdlpy.frontend.importers.tuning_spec.meanings import MATCHERS, Matched
from pdlpy.frontend.importers.tuning_spec.parameters import compared
from pdlpy.frontend.importers.tuning_spec.searches import SearchCount, found_by
from pdlpy.ir.nodes import Op, Value
from pdlpy.ir.types import is_float, is_integer
from pdlpy.records import frozen
from pdlpy.rules import build
from pdlpy.rules import builtins as fn
from pdlpy.rules.builtins.ops import OPERAND_SIDE, RESULT_SIDE, Side
from pdlpy.rules.meanings.contraction import CONTRACTION
from pdlpy.rules.meanings.convolution import CONVOLUTION
from pdlpy.rules.meanings.functions import operand_type
from pdlpy.rules.model import Term
from pdlpy.rules.pattern_graph import PatternGraph
from pdlpy.rules.rule import Annotate, Rule, Test
from pdlpy.rules.sorts import ATTR, INT, OP, VALUE, Sort
from pdlpy.rules.terms import ROOT, literal, make_term

CONFIG_KEYS = ("lowering_config", "compilation_info")
_FAILURE_MODE = "failure_propagation_mode"
_MOST_STEPS = 10_000


@frozen
class Several:
    """A handle to any number of ops or values, of which only that number can be asked."""

    length: Term


Handle = Term | Loops | Several | SearchCount
FindSequence = Callable[[Op, str], Op]  # from the op that names one, and that name


def has_no_config(op: Term) -> list[Term]:
    return [build.negate(build.has(op, key)) for key in CONFIG_KEYS]


class EntryTranslation:
    """The tests and actions that the steps so far have asked for."""

    def __init__(self, find: FindSequence, listing: Op, seen: dict[Hashable, Matched]) -> None:
        self.find = find
        self.listing = listing
        self.seen = seen  # shared by the entries of a spec, which repeat most of their steps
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
        tests = (Test(make_term(fn.IS_READ, ROOT), place), *build.close_searches(self.tests))
        actions, examples = tuple(self.actions), tuple(self.examples)
        return Rule(
            name, priority, tests, actions, self.bindings, (ROOT,), place, examples=examples
        )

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
            given = [handles[value] for value in op.operand_list if value in handles]
            if self.steps > _MOST_STEPS or len(given) < len(op.operand_list):
                raise UnsupportedError(op, "this uses an undefined handle, or expands too far")
            if op.name == "transform.yield":
                return given
            with blaming(op):
                handles |= zip(op.results, self.step(op, given, depth))
        return []

    def step(self, op: Op, given: list[Handle], depth: int) -> Sequence[Handle]:
        match op.name.removeprefix("transform."):
            case "include":
                return self.include(op, given, depth)
            case "param.constant" if value := op.attribute("value"):
                return [literal(value)]
            case "annotate" if self.acting and given:
                value_term = (
                    self.handle(op, given[1:], ATTR) if given[1:] else make_term(fn.MLIR, "unit")
                )
                entry = literal(required(op, "name", "string")), value_term
                self.actions.append(Annotate(self.handle(op, given, OP), (entry,), op.location))
                return []
            case "get_operand":
                return [self.part(op, self.handle(op, given, OP), OPERAND_SIDE)]
            case "get_result":
                return [self.part(op, self.handle(op, given, OP), RESULT_SIDE)]
            case "get_producer_of_operand":
                position = required(op, "operand_number", "integer")
                if position < 0:
                    raise UnsupportedError(op, "an operand's number cannot be negative here")
                operand = make_term(fn.OPERAND, self.handle(op, given, OP), position)
                producer = make_term(fn.DEFINER, operand)
                self.require(op, [make_term(fn.PRESENT, operand), make_term(fn.PRESENT, producer)])
                self.name(single(op, op.results), producer)
                return [producer]
            case "iree.match.cast_compatible_dag_from_root" if not self.acting:
                return self.dag(op, self.handle(op, given, OP))
            case "structured.match" if not self.acting:
                target = self.handle(op, given, OP)
                return [found_by(op, target, self.has_no_regions(target))]
            case "merge_handles" if op.attribute("deduplicate") and len(given) == 2:
                first, second = given
                if isinstance(second, SearchCount) and second.target is first:
                    return [second.with_target()]
            case "num_associations" if given:
                return [literal(1) if isinstance(given[0], Term) else given[0].length]
        tests, results = self.asked(op, given)
        self.require(op, tests)
        return results

    def asked(self, op: Op, given: list[Handle]) -> Matched:
        """Ops with the same text share one parse, and on the same handles they ask the same."""
        key = op.name, op.part, id(op.parsed()), *given
        found = self.seen.get(key)
        if found is None or op.regions:
            if matcher := MATCHERS.get(op.name.removeprefix("transform.")):
                found = matcher(op, self.handle(op, given, OP))
            else:
                found = Matched(self.conditions(op, given), [])
            self.seen[key] = found
        return found

    def include(self, op: Op, given: list[Handle], depth: int) -> Sequence[Handle]:
        name, mode = required(op, "target", "symbol"), op.attribute(_FAILURE_MODE)
        if mode and definition_of(op).kind_of(_FAILURE_MODE).word_for(mode) != "propagate":
            return [self.attempt(op, name, given, depth)]
        has_its_name = name in (body_check.FOR_FLOATS, body_check.FOR_INTEGERS)
        if has_its_name and self.is_body_check(op, name, given):
            return []
        return self.call(op, name, given, depth + 1)

    def is_body_check(self, op: Op, name: str, given: list[Handle]) -> bool:
        """Whether it asks only what the op's meaning says already."""
        target = self.handle(op, given, OP)
        graph = self.graph()
        total = graph.constants.get(make_term(fn.DTYPE, operand_type(target, 2)))
        is_its_kind = is_float if name == body_check.FOR_FLOATS else is_integer
        return (
            graph.meanings.get(target) in (CONTRACTION, CONVOLUTION)
            and total is not None
            and is_its_kind(total.value)
            and body_check.is_intact(partial(self.find, op))
        )

    def attempt(self, op: Op, name: str, given: list[Handle], depth: int) -> Several:
        """How `not` is said: a sequence that only includes another gives nothing if that fails."""
        steps = body(self.find(op, name))
        shape = [step.name for step in steps]
        is_attempt = (
            shape == ["transform.include", "transform.yield"]
            and steps[1].operands == steps[0].results
        )
        if self.acting or not is_attempt or len(op.results) != 1:
            raise UnsupportedError(op, "only failures(propagate) is supported")
        before = len(self.tests)
        self.handle(op, self.call(op, name, given, depth + 1), OP)
        passes = build.all_of(test.term for test in self.tests[before:])
        del self.tests[before:]
        return Several(make_term(fn.IF, passes, 1, 0, sort=INT))

    def part(self, op: Op, owner: Term, side: Side) -> Handle:
        """An operand or a result."""
        positions = integers(op.attribute("raw_position_list"))
        count = make_term(side.length, owner)
        if op.attribute("is_all"):
            return Several(count)
        if op.attribute("is_inverted") or len(positions) != 1:
            raise UnsupportedError(op, f"only one {side.one}, by its position, is supported")
        from_end = make_term(fn.SUB, count, -positions[0])
        found = make_term(side.one, owner, from_end if positions[0] < 0 else positions[0])
        self.require(op, [make_term(fn.PRESENT, found)])
        self.name(single(op, op.results), found)
        return found

    def graph(self) -> PatternGraph:
        """Of the tests so far."""
        return PatternGraph(test.term for test in self.tests)

    def has_no_regions(self, op: Term) -> bool:
        definition = shipped(self.graph().name(op) or "")
        return definition.is_known and not definition.traits.has_regions

    def conditions(self, op: Op, given: list[Handle]) -> list[Term]:
        match op.name.removeprefix("transform.").removeprefix("iree.match."):
            case "match.operation_name":
                target = self.handle(op, given, OP)
                return [iree_natives.has_name(target, *strings(op, "op_names"))]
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
                lists = [handle for handle in given if isinstance(handle, Term | Loops)]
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
        count = make_term(fn.RESULT_COUNT, root)
        is_one = any(test.term is make_term(fn.EQ, count, 1) for test in tests)
        return [
            inputs[0] if len(inputs) == 1 else Several(literal(len(inputs))),
            make_term(fn.RESULT, root, 0) if is_one else Several(count),
        ]

    def require(self, op: Op, conditions: list[Term]) -> None:
        if self.acting:
            raise UnsupportedError(op, f"{op.name} is supported in a matcher, not in an action")
        place = op.location
        self.tests += [Test(condition, place) for condition in conditions]

    def name(self, value: Value, found: Term) -> None:
        if not value.name[1:2].isdigit():
            self.bindings[value.name[1:]] = found

    def size(self, op: Op, given: list[Handle]) -> Term:
        return build.size(self.handle(op, given, VALUE), required(op, "dim", "integer"))

    @staticmethod
    def handle(op: Op, given: Sequence[Handle], sort: Sort) -> Term:
        if given and isinstance(given[0], Several | SearchCount):
            raise UnsupportedError(
                op, f"{op.name} is not supported on a handle that can hold several"
            )
        if not given or not isinstance(given[0], Term) or given[0].sort != sort:
            raise UnsupportedError(op, f"{op.name} needs {sort.description} here")
        return given[0]
