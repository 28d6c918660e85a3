"""Whole shapes: the sizes of a value as a list, and the type that a list of sizes gives."""

from collections.abc import Iterator
from typing import Any

from pdlpy.analysis.sizes.inference import SizeFacts
from pdlpy.analysis.sizes.intervals import ANY_SIZE, LARGEST, Number, Size
from pdlpy.ir.literals.parse import parse_type
from pdlpy.ir.nodes import Op, Value
from pdlpy.ir.types import CONTAINERS, Type, is_float, is_integer
from pdlpy.rules.builtins.lists import COUNT, rest, spliced
from pdlpy.rules.builtins.ops import OPERAND, TYPE_OF, operand_at
from pdlpy.rules.builtins.sizes import OPERAND_SIZE, SIZE
from pdlpy.rules.builtins.types import RANK
from pdlpy.rules.model import UNSPELT, Builtin, Calling, Reach, Term, Theory, Unproved
from pdlpy.rules.solver.formulas import both, eq, implies, le
from pdlpy.rules.solver.models import uninterpreted
from pdlpy.rules.sorts import ANY, INT, INTS, OP, STR, TYPE, VALUE
from pdlpy.rules.terms import make_term

DYNAMIC = "?"


def _written_shape(value: Value, start: Number) -> Any:
    if value.type is None:
        return Unproved(value)
    shape = value.type.shape
    return None if shape is None else rest([ANY_SIZE if n is None else n for n in shape], start)


def _shape(facts: SizeFacts, value: Value, start: int) -> Any:
    sizes = _written_shape(value, start)
    if type(sizes) is not tuple:
        return sizes
    return tuple(SIZE.evaluate(facts, value, start + n) for n in range(len(sizes)))


def _operand_shape(facts: SizeFacts, op: Op, index: int, start: int) -> Any:
    value = operand_at(op, index)
    sizes = _written_shape(value, start) if isinstance(value, Value) else value
    if type(sizes) is not tuple:
        return sizes
    return tuple(OPERAND_SIZE.evaluate(facts, op, index, start + n) for n in range(len(sizes)))


def shaped_value(shape: Term) -> Term:
    """The value whose sizes a shape lists."""
    return make_term(OPERAND, *shape.args[:2]) if shape.builtin is OPERAND_SHAPE else shape.args[0]


def _about_shape(shape: Term, theory: Theory) -> Iterator[str]:
    own, start = theory.use(shape), theory.use(shape.args[-1])
    rank = theory.use(make_term(RANK, make_term(TYPE_OF, shaped_value(shape))))
    count = theory.use(make_term(COUNT, shape))
    yield implies(own.known, rank.known, eq(f"(+ {count.value} {start.value})", rank.value))
    is_inside = both(start.known, start.as_number.exact, le(0, start.value, rank.value))
    yield implies(both(rank.known, is_inside), own.known)


def _shaped(container: str, element: Type, *parts: Any) -> Type | None:
    """Absent where MLIR has no such type."""
    sizes = [DYNAMIC if type(size) is Size else size for size in spliced(parts)]
    numbers = [size for size in sizes if size != DYNAMIC]
    if container not in CONTAINERS or not all(
        type(n) is int and 0 <= n <= LARGEST for n in numbers
    ):
        return None
    if container == "vector":
        is_scalar = is_float(element) or is_integer(element) or element.text == "index"
        if not is_scalar or DYNAMIC in sizes or 0 in sizes:
            return None
    elif element.container not in (None, "vector") or element.text.startswith(
        ("(", "none", "tuple")
    ):
        return None
    return parse_type(f"{container}<{''.join(f'{size}x' for size in sizes)}{element}>")


SHAPE = Builtin(
    "shape",
    [VALUE, INT],
    INTS,
    _shape,
    reach=Reach.FACTS,
    implies=_about_shape,
    calling=Calling.WITH_FACTS,
)
OPERAND_SHAPE = Builtin(
    "operand_shape",
    [OP, INT, INT],
    INTS,
    _operand_shape,
    reach=Reach.FACTS,
    implies=_about_shape,
    wording=UNSPELT,
    calling=Calling.WITH_FACTS,
)
# With a dynamic size for each `?`, even one that the IR shows to be a number.
WRITTEN_SHAPE = Builtin(
    "written_shape",
    [VALUE, INT],
    INTS,
    _written_shape,
    reach=Reach.TYPES,
    implies=_about_shape,
    wording=UNSPELT,
)
# Each argument after the element type is a size, a list of sizes, or DYNAMIC.
SHAPED = Builtin(
    "shaped",
    [STR, TYPE, ANY],
    TYPE,
    _shaped,
    reach=Reach.ARGUMENTS,
    model=uninterpreted(takes_dynamic=True),
    variadic=True,
)
