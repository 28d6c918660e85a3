"""The other side of `interpreter.py`."""

import json
import sys

import numpy as np
from jaxlib.mlir import ir
from jaxlib.mlir._mlir_libs import _jax_mlir_ext
from jaxlib.mlir.dialects import stablehlo


def flat(result):
    elements = ir.DenseElementsAttr(result)
    count = int(np.prod(elements.type.shape))
    if not count or elements.is_splat:
        return [repr(elements.get_splat_value().value)] * count if count else []
    is_float = isinstance(elements.type.element_type, ir.FloatType)
    return list(
        map(repr, (ir.DenseFPElementsAttr if is_float else ir.DenseIntElementsAttr)(result))
    )


def results(text, arguments):
    try:
        module = ir.Module.parse(text.replace("@example", "@main"))
    except ir.MLIRError:
        return None
    if arguments is None:
        return []
    return list(map(flat, stablehlo.eval_module(module, list(map(ir.Attribute.parse, arguments)))))


if __name__ == "__main__":
    with ir.Context() as context:
        stablehlo.register_dialect(context)
        _jax_mlir_ext.register_dialects(registry := ir.DialectRegistry())
        context.append_dialect_registry(registry)
        context.load_all_available_dialects()
        json.dump([results(*program) for program in json.load(sys.stdin)], sys.stdout)
