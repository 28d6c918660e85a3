"""The conditions after a signature's `where`, which tie one group's types to another's."""

from collections.abc import Callable, Sequence
from itertools import product
from math import prod
from typing import NamedTuple, Protocol

from pdlpy.dialects.type_rules import Typed
from pdlpy.ir.affine import Input
from pdlpy.ir.attributes import Attribute, integers_of, items_of
from pdlpy.ir.literals.affine_maps import affine_map_of
from pdlpy.ir.types import Type, extras_of

Shape = Sequence[int | None]


class Structured(Typed, Protocol):
    def indexing_maps(self) -> Attribute | None: ...


class Check(NamedTuple):
    """`wording` says what must hold, with {0} and {1} for the arguments."""

    holds: Callable[..., bool]
    wording: str
    is_pairwise: bool = False  # it compares each type of one group with each of another


def _pairwise(holds: Callable[[Type, Type], bool], wording: str) -> Check:
    def of_groups(op: Typed, first: str, second: str) -> bool:
        return all(holds(a, b) for a in op.types(first) for b in op.types(second))

    return Check(of_groups, wording, is_pairwise=True)


def _same_shape(a: Type, b: Type) -> bool:
    return a.container == b.container and a.shape == b.shape


def _agree(first: Shape | None, second: Shape | None) -> bool:
    """Whether two shapes can be the same when the program runs."""
    if first is None or second is None:
        return True
    pairs = zip(first, second)
    return len(first) == len(second) and all(None in pair or pair[0] == pair[1] for pair in pairs)


def _same_dtype(a: Type, b: Type) -> bool:
    is_quantized = any(one.dtype.text.startswith("!") for one in (a, b))
    return is_quantized or a.dtype == b.dtype


def _broadcasts(source: Type, target: Type) -> bool:
    if source.shape is None or target.shape is None:
        return True
    pairs = zip(reversed(source.shape), reversed(target.shape))
    sizes_fit = all(a in (1, b, None) or b is None for a, b in pairs)
    return len(source.shape) <= len(target.shape) and sizes_fit


def _bits(type_: Type) -> int:
    return type_.dtype.bits or 0


def _has_rank(op: Typed, group: str, *ranks: str) -> bool:
    return all(len(one.shape or ()) == int(rank) for one, rank in zip(op.types(group), ranks))


def _one_for_each_dimension(op: Typed, indices: str, shaped: str) -> bool:
    return len(op.types(indices)) == len(op.types(shaped)[0].shape or ())


def _one_for_each_dynamic_size(op: Typed, sizes: str, shaped: str) -> bool:
    return len(op.types(sizes)) == (op.types(shaped)[0].shape or ()).count(None)


def _permuted(op: Typed, source: str, target: str, key: str = "permutation") -> bool:
    order, shape = integers_of(op.attribute(key)) or (), op.types(source)[0].shape
    if shape is None:
        return True
    if sorted(order) != list(range(len(shape))):
        return False
    return _agree([shape[dim] for dim in order], op.types(target)[0].shape)


def _one_for_each_element(op: Typed, values: str, shaped: str) -> bool:
    shape = op.types(shaped)[0].shape
    sizes = [size for size in shape or () if size is not None]
    return shape is not None and len(sizes) == len(shape) and prod(sizes) == len(op.types(values))


def _collapses(op: Typed, expanded: str, collapsed: str) -> bool:
    """A collapsed size is the product of its group of expanded ones, or `?` if one is."""
    wide, narrow = (op.types(group)[0].shape or () for group in (expanded, collapsed))
    written = op.attribute("reassociation")
    groups = [integers_of(one) or () for one in (written and items_of(written)) or ()]
    if not groups:
        return not narrow and all(size == 1 for size in wide)
    if [dim for group in groups for dim in group] != list(range(len(wide))):
        return False
    sizes = ([wide[dim] for dim in group] for group in groups)
    products = (None if None in group else prod(size or 0 for size in group) for group in sizes)
    return tuple(products) == narrow


def _spread(op: Typed, source: str, target: str) -> bool:
    added, shape = integers_of(op.attribute("dimensions")) or (), op.types(target)[0].shape or ()
    kept = [size for dim, size in enumerate(shape) if dim not in added]
    return len(kept) + len(added) == len(shape) and _agree(kept, op.types(source)[0].shape)


def _same_count(a: Type, b: Type) -> bool:
    if a.shape is None or b.shape is None or None in (*a.shape, *b.shape):
        return True
    return prod(size or 0 for size in a.shape) == prod(size or 0 for size in b.shape)


def _placed(op: Typed, source: str, target: str) -> bool:
    """Each size of the source is 1, or that of the target's dimension which the op gives it."""
    places = integers_of(op.attribute("broadcast_dimensions")) or ()
    narrow, wide = (op.types(group)[0].shape for group in (source, target))
    if narrow is None or wide is None:
        return True
    if len(set(places)) != len(narrow) or not all(0 <= place < len(wide) for place in places):
        return False
    return all(size == 1 or _agree([size], [wide[place]]) for size, place in zip(narrow, places))


def _contracts(op: Typed, operands: str, result: str) -> bool:
    """The result has the batch sizes, then the other sizes of each side that are not summed."""
    numbers, shapes = op.attribute("dot_dimension_numbers"), [x.shape for x in op.types(operands)]
    batch, summed, free = [], [], []
    for side, shape in zip(("lhs", "rhs"), shapes):
        if numbers is None or shape is None:
            return True
        kept, gone = (
            integers_of(numbers.get(f"{side}_{kind}_dimensions")) or ()
            for kind in ("batching", "contracting")
        )
        if not set(range(len(shape))).issuperset((*kept, *gone)):
            return False
        batch.append([shape[dim] for dim in kept])
        summed.append([shape[dim] for dim in gone])
        free += [size for dim, size in enumerate(shape) if dim not in (*kept, *gone)]
    is_paired = _agree(batch[0], batch[1]) and _agree(summed[0], summed[1])
    return is_paired and _agree([*batch[0], *free], op.types(result)[0].shape)


def _fit_maps(op: Structured, *groups: str) -> bool:
    written = op.indexing_maps()
    maps = [affine_map_of(one) for one in (written and items_of(written)) or ()]
    types = [one for group in groups for one in op.types(group)]
    sizes: dict[int, int] = {}
    for affine_map, type_ in zip(maps, types):
        shape = type_.shape or ()
        if affine_map is None or len(affine_map.results) != len(shape):
            return False
        for loop, size in zip(affine_map.picked_dimensions or (), shape):
            if size is not None and sizes.setdefault(loop, size) != size:
                return False
    return len(maps) == len(types)


def _spans_loops(op: Structured, *groups: str) -> bool:
    """A loop gets its size from a map that has it as a result, by itself."""
    written, kinds = op.indexing_maps(), op.attribute("iterator_types")
    maps = [found for one in (written and items_of(written)) or () if (found := affine_map_of(one))]
    counts = {one.dimensions for one in maps}
    if kinds is not None:
        counts.add(len(items_of(kinds) or ()))
    if len(counts) > 1 or any(one.symbols for one in maps):
        return False
    results = {result for one in maps for result in one.results}
    return all(Input(False, loop) in results for loop in range(max(counts, default=0)))


def _reduced(op: Typed, shape: Shape) -> Shape | None:
    """None unless `dimensions` lists dimensions of the shape, and each only once."""
    gone = integers_of(op.attribute("dimensions")) or ()
    kept = [size for dim, size in enumerate(shape) if dim not in gone]
    return kept if len(kept) + len(gone) == len(shape) else None


def _reduces(op: Typed, sources: str, targets: str) -> bool:
    pairs = product(op.types(sources), op.types(targets))
    for source, target in pairs:
        if source.shape is not None:
            kept = _reduced(op, source.shape)
            if kept is None or not _agree(kept, target.shape):
                return False
    return len(op.types(sources)) == len(op.types(targets)) > 0


def _reduces_exactly(op: Typed, sources: str, targets: str) -> bool:
    """Here a `?` fits only a `?`."""
    gone = list(integers_of(op.attribute("dimensions")) or ())
    pairs = product(op.types(sources), op.types(targets))
    fits = all(_reduced(op, a.shape or ()) == list(b.shape or ()) for a, b in pairs)
    return fits and gone == sorted(gone) and _reduces(op, sources, targets)


def _one_for_each_input(op: Typed, group: str) -> bool:
    affine_map = affine_map_of(op.attribute("map"))
    inputs = affine_map.dimensions + affine_map.symbols if affine_map else None
    return inputs == len(op.types(group))


REQUIREMENTS = {
    "same_shape": _pairwise(_same_shape, "{0} and {1} must have one shape"),
    "compatible_shape": _pairwise(
        lambda a, b: _agree(a.shape, b.shape), "{0} and {1} must have one shape"
    ),
    "same_encoding": _pairwise(
        lambda a, b: extras_of(a).encoding == extras_of(b).encoding,
        "{0} and {1} must have one encoding",
    ),
    "same_container": _pairwise(
        lambda a, b: a.container in (None, b.container), "{0} and {1} must both be tensors or not"
    ),
    "same_dtype": _pairwise(_same_dtype, "{0} and {1} must have one element type"),
    "scalar_or_same_shape": _pairwise(
        lambda a, b: a.container is None or _same_shape(a, b),
        "{0} must be a scalar, or have the shape of {1}",
    ),
    "broadcasts": _pairwise(_broadcasts, "{0} must broadcast to the shape of {1}"),
    "same_count": _pairwise(_same_count, "{0} and {1} must have as many elements"),
    "placed": Check(_placed, "broadcast_dimensions must give each size of {0} its place in {1}"),
    "contracts": Check(_contracts, "dot_dimension_numbers must turn the shapes of {0} into {1}'s"),
    "other_dtype": _pairwise(lambda a, b: a.dtype != b.dtype, "{0} and {1} must differ"),
    "wider": _pairwise(lambda a, b: _bits(a) > _bits(b), "{0} must be wider than {1}"),
    "same_width": _pairwise(lambda a, b: _bits(a) == _bits(b) > 0, "{0} must be as wide as {1}"),
    "one_is_index": _pairwise(
        lambda a, b: (a.dtype.text == "index") != (b.dtype.text == "index"),
        "one of {0} and {1} must be an index, and the other an integer",
    ),
    "ranks": Check(_has_rank, "the ranks of {0} must be those that the op's name stands for"),
    "indexes": Check(_one_for_each_dimension, "{0} must have one value for each dimension of {1}"),
    "sizes": Check(_one_for_each_dynamic_size, "{0} must have one value for each ? of {1}"),
    "elements": Check(_one_for_each_element, "{0} must have one value for each element of {1}"),
    "collapses": Check(_collapses, "the reassociation must turn the shape of {0} into that of {1}"),
    "permuted": Check(_permuted, "the permutation must turn the shape of {0} into that of {1}"),
    "spread": Check(_spread, "{1} without the listed dimensions must have the shape of {0}"),
    "fit_maps": Check(_fit_maps, "the shapes of {0} and {1} must fit the indexing maps"),
    "spans_loops": Check(
        _spans_loops,
        "each indexing map must have one dimension for each iterator type and no symbol, and each"
        " dimension must be a result of some map",
    ),
    "reduces": Check(_reduces, "each of {0} without the listed dimensions must give one of {1}"),
    "reduces_exactly": Check(
        _reduces_exactly,
        "the dimensions must ascend, and each of {0} without them must give one of {1}",
    ),
    "scalars": Check(
        lambda op, group: not any(one.shape for one in op.types(group)), "{0} must have rank 0"
    ),
    "map_inputs": Check(_one_for_each_input, "{0} must have one value for each input of the map"),
}
