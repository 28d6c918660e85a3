"""The functions of the public API. Each imports its heavy parts only when it is called."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from attrs import evolve

from pdlpy import files, interrupts, limits
from pdlpy.arguments import (
    COUNT,
    FUNCTION,
    PATH,
    SECONDS,
    TEXT,
    Kind,
    by_name,
    checked,
    instance,
    is_printable,
    several,
)
from pdlpy.dialects import in_process
from pdlpy.dialects.builder import DIALECTS, FORMS
from pdlpy.dialects.builder import FunctionBuilder as FunctionBuilder
from pdlpy.dialects.forms import OpForm as OpForm
from pdlpy.dialects.registry import Catalog, Paths
from pdlpy.export.converted import Converted
from pdlpy.frontend import libraries, loader
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals import parse
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.ir.module import Module, read_module
from pdlpy.ir.nodes import Block as Block
from pdlpy.ir.nodes import Op as Op
from pdlpy.ir.nodes import Region as Region
from pdlpy.ir.nodes import Value as Value
from pdlpy.ir.types import Type
from pdlpy.rewrite import driver, parallel
from pdlpy.rewrite.outcome import Outcome, outcome_of
from pdlpy.rewrite.result import Result
from pdlpy.rewrite.rewriter import Rewriter as Rewriter
from pdlpy.rules.natives import Natives
from pdlpy.rules.rule import Origin, PatternSet
from pdlpy.source import Location as Location
from pdlpy.source import PdlError, Source

if TYPE_CHECKING:
    from pdlpy.dialects.tablegen.translate import Translation
    from pdlpy.iree.report import CompileReport
    from pdlpy.iree.tuning.report import TuneReport
    from pdlpy.matcher.search import PatternMatch
    from pdlpy.proofs.check.findings import CheckReport
    from pdlpy.proofs.diff.report import DiffReport
    from pdlpy.proofs.verify.report import VerifyReport
    from pdlpy.reports.coverage.report import Report
    from pdlpy.reports.explain import Explanation
    from pdlpy.workbench.bisecting import BisectReport
    from pdlpy.workbench.testing.generating import GeneratedTests
    from pdlpy.workbench.testing.report import TestReport
    from pdlpy.workbench.trace import TracedRewrite

Functions = Mapping[str, Callable[..., Any]]
Command = files.Path | Sequence[str]

_PATTERNS = instance("patterns, from load_patterns", PatternSet)
_MODULE = instance("a module, from parse_ir or load_ir", Module)
_MODEL = Kind("a path or a module", lambda given: PATH.holds(given) or _MODULE.holds(given))
_RULES = instance("the text of a pattern file", str)
_IR = instance("MLIR text (load_ir takes a path)", str, bytes)
_IR_OR_FOREIGN = Kind(
    f"{_IR.description}, or a module of MLIR's bindings or of xDSL",
    lambda given: _IR.holds(given) or in_process.is_foreign_module(given),
)
_FLAGS = Kind(
    "a list of flags",
    lambda given: (
        isinstance(given, list | tuple)
        and all(TEXT.holds(flag) and PATH.holds(flag) for flag in given)
    ),
)
_SETTING = Kind("a setting", lambda given: not isinstance(given, int) or is_printable(given))
# A name means the same in each function that has it.
_checked = partial(
    checked,
    **dict.fromkeys(("patterns", "old", "new"), _PATTERNS),
    **dict.fromkeys(("source", "path", "definitions"), PATH),
    **dict.fromkeys(("constraints", "rewrites"), by_name("functions", FUNCTION)),
    **dict.fromkeys(("max_rewrites", "line", "stop_after"), COUNT.or_none),
    name=Kind("the name of a file", lambda given: TEXT.holds(given) and PATH.holds(given)),
    to=TEXT,
    module=_MODULE,
    inputs=several("paths or modules", _MODEL).or_none,
    params=by_name("values", _SETTING),
    forms=FORMS,
    dialects=DIALECTS,
    include=several("folders", PATH),
    pattern=TEXT.or_none,
    **dict.fromkeys(("output", "spec", "iree", "tblgen"), PATH.or_none),
    **dict.fromkeys(("flags", "run_flags"), _FLAGS),
    model=_MODEL,
    device=TEXT.or_none,
    budget=SECONDS,
    **dict.fromkeys(("progress", "trace"), FUNCTION.or_none),
    paths=several("paths", PATH),
    folder=PATH,
    command=Kind("a list of words", lambda given: _FLAGS.holds(given) and bool(given)),
    timeout=SECONDS,
    jobs=COUNT,
)


@_checked()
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
    if "\n" in os.fspath(source):
        raise PdlError("load_patterns takes a path or a name; for text, call parse_patterns")
    file = libraries.open_patterns(source)
    if opt is not None:
        from pdlpy.dialects.mlir_opt.reading import rules_as_text
        from pdlpy.dialects.mlir_opt.tool import make_tool

        file = rules_as_text(make_tool(opt, opt_timeout), file)

    def load(text: Source) -> PatternSet:
        return _load(text, params, constraints, rewrites, skip_unsupported, dialects)

    name = libraries.name_to_include(source)
    return evolve(load(file), origin=Origin(name, file, load) if name else None)


@_checked(text=_RULES)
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
    return _load(Source(text, name), params, constraints, rewrites, skip_unsupported, dialects)


def _load(
    source: Source,
    params: Mapping[str, object] | None,
    constraints: Functions | None,
    rewrites: Functions | None,
    skip_unsupported: bool,
    dialects: Paths,
) -> PatternSet:
    given = {
        key: str(value).lower() if isinstance(value, bool) else str(value)
        for key, value in (params or {}).items()
    }
    natives = Natives(dict(constraints or {}), dict(rewrites or {}), Catalog(None, dialects))
    patterns = loader.load(source, given, natives, skip_unsupported)
    return evolve(patterns, has_python_functions=True) if constraints or rewrites else patterns


@_checked(text=_IR_OR_FOREIGN)
def parse_ir(
    text: object,
    *,
    name: str = "<ir>",
    forms: Mapping[str, OpForm] | None = None,
    dialects: Paths = (),
    opt: Command | None = None,
    opt_timeout: float = limits.TOOL_SECONDS,
) -> Module:
    """Read MLIR text, or a module of MLIR's Python bindings or of xDSL, which is not changed.

    `forms` teaches the reader more ops, each by its name or as `dialect.*`.

    `dialects` are the paths of dialect files, which do the same.

    `opt` is a `*-opt` program with any flags. It reads the text or bytecode, and verifies and
    prints the module for `str` and `save`. Each run of it may take `opt_timeout` seconds.
    """
    if not isinstance(text, str):
        text = files.decode(text) if isinstance(text, bytes) else in_process.text_of(text)
    return _reader(Catalog(forms, dialects), opt, opt_timeout)(Source(text, name))


@_checked()
def load_ir(
    path: files.Path,
    *,
    forms: Mapping[str, OpForm] | None = None,
    dialects: Paths = (),
    opt: Command | None = None,
    opt_timeout: float = limits.TOOL_SECONDS,
) -> Module:
    """Read MLIR text from a file, keeping its line ends. The options are those of `parse_ir`."""
    return _reader(Catalog(forms, dialects), opt, opt_timeout)(files.read_source(path))


def _require_no_conversion(patterns: PatternSet) -> None:
    for conversion in patterns.conversions:
        problem = f"IREE cannot run conversion {conversion.name}"
        raise PdlError(f"{problem}; apply it to the model first", conversion.location)


def _reader(
    catalog: Catalog, opt: Command | None, opt_timeout: float
) -> Callable[[Source], Module]:
    find_kind = catalog.find
    if opt is None:
        return partial(read_module, find_kind=find_kind)
    from pdlpy.dialects.mlir_opt.reading import read_through
    from pdlpy.dialects.mlir_opt.tool import make_tool

    return partial(read_through, make_tool(opt, opt_timeout), find_kind=find_kind)


@_checked(text=TEXT)
def parse_type(text: str) -> Type:
    try:
        return parse.parse_type(text)
    except MalformedError as error:
        raise PdlError(f"{text!r} is not an MLIR type: {error}") from None


@_checked(text=TEXT)
def parse_attribute(text: str) -> Attribute:
    try:
        return parse.parse_attribute(text)
    except MalformedError as error:
        raise PdlError(f"{text!r} is not an MLIR attribute: {error}") from None


@_checked()
def apply(
    patterns: PatternSet,
    module: Module,
    *,
    max_rewrites: int | None = None,
    pattern: str | None = None,
    stop_after: int | None = None,
    trace: Callable[[TracedRewrite], None] | None = None,
) -> Result:
    """Change the module until no pattern applies, or until `max_rewrites` have been made.

    To debug: run only one `pattern`, `stop_after` so many rewrites, or have `trace` hear of each.
    """
    patterns, observer = patterns if pattern is None else patterns.only(pattern), None
    if trace or stop_after is not None:
        from pdlpy.workbench.trace import Tracer

        observer = Tracer(trace, stop_after)
    result = driver.run(patterns, module, max_rewrites, observer)
    if result.stop_reason == "unconverted":
        from pdlpy.reports.leftovers import with_nearest_misses

        return with_nearest_misses(patterns, result)
    return result


@_checked(text=_IR)
def apply_to_text(
    patterns: PatternSet,
    text: str | bytes,
    *,
    name: str = "<ir>",
    jobs: int = 1,
    max_rewrites: int | None = None,
    forms: Mapping[str, OpForm] | None = None,
    dialects: Paths = (),
) -> Outcome:
    """As `parse_ir` and then `apply`, but in up to `jobs` processes, with the same outcome."""
    source = Source(text if isinstance(text, str) else files.decode(text), name)
    find = Catalog(forms, dialects).find
    if not patterns.conversions:
        return parallel.run(patterns, source, find, max_rewrites, jobs)
    module = read_module(source, find)  # a signature ties a function to its callers
    return outcome_of(module, apply(patterns, module, max_rewrites=max_rewrites))


@_checked()
def find_matches(patterns: PatternSet, module: Module) -> list[PatternMatch]:
    """Every match in the order of the text, and at each op in order of phase and priority.

    No phase is run, so a later phase's pattern too is tried on the module as it is.
    """
    from pdlpy.matcher.search import find_all

    return list(find_all(patterns, module))


@_checked()
def explain(
    patterns: PatternSet, module: Module, *, pattern: str | None = None, line: int | None = None
) -> Explanation:
    """What `apply` would do at each candidate op, and why. The module is not changed."""
    from pdlpy.reports.explain import explain_run

    return explain_run(patterns, module.copy(), pattern, line)


@_checked()
@interrupts.reliable()
def check(patterns: PatternSet, *, timeout: float = 10.0) -> CheckReport:
    """Prove which patterns are dead, shadowed or tied. `timeout` is in seconds for each proof."""
    from pdlpy.proofs.check.checks import check_patterns

    return check_patterns(patterns, min(timeout, limits.LONGEST_SECONDS))


@_checked()
@interrupts.reliable()
def verify(
    patterns: PatternSet,
    *,
    pattern: str | None = None,
    timeout: float = limits.VERIFY_SECONDS,
    jobs: int = 1,
    progress: Callable[[int, int], None] | None = None,
) -> VerifyReport:
    """Prove that each rewrite keeps a program's meaning. `timeout` is in seconds for each one."""
    from pdlpy.proofs.verify.verdicts import verify_patterns

    return verify_patterns(patterns, pattern, min(timeout, limits.LONGEST_SECONDS), jobs, progress)


@_checked()
@interrupts.reliable()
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
        from pdlpy.proofs.diff.by_proof import diff_by_proof

        return diff_by_proof(old, new, min(timeout, limits.LONGEST_SECONDS))
    from pdlpy.reports.diff_on_ir import diff_on_ir

    if isinstance(inputs, str | os.PathLike | Module):
        inputs = [inputs]
    read = _reader(Catalog(forms, dialects), opt, opt_timeout)
    return diff_on_ir(old, new, inputs, read, opt is not None)


@_checked(inputs=several("paths or modules", _MODEL))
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
    from pdlpy.reports.coverage.survey import survey

    if isinstance(inputs, str | os.PathLike | Module):
        inputs = [inputs]
    copies = [input_.copy() if isinstance(input_, Module) else input_ for input_ in inputs]
    read = _reader(Catalog(forms, dialects), opt, opt_timeout)
    return survey(patterns, copies, read, opt is not None, jobs, progress)


@_checked()
def convert(
    patterns: PatternSet, *, to: str = "pdlpy", skip_unsupported: bool = False
) -> Converted:
    """The rules as text: in "pdlpy"'s own language, as a "tuning-spec" for IREE, or as "pdl".

    The string has the attribute `warnings`. `skip_unsupported` leaves out what cannot be written.
    """
    if to == "pdlpy":
        from pdlpy.export.pattern_language.convert import unparse

        return unparse(patterns, skip_unsupported)
    if to == "pdl":
        from pdlpy.export.pdl.write import write_pdl

        return write_pdl(patterns, skip_unsupported)
    if to == "tuning-spec":
        from pdlpy.export.tuning_spec.write import write_spec

        return write_spec(patterns, skip_unsupported)
    raise PdlError(f"cannot convert to {to!r}; the formats are pdlpy, tuning-spec and pdl")


@_checked()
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

    return write_drafts(patterns, module, line, output)


@_checked()
def compile(
    patterns: PatternSet,
    model: files.Path | Module,
    flags: Sequence[str] = (),
    *,
    output: files.Path | None = None,
    spec: files.Path | None = None,
    iree: files.Path | None = None,
    timeout: float = limits.IREE_SECONDS,
) -> CompileReport:
    """Run `iree-compile` with these flags and rules. Files are written only if all is kept.

    `iree` is the folder of IREE's programs, if not on PATH. `timeout` is for each of their runs.
    """
    from pdlpy.iree.build import compile_model
    from pdlpy.iree.model import Model
    from pdlpy.iree.tools import Iree

    _require_no_conversion(patterns)
    tools = Iree.given(flags, iree, min(timeout, limits.LONGEST_SECONDS))
    return compile_model(patterns, Model.given(model, output, spec), tools, output, spec)


@_checked()
def dispatches(
    patterns: PatternSet,
    model: files.Path | Module,
    flags: Sequence[str] = (),
    *,
    with_configs: bool = False,
    iree: files.Path | None = None,
    timeout: float = limits.IREE_SECONDS,
) -> Module:
    """The model as these rules meet it in `compile`, to give to `coverage` or `explain`.

    For `suggest`, ask for it `with_configs`, which are IREE's own.
    """
    from pdlpy.iree.build import as_the_rules_meet_it
    from pdlpy.iree.model import Model
    from pdlpy.iree.tools import Iree

    _require_no_conversion(patterns)
    tools, given = Iree.given(flags, iree, min(timeout, limits.LONGEST_SECONDS)), Model.given(model)
    text = as_the_rules_meet_it(patterns, given, tools, with_configs)
    name = model.name if isinstance(model, Module) else os.fspath(model)
    return read_module(Source(text, f"{name} (in IREE)"), patterns.catalog.find)


@_checked()
def tune(
    patterns: PatternSet,
    model: files.Path | Module,
    flags: Sequence[str] = (),
    *,
    output: files.Path | None = None,
    budget: float = limits.TUNING_SECONDS,
    device: str | None = None,
    run_flags: Sequence[str] = (),
    jobs: int = 1,
    progress: Callable[[int, int], None] | None = None,
    iree: files.Path | None = None,
    timeout: float = limits.IREE_SECONDS,
) -> TuneReport:
    """Time the listed values of the parameters for `budget` seconds, and keep the fastest.

    `run_flags` go to IREE's runtime, as `--input=8x4xf32=@x.bin`. Ctrl-C ends the search early.
    """
    from pdlpy.iree.model import Model
    from pdlpy.iree.tools import Iree
    from pdlpy.iree.tuning.session import Budget, tune_model

    _require_no_conversion(patterns)
    tools = Iree.given(flags, iree, min(timeout, limits.LONGEST_SECONDS))
    allowed = Budget(min(budget, limits.LONGEST_SECONDS), max(jobs, 1), progress)
    report = tune_model(patterns, Model.given(model, output), tools, device, run_flags, allowed)
    if output is not None:
        files.replace_file(output, [report.text])
    return report


@_checked()
def dialect(
    definitions: files.Path, *, include: Iterable[files.Path] = (), tblgen: str | None = None
) -> Translation:
    """Translate the ops of a .td file. `include` has the folders of the files that it includes."""
    from pdlpy.dialects.tablegen.tblgen import read_records
    from pdlpy.dialects.tablegen.translate import translate

    folders = [include] if isinstance(include, str | os.PathLike) else include
    translation = translate(read_records(definitions, folders, tblgen))
    if not (translation.ops or translation.constraints):
        raise PdlError(f"{definitions} defines no ops; give the file that has their `def`s")
    return translation


@_checked()
def test(
    patterns: PatternSet,
    paths: files.Path | Iterable[files.Path],
    *,
    update: bool = False,
    forms: Mapping[str, OpForm] | None = None,
    dialects: Paths = (),
) -> TestReport:
    """Run the tests in these files and folders. `update` writes their snapshots."""
    from pdlpy.workbench.testing.running import run_tests

    has_own = forms or dialects
    read = partial(
        read_module, find_kind=(Catalog(forms, dialects) if has_own else patterns.catalog).find
    )
    return run_tests(
        patterns, [paths] if isinstance(paths, str | os.PathLike) else paths, read, update
    )


test.__test__ = False  # type: ignore[attr-defined]  # or pytest would run it wherever it is imported


@_checked()
@interrupts.reliable()
def generate_tests(
    patterns: PatternSet,
    folder: files.Path,
    *,
    timeout: float = 10.0,
    jobs: int = 1,
    progress: Callable[[int, int], None] | None = None,
) -> GeneratedTests:
    """Write a test file for each pattern. `timeout` is for each question to the prover."""
    from pdlpy.workbench.testing import generating

    seconds = min(timeout, limits.LONGEST_SECONDS)
    return generating.generate_tests(patterns, os.fspath(folder), seconds, jobs, progress)


@_checked()
def bisect(
    patterns: PatternSet,
    module: Module,
    command: Sequence[str],
    *,
    timeout: float = limits.IREE_SECONDS,
    max_rewrites: int | None = None,
) -> BisectReport:
    """Find the rewrite after which a command fails, with `{}` in it for the path of the IR."""
    from pdlpy.workbench.bisecting import bisect_run

    return bisect_run(patterns, module, command, min(timeout, limits.LONGEST_SECONDS), max_rewrites)


@_checked(text=_RULES)
def fmt(text: str, *, name: str = "<patterns>") -> str:
    """The text of a pattern file, in the one style."""
    from pdlpy.frontend.format import formatted

    return formatted(Source(text, name))


@_checked(text=TEXT)
def strip_comments(text: str) -> str:
    """MLIR text without its comments, in which FileCheck would find its own lines."""
    from pdlpy.ir.text.comments import without_comments

    return without_comments(text)


@_checked()
def lsp(*, dialects: Paths = ()) -> None:
    """Serve an editor on standard input and output, until it exits."""
    from pdlpy import __version__
    from pdlpy.workbench.lsp.server import serve

    serve([dialects] if isinstance(dialects, str | os.PathLike) else list(dialects), __version__)
