"""What a CI job asks for: a floor for coverage, several files, SARIF, and warnings that fail."""

import json
import re

import pytest

import pdlpy
from tests.support import EXAMPLE, REPOSITORY, cli

FILES = {
    "good.pdl": "pattern zero priority 1 { r = arith.addi(x, arith.constant() {value = 0})  replace r with x }",
    "bad one.pdl": "pattern a priority 2 { r = arith.subi(x, _)  replace r with x }\n"
    "pattern b priority 1 { r = arith.subi(x, x)  erase r }",
    "broken.pdl": "pattern {",
    "slip.pdl": "pattern s priority 1 { r = arith.adi(_, _)  annotate r { my.k } }",
}


@pytest.fixture
def folder(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    return tmp_path


def test_coverage_has_a_floor():
    compute = pdlpy.coverage(pdlpy.load_patterns("rocm"), [EXAMPLE]).models[0].compute
    share = 100 * compute.covered_flops / compute.flops
    assert cli("coverage", "rocm", EXAMPLE, "--fail-under", share - 0.01).returncode == 0
    done = cli("coverage", "rocm", EXAMPLE, "--fail-under", share + 0.01)
    assert done.returncode == 1 and "model.ir has" in done.stderr


def test_several_files_get_the_worst_status(folder):
    assert cli("verify", "good.pdl", "arith_", cwd=folder).returncode == 2
    done = cli("verify", "good.pdl", "--format", "json", "bad one.pdl", cwd=folder)
    verdicts = [one["patterns"][0]["verdict"] for one in json.loads(done.stdout)["files"]]
    assert (done.returncode, verdicts) == (1, ["proved", "wrong"])


@pytest.mark.parametrize(
    ("command", "rule", "line"), [("check", "shadowed", 2), ("verify", "wrong", 1)]
)
def test_sarif(folder, command, rule, line):
    done = cli(command, *FILES, "--format", "sarif", cwd=folder)
    (log,) = json.loads(done.stdout)["runs"]
    places = (one["locations"][0]["physicalLocation"] for one in log["results"])
    found = {
        (
            one["ruleId"],
            one["level"],
            place["artifactLocation"]["uri"],
            place["region"]["startLine"],
        )
        for one, place in zip(log["results"], places)
    }
    wanted = (
        (rule, "error", "bad%20one.pdl", line),
        ("load", "error", "broken.pdl", 1),
        ("load", "warning", "slip.pdl", 1),
    )
    assert done.returncode == 2 and found >= set(wanted)


@pytest.mark.parametrize("times", [1, 2])  # the second time, the rules come from the cache
def test_warnings_can_fail(folder, times):
    for _ in range(times):
        assert cli("apply", "slip.pdl", EXAMPLE, cwd=folder).returncode == 0
    assert cli("apply", "slip.pdl", EXAMPLE, "--warnings-as-errors", cwd=folder).returncode == 1
    assert cli("apply", "rocm", EXAMPLE, "--warnings-as-errors").returncode == 0


def test_the_hooks_of_pre_commit_run(folder):
    entries = re.findall(r"entry: pdlpy (.*)", (REPOSITORY / ".pre-commit-hooks.yaml").read_text())
    statuses = [cli(entry, "good.pdl", "bad one.pdl", cwd=folder).returncode for entry in entries]
    assert statuses == [0, 1] and (folder / "good.pdl").read_text().count("\n") == 4


def matmuls(*rows):
    function = """func.func @f{n}(%a: tensor<{m}x8xf32>, %b: tensor<8x8xf32>) {{
      %0 = linalg.matmul ins(%a, %b : tensor<{m}x8xf32>, tensor<8x8xf32>) outs(%a : tensor<{m}x8xf32>) -> tensor<{m}x8xf32>
      return }}"""
    return pdlpy.parse_ir("\n".join(function.format(n=n, m=m) for n, m in enumerate(rows)))


def kernels(match, condition):
    return pdlpy.parse_patterns(
        f"""pattern large priority 2 {{ mm = {match} (_: f32[M, _], _, _)  where M >= 64  annotate mm {{ my.a }} }}
        pattern small priority 1 {{ mm = {match} (_: f32[M, _], _, _)  where {condition}  annotate mm {{ my.b }} }}"""
    )


@pytest.mark.parametrize("match", ['contraction "mk,kn->mn"', "linalg.matmul"])
@pytest.mark.parametrize(
    ("rows", "condition", "is_lost"),
    [
        ((32, 32), "M % 16 == 0", False),
        ((128, 256), "M % 16 == 0", False),  # another pattern covers them now
        ((32, 24), "M % 16 == 0", True),
        ((32,), "M % 16 == 0", True),
        ((16, 16, 32, 32), "M % 32 == 0", True),  # the old ops are still there
    ],
)
def test_a_new_batch_size_is_no_loss_while_it_is_covered(tmp_path, match, rows, condition, is_lost):
    old = pdlpy.coverage(kernels(match, "M % 16 == 0"), [matmuls(16, 16)])
    (tmp_path / "old.json").write_text(old.to_json())
    new = pdlpy.coverage(kernels(match, condition), [matmuls(*rows)])
    assert bool(new.lost_since(tmp_path / "old.json")) == is_lost


def test_a_file_has_its_own_baseline_however_its_path_is_spelt(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rules, names = kernels("linalg.matmul", "M == 16"), ["a.mlir", "b.mlir"]
    for name, rows in zip(names, (16, 8)):
        matmuls(rows).save(name)
    (tmp_path / "old.json").write_text(pdlpy.coverage(rules, names).to_json())
    for name, rows in zip(names, (8, 16)):
        matmuls(rows).save(name)
    assert len(pdlpy.coverage(rules, tmp_path).lost_since("old.json")) == 1
