"""A position in MLIR text that can step over one type, attribute or dictionary."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import TypeVar

from pdlpy import limits
from pdlpy.records import frozen
from pdlpy.source import PdlError, shorten

T = TypeVar("T")

# A group that repeats possessively is written `(?>...)*+`. With `(?:...)*+`, Python 3.11.0 to
# 3.11.4 go on from wherever the last, failed repetition stopped.
# The closing quote is optional so that a search never restarts inside an unclosed string.
STRING = r'"(?>[^"\\\n]++|\\.)*+"?'
COMMENT = r"//[^\r\n]*+"
TRIVIA = rf"\s*+(?>{COMMENT}\s*+)*+"
VALUE_NAME = r"%(?:\d++|[\w$.-]++)"
VALUE = rf"{VALUE_NAME}(?>{TRIVIA}\#\d++)?"
# A search is several times as fast if each of its choices begins with a literal character.
DIALECT_HEAD = r"\#[\w$.-]++<|![\w$.-]++<"  # how a dialect's attribute or type with a body starts
BRACKET = r"->|=>|<=|\(|\[|\{|<|>|\}|\]|\)"  # or what only looks like one
NUMBER = rf"(?:-{TRIVIA})?(?:0x[0-9a-fA-F]++|\d++(?:\.\d*+(?:[eE][-+]?\d++)?)?)"
CLOSER = {"(": ")", "[": "]", "{": "}", "<": ">"}
_OPENERS = tuple(CLOSER)

WORD = re.compile(r"[^\W\d][\w$.]*+")
QUOTED = re.compile(r'"(?>[^"\\\n]++|\\.)*+"')
SYMBOL = re.compile(rf"@(?:[\w$.-]++|{STRING})(?>::@(?:[\w$.-]++|{STRING}))*+")
# Text that a search for the end of some brackets can pass over in one step: it has no value, brace
# or comment, and its own brackets are shallow and pair up. That is most of any type or attribute.
_FLAT = r'[^][(){}<>"%/\r\n]'
_LISTS = rf'\({_FLAT}*+\)|\[{_FLAT}*+\]|"[^"\\\n]{{0,200}}+"'  # weights have a quicker way
_ANGLED = rf"<(?!=)(?>{_FLAT}++|{_LISTS}|<(?!=){_FLAT}*+(?<![-=])>|(?<=-)>)*+(?<![-=])>"
INERT = re.compile(rf"(?>{_FLAT[:-1]}#!=-]++|(?:[#!][\w$.-]++)?{_ANGLED}|{_LISTS}|[-=](?!>))*+")
INERT_DEPTH = 2
_TRIVIA = re.compile(TRIVIA)
_NOT_TRIVIA = frozenset(map(chr, range(ord("!"), ord("~")))) - {"/"}
_NUMBER = re.compile(NUMBER)
_NAMED = re.compile(r"[#!][\w$.-]++|[^\W\d][\w$.]*+")
_PLAIN_TYPE = re.compile(r"[a-z]\w*+(?:<[\w?]++>|(?![\w$.]|\s*+<))")
_LONG_DATA = 10_000  # characters
_BRACKET = re.compile(rf"{STRING}|{COMMENT}|{DIALECT_HEAD}|{BRACKET}")
_DIALECT_HEAD = re.compile(DIALECT_HEAD)
_LONGEST_NAME = 200
_BRACKET_IN_BODY = re.compile(rf"{STRING}|->|\(|\[|\{{|<|>|\}}|\]|\)")
_SPACE = re.compile(rf"(?P<string>{STRING})|(?P<head>{DIALECT_HEAD})|(?>\s++|{COMMENT})++")
# A `//` that the body's closing bracket follows on its line, as in a URL, starts no comment.
_SPACE_IN_BODY = re.compile(rf"({STRING})|(?>\s++|{COMMENT}(?=[\r\n]))++")
_ESCAPE = re.compile(rb"\\([0-9a-fA-F]{2}|.)")
_NEEDS_ESCAPE = re.compile(r'["\\\x00-\x1f\x7f\ud800-\udfff]')


class MalformedError(PdlError):
    """Text is not what was expected. Whoever knows its place raises an error with that instead."""


class LimitError(MalformedError):
    """Text is past a limit, so trying another reading of it is pointless."""


@frozen
class AttributeText:
    """An attribute's text, and the span of its ` = value` after the key."""

    text: str
    start: int
    end: int
    key_start: int = -1

    @property
    def is_written(self) -> bool:
        """False for one that a custom form implies, or spells in its own way."""
        return self.start >= 0


class Cursor:
    """Always rests on a token; `last` is where the token before it ended."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.move(0)

    def move(self, pos: int) -> None:
        self.last = self.pos = pos
        if self.text[pos : pos + 1] not in _NOT_TRIVIA:
            self.pos = _TRIVIA.match(self.text, pos).end()  # type: ignore[union-attr]

    def at(self, start: str | tuple[str, ...]) -> bool:
        return self.text.startswith(start, self.pos)

    def accept(self, literal: str) -> bool:
        if not self.text.startswith(literal, self.pos):
            return False
        end = self.pos + len(literal)
        if literal[-1].isalpha():
            following = self.text[end : end + 1]
            if following.isalpha() or following == "_":
                return False
        self.move(end)
        return True

    def fail(self, wanted: str) -> MalformedError:
        found = shorten(self.text[self.pos : self.pos + 50], 30)
        return MalformedError(f"expected {wanted}, found {repr(found) if found else 'nothing'}")

    def expect(self, literal: str) -> None:
        if not self.accept(literal):
            raise self.fail(f"'{literal}'")

    def take(self, pattern: re.Pattern[str]) -> str | None:
        found = pattern.match(self.text, self.pos)
        if found is None:
            return None
        self.move(found.end())
        return found.group()

    def need(self, pattern: re.Pattern[str], wanted: str) -> str:
        text = self.take(pattern)
        if text is None:
            raise self.fail(wanted)
        return text

    @property
    def done(self) -> bool:
        return self.pos >= len(self.text)

    def finish(self) -> None:
        if not self.done:
            raise self.fail("no more text")

    def brackets(self) -> str:
        """Step over the bracket at the cursor and all that it holds."""
        start = self.pos
        if not self.at(_OPENERS):
            raise self.fail("a bracket")
        end = _end_of_weights(self.text, start) or _end_of_inert(self.text, start)
        if end or (self._at_dialect_body() and (end := dialect_body_end(self.text, start))):
            self.move(end)
            return self.text[start:end]
        waiting: list[str] = []
        pos = start
        while found := _BRACKET.search(self.text, _past_inert(self.text, pos, len(waiting))):
            token, pos = found.group(), found.end()
            if token[0] in "#!":
                if end := dialect_body_end(self.text, pos - 1, len(waiting)):
                    pos = end
                    continue
                token = "<"
            if token in CLOSER:
                waiting.append(CLOSER[token])
                if len(waiting) > limits.ATTRIBUTE_DEPTH:
                    limit = limits.ATTRIBUTE_DEPTH
                    raise LimitError(f"a type or attribute nests deeper than the limit of {limit}")
            elif waiting and token == waiting[-1]:
                waiting.pop()
                if not waiting:
                    self.move(found.end())
                    return self.text[start : self.last]
            elif token in ")]}":
                break
        raise MalformedError(f"'{self.text[start]}' is never closed")

    def _at_dialect_body(self) -> bool:
        """At a `<` after a dialect's name for an attribute or a type, or with that left out."""
        text, pos = self.text, self.pos
        nearby = max(0, pos - _LONGEST_NAME)
        sigil = max(text.rfind("#", nearby, pos), text.rfind("!", nearby, pos))
        return self.at("<") if pos == 0 else bool(_DIALECT_HEAD.fullmatch(text, sigil, pos + 1))

    def separated(self, opener: str, item: Callable[[], T]) -> list[T]:
        self.expect(opener)
        items: list[T] = []
        while not self.accept(CLOSER[opener]):
            if items:
                self.expect(",")
            items.append(item())
        return items

    def type(self) -> str:
        if plain := self.take(_PLAIN_TYPE):
            return plain
        start = self.pos
        if self.at("("):
            self.brackets()
            self.expect("->")
            if self.at("("):
                self.brackets()
                return self.text[start : self.last]
        if self.at("#"):
            raise self.fail("a type")
        self.need(_NAMED, "a type")
        if self.at("<"):
            self.brackets()
        return self.text[start : self.last]

    def types(self) -> list[str]:
        """One type, or any number in parentheses."""
        return self.separated("(", self.type) if self.at("(") else [self.type()]

    def attribute(self) -> str:
        start = self.pos
        if self.at(("[", "{")):
            return self.brackets()
        if self.at(("(", "!")):
            return self.type()
        if symbol := self.take(SYMBOL):
            return symbol
        if not (self.take(_NUMBER) or self.take(QUOTED)):
            name = self.need(_NAMED, "an attribute")
            if name in ("loc", "distinct"):
                self.brackets()
            if self.at("<"):
                self.brackets()
            if name[0] != "#" and name not in ("dense", "dense_resource", "sparse"):
                return self.text[start : self.last]
        if self.accept(":"):
            self.type()
        return self.text[start : self.last]

    def key(self) -> str:
        quoted = self.take(QUOTED)
        return unquote(quoted) if quoted else self.need(WORD, "an attribute name")

    def entries(self, opener: str = "{") -> dict[str, AttributeText]:
        def entry() -> tuple[str, AttributeText]:
            key_start, key, start = self.pos, self.key(), self.last
            text = self.attribute() if self.accept("=") else "unit"
            return key, AttributeText(text, start, self.last, key_start)

        return dict(self.separated(opener, entry))


def _end_of_inert(text: str, opener: int) -> int | None:
    end = INERT.match(text, opener + 1).end()  # type: ignore[union-attr]
    is_closed = text[end : end + 1] == CLOSER[text[opener]] and not text.startswith("<=", opener)
    return end + 1 if is_closed else None


def _end_of_weights(text: str, opener: int) -> int | None:
    """Where a long `dense<...>` of plain numbers ends. Counting is far quicker than a search."""
    if len(text) < _LONG_DATA or not text.startswith("dense<", opener - len("dense")):
        return None
    end = text.find(">", opener)
    if end - opener < _LONG_DATA or any(text.find(mark, opener + 1, end) > 0 for mark in "</{"):
        return None
    counts = [text.count(mark, opener, end) for mark in '[]()"']
    is_whole = counts[0] == counts[1] and counts[2] == counts[3] and counts[4] in (0, 2)
    return end + 1 if is_whole else None


def dialect_body_end(text: str, opener: int, depth: int = 0) -> int | None:
    """Where the body of a dialect's attribute or type ends, given the place of its `<`.

    MLIR only counts the brackets outside strings here. The rest is the dialect's own text, in
    which `%x` is no value. None if the brackets do not pair up within the limit of nesting, of
    which the brackets around the attribute have taken `depth`.
    """
    waiting: list[str] = []
    pos = opener
    while found := _BRACKET_IN_BODY.search(text, pos):
        token = found.group()
        if token in CLOSER:
            waiting.append(CLOSER[token])
            if depth + len(waiting) > limits.ATTRIBUTE_DEPTH:
                return None
        elif token in ">)]}":
            if token != waiting.pop():
                return None
            if not waiting:
                return found.end()
        pos = _past_inert(text, found.end(), depth + len(waiting))
    return None


def _past_inert(text: str, pos: int, depth: int) -> int:
    if not 0 < depth <= limits.ATTRIBUTE_DEPTH - INERT_DEPTH:
        return pos
    return INERT.match(text, pos).end()  # type: ignore[union-attr]


def one_line(text: str) -> str:
    """Without comments, and with each run of white space outside strings as one space."""
    if len(text) > _LONG_DATA and not any(mark in text for mark in ("  ", "\n", "\r", "\t", "//")):
        return text.strip()
    if '"' not in text and "//" not in text:
        return " ".join(text.split())
    pieces, pos = [], 0
    while found := _SPACE.search(text, pos):
        pieces.append(text[pos : found.start()])
        pos = found.end()
        if found["head"] and (end := dialect_body_end(text, pos - 1)):
            body, pos = text[found.start() : end], end
            pieces.append(_SPACE_IN_BODY.sub(lambda space: space[1] or " ", body))
        else:
            pieces.append(found["string"] or found["head"] or " ")
    return ("".join(pieces) + text[pos:]).strip()


def integer(text: str) -> int:
    if len(text) > limits.NUMBER_DIGITS:
        raise LimitError(f"a number is longer than the limit of {limits.NUMBER_DIGITS} digits")
    return int(text, 16 if "x" in text else 10)


def _bytes(text: str) -> bytes:
    try:
        return text.encode("utf-8", "surrogateescape")
    except UnicodeError as error:
        raise MalformedError("a string is not valid Unicode") from error


def unquote(literal: str) -> str:
    if "\\" not in literal:
        return literal[1:-1]
    return _ESCAPE.sub(_unescaped, _bytes(literal[1:-1])).decode("utf-8", "surrogateescape")


def _unescaped(found: re.Match[bytes]) -> bytes:
    code = found.group(1)
    if len(code) == 2:
        return bytes([int(code, 16)])
    return {b"n": b"\n", b"t": b"\t"}.get(code, code)


def escape(text: str) -> str:
    return _NEEDS_ESCAPE.sub(lambda found: f"\\{_bytes(found.group())[0]:02X}", text)


@lru_cache(maxsize=1024)
def quote(text: str) -> str:
    return f'"{escape(text)}"'


def spell_key(key: str) -> str:
    return key if key.isascii() and WORD.fullmatch(key) else quote(key)
