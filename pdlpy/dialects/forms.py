"""OpForm: the public way to write a definition, as a format string."""

from collections.abc import Iterable, Mapping
from functools import cached_property

from attrs import evolve

from pdlpy.dialects import syntax
from pdlpy.dialects.attribute_kinds import optional
from pdlpy.dialects.definition import OpDefinition
from pdlpy.dialects.format_strings import parse_format
from pdlpy.dialects.parsing import CustomForm
from pdlpy.dialects.reading import RESULT
from pdlpy.dialects.signature import Group, Signature
from pdlpy.dialects.traits import Effects, Traits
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


class _FormDefinition(OpDefinition):
    """A format shows how an op is usually written. It may have other valid shapes."""

    is_exact = False

    def __init__(self, form: OpForm, trees: list[syntax.Syntax]) -> None:
        elements = [element for tree in trees for element in tree.leaves]
        super().__init__(
            None,
            *form._formats,
            attributes={key: optional(default=text) for key, text in form._defaults.items()},
            effects=Effects.NONE if form._pure else Effects.UNKNOWN,
            isolated=form._isolated,
            terminator=form._terminator,
            segmented=any(tree.segments for tree in trees),
            regions=int(any(isinstance(element, syntax.RegionSlot) for element in elements)),
        )
        self._trees = trees

    @cached_property
    def forms(self) -> tuple[CustomForm, ...]:
        return tuple(CustomForm(tree, None, Traits()) for tree in self._trees)

    @cached_property
    def signature(self) -> Signature | None:
        """What all the formats agree on."""
        found = list(map(_signature_of, self._trees))
        return found[0] if len(set(found)) == 1 else None


def _signature_of(tree: syntax.Syntax) -> Signature:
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


def definitions_of(forms: Mapping[str, OpForm] | None) -> dict[str, OpDefinition]:
    """A bad format is reported at once, not when an op of that name is first looked at."""
    if not isinstance(forms or {}, Mapping):
        raise PdlError("forms must be a dictionary from op names to pdlpy.OpForm")
    return {name: _checked(name, form) for name, form in (forms or {}).items()}


def _checked(name: str, form: OpForm) -> OpDefinition:
    if not isinstance(form, OpForm):
        raise PdlError(f"the form of {name} must be a pdlpy.OpForm, not {form!r}")
    try:
        trees = list(map(parse_format, form._formats))
    except MalformedError as error:
        raise PdlError(f"bad op format {' | '.join(form._formats)!r}: {error}") from None
    for key, text in form._defaults.items():
        try:
            parse_attribute(text if isinstance(text, str) else "")
        except MalformedError:
            raise PdlError(f"the default of '{key}' for {name} must be MLIR text") from None
    return _FormDefinition(form, trees)
