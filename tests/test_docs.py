"""The examples in the README and the docs do what they say."""

import os
import re
import subprocess
import sys
from argparse import ArgumentParser
from pathlib import Path

import attrs
import pytest

import pdlpy
from pdlpy.cli import arguments
from pdlpy.dialects import constraints
from pdlpy.dialects.consistency import PAIRWISE
from pdlpy.dialects.tablegen.custom import CUSTOM
from pdlpy.dialects.traits import Traits
from pdlpy.frontend.lower.scope import spellings
from tests.support import REPOSITORY, TIME_LIMIT

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]
TUTORIAL = REPOSITORY / "docs" / "tutorial.md"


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


def replay(transcript, folder, stderr):
    """Runs a command, and compares its output with what is shown, where `...` is any text."""
    command, shown = transcript.removeprefix("$ ").split("\n", 1)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        command,
        shell=True,
        cwd=folder,
        env=os.environ | {"PATH": path},
        stdout=subprocess.PIPE,
        stderr=stderr,
        text=True,
        timeout=TIME_LIMIT,
    )
    assert re.fullmatch(".*".join(map(re.escape, shown.split("..."))), done.stdout, re.DOTALL), (
        done.stdout
    )
    return done.returncode


@pytest.mark.slow
@pytest.mark.parametrize(
    "transcript",
    [text for page in PAGES if page != TUTORIAL for text in blocks(page, "console")],
    ids=lambda text: re.findall(r"pdlpy (\w+)", text)[0],
)
def test_commands_print_what_the_pages_show(transcript, tmp_path):
    for folder in "patterns", "examples":
        (tmp_path / folder).symlink_to(REPOSITORY / folder)
    replay(transcript, tmp_path, subprocess.PIPE)


@pytest.mark.slow
def test_the_tutorial_works_in_an_empty_folder(tmp_path):
    """A block is a command, or else the file whose name ends the sentence before it."""
    steps = re.findall(r"(?ms)(?:`([\w.]+)`:\n\n)?^```(\w*)\n(.*?)^```", TUTORIAL.read_text())
    assert sum(language == "console" for _, language, _ in steps) > 5
    for name, language, text in steps:
        if language == "console":
            assert replay(text, tmp_path, subprocess.STDOUT) == (1 if ": error: " in text else 0)
        else:
            assert name, text
            (tmp_path / name).write_text(text)


def test_the_testing_page_shows_its_real_test_file():
    shown = blocks(REPOSITORY / "docs" / "testing.md", "mlir")[0]
    assert shown == (REPOSITORY / "examples" / "tests" / "zeros.mlir").read_text()


def test_the_reference_groups_the_commands_as_the_help_does():
    reference = (REPOSITORY / "docs" / "commands.md").read_text()
    groups = {
        section.partition("\n")[0].lower(): names
        for section in reference.split("\n## ")
        if (names := re.findall(r"(?m)^### (\w+)$", section))
    }
    assert groups == {title.lower(): list(group) for title, group in arguments._GROUPS.items()}


@pytest.mark.parametrize("command", arguments._COMMANDS)
def test_the_reference_has_each_flag_of_a_command_and_no_other(command):
    def flags_in(text):
        return set(re.findall(r"(?<![\w-])--?[a-zA-Z][\w-]*", text))

    reference = (REPOSITORY / "docs" / "commands.md").read_text()
    synopsis = re.search(rf"(?s)### {command}\n\n```\n(.*?)```", reference)[1]
    table = reference.partition("## Common flags")[2].partition("\n## ")[0]
    common = flags_in(" ".join(re.findall(r"(?m)^\| `(\S+)", table)))
    parser = ArgumentParser(add_help=False)
    arguments._COMMANDS[command][1](parser)
    flags = {
        action.option_strings[-1]: action for action in parser._actions if action.option_strings
    }
    loads_rules = any(action.dest == "patterns" for action in parser._actions)
    assert flags_in(synopsis) <= set(flags)
    assert set(flags) - flags_in(synopsis) <= (common if loads_rules else set())
    for flag, action in flags.items():
        assert not action.choices or f"{flag} {'|'.join(action.choices)}]" in synopsis


def test_the_index_has_every_page():
    index = REPOSITORY / "docs" / "README.md"
    linked = set(re.findall(r"\]\((\w+\.md)", index.read_text()))
    assert {page.name for page in index.parent.glob("*.md")} - linked == {index.name}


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
