"""How much arithmetic an op is, each time that it runs."""

from typing import NamedTuple

from pdlpy.facts.sizes.inference import SizeFacts
from pdlpy.ir.nodes import Op
from pdlpy.meanings.contraction.reporting import work as matmul_work

KINDS = ("contraction", "convolution", "attention")


class Work(NamedTuple):
    """The FLOPs of one op. They are exact if `least` equals `most`."""

    kind: str  # one of KINDS
    least: int
    most: int | None  # None if no bound is proved
    problem: str | None = None  # why nothing can be counted, as in "its custom form was not read"


def work_of(op: Op, facts: SizeFacts) -> Work | None:
    """None for an op of none of the KINDS."""
    written = matmul_work(op)
    return Work("contraction", written.flops or 0, written.flops) if written else None


__all__ = ["KINDS", "Work", "matmul_work", "work_of"]
