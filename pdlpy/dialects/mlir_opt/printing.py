"""Reads a tool's verdict on the result, and names the pattern behind an op that it rejects."""

import re
from collections import defaultdict
from collections.abc import Iterator

from attrs import evolve

from pdlpy.dialects.mlir_opt.diagnostics import Diagnostics, without_excerpts
from pdlpy.dialects.mlir_opt.locations import without_locations
from pdlpy.dialects.mlir_opt.tool import Tool
from pdlpy.ir.literals.cursor import STRING, TRIVIA
from pdlpy.ir.module import Rewritten
from pdlpy.ir.nodes import Document, Op
from pdlpy.ir.text import reader
from pdlpy.programs import Finished, quoted
from pdlpy.source import BYTECODE_MARK, Location, PdlError, Source, Unplaced

_MOST_NAMED = 6


class Authors:
    """For each changed op, what each pattern did to it."""

    def __init__(self) -> None:
        self._deeds: dict[Op, dict[tuple[str, str], None]] = defaultdict(dict)
        self._patterns: dict[str, None] = {}

    def record(self, pattern: str, changes: Rewritten) -> None:
        self._patterns[pattern] = None
        shrunk = [op.parent for op in changes.erased if op.parent]
        for verb, ops in (
            ("made", changes.created),
            ("annotated", changes.annotated),
            ("replaced an operand of", changes.rewired),
            ("erased an op in", shrunk),
        ):
            for op in ops:
                self._deeds[op][pattern, verb] = None

    def blame(self, rejected: Op | None) -> list[str]:
        """A line for each pattern that changed the op, or else its nearest changed neighbours."""
        lines = self._told(rejected, "this {}") if rejected else []
        if rejected and not lines:
            for ops, which in _neighbours(rejected):
                lines = lines or [line for op in ops for line in self._told(op, which)]
        if lines:
            return list(dict.fromkeys(lines))[:_MOST_NAMED]
        if not self._patterns:
            return ["no pattern was applied"]
        names = list(self._patterns)
        more = ", ..." if names[_MOST_NAMED:] else ""
        return [f"the patterns that were applied: {', '.join(names[:_MOST_NAMED])}{more}"]

    def _told(self, op: Op, which: str) -> list[str]:
        deeds = self._deeds.get(op, ())
        return [f"pattern {pattern} {verb} {which.format(op.name)}" for pattern, verb in deeds]


def _neighbours(op: Op) -> Iterator[tuple[list[Op], str]]:
    """A verifier also looks at these, and may report their fault at `op`."""
    definers = [value.definition for value in op.operands if value.definition]
    yield definers, "the {} that defines an operand of this op"
    yield [user for value in op.results for user, _ in value.uses], "the {} that uses this op"
    yield list(op.walk()), "the {} inside this op"
    yield [op.parent] if op.parent else [], "the {} around this op"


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
        around = [
            op
            for printed, op in pairs
            if printed.span and printed.offset <= offset <= printed.span.end
        ]
        return around[-1] if around else None

    def locate(offset: int) -> Location:
        op = op_at(offset)
        return op.location if op else nowhere

    error = Diagnostics(again.messages, sent, locate).first_error()
    if error is None:
        failure = evolve(failed, messages=without_excerpts(failed.messages)).failure()
        blame = quoted("\n".join(authors.blame(None)))
        return nowhere.error(f"the result was not verified, because {failure}{blame}")
    op = None if error.offset is None else op_at(error.offset)
    details = quoted("\n".join([*authors.blame(op), error.rest]))
    place = op.location if op else nowhere
    return place.error(f"{tool.program} rejects the result: {error.message}{details}")
