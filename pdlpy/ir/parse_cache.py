"""Parses the text of like ops once, even if their tensor types differ.

Most forms only step over a type and hand it to a value. So a template is first parsed with a
stand-in for each tensor type. If all of them come out as the types of values, and nothing has
looked into one, that parse holds for any tensors in their places.
"""

import re
from typing import NamedTuple

from pdlpy.ir.kinds import OpKind, OpText, ParsedText
from pdlpy.ir.literals.aliases import Aliases
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.ir.literals.parse import STAND_IN

# After a space or a `(`. That is asked second, since a search for plain text is much faster.
_TENSOR = re.compile(r"(tensor<(?<=[ (]tensor<)[\w?]{3,}+>)")
_LONGEST_TEMPLATE = 4000
_MOST_TENSORS = 100  # so that a stand-in's number fits in the shortest type


class _Skeleton(NamedTuple):
    """A parse of a template with stand-ins, and those in the order of the text."""

    parsed: ParsedText
    stand_ins: list[str]


class ParseCache:
    """The parses of one part of a file."""

    def __init__(self, aliases: Aliases) -> None:
        self._aliases = aliases
        self._by_text: dict[tuple[str, str, bool, tuple[int, ...]], ParsedText | None] = {}
        self._skeletons: dict[tuple[object, ...], _Skeleton] = {}
        self._need_their_types: set[str] = set()  # the names of ops for which stand-ins failed

    def parse(
        self, name: str, kind: OpKind, template: str, generic: bool, repeats: tuple[int, ...]
    ) -> ParsedText | None:
        key = name, template, generic, repeats
        if key not in self._by_text:
            text = OpText(template, generic, repeats)
            shared = self._from_skeleton(name, kind, text)
            self._by_text[key] = shared or kind.parse(text, self._aliases)
        return self._by_text[key]

    def _from_skeleton(self, name: str, kind: OpKind, text: OpText) -> ParsedText | None:
        if len(text.template) > _LONGEST_TEMPLATE or STAND_IN in text.template:
            return None
        pieces = _TENSOR.split(text.template)
        between, tensors = pieces[::2], pieces[1::2]
        if not 0 < len(tensors) <= _MOST_TENSORS:
            return None
        # With the lengths, since a parse has offsets in its template.
        key = name, text.generic, text.repeats, *between, *map(len, tensors)
        skeleton = self._skeletons.get(key)
        if skeleton is None and name not in self._need_their_types:
            skeleton = self._skeleton(kind, text, pieces)
        if skeleton is None:
            self._need_their_types.add(name)
            return None
        self._skeletons[key] = skeleton
        return skeleton.parsed.with_types(dict(zip(skeleton.stand_ins, tensors)))

    def _skeleton(self, kind: OpKind, text: OpText, pieces: list[str]) -> _Skeleton | None:
        stand_ins = [
            f"{STAND_IN}{number}".ljust(len(tensor) - 1, "_") + ">"
            for number, tensor in enumerate(pieces[1::2])
        ]
        pieces[1::2] = stand_ins
        try:
            parsed = kind.parse(text._replace(template="".join(pieces)), self._aliases)
        except MalformedError:
            return None
        if parsed is None or any(STAND_IN in entry.text for entry in parsed.entries.values()):
            return None
        types = [*parsed.operand_types, *(parsed.result_types or ()), *parsed.argument_types]
        handed_on = {type_ for type_ in types if type_ and STAND_IN in type_}
        return _Skeleton(parsed, stand_ins) if handed_on == set(stand_ins) else None
