"""Conversions between torch's types and MLIR's own."""

from functools import partial

from pdlpy.dialects.definition import Dialect
from pdlpy.dialects.summaries import SizeRule, Sizes
from pdlpy.dialects.traits import Effects

OPS = Dialect(complete=True)

_pure = partial(OPS.define, effects=Effects.NONE)

_TYPES = "%in attr-dict : type(in) -> type(result)"
_SAME = "where compatible_shape(in, result)"
_pure(
    "to_builtin_tensor",
    f"in: !torch.vtensor<...> -> result: tensor {_SAME}",
    _TYPES,
    sizes=SizeRule(Sizes.SAME_SHAPE),
)
_pure(
    "from_builtin_tensor",
    f"in: tensor -> result: !torch.vtensor<...> {_SAME}",
    _TYPES,
    sizes=SizeRule(Sizes.SAME_SHAPE),
)
for _own, _builtin in ("!torch.bool", "i1"), ("!torch.int", "i64"), ("!torch.float", "f64"):
    _pure(f"to_{_builtin}", f"in: {_own} -> result: {_builtin}", "%in attr-dict")
    _pure(f"from_{_builtin}", f"in: {_builtin} -> result: {_own}", "%in attr-dict")
_pure("generator_to_i64", "in: !torch.Generator -> result: i64", "%in attr-dict")
_pure("i64_to_generator", "in: i64 -> result: !torch.Generator", "%in attr-dict")
OPS.define("get_next_seed", "-> result: i64", "attr-dict : ( ) -> type(result)")
