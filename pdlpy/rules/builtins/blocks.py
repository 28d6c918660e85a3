"""The way into a region of one block: its arguments, its terminator and its effects."""

from collections.abc import Callable, Iterator
from typing import Any

from pdlpy.dialects.registry import definition_of
from pdlpy.dialects.traits import Effects
from pdlpy.facts.blocks import ops_of, regions_of, terminator_of
from pdlpy.facts.effects import is_pure
from pdlpy.facts.sizes.intervals import Number
from pdlpy.ir.nodes import Block, Op
from pdlpy.rules.builtins.lists import item, not_negative, rest
from pdlpy.rules.builtins.ops import DEFINED
from pdlpy.rules.model import Builtin, Reach, Term, Theory, Unproved, Wording, nothing
from pdlpy.rules.solver.formulas import Relation, both, eq, implies, in_range, neg
from pdlpy.rules.solver.models import never, perhaps_unproved, uninterpreted
from pdlpy.rules.sorts import BOOL, INT, OP, OPS, VALUE, VALUES
from pdlpy.rules.terms import term

_OWNER_OF, _REGION_OF = Relation("block_owner", 1), Relation("block_region", 1)
_POSITION_OF = Relation("argument_position", 1)


def _region_count(op: Op) -> int | Unproved:
    regions = regions_of(op)
    return Unproved(op) if regions is None else len(regions)


def _of_block(function: Callable[..., Any], absent: object = None) -> Callable[..., Any]:
    """A region that is not there, or has several blocks, has no such part."""

    def evaluate(op: Op, index: Number, *others: Any) -> Any:
        regions = regions_of(op)
        if regions is None:
            return Unproved(op)
        region = item(regions, index)
        if isinstance(region, Unproved):
            return region
        if region is None or len(region.blocks) != 1:
            return absent
        return function(region.blocks[0], *others)

    return evaluate


def _with_effects(block: Block) -> list[Op]:
    return [op for op in ops_of(block)[:-1] if not is_pure(op)]


def _statement(block: Block, index: Number) -> Any:
    """The ops that are there only for their effects. No operand leads to them."""
    unused = [op for op in _with_effects(block) if not any(one.use_count for one in op.results)]
    return item(unused, index)


def _has_only_effects_of(block: Block, written: tuple[Op, ...]) -> bool:
    """A pure op gives the same value anywhere, so it may stand above the block."""
    found = _with_effects(block)
    wanted = [op for op in dict.fromkeys(written) if not is_pure(op)]
    return set(found) == set(wanted) and _ordered(found) == _ordered(wanted)


def _ordered(ops: list[Op]) -> list[Op]:
    return [op for op in ops if definition_of(op).effects is not Effects.UNKNOWN]


def _about_argument(argument: Term, theory: Theory) -> Iterator[str]:
    own, op, region, index = map(theory.use, (argument, *argument.args))
    count = theory.use(term(ARGUMENT_COUNT, *argument.args[:2]))
    yield implies(
        own.known,
        neg(DEFINED(own.value)),
        eq(_OWNER_OF(own.value), op.value),
        eq(_REGION_OF(own.value), region.value),
        eq(_POSITION_OF(own.value), index.value),
        count.known,
    )
    is_asked = both(count.known, index.known, index.as_number.exact)
    yield implies(is_asked, eq(own.known, in_range(index.value, count.value)))


def _about_argument_count(count: Term, theory: Theory) -> Iterator[str]:
    yield from not_negative(count, theory)
    own, index = theory.use(count), theory.use(count.args[1])
    regions = theory.use(term(REGION_COUNT, count.args[0]))
    yield implies(own.known, regions.known, in_range(index.value, regions.value))


REGION_COUNT = Builtin(
    "region_count",
    [OP],
    INT,
    _region_count,
    reach=Reach.FACTS,
    model=uninterpreted(absent=never, unproved=perhaps_unproved),
    implies=not_negative,
    wording=Wording("region_count", noun="the number of regions", distance=4),
)
ARGUMENT_COUNT = Builtin(
    "argument_count",
    [OP, INT],
    INT,
    _of_block(lambda block: len(block.arguments)),
    reach=Reach.FACTS,
    model=uninterpreted(unproved=perhaps_unproved),
    implies=_about_argument_count,
    wording=Wording("argument_count", noun="the number of arguments in region {}", distance=4),
)
ARGUMENT = Builtin(
    "argument",
    [OP, INT, INT],
    VALUE,
    _of_block(lambda block, index: item(block.arguments, index)),
    reach=Reach.FACTS,
    model=uninterpreted(unproved=perhaps_unproved),
    implies=_about_argument,
    wording=Wording("argument"),
)
ARGUMENTS = Builtin(
    "arguments",
    [OP, INT, INT],
    VALUES,
    _of_block(lambda block, start: rest(block.arguments, start)),
    reach=Reach.FACTS,
    model=uninterpreted(unproved=perhaps_unproved),
    implies=nothing,
    wording=Wording("arguments"),
)
TERMINATOR = Builtin(
    "terminator",
    [OP, INT],
    OP,
    _of_block(terminator_of),
    reach=Reach.FACTS,
    model=uninterpreted(unproved=perhaps_unproved),
    implies=nothing,
    wording=Wording("terminator"),
)
STATEMENT = Builtin(
    "statement",
    [OP, INT, INT],
    OP,
    _of_block(_statement),
    reach=Reach.FACTS,
    model=uninterpreted(unproved=perhaps_unproved),
    implies=nothing,
    wording=Wording("statement"),
)
ONLY_EFFECTS_OF = Builtin(
    "only_effects_of",
    [OP, INT, OPS],
    BOOL,
    _of_block(_has_only_effects_of, absent=False),
    reach=Reach.FACTS,
    model=uninterpreted(unproved=perhaps_unproved),
    implies=nothing,
    wording=Wording("only_effects_of"),
)
