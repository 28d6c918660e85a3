"""`pdlpy diff` on the command line, and on models."""

import json

import pytest

import pdlpy
from tests.frontend.importers.specs import OP, named, spec
from tests.proofs.diff.test_by_proof import FUSE, LOWER, ROCM, ranked
from tests.support import EXAMPLE, cli

CHAIN = """func.func @f(%x: f32) -> f32 {
  %0 = "t.a"(%x) : (f32) -> f32
  %1 = "t.b"(%0) : (f32) -> f32
  %2 = "t.other"(%1) : (f32) -> f32
  return %2 : f32
}"""


@pytest.fixture
def edited(tmp_path):
    path = tmp_path / "edited.pdl"
    path.write_text(ROCM.replace('kernel("pingpong_large_${T}")', 'kernel("other_${T}")'))
    return path


@pytest.mark.slow
def test_a_proof_exits_0_and_a_witness_1(edited):
    done = cli("diff", "rocm", "rocm")
    assert done.returncode == 0 and "proved for every op, under 2 combinations" in done.stdout
    done = cli("diff", "rocm", edited, "-D", "arch=gfx950", "--format", "json")
    report = json.loads(done.stdout)
    assert done.returncode == 1 and report["same"] is False
    assert [one["new"] for one in report["differences"]] == [
        "pingpong_large_bf16",
        "pingpong_large_f16",
    ]
    for one in report["differences"]:
        assert one["location"] is None and one["params"] == {"arch": "gfx950"}
        assert "other_" in cli("apply", edited, "-", input=one["witness"]).stdout


def test_ops_of_files_and_folders_are_listed_with_their_places(edited, tmp_path):
    (tmp_path / "models").mkdir()
    (tmp_path / "models" / "m.mlir").write_text(EXAMPLE.read_text())
    done = cli("diff", "rocm", edited, tmp_path / "models", "--format", "json")
    differences = json.loads(done.stdout)["differences"]
    counts = pdlpy.apply(pdlpy.load_patterns("rocm"), pdlpy.load_ir(EXAMPLE)).counts
    assert len(differences) == counts["pingpong_large_f16"] + counts.get("pingpong_large_bf16", 0)
    one = differences[0]
    assert done.returncode == 1 and one["witness"] is None and "m.mlir:" in one["location"]
    assert one["old"] == one["new"] and one["old"] in counts
    done = cli("diff", "rocm", "rocm", "-", input=EXAMPLE.read_text())
    assert done.returncode == 0 and "changes for no op in 1 model" in done.stdout


def test_a_parameter_goes_to_the_side_that_declares_it(tmp_path):
    body = "pattern p priority 1 { o = t.a() annotate o { k = n } }"
    (tmp_path / "a.pdl").write_text(f"param n = 1 {body}")
    (tmp_path / "b.pdl").write_text(f"const n = 2 {body}")
    files = tmp_path / "a.pdl", tmp_path / "b.pdl"
    assert [cli("diff", *files, *flag).returncode for flag in ([], ["-Dn=2"])] == [1, 0]
    done = cli("diff", *files, "-Dm=2")
    assert done.returncode == 2 and "has a parameter 'm'" in done.stderr


def test_bad_input_exits_2(edited, tmp_path):
    (tmp_path / "bad.mlir").write_text("func.func @f() {")
    done = cli("diff", "rocm", "rocm", tmp_path / "bad.mlir", EXAMPLE, "--format", "json")
    assert done.returncode == 2 and "bad.mlir:1:" in done.stderr
    assert json.loads(done.stdout)["same"] is None
    assert "would replace the input" in cli("diff", "rocm", edited, "-o", edited).stderr


def test_skipped_rules_are_named_and_nothing_is_proved_of_none():
    odd = {"odd": [f'"transform.odd"(%op) : ({OP}) -> ()']}
    some, none = (
        pdlpy.parse_patterns(spec(entries), skip_unsupported=True)
        for entries in (odd | {"a": [named("t.a")]}, odd)
    )
    assert "apart from 2 skipped rules" in str(pdlpy.diff(some, some))
    assert pdlpy.diff(none, none).same is None


def changed(old, new):
    module = pdlpy.parse_ir(CHAIN)
    report = pdlpy.diff(ranked(*old), ranked(*new, name="q"), module)
    assert str(module) == CHAIN
    return [(one.location.line, one.old, one.new) for one in report.differences]


def test_a_rewrite_is_listed_at_its_root_and_not_at_its_users():
    assert changed([FUSE], [FUSE.replace("t.ab", "t.ba")]) == [(3, "p0", "q0")]
    assert changed([FUSE, LOWER], [LOWER, FUSE]) == [(3, "p0", None)]


def test_two_ways_to_one_result_are_the_same():
    steps = LOWER.replace("t.low", "t.mid"), LOWER.replace("t.a", "t.mid")
    assert changed([LOWER], steps) == []
    assert (
        changed(
            ["o = t.a(x) -> T replace o with t.a2(x) -> T", "o = t.a2(x) replace o with x"],
            ["o = t.a(x) replace o with x"],
        )
        == []
    )


def test_rewriting_that_does_not_settle():
    endless = "o = t.a(x) -> T replace o with t.a(x) -> T"
    assert changed([], [endless]) == [(2, None, "q0")]
    assert pdlpy.diff(ranked(endless), ranked(endless), pdlpy.parse_ir(CHAIN)).same is None


def test_each_changed_field_of_a_config_is_told():
    def config(tile, flag, pipeline, threads, options):
        text = f"""#iree_codegen.compilation_info<
          lowering_config = #iree_gpu.lowering_config<{{reduction = [0, 0, 2], {flag}, workgroup = {tile}}}>,
          translation_info = #iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<{pipeline}>
            workgroup_size = [{threads}, 1, 1] subgroup_size = 64, {{{options}}}>>"""
        return ranked(f"o = t.a(x) annotate o {{ info = `{text}` }}")

    old = config([64, 64, 0], "padded", "TileAndFuse", 256, "stages = 1, same = 1")
    new = config([64, 32, 0], "swizzled", "VectorDistribute", 512, "same = 1, stages = 2")
    (difference,) = pdlpy.diff(old, new, pdlpy.parse_ir(CHAIN)).differences
    assert sorted(difference.details) == [
        "info.lowering_config.padded: unit -> not set",
        "info.lowering_config.swizzled: not set -> unit",
        "info.lowering_config.workgroup: [64, 64, 0] -> [64, 32, 0]",
        "info.translation_info.pipeline: #iree_gpu.pipeline<TileAndFuse> -> #iree_gpu.pipeline<VectorDistribute>",
        "info.translation_info.stages: 1 -> 2",
        "info.translation_info.workgroup_size: [256, 1, 1] -> [512, 1, 1]",
    ]


def test_both_ends_of_a_long_list_are_told():
    old, new = (
        ranked(f"o = t.a(x) annotate o {{ k = {[end, *range(60), end]} }}") for end in (7, 8)
    )
    (difference,) = pdlpy.diff(old, new).differences
    assert difference.details == ("k[0]: 7 -> 8", "k[61]: 7 -> 8")


def test_only_what_is_shown_to_be_the_same_passes(tmp_path):
    fuse, endless = ranked(FUSE), ranked("o = t.a(x) -> T replace o with t.a(x) -> T")
    assert pdlpy.diff(fuse, fuse).passed
    assert not pdlpy.diff(fuse, ranked(LOWER)).passed
    assert not pdlpy.diff(endless, endless, pdlpy.parse_ir(CHAIN)).passed
    assert not pdlpy.diff(fuse, fuse, [EXAMPLE, tmp_path / "gone.mlir"]).passed
