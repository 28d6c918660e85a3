"""Finds the ops, regions, blocks and values in MLIR text. docs/reading.md gives the rules.

It finds only structure, which needs little knowledge of any dialect. Of

    %r = toy.scale %x by 2 {fast} : f32

it keeps the op's name, that it defines %r and uses %x, and the span of its text. Whether `by 2` is
an attribute is left to the op's definition, when a pattern first asks (`Op.parsed`). So an op of an
unknown dialect is still part of the def-use graph, and an op that no pattern looks into is cheap.

Invariant: in the document that is returned, every operand is a defined value, and the spans of ops
and regions nest without overlapping. The writer relies on that to edit one op and no other.

`scanner` finds where an op's text ends, `scopes` resolves the names, and `repeats` tells which
regions can stay unread for now.
"""

import re
from collections.abc import Sequence
from functools import partial
from sys import intern

from attrs import Factory, define

from pdlpy import collector, limits
from pdlpy.ir.kinds import FindKind
from pdlpy.ir.literals.cursor import COMMENT, QUOTED, STRING, TRIVIA, MalformedError, unquote
from pdlpy.ir.nodes import Block, Document, Op, Part, Region, Value, enter
from pdlpy.ir.spans import OpSpan, Span, plain_name, value_names
from pdlpy.ir.text import scanner
from pdlpy.ir.text.repeats import Repeat, Repeats, Setting, read_ops_in
from pdlpy.ir.text.scanner import (
    BRACE,
    DOTTED,
    LINE_END,
    ONLY_USES,
    RESULTS,
    KnownLines,
    Scanned,
    Scanner,
)
from pdlpy.ir.text.scopes import Scopes
from pdlpy.source import Source, require_text

_NEXT = re.compile(
    rf"""{TRIVIA}(?P<start>)(?:
        (?:(?P<results>{RESULTS}){TRIVIA}={TRIVIA})?
        (?: (?P<dotted>{DOTTED})(?(results)|(?!\s*+=(?!>)))
          | (?P<generic>{STRING})(?=\s*+\()
          | (?P<bare>[^\W\d][\w$]*+)(?!\.)(?(results)|(?!\s*+=)) )
      | (?P<close>\}})
      | (?P<label>\^[\w$.-]++){TRIVIA}(?=[:(])
      | (?P<alias>[\#!][\w$.-]++)\s*+={TRIVIA}
      | (?P<resources>\{{-\#)
      | (?P<end>\Z)
      | (?P<other>) )""",
    re.VERBOSE,
)
_MORE = re.compile(rf"{TRIVIA}(?=[^}}])")
_RESULT = re.compile(rf"{COMMENT}|(%[\w$.-]+)(?:{TRIVIA}:{TRIVIA}(\d+))?")
_INNER_LIST = rf'\((?>[^()"/]++|{QUOTED.pattern})*+\)'  # as in `loc("model.py":1:2)`
_PLAIN_ARGUMENTS = re.compile(rf'(?:\((?>[^()"/]++|{_INNER_LIST})*+\))?\s*+:')
PART_MARK = re.compile(r"(?:^|(?<=[\r\ufeff]))[ \t]*// -----(?:[ \t]*(?:\r|$)|//)", re.MULTILINE)
_LABEL_FIRST = re.compile(rf"{TRIVIA}\^")
_COLON = re.compile(rf"{TRIVIA}:")
_SPACES = re.compile(r"\s*")
_AFTER_GENERIC = re.compile(r"loc\s*\(")
_BEFORE_DICTIONARY = re.compile(r"(?:(?<![\w$.@%#!-])attributes|=)\s*\Z")


def read_document(source: Source, find_kind: FindKind) -> Document:
    require_text(source)
    document = Document(source, find_kind)
    try:
        with collector.paused():
            _Reader(document, {}, {}).read_file()
    except MalformedError as error:
        raise source.error(0, str(error)) from None
    return document


def _read_later(lines: KnownLines, repeats: Repeats, region: Region, setting: Setting) -> None:
    reader = _Reader(region.parent.part.document, lines, dict(region._captured or {}))
    with collector.paused():
        reader.read_region(region, setting, repeats)


@define(eq=False, weakref_slot=False)
class _Header:
    """An op whose text has not ended yet, with the names met since its last region."""

    op: Op
    span: OpSpan
    results: str | None  # the text before its `=`
    resumed: int  # where its text went on after its name, or after its last region
    names: list[str] = Factory(list)
    roles: str = ""  # for each name, what the syntax around it suggests
    carried: tuple[str, ...] = ()  # arguments that its later regions have too
    regions: list[Region] = Factory(list)
    brackets: str = ""  # those that are open
    unfinished: bool = False  # its text so far ends in a token such as `,` or `->`
    has_arrow: bool = False


class _Reader:
    """One pass over the text, with no recursion: the ops whose regions are open form a stack."""

    block: Block
    repeats: Repeats

    def __init__(self, document: Document, lines: KnownLines, visible: dict[str, Value]) -> None:
        self.document = document
        self.source = document.source
        self.text = self.source.text
        self.scanner = Scanner(self.source, self.names_an_op_inside, lines)
        self.scopes = Scopes(self.source, visible)
        # For each open region: its op, the default dialect outside it, and whether it is a repeat.
        self.enclosing: list[tuple[_Header, str, Repeat | None]] = []
        self.header: _Header | None = None
        self.dialect = "builtin"
        self.out_of_order: list[Op] = []  # their regions' arguments are put in order by parsing

    def read_file(self) -> None:
        self.begin_part(0)
        self.read(self.source.start)
        if self.block.region and self.block.region.span:
            message = "this '{' is never closed; is the file cut off?"
            raise self.source.error(self.block.region.span.start, message)
        self.end_part()

    def read_region(self, region: Region, setting: Setting, repeats: Repeats) -> None:
        """One that was left unread. If this is interrupted, it is still unread."""
        op, span, self.repeats = region.parent, region.span, repeats
        assert op.span is not None and span is not None and region._unread is not None
        region._blocks = []
        self.enter_region(_Header(op, op.span, None, region._header_start), region, setting, None)
        self.read(span.start + 1, stop=span.end - 1)
        self.scopes.close()
        self.order_arguments()
        if self.document._has_uses:
            enter(read_ops_in(region))
        self.document.unread_ops -= region._unread.op_count
        region._unread = region._captured = None

    def read(self, pos: int, stop: int = -1) -> None:
        """Each turn either takes more text into the open op, or ends it and starts what follows."""
        text, ahead = self.text, None
        while True:
            header = self.header
            if header and header.unfinished and (more := _MORE.match(text, pos)):
                self.require_no_op_for_a_type(header, more.end())
                pos = self.scan(header, more.end())
                continue
            found, ahead = ahead or _NEXT.match(text, pos), None
            assert found is not None
            kind, start = found.lastgroup, found.start("start")
            name = self.op_name(found) if kind in ("generic", "bare") else found["dotted"]
            if header:
                starts_something = name or kind not in ("bare", "other")
                if kind == "alias" and self.enclosing:
                    starts_something = False
                elif kind == "label":
                    starts_something = self.scanner.starts_block(start)
                if not starts_something:
                    pos = self.scan(header, start)
                    continue
                self.finish(header)
            if not self.enclosing and PART_MARK.search(text, pos, start):
                self.end_part()
                self.begin_part(start)
            if name:
                pos, ahead = self.read_ops(name, found)
            elif start == stop:
                return
            elif kind == "close":
                pos = self.close_region(start)
            elif kind == "label" and self.enclosing:
                pos = self.label(found["label"], start, found.end())
            elif kind == "alias" and not self.enclosing:
                pos = self.alias(found["alias"], start, found.end())
            elif kind == "resources":
                pos = self.scanner.scan(start, "", data=True)[2]
            elif kind == "end":
                return
            else:
                raise self.source.error(start, "expected an MLIR op here; is this an MLIR file?")

    def read_ops(self, name: str, found: re.Match[str]) -> tuple[int, re.Match[str] | None]:
        """Start the op that has been found, and go on for as long as each op is one plain line.

        That is most of a model. Returns where it stopped, and what comes next if it has looked.
        """
        text, block, scopes, kind = self.text, self.block, self.scopes, found.lastgroup
        while True:
            start, body, results = found.start("start"), found.end(), found["results"]
            piece, names, end = self.scanner.piece(body, "")
            span = OpSpan(start, body, end, kind == "generic")
            op = Op(intern(name), block, start, span)
            block._link(op, block._last)
            is_plain = piece.is_plain and (piece.has_arrow or kind != "generic")
            following = _NEXT.match(text, end) if is_plain else None
            if following is None:
                next_name = None
            elif (kind := following.lastgroup) == "dotted":
                next_name = following["dotted"]
            else:
                next_name = self.certain_name(following)
            if not (following and (next_name or kind == "close")):
                header = self.header = _Header(op, span, results, body)
                return self.scan(header, body, (piece, names, end)), following
            if names:
                scopes.use(op, names)
            if results:
                self.define_results(op, results)
            if not (next_name and self.enclosing):
                return end, following
            name, found = next_name, following

    def require_no_op_for_a_type(self, header: _Header, pos: int) -> None:
        """Or the next op would be taken in, and its result be reported as not defined."""
        if self.text.endswith((":", "->"), 0, header.span.end) and not header.brackets:
            found = _NEXT.match(self.text, pos)
            if found and found["results"] and (found["dotted"] or found["generic"]):
                message = f"expected a type at the end of this {header.op.name}"
                raise self.source.error(header.span.end, message)

    def certain_name(self, found: re.Match[str]) -> str | None:
        """Of an op in generic form or with a bare name, if it is one whatever stands before it."""
        if name := found["generic"]:
            return unquote(name)
        return found["bare"] and self.defined_name(found["bare"], self.dialect)

    def op_name(self, found: re.Match[str]) -> str | None:
        word, header = found["bare"], self.header
        if (name := self.certain_name(found)) or not word:
            return name
        if found["results"]:
            is_op = word not in ("min", "max")  # as in `affine.for` with `%i = max ...` on its line
        elif header is None or word in scanner.EXITS:
            is_op = bool(self.enclosing)
        else:
            # Nothing but a location follows the type of a generic op.
            ended = header.span.generic and header.has_arrow and not header.brackets
            is_op = ended and not _AFTER_GENERIC.match(self.text, found.start("bare"))
        return f"{self.dialect}.{word}" if is_op else None

    def defined_name(self, word: str, default_dialect: str) -> str | None:
        """The op that a word without a dialect names, if that op has a definition."""
        dialects = [default_dialect, "builtin"]
        if default_dialect == "builtin" and word != "constant":
            dialects.append("func")  # older MLIR needed no prefix for these
        for dialect in dialects:
            if self.document.find_kind(name := f"{dialect}.{word}").is_known:
                return name
        return None

    def dialect_inside(self, header: _Header) -> str:
        """The dialect of bare names in an op's regions. An unknown op can only mean its own."""
        kind = header.op.kind
        if kind.is_known or header.span.generic:
            return kind.default_dialect or self.dialect
        return header.op.name.partition(".")[0]

    def names_an_op_inside(self, word: str) -> bool:
        dialect = self.dialect_inside(self.header) if self.header else self.dialect
        return self.defined_name(word, dialect) is not None

    def begin_part(self, start: int) -> None:
        part = Part(self.document, start)
        self.document.parts.append(part)
        self.scopes.open(isolated=True)
        self.block = part.body
        self.repeats = Repeats(self.text, partial(_read_later, self.scanner.lines))

    def end_part(self) -> None:
        self.scopes.close()
        self.block.part.aliases.check()
        self.order_arguments()

    def order_arguments(self) -> None:
        while self.out_of_order:
            self.out_of_order.pop().parsed()

    def scan(self, header: _Header, pos: int, scanned: Scanned | None = None) -> int:
        """Take more of an op's text, and enter a region if it stops at one."""
        while True:
            (piece, names, end), scanned = scanned or self.scanner.piece(pos, header.brackets), None
            header.names += names
            header.roles += piece.roles
            header.brackets = piece.open_brackets
            header.has_arrow |= piece.has_arrow
            header.unfinished = piece.unfinished
            header.span.end = end
            if piece.stop != BRACE:
                return end
            if self.is_region(header, end):
                pos = self.open_region(header, end - 1)
                if self.header is None:
                    return pos
                continue
            header.brackets += "{"
            if len(header.brackets) > limits.BRACKET_DEPTH:
                message = f"brackets nest deeper than the limit of {limits.BRACKET_DEPTH}"
                raise self.source.error(end - 1, message)
            pos = end

    def is_region(self, header: _Header, pos: int) -> bool:
        """Whether the `{` just before `pos` opens a region."""
        if header.span.generic:
            return header.brackets == "("
        if self.scanner.opens_region(pos - 1):
            # `linalg.map { arith.addf {...} }` only names the op of its body.
            is_first = _SPACES.fullmatch(self.text, header.span.body, pos - 1)
            return not (is_first and header.op.kind.can_name_its_body)
        if not self.text.startswith("}", pos):
            return False
        if header.brackets or not header.op.kind.isolated:
            return False
        return not _BEFORE_DICTIONARY.search(self.text, max(0, pos - 40), pos - 1)

    def finish(self, header: _Header) -> None:
        op, names, results = header.op, header.names, header.results
        self.header = None
        if header.regions:
            op.regions = tuple(header.regions)
            if op.kind.reorders_arguments:
                self.out_of_order.append(op)
        if header.unfinished or (header.span.generic and not header.has_arrow):
            message = f"this {op.name} is incomplete; is the file cut off?"
            raise self.source.error(header.span.end, message)
        if names:
            self.scopes.use(op, self.operands_among(header, names, header.roles))
        if results:
            self.define_results(op, results)

    def operands_among(self, header: _Header, names: list[str], roles: str) -> list[str]:
        """`-> %0` ties a result and is no second use. A name that is being declared, as a port or
        by `%i = ...` before an empty body, is a use only if it names something already."""
        if ONLY_USES.issuperset(roles):
            return names
        if scanner.PORT in roles and header.op.kind.is_function:
            return []
        untied = (name for name, role in zip(names, roles) if role != scanner.TIED)
        uses = set(map(plain_name, untied)) if scanner.TIED in roles else ()
        operands = []
        for name, role in zip(names, roles):
            certain = role in ONLY_USES or (role == scanner.PORT and header.results)
            repeated = role == scanner.TIED and plain_name(name) in uses
            if certain or (self.scopes.lookup(name) and not repeated):
                operands.append(name)
        return operands

    def define_results(self, op: Op, text: str) -> None:
        if "," not in text and ":" not in text:
            value = Value(text, op, 0)
            op._results = (value,)
            self.scopes.define(text, value, op.offset)
            return
        values: list[Value] = []
        for name, digits in _RESULT.findall(text):
            if not name:
                continue
            count = int(digits[:9] or 1)
            if not 0 < count <= limits.RESULTS - len(values):
                message = f"an op can name from 1 to the limit of {limits.RESULTS:,} results"
                raise self.source.error(op.offset, message)
            for number in range(count):
                spelt = f"{name}#{number}" if count > 1 else name
                values.append(Value(spelt, op, len(values)))
                self.scopes.define(spelt if number else name, values[-1], op.offset)
        op._results = tuple(values)

    def open_region(self, header: _Header, brace: int) -> int:
        """Enter the region, or pass over it if it can stay unread. Returns where to go on."""
        depth = len(self.enclosing)
        if depth >= limits.REGION_DEPTH:
            message = f"regions nest deeper than the limit of {limits.REGION_DEPTH:,}"
            raise self.source.error(brace, message)
        isolated = header.op.kind.isolated
        arguments = self.split_header(header, brace, isolated)
        setting = Setting(arguments, self.dialect_inside(header), isolated)
        span, visible = Span(brace, brace), {} if isolated else self.scopes.names
        region = Region(header.op, span)
        header.regions.append(region)
        repeat = self.repeats.meet(span, setting, visible, depth)
        known = repeat and repeat.known
        # Once values know their uses, none may be hidden in an unread region.
        if not (repeat and known) or (repeat.captured and self.document._has_uses):
            self.enter_region(header, region, setting, None if known else repeat)
            return brace + 1
        region._unread, region._header_start = known, header.resumed
        if repeat.captured:
            region._captured = {name: visible[name] for name in repeat.captured}
        self.document.unread_ops += known.op_count
        header.resumed = span.end = brace + len(repeat.text)
        return span.end

    def enter_region(
        self, header: _Header, region: Region, setting: Setting, repeat: Repeat | None
    ) -> None:
        assert region.span is not None
        self.block = Block(header.op.part, region, header.resumed)
        self.block._header_end = region.span.start
        region._blocks.append(self.block)
        self.enclosing.append((header, self.dialect, repeat))
        self.header, self.dialect = None, setting.dialect
        self.scopes.open(setting.isolated)
        self.define_arguments(setting.arguments)

    def split_header(self, header: _Header, brace: int, isolated: bool) -> tuple[str, ...]:
        """Use the names before a region that are operands, and return its arguments."""
        op, names, roles = header.op, header.names, header.roles
        header.names, header.roles = [], ""
        if not names and not header.carried:
            return ()
        if op.kind.is_function and not header.span.generic:
            return tuple(dict.fromkeys(names))
        if header.span.generic or _LABEL_FIRST.match(self.text, brace + 1):
            self.scopes.use(op, self.operands_among(header, names, roles))
            return ()
        arguments: dict[str, None] = {}
        uses: list[str] = []
        use_roles = ""
        for name, role in zip(names, roles):
            declared = role in (scanner.DEFINITION, scanner.PORT)
            declared |= role == scanner.TYPED and isolated
            enclosed = role in (scanner.TYPED, scanner.ENCLOSED) and not isolated
            if declared or (enclosed and not self.scopes.lookup(name)):
                arguments[name] = None
            elif self.scopes.lookup(name) or name not in arguments:
                uses.append(name)
                use_roles += role
        self.scopes.use(op, self.operands_among(header, uses, use_roles))
        if scanner.DEFINITION in roles:
            header.carried = tuple(arguments)
        # In `while(%i = %n) cond {...} do {...}`, both regions have the argument.
        return tuple(arguments) if names else header.carried

    def define_arguments(self, names: Sequence[str]) -> None:
        block = self.block
        if not names:
            return
        block.arguments = tuple([Value(name, block, index) for index, name in enumerate(names)])
        for value in block.arguments:
            self.scopes.define(value.name, value, block.offset)

    def close_region(self, brace: int) -> int:
        region = self.block.region
        if region is None:
            raise self.source.error(brace, "this '}' closes nothing; remove it")
        assert region.span is not None
        region.span.end = brace + 1
        header, self.dialect, repeat = self.enclosing.pop()
        if self.scopes.close() and repeat:
            self.repeats.learn(repeat, region)
        self.header, self.block = header, header.op.block
        header.resumed = brace + 1
        return self.scan(header, brace + 1)

    def label(self, label: str, start: int, pos: int) -> int:
        found = _PLAIN_ARGUMENTS.match(self.text, pos)
        if found is None:
            end = self.scanner.scan(pos, "", data=True)[2]
            found = _COLON.match(self.text, end)
            if found is None:
                raise self.source.error(end, f"expected ':' after the block label {label}")
        region = self.block.region
        assert region is not None
        if self.block._last or self.block.label or self.block.arguments:
            self.block = Block(self.block.part, region, start)
            region._blocks.append(self.block)
        self.block.label, self.block.offset, self.block._header_end = label, start, found.end()
        self.define_arguments([name[0] for name in value_names(self.text, pos, found.end())])
        return found.end()

    def alias(self, name: str, at: int, start: int) -> int:
        end = start
        while True:
            piece, _, end = self.scanner.scan(end, "", data=True)
            found = _NEXT.match(self.text, end)
            assert found is not None
            following = found.start("start")
            goes_on = found.lastgroup == "other" and not self.text.startswith("%", following)
            if following >= len(self.text) or not (goes_on or piece.unfinished):
                break
            if piece.stop != LINE_END and following == end == start:
                break
            end = following
        if end == start or piece.unfinished:
            raise self.source.error(end, f"the alias {name} is incomplete; is the file cut off?")
        self.block.part.aliases.define(name, at, start, end)
        return end
