"""The names, expressions and line breaks of a converted pattern."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, count

from pdlpy.frontend.lower.binding import LIKE_A_DTYPE
from pdlpy.frontend.lower.scope import SHORTHANDS, spellings
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.cursor import STRING
from pdlpy.ir.types import CONTAINERS, SCALAR
from pdlpy.records import frozen
from pdlpy.rules import builtins as fn
from pdlpy.rules.meanings import table
from pdlpy.rules.model import Level, Term
from pdlpy.rules.printer import Printer, mlir_text, string_text, value_text
from pdlpy.rules.rule import Rule
from pdlpy.rules.sorts import ATTR, TYPE, VALUE
from pdlpy.source import printable

WIDTH = 100
KEYWORDS = {
    *("param", "const", "def", "include", "constraint", "pattern", "priority", "shadowed_by"),
    *("for", "in", "if", "then", "else", "where", "root", "let", "set", "do", "annotate"),
    *("replace", "with", "erase", "and", "or", "not", "commutative", "default"),
    *table.KEYWORDS,
}
# A value may have a function's name. These stay free, as converted files already use them.
_FREE = {"abs", "all", "any", "array", "dense", "product", "rounded", "shape", "shaped", "signed"}
_FREE |= {"sqrt", "sum", "unsigned", "wrap", "argument", "argument_count", "arguments", "attrs"}
_FREE |= {
    "only_effects_of",
    "region_count",
    "statement",
    "symbol",
    "terminator",
    "map_dims",
    "viewed",
}
_RESERVED = {*KEYWORDS, *spellings().keys() - _FREE, *CONTAINERS, *SHORTHANDS, "true", "false", "_"}
_WORDS = re.compile(rf"(?:{STRING}|[^ \"])+")
_BRACKETS = re.compile(rf"{STRING}|->|[<>]=|([(\[{{<])|([>}}\])])")
_USUAL_NAMES = {VALUE: "xyzuvw", TYPE: "TUVW"}


@frozen
class Preamble:
    """What the patterns of one file have in common: consts by their text, and defs by name."""

    constants: dict[str, tuple[Attribute, str]]
    definitions: dict[str, str]


def fresh(wanted: str, taken: set[str]) -> str:
    """A name like `wanted` that means nothing else, which is added to `taken`."""
    stem = re.sub(r"\W", "_", wanted, flags=re.ASCII)
    if not stem or stem[0].isdigit() or re.match(r"static_\d", stem):
        stem = f"v_{stem}"
    elif stem in _RESERVED or SCALAR.fullmatch(stem) or LIKE_A_DTYPE.fullmatch(stem):
        stem = f"the_{stem}"
    return untaken(stem, taken)


def untaken(stem: str, taken: set[str]) -> str:
    """The first of `stem`, `stem_2` and so on that is free. It is added to `taken`."""
    options = chain([stem], (f"{stem}_{number}" for number in count(2)))
    name = next(option for option in options if option not in taken)
    taken.add(name)
    return name


class Writer(Printer):
    """Counts the uses of each name. With `needed` of None, every name counts as needed."""

    def __init__(self, rule: Rule, shared: Preamble, needed: Counter[Term] | None) -> None:
        super().__init__({})
        self.shared = shared
        self.needed = needed
        self.uses: Counter[Term] = Counter()
        self.given = Printer(rule.bindings).names
        self._taken = {name for _, name in shared.constants.values()}

    def needs(self, term: Term) -> bool:
        return self.needed is None or term in self.needed

    def name(self, term: Term, usual: str = "") -> str:
        """The name in the user's file goes first. PDLL's output has none."""
        letters = (name for name in _USUAL_NAMES.get(term.sort, "") if name not in self._taken)
        wanted = self.given.get(term) or usual or next(letters, term.sort.name[0])
        name = self.names[term] = fresh(wanted, self._taken)
        return name

    def text(self, term: Term, level: int = Level.CHOICE) -> str:
        self.uses[term] += 1
        if term.is_literal and term.sort is ATTR and term.value.kind == "type":
            return f"as_attr({value_text(term.value.value)})"
        if (
            term.builtin is fn.SAME
            and term.args[0].builtin is fn.CONTAINER
            and level == Level.CHOICE
        ):
            return f"{self.text(term.args[0])} == {term.args[1].value}"
        return super().text(term, level)

    def operand(self, value: Term) -> str:
        """In a list of operands an op stands for its first result, and `op...` for them all."""
        if value.builtin is fn.RESULTS and value.args[1].value == 0 and value.args[0] in self.names:
            return f"{self.text(value.args[0])}..."
        return self.text(value).removesuffix(".0") + ("..." if value.sort.item else "")


def op_name(name: str) -> str:
    return name if re.fullmatch(r"[a-zA-Z]\w*(\.[a-zA-Z_]\w*)+", name) else string_text(name)


def pattern_name(name: str) -> str:
    return name if re.fullmatch(r"[\w.]+", name) and name not in KEYWORDS else string_text(name)


def key_text(key: str) -> str:
    return key if re.fullmatch(r"[a-zA-Z_][\w.]*", key) else string_text(key)


def listed(items: Sequence[str]) -> str:
    plain = len(items) == 1 and not items[0].endswith("...")
    return items[0] if plain else f"({', '.join(items)})"


def call_lines(head: str, items: Sequence[str], tail: str) -> str:
    line = f"  {head}({', '.join(items)}){tail}"
    if len(line) <= WIDTH or not items:
        return line
    inside = f"    {', '.join(items)}"
    if len(inside) > WIDTH:
        inside = "\n".join(f"    {item}," for item in items)
    return f"  {head}(\n{inside}\n  ){tail}"


def filled(first: str, later: str, items: Sequence[str], glue: str) -> Iterator[str]:
    """As many items on each line as fit."""
    line = first + items[0]
    for item in items[1:]:
        if len(line) + len(glue) + len(item) > WIDTH:
            yield line
            line = later + item
        else:
            line += glue + item
    yield line


def comment(text: str) -> str:
    """As `//` lines, for pdlpy or for MLIR. No character of the text can end one."""
    return "\n".join(filled("// ", "// ", printable(text).split(" "), " "))


def attribute_text(head: str, attribute: Attribute, tail: str) -> str:
    """Lines break only at spaces, which MLIR text is read back with, so output stays the same."""
    words = _WORDS.findall(mlir_text(attribute.text) + tail)
    depths: list[int | None] = []
    depth = 0
    for before, word, following in zip(["", *words], words, [*words[1:], ""]):
        is_key = following == "=" or re.match(r"\w+=", word)
        depths.append(depth if is_key and before != "=" else None)
        depth += sum(bool(opens) - bool(closes) for opens, closes in _BRACKETS.findall(word))
    margin = " " * (len(head) - len(head.lstrip()))
    return "\n".join(_wrapped(head, margin + "  ", words, depths))


def _wrapped(head: str, indent: str, words: list[str], depths: list[int | None]) -> Iterator[str]:
    """Breaks before the outermost keys first. `depths` has the nesting of each word that is one."""
    inner = [depth for depth in depths[1:] if depth is not None]
    if len(head + " ".join(words)) <= WIDTH or not inner:
        yield from filled(head, indent, words, " ")
        return
    outermost = min(inner)
    starts = [at for at, depth in enumerate(depths) if not at or depth == outermost]
    for start, end in zip(starts, [*starts[1:], len(words)]):
        yield from _wrapped(
            indent if start else head, indent + "  ", words[start:end], depths[start:end]
        )
