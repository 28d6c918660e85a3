"""The built-ins on numbers and lists."""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any

from pdlpy.proofs.verify.semantics.scalars import NotModelledError
from pdlpy.proofs.verify.tensors import integers as num
from pdlpy.proofs.verify.tensors.integers import Num, Sym, Truth, eq, every, le, lt, some
from pdlpy.proofs.verify.tensors.path import Path
from pdlpy.rules import builtins as fn
from pdlpy.rules.builtins.lists import item
from pdlpy.rules.model import Builtin

Same = Callable[[Any, Any], Truth]


def number_models(path: Path, same: Same) -> dict[Builtin, Callable[..., Any]]:
    decide, settled = path.decide, path.settled

    def divided(operation: Callable[[Num, Num], Num], a: Num, b: Num) -> Num | None:
        return operation(a, b) if decide(lt(0, b)) else None

    def ordered(compare: Callable[[Num, Num], Truth], a: Any, b: Any) -> Truth:
        return compare(as_whole(a), as_whole(b))

    return {
        fn.ADD: lambda a, b: a + b,
        fn.SUB: lambda a, b: a - b,
        fn.MUL: lambda a, b: a * b,
        fn.DIV: partial(divided, num.div),
        fn.MOD: partial(divided, num.mod),
        fn.MIN: num.least,
        fn.MAX: num.most,
        fn.EQ: eq,
        fn.LE: le,
        fn.LT: lt,
        fn.FLOAT_LE: partial(ordered, le),
        fn.FLOAT_LT: partial(ordered, lt),
        fn.AS_FLOAT: as_whole,
        fn.SUM: num.total,
        fn.PRODUCT: num.product,
        fn.ALL_TRUE: every,
        fn.ANY_TRUE: some,
        fn.SAME: same,
        fn.AT: partial(item_at, path),
        fn.RANGE: lambda count: tuple(range(settled(count))),
        fn.REPEAT: lambda value, count: (value,) * settled(count),
        fn.MEMBER: lambda wanted, items: some(same(wanted, one) for one in items),
        fn.INDEX_OF: partial(_index_of, path, same),
    }


def item_at(path: Path, items: Sequence[Any], position: Num) -> Any:
    if isinstance(position, int):
        return item(items, position)
    if not path.decide(num.inside([position], [len(items)])):
        return None
    if all(type(one) is int or (isinstance(one, Sym) and not one.is_truth) for one in items):
        return num.pick(items, position)
    return items[path.settled(position)]


def _index_of(path: Path, same: Same, wanted: Any, items: Sequence[Any]) -> Num | None:
    hits = [same(wanted, one) for one in items]
    if not path.decide(some(hits)):
        return None
    last: Num = len(hits) - 1
    return reduce(
        lambda found, at: num.ite(hits[at], at, found), reversed(range(len(hits) - 1)), last
    )


def as_whole(number: Any) -> Num:
    if isinstance(number, float) and number.is_integer() and str(number) != "-0.0":
        return int(number)
    if not isinstance(number, int | Sym):
        raise NotModelledError("only whole numbers are modelled beside sizes")
    return number
