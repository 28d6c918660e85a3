"""The ops that wait for a rewrite, in a heap: highest priority first, then the latest in the text.

Invariant: when `pop` returns None, no rule can be applied anywhere. Each rewrite requeues the ops
within the rules' dependency radius. That is all of them if the rules are local. A non-local rule,
or a refusal, can depend on an op at any distance, so then the list is empty only once a sweep over
the roots of those has led to no change.

A match can go stale while it waits. An *epoch* counts the changes that some rule could see, and
an entry from an earlier one is matched again when it is popped, if such a change can matter to it.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from heapq import heappop, heappush

from attrs import define

from pdlpy.analysis.copies import equals_of
from pdlpy.ir.module import Module
from pdlpy.ir.nodes import Op, Value
from pdlpy.ir.order import nested_position, user_names
from pdlpy.matcher.tree import Match, Matcher
from pdlpy.matcher.users import UserIndexes
from pdlpy.rewrite.commit import Changes
from pdlpy.rewrite.dependencies import Dependencies
from pdlpy.rewrite.log import Log
from pdlpy.rewrite.plan import Plan
from pdlpy.rules.meanings import size_facts
from pdlpy.rules.rule import PatternSet

_QUICK_TO_MOVE = 8  # uses
_STALE = -1  # an epoch before all others


@define(eq=False)
class Queued:
    """An op's place in the heap, with what matched there at some epoch."""

    op: Op
    priority: int
    matches: list[Match]
    epoch: int

    def __lt__(self, other: Queued) -> bool:
        """New ops share the offset of an old one."""
        if self.op.block is other.op.block:
            return self.op.rank > other.op.rank
        return nested_position(self.op) > nested_position(other.op)


class Worklist:
    def __init__(self, patterns: PatternSet, module: Module, log: Log) -> None:
        self._module = module
        self._log = log
        self._dependencies = patterns.derived(Dependencies)
        self._matcher = patterns.derived(Matcher)
        self._facts, self._users = size_facts(), UserIndexes()  # both follow the rewrites
        self._heap: list[tuple[int, int, Queued]] = []
        self._current: dict[Op, Queued] = {}  # the heap's other entries for an op are skipped
        self._epoch = 0
        self._stale_before = 0
        self._swept_at = 0
        ops = list(module.walk(self._matcher.root_names))
        log.budget.allow_for(len(ops) + module.unread_ops)
        log.observer.sweeping(len(ops) + module.unread_ops)
        self._add(ops)

    def pop(self) -> Queued | None:
        while True:
            while self._heap:
                entry = heappop(self._heap)[2]
                if self._current.get(entry.op) is entry and not entry.op.erased:
                    return self._current.pop(entry.op)
            is_complete = not (self._dependencies.unnoticed or self._log.refused)
            if is_complete or self._epoch == self._swept_at:
                return None
            self._sweep()

    def match(self, entry: Queued) -> Iterator[Match]:
        """The op's matches whose turn it is, best first. For any others it goes back."""
        if entry.epoch < self._stale_before:
            entry.matches = self._matches(entry.op)
        for match in entry.matches:
            if match.rule.priority < entry.priority:
                self._push(entry.op, match.rule.priority, entry.matches)
                return
            yield match

    def requeue(self, plan: Plan, changes: Changes) -> None:
        """Match again the ops that could have noticed a rewrite."""
        dependencies, root = self._dependencies, plan.root
        changed = dependencies.visibly_annotated(changes, root)
        if self._users:
            self._follow_uses(plan, changes)
        if not (changed or changes.created or changes.erased or changes.rewired):
            if self._log.refused:
                self._swept_at = _STALE  # no test reads these attributes, but an action may
            return
        self._epoch += 1
        for op in (*changed, *changes.rewired):
            if entry := self._current.get(op):
                entry.epoch = _STALE  # it may still match, but not with the values that it had
        if not dependencies.is_local:
            self._stale_before = self._epoch
            if not self._facts.is_empty:
                for op in (*changed, *changes.rewired, *changes.erased):
                    for value in op.results:
                        self._facts.forget(value)
        if refused := self._log.refused:
            # An op that could not be erased may just have lost its last use.
            unused = (value.definition for value in changes.recounted if not value.use_count)
            changed += [op for op in unused if op is not None and op in refused]
        changed += root, *changes.overtaken
        self._add(dependencies.affected(changed, changes))

    def can_delay_move(self, old: Value, new: Value) -> bool:
        """Whether a commit need not say which ops get `new` for `old`, as none could gain a match.

        Along a chain of `addi x, 0`, each use then moves once, and not once for each link.
        """
        if old.use_count <= _QUICK_TO_MOVE or self._log.refused or self._module.keeps_records:
            return False
        if equals_of(old.owner).is_in_use:
            return False
        if self._users or not (self._dependencies.is_local or self._facts.is_empty):
            return False  # they must hear of each op with a new operand
        if any(self._dependencies.could_gain(name, new) for name in user_names(old)):
            return False
        self._stale_before = self._epoch + 1  # a waiting match may hold the old value
        return True

    def _follow_uses(self, plan: Plan, changes: Changes) -> None:
        replaced = list(plan.replacements)
        gained = [(value, op) for op in changes.created for value in op.operand_list]
        gained += [(value, user) for value, users in changes.moved for user in users]
        gone = [inner for op in changes.erased for inner in op.walk()]
        self._users.follow(replaced, gained, [*changes.rewired, *changes.annotated, *gone])

    def _sweep(self) -> None:
        """Tries again the refused ops, and those at which a match can have come about unnoticed."""
        self._swept_at = self._epoch
        names, refused = self._dependencies.unnoticed, self._log.refused
        ops = list(self._module.walk(self._matcher.root_names))
        self._log.observer.sweeping(len(ops) + self._module.unread_ops)
        self._add([op for op in ops if op.name in names or None in names or op in refused])

    def _add(self, ops: Iterable[Op]) -> None:
        roots, refused = self._matcher.root_names, self._log.refused
        only_priority = self._dependencies.only_priority
        for op in ops:
            if roots is not None and op.name not in roots:
                continue
            if only_priority is not None:
                self._push_unmatched(op, only_priority)
            elif matches := self._matches(op):
                self._push(op, matches[0].rule.priority, matches)
            elif op in self._current:
                del self._current[op]
            if refused:
                refused.pop(op, None)

    def _push(self, op: Op, priority: int, matches: list[Match]) -> None:
        entry = self._current[op] = Queued(op, priority, matches, self._epoch)
        heappush(self._heap, (-priority, -op.offset, entry))

    def _push_unmatched(self, op: Op, priority: int) -> None:
        """Its place in the heap does not depend on what matches, so that can wait for its turn."""
        if op not in self._current:
            op.parsed()  # text that cannot be read is reported before anything is changed
            self._push(op, priority, [])
        self._current[op].epoch = _STALE
        if self._log.observer.hears_every_match:
            self._matches(op)

    def _matches(self, op: Op) -> list[Match]:
        if op.erased or op in self._log.claimed:
            return []
        if matches := self._matcher.matches(op, self._facts, self._users):
            self._log.observer.matched(matches)
        return matches
