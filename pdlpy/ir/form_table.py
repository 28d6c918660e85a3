"""The custom forms that the reader knows. Any other custom form is kept opaque."""

from collections.abc import Mapping

from pdlpy.ir.formats import OpForm
from pdlpy.ir.rule_forms import RULE_FORMS

FORMS: dict[str, OpForm] = dict(RULE_FORMS)
_UNKNOWN = OpForm()

# Ops that may be written without their dialect, by the dialect that is the default there.
BARE_NAMES = {
    "builtin": {"module", "unrealized_conversion_cast"},
    "func": {"return", "call", "call_indirect", "constant"},
    "transform": {"yield", "sequence", "named_sequence", "include", "print", "foreach_match"},
    "pdl": {
        *("pattern", "operation", "operand", "operands", "result", "results", "type", "types"),
        *("attribute", "range", "rewrite", "replace", "erase"),
        *("apply_native_constraint", "apply_native_rewrite"),
    },
}


def default_dialect(op_name: str) -> str | None:
    dialect = op_name.partition(".")[0]
    return dialect if dialect in BARE_NAMES else None


def find_form(name: str, extra: Mapping[str, OpForm]) -> OpForm:
    """The entry for an op, or else for its dialect (`toy.*`). A user's entry goes first."""
    dialect = name.partition(".")[0] + ".*"
    return extra.get(name) or FORMS.get(name) or extra.get(dialect) or FORMS.get(dialect, _UNKNOWN)


def _add(dialect: str, names: str, *formats: str, **defaults: str) -> None:
    form = OpForm(formats, defaults=defaults, pure=dialect in _PURE_DIALECTS)
    FORMS.update({f"{dialect}.{name}": form for name in names.split()})


def _add_isolated(names: str, *formats: str) -> None:
    FORMS.update(dict.fromkeys(names.split(), OpForm(formats, isolated=True)))


_PURE_DIALECTS = ("arith", "math", "tensor", "linalg")
for _dialect in _PURE_DIALECTS:
    _add(_dialect, "*")

# Containers
_VISIBILITY = "[[ $sym_visibility:string ]]"
_FUNCTION = f"{_VISIBILITY} $sym_name:symbol signature attr-dict(attributes) [[ region ]]"
_add_isolated("builtin.module", "[[ $sym_name:symbol ]] attr-dict(attributes) region")
_add_isolated("func.func util.func transform.named_sequence", _FUNCTION)
_add_isolated("util.initializer", "attr-dict(attributes) region")
_add_isolated(
    "hal.executable flow.executable stream.executable",
    f"{_VISIBILITY} $sym_name:symbol attr-dict(attributes) region",
)
_add_isolated(
    "hal.executable.variant",
    f"{_VISIBILITY} $sym_name:symbol target ( $target:#hal.executable.target )"
    " [[ objects ( $objects ) ]] [[ sources ( $sources ) ]] attr-dict(attributes) region",
)
_add_isolated(
    "flow.dispatch.workgroups flow.executable.export stream.executable.export"
    " hal.executable.export hal.executable.source hal.executable.condition"
    " hal.executable.constant.block hal.dispatch.extern llvm.func gpu.func gpu.module spirv.func"
    " spirv.module vm.func vm.module vm.initializer async.func emitc.func ml_program.func tt.func"
)
_RETURN = "attr-dict [[ %operands* : types(operands) ]]"
for _dialect in "func", "util", "flow":
    _add(_dialect, "return", _RETURN)
_add("hal", "return", "[[ %operands* : types(operands) ]] attr-dict")
for _dialect in "scf", "affine", "transform":
    _add(_dialect, "yield", _RETURN)
FORMS["linalg.yield"] = FORMS["tensor.yield"] = OpForm(
    "%operands* attr-dict [[ : types(operands) ]]", pure=True
)
_add("func", "call", "$callee ( %operands* ) attr-dict : functional-type")
_add("util", "call", "$callee ( %operands* ) attr-dict : functional-type")
_add(
    "builtin",
    "unrealized_conversion_cast",
    "[[ %inputs* : types(inputs) ]] to types(result) attr-dict",
)

# Arithmetic
_FAST = "[[ fastmath $fastmath:#arith.fastmath ]]"
_NOT_FAST = "#arith.fastmath<none>"
_OVERFLOW = "[[ overflow $overflowFlags:#arith.overflow ]]"
_NO_OVERFLOW = "#arith.overflow<none>"
_SAME = "attr-dict : type(operands, result)"
_CAST = "attr-dict : type(in) to type(result)"
_COMPARISON = "attr-dict : type(operands) implied(result, %operands, i1)"
_add("arith", "constant", "attr-dict $value implied(result, $value)")
_add("arith", "addi subi muli shli", f"%operands* {_OVERFLOW} {_SAME}", overflowFlags=_NO_OVERFLOW)
_add("arith", "divsi divui shrsi shrui", f"%operands* [[ exact $isExact:unit ]] {_SAME}")
_add(
    "arith",
    "ceildivsi ceildivui floordivsi remsi remui andi ori xori maxsi maxui minsi minui",
    f"%operands* {_SAME}",
)
_add(
    "arith",
    "addf subf mulf divf remf negf maximumf minimumf maxnumf minnumf",
    f"%operands* {_FAST} {_SAME}",
    fastmath=_NOT_FAST,
)
_add(
    "arith",
    "mulsi_extended mului_extended",
    "%operands* attr-dict : type(operands) each-result(operands)",
)
_add("arith", "addui_extended", "%operands* attr-dict : types(result) implied(operands, %result)")
_add("arith", "extsi sitofp fptosi fptoui index_cast bitcast", f"%in {_CAST}")
_add("arith", "extui uitofp index_castui", f"%in [[ nneg $nonNeg:unit ]] {_CAST}")
_add("arith", "extf truncf", f"%in {_FAST} {_CAST}")
_add("arith", "trunci", f"%in {_OVERFLOW} {_CAST}", overflowFlags=_NO_OVERFLOW)
_add(
    "arith", "cmpi", f"$predicate:eq|ne|slt|sle|sgt|sge|ult|ule|ugt|uge , %operands* {_COMPARISON}"
)
_add(
    "arith",
    "cmpf",
    "$predicate:false|oeq|ogt|oge|olt|ole|one|ord|ueq|ugt|uge|ult|ule|une|uno|true"
    f" , %operands* {_FAST} {_COMPARISON}",
    fastmath=_NOT_FAST,
)
_add(
    "arith",
    "select",
    "%condition:i1 , %arms* attr-dict : type(arms, result)",
    "%condition , %arms* attr-dict : type(condition) , type(arms, result)",
)
_add(
    "math",
    "absf acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp2"
    " expm1 floor fma log log10 log1p log2 powf round roundeven rsqrt sin sinh sqrt tan tanh trunc",
    f"%operands* {_FAST} {_SAME}",
    fastmath=_NOT_FAST,
)
_add("math", "absi ctlz cttz ctpop ipowi", f"%operands* {_SAME}")
_add(
    "math",
    "fpowi",
    f"%lhs , %rhs {_FAST} attr-dict : type(lhs, result) , type(rhs)",
    fastmath=_NOT_FAST,
)
_add("complex", "add sub mul div", f"%operands* {_FAST} {_SAME}", fastmath=_NOT_FAST)
_add(
    "affine",
    "apply min max",
    "$map ( %dims*:index ) [[ [ %symbols*:index ] ]] attr-dict implied(result, index)",
)
_add("tosa", "*", "%operands* attr-dict : functional-type")
_add("stablehlo", "*", f"%operands* {_SAME}", "%operands* attr-dict : functional-type")

# Tensors, buffers and vectors
_SLICE = (
    "mixed(offsets, static_offsets) mixed(sizes, static_sizes) mixed(strides, static_strides)"
    " attr-dict"
)
_INDICES = "[ %indices*:index ] attr-dict"
for _dialect in "tensor", "memref":
    _add(_dialect, "cast", f"%in {_CAST}")
    _add(_dialect, "dim", "attr-dict %source , %index:index : type(source) implied(result, index)")
    _add(
        _dialect,
        "extract_slice" if _dialect == "tensor" else "subview",
        f"%source {_SLICE} : type(source) to type(result)"
        " segments(source, offsets, sizes, strides)",
    )
    _add(_dialect, "collapse_shape", "%in $reassociation attr-dict : type(in) into type(result)")
    _add(
        _dialect,
        "expand_shape",
        "%in $reassociation output_shape mixed(sizes, static_output_shape) attr-dict"
        " : type(in) into type(result)",
    )
    _add(
        _dialect,
        "extract" if _dialect == "tensor" else "load",
        f"%source {_INDICES} : type(source) implied(result, %source, dtype)",
    )
_add("tensor", "empty", "( %sizes*:index ) attr-dict : type(result)")
_add("tensor", "bitcast", f"%in {_CAST}")
_add("tensor", "reshape", "%source ( %shape ) attr-dict : functional-type")
_add("tensor", "concat", "dim ( $dim:i64 ) %inputs* attr-dict : functional-type")
_add("tensor", "from_elements", "%in* attr-dict : type(result) implied(in, %result, dtype)")
_add(
    "tensor",
    "insert",
    f"%scalar into %dest {_INDICES} : type(dest, result) implied(scalar, %dest, dtype)",
)
_add(
    "tensor",
    "insert_slice",
    f"%source into %dest {_SLICE} : type(source) into type(dest, result)"
    " segments(source, dest, offsets, sizes, strides)",
)
_add(
    "tensor",
    "pad",
    "%in [[ nofold $nofold:unit ]] low mixed(low, static_low) high mixed(high, static_high)"
    f" region {_CAST} segments(in, low, high)",
)
_add(
    "memref",
    "alloc alloca",
    "( %sizes*:index ) [[ [ %symbols*:index ] ]] attr-dict : type(result) segments(sizes, symbols)",
)
_add("memref", "store", f"%value , %dest {_INDICES} : type(dest) implied(value, %dest, dtype)")
_add("memref", "dealloc", "%buffer attr-dict : type(buffer)")
_add("memref", "copy", "%source , %dest attr-dict : type(source) to type(dest)")
_add("vector", "broadcast shape_cast bitcast", f"%in {_CAST}")
_add("vector", "fma", f"%operands* {_SAME}")

# Linalg
_INS_OUTS = "[[ ins ( %ins* : types(ins) ) ]] [[ outs ( %outs* : types(outs) ) ]]"
_RESULTS = "[[ -> types(result) ]] segments(ins, outs)"
_NAMED = (
    f"[[ indexing_maps = $indexing_maps ]] prop-dict attr-dict {_INS_OUTS} extra-dict {_RESULTS}"
)
_SIGNED = "#linalg.type_fn<cast_signed>"


def _maps(loops: int, *operands: str) -> str:
    head = ", ".join(f"d{loop}" for loop in range(loops))
    maps = (f"affine_map<({head}) -> ({', '.join('d' + d for d in dims)})>" for dims in operands)
    return f"[{', '.join(maps)}]"


_add(
    "linalg",
    "generic",
    f"extra-dict extra-dict {_INS_OUTS} attr-dict(attrs =) region {_RESULTS}",
    f"$traits {_INS_OUTS} attr-dict(attrs =) region {_RESULTS} spread(traits)",
)
_add("linalg", "*", _NAMED)
_add("linalg", "contract", _NAMED, cast=_SIGNED)
_add("linalg", "matmul", _NAMED, cast=_SIGNED, indexing_maps=_maps(3, "02", "21", "01"))
_add("linalg", "batch_matmul", _NAMED, cast=_SIGNED, indexing_maps=_maps(4, "013", "032", "012"))
_add(
    "linalg",
    "batch_reduce_matmul",
    _NAMED,
    cast=_SIGNED,
    indexing_maps=_maps(4, "013", "032", "12"),
)
_add("linalg", "pack unpack")
_add(
    "linalg",
    "softmax",
    f"attr-dict dimension ( $dimension:i64 ) {_INS_OUTS} [[ -> types(result) ]]",
)
_add("linalg", "index", "$dim:i64 attr-dict : type(result)")
for _name, _key in ("transpose", "permutation"), ("broadcast", "dimensions"):
    _add("linalg", _name, f"{_INS_OUTS} {_key} = ${_key}:array attr-dict tensors(outs)")

# IREE
_add("util", "assume.int", "int-assumptions : types(operands, result) attr-dict")
_add("util", "optimization_barrier", "attr-dict %operands* : types(operands, result)")
_add(
    "iree_codegen",
    "inner_tiled",
    "ins ( %ins* ) outs ( %outs* ) prop-dict(permutations) attr-dict"
    " : types(ins) into types(outs, result) segments(ins, outs)",
)
_add(
    "iree_linalg_ext",
    "attention online_attention",
    f"prop-dict(decomposition_config) attr-dict {_INS_OUTS} region [[ -> types(result) ]]",
)
_DIMS = "[[ { %dims*:index } ]]"
_add("flow", "tensor.tie_shape", f"%in attr-dict : type(in, result) {_DIMS}")
_add(
    "flow",
    "tensor.reshape",
    f"%in : type(in) {_DIMS} -> type(result) [[ {{ %sizes*:index }} ]] attr-dict(attributes)"
    " segments(in, dims, sizes)",
)
for _dialect in "iree_tensor_ext", "flow":
    _add(
        _dialect,
        "dispatch.workload.ordinal",
        "attr-dict %in , $ordinal:index : type(in, result)",
    )
    _add(
        _dialect,
        "dispatch.tensor.load",
        "%source , offsets = mixed(offsets, static_offsets) , sizes = mixed(sizes, static_sizes)"
        f" , strides = mixed(strides, static_strides) attr-dict : type(source) {_DIMS}"
        " -> type(result) order(source, dims, offsets, sizes, strides)"
        " segments(source, dims, offsets, sizes, strides)",
    )

# GPUs. MLIR 22 and later versions spell the options of amdgpu.mfma differently.
_MFMA = "$m:i32 x $n:i32 x $k:i32 %a * %b + %c"
_MFMA_TYPES = ": type(a) , type(b) , type(c, result)"
_BLGP = "$blgp:#amdgpu.mfma_perm_b"
_MFMA_OPTIONS = (
    f"[[ abid ( $abid:i32 ) ]] [[ cbsz ( $cbsz:i32 ) ]] [[ blgp ( {_BLGP} ) ]] "
    + " ".join(
        f"[[ {flag} ${flag}:unit ]]"
        for flag in ("reducePrecision", "negateA", "negateB", "negateC")
    )
)
_add(
    "amdgpu",
    "mfma",
    f"{_MFMA} attr-dict blgp = {_BLGP} {_MFMA_TYPES}",
    f"%a * %b + %c attr-dict blgp = {_BLGP} {_MFMA_TYPES}",
    f"[[ blocks ( $blocks:i32 ) ]] {_MFMA} {_MFMA_OPTIONS} {_MFMA_OPTIONS} attr-dict {_MFMA_TYPES}",
    blocks="1 : i32",
    cbsz="0 : i32",
    abid="0 : i32",
    blgp="#amdgpu.mfma_perm_b<none>",
)
_add(
    "amdgpu",
    "transpose_load global_transpose_load",
    f"%source {_INDICES} : type(source) -> type(result)",
)
_add(
    "gpu",
    "subgroup_mma_elementwise",
    "$opType:#gpu.mma_element_wise %operands* attr-dict : functional-type",
)
