"""The ops that can spell a meaning."""

from collections.abc import Callable, Mapping
from typing import Any

from pdlpy.ir.nodes import Op
from pdlpy.ir.types import TORCH_CONTAINERS
from pdlpy.records import frozen
from pdlpy.rules.meanings.found import Examined, Found
from pdlpy.rules.meanings.nest import Nest
from pdlpy.rules.model import Unproved

TORCH = TORCH_CONTAINERS[0]


@frozen
class Spelling:
    """One op name that can have a meaning."""

    examine: Callable[[Op], Examined]  # never given an opaque op
    may_be: Callable[[Op], bool] = lambda op: True  # a quick test, which parses nothing
    can_have: Callable[[Nest], bool] = lambda layout: True  # the prover relies on a False
    usual_form: Callable[[], Nest | None] = lambda: None  # for a witness
    container: str = "tensor"  # of a witness's operands
    takes_bias: bool = False
    regroups: bool = False  # whether it can hold two of a layout's dimensions as one


class Spellings:
    """Recognises a meaning, by the spelling that goes with an op's name."""

    def __init__(self, by_name: Mapping[str, Spelling]) -> None:
        self.by_name = by_name

    def may_be(self, op: Op) -> bool:
        spelling = self.by_name.get(op.name)
        return spelling is not None and spelling.may_be(op)

    def examine(self, op: Op) -> Examined:
        spelling = self.by_name.get(op.name)
        return spelling.examine(op) if spelling and not op.opaque else None

    def asked(self, op: Op) -> Found | Unproved | None:
        """For a built-in: an opaque op may have the meaning, but that cannot be proved."""
        if not self.may_be(op):
            return None
        if op.opaque:
            return Unproved(op)
        found = self.by_name[op.name].examine(op)
        return found if isinstance(found, Found) else None

    def found(self, op: Op) -> Found | None:
        found = self.asked(op)
        return found if isinstance(found, Found) else None


def with_one_layout(layout: Nest, examine: Callable[[Op], Examined], **details: Any) -> Spelling:
    return Spelling(examine, can_have=layout.__eq__, usual_form=lambda: layout, **details)
