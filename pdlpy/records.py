"""attrs' `frozen`, with the methods that few runs call written only when one does.

attrs writes each method of a class as source, and compiles it on import. A run of `apply` imports
many kinds of record, compares or hashes a handful, and prints none. Leaving those three methods
until their first call halves the cost of a class.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import attrs

_SELDOM_CALLED = "__eq__", "__hash__", "__repr__"

if TYPE_CHECKING:
    from attrs import frozen as frozen
else:

    def frozen(cls=None, **options):
        """A class with options, or with its own version of such a method, is made at once."""
        if options or any(name in vars(cls) for name in _SELDOM_CALLED):
            return attrs.frozen(cls, **options)
        record = attrs.frozen(cls, eq=False, repr=False)
        for name in _SELDOM_CALLED:
            setattr(record, name, _stand_in(record, name))
        return record


def _stand_in(record: type, name: str) -> Callable[..., Any]:
    def first_call(*arguments: object) -> Any:
        if vars(record)[name] is first_call:  # or else a caller has held on to the stand-in
            # A subclass that adds no field gets just the methods that the record would have got.
            complete: type = attrs.frozen(type(record.__name__, (record,), {}), slots=False)
            for method in _SELDOM_CALLED:
                setattr(record, method, vars(complete)[method])
        return vars(record)[name](*arguments)

    return first_call
