"""The sequences with which an exported spec holds IREE to pdlpy's idea of a multiply and add.

A loaded matcher has that idea already, so a call of them adds no test. They are recognised by all
that is in them. A change to them must go on recognising those in the specs that users have.
"""

from collections.abc import Callable
from functools import cache, lru_cache

from pdlpy.analysis.canonical_body.notation import Outline
from pdlpy.analysis.canonical_body.tracing import Traced, trace
from pdlpy.dialects.registry import shipped
from pdlpy.frontend.importers.rule_ops import symbol_name
from pdlpy.ir.module import read_module
from pdlpy.ir.nodes import Op
from pdlpy.source import Source

FOR_FLOATS, FOR_INTEGERS = "is_float_multiply_add", "is_integer_multiply_add"


@cache
def text() -> str:
    from importlib.resources import files  # slow to import, and few runs come here

    return files(__package__).joinpath("body_check.mlir").read_text(encoding="utf-8")


@cache
def outlines() -> dict[str, Outline | None]:
    """By the name of each sequence."""
    ops = read_module(Source(text(), "body_check.mlir"), shipped).walk()
    sequences = (op for op in ops if op.name == "transform.named_sequence")
    return {symbol_name(op) or "": _outline(op) for op in sequences}


def _outline(sequence: Op) -> Outline | None:
    traced = trace(sequence)
    return traced.outline if isinstance(traced, Traced) else None


# Each entry of a spec asks about the same few sequences.
_outline_once = lru_cache(maxsize=8)(_outline)


def is_intact(find: Callable[[str], Op]) -> bool:
    """Whether the file's sequences of these names are these."""
    return all(own and own == _outline_once(find(name)) for name, own in outlines().items())
