"""Translates each `@matcher -> @action` of an IREE tuning spec to a rule."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from pdlpy import limits
from pdlpy.dialects.registry import definition_of
from pdlpy.facts.operands import integers
from pdlpy.formats import iree_natives
from pdlpy.formats.rule_ops import (
    Entry,
    UnsupportedError,
    blaming,
    body,
    one,
    optional,
    require_read,
    required,
    strings,
    symbol_name,
)
from pdlpy.formats.tuning_spec.loops import Loops
from pdlpy.formats.tuning_spec.meanings import MATCHERS
from pdlpy.ir.nodes import Block, Op, Value
from pdlpy.rules import build
from pdlpy.rules import builtins as fn
from pdlpy.rules.model import Term
from pdlpy.rules.rule import Annotate, Rule, Test
from pdlpy.rules.sorts import ATTR, OP, VALUE, Sort
from pdlpy.rules.terms import ROOT, literal, term
from pdlpy.source import PdlError

_ENTRY_MARK, _ENTRY_NAME = "iree_codegen.tuning_spec_entrypoint", "__kernel_config"
_CONFIG_KEYS = ("lowering_config", "compilation_info")
_MOST_STEPS = 10_000


_Handle = Term | Loops


def entries(ops: Sequence[Op]) -> Iterator[Entry]:
    sequences = [op for op in ops if op.name == "transform.named_sequence"]
    if not sequences:
        return
    starts = [op for op in sequences if symbol_name(op) == _ENTRY_NAME or op.attribute(_ENTRY_MARK)]
    if not starts:
        problem = f"a tuning spec needs a sequence named @{_ENTRY_NAME} or marked {_ENTRY_MARK}"
        raise PdlError(problem, sequences[-1].location)
    spec = _Spec(ops)
    listed = list(spec.listed(starts))
    if not listed:
        raise PdlError("this entry point holds no transform.foreach_match", starts[0].location)
    for position, (name, op, translate) in enumerate(listed):
        yield Entry(name, op, partial(translate, len(listed) - position))


_Listed = tuple[str, Op, Callable[[int, str], Rule]]


class _Spec:
    """The lists of matchers that a spec runs, one after another if several specs are linked."""

    def __init__(self, ops: Sequence[Op]) -> None:
        holders = (op for op in ops if op.name in ("transform.named_sequence", "builtin.module"))
        self.symbols = {(op.block, symbol_name(op)): op for op in holders}
        self.entered: set[Op] = set()
        # For each list so far, whether all its entries leave a config on the ops that they take.
        self.configures: dict[Op, bool] = {}

    def sequence(self, caller: Op, name: str) -> Op:
        home = caller.parent.block if caller.parent else caller.block
        found = None
        for part in [name] if (home, name) in self.symbols else name.split("::@"):
            found = self.symbols.get((home, part))
            if found is None or not found.regions:
                raise UnsupportedError(caller, f"@{name} is not defined in this file")
            home = found.regions[0].blocks[0]
        assert found is not None
        return found

    def listed(self, starts: Sequence[Op]) -> Iterator[_Listed]:
        """As IREE links specs: each entry point in turn, unless an outer one includes it."""
        for start in sorted(starts, key=_outermost_first):
            if start not in self.entered:
                yield from self.run(start, 0)

    def run(self, sequence: Op, depth: int) -> Iterator[_Listed]:
        self.entered.add(sequence)
        name = symbol_name(sequence) or _ENTRY_NAME
        for op in (op for block in _blocks(sequence) for op in block.ops):
            try:
                require_read(op)
                if op.name == "transform.include":
                    included = self.sequence(op, required(op, "target", "symbol"))
                    if included in self.entered or depth > limits.INCLUDE_DEPTH:
                        raise UnsupportedError(op, "this runs a sequence twice, or nests too deep")
                    yield from self.run(included, depth + 1)
                elif op.name == "transform.foreach_match":
                    yield from self.pairs(op)
                elif op.name != "transform.yield":
                    raise UnsupportedError(op, f"{op.name} is not supported in an entry point")
            except UnsupportedError as error:
                yield f"a step of @{name}", op, partial(_refuse, error)

    def pairs(self, listing: Op) -> Iterator[_Listed]:
        if len(listing.operands) != 1 or listing.attribute("restrict_root"):
            problem = "transform.foreach_match is supported with one handle and no restrict_root"
            raise UnsupportedError(listing, problem)
        source = listing.operands[0].definition
        if source and source.name not in ("transform.foreach_match", "transform.include"):
            raise UnsupportedError(listing, f"this searches only what {source.name} finds")
        matchers, actions = (strings(listing, key) for key in ("matchers", "actions"))
        if len(matchers) != len(actions):
            raise UnsupportedError(listing, "each matcher needs one action")
        for matcher, action in zip(matchers, actions):
            yield matcher, listing, partial(self.rule, listing, matcher, action)

    def rule(self, listing: Op, matcher: str, action: str, priority: int, name: str) -> Rule:
        rule = _Translation(self, listing).rule(matcher, action, priority, name)
        # IREE runs each list over every op, but pdlpy gives an op to one entry only.
        earlier = [done for other, done in self.configures.items() if other is not listing]
        guarded = set(_has_no_config(ROOT)) <= {test.term for test in rule.tests}
        if earlier and not (guarded and all(earlier)):
            raise UnsupportedError(
                self.sequence(listing, matcher),
                "it could annotate an op that an earlier transform.foreach_match took; that is"
                " ruled out only if it has has_no_lowering_config and all those set a config",
            )
        keys = [key.value for one in rule.actions for key, _ in getattr(one, "attributes", ())]
        configures = not set(keys).isdisjoint(_CONFIG_KEYS)
        self.configures[listing] = self.configures.get(listing, True) and configures
        return rule


def _refuse(error: UnsupportedError, *_: object) -> Rule:
    raise error


def _outermost_first(sequence: Op) -> tuple[int, int, bool]:
    depth, outer = 0, sequence.parent
    while outer is not None:
        depth, outer = depth + 1, outer.parent
    return depth, sequence.block.offset, symbol_name(sequence) != _ENTRY_NAME


def _blocks(op: Op) -> list[Block]:
    return [block for region in op.regions for block in region.blocks]


def _has_no_config(op: Term) -> list[Term]:
    return [build.negate(build.has(op, key)) for key in _CONFIG_KEYS]


class _Translation:
    """Runs a matcher and its action on symbolic handles."""

    def __init__(self, spec: _Spec, listing: Op) -> None:
        self.spec = spec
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
        place = self.spec.sequence(self.listing, matcher).location
        tests = (Test(term(fn.IS_READ, ROOT), place), *build.close_searches(self.tests))
        return Rule(name, priority, tests, tuple(self.actions), self.bindings, (ROOT,), place)

    def call(self, caller: Op, name: str, arguments: list[_Handle], depth: int) -> list[_Handle]:
        sequence = self.spec.sequence(caller, name)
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

    def step(self, op: Op, given: list[_Handle], depth: int) -> Sequence[_Handle]:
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
            case name if name in MATCHERS:
                tests, results = MATCHERS[name](op, self.handle(op, given, OP))
                self.require(op, tests)
                return results
        self.require(op, self.conditions(op, given))
        return []

    def conditions(self, op: Op, given: list[_Handle]) -> list[Term]:
        match op.name.removeprefix("transform.").removeprefix("iree.match."):
            case "match.operation_name":
                name = term(fn.NAME, self.handle(op, given, OP))
                return [build.any_of(term(fn.SAME, name, one) for one in strings(op, "op_names"))]
            case "has_no_lowering_config":
                return _has_no_config(self.handle(op, given, OP))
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
            case "dims_equal" if given and isinstance(given[0], Loops):
                return given[0].equal(integers(op.attribute("expected_values")))
        raise UnsupportedError(op, f"{op.name} is not supported here")

    def require(self, op: Op, conditions: list[Term]) -> None:
        if self.acting:
            raise UnsupportedError(op, f"{op.name} is supported in a matcher, not in an action")
        self.tests += [Test(condition, op.location) for condition in conditions]

    def name(self, value: Value, found: Term) -> None:
        if not value.name[1:2].isdigit():
            self.bindings[value.name[1:]] = found

    def size(self, op: Op, given: list[_Handle]) -> Term:
        return build.size(self.handle(op, given, VALUE), required(op, "dim", "integer"))

    @staticmethod
    def handle(op: Op, given: Sequence[_Handle], sort: Sort) -> Term:
        if not given or not isinstance(given[0], Term) or given[0].sort != sort:
            raise UnsupportedError(op, f"{op.name} needs {sort.description} here")
        return given[0]
