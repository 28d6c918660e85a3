"""IREE's structured ops that linalg cannot express."""

from pdlpy.dialects.definition import Dialect
from pdlpy.dialects.notation import INS_OUTS
from pdlpy.dialects.sizes import SizeRule, Sizes

OPS = Dialect()

for _name, _outputs in ("attention", 1), ("online_attention", 3):
    OPS.define(
        _name,
        f"ins*, outs[{_outputs}]: shaped -> result*: tensors(%outs)",
        f"prop-dict(decomposition_config) attr-dict {INS_OUTS} region [[ -> types(result) ]]",
        regions=1,
        ends_with="iree_linalg_ext.yield",
        sizes=SizeRule(Sizes.LAST_DESTINATIONS),
    )
OPS.define(
    "arg_compare custom_op dequantize_affine exp_reduction fft gather group_matmul group_mmt4d"
    " im2col map_gather map_load map_scatter map_store pack quantize_affine"
    " scan scatter sort topk topk_v2 unpack winograd.filter_transform winograd.input_transform"
    " winograd.output_transform",
    sizes=SizeRule(Sizes.LAST_DESTINATIONS),
)
OPS.define("yield", terminator=True)
