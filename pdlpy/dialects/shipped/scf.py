"""Structured control flow. Such an op has the effects of the ops inside it, and no others."""

from functools import partial

from pdlpy.dialects import blocks
from pdlpy.dialects.attribute_kinds import optional
from pdlpy.dialects.definition import Dialect
from pdlpy.dialects.notation import CARRIED, RETURN, YIELDED
from pdlpy.dialects.summaries import RunRule, Runs, SizeRule, Sizes
from pdlpy.dialects.traits import Effects

OPS = Dialect()

_op = partial(OPS.define, effects=Effects.NONE, regions=1)

_UNSIGNED = "[[ unsigned $unsignedCmp:unit ]]"
_RESULTS = "[[ -> types(result) ]]"

_op(
    "for",
    "lower: signless | index, upper: %lower, step: %lower, initial* -> result*: each(%initial)",
    f"{_UNSIGNED} argument(counter) = %lower to %upper step %step [[ iter_args {CARRIED} ]]"
    " {{ : type(lower) || implied(lower, index) }} region attr-dict implied(counter, %lower)",
    ends_with="scf.yield",
    blocks=blocks.counted_loop,
    sizes=SizeRule(Sizes.COUNTED_LOOP),
)
_op(
    "forall",
    "lower*: index, upper*: index, step*: index, initial*: tensor & ranked"
    " -> result*: each(%initial) where scf.forall_bounds()",
    "arguments(counters, index) {{ in mixed(upper, staticUpperBound, round)"
    " repeated(staticLowerBound, 0, counters) repeated(staticStep, 1, counters)"
    " || = mixed(lower, staticLowerBound, round) to mixed(upper, staticUpperBound, round)"
    f" step mixed(step, staticStep, round) }}}} [[ shared_outs {CARRIED} ]] region attr-dict",
    attributes={"mapping": optional(where="array_attr & items(not (typed(any) | string_attr))")},
    segmented=True,
    ends_with="scf.forall.in_parallel",
    blocks=blocks.grid("staticUpperBound", carries=True),
    sizes=SizeRule(Sizes.PARALLEL_LOOP),
)
_op(
    "forall.in_parallel",
    "->",
    "region attr-dict",
    terminator=True,
    only_inside="scf.forall",
    needs_terminator=False,
    holds_only="*.parallel_insert_slice|iree_gpu.coalesced_gather_dma",
    blocks=blocks.branches,
)
_op(
    "parallel",
    "lower*: index, upper*: index, step*: index, initial* -> result*: each(%initial) where"
    " some(step) as_many(lower, step) as_many(upper, step) scf.parallel_steps()",
    f"{_UNSIGNED} arguments(counters, index) = ( %lower* ) to ( %upper* ) step ( %step* )"
    f" [[ init ( %initial* ) ]] {_RESULTS} region attr-dict implied(initial, %result, each)",
    segmented=True,
    ends_with="scf.reduce",
    reads_constants=True,
    blocks=blocks.grid("step"),
    runs=RunRule(Runs.GRID),
)
_op(
    "while",
    "initial* -> result*",
    "[[ bindings(carried, initial) ]] : functional-type(initial -> result) region do region"
    " attr-dict(attributes) implied(carried, %initial, each)",
    regions=2,
    blocks=blocks.forwarding_loop("scf.condition", "scf.yield"),
    runs=RunRule(Runs.FORWARDING_WHILE),
)
_op(
    "if",
    "condition: i1 -> result*",
    f"%condition {_RESULTS} region [[ else region ]] attr-dict",
    regions=2,
    ends_with="scf.yield",
    runs_once=True,
    optional_else=True,
    blocks=blocks.branches,
    sizes=SizeRule(Sizes.BRANCH),
    runs=RunRule(Runs.IF),
)
_op(
    "execute_region",
    "-> result*",
    f"{_RESULTS} [[ no_inline $no_inline:unit ]] region attr-dict",
    runs_once=True,
    blocks=blocks.branches,
    runs=RunRule(Runs.ONCE),
)
OPS.amend(
    "index_switch",
    where="scf.distinct(cases)",
    runs_once=True,
    regions=1,
    region_for_each="cases",
    blocks=blocks.branches,
)
OPS.amend(
    "reduce",
    regions=0,
    region_for_each="operands",
    ends_with="scf.reduce.return",
    blocks=blocks.reducer_of_each,
)
_op("yield", YIELDED, RETURN, regions=0, terminator=True, only_inside="scf.*")
