"""Tells a rule file's format from its content, and turns the file into rules.

The code for each format is imported only when a file of that format must really be read.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from pdlpy import collector
from pdlpy.frontend.libraries import RuleFiles
from pdlpy.ir.literals.cursor import TRIVIA
from pdlpy.rules.natives import Natives
from pdlpy.rules.rule import PatternSet, ranked
from pdlpy.source import PdlError, Source, suggestion

if TYPE_CHECKING:
    from pdlpy.frontend.lower.imported import MlirFile
    from pdlpy.frontend.lower.includes import FileContents, Parse
    from pdlpy.frontend.mlir_rule_set import MlirRules

_PDLL = rf"{TRIVIA}(?:#include\b|(?:Pattern|Constraint|Rewrite)\b)"
_MLIR = rf"{TRIVIA}(?:[#!%\"]|module\b|\w+\.\w|\{{-#)"
_FUNCTION = r"\b(?:func|util)\.func\b"
_RULE = r"(?m)^(?!\s*//).*\b(?:pdl\.pattern|pdl_interp\.func|transform\.named_sequence)\b"


class Request:
    """A file to load, with all else that its rules depend on."""

    def __init__(
        self, source: Source, given: Mapping[str, str], natives: Natives, skip_unsupported: bool
    ) -> None:
        self.source = source
        self.files = RuleFiles(source)
        self.given = given
        self.natives = natives
        self.skip_unsupported = skip_unsupported

    def rules(self) -> PatternSet:
        if not is_mlir(self.source):
            return self.lower({})
        self._check_given([])
        return self._read_mlir(self.source)

    def lower(self, values: Mapping[str, str]) -> PatternSet:
        """A file of the pattern language, with these values for parameters besides those given."""
        from pdlpy.frontend.lint import warnings_about
        from pdlpy.frontend.lower.files import PatternFile

        with collector.paused():
            file = PatternFile(self._contents, {**self.given, **values}, self.natives)
        self._check_given([*(parameter.name for parameter in file.parameters), *file.options])
        rules, catalog = ranked(file.rules, file.phases), self.natives.catalog
        imports = self._contents.imports
        return PatternSet(
            self.source.name,
            rules,
            tuple(file.parameters),
            tuple(line for imported in imports for line in imported.file.patterns.skipped),
            # Other values of the parameters are only for `check`, which does not repeat warnings.
            () if values else (*file.warnings, *warnings_about(rules, catalog)),
            self.lower,
            catalog=catalog,
            phases=file.phases,
            conversions=file.conversions,
            options=tuple(file.options),
            unused_settings=tuple(file.unused_settings),
        )

    @cached_property
    def _contents(self) -> FileContents:
        from pdlpy.frontend.parse import parse_file

        return self.read(parse_file)

    def read(self, parse: Parse) -> FileContents:
        from pdlpy.frontend.lower.imported import MlirFile
        from pdlpy.frontend.lower.includes import KernelFile, read_contents

        def read_included(included: Source) -> MlirFile | KernelFile | None:
            if not is_mlir(included):
                return None
            if re.search(_FUNCTION, included.text) and not re.search(_RULE, included.text):
                from pdlpy.analysis.kernel_library import read_library

                return KernelFile(included.text, frozenset(read_library(included)))
            rules = self._read_mlir(included)
            return MlirFile(rules, rules.is_spec)

        return read_contents(self.files, read_included, parse)

    def _read_mlir(self, source: Source) -> MlirRules:
        from pdlpy.frontend.importers.mlir_rules import read_rules

        return read_rules(source, self.natives, self.skip_unsupported)

    def _check_given(self, declared: list[str]) -> None:
        names = list(dict.fromkeys(declared))
        for name in self.given:
            if name not in names:
                cure = suggestion(name, names) or f"; it has {', '.join(names) or 'none'}"
                raise PdlError(f"{self.source.name} has no parameter '{name}'{cure}")


def is_mlir(source: Source) -> bool:
    if source.name.endswith(".pdll") or re.compile(_PDLL).match(source.text, source.start):
        import shlex

        folders = " -I INCLUDE_DIR" * ("#include" in source.text)
        command = f"mlir-pdll -x=mlir {shlex.quote(source.name)}{folders} -o rules.mlir"
        raise source.error(0, f"this is PDLL; convert it with `{command}` and use rules.mlir")
    return bool(re.compile(_MLIR).match(source.text, source.start))
