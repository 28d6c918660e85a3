"""Works out what one op is with the new types, and holds that against its definition."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import accumulate, chain, pairwise

from pdlpy.analysis.blocks import implied_body
from pdlpy.dialects.attribute_kinds import array_text
from pdlpy.dialects.bodies import block_arguments, spell_body
from pdlpy.dialects.reading import RESULT_SEGMENTS, SEGMENTS
from pdlpy.dialects.registry import definition_named, definition_of
from pdlpy.dialects.verify import Candidate, operand_groups
from pdlpy.ir.attributes import Attribute, integers_of, items_of
from pdlpy.ir.kinds import ParsedText
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.ir.literals.parse import parse_attribute, parse_type
from pdlpy.ir.literals.spell import to_attribute
from pdlpy.ir.nodes import GENERIC_HINT, Op, Value
from pdlpy.ir.order import successors
from pdlpy.ir.respelling import Style, respelt
from pdlpy.ir.retyping import Retyping
from pdlpy.ir.spans import Spelling
from pdlpy.ir.spelling import declared_arguments, has_text, read_back, spelling_of
from pdlpy.ir.types import Type, held_by, signature_of
from pdlpy.rewrite.new_ops import block_types, known_types
from pdlpy.rewrite.refusal import RefusedError
from pdlpy.rewrite.symbols import TYPE_KEY
from pdlpy.rules.conversion import TypeConverter, converted_types

_CASE_SEGMENTS, _TIES = "case_operand_segments", "tied_operands"
_NO_TYPE = ("dense", "array", "affine", "[", "{", "#", "@", '"', "-", *"0123456789")


def values_of(op: Op) -> Iterator[Value]:
    """Its operands, its results and the arguments of its blocks."""
    blocks = (block for region in op.regions for block in region.blocks)
    return chain(op.operand_list, op.results, *(block.arguments for block in blocks))


def type_attributes(op: Op) -> dict[str, Type]:
    """Such as a function's. Weights are passed over unread."""
    parsed = op.parsed()
    entries = parsed.entries.items() if parsed else ()
    keys = [key for key, entry in entries if not entry.text.startswith(_NO_TYPE)]
    found = ((key, op.attribute(key)) for key in (*keys, *op.set_attributes))
    return {key: one.value for key, one in found if one and one.kind == "type"}


class Retyper:
    def __init__(self, types: TypeConverter) -> None:
        self._types = types
        self._known: dict[Hashable, Retyping] = {}

    def retyping(self, op: Op, may_split: bool, is_listed: bool) -> Retyping:
        """Raises RefusedError, with words that go on from "it has an old type, and"."""
        spelling = spelling_of(op) if has_text(op) else None
        if spelling is None or op.regions or op.set_attributes:
            return self._retyping(op, spelling, may_split, is_listed)
        key = op.name, op.part, spelling, *(value.type for value in values_of(op))
        if key not in self._known:
            self._known[key] = self._retyping(op, spelling, may_split, is_listed)
        return self._known[key]

    def _new(self, values: Sequence[Value]) -> list[Type]:
        return list(converted_types(self._types, known_types(values)))

    def _widths(self, types: Sequence[Type]) -> list[int]:
        return [len(self._types.convert(type_)) for type_ in types]

    def _retyping(
        self, op: Op, spelling: Spelling | None, may_split: bool, is_listed: bool
    ) -> Retyping:
        for old in (*known_types(list(values_of(op))), *type_attributes(op).values()):
            new = self._types.convert(old)
            if stuck := next(filter(self._types.is_old, new), None):
                if stuck.text.startswith("("):  # a signature, of which one type is to blame
                    stuck = next(filter(self._types.is_old, held_by(stuck)))
                raise RefusedError(f"{stuck} needs a `type` line of its own")
            if new[1:] and not may_split:
                raise RefusedError("only a pattern can make several values of one there")
        changes = self._changed_attributes(op)
        self._check(op, changes, may_split and not is_listed)
        if spelling is None:
            return Retyping(changes)
        if retyping := self._if_it_reads_back(op, self._respelt(op, spelling), changes):
            return retyping
        traits = definition_of(op).traits
        if op.regions or traits.regions or successors(op) or not definition_of(op).is_exact:
            raise RefusedError(f"its custom form cannot take the new types; {GENERIC_HINT}")
        return Retyping(changes)

    def _changed_attributes(self, op: Op) -> dict[str, Attribute]:
        """Those that are types, and those that count values or have an item for each."""
        changes, types = {}, type_attributes(op)
        for key, old in types.items():
            new, *more = self._types.convert(old)
            if more:
                raise RefusedError(f"its attribute '{key}' can hold only one type")
            changes[key] = to_attribute(new)
        sides = known_types(op.operand_list), known_types(op.results)
        if TYPE_KEY in types and types[TYPE_KEY].text.startswith("("):
            inputs, results = signature_of(types[TYPE_KEY])
            sides = list(inputs), list(results)
        taken, given = map(self._widths, sides)
        for key, widths in (SEGMENTS, taken), (_CASE_SEGMENTS, taken), (RESULT_SEGMENTS, given):
            if sizes := integers_of(op.attribute(key)):
                edges = pairwise(accumulate(sizes, initial=len(widths) - sum(sizes)))
                counts = tuple(sum(widths[start:end]) for start, end in edges)
                changes[key] = parse_attribute(array_text("i32", counts))
        ties = integers_of(op.attribute(_TIES)) or ()
        if max([0, *taken, *given]) > 1 and set(ties) - {-1}:
            raise RefusedError("it ties a result to an operand by its position")
        for key, widths in ("arg_attrs", taken), ("res_attrs", given), (_TIES, given):
            if (listed := op.attribute(key)) and len(items := items_of(listed) or ()) == len(
                widths
            ):
                changes[key] = to_attribute(
                    [one for one, n in zip(items, widths) for _ in range(n)]
                )
        return {key: new for key, new in changes.items() if new != op.attribute(key)}

    def _check(self, op: Op, changes: Mapping[str, Attribute], only_passes_on: bool) -> None:
        """A fault that pdlpy finds with the op as it is does not count."""
        definition, before = definition_of(op), dict(op.attributes or {})
        operands, results = known_types(op.operand_list), known_types(op.results)
        groups = operand_groups(definition, operands, before.get(SEGMENTS)) or {}
        for group in definition.signature.operands if definition.signature else ():
            # Where control goes must not depend on how a selector or a loop's bound is converted.
            is_fixed = only_passes_on and (definition.traits.branches or bool(op.regions))
            for old in groups.get(group.name, ()) if group.most is not None else ():
                if (new := self._types.convert(old))[1:] or (is_fixed and new != (old,)):
                    raise RefusedError(f"its {group.name} cannot be ({', '.join(map(str, new))})")
        after, new_operands = before | dict(changes), self._new(op.operand_list)
        fault = Candidate(definition, new_operands, after).fault(self._new(op.results))
        if fault and not Candidate(definition, operands, before).fault(results):
            raise RefusedError(f"with the new types it {fault}")
        if definition.body is not None or implied_body(op):
            self._check_implied_body(op, new_operands)
        elif op.regions:
            self._check_regions(op, before, after)

    def _check_regions(
        self, op: Op, before: Mapping[str, Attribute], after: Mapping[str, Attribute]
    ) -> None:
        """What the regions take and give by the definition must change as their values do."""
        definition = definition_of(op)
        operands = list(map(Value.of_type, self._new(op.operand_list)))
        old = block_types(definition, op.operand_list, before, known_types(op.results))
        new = block_types(definition, operands, after, self._new(op.results))
        if len(old) != len(new):
            raise RefusedError("it needs a region for each of its values")
        for was, now in zip(old, new):
            for types, needed in (was.arguments, now.arguments), (was.passed, now.passed):
                if self._new(list(map(Value.of_type, types))) != list(needed):
                    raise RefusedError(f"its region must keep ({', '.join(map(str, needed))})")

    def _check_implied_body(self, op: Op, operands: Sequence[Type]) -> None:
        rule, parsed = definition_of(op).body, op.parsed()
        types = list(block_arguments(operands))
        if parsed and parsed.payload and parsed.payload.has_tensors:
            types = [parse_type(f"tensor<{type_}>") for type_ in types]
        body = [one._replace(type=one.type and types[-1]) for one in implied_body(op) or ()]
        try:
            body = body if rule is None else spell_body(rule, operands, op.attribute)
        except MalformedError as error:
            raise RefusedError(f"its body cannot have the new types: {error}") from None
        for name, positions, type_ in body:
            inner = Candidate(definition_named(name, op), [types[at] for at in positions], {})
            if type_ and (fault := inner.fault([type_])) and "needs the attribute" not in fault:
                raise RefusedError(f"with the new types its {name} {fault}")
            types += [type_] if type_ else []

    def _respelt(self, op: Op, spelling: Spelling) -> Spelling:
        widths = self._widths(known_types([*op.operand_list, *declared_arguments(op)]))
        slots = [range(*edges) for edges in pairwise(accumulate(widths, initial=0))]
        is_custom = bool(op.written and op.written.span and not op.written.span.generic)
        style = Style(
            is_custom and op.kind.is_function, is_custom and definition_of(op).has_bare_results
        )
        return respelt(spelling, op.part.aliases, self._types.convert, slots, style)

    def _if_it_reads_back(
        self, op: Op, spelling: Spelling, changes: Mapping[str, Attribute]
    ) -> Retyping | None:
        """The new text must have the new types, and the attributes that were not to change."""
        old, operands = op.parsed(), self._new(op.operand_list)
        assert old is not None
        try:
            new = read_back(op, spelling, len(operands))
            if (
                new is None
                or not self._has_types(op, new)
                or new.entries.keys() != old.entries.keys()
            ):
                return None
            unwritten = {}
            for key, entry in new.entries.items():
                if key not in changes and entry.text == old.entries[key].text:
                    continue
                wanted = changes.get(key) or op.part.aliases.attribute(old.entries[key].text)
                if op.part.aliases.attribute(entry.text) != wanted:
                    if not (key in changes and entry.is_written):
                        return None
                    unwritten[key] = wanted
        except MalformedError:
            return None
        annotated = {key: new for key, new in changes.items() if key in op.set_attributes}
        return Retyping(unwritten | annotated, spelling, new)

    def _has_types(self, op: Op, parsed: ParsedText) -> bool:
        entry = op.regions[0].blocks[0].arguments if op.regions and parsed.argument_types else ()
        for values, texts in (
            (op.operand_list, parsed.operand_types),
            (op.results, parsed.result_types),
            (entry, parsed.argument_types),
        ):
            types = self._new(values)
            if texts is not None and len(texts) != len(types):
                return False
            if any(text and op.part.aliases.type(text) != t for text, t in zip(texts or (), types)):
                return False
        return True
