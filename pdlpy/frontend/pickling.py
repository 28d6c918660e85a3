"""Turns rules into bytes, from which another process can make the same rules.

A plain pickle would copy each part, and a copy will not do: terms are hash-consed, built-ins and
sorts are compared by identity, and a type holds a hash that differs from process to process. So
each part is stored as the call that makes it, or that finds it:

    rank(x)    ->    _call(_in_module("pdlpy.rules.builtins.types", "RANK"), (x,), INT)

Loading thus imports just the built-ins and the meanings that the rules use.
"""

import io
import pickle
import sys
from collections.abc import Callable, Sequence
from functools import cache, cached_property, partial
from importlib import import_module
from typing import Any, NoReturn

import attrs

from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.ir.literals.parse import parse_attribute, parse_type
from pdlpy.ir.literals.spell import to_attribute
from pdlpy.ir.types import Type
from pdlpy.rules import terms
from pdlpy.rules.meanings.meaning import Meaning
from pdlpy.rules.model import Builtin, Term
from pdlpy.rules.sorts import Sort

_Call = tuple[Callable[..., object], tuple[object, ...]]
_NO_COPIES = Term, Builtin, Sort, Type, Attribute


def dumps(rules: object, given: Sequence[object]) -> bytes | None:
    """None if some part would not come back as it is.

    The `given` parts, such as the sources, are not stored. The caller of `loads` has its own.
    """
    written = io.BytesIO()
    try:
        _Pickler(written, given).dump(rules)
    except (pickle.PicklingError, MalformedError, RecursionError, TypeError):
        return None
    return written.getvalue()


def loads(stored: bytes, given: Sequence[object]) -> Any:
    return _Unpickler(stored, given).load()


class _Pickler(pickle.Pickler):
    def __init__(self, file: io.BytesIO, given: Sequence[object]) -> None:
        super().__init__(file)
        self._positions = {id(part): position for position, part in enumerate(given)}

    def reducer_override(self, part: object) -> Any:
        if id(part) in self._positions:
            return _given, (self._positions[id(part)],)
        if not isinstance(part, _NO_COPIES):
            kind: type = type(part)
            return _reducer_of(kind)(part)
        match part:
            case Term(builtin=Builtin()):
                return _call, (part.builtin, part.args, part.sort)
            case Term(constant=True):
                return terms.literal, (part.value, part.sort)
            case Term() if part is not terms.ROOT:
                return terms.variable, (part.value, part.sort)
            case Sort(item=Sort() as item) if part is item.list:
                return getattr, (item, "list")
            case Term() | Builtin() | Sort():
                if part not in self._singletons:
                    raise pickle.PicklingError(f"another process could not find {part}")
                return self._singletons[part]
            case Type():
                return _if_faithful(part, parse_type, part.text)
            case Attribute(kind="other"):  # which is long, and is not looked into until asked
                return _reducer_of(Attribute)(part)
            case Attribute(is_plain_number=True):
                return _if_faithful(part, to_attribute, part.value)
            case Attribute():
                return _if_faithful(part, parse_attribute, part.text)

    @cached_property
    def _singletons(self) -> dict[object, _Call]:
        """How to find each of the objects that exist once."""
        found: dict[object, _Call] = {}
        # A module comes after those that it imports, so the first to have a name defined it.
        for module in [name for name in list(sys.modules) if name.startswith("pdlpy.rules.")]:
            for name, value in list(vars(sys.modules[module]).items()):
                if isinstance(value, Term | Builtin | Sort):
                    found.setdefault(value, (_in_module, (module, name)))
                elif isinstance(value, Meaning):
                    for spelling, function in value.functions.by_spelling.items():
                        found.setdefault(function, (_of_meaning, (module, name, spelling)))
        return found


class _Unpickler(pickle.Unpickler):
    def __init__(self, stored: bytes, given: Sequence[object]) -> None:
        super().__init__(io.BytesIO(stored))
        self._given = given

    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(module, name)
        return self._given.__getitem__ if found is _given else found


def _given(position: int) -> NoReturn:
    """Stands for a look-up in what `loads` is given. pickle's own way costs a call for each int."""
    raise NotImplementedError


def _if_faithful(literal: Type | Attribute, make: Callable[[Any], object], source: object) -> _Call:
    remade = make(source)
    if remade != literal or str(remade) != literal.text:
        raise pickle.PicklingError(f"{literal} would come back as {remade}")
    return make, (source,)


@cache
def _reducer_of(kind: type) -> Callable[[Any], Any]:
    """A record is stored as its fields, without what it has worked out since, such as a graph."""
    if not attrs.has(kind):
        return lambda part: NotImplemented
    fields = [field for field in attrs.fields(kind) if field.init]
    names, keywords = [field.name for field in fields], [field.alias for field in fields]
    has_keywords = any(field.kw_only for field in fields)
    make = partial(_by_keywords, kind, keywords) if has_keywords else kind
    return lambda record: (make, tuple([getattr(record, name) for name in names]))


def _by_keywords(kind: type, keywords: Sequence[str], *values: object) -> object:
    return kind(**dict(zip(keywords, values)))


def _call(builtin: Builtin, arguments: tuple[Term, ...], sort: Sort) -> Term:
    return terms.make_term(builtin, *arguments, sort=sort)


def _in_module(module: str, name: str) -> Any:
    return getattr(import_module(module), name)


def _of_meaning(module: str, name: str, spelling: str) -> object:
    return _in_module(module, name).functions.by_spelling[spelling]
