"""The kind of attribute that is a record, such as `#stablehlo.gather<offset_dims = [1]>`."""

import re
from collections.abc import Callable, Mapping

from pdlpy.dialects.attribute_kinds.enums import Prefixed
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.parse import parse_attribute
from pdlpy.ir.types import SCALAR

# What a field can hold, as patterns for its text with no spaces.
INTEGER, BOOL, FLOAT_TYPE = r"-?\d+", "true|false", f"(?![isu])({SCALAR.pattern})"
INTEGERS = rf"\[({INTEGER}(,{INTEGER})*)?\]"

_FIELD = re.compile(r"(\w+)=((?:\[[^\]]*\]|[^,])+),?")


class Struct(Prefixed):
    """`is_drawn` tells its inside where that need not be a list of fields."""

    def __init__(
        self,
        prefix: str,
        fields: Mapping[str, str],
        optional: bool,
        is_drawn: Callable[[str], bool] | None = None,
    ) -> None:
        super().__init__(prefix)
        self.description = f"a {self.spell(', '.join(f'{key} = ...' for key in fields))}"
        self._fields = fields
        self._are_optional = optional
        self._is_drawn = is_drawn

    def of_fields(self, fields: Mapping[str, Attribute]) -> Attribute:
        listed = ", ".join(f"{key} = {fields[key]}" for key in self._fields if key in fields)
        return parse_attribute(self.spell(f"raw {listed}" if self._is_drawn else listed))

    def accepts(self, attribute: Attribute) -> bool:
        if not super().accepts(attribute):
            return False
        inside = attribute.text.replace(" ", "").partition("<")[2][:-1]
        if self._is_drawn and self._is_drawn(inside):
            return True
        given = _FIELD.findall(inside.removeprefix("raw"))
        keys = {key for key, _ in given}
        is_complete = self._are_optional or keys == set(self._fields)
        is_listed = not _FIELD.sub("", inside.removeprefix("raw")) and len(keys) == len(given)
        fit = (key in self._fields and re.fullmatch(self._fields[key], text) for key, text in given)
        return is_complete and is_listed and all(fit)
