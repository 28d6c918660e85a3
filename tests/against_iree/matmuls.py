"""Functions that each hold one matmul, in any spelling."""

from itertools import count
from typing import NamedTuple

F8 = {"gfx942": "f8E4M3FNUZ", "gfx950": "f8E4M3FN"}
PLAIN, EXPANDED = "mk,nk->mn", "bmk,nk->bmn"
ZERO = """%zero = arith.constant 0.0 : f32
  %acc = linalg.fill ins(%zero : f32) outs(%init : $C) -> $C"""
BODY = """%p = arith.extf %x : $X to f32
    %q = arith.extf %y : $Y to f32
    %product = arith.mulf %p, %q : f32
    %sum = arith.addf %z, %product : f32"""


def module(cases):
    """Cases by name, as one module."""
    return "\n".join(case.function(name) for name, case in cases.items())


def numbered(cases):
    return {f"case{index}": case for index, case in enumerate(cases)}


class _Operands:
    """A size is a number, or else the assumption, such as "<umin = 4>", that is made of a `?`."""

    def __init__(self):
        self.lines, self.numbers = [], count()

    def make(self, name, shape, dtype):
        given = []
        for size in shape:
            if isinstance(size, str):
                given.append(f"%size{next(self.numbers)}" if size else "%any")
                self.lines += [f"{given[-1]} = util.assume.int %any{size} : index"] * bool(size)
        dims = "".join("?x" if isinstance(size, str) else f"{size}x" for size in shape)
        self.lines.append(f"{name} = tensor.empty({', '.join(given)}) : tensor<{dims}{dtype}>")
        return f"tensor<{dims}{dtype}>"

    def function(self, name, body, result):
        lines = "\n  ".join([*self.lines, body, f"return %result : {result}"])
        return f"func.func @{name}(%any: index) -> {result} {{\n  {lines}\n}}\n"


class Matmul(NamedTuple):
    m: int | str = 2048
    n: int | str = 1280
    k: int | str = 5120
    b: int | str = 8
    dtype: str = "f16"
    layout: str = PLAIN
    op: str = "generic"
    loops: str = "bmnk"
    loop_name: str = "{}"
    aliased: bool = False
    accumulator: str = ZERO
    body: str = BODY
    attributes: str = ""
    rhs_dtype: str | None = None
    rhs_k: int | str | None = None

    def function(self, name):
        letters = self.layout.replace("->", ",").split(",")
        loops = [loop for loop in self.loops if loop in self.layout]
        sizes, operands = self._asdict(), _Operands()
        rhs_sizes = sizes if self.rhs_k is None else sizes | {"k": self.rhs_k}
        rhs_dtype = self.rhs_dtype or self.dtype
        a = operands.make("%a", _shape(sizes, letters[0]), self.dtype)
        b = operands.make("%b", _shape(rhs_sizes, letters[1]), rhs_dtype)
        c = operands.make("%init", _shape(sizes, letters[2]), "f32")

        def names(dims):
            return ", ".join(map(self.loop_name.format, dims))

        maps = [f"affine_map<({names(loops)}) -> ({names(dims)})>" for dims in letters]
        aliases = ""
        if self.aliased:
            aliases = "".join(f"#{name}_{index} = {text}\n" for index, text in enumerate(maps))
            maps = [f"#{name}_{index}" for index in range(3)]
        listed = f"indexing_maps = [{', '.join(maps)}]"
        extra = f"{{{self.attributes}}}" if self.attributes else ""
        ins_outs = f"ins(%a, %b : {a}, {b}) outs(%acc : {c})"
        if self.op == "generic":
            kinds = ", ".join(
                '"parallel"' if loop in letters[2] else '"reduction"' for loop in loops
            )
            op = f"""linalg.generic {{{listed}, iterator_types = [{kinds}]}} {ins_outs} {extra and "attrs = " + extra} {{
  ^bb0(%x: $X, %y: $Y, %z: f32):
    {self.body}
    linalg.yield %sum : f32
  }}"""
        else:
            op = f"linalg.{self.op} {listed} {extra} {ins_outs}"
        body = f"{self.accumulator}\n  %result = {op} -> $C"
        body = body.replace("$C", c).replace("$X", self.dtype).replace("$Y", rhs_dtype)
        return aliases + operands.function(name, body, c)


def _shape(sizes, letters):
    return [sizes[letter] for letter in letters]


class Tiled(NamedTuple):
    """An `iree_codegen.inner_tiled`. The tiles are the sizes after the outer loops'."""

    dtype: str
    kind: str
    tiles: tuple
    m: int | str = 16
    k: int | str = 8
    attributes: str = ""
    acc_dtype: str = "f32"
    old_spelling: bool = False

    def function(self, name):
        operands, scaled = _Operands(), len(self.tiles) == 5
        outer = ["mkb", "nkb", "mk", "nk", "mn"] if scaled else ["mk", "nk", "mn"]
        dtypes = [self.dtype] * 2 + ["f8E8M0FNU"] * 2 * scaled + [self.acc_dtype]
        sizes = {"m": self.m, "n": 4, "k": self.k, "b": 1}
        *ins, out = (
            operands.make(f"%t{index}", [*_shape(sizes, dims), *tile], dtype)
            for index, (dims, tile, dtype) in enumerate(zip(outer, self.tiles, dtypes))
        )
        loops = "mnkb" if scaled else "mnk"
        maps = (f"affine_map<({', '.join(loops)}) -> ({', '.join(dims)})>" for dims in outer)
        kinds = (
            f"#linalg.iterator_type<{'parallel' if loop in 'mn' else 'reduction'}>"
            for loop in loops
        )
        semantics = "#iree_gpu.mma_semantics<distributed = false, opaque = false>"
        if self.kind.startswith("#iree_cpu"):
            semantics = "#iree_cpu.mma_semantics<>"
        own = f"indexing_maps = [{', '.join(maps)}], iterator_types = [{', '.join(kinds)}], kind = {self.kind}, semantics = {semantics}"
        if self.old_spelling:
            written = f"{{{', '.join(filter(None, [own, self.attributes]))}}}"
        else:
            written = f"<{own}> " + (self.attributes and f"{{{self.attributes}}}")
        names = ", ".join(f"%t{index}" for index in range(len(ins)))
        op = f"%result = iree_codegen.inner_tiled ins({names}) outs(%t{len(ins)}) {written} : {', '.join(ins)} into {out}"
        return operands.function(name, op, out)


def _mfma(intrinsic, counts):
    return f"#iree_gpu.data_tiled_mma_layout<intrinsic = MFMA_F32_{intrinsic}, {counts}>"


def _large(dtype, intrinsic, lanes):
    kind = _mfma(intrinsic, "intrinsics_m = 8, subgroups_m = 2, intrinsics_n = 4, subgroups_n = 4")
    return Tiled(dtype, kind, ((2, 8, 4, 16, lanes), (4, 4, 4, 16, lanes), (2, 4, 8, 4, 4, 16, 4)))


def _medium(dtype):
    counts = "intrinsics_m = 8, intrinsics_n = 2, subgroups_n = 8, intrinsics_k = 2, operands_interleaving_intrinsics_k = [0, 1]"
    tiles = (8, 4, 16, 2, 8), (8, 2, 4, 16, 2, 8), (8, 8, 2, 4, 16, 4)
    return Tiled(dtype, _mfma(f"16x16x32_{dtype.upper()}", counts), tiles)


TILED = {
    "large_f16": _large("f16", "16x16x16_F16", 4),
    "large_bf16": _large("bf16", "16x16x16_BF16", 4),
    **{f"large_{f8}": _large(f8, f"16x16x32_{f8.upper()}", 8) for f8 in F8.values()},
    **{f"medium_{f8}": _medium(f8) for f8 in F8.values()},
    "medium_f4E2M1FN": Tiled(
        "f4E2M1FN",
        "#iree_gpu.data_tiled_scaled_mma_layout<intrinsic = MFMA_SCALE_F32_16x16x128_B32,"
        " lhs_elem_type = f4E2M1FN, rhs_elem_type = f4E2M1FN, acc_elem_type = f32,"
        " intrinsics_m = 4, subgroups_m = 2, intrinsics_n = 8, subgroups_n = 2, intrinsics_k = 2,"
        " operands_interleaving_intrinsics_m = [2], operands_interleaving_intrinsics_n = [3],"
        " operands_interleaving_intrinsics_k = [2, 3]>",
        (
            *((2, 4, 2, 4, 16, 32), (2, 8, 2, 4, 16, 32)),
            *((2, 4, 16, 4, 2), (2, 4, 16, 8, 2), (2, 2, 4, 8, 4, 16, 4)),
        ),
    ),
}
