"""OpForm: the public way to write an `OpDefinition` in Python, from formats alone."""

from collections.abc import Iterable, Mapping

from attrs import evolve

from pdlpy.dialects import syntax
from pdlpy.dialects.attribute_kinds import optional
from pdlpy.dialects.definition import OpDefinition
from pdlpy.dialects.format_strings import parse_format
from pdlpy.dialects.reading import RESULT
from pdlpy.dialects.signature import Group, Signature
from pdlpy.dialects.traits import Effects
from pdlpy.dialects.type_rules import ANY_TYPE, EachOf, Fixed, SameAs, TypeRule
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.ir.literals.parse import parse_attribute
from pdlpy.source import PdlError


class OpForm:
    """How the reader treats an op.

    `format` is its custom syntax, or several to try in order. `defaults` holds the MLIR text of
    attributes that are implied when left out. A `pure` op has no side effects, so a rewrite that
    leaves it unused erases it. An `isolated` op's regions see no value from outside. A `terminator`
    ends its block.
    """

    def __init__(
        self,
        format: str | Iterable[str] = (),
        *,
        defaults: Mapping[str, str] | None = None,
        pure: bool = False,
        isolated: bool = False,
        terminator: bool = False,
    ) -> None:
        self._formats = (format,) if isinstance(format, str) else tuple(format)
        self._defaults = dict(defaults or {})
        self._pure = pure
        self._isolated = isolated
        self._terminator = terminator

    def _definition(self, name: str) -> OpDefinition:
        """A bad format is reported at once, not when an op of that name is first looked at."""
        try:
            trees = list(map(parse_format, self._formats))
        except MalformedError as error:
            raise PdlError(f"bad op format {' | '.join(self._formats)!r}: {error}") from None
        for key, text in self._defaults.items():
            try:
                parse_attribute(text if isinstance(text, str) else "")
            except MalformedError:
                raise PdlError(f"the default of '{key}' for {name} must be MLIR text") from None
        signatures = set(map(_signature_of, trees))
        leaves = (element for tree in trees for element in tree.leaves)
        return OpDefinition(
            signatures.pop() if len(signatures) == 1 else None,
            *self._formats,
            is_exact=False,
            attributes={key: optional(default=text) for key, text in self._defaults.items()},
            effects=Effects.NONE if self._pure else Effects.UNKNOWN,
            isolated=self._isolated,
            terminator=self._terminator,
            segmented=any(tree.segments for tree in trees),
            regions=int(any(isinstance(element, syntax.RegionSlot) for element in leaves)),
        )


def definitions_of(forms: Mapping[str, OpForm] | None) -> dict[str, OpDefinition]:
    if not isinstance(forms or {}, Mapping):
        raise PdlError("forms must be a dictionary from op names to pdlpy.OpForm")
    definitions = {}
    for name, form in (forms or {}).items():
        if not isinstance(form, OpForm):
            raise PdlError(f"the form of {name} must be a pdlpy.OpForm, not {form!r}")
        definitions[name] = form._definition(name)
    return definitions


def _signature_of(tree: syntax.Syntax) -> Signature:
    """The operands and results that a format shows."""
    groups: dict[str, Group] = {}
    types: dict[str, TypeRule] = {}
    for element, is_optional in syntax.flattened(tree.elements):
        for name in syntax.groups_declared_by(element):
            single = isinstance(element, syntax.Operands) and not element.many
            groups[name] = Group(name, int(single and not is_optional), 1 if single else None)
        match element:
            case syntax.Operands(group, _, _, written) if written:
                types[group] = Fixed(written)
            case syntax.Implied(group, rule):
                types[group] = rule
            case syntax.OneType(shared) | syntax.TypeList(shared) if len(shared) > 1:
                first = next(group for group in shared if group != RESULT)
                if isinstance(element, syntax.OneType):
                    types |= dict.fromkeys(shared, SameAs(first))
                elif RESULT in shared:
                    types[RESULT] = EachOf(first, only_tensors=False)
    ordered = [groups[name] for name in tree.order or groups]
    operands = tuple(evolve(member, type=types.get(member.name, ANY_TYPE)) for member in ordered)
    result = types.get(RESULT, ANY_TYPE)
    is_single = RESULT in types and not isinstance(result, EachOf)
    return Signature(operands, (Group(RESULT, int(is_single), 1 if is_single else None, result),))
