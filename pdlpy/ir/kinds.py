"""What the IR asks of an op's definition. The `dialects` package answers, from the layer above."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from operator import attrgetter
from typing import Any, NamedTuple, Protocol

from attrs import Factory, define, fields_dict

from pdlpy.ir.literals.aliases import Aliases
from pdlpy.ir.literals.cursor import AttributeText
from pdlpy.records import frozen

REGION_MARK = "\x01"  # stands for a region in an op's template


class Insertion(NamedTuple):
    """Where new attributes go in a template, and the text to put before and after them."""

    offset: int
    before: str
    after: str


class OpText(NamedTuple):
    """All that reading an op depends on, so that like ops are read once."""

    template: str
    generic: bool
    repeats: tuple[int, ...]  # where a form merges operands: the first mention of each one's value


@frozen
class Payload:
    """The one op of a body that a custom form only names, as in `applies stablehlo.add`."""

    name: str
    attributes: str = "{}"
    output_first: bool = False  # it takes the output's element, then those of the inputs
    has_tensors: bool = False  # it works on tensors of rank 0, not on scalars


@define(eq=False, weakref_slot=False)
class ParsedText:
    """What an op's text says. Offsets count in its template, so like ops share one of these."""

    entries: dict[str, AttributeText] = Factory(dict)  # the attributes, written or implied
    operand_types: list[str | None] = Factory(list)
    result_types: list[str | None] | None = None
    mentions: int = 0  # of operands. A map's `[%i, %i]` is two mentions of one operand
    operand_order: list[int] | None = None  # if the text has them in another
    # The arguments of a region that the op's own syntax declares, as a loop's does.
    argument_types: list[str | None] = Factory(list)
    argument_order: list[int] | None = None
    payload: Payload | None = None
    dictionary: Insertion | None = None
    dictionary_keys: Mapping[str, int] = Factory(dict)  # where each key that it has starts
    property_places: Mapping[str, Insertion] = Factory(dict)  # for keys that belong elsewhere
    facts: dict[object, Any] = Factory(dict)  # for `Op.fact`
    # If a skeleton was parsed, as `parse_cache` describes, the offsets above count in that.
    stand_ins: Mapping[str, int] = Factory(dict)  # where each stands
    actual_types: Mapping[Any, str] = Factory(dict)  # what each stands for

    def with_types(self, actual: Mapping[Any, str]) -> ParsedText:
        """A copy in which values have the actual types in the place of the stand-ins."""
        copy = ParsedText(*_all_fields(self))
        copy.actual_types, operands, results = actual, self.operand_types, self.result_types
        copy.operand_types = list(map(actual.get, operands, operands))
        if results:
            copy.result_types = list(map(actual.get, results, results))
        if arguments := self.argument_types:
            copy.argument_types = list(map(actual.get, arguments, arguments))
        return copy

    def in_template(self, offset: int) -> int:
        """The place in the op's own template of one of the offsets here."""
        before = (stand_in for stand_in, at in self.stand_ins.items() if at < offset)
        return offset + sum(len(self.actual_types[stand_in]) - len(stand_in) for stand_in in before)


_all_fields = attrgetter(*fields_dict(ParsedText))  # far quicker than `evolve`, for most ops


class OpKind(Protocol):
    """The part of a definition that reading and scoping need."""

    @property
    def is_known(self) -> bool: ...

    @property
    def isolated(self) -> bool: ...

    @property
    def is_function(self) -> bool: ...

    @property
    def default_dialect(self) -> str | None: ...

    @property
    def has_custom_form(self) -> bool: ...

    @property
    def can_name_its_body(self) -> bool: ...

    @property
    def reorders_operands(self) -> bool: ...

    @property
    def reorders_arguments(self) -> bool: ...

    @property
    def merges_operands(self) -> bool: ...

    @property
    def properties(self) -> frozenset[str]: ...

    @property
    def unwritten(self) -> ParsedText: ...

    def parse(self, text: OpText, aliases: Aliases) -> ParsedText | None: ...


FindKind = Callable[[str], OpKind]
