"""How much arithmetic an op is, each time that it runs: two FLOPs for each multiply and add."""

from math import prod

from pdlpy.analysis.sizes.inference import SizeFacts
from pdlpy.analysis.sizes.intervals import LARGEST, parts
from pdlpy.ir.nodes import Op
from pdlpy.records import frozen
from pdlpy.rules.meanings import possible_meanings
from pdlpy.rules.meanings.accumulations import accumulation_in
from pdlpy.rules.meanings.contraction import CONTRACTION
from pdlpy.rules.meanings.found import Factor, Found, Products, written
from pdlpy.rules.meanings.other_work import DATA_TILED, data_tiled, other_work
from pdlpy.rules.meanings.table import MEANINGS

KINDS = tuple(dict.fromkeys(meaning.kind for meaning in MEANINGS))
_NOT_READ = "its custom form was not read"
_NO_BOUND = LARGEST // 2  # a size may be this large even where nothing is proved of it


@frozen
class Work:
    """The FLOPs of one op. They are exact if `least` equals `most`."""

    kind: str  # one of KINDS
    least: int
    most: int | None  # None if no bound is proved
    problem: str | None = None  # why nothing can be counted, as in "its custom form was not read"


@frozen
class MatmulWork:
    flops: int | None  # None unless all its sizes are written as numbers


def work_of(op: Op, facts: SizeFacts) -> Work | None:
    """None for an op of none of the KINDS."""
    if other := other_work(op):
        products = None if op.opaque else other.products(op)
        problem = _NOT_READ if op.opaque else "pdlpy cannot count this op"
        return _work(other.kind, products, problem, facts) if products != [] else None
    for meaning in possible_meanings(op):
        spellings = meaning.functions.spellings
        if not spellings.may_be(op):
            continue
        if op.opaque:
            return Work(meaning.kind, 0, None, _NOT_READ)
        found = spellings.examine(op)
        if isinstance(found, Found):
            return _work(found.form.counts_as or meaning.kind, found.products, "", facts)
        if found and found.is_work:
            products = found.products or (accumulation_in(op) or found).products
            return _work(meaning.kind, products, found.reason, facts)
    if (written_out := accumulation_in(op)) is None:
        return None
    return _work(CONTRACTION.kind, written_out.products, written_out.reason, facts)


def _work(kind: str, products: Products | None, problem: str, facts: SizeFacts) -> Work:
    if products is None:
        return Work(kind, 0, None, problem)
    bounds = [[_bounds(factor, facts) for factor in factors] for factors in products]
    least = 2 * sum(prod(low for low, _ in factors) for factors in bounds)
    most = 2 * sum(prod(high for _, high in factors) for factors in bounds)
    is_open = most and any(high >= _NO_BOUND for factors in bounds for _, high in factors)
    return Work(kind, least, None if is_open else most)


def _bounds(equal: Factor, facts: SizeFacts) -> tuple[int, int]:
    if (size := _written(equal)) is not None:
        return size, size
    known = [parts(size if isinstance(size, int) else facts.size(*size)) for size in equal]
    low, high = max(entry[0] for entry in known), min(entry[1] for entry in known)
    return low, max(low, high)


def _written(equal: Factor) -> int | None:
    return next((size for size in map(written, equal) if size is not None), None)


def matmul_work(op: Op) -> MatmulWork | None:
    """None unless it is one of those that coverage calls matmuls: linalg's, and data-tiled ones."""
    if op.name == DATA_TILED:
        products = None if op.opaque else data_tiled(op)
    elif found := CONTRACTION.found(op):
        products = found.products
    else:
        return None
    sizes = list(map(_written, products[0])) if products else [None]
    return MatmulWork(None if None in sizes else 2 * prod(size or 0 for size in sizes))
