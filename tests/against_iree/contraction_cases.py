"""Matmuls around every bound of the ROCm rules, and in every spelling."""

from itertools import product

from tests.against_iree.matmuls import BODY, EXPANDED, F8, PLAIN, TILED, ZERO, Matmul

DTYPES = ("f16", "bf16", *F8.values())
LARGE = Matmul(m=1024, n=1024, k=512)
LARGE_EXPANDED = LARGE._replace(layout=EXPANDED, m=256)


def _around(*edges):
    """Each least size, with the sizes a step, half a step and one away from it."""
    offsets = ((least, (0, -step, step, step // 2, -1, 1)) for least, step in edges)
    return sorted({least + offset for least, some in offsets for offset in some} - {0})


def _assumed(*edges):
    """No assumption here lets rounding up to the divisor reach a bound, which IREE does not do."""
    for least, step in edges:
        for low, divisor in product(
            (least - step, least, least + step), (step // 2, step, 2 * step)
        ):
            if low % divisor == 0:
                yield f"<umin = {low}, udiv = {divisor}>"
        yield from (f"<umin = {least}>", f"<udiv = {step}>", f"<umax = {8 * least}, udiv = {step}>")
    yield ""


def _bounds(sizes):
    for dtype, base in product(DTYPES, (LARGE, LARGE_EXPANDED)):
        base = base._replace(dtype=dtype, op="contract")
        rows = [(1024, 256)] if base.layout == PLAIN else [(128, 128), (256, 256)]
        depth = [(512, 128)] if dtype in F8.values() else [(256, 64)]
        if base.layout == PLAIN and dtype in F8.values():
            yield base
            continue
        yield from (base._replace(m=m) for m in sizes(*rows))
        for one in [base] if base.layout == PLAIN else [base, base._replace(m=128)]:
            yield from (one._replace(n=n) for n in sizes((1024, 256)))
            yield from (one._replace(k=k) for k in sizes(*depth))


def _row_counts():
    batches = (1, 2, 3, 7, 8, 9, "", "<umin = 7>", "<umin = 8>", "<umin = 3, umax = 4>")
    rows = (128, 384, 896, 1152, "<umin = 128, udiv = 128>", "<umin = 384, udiv = 128>")
    for b, m in product(batches, rows):
        yield LARGE_EXPANDED._replace(b=b, m=m, op="contract")
    yield LARGE_EXPANDED._replace(b=1, m=128, dtype="bf16")


def _unions():
    good = "<umin = 1024, udiv = 256>"
    others = ("<umin = 2048, umax = 4096, udiv = 512>", "<umin = 768, udiv = 256>")
    for other in *others, "<umin = 1024, udiv = 128>", "<umin = 1024>", "<udiv = 256>":
        yield LARGE._replace(m=f"[{good}, {other}]")
        yield LARGE._replace(n=f"[{other}, {good}]")


def _spellings():
    bodies = (
        BODY,
        BODY.replace("%p, %q", "%q, %p"),
        BODY.replace("%z, %product", "%product, %z"),
        BODY.replace("%q : f32", "%q fastmath<contract> : f32"),
        "%unused = math.exp %z : f32\n" + BODY,
    )
    for base in LARGE, LARGE_EXPANDED:
        yield from (base._replace(body=body) for body in bodies)
        ops = ("generic", "contract", "matmul")[: 3 if base is LARGE else 2]
        for op, loop_name, aliased in product(ops, ("{}", " loop_{}0 "), (False, True)):
            yield base._replace(op=op, loop_name=loop_name, aliased=aliased)
        for op, attributes in product(ops, ("note = [1, 2]", "compilation_info = 1")):
            yield base._replace(op=op, attributes=attributes)
    for zero in "0.", "0.000000e+00", "0x00000000":
        yield LARGE._replace(accumulator=ZERO.replace("0.0", zero))
    yield LARGE._replace(op="matmul", attributes="cast = #linalg.type_fn<cast_unsigned>")
    yield Matmul()


def _non_matches():
    accumulators = (
        *(ZERO.replace("0.0", other) for other in ("-0.0", "0x80000000", "1.0", "1.0e-40")),
        "%acc = util.optimization_barrier %init : $C",
        "%acc = arith.constant dense<0.0> : $C",
        ZERO.replace("%zero = ", "%hidden = ").replace(
            "%acc", "%zero = util.optimization_barrier %hidden : f32\n%acc"
        ),
    )
    bodies = (
        BODY.replace("addf", "subf"),
        BODY.replace("addf", "maximumf"),
        BODY.replace("mulf", "addf"),
        BODY.replace("%p, %q", "%p, %p"),
        BODY.replace("%z, %product", "%p, %product"),
    )
    kernels = '"none"', '#iree_codegen.ukernel_descriptor<"mine", tensor>'
    for base in LARGE, LARGE_EXPANDED, Matmul():
        yield from (base._replace(accumulator=text) for text in accumulators)
        yield from (base._replace(body=body) for body in bodies)
        yield from (base._replace(attributes=f"iree_codegen.ukernel = {one}") for one in kernels)
        yield from (base._replace(loops=loops) for loops in ("bnmk", "bmkn", "kbmn"))
        yield base._replace(rhs_dtype="bf16")
        yield base._replace(dtype="f8E5M2")
        yield base._replace(dtype="f32", op="contract")
    for layout in "mk,kn->mn", "km,nk->mn", "mk,nk->nm", "bmk,kn->bmn", "mbk,nk->mbn":
        yield LARGE._replace(layout=layout)
    for layout in "bmk,bnk->bmn", "bmk,bkn->bmn", "bmk,kn->bmn":
        yield LARGE._replace(layout=layout, op="batch_matmul")


def _tiled():
    for name, base in TILED.items():
        if "f4" in name:
            ranges = ("<umin = 8, umax = 128>", "<umin = 7, umax = 128>", "<umin = 8, umax = 129>")
            yield from (base._replace(m=m) for m in (7, 8, 9, 127, 128, 129, "<umin = 8>", *ranges))
        for k in 1, 2, 3, 4, 5:
            yield from (base._replace(k=k), base._replace(k=f"<umin = {k}>"))
        yield from (base._replace(k=""), base._replace(m=""))
        yield from (
            base._replace(attributes=one) for one in ("note", 'iree_codegen.ukernel = "none"')
        )
        lhs, *others = base.tiles
        yield base._replace(tiles=((*lhs, 1), *others))


CASES = {
    "static": [*_bounds(_around)],
    "dynamic": [*_bounds(_assumed), *_unions()],
    "row_counts": [*_row_counts()],
    "spellings": [*_spellings()],
    "non_matches": [*_non_matches()],
    "tiled": [*_tiled()],
}
