"""Spells out a match that has alternatives, or that names ops where they stand.

    r = t.neg((m = t.mul(x, w)) or t.add(x, b))

has two *variants*, each a plain match. The first is tried first:

    m = t.mul(x, w)  r = t.neg(m)
    r = t.neg(t.add(x, b))
"""

from collections.abc import Iterator, Sequence
from itertools import product

from pdlpy import limits
from pdlpy.frontend import syntax
from pdlpy.frontend.lower.regions import flattened, name_in, op_of, operand_nodes, written_in
from pdlpy.frontend.syntax import Expression, Match, OpCall, Span, Statement, changed, descendants

_Line = Statement | OpCall
_Way = tuple[Expression, tuple[Match, ...]]  # an operand, and the ops that were named in it


def variants(statements: Sequence[Statement], span: Span) -> list[Sequence[Statement]]:
    if not any(map(_needs_spelling_out, descendants(statements))):
        return [statements]
    found: list[Sequence[Statement]] = []
    spelt = _limited(_lines(statements, span), span)
    operands = set[str]().union(*map(_operand_names, spelt))
    for lines in spelt:
        needed = _without_unreached(lines, operands)
        found.append([line for line in needed if not isinstance(line, OpCall)])
    return found


def _needs_spelling_out(node: syntax.Node) -> bool:
    if isinstance(node, OpCall):
        return any(isinstance(one, syntax.Named | syntax.Junction) for one in operand_nodes(node))
    return isinstance(node, Match) and bool(node.others)


def _limited(ways: Iterator[tuple[_Line, ...]], span: Span) -> list[tuple[_Line, ...]]:
    found = []
    for way in ways:
        found.append(way)
        if len(found) > limits.ALTERNATIVES:
            raise _too_many(span)
    return found


def _too_many(span: Span) -> Exception:
    return span.error(f"this has more than the limit of {limits.ALTERNATIVES} alternatives")


def _lines(lines: Sequence[_Line], span: Span) -> Iterator[tuple[_Line, ...]]:
    for chosen in product(*(_limited(_line(line), span) for line in lines)):
        yield tuple(line for part in chosen for line in part)


def _line(line: _Line) -> Iterator[tuple[_Line, ...]]:
    if not isinstance(line, Match | OpCall):
        yield (line,)
        return
    for side in (line.op, *line.others) if isinstance(line, Match) else (line,):
        for op, named in _ways_of_op(side):
            assert isinstance(op, OpCall)
            yield *named, changed(line, op=op, others=()) if isinstance(line, Match) else op


def _ways(node: Expression) -> list[_Way]:
    match node:
        case syntax.Junction(needs_all=False):
            return [way for side in node.parts for way in _ways(side)]
        case syntax.Named():
            return [_hoisted(node, *way) for way in _ways(node.value)]
        case syntax.Typed():
            return [(changed(node, value=value), named) for value, named in _ways(node.value)]
        case syntax.Rest(items=items) if items:
            return [(changed(node, items=value), named) for value, named in _ways(items)]
        case OpCall():
            return _ways_of_op(node)
    return [(node, ())]


def _hoisted(node: syntax.Named, op: Expression, named: tuple[Match, ...]) -> _Way:
    if not isinstance(op, OpCall):
        raise op.span.error("only an op can be named where it stands")
    return node.name, (*named, Match(node.span, node.name, op))


def _ways_of_op(op: OpCall) -> list[_Way]:
    bodies = [_limited(_lines(region.body, op.span), op.span) for region in op.regions]
    ways: list[_Way] = []
    for operands in product(*map(_ways, op.operands)):
        for chosen in product(*bodies):
            regions = tuple(changed(old, body=body) for old, body in zip(op.regions, chosen))
            plain = changed(op, operands=tuple(one for one, _ in operands), regions=regions)
            ways.append((plain, tuple(match for _, named in operands for match in named)))
            if len(ways) > limits.ALTERNATIVES:
                raise _too_many(op.span)
    return ways


def _operand_names(lines: Sequence[_Line]) -> set[str]:
    ops = written_in(list(flattened(lines)))
    return {name_in(operand) for op in ops for operand in operand_nodes(op)}


def _without_unreached(lines: Sequence[_Line], operands: set[str]) -> Sequence[_Line]:
    """An op that is an operand only on the sides that were not chosen is no part of the match."""
    while True:
        unreached = operands - _operand_names(lines)
        needed = _without(lines, unreached)
        if len(list(flattened(needed))) == len(list(flattened(lines))):
            return lines
        lines = needed


def _without(lines: Sequence[_Line], names: set[str]) -> tuple[_Line, ...]:
    kept: list[_Line] = []
    for line in lines:
        if isinstance(line, Match) and line.name.text in names:
            continue
        if (op := op_of(line)) and op.regions:
            regions = tuple(changed(one, body=_without(one.body, names)) for one in op.regions)
            op = changed(op, regions=regions)
            line = changed(line, op=op) if isinstance(line, Match) else op
        kept.append(line)
    return tuple(kept)
