"""What holds in all valid IR. Each axiom must be true, or a proof could be false."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import combinations, permutations

from pdlpy.facts import contraction
from pdlpy.facts.layout import Layout
from pdlpy.facts.sizes.intervals import LARGEST
from pdlpy.ir.types import CONTAINERS
from pdlpy.prover import numbers
from pdlpy.prover.encoding import ARRAY, FLOAT, INTEGER, OTHER, TYPE, Encoding, Symbol
from pdlpy.prover.smt import both, either, eq, implies, le, neg
from pdlpy.rules import build
from pdlpy.rules.functions import term
from pdlpy.rules.terms import Term, literal

_USUAL_COUNT = 4  # of dimensions or operands; beyond it, less is known
Use = Callable[[Term], Symbol]  # encodes a term, and makes it part of the query


def _one_of(encoding: Encoding, symbol: Symbol, names: tuple[str, ...]) -> str:
    return either(*(eq(symbol.value, encoding.identity(name)) for name in names))


def _same_state(first: Symbol, second: Symbol) -> str:
    return both(eq(first.unproved, second.unproved), eq(first.absent, second.absent))


def about_term(one: Term, use: Use, encoding: Encoding) -> Iterator[str]:
    own = use(one)
    subject = one.args[0] if one.args else one
    yield from _about_ops(one, own, subject, use, encoding)
    yield from _about_types(one, own, subject, use, encoding)
    if one.sort == "attr":
        kind, zero = f"(kind {own.value})", eq(f"(amount {own.value})", "0.0")
        yield le(INTEGER, kind, OTHER)
        yield implies(f"(minus_zero {own.value})", eq(kind, FLOAT), zero)
        yield implies(
            eq(kind, INTEGER),
            eq(f"(amount {own.value})", f"(to_real {use(term('int', one)).value})"),
        )
    if subject.sort == "attr" and one.args:
        kind, there = f"(kind {use(subject).value})", use(subject).known
        if one.fn in (only := {"int": INTEGER, "items": ARRAY, "as_type": TYPE}):
            yield implies(there, eq(own.known, eq(kind, only[one.fn])))
        elif one.fn == "item":
            yield implies(own.known, either(eq(kind, ARRAY), eq(kind, OTHER)))
        elif one.fn == "float":
            yield implies(there, eq(own.known, le(kind, FLOAT)))
        elif one.fn in ("string", "entry", "mnemonic"):
            yield implies(own.known, le(TYPE if one.fn == "string" else OTHER, kind))
    if one.fn in ("uses", "op_uses", "count", "length", "rank", "dim", "elements", "loop_count"):
        yield le(0, own.value)


def _about_ops(
    one: Term, own: Symbol, subject: Term, use: Use, encoding: Encoding
) -> Iterator[str]:
    if one.sort == "op":
        yield both(*(le(0, f"({part}_count {own.value})") for part in ("operand", "result")))
        for companion in "name", "operand_count", "result_count", "is_read":
            use(term(companion, one))
    match one.fn:
        case "operand":
            yield implies(own.known, f"(typed {own.value})")
        case "result":
            op = use(subject)
            yield implies(
                own.known,
                eq(f"(definer {own.value})", op.value),
                eq(f"(result_index {own.value})", use(one.args[1]).value),
                f"(defined {own.value})",
                implies(f"(read {op.value})", f"(typed {own.value})"),
            )
        case "definer":
            index = use(term("result_index", subject))
            result = f"(result {own.value} {index.value})"
            counted = f"(< {index.value} (result_count {own.value}))"
            yield implies(own.known, eq(result, use(subject).value), le(0, index.value), counted)
        case "result_index":
            use(term("definer", subject))
        case "operands" | "results":
            count = use(term(f"{one.fn[:-1]}_count", subject))
            start, length = use(one.args[1]), use(term("count", one))
            yield implies(
                both(count.known, start.known), eq(own.absent, neg(le(0, start.value, count.value)))
            )
            yield implies(own.known, eq(length.value, f"(- {count.value} {start.value})"))
            for at in range(_USUAL_COUNT):
                single = use(term(one.fn[:-1], subject, term("add", one.args[1], at)))
                listed = use(build.item(one, literal(at)))
                same = both(listed.known, eq(listed.value, single.value))
                yield implies(both(own.known, single.known), same)
        case "op_uses":
            first = use(term("uses", term("result", subject, 0)))
            results = f"(result_count {use(subject).value})"
            yield implies(both(own.known, eq(results, 0)), eq(own.value, 0))
            yield implies(first.known, le(first.value, own.value))
            yield implies(both(first.known, eq(results, 1)), eq(first.value, own.value))
        case "layout":
            yield from _about_contraction(own, subject, use, encoding)
        case "cast" | "loop_count" | "loop_dim":
            layout = use(term("layout", subject))
            yield both(eq(own.unproved, layout.unproved), implies(layout.absent, own.absent))
            if one.fn == "cast":
                yield from _about_cast(one, own, layout, use, encoding)


def _about_cast(
    one: Term, own: Symbol, layout: Symbol, use: Use, encoding: Encoding
) -> Iterator[str]:
    yield implies(own.known, _one_of(encoding, own, contraction.CASTS))
    op, index = one.args
    if index.constant and index.value in (0, 1):
        dtype, total = (term("dtype", term("type", term("operand", op, n))) for n in (index, 2))
        same, real = eq(use(dtype).value, use(total).value), use(term("is_float", dtype)).true
        none, widened = (_one_of(encoding, own, (kind,)) for kind in ("none", "float"))
        yield implies(layout.known, own.known, eq(none, same), eq(widened, both(neg(same), real)))


def _about_contraction(own: Symbol, op_term: Term, use: Use, encoding: Encoding) -> Iterator[str]:
    op = use(op_term)
    yield implies(op.known, eq(own.known, f"(contracts {op.value})"))
    yield implies(both(op.known, f"(read {op.value})"), neg(own.unproved))
    yield implies(
        both(op.known, neg(own.absent)),
        _one_of(encoding, use(term("name", op_term)), contraction.OP_NAMES),
        eq(f"(operand_count {op.value})", 3),
    )
    yield implies(own.known, f"(read {op.value})", le(f"(result_count {op.value})", 1))
    *inputs, total = (term("dtype", term("type", term("operand", op_term, n))) for n in range(3))
    for dtype in inputs:
        narrow, wide = use(term("bits", dtype)), use(term("bits", total))
        kinds = either(use(term("is_float", total)).true, use(term("is_integer", dtype)).true)
        widens = both(narrow.known, wide.known, f"(< {narrow.value} {wide.value})", kinds)
        yield implies(own.known, either(eq(use(dtype).value, use(total).value), widens))


def _about_types(
    one: Term, own: Symbol, subject: Term, use: Use, encoding: Encoding
) -> Iterator[str]:
    match one.fn:
        case "dtype":
            scalar = both(own.known, use(term("container", subject)).absent)
            yield implies(scalar, eq(own.value, use(subject).value))
        case "container":
            yield implies(own.known, _one_of(encoding, own, CONTAINERS))
            use(term("rank", subject))
        case "rank":
            yield implies(own.known, use(term("container", subject)).known)
        case "bits":
            kinds = (use(term(kind, subject)).true for kind in ("is_float", "is_integer"))
            yield implies(own.known, either(*kinds), use(term("container", subject)).absent)
        case "elements":
            rank = use(term("rank", subject))
            dims = [use(term("dim", subject, dim)) for dim in range(_USUAL_COUNT)]
            yield implies(own.known, rank.known)
            for count in range(_USUAL_COUNT + 1):
                ranked, static = both(rank.known, eq(rank.value, count)), dims[:count]
                product = f"(* 1 1 {' '.join(dim.value for dim in static)})"
                yield implies(ranked, eq(own.known, both(*(dim.known for dim in static))))
                yield implies(both(ranked, own.known), eq(own.value, product))
        case "is_float":
            yield neg(both(own.true, use(term("is_integer", subject)).true))
        case "dim":
            rank, dim = use(term("rank", subject)), use(one.args[1])
            yield implies(own.known, rank.known, le(0, dim.value), f"(< {dim.value} {rank.value})")
        case "encoding" | "memory_space" | "stride" | "offset":
            container = use(term("container", subject))
            holder = "tensor" if one.fn == "encoding" else "memref"
            held = both(container.known, _one_of(encoding, container, (holder,)))
            yield eq(own.known, held) if one.fn == "memory_space" else implies(own.known, held)
            if own.number:
                rank, dim = use(term("rank", subject)), use(one.args[-1])
                inside = both(le(0, dim.value), f"(< {dim.value} {rank.value})")
                yield le(own.value, own.number.high)
                yield implies(own.known, rank.known, inside if one.fn == "stride" else "true")
        case "size" | "operand_size":
            value = term("operand", *one.args[:2]) if one.fn == "operand_size" else subject
            type_, number = term("type", value), own.as_number
            rank, written = use(term("rank", type_)), use(term("dim", type_, one.args[-1]))
            yield le(0, number.low, number.high, LARGEST)
            yield implies(written.known, number.exact, eq(number.low, written.value))
            if one.args[-1].constant:
                at = use(one.args[-1]).value
                inside = both(rank.known, le(0, at), f"(< {at} {rank.value})")
                yield both(eq(own.known, inside), eq(own.unproved, rank.unproved))
            if one.fn == "operand_size":
                op = use(subject)
                named = _one_of(encoding, use(term("name", subject)), contraction.OP_NAMES)
                yield implies(both(op.known, f"(contracts {op.value})"), named)


def about_layout(found: Term, layout: Layout, terms: list[Term], use: Use) -> str:
    """What follows if a contraction has this layout."""
    op, consequences = found.args[0], []
    for index, loops in enumerate(layout.maps):
        rank = use(term("rank", term("type", term("operand", op, index))))
        consequences.append(
            both(rank.known, eq(rank.value, len(loops)))
            if loops
            else either(rank.absent, eq(rank.value, 0))
        )
    for loop in layout.loops:
        along = [use(term("operand_size", op, *place)).as_number for place in layout.places(loop)]
        for a, b in combinations(along, 2):
            agree = both(eq(a.exact, b.exact), implies(a.exact, eq(a.low, b.low)))
            consequences += agree, numbers.linked(a.identity or "", b.identity or "")
    for one in terms:
        if one.fn in ("loop_count", "loop_dim") and one.args[0] is op:
            consequences.append(_about_loops(one, layout, use))
    return implies(use(term("same", found, layout)).true, *consequences)


def _about_loops(one: Term, layout: Layout, use: Use) -> str:
    op, *constants = one.args
    if not all(arg.constant for arg in constants):
        return "true"
    own = use(one)
    loops = [loop for loop in layout.loops if layout.role(loop) == constants[0].value]
    if one.fn == "loop_count":
        return both(own.known, eq(own.value, len(loops)))
    if constants[1].value not in range(len(loops)):
        return own.absent
    index, dim = layout.places(loops[constants[1].value])[0]
    written = use(term("dim", term("type", term("operand", op, index)), dim))
    return both(_same_state(own, written), implies(own.known, eq(own.value, written.value)))


def about_strings(terms: list[Term], use: Use) -> Iterator[str]:
    """What one known part of a string says about another."""
    parts = [
        t for t in terms if t.fn in ("starts_with", "ends_with", "contains") and t.args[1].constant
    ]
    for a, b in permutations(parts, 2):
        known, asked = a.args[1].value, b.args[1].value
        if a.args[0] is not b.args[0] or known is None or asked is None or b.function is None:
            continue
        if b.fn in (a.fn, "contains") and b.function.run(known, asked):
            yield implies(use(a).true, use(b).true)
        elif a.fn == b.fn != "contains" and not b.function.run(asked, known):
            yield neg(both(use(a).true, use(b).true))


def about_uses(terms: list[Term], use: Use) -> Iterator[str]:
    """A value has at least as many uses as the pattern shows."""
    operands = [one for one in terms if one.fn == "operand" and one.args[1].constant]
    for one in terms:
        if one.fn != "uses":
            continue
        value, count = use(one.args[0]), use(one)
        takes = {
            o: both(count.known, use(o).known, eq(use(o).value, value.value)) for o in operands
        }
        yield implies(either(*takes.values()), le(1, count.value))
        for a, b in combinations(operands, 2):
            apart = neg(both(*(eq(use(x).value, use(y).value) for x, y in zip(a.args, b.args))))
            yield implies(both(takes[a], takes[b], apart), le(2, count.value))
