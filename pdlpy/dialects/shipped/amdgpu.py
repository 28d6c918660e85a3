"""AMD's matrix instructions and transposing loads."""

from pdlpy.dialects.attribute_kinds import optional
from pdlpy.dialects.definition import Dialect
from pdlpy.dialects.notation import INDICES
from pdlpy.dialects.summaries import SizeRule, Sizes
from pdlpy.dialects.traits import Effects

OPS = Dialect()

# MLIR 22 and later versions spell the options of mfma differently.
_SIZES = "$m:i32 x $n:i32 x $k:i32"
_OPERANDS, _TYPES = "%a * %b + %c", ": type(a) , type(b) , type(c)"
_BLGP = "$blgp:#amdgpu<mfma_perm_b>"
_NEWER_BLGP = "$blgp:#rocdl.mfma_perm_b"
_FLAGS = ("reducePrecision", "negateA", "negateB", "negateC")
_OPTIONS = (
    f"[[ abid ( $abid:i32 ) ]] [[ cbsz ( $cbsz:i32 ) ]] [[ blgp ( {_NEWER_BLGP} ) ]] "
    + " ".join(f"[[ {flag} ${flag}:unit ]]" for flag in _FLAGS)
)
OPS.define(
    "mfma",
    "a, b, c -> result: %c",
    f"{_SIZES} {_OPERANDS} attr-dict blgp = {_BLGP} {_TYPES}",
    f"{_OPERANDS} attr-dict blgp = {_BLGP} {_TYPES}",
    f"[[ blocks ( $blocks:i32 ) ]] {_SIZES} {_OPERANDS} {_OPTIONS} {_OPTIONS} attr-dict"
    f" {_TYPES} form-default(blgp, #rocdl.mfma_perm_b<none>)",
    attributes={
        "blocks": optional(default="1 : i32"),
        "cbsz": optional(default="0 : i32"),
        "abid": optional(default="0 : i32"),
        "blgp": optional(default="#amdgpu<mfma_perm_b none>"),
    },
)
OPS.define(
    "scaled_mfma",
    "a, b, c, scale_a, scale_b -> result: %c",
    f"{_SIZES} ( %scale_a [ $scalesIdxA:i32 ] * %a ) * ( %scale_b [ $scalesIdxB:i32 ] * %b ) + %c"
    " attr-dict : type(scale_a) , type(a) , type(scale_b) , type(b) , type(c)",
)
OPS.define(
    "transpose_load global_transpose_load",
    "source: memref, indices*: index -> result: vector where indexes(indices, source)",
    f"%source {INDICES} : type(source) -> type(result)",
    effects=Effects.READS,
)
OPS.define("fat_raw_buffer_cast", view=True, sizes=SizeRule(Sizes.SAME_SHAPE))
