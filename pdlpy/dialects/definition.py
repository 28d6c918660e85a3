"""OpDefinition: all that pdlpy knows of an op.

Python modules in `shipped/`, dialect files and `OpForm` are three ways to write this one record.

Invariant: what a definition leaves out is unknown, and what is unknown counts against a rewrite.
With no format an op's custom form is opaque, and with no `effects` it may write to any memory and
is never erased as dead. So a definition may be partial, but all that it says must be true.

To add an op, define it in `shipped/DIALECT.py`. A new file there is found by its name.

    from pdlpy.dialects.definition import Dialect
    from pdlpy.dialects.traits import Effects

    OPS = Dialect()
    OPS.define(
        "scale",                                       # %r = toy.scale %x by 2 : f32
        "x: floats -> result: %x",                     # its operands, results and their types
        "%x by $factor:i32 attr-dict : type(x)",       # its custom form; there can be several
        effects=Effects.NONE,
    )

docs/dialects.md has the notation of both strings. Other keywords are the fields of `Traits`, and
the rules in `summaries` that the analyses follow. If `shipped/DIALECT.dialect` has the op already,
add to it with `OPS.amend`. tests/dialects/test_definitions.py holds definitions against MLIR.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

from attrs import asdict, evolve

from pdlpy.dialects import syntax
from pdlpy.dialects.attribute_kinds import (
    ANY_KIND,
    AttributeDefinition,
    AttributeKind,
    kind_spelt,
    optional,
)
from pdlpy.dialects.blocks import BlockRule
from pdlpy.dialects.bodies import Body, ByCase
from pdlpy.dialects.directives.common import NOTATIONS
from pdlpy.dialects.format_strings import parse_format, signature_shown_by
from pdlpy.dialects.parsing import CustomForm, parse_text, with_defaults
from pdlpy.dialects.reading import RESULT_SEGMENTS, SEGMENTS
from pdlpy.dialects.signature import Requirement, Signature, deferred, parse_signature
from pdlpy.dialects.summaries import ProductRule, Reference, RunRule, SizeRule, ValueRule
from pdlpy.dialects.traits import Effects, Traits
from pdlpy.dialects.type_rules import Constraint, FindConstraint, no_constraints
from pdlpy.ir.kinds import OpText, ParsedText
from pdlpy.ir.literals.aliases import Aliases

_ANY_ATTRIBUTE, _SEGMENT_SIZES = optional(), optional("array32")


class OpDefinition:
    """What an op is. The reader, the size facts, the safety check and the prover all ask this.

    The signature and the formats are kept as text until an op needs them, so that loading a dialect
    costs almost nothing. A definition may leave out any part: what it does not say is unknown.
    """

    is_known = True

    def __init__(
        self,
        signature: str | None = None,
        *formats: str,
        is_exact: bool = True,
        attributes: Mapping[str, AttributeDefinition] | None = None,
        effects: Effects = Effects.UNKNOWN,
        written: str | None = None,
        body: Body | ByCase | None = None,
        blocks: BlockRule | None = None,
        maps: str | None = None,
        sizes: SizeRule | None = None,
        runs: RunRule | None = None,
        product: ProductRule | None = None,
        value: ValueRule | None = None,
        refers: Reference | None = None,
        made_from: str | None = None,
        constraints: FindConstraint = no_constraints,
        **traits: Any,
    ) -> None:
        self.signature_text = signature
        self._formats = formats
        # Whether an op that differs from its signature and attributes is invalid, or only unusual.
        self.is_exact = is_exact
        self.declared_attributes = attributes or {}  # a format can spell further ones
        self._constraints = constraints
        self.traits = Traits(**traits)
        self.effects = effects
        self.written = written  # the group of operands that it writes to, if not all
        self.body = body  # of a region that its custom form leaves out
        self.blocks = blocks
        self.maps = maps  # the text of its indexing maps, where no attribute gives them
        self.sizes = sizes
        self.runs = runs
        self.product = product
        self.value = value
        self.refers = refers
        self.made_from = made_from  # the op that a late stage of its compiler turns into this one
        self.isolated = self.traits.isolated
        self.is_function = self.traits.function
        self.default_dialect = self.traits.default_dialect
        self.has_custom_form = bool(formats)
        self.reorders_arguments = any(" block(" in text for text in formats)

    def amended(
        self,
        *formats: str,
        signature: str | None = None,
        options: str = "",
        where: str = "",
        attributes: Mapping[str, AttributeDefinition] | None = None,
        **facts: Any,
    ) -> OpDefinition:
        """With further forms to try, further requirements, and other facts.

        `options` are words that a newer MLIR has just before the dictionary, in the same form.
        """
        known_forms = [text.replace("attr-dict", f"{options} attr-dict") for text in self._formats]
        signature = signature or self.signature_text
        known: dict[str, Any] = asdict(self.traits, recurse=False)
        known |= {"effects": self.effects, "written": self.written}
        return OpDefinition(
            f"{signature} where {where}" if where else signature,
            *known_forms,
            *formats,
            attributes={**self.declared_attributes, **(attributes or {})},
            constraints=self._constraints,
            **known | facts,
        )

    @cached_property
    def signature(self) -> Signature | None:
        if not self.is_exact:
            return signature_shown_by(form.syntax for form in self.forms)
        return (
            parse_signature(self.signature_text, self._constraints) if self.signature_text else None
        )

    @cached_property
    def forms(self) -> tuple[CustomForm, ...]:
        """Its custom syntax. Where versions of MLIR differ, there are several to try."""
        # An inexact definition has only its formats: its signature and traits follow from them.
        signature, traits = (self.signature, self.traits) if self.is_exact else (None, Traits())
        groups = [group.name for group in signature.groups] if signature else []
        trees = (parse_format(text, groups, self.declared_attributes) for text in self._formats)
        return tuple(CustomForm(tree, signature, traits) for tree in trees)

    @cached_property
    def requirements(self) -> tuple[Requirement, ...]:
        """Those of the signature, after one for each list that mixes numbers and operands."""
        if self.signature is None or not self.is_exact:
            return ()
        groups = {group.name for group in self.signature.operands}
        leaves = (element for form in self.forms for element in form.syntax.leaves)
        lists = (
            Requirement("mixed", element.arguments[:2])
            for element in leaves
            if isinstance(element, syntax.Directive) and element.notation is NOTATIONS["mixed"]
        )
        own = dict.fromkeys(mixed for mixed in lists if mixed.arguments[0] in groups)
        return (*own, *self.signature.requirements)

    @cached_property
    def has_bare_results(self) -> bool:
        """`-> f32, f32`, as ODS lists one group's types. All of `result` stand in parentheses."""
        return any(re.search(r"-> types\((?!result\))", text) for text in self._formats)

    @property
    def can_name_its_body(self) -> bool:
        """Whether a custom form can stand for a body by the name of its one op."""
        return any(form.names_a_body for form in self.forms)

    @cached_property
    def merges_operands(self) -> bool:
        return any(form.merges_operands for form in self.forms)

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
            for key, attribute in spelt.items():
                required = all(key in other and other[key].required for other in found)
                merged.setdefault(key, evolve(attribute, required=required))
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
        for key, given in self.declared_attributes.items():
            has_no_kind = given.kind is ANY_KIND and key in merged
            merged[key] = evolve(given, kind=merged[key].kind) if has_no_kind else given
        return merged

    @cached_property
    def properties(self) -> frozenset[str]:
        return frozenset(
            key for key, attribute in self.declared_attributes.items() if attribute.is_property
        )

    def key_for_word(self, word: str) -> str | None:
        """The attribute that the custom form writes after this word, as `dims = [1, 0]`."""
        for form in self.forms:
            is_after = False
            for element in form.syntax.leaves:
                if isinstance(element, syntax.Word):
                    is_after |= element.text == word
                    continue
                if isinstance(element, syntax.Directive) and word in element.notation.words:
                    return element.notation.words[word]
                if is_after and (keys := _keys_spelt_by(element)):
                    return keys[0]
                is_after = False
        return None

    @property
    def implies_results(self) -> bool:
        """Whether the result types follow from the operands and attributes."""
        results = self.signature.results if self.signature else ()
        is_open = any(isinstance(result.type, Constraint) for result in results)
        return bool(results) and (not is_open or self.traits.usual_result is not None)

    def takes_freely(self, key: str) -> bool:
        """Whether the op can have this attribute with any value, in whatever form it is written."""
        has_generic_form = self.is_exact and not (self.traits.has_regions or self.traits.branches)
        has_a_place = has_generic_form or all("attr-dict" in text for text in self._formats)
        is_allowed = "." in key or not self.traits.only_prefixed
        return has_a_place and is_allowed and key not in self.attributes

    def kind_of(self, key: str) -> AttributeKind:
        return self.attributes[key].kind if key in self.attributes else ANY_KIND

    def attribute_named(self, key: str) -> AttributeDefinition:
        """Also for the sizes of its segments, and for a key that is not the op's own."""
        is_divided = self.traits.segmented or self.traits.segmented_results
        if is_divided and key in (SEGMENTS, RESULT_SEGMENTS):
            return _SEGMENT_SIZES
        return self.attributes.get(key, _ANY_ATTRIBUTE)

    @cached_property
    def unwritten(self) -> ParsedText:
        """For an op that a rewrite makes, which has no text but has the defaults."""
        return with_defaults(ParsedText(), self.declared_attributes)

    def parse(self, text: OpText, aliases: Aliases) -> ParsedText | None:
        """None if no custom form fits. A generic form that does not parse is an error."""
        if text.generic:
            return parse_text(text, None, self.declared_attributes, aliases)
        return parse_text(text, self.forms, self._respelt_attributes, aliases)

    @cached_property
    def _respelt_attributes(self) -> dict[str, AttributeDefinition]:
        return {key: self.attributes[key] for key in self.declared_attributes}


class _Unknown(OpDefinition):
    is_known = False


UNKNOWN: OpDefinition = _Unknown()


def _keys_spelt_by(element: syntax.Element) -> tuple[str, ...]:
    if isinstance(element, syntax.Directive):
        return element.arguments[element.notation.keys]
    return (element.key,) if isinstance(element, syntax.AttributeValue) else ()


def _spelt_by(tree: syntax.Syntax) -> dict[str, AttributeDefinition]:
    spelt = {}
    for element, is_optional in syntax.flattened(tree.elements):
        if isinstance(element, syntax.AttributeValue):
            spelt[element.key] = AttributeDefinition(element.kind, required=not is_optional)
        elif isinstance(element, syntax.Directive):
            for key in _keys_spelt_by(element):
                spelt[key] = AttributeDefinition(kind_spelt(element.notation.kind), not is_optional)
            spelt |= dict.fromkeys(element.notation.fixed_keys, AttributeDefinition())
            if element.notation is NOTATIONS["spread"]:
                del spelt[element.arguments[0]]
    return spelt


class Dialect:
    """The definitions of one shipped dialect that are written in Python.

    Those in its dialect file count too. `complete` says that together they are all its ops.
    """

    def __init__(self, complete: bool = False) -> None:
        self.complete = complete
        self.defined: dict[str, OpDefinition] = {}  # by the op's name without the dialect's
        self.amendments: dict[str, Callable[[OpDefinition], OpDefinition]] = {}
        self._constraints: dict[str, Constraint] = {}

    def constraint(self, name: str, description: str, condition: str) -> None:
        """Names a condition on types, for the signatures. A refusal quotes the description."""
        self._constraints[name] = deferred(condition, description)

    def define(self, names: str, signature: str | None = None, *formats: str, **facts: Any) -> None:
        """One definition for several ops, whose names have spaces between them."""
        if self._constraints:
            facts["constraints"] = self._constraints.get
        self.defined |= dict.fromkeys(names.split(), OpDefinition(signature, *formats, **facts))

    def amend(self, names: str, *formats: str, **facts: Any) -> None:
        """Add to what the dialect file says of these ops. See `OpDefinition.amended`."""
        for name in names.split():
            assert name not in self.amendments, f"{name} is amended twice"
            self.amendments[name] = lambda given: given.amended(*formats, **facts)
