"""Writes a contraction for a witness."""

from collections.abc import Iterator, Sequence

from pdlpy.dialects.registry import shipped
from pdlpy.ir.literals.parse import parse_attribute
from pdlpy.ir.types import Type, is_float
from pdlpy.meanings.contraction.functions import CAST, LOOP_COUNT
from pdlpy.meanings.contraction.layout import ROLES, Layout, parse_layout
from pdlpy.meanings.meaning import ExampleOp, structured_text
from pdlpy.rules import builtins as fn
from pdlpy.rules.model import Term


def usual_layouts(wanted: Sequence[Term]) -> Iterator[Layout]:
    """For rules that ask for a contraction, or for so many loops, but for no layout."""
    yield parse_layout("mk,kn->mn")
    given = {
        test.args[0].args[1].value: test.args[1].value
        for test in wanted
        if test.builtin is fn.EQ
        and test.args[0].builtin is LOOP_COUNT
        and test.args[1].value in range(5)
    }
    usual = {role: given.get(role, int(role != "batch")) for role in ROLES}
    varied = [usual | {role: usual[role] + 1} for role in ROLES if role not in given]
    for counts in [usual, *varied] if given else ():
        pools = zip(counts.values(), ("abcd", "efgh", "ijlo", "pqrs"))
        b, m, n, k = (pool[:count] for count, pool in pools)
        if k:
            yield parse_layout(f"{b}{m}{k},{b}{n}{k}->{b}{m}{n}")
            yield parse_layout(f"{b}{k}{m},{b}{k}{n}->{b}{m}{n}")


def write_example(op: ExampleOp) -> tuple[str, Sequence[Type]]:
    layout, attributes = op.form, dict(op.attributes)
    unsigned = [op.fact(CAST, index) == "unsigned" for index in range(2)]
    maps = f"indexing_maps = {layout.affine_maps()}"
    if op.name != "linalg.generic":
        if any(unsigned):
            attributes["cast"] = parse_attribute("#linalg.type_fn<cast_unsigned>")
        head = op.name if shipped(op.name).maps else f"{op.name} {maps}"
        return structured_text(head, op.operands, attributes)
    kinds = ", ".join('"parallel"' if n in layout.maps[2] else '"reduction"' for n in layout.loops)
    body = _body([type_.dtype for _, type_ in op.operands], unsigned)
    head = f"linalg.generic {{{maps}, iterator_types = [{kinds}]}}"
    return structured_text(head, op.operands, attributes, body)


def _body(dtypes: list[Type], unsigned: list[bool]) -> str:
    total, factors, lines = dtypes[2], [], []
    for name, dtype, is_unsigned in zip(("%lhs", "%rhs"), dtypes, unsigned):
        if dtype != total:
            sign = "u" if is_unsigned else "s"
            cast = (
                "extf" if is_float(dtype) else f"{sign}itofp" if is_float(total) else f"ext{sign}i"
            )
            lines.append(f"{name}_wide = arith.{cast} {name} : {dtype} to {total}")
        factors.append(name if dtype == total else f"{name}_wide")
    kind = "f" if is_float(total) else "i"
    lines.append(f"%product = arith.mul{kind} {', '.join(factors)} : {total}")
    lines.append(f"%sum = arith.add{kind} %acc, %product : {total}")
    lines.append(f"linalg.yield %sum : {total}")
    label = f"^bb0(%lhs: {dtypes[0]}, %rhs: {dtypes[1]}, %acc: {total}):"
    return "\n".join([" {", label, *(f"  {line}" for line in lines), "}"])
