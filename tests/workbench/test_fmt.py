import random
import re
from functools import cache
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pdlpy
from pdlpy.frontend import syntax
from pdlpy.frontend.format.tokens import Tokens
from pdlpy.frontend.parse import parse_file
from pdlpy.source import Source
from tests.support import REPOSITORY, cli

FILES = sorted(
    path
    for folder in ("patterns", "examples", "benchmarks")
    for path in (REPOSITORY / folder).rglob("*.pdl")
)
MESSY = """

// head


param  t in(1,-2)=1 // one
const LONG_NAME=[ 1,2 ]   // two
for (name,  n) in [
  ("a",   1),  // first
  ("bcd", 20),
] {pattern p_${name} priority n {r=a.b( x:f32[ M,... ] ){k=- 1}->T ^( u ){a.yield(u)}
where M>=n  // why


// then
annotate r{k=[i for i in range(n)]}}} def f( x )=x+1
"""
NEAT = """// head

param t in (1, -2) = 1    // one
const LONG_NAME = [1, 2]  // two
for (name,  n) in [
    ("a",   1),  // first
    ("bcd", 20),
] {
  pattern p_${name} priority n {
    r = a.b(x: f32[M, ...]) {k = -1} -> T ^(u) { a.yield(u) }
    where M >= n  // why

    // then
    annotate r { k = [i for i in range(n)] }
  }
}

def f(x) = x + 1
"""


def test_the_style():
    assert pdlpy.fmt(MESSY) == NEAT == pdlpy.fmt(NEAT)


def test_a_file_keeps_its_line_ends_and_its_mark():
    def saved(text):
        return "\ufeff" + text.replace("\n", "\r\n")

    assert pdlpy.fmt(saved(MESSY)) == saved(NEAT)


def test_the_project_s_files_are_formatted():
    done = cli("fmt", "--check", "patterns", "examples", "benchmarks", cwd=REPOSITORY)
    assert (done.returncode, done.stdout) == (0, "")


def test_the_command_writes_only_what_it_may(tmp_path):
    messy, bad = tmp_path / "a.pdl", tmp_path / "b.pdl"
    messy.write_text(MESSY)
    assert cli("fmt", "--check", messy).returncode == 1 and messy.read_text() == MESSY
    bad.write_text("pattern {")
    done = cli("fmt", bad, messy)
    assert done.returncode == 2 and "b.pdl:1:9: error" in done.stderr
    assert (messy.read_text(), bad.read_text()) == (NEAT, "pattern {")
    assert cli("fmt", "-", input=MESSY).stdout == NEAT


@cache
def items():
    found = []
    for path in FILES:
        found += re.split(r"\n\n(?=pattern|def|const|for|phase|conversion)", path.read_text())
    return [text for text in found if len(text) < 3000]


def tree(text):
    nodes = syntax.descendants(parse_file(Source(text, "")))
    return [
        (
            type(node),
            [
                len(v) if type(v) is tuple else v
                for v in vars(node).values()
                if type(v) in (str, tuple, bool, float)
            ],
        )
        for node in nodes
    ]


def scrambled(text, chooser, gaps):
    """The same tokens, with other gaps. Some tokens end only where the next one starts at once."""
    words, pieces = Tokens(Source(text, "")).words, []
    for word, following in pairwise(words):
        is_tied = word.text in ("_", "...", "insert") or following.text == "..."
        end = word.start + len(word.text)
        gap = " " * (end < following.start) if is_tied else chooser.choice(gaps)
        pieces += word.text, gap.replace("#", str(len(pieces)))
    return "".join(pieces)


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.sampled_from([0, 1, 10]))
def test_any_layout_keeps_its_rules_and_comments_and_settles(seed, rarity):
    chooser = random.Random(seed)
    gaps = [" ", "\t ", "\n", "\n\n  "] * rarity + [" ", " // c# 名\n", "\n\n  // d#\n\n// e#\n"]
    text = scrambled("\n".join(chooser.sample(items(), 2)), chooser, gaps)
    neat = pdlpy.fmt(text)
    assert tree(neat) == tree(text) and pdlpy.fmt(neat) == neat
    assert re.findall(r"// [cde]\d+", neat) == re.findall(r"// [cde]\d+", text)


@pytest.mark.parametrize("seed", range(20))
def test_spaces_make_no_difference(seed):
    chooser = random.Random(seed)
    text = "\n".join(chooser.sample(items(), 3))
    first, second = (pdlpy.fmt(scrambled(text, chooser, [" ", "   ", "\t"])) for _ in range(2))
    assert first == second == pdlpy.fmt(first)
