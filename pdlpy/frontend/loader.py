"""Tells a rule file's format from its content, and loads it as a PatternSet."""

import re
from collections.abc import Mapping

from pdlpy import collector
from pdlpy.frontend.libraries import is_as_shipped
from pdlpy.ir.literals.cursor import TRIVIA
from pdlpy.rules.natives import Natives
from pdlpy.rules.rule import PatternSet, ranked
from pdlpy.source import PdlError, Source, require_text, suggestion

_PDLL = re.compile(rf"{TRIVIA}(?:#include\b|(?:Pattern|Constraint|Rewrite)\b)")
_MLIR = re.compile(rf"{TRIVIA}(?:[#!%\"]|module\b|\w+\.\w|\{{-#)")


def load(
    source: Source, given: Mapping[str, str], natives: Natives, skip_unsupported: bool
) -> PatternSet:
    require_text(source)
    if _is_mlir(source):
        from pdlpy.frontend.importers.mlir_rules import read_rules

        _check_given(source, given, [])
        with collector.paused():
            return read_rules(source, natives, skip_unsupported)

    def lower() -> PatternSet:
        return _lower(source, given, natives, skip_unsupported)

    is_changed = given or natives.constraints or natives.rewrites or natives.catalog.is_extended
    if is_changed or not is_as_shipped(source):
        return lower()
    from pdlpy.frontend.library_cache import load_library

    with collector.paused():
        return load_library(source, natives.catalog, lower)


def _lower(
    source: Source, given: Mapping[str, str], natives: Natives, skip_unsupported: bool
) -> PatternSet:
    from pdlpy.frontend.lint import warnings_about
    from pdlpy.frontend.lower.files import PatternFile
    from pdlpy.frontend.lower.imported import MlirFile
    from pdlpy.frontend.lower.includes import read_contents

    def read_included(included: Source) -> MlirFile | None:
        if not _is_mlir(included):
            return None
        from pdlpy.frontend.importers.mlir_rules import read_rules

        rules = read_rules(included, natives, skip_unsupported)
        return MlirFile(rules, rules.is_spec)

    def compile_with(values: Mapping[str, str]) -> PatternSet:
        with collector.paused():
            compiled = PatternFile(contents, {**given, **values}, natives)
        _check_given(
            source,
            given,
            [*(parameter.name for parameter in compiled.parameters), *compiled.options],
        )
        rules, parameters = ranked(compiled.rules, compiled.phases), tuple(compiled.parameters)
        # Other values of the parameters are only for `check`, which does not repeat warnings.
        warnings = () if values else (*compiled.warnings, *warnings_about(rules, natives.catalog))
        return PatternSet(
            source.name,
            rules,
            parameters,
            skipped,
            warnings,
            compile_with,
            catalog=natives.catalog,
            phases=compiled.phases,
            options=tuple(compiled.options),
            unused_settings=tuple(compiled.unused_settings),
        )

    with collector.paused():
        contents = read_contents(source, read_included)
    skipped = tuple(
        line for imported in contents.imports for line in imported.file.patterns.skipped
    )
    return compile_with({})


def _is_mlir(source: Source) -> bool:
    if source.name.endswith(".pdll") or _PDLL.match(source.text, source.start):
        import shlex

        folders = " -I INCLUDE_DIR" * ("#include" in source.text)
        command = f"mlir-pdll -x=mlir {shlex.quote(source.name)}{folders} -o rules.mlir"
        raise source.error(0, f"this is PDLL; convert it with `{command}` and use rules.mlir")
    return bool(_MLIR.match(source.text, source.start))


def _check_given(source: Source, given: Mapping[str, str], declared: list[str]) -> None:
    names = list(dict.fromkeys(declared))
    for name in given:
        if name not in names:
            cure = suggestion(name, names) or f"; it has {', '.join(names) or 'none'}"
            raise PdlError(f"{source.name} has no parameter '{name}'{cure}")
