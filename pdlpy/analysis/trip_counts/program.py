"""How often an op runs when its module is loaded and each entry point is called once."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

from attrs import evolve

from pdlpy.analysis.operands import size_kind
from pdlpy.analysis.sizes.inference import SizeFacts
from pdlpy.analysis.trip_counts.blocks import block_runs
from pdlpy.analysis.trip_counts.counts import NEVER, ONCE, Doubt, RunCount, exactly, unknown
from pdlpy.analysis.trip_counts.cycles import in_order
from pdlpy.analysis.trip_counts.regions import region_runs
from pdlpy.analysis.trip_counts.symbols import (
    Symbols,
    has_body,
    is_public,
    is_symbol,
    name_of,
    names_in,
    run_kind,
)
from pdlpy.dialects.summaries import Runs, Sizes
from pdlpy.ir.nodes import Block, Op, Part
from pdlpy.records import frozen

_RECURSIVE = RunCount(1, 1, None, frozenset({Doubt.RECURSION}))


@frozen
class _Site:
    """Where a block is. A routine is a function or an initializer."""

    routine: Op | None = None
    runs: RunCount = ONCE  # for each run of the routine
    executable: Op | None = None
    variant: Op | None = None


class _Call(NamedTuple):
    callee: Op
    runs: RunCount  # for each run of the caller


def _is_routine(op: Op) -> bool:
    return op.kind.is_function or run_kind(op) is Runs.AT_LOAD


class RunCounts:
    """Takes all the ops of a module, in the order of the text, before any is rewritten."""

    def __init__(self, ops: Sequence[Op], facts: SizeFacts) -> None:
        self._facts = facts
        self._places: dict[Block, _Site] = {}
        self._calls: dict[Op | None, list[_Call]] = defaultdict(list)
        self._alternatives: set[Op] = set()  # the functions that could run in another's place
        self._dispatching: set[Part] = set()
        self._first_variants: dict[Op | None, Op | None] = {}
        self._with_ids: set[Op | None] = set()  # they ask which workgroup or thread they are
        self._runs: dict[Op | None, RunCount] = {None: ONCE}
        self._names: dict[Op, str | None] = {}
        symbols = Symbols(filter(is_symbol, ops))
        for op in ops:
            self._read(op, symbols)
        self._spread([op for op in ops if _is_routine(op) and has_body(op)])

    def of(self, op: Op) -> RunCount:
        place = self._place(op.block)
        if place.routine in self._runs:
            return self._runs[place.routine].times(place.runs)
        is_spare = place.routine in self._alternatives
        return exactly(0, Doubt.OTHER_VARIANT if is_spare else Doubt.UNREACHED)

    def function_of(self, op: Op) -> str | None:
        """In an executable this is the name of the dispatch, as a profiler shows it."""
        routine = self._place(op.block).routine
        if routine and routine not in self._names:
            self._names[routine] = name_of(routine)
        return self._names[routine] if routine else None

    def _place(self, block: Block) -> _Site:
        unplaced, outer = [], block
        while outer not in self._places and outer.region:
            unplaced.append(outer.region)
            outer = outer.region.parent.block
        self._places.setdefault(outer, _Site())
        for region in reversed(unplaced):
            op = region.parent
            around = self._places[op.block]
            if _is_routine(op):
                place = evolve(around, routine=op, runs=ONCE)
            else:
                place = evolve(around, runs=around.runs.times(region_runs(region, self._facts)))
            if run_kind(op) is Runs.EXECUTABLE:
                place = evolve(place, executable=op)
            elif run_kind(op) is Runs.VARIANT:
                place = evolve(place, variant=op)
            self._places[region.blocks[0]] = place
            if len(region.blocks) > 1:
                for inner, runs in block_runs(region, self._facts).items():
                    self._places[inner] = evolve(place, runs=place.runs.times(runs))
        return self._places[block]

    def _read(self, op: Op, symbols: Symbols) -> None:
        kind = run_kind(op)
        if size_kind(op) is Sizes.ID:
            self._with_ids.add(self._place(op.block).routine)
        if kind is Runs.EXPORT:  # after its own name, it may name one to fall back on
            spares = [path for path in names_in(op) if path != (name_of(op),)]
            own = symbols.function((name_of(op) or "",), op.block)
            found = (symbols.function(path, op.block) for path in spares)
            self._alternatives.update(
                candidate for candidate in found if candidate and candidate is not own
            )
        elif kind is not Runs.MENTION and not is_symbol(op) and (paths := names_in(op)):
            place = self._place(op.block)
            scope = (place.routine or op).block
            callees = [one for path in paths if (one := symbols.function(path, scope))]
            if kind is Runs.CALL:
                self._alternatives.update(callees[1:])
                calls = [_Call(callee, place.runs) for callee in callees[:1]]
            else:
                runs = place.runs.times(unknown(Doubt.UNKNOWN_OP))
                calls = [_Call(callee, runs) for callee in callees if place.routine]
            self._calls[place.routine] += calls
            if not place.executable and any(self._place(c.callee.block).executable for c in calls):
                self._dispatching.add(op.part)

    def _spread(self, routines: Sequence[Op]) -> None:
        """Callers come before their callees, so each call is followed once."""
        public = {op for op in routines if op.kind.is_function and is_public(op)}
        with_entry = {op.part for op in public if not self._place(op.block).executable}
        outside = {op: self._from_outside(op, op in public, with_entry) for op in routines}
        arriving: dict[Op, RunCount] = {}

        def call_from(caller: Op | None) -> None:
            for callee, runs in self._calls[caller]:
                more = self._runs[caller].times(runs)
                arriving[callee] = arriving[callee].plus(more) if callee in arriving else more

        def callees(caller: Op) -> list[Op]:
            return [call.callee for call in self._calls[caller]]

        call_from(None)
        for group in in_order(routines, callees):
            entries = [arriving[op] for op in group if op in arriving and arriving[op].counted]
            entries = entries or [runs for op in group if (runs := outside.get(op))][:1]
            if not entries:
                continue
            runs = reduce(RunCount.plus, entries, NEVER)
            if len(group) > 1:
                runs = runs.times(unknown(Doubt.RECURSION))
            elif group[0] in callees(group[0]):
                runs = runs.times(_RECURSIVE)
            for op in group:
                is_per_thread = op in self._with_ids and self._place(op.block).executable
                self._runs[op] = runs.times(unknown(Doubt.LAUNCH)) if is_per_thread else runs
                call_from(op)

    def _from_outside(self, routine: Op, public: bool, with_entry: set[Part]) -> RunCount | None:
        """How often a routine runs if nothing in the module calls it."""
        place = self._place(routine.block)
        if not routine.kind.is_function:
            return exactly(1, Doubt.AT_LOAD)
        if place.executable is None:
            return ONCE if public or routine.part not in with_entry else None
        is_dispatched = routine.part in self._dispatching
        if self._first_variants.setdefault(place.executable, place.variant) is not place.variant:
            self._alternatives.add(routine)
        if is_dispatched or routine in self._alternatives or not public:
            return None
        return unknown(Doubt.NO_DISPATCH)
