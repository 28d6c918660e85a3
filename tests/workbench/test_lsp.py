"""The language server, through a real client."""

import asyncio
import json
import re
import sys

import pytest
import pytest_lsp
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

import pdlpy
from pdlpy.frontend.grammar import keywords
from pdlpy.rules.rule import terms_in
from pdlpy.rules.terms import plain
from pdlpy.workbench.lsp import cures
from pdlpy.workbench.lsp.documents import Workspace
from pdlpy.workbench.lsp.names import Names
from tests.support import REPOSITORY, TIME_LIMIT

COMMON = "const LEAST = 8\ndef is_big(n) = n >= LEAST\n"
MAIN = """include "common.pdl"
pattern big priority 2 {
  r = arith.cmpi(x: _[M], y) {predicate = "eq"}
  where "😀" != "é", is_big(M), all([n > 0 for n in range(M)])
  annotate r { my.size = "${M + LEAST}" }
}
pattern small priority 1 shadowed_by big {
  r = arith.cmpi(x: _[M], _)
  where M == LEAST
  annotate r { my.small }
}
"""


class Editor:
    def __init__(self, client, folder):
        self.client, self.folder, self.texts = client, folder, {}

    def id(self, name="main.pdl"):
        return lsp.TextDocumentIdentifier((self.folder / name).as_uri())

    def type(self, text, name="main.pdl", saves=False):
        uri = self.id(name).uri
        self.client.diagnostics.pop(uri, None)
        if name in self.texts:
            whole = [lsp.TextDocumentContentChangeWholeDocument(text)]
            version = lsp.VersionedTextDocumentIdentifier(uri=uri, version=2)
            self.client.text_document_did_change(lsp.DidChangeTextDocumentParams(version, whole))
        else:
            item = lsp.TextDocumentItem(uri, "pdlpy", 1, text)
            self.client.text_document_did_open(lsp.DidOpenTextDocumentParams(item))
        self.texts[name] = text
        if saves:
            (self.folder / name).write_text(text)
            self.client.text_document_did_save(lsp.DidSaveTextDocumentParams(self.id(name)))

    async def shown(self, count, name="main.pdl"):
        """Once there are this many diagnostics."""
        async with asyncio.timeout(TIME_LIMIT / 5):
            while len(self.client.diagnostics.get(self.id(name).uri, [None] * 99)) != count:
                await asyncio.sleep(0.02)
        return sorted(self.client.diagnostics[self.id(name).uri], key=lambda one: one.range.start)

    def at(self, before, name="main.pdl"):
        """The place just after this text."""
        lines = self.texts[name][: self.texts[name].index(before) + len(before)].split("\n")
        position = lsp.Position(len(lines) - 1, len(lines[-1].encode("utf-16-le")) // 2)
        return {"text_document": self.id(name), "position": position}

    def edited(self, edits, name="main.pdl"):
        lines = (self.texts.get(name) or (self.folder / name).read_text()).split("\n")
        for edit in sorted(edits, key=lambda edit: edit.range.start, reverse=True):
            start, end = edit.range.start, edit.range.end
            head = lines[start.line].encode("utf-16-le")[: 2 * start.character].decode("utf-16-le")
            tail = lines[end.line].encode("utf-16-le")[2 * end.character :].decode("utf-16-le")
            lines[start.line : end.line + 1] = [head + edit.new_text + tail]
        return "\n".join(lines)


@pytest_lsp.fixture(
    config=pytest_lsp.ClientServerConfig(server_command=[sys.executable, "-m", "pdlpy", "lsp"])
)
async def client(lsp_client: pytest_lsp.LanguageClient):
    abilities = pytest_lsp.client_capabilities("visual-studio-code")
    server = await lsp_client.initialize_session(lsp.InitializeParams(capabilities=abilities))
    assert server.capabilities.text_document_sync.change == lsp.TextDocumentSyncKind.Full
    yield
    await lsp_client.shutdown_session()


@pytest.fixture
def editor(client, tmp_path):
    (tmp_path / "common.pdl").write_text(COMMON)
    (tmp_path / "main.pdl").write_text(MAIN)
    return Editor(client, tmp_path)


@pytest.mark.asyncio
async def test_each_mistake_is_shown_and_has_its_cure(editor):
    right = """include "common.pdl"
pattern a priority 1 { r = arith.addi(x, _)  where "😀" != "é", rank(x) == 1  erase r }
pattern b priority 2 { r = arith.addi(x, _)  where rank(x) == 1 and is_big(2)  erase r }
pattern c priority 3 { r = arith.muli(x, _)  erase r }
pattern d priority 4 { r = arith.addi(x, _)  where is_big(rank(x))  erase r }
pattern e priority 5 { r = arith.cmpi(_, _) {predicate = "eq"}  erase r }
pattern f priority 6 { r = arith.cmpi(_, _) {predicate = "eq"}  where 1 < LEAST  erase r }
"""
    slips = (
        ("== 1  e", "= 1  e"),
        (" and ", " && "),
        ("muli", "mulli"),
        ("is_big(rank", "is_bg(rank"),
    )
    slips += ('"eq"}  e', "eq}  e"), ("< LEAST", "< LEST")
    wrong = right
    for old, new in slips:
        wrong = wrong.replace(old, new)
    editor.type(wrong)
    edits = []
    for diagnostic in await editor.shown(len(slips)):
        asked = lsp.CodeActionParams(
            editor.id(), diagnostic.range, lsp.CodeActionContext([diagnostic])
        )
        first, *_ = await editor.client.text_document_code_action_async(asked)
        edits += first.edit.changes[editor.id().uri]
    assert editor.edited(edits) == right
    editor.type(right)
    await editor.shown(0)


# For each row of the server's table of cures, in order: a slip, and what it becomes.
CURED = [
    ("const A = 1 = 2", "const A = 1 == 2"),
    ("const A = true && true", "const A = true and true"),
    ("const A = true || true", "const A = true or true"),
    ("const A = !true", "const A = not true"),
    ("const A = 1;", "const A = 1"),
    ("const A = 1  # a remark", "const A = 1  // a remark"),
    ("const A = #t.u<1>", "const A = `#t.u<1>`"),
    ("const A = 'b'", 'const A = "b"'),
]


@pytest.mark.parametrize(("row", "texts"), list(zip(cures._CURES, CURED, strict=True)))
def test_each_cure_answers_a_real_message(row, texts):
    wrong, right = texts
    with pytest.raises(pdlpy.PdlError, match=row[0]) as raised:
        pdlpy.parse_patterns(wrong)
    error = raised.value
    (cure,) = cures.cures_for(error.message, wrong, error.location.column - 1)
    assert wrong[: cure.start] + cure.text + wrong[cure.end :] == right


@pytest.mark.asyncio
async def test_an_unsaved_include_counts_and_a_part_is_loaded_with_its_whole(editor):
    editor.type(MAIN)
    editor.type(COMMON.replace("is_big", "is_large"), "common.pdl")
    assert "unknown function 'is_big'" in (await editor.shown(1))[0].message
    (editor.folder / "all.pdl").write_text('const K = 1\ninclude "part.pdl"')
    (editor.folder / "part.pdl").touch()
    editor.type("pattern p priority K { r = t.a()  erase r }", "part.pdl", saves=True)
    assert "no semantics" in (await editor.shown(1, "part.pdl"))[0].message


@pytest.mark.asyncio
async def test_completion_in_a_file_that_does_not_parse(editor):
    for end, wanted, unwanted in [
        ("r = arith.ad", "arith.addi", "math.sin"),
        ("r = arith.cmpi(a, f(b)) {", "predicate", "rank"),
        ("r = arith.cmpi(a, b) {predicate = ", '"slt"', "rank"),
        ('r = stablehlo.compare(a, b) {comparison_direction = "', "GE", '"GE"'),
        ("r = arith.cmpi(left, b)\n  where is", "is_big", "predicate"),
        ("r = arith.cmpi(left, b)\n  where ", "left", "y"),
        ("r = arith.cmpi(left, b)\n  where ", "is_float", "predicate"),
    ]:
        editor.type(f"{MAIN}pattern new priority 3 {{\n  {end}")
        asked = lsp.CompletionParams(**editor.at(editor.texts["main.pdl"]))
        labels = [
            one.label for one in (await editor.client.text_document_completion_async(asked)).items
        ]
        assert wanted in labels and unwanted not in labels, end


@pytest.mark.asyncio
async def test_hover_definition_and_symbols(editor):
    editor.type(MAIN)
    client = editor.client
    for before, words in [
        ("arith.cm", "predicate: "),
        ("{pred", "of arith.cmpi"),
        ('= "e', "slt"),
        ("in ran", "range(an integer) -> a list of integers"),
        ("is_b", "def is_big(n) = n >= LEAST"),
    ]:
        found = await client.text_document_hover_async(lsp.HoverParams(**editor.at(before)))
        assert words in found.contents.value
    for before, name, line, character in [
        ("+ LEA", "common", 0, 6),
        ("is_big(M", "main", 2, 22),
        ("by b", "main", 1, 8),
        ("incl", "common", 0, 0),
    ]:
        found = await client.text_document_definition_async(
            lsp.DefinitionParams(**editor.at(before))
        )
        assert (found.uri, found.range.start) == (
            editor.id(f"{name}.pdl").uri,
            lsp.Position(line, character),
        )
    symbols = await client.text_document_document_symbol_async(
        lsp.DocumentSymbolParams(editor.id())
    )
    assert [symbol.name for symbol in symbols] == ["big", "small"]


@pytest.mark.asyncio
async def test_references_and_rename_cross_includes_and_keep_to_their_scope(editor):
    editor.type(COMMON, "common.pdl")
    client, place = editor.client, editor.at("const LE", "common.pdl")
    asked = lsp.ReferenceParams(context=lsp.ReferenceContext(include_declaration=False), **place)
    assert len(await client.text_document_references_async(asked)) == 3
    renamed = await client.text_document_rename_async(lsp.RenameParams(new_name="FLOOR", **place))
    for name, text in ("main.pdl", MAIN), ("common.pdl", COMMON):
        assert editor.edited(renamed.changes[editor.id(name).uri], name) == text.replace(
            "LEAST", "FLOOR"
        )
    editor.type(MAIN)
    renamed = await client.text_document_rename_async(
        lsp.RenameParams(new_name="R", **editor.at("(M"))
    )
    assert editor.edited(*renamed.changes.values()) == MAIN.replace("M", "R", 4)
    for taken in "y", "LEAST", "f32", "where", "rank", "1x":
        with pytest.raises(JsonRpcException):
            await client.text_document_rename_async(
                lsp.RenameParams(new_name=taken, **editor.at("(M"))
            )


@pytest.mark.asyncio
async def test_a_byte_order_mark_and_a_form_feed_move_no_place(editor):
    editor.type("\ufeffconst A = 1  // \x0c\nconst B = A\n")
    found = await editor.client.text_document_definition_async(
        lsp.DefinitionParams(**editor.at("B = "))
    )
    assert found.range == lsp.Range(lsp.Position(0, 7), lsp.Position(0, 8))


@pytest.mark.asyncio
async def test_formatting(editor):
    editor.type(MAIN.replace("  ", "\t"))
    asked = lsp.DocumentFormattingParams(editor.id(), lsp.FormattingOptions(2, True))
    assert editor.edited(await editor.client.text_document_formatting_async(asked)) == pdlpy.fmt(
        MAIN
    )


@pytest.mark.asyncio
async def test_saving_gives_verdicts_and_an_edit_takes_them_away(editor):
    text = """pattern right priority 3 { r = arith.addi(x, arith.constant() {value = 0})  replace r with x }
pattern wrong priority 2 { r = arith.muli(x, _)  replace r with x }
pattern never priority 1 { r = arith.muli(x, x)  annotate r { my.k } }
"""
    editor.type(text, saves=True)
    found = await editor.shown(3)
    assert [(one.range.start.line, one.severity) for one in found] == [(0, 4), (1, 1), (2, 1)]
    assert all(
        map(str.__contains__, (one.message for one in found), ("proved", "is wrong", "shadowed"))
    )
    editor.type(text + "\n")
    await editor.shown(0)


@pytest.mark.parametrize("library", ["rocm", "cleanup", "demote", "mfma", "cpu_tiles", "wide_int"])
def test_renaming_every_name_of_a_library_keeps_its_rules(library, tmp_path):
    path, workspace = str(tmp_path / "x.pdl"), Workspace()
    old = workspace.buffers[path] = (REPOSITORY / "patterns" / f"{library}.pdl").read_text()
    names, lines = Names(workspace, path), old.split("\n")
    numbers, edits = {}, set()
    for mention in names.mentions():
        declared, place = names.declaration(mention), mention.span.location
        if declared and declared.source.name == path and " " not in mention.name:
            edits.add(
                (
                    place.line - 1,
                    place.column - 1,
                    mention.name,
                    numbers.setdefault(declared, len(numbers)),
                )
            )
    for line, column, name, number in sorted(edits, reverse=True):
        lines[line] = (
            f"{lines[line][:column]}v{hex(number * 7919**3)}{lines[line][column + len(name) :]}"
        )
    before, after = (pdlpy.parse_patterns(text).rules for text in (old, "\n".join(lines)))
    assert len(numbers) > 5 and list(map(summary, before)) == list(map(summary, after))


def summary(rule):
    terms = repr([*map(plain, terms_in((*rule.tests, *rule.actions)))])
    return rule.name, re.sub(r"named\('[^']+'|0x\w+>", "", terms)


def test_the_textmate_grammar_colours_each_keyword():
    grammar = json.loads((REPOSITORY / "editors/vscode/syntaxes/pdlpy.tmLanguage.json").read_text())
    rules = [rule for rule in grammar["repository"]["code"]["patterns"] if "match" in rule]
    coloured = [
        rule["match"] for rule in rules if rule.get("name", "").startswith("keyword.control")
    ]
    assert "where" in keywords()
    assert [word for word in keywords() if not re.match("|".join(coloured), f"{word} x")] == []
    assert all(re.compile(rule["match"]) for rule in rules)
