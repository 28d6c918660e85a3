"""How often each block of a region runs, each time that the region does."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from pdlpy.analysis.operands import segment
from pdlpy.analysis.sizes.inference import SizeFacts
from pdlpy.analysis.trip_counts.counters import carried_values, number, while_turns
from pdlpy.analysis.trip_counts.counts import ANY_TURNS, MAYBE, NEVER, ONCE, RunCount, tests_for
from pdlpy.analysis.trip_counts.cycles import in_order
from pdlpy.analysis.trip_counts.symbols import run_kind
from pdlpy.dialects.summaries import Runs
from pdlpy.ir.nodes import Block, Region, Value
from pdlpy.ir.order import successors

_DEEPEST = 16  # each level of loops costs a pass over its blocks


class _Edge(NamedTuple):
    source: Block
    position: int  # among the source's successors


def block_runs(region: Region, facts: SizeFacts) -> dict[Block, RunCount]:
    flow = _Flow(region, facts)
    flow.count(set(region.blocks), region.blocks[0], ONCE, 0)
    return flow.runs


class _Flow:
    def __init__(self, region: Region, facts: SizeFacts) -> None:
        self._facts = facts
        self.runs = dict.fromkeys(region.blocks, NEVER)
        labelled = {block.label: block for block in region.blocks}
        self._edges: dict[Block, dict[_Edge, Block]] = {}
        self._sources: dict[Block, list[_Edge]] = {block: [] for block in region.blocks}
        pending = [region.blocks[0]]  # a block that is never reached is no way into a loop
        while pending:
            if (block := pending.pop()) in self._edges:
                continue
            labels = successors(block.last) if block.last else []
            taken = _only_way(block, facts)
            self._edges[block] = {
                _Edge(block, position): labelled[label]
                for position, label in enumerate(labels)
                if label in labelled and taken in (None, position)
            }
            for edge, target in self._edges[block].items():
                self._sources[target].append(edge)
                pending.append(target)

    def count(self, blocks: Collection[Block], head: Block, passes: RunCount, depth: int) -> None:
        """A pass begins at `head`. It ends on returning there, or from the region."""

        def onward(block: Block) -> list[Block]:
            return [
                successor
                for successor in self._edges[block].values()
                if successor in blocks and successor is not head
            ]

        groups = in_order([head], onward)
        place = {block: at for at, group in enumerate(groups) for block in group}
        furthest = 0  # that an edge from an earlier group leads to
        for at, group in enumerate(groups):
            runs = passes if furthest <= at else passes.times(MAYBE)
            for block in group:
                ends = not self._edges[block] or head in self._edges[block].values()
                furthest = max(furthest, len(groups) * ends, *map(place.__getitem__, onward(block)))
            if len(group) > 1 or group[0] in onward(group[0]):
                self._count_loop(set(group), runs, depth + 1)
            else:
                self.runs[group[0]] = runs

    def _count_loop(self, loop: set[Block], entries: RunCount, depth: int) -> None:
        heads = [b for b in loop if any(edge.source not in loop for edge in self._sources[b])]
        if len(heads) != 1 or depth > _DEEPEST:
            self.runs |= dict.fromkeys(loop, entries.times(ANY_TURNS))
            return
        turns = self._turns(loop, heads[0])
        self.count(loop, heads[0], entries.times(turns), depth)
        self.runs[heads[0]] = entries.times(tests_for(turns))

    def _turns(self, loop: set[Block], head: Block) -> RunCount:
        """Known for a loop that is left only by a test at its head, as a lowered `scf.for` is."""
        exits = [
            edge for block in loop for edge, to in self._edges[block].items() if to not in loop
        ]
        test = head.last
        if exits != [_Edge(head, 1)] or not test or run_kind(test) is not Runs.FORK or test.opaque:
            return ANY_TURNS
        entering = [_passed(edge) for edge in self._sources[head] if edge.source not in loop]
        returning = [_passed(edge) for edge in self._sources[head] if edge.source in loop]
        inward = _Edge(head, 0)
        body = self._edges[head][inward]
        renamed = zip(_passed(inward), body.arguments) if self._sources[body] == [inward] else ()
        carried = carried_values(head.arguments, _agreed(entering), _agreed(returning), renamed)
        condition = test.operand_list[:1]
        return while_turns(condition[0], carried, self._facts) if condition else ANY_TURNS


def _only_way(block: Block, facts: SizeFacts) -> int | None:
    """The successor of a fork whose condition is known."""
    fork = block.last
    if fork is None or run_kind(fork) is not Runs.FORK or not fork.operand_list:
        return None
    condition = number(fork.operand_list[0], facts)
    return int(condition == 0) if isinstance(condition, int) else None


def _agreed(passed: Sequence[Sequence[Value]]) -> list[Value | None]:
    """For each argument of a block, the value that all these edges give it."""
    return [values[0] if len(set(values)) == 1 else None for values in zip(*passed)]


def _passed(edge: _Edge) -> Sequence[Value]:
    branch = edge.source.last
    if branch and run_kind(branch) is Runs.JUMP:
        return branch.operand_list
    is_fork = run_kind(branch) is Runs.FORK
    return (segment(branch, 1 + edge.position) if branch and is_fork else None) or ()
