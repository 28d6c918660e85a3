"""Which declaration each name of a pattern file stands for, from the syntax alone.

So it also serves the items that are switched off, and a file with errors. A name in a match that
nothing else declares is declared where it first stands.
"""

from __future__ import annotations

import re
from collections import ChainMap
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from pdlpy.frontend import syntax
from pdlpy.frontend.grammar import keywords
from pdlpy.frontend.lower.scope import WORDS, language_functions
from pdlpy.frontend.parse import split_holes
from pdlpy.frontend.syntax import Span
from pdlpy.ir.types import SCALAR
from pdlpy.source import PdlError
from pdlpy.workbench.lsp.documents import Chunk, Workspace

Declaring = syntax.Const | syntax.Def | syntax.Constraint | syntax.Param | syntax.Option
_Scope = ChainMap[str, Span]
_PATTERN = "pattern "  # before a pattern's name, since those are apart from all others


class Mention(NamedTuple):
    """`declared` is known if that is inside the same item. Else it may be `first`."""

    name: str
    span: Span
    declared: Span | None
    first: Span | None = None


def _span_of(name: syntax.Name) -> Span:
    return name.span._replace(end=name.span.start + len(name.text))


class _Walk:
    """The mentions in one chunk, and the names that it declares for the whole file."""

    def __init__(self, items: Sequence[syntax.Item]) -> None:
        self.mentions: list[Mention] = []
        self.exported: dict[str, Span] = {}
        self.words: set[str] = set()  # the values of parameters
        self.families: list[str] = []  # a regex for the names of each
        self._free: dict[str, Span] = {}  # of the pattern or the like that is being walked
        for item in items:
            if isinstance(item, Declaring) and not isinstance(item, syntax.Option):
                self.exported[item.name.text] = _span_of(item.name)
            self._walk(item, ChainMap())

    def _bind(self, names: syntax.Name | syntax.Names, scope: _Scope) -> None:
        for name in names.names if isinstance(names, syntax.Names) else [names]:
            if name.text != "_":
                declared = scope[name.text] = _span_of(name)
                self.mentions.append(Mention(name.text, _span_of(name), declared))

    def _use(self, name: syntax.Name, scope: _Scope, may_declare: bool = True) -> None:
        may_declare = may_declare and name.text != syntax.CAST_NAME
        first = self._free.setdefault(name.text, _span_of(name)) if may_declare else None
        if name.text != "_":
            self.mentions.append(Mention(name.text, _span_of(name), scope.get(name.text), first))

    def _items(self, items: Iterable[syntax.Item], scope: _Scope) -> None:
        own = {one.name.text: _span_of(one.name) for one in items if isinstance(one, Declaring)}
        self._walk(tuple(items), scope.new_child(own))

    def _pattern_name(self, name: syntax.Text, scope: _Scope, declares: bool) -> None:
        if name.is_quoted or "${" in name.written:
            self._walk(name, scope)
            pieces = re.split(r"\$\{.*\}", name.written.strip('"'))
            self.families += [".*".join(map(re.escape, pieces))] * declares
            return
        self.exported |= {_PATTERN + name.written: name.span} if declares else {}
        self.mentions.append(Mention(_PATTERN + name.written, name.span, None))

    def _walk(self, node: object, scope: _Scope) -> None:
        if isinstance(node, syntax.Item):
            self._free = {}
        match node:
            case tuple():
                for part in node:
                    self._walk(part, scope)
            case syntax.Name():
                self._use(node, scope)
            case syntax.Text() | syntax.Mlir():
                with suppress(PdlError):
                    self._walk(tuple(split_holes(node)) if "${" in node.written else (), scope)
            case syntax.Param() | syntax.Option():
                listed = *node.choices, getattr(node, "default", None)
                self.words.update(one.text for one in listed if isinstance(one, syntax.Name))
                if isinstance(node, syntax.Option):
                    self._bind(node.name, inner := scope.new_child())
                    self._items(node.items, inner)
                else:
                    self.exported[node.name.text] = _span_of(node.name)
                    self._use(node.name, scope)
            case syntax.Def() | syntax.Constraint():
                self._use(node.name, scope)
                self._bind(node.parameters, inner := scope.new_child())
                self._walk((node.body, getattr(node, "value", None)), inner)
            case syntax.Pattern():
                self._pattern_name(node.name, scope, declares=True)
                for name in node.shadowed_by:
                    self._pattern_name(name, scope, declares=False)
                self._walk((node.priority, node.body), scope.new_child())
            case syntax.Family():
                self._walk(node.rows, scope)
                self._bind(node.names, inner := scope.new_child())
                self._items(node.items, inner)
            case syntax.Guard():
                self._walk(node.condition, scope)
                self._items(node.then, scope)
                self._items(node.otherwise, scope)
            case syntax.Phase():
                self._walk(node.name, scope)
                self._items(node.items, scope)
            case syntax.For() | syntax.Comprehension():
                self._walk(node.items, scope)
                self._bind(node.names, inner := scope.new_child())
                inside = node.body if isinstance(node, syntax.For) else (node.condition, node.item)
                self._walk(inside, inner)
            case syntax.If():
                self._walk(node.condition, scope)
                self._walk(node.then, scope.new_child())
                self._walk(node.otherwise, scope.new_child())
            case syntax.Let():
                self._walk(node.value, scope)
                self._bind(node.name, scope)
            case syntax.Match() | syntax.Named():
                self._use(node.name, scope)
                text = node.name.text
                if text not in scope and text != "_":  # it hides a word or a const
                    scope[text] = self._free.setdefault(text, _span_of(node.name))
                    self.mentions[-1] = self.mentions[-1]._replace(declared=scope[text])
                self._walk(tuple(vars(node).values())[2:], scope)
            case syntax.Call():
                self._use(node.name, scope, may_declare=False)
                self._walk((node.arguments, node.results), scope)
            case syntax.OpCall():
                parts = node.name, node.operands, node.attributes, node.results, node.regions
                self._walk(parts, scope)
            case syntax.Insert():
                self._walk((node.target, node.body), scope)
            case syntax.Node() if not isinstance(node, syntax.OpList):
                self._walk(tuple(vars(node).values())[1:], scope)


def _walk_of(chunk: Chunk) -> _Walk:
    walk: _Walk = chunk.names or _Walk(chunk.items)
    chunk.names = walk
    return walk


class Names:
    """Those of one file, which sees what it includes, and what is included beside it."""

    def __init__(self, workspace: Workspace, path: str, root: str | None = None) -> None:
        self._workspace, self.document = workspace, workspace.document(path)
        roots = workspace.includers(path) if root is None else [root]
        seen = *workspace.with_included([path]), *workspace.with_included(roots)
        self._walks = [_walk_of(chunk) for document in seen for chunk in document.chunks]

    @cached_property
    def declared(self) -> dict[str, Span]:
        return {name: span for walk in self._walks[::-1] for name, span in walk.exported.items()}

    @cached_property
    def words(self) -> set[str]:
        return set(WORDS).union(*(walk.words for walk in self._walks))

    def mentions(self) -> Iterator[Mention]:
        return (one for chunk in self.document.chunks for one in _walk_of(chunk).mentions)

    def declaration(self, mention: Mention) -> Span | None:
        is_word = mention.name in self.words or SCALAR.fullmatch(mention.name)
        own = mention.declared or self.declared.get(mention.name)
        return own or (None if is_word else mention.first)

    def at(self, line: int, column: int) -> Mention | None:
        """Both count from 1."""
        for mention in self.mentions():
            place, (_, start, end) = mention.span.location, mention.span
            if place.line == line and 0 <= column - place.column <= end - start:
                return mention
        return None

    def near(self, line: int) -> list[str]:
        """What the file declares, and the names of the item at this line, which may not parse."""
        above = [one for one in self.document.chunks if one.locate(0).line <= line]
        local = []
        for chunk in above[-1:]:
            local += (
                re.findall(r"(?<![\w.])[^\W\d]\w*(?=\s*(?:[=:,)\]]))", chunk.text)
                if chunk.fault
                else []
            )
            local += [one.name for one in _walk_of(chunk).mentions if self.declaration(one)]
        found = dict.fromkeys([*local, *self.declared, *sorted(self.words)])
        return [name for name in found if not name.startswith(_PATTERN) and name != "_"]

    def references(self, declaration: Span) -> list[Span]:
        found = (
            mention.span
            for names in self._that_can_see(declaration)
            for mention in names.mentions()
            if names.declaration(mention) == declaration
        )
        return list(dict.fromkeys(found))

    def _that_can_see(self, declaration: Span) -> list[Names]:
        workspace, path = self._workspace, declaration.source.name
        if declaration not in self.declared.values():
            return [self]
        roots = [path, *workspace.includers(path), self.document.name]
        return [Names(workspace, one.name) for one in workspace.with_included(roots)]

    def require_renamable(self, mention: Mention, declaration: Span, new: str) -> None:
        """Refuses what would change the rules, or might."""
        is_pattern = mention.name.startswith(_PATTERN)
        if not (re.fullmatch(r"[\w.]+", new) if is_pattern else _is_a_name(new)):
            raise PdlError(f"'{new}' cannot be a name")
        wanted, old = _PATTERN * is_pattern + new, mention.name.removeprefix(_PATTERN)
        chunks = {span.source for span in self.references(declaration)}
        is_local = declaration not in self.declared.values()
        for names in self._that_can_see(declaration):
            for chunk in names.document.chunks:
                if chunk.fault and not is_local and old in chunk.text:
                    raise PdlError(f"first mend the syntax error at {chunk.fault.location}")
                is_near = chunk in chunks or not is_local
                is_taken = is_near and any(one.name == wanted for one in _walk_of(chunk).mentions)
                is_taken |= is_pattern and any(
                    re.fullmatch(one, new) for one in _walk_of(chunk).families
                )
                if is_taken or wanted in names.declared or wanted in names.words:
                    raise PdlError(f"'{new}' is taken")


def _is_a_name(text: str) -> bool:
    if not re.fullmatch(r"[^\W\d]\w*", text) or SCALAR.fullmatch(text) or text == "_":
        return False
    return text not in keywords() and text not in language_functions()
