"""Writes the ops of a witness that must have a meaning."""

from collections.abc import Mapping

from pdlpy.proofs.witness.writers import attention, contraction, convolution
from pdlpy.proofs.witness.writers.common import Writer
from pdlpy.rules.meanings.meaning import Meaning

_BY_KEYWORD = {
    "contraction": contraction.WRITERS,
    "scaled_contraction": contraction.SCALED_WRITERS,
    "multi_contraction": contraction.MULTI_WRITERS,
    "convolution": convolution.WRITERS,
    "attention": attention.WRITERS,
}


def writers_of(meaning: Meaning) -> Mapping[str, Writer]:
    """By the op's name. An op that has none is in no witness."""
    writers = _BY_KEYWORD.get(meaning.keyword, {})
    return {name: writers[name] for name in meaning.op_names if name in writers}
