"""The way into a region of one block: its arguments, its terminator and its effects."""

from collections.abc import Callable, Iterator
from typing import Any

from pdlpy.analysis.blocks import all_regions, ops_of, regions_of, terminator_of
from pdlpy.analysis.effects import is_pure, may_be_pure
from pdlpy.analysis.sizes.intervals import Number
from pdlpy.dialects.definition import OpDefinition
from pdlpy.dialects.registry import definition_of
from pdlpy.dialects.traits import Effects
from pdlpy.ir.nodes import Block, Op
from pdlpy.rules.builtins.lists import AT, COUNT, item, not_negative, rest
from pdlpy.rules.builtins.logic import SAME
from pdlpy.rules.builtins.numbers import ADD
from pdlpy.rules.builtins.ops import DEFINED, NAME, OP_USES, READ
from pdlpy.rules.builtins.types import USUAL_COUNT
from pdlpy.rules.model import Builtin, Reach, Term, Theory, Unproved, Wording
from pdlpy.rules.solver.formulas import Relation, both, either, eq, implies, in_range, ite, le, neg
from pdlpy.rules.solver.models import never, perhaps_unproved, uninterpreted
from pdlpy.rules.sorts import BOOL, INT, OP, OPS, REGION, VALUE, VALUES
from pdlpy.rules.terms import LIST_OF, make_term, subterms

_OWNER_OF, _REGION_OF = Relation("block_owner", 1), Relation("block_region", 1)
_POSITION_OF = Relation("argument_position", 1)
_PURE = Relation("pure", 1, "Bool")
# A sequence of ops is numbered from the one that lacks its last op. The empty one is 0.
_FOLLOWED_BY = Relation("followed_by", 2)
_HAS_EFFECTS = Relation("has_effects", 3, "Bool")  # of an op, a region and such a sequence


def _region_count(op: Op) -> int | Unproved:
    regions = regions_of(op)
    return Unproved(op) if regions is None else len(regions)


def _region(op: Op, index: Number) -> Any:
    regions = all_regions(op)
    return Unproved(op) if regions is None else item(regions, index)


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


def with_effects(block: Block) -> list[Op]:
    return [op for op in ops_of(block)[:-1] if not is_pure(op)]


def _statement(block: Block, index: Number) -> Any:
    """The ops that are there only for their effects. No operand leads to them."""
    unused = [
        op for op in with_effects(block) if not any(result.use_count for result in op.results)
    ]
    return item(unused, index)


def _has_only_effects_of(block: Block, written: tuple[Op, ...]) -> bool:
    """A pure op gives the same value anywhere, so it may stand above the block."""
    found = with_effects(block)
    wanted = [op for op in dict.fromkeys(written) if not is_pure(op)]
    return set(found) == set(wanted) and _ordered(found) == _ordered(wanted)


def _ordered(ops: list[Op]) -> list[Op]:
    return [op for op in ops if definition_of(op).effects is not Effects.UNKNOWN]


def _about_argument(argument: Term, theory: Theory) -> Iterator[str]:
    own, op, region, index = map(theory.use, (argument, *argument.args))
    count = theory.use(make_term(ARGUMENT_COUNT, *argument.args[:2]))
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
    regions = theory.use(make_term(REGION_COUNT, count.args[0]))
    yield implies(own.known, regions.known, in_range(index.value, regions.value))


def _about_arguments(values: Term, theory: Theory) -> Iterator[str]:
    use, (op, region, first) = theory.use, values.args
    own, count, start = use(values), use(make_term(ARGUMENT_COUNT, op, region)), use(first)
    is_asked = both(count.known, start.known, start.as_number.exact)
    yield implies(is_asked, eq(own.known, le(0, start.value, count.value)))
    yield implies(
        own.known, eq(use(make_term(COUNT, values)).value, f"(- {count.value} {start.value})")
    )
    for at in range(USUAL_COUNT):
        by_index = use(make_term(ARGUMENT, op, region, make_term(ADD, first, at)))
        listed = use(make_term(AT, values, at, sort=VALUE))
        yield implies(
            both(own.known, by_index.known), listed.known, eq(listed.value, by_index.value)
        )


def _about_inner_op(inner: Term, theory: Theory) -> Iterator[str]:
    own, owner = theory.use(inner), theory.use(inner.args[0])
    has_one_block = theory.use(make_term(ARGUMENT_COUNT, *inner.args[:2])).known
    yield implies(own.known, has_one_block, neg(eq(own.value, owner.value)))
    if inner.builtin is STATEMENT:
        is_unused = eq(theory.use(make_term(OP_USES, inner)).value, 0)
        yield implies(own.known, neg(_PURE(own.value)), is_unused)


def _written(test: Term) -> tuple[Term, ...] | None:
    written = test.args[2]
    return written.args if written.builtin is LIST_OF or written.value == () else None


def _about_effects(test: Term, theory: Theory) -> Iterator[str]:
    """Pure ops make no difference, so a body can be more general than another with more ops."""
    if (written := _written(test)) is None:
        return
    own, op, region, ops = map(theory.use, (test, *test.args))
    sequence = "0"
    for statement in (theory.use(term).value for term in written):
        longer = ite(_PURE(statement), "before", _FOLLOWED_BY("before", statement))
        sequence = f"(let ((before {sequence})) {longer})"
    is_asked = both(theory.use(make_term(ARGUMENT_COUNT, *test.args[:2])).known, ops.known)
    yield implies(is_asked, eq(own.true, _HAS_EFFECTS(op.value, region.value, sequence)))


def _about_other_effects(test: Term, theory: Theory) -> Iterator[str]:
    """An op with an effect that is known to be in the block is one of those that are written."""
    if (written := _written(test)) is None:
        return
    use = theory.use
    yield from _about_purity(written, theory)
    inside = [
        (term, use(term).known) for term in theory.calls_of(STATEMENT) if _same_block(term, test)
    ]
    for other in theory.calls_of(ONLY_EFFECTS_OF):
        if other is not test and _same_block(other, test):
            inside += [(op, use(other).true) for op in _written(other) or ()]
    for op, is_inside in inside:
        is_written = either(*(eq(use(op).value, use(term).value) for term in written))
        yield implies(both(use(test).true, is_inside, neg(_PURE(use(op).value))), is_written)


def _same_block(first: Term, second: Term) -> bool:
    return first.args[:2] == second.args[:2]


def _about_purity(ops: tuple[Term, ...], theory: Theory) -> Iterator[str]:
    for test in theory.calls_of(SAME):
        asked, name = test.args
        if asked.builtin is NAME and asked.args[0] in ops and isinstance(name.value, str):
            definition, op = theory.definition(name.value), theory.use(asked.args[0]).value
            is_one = both(theory.use(test).true, READ(op))
            if not may_be_pure(definition.effects):
                yield implies(is_one, neg(_PURE(op)))
            elif definition.effects is Effects.NONE and _cannot_hold_ops(definition):
                yield implies(is_one, _PURE(op))


def _cannot_hold_ops(definition: OpDefinition) -> bool:
    is_described = definition.is_exact and definition.signature is not None
    return is_described and not definition.traits.has_regions


def is_in_a_region(term: Term) -> bool:
    """Whether the way to it leads through a region."""
    return any(part.builtin in INTO_A_BLOCK for part in subterms([term]))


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
REGION_OF = Builtin("region", [OP, INT], REGION, _region, reach=Reach.FACTS)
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
    implies=_about_argument,
)
ARGUMENTS = Builtin(
    "arguments",
    [OP, INT, INT],
    VALUES,
    _of_block(lambda block, start: rest(block.arguments, start)),
    reach=Reach.FACTS,
    implies=_about_arguments,
)
TERMINATOR = Builtin(
    "terminator",
    [OP, INT],
    OP,
    _of_block(terminator_of),
    reach=Reach.FACTS,
    implies=_about_inner_op,
)
STATEMENT = Builtin(
    "statement",
    [OP, INT, INT],
    OP,
    _of_block(_statement),
    reach=Reach.FACTS,
    implies=_about_inner_op,
)
ONLY_EFFECTS_OF = Builtin(
    "only_effects_of",
    [OP, INT, OPS],
    BOOL,
    _of_block(_has_only_effects_of, absent=False),
    reach=Reach.FACTS,
    implies=_about_effects,
    relates=_about_other_effects,
)
# Their first two arguments are an op and the number of one of its regions.
INTO_A_BLOCK = ARGUMENT_COUNT, ARGUMENT, ARGUMENTS, TERMINATOR, STATEMENT, ONLY_EFFECTS_OF
