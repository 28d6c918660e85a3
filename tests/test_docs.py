"""The examples in the README and the docs do what they say."""

import os
import re
import subprocess
import sys
from pathlib import Path

import attrs
import pytest

import pdlpy
from pdlpy.dialects import constraints
from pdlpy.dialects.consistency import PAIRWISE
from pdlpy.dialects.tablegen.custom import CUSTOM
from pdlpy.dialects.traits import Traits
from pdlpy.frontend.lower.scope import spellings
from tests.support import REPOSITORY, TIME_LIMIT

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(
            page, marks=[pytest.mark.mlir_headers] * ("pdlpy.dialect(" in page.read_text())
        )
        for page in PAGES
        if blocks(page, "text")
    ],
    ids=lambda page: page.name,
)
def test_python_examples_print_what_the_page_shows(page, capsys, monkeypatch):
    monkeypatch.chdir(REPOSITORY)
    exec("\n".join(blocks(page, "python")), {})
    assert capsys.readouterr().out == "".join(blocks(page, "text"))


@pytest.mark.parametrize(
    "text",
    [text for page in PAGES for text in blocks(page, "pdl")],
    ids=lambda text: re.search(r"pattern (\w+)", text)[1],
)
def test_pattern_examples_load(text):
    patterns = pdlpy.parse_patterns(text)
    assert patterns.names and not patterns.warnings


@pytest.mark.slow
@pytest.mark.parametrize(
    "transcript",
    [text for page in PAGES for text in blocks(page, "console")],
    ids=lambda text: re.findall(r"pdlpy (\w+)", text)[0],
)
def test_commands_print_what_the_pages_show(transcript, tmp_path):
    command, shown = transcript.removeprefix("$ ").split("\n", 1)
    for folder in "patterns", "examples":
        (tmp_path / folder).symlink_to(REPOSITORY / folder)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        command,
        shell=True,
        cwd=tmp_path,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
        timeout=TIME_LIMIT,
    )
    assert re.fullmatch(".*".join(map(re.escape, shown.split("..."))), done.stdout, re.DOTALL), (
        done.stdout
    )


def test_every_function_of_the_language_is_in_its_reference():
    reference = (REPOSITORY / "docs" / "language.md").read_text()
    assert [name for name in spellings() if f"`{name}(" not in reference] == []


def test_the_architecture_page_shows_the_real_tests_of_its_rule():
    page = REPOSITORY / "docs" / "architecture.md"
    (rule,) = pdlpy.parse_patterns(blocks(page, "pdl")[0]).rules
    assert [repr(test.term) for test in rule.tests] == blocks(page, "terms")[0].splitlines()


def test_the_source_files_that_the_architecture_page_names_exist():
    files = [path.as_posix() + "/" * path.is_dir() for path in _tracked_paths()]
    page = (REPOSITORY / "docs" / "architecture.md").read_text()
    named = set(re.findall(r"`([a-z_/]+(?:/|\.py|\.mlir|\.lark))`", page))
    assert len(named) > 50
    assert [name for name in named if not any(path.endswith(f"/{name}") for path in files)] == []


def _tracked_paths():
    for folder in "pdlpy", "tests", "patterns":
        yield REPOSITORY / folder
        yield from (REPOSITORY / folder).rglob("*")


def test_links_lead_to_headings():
    def anchors(page):
        titles = re.findall(r"(?m)^#+ (.*)", page.read_text())
        return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}

    broken = [
        (page.name, target, anchor)
        for page in [*PAGES, REPOSITORY / "CHANGELOG.md"]
        for target, anchor in re.findall(r"\]\(([\w./]*)#([\w-]+)\)", page.read_text())
        if anchor not in anchors(page.parent / target if target else page)
    ]
    assert broken == []


def test_links_lead_to_files():
    links = [
        page.parent / link
        for page in PAGES
        for link in re.findall(r"\]\(([\w./]+)[)#]", page.read_text())
    ]
    assert [link for link in links if not link.exists()] == []


def test_the_manual_of_dialect_files_has_every_word_and_an_example_that_loads(tmp_path):
    page = REPOSITORY / "docs" / "dialects.md"
    words = set(re.findall(r"\w+", page.read_text()))
    internal = {"dictionary_takes_flags", "only_prefixed", "reads_constants"}
    conditions = (
        *constraints._WORDS,
        *constraints._PARTS_OF_TYPES,
        *constraints._PARTS_OF_ATTRIBUTES,
    )
    assert {*CUSTOM, *PAIRWISE, *attrs.fields_dict(Traits), *conditions} - words - internal == set()
    (tmp_path / "toy.dialect").write_text(blocks(page, "dialect")[0])
    text = "%a = t.source : tensor<f32>\n%b = toy.mul %a, %a round zero : tensor<f32>"
    *_, op = pdlpy.parse_ir(text, dialects=tmp_path / "toy.dialect").walk()
    assert op.attributes["rounding"].value == 1
