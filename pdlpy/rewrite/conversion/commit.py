"""Carries out the retypings that a survey has found, and undoes a conversion that fails."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from pdlpy.dialects.bodies import Body, ByCase, spell_body
from pdlpy.dialects.registry import definition_of
from pdlpy.ir import drafts, mutation
from pdlpy.ir.nodes import Document, Op, Value
from pdlpy.ir.order import Place
from pdlpy.ir.retyping import Retyping
from pdlpy.ir.snapshot import Snapshot
from pdlpy.ir.types import Type
from pdlpy.rewrite.conversion.survey import is_border
from pdlpy.rewrite.new_ops import known_type, known_types
from pdlpy.rules.conversion import CAST
from pdlpy.rules.rule import Conversion


class Transaction:
    """Whatever happens to the module inside `with` is undone, unless it is kept."""

    def __init__(self, document: Document, conversion: Conversion) -> None:
        self._document, self._types = document, conversion.types
        self._snapshot: Snapshot | None = Snapshot(document)
        self._successors: dict[Value, list[Value]] = {}  # what takes each old value's place

    def __enter__(self) -> Transaction:
        return self

    def __exit__(self, *failure: object) -> None:
        if self._snapshot:
            self._snapshot.restore()

    def keep(self) -> None:
        self._snapshot = None

    def commit(self, retypings: Mapping[Op, Retyping]) -> list[Op]:
        """Returns the casts that remain, each beside an op that has kept an old type."""
        for op in retypings:
            if op.results:
                self._successors |= mutation.set_results(op, list(map(self._new_types, op.results)))
            if op.regions:
                self._successors |= mutation.set_arguments(op, self._new_types)
        replaced = list(self._successors.items())
        for op, retyping in retypings.items():
            operands = [new for old in op.operand_list for new in self._new_values(old)]
            mutation.retype(op, retyping, operands)
            if op.regions and (body := definition_of(op).body) is not None:
                _renew_body(op, body)
        for old, new in replaced:
            if old.use_count:
                is_same = [old.type] == known_types(new)
                mutation.replace_uses(old, new[0] if is_same else _cast(new, [known_type(old)])[0])
        self._document.forget()
        return self._cancel_casts()

    def _new_types(self, value: Value) -> Sequence[Type]:
        return self._types.convert(known_type(value))

    def _new_values(self, old: Value) -> Sequence[Value]:
        if old not in self._successors:
            types = self._new_types(old)
            if types == (old.type,):
                return [old]
            self._successors[old] = list(_cast([old], types))
        return self._successors[old]

    def _cancel_casts(self) -> list[Op]:
        casts = [op for op in self._document.walk([CAST]) if is_border(op, self._types)]
        for op in casts:
            first = op.operand_list[0].definition
            is_undone = first and first.name == CAST and first.results == op.operands
            if first and is_undone and known_types(first.operands) == known_types(op.results):
                for result, value in zip(op.results, first.operands):
                    mutation.replace_uses(result, value)
        pending, borders = list(casts), set(casts)
        while pending:
            op = pending.pop()
            if not (op.erased or any(result.use_count for result in op.results)):
                makers = (value.definition for value in mutation.erase(op))
                pending += [maker for maker in makers if maker and maker in borders]
        return [op for op in casts if not op.erased]


def _renew_body(op: Op, body: Body | ByCase) -> None:
    """With other types it may have other ops, as a matmul that no longer widens its inputs."""
    block = op.regions[0].blocks[0]
    old, values = block.ops, list(block.arguments)
    for name, positions, type_ in spell_body(body, known_types(op.operands), op.attribute):
        operands, types = [values[at] for at in positions], [type_] if type_ else []
        new = drafts.draft_op(name, block, old[0].offset, operands, {}, types)
        mutation.insert(new, Place(old[0]))
        values += new.results
    for inner in reversed(old):
        mutation.erase(inner)


def _cast(values: Sequence[Value], types: Sequence[Type]) -> tuple[Value, ...]:
    """It goes right after the values are defined, and so before any use."""
    maker, block = values[0].definition, values[0].block
    beside = maker or block.first
    assert beside is not None
    cast = drafts.draft_op(CAST, block, beside.offset, list(values), {}, types)
    mutation.insert(cast, Place(beside, after=maker is not None))
    return cast.results
