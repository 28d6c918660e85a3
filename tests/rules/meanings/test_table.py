"""What the engine knows of the meanings without importing them agrees with their table."""

from pdlpy.proofs.witness.writers import writers_of
from pdlpy.rules.meanings import BY_LAYOUT, DIALECTS
from pdlpy.rules.meanings.table import MEANINGS, OP_NAMES


def test_the_dialects_are_those_of_the_ops_that_spell_a_meaning():
    assert set(DIALECTS) == {name[: name.index(".") + 1] for name in OP_NAMES}


def test_each_meaning_is_found_by_its_layout():
    assert [BY_LAYOUT[meaning.form] for meaning in MEANINGS] == MEANINGS


def test_each_spelling_has_a_writer_but_for_one_with_dynamic_padding():
    unwritten = {name for one in MEANINGS for name in one.op_names if name not in writers_of(one)}
    assert unwritten == {"stablehlo.dynamic_conv"}
