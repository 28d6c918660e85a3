"""A pattern file that includes tuning specs and PDL."""

import pytest

import pdlpy
from tests.frontend.importers.specs import OP, PARAM, contraction, maps, named, spec
from tests.support import cli, rewrite

PDL = 'pdl.pattern @p : benefit(7) { %o = pdl.operation "t.a"\n pdl.rewrite %o { pdl.erase %o } }'
F16_MATMUL = [
    "%b, %m, %n, %k = transform.iree.match.contraction %op, lhs_type = f16, rhs_type = f16,"
    f" output_type = f32, indexing_maps = {maps('mk,nk->mn')} : {OP} -> {PARAM}"
]


@pytest.fixture
def load(tmp_path):
    files = {
        "one.mlir": spec({"a": [named("t.a")], "b": [named("t.b")]}),
        "two.mlir": spec({"a": [named("t.c")], "a_2": [named("t.d")]}),
        "f16.mlir": spec({"any_f16": F16_MATMUL}),
        "odd.mlir": spec({"odd": [f'"transform.odd"(%op) : ({OP}) -> ()'], "b": [named("t.b")]}),
        "rules.mlir": PDL,
        "rules.pdll": "Pattern => erase op<t.a>;",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)

    def load(text, **options):
        (tmp_path / "main.pdl").write_text(text)
        return pdlpy.load_patterns(tmp_path / "main.pdl", **options)

    return load


@pytest.mark.parametrize(
    ("text", "priorities"),
    [
        ('include "one.mlir" include "one.mlir"', {"a": -1, "b": -2}),
        ('include "one.mlir" include "two.mlir"', {"a": -1, "b": -2, "a_3": -3, "a_2": -4}),
        ('const TOP = 30 include "one.mlir" priority TOP', {"a": 31, "b": 30}),
        ('include "rules.mlir" include "one.mlir"', {"p": 7, "a": -1, "b": -2}),
        ('include "rules.mlir" priority 2', {"p": 2}),
        ('include "one.mlir" pattern a priority 0 { o = t.a() }', {"a": 0, "a_2": -1, "b": -2}),
    ],
)
def test_priorities_and_names(load, text, priorities):
    assert {rule.name: rule.priority for rule in load(text).rules} == priorities


def test_an_included_spec_annotates_what_rocm_leaves(load):
    matmul = contraction("f", "mk,nk->mn", ("f16", "f16", "f32"), [(8, 8)] * 3)
    assert rewrite(load('include "rocm" include "f16.mlir"'), matmul)[1].counts == {"any_f16": 1}


def test_check_finds_what_a_spec_hides_of_rocm(load):
    patterns = load('include "rocm" include "f16.mlir" priority 30', params={"arch": "gfx942"})
    found = {(one.kind, one.pattern, one.by) for one in pdlpy.check(patterns).findings if one.fails}
    assert found == {("shadowed", "pingpong_large_f16", ("any_f16",))}


def test_shadowed_by_names_an_entry(load):
    patterns = load('include "one.mlir" pattern p priority -5 shadowed_by a { o = t.a() }')
    assert [one.expected for one in pdlpy.check(patterns).findings] == [True]


def test_an_entry_that_cannot_be_honoured_is_an_error_or_is_skipped(load, tmp_path):
    with pytest.raises(pdlpy.PdlError, match=r"odd.mlir:\d+:\d+: error: cannot honour odd"):
        load('include "odd.mlir"')
    assert load('include "odd.mlir"', skip_unsupported=True).names == ("b",)
    done = cli("check", tmp_path / "main.pdl", "--skip-unsupported")
    assert done.returncode == 0 and "skipped odd" in done.stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('include "rocm" priority 1', "main.pdl:1:9: error: only a tuning spec or a PDL file"),
        ('include "one.mlir" include "one.mlir" priority 1', "main.pdl:1:28: .* already included"),
        ('include "one.mlir" priority "high"', "main.pdl:1:29"),
        ('include "rules.pdll"', "rules.pdll:1:1: error: this is PDLL"),
    ],
)
def test_mistakes(load, text, message):
    with pytest.raises(pdlpy.PdlError, match=message):
        load(text)
