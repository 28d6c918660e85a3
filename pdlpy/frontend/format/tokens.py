"""A file as a tree with every token, and with each comment tied to the token beside it."""

import re
from collections.abc import Iterator

from attrs import Factory, define
from lark import Token, Tree

from pdlpy.frontend import grammar
from pdlpy.source import Source

_IN_GAP = re.compile(r"//[^\r\n]*|\r\n?|\n")


@define(eq=False)
class Word:
    """A token. `above` has the lines before it that hold a comment, and "" for each gap."""

    text: str
    kind: str = ""
    start: int = 0
    column: int = 0
    starts_line: bool = False
    above: list[str] = Factory(list)  # each with the indentation that it had
    after: str | None = None  # the comment that ends its line


@define(eq=False)
class Phrase:
    """A rule of the grammar."""

    rule: str
    parts: list["Word | Phrase"]


def words_of(part: Word | Phrase) -> Iterator[Word]:
    if isinstance(part, Word):
        yield part
    else:
        for inner in part.parts:
            yield from words_of(inner)


class Tokens:
    def __init__(self, source: Source) -> None:
        self.source, self._end = source, source.start
        self.words: list[Word] = []
        self.file = self._phrase(grammar.parse_with_all_tokens(source))
        self.end = self._word("", "$END", len(source.text))

    @property
    def content(self) -> list[tuple[object, ...]]:
        """All but the layout."""
        return [
            (word.kind, word.text, word.after, *filter(None, map(str.strip, word.above)))
            for word in self.words
        ]

    def _phrase(self, tree: Tree[Token]) -> Phrase:
        start = self.source.start
        parts = [
            self._phrase(child)
            if isinstance(child, Tree)
            else self._word(child.value, child.type, start + (child.start_pos or 0))
            for child in tree.children
        ]
        return Phrase(str(tree.data), parts)

    def _word(self, text: str, kind: str, start: int) -> Word:
        word = Word(text, kind, start, self.source.locate(start).column - 1)
        breaks = 0 if self.words else 1
        for found in _IN_GAP.finditer(self.source.text, self._end, start):
            if found[0][0] != "/":
                breaks += 1
                word.above += [""] * (breaks == 2)
            elif breaks:
                indentation = " " * (self.source.locate(found.start()).column - 1)
                word.above.append(indentation + found[0].rstrip())
                breaks = 0
            else:
                self.words[-1].after = found[0].rstrip()
        word.starts_line, self._end = breaks > 0, start + len(text)
        self.words.append(word)
        return word
