"""The one style: where each rule of the grammar has its spaces, and where its lines may break.

The author decides only where a blank line stands between statements, which rows a list has if it
starts with a new line, and the columns of a table. A comma after the last entry gives each a line.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from pdlpy.frontend.format.layout import Break, Comments, Group, Hang, Indent, Layout
from pdlpy.frontend.format.tokens import Phrase, Tokens, Word, words_of

Part = Word | Phrase
_LISTS = "list", "tuple", "choices"
_BRACKETED = *_LISTS, "names", "operands", "attributes", "annotation", "postfix"
_HUGGING = *_BRACKETED, "op", "meaning", "call", "typed_call", "subscript", "comprehension"
_ARITHMETIC = "comparison", "bit_or", "bit_xor", "bit_and", "shift", "sum", "product"
_ASSIGNMENTS = "const", "def", "let", "set", "replace", "match", "cast", "attribute"
_ITEMS_WITH_BLOCKS = (
    "pattern",
    "constraint",
    "procedure",
    "family",
    "guard",
    "option",
    "phase",
    "conversion",
)


def file_layout(tokens: Tokens) -> Layout:
    style = _Style(tokens.source.text)
    return Group(*style.statements(tokens.file.parts, tokens.end))


def _rule(part: Part) -> str:
    return part.rule if isinstance(part, Phrase) else ""


def _text(part: Part) -> str:
    return part.text if isinstance(part, Word) else ""


def _first(part: Part) -> Word:
    return next(words_of(part))


def _taken_from(word: Word, is_first: bool = False, is_last: bool = False) -> list[str]:
    """The lines above it. No blank one follows an opening bracket, or leads to a closing one."""
    lines, word.above = word.above, []
    lines = lines[1:] if is_first and lines[:1] == [""] else lines
    return lines[:-1] if is_last and lines[-1:] == [""] else lines


def _plain(lines: Sequence[str]) -> Comments:
    return Comments([line.strip() for line in lines])


def _entries(parts: Sequence[Part]) -> list[list[Part]]:
    """Each with its comma."""
    entries: list[list[Part]] = []
    for part in parts:
        if _text(part) == ",":
            entries[-1].append(part)
        else:
            entries.append([part])
    return entries


class _Style:
    def __init__(self, text: str) -> None:
        self._source = text

    def statements(self, parts: Sequence[Part], closer: Word) -> Iterator[Layout]:
        follows_block = False
        for at, part in enumerate(parts):
            above = _taken_from(_first(part), is_first=not at)
            above = [""] * (follows_block and above[:1] != [""]) + above
            yield from (Break.ALWAYS, _plain(above), self.of(part))
            follows_block = _rule(part) in _ITEMS_WITH_BLOCKS
        yield _plain(_taken_from(closer, is_first=not parts, is_last=True))

    def of(self, part: Part) -> Layout:
        if isinstance(part, Word):
            part.above = list(filter(None, part.above))
            return part
        rule, parts = part.rule, part.parts
        match rule:
            case "items" | "block" | "region_body":
                return self._block(parts, may_be_flat=rule == "region_body")
            case "procedure":
                return self._procedure(parts)
            case "call" | "subscript" | "choices":
                return Group(
                    self.of(parts[0]), " " * (rule == "choices"), self._brackets(rule, parts[1:])
                )
            case _ if rule in _BRACKETED:
                return self._brackets(rule, parts)
            case "comprehension":
                clauses = self._broken_before(parts[1:-1], lambda one: _text(one) in ("for", "if"))
                return self._enclosed(parts[0], [Group(*clauses)], parts[-1])
            case "where" | "require" | "shadowed_by" | "op_list":
                return Group(self.of(parts[0]), " ", Indent(self._filled(_entries(parts[1:]))))
            case "and" | "or":
                return Group(*self._broken_before(parts, lambda one: _text(one) == rule))
            case "explained":
                return Group(*self._broken_before(parts, lambda one: _text(one) == "else"))
            case "choice":
                return Group(*self._arms(part))
            case "family" | "loop":
                return self._loop(parts)
            case _ if rule in _ARITHMETIC:
                links = (
                    Group(Break.SPACE, *self._spaced(parts[at : at + 2]))
                    for at in range(1, len(parts), 2)
                )
                return Group(self.of(parts[0]), Indent(list(links)))
            case (
                "negative" | "inverted" | "negative_choice" | "kept_region" | "spread" | "passed_on"
            ):
                return Group(*self._tight(parts))
            case _ if rule in _ASSIGNMENTS:
                return self._assignment(rule, parts)
        return Group(*self._spaced(parts, rule))

    def _arms(self, choice: Part) -> Iterator[Layout]:
        """A chain of `else if` is flat, and each of its arms has a line."""
        lead: list[Layout] = []
        while isinstance(choice, Phrase) and choice.rule == "choice":
            if_, condition, then, value, else_, choice = choice.parts
            head = *lead, self.of(if_), " ", Indent([self.of(condition)])
            yield Group(*head, Indent([Break.SPACE, *self._spaced([then, value])]))
            yield Break.SPACE
            lead = [self.of(else_), " "]
        yield Group(*lead, self.of(choice))

    def _loop(self, parts: Sequence[Part]) -> Layout:
        """The names head a table's columns, so its rows start under their bracket."""
        for_, names, in_, items, body = parts
        if not (isinstance(names, Phrase) and isinstance(items, Phrase) and items.rule == "list"):
            return Group(*self._spaced(parts))
        head = self._as_written([names]) if _heads(names, items) else self.of(names)
        opener, inside, *end = self._brackets("list", items.parts).parts
        rows = Group(opener, Indent([inside]), *end)
        return Group(self.of(for_), " ", head, " ", self.of(in_), " ", rows, " ", self.of(body))

    def _as_written(self, parts: Sequence[Part], margin: int = 0) -> Word:
        """They stand on one line, and end in a bracket or a comma."""
        first, (*_, last) = _first(parts[0]), words_of(parts[-1])
        text = " " * margin + self._source[first.start : last.start + 1]
        return Word(text, above=list(filter(None, first.above)), after=last.after)

    def _tight(self, parts: Sequence[Part]) -> Iterator[Layout]:
        """A `...` stays apart where it would be read as a part of the token before it."""
        for before, part in zip([None, *parts], parts):
            if before and isinstance(part, Word) and part.text == "...":
                *_, last = words_of(before)
                yield " " * (last.text.endswith(".") or (last.kind == "KEY" and bool(part.after)))
            yield self.of(part)

    def _spaced(self, parts: Sequence[Part], rule: str = "") -> Iterator[Layout]:
        for at, part in enumerate(parts):
            is_named = _rule(part) == "names" and rule in ("def", "constraint", "procedure")
            is_called = _rule(part) == "operands" and rule in ("op", "region")
            yield "" if not at or is_named or is_called or _text(part) == ":" else " "
            if rule == "annotate" and isinstance(part, Phrase) and at == 2:
                part = Phrase("annotation", part.parts)
            yield self.of(part)

    def _broken_before(
        self, parts: Sequence[Part], starts: Callable[[Part], bool]
    ) -> Iterator[Layout]:
        for at, part in enumerate(parts):
            yield "" if not at else Break.SPACE if starts(part) else " "
            yield self.of(part)

    def _assignment(self, rule: str, parts: Sequence[Part]) -> Layout:
        signs = [at for at, part in enumerate(parts) if _text(part) in ("=", "with")]
        if not signs:
            return Group(*self._spaced(parts))
        head, value = parts[: signs[0] + 1], parts[signs[0] + 1 :]
        rest = Group(*self._broken_before(value, lambda one: _text(one) == "or"))
        is_one = not any(_text(part) == "or" for part in value)
        may_hug = is_one and (isinstance(value[0], Word) or _rule(value[0]) in _HUGGING)
        if rule in ("match", "attribute") and may_hug:
            return Group(*self._spaced(head, rule), " ", rest)
        return Group(*self._spaced(head, rule), Hang(rest, may_hug))

    def _block(self, parts: Sequence[Part], may_be_flat: bool = False) -> Layout:
        opener, *inside, closer = parts
        assert isinstance(closer, Word)
        if may_be_flat and len(inside) == 1 and _rule(inside[0]) == "op":
            return self._enclosed(opener, [self.of(inside[0])], closer, Break.SPACE)
        lines = Indent(list(self.statements(inside, closer)))
        return Group(self.of(opener), lines, Break.NOTHING, closer)

    def _procedure(self, parts: Sequence[Part]) -> Layout:
        head, (opener, statements, *returned, closer) = parts[:3], parts[3:]
        assert isinstance(statements, Phrase)
        inside = [*statements.parts, *[Phrase("return", returned)] * bool(returned)]
        return Group(*self._spaced(head, "procedure"), " ", self._block([opener, *inside, closer]))

    def _enclosed(
        self, opener: Part, inside: Sequence[Layout], closer: Part, gap: Break = Break.NOTHING
    ) -> Group:
        assert isinstance(closer, Word)
        last = _plain(list(filter(None, _taken_from(closer))))
        return Group(self.of(opener), Indent([gap, *inside, last]), gap, closer)

    def _entry(self, entry: Sequence[Part]) -> Layout:
        return Group(*map(self.of, entry))

    def _filled(self, entries: Sequence[Sequence[Part]]) -> list[Layout]:
        """As many on each line as fit."""
        first, *others = map(self._entry, entries)
        return [first, *(Group(Break.SPACE, entry) for entry in others)]

    def _brackets(self, rule: str, parts: Sequence[Part]) -> Group:
        opener, entries, closer = parts[0], _entries(parts[1:-1]), parts[-1]
        if not entries:
            return self._enclosed(opener, [], closer)
        if rule in _LISTS and _has_rows(entries):
            return self._enclosed(opener, list(self._rows(entries)), closer, Break.ALWAYS)
        if entries[-1][1:] and (entries[1:] or rule != "tuple"):
            one_a_line = [piece for one in entries for piece in (Break.ALWAYS, self._entry(one))]
            return self._enclosed(opener, one_a_line, closer)
        if all(isinstance(entry[0], Word) for entry in entries):
            return self._enclosed(opener, self._filled(entries), closer)
        listed = [piece for entry in entries for piece in (Break.SPACE, self._entry(entry))][1:]
        gap = Break.SPACE if rule == "annotation" else Break.NOTHING
        return self._enclosed(opener, [Group(*listed)], closer, gap)

    def _rows(self, entries: Sequence[Sequence[Part]]) -> Iterator[Layout]:
        if _is_table(entries):
            yield from self._table(entries)
            return
        for at, entry in enumerate(entries):
            first = _first(entry[0])
            if first.starts_line or not at:
                yield from (Break.ALWAYS, _plain(_taken_from(first, is_first=not at)))
            yield from (" ", self._entry(entry))

    def _table(self, rows: Sequence[Sequence[Part]]) -> Iterator[Layout]:
        """It moves as a whole, with the comments that head its columns."""
        firsts = [_first(row[0]) for row in rows]
        above = [_taken_from(first, is_first=not at) for at, first in enumerate(firsts)]
        indents = (len(line) - len(line.lstrip()) for lines in above for line in lines if line)
        columns = [first.column for first in firsts if first.starts_line]
        firsts[0].column = firsts[0].column if firsts[0].starts_line else columns[0]
        margin = min([*indents, *columns])
        for row, first, lines in zip(rows, firsts, above):
            whole = self._as_written(row, first.column - margin)
            yield from (Break.ALWAYS, Comments([line[margin:] for line in lines]), whole)


def _has_rows(entries: Sequence[Sequence[Part]]) -> bool:
    rows = [entry[0] for at, entry in enumerate(entries) if not at or _rule(entry[0]) in _LISTS]
    return any(_first(row).starts_line for row in rows)


def _is_on_one_line(parts: Sequence[Part]) -> bool:
    _, *words = (word for part in parts for word in words_of(part))
    return not any(word.starts_line or "\n" in word.text for word in words)


def _edges(row: Phrase) -> Iterator[tuple[int, str, int]]:
    """Where each cell but the first starts and ends, from the row's own start."""
    origin = _first(row).column
    for number, (cell, *_) in enumerate(_entries(row.parts[1:-1])[1:]):
        *_, last = words_of(cell)
        yield number, "start", _first(cell).column - origin
        yield number, "end", last.column + len(last.text) - origin


def _is_table(entries: Sequence[Sequence[Part]]) -> bool:
    """Each row has a line of its own, and in most of them some cell has the same edge."""
    edges = Counter[tuple[int, str, int]]()
    for at, (row, *comma) in enumerate(entries):
        if not (isinstance(row, Phrase) and row.rule in _LISTS and _is_on_one_line([row, *comma])):
            return False
        if at and not _first(row).starts_line:
            return False
        edges.update(_edges(row))
    return len(entries) > 1 and 2 * max(edges.values(), default=0) > len(entries)


def _heads(names: Phrase, table: Phrase) -> bool:
    first_row = table.parts[1]
    if not (isinstance(first_row, Phrase) and _is_table(_entries(table.parts[1:-1]))):
        return False
    return _is_on_one_line([names]) and not set(_edges(names)).isdisjoint(_edges(first_row))
