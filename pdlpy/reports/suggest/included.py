"""The patterns that a file of drafts includes, as that file sees them."""

import os
import re
from functools import cached_property
from itertools import product
from math import prod
from textwrap import indent

from pdlpy import files
from pdlpy.analysis.sizes.inference import SizeFacts
from pdlpy.export.pattern_language.text import untaken
from pdlpy.ir.nodes import Op
from pdlpy.ir.types import SCALAR
from pdlpy.matcher.tree import Matcher
from pdlpy.rules.printer import string_text
from pdlpy.rules.rule import PatternSet
from pdlpy.source import PdlError, Source

_DECLARATION = re.compile(r"\b(?:const|def|constraint|param)\s+(\w+)")
_BARE = re.compile(rf"-?\d+|0x\w+|true|false|{SCALAR.pattern}")
_MOST_COMBINATIONS = 16  # of parameters, to load one by one


class Included:
    def __init__(self, patterns: PatternSet, output: files.Path | None) -> None:
        if patterns.origin is None:
            raise PdlError(f"a draft cannot include {patterns.name}; save the patterns in a file")
        self._origin = patterns.origin
        self._output = os.fspath(output) if output else "<drafts>"
        path = self._origin.name
        self.is_shipped = not os.path.isabs(path)
        if output and os.path.isabs(path):
            # The system follows a link before it goes up a folder.
            folders = (
                os.path.realpath(os.path.dirname(file) or ".") for file in (path, self._output)
            )
            path = os.path.normpath(os.path.join(os.path.relpath(*folders), os.path.basename(path)))
        self.line = f"include {string_text(path)}"
        self.patterns = self.load(self.line)
        sources = {self._origin.source, *(rule.location.source for rule in self.patterns.rules)}
        self.declared = {name for source in sources for name in _DECLARATION.findall(source.text)}

    def load(self, text: str) -> PatternSet:
        return self._origin.load(Source(text, self._output))

    def placed(self, patterns: str) -> str:
        """After included phases, new patterns get a last one, so they take no op from a rule."""
        if not (self.patterns.phases and patterns):
            return patterns
        sets = [self.patterns, *(self._variants or ())]
        name = untaken("drafts", {phase for pattern_set in sets for phase in pattern_set.phases})
        return f"phase {name} {{\n{indent(patterns, '  ')}\n}}"

    @cached_property
    def _variants(self) -> list[PatternSet] | None:
        """For the other values of the parameters, all of which `check` tries. None if too many."""
        own, reload = self.patterns, self.patterns.reload
        choices = {
            parameter.name: parameter.choices for parameter in own.parameters if parameter.choices
        }
        if reload is None or prod(map(len, choices.values())) > _MOST_COMBINATIONS:
            return None
        combinations = (dict(zip(choices, values)) for values in product(*choices.values()))
        return [
            reload(combination)
            for combination in combinations
            if not combination.items() <= own.params.items()
        ]

    @cached_property
    def priorities(self) -> list[int]:
        sets = [self.patterns, *(self._variants or ())]
        return [rule.priority for pattern_set in sets for rule in pattern_set.rules]

    def guards(self, op: Op, facts: SizeFacts) -> list[str]:
        """Keeps a draft to these parameters, if with others it could be dead."""
        variants = self._variants
        if variants is not None and not any(
            variant.derived(Matcher).matches(op, facts) for variant in variants
        ):
            return []
        return [
            f"{parameter.name} == {_as_written(parameter.value)}"
            for parameter in self.patterns.parameters
            if len(parameter.choices) > 1
        ]


def _as_written(value: str) -> str:
    return value if _BARE.fullmatch(value) else string_text(value)
