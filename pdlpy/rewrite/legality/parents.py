"""What an op requires of the ops in its regions, and what such an op requires of its parent."""

from collections.abc import Mapping
from fnmatch import fnmatchcase

from pdlpy.analysis.effects import is_pure
from pdlpy.analysis.symbol_tables import NAME_KEY
from pdlpy.dialects.registry import definition_of
from pdlpy.dialects.summaries import SizeRule, Sizes
from pdlpy.dialects.verify import Candidate
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.affine_maps import affine_map_of
from pdlpy.ir.nodes import Document, Op
from pdlpy.rewrite.new_ops import known_types
from pdlpy.rewrite.plan import Plan
from pdlpy.rewrite.refusal import RefusedError, named
from pdlpy.source import plural

_PURE, _MASK, _IN_PARALLEL = "pure", "vector.mask", "scf.forall.in_parallel"
_ALLOCA = "memref.alloca"


class Limits:
    """What the ops of a module ask of the ops inside them. No op moves, so this never changes."""

    def __init__(self, document: Document) -> None:
        self._pure_around: dict[Op | None, Op | None] = {None: None}
        self._are_none: dict[Op | None, bool] = {None: True}

    def pure_around(self, parent: Op | None) -> Op | None:
        """The nearest op, from this one outwards, that admits no effect at any depth."""
        unseen = []
        while parent not in self._pure_around:
            assert parent is not None
            unseen.append(parent)
            parent = parent.parent
        found = self._pure_around[parent]
        for op in reversed(unseen):
            found = self._pure_around[op] = op if _admits_no_effect(op) else found
        return found

    def are_none(self, parent: Op | None) -> bool:
        """Whether it can gain or lose any op that asks nothing of its parent."""
        if parent is not None and parent not in self._are_none:
            around = definition_of(parent)
            has_own = (
                around.traits.holds_only or around.traits.holds_one_op or around.body is not None
            )
            is_limited = has_own or parent.name in (_MASK, _IN_PARALLEL) or self.pure_around(parent)
            self._are_none[parent] = not is_limited
        return self._are_none[parent]


def _admits_no_effect(op: Op) -> bool:
    return definition_of(op).traits.holds_only == _PURE


def check(plan: Plan) -> None:
    """The plan's place must be settled."""
    for op in plan.made:
        parent = _parent(plan, op)
        if op in plan.copies and parent in plan.copies:
            continue
        _check_stands_in(op, parent)
        if parent:
            _check_admits(plan, parent, op)
            check_attributes(op, {**(op.attributes or {}), **plan.annotated.get(op, {})}, parent)
    for op in plan.erased:
        if op.parent and not plan.takes_away(op.parent):
            _check_can_lose(plan, op.parent, op)
    for old in plan.replaced_arguments:
        if (owner := old.block.parent) and definition_of(owner).body is not None:
            raise RefusedError(_fixed_body(owner))
        for user, index in old.uses:
            if index == 1 and user.parent and user.parent.name == _IN_PARALLEL:
                raise RefusedError(f"{named(user)} must write to one of its loop's shared_outs")


def _parent(plan: Plan, op: Op) -> Op | None:
    return plan.place_of(op).op.parent if op in plan.created else op.parent


def _check_stands_in(op: Op, parent: Op | None) -> None:
    definition = definition_of(op)
    needed = definition.traits.only_inside
    if needed and not (parent and fnmatchcase(parent.name, needed)):
        raise RefusedError(f"the new {op.name} can stand only directly inside {needed}")
    if op.name == _ALLOCA and (parent is None or definition_of(parent).traits.symbol_table):
        raise RefusedError(f"the new {op.name} needs a function around it, whose stack it takes")
    if parent and NAME_KEY in op.set_attributes and NAME_KEY in definition.attributes:
        around = definition_of(parent)
        # An isolated op that is defined only in part may have a symbol table that is not stated.
        has_none = around.is_function or (around.signature and not around.isolated)
        if has_none and not around.traits.symbol_table:
            raise RefusedError(f"the new {op.name} is a symbol, and {parent.name} cannot hold one")


def _check_admits(plan: Plan, parent: Op, op: Op) -> None:
    around, is_terminator = definition_of(parent), definition_of(op).traits.terminator
    admitted = around.traits.holds_only
    is_listed = admitted in (None, _PURE) or any(
        fnmatchcase(op.name, pattern) for pattern in (admitted or "").split("|")
    )
    if not (is_listed or (is_terminator and around.traits.needs_terminator)):
        listed = (admitted or "").replace("|", ", ")
        raise RefusedError(f"{parent.name} cannot hold the new {op.name}; it takes only {listed}")
    if around.body is not None and parent not in plan.made and not _is_twin(plan, op):
        raise RefusedError(_fixed_body(parent))
    if around.traits.holds_one_op and parent not in plan.made and not plan.erased:
        raise RefusedError(f"{named(parent)} must hold exactly one op")
    if parent.name == _IN_PARALLEL and not is_terminator:
        loop = _parent(plan, parent)
        if (
            len(op.operand_list) < 2
            or (dest := op.operand_list[1]).definition
            or (dest.block.parent is not loop)
        ):
            raise RefusedError(f"the new {op.name} must write to one of its loop's shared_outs")
    outer: Op | None = parent
    while outer in plan.made and not _admits_no_effect(outer):
        outer = _parent(plan, outer)
    if outer not in plan.made:
        outer = op.part.document.derived(Limits).pure_around(outer)
    if outer and not is_pure(op):
        raise RefusedError(f"{outer.name} cannot hold the new {op.name}, which may have an effect")


def _is_twin(plan: Plan, new: Op) -> bool:
    """Whether it only takes the place of an op of its name, on the same values."""
    return any(
        old.name == new.name and set(old.operand_list) == set(new.operand_list)
        for old in plan.erased
    )


def _fixed_body(parent: Op) -> str:
    return f"the body of {named(parent)} follows from its name, so it cannot be changed"


def _check_can_lose(plan: Plan, parent: Op, op: Op) -> None:
    around, names = definition_of(parent), [new.name for new in plan.created]
    # Only an op of the same name is sure to be one that such a parent can hold.
    if around.traits.holds_one_op and names != [op.name]:
        raise RefusedError(f"{named(parent)} must hold exactly one op, such as {op.name}")
    if around.body is not None and op.name not in names:
        raise RefusedError(_fixed_body(parent))


def check_attributes(op: Op, attributes: Mapping[str, Attribute], parent: Op | None) -> None:
    """Those that must fit the op's parent. `attributes` are all that the op would have."""
    if parent and definition_of(op).sizes == SizeRule(Sizes.LOOP_INDEX):
        _check_loop_index(op, attributes.get("dim"), parent)
    if parent and parent.name == _MASK and not definition_of(op).traits.terminator:
        _check_mask(op, attributes, parent)


def _check_loop_index(op: Op, dim: Attribute | None, parent: Op) -> None:
    loops = _loop_count(parent)
    if loops is not None and dim is not None and dim.value not in range(loops):
        raise RefusedError(
            f"{op.name} cannot have dim {dim.value}: its {parent.name} has {plural(loops, 'loop')}"
        )


def _loop_count(op: Op) -> int | None:
    if maps := op.attribute("indexing_maps"):
        first = affine_map_of(maps.get(0))
        return first.dimensions if first else None
    if definition_of(op).body is not None or not op.operand_list:
        return None
    type_ = op.operand_list[0].type  # an op with a body but no maps runs over its first operand
    return len(type_.shape) if type_ and type_.shape is not None else None


def _check_mask(op: Op, attributes: Mapping[str, Attribute], parent: Op) -> None:
    from pdlpy.dialects.requirements.vector import mask_for

    masked = Candidate(definition_of(op), known_types(op.operands), attributes)
    if masked.fault(known_types(op.results)):
        return  # that is reported by itself
    mask, *passed_through = known_types(parent.operands)
    if mask != (needed := mask_for(masked)):
        raise RefusedError(f"{op.name} needs a mask of type {needed}, not {mask}")
    if passed_through and not (masked.types("padding") or masked.types("pass_thru")):
        raise RefusedError(f"{op.name} has no lanes that a value could be passed through to")
