"""Makes the outline of an op's regions, whether its text writes them out or implies them."""

from itertools import count

from pdlpy import limits
from pdlpy.analysis.attributes import attributes_of
from pdlpy.analysis.blocks import ops_of, regions_of
from pdlpy.analysis.canonical_body.notation import CanonicalOp, CanonicalRegion, Outline, telling
from pdlpy.dialects.registry import definition_of
from pdlpy.ir.nodes import Op, Region, Value
from pdlpy.ir.types import Type
from pdlpy.records import frozen


@frozen
class Traced:
    outline: Outline
    captured: tuple[Value, ...]  # from outside, in the order of their first uses


@frozen
class Untraced:
    """Why there is no outline. `cause` is the opaque op or untyped value, if there is one."""

    reason: str
    cause: Op | Value | None = None


class _StuckError(Exception):
    def __init__(self, reason: str, cause: Op | Value | None = None) -> None:
        self.why = Untraced(reason, cause)


def trace(op: Op) -> Traced | Untraced:
    tracer = _Tracer()
    try:
        regions = tracer.regions(op, 0)
    except _StuckError as error:
        return error.why
    return Traced(Outline(regions), tuple(tracer.captured))


def _type(value: Value) -> Type:
    if value.type is None:
        raise _StuckError(f"the type of {value.name} is not known", value)
    return value.type


class _Tracer:
    def __init__(self) -> None:
        self.numbers: dict[Value, int] = {}
        self.captured: dict[Value, int] = {}
        self.counter = count()
        self.steps = count(1)

    def regions(self, op: Op, depth: int) -> tuple[CanonicalRegion, ...]:
        if op.opaque:
            raise _StuckError(f"{op.name} is not written in a form that pdlpy knows", op)
        regions = regions_of(op)
        if regions is None:
            raise _StuckError(f"pdlpy does not know the body that this {op.name} implies")
        if op.regions and depth > limits.BODY_DEPTH:
            raise _StuckError(f"its regions nest deeper than the limit of {limits.BODY_DEPTH}")
        bodies = tuple(self.body(region, depth) for region in op.regions or regions)
        left_out = definition_of(op).traits.regions - len(bodies) if bodies else 0
        return bodies + (CanonicalRegion((), ()),) * left_out

    def body(self, region: Region, depth: int) -> CanonicalRegion:
        if len(region.blocks) > 1:
            raise _StuckError(f"a region of {region.parent.name} has several blocks")
        block = region.blocks[0]
        arguments = self.define(block.arguments)
        return CanonicalRegion(arguments, tuple([self.step(op, depth) for op in ops_of(block)]))

    def define(self, values: tuple[Value, ...]) -> tuple[Type, ...]:
        self.numbers |= zip(values, self.counter)
        return tuple(map(_type, values))

    def use(self, value: Value) -> int:
        if value in self.numbers:
            return self.numbers[value]
        return self.captured.setdefault(value, ~len(self.captured))

    def step(self, op: Op, depth: int) -> CanonicalOp:
        if next(self.steps) > limits.BODY_OPS:
            raise _StuckError(f"its regions hold more than the limit of {limits.BODY_OPS:,} ops")
        operands = tuple(map(self.use, op.operand_list))
        attributes = telling(attributes_of(op), definition_of(op))
        types = () if op.opaque else self.define(op.results)
        return CanonicalOp(op.name, operands, attributes, types, self.regions(op, depth + 1))
