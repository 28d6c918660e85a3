"""Reads and rewrites one share of a module, and makes sure that the others could not matter to it.

Invariant: a share that gets to its end without an error was read and rewritten as it would have
been in the whole module. Ops reach each other only through values, blocks and symbols, so:

- No op that stands directly in the share may name a value. Then none is used across a cut.
- The block that holds those ops is *sealed*: an op can look out at the module and its attributes,
  but whatever lists or changes that block raises SealedError. So does finding a callee, or
  declaring a function, since the symbol table is read from that block.
- Nobody may ask for the users of a symbol, nor rewrite the module op itself.
"""

import re
from collections.abc import Collection, Iterator
from itertools import chain

from pdlpy.analysis.symbol_tables import Tables
from pdlpy.ir.fresh_names import placeholders_given, use_placeholders
from pdlpy.ir.kinds import FindKind
from pdlpy.ir.literals.cursor import TRIVIA
from pdlpy.ir.module import Module
from pdlpy.ir.nodes import Block, Op
from pdlpy.ir.sealing import seal
from pdlpy.ir.text.reader import read_document
from pdlpy.matcher.tree import Match
from pdlpy.records import frozen
from pdlpy.rewrite import driver
from pdlpy.rewrite.outcome import Step, outcome_of
from pdlpy.rewrite.parallel.cuts import Cuts
from pdlpy.rewrite.plan import Plan
from pdlpy.rewrite.result import Observer, Result
from pdlpy.rules.rule import PatternSet
from pdlpy.source import Location, Source

_TRIVIA = re.compile(TRIVIA)

# Where a rewrite stands in the worklist's order: phase, sweep, -priority and -offset of its root.
Turn = tuple[int, int, int, int]
Notices = list[tuple[int, str]]  # offsets in the whole text, with messages


class DoubtError(Exception):
    """One process might do otherwise."""


@frozen
class Report:
    """What a share's run did. Its texts have placeholders."""

    text: str
    ties: Notices
    refused: Notices
    turns: list[Turn]
    steps: list[Step]
    names: list[int]  # how many had been given before each turn, and in the end
    ops: int
    new_ops: int
    found_uses: bool


class _Excerpt(Source):
    """The head, one share and the tail, whose places are those of the whole text."""

    def __init__(self, whole: Source, cuts: Cuts, number: int) -> None:
        text, edges = whole.text, cuts.edges
        low, high = edges[number], edges[number + 1]
        super().__init__("".join((text[: edges[0]], text[low:high], text[edges[-1] :])), whole.name)
        self.newline = whole.newline
        self.own = range(edges[0], edges[0] + high - low)
        self.shift = low - edges[0]
        self._whole = whole

    def locate(self, offset: int) -> Location:
        """Nothing in the tail has a place that a run without errors would tell."""
        return self._whole.locate(offset + self.shift * (offset >= self.own.start))


def _require(condition: object) -> None:
    if not condition:
        raise DoubtError


class Share(Module):
    """`outer` is the module op around it, if there is one."""

    def __init__(self, whole: Source, cuts: Cuts, number: int, find_kind: FindKind) -> None:
        self.source = _Excerpt(whole, cuts, number)
        self.document = read_document(self.source, find_kind)
        super().__init__(self.document)
        _require(len(self.document.parts) == 1)
        top = self.document.parts[0].body
        self.outer = _only_module(top) if cuts.in_module else None
        holder = self.outer.regions[0].blocks[0] if self.outer else top
        self._check_cuts(holder.ops)
        seal(holder)
        self.document.derived(Tables).is_sealed = True
        use_placeholders(self.document)

    def _check_cuts(self, ops: list[Op]) -> None:
        """The ops fill the share, with no alias between them, and name no value."""
        text, own = self.source.text, self.source.own
        pos = own.start
        for op in ops:
            assert op.span is not None
            start = op.span.start
            _require(pos <= start and _TRIVIA.fullmatch(text, pos, start) and text[start] != "%")
            pos = op.span.end
        _require(ops and pos <= own.stop and _TRIVIA.fullmatch(text, pos, own.stop))

    def walk(self, sought: Collection[str] | None = None) -> Iterator[Op]:
        return chain([self.outer] if self.outer else [], super().walk(sought))

    def own_text(self) -> str:
        text, own = str(self), self.source.own
        return text[own.start : len(text) - (len(self.source.text) - own.stop)]


def _only_module(top: Block) -> Op:
    _require(len(top.ops) == 1)
    [module] = top.ops
    _require(module.name == "builtin.module" and len(module.regions) == 1)
    blocks = module.regions[0].blocks
    _require(len(blocks) == 1 and not blocks[0].arguments)
    return module


class _Diary(Observer):
    """Notes what `merge` needs to know of a run, and doubts a rewrite of the module op."""

    def __init__(self, share: Share) -> None:
        self._share = share
        self._phase = self._sweep = self._priority = 0
        self.turns: list[Turn] = []
        self.names: list[int] = []
        self.ops = self.new_ops = 0

    def starting(self, phase: PatternSet) -> None:
        self._phase, self._sweep = self._phase + 1, 0

    def sweeping(self, ops: int) -> None:
        self._sweep += 1
        self.ops = self.ops or ops - bool(self._share.outer)

    def turn(self, priority: int) -> None:
        self._priority = priority

    def planned(self, winner: Match, plan: Plan) -> None:
        share, root = self._share, plan.root
        if root is share.outer or share.outer in plan.annotated:
            raise DoubtError
        offset = root.offset + share.source.shift
        self.turns.append((self._phase, self._sweep, -self._priority, -offset))
        self.count_names()
        self.new_ops += len(plan.made) + len(plan.outlined)

    def count_names(self) -> None:
        self.names.append(placeholders_given(self._share.document))

    def finished(self, result: Result) -> None:
        _require(result.settled and all(one.op is not self._share.outer for one in result.refused))


def rewrite(share: Share, patterns: PatternSet, max_rewrites: int | None) -> Report:
    diary = _Diary(share)
    result = driver.run(patterns, share, max_rewrites, diary)
    diary.count_names()
    outcome = outcome_of(share, result)
    ties, refused = (
        [(notice.location.offset, notice.message) for notice in notices]
        for notices in (outcome.ties, outcome.refused)
    )
    # A message that was cut short would have been cut elsewhere with the real names in it.
    _require(not (diary.names[-1] and any("..." in message for _, message in refused)))
    # One object for equal steps, which is less to send.
    steps: dict[tuple[object, ...], Step] = {step: step for step in outcome.steps}
    return Report(
        share.own_text(),
        ties,
        refused,
        diary.turns,
        [steps[done.pattern, done.restructured, done.phase] for done in result.applied],
        diary.names,
        diary.ops,
        diary.new_ops,
        share.document.has_uses,
    )
