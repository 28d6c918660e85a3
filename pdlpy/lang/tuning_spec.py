"""Translates each `@matcher -> @action` of an IREE tuning spec to a rule."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from pdlpy import limits
from pdlpy.facts.layout import ROLES, Layout, layout_of_maps
from pdlpy.facts.operands import integers
from pdlpy.ir.attributes import string_of
from pdlpy.ir.nodes import Block, Op, Value
from pdlpy.lang import iree_natives
from pdlpy.lang.rule_ops import (
    Entry,
    UnsupportedError,
    body,
    one,
    optional,
    require_read,
    required,
    strings,
    symbol_name,
)
from pdlpy.rules import build
from pdlpy.rules.functions import term
from pdlpy.rules.model import Annotate, Rule, Test
from pdlpy.rules.terms import FALSE, ROOT, Term, literal
from pdlpy.source import PdlError

_ENTRY_MARK, _ENTRY_NAME = "iree_codegen.tuning_spec_entrypoint", "__kernel_config"
_MOST_STEPS = 10_000


class _Loops(NamedTuple):
    """The sizes of a contraction's loops of one role, as the transform dialect hands them on."""

    op: Term
    role: str
    layout: Layout | None


_Handle = Term | _Loops
_Symbols = dict[tuple[Block | None, str | None], Op]


def entries(ops: Sequence[Op]) -> Iterator[Entry]:
    sequences = [op for op in ops if op.name == "transform.named_sequence"]
    if not sequences:
        return
    symbols: _Symbols = {(op.block, symbol_name(op)): op for op in sequences}
    starts = [
        op for op in sequences if symbol_name(op) == _ENTRY_NAME or op._attribute(_ENTRY_MARK)
    ]
    if len(starts) != 1:
        problem = f"a tuning spec needs one sequence named @{_ENTRY_NAME} or marked {_ENTRY_MARK}"
        raise PdlError(f"{problem}; this has {len(starts)}", (starts or sequences)[-1].location)
    try:
        listing = _foreach_match(starts[0])
        matchers, actions = (strings(listing, key) for key in ("matchers", "actions"))
    except UnsupportedError as error:
        raise PdlError(f"cannot honour this tuning spec: {error}", error.op.location) from None
    for position, (matcher, action) in enumerate(zip(matchers, actions)):
        translation = _Translation(symbols, listing)
        rank = len(matchers) - position
        yield Entry(matcher, listing, partial(translation.rule, matcher, action, rank))


def _foreach_match(start: Op) -> Op:
    steps = [op for op in body(start) if op.name != "transform.yield"]
    for position, op in enumerate(steps):
        if position or op.name != "transform.foreach_match":
            raise UnsupportedError(op, f"the entry point holds {op.name} beside one foreach_match")
    if not steps:
        raise UnsupportedError(start, "the entry point holds no transform.foreach_match")
    require_read(steps[0])
    if len(steps[0].operands) != 1 or steps[0]._attribute("restrict_root"):
        raise UnsupportedError(steps[0], "only a plain transform.foreach_match is supported")
    return steps[0]


class _Translation:
    """Runs a matcher and its action on symbolic handles."""

    def __init__(self, symbols: _Symbols, listing: Op) -> None:
        self.symbols = symbols
        self.listing = listing
        self.tests: list[Test] = []
        self.actions: list[Annotate] = []
        self.bindings: dict[str, Term] = {}
        self.acting = False
        self.steps = 0

    def rule(self, matcher: str, action: str, priority: int, name: str) -> Rule:
        yielded = self.call(self.listing, matcher, [ROOT], 0)
        self.acting = True
        self.call(self.listing, action, yielded, 0)
        place = self.symbols[_home(self.listing), matcher].location
        tests = (Test(term("is_read", ROOT), place), *build.close_searches(self.tests))
        return Rule(name, priority, tests, tuple(self.actions), self.bindings, (ROOT,), place)

    def call(self, caller: Op, name: str, arguments: list[_Handle], depth: int) -> list[_Handle]:
        sequence = self.symbols.get((_home(caller), name))
        if sequence is None or not sequence.regions:
            raise UnsupportedError(caller, f"@{name} is not defined in this module")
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
            handles |= zip(op.results, self.step(op, given, depth))
        return []

    def step(self, op: Op, given: list[_Handle], depth: int) -> Sequence[_Handle]:
        match op.name.removeprefix("transform."):
            case "include":
                mode = op._attribute("failure_propagation_mode")
                if mode and string_of(mode) != "propagate" and mode.value != 1:
                    raise UnsupportedError(op, "only failures(propagate) is supported")
                return self.call(op, required(op, "target", "symbol"), given, depth + 1)
            case "param.constant" if value := op._attribute("value"):
                return [literal(value)]
            case "annotate" if self.acting and given:
                value_term = (
                    self.handle(op, given[1:], "attr") if given[1:] else term("mlir", "unit")
                )
                entry = literal(required(op, "name", "string")), value_term
                self.actions.append(Annotate(self.handle(op, given, "op"), (entry,), op.location))
                return []
            case "get_operand":
                positions = integers(op._attribute("raw_position_list"))
                plain = not (op._attribute("is_all") or op._attribute("is_inverted"))
                if not plain or len(positions) != 1 or positions[0] < 0:
                    raise UnsupportedError(op, "only one operand, by its position, is supported")
                operand = term("operand", self.handle(op, given, "op"), positions[0])
                self.require(op, [term("present", operand)])
                self.name(one(op, op.results), operand)
                return [operand]
            case "iree.match.contraction":
                return self.contraction(op, self.handle(op, given, "op"))
        self.require(op, self.conditions(op, given))
        return []

    def conditions(self, op: Op, given: list[_Handle]) -> list[Term]:
        match op.name.removeprefix("transform.").removeprefix("iree.match."):
            case "match.operation_name":
                name = term("name", self.handle(op, given, "op"))
                return [build.any_of(term("same", name, one) for one in strings(op, "op_names"))]
            case "has_no_lowering_config":
                keys, target = ("lowering_config", "compilation_info"), self.handle(op, given, "op")
                return [build.negate(build.has(target, key)) for key in keys]
            case "cast_compatible_type":
                target_type = required(op, "target_type", "type")
                return iree_natives.casts_to(self.handle(op, given, "value"), target_type)
            case "dim_is_multiple_of":
                divisor = literal(required(op, "size", "integer"))
                return iree_natives.is_multiple(self.size(op, given), divisor)
            case "dim_bounds":
                bounds = (optional(op, key, "integer") for key in ("lower_bound", "upper_bound"))
                low, high = (None if bound is None else literal(bound) for bound in bounds)
                return iree_natives.is_between(self.size(op, given), low, high)
            case "dims_equal" if given and isinstance(given[0], _Loops):
                return _loops_equal(given[0], integers(op._attribute("expected_values")))
        raise UnsupportedError(op, f"{op.name} is not supported here")

    def contraction(self, op: Op, target: Term) -> list[_Handle]:
        keys = "lhs_type", "rhs_type", "output_type"
        dtypes = [literal(required(op, key, "type")) for key in keys]
        maps = op._attribute("indexing_maps")
        self.require(op, iree_natives.is_contraction(target, dtypes, maps))
        return [_Loops(target, role, layout_of_maps(maps) if maps else None) for role in ROLES]

    def require(self, op: Op, conditions: list[Term]) -> None:
        if self.acting:
            raise UnsupportedError(op, f"{op.name} is supported in a matcher, not in an action")
        self.tests += [Test(condition, op.location) for condition in conditions]

    def name(self, value: Value, found: Term) -> None:
        if not value.name[1:2].isdigit():
            self.bindings[value.name[1:]] = found

    def size(self, op: Op, given: list[_Handle]) -> Term:
        return build.size(self.handle(op, given, "value"), required(op, "dim", "integer"))

    @staticmethod
    def handle(op: Op, given: Sequence[_Handle], sort: str) -> Term:
        if not given or not isinstance(given[0], Term) or given[0].sort != sort:
            raise UnsupportedError(op, f"{op.name} needs {build.describe_sort(sort)} here")
        return given[0]


def _home(op: Op) -> Block | None:
    """The block that holds the sequence that `op` is in, and so the symbols that it can name."""
    return op.parent.block if op.parent else None


def _loops_equal(loops: _Loops, expected: list[int]) -> list[Term]:
    """A size of -1 stands for any."""
    op, role, layout = loops
    wanted = [(index, size) for index, size in enumerate(expected) if size != -1]
    if layout is None:
        sizes = [term("eq", term("loop_dim", op, role, index), size) for index, size in wanted]
        return [term("eq", term("loop_count", op, role), len(expected)), *sizes]
    places = [layout.places(loop)[0] for loop in layout.loops if layout.role(loop) == role]
    if len(places) != len(expected):
        return [FALSE]
    found = [(term("operand_size", op, *places[index]), size) for index, size in wanted]
    return [test for pair in found for test in iree_natives.is_written_as(*pair)]
