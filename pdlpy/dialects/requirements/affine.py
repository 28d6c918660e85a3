"""What the affine dialect requires of its maps and bases."""

from pdlpy.dialects.op_view import OpView, need
from pdlpy.dialects.requirements.common import inputs_of, map_in, need_combining
from pdlpy.dialects.shipped.affine import REDUCTIONS
from pdlpy.ir.types import is_signless


def _results(op: OpView, key: str) -> int:
    return len(map_in(op.attribute(key)).results)


def gives_one(op: OpView) -> None:
    need(_results(op, "map") == 1, "the map must have one result")


def gives_some(op: OpView, *keys: str) -> None:
    for key in keys:
        need(_results(op, key), f"{key} must have a result")


def addresses(op: OpView) -> None:
    fits = _results(op, "map") == len(op.shape("buffer"))
    need(fits, "the map must have a result for each dimension of the buffer")


def basis(op: OpView, indices: str) -> None:
    """The outermost size can be left out."""
    sizes = op.sizes("static_basis")
    fits = op.types(indices) and len(op.types(indices)) - len(sizes) in (0, 1)
    need(fits, f"the basis must have a size for each of {indices}, or for each but the first")
    need(all(size is None or size > 0 for size in sizes), "the basis must be positive")


def grid(op: OpView) -> None:
    count, taken = len(op.integers("steps")), 0
    for side in "lower", "upper":
        key, groups = f"{side}BoundsMap", op.integers(f"{side}BoundsGroups")
        fits = (
            len(groups) == count and min(groups, default=1) > 0 and sum(groups) == _results(op, key)
        )
        need(fits, f"{side}BoundsGroups must divide the results of {key} among the loops")
        taken += sum(inputs_of(op.attribute(key)))
    need(taken == len(op.types("inputs")), "inputs must have a value for each input of the maps")
    kinds, results = op.integers("reductions"), op.types("result")
    need(len(kinds) == len(results), "reductions must have a kind for each result")
    for kind, result in zip(kinds, results):
        need(kind in range(len(REDUCTIONS)), "each of reductions must be a kind of reduction")
        word = REDUCTIONS[kind]
        need_combining(word, result)
        if word in ("maxs", "mins", "maxu", "minu") and not is_signless(result):
            need(result.text[0] == word[-1], f"{word} cannot take {result}")
