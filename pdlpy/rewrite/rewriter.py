"""The Rewriter, through which a rule's actions and rewrites in Python fill in a plan."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager

from pdlpy import limits
from pdlpy.analysis.blocks import all_regions, ops_of, terminator_of
from pdlpy.dialects.new_attributes import in_kind
from pdlpy.dialects.registry import definition_of
from pdlpy.ir import drafts
from pdlpy.ir.attributes import Attribute, number_of
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.ir.literals.parse import parse_type
from pdlpy.ir.literals.spell import symbol, to_attribute
from pdlpy.ir.nodes import GENERIC_HINT, Block, Op, Region, Value
from pdlpy.ir.order import Place
from pdlpy.ir.places import value_name
from pdlpy.ir.types import Type, signature_of
from pdlpy.records import frozen
from pdlpy.rewrite import outlining, symbols
from pdlpy.rewrite.casts import Casts
from pdlpy.rewrite.copying import ONCE, Copier
from pdlpy.rewrite.given_places import given_place
from pdlpy.rewrite.new_ops import known_types, make_op
from pdlpy.rewrite.plan import Plan
from pdlpy.rewrite.refusal import RefusedError, named
from pdlpy.rules.builtins.symbols import CALL, CALLEE, LIBRARIES, PLUGIN
from pdlpy.rules.conversion import CAST
from pdlpy.rules.rule import Conversion
from pdlpy.source import plural

_LONGEST_SPLAT = 200


@frozen
class _Given:
    place: Place


class Rewriter:
    """What a rewrite written in Python gets first. It only records: nothing is changed until the
    whole plan has been checked."""

    def __init__(self, plan: Plan, conversion: Conversion | None = None) -> None:
        self.root = plan.root
        self._casts = Casts(conversion.types, self._cast) if conversion else None
        self._plan = plan
        # Where new ops go: the regions that are being filled and the given places, innermost last.
        self._open: list[Block | _Given] = []

    def create(
        self,
        name: str,
        operands: Iterable[Value | Op] = (),
        results: Iterable[Type | str | None] | Type | str | None = None,
        attributes: Mapping[str, object] | None = None,
        regions: Iterable[Block | Region] | Block | Region = (),
    ) -> Op:
        """A new op, to go beside the root or into the region that is open.

        With no `results`, their types are inferred. Each of `regions` comes from `region`, or is
        one of the module's, of which the op gets a copy.
        """
        if not (name and isinstance(name, str)):
            raise MalformedError("a new op needs a name")
        if isinstance(results, (Type, str)):
            results = [results]
        types = None if results is None else list(map(_type, results))
        entries, values = _attributes(attributes) if attributes else {}, _values(operands)
        if name == CALL and (LIBRARIES in entries or PLUGIN in entries):
            from pdlpy.rewrite import kernels

            return kernels.call(self._plan, self.create, values, types, entries)
        if name == CALL and types is None:
            types = self._results_of(entries.get(CALLEE))
        inside = self._finished(regions, values, types or ()) if regions else ()
        return self._add(make_op(name, self.root, self._block, values, entries, types, inside))

    @property
    def _block(self) -> Block:
        where = self._open[-1] if self._open else self.root.block
        return where.place.op.block if isinstance(where, _Given) else where

    def _add(self, op: Op) -> Op:
        where = self._open[-1] if self._open else None
        self._plan.made[op] = None
        if isinstance(where, Block):
            drafts.append(op)
            return op
        self._plan.created[op] = None
        if where:
            self._plan.pinned[op] = where.place
        return op

    @contextmanager
    def region(self, argument_types: Iterable[Type | str] = ()) -> Iterator[Block]:
        """A region of one block, for `create`. The ops that are made inside `with` go into it."""
        if len(self._open) >= limits.BODY_DEPTH:
            raise RefusedError(f"its regions nest deeper than the limit of {limits.BODY_DEPTH}")
        given = [argument_types] if isinstance(argument_types, (Type, str)) else argument_types
        block = drafts.draft_block(self.root, list(map(_type, given)))
        self._plan.blocks.add(block)
        self._open.append(block)
        try:
            yield block
        finally:
            self._open.pop()

    def _finished(
        self,
        regions: Iterable[Block | Region] | Block | Region,
        operands: Sequence[Value],
        results: Sequence[Type],
    ) -> list[list[Block]]:
        blocks = list(regions) if isinstance(regions, Iterable) else [regions]
        for at, block in enumerate(blocks):
            if isinstance(block, Region):
                continue
            if isinstance(block, AbstractContextManager):
                raise MalformedError(
                    "a region is filled in `with rewriter.region(...) as body:`; then pass `body`"
                )
            if not (isinstance(block, Block) and block in self._plan.blocks):
                raise MalformedError(f"expected a region that this rewrite made, found {block!r}")
            if block in self._open:
                raise MalformedError("a region can be given to an op only after its `with` ends")
            if block.parent or block in blocks[:at]:
                raise MalformedError("a region can belong to only one op")
        is_new = self._casts is not None and self._casts.are_new([*known_types(operands), *results])
        return [[one] if isinstance(one, Block) else self._kept(one, is_new) for one in blocks]

    def _kept(self, region: Region, is_converted: bool) -> list[Block]:
        """An op with converted types takes and gives those in its region too."""
        entry, *others = region.blocks
        last = terminator_of(entry)
        if not (self._casts and is_converted and last and not others) or self._casts.are_new(
            known_types([*entry.arguments, *last.operand_list])
        ):
            return Copier(self._plan, region).kept()
        with self.region(self._casts.new_types(entry.arguments)) as block:
            passed = self.converted(self.inline(region, block.arguments))
            self.create(last.name, passed, (), last.attributes)
        return [block]

    def converted(self, values: Value | Op | Iterable[Value | Op]) -> tuple[Value, ...]:
        """In a conversion, the values that take the place of these."""
        if self._casts is None:
            raise MalformedError("only a pattern of a conversion has converted values")
        return self._casts.converted(_values(values), self._open[-1] if self._open else None)

    def rebuilt(
        self, old: Sequence[Value], new: Value | Op | Iterable[Value | Op]
    ) -> tuple[Value, ...]:
        """The new values, with the types of the old ones if they have the converted types."""
        return self._casts.rebuilt(old, _values(new)) if self._casts else tuple(_values(new))

    def _cast(self, values: Sequence[Value], types: Sequence[Type]) -> tuple[Value, ...]:
        return self.create(CAST, values, types).results

    def inline(self, region: Region, arguments: Iterable[Value | Op] = ()) -> tuple[Value, ...]:
        """Copies a region's ops, with these values for its arguments, and gives what it yields."""
        if not isinstance(region, Region):
            raise MalformedError(f"expected a region, found {region!r}")
        copier, given = Copier(self._plan, region), _values(arguments)
        if self._casts:
            given = list(self.rebuilt(region.blocks[0].arguments, given))
        if len(region.blocks) > 1:
            blocks, passed = copier.run_once(given)
            once = make_op(ONCE, self.root, self._block, [], {}, known_types(passed), [blocks])
            return self._add(once).results
        ops, yielded = copier.inlined(given, self._block)
        for op in ops:
            self._add(op)
        return tuple(yielded)

    def regions(self, op: Op) -> tuple[Region, ...]:
        """An op's regions as its generic form has them, whichever form it is written in."""
        regions = all_regions(_an_op(op))
        if regions is None:
            raise RefusedError(f"the regions of {named(op)} are not known; {GENERIC_HINT}")
        return tuple(regions)

    def ops(self, block: Block) -> list[Op]:
        """A block's ops, with the terminator that a custom form may leave out."""
        if not isinstance(block, Block):
            raise MalformedError(f"expected a block, found {block!r}")
        return ops_of(block)

    @contextmanager
    def insert(self, where: str, target: Op | Region) -> Iterator[None]:
        """The ops that are made inside `with` go "before" or "after" an op of the module, or
        "first" or "last" in a region."""
        self.enter_place(where, target)
        try:
            yield
        finally:
            self.leave_place()

    def enter_place(self, where: str, target: Op | Region) -> None:
        self._open.append(_Given(given_place(self._plan, where, target)))

    def leave_place(self) -> None:
        self._open.pop()

    def call(
        self,
        function: str | Attribute,
        operands: Iterable[Value | Op] = (),
        results: Iterable[Type | str | None] | Type | str | None = None,
    ) -> Op:
        """A `func.call`. A function that the module lacks is declared.

        With no `results`, they are those of the function, or none.
        """
        callee = symbol(_name(function)) if isinstance(function, str) else function
        return self.create(CALL, operands, results, {CALLEE: callee})

    def _results_of(self, callee: Attribute | None) -> list[Type]:
        function = self._plan.function_named(callee.value) if callee else None
        type_ = symbols.type_of(function) if function else None
        return list(signature_of(type_).results) if type_ else []

    def outline(
        self, name: str, ops: Op | Iterable[Op], inputs: Iterable[Value | Op] = ()
    ) -> Attribute:
        """The symbol of a private function that computes the results of `ops` from `inputs`.

        It has this name, with a number if that is taken. An equal function is used again.
        """
        plan, table = self._plan, self._plan.table
        last = [ops] if isinstance(ops, Op) else list(map(_an_op, ops))
        free = table.free_name(_name(name), map(symbols.name_of, plan.functions))
        cut = outlining.cut_out(last, _values(inputs))
        if any(op in plan.made for op in cut.originals):
            raise RefusedError("only ops that are in the module can be outlined")
        function = outlining.function_for(plan, free, cut)
        plan.outlined += cut.originals
        return symbol(symbols.name_of(function) or "")

    def replace(self, op: Op | Value, values: Value | Op | Iterable[Value | Op]) -> None:
        """Give the users of each result of `op` the matching value instead.

        That erases `op`, unless one of the new ops uses it. In its place can stand one of its
        results, or the argument of a block.
        """
        plan, new = self._plan, _values(values)
        if self._casts:
            new = list(self.rebuilt([op] if isinstance(op, Value) else _an_op(op).results, new))
        if isinstance(op, Value):
            self._replace_value(op, new)
        elif _an_op(op) in plan.replaced:
            raise RefusedError(f"it replaces one {op.name} twice")
        else:
            plan.replaced[op] = new

    def _replace_value(self, old: Value, new: list[Value]) -> None:
        plan, op = self._plan, old.definition
        if len(new) != 1:
            raise RefusedError(f"{value_name(old)} is replaced with {plural(len(new), 'value')}")
        if plan.replacements.get(old, old) is not old:
            raise RefusedError(f"it replaces {value_name(old)} twice")
        if op:
            plan.replaced.setdefault(op, list(op.results))[old.index : old.index + 1] = new
        elif new != [old]:
            plan.replaced_arguments[old] = new[0]

    def erase(self, op: Op) -> None:
        self._plan.erased[_an_op(op)] = None

    def annotate(self, op: Op, attributes: Mapping[str, object]) -> None:
        """Set attributes. A value is an Attribute, a Type, a number, a str, a bool or a list."""
        entries = in_kind(definition_of(_an_op(op)), _attributes(attributes))
        self._plan.annotated.setdefault(op, {}).update(entries)


def _name(name: object) -> str:
    if not (name and isinstance(name, str)):
        raise MalformedError("a function needs a name")
    return name


def _an_op(op: object) -> Op:
    if not isinstance(op, Op):
        raise MalformedError(f"expected an op, found {op!r}")
    return op


def _values(items: Iterable[object] | Value | Op) -> list[Value]:
    values: list[Value] = []
    for item in [items] if isinstance(items, (Value, Op)) else items:
        if isinstance(item, Value):
            values.append(item)
        elif isinstance(item, Op):
            values += item.results
        else:
            raise MalformedError(f"expected a value, found {item!r}")
    return values


def _attributes(given: Mapping[str, object]) -> dict[str, Attribute]:
    if not all(key and isinstance(key, str) for key in given):
        raise MalformedError("an attribute needs a name")
    return {key: _standing_alone(to_attribute(value)) for key, value in given.items()}


def _standing_alone(attribute: Attribute) -> Attribute:
    """A dialect attribute's parameter can be a bare word, which is no attribute by itself."""
    if attribute.kind == "keyword" or attribute.text.startswith("<"):
        raise MalformedError(f"{attribute} is not an attribute; put it in `#dialect.name<...>`")
    if attribute.text.startswith("dense") and len(attribute.text) < _LONGEST_SPLAT:
        number_of(attribute)  # raises if the number does not fit the type
    if attribute.kind in ("array", "dictionary"):
        for item in attribute.value if attribute.kind == "array" else attribute.value.values():
            _standing_alone(item)
    return attribute


def _type(given: object) -> Type:
    if not isinstance(given, (Type, str)):
        raise MalformedError(f"expected a type, found {given!r}")
    return parse_type(given) if isinstance(given, str) else given
