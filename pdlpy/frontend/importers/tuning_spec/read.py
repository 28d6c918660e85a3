"""Finds each `@matcher -> @action` of an IREE tuning spec, in the order in which they run."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial

from pdlpy import limits
from pdlpy.frontend.importers.rule_ops import (
    RuleEntry,
    UnsupportedError,
    require_read,
    required,
    strings,
    symbol_name,
)
from pdlpy.frontend.importers.tuning_spec.meanings import Matched
from pdlpy.frontend.importers.tuning_spec.order import Order
from pdlpy.frontend.importers.tuning_spec.translation import (
    CONFIG_KEYS,
    EntryTranslation,
    has_no_config,
)
from pdlpy.ir.nodes import Block, Op
from pdlpy.rules.rule import Rule
from pdlpy.rules.terms import ROOT
from pdlpy.source import PdlError

_ENTRY_MARK, _ENTRY_NAME = "iree_codegen.tuning_spec_entrypoint", "__kernel_config"


def entries(ops: Sequence[Op]) -> Iterator[RuleEntry]:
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
        yield RuleEntry(name, op, partial(translate, len(listed) - position))


_Listed = tuple[str, Op, Callable[[int, str], Rule]]


class _Spec:
    """The lists of matchers that a spec runs, one after another if several specs are linked."""

    def __init__(self, ops: Sequence[Op]) -> None:
        holders = (op for op in ops if op.name in ("transform.named_sequence", "builtin.module"))
        self.symbols = {(op.block, symbol_name(op)): op for op in holders}
        self.entered: set[Op] = set()
        # For each list so far, whether all its entries leave a config on the ops that they take.
        self.configures: dict[Op, bool] = {}
        self.orders: dict[Op, Order] = {}
        self.seen: dict[Hashable, Matched] = {}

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
        rule = EntryTranslation(self.sequence, listing, self.seen).rule(
            matcher, action, priority, name
        )
        # IREE runs each list over every op, but pdlpy gives an op to one entry only.
        earlier = [done for other, done in self.configures.items() if other is not listing]
        if earlier and not (_is_guarded(rule) and all(earlier)):
            raise UnsupportedError(
                self.sequence(listing, matcher),
                "it could annotate an op that an earlier transform.foreach_match took; that is"
                " ruled out only if it has has_no_lowering_config and all those set a config",
            )
        if problem := self.orders.setdefault(listing, Order()).add(rule):
            raise UnsupportedError(self.sequence(listing, matcher), problem)
        keys = [key.value for step in rule.actions for key, _ in getattr(step, "attributes", ())]
        configures = not set(keys).isdisjoint(CONFIG_KEYS)
        self.configures[listing] = self.configures.get(listing, True) and configures
        return rule


def _is_guarded(rule: Rule) -> bool:
    return set(has_no_config(ROOT)) <= {test.term for test in rule.tests}


def _refuse(error: UnsupportedError, *_: object) -> Rule:
    raise error


def _outermost_first(sequence: Op) -> tuple[int, int, bool]:
    depth, outer = 0, sequence.parent
    while outer is not None:
        depth, outer = depth + 1, outer.parent
    return depth, sequence.block.offset, symbol_name(sequence) != _ENTRY_NAME


def _blocks(op: Op) -> list[Block]:
    return [block for region in op.regions for block in region.blocks]
