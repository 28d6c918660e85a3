"""Applies two rule sets to one module, and finds the ops whose fate is not the same."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator, Sequence
from itertools import count, takewhile

from pdlpy.ir.attributes import Attribute, mnemonic
from pdlpy.ir.drafts import VerbatimOp
from pdlpy.ir.module import Module
from pdlpy.ir.nodes import Block, Op, Value
from pdlpy.ir.types import Type
from pdlpy.matcher.tree import Match
from pdlpy.records import frozen
from pdlpy.rewrite import driver
from pdlpy.rewrite.plan import Plan
from pdlpy.rewrite.result import Observer
from pdlpy.rules.rule import PatternSet
from pdlpy.rules.solver.formulas import UndecidedError
from pdlpy.source import shorten


@frozen
class ChangedOp:
    """An op of the module, the pattern that took it in each run, and what came out otherwise."""

    op: Op
    old: str | None
    new: str | None
    details: tuple[str, ...]


_NEITHER_SETTLES = "rewriting does not settle with either set"


@frozen
class _Fate:
    attributes: dict[str, Attribute] | None  # None if the op is gone
    successors: object  # what its users got instead of it, and the ops made for it
    types: tuple[Type | None, ...] = ()  # of its operands and results, if it is still there


@frozen
class _Winner:
    pattern: str
    attributes: dict[str, Attribute]  # that it set on the op


class _TracedRun(Observer):
    """A run on a copy. An op of the input is known by its number, which both runs share."""

    def __init__(self, patterns: PatternSet, module: Module, limit: int | None) -> None:
        self.module = module.copy()
        self.ops = list(self.module.walk())
        self.winners: dict[int, dict[str | None, _Winner]] = {}  # the first in each phase
        self.causes: dict[int, int] = {}  # the root whose rewrite first touched each op
        self._numbers = {op: number for number, op in enumerate(self.ops)}
        self._origins = dict(self._numbers)  # a new op counts as the op that it was made for
        self._made: dict[int, list[Op]] = {}
        self._replaced: dict[Value, Value] = {}
        self.result = driver.run(patterns, self.module, limit, self)
        converting = [conversion.name for conversion in patterns.conversions]
        self.is_undone = self.result.unsettled_phase in converting
        self._places = {
            op: (origin, place)
            for origin, made in self._made.items()
            for place, op in enumerate(new_op for new_op in made if not new_op.erased)
        }

    def planned(self, winner: Match, plan: Plan) -> None:
        root = self.origin(winner.op)
        winning = _Winner(winner.rule.name, dict(plan.annotated.get(winner.op, {})))
        self.winners.setdefault(root, {}).setdefault(winner.rule.phase, winning)
        made = [inner for op in (*plan.functions, *plan.created) for inner in op.walk()]
        self._origins |= dict.fromkeys(made, root)
        self._made.setdefault(root, []).extend(made)
        for op in (*plan.annotated, *plan.replaced):
            self.causes.setdefault(self.origin(op), root)
        for op, values in plan.replaced.items():
            for old, new in zip(op.results, values):
                self._replaced.setdefault(old, new)

    def erased(self, ops: Sequence[Op], by: Match) -> None:
        for op in ops:
            self.causes.setdefault(self.origin(op), self.origin(by.op))

    def retyping(self, ops: Sequence[Op]) -> None:
        for op in ops:
            self.causes.setdefault(self.origin(op), self.origin(op))

    def origin(self, op: Op) -> int:
        """A cast at a conversion's border was made for no op, and counts as the first."""
        return self._origins.get(op, 0)

    def winner(self, number: int, other: _TracedRun) -> str | None:
        """Of several phases' winners, the last that set what the other run lacks, or the last."""
        candidates = list(self.winners.get(number, {}).values())
        if len(candidates) > 1:
            own, theirs = _attributes(self.ops[number]), _attributes(other.ops[number])
            changed = {key for key in own if own[key] != theirs.get(key)}
            candidates = [
                winning for winning in candidates if changed & winning.attributes.keys()
            ] or candidates
        return candidates[-1].pattern if candidates else None

    def fate(self, number: int) -> _Fate:
        op = self.ops[number]
        made = [self._new_op(new_op) for new_op in self._made.get(number, ()) if not new_op.erased]
        given = [value for value in op.results if value in self._replaced]
        replacements = [(value.index, self._name(self._replacement(value))) for value in given]
        types = () if op.erased else tuple(value.type for value in (*op.operands, *op.results))
        return _Fate(None if op.erased else _attributes(op), (made, replacements), types)

    def _new_op(self, op: Op) -> object:
        if isinstance(op, VerbatimOp):
            return op.text
        types = [value.type for value in op.results]
        return op.name, _attributes(op), types, self._names(op.operands), _regions(op)

    def _replacement(self, value: Value) -> Value:
        seen = set()
        while value in self._replaced and value not in seen:
            seen.add(value)
            value = self._replaced[value]
        return value

    def _names(self, values: Sequence[Value]) -> list[Hashable]:
        return list(map(self._name, values))

    def _name(self, value: Value) -> Hashable:
        owner = value.owner
        if isinstance(owner, Block) and owner.parent and owner.parent not in self._numbers:
            blocks = [block for region in owner.parent.regions for block in region.blocks]
            return "new argument", self._places.get(owner.parent), blocks.index(owner), value.index
        if isinstance(owner, Block):
            return (
                "argument",
                owner.offset,
                value.index,
                owner.parent and self._numbers[owner.parent],
            )
        return self._numbers.get(owner), self._places.get(owner), value.index

    def canonical_key(self) -> Iterator[Hashable]:
        """The whole result, without the names of its values."""
        numbers: dict[object, int] = {}
        for op in self.module.walk():
            block = numbers.setdefault(op.block, len(numbers))
            named = tuple(
                numbers.setdefault(value, len(numbers)) if value.definition else self._name(value)
                for value in (*op.operands, *op.results)
            )
            types = tuple(value.type for value in op.results)
            text = self._numbers.get(op) if op.opaque or op.regions else None
            yield (
                op.name,
                block,
                named,
                types,
                frozenset(_attributes(op).items()),
                op.text if isinstance(op, VerbatimOp) else text,
                _regions(op),
            )


def _regions(op: Op) -> Hashable:
    """Each block's types and its number of ops, which say where the ops after this one stand."""
    return tuple(
        (number, tuple(value.type for value in block.arguments), len(block.ops))
        for number, region in enumerate(op.regions)
        for block in region.blocks
    )


def _attributes(op: Op) -> dict[str, Attribute]:
    return dict(op.attributes or op.set_attributes)


def changes(
    old: PatternSet, new: PatternSet, module: Module, limit: int | None = None
) -> list[ChangedOp]:
    """Each is at the root of the rewrite that is to blame. `limit` bounds each run's rewrites."""
    runs = first, second = _TracedRun(old, module, limit), _TracedRun(new, module, limit)
    if not (first.result.settled or second.result.settled):
        failures = {run.result.failure for run in runs if not run.result.cycle}
        raise UndecidedError(min(filter(None, failures), default=_NEITHER_SETTLES))
    for run, side in zip(runs, ("old", "new")):
        if run.is_undone:
            return [_failed_conversion(run, side, list(module.walk()))]
    details: dict[int, list[str]] = {}
    for number in sorted({number for run in runs for number in (*run.causes, *run.winners)}):
        fates = first.fate(number), second.fate(number)
        if fates[0] == fates[1]:
            continue
        if any(number in run.winners or run.causes.get(number) == number for run in runs):
            details.setdefault(number, []).extend(_details(*fates))
        else:
            cause = next(run.causes[number] for run in runs if number in run.causes)
            words = (f"{first.ops[number].name}: {detail}" for detail in _details(*fates))
            details.setdefault(cause, []).extend(words)
    for run, side in zip(runs, ("old", "new")):
        if not run.result.settled:
            last = run.origin(run.result.applied[-1].op)
            details.setdefault(last, []).append(f"rewriting does not settle with the {side} rules")
    are_settled = first.result.settled and second.result.settled
    converts = old.conversions or new.conversions  # whose casts belong to no op
    if are_settled and (details or converts):
        if list(first.canonical_key()) == list(second.canonical_key()):
            return []
        details = details or {0: ["the casts at the borders of a conversion differ"]}
    ops = list(module.walk())
    return [
        ChangedOp(
            ops[number], first.winner(number, second), second.winner(number, first), tuple(words)
        )
        for number, words in sorted(details.items())
    ]


def _failed_conversion(run: _TracedRun, side: str, ops: Sequence[Op]) -> ChangedOp:
    left = run.result.left
    op = ops[run.origin(left[0].op) if left else 0]
    return ChangedOp(op, None, None, (f"with the {side} rules, {run.result.failure}",))


def _details(old: _Fate, new: _Fate) -> Iterator[str]:
    if old.attributes is None and new.attributes is None:
        yield "it is rewritten in another way"
    elif old.attributes is None or new.attributes is None:
        yield f"only the {'old' if old.attributes is None else 'new'} rules remove it"
    else:
        for key in sorted(old.attributes | new.attributes):
            yield from changed_fields(key, old.attributes.get(key), new.attributes.get(key))
        if old.types != new.types:
            was, now = (", ".join(map(str, fate.types)) for fate in (old, new))
            yield f"its types: ({was}) -> ({now})"
        if old.successors != new.successors:
            yield "other ops are made for it"


_LONGEST_VALUE = 100
_KEY = re.compile(r"([^\W\d][\w$.]*+) ?=")


def changed_fields(path: str, old: Attribute | None, new: Attribute | None) -> Iterator[str]:
    """A line for each, as in `config.workgroup: [64, 64] -> [64, 128]`."""
    if old == new:
        return
    lines: list[str] = []
    if old and new and _is_long(old, new) and _apart_from_fields(old) == _apart_from_fields(new):
        before, after = _fields(old), _fields(new)
        for step in before | after:
            lines += changed_fields(path + step, before.get(step), after.get(step))
    yield from lines or [f"{path}: {_contrasted(old, new)}"]


def _is_long(old: Attribute, new: Attribute) -> bool:
    return len(old.text) + len(new.text) > _LONGEST_VALUE


def _apart_from_fields(attribute: Attribute) -> object:
    return attribute.kind, mnemonic(attribute), attribute.type


def _fields(attribute: Attribute) -> dict[str, Attribute]:
    """By the step that leads to each: `.key` or `[0]`."""
    if attribute.kind == "dictionary":
        return {f".{key}": value for key, value in attribute.value.items()}
    if attribute.kind == "array":
        return {f"[{index}]": item for index, item in enumerate(attribute.value)}
    if mnemonic(attribute) is None:
        return {}
    keys = dict.fromkeys(_KEY.findall(attribute.text))
    fields = {f".{key}": value for key in keys if (value := attribute.get(key))}
    for index, item in enumerate(filter(None, takewhile(bool, map(attribute.get, count())))):
        fields |= _fields(item) if item.kind == "dictionary" else {f"[{index}]": item}
    return fields


def _contrasted(old: Attribute | None, new: Attribute | None) -> str:
    """What two long texts start with is cut, up to a little before they part."""
    texts = ["not set" if value is None else value.text for value in (old, new)]
    shared = next((at for at, (a, b) in enumerate(zip(*texts)) if a != b), 0)
    start = max(0, shared - _LONGEST_VALUE // 3)
    if max(map(len, texts)) > _LONGEST_VALUE and start:
        texts = [f"...{text[start:]}" for text in texts]
    return " -> ".join(shorten(text, _LONGEST_VALUE) for text in texts)
