"""What the facts of an example say of an op's regions, and the attributes that go with those."""

from collections.abc import Mapping, Sequence
from typing import Any

from pdlpy.dialects import blocks
from pdlpy.dialects.definition import OpDefinition
from pdlpy.dialects.new_attributes import in_kind
from pdlpy.dialects.reading import SEGMENTS
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.affine_maps import affine_map_of
from pdlpy.ir.literals.parse import parse_attribute
from pdlpy.ir.types import Type
from pdlpy.proofs.witness.example import Facts
from pdlpy.rules import builtins as fn
from pdlpy.rules.meanings.structured import items_of_maps


def written_ops(facts: Facts, op: Any, region: int) -> Sequence[Any] | None:
    """The ops that a pattern writes in the region, in order. None if it needs a further effect."""
    verdicts = {
        key[3]: holds for key, holds in facts.items() if key[:3] == (fn.ONLY_EFFECTS_OF, op, region)
    }
    if verdicts and not any(verdicts.values()):
        return None
    lists = (key[1:] for key, one in facts.items() if key[0] is fn.LIST_OF and verdicts.get(one))
    return max(lists, key=len, default=())


def statements(facts: Facts, op: Any, region: int) -> list[Any]:
    found = {key[3]: one for key, one in facts.items() if key[:3] == (fn.STATEMENT, op, region)}
    return [found[index] for index in sorted(found) if found[index]]


def attributes_for_body(
    definition: OpDefinition,
    operands: Sequence[Type],
    results: Sequence[Type],
    given: Mapping[str, Attribute],
) -> dict[str, Attribute]:
    """Those that say how the op walks over its operands, where no pattern speaks of them."""
    ranks = [len(one.shape or ()) for one in (*operands, *results)]
    texts = {}
    if definition.blocks is blocks.reducer and operands and results:
        reduced = ", ".join(map(str, range(ranks[-1], ranks[0])))
        texts["dimensions"] = f"array<i64: {reduced}>" if reduced else "array<i64>"
    elif definition.blocks is blocks.on_elements and operands:
        written = items_of_maps(given.get("indexing_maps"))
        counts = [found.dimensions for one in written if (found := affine_map_of(one))]
        loops = [f"d{number}" for number in range(max(counts or ranks))]
        maps = (
            f"affine_map<({', '.join(loops)}) -> ({', '.join(loops[:rank])})>"
            for rank in ranks[: len(operands)]
        )
        kinds = ["parallel"] * ranks[-1] + ["reduction"] * (len(loops) - ranks[-1])
        iterators = (f"#linalg.iterator_type<{kind}>" for kind in kinds)
        texts["indexing_maps"] = f"[{', '.join(maps)}]"
        texts["iterator_types"] = f"[{', '.join(iterators)}]"
    texts = {key: text for key, text in texts.items() if key in definition.attributes}
    if definition.blocks is blocks.on_elements and definition.traits.segmented:
        outputs = max(len(results), 1)
        texts[SEGMENTS] = f"array<i32: {len(operands) - outputs}, {outputs}>"
    return {key: parse_attribute(text) for key, text in texts.items()} | in_kind(
        definition, dict(given)
    )
