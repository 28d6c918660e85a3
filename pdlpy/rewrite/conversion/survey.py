"""Finds the ops that a conversion retypes with no pattern, and those that it must leave.

Some ops agree on types with no value between them: a function with its returns and its calls, a
loop with its terminators, a branch with its blocks. Each such *group* is retyped whole or not at
all. Between all other ops there is a value, and so room for a cast.
"""

from collections.abc import Iterator, Sequence
from functools import cache

from pdlpy.analysis.symbol_tables import name_of, tables_of
from pdlpy.dialects.definition import OpDefinition
from pdlpy.dialects.registry import definition_of
from pdlpy.dialects.summaries import Runs, Sizes
from pdlpy.ir.nodes import GENERIC_HINT, Op
from pdlpy.ir.order import successors
from pdlpy.ir.respelling import types_in
from pdlpy.ir.retyping import Retyping
from pdlpy.ir.types import Type
from pdlpy.rewrite.conversion.retyper import Retyper, type_attributes, values_of
from pdlpy.rewrite.refusal import RefusedError
from pdlpy.rewrite.result import Leftover
from pdlpy.rules.conversion import CAST, TypeConverter, is_among
from pdlpy.rules.rule import Conversion

_CARRIERS = Runs.CALL, Runs.WHILE, Runs.FORWARDING_WHILE, Runs.GRID
_LOOPS = Sizes.COUNTED_LOOP, Sizes.AFFINE_LOOP, Sizes.PARALLEL_LOOP


def only_passes_values_on(definition: OpDefinition) -> bool:
    """Then it does the same whatever their types are."""
    traits, signature = definition.traits, definition.signature
    return bool(
        traits.function
        or traits.terminator
        or traits.runs_once
        or (definition.runs and definition.runs.kind in _CARRIERS)
        or (definition.sizes and definition.sizes.kind in _LOOPS)
        or (definition.refers and definition.refers.target == "func.func")
        or (signature and any(one.name == "func.calls_value" for one in signature.requirements))
    )


def is_border(op: Op, types: TypeConverter) -> bool:
    """Whether it is a cast between an old value and its new ones, in either direction."""
    if op.name != CAST or op.opaque:
        return False
    taken, given = (tuple(value.type for value in side) for side in (op.operand_list, op.results))
    return any(
        len(old) == 1 and old[0] is not None and types.convert(old[0]) == new != old
        for old, new in ((taken, given), (given, taken))
    )


class Survey:
    def __init__(self, conversion: Conversion) -> None:
        self._types, self._retyper = conversion.types, Retyper(conversion.types)
        self._is_old = cache(conversion.types.is_old)
        self._is_legal = cache(lambda name: is_among(name, conversion.legal))
        self._is_illegal = cache(lambda name: is_among(name, conversion.illegal))
        self._is_listed = cache(lambda name: is_among(name, conversion.retyped))
        self._passes_on = cache(only_passes_values_on)
        self._leaders: dict[Op, Op] = {}  # each leads to the one op that stands for its group

    def needs_converting(self, op: Op) -> bool:
        if self._is_legal(op.name) or is_border(op, self._types):
            return False
        return self._is_illegal(op.name) or self._old_type(op) is not None

    def run(self, ops: Sequence[Op]) -> tuple[dict[Op, Retyping], tuple[Leftover, ...]]:
        """An op that stays only because of another in its group is not among the leftovers."""
        retypings: dict[Op, Retyping] = {}
        left: dict[Op, str] = {}
        staying: list[Op] = []
        for op in ops:
            if is_border(op, self._types):
                continue
            is_legal = self._is_legal(op.name)
            if self._is_illegal(op.name) and not is_legal:
                left[op] = "is illegal"
            if (old := self._old_type(op)) is None:
                continue
            staying += self._join_its_group(op, left)
            try:
                if is_legal:
                    staying.append(op)
                else:
                    retypings[op] = self._retyping(op)
            except RefusedError as refusal:
                staying.append(op)
                left.setdefault(op, f"has the old type {old}, and {refusal}")
        stuck = set(map(self._leader, staying))
        planned = {op: one for op, one in retypings.items() if self._leader(op) not in stuck}
        in_order = sorted(left.items(), key=lambda entry: entry[0].offset)
        return planned, tuple(Leftover(op, reason) for op, reason in in_order)

    def _old_type(self, op: Op) -> Type | None:
        types: Iterator[Type | None] = (value.type for value in values_of(op))
        old = next((type_ for type_ in types if type_ and self._is_old(type_)), None)
        if old is None and op.opaque:
            found = types_in(op.template(), op.part.aliases)
            return next((type_ for _, _, type_ in found if self._is_old(type_)), None)
        if old is None and not (op.operand_list or op.results):
            return next(filter(self._is_old, type_attributes(op).values()), None)
        return old

    def _retyping(self, op: Op) -> Retyping:
        passes_on = self._passes_on(definition_of(op))
        if op.opaque:
            raise RefusedError(f"is in a custom form that was not read; {GENERIC_HINT}")
        if not (passes_on or self._is_listed(op.name)):
            raise RefusedError("`retype` does not list it")
        parsed = op.parsed()
        if parsed and parsed.payload and not self._is_listed(parsed.payload.name):
            raise RefusedError(f"`retype` does not list the {parsed.payload.name} in its body")
        return self._retyper.retyping(op, may_split=passes_on, is_listed=self._is_listed(op.name))

    def _join_its_group(self, op: Op, left: dict[Op, str]) -> Iterator[Op]:
        """Gives the users of its symbol that could not follow a change of its type."""
        if op.parent and op is op.block.last and _may_pass_values_on(op, op.parent):
            self._leaders[self._leader(op)] = self._leader(op.parent)
        if op.parent and op.parent.parent and definition_of(op.parent).traits.terminator:
            # Such as a `parallel_insert_slice`, which must write to its loop's own argument.
            self._leaders[self._leader(op)] = self._leader(op.parent.parent)
        if op.results or not (name := name_of(op)):
            return
        if op.opaque or any(map(self._is_old, type_attributes(op).values())):
            for user in tables_of(op).users(op, name):
                self._leaders[self._leader(user)] = self._leader(op)
                definition = definition_of(user)
                if not (definition.refers or self._passes_on(definition) or self._old_type(user)):
                    left.setdefault(user, f"depends on the type of @{name}")
                    yield user

    def _leader(self, op: Op) -> Op:
        """Union-find, with path halving."""
        while (above := self._leaders.get(op, op)) is not op:
            self._leaders[op] = self._leaders.get(above, above)
            op = above
        return op


def _may_pass_values_on(last: Op, parent: Op) -> bool:
    definition = definition_of(last)
    if definition.is_known and definition.is_exact:
        return definition.traits.terminator
    return bool(successors(last)) or definition_of(parent).traits.needs_terminator
