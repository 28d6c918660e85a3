"""The parser's stored tables and the stored rules save time, and never change a result."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from attrs import evolve

import pdlpy
from pdlpy import files
from pdlpy.frontend import cache, formats, grammar, libraries, pickling
from pdlpy.frontend.libraries import library_names
from pdlpy.rules.meanings.table import all_builtins
from tests.frontend.recalled import in_full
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
    assert len(damaged) == 2  # the tables and the rules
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


@pytest.fixture
def load(parses, tmp_path, monkeypatch):
    """Loads twice in an empty folder. The second time must be a hit, and as good as no cache."""
    monkeypatch.chdir(tmp_path)

    def load_twice(*arguments, **options):
        first = pdlpy.load_patterns(*arguments, **options)
        with monkeypatch.context() as patch:
            patch.delattr(formats.Request, "rules")
            recalled = pdlpy.load_patterns(*arguments, **options)
        with monkeypatch.context() as patch:
            patch.setenv("PDLPY_CACHE", "")
            fresh = pdlpy.load_patterns(*arguments, **options)
        assert in_full(first) == in_full(recalled) == in_full(fresh)
        return recalled

    return load_twice


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


def entries(tmp_path):
    """Those with rules. The parser's tables are there only if this process had not built them."""
    return [one for one in tmp_path.glob("cache/pdlpy/*") if b"PatternSet" in one.read_bytes()]


@pytest.mark.slow
@pytest.mark.parametrize("library", library_names())
def test_each_library_is_recalled(load, library):
    assert load(library).name == f"{library}.pdl"


def test_an_edit_that_keeps_the_size_and_the_time_takes_the_old_entrys_place(load, tmp_path):
    for name in "one", "two", "one":
        write("rules.pdl", named(name))
        os.utime("rules.pdl", (0, 0))
        assert load("rules.pdl").names == (name,)
    assert len(entries(tmp_path)) == 1


def test_an_include_of_an_include_may_change_go_and_come_back(load):
    write("rules.pdl", 'include "parts/outer.pdl"')
    write("parts/outer.pdl", 'include "inner.pdl"')
    for name in "one", "two":
        write("parts/inner.pdl", named(name))
        assert load("rules.pdl").names == (name,)
        os.remove("parts/inner.pdl")
        with pytest.raises(pdlpy.PdlError, match=r"outer\.pdl:1:.* cannot read parts/inner"):
            pdlpy.load_patterns("rules.pdl")


def test_a_file_that_appears_shadows_a_library_even_with_the_same_text(load):
    write("rules.pdl", 'include "cpu"')
    assert load("rules.pdl").rules[0].location.file == "cpu.pdl"
    write("cpu", libraries.open_patterns("cpu").text)
    assert load("rules.pdl").rules[0].location.file == "cpu"
    os.remove("cpu")
    assert load("rules.pdl").rules[0].location.file == "cpu.pdl"


def test_a_link_that_becomes_a_copy_is_included_twice(load):
    write("rules.pdl", 'include "a.pdl"\ninclude "b.pdl"')
    write("a.pdl", named("one"))
    os.symlink("a.pdl", "b.pdl")
    assert load("rules.pdl").names == ("one",)
    os.remove("b.pdl")
    write("b.pdl", named("one"))
    with pytest.raises(pdlpy.PdlError, match="duplicate pattern"):
        pdlpy.load_patterns("rules.pdl")


def test_an_included_pipe_is_read_once(parses, tmp_path):
    write(tmp_path / "rules.pdl", 'include "/dev/stdin"')
    for name in "one", "two", "two":
        done = cli("apply", tmp_path / "rules.pdl", EXAMPLE, input=named(name))
        assert done.returncode == 0 and "has no patterns" not in done.stderr


def test_a_recalled_include_is_still_kept_from_being_the_output(parses, tmp_path):
    write(tmp_path / "rules.pdl", 'include "part.pdl"')
    write(tmp_path / "part.pdl", named("one"))
    assert cli("apply", tmp_path / "rules.pdl", EXAMPLE).returncode == 0 and entries(tmp_path)
    done = cli("apply", tmp_path / "rules.pdl", EXAMPLE, "-o", tmp_path / "part.pdl")
    assert "would replace the input" in done.stderr


def test_places_and_warnings_follow_the_spelling_of_the_path(load, tmp_path, monkeypatch):
    text = named("one").replace("addi", "adi")
    for folder in "a", "b":
        write(f"{folder}/rules.pdl", 'include "part.pdl"')
        write(f"{folder}/part.pdl", "\n" * (folder == "b") + text)
    for cwd, spelt, line in [("", "a/", 1), ("", "./a/", 1), ("a", "", 1), ("b", "", 2)]:
        monkeypatch.chdir(tmp_path / cwd)
        patterns = load(f"{spelt}rules.pdl")
        assert patterns.warnings[0].startswith(f"{spelt}part.pdl:{line}:")
        assert str(patterns.rules[0].location).startswith(f"{spelt}part.pdl:{line}:")


def test_a_library_needs_no_working_folder(load, tmp_path, monkeypatch):
    (tmp_path / "gone").mkdir()
    monkeypatch.chdir("gone")
    (tmp_path / "gone").rmdir()
    assert load("rocm").rules


def test_each_value_of_a_parameter_has_its_entry(load, tmp_path):
    write("rules.pdl", "param n = 1\n" + named("p${n}"))
    for given, name in [({}, "p1"), ({"n": 2}, "p2"), ({"n": 1}, "p1")]:
        assert load("rules.pdl", given).names == (name,)
    assert len(entries(tmp_path)) == 3


def test_recalled_rules_are_lowered_again_from_the_text_that_was_loaded(load):
    write("rules.pdl", 'param n = 1\ninclude "part.pdl"')
    write("part.pdl", named("old${n}"))
    patterns = load("rules.pdl")
    write("part.pdl", named("new${n}"))
    assert patterns.reload({"n": "2"}).names == ("old2",)


def test_a_changed_dialect_file_outdates_the_rules(load):
    write("rules.pdl", named("one").replace("arith.addi", "toy.add"))
    for op in "add", "sub":
        write("toy.dialect", f"pdlpy dialect version 1\ndialect toy\nop toy.{op}\n")
        patterns = load("rules.pdl", dialects=["toy.dialect"])
        assert bool(patterns.warnings) is (op == "sub")
        assert patterns.catalog.find(f"toy.{op}").is_known


PDL = """
pdl.pattern @plain : benefit(1) {
  %op = operation "toy.a"
  rewrite %op { erase %op }
}
pdl.pattern @native : benefit(1) {
  %op = operation "toy.b"
  apply_native_constraint "is_fine"(%op : !pdl.operation)
  rewrite %op { erase %op }
}
"""


@pytest.mark.parametrize("file", ["rules.mlir", "including.pdl"])
def test_what_was_skipped_is_told_again_and_only_if_skipping_is_asked_for(load, file):
    write("rules.mlir", PDL)
    write("including.pdl", 'include "rules.mlir"')
    assert "skipped native" in load(file, skip_unsupported=True).skipped[0]
    with pytest.raises(pdlpy.PdlError, match="cannot honour native"):
        pdlpy.load_patterns(file)


def test_rules_with_python_functions_are_neither_recalled_nor_kept(load, tmp_path):
    write("rules.mlir", PDL)
    options = {"skip_unsupported": True, "constraints": {"is_fine": lambda op: True}}
    assert len(pdlpy.load_patterns("rules.mlir", **options).names) == 2
    assert not list(tmp_path.glob("cache/pdlpy/*"))
    assert len(load("rules.mlir", skip_unsupported=True).names) == 1
    assert len(pdlpy.load_patterns("rules.mlir", **options).names) == 2


def test_a_recalled_spec_can_be_converted(load):
    spec = REPOSITORY / "tests" / "fuzzing" / "seeds" / "spec.mlir"
    assert pdlpy.convert(load(spec)) == pdlpy.convert(
        pdlpy.parse_patterns(spec.read_text(), name=str(spec))
    )


def test_every_built_in_can_be_stored():
    builtins = all_builtins()
    assert pickling.loads(pickling.dumps(builtins, []), []) == builtins


def test_what_would_not_come_back_as_it_is_is_not_stored():
    assert pickling.dumps(evolve(all_builtins()[0]), []) is None
    assert pickling.dumps(evolve(pdlpy.parse_attribute("1 : i8"), text="2 : i8"), []) is None
    assert pickling.dumps(evolve(pdlpy.parse_type("i8"), text="no type"), []) is None


@pytest.mark.parametrize(("limit", "value"), [("_MOST_ENTRIES", 3), ("_MOST_BYTES", 3500)])
def test_the_entries_used_longest_ago_make_room(parses, tmp_path, monkeypatch, limit, value):
    monkeypatch.setattr(cache, limit, value)
    folder = tmp_path / "cache" / "pdlpy"
    folder.mkdir(mode=0o700, parents=True)
    write(folder / "notes.txt", "mine")
    os.utime(folder / "notes.txt", (0, 0))
    for name, used in zip("abcd", [9, 1, 2, 3]):
        cache.keep(name, b"", bytes(1000))
        os.utime(cache._path(str(folder), name), (used, 0))
    assert [name for name in "abcd" if cache.recall(name, b"")] == ["a", "c", "d"]
    assert (folder / "notes.txt").exists()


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
    assert not entries(tmp_path)


SEEDS = "rules.pdl", "regions.pdl", "dialect.mlir", "spec.mlir"
# In a process of its own, where no term is left from a lowering and strings have other hashes.
COMPARE = """
import sys
import pdlpy
from tests.frontend.recalled import in_full

recalled = {name: pdlpy.load_patterns(name) for name in sys.argv[1:]}
slow = {"lark", *(f"pdlpy.frontend.{part}" for part in ("lower", "lint", "importers"))}
assert not slow & sys.modules.keys()
for patterns in recalled.values():
    fresh = pdlpy.parse_patterns(patterns.origin.source.text, name=patterns.name)
    assert in_full(patterns) == in_full(fresh), patterns.name
    assert not fresh.reload or in_full(patterns.reload({})) == in_full(fresh), patterns.name
"""


@pytest.mark.slow
def test_each_recalled_file_is_the_same_as_its_text(parses):
    seeds = REPOSITORY / "tests" / "fuzzing" / "seeds"
    names = [*library_names(), *(seeds / name for name in SEEDS), *EXAMPLE.parent.glob("*.pdl")]
    for name in names:
        pdlpy.load_patterns(name)
    subprocess.run(
        [sys.executable, "-c", COMPARE, *names],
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
    assert not entries(tmp_path)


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
