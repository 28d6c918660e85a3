"""OpDefinition: all that pdlpy knows of an op."""

from __future__ import annotations

from collections.abc import Mapping
from enum import Enum
from functools import cached_property
from typing import Any, NamedTuple

from pdlpy.dialects import syntax
from pdlpy.dialects.attribute_kinds import ANY_KIND, AttributeDefinition, AttributeKind
from pdlpy.dialects.bodies import Body
from pdlpy.dialects.format_strings import parse_format
from pdlpy.dialects.parsing import CustomForm, parse_text, with_defaults
from pdlpy.dialects.signature import Signature, parse_signature
from pdlpy.dialects.sizes import SizeRule
from pdlpy.dialects.type_rules import Constraint
from pdlpy.ir.kinds import ParsedText
from pdlpy.ir.literals.aliases import Aliases


class Effects(Enum):
    """What an op does to the memory behind its memref operands. On tensors it does nothing."""

    UNKNOWN = "unknown"
    NONE = "none"
    ALLOCATES = "allocates"
    READS = "reads"
    WRITES = "writes"
    READS_AND_WRITES = "reads and writes"


class Traits(NamedTuple):
    terminator: bool = False
    commutative: bool = False
    segmented: bool = False  # `operandSegmentSizes` divides its operands into their groups
    view: bool = False  # its result is the memory of its first operand
    dictionary_takes_flags: bool = True  # its custom form reads `{key}`, with no value
    only_prefixed: bool = False  # any attribute that is not its own needs a dialect in its name
    only_inside: str | None = None  # the parent that it must have; `scf.*` is any op of scf
    # About its regions.
    regions: int = 0  # how many it must have
    isolated: bool = False  # they see no value from outside
    function: bool = False  # the names in its signature are their arguments
    runs_once: bool = False  # they are not repeated
    needs_terminator: bool = True
    ends_with: str | None = None  # the one terminator that they can have
    default_dialect: str | None = None  # of the ops in them that are written without one

    @property
    def has_regions(self) -> bool:
        """Some definitions say what an op's regions are like, but not how many it has."""
        return bool(self.regions or self.isolated or self.function or self.runs_once)


class OpDefinition:
    """What an op is. The reader, the size facts, the safety check and the prover all ask this.

    The signature and the formats are kept as text until an op needs them, so that loading a dialect
    costs almost nothing. A definition may leave out any part: what it does not say is unknown.
    """

    is_known = True
    is_exact = True  # whether an op that differs from its signature and attributes is invalid

    def __init__(
        self,
        signature: str | None = None,
        *formats: str,
        attributes: Mapping[str, AttributeDefinition] | None = None,
        effects: Effects = Effects.UNKNOWN,
        written: str | None = None,
        body: Body | None = None,
        maps: str | None = None,
        sizes: SizeRule | None = None,
        **traits: Any,
    ) -> None:
        self._signature = signature
        self._formats = formats
        self._attributes = attributes or {}
        self.traits = Traits(**traits)
        self.effects = effects
        self.written = written  # the group of operands that it writes to, if not all
        self.body = body  # of a region that its custom form leaves out
        self.maps = maps  # the text of its indexing maps, where no attribute gives them
        self.sizes = sizes
        self.isolated = self.traits.isolated
        self.is_function = self.traits.function
        self.default_dialect = self.traits.default_dialect
        self.has_custom_form = bool(formats)

    @cached_property
    def signature(self) -> Signature | None:
        return parse_signature(self._signature) if self._signature else None

    @cached_property
    def forms(self) -> tuple[CustomForm, ...]:
        """Its custom syntax. Where versions of MLIR differ, there are several to try."""
        results = [group.name for group in self.signature.results] if self.signature else []
        trees = (parse_format(text, results) for text in self._formats)
        return tuple(CustomForm(tree, self.signature, self.traits.segmented) for tree in trees)

    @cached_property
    def reorders_operands(self) -> bool:
        return any(form.reorders_operands for form in self.forms)

    @cached_property
    def _spelt_attributes(self) -> dict[str, AttributeDefinition]:
        """Those that the custom syntax spells. One is required if every form must have it.

        Where the forms differ in an attribute's kind, the first form's counts.
        """
        found = [_spelt_by(form.syntax) for form in self.forms]
        merged: dict[str, AttributeDefinition] = {}
        for spelt in found:
            for key, one in spelt.items():
                required = all(key in other and other[key].required for other in found)
                merged.setdefault(key, one._replace(required=required))
        return merged

    def always_spells(self, key: str) -> bool:
        """Whether every op in custom form has this attribute written out in its own syntax."""
        return key in self._spelt_attributes and self._spelt_attributes[key].required

    def has_syntax_for(self, key: str) -> bool:
        return bool(self.forms) and all(key in _spelt_by(form.syntax) for form in self.forms)

    @cached_property
    def attributes(self) -> dict[str, AttributeDefinition]:
        """All that belong to the op itself."""
        merged = dict(self._spelt_attributes)
        for key, given in self._attributes.items():
            has_no_kind = given.kind is ANY_KIND and key in merged
            merged[key] = given._replace(kind=merged[key].kind) if has_no_kind else given
        return merged

    @property
    def implies_results(self) -> bool:
        """Whether the result types follow from the operands and attributes."""
        results = self.signature.results if self.signature else ()
        return bool(results) and not any(isinstance(one.type, Constraint) for one in results)

    def takes_freely(self, key: str) -> bool:
        """Whether the op can have this attribute with any value."""
        return key not in self.attributes and ("." in key or not self.traits.only_prefixed)

    def kind_of(self, key: str) -> AttributeKind:
        return self.attributes[key].kind if key in self.attributes else ANY_KIND

    @cached_property
    def unwritten(self) -> ParsedText:
        """For an op that a rewrite makes, which has no text but has the defaults."""
        return with_defaults(ParsedText(), self._attributes)

    def parse(self, template: str, generic: bool, aliases: Aliases) -> ParsedText | None:
        """None if no custom form fits. A generic form that does not parse is an error."""
        if generic:
            return parse_text(template, None, self._attributes, aliases)
        return parse_text(template, self.forms, self._respelt_attributes, aliases)

    @cached_property
    def _respelt_attributes(self) -> dict[str, AttributeDefinition]:
        return {key: self.attributes[key] for key in self._attributes}


class _Unknown(OpDefinition):
    is_known = False


UNKNOWN: OpDefinition = _Unknown()


def _spelt_by(tree: syntax.Syntax) -> dict[str, AttributeDefinition]:
    spelt = {}
    for element, is_optional in syntax.flattened(tree.elements):
        if isinstance(element, syntax.AttributeValue):
            spelt[element.key] = AttributeDefinition(element.kind, required=not is_optional)
        elif isinstance(element, syntax.Directive):
            for key in element.arguments[element.notation.keys]:
                spelt[key] = AttributeDefinition(required=not is_optional)
            spelt |= dict.fromkeys(element.notation.fixed_keys, AttributeDefinition())
    return spelt


class Dialect(dict[str, OpDefinition]):
    """The definitions of one dialect, by the op's name without the dialect's."""

    def define(self, names: str, signature: str | None = None, *formats: str, **facts: Any) -> None:
        """One definition for several ops, whose names have spaces between them."""
        self.update(dict.fromkeys(names.split(), OpDefinition(signature, *formats, **facts)))
