"""The parser's stored tables save time, and never change a result."""

import os

import pytest

from tests.support import EXAMPLE, REPOSITORY, cli


def apply_in(folder, **variables):
    kept = {k: v for k, v in os.environ.items() if k not in ("HOME", "XDG_CACHE_HOME")}
    environment = kept | {"PYTHONPATH": str(REPOSITORY)} | variables
    done = cli("apply", "rocm", EXAMPLE, cwd=folder, env=environment)
    assert done.returncode == 0 and "4 ops annotated" in done.stderr


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data.replace(b"pattern", b"pattorn"),
    ],
    ids=["emptied", "cut short", "altered"],
)
def test_damaged_tables_are_built_again(tmp_path, damage):
    apply_in(tmp_path, HOME=str(tmp_path))
    (stored,) = (tmp_path / ".cache" / "pdlpy").iterdir()
    damaged = damage(stored.read_bytes())
    stored.write_bytes(damaged)
    apply_in(tmp_path, HOME=str(tmp_path))
    assert stored.read_bytes() != damaged


@pytest.mark.parametrize("variables", [{}, {"HOME": ""}, {"XDG_CACHE_HOME": "relative"}])
def test_without_a_home_nothing_is_stored(tmp_path, variables):
    apply_in(tmp_path, **variables)
    assert os.listdir(tmp_path) == []
