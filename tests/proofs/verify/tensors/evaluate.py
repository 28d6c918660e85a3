"""The other side of `interpreter.py`."""

import json
import os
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


def unless_it_aborts(text, arguments):
    """The interpreter does on about one valid convolution in six, of those in unusual layouts."""
    if "convolution" in text and arguments is not None:
        if not (child := os.fork()):
            results(text, arguments)
            os._exit(0)
        if os.waitpid(child, 0)[1]:
            return None
    return results(text, arguments)


if __name__ == "__main__":
    with ir.Context() as context:
        context.enable_multithreading(False)  # a fork takes no threads along
        stablehlo.register_dialect(context)
        _jax_mlir_ext.register_dialects(registry := ir.DialectRegistry())
        context.append_dialect_registry(registry)
        context.load_all_available_dialects()
        json.dump([unless_it_aborts(*program) for program in json.load(sys.stdin)], sys.stdout)
