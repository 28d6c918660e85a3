"""Drafts load, take their ops, pass `check`, export as a spec, and say what they start from."""

import re

import pytest

import pdlpy
from tests.against_iree.iree_tools import parse
from tests.against_iree.matmuls import Matmul, module, numbered
from tests.against_iree.test_end_to_end import GFX942, compiled, matmul
from tests.export.interpreter import by_apply, by_spec, exported
from tests.export.test_compile import MODEL, interpreted
from tests.rules.meanings import framework_ops
from tests.support import EXAMPLE, REPOSITORY, cli, rewrite, run

KERNEL, CONFIG, MARK = "iree_codegen.ukernel", "compilation_info", "pdlpy.draft"
UNET = (REPOSITORY / "examples" / "unet_block.ir").read_text()
NOT_ZEROED = "%acc = tensor.cast %init : $C to $C"


@pytest.fixture
def drafted(tmp_path):
    """The text, and the patterns that it loads as. Rules are a library's name or a text."""

    def draft(rules, ir, params=None, **options):
        if " " in rules:
            (tmp_path / "rules.pdl").write_text(rules)
            rules = tmp_path / "rules.pdl"
        text = pdlpy.suggest(pdlpy.load_patterns(rules, params), pdlpy.parse_ir(ir), **options)
        loaded = pdlpy.parse_patterns(text, params)
        assert not loaded.warnings
        counts = rewrite(loaded, ir)[1].counts
        assert all(name in counts for name in drafts_of(loaded))
        return text, loaded

    return draft


def drafts_of(patterns):
    return [name for name in patterns.names if name.startswith("draft_")]


def prose(text):
    return text.replace("\n// ", " ")


def functions(*cases):
    return module(numbered(cases))


def uncovered(patterns, ir):
    return pdlpy.coverage(patterns, pdlpy.parse_ir(ir)).models[0].compute.uncovered


def set_on(patterns, ir):
    return by_apply(patterns, ir, (KERNEL, CONFIG, MARK, "kernel"))


def test_the_ten_costliest_shapes_get_drafts(drafted):
    sizes = [Matmul(m=8 * n, dtype="bf16") for n in range(1, 13)]
    ir = functions(*sizes, *[sizes[0]] * 20, Matmul())
    text, patterns = drafted("rocm", ir)
    rows = [int(rows) for rows in re.findall(r"lhs: bf16\[(\d+),", text)]
    assert rows == [8, *range(96, 24, -8)] and "21 runs of this shape" in text
    assert [row.shape.split()[1] for row in uncovered(patterns, ir)] == [
        "24x5120xbf16",
        "16x5120xbf16",
    ]
    assert pdlpy.check(patterns).passed


@pytest.mark.slow
@pytest.mark.parametrize("dialect", ["stablehlo", "tosa", "torch"])
def test_drafts_of_drafts_mark_every_op_of_a_framework(dialect, drafted, tmp_path):
    cases = [*framework_ops.cases(dialect)[::2], framework_ops.torch_attention("at", 2, True)]
    cases.append(framework_ops.torch_attention("by_name", dropout=0.5))
    ir, rules = "".join(case.text for case in cases), "// none"
    for step in range(3):
        text, patterns = drafted(rules, ir)
        assert all("as a draft" in one for one in text.warnings if "no draft for" in one)
        saved = tmp_path / f"step{step}.pdl"
        saved.write_text(
            text.replace(str(tmp_path / "rules.pdl"), str(tmp_path / f"old{step}.pdl"))
        )
        (tmp_path / f"old{step}.pdl").write_text(rules)
        rules = f'include "{saved}"'
    left = uncovered(patterns, ir)
    assert left and all("marks it as a draft" in row.nearest_miss.reason for row in left)
    assert pdlpy.check(patterns).passed
    assert "pattern draft_scaled_dot_product_attention" in "".join(
        path.read_text() for path in tmp_path.glob("step*.pdl")
    )


def test_a_dynamic_size_has_what_is_proved_and_hides_no_narrower_draft(drafted, tmp_path):
    wide, narrow = "<umin = 64, udiv = 64>", "<umin = 128, umax = 512, udiv = 128>"
    cases = [Matmul(m=size, n=1152) for size in ("", wide, narrow, 256)]
    ir = functions(*cases, *[cases[1]] * 9)
    text, patterns = drafted("// none", ir)
    assert "where M % 64 == 0, M >= 64\n" in text and "M % 128 == 0, 128 <= M <= 512\n" in text
    assert len(drafts_of(patterns)) == 4 and pdlpy.check(patterns).passed
    assert by_spec(exported(patterns), ir, tmp_path, (MARK,)) == by_apply(patterns, ir, (MARK,))


def test_a_spec_of_the_drafts_sets_what_they_set(drafted, tmp_path):
    depthwise = """func.func @depthwise(%x: tensor<1x8x9x9xf32>, %w: tensor<8x3x3xf32>, %y: tensor<1x8x4x4xf32>) -> tensor<1x8x4x4xf32> {
      %r = linalg.depthwise_conv_2d_nchw_chw {strides = dense<2> : tensor<2xi64>} ins(%x, %w : tensor<1x8x9x9xf32>, tensor<8x3x3xf32>) outs(%y : tensor<1x8x4x4xf32>) -> tensor<1x8x4x4xf32>
      return %r : tensor<1x8x4x4xf32>
    }
    """
    ir = MODEL + depthwise
    text, patterns = drafted("// none", ir)
    assert "strides(cv) == [2, 2]" in text and "loop_order(cv)" in text and "not masked(at)" in text
    assert prose(text).count("No config to start from") == 3
    marked = by_apply(patterns, ir, (MARK,))
    assert by_spec(exported(patterns), ir, tmp_path, (MARK,)) == marked and all(marked.values())


def test_a_kernel_is_lent_with_what_it_relies_on(drafted, tmp_path):
    rules = """constraint zeroed(v) { v = linalg.fill(arith.constant() {value = 0.0} -> f32, _) }
    constraint plain(op, key) { where not has(op, key) }
    const lhs = 1
    pattern big priority 1 {
      mm = contraction "mk,nk->mn" (a: f16[M, K], b: f16[N, K], acc: f32[M, N])
      where zeroed(acc), plain(mm, "iree_codegen.ukernel"), M % 256 == 0, M >= 1024
      annotate mm { iree_codegen.ukernel = `#iree_codegen.ukernel_descriptor<"k", tensor>` }
    }"""
    text, patterns = drafted(rules, functions(Matmul(m=512)))
    assert 'where zeroed(acc), not has(mm, "iree_codegen.ukernel")\n' in text
    assert "config of big (rules.pdl:4), the nearest rule." in prose(text)
    assert "WARNING: big does not set this on such an op" in text and len(text.warnings) == 1
    ir = functions(Matmul(m=512), Matmul(m=512, accumulator=NOT_ZEROED))
    assert [bool(one) for one in set_on(patterns, ir).values()] == [True, False]
    assert by_spec(exported(patterns), ir, tmp_path, (KERNEL,)) == by_apply(patterns, ir, (KERNEL,))


@pytest.mark.parametrize(
    ("case", "reason"),
    [
        (Matmul(m=154, dtype="bf16"), "154 is not a multiple of 256"),
        (Matmul(m="<umin = 1024>", dtype="bf16"), "multiple of 256"),
        (Matmul(dtype="f8E5M2"), "f8E5M2"),
        (Matmul(dtype="bf16", accumulator=NOT_ZEROED), "linalg.fill"),
        (Matmul(layout="bmk,bkn->bmn"), "layout is bmk,bkn->bmn"),
    ],
)
def test_a_kernel_that_cannot_work_is_only_a_comment(case, reason, drafted):
    text, patterns = drafted("rocm", functions(case))
    (warning,) = text.warnings
    assert reason in warning and "cannot be expected to work" in warning
    assert "// WARNING: " in text and reason in prose(text) and f"// {KERNEL} = " in text
    assert KERNEL not in rewrite(patterns, functions(case))[0]


def test_tile_lists_are_held_against_the_ops_loops(drafted):
    rules = """pattern tuned priority 1 {
      mm = contraction _ (a: f16[64, ...], _, _)
      annotate mm { lowering_config = `#iree_gpu.lowering_config<{workgroup = [64, 128, 0]}>` }
    }"""
    batched, odd, fitting = Matmul(layout="bmk,nk->bmn"), Matmul(n=192), Matmul()
    assert (
        "workgroup has 3 tile sizes, for 4 loops"
        in drafted(rules, functions(batched))[0].warnings[0]
    )
    assert "tile 128 does not divide N = 192" in drafted(rules, functions(odd))[0].warnings[0]
    assert not drafted(rules, functions(fitting))[0].warnings


@pytest.mark.slow
def test_a_config_that_fits_goes_before_a_nearer_one_and_compiles(drafted, tmp_path):
    model = matmul("odd", 2048, n=1152)
    sources = run("iree-compile", "-", *GFX942, "--compile-to=executable-sources", text=model)
    text, patterns = drafted("rocm", sources)
    assert "config of mmt_2048x1280x5120_f16_f16_f32" in prose(text) and not text.warnings
    assert re.search(r"pingpong_large_f16 \S+ is nearer, but N = 1152 is not a", prose(text))
    (tmp_path / "spec.mlir").write_text(exported(patterns))
    flags = *GFX942, *interpreted(tmp_path / "spec.mlir")
    tuned = compiled(model, tmp_path / "tuned", ".rocmasm", *flags)
    assert tuned != compiled(model, tmp_path / "alone", ".rocmasm", *GFX942)


@pytest.mark.slow
def test_drafts_from_irees_own_configs_give_irees_own_code(drafted, tmp_path):
    def stage(name):
        return run("iree-compile", "-", *GFX942, f"--compile-to=executable-{name}", text=MODEL)

    text, patterns = drafted("rocm", stage("configurations"))
    assert text.count("the config that the op already has") == len(drafts_of(patterns)) == 2
    assert "decomposition_config" in text and text.count("translation_info = ") == 2
    chosen, result = rewrite(patterns, stage("sources"))
    assert set(result.counts) == set(drafts_of(patterns)) and parse(chosen)
    (tmp_path / "spec.mlir").write_text(exported(patterns))
    flags = *GFX942, f"--iree-codegen-tuning-spec-path={tmp_path / 'spec.mlir'}"
    tuned = compiled(MODEL, tmp_path / "tuned", ".rocmasm", *flags)
    assert tuned == compiled(MODEL, tmp_path / "alone", ".rocmasm", *GFX942)


def test_a_draft_keeps_to_its_parameters_if_others_would_hide_it(drafted):
    ir = functions(Matmul(layout="bmk,nk->bmn", dtype="f8E4M3FNUZ"), Matmul(n=1152))
    text, _ = drafted("rocm", ir, {"arch": "gfx950"})
    assert text.count('where arch == "gfx950"') == 1 and "-D arch=gfx950" in text
    assert pdlpy.check(pdlpy.parse_patterns(text)).passed


def test_a_veto_is_respected_unless_its_line_is_asked_for(drafted):
    rules = 'pattern no priority 5 veto { mm = contraction _ (_, _, _) annotate mm { k = "none" } }'
    ir = functions(Matmul())
    text, patterns = drafted(rules, ir)
    assert not drafts_of(patterns) and "no (rules.pdl:1) vetoes this op" in text.warnings[0]
    text, patterns = drafted(rules, ir, line=line_of(ir, "arith.mulf"))
    (left,) = uncovered(patterns, ir)
    assert left.nearest_miss.pattern.startswith("draft_") and "goes before all rules" in prose(text)


def test_an_op_whose_rewrite_is_refused_gets_a_draft(drafted):
    rules = """pattern tiled priority 1 {
      mm = contraction "mk,nk->mn" (a: f16[M, _], _, _)
      require M % 256 == 0
      annotate mm { kernel = "tiled" }
    }"""
    text, patterns = drafted(rules, functions(Matmul(m=100)))
    assert "M is 100" in text.warnings[0]
    assert [one.pattern for one in pdlpy.check(patterns).findings] == ["tiled"]
    wrong_type = "pattern bad priority 1 { mm = contraction _ (a, _, _) replace mm with a }"
    text, patterns = drafted(wrong_type, functions(Matmul()))
    assert "pattern draft" in text and pdlpy.check(patterns).passed


def line_of(ir, piece):
    return ir[: ir.index(piece)].count("\n") + 1


def test_a_line_can_have_any_op_that_is_read(drafted):
    text, patterns = drafted("rocm", UNET, line=line_of(UNET, "tensor.expand_shape"))
    assert (
        "x0: f16[4096, 1024]" in text
        and "reassociation = " in text
        and len(drafts_of(patterns)) == 1
    )
    for ir, message in [
        ("// empty\n", "no op starts on line 1"),
        ("%0 = toy.odd <1> : i32", "<ir>:1:.*custom form was not read"),
    ]:
        with pytest.raises(pdlpy.PdlError, match=message):
            drafted("rocm", ir, line=1)


def test_the_module_is_not_changed_and_patterns_need_a_file():
    model = pdlpy.load_ir(EXAMPLE)
    assert "pattern draft_" in pdlpy.suggest(pdlpy.load_patterns("rocm"), model)
    assert str(model) == EXAMPLE.read_text()
    with pytest.raises(pdlpy.PdlError, match="save the patterns in a file"):
        pdlpy.suggest(pdlpy.parse_patterns(""), model)


@pytest.mark.slow
def test_the_output_loads_from_any_folder(tmp_path):
    rules, drafts = tmp_path / 'my "${rules}', tmp_path / "deep" / "er"
    rules.mkdir(), drafts.mkdir(parents=True)
    (tmp_path / "link").symlink_to(drafts)
    (rules / "rocm.pdl").write_text('include "cpu" param least = 1')
    flags = "rocm.pdl", EXAMPLE, "-D", "least=2"
    assert cli("suggest", *flags, "-o", "../link/saved.pdl", cwd=rules).returncode == 0
    assert 'include "../../my ' in (drafts / "saved.pdl").read_text()
    (drafts / "printed.pdl").write_text(cli("suggest", *flags, cwd=rules).stdout)
    for path in "link/saved.pdl", "deep/er/saved.pdl", "deep/er/printed.pdl":
        done = cli("apply", path, EXAMPLE, "-D", "least=2", cwd=tmp_path)
        assert done.returncode == 0 and "1 draft_contraction_2048x1152x4096_f16" in done.stderr
    (rules / "model.ir").write_text(EXAMPLE.read_text())
    for kept in "rocm.pdl", "model.ir":
        done = cli("suggest", "rocm.pdl", "model.ir", "-o", kept, cwd=rules)
        assert done.returncode == 2 and "would replace the input" in done.stderr


def test_a_tuning_spec_can_be_the_patterns(tmp_path):
    spec = pdlpy.convert(pdlpy.load_patterns("rocm"), to="tuning-spec")
    (tmp_path / "spec.mlir").write_text(spec)
    model = REPOSITORY / "examples" / "unet_block.ir"
    assert cli("suggest", "spec.mlir", model, "-o", "mine.pdl", cwd=tmp_path).returncode == 0
    counts = pdlpy.apply(pdlpy.load_patterns(tmp_path / "mine.pdl"), pdlpy.load_ir(model)).counts
    assert {name.partition("_")[0] for name in counts} == {"draft", "pingpong"}
