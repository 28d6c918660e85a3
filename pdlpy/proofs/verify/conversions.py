"""The built-ins that convert an unknown constant, in the formulas of the ops that they fold."""

from collections.abc import Callable
from functools import partial

import z3

from pdlpy.ir.types import Type, is_float, is_integer
from pdlpy.proofs.verify import integers
from pdlpy.proofs.verify.cases import Cases, Number, always, only_if
from pdlpy.proofs.verify.numbers import as_number
from pdlpy.proofs.verify.semantics import bits, casts, scalars
from pdlpy.proofs.verify.semantics.formulas import all_of
from pdlpy.proofs.verify.semantics.model import Trace
from pdlpy.proofs.verify.semantics.scalars import Scalar
from pdlpy.proofs.verify.typings import zero_of
from pdlpy.rules import builtins as fn
from pdlpy.rules.model import Builtin


def _whole_part(is_signed: bool, attribute: object, type_: Type) -> Cases:
    number = as_number(attribute)
    if number is None or not is_float(number.type.dtype) or not is_integer(type_.dtype):
        return always(None)
    if fn.TO_SIGNED.evaluate(zero_of(number.type), type_) is None:
        return always(None)  # the float is too wide
    arguments = number.scalar.value, scalars.sort_of(type_.dtype).size(), is_signed
    whole = integers.of_bits(casts.truncated(*arguments), is_signed)
    return only_if(all_of(number.is_splat, casts.fits(*arguments)), whole)


def _bitcast(attribute: object, type_: Type) -> Cases:
    number = as_number(attribute)
    if number is None or fn.BITCAST.evaluate(zero_of(number.type), type_) is None:
        return always(None)
    sort, scalar = scalars.sort_of(type_.dtype), number.scalar
    if number.type.dtype != type_.dtype:
        same = bits.bits_of(scalar, number.type.dtype, Trace())
        is_to_float = is_float(type_.dtype)
        scalar = Scalar(z3.fpBVToFP(same, sort), nan_bits=same) if is_to_float else Scalar(same)
    return only_if(number.is_splat, Number(scalar, type_))


MODELS: dict[Builtin, Callable[..., Cases]] = {
    fn.TO_SIGNED: partial(_whole_part, True),
    fn.TO_UNSIGNED: partial(_whole_part, False),
    fn.BITCAST: _bitcast,
}
