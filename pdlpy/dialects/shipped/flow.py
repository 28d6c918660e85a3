"""IREE's dispatches and the tensors between them."""

from pdlpy.dialects.definition import Dialect
from pdlpy.dialects.notation import (
    DIMS,
    DISPATCH_LOAD,
    DISPATCH_LOADED,
    EXECUTABLE,
    ORDINAL,
    RETURN,
    YIELDED,
)
from pdlpy.dialects.summaries import RunRule, Runs, SizeRule, Sizes

OPS = Dialect()

OPS.define(
    "executable",
    "->",
    EXECUTABLE,
    regions=1,
    isolated=True,
    ends_with="flow.executable_end",
    runs=RunRule(Runs.EXECUTABLE),
)
OPS.define("executable.export", isolated=True, runs=RunRule(Runs.EXPORT, "function_ref"))
OPS.define("dispatch", runs=RunRule(Runs.CALL, "entry_points"))
OPS.define("dispatch.workgroups", isolated=True, runs=RunRule(Runs.ONCE))
OPS.define("dispatch.region", regions=1, runs_once=True, runs=RunRule(Runs.ONCE))
OPS.define("func", isolated=True, function=True)
OPS.define("return", YIELDED, RETURN, terminator=True)
OPS.define("executable_end", terminator=True)

OPS.define(
    "tensor.tie_shape",
    "in: tensor, dims*: index -> result: %in where sizes(dims, in)",
    f"%in attr-dict : type(in) {DIMS}",
    sizes=SizeRule(Sizes.TIED_SHAPE),
)
OPS.define(
    "tensor.reshape",
    "in: tensor, dims*: index, sizes*: index -> result: tensor"
    " where sizes(dims, in) sizes(sizes, result)",
    f"%in : type(in) {DIMS} -> type(result) [[ {{ %sizes* }} ]] attr-dict(attributes)",
    segmented=True,
    sizes=SizeRule(Sizes.LAST_OPERANDS),
)
OPS.define("tensor.empty tensor.splat tensor.clone", sizes=SizeRule(Sizes.LAST_OPERANDS))

# Newer versions of IREE have these in iree_tensor_ext.
OPS.define(
    "dispatch.workload.ordinal",
    "in: index -> result: index",
    ORDINAL,
    sizes=SizeRule(Sizes.SAME_VALUE),
)
OPS.define(
    "dispatch.tensor.load",
    DISPATCH_LOADED,
    DISPATCH_LOAD,
    segmented=True,
    sizes=SizeRule(Sizes.SEGMENT, 3),
)
