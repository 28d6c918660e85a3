"""With `ukernels=argmax`, rocm.pdl gives an argmax the kernel that IREE gives it."""

from functools import cache
from itertools import product

import pytest

import pdlpy
from tests.against_iree.argmaxes import Argmax, by_iree, descriptors, function, module
from tests.against_iree.iree_tools import CHIPS, reprinted
from tests.support import cli, rewrite, run

WINS = "ori(ogt(x, best), une(x, x))"
TIES = "andi(oeq(x, best), slt(i, at))"


def selecting(wins=WINS, ties=TIES, moves="ori({wins}, {ties})", **rest):
    index = f"select({moves.format(wins=wins, ties=ties)}, i, at)"
    return Argmax(f"select({wins}, x, best)", index, **rest)


def converting(cast, **rest):
    return Argmax(f"maximumf({cast}(x), best)", f"select(ogt({cast}(x), best), i, at)", **rest)


STYLES = Argmax(), selecting()
PAIRS = "x, best", "best, x"
TESTS = "ogt", "oge", "olt", "ole", "ugt"
SHAPES = "1000", "?", "4x?", "?x?", "4x1", "4x0", "1x1x1x?", "2x3x4x5x6x7x64"
CASES = {
    "dtypes": [
        style._replace(dtype=dtype, index_type=index, returned=returned)
        for style, dtype, index, returned in product(
            STYLES, ("f16", "bf16", "f32", "f64"), ("i16", "i32", "i64"), ((1,), (0,), (0, 1))
        )
    ],
    "shapes": [
        style._replace(shape=shape, axis=axis, input_order=read, output_order=written)
        for style, shape, axis, read, written in product(STYLES, SHAPES, (0, -1), (1, -1), (1, -1))
    ],
    "maximum": [
        Argmax(f"{op}({operands})", f"select({test}({compared}), {picked})")
        for op, operands, test, compared, picked in product(
            ("maximumf", "maxnumf", "minimumf"), PAIRS, TESTS, PAIRS, ("i, at", "at, i")
        )
    ],
    "select": [
        selecting(wins.format(f"{test}({compared})"), ties, moves)
        for wins, test, compared, ties, moves in product(
            ("{}", "ori({}, une(x, x))", "ori(une(x, x), {})", "ori({}, une(best, best))"),
            ("ogt", "oge", "olt"),
            PAIRS,
            (TIES, "andi(slt(i, at), oeq(x, best))", "andi(oeq(x, best), slt(at, i))"),
            ("ori({wins}, {ties})", "ori({ties}, {wins})", "{wins}"),
        )
    ],
    "details": [
        style._replace(**change)
        for style in STYLES
        for change in (
            *({"start": one} for one in ("0.0", "argument", "0x7F800000", "0xFFC00000")),
            {"start": "0xFF7FFFFF"},
            {"first_index": "empty"},
            {"position": "index_castui"},
            {"counted_axis": 0},
            {"value": "maximumf(x, x)"},
            {"index": "select(ogt(negf(x), best), i, at)"},
        )
    ],
    "widened": [
        converting("extf", dtype="f16", best_type="f32"),
        converting("extf", dtype="bf16", best_type="f32", index_type="i32"),
        converting("extf", best_type="f64"),
        converting("extf", dtype="f8E5M2", best_type="f32"),
        Argmax(index="select(ogt(extf(x), extf(best)), i, at)"),
        selecting(wins="ori(ogt(extf(x), extf(best)), une(x, x))"),
        Argmax(
            "select(ori(ogt(extf(x), best), une(extf(x), extf(x))), extf(x), best)",
            selecting().index.replace("(x", "(extf(x)").replace(" x)", " extf(x))"),
            dtype="f16",
            best_type="f32",
        ),
    ],
}


@cache
def rocm(chip="gfx942", ukernels="argmax"):
    return pdlpy.load_patterns("rocm", {"arch": chip, "ukernels": ukernels})


def by_pdlpy(text, patterns):
    output, result = rewrite(patterns, text)
    assert result.settled and not result.refused and not result.ties
    return descriptors(reprinted(output, generic=False))


@pytest.mark.slow
@pytest.mark.parametrize("chip", CHIPS)
@pytest.mark.parametrize("group", CASES)
def test_sets_the_descriptor_that_iree_sets(group, chip):
    cases = CASES[group]
    expected, found = by_iree(cases, chip), by_pdlpy(module(cases), rocm(chip))
    rows = zip(cases, found, expected, strict=True)
    assert [row for row in rows if row[1] != row[2]] == []
    assert None in expected and any(expected) == (chip == "gfx942")


@pytest.mark.parametrize("generic", [False, True])
def test_reads_the_ops_as_iree_prints_them(generic):
    text = reprinted(module(CASES["dtypes"]), generic=generic)
    assert by_pdlpy(text, rocm()) == by_iree(CASES["dtypes"], "gfx942")


def test_an_argmin_is_never_taken():
    bodies = (
        Argmax("minimumf(x, best)", "select(olt(x, best), i, at)"),
        Argmax("minimumf(x, best)", "select(ogt(best, x), i, at)"),
        Argmax("minimumf(x, best)", "select(ogt(x, best), at, i)"),
        Argmax("maximumf(negf(x), best)", "select(ogt(negf(x), best), i, at)"),
        selecting(wins="ori(olt(x, best), une(x, x))"),
        selecting(wins="ori(ogt(best, x), une(x, x))"),
    )
    cases = [one._replace(start=start) for one in bodies for start in ("0x7F800000", "0xFF800000")]
    assert by_pdlpy(module(cases), rocm()) == [None] * len(cases)


def test_what_a_kernel_would_compute_wrongly_is_left_although_iree_takes_it():
    cases = [
        converting("truncf", best_type="f16"),
        Argmax(index="select(ogt(truncf(x), truncf(best)), i, at)"),
        converting("extf", dtype="f16", best_type="f32", returned=(0, 1)),
        Argmax(first_index="-1"),
        Argmax(first_index="argument"),
        Argmax(shape="4x3x64", kept=(1,)),
    ]
    assert all(by_iree(cases, "gfx942"))
    assert by_pdlpy(module(cases), rocm()) == [None] * len(cases)


def test_a_veto_stays_although_iree_overwrites_it():
    cases = [Argmax(attributes='iree_codegen.ukernel = "none"')]
    assert "argmax_f32i64" in by_iree(cases, "gfx942")[0]
    assert by_pdlpy(module(cases), rocm()) == ['"none"']


def test_it_is_off_by_default():
    for patterns in pdlpy.load_patterns("rocm"), rocm(ukernels="none"):
        assert by_pdlpy(module(STYLES), patterns) == [None, None]


@pytest.mark.slow
def test_check_finds_no_fault():
    done = cli("check", "rocm", "-D", "ukernels=argmax")
    assert done.returncode == 0 and "22 patterns" in done.stdout and "unknown" not in done.stdout


def test_it_chooses_as_the_flag_does_in_a_whole_compile(tmp_path):
    flags = "--iree-hal-target-device=hip", "--iree-rocm-target=gfx942"
    flags += ("--iree-rocm-enable-ukernels=argmax",)
    cases = Argmax(dtype="f16", shape="4x1000"), selecting(index_type="i32", returned=(0, 1))
    model = "".join(function(f"f{number}", case) for number, case in enumerate(cases))
    sources = run("iree-compile", "-", *flags, "--compile-to=executable-sources", text=model)
    chosen = cli("apply", "rocm", "-D", "ukernels=argmax", "-", input=sources).stdout
    configured = run(
        "iree-compile", "-", *flags, "--compile-to=executable-configurations", text=model
    )
    ours, theirs = (list(filter(None, descriptors(one))) for one in (chosen, configured))
    assert ours == theirs and len(ours) == 2
    rest = "--compile-from=executable-sources", "--compile-to=executable-targets"
    assert "llvm.call @iree_uk_amdgpu_argmax_f16i64" in run(
        "iree-compile", "-", *flags, *rest, text=chosen
    )
