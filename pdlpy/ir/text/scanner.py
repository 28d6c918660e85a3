"""Scans the text of an op without knowing its dialect, up to a line end or a region."""

import re
from collections.abc import Callable

from attrs import define

from pdlpy import limits
from pdlpy.ir.literals.cursor import (
    BRACKET,
    CLOSER,
    DIALECT_HEAD,
    INERT,
    INERT_DEPTH,
    STRING,
    TRIVIA,
    VALUE,
    VALUE_NAME,
    dialect_body_end,
)
from pdlpy.ir.types import CONTAINERS, SCALAR
from pdlpy.source import Location, Source

# Why a piece stops.
LINE_END, BRACE, OP_END = range(3)

# What the syntax around a %name suggests. The reader, which knows the scopes, decides.
USE = "u"
DEFINITION = "d"  # %x = %init, %x : type = 0, (%i, %j) in, as %x
TYPED = "t"  # (%x: type)
PORT = "p"  # @symbol(%x: type)
ENCLOSED = "e"  # directly inside () or []
TIED = "r"  # -> %x
ONLY_USES = frozenset((USE, TYPED, ENCLOSED))

_RESULT_GROUP = rf"%[\w$.-]++(?>{TRIVIA}:{TRIVIA}\d++)?"
RESULTS = rf"{_RESULT_GROUP}(?>{TRIVIA},{TRIVIA}{_RESULT_GROUP})*+"
DOTTED = r"[^\W\d][a-z_\w$]*+\.[a-z_\w$.]++"  # `\w` alone is slower
# These words only help to tell where an op's text ends. They say nothing of what the op does.
EXITS = ("return", "yield", "terminator")
_EXIT = rf"(?:[\w$]++\.)*(?i:{'|'.join(EXITS)})\b"

_TOKEN = re.compile(rf'{VALUE}|{DIALECT_HEAD}|//|{BRACKET}|"|\r|\n|:')
# As MLIR prints them, which is faster to find. A line with any other spelling is never cached.
_VALUES = re.compile(rf"{VALUE_NAME}(?:#\d++)?")
# After a line that ends with a name or a list of them, what would change that name or its role.
_GOES_ON = re.compile(rf"{TRIVIA}(?:[#=:,]|(?:as|in|loc)\b)")
_LINE_END = re.compile(r"[\r\n]|\Z")
_LOCATION = rf"loc\((?>{STRING}|[^\"\r\n%=])*+(?<=\)\s)"
_BEFORE_EQUALS = rf"(?>:[ \t]*+!?[\w.]++[ \t]*+|{_LOCATION})?"
_FOLLOWER = re.compile(rf"\s*+(?:{_BEFORE_EQUALS}(=)(?![>=])|(:|as\b|))")
_AFTER_SYMBOL = re.compile(r'@(?:[\w$.-]++|"[^"]*+")\s*+(?:<[^@]*>\s*+)?\Z')
_BEFORE_DICTIONARY = re.compile(r"(?<![\w$.@%#!-])(?:attributes|attrs =)\Z")
_BINDS_LIST = re.compile(r"\s*+(?:in\b|=\s*+\()")
_OP_START = (
    rf"{RESULTS}{TRIVIA}={TRIVIA}(?:{DOTTED}|{STRING}\s*+\(|(?:call|constant)\b)"
    rf"|(?:return\b|(?={DOTTED}){_EXIT})(?!\s*+[=,])"
    r"|\w++\.(?:func|global)\s++(?>\w++\s++)*+@"
    r"|\^"
)
_BLOCK_NAME = re.compile(rf"\^[\w$.-]++{TRIVIA}")
_BUILTIN_TYPE = rf"(?:{SCALAR.pattern}|none|complex|tuple|{'|'.join(CONTAINERS)})(?![\w$.])"
_COLON_BEFORE_OPS = re.compile(rf"{TRIVIA}:{TRIVIA}(?![(<!]|{_BUILTIN_TYPE})")
_AFTER_TOKEN = r'(?<=[\w>)\]}"])[ \t]++'
_NEXT_OP_HERE = re.compile(rf"{_AFTER_TOKEN}(?={_OP_START})")
# Before its types, an op's own syntax can hold the name of another: `applies stablehlo.add`.
_NEXT_OP_AFTER_TYPES = re.compile(
    rf'{_AFTER_TOKEN}(?={DOTTED}(?!\s*+[=,])|"{DOTTED}"\(|call\s++@|module\b|[#!][\w$]++\s*+=)'
)
_REGION_START = re.compile(
    rf"{TRIVIA}(?:\^|{RESULTS}{TRIVIA}=|{STRING}\s*+\(|{_EXIT}(?!\s*+[=,])"
    rf"|(?P<word>[^\W\d][\w$.]*+)(?!{TRIVIA}[=,])(?P<alone>{TRIVIA}\}})?|(?P<empty>\}}))"
)
_LONGEST_CACHED, _MOST_CACHED_LINES = 4000, 16
_LONGEST_SYMBOL = 500


@define(eq=False, repr=False)
class Piece:
    """What a stretch of an op's text is like, apart from its place and its digits."""

    stop: int
    open_brackets: str
    roles: str
    unfinished: bool
    has_arrow: bool
    is_plain: bool  # an op can end with it, and each of its names is a use


Scanned = tuple[Piece, list[str], int]  # with its %names, and where its last token ends
# By the brackets that are open and some lines without their digits: their piece, the length of the
# space after it, and whether the next line could change it. None if the piece has more lines.
KnownLines = dict[tuple[str, bytes], tuple[Piece, int, bool] | None]


def _without_digits(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass").translate(None, b"0123456789")


class Scanner:
    """`names_an_op` says whether a bare word would be an op in a region of the current one."""

    def __init__(
        self, source: Source, names_an_op: Callable[[str], bool], lines: KnownLines
    ) -> None:
        self._names_an_op = names_an_op
        self.source = source
        self.text = source.text
        self.lines = lines

    def piece(self, pos: int, brackets: str) -> Scanned:
        """As `scan`. Most lines of a model differ from an earlier one only in their digits."""
        text, line_end, limit = self.text, pos - 1, pos + _LONGEST_CACHED
        while (line_end := text.find("\n", line_end + 1, limit)) >= 0:
            lines = text[pos:line_end]
            key = brackets, _without_digits(lines)
            if known := self.lines.get(key):
                piece, space, is_open = known
                names = _VALUES.findall(lines) if "%" in lines else []
                is_changed = is_open and _GOES_ON.match(text, line_end)
                if len(names) == len(piece.roles) and not is_changed:
                    return piece, names, line_end - space
            if known or key not in self.lines:
                break
        scanned = self.scan(pos, brackets)
        self._remember(pos, brackets, scanned)
        return scanned

    def _remember(self, pos: int, brackets: str, scanned: Scanned) -> None:
        text, (piece, names, end) = self.text, scanned
        line_end = text.find("\n", end, pos + _LONGEST_CACHED)
        if line_end < 0 or text[end:line_end].strip() or _VALUES.findall(text, pos, end) != names:
            return
        is_open = bool(names) and text.endswith((names[-1], ")"), pos, end)
        key = _without_digits(text[pos:line_end])
        if key.count(b"\n") >= _MOST_CACHED_LINES or (is_open and _GOES_ON.match(text, line_end)):
            return
        self.lines[brackets, key] = piece, line_end - end, is_open
        while (last_break := key.rfind(b"\n")) >= 0:
            key = key[:last_break]
            self.lines[brackets, key] = None

    def scan(self, start: int, brackets: str, data: bool = False) -> Scanned:
        """The piece at `start`. `data` is text that holds no op, such as an alias."""
        text, pos = self.text, start
        opened = [(start - 1, 0)] * len(brackets)  # each bracket's place and first name
        names: list[str] = []
        roles: list[str] = []
        after_colon = has_arrow = in_results = in_signature = False
        while True:
            if brackets and len(brackets) + INERT_DEPTH <= limits.BRACKET_DEPTH:
                pos = INERT.match(text, pos).end()  # type: ignore[union-attr]
            found = _TOKEN.search(text, pos)
            at = found.start() if found else len(text)
            if not brackets:
                split = self._next_op(pos, at, data or after_colon or text[start - 1] == "}")
                if split is not None:
                    stop, at = OP_END, split
                    break
            if found is None:
                if brackets:
                    raise self._unclosed(brackets[-1], opened[-1][0])
                stop = OP_END
                break
            token, pos = found.group(), found.end()
            if token[0] in "#!":
                at, token = pos - 1, "<"
                if body_end := dialect_body_end(text, at):
                    pos = body_end
                    if data and not brackets:
                        stop, at = OP_END, pos
                        break
                    continue
            if token[0] == "%":
                names.append(token)
                role = self._role(at, pos, brackets, in_results)
                roles.append(PORT if role == TYPED and in_signature else role)
            elif token in CLOSER:
                if token == "{" and not data and "<" not in brackets and self._may_open(pos):
                    stop, at = BRACE, pos
                    break
                if not brackets:
                    in_signature = token == "(" and self._follows_symbol(start, at)
                brackets += token
                opened.append((at, len(names)))
                if len(brackets) > limits.BRACKET_DEPTH:
                    message = f"brackets nest deeper than the limit of {limits.BRACKET_DEPTH}"
                    raise self.source.error(at, message)
            elif brackets and token == CLOSER[brackets[-1]]:
                brackets, first = brackets[:-1], opened.pop()[1]
                if token == ")" and not brackets and _BINDS_LIST.match(text, pos):
                    roles[first:] = [role.replace(ENCLOSED, DEFINITION) for role in roles[first:]]
                if data and not brackets:
                    stop, at = OP_END, pos
                    break
            elif token == '"':
                pos = self._string_end(at)
            elif token in ("\n", "\r", "//"):
                if not brackets:
                    stop = LINE_END
                    break
                pos = max(pos, _LINE_END.search(text, at).start())  # type: ignore[union-attr]
            elif token == "}" and not brackets:
                stop = OP_END
                break
            elif token in ")]}":
                raise self._mismatched(at, brackets, opened)
            elif not brackets:
                after_colon |= token == ":"
                has_arrow |= token == "->"
                in_results = after_colon and has_arrow
        while at > start and text[at - 1] in " \t":
            at -= 1
        unfinished = text.endswith((",", "=", ":", "->", "=>"), start, at)
        is_plain = stop == LINE_END and not unfinished and ONLY_USES.issuperset(roles)
        return Piece(stop, brackets, "".join(roles), unfinished, has_arrow, is_plain), names, at

    def opens_region(self, brace: int) -> bool:
        """Whether the `{` at `brace` opens a region, not a dictionary or a list of sizes."""
        text = self.text
        found = _REGION_START.match(text, brace + 1)
        if found is None:
            return False
        before = text[max(0, brace - 40) : brace].rstrip()
        if before.endswith(("attributes", "attrs =")) and _BEFORE_DICTIONARY.search(before):
            return False
        word = found["word"]
        if word and "." not in word and not self._names_an_op(word):
            return False
        if not (found["alone"] or found["empty"]):
            return True
        if before.endswith("="):
            return False
        if found["empty"] and before.endswith("("):
            return True
        return "\n" in found.group() or "\r" in found.group()

    def starts_block(self, caret: int) -> bool:
        """Whether a `^name` in or after an op is a block's label, and not a successor of the op.

        Both can have a list in brackets and a colon. After a successor's colon comes a type.
        """
        found = _BLOCK_NAME.match(self.text, caret)
        if found is None:
            return False
        pos = found.end()
        if self.text.startswith("(", pos):
            pos = self.scan(pos, "", data=True)[2]
        return bool(_COLON_BEFORE_OPS.match(self.text, pos))

    def _may_open(self, pos: int) -> bool:
        # A brace that ends its line is left to the reader, so that the line can be cached.
        ends_line = self.text.startswith(("\n", "\r", "}"), pos)
        return ends_line or self.opens_region(pos - 1)

    def _next_op(self, pos: int, token: int, after_types: bool) -> int | None:
        """Where this op ends, if another starts on the same line by the next token."""
        space = self.text.find(" ", pos, token)
        while space >= 0:
            if found := _NEXT_OP_HERE.match(self.text, space):
                if self.text[found.end()] != "^" or self.starts_block(found.end()):
                    return space
            elif after_types and _NEXT_OP_AFTER_TYPES.match(self.text, space):
                return space
            space = self.text.find(" ", space + 1, token)
        return None

    def _follows_symbol(self, start: int, bracket: int) -> bool:
        return bool(_AFTER_SYMBOL.search(self.text, max(start, bracket - _LONGEST_SYMBOL), bracket))

    def _role(self, start: int, end: int, brackets: str, in_results: bool) -> str:
        before = self.text[start - 8 if start > 8 else 0 : start].rstrip()
        found = _FOLLOWER.match(self.text, end)
        follower = found and (found[1] or found[2])
        if follower == "=" or before.endswith(" as"):
            return DEFINITION
        if in_results and brackets in ("", "(") and follower != ":":
            return TIED
        if not brackets.endswith(("(", "[")) or follower == "as" or before.endswith("="):
            return USE
        return TYPED if follower == ":" else ENCLOSED

    def _string_end(self, quote: int) -> int:
        # str.find runs at memory speed, which matters for inline weights.
        text, pos = self.text, quote
        while (pos := text.find('"', pos + 1)) >= 0:
            escapes = pos
            while text[escapes - 1] == "\\":
                escapes -= 1
            if (pos - escapes) % 2 == 0:
                break
        if pos < 0 or text.find("\n", quote, pos) >= 0:
            raise self.source.error(quote, "this string is never closed; is the file cut off?")
        return pos + 1

    def _unclosed(self, bracket: str, at: int) -> Exception:
        return self.source.error(at, f"this '{bracket}' is never closed; is the file cut off?")

    def _mismatched(self, at: int, brackets: str, opened: list[tuple[int, int]]) -> Exception:
        if not brackets:
            return self.source.error(at, f"this '{self.text[at]}' closes nothing; remove it")
        line = Location(self.source, opened[-1][0]).line
        wanted = f"expected '{CLOSER[brackets[-1]]}' to close the '{brackets[-1]}' of line {line}"
        return self.source.error(at, f"{wanted}, found '{self.text[at]}'")
