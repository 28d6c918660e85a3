"""The parser's stored tables, trees and rules save time, and never change a result."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import pdlpy
from pdlpy import files
from pdlpy.frontend import cache, grammar, libraries, loader, tree_cache
from pdlpy.frontend.libraries import library_names
from tests.support import EXAMPLE, REPOSITORY, TIME_LIMIT, cli


def apply_in(folder, **variables):
    kept = {k: v for k, v in os.environ.items() if k not in ("HOME", "XDG_CACHE_HOME")}
    environment = kept | {"PYTHONPATH": str(REPOSITORY)} | variables
    done = cli("apply", "rocm", EXAMPLE, cwd=folder, env=environment)
    assert done.returncode == 0 and "4 ops annotated" in done.stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data.replace(b"pattern", b"pattorn"),
        lambda data: data[:-9] + bytes([data[-9] ^ 1]) + data[-8:],
    ],
    ids=["emptied", "cut short", "altered", "one bit"],
)
def test_damaged_entries_are_built_again(tmp_path, damage):
    apply_in(tmp_path, HOME=str(tmp_path))
    damaged = {one: damage(one.read_bytes()) for one in (tmp_path / ".cache" / "pdlpy").iterdir()}
    assert {one.name.partition("-")[0] for one in damaged} == {"tables", "tree", "library"}
    for stored, data in damaged.items():
        stored.write_bytes(data)
    apply_in(tmp_path, HOME=str(tmp_path))
    assert all(stored.read_bytes() != data for stored, data in damaged.items())


@pytest.mark.slow
@pytest.mark.parametrize("variables", [{}, {"HOME": ""}, {"XDG_CACHE_HOME": "relative"}])
def test_without_a_home_nothing_is_stored(tmp_path, variables):
    apply_in(tmp_path, **variables)
    assert os.listdir(tmp_path) == []


@pytest.fixture
def parses(tmp_path, monkeypatch):
    """An empty cache, and a list of the texts that lark is given."""
    monkeypatch.setenv("PDLPY_CACHE", str(tmp_path / "cache" / "pdlpy"))
    monkeypatch.setattr(files, "IMPORTED_AT", float("inf"))
    texts, parse = [], grammar.parse

    def noted(source, start, end, rule):
        texts.append(source.text[start:end])
        return parse(source, start, end, rule)

    monkeypatch.setattr(grammar, "parse", noted)
    return texts


def named(name):
    return f'pattern "{name}" priority 1 {{ o = arith.addi(x, y)\n annotate o {{seen}} }}'


@pytest.mark.slow
@pytest.mark.parametrize("library", library_names())
def test_a_recalled_tree_gives_the_same_rules_without_the_parser(parses, library, monkeypatch):
    def described(rules):
        return [(one.name, str(one.location), [test.term for test in one.tests]) for one in rules]

    monkeypatch.setattr(loader, "is_as_shipped", lambda source: False)
    parsed = pdlpy.load_patterns(library).rules
    assert parses
    parses.clear()
    assert described(pdlpy.load_patterns(library).rules) == described(parsed)
    assert parses == []


def test_a_changed_file_is_parsed_again_even_in_the_same_slot(parses, tmp_path, monkeypatch):
    monkeypatch.setattr(tree_cache, "_SLOTS", 1)
    for name in "one", "two", "one":
        (tmp_path / "rules.pdl").write_text(named(name))
        assert list(pdlpy.load_patterns(tmp_path / "rules.pdl").names) == [name]
    assert len(parses) == 3


def test_a_changed_file_of_pdlpy_outdates_what_was_kept(parses, tmp_path, monkeypatch):
    code = tmp_path / "package" / "inner" / "code.py"
    code.parent.mkdir(parents=True)
    monkeypatch.setattr(libraries, "PACKAGE", str(tmp_path / "package"))
    for text in "old", "newer":
        code.write_text(text)
        for is_first in True, False:
            parses.clear()
            pdlpy.load_patterns("cpu")
            assert bool(parses) is is_first


def test_nothing_is_kept_by_a_run_that_is_older_than_its_files(parses, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "IMPORTED_AT", 0)
    pdlpy.load_patterns("cpu")
    assert not [*tmp_path.glob("cache/pdlpy/tree*"), *tmp_path.glob("cache/pdlpy/library*")]


# In a process of its own, where no term is left from a lowering and strings have other hashes.
COMPARE = """
import sys
from attrs import fields
import pdlpy
from pdlpy.frontend.libraries import open_patterns
from pdlpy.rules.rule import parts_of
from pdlpy.source import Location

def described(part):
    if isinstance(part, Location):
        return str(part)
    return list(map(described, parts_of(part))) or part

def in_full(patterns):
    rules = [[described(getattr(rule, one.name)) for one in fields(type(rule))] for rule in patterns.rules]
    apart = "rules", "reload", "catalog", "origin", "_derived"
    return rules, [getattr(patterns, one.name) for one in fields(type(patterns)) if one.name not in apart]

recalled = {name: pdlpy.load_patterns(name) for name in sys.argv[1:]}
assert "pdlpy.frontend.lower" not in sys.modules
for name, patterns in recalled.items():
    lowered = pdlpy.parse_patterns(open_patterns(name).text, name=f"{name}.pdl")
    assert in_full(patterns) == in_full(lowered) == in_full(patterns.reload({})), name
"""


@pytest.mark.slow
def test_each_recalled_library_is_the_same_as_its_text(parses):
    for library in library_names():
        pdlpy.load_patterns(library)
    command = [sys.executable, "-c", COMPARE, *library_names()]
    subprocess.run(
        command,
        env=os.environ | {"PYTHONHASHSEED": "7"},
        cwd=REPOSITORY,
        check=True,
        timeout=TIME_LIMIT,
    )


def test_a_kept_library_gives_way_to_parameters_and_to_the_users_files(
    parses, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    usual = pdlpy.load_patterns("rocm")
    with pytest.raises(pdlpy.PdlError, match="has no parameter"):
        pdlpy.load_patterns("rocm", {"nothing": 1})
    (tmp_path / "rocm").mkdir()
    (tmp_path / "rocm" / "argmax").write_text(named("mine"))
    assert "mine" in set(pdlpy.load_patterns("rocm").names) - set(usual.names)


@pytest.mark.parametrize("hole", ["${nothing}", "${1 +}", "${1"])
def test_an_error_names_the_file_that_was_given(parses, tmp_path, hole):
    errors = []
    for file in "a.pdl", "b.pdl":
        (tmp_path / file).write_text(named(hole))
        with pytest.raises(pdlpy.PdlError) as caught:
            pdlpy.load_patterns(tmp_path / file)
        errors.append(str(caught.value))
    assert "b.pdl:1:" in errors[1] and errors[1] == errors[0].replace("a.pdl", "b.pdl")


def test_text_that_is_no_file_is_not_kept(parses, tmp_path):
    pdlpy.parse_patterns(named("one"))
    assert not list(tmp_path.glob("cache/pdlpy/tree*"))


def test_writers_of_one_entry_never_mix(parses):
    def keep_and_recall(number):
        contents = bytes([number]) * 100_000
        cache.keep("shared", bytes([number]), contents)
        return cache.recall("shared", bytes([number])) in (contents, None)

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(keep_and_recall, range(16)))
    assert sum(cache.recall("shared", bytes([one])) is not None for one in range(16)) == 1


def test_a_second_run_imports_only_what_it_needs(tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "pdlpy", "apply", "rocm", EXAMPLE]
    environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path), "PYTHONPATH": str(REPOSITORY)}
    for _ in range(2):
        done = subprocess.run(
            command, env=environment, capture_output=True, text=True, check=True, timeout=TIME_LIMIT
        )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "pdlpy.api" in imported
    assert not imported & {
        "lark",
        "z3",
        "networkx",
        "rich",
        "pdlpy.frontend.lint",
        "pdlpy.frontend.lower",
    }
