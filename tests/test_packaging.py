import json
import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from pdlpy.cli import arguments
from tests.support import EXAMPLE, REPOSITORY, TIME_LIMIT, run

OFFLINE = ["--no-index", "--no-deps", "--no-build-isolation"]
CPU = (
    "--iree-hal-target-device=local --iree-hal-local-target-device-backends=llvm-cpu"
    " --iree-llvmcpu-target-cpu=host"
)
MATMUL = """\
!t = tensor<64x64xf32>
func.func @main(%a: !t, %b: !t, %c: !t) -> !t {
  %0 = linalg.matmul ins(%a, %b : !t, !t) outs(%c : !t) -> !t
  return %0 : !t
}
"""
# For each command: its arguments, and a part of what it prints.
RUNS = {
    "apply": ("rocm examples/model.ir", "pingpong_large_f16"),
    "explain": ("rocm examples/model.ir", "N = 1152 is not a multiple of 256"),
    "coverage": ("rocm examples/model.ir --format html", "<svg"),
    "suggest": ("rocm matmul.mlir", "pattern draft_"),
    "tune": (
        f"cpu_tiles matmul.mlir -o tuned.pdl --budget 2 -j 1 --format json -- {CPU}",
        '"shapes"',
    ),
    "compile": (f"cpu_tiles matmul.mlir -o matmul.vmfb -- {CPU}", "1 kept"),
    "test": ("examples/zeros.pdl examples/tests", "2 passed, 0 failed"),
    "bisect": (
        "examples/zeros.pdl examples/tests/zeros.mlir -- grep -q constant {}",
        "rewrite 1: add_zero",
    ),
    "check": ("examples/zeros.pdl --format sarif", '"version": "2.1.0"'),
    "verify": ("examples/zeros.pdl -j 1", "2 proved"),
    "diff": ("examples/zeros.pdl examples/zeros.pdl --format json", '"same": true'),
    "fmt": ("untidy.pdl", "Formatted untidy.pdl"),
    "lsp": ("", '"capabilities"'),
    "dialect": ("examples/Pixel.td", "op pixel.blur"),
    "convert": ("wmma --to pdl", "pdl.pattern"),
}
LSP_EXCHANGE = "".join(
    f"Content-Length: {len(body)}\r\n\r\n{body}"
    for message in (
        {"id": 1, "method": "initialize", "params": {"processId": None, "capabilities": {}}},
        {"id": 2, "method": "shutdown"},
        {"method": "exit"},
    )
    for body in [json.dumps({"jsonrpc": "2.0", **message})]
)


def copy_sources(clone):
    for folder in "pdlpy", "patterns":
        shutil.copytree(
            REPOSITORY / folder, clone / folder, ignore=shutil.ignore_patterns("__pycache__")
        )
    for file in "pyproject.toml", "README.md":
        shutil.copy(REPOSITORY / file, clone)


@pytest.fixture(scope="module")
def wheel_programs(tmp_path_factory):
    """The `bin` of an environment that has the wheel, and cannot import the checkout."""
    root = tmp_path_factory.mktemp("wheel")
    copy_sources(root / "clone")
    run(sys.executable, "-m", "pip", "wheel", *OFFLINE, "--wheel-dir", root, root / "clone")
    shutil.rmtree(root / "clone")
    venv.create(root / "env", symlinks=True)
    python = root / "env" / "bin" / "python"
    run(sys.executable, "-m", "pip", "--python", python, "install", *OFFLINE, *root.glob("*.whl"))
    # The dependencies are borrowed. Python reads no .pth file there, so no editable install.
    (site,) = root.glob("env/lib/*/site-packages")
    borrowed = {sysconfig.get_path("purelib"), sysconfig.get_path("platlib")}
    (site / "dependencies.pth").write_text("\n".join(borrowed))
    found = run(python, "-I", "-c", "import pdlpy; print(pdlpy.__file__)")
    assert found.startswith(str(site))
    return python.parent


def test_every_command_has_a_run_from_the_wheel():
    assert set(RUNS) == set(arguments._COMMANDS)


@pytest.mark.slow
@pytest.mark.xdist_group("wheel")
@pytest.mark.parametrize(
    "command",
    [
        pytest.param(name, marks=[pytest.mark.mlir_headers] * (name == "dialect"))
        for name in arguments._COMMANDS
    ],
)
def test_from_a_wheel_every_command_runs_outside_the_checkout(command, wheel_programs, tmp_path):
    shutil.copytree(REPOSITORY / "examples", tmp_path / "examples")
    (tmp_path / "matmul.mlir").write_text(MATMUL)
    (tmp_path / "untidy.pdl").write_text("const   TILE=4")
    path = os.pathsep.join(
        map(str, [wheel_programs, Path(sys.executable).parent, os.environ["PATH"]])
    )
    words, printed = RUNS[command]
    done = subprocess.run(
        [wheel_programs / "pdlpy", command, *shlex.split(words)],
        cwd=tmp_path,
        env=os.environ | {"PATH": path, "PYTHONPATH": "", "PDLPY_CACHE": str(tmp_path / "cache")},
        input=LSP_EXCHANGE if command == "lsp" else "",
        capture_output=True,
        text=True,
        timeout=TIME_LIMIT,
    )
    assert done.returncode == 0, done.stderr
    assert printed in done.stdout


@pytest.mark.slow
def test_installed_from_a_git_url_the_libraries_work_in_any_folder(tmp_path):
    clone, site = tmp_path / "clone", tmp_path / "site"
    copy_sources(clone)
    for step in (
        ["init"],
        ["add", "."],
        ["-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "all"],
    ):
        run("git", "-C", clone, *step)
    run(sys.executable, "-m", "pip", "install", *OFFLINE, "--target", site, f"git+{clone.as_uri()}")
    assert (site / "pdlpy" / "py.typed").exists()

    def installed(*arguments):
        environment = os.environ | {"PYTHONPATH": str(site)}
        return subprocess.run(
            arguments,
            cwd=tmp_path,
            env=environment,
            capture_output=True,
            text=True,
            check=True,
            timeout=TIME_LIMIT,
        ).stdout

    assert installed(sys.executable, "-c", "import pdlpy; print(pdlpy.__file__)").startswith(
        str(site)
    )
    assert "pingpong_large_f16" in installed(site / "bin" / "pdlpy", "apply", "rocm", EXAMPLE)
    assert "<svg" in installed(
        site / "bin" / "pdlpy", "coverage", "rocm", EXAMPLE, "--format", "html"
    )
