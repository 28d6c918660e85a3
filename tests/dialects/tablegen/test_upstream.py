"""Translates every op of MLIR's own .td files, and reads what mlir-opt prints for it."""

import re

import pytest

from pdlpy import PdlError
from pdlpy.dialects.registry import SHIPPED, Catalog, all_shipped
from pdlpy.dialects.tablegen.records import op_name
from pdlpy.dialects.tablegen.tblgen import read_records
from pdlpy.dialects.tablegen.translate import Translator
from pdlpy.dialects.traits import Effects
from tests.dialects.unverified import misreadings, round_trips
from tests.support import MLIR_HEADERS
from tools import torch_dialect, upstream_dialects

pytestmark = [pytest.mark.mlir_headers, pytest.mark.llvm, pytest.mark.xdist_group("upstream")]


@pytest.fixture(scope="module")
def upstream(tmp_path_factory):
    """The translation, its file, and the ops whose format has no `custom<...>`."""
    translator, formats = Translator(), {}
    for path in sorted((MLIR_HEADERS / "mlir" / "Dialect").rglob("*.td")):
        if re.search(r"^def \w+ *:.*Op\w*<", path.read_text(), re.MULTILINE) and path.stem.endswith(
            "Ops"
        ):
            try:
                ops = [op for op in read_records(path).of_class("Op") if op_name(op) not in formats]
            except PdlError:  # it is only a part of another file
                continue
            formats |= {op_name(op): op.text("assemblyFormat") for op in ops}
            translator.add_ops(ops)
    translation = translator.finish()
    path = tmp_path_factory.mktemp("upstream") / "all.dialect"
    path.write_text(translation.text)
    plain = {name for name, text in formats.items() if text and "custom<" not in text}
    return translation, Catalog(paths=path)._files[0], plain


@pytest.mark.slow
def test_every_plain_format_is_translated_unless_an_attribute_is_cpp(upstream):
    translation, _, plain = upstream
    reasons = [reason for name, reason in translation.shortfalls.items() if name in plain]
    assert len(plain) > 1500 and len(reasons) < len(plain) / 100
    assert [one for one in reasons if not re.search("default of|syntax of its own", one)] == []


@pytest.mark.slow
def test_what_mlir_prints_is_read_as_mlir_reads_it(upstream):
    translation, file, _ = upstream
    definitions = {name: file.definition(name) for name in translation.ops}
    trips = round_trips("mlir-opt-22", definitions, seeds=2)
    wrong, opaque = misreadings(trips, lambda name: definitions.get(name) or SHIPPED.find(name))
    assert len({trip.name for trip in trips}) > 1400
    assert wrong == {}
    assert set(opaque) - set(translation.shortfalls) == set()


@pytest.mark.slow
def test_a_definition_written_by_hand_agrees_with_ods(upstream):
    _, file, _ = upstream
    differences = []
    for name, ours in all_shipped():
        if (theirs := file.definition(name)) and SHIPPED.all_ops_of(name.partition(".")[0]):
            for trait in "terminator", "isolated", "branches", "needs_terminator":
                if getattr(ours.traits, trait) != getattr(theirs.traits, trait):
                    differences.append((name, trait))
            if theirs.effects is Effects.NONE and ours.effects is Effects.UNKNOWN:
                differences.append((name, "effects"))
            if theirs.written and ours.signature and _written_at(ours) != _written_at(theirs):
                differences.append((name, "written"))
            if missing := set(theirs.attributes) - set(ours.attributes):
                differences.append((name, missing))
    assert differences == []


def _written_at(definition):
    return [group.name == definition.written for group in definition.signature.operands]


@pytest.mark.slow
@pytest.mark.parametrize("tool", [upstream_dialects, torch_dialect], ids=["upstream", "torch"])
def test_the_shipped_files_are_what_their_tool_writes(tool):
    assert [path.name for path, text in tool.texts() if path.read_text() != text] == []
