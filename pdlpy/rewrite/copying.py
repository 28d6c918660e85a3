"""Copies the ops of a region into a plan: as the region of a new op, or in the place of a call.

Invariant: a copy computes what its original does, since only its values differ. It is printed from
the original's text, so it keeps its custom form and its location, and may even be opaque.

    ^(%v: f32) { %e = math.exp %v : f32  yield %e }    inlined for %x, this makes
    %pdl_0 = math.exp %x : f32                         and gives %pdl_0

A region *moves* by being copied in a rewrite that erases its op. So no op ever changes its place.
"""

from collections.abc import Iterable, Sequence
from itertools import count

from pdlpy import limits
from pdlpy.analysis.blocks import ops_of, terminator_of
from pdlpy.dialects.registry import definition_of
from pdlpy.ir import drafts
from pdlpy.ir.nodes import GENERIC_HINT, Block, Op, Region, Value
from pdlpy.ir.order import enclosing_ops, successors
from pdlpy.rewrite import symbols
from pdlpy.rewrite.new_ops import known_types
from pdlpy.rewrite.plan import Plan
from pdlpy.rewrite.refusal import RefusedError, named

# An op that runs a region of several blocks once, and the terminator that leaves it.
ONCE, LEAVE = "scf.execute_region", "scf.yield"
_ON_THE_STACK = "memref.alloca", "llvm.alloca"  # their memory lasts until the function returns


class Copier:
    """For one region. A value may be used before it is defined, so operands are given last."""

    def __init__(self, plan: Plan, region: Region) -> None:
        owner = region.parent
        if owner.erased or owner in plan.made or owner.part is not plan.root.part:
            raise RefusedError(f"the region of {named(owner)} is not in this module")
        self._plan, self._region = plan, region
        self._values: dict[Value, Value] = {}
        self._originals: dict[Op, Op] = {}
        self._depth = sum(op.span is None for op in enclosing_ops(plan.root))

    def kept(self) -> list[Block]:
        """The blocks, for a new op. Its generic form must write out what a custom form implies."""
        blocks = [self._block(block, ops_of(block)) for block in self._region.blocks]
        entry, labels = blocks[0], {block.label for block in blocks}
        known_types(entry.arguments)
        if entry.label is None and entry.last:
            entry.label = next(label for n in count() if (label := f"^bb{n}") not in labels)
        self._give_operands()
        return blocks

    def inlined(self, arguments: Sequence[Value], block: Block) -> tuple[list[Op], list[Value]]:
        """For a region of one block: the ops that go into `block`, and the values it yields."""
        (original,) = self._region.blocks
        self._bind(original, arguments)
        last = self._terminator(original)
        ops = [self._op(op, block) for op in ops_of(original) if op is not last]
        for op in ops:
            if not op.opaque and (name := symbols.name_of(op)):
                raise RefusedError(f"inlining would define @{name} a second time")
        self._give_operands()
        return ops, self._mapped(last.operand_list if last else ())

    def run_once(self, arguments: Sequence[Value]) -> tuple[list[Block], list[Value]]:
        """For several blocks: those of an `ONCE`, and the values with which one of them leaves."""
        entry, blocks, exits = self._region.blocks[0], [], {}
        for original in self._region.blocks:
            last = terminator_of(original)
            leaves = last is not None and not successors(last)
            ops = ops_of(original)
            blocks.append(self._block(original, ops[:-1] if leaves else ops))
            if leaves:
                exits[blocks[-1]] = self._terminator(original)
        blocks[0].arguments, blocks[0].label = (), None
        self._bind(entry, arguments)
        self._give_operands()
        passed: list[Value] = []
        for block, last in exits.items():
            passed = self._mapped(last.operand_list if last else ())
            leave = drafts.draft_op(LEAVE, block, block.offset, passed, {}, ())
            drafts.append(leave)
            self._plan.made[leave] = None
        return blocks, passed

    def _bind(self, entry: Block, arguments: Sequence[Value]) -> None:
        taken, given = known_types(entry.arguments), known_types(arguments)
        if taken != given:
            wanted, found = (", ".join(map(str, types)) for types in (taken, given))
            region = f"the region of {named(self._region.parent)}"
            raise RefusedError(f"{region} takes ({wanted}), not ({found})")
        self._values.update(zip(entry.arguments, arguments))
        owner, block = self._region.parent, self._plan.root.block
        around = block.region
        is_once = around and around.parent.kind.is_function and block is around.blocks[0]
        for op in owner.walk() if owner.kind.is_function and not is_once else ():
            if op.name in _ON_THE_STACK:
                raise RefusedError(f"{named(owner)} has a {op.name}, which a loop would pile up")

    def _terminator(self, block: Block) -> Op | None:
        """It is left out, so it must do no more than pass values on."""
        owner, last = self._region.parent, terminator_of(block)
        traits = definition_of(owner).traits
        if not traits.needs_terminator or (last is None and traits.optional_else):
            return None
        if last is None:
            raise RefusedError(f"{named(owner)} has no body to inline")
        if last.opaque:
            problem = "is in a custom form that was not read"
            raise RefusedError(f"{named(last)} {problem}; {GENERIC_HINT}")
        # Another dialect's terminator, as one that throws, does not hand control back to the owner.
        is_own = last.name == traits.ends_with or _dialect(last) == _dialect(owner)
        if last.regions or last.results or successors(last) or not is_own:
            raise RefusedError(f"{named(last)} does more than end the region that is inlined")
        return last

    def _block(self, original: Block, ops: Iterable[Op]) -> Block:
        self._depth += 1
        if self._depth > limits.COPY_DEPTH:
            raise RefusedError(f"the copied regions nest past the limit of {limits.COPY_DEPTH}")
        block = drafts.copied_block(original, self._plan.root)
        self._plan.blocks.add(block)
        self._values.update(zip(original.arguments, block.arguments))
        for op in ops:
            drafts.append(self._op(op, block))
        self._depth -= 1
        return block

    def _op(self, original: Op, block: Block) -> Op:
        if isinstance(original, drafts.VerbatimOp):
            raise RefusedError(f"{named(original)} comes from a library, and cannot be copied")
        copy = drafts.copied_op(original, block, self._plan.root.offset)
        self._plan.made[copy] = self._plan.copies[copy] = None
        self._originals[copy] = original
        self._values.update(zip(original.results, copy.results))
        if original.regions:
            copy.regions = tuple(
                drafts.region_of(copy, *(self._block(one, one.ops) for one in region.blocks))
                for region in original.regions
            )
        return copy

    def _give_operands(self) -> None:
        for copy, original in self._originals.items():
            drafts.give_operands(copy, self._mapped(original.operand_list))

    def _mapped(self, values: Iterable[Value]) -> list[Value]:
        return [self._values.get(value, value) for value in values]


def _dialect(op: Op) -> str:
    return op.name.partition(".")[0]
