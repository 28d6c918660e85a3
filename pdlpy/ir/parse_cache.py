"""Parses the text of like ops once, even if their tensor types and locations differ.

Most forms only step over a type and hand it to a value. So what is parsed is an op's *skeleton*:
its template with a stand-in for each tensor type, and for the location at its end.

    linalg.fill ins(%0 : f32) outs(%1 : tensor<8xf32>) -> tensor<8xf32> loc(#loc7)
                ins(% : f32) outs(% : tensor<?00>) -> tensor<?01> loc(?)

Invariant: that parse is used only if it holds for any tensors in those places. It does if each of
them comes out as the type of a value, and nothing has looked into one: `parse_type` refuses to.
"""

import re
from collections.abc import Set

from pdlpy.ir.kinds import OpKind, OpText, ParsedText
from pdlpy.ir.literals.aliases import Aliases
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.ir.literals.parse import STAND_IN

# After a space or a `(`. That is asked second, since a search for plain text is much faster.
_TENSOR = re.compile(r"(tensor<(?<=[ (]tensor<)[\w?]++>)")
_LOCATION = re.compile(r' loc\((?:\#?\w++|"[^"\\\n]*+":\d++:\d++)\)')
_ANY_TENSORS = [f"tensor<{STAND_IN}{number:02}>" for number in range(100)]
_ANY_TENSOR = re.compile(rf"tensor<{STAND_IN}\d++>")
_ANY_LOCATION = f" loc({STAND_IN})"
_LONGEST_TEMPLATE = 4000
_MOST_FAILURES = 8  # after which such ops, as constants, are no longer parsed twice


class ParseCache:
    """The parses of one part of a file."""

    def __init__(self, aliases: Aliases) -> None:
        self._aliases = aliases
        self._by_text: dict[tuple[object, ...], ParsedText | None] = {}
        self._skeletons: dict[tuple[object, ...], ParsedText | None] = {}
        self._failures: dict[str, int] = {}  # by op name, of skeletons since the last that held

    def parse(
        self, name: str, kind: OpKind, template: str, generic: bool, repeats: tuple[int, ...]
    ) -> ParsedText | None:
        key = name, template, generic, repeats
        parsed = self._by_text.get(key)
        if parsed is None and key not in self._by_text:
            text = OpText(template, generic, repeats)
            parsed = self._from_skeleton(name, kind, text) or kind.parse(text, self._aliases)
            self._by_text[key] = parsed
        return parsed

    def _from_skeleton(self, name: str, kind: OpKind, text: OpText) -> ParsedText | None:
        template = text.template
        if len(template) > _LONGEST_TEMPLATE or STAND_IN in template:
            return None
        location = template.rfind(" loc(") if template.endswith(")") else -1
        if location >= 0 and _LOCATION.fullmatch(template, location):
            template = template[:location] + _ANY_LOCATION
        pieces = _TENSOR.split(template)
        tensors = pieces[1::2]
        if 0 < len(tensors) <= len(_ANY_TENSORS) and self._failures.get(name, 0) < _MOST_FAILURES:
            pieces[1::2] = _ANY_TENSORS[: len(tensors)]
            if skeleton := self._skeleton(name, kind, text, "".join(pieces)):
                return skeleton.with_types(dict(zip(_ANY_TENSORS, tensors)))
        return None if template is text.template else self._skeleton(name, kind, text, template)

    def _skeleton(self, name: str, kind: OpKind, text: OpText, skeleton: str) -> ParsedText | None:
        key = name, skeleton, text.generic, text.repeats
        if key not in self._skeletons:
            try:
                parsed = kind.parse(text._replace(template=skeleton), self._aliases)
            except MalformedError:
                parsed = None
            stand_ins = {found[0]: found.start() for found in _ANY_TENSOR.finditer(skeleton)}
            if parsed and _only_hands_on(parsed, stand_ins.keys()):
                parsed.stand_ins, self._failures[name] = stand_ins, 0
            else:
                parsed, self._failures[name] = None, self._failures.get(name, 0) + 1
            self._skeletons[key] = parsed
        return self._skeletons[key]


def _only_hands_on(parsed: ParsedText, stand_ins: Set[str]) -> bool:
    """Whether each of these is the type of a value, and no stand-in is part of anything else."""
    attributes = [entry.text for entry in parsed.entries.values()]
    if STAND_IN in "".join([*attributes, parsed.payload.attributes if parsed.payload else ""]):
        return False
    types = [*parsed.operand_types, *(parsed.result_types or ()), *parsed.argument_types]
    return {type_ for type_ in types if type_ and STAND_IN in type_} == stand_ins
