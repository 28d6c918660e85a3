"""The programs, pattern files, commands and API of each frozen release give what they gave then."""

import json
from pathlib import Path

import pytest

from tests.release.observe import cases, digest, observe, signatures

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/commands.txt"))
# The keys of these maps are data, so one more key is another result and not a new field.
MAPS = {"counts", "params", "lost_to", "matched", "applied", "patterns"}
NEEDS = {"program_tblgen": pytest.mark.mlir_headers}
NAMED_ONLY = {"KEYWORD_ONLY", "VAR_KEYWORD"}


def recorded(folder, name):
    return json.loads((folder / name).read_text())


def without_new_fields(now, then, key=None):
    if isinstance(now, dict) and isinstance(then, dict):
        kept = [name for name in now if name in then or key in MAPS]
        return {name: without_new_fields(now[name], then.get(name), name) for name in kept}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return [without_new_fields(*pair) for pair in zip(now, then)]
    return now


def as_text(data):
    """As text, `true` is not 1 and 2.0 is not 2, and a failure shows a diff by lines."""
    return json.dumps(data, indent=1, sort_keys=True)


def test_there_is_a_release_and_each_result_has_its_case():
    assert RELEASES
    for folder in RELEASES:
        assert list(cases(folder)) == list(recorded(folder, "results.json"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("folder", "name"),
    [
        pytest.param(folder, name, id=f"{folder.name}-{name}", marks=NEEDS.get(name, ()))
        for folder in RELEASES
        for name in cases(folder)
    ],
)
def test_the_result_is_that_of_the_release(folder, name):
    then, now = recorded(folder, "results.json")[name], observe(folder, name)
    output = now.pop("output", b"")
    if "file" in then:
        assert output.decode() == (folder / "outputs" / then.pop("file")).read_bytes().decode()
    now["sha256"] = digest(output)
    assert as_text(without_new_fields(now, then)) == as_text(then)


@pytest.mark.parametrize("folder", RELEASES, ids=lambda folder: folder.name)
def test_each_call_that_the_release_took_is_still_taken(folder):
    current = signatures()
    for name, then in recorded(folder, "signatures.json").items():
        assert name in current
        if then is None:
            continue
        now = current[name]
        assert [one for one in then if one not in now] == [], name
        by_position = [one for one in then if one[1] not in NAMED_ONLY]
        assert now[: len(by_position)] == by_position, name
        for parameter, kind, default in (one for one in now if one not in then):
            assert default is not None or kind.startswith("VAR_"), f"{name} needs {parameter}"
