"""OpForm: the public way to write an `OpDefinition` in Python, from formats alone."""

from collections.abc import Iterable, Mapping

from pdlpy.dialects import syntax
from pdlpy.dialects.attribute_kinds import optional
from pdlpy.dialects.definition import OpDefinition
from pdlpy.dialects.format_strings import parse_format
from pdlpy.dialects.traits import Effects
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
        leaves = (element for tree in trees for element in tree.leaves)
        return OpDefinition(
            None,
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
