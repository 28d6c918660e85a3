"""A meaning: what an op computes, whichever op spells it.

`linalg.matmul`, a `linalg.generic` that multiplies and adds, and `torch.aten.mm` are all
contractions with the layout "mk,kn->mn", so `contraction "mk,kn->mn" (a, b)` matches each of them.

A meaning adds no new kind of test. It brings built-ins, such as `layout(op)`, which are absent for
an op that lacks it. So the matcher and the prover treat such a rule like any other.

The invariant is that an op has a meaning only if it computes just what the layout says. One that
comes near, as a matmul that narrows its inputs does, is a `LookAlike`: it never matches, since a
rewrite would change its result, and it carries the reason for `explain` and `coverage`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from pdlpy.ir.nodes import Op
from pdlpy.records import frozen
from pdlpy.rules import builtins as fn
from pdlpy.rules.meanings import BY_LAYOUT, regrouping
from pdlpy.rules.meanings.found import Found, LookAlike
from pdlpy.rules.meanings.functions import Functions
from pdlpy.rules.meanings.nest import Nest
from pdlpy.rules.model import Builtin, Term

_MOST_LOOPS_OF_A_ROLE = 4  # in a witness


@frozen
class Meaning:
    """All that the language, the matcher, the prover and the reports know of one meaning.

    Two meanings share a keyword if a rule can leave the accumulator out.
    """

    keyword: str
    kind: str  # under which `coverage` counts it
    noun: str  # "a contraction"
    sought: str  # how to name all the ops that can spell it
    layout: type[Nest]
    functions: Functions
    usual_name: str  # of such an op in a rule that is printed
    operand_names: Sequence[str]  # none if their number varies
    operands_wanted: str  # for the message when a rule lists other operands
    usual_ops: Sequence[str] = ("linalg.generic",)  # for a witness, the best first
    usual_dtypes: Sequence[str] = ()  # of a witness's operands, where f32 will not do
    # What else a layout asks of an op, as a rule has written it.
    more_tests: Callable[[Term, str], Sequence[Term]] = lambda op, text: ()

    def __attrs_post_init__(self) -> None:
        BY_LAYOUT[self.form] = self

    @property
    def form(self) -> Builtin:
        """From an op to its layout, which is absent unless the op has this meaning."""
        return self.functions.form

    @property
    def op_names(self) -> Sequence[str]:
        return tuple(self.functions.spellings.by_name)

    def found(self, op: Op) -> Found | None:
        return self.functions.spellings.found(op)

    def resembles(self, op: Op) -> bool:
        """Whether a miss at this op is worth telling."""
        spellings = self.functions.spellings
        return spellings.may_be(op) if op.opaque else spellings.examine(op) is not None

    def why_not(self, op: Op) -> str | None:
        """For an op that only looks like one."""
        found = self.functions.spellings.examine(op)
        return found.reason if isinstance(found, LookAlike) else None

    def ranks(self, layout: Nest) -> list[int]:
        """Of the operands that a rule lists."""
        return [len(axes) for axes in layout.maps[: self.functions.operand_count(layout)]]

    def size_in(self, layout: Nest | None) -> Builtin | None:
        """What gives an operand's sizes, if with this layout they need not be those of its type."""
        may_regroup = layout is not None and layout.may_regroup
        return self.functions.by_spelling.get(regrouping.SPELLING) if may_regroup else None

    def usual_forms(self, wanted: Sequence[Term]) -> Iterator[Nest]:
        """For a witness of rules that give no layout. `wanted` holds the tests to pass."""
        yield from self.layout.with_counts({})
        counts = {}
        for test in wanted:
            if test.builtin not in fn.EQUALITIES:
                continue
            asked, answer = test.args[0], test.args[1].value
            if asked.builtin is self.functions.loop_count:
                if answer in range(_MOST_LOOPS_OF_A_ROLE + 1):
                    counts[asked.args[1].value] = answer
            elif asked.builtin is fn.NAME:
                spelling = self.functions.spellings.by_name.get(answer)
                if spelling and (layout := spelling.usual_form()):
                    yield layout
        if counts:
            yield from self.layout.with_counts(counts)
