"""What constant folding needs beyond arithmetic: conversions of constants, and equal constants."""

from collections.abc import Callable, Sequence
from functools import partial

from pdlpy import limits
from pdlpy.analysis.copies import earlier_copy
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals import elementwise, rearranging
from pdlpy.ir.types import Type, is_integer
from pdlpy.rules.builtins.lists import for_exact_numbers
from pdlpy.rules.builtins.ops import if_unread, of_read_op
from pdlpy.rules.model import ANY_KEY, Builtin, Reach, Wording
from pdlpy.rules.solver.models import PARTIAL, uninterpreted
from pdlpy.rules.sorts import ATTR, INT, INTS, LIST, OP, TYPE, Sort


def _conversion(
    name: str,
    parameters: Sequence[Sort],
    result: Sort,
    evaluate: Callable[..., object],
    needs: str,
    variadic: bool = False,
) -> Builtin:
    return Builtin(
        name,
        parameters,
        result,
        evaluate,
        reach=Reach.ARGUMENTS,
        model=PARTIAL,
        wording=Wording(name, needs=needs),
        variadic=variadic,
        ignores_shapes=True,
    )


def _whole_part(is_signed: bool, number: Attribute, type_: Type) -> int | None:
    width = type_.dtype.bits
    if not (is_integer(type_.dtype) and width):
        return None
    least = -(1 << width - 1) if is_signed else 0
    return elementwise.whole_part(number, least, least + (1 << width) - 1)


_FITS = "a float whose whole part fits the integer type"
_FEW = f"at most {limits.FOLDED_ELEMENTS:,} elements unless they are all equal"
TO_SIGNED = _conversion("to_signed", [ATTR, TYPE], INT, partial(_whole_part, True), _FITS)
TO_UNSIGNED = _conversion("to_unsigned", [ATTR, TYPE], INT, partial(_whole_part, False), _FITS)
BITCAST = _conversion(
    "bitcast", [ATTR, TYPE], ATTR, elementwise.bitcast, "a number or a splat of the type's width"
)
SIDE_BY_SIDE = _conversion(
    "side_by_side",
    [ATTR],
    ATTR.list.list,
    elementwise.side_by_side,
    f"constants of one shape, with {_FEW}",
    variadic=True,
)
FROM_ELEMENTS = _conversion(
    "from_elements",
    [TYPE, LIST],
    ATTR,
    for_exact_numbers(elementwise.from_elements),
    f"an item of the dtype for each place of a static shape, and {_FEW}",
)
SPLAT = Builtin(
    "splat",
    [ATTR, TYPE],
    ATTR,
    rearranging.splat,
    reach=Reach.ARGUMENTS,
    model=PARTIAL,
    wording=Wording("splat", needs="a dense<...> of one number, and a static type of its dtype"),
)
RESHAPED = Builtin(
    "reshaped",
    [ATTR, TYPE],
    ATTR,
    rearranging.reshaped,
    reach=Reach.ARGUMENTS,
    model=PARTIAL,
    wording=Wording("reshaped", needs="a dense<...>, and a type with the same elements"),
)
SLICED = Builtin(
    "sliced",
    [ATTR, INTS, INTS],
    ATTR,
    for_exact_numbers(rearranging.sliced),
    reach=Reach.ARGUMENTS,
    variadic=True,
    wording=Wording("sliced", needs="a dense<...>, and starts, sizes and any steps that fit it"),
)
EARLIER_COPY = Builtin(
    "earlier_copy",
    [OP],
    OP,
    of_read_op(earlier_copy),
    reach=Reach.SURROUNDINGS,
    model=uninterpreted(unproved=if_unread),
    keys=ANY_KEY,
)
