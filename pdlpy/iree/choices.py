"""What rules choose for an executable, and the texts that tell IREE of it.

A *choice* is the attributes that rules set on one op. Rules get two views of an executable. The
*early* one is as IREE forms it. The *late* one is as IREE configures it, by when a dynamic size may
be split in two, and a matmul may have become an `mmt4d`. IREE's own choices are taken out of that.
"""

import re
from collections.abc import Iterable, Sequence

from attrs import evolve

from pdlpy.analysis.symbol_tables import name_of
from pdlpy.ir.literals.cursor import Cursor
from pdlpy.ir.module import Module
from pdlpy.ir.nodes import Op
from pdlpy.iree.executables import Executable, cut_out, function_around, read, text_of
from pdlpy.matcher.tree import Match
from pdlpy.records import frozen
from pdlpy.reports.configs import DECIDING, KERNEL, Settings
from pdlpy.rewrite import driver
from pdlpy.rewrite.commit import commit
from pdlpy.rewrite.legality import definitions
from pdlpy.rewrite.plan import Plan
from pdlpy.rewrite.result import Observer, Result
from pdlpy.rules.rule import PatternSet, Rule

_DECISION = re.compile(rf"(?:(?<=\{{)|, )(?:{'|'.join(map(re.escape, DECIDING))}) = ")
_WORKGROUP_COUNT = "iree_codegen.dispatch_config"  # IREE adds one each time that it configures


@frozen(eq=False)
class Choice:
    """`place` is the op's number in a walk of its executable. `rule` was the last to set any."""

    rule: Rule
    settings: Settings
    op: Op
    place: int
    phase: int

    @property
    def dispatch(self) -> str:
        holder = function_around(self.op) or self.op
        return name_of(holder) or holder.name

    @property
    def decides(self) -> bool:
        """Whether it has a config or a kernel, and not only attributes unknown to pdlpy."""
        return not self.settings.keys().isdisjoint(DECIDING)

    @property
    def rank(self) -> tuple[bool, int, int]:
        return self.decides, self.phase, self.rule.priority


class _Annotations(Observer):
    def __init__(self) -> None:
        self.last: dict[Op, tuple[Rule, int]] = {}
        self._phase = 0

    def starting(self, phase: PatternSet) -> None:
        self._phase += 1

    def planned(self, winner: Match, plan: Plan) -> None:
        for op, attributes in plan.annotated.items():
            # A later phase that only adds a mark has not made the choice.
            if op not in self.last or not attributes.keys().isdisjoint(DECIDING):
                self.last[op] = winner.rule, self._phase


def choose(patterns: PatternSet, view: Executable) -> tuple[list[Choice], Result]:
    """The patterns must only annotate."""
    module, annotations = view.module(), _Annotations()
    result = driver.run(patterns, module, observer=annotations)
    choices = [
        Choice(rule, dict(op.set_attributes), op, place, phase)
        for place, op in enumerate(module.walk())
        if op.set_attributes
        for rule, phase in [annotations.last[op]]
    ]
    return choices, result


def annotated(view: Executable, settings: Iterable[tuple[int, Settings]]) -> Executable:
    """With these attributes on the ops at these places."""
    module = view.module()
    ops = list(module.walk())
    for place, attributes in settings:
        plan = Plan(ops[place], annotated={ops[place]: dict(attributes)})
        definitions.check(plan)  # which settles the form that the op is printed in
        commit(plan)
    return _only_executable(module)


def _only_executable(module: Module) -> Executable:
    return cut_out(next(read(str(module)).walk()))


def _without(executable: Executable, ops: Iterable[Op]) -> Executable:
    text = executable.text
    for op in ops:
        text = text.replace(text_of(op), "", 1)
    return evolve(executable, text=text)


def late_view(configured: Executable, early: Executable | None) -> Executable:
    """A function that had a config or a kernel in the model itself keeps what it has."""
    given = [one for one in early.functions if _DECISION.search(text_of(one))] if early else []
    kept, text = set(map(name_of, given)), configured.text
    for function in configured.functions:
        if name_of(function) not in kept:
            text = text.replace(text_of(function), _undecided(text_of(function)), 1)
    return evolve(configured, text=text)


def _undecided(text: str) -> str:
    pieces, pos, cursor = [], 0, Cursor(text)
    while found := _DECISION.search(text, pos):
        pieces.append(text[pos : found.start()])
        cursor.move(found.end())
        cursor.attribute()
        pos = cursor.last
    return "".join([*pieces, text[pos:]]).replace("{, ", "{")


def kernels_in(configured: Executable) -> list[Op]:
    """The functions that IREE has copied in, because its own rules chose them."""
    descriptors = filter(None, (op.attribute(KERNEL) for op in configured.op.walk()))
    names = {name.value for descriptor in descriptors if (name := descriptor.get(0))}
    return [function for function in configured.functions if name_of(function) in names]


def for_configuring(late: Executable, kernels: Sequence[Op]) -> Executable:
    """Without the ops that IREE would add a second time."""
    names = set(map(name_of, kernels))
    added = [op for op in late.op.walk() if op.name == _WORKGROUP_COUNT]
    return _without(late, [*added, *(one for one in late.functions if name_of(one) in names)])
