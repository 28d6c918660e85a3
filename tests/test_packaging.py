import os
import shutil
import subprocess
import sys

import pytest

from tests.support import EXAMPLE, REPOSITORY, TIME_LIMIT, run


@pytest.mark.slow
def test_installed_from_a_git_url_the_libraries_work_in_any_folder(tmp_path):
    clone, site = tmp_path / "clone", tmp_path / "site"
    for folder in "pdlpy", "patterns":
        shutil.copytree(
            REPOSITORY / folder, clone / folder, ignore=shutil.ignore_patterns("__pycache__")
        )
    for file in "pyproject.toml", "README.md":
        shutil.copy(REPOSITORY / file, clone)
    for step in (
        ["init"],
        ["add", "."],
        ["-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "all"],
    ):
        run("git", "-C", clone, *step)
    offline = ["--no-index", "--no-deps", "--no-build-isolation"]
    run(sys.executable, "-m", "pip", "install", *offline, "--target", site, f"git+{clone.as_uri()}")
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
