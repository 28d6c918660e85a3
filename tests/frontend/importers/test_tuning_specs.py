"""Tuning specs, judged by IREE's transform interpreter."""

import random

import pytest

import pdlpy
from tests.frontend.importers import specs
from tests.frontend.importers.specs import (
    NO_CONFIG,
    OP,
    VALUE,
    by_iree,
    choices,
    contraction,
    named,
    operand,
    spec,
)
from tests.support import rewrite, run

LAYOUTS = {
    "mk,kn->mn": "matmul",
    "mk,nk->mn": "contract",
    "bmk,bkn->bmn": "batch_matmul",
    "bmk,nk->bmn": "contract",
    "mkj,njk->mn": "contract",
    "mk,k->m": "matvec",
}
DTYPES = [("f16", "f16", "f32"), ("i8", "i8", "i32"), ("f32", "f32", "f32")]
ASSUMPTIONS = [
    "",
    "umin = 64, umax = 64",
    "umin = 128, umax = 4096, udiv = 128",
    "umin = 32, udiv = 32",
]
HELPER = f"""
transform.named_sequence @left_of(%op: {OP} {{transform.readonly}}) -> {VALUE} {{
  {named("linalg.generic", "linalg.contract", "linalg.matmul", "linalg.batch_matmul", "linalg.matvec")}
  {operand("lhs", 0)}
  transform.yield %lhs : {VALUE}
}}"""


def random_problem(chance):
    layout = chance.choice(list(LAYOUTS))
    sizes = {letter: chance.choice([32, 64, 96, 128, 256]) for letter in layout if letter.isalpha()}
    return layout, chance.choice(DTYPES), sizes


def shapes_of(layout, sizes):
    return [[sizes[letter] for letter in part] for part in layout.replace("->", ",").split(",")]


def contraction_lines(chance, layout, dtypes, sizes):
    lhs, rhs, result = layout.replace("->", ",").split(",")
    maps = f", indexing_maps = {specs.maps(layout)}" * (chance.random() < 0.6)
    yield (
        "%batch, %m, %n, %k = transform.iree.match.contraction %op, lhs_type = {}, rhs_type = {},"
        " output_type = {}{} : {} -> !transform.param<i64>".format(*dtypes, maps, OP)
    )
    roles = {"batch": (1, 1, 1), "m": (1, 0, 1), "n": (0, 1, 1), "k": (1, 1, 0)}
    for role, places in roles.items():
        loops = [
            c
            for c in dict.fromkeys(result + lhs + rhs)
            if (c in lhs, c in rhs, c in result) == places
        ]
        wanted = [-1 if chance.random() < 0.25 else sizes[letter] for letter in loops]
        if chance.random() < 0.9:
            yield f"transform.iree.match.dims_equal %{role}, {wanted} : !transform.param<i64>"


def operand_lines(chance, layout, dtypes, sizes):
    yield f"%lhs = transform.include @left_of failures(propagate) (%op) : ({OP}) -> {VALUE}"
    position = chance.choice([1, 2, -1, -2, 3])
    yield operand("other", position)
    shapes = shapes_of(layout, sizes)
    shape = [chance.choice(["?", size, size]) for size in shapes[position % 3]]
    yield f"transform.iree.match.cast_compatible_type %other = {specs.tensor(shape, dtypes[position % 3])} : {VALUE}"
    dim = chance.choice([0, 0, 0, 1, 2])
    if chance.random() < 0.5:
        yield f"transform.iree.match.dim_is_multiple_of %lhs[{dim}], {chance.choice([32, 64, 128])} : {VALUE}"
    else:
        low = chance.choice(["none", "umin = 64", "umin = 128"])
        high = chance.choice(["none", "umax = 128", "umax = 4096"])
        yield f"transform.iree.match.dim_bounds %lhs[{dim}], {low}, {high} : {VALUE}"


def generated(seed):
    chance = random.Random(seed)
    matchers, functions = {}, []
    for number in range(200):
        layout, dtypes, sizes = problem = random_problem(chance)
        lines = contraction_lines if chance.random() < 0.75 else operand_lines
        matchers[f"entry_{number}"] = [NO_CONFIG] * (number % 7 > 0) + list(lines(chance, *problem))
        if number % 20 == 19:
            matchers[f"entry_{number}"] = matchers[f"entry_{number - 10}"]
        for copy in range(2):
            if copy:
                sizes[chance.choice(list(sizes))] = chance.choice(["?", "?", 512])
            configured = f"{{compilation_info = {specs.config(999)}}}" * (chance.random() < 0.05)
            shapes, assumption = shapes_of(layout, sizes), chance.choice(ASSUMPTIONS)
            name = f"f{number}_{copy}"
            functions.append(
                contraction(name, layout, dtypes, shapes, LAYOUTS[layout], assumption, configured)
            )
    return spec(matchers, helpers=HELPER), "".join(functions)


@pytest.mark.slow
def test_two_hundred_entries(tmp_path):
    text, payload = generated(1)
    generalized = run("iree-opt", "--linalg-generalize-named-ops", text=payload)
    patterns = pdlpy.parse_patterns(text)
    assert patterns.names == tuple(f"entry_{number}" for number in range(200))
    others = [
        pdlpy.parse_patterns(run("iree-opt", "--mlir-print-op-generic", text=text)),
        pdlpy.parse_patterns(run("iree-opt", text=text)),
        pdlpy.parse_patterns(pdlpy.convert(patterns)),
    ]
    for ir in payload, generalized:
        expected = by_iree(text, ir, tmp_path)
        assert 150 < len(expected) < 380 and len({config for _, _, config in expected}) > 100
        output, result = rewrite(patterns, ir)
        assert choices(output) == expected and not result.refused and not result.ties
        applied = [(one.pattern, one.op.location.line) for one in result.applied]
        for other in others:
            assert [
                (one.pattern, one.op.location.line) for one in rewrite(other, ir)[1].applied
            ] == applied
        assert rewrite(others[-1], ir)[0] == output


SQUARE = [[4, 4]] * 3
PAYLOAD = "".join(
    contraction(form, "mk,kn->mn", DTYPES[0], SQUARE, form) for form in ("matmul", "contract")
)


def linked(second_matcher):
    first = spec({"matmuls": [named("linalg.matmul")]}, name="mine", entry="main")
    second = spec({"both": second_matcher}, first=1, name="theirs")
    both = f"module attributes {{transform.with_named_sequence}} {{\n{first}{second}}}"
    return both, run(
        "iree-opt", "--no-implicit-module", "--iree-codegen-link-tuning-specs", text=both
    )


def test_linked_specs_run_in_turn(tmp_path):
    unlinked, text = linked([NO_CONFIG, named("linalg.matmul", "linalg.contract")])
    expected = by_iree(text, PAYLOAD, tmp_path)
    assert len({config for _, _, config in expected}) == 2
    for form in text, unlinked, run("iree-opt", "--mlir-print-op-generic", text=text):
        assert choices(rewrite(form, PAYLOAD)[0]) == expected


def test_a_linked_entry_that_could_overwrite_an_earlier_one_is_refused():
    _, text = linked([named("linalg.matmul", "linalg.contract")])
    with pytest.raises(pdlpy.PdlError, match=r"cannot honour both: .* an earlier") as caught:
        pdlpy.parse_patterns(text)
    assert "@both" in text.splitlines()[caught.value.location.line - 1]


def test_a_size_that_is_only_proved_is_not_a_written_one(tmp_path):
    lines = [named("linalg.matmul"), operand("lhs", 0)]
    text = spec(
        {
            "written": [
                *lines,
                f"transform.iree.match.cast_compatible_type %lhs = tensor<4x4xf16> : {VALUE}",
            ],
            "proved": [
                *lines,
                f"transform.iree.match.dim_bounds %lhs[0], umin = 4, umax = 4 : {VALUE}",
            ],
        }
    )
    shapes = [["?", 4], [4, 4], ["?", 4]]
    ir = contraction("f", "mk,kn->mn", DTYPES[0], shapes, "matmul", "umin = 4, umax = 4")
    patterns = pdlpy.parse_patterns(text)
    for rules in patterns, pdlpy.convert(patterns):
        output, result = rewrite(rules, ir)
        assert result.counts == {"proved": 1}
    assert choices(output) == by_iree(text, ir, tmp_path)


CONTRACTION = (
    "%batch, %m, %n, %k = transform.iree.match.contraction %op, lhs_type = f16, rhs_type = f16,"
    f" output_type = f32 : {OP} -> !transform.param<i64>"
)


def test_mlirs_marker_for_a_dynamic_size_matches_dynamic_sizes_alone(tmp_path):
    is_dynamic = f"transform.iree.match.dims_equal %m, [{-(2**63)}] : !transform.param<i64>"
    text = spec({"dynamic": [CONTRACTION, is_dynamic]})
    ir = "".join(
        contraction(name, "mk,kn->mn", DTYPES[0], [[rows, 4], [4, 4], [rows, 4]], "matmul")
        for name, rows in (("unknown", "?"), ("known", 8))
    )
    output, result = rewrite(text, ir)
    assert result.counts == {"dynamic": 1} and choices(output) == by_iree(text, ir, tmp_path)


@pytest.mark.parametrize(
    ("layout", "shapes"),
    [("k,kn->mn", [[8], [8, 4], [2, 4]]), ("mk,k->mn", [[2, 8], [8], [2, 4]])],
)
def test_a_contraction_may_broadcast_an_input(tmp_path, layout, shapes):
    text = spec({"any": [CONTRACTION]})
    ir = contraction("f", layout, DTYPES[0], shapes, f"matmul indexing_maps = {specs.maps(layout)}")
    output, result = rewrite(text, ir)
    assert result.counts == {"any": 1} and choices(output) == by_iree(text, ir, tmp_path)
