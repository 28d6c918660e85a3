"""The plan of one rewrite: a record of all that it would do, made before anything is done.

Invariant: making a plan changes no IR. Its new ops are *drafts*, which point at their operands but
are in no block, and which no value lists as a user. So to drop a plan is all that a refusal takes.

For `o = arith.muli(x, two)  replace o with arith.addi(x, x)`, the plan is

    created   {the draft of the addi}
    replaced  {the muli: [the draft's result]}
    erased    {the muli}

`perform.py` fills it in, by running the rule's actions against a `Rewriter`.
"""

from collections.abc import Collection, Iterable, Sequence
from itertools import chain

from attrs import Factory, define

from pdlpy.ir.attributes import Attribute
from pdlpy.ir.nodes import Block, Op, Value
from pdlpy.ir.order import Place, is_inside
from pdlpy.rewrite import symbols


@define(eq=False, weakref_slot=False)
class Plan:
    """All that one rewrite would do. The dictionaries with no values are ordered sets."""

    root: Op
    created: dict[Op, None] = Factory(dict)  # the new ops that go into a block of the module
    made: dict[Op, None] = Factory(dict)  # those, and the ones in their regions
    blocks: set[Block] = Factory(set)  # of those regions
    copies: dict[Op, None] = Factory(dict)  # those of `made` that come from a region of the module
    pinned: dict[Op, Place] = Factory(dict)  # those of `created` whose place the rule has given
    functions: list[Op] = Factory(list)  # declared or outlined, for the symbol table
    outlined: list[Op] = Factory(list)  # the ops that were copied into a function
    replaced: dict[Op, list[Value]] = Factory(dict)
    replaced_arguments: dict[Value, Value] = Factory(dict)  # of blocks
    erased: dict[Op, None] = Factory(dict)
    annotated: dict[Op, dict[str, Attribute]] = Factory(dict)
    matched: list[Op] = Factory(list)  # the pattern's ops, root first, if the plan restructures

    # The legality check settles the rest.
    written_order: Sequence[Op] = ()  # the matched ops, as the pattern lists them
    by_chance: Collection[Op] = ()  # matched ops that are used in ways the rule did not ask for
    place: Place = Factory(lambda self: Place(self.root), takes_self=True)  # of the new ops
    reprinted: list[Op] = Factory(list)  # annotated ops that need the generic form

    @property
    def restructures(self) -> bool:
        return bool(self.created or self.replaced or self.erased or self.replaced_arguments)

    @property
    def operands(self) -> list[Value]:
        """Those of the new ops."""
        return [value for op in self.made for value in op.operand_list]

    @property
    def used(self) -> list[Value]:
        """The values that the rewrite builds on: the new ops' operands, and the replacements."""
        replacements = chain(*self.replaced.values(), self.replaced_arguments.values())
        return [*self.operands, *replacements]

    @property
    def replacements(self) -> dict[Value, Value]:
        """The new value for each old one."""
        pairs = (zip(op.results, values) for op, values in self.replaced.items())
        return dict(chain.from_iterable(pairs)) | self.replaced_arguments

    def place_of(self, new: Op, usual: Place | None = None) -> Place:
        """Where a new op goes, or the new op that it is in."""
        while self.pinned and new not in self.created and new.parent:
            new = new.parent
        return self.pinned.get(new) or usual or self.place

    def builds_on(self, values: Iterable[Value], matched: Iterable[Op]) -> set[Op]:
        """The matched ops that go on doing their work, if the rewrite uses these values."""
        return upstream(values, [op for op in matched if op not in self.by_chance])

    @property
    def holder(self) -> Op:
        """The op that the new functions go before."""
        return symbols.holder_of(self.root)

    @property
    def table(self) -> symbols.SymbolTable:
        return symbols.tables_of(self.root)[self.holder.block]

    def function_named(self, name: str) -> Op | None:
        """The op that would have this symbol after the rewrite."""
        table = self.table
        new = [*self.functions, *(op for op in self.created if op.block is table.block)]
        found = next((op for op in new if symbols.name_of(op) == name), None) or table.find(name)
        return None if found in self.erased else found

    def takes_away(self, op: Op) -> bool:
        """Whether the op is erased, by itself or with one around it."""
        return op in self.erased or any(
            outer.regions and is_inside(op, outer) for outer in self.erased
        )


def upstream(values: Iterable[Value], among: Collection[Op]) -> set[Op]:
    """Those of the ops that make these values, or make the operands of one that does."""
    pending, found = list(values), set()
    while pending:
        op = pending.pop().definition
        if op is not None and op not in found and op in among:
            found.add(op)
            pending += op.operand_list
    return found
