"""The requests of the Language Server Protocol, on pygls."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from lsprotocol import types as lsp
from pygls import uris
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from pdlpy import files
from pdlpy.dialects.registry import Catalog
from pdlpy.frontend import syntax
from pdlpy.frontend.format import formatted
from pdlpy.frontend.libraries import FOLDER
from pdlpy.frontend.syntax import Span
from pdlpy.source import Location, PdlError
from pdlpy.workbench.lsp import hints
from pdlpy.workbench.lsp.cures import cures_for
from pdlpy.workbench.lsp.diagnostics import Diagnostics
from pdlpy.workbench.lsp.documents import Document, Workspace, included_path
from pdlpy.workbench.lsp.names import Declaring, Mention, Names
from pdlpy.workbench.lsp.places import Places, line_of, path_of_uri
from pdlpy.workbench.lsp.problems import Problem

_SEVERITIES = {
    "error": lsp.DiagnosticSeverity.Error,
    "warning": lsp.DiagnosticSeverity.Warning,
    "note": lsp.DiagnosticSeverity.Information,
    "none": lsp.DiagnosticSeverity.Hint,
}
_SYMBOLS = {
    syntax.Pattern: lsp.SymbolKind.Class,
    syntax.Phase: lsp.SymbolKind.Namespace,
    syntax.Def: lsp.SymbolKind.Function,
    syntax.Constraint: lsp.SymbolKind.Interface,
    syntax.Const: lsp.SymbolKind.Constant,
    syntax.Param: lsp.SymbolKind.Variable,
    syntax.Option: lsp.SymbolKind.Variable,
}


def serve(dialects: Sequence[files.Path], version: str) -> None:
    # Whole texts, since pygls misplaces an edit after a form feed, which it takes to end a line.
    protocol = LanguageServer("pdlpy", version, lsp.TextDocumentSyncKind.Full)
    editor = _Editor(protocol, dialects)
    triggers = lsp.CompletionOptions(trigger_characters=[".", "{", '"'])
    quick_fixes = lsp.CodeActionOptions(code_action_kinds=[lsp.CodeActionKind.QuickFix])
    features: list[tuple[str, Callable[[Any], Any], object]] = [
        (lsp.TEXT_DOCUMENT_DID_OPEN, editor.changed, None),
        (lsp.TEXT_DOCUMENT_DID_CHANGE, editor.changed, None),
        (lsp.TEXT_DOCUMENT_DID_SAVE, editor.saved, None),
        (lsp.TEXT_DOCUMENT_DID_CLOSE, editor.closed, None),
        (lsp.TEXT_DOCUMENT_CODE_ACTION, editor.quick_fixes, quick_fixes),
        (lsp.TEXT_DOCUMENT_COMPLETION, editor.completion, triggers),
        (lsp.TEXT_DOCUMENT_HOVER, editor.hover, None),
        (lsp.TEXT_DOCUMENT_DEFINITION, editor.definition, None),
        (lsp.TEXT_DOCUMENT_REFERENCES, editor.references, None),
        (lsp.TEXT_DOCUMENT_RENAME, editor.rename, None),
        (lsp.TEXT_DOCUMENT_DOCUMENT_SYMBOL, editor.symbols, None),
        (lsp.TEXT_DOCUMENT_FORMATTING, editor.formatting, None),
        (lsp.SHUTDOWN, editor.stop, None),
    ]
    for name, method, options in features:
        protocol.feature(name, options)(partial(method))  # pygls marks it, which a method forbids
    protocol.start_io()


class _Editor:
    def __init__(self, protocol: LanguageServer, dialects: Sequence[files.Path]) -> None:
        self._protocol, self._workspace = protocol, Workspace()
        self._catalog = Catalog(None, dialects)
        self._flags = [f"--dialect={os.fspath(path)}" for path in dialects]
        self._open: dict[str, Diagnostics] = {}
        self._uris: dict[str, str] = {}  # as the editor spells them

    @property
    def _places(self) -> Places:
        return Places(self._protocol.workspace.position_codec, self._workspace.buffers)

    def _document(self, request: Any) -> Document:
        return self._workspace.document(path_of_uri(request.text_document.uri))

    def _cursor(self, request: Any) -> Location:
        return self._places.location(self._document(request), request.position)

    def _uri(self, path: str) -> str:
        return self._uris.get(path) or uris.from_fs_path(path) or path

    def _location(self, span: Span) -> lsp.Location:
        return lsp.Location(
            self._uri(span.source.name), self._places.range(span.location, span.end)
        )

    # The life of a file.

    def changed(self, note: Any) -> None:
        uri, known = note.text_document.uri, self._protocol.workspace
        path = path_of_uri(uri)
        self._workspace.buffers[path], self._uris[path] = known.get_text_document(uri).source, uri
        folders = [folder.uri for folder in known.folders.values()] or filter(
            None, [known.root_uri]
        )
        self._workspace.folders = list(map(path_of_uri, folders))
        if path not in self._open:
            publish = partial(self._publish, uri)
            self._open[path] = Diagnostics(self._workspace, self._catalog, path, publish)
        self._open[path].changed()
        self._tell_those_that_include(path)

    def _tell_those_that_include(self, path: str) -> None:
        for other, diagnostics in self._open.items():
            if other != path:
                seen = self._workspace.with_included([diagnostics.root])
                if any(document.name == path for document in seen):
                    diagnostics.changed()

    def saved(self, note: lsp.DidSaveTextDocumentParams) -> None:
        if diagnostics := self._open.get(path_of_uri(note.text_document.uri)):
            diagnostics.saved(self._flags)

    def closed(self, note: lsp.DidCloseTextDocumentParams) -> None:
        path = path_of_uri(note.text_document.uri)
        if diagnostics := self._open.pop(path, None):
            diagnostics.stop()
            del self._workspace.buffers[path]
            self._publish(note.text_document.uri, [])
            self._tell_those_that_include(path)

    def stop(self, _: None) -> None:
        for diagnostics in self._open.values():
            diagnostics.stop()

    def _publish(self, uri: str, problems: Sequence[Problem]) -> None:
        diagnostics = [
            lsp.Diagnostic(
                self._places.range(one.location, one.end),
                one.message,
                severity=_SEVERITIES[one.level],
                source="pdlpy",
            )
            for one in problems
        ]
        version = self._protocol.workspace.get_text_document(uri).version
        note = lsp.PublishDiagnosticsParams(uri, diagnostics, version)
        self._protocol.text_document_publish_diagnostics(note)

    # Help with writing.

    def quick_fixes(self, request: lsp.CodeActionParams) -> list[lsp.CodeAction]:
        document, actions = self._document(request), []
        for diagnostic in request.context.diagnostics:
            at = self._places.location(document, diagnostic.range.start)
            column = at.column - 1
            for cure in cures_for(diagnostic.message, line_of(document, at.line - 1), column):
                ends = (document.locate(at.offset - column + end) for end in (cure.start, cure.end))
                edit = lsp.TextEdit(lsp.Range(*map(self._places.position, ends)), cure.text)
                changes = lsp.WorkspaceEdit({request.text_document.uri: [edit]})
                kind = lsp.CodeActionKind.QuickFix
                actions.append(lsp.CodeAction(cure.title, kind, [diagnostic], edit=changes))
        return actions

    def completion(self, request: lsp.CompletionParams) -> lsp.CompletionList:
        document, at = self._document(request), self._cursor(request)
        context = hints.Context(document.text[: at.offset])
        start = self._places.position(document.locate(at.offset - len(context.typed)))
        typed = lsp.Range(start, request.position)
        items = [
            lsp.CompletionItem(
                hint.text,
                kind=lsp.CompletionItemKind[hint.kind],
                detail=hint.detail or None,
                text_edit=lsp.TextEdit(typed, hint.text),
            )
            for hint in hints.completions(context, self._catalog, self._names_near(document, at))
        ]
        return lsp.CompletionList(is_incomplete=False, items=items)

    def _names_near(self, document: Document, at: Location) -> Iterator[str]:
        root = self._open[document.name].root if document.name in self._open else None
        yield from Names(self._workspace, document.name, root).near(at.line)

    def hover(self, request: lsp.HoverParams) -> lsp.Hover | None:
        document, at = self._document(request), self._cursor(request)
        rest = next(re.compile(r"[\w$.]*").finditer(document.text, at.offset))
        context = hints.Context(document.text[: rest.end()])
        is_called = document.text.startswith("(", rest.end())
        if (found := self._declared_at(request)) is not None:
            text: str | None = hints.declaration_text(found[2])
        else:
            text = hints.about(context.typed, context, self._catalog, is_called)
        if text is None or context.is_in_comment:
            return None
        return lsp.Hover(lsp.MarkupContent(lsp.MarkupKind.Markdown, text.strip()))

    def formatting(self, request: lsp.DocumentFormattingParams) -> list[lsp.TextEdit] | None:
        document = self._document(request)
        with suppress(PdlError):  # which the diagnostics show
            text = formatted(document)
            whole = self._places.range(document.locate(0), len(document.text))
            return [lsp.TextEdit(whole, text[document.start :])] * (text != document.text)
        return None

    # Names.

    def _declared_at(self, request: Any) -> tuple[Names, Mention, Span] | None:
        names, at = Names(self._workspace, self._document(request).name), self._cursor(request)
        mention = names.at(at.line, at.column)
        declaration = mention and names.declaration(mention)
        return (names, mention, declaration) if mention and declaration else None

    def definition(self, request: lsp.DefinitionParams) -> lsp.Location | None:
        document = self._document(request)
        wanted = re.match(r'\s*include\s*"([^"]*)"', line_of(document, request.position.line))
        if wanted and (path := included_path(wanted[1], document.name)):
            return lsp.Location(self._uri(path), lsp.Range(lsp.Position(0, 0), lsp.Position(0, 0)))
        found = self._declared_at(request)
        return found and self._location(found[2])

    def references(self, request: lsp.ReferenceParams) -> list[lsp.Location] | None:
        if (found := self._declared_at(request)) is None:
            return None
        names, _, declaration = found
        spans = names.references(declaration)
        wants_all = request.context.include_declaration
        return [self._location(span) for span in spans if wants_all or span != declaration]

    def rename(self, request: lsp.RenameParams) -> lsp.WorkspaceEdit:
        try:
            if (found := self._declared_at(request)) is None:
                raise PdlError("there is no name here that a pattern file declares")
            names, mention, declaration = found
            path = declaration.source.name
            is_shipped = path.startswith(os.path.realpath(FOLDER) + os.sep)
            is_own = path in self._open or path.startswith(tuple(self._workspace.folders))
            if is_shipped and not is_own:
                raise PdlError("this name belongs to a shipped library")
            names.require_renamable(mention, declaration, request.new_name)
        except PdlError as error:
            raise JsonRpcException(error.message, lsp.LSPErrorCodes.RequestFailed) from None
        changes: dict[str, list[lsp.TextEdit]] = {}
        for place in map(self._location, names.references(declaration)):
            changes.setdefault(place.uri, []).append(lsp.TextEdit(place.range, request.new_name))
        return lsp.WorkspaceEdit(changes)

    def symbols(self, request: lsp.DocumentSymbolParams) -> list[lsp.DocumentSymbol]:
        return list(self._symbols(self._document(request).items))

    def _symbols(self, items: Sequence[syntax.Item]) -> Iterator[lsp.DocumentSymbol]:
        for item in items:
            inside = getattr(item, "items", ())
            inside = (*item.then, *item.otherwise) if isinstance(item, syntax.Guard) else inside
            if not isinstance(item, Declaring | syntax.Pattern | syntax.Phase):
                yield from self._symbols(inside)
                continue
            source, start, end = item.name.span
            whole, name = (self._location(span).range for span in (item.span, item.name.span))
            children = list(self._symbols(inside)) or None
            kind = _SYMBOLS[type(item)]
            yield lsp.DocumentSymbol(source.text[start:end], kind, whole, name, children=children)
