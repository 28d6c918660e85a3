"""What is written in the regions of a pattern's ops, and in what order."""

from collections.abc import Iterator, Sequence

from pdlpy.dialects.traits import Effects
from pdlpy.frontend import syntax
from pdlpy.frontend.lower.scope import Scope
from pdlpy.frontend.syntax import Expression, Name, OpCall, Region, Rest, Statement


def name_in(node: Expression) -> str:
    """The `x` of `x` or of `x.1`, and nothing for any other expression."""
    named = node.name if isinstance(node, syntax.ResultOf) else node
    return named.text if isinstance(named, Name) else ""


def operand_nodes(op: OpCall) -> Iterator[Expression]:
    for entry in op.operands:
        if isinstance(entry, syntax.Typed):
            yield entry.value
        else:
            yield entry.items or entry if isinstance(entry, Rest) else entry


def ops_in(op: OpCall) -> Iterator[OpCall]:
    """The ops that are written as its operands, then the op: the order in which they would run."""
    for operand in operand_nodes(op):
        if isinstance(operand, OpCall):
            yield from ops_in(operand)
    yield op


def op_of(line: Statement | OpCall) -> OpCall | None:
    if isinstance(line, syntax.Match):
        return line.op
    return line if isinstance(line, OpCall) else None


def written_in(lines: Sequence[Statement | OpCall]) -> list[OpCall]:
    """The ops of these lines, without those in regions further in."""
    return [inner for line in lines if (op := op_of(line)) for inner in ops_in(op)]


def flattened(lines: Sequence[Statement | OpCall]) -> Iterator[Statement | OpCall]:
    """Each line, after those in its regions. A match has one set of names, at any depth."""
    for line in lines:
        for region in (region for op in written_in([line]) for region in op.regions):
            for inner in region.body:
                if not (op_of(inner) or isinstance(inner, syntax.Where | syntax.Let)):
                    problem = "a region that is matched can hold only ops, `where` and `let`"
                    raise inner.span.error(problem)
            yield from flattened(region.body)
        yield line


def may_be_a_statement(op: OpCall, scope: Scope) -> bool:
    """Whether such an op can have an effect, and so a reason to be there with no user."""
    if op.meaning or not isinstance(op.name, syntax.Text):
        return True
    definition = scope.loading.natives.catalog.find(op.name.written.strip('"'))
    return definition.effects is not Effects.NONE or definition.traits.has_regions


def check_ending(region: Region, owner: str, scope: Scope) -> None:
    """The last line must be an op that can end the block, as far as the definitions say."""
    find = scope.loading.natives.catalog.find
    traits, last = find(owner).traits, op_of(region.body[-1]) if region.body else None
    if not traits.needs_terminator:
        return
    if last and isinstance(last.name, syntax.Text):
        ending = find(last.name.written.strip('"'))
        if ending.traits.terminator or not (ending.is_known and ending.is_exact and traits.regions):
            return
    example = f", such as {traits.ends_with}(...)" if traits.ends_with else ""
    place = region.body[-1].span if region.body else region.span
    raise place.error(f"a region ends with its terminator{example}")
