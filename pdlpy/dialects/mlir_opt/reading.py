"""Reads a user's file through the tool."""

from functools import partial

from attrs import evolve

from pdlpy import collector
from pdlpy.dialects.mlir_opt.diagnostics import Diagnostics, without_excerpts
from pdlpy.dialects.mlir_opt.locations import PIPED, with_file_name, without_locations
from pdlpy.dialects.mlir_opt.module import ToolModule
from pdlpy.dialects.mlir_opt.origins import GenericPrint, Origins
from pdlpy.dialects.mlir_opt.printing import require_mlir
from pdlpy.dialects.mlir_opt.tool import DEBUG_INFO, GENERIC, Tool
from pdlpy.ir.kinds import FindKind
from pdlpy.ir.nodes import Document
from pdlpy.ir.text import reader
from pdlpy.programs import Finished, quoted
from pdlpy.source import Location, PdlError, Source, Unplaced, require_text


def read_through(tool: Tool, file: Source, find_kind: FindKind) -> ToolModule:
    if not file.is_bytecode:
        require_text(file)
    sent = file if file.is_bytecode else Source(without_locations(file.text), file.name)
    has_locations = sent.text != file.text

    # A file's own locations hide its lines. So those come from one more run, without them.
    done = _run(tool, file, DEBUG_INFO)
    locating = _run(tool, sent, DEBUG_INFO) if has_locations else done
    if done.status and locating.status:
        raise _failure(locating, file, sent)
    if done.status:
        raise Unplaced(file, 0).error(done.failure())
    document = located = _parse(done, file, find_kind)
    if has_locations and locating.status == 0:
        located = _parse(locating, sent, find_kind)

    printed = document.source
    assert isinstance(printed, GenericPrint)
    printed.origins = Origins(file, sent, located)
    ops, twins = list(document.walk()), list(located.walk())
    if locating.status == 0 and [op.name for op in ops] == [twin.name for twin in twins]:
        printed.twins = {op.offset: twin for op, twin in zip(ops, twins)}

    # Bytecode has a location for every op, but they may all be `loc(unknown)`.
    records_locations = file.is_bytecode and 'loc("' in printed.text
    collector.make_room(len(document.source.text))
    module = ToolModule(document, tool, has_locations or records_locations)
    if locating.status == 0:
        module.remark(_messages(locating, file, sent))
    return module


def rules_as_text(tool: Tool, file: Source) -> Source:
    """PDL rules or a tuning spec may be bytecode. Messages then point into the tool's print."""
    if not file.is_bytecode:
        return file
    done = _run(tool, file)
    if done.status:
        raise _failure(done, file, file)
    require_mlir(done, file)
    return Source(done.output, f"{file.name} (in generic form)")


def _run(tool: Tool, file: Source, *flags: str) -> Finished:
    try:
        return tool.read(file, *flags)
    except PdlError as error:
        raise Unplaced(file, 0).error(error.message) from None


def _messages(done: Finished, file: Source, sent: Source) -> str:
    if file.is_bytecode:
        return without_excerpts(done.messages)
    return str(Diagnostics(done.messages, sent, partial(Location, file)))


def _failure(done: Finished, file: Source, sent: Source) -> PdlError:
    error = Diagnostics(done.messages, sent, partial(Location, file)).first_error()
    if file.is_bytecode or error is None:
        message = evolve(done, messages=_messages(done, file, sent)).failure()
        return Unplaced(file, 0).error(message)
    place = Unplaced(file, 0) if error.offset is None else Location(file, error.offset)
    return place.error(f"{done.program} rejects this file: {error.message}{quoted(error.rest)}")


def _parse(done: Finished, file: Source, find_kind: FindKind) -> Document:
    require_mlir(done, file)
    # A file's own locations may say "<stdin>" too, and those must stay as they are.
    keeps_name = file.is_bytecode or f'"{PIPED}"' in file.text
    text = done.output if keeps_name else with_file_name(done.output, file.name)
    try:
        document = reader.read_document(GenericPrint(text, file.name), find_kind)
    except PdlError as error:
        message = f"cannot read what {done.program} printed: {error.message}"
        raise Unplaced(file, 0).error(message) from None
    forms = {op.span is not None and op.span.generic for op in document.walk()}
    if forms != {True}:
        message = f"{done.program} did not print generic form, as {GENERIC} asks"
        raise Unplaced(file, 0).error(message + quoted(done.output))
    return document
