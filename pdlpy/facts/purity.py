"""Whether an op can be erased once nothing uses its results."""

from pdlpy.ir.nodes import Op


def is_pure(op: Op) -> bool:
    return all(map(_has_no_effect, op.walk())) if op.regions else _has_no_effect(op)


def _has_no_effect(op: Op) -> bool:
    if not op._part.form(op.name)._pure:
        return False
    if not op.name.startswith("linalg."):
        return True
    types = (value.type for value in op._operands)
    return all(type_ is not None and type_.container != "memref" for type_ in types)
