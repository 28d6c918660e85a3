"""The only code that changes IR. It checks nothing: `rewrite.legality` has done that.

Each function keeps two invariants. Operands and uses mirror each other, as `nodes` describes. And
each op that is made, changed or erased is in `Document._touched`, because the writer looks at no
other op. The source text itself never changes.

To fold `%b = arith.addi %a, %zero`, `rewrite.commit` calls

    replace_uses(b, a)    # each user of %b takes %a, and is touched
    erase(addi)           # gives [a, zero], whose definitions may now be dead

It also advances `Document.revision`, by which memoized answers know that they are stale.
"""

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from itertools import chain, count

from pdlpy.ir.attributes import Attribute
from pdlpy.ir.fresh_names import FRESH, first_fresh_number
from pdlpy.ir.nodes import Document, Op, Value, enter
from pdlpy.ir.order import Place, rank_after
from pdlpy.ir.retyping import Retyping
from pdlpy.ir.spelling import argument_locations
from pdlpy.ir.types import Type


def _fresh_name(document: Document) -> str:
    if document._next_name is None:
        document._next_name = first_fresh_number(document.source.text)
    document._next_name += 1
    return f"{FRESH}{document._next_name - 1}"


def insert(draft: Op, place: Place) -> None:
    """Put a draft, with all that is inside it, into the module, and name its values."""
    neighbour, document = place.op, draft.part.document
    document.find_uses()
    draft.block = neighbour.block
    draft.block._link(draft, neighbour if place.after else neighbour._previous)
    ops = list(draft.walk()) if draft.regions else [draft]
    for op in ops:
        op._anchor, op.offset = neighbour._anchor or neighbour, neighbour.offset
        for value in op._results:
            value.name = _fresh_name(document)
        if op.regions:
            _name_arguments(op, document)
    rank_after(draft)
    if document._moves:
        _finish_moves_to(value for op in ops for value in op._operands)
    enter(ops)
    document._touched[draft] = None


def _name_arguments(op: Op, document: Document) -> None:
    """Where a custom form declares one name for several regions, so does its copy."""
    declared: dict[str, str] = {}
    for block in (block for region in op.regions for block in region.blocks):
        for value in block.arguments:
            if block.label is None and op.written:
                old = value.name
                value.name = declared[old] = declared.get(old) or _fresh_name(document)
            else:
                value.name = _fresh_name(document)


def declare(function: Op, before: Op) -> None:
    """Insert a new function, which is printed in its custom form."""
    insert(function, Place(before))
    function.part.document._declared.add(function)


def set_attributes(op: Op, attributes: Mapping[str, Attribute]) -> None:
    op._changes = {**(op._changes or {}), **attributes}
    op.part.document._touched[op] = None


def set_results(op: Op, types: Sequence[Sequence[Type]]) -> dict[Value, list[Value]]:
    """Each result gives way to new ones, which are returned. The caller moves the uses."""
    document, are_renamed = op.part.document, any(len(new) > 1 for new in types)
    numbers, successors = count(), {}
    for old, new in zip(op.results, types):
        names = [_fresh_name(document) if are_renamed else old.name for _ in new]
        successors[old] = [Value(name, op, next(numbers), t) for name, t in zip(names, new)]
    op._results = tuple(chain(*successors.values()))
    if are_renamed:
        document._renamed.add(op)
    return successors


def set_arguments(op: Op, convert: Callable[[Value], Sequence[Type]]) -> dict[Value, list[Value]]:
    """As `set_results`, for all the blocks of an op."""
    document, successors = op.part.document, {}
    declared: dict[str, list[str]] = {}  # a custom form can have one name for several regions
    for block in (block for region in op.regions for block in region.blocks):
        types, numbers = list(map(convert, block.arguments)), count()
        if all(list(new) == [old.type] for old, new in zip(block.arguments, types)):
            continue
        if block.label and op.span:
            locations = document._labels.get(block) or argument_locations(block)
            document._labels[block] = [text for text, new in zip(locations, types) for _ in new]
        for old, new in zip(block.arguments, types):
            if new[1:] and (block.label or old.name not in declared):
                declared[old.name] = [_fresh_name(document) for _ in new]
            names = declared[old.name] if new[1:] else [old.name]
            successors[old] = [Value(name, block, next(numbers), t) for name, t in zip(names, new)]
        block.arguments = tuple(value for old in block.arguments for value in successors[old])
    return successors


def retype(op: Op, retyping: Retyping, operands: list[Value]) -> None:
    """Its results and arguments have their new types already."""
    document = op.part.document
    for index, value in enumerate(op.operand_list):
        assert value._uses is not None
        del value._uses[op, index]
    op._operands = operands
    enter([op])
    document._touched[op] = None
    if retyping.attributes:
        set_attributes(op, retyping.attributes)
    if retyping.spelling:
        op._spelling, op._parsed = retyping.spelling, retyping.parsed
    elif op.written:
        print_in_generic_form(op)


def print_in_generic_form(op: Op) -> None:
    op.part.document._reprinted.add(op)


def replace_uses(old: Value, new: Value, but: Container[Op] = ()) -> list[Op]:
    """Returns the ops that now use the new value."""
    document = old.owner.part.document
    if document._moves:
        _finish_moves_to([new])
    uses = old.uses
    old._uses = None
    users = []
    for use in uses:
        user, _ = use
        if user in but:
            old._uses = old._uses or {}
            old._uses[use] = None
            continue
        _set_operand(document, use, new)
        users.append(user)
    return users


def _set_operand(document: Document, use: tuple[Op, int], value: Value) -> None:
    user, index = use
    if user.span and user not in document._written_operands:
        document._written_operands[user] = tuple(user._operands)
        document._touched[user] = None
    user._operands[index] = value
    if value._uses is None:
        value._uses = {}
    value._uses[use] = None


class _Move:
    """A delayed `replace_uses`, whose target can itself be replaced.

    If %n is replaced by %n-1, that by %n-2 and so on, the users pile up. Moving all of them at each
    step would take N² steps, so they are moved once, to the last target.
    """

    def __init__(self, first: Value) -> None:
        self.target = first
        self.count = 0
        self.user_names: set[str] = set()
        self.earliest = len(first.owner.part.source.text)
        self._batches: list[tuple[Value, Iterable[tuple[Op, int]]]] = []

    def hand_on(self, new: Value) -> None:
        """Take in the target's own uses too, and make `new` the target."""
        old, self.target = self.target, new
        uses, old._uses = old._uses or {}, None
        self._batches.append((old, uses))
        self.count += len(uses)
        for user, _ in uses:
            self.user_names.add(user.name)
            self.earliest = min(self.earliest, user.offset)

    def finish(self) -> None:
        """The uses end up in the order that moving them at each step would have given."""
        document = self.target.owner.part.document
        del document._moves[self.target]
        for old, uses in reversed(self._batches):
            del document._moves[old]
            for use in uses:
                _set_operand(document, use, self.target)


def replace_uses_later(old: Value, new: Value) -> None:
    """As `replace_uses`, for a value that is about to be erased. It returns no users."""
    document = old.owner.part.document
    if old is new:
        replace_uses(old, new)
        return
    _finish_moves_to([new])
    move = document._moves.get(old) or _Move(old)
    assert isinstance(move, _Move)
    move.hand_on(new)
    document._moves[old] = document._moves[new] = move


def _finish_moves_to(values: Iterable[Value]) -> None:
    """Call this before a value gains a use, so that its uses stay in the order they came in."""
    for value in values:
        if move := value.owner.part.document._moves.get(value):
            move.finish()


def erase(op: Op) -> list[Value]:
    """Take out an op and all inside it. Returns the values that they used."""
    document = op.part.document
    document.find_uses()
    released: list[Value] = []
    ops = list(op.walk()) if op.regions else [op]
    for inner in ops:
        inner.erased = True
        for index, value in enumerate(inner.operand_list):
            assert value._uses is not None
            del value._uses[inner, index]
            released.append(value)
    op.block._unlink(op)
    document._touched[op] = None
    return released
