"""The functions of the public API. Each imports its heavy parts only when it is called."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from pdlpy import files, limits
from pdlpy.builder import FunctionBuilder as FunctionBuilder
from pdlpy.dialects.forms import OpForm as OpForm
from pdlpy.dialects.registry import Catalog, Paths
from pdlpy.formats import loader
from pdlpy.formats.converted import Converted
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals import parse
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.ir.module import Module, read_module
from pdlpy.ir.nodes import Block as Block
from pdlpy.ir.nodes import Op as Op
from pdlpy.ir.nodes import Region as Region
from pdlpy.ir.nodes import Value as Value
from pdlpy.ir.types import Type
from pdlpy.language import libraries
from pdlpy.rewrite import driver
from pdlpy.rewrite.result import Result
from pdlpy.rewrite.rewriter import Rewriter as Rewriter
from pdlpy.rules.natives import Natives
from pdlpy.rules.rule import Origin, PatternSet
from pdlpy.source import Location as Location
from pdlpy.source import PdlError, Source

if TYPE_CHECKING:
    from pdlpy.diffing.report import DiffReport
    from pdlpy.matcher.search import Found
    from pdlpy.ods.translate import Translation
    from pdlpy.reports.explain import Explanation
    from pdlpy.reports.findings import CheckReport
    from pdlpy.reports.report import Report
    from pdlpy.verifying.report import VerifyReport

Functions = Mapping[str, Callable[..., Any]]
Command = files.Path | Sequence[str]


def load_patterns(
    source: files.Path,
    params: Mapping[str, object] | None = None,
    *,
    constraints: Functions | None = None,
    rewrites: Functions | None = None,
    skip_unsupported: bool = False,
    dialects: Paths = (),
    opt: Command | None = None,
    opt_timeout: float = limits.TOOL_SECONDS,
) -> PatternSet:
    """Load rules from a file, or a shipped library by its name.

    `dialects` are the paths of dialect files. `opt` reads rules that are in bytecode.
    """
    _expect(source, (str, os.PathLike), "a path or the name of a library")
    if "\n" in os.fspath(source):
        raise PdlError("load_patterns takes a path or a name; for text, call parse_patterns")
    file = libraries.open_patterns(source)
    if opt is not None:
        from pdlpy.opt.reading import rules_as_text
        from pdlpy.opt.tool import make_tool

        file = rules_as_text(make_tool(opt, opt_timeout), file)

    def load(text: Source) -> PatternSet:
        return _load(text, params, constraints, rewrites, skip_unsupported, dialects)

    name = libraries.name_to_include(source)
    return replace(load(file), origin=Origin(name, file, load) if name else None)


def parse_patterns(
    text: str,
    params: Mapping[str, object] | None = None,
    *,
    name: str = "<patterns>",
    constraints: Functions | None = None,
    rewrites: Functions | None = None,
    skip_unsupported: bool = False,
    dialects: Paths = (),
) -> PatternSet:
    """Load rules from a string. `name` is what messages call it."""
    _expect(text, str, "the text of a pattern file")
    return _load(Source(text, name), params, constraints, rewrites, skip_unsupported, dialects)


def _load(
    source: Source,
    params: Mapping[str, object] | None,
    constraints: Functions | None,
    rewrites: Functions | None,
    skip_unsupported: bool,
    dialects: Paths,
) -> PatternSet:
    for mapping in params, constraints, rewrites:
        _expect(mapping or {}, Mapping, "a dictionary by name")
    given = {
        key: str(value).lower() if isinstance(value, bool) else str(value)
        for key, value in (params or {}).items()
    }
    natives = Natives(dict(constraints or {}), dict(rewrites or {}), Catalog(None, dialects))
    return loader.load(source, given, natives, skip_unsupported)


def parse_ir(
    text: str | bytes,
    *,
    name: str = "<ir>",
    forms: Mapping[str, OpForm] | None = None,
    dialects: Paths = (),
    opt: Command | None = None,
    opt_timeout: float = limits.TOOL_SECONDS,
) -> Module:
    """Read MLIR text. `forms` teaches the reader more ops, each by its name or as `dialect.*`.

    `dialects` are the paths of dialect files, which do the same.

    `opt` is a `*-opt` program with any flags. It reads the text or bytecode, and verifies and
    prints the module for `str` and `save`. Each run of it may take `opt_timeout` seconds.
    """
    _expect(text, (str, bytes), "MLIR text (load_ir takes a path)")
    source = Source(text if isinstance(text, str) else files.decode(text), name)
    return _reader(Catalog(forms, dialects), opt, opt_timeout)(source)


def load_ir(
    path: files.Path,
    *,
    forms: Mapping[str, OpForm] | None = None,
    dialects: Paths = (),
    opt: Command | None = None,
    opt_timeout: float = limits.TOOL_SECONDS,
) -> Module:
    """Read MLIR text from a file, keeping its line ends. The options are those of `parse_ir`."""
    _expect(path, (str, os.PathLike), "a path")
    return _reader(Catalog(forms, dialects), opt, opt_timeout)(files.read_source(path))


def _reader(
    catalog: Catalog, opt: Command | None, opt_timeout: float
) -> Callable[[Source], Module]:
    find_kind = catalog.find
    if opt is None:
        return partial(read_module, find_kind=find_kind)
    from pdlpy.opt.reading import read_through
    from pdlpy.opt.tool import make_tool

    return partial(read_through, make_tool(opt, opt_timeout), find_kind=find_kind)


def parse_type(text: str) -> Type:
    try:
        return parse.parse_type(text)
    except MalformedError as error:
        raise PdlError(f"{text!r} is not an MLIR type: {error}") from None


def parse_attribute(text: str) -> Attribute:
    try:
        return parse.parse_attribute(text)
    except MalformedError as error:
        raise PdlError(f"{text!r} is not an MLIR attribute: {error}") from None


def apply(patterns: PatternSet, module: Module, *, max_rewrites: int | None = None) -> Result:
    """Change the module until no pattern applies, or until `max_rewrites` have been made."""
    return driver.run(_patterns(patterns), _module(module), max_rewrites)


def find_matches(patterns: PatternSet, module: Module) -> list[Found]:
    """Every match in the order of the text, and at each op in order of phase and priority.

    No phase is run, so a later phase's pattern too is tried on the module as it is.
    """
    from pdlpy.matcher.search import find_all

    return list(find_all(_patterns(patterns), _module(module)))


def explain(
    patterns: PatternSet, module: Module, *, pattern: str | None = None, line: int | None = None
) -> Explanation:
    """What `apply` would do at each candidate op, and why. The module is not changed."""
    from pdlpy.reports.explain import explain_run

    return explain_run(_patterns(patterns), _module(module).copy(), pattern, line)


def check(patterns: PatternSet, *, timeout: float = 10.0) -> CheckReport:
    """Prove which patterns are dead, shadowed or tied. `timeout` is in seconds for each proof."""
    from pdlpy.reports.check import check_patterns

    return check_patterns(_patterns(patterns), timeout)


def verify(
    patterns: PatternSet,
    *,
    pattern: str | None = None,
    timeout: float = limits.VERIFY_SECONDS,
    jobs: int = 1,
    progress: Callable[[int, int], None] | None = None,
) -> VerifyReport:
    """Prove that each rewrite keeps a program's meaning. `timeout` is in seconds for each one."""
    from pdlpy.verifying.patterns import verify_patterns

    if not timeout > 0:
        raise PdlError(f"the timeout must be above zero, not {timeout}")
    return verify_patterns(_patterns(patterns), pattern, timeout, jobs, progress)


def diff(
    old: PatternSet,
    new: PatternSet,
    inputs: Iterable[files.Path | Module] | None = None,
    *,
    timeout: float = 10.0,
    forms: Mapping[str, OpForm] | None = None,
    dialects: Paths = (),
    opt: Command | None = None,
    opt_timeout: float = limits.TOOL_SECONDS,
) -> DiffReport:
    """Compare what two rule sets do: on files, folders or modules, or with none by proof."""
    if inputs is None:
        from pdlpy.diffing.by_proof import diff_by_proof

        return diff_by_proof(_patterns(old), _patterns(new), timeout)
    from pdlpy.diffing.on_ir import diff_on_ir

    if isinstance(inputs, str | os.PathLike | Module):
        inputs = [inputs]
    read = _reader(Catalog(forms, dialects), opt, opt_timeout)
    return diff_on_ir(_patterns(old), _patterns(new), inputs, read, opt is not None)


def coverage(
    patterns: PatternSet,
    inputs: Iterable[files.Path | Module],
    *,
    jobs: int = 1,
    forms: Mapping[str, OpForm] | None = None,
    dialects: Paths = (),
    progress: Callable[[int, int], None] | None = None,
    opt: Command | None = None,
    opt_timeout: float = limits.TOOL_SECONDS,
) -> Report:
    """Count matches over files, folders or modules. `progress` hears (done, total)."""
    from pdlpy.reports.survey import survey

    if isinstance(inputs, str | os.PathLike | Module):
        inputs = [inputs]
    copies = [one.copy() if isinstance(one, Module) else one for one in inputs]
    read = _reader(Catalog(forms, dialects), opt, opt_timeout)
    return survey(_patterns(patterns), copies, read, opt is not None, jobs, progress)


def convert(
    patterns: PatternSet, *, to: str = "pdlpy", skip_unsupported: bool = False
) -> Converted:
    """The rules as text: in "pdlpy"'s own language, as a "tuning-spec" for IREE, or as "pdl".

    The string has the attribute `warnings`. `skip_unsupported` leaves out what cannot be written.
    """
    if to == "pdlpy":
        from pdlpy.formats.convert import unparse

        return unparse(_patterns(patterns), skip_unsupported)
    if to == "pdl":
        from pdlpy.export.pdl.write import write_pdl

        return write_pdl(_patterns(patterns), skip_unsupported)
    if to == "tuning-spec":
        from pdlpy.export.tuning_spec.write import write_spec

        return write_spec(_patterns(patterns), skip_unsupported)
    raise PdlError(f"cannot convert to {to!r}; the formats are pdlpy, tuning-spec and pdl")


def suggest(
    patterns: PatternSet,
    module: Module,
    *,
    line: int | None = None,
    output: files.Path | None = None,
) -> Converted:
    """A pattern file that includes these patterns, with drafts for the ops that they do not cover.

    `output` is where it will be saved, so that it can include them by a relative path.
    """
    from pdlpy.reports.suggest.write import write_drafts

    return write_drafts(_patterns(patterns), _module(module), line, output)


def dialect(
    definitions: files.Path, *, include: Iterable[files.Path] = (), tblgen: str | None = None
) -> Translation:
    """Translate the ops of a .td file. `include` has the folders of the files that it includes."""
    from pdlpy.ods.tblgen import read_records
    from pdlpy.ods.translate import translate

    _expect(definitions, (str, os.PathLike), "the path of a .td file")
    folders = [include] if isinstance(include, str | os.PathLike) else include
    translation = translate(read_records(definitions, folders, tblgen))
    if not (translation.ops or translation.constraints):
        raise PdlError(f"{definitions} defines no ops; give the file that has their `def`s")
    return translation


def _expect(given: object, kinds: type | tuple[type, ...], what: str) -> None:
    if not isinstance(given, kinds):
        raise PdlError(f"expected {what}, but was given a {type(given).__name__}")


def _patterns(given: PatternSet) -> PatternSet:
    _expect(given, PatternSet, "patterns, from load_patterns")
    return given


def _module(given: Module) -> Module:
    _expect(given, Module, "a module, from parse_ir or load_ir")
    return given
