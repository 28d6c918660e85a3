"""What to make of a tool's run on the result: is its output MLIR, and which op did it reject?"""

import re

from pdlpy.dialects.mlir_opt.authors import Authors
from pdlpy.dialects.mlir_opt.diagnostics import Diagnostics, without_excerpts
from pdlpy.dialects.mlir_opt.locations import without_locations
from pdlpy.dialects.mlir_opt.tool import Tool
from pdlpy.ir.literals.cursor import STRING, TRIVIA
from pdlpy.ir.nodes import Document, Op
from pdlpy.ir.text import reader
from pdlpy.programs import Finished, quoted
from pdlpy.source import BYTECODE_MARK, Location, PdlError, Source, Unplaced

_START_OF_MLIR = re.compile(
    rf"{BYTECODE_MARK}|{TRIVIA}(?:[#!][\w$.-]++ = |%[\w$.-]|{STRING}\(|module [{{@a]|\w++\.\w)"
)


def require_mlir(done: Finished, file: Source) -> None:
    """A status of 0 alone must not let an empty or foreign text replace a model."""
    if not done.output.strip():
        raise Unplaced(file, 0).error(f"{done.program} printed nothing{quoted(done.messages)}")
    if not _START_OF_MLIR.match(done.output):
        message = f"{done.program} printed something that is not MLIR:{quoted(done.output)}"
        raise Unplaced(file, 0).error(message)


def rejection(
    tool: Tool, failed: Finished, text: str, document: Document, authors: Authors
) -> PdlError:
    """The error for a tool that `failed` on `text`, which is the print of `document`."""
    nowhere = Unplaced(document.source, 0)
    # New ops share the location of an old one. With none, the tool points at the very op.
    sent = Source(without_locations(text), document.source.name)
    again = tool.print(sent.text, with_locations=False, as_text=True)
    pairs = list(zip(reader.read_document(sent, document.find_kind).walk(), document.walk()))

    def op_at(offset: int) -> Op | None:
        around = [op for one, op in pairs if one.span and one.offset <= offset <= one.span.end]
        return around[-1] if around else None

    def locate(offset: int) -> Location:
        op = op_at(offset)
        return op.location if op else nowhere

    error = Diagnostics(again.messages, sent, locate).first_error()
    if error is None:
        failure = failed._replace(messages=without_excerpts(failed.messages)).failure()
        blame = quoted("\n".join(authors.blame(None)))
        return nowhere.error(f"the result was not verified, because {failure}{blame}")
    op = None if error.offset is None else op_at(error.offset)
    details = quoted("\n".join([*authors.blame(op), error.rest]))
    place = op.location if op else nowhere
    return place.error(f"{tool.program} rejects the result: {error.message}{details}")
